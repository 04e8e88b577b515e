"""The model behind a briefing's drivers, where a straight line fits some number poorly."""

from statreport.data.formula.rewriting import with_terms_replaced
from statreport.data.formula.terms import parse_formula
from statreport.errors import StatReportError
from statreport.estimates.comparisons import EffectPlan
from statreport.estimates.estimates import Estimates
from statreport.questions.analyses import Analysis, Role, with_baseline_of
from statreport.questions.briefing.drivers import as_read
from statreport.questions.diagnostics.diagnostic_question import bent_terms
from statreport.questions.question import Inquiry, StudyInputs
from statreport.results.model_records import DiagnosticsRecord
from statreport.study.formula_syntax import spelled

CURVED = Role("Curves", "Model with a curve in {}", asked=False)
KNOTS = 4
"""As in the test that found the bend."""


def with_curves(source: StudyInputs, inquiry: Inquiry, straight: Estimates) -> tuple[Estimates, list[str]]:
    """The fit with a spline in each bent term, and those terms' columns; or failing that, the fit as it is."""
    model, design = straight.model, straight.design
    checked = inquiry.records.get(DiagnosticsRecord)
    diagnostics = checked.diagnostics if isinstance(checked, DiagnosticsRecord) else []
    formula, columns = model.study.formula or "", []
    factors = parse_formula(formula).factors
    for term in (term for checks in diagnostics for term in bent_terms(checks, design.exposure)):
        knots = min(KNOTS, len(set(design.values(term))))
        written = factors[term].source if term in factors else spelled(term)
        if curved := with_terms_replaced(formula, {term: f"rcs({written}, {knots})"}):
            formula = curved
            columns.append(as_read(design, design.predictors[term]).name)
    if not columns:
        return straight, []
    try:
        wider = source.specify(with_baseline_of(model, model.study.changed(formula=formula, per={})))
    except StatReportError:
        return straight, []
    fits: list[Estimates] = []
    if len(wider.design.sample) == len(design.sample):
        analysis = Analysis(CURVED, columns[0], wider, EffectPlan(len(wider.design.encoding.names)))
        inquiry.refit(CURVED, lambda analysed: fits.append(analysed.outcomes[0]), [analysis])
    return (fits[0], columns) if fits else (straight, [])
