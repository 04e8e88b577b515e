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
    Briefing,
    Driver,
    Seen,
    Segment,
)
from statreport.results.record import Value
from statreport.study.exhibit_options import SUPPLEMENT
from statreport.text.document import (
    Column,
    Pointer,
    Row,
    Table,
    Text,
)
from statreport.text.english import in_quotes, in_words

MOST_ROWS = 6
MOST_LEVELS = 12
"""Up to which the first variable is shown whole, as the days of a week or the months of a year must be."""
LONG_HEADING = 6
SIMILAR = 1.25
"""The ratio within which a raw gap is like the estimated one."""


def _cited_in(words: EverydayWords) -> Driver | None:
    """The item that cites the table, where a sentence of the table's own would only repeat the items."""
    briefing = words.briefing
    rows = shown_segments(words)
    if briefing.arms or _untold(words, rows):
        return None
    for driver in [driver for driver in briefing.drivers if driver.clear][:MOST_DRIVERS]:
        levels = {row.level for row in rows if row.term == driver.term and row.value is not None}
        gap = driver.gap
        if {gap.value, gap.against} <= levels and not gap.misfit and gap.at_value != gap.at_against:
            return driver
    return None


def _untold(words: EverydayWords, segments: Sequence[Segment]) -> list[str]:
    """The table's variables that are no item of the list, nor a split of one."""
    told = [driver.term for driver in words.briefing.drivers if driver.clear][:MOST_DRIVERS]
    terms = dict.fromkeys(segment.term for segment in segments)
    return [term for term in terms if not any(re.match(rf"{re.escape(one)}($| *[<>=!])", term) for one in told)]


def beside_estimate(words: EverydayWords, driver: Driver, said: str) -> Text:
    """An item's sentences, and how the table's raw gap stands to the estimated one."""
    cited = _cited_in(words)
    if not cited or cited.term != driver.term:
        return said
    gap = driver.gap
    if gap.reverses or driver.raw_leader:  # the item ends with raw figures
        return said.removesuffix("."), Pointer("segments"), "."
    if gap.reach == "direction":
        return said, " ", Pointer("segments", "{label} gives the raw figures")
    seen = {row.level: row.value for row in words.briefing.segments if row.term == driver.term}
    ratio = (known(seen[gap.value]) - known(seen[gap.against])) / (gap.at_value - gap.at_against)
    size = "wider" if ratio > SIMILAR else "narrower" if ratio < 1 / SIMILAR else "similar"
    overall = " overall" * bool(driver.strata)
    return f"{said} The raw figures show a {size} gap{overall}", Pointer("segments"), "."


def of_segments(words: EverydayWords, segments: Sequence[Segment]) -> Text:
    """What the table adds to the items. Its figures are observed, so they may differ from a driver's."""
    if _cited_in(words):
        return ""
    arms = words.briefing.arms
    term = segments[0].term if arms else [*_untold(words, segments), segments[0].term][0]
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
    levels = [rows[place].level for _, place in ends]
    here, there = words.places(term, levels, named=len(rows) > 2)
    told = f"the {words.figure} was {first}{words.per} {here}, against {second} {there}"
    if len(rows) > 2:
        by = f" by {noun}" if (noun := words.noun(term)) and noun not in here else ""
        told = f"the {words.figure} varied{by} from {first}{words.per} {here} to {second} {there}"
    elif words.deed and (who := words.members(term, levels)):
        told = f"{first} of {who[0]} {words.deed}, against {second} of {who[1]}"
    adjusted = _once_adjusted(words, term, levels, ends[0][0] - ends[1][0])
    return f"In the raw data, {told}", Pointer("segments"), f".{adjusted}"


def _once_adjusted(words: EverydayWords, term: str, levels: list[Value], raw: float) -> str:
    """What the other factors leave of the raw gap between two levels, if that is much less."""
    driver = next((driver for driver in words.briefing.drivers if driver.term == term), None)
    if not driver or not raw or driver.gap.misfit or driver.strata or len(words.view.model.predictors) < 2:
        return ""
    gap = driver.gap
    if gap.reach == "direction":
        return ""
    left = (gap.at_value - gap.at_against) / raw
    if {gap.value, gap.against} == set(levels):
        left *= 1 if gap.value == levels[0] else -1
    elif driver.spans_all:  # no gap is wider
        left = abs(left)
    else:
        return ""
    if left >= 1 / SIMILAR:
        return ""
    change = "Most of this gap goes" if left < 0.5 else "This gap narrows"
    if left <= 0:
        change = "This gap runs the other way" if driver.clear else "This gap is no longer seen"
    return f" {change} once we allow for the other factors."


