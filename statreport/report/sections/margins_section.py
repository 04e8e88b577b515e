"""Average marginal effects: of every predictor, and within the strata of its interactions."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from statreport.errors import listed
from statreport.report import visit_view
from statreport.report.model_view import ModelView
from statreport.report.notes import method_notes, risk_notes
from statreport.report.prose import capital, pointing
from statreport.report.sentences import margin_text, trial_sentences
from statreport.report.tables.table_parts import stub
from statreport.report.words.column_names import as_columns
from statreport.results.capabilities import Capability
from statreport.results.margin_records import Margin
from statreport.text.document import Block, Column, Row, Table, Text

MOST_ROWS = 120
MOST_COLUMNS = 7
MOST_NAMED = 4


def is_incidental(view: ModelView) -> bool:
    return not margin_text.in_paper(view)


def blocks(view: ModelView) -> Iterator[Block]:
    """In a linear model without curves or interactions they would repeat the coefficients."""
    if not view.model.margins or view.of_means and view.predictors.additive or visit_view.leads(view):
        return
    told = margin_text.by_stratum(view, view.model.exposure or _first_crossed(view))
    is_in_results = view.measure.lead == "absolute" or margin_text.only_strata(view)
    if not told and not is_in_results:
        told = "" if trial_sentences.compares_risks(view) else margin_text.exposure_sentence(view)
    if told:
        yield pointing(told, "margins")
    yield _table(view)


def _first_crossed(view: ModelView) -> str:
    """Of two predictors that interact, that with the fewer comparisons is told within the levels of the other."""
    terms = dict.fromkeys(row.term for row in view.model.margins_by_stratum)
    return min(terms, key=lambda term: sum(row.term == term for row in view.model.margins), default="")


def _title(view: ModelView, row: Margin) -> str:
    if view.has_classes:
        return view.wording.class_name(row.outcome)
    if view.several:
        return view.wording.subject(row.outcome)
    return view.wording.time_title(row.time) or "Average marginal effect"


def _table(view: ModelView) -> Table:
    strata = [row for row in view.model.margins_by_stratum if view.model.exposure in (None, row.term)]
    everything = [*view.model.margins, *strata]
    firsts = {(row.outcome, row.time): row for row in view.model.margins}
    keys = list(firsts)
    if view.has_classes:
        keys.sort(key=lambda key: view.classes.index(key[0]))
        if len(keys) > MOST_COLUMNS and keys[-1][0] == view.absolute.narrated:
            keys.insert(MOST_COLUMNS - 1, keys.pop())  # the sentences quote it
    cells = {(row.outcome, row.time, row.term, row.value, str(row.stratum)): row for row in everything}
    has_errors = view.style.tells_coefficients and len(keys) == 1 and any(row.std_error for row in everything)

    def line(label: str, row: Margin, depth: int) -> Row:
        margins = [cells.get((*key, row.term, row.value, str(row.stratum))) for key in keys[:MOST_COLUMNS]]
        texts = [*(_cell(view, margin) for margin in margins), *[_error(view, row)] * has_errors]
        return Row([label, *texts], depth, strong=bool(strata) and not depth)

    order = list(dict.fromkeys([*view.predictors, *(row.term for row in everything)]))
    shown = [row for row in everything if (row.outcome, row.time) == keys[0]]
    unlogged = {column for term, (column, _) in view.names.logged.items() if any(row.term == term for row in shown)}
    shown = [row for row in shown if row.term in view.predictors or row.term not in unlogged]  # one slope a variable
    shown.sort(key=lambda row: order.index(row.term))
    if only_strata := margin_text.only_strata(view):
        crossed = {row.term for row in strata}
        shown = [row for row in shown if row.term in crossed]
    rows = []
    for _, of_term in groupby(shown, lambda row: row.term):
        for overall, *within in _by_comparison(list(of_term)):
            head = line(_label(view, overall), overall, 0)
            rows.append(Row([head.cells[0], *[""] * (len(head.cells) - 1)], strong=True) if only_strata else head)
            rows += [line(view.names.stratum_title(row.stratum), row, 1) for row in within]
    columns = [stub(capital(view.predictor))]
    columns += [Column(view.with_ci(_title(view, firsts[key]))) for key in keys[:MOST_COLUMNS]]
    columns += [Column("Standard error")] * has_errors
    notes = list(_notes(view, [row for row in shown if row.stratum or not only_strata]))
    notes += ["Standard errors are by the delta method."] * has_errors
    if len(rows) > MOST_ROWS or len(keys) > MOST_COLUMNS:
        notes.append("Not all are shown.")
    return Table("margins", _caption(view), columns, rows[:MOST_ROWS], notes)


def _by_comparison(rows: Sequence[Margin]) -> list[list[Margin]]:
    return [[row for row in rows if row.value == value] for value in dict.fromkeys(row.value for row in rows)]


def _label(view: ModelView, row: Margin) -> str:
    if row.kind == "step":
        return f"{view.names.bare(row.term)}, slope {view.names.increment(row.term, row.per)}"
    return view.names.effect(row)


def _cell(view: ModelView, row: Margin | None) -> Text:
    return view.numbers.with_limits(margin_text.texts(view, row)) if row else ""


def _error(view: ModelView, row: Margin) -> str:
    """On the effect's scale, and to its decimals."""
    effect = margin_text.texts(view, row)[0]
    if row.estimate is None or row.std_error is None or "×" in effect:
        return ""
    exact = replace(view, style=view.style.to_decimals(len(effect.partition(".")[2])))
    return margin_text.texts(exact, row.model_copy(update={"estimate": row.std_error, "lower": None, "upper": None}))[0]


