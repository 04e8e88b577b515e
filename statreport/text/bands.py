"""The order in which levels that spell numbers, such as "5-9" and "10-14", are shown."""

from collections.abc import Sequence

from statreport.text.patterns import lazy_pattern

NUMBER = lazy_pattern(r"(?:(?<![\w.)\]])(?<![\w)\]] )[-−])?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?")
WORD = lazy_pattern(r"[^\W\d_]+")
BELOW = lazy_pattern(r"^[<≤]|^[\[(]?-inf|\b(under|below|less|fewer|younger|up to)\b")
ABOVE = lazy_pattern(r"^[>≥]|\b(over|above|more than|older than)\b")
CONNECTING = {
    *("to", "and", "or", "than", "up", "plus", "at", "least", "inf"),
    *("under", "below", "less", "fewer", "younger", "over", "above", "more", "older"),
}
MULTIPLIERS = {"k", "m", "bn"}
NOTHING = {"none", "never", "no", "zero", "nil", "placebo", "control"}


def in_numeric_order(levels: Sequence[str]) -> list[str]:
    """Bands that stand in alphabetical order, by their numbers. Any other order was declared, and is kept."""
    levels = list(levels)
    if levels != sorted(levels, key=lambda level: (level.casefold(), level)) and levels != sorted(levels):
        return levels
    numbered = [level for level in levels if NUMBER.search(level)]
    others = [level for level in levels if not NUMBER.search(level)]
    if len(numbered) < 2 or len(others) > 2 or not _share_a_unit(numbered):
        return levels
    first = [level for level in others if level.casefold() in NOTHING]
    last = [level for level in others if level not in first]
    return [*first, *sorted(numbered, key=_position), *last]


def _share_a_unit(levels: Sequence[str]) -> bool:
    """ "6 months" cannot be ordered against "2 years" by its number; "65+" can against "5-9 years"."""
    units = {frozenset(word.removesuffix("s") for word in _words(level)) for level in levels}
    if not any(unit & MULTIPLIERS for unit in units):
        units.discard(frozenset())
    return len(units) <= 1


def _words(level: str) -> set[str]:
    return set(WORD.findall(level.casefold())) - CONNECTING


def _position(level: str) -> tuple[float, int, list[float]]:
    text = level.casefold().strip()
    numbers = [float(number.replace(",", "").replace("−", "-")) for number in NUMBER.findall(text)]
    side = 0
    if len(numbers) == 1 and BELOW.search(text):
        side = -1
    elif len(numbers) == 1 and ABOVE.search(text):
        side = 1
    return numbers[0], side, numbers[1:]