def _of_arms_by_segment(words: EverydayWords, rows: Sequence[Segment], *, is_whole: bool) -> Text:
    """In how many segments one group leads. A tie counts for none."""
    arms, term = words.briefing.arms, rows[0].term
    lead = int(words.briefing.exposure[0].value == arms[-1].level) if words.briefing.exposure else 1
    full = [row for row in rows if all(arm.value is not None for arm in row.arms)]
    if len(arms) == len(rows) == len(full) == 2 and is_whole:
        return _two_by_two(words, rows, lead), Pointer("segments"), "."
    solid = [row for row in full if words.is_rate or all(arm.n >= FEW_CASES for arm in row.arms)]
    choices = [(lead, 1, "higher"), (lead, -1, "lower")]
    if len(arms) != 2:
        choices = [(place, 1, "highest") for place in range(len(arms))]

    def leads(row: Segment, place: int, sign: int) -> bool:
        values = [sign * known(arm.value) for arm in row.arms]
        return all(values[place] > value for other, value in enumerate(values) if other != place)

    compared = solid or full
    counts = [sum(leads(row, place, sign) for row in compared) for place, sign, _ in choices]
    count = max(counts)
    if len(arms) < 2 or len(rows) < 2 or not is_whole or not count:
        return Pointer("segments", f"{{label}} gives the raw {words.figure} {_by_arms(words, [term])}")
    place, _, way = choices[counts.index(count)]
    where = words.places(arms[0].term, [arms[place].level, arms[place - 1].level])[0]
    told, noun = f"the {words.figure} was {way} {where}", words.noun(term)
    groups = f"in {in_words(count)} of the {in_words(len(compared))} groups"
    if count == len(compared):
        groups = {1: "in the only group", 2: "in both groups"}.get(count, f"in all {in_words(count)} groups")
    if len(compared) < len(rows):
        groups += f" with enough {words.unit} to compare"
    if not solid:
        groups += ", though the groups are small"
    elif count == len(compared) > 1 and len(arms) == 2:
        groups += _unevenly(words, compared, place)
    split = noun or in_quotes(words.view.names.bare(term))
    return f"When we split the raw data by {split}, {told} {groups}", Pointer("segments"), "."


def _two_by_two(words: EverydayWords, rows: Sequence[Segment], lead: int) -> str:
    """All four figures, of which the first two say where they hold."""
    arms, term = words.briefing.arms, rows[0].term
    rows = rows[::-1] if words.view.names.answer(term, rows[1].level) else rows
    cells = [row.arms[place] for row in rows for place in (lead, lead - 1)]
    figures = words.values(*(known(cell.value) for cell in cells))
    figures[0] += words.per
    first, second, third, fourth = (
        figure + f" (only {words.counted(cell.n)})" * (cell.n < FEW_CASES and not words.is_rate)
        for figure, cell in zip(figures, cells, strict=True)
    )
    here, there = words.places(term, [row.level for row in rows])
    ends = words.places(arms[0].term, [arms[lead].level, arms[lead - 1].level])
    there = "otherwise" if there == "without" else "in the other group" if there in ends else there
    return (
        f"{capital(here)}, the raw {words.figure_again} was {first} {ends[0]}, against {second} {ends[1]}. "
        f"{capital(there)}, the figures were {third} and {fourth}"
    )


def _unevenly(words: EverydayWords, rows: Sequence[Segment], place: int) -> str:
    """Of two arms: a gap that always has one direction must not be taken to have one size."""
    gaps = [(known(row.arms[place].value) - known(row.arms[place - 1].value), row.level) for row in rows]
    narrow, *_, wide = sorted(gaps, key=lambda gap: abs(gap[0]))
    if abs(wide[0]) <= SIMILAR * abs(narrow[0]):
        return ""
    here, there = words.places(rows[0].term, [narrow[1], wide[1]])
    return f", by as little as {words.difference(narrow[0])} {here} and as much as {words.difference(wide[0])} {there}"


def _by_arms(words: EverydayWords, terms: Sequence[str]) -> str:
    every = [words.briefing.arms[0].term, *terms]
    nouns = [re.sub("^an? ", "", noun) for term in every if not words.rule(term, "True") and (noun := words.noun(term))]
    return f"by {listed(nouns)}" if len(nouns) == len(every) else "in each group"


def _by(words: EverydayWords, terms: Sequence[str]) -> str:
    """The table's own headings name a yes or no, or several variables, better than a phrase can."""
    if len(terms) > 1 or words.rule(terms[0], "True") or not (noun := words.noun(terms[0])):
        return "in each group"
    return f"with and without {words.thing(terms[0])}" if words.is_yes_or_no(terms[0]) else f"by {noun}"


