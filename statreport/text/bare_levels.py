"""Frames for a row's own variable whose label no rule knows: "with gas heating", or "in the sales group".

They are chosen by the shapes of all the levels, and by the ending of the label's noun.
"""

import re
from collections.abc import Sequence

from statreport.text import english, label_grammar, level_labels, word_classes
from statreport.text.patterns import lazy_pattern

_WORDED = lazy_pattern(r"[^\W_][\w'’/+-]+( [\w'’/+-]+){0,2}")
_PHRASE = lazy_pattern(r"(^| )(and|at|by|for|in|of|on|or|than|to|with|without) ")
_VAGUE = lazy_pattern(
    r"(yes|no|not|true|false|same|different|more|less|most|least|some|all|any|both|neither|always|never|often|rarely|"
    r"sometimes|(dis)?agree|strongly|neutral|above|below|before|after|present|absent|positive|negative|first|second|"
    r"third|left|right|front|rear|own|self|current|former|past|up|down)( .*)?"
)
"""Levels that say nothing without their label."""
_LEFT_OVER = ("other", "others", "unknown", "missing", "none")
_ILLNESS = lazy_pattern("diagnosis|disease|disorder|illness|indication|pathology|histology|a?etiology|cancer|injury")
_UNAFFECTED = lazy_pattern(r"(controls?|healthy|normal)\b.*")
_CLASSIFIERS = lazy_pattern(
    "affiliation|allocation|assignment|classification|community|condition|denomination|department|destination|"
    "direction|division|education|employment|ethnicity|identity|institution|location|nationality|occupation|"
    "orientation|ownership|position|profession|qualification|residence|section|setting|station|tenure|city|university"
)
"""Nouns that end as those of things that one has do, but that only sort the rows."""
_HAD = lazy_pattern(r"care|cover(age)?|feedback|fuel|heat|histology|service|soil|support|tillage")
_SORTS = lazy_pattern("alloy|fuel( type)?|genre|genotype|purpose|type|kind|venue")
"""Of which a level can stand before the rows' own noun, as in "comedy films"."""
_OF_GROUPS = lazy_pattern(r"\b(affiliation|denomination|ethnicity|group|nationality|party|race|religion|vote)\b")
_HOLDERS = lazy_pattern("program(me)?|scheme")


def of_period(level: str, levels: Sequence[str]) -> str | None:
    """ "after the reform", for levels that all tell a time by one event."""
    times = [re.fullmatch(r"(?:before|during|after) (?:the )?(.+)", name, re.IGNORECASE) for name in levels]
    if not all(times) or len({time[1] for time in times if time}) != 1:
        return None
    when, _, event = level.partition(" ")
    is_one = re.fullmatch(r"(\w+ )?(ban|change|crisis|intervention|law|merger|pandemic|policy|reform|war)", event)
    return f"{when.lower()} {'the ' * bool(is_one and not event.startswith('the '))}{event}"


def of_presence(level: str, levels: Sequence[str], whom: str) -> str | None:
    """For two levels such as "aspirin" and "no aspirin"."""
    had = re.sub("^[Nn]o ", "", level)
    if {name.lower() for name in levels} != {had.lower(), f"no {had.lower()}"}:
        return None
    return f"among {whom} {'with' if level == had else 'without'} {english.one_of(had)}"


def _is_adjectival(level: str) -> bool:
    return word_classes.looks_adjectival(level) or bool(re.fullmatch(r"[a-z-]{3,}(oid|al|ary)", level))


def _as_modifier(level: str) -> str:
    """Hyphenated where it would be misread before a noun."""
    joins = re.fullmatch(r"(no|full|part|wild|small|large|high|low) [a-z]+|\w+ (year|month|week|day)", level)
    return level.replace(" ", "-") if joins else level


def in_group(level: str) -> str:
    return f"in the {_as_modifier(level).removesuffix(' group')} group"


def of_level(noun: str, level: str, levels: Sequence[str], those: str, again: bool) -> str | None:
    """None where only the whole label can say what the level means."""
    whom = "those" if again else those
    named = [name for name in levels if name.lower() not in _LEFT_OVER]
    if len(named) < 2 or not all(_WORDED.fullmatch(name) and not _PHRASE.search(name) for name in named):
        return None
    if re.search(r" (in|at|on|to|for|by|from|with|during|before|after) ", noun) or english.is_quoted(noun):
        return None
    aspect = noun.removeprefix(f"{english.singular(those)} ")
    thing = " ".join(level_labels.described(aspect, "").split())
    first, head = noun.partition(" ")[0], english.head_noun(english.without_article(thing))
    is_named, are_adjectives = level in named, any(map(_is_adjectival, named))
    are_words = all(" " not in name and not word_classes.is_condition(name) for name in named)
    repeats = any(len(word) > 3 and word_classes.echo(word, head) for name in named for word in re.split("[ -]", name))
    if any(_VAGUE.fullmatch(name.lower()) and not word_classes.echo(head, name) for name in named):
        return None
    if " " in noun and aspect == noun and word_classes.is_person(first) and head != "group":
        says_all = "-" not in first and noun.partition(" ")[2] in ("type", "status", "sex", "gender", "race")
        return in_group(f"{level.lower()}-{first}") if says_all and is_named and are_adjectives and are_words else None
    if any(map(_UNAFFECTED.fullmatch, named)) and not any(map(level_labels.is_degree, named)):
        return in_group(level)
    if _ILLNESS.fullmatch(head) and not are_adjectives:
        other = f"another {head}" if level.lower() == "other" else f"no {head}" if level == "none" else None
        return f"among {whom} with {english.one_of(level) if is_named else other or f'{level} {head}'}"
    is_had = word_classes.is_condition(head) or word_classes.is_countable(head) or bool(_HAD.fullmatch(head))
    is_had = (
        is_had and not repeats and not _CLASSIFIERS.fullmatch(head) and " of " not in thing and "method" not in noun
    )
    are_things = those != "those" and not english.are_people(those)
    if are_things and _SORTS.fullmatch(aspect) and not any(map(english.is_plural, named)):
        return f"among {_as_modifier(level)} {those}" if is_named or level.lower() == "other" else None
    if is_named and _HOLDERS.fullmatch(head):
        return f"in the {level} {head}"
    if is_named and head == "genotype":
        return f"among {whom} with the {_as_modifier(level)} {thing}"
    if is_had and f"no {head}" in levels:  # "No law", of "Seat belt law"
        if level == f"no {head}":
            return f"among {whom} with no {english.without_article(thing)}"
        if again and is_named and " " in level and word_classes.is_condition(english.head_noun(level)):
            return f"among {whom} with {level}"
    if is_had and (head == "histology" or not any(map(word_classes.is_condition, named))):
        if not is_named:
            return f"among {whom} with {'no' if level == 'none' else level.lower()} {english.without_article(thing)}"
        return f"among {whom} with {level_labels.described(aspect, _as_modifier(level))}"
    if head != "group" and any(level_labels.is_degree(name) for name in named):
        whole = english.without_article(thing)
        graded = f"{level}-{head}" if again or whole == head else f"{level} {whole}"
        return in_group(graded) if is_named and are_words and not repeats else None
    if all(label_grammar.is_role(name) for name in named) and english.are_people(those):
        return None
    are_names = all(re.fullmatch(r"[A-Z][a-z]+( [A-Z][a-z]+)*", name) for name in named)
    if level == "none" or are_names and not _OF_GROUPS.search(noun):
        return None  # "whose destination was Paris" reads well
    return in_group(level if is_named else english.in_quotes(level))
