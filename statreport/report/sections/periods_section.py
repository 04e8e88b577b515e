"""The exposure's hazard ratios in each period of follow-up."""

from collections.abc import Iterator
from itertools import groupby

from statreport.errors import listed
from statreport.report.figures.forest import Tree
from statreport.report.method_sentences import Methods, MethodSentence
from statreport.report.model_view import ModelView
from statreport.report.notes import method_notes, table_notes
from statreport.report.prose import capital, in_series, pointing, sentence, with_one_unit
from statreport.report.sections import effect_forest
from statreport.report.tables.table_parts import columns_of, in_blocks, trimmed
from statreport.report.words import comparison_words
from statreport.results.over_time_records import PeriodEffect
from statreport.text.document import Block, Figure, Pointer, Row, Table, Text, joined, plain_text
from statreport.text.english import in_words

KEY = "periods"
MOST_NARRATED = 2
MOST_PERIODS_NARRATED = 4


def blocks(view: ModelView) -> Iterator[Block]:
    if not view.model.period_effects:
        return
    comparisons = _comparisons(view)
    exposure, count = view.names.words(comparisons[0][0].term), in_words(len(comparisons[0]))
    subject = f"{view.measure.name if len(comparisons) == 1 else view.measure.plural} for {exposure}"
    opening = (
        f"The {subject} {'was' if len(comparisons) == 1 else 'were'} also estimated in {count} periods of follow-up."
    )
    if not view.study.periods:
        opening = f"{capital(_reason(view))}, we also estimated the {subject} in {count} periods of follow-up."
    narrated = comparisons if len(comparisons) <= MOST_NARRATED else []
    told = [_comparison(view, rows, first=rows is narrated[0]) for rows in narrated]
    yield pointing(opening, KEY, joined([*(told or [_ranges(view, comparisons)]), _test(view), _gaps(view)]))
    yield _table(view)
    yield from _forest(view)


def _reason(view: ModelView) -> str:
    return f"because {'subdistribution ' * view.follow_up.subdistribution}hazards were not proportional"


def in_summary(view: ModelView) -> Text:
    comparisons = _comparisons(view)
    if len(comparisons) == 1 and (ratios := _ratios(view, comparisons[0], labelled=False)):
        lead_in = "By period of follow-up" if view.study.periods else "In a post hoc analysis"
        p = view.model.periods_p
        unclear = p is not None and p >= view.significance and all(_values(view, row) for row in comparisons[0])
        test = (" (", view.numbers.p_clause(p), " for heterogeneity)") if p is not None and unclear else ""
        return (f"{lead_in}, the {view.measure.name} was ", ratios, test, ".")
    return ""


def method_sentences(view: ModelView) -> Methods:
    if not view.model.period_effects:
        return
    rows = _comparisons(view)[0]
    cuts = listed(with_one_unit(view.wording.moment(row.start) for row in rows[1:]))
    told = (
        f"we split follow-up at {cuts} and estimated separate {view.measure.plural} for "
        f"{view.names.words(rows[0].term)} in each period"
    )
    if len(view.predictors.fitted) > 1:
        told += ", keeping the other coefficients constant over time"
    lead_in = "" if view.study.periods else _reason(view)
    yield MethodSentence(sentence(lead_in, told), KEY)
    if not view.study.periods:
        points = "cut point was" if len(rows) == 2 else "cut points were"
        yield MethodSentence(
            f"This analysis was not prespecified: the {points} chosen, without regard to the exposure, to give "
            "similar numbers of events in each period.",
            KEY,
        )


def _values(view: ModelView, row: PeriodEffect) -> list[float]:
    """The estimate and its limits; none unless they can be stated."""
    values = [] if row.estimate is None else [row.estimate, *view.quoting.interval(row)]
    return values if values and not view.quoting.too_extreme(*values) else []


def quoted(view: ModelView, row: PeriodEffect, *, labelled: bool = True) -> Text:
    if not (values := _values(view, row)):
        return "not estimable"
    return view.numbers.in_sentence(view.quoting.texts(*values), view.ci * labelled, "", view.quoting.kind * labelled)


def _comparisons(view: ModelView) -> list[list[PeriodEffect]]:
    return [list(rows) for _, rows in groupby(view.model.period_effects, view.names.effect)]


def span(view: ModelView, row: PeriodEffect) -> str:
    moment = view.wording.moment
    if row.end is None:
        return f"after {moment(row.start)}"
    if not row.start:
        return f"up to {moment(row.end)}"
    start, end = moment(row.start), moment(row.end).removeprefix("time ")
    amount, _, unit = start.partition(" ")
    shared = amount != "time" and unit.removesuffix("s") in end
    return f"from {amount if shared else start} to {end}"


def _ratios(view: ModelView, rows: list[PeriodEffect], *, labelled: bool) -> Text:
    stated = [row for row in rows if _values(view, row)]
    if len(rows) > MOST_PERIODS_NARRATED or rows[0].stratum or not stated:
        return ""
    told = in_series(
        (quoted(view, row, labelled=labelled and row is stated[0]), f" {span(view, row)}") for row in stated
    )
    if not (rest := [row for row in rows if row not in stated]):
        return told
    why = ""
    if not labelled and len(rest) == 1 and (empty := _eventless(view, rest[0])):  # the results have a sentence for it
        why = f", when there were no events {listed(empty, last='or')}"
    return (told, f"; it could not be estimated {listed((span(view, row) for row in rest), last='or')}{why}")


