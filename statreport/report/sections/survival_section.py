"""Unadjusted survival by group, or cumulative incidence where events compete. It opens the results."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import TypeVar

from statreport.errors import listed
from statreport.report import digits
from statreport.report.figures import time_to_event
from statreport.report.model_view import ModelView
from statreport.report.notes import method_notes, table_notes
from statreport.report.number_format import NOT_ESTIMABLE
from statreport.report.outcomes.person_time import PersonTime
from statreport.report.prose import capital, in_series, pointing
from statreport.report.stored_values import limits_of
from statreport.report.tables import group_order, rate_columns
from statreport.report.tables.table_parts import columns_of
from statreport.report.words.comparison_words import named_once
from statreport.results.capabilities import Capability
from statreport.results.survival_records import Incidence, IncidenceCurve, OfGroup, SurvivalAt, SurvivalGroup
from statreport.study.spellings import level_text
from statreport.text.document import Block, Column, Paragraph, Pointer, Row, Table, Text, joined

MOST_NARRATED = 4
NOT_REACHED = "not reached"
MOST_INCIDENCES = 2
ONE_SIDED = 0.98
"""The net share of the area between two curves, above which one is called the higher."""
Grouped = TypeVar("Grouped", bound=OfGroup)


def blocks(view: ModelView) -> Iterator[Block]:
    if view.model.incidence_curves:
        yield _of_incidence(view, _rates(view))
        yield _incidence_table(view)
        yield time_to_event.cumulative_incidence(view)
    elif view.model.survival and view.offers(Capability.RECURRENT_EVENTS):
        table = Pointer("rates", f"{{label}} gives the rate of {view.wording.topic}{_by(view)}")
        yield pointing(told, "rates") if (told := _rates(view)) else Paragraph(table)
        yield rate_table(view)
    elif view.model.survival:
        test = _log_rank(view, f"The {'weighted ' * view.score.weighted}Kaplan-Meier curves", Pointer("kaplan-meier"))
        medians = _medians(view)
        shares = _survival_sentences(view)
        rest = joined([_rates(view, after_medians=bool(medians)), shares, test])
        if medians:
            cited = pointing(medians, "survival").text
            yield Paragraph(joined([cited, rest])) if test else pointing(cited, "kaplan-meier", rest)
        elif told := joined([_rates(view), shares]):
            yield pointing(told, "survival", test)
        else:
            table = Pointer("survival", f"{{label}} describes the time to {view.wording.topic}{_by(view)}")
            yield Paragraph(joined([table, rest]))
        yield _table(view)
    if view.model.kaplan_meier:
        yield time_to_event.kaplan_meier(view)


def _of_incidence(view: ModelView, rest: Text = "") -> Paragraph:
    """Points to the table and the figure. The event comes before those that compete with it."""
    what = f"the cumulative incidence of {view.wording.topic} and of competing events"
    curves = _gray(view, Pointer("incidence")) or Pointer("incidence", f"{{label}} shows {what}")
    if told := incidences(view):
        cited = pointing(told, "incidence-table").text
        if _told_elsewhere(view):
            return Paragraph(joined([rest, curves, cited]))
        if view.model.gray_p is None:
            return pointing(cited, "incidence", rest)
        return Paragraph(joined([cited, curves, rest]))
    table = Pointer("incidence-table", f"{{label}} gives the numbers of events and of competing events{_by(view)}")
    return Paragraph(joined([table, curves, rest]))


def _by(view: ModelView) -> str:
    return f", according to {view.names.words(term)}" if (term := _groups(view)[0].term) else ""


def _groups(view: ModelView) -> list[SurvivalGroup]:
    """The exposure's groups, or else everyone as one group."""
    return [group for group in view.model.survival if group.term] or view.model.survival


def _as_told(view: ModelView, groups: list[Grouped]) -> list[Grouped]:
    """The reference last of two, as in every other sentence."""
    effects = (row for row in view.model.effects if row.term == groups[0].term and row.status == "reference")
    references = {level_text(row.value) for row in effects}
    return sorted(groups, key=lambda group: group.level in references) if len(groups) == 2 else groups


