"""Which of the author's tests a model can make, and their results."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from statreport import limits
from statreport.data.formula.terms import parse_formula
from statreport.errors import StatReportError, counted, listed, nearest, quoted, shortened
from statreport.estimates.comparisons import EffectPlan
from statreport.estimates.estimates import Estimates
from statreport.estimates.few_rows import FEWEST_ROWS, has_no_test
from statreport.estimates.specification import Specification
from statreport.estimates.term_tests import TermSignificance, informed_functionals, term_tests
from statreport.questions.analyses import Analysed, Analysis, Role
from statreport.questions.coefficients.coefficient_rows import adjust_across_outcomes
from statreport.questions.joint_tests.hypotheses import (
    Hypothesis,
    TermLookup,
    dummies_name,
    untested_interactions,
    with_dummies,
)
from statreport.questions.question import Inquiry, Question, StudyInputs
from statreport.results.capabilities import Capability
from statreport.results.joint_test_records import JointTest, JointTestsRecord
from statreport.study.options import Study

WITH_DUMMIES = Role("Joint tests", "Test “{}”", asked=True)
"""Absorbed effects have no coefficients, so a test of them fits the model again with dummies."""
LEAVE_OUT = 'leave the test out (in one of several models, by tests = "none")'


class JointTestQuestion(Question):
    record = JointTestsRecord
    section = "questions"
    needs = frozenset({Capability.STANDARD_ERRORS})
    options = ("tests",)

    def __init__(self, source: StudyInputs) -> None:
        super().__init__(source)
        studies = source.study.each_model()
        if any(study.tests and study.imputing for study in studies):
            formulas = [parse_formula(study.formula or "") for study in studies]
            if not any(formula.has_dot for formula in formulas):
                _require_terms(studies, list(map(TermLookup.in_formula, formulas)))

    def plan(self, models: Sequence[Specification], place: int) -> Iterable[Analysis]:
        studies = [model.study for model in models]
        if place == next((first for first, study in enumerate(studies) if study.tests), None):
            _require_terms(studies, [TermLookup.in_design(model.design) for model in models])
        model = models[place]
        for name, hypothesis in _hypotheses(model):
            _refuse_untestable(model, name, hypothesis)
            if hypothesis.effects:
                sets = (model.design, *model.further_sets)
                design, *further = (with_dummies(of_set, hypothesis.effects) for of_set in sets)
                wider = replace(model, design=design, further_sets=further)
                yield Analysis(WITH_DUMMIES, name, wider, EffectPlan(len(design.encoding.names)))

    def answer(self, inquiry: Inquiry) -> JointTestsRecord:
        model = inquiry.main.analysis.model
        hypotheses = dict(_hypotheses(model))
        rows = {
            name: [_tested(estimates, name, hypothesis) for estimates in inquiry.outcomes]
            for name, hypothesis in hypotheses.items()
            if not hypothesis.effects
        }

        def read(analysed: Analysed) -> None:
            name = analysed.analysis.name
            rows[name] = [_tested(estimates, name, hypotheses[name]) for estimates in analysed.outcomes]

        inquiry.refit(WITH_DUMMIES, read)
        tests = [row for name in hypotheses for row in rows[name]]
        if len(inquiry.outcomes) > 1:
            adjust_across_outcomes(tests, lambda row: row.name)
        return JointTestsRecord(tests=tests, joint_test=model.study.joint_test)


def _hypotheses(model: Specification) -> Iterator[tuple[str, Hypothesis]]:
    for name, written in model.study.tests.items():
        if hypothesis := TermLookup.in_design(model.design).hypothesis(written):
            yield name, hypothesis


def _require_terms(studies: Sequence[Study], lookups: Sequence[TermLookup]) -> None:
    """Each test must be possible in one of the models that ask for it."""
    tests = dict.fromkeys((name, tuple(written)) for study in studies for name, written in study.tests.items())
    for name, written in tests:
        pairs = zip(studies, lookups, strict=True)
        asking = [lookup for study, lookup in pairs if study.tests.get(name) == list(written)]
        if any(lookup.hypothesis(written) for lookup in asking):
            continue
        for term in written:
            if not any(lookup.meaning(term) for lookup in asking):
                where = "any model that has this test" if len(studies) > 1 else "the model"
                known = [known for lookup in asking for known in lookup.meanings]
                raise StatReportError(
                    f'tests: "{name}" names "{shortened(term)}", which is no term, column or absorbed effect of '
                    f"{where}. {nearest(term, known)}"
                )
        raise StatReportError(
            f'tests: "{name}" names {quoted(written)}, and no one model has them all. Split the test, or add such a '
            "model."
        )


def _refuse_untestable(model: Specification, name: str, hypothesis: Hypothesis) -> None:
    design, sampling = model.design, model.sampling
    effects = [effect for effect in design.absorbed if effect.name in hypothesis.effects]
    dummies = sum(effect.levels - 1 for effect in effects)
    for effect in effects:
        ways = zip(design.sample.cluster_ways, model.study.cluster_columns, strict=False)
        if holding := [column for clusters, column in ways if effect.nested_in(clusters)]:
            raise StatReportError(
                f'tests: "{name}" names the effects of {effect.name}, each of which lies within one cluster of '
                f"{holding[0]}, so clustered errors cannot test them. Either {LEAVE_OUT}; or if the rows are "
                'independent, set covariance = "model", without cluster.'
            )
        if model.robust and design.sample.clusters is None and sampling.units < FEWEST_ROWS * effect.levels:
            trusting = "" if sampling.robust else '; or if the variance is constant, set covariance = "model"'
            raise StatReportError(
                f'tests: "{name}" names the effects of {effect.name}, whose levels have under {FEWEST_ROWS} rows each '
                f"on average. A test by robust errors would reject far too often, so {LEAVE_OUT}{trusting}."
            )
    width = len(design.encoding.names) + dummies
    if dummies and (dummies >= limits.LEVELS or width * len(design.sample) > limits.DESIGN_CELLS):
        raise StatReportError(
            f'tests: "{name}" needs {dummies:,} dummies for {listed(hypothesis.effects)}. The limits are '
            f"{limits.LEVELS:,} levels and {limits.DESIGN_CELLS:,} cells, so {LEAVE_OUT}."
        )
    columns = dummies + sum(len(design.encoding.spans[term]) for term in hypothesis.terms)
    count = columns * len(model.family.modelled(design.outcomes[0]))
    if count > (most := sampling.degrees(None)):
        raise StatReportError(
            f'tests: "{name}" has {count:,} restrictions, and {counted(sampling.units, sampling.unit)} can carry at '
            f"most {most:,.0f}. Test fewer terms, or {LEAVE_OUT}."
        )


def _tested(estimates: Estimates, name: str, hypothesis: Hypothesis) -> JointTest:
    design = estimates.design
    spans = [design.encoding.spans[term] for term in (*hypothesis.terms, *map(dummies_name, hypothesis.effects))]
    columns = [column for span in spans for column in span]
    [test] = term_tests(estimates, [columns])
    if test.kind is None and has_no_test(estimates, informed_functionals(estimates, columns)):
        raise StatReportError(
            f'tests: "{name}" has {test.df:,} restrictions, with under {FEWEST_ROWS} rows for each. A Wald test by '
            f"robust errors would reject far too often. Leave out covariance and joint_test for a test that allows "
            f"for that, or {LEAVE_OUT}."
        )
    if any(span and all(column in estimates.basis.aliases for column in span) for span in spans):
        test = TermSignificance(df=len(columns) * estimates.vectors)  # what is left is another hypothesis
    return JointTest(
        name=name,
        outcome=None if Capability.CLASS_EQUATIONS in estimates.offers else estimates.outcome.name,
        terms=list(hypothesis.terms),
        effects=list(hypothesis.effects),
        untested_interactions=untested_interactions(design, hypothesis.terms),
        df=test.df,
        **test.fields(),
    )
