"""What any part of the page says of a gap: how sure it is, and how it stands to the raw data."""

from statreport.report.briefing.everyday_words import EverydayWords
from statreport.report.stored_values import known
from statreport.results.briefing_records import Gap
from statreport.text.document import (
    Paragraph,
    Span,
    Text,
)
from statreport.text.english import in_quotes

MOST_GAPS = 3
MOST_NAMED = 4


def led(lead_in: str, text: Text, *, is_finding: bool = False) -> Paragraph:
    return Paragraph((Span(f"{lead_in}.", strong=True), " ", text), "lead" if is_finding else "")


def may_be_chance(gap: Gap) -> bool:
    return gap.lower is None or gap.upper is None or gap.lower < 0 < gap.upper


def how_sure(words: EverydayWords, gap: Gap) -> str:
    if gap.lower is None or gap.upper is None:
        return ", but the data cannot tell how sure that is."
    likely = words.likely_range(gap.lower, gap.upper)
    return (
        f", but this could be chance (likely range {likely})." if may_be_chance(gap) else f" (likely range {likely})."
    )


def reversal(words: EverydayWords, term: str, gap: Gap) -> str:
    """Without it, an estimate would seem to be contradicted by the table, or by the reader's own records."""
    first, second = words.values(known(gap.seen_at_value), known(gap.seen_at_against))
    if first == second:
        return "The raw figures, with nothing held equal, show almost no gap."
    told = "The raw figures, with nothing held equal, point the other way"
    if not isinstance(gap.value, str) and term not in words.view.names.levels and not words.is_yes_or_no(term):
        here, there = words.near(term, [gap.value, gap.against])
    else:
        here, there = words.places(term, [gap.value, gap.against], named=True)
    return f"{told}: {first}{words.per} {here}, against {second} {there}."


def as_observed(words: EverydayWords, term: str, gap: Gap) -> str:
    """In place of a model's figures that the data at those values contradict."""
    seen = gap.misfit
    assert seen
    first, second = words.values(seen.at_low, seen.at_high)
    if seen.is_step:
        low, high = (words.amount(words.view.names.level(term, end), term) for end in (seen.low, seen.high))
        low, high = f"at {low} or below", f"at {high} or above"
        if counted := words.either_side(term, seen.low, seen.high):
            low, high = counted
        way = "jumped" if seen.at_high > seen.at_low else "dropped"
        said = f"The raw {words.figure} {way} from {first}{words.per} {low} to {second} {high}."
        if counted and words.deed:
            said = f"In the raw data, {first} of {words.unit} {low} {words.deed}, against {second} of those {high}."
    else:
        low, high = words.within(term, seen.bands) if seen.bands else words.near(term, [seen.low, seen.high])
        said = (
            f"The link was not a steady trend. The raw {words.figure} was {first}{words.per} {low}, "
            f"against {second} {high}."
        )
    rises = (gap.at_value - gap.at_against) * (known(gap.value) - known(gap.against)) > 0
    if rises != (seen.at_high > seen.at_low):
        said += " With all else held equal the gap runs the other way, but the model fits too poorly to give its size."
    return said


def without_levels(words: EverydayWords, term: str, gap: Gap) -> str:
    """A sentence without its capital, in place of average predictions that are like no real cases."""
    is_number = not isinstance(gap.value, str) and term not in words.view.names.levels and not words.is_yes_or_no(term)
    here, there = words.places(term, [gap.value, gap.against], is_number, named=True)
    size = gap.at_value - gap.at_against
    way = f"{'higher' if size > 0 else 'lower'} {here} than {there}"
    if gap.reach == "size":
        return f"the estimated {words.figure} was {words.difference(size)} {way}{how_sure(words, gap)}"
    if may_be_chance(gap):
        return f"the data cannot tell how the {words.figure} {here} compares with that {there}."
    said = f"the estimated {words.figure} was {way}, but the data cannot tell by how much."
    if gap.reverses or gap.seen_at_value is None or gap.seen_at_against is None:
        return said
    first, second = words.values(gap.seen_at_value, gap.seen_at_against)
    return f"{said} The raw figures{' near those values' * is_number} were {first}{words.per} and {second}."


def extrapolation(words: EverydayWords, term: str, gap: Gap) -> str:
    assert gap.confined_in and gap.confined_level is not None
    [place] = words.places(term, [gap.confined_level], named=True)
    other = words.noun(gap.confined_in) or in_quotes(words.view.names.bare(gap.confined_in))
    part = "categories" if gap.confined_in in words.view.names.levels else "values"
    return f"Treat this comparison with care: {place}, the data cover only some {part} of {other}."