def _rates(view: ModelView, *, after_medians: bool = False) -> Text:
    groups = _as_told(view, _groups(view))
    if len(groups) > MOST_INCIDENCES or any(group.rate is None for group in groups):
        return ""
    term = groups[0].term
    places = [f" {place}" for place in view.names.places(term, [group.level for group in groups])] if term else [""]
    first, *others = (rate_columns.rate_texts(view, group) for group in groups)
    per = f" {PersonTime(view).per}"
    rates = [view.numbers.in_sentence(first, view.ci, per), *map(view.numbers.in_sentence, others)]
    told = in_series(zip(rates, places, strict=True))
    if after_medians and others and groups[0].median is not None:  # they named the groups, in this order
        weighted = "weighted " * view.score.weighted
        return (f"The corresponding {weighted}rates of {view.wording.topic} were ", in_series(rates), ".")
    return (f"The {'weighted ' * view.score.weighted}rate of {view.wording.topic} was ", told, ".")


def _median(view: ModelView, group: SurvivalGroup, first: bool) -> Text:
    unit = view.names.time_unit(view.outcome.time_name)
    return view.numbers.in_sentence(_median_texts(view, group), view.ci if first else "", f" {unit}".rstrip())


def _are_unlike(view: ModelView) -> bool:
    """Whether the groups' curves need their table's notes: people change group, or the curves start apart."""
    return view.outcome.in_intervals or len({group.start for group in _groups(view)}) > 1


def _medians(view: ModelView) -> Text:
    groups = _as_told(view, _groups(view))
    term = groups[0].term
    opening = "The"
    if (start := groups[0].start) is not None and all(group.start == start for group in groups):
        opening = f"Among those still free of the event at {view.wording.moment(start)}, the"
    subject = f"{opening} {'weighted ' * view.score.weighted}median {view.follow_up.time_to}"
    if term and _are_unlike(view):
        return ""
    if all(group.median is None for group in groups):
        return ""
    if term is None:
        return (f"{subject} was ", _median(view, groups[0], True), ".")
    if len(groups) > MOST_NARRATED:
        return ""
    groups = sorted(groups, key=lambda group: group.median is None)
    places = view.names.places(term, [group.level for group in groups])
    reached = [group for group in groups if group.median is not None]
    told = (
        (_median(view, group, group is groups[0]), f" {place}") for group, place in zip(reached, places, strict=False)
    )
    others = f", and was {NOT_REACHED} {listed(places[len(reached) :], last='or')}" * (len(reached) < len(groups))
    return (f"{subject} was ", in_series(told), others, ".")


def _at_times(view: ModelView) -> dict[float, list[SurvivalAt]]:
    """Nothing where the table of risks has the complements of these, with intervals of its own."""
    by_time: dict[float, list[SurvivalAt]] = {}
    for row in () if _told_elsewhere(view) else view.model.survival_at:
        by_time.setdefault(row.time, []).append(row)
    return by_time


def _is_of_death(view: ModelView) -> bool:
    return view.wording.topic in time_to_event.ANY_DEATH


def _survival_texts(view: ModelView, row: SurvivalAt) -> list[str]:
    if row.survival is None:
        return [NOT_ESTIMABLE]
    return view.numbers.probabilities(row.survival, *limits_of(row.lower, row.upper))


def _survival_sentences(view: ModelView) -> Text:
    """At the first and the last time that every group reached."""
    reached = [rows for rows in _at_times(view).values() if all(row.survival is not None for row in rows)]
    term = _groups(view)[0].term
    if not reached or len(reached[0]) > MOST_NARRATED or (term and _are_unlike(view)):
        return ""
    first, last = (_as_told(view, rows) for rows in (reached[0], reached[-1]))
    levels = [row.level for row in first]
    places = [f" {place}" for place in named_once(view.names.places(term, levels))] if term else [""]

    def shares(rows: list[SurvivalAt]) -> list[Text]:
        return [view.numbers.in_sentence(_survival_texts(view, row), view.ci * (row is first[0]), "%") for row in rows]

    what = "survival" if _is_of_death(view) else f"the proportion without {view.wording.topic}"
    subject = (
        f"{'weighted ' * view.score.weighted}Kaplan-Meier estimate of {what} at {view.wording.reached(first[0].time)}"
    )
    starts = {group.start for group in _groups(view)}
    if len(starts) > 1:  # the groups' estimates have different conditions
        return ""
    start = starts.pop()
    opening = "The" if start is None else f"Among those still free of the event at {view.wording.moment(start)}, the"
    told = (f"{opening} {subject} was ", in_series(zip(shares(first), places, strict=True)), ".")
    later = (
        f"At {view.wording.reached(last[0].time)}, it was ",
        in_series(shares(last)),
        ", respectively" * bool(term),
        ".",
    )
    return joined([told, later if len(reached) > 1 else ""])


