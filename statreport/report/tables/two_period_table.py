"""Two groups by two periods: the four means, their differences, and the difference in differences."""

from dataclasses import replace

from statreport.report.model_view import ModelView, as_differenced
from statreport.report.notes import method_notes, table_notes
from statreport.report.number_format import NOT_ESTIMABLE, amount_decimals
from statreport.report.prose import capital
from statreport.report.sentences import two_period_sentences
from statreport.report.tables.table_parts import columns_of
from statreport.results.estimate_records import Estimate, Group
from statreport.text.document import Row, Table, Text

KEY = "two-periods"
COEFFICIENT_DECIMALS = 3


def _decimals(view: ModelView) -> int:
    """One precision for all, so that the differences can be followed."""
    effect = two_period_sentences.layout(view).effect
    if effect.lower is None or effect.upper is None or effect.lower == effect.upper:
        return COEFFICIENT_DECIMALS
    decimals = amount_decimals((effect.upper - effect.lower) / 2, max(abs(effect.lower), abs(effect.upper)))
    return decimals if view.style.tables.of_effects or decimals < 2 else max(decimals, COEFFICIENT_DECIMALS)


def table(view: ModelView) -> Table:
    record = two_period_sentences.layout(view)
    by_model = replace(view, study=view.study.changed(show_intervals="model"))
    with_errors, decimals = view.of_means and not view.style.tables.of_effects, _decimals(view)

    def number(value: float) -> str:
        return view.numbers.index(value, decimals)

    def mean(cell: Group) -> str:
        if not cell.n:
            return "none"
        if view.of_means and cell.mean is not None:
            return f"{number(cell.mean)} (n\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}{cell.n:,})"
        return view.observed.digest(cell, view.equations[0])

    def difference(estimate: Estimate | None, of: ModelView = by_model) -> Text:
        if estimate is None or estimate.estimate is None:
            return NOT_ESTIMABLE
        if with_errors:
            error = "" if estimate.std_error is None else f" ({number(estimate.std_error)})"
            return number(estimate.estimate) + error
        if not view.of_means:
            return of.quoting.cell(estimate)
        return view.numbers.with_limits(list(map(number, [estimate.estimate, *of.quoting.interval(estimate)])))

    noun = view.measure.short if view.measure.ratio else "difference"
    changes, gaps = ([*found, None, None][:2] for found in (record.changes, record.gaps))
    rows = [
        Row(
            [
                view.names.in_legend(record.group, record.groups[at]),
                *map(mean, record.cells[at]),
                difference(changes[at]),
            ]
        )
        for at in (1, 0)
    ]
    rows.append(Row([capital(noun), *map(difference, gaps), difference(record.unadjusted)], strong=True, ruled=True))
    differenced = as_differenced(view)
    name = differenced.measure.name
    allowance = view.predictors.allowance(view.model.exposure or "", view.style.words.adjusted_for)
    if allowance and view.style.tables.of_effects:  # otherwise it is a coefficient of the regression table
        rows.append(Row([f"Adjusted {name}", "", "", difference(record.effect, view)], strong=True))
    change = f"Change, {noun}" if view.measure.ratio else "Change"
    columns = columns_of(
        "Group", *two_period_sentences.period_titles(view), change if with_errors else view.with_ci(change)
    )
    shown = "means" if view.of_means else view.observed.digest_title
    notes = [
        method_notes.sample(view),
        f"The cells are observed {view.observed.weighted}{shown}. Where the margins meet is the unadjusted {name}.",
        f"The adjusted one is from the main model, {allowance}." if len(rows) > 3 else "",
        f"Standard errors, in parentheses, are {method_notes.kind_of_errors(view)}." if with_errors else "",
        "" if with_errors else method_notes.inference(view),
        "The differences are pooled over the imputed data sets." if view.model.imputation else "",
        "" if with_errors else table_notes.abbreviations(view, intervals=True),
    ]
    outcome = table_notes.outcome_words(view)
    return Table(KEY, capital(f"{outcome} by group and period, with the {name}"), columns, rows, notes)