def _caption(view: ModelView) -> str:
    if view.of_means:
        target = view.wording.topic
    elif view.has_classes:
        target = f"the probability of each category of {view.wording.topic}"
    else:
        target = f"{view.absolute.noun} of {view.wording.topic}"
        if view.absolute.noun == "mean" and not view.several and view.wording.modelled().startswith("mean "):
            target = view.wording.modelled()
        target = f"the {'overall ' * view.offers(Capability.ZERO_PART)}{target}"
    unit = margin_text.unit(view)
    if not (unit or view.several) and view.absolute.noun == "mean" and not view.logarithm:
        unit = view.names.difference_unit(view.outcome.outcome)
    return f"Average marginal effects on {target}" + (f",{unit}" if unit else "")


def _notes(view: ModelView, rows: Sequence[Margin]) -> Iterator[str]:
    yield method_notes.sample_of_predictions(view)
    if column := as_columns(view.results, view.style, [view.model.name]):
        yield f"The model is the {method_notes.model_noun(view)} in {column} of the regression table."
    modifiers = dict.fromkeys(name for row in rows for name in row.stratum)
    kinds = {view.predictors[name].kind == "level" if name in view.predictors else None for name in modifiers}
    only_within = kinds == {True} and all(row.stratum for row in rows)
    whom = f"the {view.unit} in each category" if only_within else view.score.averaged_over
    yield f"Effects are averaged over {whom}, with the other {view.predictor}s as observed."
    if any(row.kind == "step" for row in rows):
        scaled = any(row.kind == "step" and row.per != 1 for row in rows)
        yield f"For a continuous variable, the effect is the derivative{', scaled to the increment shown' * scaled}."
    if kinds == {False}:
        yield f"In an indented row, the effect is computed as if all {view.unit} had the value shown."
    elif kinds == {True}:
        yield "" if only_within else f"An indented row averages over the {view.unit} in that category."
    elif modifiers:
        yield (
            f"An indented row averages over the {view.unit} in that category or, for a continuous variable, "
            "over all of them with the variable set to the value shown."
        )
    if jumping := dict.fromkeys(view.names.words(row.term) for row in rows if row.jumps):
        yield f"The slope for {listed(jumping)} does not count the jump at its condition."
    yield method_notes.weighting(view, percentages=False)
    # A reader must be able to tell which are the bootstrap's, unless their names would swamp the note.
    is_brief = len({row.term for row in rows if row.interval == "bootstrap"}) <= MOST_NAMED
    how = risk_notes.margin_intervals(view, rows) if is_brief else risk_notes.margin_methods(rows)
    yield f"Intervals are {how}. CI: confidence interval."