def _log_rank(view: ModelView, subject: str, pointer: Text = "") -> Text:
    if (p := view.model.logrank_p) is None:
        return ""
    claim = f"{subject} {'differed' if p < view.significance else 'did not clearly differ'} between the groups"
    return (f"{claim} ({view.follow_up.log_rank}, ", view.numbers.p_clause(p), ")", pointer, ".")


def _gray(view: ModelView, pointer: Text = "") -> Text:
    if (p := view.model.gray_p) is None:
        return ""
    found = f"{'differed' if p < view.significance else 'did not clearly differ'} between the groups"
    subject = f"{'weighted ' * view.score.weighted}cumulative incidence of {view.wording.topic}"
    claim = f"Over the whole follow-up, the {subject} {found}"
    if p < view.significance and (higher := _highest_curve(view)):
        claim = f"The {subject} was higher {view.names.among(higher.term or '', higher.level)}"
    return (f"{claim} ({view.follow_up.gray}, ", view.numbers.p_clause(p), ")", pointer, ".")


def _highest_curve(view: ModelView) -> IncidenceCurve | None:
    """Of the event in two groups, unless the curves cross: the test has no direction of its own."""
    curves = [curve for curve in view.model.incidence_curves if not curve.competing]
    if len(curves) != 2 or _are_unlike(view) or view.model.strata:
        return None
    end = min(curve.time[-1] for curve in curves)
    times = sorted({time for curve in curves for time in curve.time if time <= end})

    def at(curve: IncidenceCurve, time: float) -> float:
        passed = bisect_right(curve.time, time)
        return (curve.estimate[passed - 1] or 0.0) if passed else 0.0

    areas = [(at(curves[0], start) - at(curves[1], start)) * (stop - start) for start, stop in pairwise(times)]
    if abs(sum(areas)) <= ONE_SIDED * sum(map(abs, areas)):
        return None
    return curves[0] if sum(areas) > 0 else curves[1]


def _group_columns(view: ModelView, term: str | None) -> list[Column]:
    size = "Intervals" if view.outcome.in_intervals and not view.outcome_people else "N"
    titles = view.names.variable(term) if term else "Group", size, "Events"
    return [*columns_of(*titles), *rate_columns.columns(view)]


def _group_cells(view: ModelView, group: SurvivalGroup) -> list[Text]:
    label = view.names.level(group.term, group.level) if group.term else "All"
    size = group.people if view.outcome_people and group.people else group.n
    return [label, f"{size:,}", f"{group.events:,}", *rate_columns.cells(view, group)]


def _group_notes(view: ModelView, term: str | None, *, curves: bool = True) -> Iterator[str]:
    yield rate_columns.note(view)
    yield view.follow_up.late_start() if curves else ""
    yield method_notes.weighting(view)
    if term and sum(group.n for group in _groups(view)) < view.model.n:
        yield f"Those whose {view.names.words(term)} had to be imputed are in no group."


