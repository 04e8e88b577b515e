"""One outcome's diagnostics, and the findings that they give rise to."""

from collections.abc import Iterator

from statreport.estimates.estimates import Estimates, Intervals
from statreport.estimates.likelihood.maximum import LikelihoodEstimates, likelihood_of
from statreport.findings.about_assumptions import STRICT, Inflated, Influential, NonLinear
from statreport.findings.finding import Finding
from statreport.questions.diagnostics.collinearity import inflation_factors
from statreport.questions.diagnostics.influence import influential_rows
from statreport.questions.diagnostics.linearity import linearity
from statreport.questions.question import Inquiry, Question
from statreport.questions.sample_size import cases_per_parameter, scarcity, sparse_cells
from statreport.questions.spread import constant_variance
from statreport.results.capabilities import Capability
from statreport.results.check_records import Diagnostics
from statreport.results.model_records import DiagnosticsRecord

MOST_INFLATION = 10


class DiagnosticQuestion(Question):
    record = DiagnosticsRecord
    section = "diagnostics"
    needs = frozenset({Capability.DIAGNOSTICS})

    def answer(self, inquiry: Inquiry) -> DiagnosticsRecord:
        record = DiagnosticsRecord()
        for estimates, known in inquiry.main.with_intervals():
            diagnostics, findings = diagnose(estimates, known)
            record.diagnostics.append(diagnostics)
            inquiry.note(estimates, findings)
        return record


def diagnose(estimates: Estimates, known: Intervals) -> tuple[Diagnostics, list[Finding]]:
    fit = likelihood_of(estimates.sets[0].source_of_limit)
    is_the_fit = Capability.LIKELIHOOD in estimates.offers
    diagnostics = Diagnostics(
        outcome=fit.outcome.name,
        size=cases_per_parameter(fit),
        sparse=sparse_cells(fit),
        linearity=linearity(fit),
        constant_variance=constant_variance(fit) if is_the_fit and Capability.MEAN_DIFFERENCES in fit.offers else None,
        influence=influential_rows(fit) if is_the_fit else [],
    )
    scarce = scarcity(fit, diagnostics.size, diagnostics.sparse)
    return diagnostics, [*scarce, *_misfits(fit, diagnostics), *_inflation(estimates, known)]


def bent_terms(diagnostics: Diagnostics, exposure: str | None) -> list[str]:
    """The exposure was named beforehand, so its test is not adjusted for the others."""
    p_values = {test.term: test.p_value if test.term == exposure else test.p_holm for test in diagnostics.linearity}
    return [term for term, p_value in p_values.items() if p_value is not None and p_value < STRICT]


def _misfits(fit: LikelihoodEstimates, diagnostics: Diagnostics) -> Iterator[Finding]:
    if bent := bent_terms(diagnostics, fit.design.exposure):
        yield NonLinear(outcome=diagnostics.outcome, terms=bent)
    heavy = {row.row: row.cook for row in diagnostics.influence if row.cook is not None and row.cook > 1}
    if heavy and not fit.separated:
        yield Influential(outcome=diagnostics.outcome, rows=list(heavy), largest=max(heavy.values()))


def _inflation(estimates: Estimates, known: Intervals) -> Iterator[Finding]:
    """Curves and interactions are inflated by design, so only simple terms count."""
    design = estimates.design
    simple = {name for name, predictor in design.predictors.items() if predictor.direct and not predictor.modifiers}
    factors = {
        term: factor
        for term, factor in inflation_factors(estimates, known).items()
        if term in simple and factor ** (1 / (len(design.encoding.spans[term]) * len(estimates.names))) > MOST_INFLATION
    }
    if factors:
        yield Inflated(factors=factors)
