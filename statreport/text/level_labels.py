"""What a level's spelling, and its variable's, show: a name, a degree, a place or a treatment."""

import re
from collections.abc import Sequence

from statreport.text import word_classes
from statreport.text.common_words import is_common, is_listed_name
from statreport.text.english import (
    COMMON_LEVELS,
    PREPOSITION,
    PROPER_WORDS,
    head_noun,
    in_sentence,
    is_everyday,
    one_of,
    singular,
    with_article,
)
from statreport.text.label_grammar import is_clause, is_noun, is_role
from statreport.text.patterns import lazy_pattern

_DEGREES = lazy_pattern(
    r"(very |fairly |post-|lower |upper )?"
    r"(low|lower|upper|medium|middle|intermediate|average|high|higher|mild|moderate|marked|"
    r"severe|poor|fair|good|excellent|bad|normal|abnormal|small|large|light|heavy|short|long|weak|strong|primary|"
    r"secondary|tertiary)",
    re.IGNORECASE,
)
_OPINIONS = lazy_pattern(
    r"\b(too|about|very|somewhat|strongly|quite|fairly|(dis)?agree|much|little|more|less|same|better|worse|yes)\b",
    re.IGNORECASE,
)
_PLACES = lazy_pattern(
    "continent|country|nation|state|province|county|city|town|borough|village|neighbou?rhood", re.IGNORECASE
)
_PLACES_WITH_AN_ARTICLE = lazy_pattern(r"Americas|USA?|UK|UAE|Netherlands|Philippines|United .*|.* Republic")
_HAVE_NAMES = lazy_pattern(
    "airline|airport|bank|borough|brand|breed|carrier|cent(er|re)|city|clinic|college|company|continent|country|county|"
    "chain|lake|model|operator|river|surgeon|denomination|affiliation|candidate|voting|department|district|division|"
    "ethnicity|firm|hospital|island|language|league|make|manufacturer|month|"
    "nation|nationality|neighbou?rhood|origin|party|port|province|race|region|religion|school|species|state|station|"
    "store|team|town|university|variety|vote"
)
"""Variables whose levels are names, and so are written as the author has them."""
_WHOSE = lazy_pattern(
    r"(?:([mp]aternal)|(?:the )?(\w+)['’]s?) .+|(\w+) (?:sex|gender|race|ethnicity)|"
    r"(?:sex|gender|race|ethnicity) of (?:the )?(\w+)"
)
_COLOURS = {"Red", "Blue", "Green", "Grey", "Gray", "Silver"}
MANNERS = lazy_pattern("approach|mechanism|pattern|shape|strategy|style|surface|technique")
"""Nouns that any adjective can describe, after an article."""
_KIND_OF = lazy_pattern(
    r"(?:type|kind|mode|method|form|route|severity|degree|level) of (?:the )?(.+)|(.+) (?:(?:sub)?type|mode|method)"
)


def level_in_sentence(level: str, levels: Sequence[str] = (), variable: str = "") -> str:
    """Levels are often names, such as countries'. They lose their capitals if some are surely common words.

    Under a label that is not of names, such as "Procedure", each is judged as a label is.
    """
    is_a_colour = re.search(r"\b(colou?r|hair|eyes?|coat|wine)\b", variable.lower()) and len(levels) > 2
    if is_a_title(level) or level in ("Black", "White") and not is_a_colour and not _COLOURS & set(levels):
        return level
    if re.match("No[nt][- ]|No [A-Z]{2}|Other( [a-z-]+)+$", level):
        return level[0].lower() + level[1:]
    if variable and all(re.fullmatch(r"[A-Z]\w+( [A-Z]\w+)?", name) and is_degree(name) for name in levels or [""]):
        return level.lower()
    others = [name for name in levels if name.lower() not in ("none", "no", "other", "unknown")] or [level]
    repeats = (
        " " in level
        and level.lower().endswith(f" {variable.lower().split(' ')[-1]}")
        and is_common(level.split(" ")[0].lower())
    )
    if variable and not has_names(variable) and (repeats or _has_stray_capitals(level, others)):
        return level.lower()
    if "location" in variable.lower() and not all(map(is_everyday, others)) and not any(map(_is_common, others)):
        return level
    common = [name for name in others if _is_common(name)]
    named = any(
        re.fullmatch(r"[A-Z][a-z]+( [A-Z][a-z]+)+", name) or PROPER_WORDS.fullmatch(name.lower()) for name in others
    )
    if named and len(common) < len(others):
        return in_sentence(level) if variable and not has_names(variable) else level
    is_a_word = re.fullmatch("[A-Z][a-z]{2,}", level) and not is_listed_name(level) and not named
    fellows = [name for name in others if name != level]
    if is_a_word and variable and not has_names(variable) and len(fellows) > 1 and all(map(is_everyday, fellows)):
        return level.lower()  # "Drama", beside "Comedy" and "Action"
    if common and (len(common) == len(others) or not has_names(variable)):
        return in_sentence(level, surely=not (is_role(level) or variable))
    everyday = sum(is_everyday(re.split("[ -]", name)[0]) or not name[1:].islower() for name in others)
    return in_sentence(level) if variable and not has_names(variable) and 3 * everyday >= len(others) else level


