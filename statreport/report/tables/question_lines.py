"""Lines for the author's tests and contrasts, and the notes that they need."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from statreport.report.model_view import ModelView
from statreport.report.notes import joint_test_notes, table_notes
from statreport.report.number_format import NOT_ESTIMABLE
from statreport.report.outcomes.linear_probability import probability_of
from statreport.report.prose import capital
from statreport.report.sentences import contrast_text
from statreport.report.stored_values import limits_of
from statreport.report.tables.coefficient_lines import Entry, entry_cells
from statreport.report.tables.composed import AnalysisColumn, Cell, Line, Plotted, analyses_in
from statreport.results.contrast_records import PlannedContrast
from statreport.results.joint_test_records import JointTest


def question_names(columns: Sequence[AnalysisColumn]) -> list[str]:
    """Of the tests, and then of the contrasts."""
    models = [column.view.model for column in columns]
    tests = [test.name for model in models for test in model.tests]
    return list(dict.fromkeys([*tests, *(contrast.name for model in models for contrast in model.contrasts)]))


def question_lines(columns: Sequence[AnalysisColumn], names: Sequence[str], *, errors: bool) -> list[Line]:
    """With `errors`, a test has its statistic, and a difference its standard error in place of an interval."""
    lines = []
    for name in names:
        tests = [
            next((row for row in column.view.model.tests if row.name == name and column.answers_for(row.outcome)), None)
            for column in columns
        ]
        if any(tests):
            lines.append(Line(name, [_test_cell(columns[0].view, test, errors) for test in tests]))
        lines += _contrast_lines(columns, name, errors)
    return lines


def _test_cell(view: ModelView, test: JointTest | None, errors: bool) -> Cell:
    if test is None or test.p_value is None:
        return Cell(NOT_ESTIMABLE if test else "")
    clause = view.numbers.p_clause(test.p_value)
    if not errors or test.statistic is None:
        return Cell(clause)
    statistic = view.numbers.index(test.statistic, 2 if test.statistic < 100 else 0)
    degrees = f"{test.df}, {round(test.df_denominator, 1):g}" if test.df_denominator else test.df
    return Cell(view.numbers.equation("F" if test.is_f else "χ²", statistic), [clause, f"df = {degrees}"])


def _contrast_lines(columns: Sequence[AnalysisColumn], name: str, errors: bool) -> Iterator[Line]:
    """One for each group, class and time. Columns may define a name differently, so ratios stand apart."""
    found: dict[tuple[str, str], dict[int, PlannedContrast]] = {}
    for place, column in enumerate(columns):
        for row in column.view.model.contrasts:
            if row.name == name and column.answers_for(row.outcome):
                found.setdefault((_qualifier(column.view, row), row.scale), {})[place] = row
    nested = len(found) > 1
    if nested:
        yield Line(name, [Cell()] * len(columns))
    for (qualifier, scale), rows in found.items():
        units = {contrast_text.unit(columns[place].view, row).strip() for place, row in rows.items()}
        unit = "ratio" if scale == "ratio" else next(iter(units)) if len(units) == 1 and not errors else ""
        if errors and scale == "difference":
            entries = {place: Entry(row.estimate, row.std_error, row.p_value) for place, row in rows.items()}
            cells = entry_cells(columns[0].view, [entries.get(place) for place in range(len(columns))])
        else:
            cells = [
                _contrast_cell(column.view, rows[place], with_unit=len(units) > 1) if place in rows else Cell()
                for place, column in enumerate(columns)
            ]
        label = ", ".join(filter(None, ["" if nested else name, qualifier, unit]))
        yield Line(capital(label or "difference") if nested else label, cells, int(nested))


def _qualifier(view: ModelView, row: PlannedContrast) -> str:
    """What sets it apart from the others of its name."""
    parts = [view.names.stratum_title(row.group), view.wording.class_name(row.outcome) if view.has_classes else ""]
    if row.time is not None:
        parts.append(f"by {view.wording.moment(row.time)}")
    return ", ".join(filter(None, parts))


def _contrast_cell(view: ModelView, row: PlannedContrast, *, with_unit: bool) -> Cell:
    ratio, unit = contrast_text.is_ratio(row), contrast_text.unit(view, row)
    estimate, *limits = contrast_text.texts(view, row)
    values = [] if row.estimate is None else [row.estimate, *limits_of(row.lower, row.upper)]
    if ratio:
        measure = f"ratio of the {_predicted(view)}"
        values = [math.log(value) if value > 0 else -math.inf for value in values]
    else:
        measure = f"difference in the {_predicted(view)}" + f" ({unit.strip()})" * bool(unit)
        values = [contrast_text.shown_difference(view, value) for value in values]
    values = values if values and math.isfinite(values[0]) else []
    plotted = Plotted(row.name, _qualifier(view, row), values[0] if values else None, values[1:], measure, ratio)
    estimate += unit.replace("percentage ", "") if with_unit and values else ""
    return Cell(view.numbers.with_limits([estimate, *limits]), plotted=plotted)


def _predicted(view: ModelView) -> str:
    """Whatever the class or the time."""
    if view.has_classes or view.several:
        return f"{contrast_text.mean_noun(view)} of each {'class' if view.has_classes else 'outcome'}"
    if event := probability_of(view):
        return f"probability of {event}"
    return contrast_text.quantity(view, view.model.contrasts[0].model_copy(update={"time": None}))


def question_notes(columns: Sequence[AnalysisColumn], names: Sequence[str], *, errors: bool) -> Iterator[str]:
    """Each is true of the analyses that have what it is about."""

    def tests(view: ModelView) -> list[JointTest]:
        return [test for test in view.model.tests if test.name in names]

    def contrasts(view: ModelView) -> list[PlannedContrast]:
        return [row for row in view.model.contrasts if row.name in names]

    def kinds(view: ModelView) -> str:
        used = joint_test_notes.kinds(tests(view))
        return f"Joint tests, of whether the named coefficients are all zero, are {used}." if used else ""

    def definitions(view: ModelView) -> str:
        rows = contrasts(view)
        told = [contrast_text.definition(view, row) for row in rows]
        told += [contrast_text.extrapolation(view, list(group)) for _, group in groupby(rows, lambda row: row.name)]
        return " ".join(filter(None, dict.fromkeys(told)))

    def scale(view: ModelView) -> str:
        rows = contrasts(view)
        at_means = [row.at_means for row in rows]
        averaged = "" if all(at_means) else f", averaged over the {view.unit}" + " unless at the means" * any(at_means)
        logged = " Differences are in its logarithm." * bool(errors and view.logarithm and not view.several)
        return f"Contrasts are of the {_predicted(view)}{averaged}.{logged}"

    def intervals(view: ModelView) -> str:
        rows = [row for row in contrasts(view) if row.lower is not None and (not errors or row.scale == "ratio")]
        subject = f"A ratio has its {view.ci} in parentheses, found" if errors else "The contrasts' intervals are"
        return f"{subject} {contrast_text.intervals(rows)}." if rows else ""

    def of_each(holds: Callable[[ModelView], object], *notes: Callable[[ModelView], str]) -> Iterator[str]:
        views, tags = analyses_in([column for column in columns if holds(column.view)])
        return (text for note in notes for text in table_notes.of_each(views, tags, note))

    yield from of_each(tests, kinds)
    yield from of_each(tests, lambda view: joint_test_notes.partial_tests(view, tests(view)))
    yield from of_each(contrasts, definitions, scale, intervals)
    spanning = (column.view for column in columns if column.view.by_class)
    if len({column.equation for column in columns}) > 1 and any(tests(view) or contrasts(view) for view in spanning):
        yield "A test or contrast is of its model as a whole, and is given once."