def _eventless(view: ModelView, row: PeriodEffect) -> list[str]:
    sides = (row.value, row.exposed_events), (row.against, row.reference_events)
    return [view.names.among(row.term, value) for value, events in sides if events == 0]


def _comparison(view: ModelView, rows: list[PeriodEffect], *, first: bool) -> Text:
    if not (ratios := _ratios(view, rows, labelled=True)):
        return ""
    lead_in = view.predictors.lead_in(rows[0].term) if first else ""
    if len(_comparisons(view)) == 1 and rows[0].kind == "level" and not view.score:  # the main result has the groups
        return (f"The {'adjusted ' * bool(lead_in)}{view.measure.name} was ", ratios, ".")
    return sentence(
        lead_in, (f"the {view.measure.name} {comparison_words.after_measure(view.names, rows[0])} was ", ratios)
    )


def _ranges(view: ModelView, comparisons: list[list[PeriodEffect]]) -> str:
    """Of too many levels to tell one by one, in the first period and the last."""
    told = []
    for rows in ([rows[end] for rows in comparisons] for end in (0, -1)):
        if any(row.kind != "level" or row.stratum or not _values(view, row) for row in rows):
            return ""
        low, *_, high = sorted((_values(view, row) for row in rows), key=lambda values: values[0])
        ends = " to ".join(view.quoting.texts(*values)[0] for values in (low, high))
        told.append(f"from {ends} {span(view, rows[0])}")
    return f"They ranged {told[0]}, and {told[1]}."


def _test(view: ModelView) -> Text:
    if (p := view.model.periods_p) is None:
        return ""
    verb = "differed" if p < view.significance else "did not clearly differ"
    told = (f"the {view.measure.plural} {verb} between these periods (", view.numbers.p_clause(p), ")")
    although: Text = ""
    if (own := dissenting_p(view)) is not None:
        found = "suggested a change" if own < view.significance else "showed no clear trend"
        although = (f"Although the test of proportional hazards {found} over time (", view.numbers.p_clause(own), "), ")
    return (although, told[0] if although else capital(told[0]), *told[1:], Pointer("periods-forest"), ".")


def dissenting_p(view: ModelView) -> float | None:
    """The exposure's test of proportional hazards, if it falls on the other side of the level from that of periods."""
    own = next((row.proportional_p for row in view.model.terms if row.term == view.model.exposure), None)
    p = view.model.periods_p
    return None if own is None or p is None or (own < view.significance) == (p < view.significance) else own


def _gaps(view: ModelView) -> str:
    """Names each group that had no event in a period."""
    gaps = dict.fromkeys(
        f"{place} {span(view, row)}" for row in view.model.period_effects for place in _eventless(view, row)
    )
    return f"There were no events {listed(gaps, 6, 'or')}." if gaps else ""


def _table(view: ModelView) -> Table:
    comparisons = _comparisons(view)
    first = comparisons[0][0]

    def line(row: PeriodEffect) -> Row:
        sides = "" if row.exposed_events is None else f"{row.exposed_events:,} v {row.reference_events:,}"
        return Row([capital(span(view, row)), sides or f"{row.events:,}", view.quoting.cell(row)])

    rows = in_blocks((view.names.effect(rows[0]), map(line, rows)) for rows in comparisons)
    columns = columns_of("Period", "Events", view.with_ci(view.measure.short, view.quoting.kind))
    lead_in = view.predictors.lead_in(first.term, 20)
    p = view.model.periods_p
    remaining = "were still free of the event"
    if view.follow_up.subdistribution:
        remaining = "had not yet had the event (including those with a competing event)"
    notes: list[Text] = [
        method_notes.sample(view),
        "" if first.exposed_events is None else "Events are given for each group, with the reference last.",
        sentence("", f"estimates are from one model, {lead_in}") if lead_in else "",
        f"Each period includes its end. A later ratio compares only those who {remaining}, who may no longer be alike.",
        "" if p is None else ("Test that the ratios are the same in all periods: ", view.numbers.p_clause(p), "."),
        _gaps(view),
        "Intervals are from the bootstrap, and the test from the model."
        if view.quoting.bootstrap
        else method_notes.inference(view),
        method_notes.weighting(view, percentages=False),
        table_notes.abbreviations(view, intervals=True),
    ]
    return trimmed(Table(KEY, _caption(view), columns, rows, notes))


def _caption(view: ModelView) -> str:
    comparisons = _comparisons(view)
    first = comparisons[0][0]
    what = view.names.words(first.term)
    if len(comparisons) == 1:
        what += f" ({view.names.comparison(first)})"
    measure = view.wording.joined_to(view.measure.plural, view.wording.topic)
    return capital(f"{measure} by {what}, in each period of follow-up")


def _forest(view: ModelView) -> Iterator[Figure]:
    comparisons = _comparisons(view)
    several = len(comparisons) > 1
    trees = []
    for rows in comparisons:
        trees += [Tree(view.names.effect(rows[0]), strong=True)] * several
        for row in rows:
            limits = [] if row.estimate is None else view.quoting.interval(row)
            text = plain_text(view.quoting.cell(row))
            trees.append(Tree(capital(span(view, row)), text, row.estimate, limits, depth=int(several)))
    if sum(tree.estimate is not None for tree in trees) > 1:
        caption, heading = f"{_caption(view)}, with {view.quoting.ci}s.", f"{view.measure.short} ({view.quoting.ci})"
        yield from effect_forest.figures(view, "periods-forest", caption, trees, heading)
