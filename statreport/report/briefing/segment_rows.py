"""The page's table of segments, and the sentence that cites it."""

import re
from collections.abc import Sequence

from statreport.errors import listed
from statreport.report.briefing.everyday_words import EverydayWords
from statreport.report.prose import capital
from statreport.report.stored_values import known
from statreport.results.briefing_records import (
    FEW_CASES,
    MOST_DRIVERS,
    Seen,
    Segment,
)
from statreport.text.document import (
    Column,
    Pointer,
    Row,
    Table,
    Text,
    joined,
)
from statreport.text.english import in_quotes, in_words

MOST_ROWS = 6


def of_segments(words: EverydayWords, segments: Sequence[Segment]) -> Text:
    """What the table shows of its first variable. Its figures are observed, so they may differ from a driver's."""
    term, arms = segments[0].term, words.briefing.arms
    rows = [segment for segment in segments if segment.term == term]
    is_whole = len(rows) == sum(segment.term == term for segment in words.briefing.segments)
    if arms:
        return _of_arms_by_segment(words, rows, is_whole=is_whole)
    seen = sorted((row.value, place) for place, row in enumerate(rows) if row.value is not None)
    if len(seen) < 2:
        return Pointer("segments", f"{{label}} shows the raw figures {_by(words, [term])}")
    ends = [seen[0], seen[-1]]
    if len(rows) == 2 and words.view.names.answer(term, rows[seen[-1][1]].level) is not False:
        ends.reverse()
    first, second = words.values(*(value for value, _ in ends))
    here, there = words.places(term, [rows[place].level for _, place in ends], named=len(rows) > 2)
    told = f"was {first}{words.per} {here}, against {second} {there}"
    if len(rows) > 2:
        by = f" by {noun}" if (noun := words.noun(term)) else ""
        told = f"varied{by} from {first}{words.per} {here} to {second} {there}"
    drivers = [driver.term for driver in words.briefing.drivers if driver.clear][:MOST_DRIVERS]
    if term in drivers:  # a second pair of figures would only repeat the item, or seem to contradict it
        terms = list(dict.fromkeys(segment.term for segment in segments))
        nouns = [re.sub("^an? ", "", noun) for one in terms if (noun := words.noun(one))]
        by = f"by {listed(nouns)}" if len(nouns) == len(terms) > 1 else _by(words, [term])
        if by == "in each group":
            by = f"behind item {drivers.index(term) + 1}" if len(drivers) > 1 else "behind this estimate"
        return Pointer("segments", f"{{label}} gives the raw figures {by}")
    return f"In the raw data, the {words.figure} {told}", Pointer("segments"), "."


def _of_arms_by_segment(words: EverydayWords, rows: Sequence[Segment], *, is_whole: bool) -> Text:
    arms, by = words.briefing.arms, _by(words, [rows[0].term])
    doubt = "Each of those comparisons rests on less data, and so is less certain."
    pairs = [[arm.value for arm in row.arms] for row in rows]
    if len(arms) != 2 or len(rows) < 2 or not is_whole or any(None in pair or len(set(pair)) < 2 for pair in pairs):
        return joined([Pointer("segments", f"{{label}} gives the raw figures for the main comparison {by}"), doubt])
    lead = int(words.briefing.exposure[0].value == arms[1].level) if words.briefing.exposure else 1
    solid = [row for row in rows if words.is_rate or all(arm.n >= FEW_CASES for arm in row.arms)] or rows
    higher = sum(known(row.arms[lead].value) > known(row.arms[1 - lead].value) for row in solid)
    count = max(higher, len(solid) - higher)
    place, _ = words.places(arms[0].term, [arms[lead].level, arms[1 - lead].level])
    groups = f"in {in_words(count)} of the {in_words(len(solid))} groups"
    if count == len(solid):
        groups = {1: "in the only group", 2: "in both groups"}.get(count, f"in all {in_words(count)} groups")
    if count == len(solid) == len(rows):
        groups = "in both cases" if count == 2 else "in every case"
    if len(solid) < len(rows):
        groups, doubt = f"{groups} with enough {words.unit} to compare", ""
    split = words.noun(rows[0].term) or in_quotes(words.view.names.bare(rows[0].term))
    way = "higher" if count == higher else "lower"
    told = f"When we split the raw data by {split}, the {words.figure} was {way} {place} {groups}"
    return told, Pointer("segments"), f". {doubt}".rstrip()


def _by(words: EverydayWords, terms: Sequence[str]) -> str:
    """The table's own headings name a yes or no, or several variables, better than a phrase can."""
    if len(terms) > 1 or words.rule(terms[0], "True") or not (noun := words.noun(terms[0])):
        return "in each group"
    return f"with and without {words.thing(terms[0])}" if words.is_yes_or_no(terms[0]) else f"by {noun}"


def shown_segments(segments: Sequence[Segment], *, with_arms: bool) -> list[Segment]:
    """Whole variables while they fit; or if the first does not, its highest, lowest and largest segments."""
    shown: list[Segment] = []
    most = MOST_ROWS - with_arms
    for term in dict.fromkeys(segment.term for segment in segments):
        rows = [segment for segment in segments if segment.term == term]
        if len(shown) + len(rows) > most:
            seen = sorted((row for row in rows if row.value is not None), key=lambda row: known(row.value))
            ends = [] if with_arms else seen[:1] + seen[-1:]
            largest = sorted(rows, key=lambda segment: (segment not in ends, -segment.n))[:most]
            return shown or [segment for segment in rows if segment in largest]
        shown += rows
    return shown


def segment_table(words: EverydayWords, segments: Sequence[Segment], key: str) -> Table:
    names, arms = words.view.names, words.briefing.arms
    terms = list(dict.fromkeys(segment.term for segment in segments))

    values = [seen.value for segment in segments for seen in segment.arms or [segment] if seen.value is not None]
    texts = dict(zip(values, words.values(*values, with_unit=False), strict=True)) if values else {}

    def cell(seen: Seen) -> str:
        if seen.value is None:
            return "not known"
        return texts[seen.value] + " (few cases)" * (seen.n < FEW_CASES and not words.is_rate)

    def row(segment: Segment) -> Row:
        level = capital(names.level(segment.term, segment.level))
        name = level if len(terms) == 1 else f"{capital(names.bare(segment.term))}: {level}"
        name = capital(words.rule(segment.term, segment.level) or name)
        return Row([name, f"{segment.n:,}", *map(cell, segment.arms or [segment])])

    unit = names.unit(words.view.logarithm.of if words.view.logarithm else words.view.outcome.outcome)
    titles = [capital(names.level(arm.term, arm.level)) for arm in arms] or [
        capital(words.brief_figure.removesuffix(" figure"))
    ]
    if words.is_share and words.event.figure.endswith(" rate") and not arms:
        titles = [capital(words.event.figure)]
    stub = capital(names.variable(terms[0])) if len(terms) == 1 and not words.rule(terms[0], "True") else "Group"
    measured = f" ({unit})" * bool(unit and words.is_amount)
    caption = f"{capital(words.figure)}{words.per}{measured} {_by(words, terms)}"
    caption += " (the supplement has more groups)" * (len(segments) < len(words.briefing.segments))
    over = capital(names.bare(arms[0].term)) if arms else ""
    columns = [Column(stub, numeric=False), Column(capital(words.unit)), *(Column(title, over) for title in titles)]
    return Table(key, caption, columns, list(map(row, segments)))
