"""Which words a study's own text shows to be names, so that they keep their capital at the start of a label."""

import re
from collections.abc import Sequence

from statreport.text import english, word_classes
from statreport.text.common_words import is_common, is_listed_name
from statreport.text.learned_words import is_learned

_DEGREES = ("Associate", "Bachelor", "Master")


def shown_by(texts: Sequence[str]) -> set[str]:
    """A common word counts only as a possessive, as in "bought Hunt's": "Health" may open a survey's name."""
    text = "\n".join(texts)
    names = {word for word in re.findall(r"(?<=[a-z] )[A-Z][a-z]+", text) if not is_common(word)}
    inner = re.findall(r"(?<=[a-z] )([A-Z][a-z]+)(['’]s)\b(?! [A-Z])", text)
    owning_nothing = re.findall(r"(?m)^([A-Z][a-z]+)(['’]s)(?=$| (?:on|in|at) )", text)
    return names | {
        owner + ending
        for owner, ending in inner + owning_nothing
        if owner not in _DEGREES and not word_classes.is_person(english.singular(owner.lower()))
    }


def beside_a_name(levels: Sequence[str]) -> set[str]:
    """The unknown words that open levels, if a known name opens another."""
    openings = {word for level in levels if re.fullmatch("[A-Z][a-z]+", word := level.partition(" ")[0])}
    if not any(map(is_listed_name, openings)):
        return set()
    return {word for word in openings if not english.is_everyday(word) and not is_learned(word)}
