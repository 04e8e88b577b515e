"""Whether a variable of two values tells an earlier period from a later one, by its spelling."""

import re
from collections.abc import Sequence

YEAR = r"(19|20)\d\d"
CHANGE = r"(period|treat(ment)?|policy|reform|law|change|intervention|program(me)?|event|shock|\d+)"
OF_TIME = re.compile(r"((time|study|survey|sample|calendar) )?(period|year|wave|round)|time")
LATER = re.compile(
    rf"(is )?post( ?{CHANGE})*|(is )?after( .+)?|(pre post|before after)|(y|yr|year) ?(\d\d|{YEAR})|d ?[5-9]\d|"
    rf"(.+ in )?{YEAR}"
)
EARLIER = re.compile(rf"pre( ?{CHANGE})*|before( .+)?|baseline")


def _plain(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.lower()))


def later_place(names: Sequence[str], levels: Sequence[str]) -> int | None:
    """Which of the two `levels`, the reference first, is the later; None if they are no periods.

    `names` are the variable's name and label.
    """
    words, spelt = list(map(_plain, names)), list(map(_plain, levels))
    if all(re.fullmatch(YEAR, level) for level in spelt):
        is_dated = any(OF_TIME.fullmatch(name) or LATER.fullmatch(name) for name in words)
        return int(spelt[1] > spelt[0]) if is_dated else None
    for place in (0, 1):
        if EARLIER.fullmatch(spelt[1 - place]) and LATER.fullmatch(spelt[place]):
            return place
    ordered = all(map(str.isdigit, spelt)) or set(spelt) in ({"no", "yes"}, {"false", "true"})
    higher = int((len(spelt[1]), spelt[1]) > (len(spelt[0]), spelt[0])) if "true" not in spelt else spelt.index("true")
    if any(map(EARLIER.fullmatch, words)):
        return 1 - higher if ordered else None
    if any(OF_TIME.fullmatch(name) or LATER.fullmatch(name) for name in words):
        return higher if ordered else None
    return None
