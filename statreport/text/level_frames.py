"""Where a number was found, for one level of a variable: "among girls", or "in the highest tenth of income".

A frame is chosen by all the variable's levels together, so that they are told alike.
"""

import re
from collections.abc import Sequence

from statreport.text import (
    bare_levels,
    circumstances,
    english,
    kept_labels,
    label_grammar,
    level_labels,
    phrase_levels,
    quantity_labels,
    question_nouns,
    verbs,
    word_classes,
)
from statreport.text.patterns import lazy_pattern

_PEOPLE = {"male": "males", "female": "females", "man": "men", "woman": "women", "boy": "boys", "girl": "girls"}
_PEOPLE |= {plural: plural for plural in (*_PEOPLE.values(), "children", "adults")}
_PART = lazy_pattern(
    r"(?!the )[a-z]+( [a-z]+)? (half|(third|quarter|fourth|fifth|tenth|tertile|quartile|quintile|decile)s?)",
    re.IGNORECASE,
)
_CONTAINERS = lazy_pattern(
    "area|arm|band|batch|block|category|cent(er|re)|class|cohort|condition|department|district|grade|group|industry|"
    "clinic|program(me)?|form|period|phase|quartile|quintile|region|season|sector|segment|site|stage|track|tertile|ward|wave|"
    "zone"
)
_TAKEN = ("diet", "regimen", "treatment", "drug", "machine", "ration", "schedule")
_CODE = lazy_pattern(r"\d+|[A-Za-z]\d*|[IVX]+[a-cA-C]?")
_PHRASE = lazy_pattern(r"(^| )(or|an?|at|than|most|many|few|all|once|twice|every) ", re.IGNORECASE)
_ORDINAL = lazy_pattern(r"\d+(st|nd|rd|th)")
_NAME = lazy_pattern(r"[^\W\d_][^\s]{2,}( [^\s\d]+){0,3}")
_NEEDS_ITS_VARIABLE = lazy_pattern(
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
_ON_A_SCALE = lazy_pattern("|".join([*_SCALES.values(), "(low|high)(er|est)|earl(y|ier)|later?"]))
_HABITS = ("smoking", "drinking", "use")
_BAND = lazy_pattern(r"(?:([<>≤≥]=?|under|over|below|above|less than|more than) ?)?(\$?\d.*)")
_BOUNDS = {"<": "below", ">": "above", "≤": "of at most", "<=": "of at most", "≥": "of at least", ">=": "of at least"}
_COMPASS = lazy_pattern(r"(north|south|mid)?[- ]?(north|south|east|west)")
_RANK = lazy_pattern("first|second|third|1st|2nd|3rd|business|economy")
_PLACES = "school|class|hospital|college|university|firm|company|store|neighbou?rhood|community|household"
_PLACE_OF_A_KIND = lazy_pattern(rf"(?:type|kind) of ({_PLACES})|({_PLACES}) (?:type|sector|ownership)")
_LIVING = {kind: f"in {kind} areas" for kind in ("urban", "rural", "metropolitan")}
_LIVING |= {f"{side}ern": f"in the {side.title()}" for side in ("north", "south", "east", "west")}
_OF_PEOPLE = lazy_pattern(
    "births|pregnancies|deliveries|infants|babies|neonates|newborns|applications|loans|mortgages|visits|admissions|"
    "claims|"
    "purchases|responses|cases|records|interviews|accounts|policies|resumes|courses|trips|stays|episodes|eyes|"
    "operations"
)
_OFFSPRING = lazy_pattern("children|pupils|students|adolescents|boys|girls|twins|offspring")
_NUMBER = r"(?:\d+|one|two|three|four|five)"
_COUNT = lazy_pattern(rf"none|{_NUMBER}(?: or more|\+|(?:[-–]| to | or ){_NUMBER})?")
_YEARS = lazy_pattern(r"(19|20)\d\d([-–]| to )\d+")
_PARTISAN = lazy_pattern("democrat|republican|independent|liberal|moderate|conservative")
_QUANTILES = "tertile|quartile|quintile|decile"
_MAKERS = lazy_pattern("airline|brand|carrier|make|manufacturer|model")
_SEASONS = ("spring", "summer", "autumn", "winter")
_SAID_WITH_WHOSE = lazy_pattern(r".+ (source|destination|purpose|language|channel|modality)|payment method")
_OF_ANOTHERS_SEX = lazy_pattern(r"those|men\b|male|boy|girl|mother|father|parent|couple|wives|husband|care| of ")
_ROMAN = ["I", "II", "III", "IV", "V", "VI"]
_PREMISES = lazy_pattern("(property|dwelling|building|housing|vehicle) type")
_ATTAINMENT = lazy_pattern("(highest )?education(al)? (level|attainment)|highest degree")
_LONG = 4
"""Words in a variable's name, from which it is not repeated with each level."""
_PREPOSITIONS = ("in", "on", "at", "over", "under", "above", "below")
_LEFT_OVER = ("other", "others", "unknown", "missing", "none")


def people(level: str, levels: Sequence[str], variable: str = "") -> str | None:
    """A level that names people, in the plural: "girls", "female instructors" or "former smokers".

    A role among levels that are not roles is a category's name: "worker" beside "sales" is not all workers.
    """
    if level.lower() in ("male", "female") and (owner := level_labels.owner(variable)):
        return f"{level.lower()} {owner}"
    roles = _is_a_role(level) and all(_is_a_role(name) or name.lower() in _LEFT_OVER for name in levels)
    if variable.startswith("age") and level.lower() in ("child", "adult"):
        return word_classes.plural_of(level.lower())
    return _PEOPLE.get(level.lower()) or (label_grammar.in_plural(level) if roles else None)


def _is_a_role(level: str) -> bool:
    return label_grammar.is_role(level) or bool(re.fullmatch(r"(healthy )?controls|cases", level.lower()))


def of_sex(sex: str, those: str) -> str:
    """ "female students". The sex in a study of mothers or households is someone else's."""
    is_theirs = english.relative(those) == "who" and not _OF_ANOTHERS_SEX.search(those)
    return f"{sex} {those}" if is_theirs else f"{sex}s"


def of_code(label: str, level: str, levels: Sequence[str], *, is_given: bool) -> str | None:
    """ "in trial II", or "with recipe A": a noun and a code make a name."""
    if label in ("trial", "study", "experiment") and _CODE.fullmatch(level):
        return f"in {label} {level}"
    in_turn = len(levels) > 1 and sorted(levels) in (list("ABCDEFGHIJKL"[: len(levels)]), _ROMAN[: len(levels)])
    if (
        not in_turn
        or not re.fullmatch(r"[a-z]{3,}", label)
        or english.is_plural(label)
        or not label_grammar.is_noun(label)
    ):
        return None
    if _CONTAINERS.fullmatch(label) or (
        kept_labels.names_groups(label, levels, "those") if is_given else label in _TAKEN
    ):
        return None
    return f"{'with' if is_given else 'in' if re.fullmatch(_PLACES, label) else 'for'} {label} {level}"


def _with(thing: str, those: str, again: bool) -> str:
    return f"among {'those' if again else those} with {thing}"


def _is_of_the_rows(whose: str, those: str) -> bool:
    """Whether the rows can be called by that name, as births are by their mothers'."""
    return whose in (those, "mothers")


def _brief(variable: str) -> str:
    """ "interest", of "interest in the campaign"."""
    return re.split(" (?:on|with|to|in|at|for|about|towards?|from|during) ", variable)[0]


def _counted(variable: str) -> str | None:
    things = variable.removeprefix("the number of ")
    return things if quantity_labels.one_counted(things) else None


def _is_a_kind(variable: str) -> bool:
    last = variable.split(" ")[-1]
    return (
        bool(_CONTAINERS.fullmatch(last)) or last in ("type", "status", "level") or variable.startswith(("the ", "“"))
    )


def _of_familiar(variable: str, level: str, those: str, again: bool) -> str | None:
    """For the variables that most studies have, which English has its own ways to tell."""
    last = variable.split(" ")[-1]
    whose = level_labels.owner(variable)
    if whose and not _is_of_the_rows(whose, those) and re.search("race|ethnicity", variable):
        return f"where the {english.singular(whose)} was {level}"  # "the White group" would seem to be of the rows
    if variable in ("smoking", "smoking status", "smoking history") and level in _SMOKERS:
        return f"among {_SMOKERS[level]} smokers"
    if last == "smoking" and level in ("current", "former", "never") and whose and whose != those:
        return kept_labels.with_label(variable, level, [level], those, again)
    if last in _HABITS and level in _SMOKERS:
        habit = last if again and last != "use" and not whose else variable
        return _with(f"no history of {habit}" if level == "never" else f"{_SMOKERS[level]} {habit}", those, again)
    if (things := _counted(variable)) and (count := _COUNT.fullmatch(level.lower())):
        amount = "no" if count[0] in ("none", "0") else count[0]
        return _with(
            f"{amount} {quantity_labels.one_counted(things) if amount in ('1', 'one') else things}", those, again
        )
    if level.lower() in ("both", "neither") and not _is_a_kind(level_labels.described(variable, "").strip()):
        return _with(level.lower(), those, again)
    if variable in ("period", "era", "calendar period") and _YEARS.fullmatch(level):
        return f"in {level}"
    if variable.startswith("season") and level.lower() in _SEASONS:
        return f"{'among those born ' * variable.endswith('birth')}in {level.lower()}"
    if variable == "condition" and level in ("new", "used"):
        return f"among {level} {'items' if _agents(variable, those) == 'those' or those == 'auctions' else those}"
    if variable in ("species", "breed", "strain") and those != "those" and level.lower() not in _LEFT_OVER:
        return f"among {level} {those}"
    if re.match("part(y|isan)|politic|ideolog", variable) and _PARTISAN.fullmatch(level.lower()):
        return f"among {level}s"
    if part := re.fullmatch(rf"(?:(.+) )?({_QUANTILES})(?: of (.+))?", variable):
        of = f" of {part[1] or part[3]}" if not again and (part[1] or part[3]) else ""
        if _CODE.fullmatch(level):
            return f"in {part[2]} {level.removeprefix('Q').removeprefix('T')}{of}"
        return f"in the {level} {part[2]}{of}" if " " not in level else None
    if last in ("status", "score", "parity", "rating", "level") and re.fullmatch(r"\d\+?", level) and those != "those":
        return _with(f"{last if again else variable.removeprefix('the ')} {level}", those, again)
    if last in ("education", "schooling", "qualification") or _ATTAINMENT.fullmatch(variable):
        is_unqualified = level.lower() == "none" and last in ("degree", "qualification")
        schooling = f"no {last}" if is_unqualified else kept_labels.schooling(level)
        if word_classes.describes_people(level) and english.are_people(whose or those):
            return f"among {level} {whose or those}"
        if kept_labels.is_a_leaver(level) and english.are_people(those) and variable.count(" ") < 2 and not whose:
            return None if kept_labels.possessor(variable, those) else f"among {level}s"
        if schooling:
            return f"among {'those' if again else whose or those} with {schooling}"
    if (
        level.lower() in ("none", "no", "never")
        and variable.count(" ") < 3
        and label_grammar.feature(variable)
        and not _is_a_kind(variable)
        and "frequency" not in variable
    ):
        return _with(f"no {variable}", those, again)
    if variable in ("region", "area") and _COMPASS.fullmatch(level.lower().removeprefix("non-")):
        inside = not level.lower().startswith("non-")
        return f"in the {level.title()}" if inside else f"among {'those' if again else those} outside the {level[4:]}"
    if level.lower() == "other" and variable in ("race", "ethnicity", "religion", "nationality"):
        whom = those if english.are_people(those) and not again else "those"
        return f"among {whom} of other {word_classes.plural_of(variable)}"
    if level.lower() == "other" and re.fullmatch(r"(maternal )?race( or |/)ethnicity", variable):
        whom = whose or (those if english.are_people(those) and not again else "those")
        return f"among {whom} of other races or ethnicities"
    if level.lower() == "other" and variable in ("region", "country", "sector", "industry", "occupation"):
        return f"in other {word_classes.plural_of(variable)}"
    is_a_name = level[:1].isupper() and level != "Other" and not _CODE.fullmatch(level)
    if is_a_name and last in ("airport", "hospital", "university", "station", "store", "plant", "branch"):
        return f"at {level}"
    if is_a_name and those != "those" and not english.are_people(those) and _MAKERS.fullmatch(variable):
        return f"among {level} {those}"
    if last in ("location", "city", "town") and re.fullmatch(r"[A-Z][a-z]+( [A-Z][a-z]+)*( city)?", level):
        return f"in {level}"
    if variable in ("location", "area", "residence") and re.fullmatch(
        "suburbs|countryside|(inner )?city( cent..)?", level.lower()
    ):
        return f"in the {level.lower()}"
    if variable.endswith("blood type") and level in ("A", "B", "AB", "O"):
        return _with(f"{'type' if again else variable} {level}", those, again)
    if variable.endswith("blood group") and level in ("A", "B", "AB", "O"):
        return f"in {'group' if again else variable} {level}"
    if variable in ("class", "passenger class", "travel class", "ticket class") and _RANK.fullmatch(
        rank := level.removesuffix(" class")
    ):
        return f"in {rank} class"
    return None


def _can_describe(variable: str, levels: Sequence[str]) -> bool:
    """Whether each level can stand before the variable's noun, as "urgent or emergency" can before "admission"."""
    words = [word for level in levels for word in level.split(" or ")]
    if all(word_classes.is_adjective(word) and " " not in word for word in words):
        return True
    if not all(re.fullmatch(r"[a-z-]{3,}", word) for word in words):
        return False
    adjectives = list(map(word_classes.looks_adjectival, words))
    if re.search(r"\b((sub)?type|kind)\b", variable) and " " in variable and variable != "cell type":
        is_counted = level_labels.described(variable, "x").startswith("a x ")
        return is_counted or any(adjectives) or bool(_PLACE_OF_A_KIND.fullmatch(variable))
    return any(adjectives) and bool(level_labels.MANNERS.fullmatch(variable.split(" ")[-1]))


def _of_adjective(variable: str, level: str, levels: Sequence[str], those: str, again: bool) -> str | None:
    """ "among married women", or "among patients with an elective admission"."""
    words = [name.replace("never ", "never-") for name in levels]
    if english.is_quoted(variable) or not _can_describe(variable, words):
        return None
    word, last = words[levels.index(level)], variable.split(" ")[-1]
    is_vague = _NEEDS_ITS_VARIABLE.fullmatch(word) and "-" not in word and last not in ("result", "test", "status")
    if is_vague or not word_classes.can_precede(word):
        return None
    if (kind := level_labels.described(variable, word)).endswith((" program", " programme", " track")):
        return f"in the {re.sub('^an? ', '', kind)}"
    if place := _PLACE_OF_A_KIND.fullmatch(variable):
        return f"in {english.in_sentence(word)} {word_classes.plural_of(place[1] or place[2])}"
    personal = last in ("status", "race", "ethnicity", "race/ethnicity", "religion", "residence", "nationality")
    personal |= last == "activity" and word.endswith("active")
    if all(map(word_classes.describes_a_row, words)) and (personal or any(map(word_classes.describes_people, words))):
        whom = level_labels.owner(variable) or (those if last in ("race", "ethnicity") else _agents(variable, those))
        if whom == "those" and all(map(word_classes.describes_people, words)):
            return f"among those who were {level}"
        is_sure = last == "status" or all(map(word_classes.describes_people, words))
        fits = english.are_people(whom) or is_sure and whom != "those"
        return f"among {word} {whom}" if fits else None
    is_theirs = last == "status" and not any(map(word_classes.describes_a_row, words))
    if _CONTAINERS.fullmatch(last) or level_labels.has_names(variable) or personal and not is_theirs:
        return None
    if variable.startswith(("the ", "treated ", "affected ", "dominant ")) or any(
        word_classes.echo(name, level_labels.described(variable, "")) for name in words
    ):
        return None
    are_the_rows = _PREMISES.fullmatch(variable) and those in ("homes", "houses", "listings", "sales", "cars")
    if are_the_rows or level_labels.described(variable, word).endswith(f" {english.singular(those)}"):
        return f"among {word} {those}"
    return _with(level_labels.described(variable, word), those, again) if len(variable.split(" ")) < _LONG else None


def are_bands(levels: Sequence[str]) -> bool:
    return all(map(_BAND.fullmatch, levels)) and not all(re.fullmatch(r"\d+(\+|st|nd|rd|th)?", one) for one in levels)


def of_band(variable: str, band: str, those: str, again: bool) -> str | None:
    """ "among patients with a BMI below 25", for a level that is a range of amounts, with its unit."""
    if those == "those" or english.is_quoted(variable) or not (match := _BAND.fullmatch(band)):
        return None
    bound = _BOUNDS.get(match[1]) or (f"of {match[1]}" if "than" in (match[1] or "") else match[1]) or "of"
    if re.match(r"(hour|day|week|month|year)s of ", variable):
        return _with(f"{band} {variable.partition(' ')[0] if again else variable}", those, again)
    if variable.startswith("the ") or " of " in variable or english.is_plural(variable) or _is_a_kind(variable):
        return None
    if variable == f"{english.singular(those)} term":
        variable = "term"
    if again and variable.count(" ") > 1 and quantity_labels.takes_mean(head := english.head_noun(variable)):
        variable = head
    subject = (
        english.with_article(variable)
        if quantity_labels.takes_mean(variable)
        or variable.endswith(("term", "spacing", "gap", "interval", "delay", "load"))
        else variable
    )
    return _with(f"{subject} {bound} {match[2]}", those, again)


def of_level(variable: str, level: str, levels: Sequence[str], those: str, again: bool) -> str | None:
    """None for amounts, bands and bare codes, which only "where it was" can tell.

    All words are as inside a sentence. `again` is for one that has named the variable already.
    """
    if "yes" not in levels and (familiar := _of_familiar(variable, level, those, again)):
        return familiar
    whom = "those" if again else those
    if told := (
        bare_levels.of_period(level, levels)
        or phrase_levels.of_level(variable, level, levels, those, again)
        or kept_labels.of_degree(variable, level, levels, those, again)
        or circumstances.of_time(variable, level, levels, whom)
        or circumstances.of_setting(variable, level, those)
        or circumstances.of_sort(variable, level, levels, those, whom)
    ):
        return told
    state = level.removeprefix("not ")
    if {name.lower() for name in levels} == {state.lower(), f"not {state.lower()}"} and label_grammar.is_state(state):
        return of_answer(state, level == state, level_labels.owner(variable) or those, again)
    of_variable = "" if again else f" of {variable}"
    if all(map(_PART.fullmatch, levels)):
        return f"in the {english.in_sentence(level)}{of_variable}"
    container = variable.split(" ")[-1].lower()
    contains = bool(_CONTAINERS.fullmatch(container)) and not variable.endswith(f" in {container}")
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
        return _by_its_name(variable, level, levels, those, again)
    if rest and _CONTAINERS.fullmatch(rest[-1].lower()):
        return f"in the {level}"
    named = [name for name in levels if name.lower() not in _LEFT_OVER]
    named = [name for name in named if not (name == "never" and label_grammar.feature(variable))]
    graded = all(map(level_labels.is_degree, named)) and "'" not in variable
    ranked = all(level_labels.is_degree(name) or _ON_A_SCALE.fullmatch(name) for name in named)
    if ranked and level in named and len(variable.split(" ")) >= _LONG:
        scale, _, thing = variable.partition(" of ")
        if not again and thing and scale in _SCALES and re.fullmatch(_SCALES[scale], level):
            return f"in the group with {english.one_of(level + ' ' + re.sub(r'^(the|an?) ', '', thing))}"
        if again and graded and not thing and not variable.startswith("the "):
            return _with(english.one_of(f"{level} {_brief(variable).rpartition(' ')[2]}"), those, again)
        if again or not graded:
            return f"in the {level} group{'' if again else f' for {variable}'}"
    if graded and level in named and not english.is_quoted(variable) and not variable.startswith("the "):
        if not contains or container in ("condition", "grade", "stage"):
            return _with(level_labels.described(_brief(variable) if again else variable, level), those, again)
        return f"in the {level} {variable}"
    if level in named and (described := _of_adjective(variable, level, named, those, again)):
        return described
    degrees = sum(map(level_labels.is_degree, named))
    if (
        contains
        and level in named
        and not _NEEDS_ITS_VARIABLE.fullmatch(level)
        and container not in ("category", "group")
    ):
        is_whole = container in ("class", "grade") and variable.count(" ") == 1 and variable != "social class"
        return f"in the {level} {variable if is_whole else container}"
    if level not in named or degrees or any(map(_NEEDS_ITS_VARIABLE.fullmatch, named)):
        if container in ("category", "group") and " " in variable and level in named:
            return f"in the {level} {container if again else variable}"
        if all(word_classes.is_adjective(name) and " " not in name or name == "well" for name in levels):
            if "well" in levels and variable.endswith("differentiation"):
                adverb = level if level == "well" else f"{level}ly"
                return f"in the {adverb} differentiated group"
            if told := _whose(variable, level, those, again):
                return told
        fellows = [name for name in named if name != level]
        is_odd = (
            level.lower() in ("other", "never")
            or degrees < len(named)
            and degrees
            or any(_of_familiar(variable, name, those, again) for name in fellows)
        )
        is_odd = is_odd and not kept_labels.names_groups(variable, levels, those) and not contains
        if "yes" not in levels and (is_odd or kept_labels.possessor(variable, those)):
            return kept_labels.with_label(variable, level, levels, those, again)
        if brief := kept_labels.briefly(variable, level, levels, those, again):
            return brief
        return f"in the {english.in_quotes(level)} category{of_variable}"
    if all(re.fullmatch(r"(most|least|more|less) [a-z]+ed", name) for name in named):
        return f"in the {level} group"
    if any(_PHRASE.search(name) for name in named):
        return _by_its_name(variable, level, levels, those, again)
    if container == "category":
        return f"in the {level} {container if again or ' ' in level else variable}"
    thing = level if level == "home" else english.one_of(level)
    if _SAID_WITH_WHOSE.fullmatch(variable) and (told := _whose(variable, thing, those, again)):
        return told
    if kept_labels.names_groups(variable, levels, those):
        return f"in the {group(level)}"
    return kept_labels.with_label(variable, level, levels, those, again)


def is_a_number_of_things(level: str) -> bool:
    """As "no reminders" and "two letters" are."""
    return bool(re.fullmatch(r"(no|one|two|three|four|five|six|seven|eight|nine|ten) [a-z -]+", level))


def group(name: str) -> str:
    """What follows "the": "placebo group", "no-card group", or for a phrase, "“class with an aide” group"."""
    words = name.split(" ")
    if name == "controls":
        return "control group"
    if len(words) == 2 and (words[0] in ("no", "full", "part") or words[1] in ("year", "month", "week", "day")):
        return f"{'-'.join(words)} group"
    is_joined = re.search(r" (with|without|or|in|of|to|for|at|by) ", name) and not level_labels.is_a_title(name)
    is_phrase = is_joined or re.fullmatch(f"{_NUMBER}|both|neither|either|all", words[0])
    return f"{english.in_quotes(name) if is_phrase else name} group"


def _whose(variable: str, level: str, those: str, again: bool) -> str | None:
    """ "among pupils whose first language was Spanish", for people and a noun that is their own."""
    noun = variable.removeprefix("the ")
    is_a_noun = not english.is_quoted(noun) and not re.match(r"(how|wh\w+|\w+ing|an?) ", noun)
    if not is_a_noun or not english.are_people(those) or level_labels.owner(variable):
        return None
    pronoun, was = ("they", "were") if english.is_plural(noun) else ("it", "was")
    return f"among those for whom {pronoun} {was} {level}" if again else f"among {those} whose {noun} {was} {level}"


def _by_its_name(variable: str, level: str, levels: Sequence[str], those: str, again: bool) -> str | None:
    """Grammatical for any words, which keep their capitals if some of them must. Bands and amounts need no quotes."""
    if 2 * sum(bool(re.search(r"\d", name)) for name in levels) > len(levels):
        return None
    if kept_labels.repeat_the_label(variable, levels):
        return kept_labels.with_label(variable, level, levels, those, again)
    if brief := kept_labels.briefly(variable, level, levels, those, again):
        return brief
    quoted = english.in_quotes(english.opening(level) if any(name[:1].isupper() for name in levels) else level)
    if " " in variable and (told := _whose(variable, quoted, those, again)):
        return told
    if again or level.endswith(f" {variable}"):
        return f"in the {quoted} group"
    if " " in variable or english.is_quoted(variable) or english.is_plural(variable):
        return f"in the {quoted} group for {variable}"
    return f"in the {quoted} {variable}{'' if _CONTAINERS.fullmatch(variable) else ' group'}"


def without_those(place: str, those: str) -> str:
    """As in "with infection", after a count or a prediction that "among" would jar with."""
    return re.sub(rf"^among (those|{re.escape(those)}) (?=with(out)?\b)", "", place)


def the_rest(those: str) -> str:
    return "among the rest" if those == "those" else f"among other {those}"


def _agents(label: str, those: str) -> str:
    """Rows that only stand for people, as births and loans do, did not smoke or marry: "those who" did."""
    is_of_a_mother = "pregnancy" in label.lower() and _OFFSPRING.fullmatch(those.split(" ")[-1])
    return "those" if is_of_a_mother or _OF_PEOPLE.fullmatch(those.split(" ")[-1]) else those


def of_rows_themselves(label: str, holds: bool, those: str, again: bool) -> str | None:
    """For a yes or no that "with" could stand before, but that English tells otherwise: "among women who smoked"."""
    those = _agents(label, those)
    words, people = english.in_sentence(label), those == "those" or english.are_people(those)
    if people and (done := verbs.of_gerund(words)):
        told = ("did" if holds else "did not") if again else done.past if holds else done.denied
        return f"among {'those' if again else those} {english.relative(those)} {told}"
    kind, _, last = words.rpartition(" ")
    if last == "residence" and (where := _LIVING.get(kind.lower())):
        place = where if holds else "elsewhere" if again else where.replace("in ", "outside ", 1)
        return f"among {'those' if again else those} living {place}"
    if people and words in ("poverty", "debt", "arrears", "remission"):
        return f"among {'those' if again else those} {'' if holds else 'not '}in {words}"
    is_a_sort = last == english.singular(those) or last == "status" and word_classes.describes_a_row(kind)
    if kind and is_a_sort and those != "those":
        return f"among {kind} {those}" if holds else the_rest(those) if again else f"among non-{kind} {those}"
    return None


def of_answer(label: str, holds: bool, those: str, again: bool) -> str | None:
    """For a label that is true or false of each row, if its spelling shows how to say so."""
    if lacked := label_grammar.lack(label):  # and never "without no diploma"
        if again and not holds:
            return the_rest(those)
        had = f"no {label.partition(' ')[2]}" if holds else lacked
        return f"among {'those' if again else those} with {had}"
    if whose := label_grammar.whose(label, holds):
        if english.are_people(those):
            whose = re.sub(r"^where the \w+ (was|is) ", "who were ", whose)
        if again and not holds and whose.startswith("whose ") and whose.count(" ") == 4:
            return f"among those {whose.rpartition(' ')[0]}" if " did not " in whose else the_rest(those)
        return the_rest(those) if again and not holds else f"among {'those' if again else those} {whose}"
    if (undergone := label_grammar.done_to(label)) and those != "those" and not english.are_people(those):
        told = label_grammar.passive(*undergone, holds)
        if again and not holds:
            was = "were" if english.is_plural(undergone[0]) else "was"
            told = f"none {was if f' {was} ' in told else 'did'}"
        return f"among {'those' if again else those} in which {told}"
    if undergone and undergone[1] == "involved":
        had = "" if again and not holds else f" {question_nouns.as_question(label)}"
        return f"among {'those' if again else those} {'with' if holds else 'without'}{had}"
    age = re.fullmatch(r"aged? (.+)", label, re.IGNORECASE)
    if age and not holds and (others := label_grammar.other_ages(age[1])):
        return f"among {'those' if again else those} aged {others}"
    words = label_grammar.state_words(label).replace(" collar", "-collar")
    label = label.replace(" collar", "-collar")
    if (
        label_grammar.doing(label)
        or label_grammar.is_role(label)
        or word_classes.describes_people(label)
        or words == label
    ):
        those = _agents(label, those)
    relative = english.relative(those)
    if " " not in label and word_classes.is_adjective(label) and not label_grammar.doing(label) and those != "those":
        if not holds:
            return the_rest(those) if again else f"among {those} {relative} were not {words}"
        if word_classes.can_precede(label):
            return f"among {words} {those}"
    if (
        word_classes.is_drug(label.split(" ")[-1])
        and not label_grammar.is_clause(label)
        and not label_grammar.is_state(label)
    ):
        drug = "it" if again and not english.is_plural(label) else words
        return f"among {'those' if again else those} {'' if holds else 'not '}receiving {drug}"
    if (limit := label_grammar.threshold(words)) and limit[0] == "age":
        return the_rest(those) if again and not holds else f"among {those} {'' if holds else 'not '}aged {limit[1]}"
    if limit or re.match(r"(fewer|more|less) than \d", words):
        thing = label_grammar.past_threshold(words) if limit else words
        return the_rest(those) if again and not holds else f"among {those} {'with' if holds else 'without'} {thing}"
    if region := label_grammar.region(label):
        return the_rest(those) if again and not holds else f"among {those} {'in' if holds else 'outside'} {region}"
    if where := label_grammar.surroundings(label):
        outside = "elsewhere" if again else f"not in {where}"
        return f"among {'those' if again else those} {f'in {where}' if holds else outside}"
    if label_grammar.is_qualifier(label):
        if again and not holds:
            return the_rest(those)
        return f"among {'those' if again else those} {'' if holds else 'not '}{label_grammar.as_qualifier(label)}"
    if label_grammar.is_role(label):
        members = label_grammar.in_plural(label)
        if holds:
            return f"among {members}"
        return the_rest(those) if again else f"among those who were not {members}"
    is_in_doubt = word_classes.may_be_person(english.head_noun(label))  # one may be it, and not have it
    if owned := label_grammar.possession(label) or not is_in_doubt and label_grammar.feature(label):
        if again and not holds:
            return "among those without"
        return f"among {'those' if again else those} {'with' if holds else 'without'} {owned}"
    if label_grammar.is_state(label) and label.split(" ")[0].lower() in _PREPOSITIONS:
        return f"among {'those' if again else those} {'' if holds else 'not '}{english.in_sentence(label)}"
    clause = label_grammar.who(label, holds, again)
    return f"among {'those' if again else those} {relative} {clause}" if clause else None


def after_counts(places: Sequence[str], people: str) -> list[tuple[str, str]]:
    """What stands before and after each share's brackets: "5 of 9 girls (56%)", "5 of 9 patients (56%) in Leeds"."""
    nouns = [f" {people}" * (not index and bool(people)) for index in range(len(places))]
    members = [re.fullmatch(r"among(?! the )( those)?( .+)", place) for place in places]
    return [
        (noun * bool(named[1]) + named[2], "") if named else (noun, f" {place}")
        for noun, place, named in zip(nouns, places, members, strict=True)
    ]
