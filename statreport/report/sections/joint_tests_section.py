"""The author's joint tests, and the test of each term."""

from collections.abc import Iterable, Iterator, Sequence

from statreport.errors import listed
from statreport.report.digits import fixed
from statreport.report.model_view import ModelView
from statreport.report.notes import joint_test_notes, method_notes
from statreport.report.notes.table_notes import of_each
from statreport.report.number_format import NOT_ESTIMABLE
from statreport.report.prose import pointing
from statreport.report.sentences import statistic_text
from statreport.report.tables.question_rows import is_a_row
from statreport.report.tables.table_parts import columns_of, in_blocks, stub, trimmed
from statreport.results.estimate_records import PredictorTest, TermTest
from statreport.results.joint_test_records import JointTest
from statreport.text.document import Block, Column, Row, Table, Text, Tied, joined
from statreport.text.english import in_quotes

MOST_TOLD = 4
MOST_ROWS = 200
Tested = JointTest | TermTest | PredictorTest


def blocks(view: ModelView) -> Iterator[Block]:
    """Several models have their tests as rows of the table that sets them side by side."""
    tests = view.model.tests
    if not tests or len(view.results.models) > 1:
        return
    if len(tests) <= MOST_TOLD and not view.several:
        yield pointing(joined(_sentence(view, test) for test in tests), "tests")
    elif not _are_composed(view):
        yield pointing("Each test is of the hypothesis that all the coefficients of its terms are zero.", "tests")
    if not _are_composed(view):
        yield _tests_table([view])


def _are_composed(view: ModelView) -> bool:
    return all(is_a_row(view, view.model.name, test.name) for test in view.model.tests)


def details(view: ModelView) -> Iterator[Block]:
    if any(test.p_value is not None for test in view.model.terms):
        yield _terms_table(view)
    if len(view.results.models) > 1 and any(model.tests for model in view.results.models):
        yield _tests_table([other for other in view.in_written_order() if other.model.tests], named=True)
    elif view.model.tests and _are_composed(view):
        yield _tests_table([view])


def _sentence(view: ModelView, test: JointTest) -> Text:
    subject = f"The joint test {in_quotes(test.name)}, of {_subject(view, test)},"
    if test.p_value is None or test.statistic is None:
        return (f"{subject} could not be made in these data", ".")
    statistic = view.numbers.equation(_symbol(test), fixed(test.statistic, 2), _degrees(test))
    where = f", {joint_test_notes.held(view, test)}" if test.untested_interactions else ""
    if view.style.states_statistics:
        told = f"{subject} was {statistic_text.verdict(view, test)}{where}, "
        return (told, statistic_text.clause(view, test), ".")
    return (f"{subject} gave ", statistic, ", ", view.numbers.p_clause(test.p_value), where, ".")


def _subject(view: ModelView, test: JointTest) -> str:
    effects = [f"the fixed effects of {view.names.words(effect)}" for effect in test.effects]
    return listed([*map(view.names.words, test.terms), *effects], 20)


def _symbol(test: Tested) -> str:
    return "F" if test.is_f else "χ²"


def _degrees(test: Tested) -> str:
    """Without commas in a number, since one parts the two."""
    if not test.is_f:
        return str(test.df)
    second = test.df_denominator
    return f"{test.df}, " + ("∞" if second is None else f"{second:.{int(second < 100)}f}".removesuffix(".0"))


def _titles(tests: Iterable[Tested]) -> list[str]:
    symbols = {_symbol(test) for test in tests if test.statistic is not None}
    return [symbols.pop() if len(symbols) == 1 else "Statistic", "df", "p", "Holm p"]


def _cells(view: ModelView, test: Tested, titles: Sequence[str]) -> list[Text]:
    if test.p_value is None:
        return ["", "", NOT_ESTIMABLE, ""]
    statistic: Text = "" if test.statistic is None else fixed(test.statistic, 2)
    if statistic and titles[0] != _symbol(test):
        statistic = Tied((_symbol(test), "=", str(statistic)))
    return [statistic, Tied(tuple(_degrees(test).split())), *map(view.numbers.p_value, (test.p_value, test.p_holm))]


def _tests_table(views: Sequence[ModelView], *, named: bool = False) -> Table:
    titles = _titles(test for view in views for test in view.model.tests)
    rows = []
    for view in views:
        rows += [Row([view.model.name], banner=True)] * named
        for test in view.model.tests:
            name = f"{test.name}: {view.wording.subject(test.outcome or '')}" if view.several else test.name
            rows.append(Row([name, _subject(view, test), *_cells(view, test, titles)]))
    names = [view.model.name for view in views]
    notes = [
        *of_each(views, names, method_notes.sample),
        "Each test is of the hypothesis that all the coefficients of its terms are zero.",
        *of_each(views, names, lambda view: joint_test_notes.tests_note(view, view.model.tests)),
        *of_each(views, names, lambda view: joint_test_notes.partial_tests(view, view.model.tests)),
        "df: degrees of freedom.",
    ]
    return trimmed(Table("tests", "Joint tests", [stub("Test"), stub("Terms"), *map(Column, titles)], rows, notes))


def _terms_table(view: ModelView) -> Table:
    """A term inside an interaction has no test of its own, so that of its whole predictor stands in."""
    wholes = {(test.outcome, test.term): test for test in view.model.predictors}
    shown: list[tuple[TermTest, Tested | None]] = [
        (term, wholes.get((term.outcome, term.term)) if term.status == "in an interaction" else term)
        for term in view.model.terms[:MOST_ROWS]
    ]
    tests = [test for _, test in shown if test]
    titles = _titles(tests)
    by_outcome: dict[str | None, list[Row]] = {}
    for term, test in shown:
        label = view.names.variable(term.term) + (", with its interactions" if test and test is not term else "")
        cells = _cells(view, test, titles) if test else ["", "", "in an interaction", ""]
        size = "" if term.partial_eta2 is None else view.numbers.bounded(term.partial_eta2, 3)
        by_outcome.setdefault(term.outcome, []).append(Row([label, *cells, size]))
    rows = in_blocks((view.wording.subject(name) if name else "", of) for name, of in by_outcome.items())
    classes = ", in all outcome categories jointly" if view.by_class else ""
    notes = [method_notes.sample(view), f"Each term is tested given all the others{classes}."]
    if any(test is not term for term, test in shown):
        notes.append("A term inside an interaction is not tested alone, since that would depend on the coding.")
    notes.append(joint_test_notes.tests_note(view, tests))
    if any(term.partial_eta2 is not None for term, _ in shown):
        notes.append(_eta_note(view))
    if len(shown) < len(view.model.terms):
        notes.append("Not all are shown.")
    notes.append("df: degrees of freedom.")
    return trimmed(Table("terms", "Tests of the terms", columns_of("Term", *titles, "Partial η²"), rows, notes))


def _eta_note(view: ModelView) -> str:
    weighted = "weighted " if view.study.unequal_weights else ""
    averaged = ", averaged over the imputed sets" if view.model.imputation else ""
    apart = " It describes the fit, and does not depend on the standard errors." if view.model.robust else ""
    if view.model.clusters and not view.model.survey:
        apart = " The residual sum is that of the term's own stratum, within or between clusters."
    return (
        f"Partial η² is the term's {weighted}type II sum of squares over that plus the residual sum of squares"
        f"{averaged}.{apart}"
    )