def _has_stray_capitals(level: str, levels: Sequence[str]) -> bool:
    """As "Landing Roll" has beside "Take-off run"."""
    titled = re.fullmatch(r"[A-Z][a-z]+ing [A-Z][a-z]+", level)
    return bool(titled) and any(re.fullmatch(r"[A-Z][a-z-]+( [a-z]+)+", name) for name in levels)


def is_a_title(level: str) -> bool:
    """As "Friends of the Earth" is."""
    return bool(re.fullmatch(r"[A-Z][a-z]+ (of|for|and) (the )?[A-Z][a-z]+( [A-Z][a-z]+)*", level))


def is_a_brand(level: str, levels: Sequence[str]) -> bool:
    """A word before a model's initials, if it is unknown or another level is a name: "Pentax AWS" and "Macintosh"."""
    model = re.match(r"([A-Z][a-z]+) [A-Z]{2}", level)
    beside_a_name = any(name.istitle() and in_sentence(name) == name for name in levels)
    return bool(model and not is_degree(model[1]) and (beside_a_name or not is_everyday(model[1])))


def has_names(variable: str) -> bool:
    words = re.split("[ /]", PREPOSITION.split(variable.lower())[0])
    return any(map(_HAVE_NAMES.fullmatch, words)) and not {"type", "size", "status", "grade", "kind"} & set(words)


def _is_common(level: str) -> bool:
    first = level.split(" ")[0].lower()
    in_sentence_case = re.fullmatch(r"[A-Z][a-z-]+( [a-z]+)+", level)
    return bool(COMMON_LEVELS.fullmatch(first) or is_degree(first) or is_role(level) or in_sentence_case)


def are_plain_words(levels: Sequence[str]) -> bool:
    """Whether they are words in lower case, and not codes such as "a" or "ctl"."""
    worded = all(re.fullmatch(r"[a-z]{2,}([ -][a-z]+)*", level) for level in levels)
    return worded and 2 * sum(is_common(re.split("[ -]", level)[0]) for level in levels) >= len(levels)


def is_degree(level: str) -> bool:
    """Whether it can stand before its variable, as "high" does in "high income"."""
    return bool(_DEGREES.fullmatch(level))


def owner(variable: str) -> str | None:
    """Whose it is, in the plural, if not the row's own: "instructors" for "instructor gender"."""
    if not (match := _WHOSE.fullmatch(variable)):
        return None
    whose = {"maternal": "mother", "paternal": "father"}.get(match[1]) or singular(match[2] or match[3] or match[4])
    return word_classes.plural_of(whose) if word_classes.is_person(whose) or match[4] or whose == "face" else None


def described(variable: str, adjective: str) -> str:
    """As in "an elective admission", for "type of admission"; or "private insurance"."""
    kind = _KIND_OF.fullmatch(variable)
    noun = f"{adjective} {kind[1] or kind[2] if kind else variable.removeprefix('the ')}"
    head = head_noun(noun)
    return with_article(noun) if word_classes.is_person(head) or MANNERS.fullmatch(head) else one_of(noun)


def uninverted(level: str, levels: Sequence[str]) -> str:
    """ "Indigenous, Spanish-speaking" as "Spanish-speaking Indigenous", if other levels divide the same kind."""
    kind, _, which = level.partition(", ")
    fellows = sum(name.startswith(f"{kind}, ") for name in levels)
    is_a_modifier = re.fullmatch(r"[\w-]+-\w+|Hispanic", which) or word_classes.is_adjective(which)
    return f"{which} {kind}" if fellows > 1 and is_a_modifier and kind not in ("Yes", "No", "yes", "no") else level


def abbreviates(short: str, label: str) -> bool:
    return short.isupper() and short == "".join(word[0] for word in re.findall(r"\w+", label)).upper()


def is_treatment(arm: str) -> bool:
    """Whether it can be compared with another without "the" and "group", as "placebo" can but not "high"."""
    worded = re.fullmatch(r"[^\W\d_]{4,}[\w -]*", arm) and not is_degree(arm)
    return bool(worded) and (arm == "placebo" or is_noun(arm) and not arm.endswith(("ed", "control")))


def place(label: str, level: str) -> str | None:
    """What follows "in", for a level that is the name of a place."""
    if not _PLACES.fullmatch(label) or not re.fullmatch(r"[A-Z][^\W\d_]+( \w+)*", level) or level == "Other":
        return None
    if COMMON_LEVELS.fullmatch(level.split(" ")[0].lower()):
        return None
    return f"the {level}" if _PLACES_WITH_AN_ARTICLE.fullmatch(level) else level


def stands_alone(level: str) -> bool:
    """Whether it can follow "the probability of" without quotes, as a name or a noun can."""
    if is_clause(level) or _OPINIONS.search(level) or "," in level or re.search(r" (and|or) ", level):
        return False
    return level[:1].isupper() or len(level) > 2 and is_noun(level) and not is_degree(level) and level != "some"