def shown_segments(words: EverydayWords) -> list[Segment]:
    """Whole variables while they fit. A long first one keeps its ends, those that the page quotes, and its largest."""
    briefing, study = words.briefing, words.view.study
    linked = {row.term for row in briefing.drivers if row.passes or row.is_likely}
    if briefing.exposure_term and not briefing.arms:
        linked = {briefing.exposure_term}
    is_asked = study.subgroups or study.table1 and study.table1.by not in (None, "none")
    if not is_asked and (briefing.arms or not any(segment.term in linked for segment in briefing.segments)):
        return []  # a split that nobody asked for, and that says nothing of the page's findings
    shown: list[Segment] = []
    most = MOST_ROWS - bool(briefing.arms)
    for term in dict.fromkeys(segment.term for segment in briefing.segments):
        rows = [segment for segment in briefing.segments if segment.term == term]
        if len(shown) + len(rows) > most:
            if shown or len(rows) <= MOST_LEVELS:
                return shown or rows
            seen = sorted((row for row in rows if row.value is not None), key=lambda row: known(row.value))
            kept = [] if briefing.arms else seen[:1] + seen[-1:]
            kept += [row for row in rows if row.level in _quoted(briefing, term) and row not in kept]
            largest = sorted(rows, key=lambda segment: (segment not in kept, -segment.n))[: max(most, len(kept))]
            return [segment for segment in rows if segment in largest]
        shown += rows
    return shown


def _quoted(briefing: Briefing, term: str) -> list[Value]:
    levels = []
    for driver in briefing.drivers:
        levels += [gap.stratum[term] for gap in (*driver.strata, *driver.raw_strata) if term in gap.stratum]
        if driver.term == term:
            levels += [driver.gap.value, driver.gap.against, *driver.uncertain]
            levels += [driver.raw_leader.level] if driver.raw_leader else []
    return levels


def segment_table(words: EverydayWords, segments: Sequence[Segment], key: str) -> Table:
    names, arms = words.view.names, words.briefing.arms
    terms = list(dict.fromkeys(segment.term for segment in segments))

    values = [seen.value for segment in segments for seen in segment.arms or [segment] if seen.value is not None]
    texts = dict(zip(values, words.values(*values, with_unit=words.is_written_out), strict=True)) if values else {}

    def cell(seen: Seen) -> str:
        if seen.value is None:
            return "not known"
        return texts[seen.value] + f" (of only {seen.n})" * (bool(arms) and seen.n < FEW_CASES and not words.is_rate)

    def row(segment: Segment) -> Row:
        level = capital(names.level(segment.term, segment.level))
        name = level if len(terms) == 1 else f"{capital(names.bare(segment.term))}: {level}"
        if rule := words.rule(segment.term, segment.level):
            parts = re.split(" (?:was|were) ", rule.removeprefix("the "))
            name = capital(": ".join(parts) if len(parts) == 2 else rule.removeprefix("the "))
        return Row([name, f"{segment.n:,}", *map(cell, segment.arms or [segment])])

    unit = names.unit(words.view.logarithm.of if words.view.logarithm else words.view.outcome.outcome)
    titles = [capital(names.level(arm.term, arm.level)) for arm in arms] or [
        capital(words.brief_figure.removesuffix(" figure"))
    ]
    figure = words.figure_was.removeprefix("the ").rpartition(" ")[0]
    if not words.is_share and not words.is_rate and not arms and len(figure.split(" ")) <= LONG_HEADING:
        titles = [capital(figure)]
    if words.is_share and len(words.event.figure.split(" ")) <= LONG_HEADING and not arms:
        titles = [capital(words.event.figure)]
    stub = capital(names.variable(terms[0])) if len(terms) == 1 and not words.rule(terms[0], "True") else "Group"
    measured = f" ({unit})" * bool(unit and words.is_amount and not words.is_written_out)
    caption = f"{capital(figure)}{words.per}{measured} {(_by_arms if arms else _by)(words, terms)}"
    over = capital(names.bare(arms[0].term)) if arms else ""
    if over and all(over.lower().split(" ")[-1] in title.lower().split(" ") for title in titles):
        over = ""  # "First class" needs no "Ticket class" above it
    is_moved = any(table.show == "all-segments" and table.place != SUPPLEMENT for table in words.view.study.tables)
    has_more = len(segments) < len(words.briefing.segments) and not is_moved
    caption += f" (raw figures{'; the supplement has more groups' * has_more})"
    columns = [Column(stub, numeric=False), Column(capital(words.unit)), *(Column(title, over) for title in titles)]
    return Table(key, caption, columns, list(map(row, segments)))