def _table(view: ModelView) -> Table:
    term = _groups(view)[0].term
    unit = view.names.time_unit(view.outcome.time_name)
    time_to = view.follow_up.time_to
    median = f"Median {time_to.split()[0] if len(view.wording.topic) > 25 else time_to}"
    title = view.with_ci(f"{median}, {unit}" if unit else median)
    groups = _in_table(view)
    has_medians = any(group.median is not None for group in groups)
    columns = [*_group_columns(view, term), *[Column(title)] * has_medians]
    by_time = _at_times(view)
    share = "Survival" if _is_of_death(view) else "Event-free"
    columns += [Column(view.with_ci(f"{share} at {view.wording.reached(time)}, %")) for time in by_time]
    shares = [row for rows in by_time.values() for row in rows]

    def row_of(group: SurvivalGroup) -> Row:
        own = (_survival_texts(view, row) for row in shares if (row.term, row.level) == (group.term, group.level))
        medians = [_median_texts(view, group)] * has_medians
        return Row([*_group_cells(view, group), *map(view.numbers.with_limits, [*medians, *own])])

    rows = list(map(row_of, groups))
    notes = [method_notes.sample(view)]
    if estimated := " and ".join(["medians"] * has_medians + ["percentages"] * bool(shares)):
        notes.append(f"{capital(estimated)} are {view.score.of_curves} Kaplan-Meier estimates, with log-log intervals.")
    if any(row.survival is None for row in shares):
        notes.append("Not estimable: that time is outside the group's follow-up.")
    notes += _group_notes(view, term)
    if view.outcome.in_intervals and term:
        notes.append(
            "A subject who changes group is at risk in each group in turn (Simon and Makuch's method), so a curve or "
            "a median need not describe any one subject."
        )
    if not has_medians:
        notes.append(f"The median {time_to} was {NOT_REACHED}{' in any group' * bool(term)}.")
    elif any(None in (group.median, group.median_upper) for group in groups):
        notes.append("Not reached: the Kaplan-Meier curve, or its confidence limit, stayed above 50%.")
    by = f", by {table_notes.grouping(view, term)}" if term else ""
    what = capital(time_to) if has_medians else f"Occurrence of {view.wording.topic}"
    return Table("survival", f"{what}{by}", columns, rows, notes)


def _in_table(view: ModelView) -> list[SurvivalGroup]:
    """Everyone comes after the groups."""
    groups = [group for group in view.model.survival if group.term]
    if groups and group_order.is_reversed(view, groups[0].term, [group.level for group in groups]):
        groups.reverse()
    return [*groups, *(group for group in view.model.survival if not group.term)]


def of_further_outcome(view: ModelView, earlier: Sequence[ModelView]) -> Iterator[Block]:
    """Its rates; or where events compete, its incidences, unless an `earlier` outcome's already show every cause."""
    shown = view.model.incidence_curves and _endings(view) not in map(_endings, earlier)
    if shown:
        yield _of_incidence(view)
        yield _incidence_table(view)
        yield time_to_event.cumulative_incidence(view)
    elif view.model.gray_p is not None:
        yield Paragraph(joined([incidences(view), _gray(view)]))
    if not shown and rate_columns.has_rates(view):
        yield rate_table(view)


def _endings(view: ModelView) -> set[tuple[object, ...]]:
    return {(row.term, row.level, row.time, round(row.estimate or 0, 9)) for row in view.model.incidence}


def rate_table(view: ModelView) -> Table:
    """Alone, for a further outcome or recurrent events."""
    term = _groups(view)[0].term
    rows = [Row(_group_cells(view, group)) for group in _in_table(view)]
    by = f", by {table_notes.grouping(view, term)}" if term else ""
    notes = [method_notes.sample(view), *_group_notes(view, term, curves=False)]
    return Table("rates", f"Rate of {view.wording.topic}{by}", _group_columns(view, term), rows, notes)


def _median_decimals(groups: list[SurvivalGroup]) -> int:
    """Three figures for the longest median and two for the shortest time, unless the data have fewer."""
    times = [time for group in groups for time in (group.median, group.median_lower, group.median_upper) if time]
    longest = max((group.median for group in groups if group.median), default=max(times, default=0.0))
    most = max(2 - digits.magnitude(longest), 1 - digits.magnitude(min(times, default=0.0)), 0)
    return digits.fitting_decimals(times, most)


def _median_texts(view: ModelView, group: SurvivalGroup) -> list[str]:
    """The median and its limits; or, if even the lower limit was not reached, that alone."""
    values = [group.median, group.median_lower, group.median_upper]
    decimals = _median_decimals(view.model.survival)
    texts = [NOT_REACHED if value is None else digits.fixed(value, decimals) for value in values]
    return texts[:1] if group.median_lower is None else texts


