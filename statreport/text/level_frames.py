"""Where a number was found, for one level of a variable: "among girls", or "in the highest tenth of income".

A frame is chosen by all the variable's levels together, so that they are told alike.
"""

import re
from collections.abc import Sequence

from statreport.text import english

_PEOPLE = {"male": "males", "female": "females", "man": "men", "woman": "women", "boy": "boys", "girl": "girls"}
_PEOPLE |= {plural: plural for plural in (*_PEOPLE.values(), "children", "adults")}
_PART = re.compile(
    r"(?!the )[a-z]+( [a-z]+)? (half|(third|quarter|fourth|fifth|tenth|tertile|quartile|quintile|decile)s?)",
    re.IGNORECASE,
)
_CONTAINERS = re.compile(
    "area|arm|band|batch|block|category|cent(er|re)|class|cohort|condition|department|district|grade|group|industry|"
    "period|phase|quartile|quintile|region|season|sector|site|stage|tertile|ward|wave|zone"
)
_TAKEN = ("diet", "regimen", "treatment", "drug", "machine", "ration", "schedule")
_CODE = re.compile(r"\d+|[A-Za-z]\d*|[IVX]+[a-cA-C]?")
_PHRASE = re.compile(r"(^| )(or|an?|at|than|most|many|few|all|once|twice|every) ", re.IGNORECASE)
_ORDINAL = re.compile(r"\d+(st|nd|rd|th)")
_NAME = re.compile(r"[^\W\d_][^\s]{2,}( [^\s\d]+){0,3}")
_NEEDS_ITS_VARIABLE = re.compile(
    r"(above|absent|agree|always|below|current|disagree|false|former|less|missing|more|negative|neither|neutral|never|"
    r"no|none|not|often|other|others|past|positive|present|rarely|same|some|sometimes|strongly|true|unknown|yes)\b.*",
    re.IGNORECASE,
)
_SMOKERS = {"current": "current", "former": "former", "ex": "former", "past": "former", "never": "never"}
_SCALES = {
    "age": "young(er|est)?|old(er|est)?|new(er|est)?|fresh(er)?",
    "size": "small(er|est)?|large(r|st)?",
    "length": "short(er|est)?|long(er|est)?",
    "duration": "short(er|est)?|long(er|est)?",
}
"""Adjectives that need no mention of what they measure."""
_ON_A_SCALE = re.compile("|".join([*_SCALES.values(), "(low|high)(er|est)|earl(y|ier)|later?"]))
_DESCRIBING = ("urban", "rural", "private", "public", "foreign", "domestic", "coastal", "organic", "minority")
_LONG = 4
"""Words in a variable's name, from which it is not repeated with each level."""
_PREPOSITIONS = ("in", "on", "at", "over", "under", "above", "below")
_LEFT_OVER = ("other", "others", "unknown", "missing", "none")


def people(level: str, levels: Sequence[str]) -> str | None:
    """A level that names people, in the plural: "girls", or "former smokers".

    A role among levels that are not roles is a category's name: "worker" beside "sales" is not all workers.
    """
    roles = english.is_role(level) and all(english.is_role(name) or name.lower() in _LEFT_OVER for name in levels)
    return _PEOPLE.get(level.lower()) or (english.in_plural(level) if roles else None)


