"""The analysis of variance of a linear model with categories."""

from collections.abc import Iterator

from statreport.report.model_view import ModelView
from statreport.report.notes import joint_test_notes, random_notes
from statreport.report.number_format import NOT_ESTIMABLE
from statreport.report.sentences import statistic_text
from statreport.report.styles.psychology import model_fit
from statreport.report.styles.psychology.coefficient_table import sample_note
from statreport.report.tables.table_parts import columns_of, in_blocks, trimmed
from statreport.report.words.regressor_names import interaction_label
from statreport.results.estimate_records import TermTest
from statreport.text.document import Row, Table, Text

KEY = "anova"


def term_tests(view: ModelView, equation: str) -> list[TermTest]:
    """A term inside an interaction has its Type III test, where the results hold one."""
    averaged = {(test.outcome, test.term): test for test in view.model.main_effects}
    tests = (averaged.get((test.outcome, test.term), test) for test in view.model.terms)
    return [test for test in tests if test.outcome in (None, equation)]


def kind(view: ModelView) -> str:
    return "covariance" if any(test.kind != "level" for test in view.predictors.values()) else "variance"


def error_terms(view: ModelView) -> str:
    """Under clustering, a term's partial η² can exceed the whole model's R²."""
    if not view.model.clusters or view.model.survey:
        return ""
    whom = view.people.plural if view.people else "clusters"
    if any(test.repeated or test.kind != "level" for test in view.model.predictors):
        return f"Partial η² was computed from each effect's own error term, within or between {whom}."
    return f"Partial η² was computed from the variance between {whom}."


def table(view: ModelView) -> Table:
    tests = {equation: term_tests(view, equation) for equation in view.equations}
    every = [test for of_equation in tests.values() for test in of_equation]
    rows = in_blocks((view.wording.subject(name), [_row(view, test) for test in of]) for name, of in tests.items())
    symbol = view.numbers.symbol
    ratio = ("Wald ", symbol("F")) if any(test.method == "Wald F" for test in every) else symbol("F")
    titles = [ratio, "χ²", symbol("df"), ("Error ", symbol("df")), symbol("p"), ("Holm ", symbol("p"))]
    caption = f"Analysis of {kind(view)} for {model_fit.as_data(view.wording.topic)}"
    if view.model.mixed:
        caption = f"Tests of the fixed effects on {model_fit.as_data(view.wording.topic)}"
    caption += f", in the model “{view.model.name}”" * model_fit.has_rivals(view)
    return trimmed(Table(KEY, caption, columns_of("Source", *titles, "Partial η²"), rows, list(_notes(view, every))))


def _row(view: ModelView, test: TermTest) -> Row:
    label = interaction_label(view.names, view.model, test) if test.predictors else view.names.bare(test.term)
    if test.p_value is None:
        lacking = "in an interaction" if test.status == "in an interaction" else NOT_ESTIMABLE
        return Row([label, "", "", "", "", lacking, "", ""])
    value = "" if test.statistic is None else view.numbers.index(test.statistic, 2)
    statistics = [value, "", str(test.df), statistic_text.degrees(test.df_denominator)]
    size = "" if test.partial_eta2 is None else statistic_text.share(view, test.partial_eta2)
    p_values = map(view.numbers.p_value, (test.p_value, test.p_holm))
    return Row([label, *(statistics if test.is_f else ["", value, str(test.df), ""]), *p_values, size])


def _notes(view: ModelView, tests: list[TermTest]) -> Iterator[Text]:
    yield sample_note(view)
    if view.model.mixed:
        yield random_notes.named_structure(view)
    elif not view.several and len(view.results.models) == 1 and (fit := model_fit.summary(view, view.equations[0])):
        yield (fit, ".")
    if len(view.model.terms) > len(view.equations):
        yield "Each term is tested given all the others (Type III)."
    if view.model.main_effects:
        sloped = any(test.kind != "level" and test.modifiers for test in view.predictors.values())
        at_means = " and interacting continuous predictors at their means" * sloped
        yield f"Main effects are evaluated with the levels of interacting factors weighted equally{at_means}."
    if any(test.method not in (None, "F") for test in tests):
        yield joint_test_notes.tests_note(view, tests)
    degrees = {statistic_text.degrees(test.df_denominator) for test in tests if test.p_value is not None}
    if view.model.robust and len(degrees) > 1:
        yield "The error degrees of freedom are approximated for each term, and so differ."
    if all(test.partial_eta2 is None for test in tests):
        return
    if clustered := error_terms(view):
        yield clustered
    elif any(test.method not in (None, "F") for test in tests):
        yield "Partial η² was computed from the sums of squares."
    if view.model.imputation:
        yield "Partial η² was averaged over the imputed data sets."