def _incidence_texts(view: ModelView, row: Incidence) -> list[str]:
    if row.estimate is None:
        return [NOT_ESTIMABLE]
    return view.absolute.texts(row.estimate, *limits_of(row.lower, row.upper))


def _told_elsewhere(view: ModelView) -> bool:
    """A trial's own table has the same estimates of the event, with intervals of its own."""
    return bool(view.follow_up.risk_source and view.model.risks)


def incidences(view: ModelView) -> Text:
    rivals = _told_elsewhere(view) and bool(view.score)  # then the event's own follows, with its difference
    rows = [row for row in view.model.incidence if row.competing == rivals]
    times = {row.time for row in rows} - {row.time for row in rows if row.estimate is None}
    rows = [row for row in rows if times and row.time == max(times)]
    term = view.model.survival[0].term
    # Rows with a start may change their group, and then an incidence describes nobody.
    if (
        not rows
        or _told_elsewhere(view) != rivals
        or (term and (view.outcome.in_intervals or view.follow_up.late_start()))
    ):
        return ""
    rows = _as_told(view, rows)
    if many := len(rows) > MOST_INCIDENCES:
        if rivals and len(view.follow_up.decided.causes) > 1:
            return ""
        lowest, *_, highest = sorted(rows, key=lambda row: row.estimate or 0)
        rows = [lowest, highest]
    places = [f" {place}" for place in view.names.places(term, [row.level for row in rows])] if term else [""]
    told = (
        (view.numbers.in_sentence(_incidence_texts(view, row), view.ci if row is rows[0] else "", "%"), place)
        for row, place in zip(rows, places, strict=True)
    )
    what = f"competing events{view.follow_up.which_compete}" if rivals else view.wording.topic
    if rivals and (cause := view.follow_up.rival_cause):
        what = f"death {cause}"
    subject = f"The {view.score.of_curves} cumulative incidence of {what}{view.wording.by_time(rows[0].time)} "
    return (subject, ("ranged from ", joined(told, " to ")) if many else ("was ", in_series(told)), ".")


def _incidence_table(view: ModelView) -> Table:
    groups = _in_table(view)
    term = groups[0].term
    titles = view.follow_up.cause_titles
    causes = list(zip(dict.fromkeys((row.cause, row.competing) for row in view.model.incidence), titles, strict=False))
    causes = causes[_told_elsewhere(view) :]
    times = list(dict.fromkeys(row.time for row in view.model.incidence))
    cells = {((row.cause, row.competing), row.time, row.level): row for row in view.model.incidence}
    label, size, *counts = *_group_columns(view, term), Column("Competing events")
    columns = [label, size, *(replace(column, group="Whole follow-up") for column in counts)]
    columns += [
        Column(view.with_ci(f"{title}, %"), view.wording.time_title(time)) for time in times for _, title in causes
    ]

    def row(group: SurvivalGroup) -> Row:
        shares = (_incidence_texts(view, cells[cause, time, group.level]) for time in times for cause, _ in causes)
        return Row([*_group_cells(view, group), f"{group.competing:,}", *map(view.numbers.with_limits, shares)])

    notes: list[Text] = [
        method_notes.sample(view),
        view.follow_up.competing_note,
        f"Percentages are {view.score.of_curves} Aalen-Johansen estimates, with log-log intervals." if causes else "",
        *_group_notes(view, term),
        _log_rank(view, f"The cause-specific {view.wording.fitting('hazard')} of {view.wording.topic}"),
    ]
    if term and view.outcome.in_intervals:
        notes.append(f"A subject who changes group is {view.style.words.at_risk} in each group in turn.")
    if any(row.estimate is None for row in view.model.incidence):
        notes.append("Not estimable: that time is outside the group's follow-up.")
    what = f"Cumulative incidence of {view.wording.topic} and of competing events"
    if _told_elsewhere(view):
        what = f"Occurrence of {view.wording.topic}, and cumulative incidence of competing events"
    by = f", by {table_notes.grouping(view, term)}" if term else ""
    return Table("incidence-table", f"{what}{by}", columns, list(map(row, groups)), notes)