def of_level(variable: str, level: str, levels: Sequence[str], those: str, again: bool) -> str | None:
    """None for amounts, bands and bare codes, which only "where it was" can tell.

    All words are as inside a sentence. `again` is for one that has named the variable already.
    """
    of_variable = "" if again else f" of {variable}"
    if all(map(_PART.fullmatch, levels)):
        return f"in the {english.in_sentence(level)}{of_variable}"
    container = variable.split(" ")[-1].lower()
    contains = bool(_CONTAINERS.fullmatch(container))
    if all(map(_CODE.fullmatch, levels)):
        if container in _TAKEN:
            return f"on {container if again else variable.removeprefix('the ')} {level}"
        numbered = contains or container == "type" and variable != container
        return f"in {container if again else variable.removeprefix('the ')} {level}" if numbered else None
    first, *rest = level.split(" ")
    if len(rest) == 1 and _CONTAINERS.fullmatch(first.lower()) and _CODE.fullmatch(rest[0]):
        return f"in {first.lower()} {rest[0]}"
    if not all(_NAME.fullmatch(name) or name.isupper() and name.isalpha() or name.lower() == "no" for name in levels):
        if contains and all(map(_ORDINAL.fullmatch, levels)):
            return f"in the {level} {container if again else variable.removeprefix('the ')}"
        return _by_its_name(variable, level, levels, again)
    if rest and _CONTAINERS.fullmatch(rest[-1].lower()):
        return f"in the {level}"
    named = [name for name in levels if name.lower() not in _LEFT_OVER]
    if variable in ("smoking", "smoking status", "smoking history") and level in _SMOKERS:
        return f"among {_SMOKERS[level]} smokers"
    graded = all(map(english.is_degree, named))
    ranked = all(english.is_degree(name) or _ON_A_SCALE.fullmatch(name) for name in named)
    if ranked and level in named and len(variable.split(" ")) >= _LONG:
        scale, _, thing = variable.partition(" of ")
        if not again and thing and scale in _SCALES and re.fullmatch(_SCALES[scale], level):
            return f"in the group with {english.one_of(level + ' ' + re.sub(r'^(the|an?) ', '', thing))}"
        if again or not graded:
            return f"in the {level} group{'' if again else f' for {variable}'}"
    if graded and level in named and not english.is_quoted(variable) and not variable.startswith("the "):
        if not contains or container == "condition":
            return f"among {'those' if again else those} with {english.one_of(f'{level} {variable}')}"
        return f"in the {level} {variable}"
    if level not in named or any(english.is_degree(name) or _NEEDS_ITS_VARIABLE.fullmatch(name) for name in named):
        return f"in the {english.in_quotes(level)} category{of_variable}"
    if any(_PHRASE.search(name) for name in named):
        return _by_its_name(variable, level, levels, again)
    return f"in the {level} {container if contains else 'group'}"


def _by_its_name(variable: str, level: str, levels: Sequence[str], again: bool) -> str | None:
    """Grammatical for any words, which keep their capitals if some of them must. Bands and amounts need no quotes."""
    if 2 * sum(bool(re.search(r"\d", name)) for name in levels) > len(levels):
        return None
    quoted = english.in_quotes(english.opening(level) if any(name[:1].isupper() for name in levels) else level)
    if again:
        return f"in the {quoted} group"
    if " " in variable or english.is_quoted(variable) or english.is_plural(variable):
        return f"in the {quoted} group for {variable}"
    return f"in the {quoted} {variable}{'' if _CONTAINERS.fullmatch(variable) else ' group'}"


def without_those(place: str, those: str) -> str:
    """As in "with infection", after a count or a prediction that "among" would jar with."""
    return re.sub(rf"^among (those|{re.escape(those)}) (?=with(out)?\b)", "", place)


def the_rest(those: str) -> str:
    return "among the rest" if those == "those" else f"among other {those}"


def of_answer(label: str, holds: bool, those: str, again: bool) -> str | None:
    """For a label that is true or false of each row, if its spelling shows how to say so."""
    if whose := english.whose(label, holds):
        return the_rest(those) if again and not holds else f"among {'those' if again else those} {whose}"
    if label.lower() in _DESCRIBING and those != "those":
        return f"among {label.lower() if holds else 'other' if again else f'non-{label.lower()}'} {those}"
    if where := english.surroundings(label):
        outside = "elsewhere" if again else f"not in {where}"
        return f"among {'those' if again else those} {f'in {where}' if holds else outside}"
    if english.is_qualifier(label):
        if again and not holds:
            return the_rest(those)
        return f"among {'those' if again else those} {'' if holds else 'not '}{english.as_qualifier(label)}"
    if english.is_role(label):
        members = english.in_plural(label)
        if holds:
            return f"among {members}"
        return the_rest(those) if again else f"among those who were not {members}"
    if thing := english.possession(label) or english.feature(label):
        if again and not holds:
            return "among those without"
        return f"among {'those' if again else those} {'with' if holds else 'without'} {thing}"
    if english.is_state(label) and label.split(" ")[0].lower() in _PREPOSITIONS:
        return f"among {'those' if again else those} {'' if holds else 'not '}{english.in_sentence(label)}"
    clause = english.who(label, holds, again)
    return f"among those who {clause}" if clause else None


def after_counts(places: Sequence[str], people: str) -> list[tuple[str, str]]:
    """What stands before and after each share's brackets: "5 of 9 girls (56%)", "5 of 9 patients (56%) in Leeds"."""
    nouns = [f" {people}" * (not index and bool(people)) for index in range(len(places))]
    members = [re.fullmatch(r"among(?! the )( those)?( .+)", place) for place in places]
    return [
        (noun * bool(named[1]) + named[2], "") if named else (noun, f" {place}")
        for noun, place, named in zip(nouns, places, members, strict=True)
    ]
