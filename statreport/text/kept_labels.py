"""When a level may be told without its variable's label, and how to keep the label where it may not.

"Among carriers" is false of women whose proband was one, so a label is dropped only where that surely loses nothing.
"""

import re
from collections.abc import Sequence

from statreport.text import bare_levels, english, label_grammar, level_labels, phrase_levels, word_classes
from statreport.text.patterns import lazy_pattern

_GROUPINGS = lazy_pattern(
    "allocation|arm|assigned|assignment|category|cohort|condition|experimental|group|intervention|kind|"
    "randomi[sz]ed|study|treatment|trial|type|status|therapy|regimen|protocol"
)
_IMPLIED = lazy_pattern(
    "an?|the|of|or|and|in|at|number|level|class|sex|gender|race|ethnicity|ethnic|nationality|religion|religious|role|"
    "marital|employment|occupation|job|rank|residence|place|living|current|age|party|political|partisanship|"
    "affiliation|identification|ideology|species|breed|strain|season|time|day|week|weekday|month|part|light|lighting|"
    "weather|conditions|period|era|calendar|year|work|habitat|land|use|cover|vegetation|island|phase|flight|size|"
    "material|body|style|colou?r|ownership|sector|handedness|aspect|origin|country|continent|nation|state|province|"
    "county|city|town|region|area|location|site|frequency|credit|bond|rating|feed|supplement|anticoagulant|antibiotic|"
    "analgesic|antidepressant|college|airport|hospital|university|station|store|plant|branch|airline|brand|carrier|"
    "make|manufacturer|model|passenger|travel|ticket|history|highest|education|educational|attainment|schooling|"
    "degree|qualification|quarter|weight|bmi|physical|menopausal|birth|housing|tenure|diet|tumou?r|"
    "property|dwelling|building|vehicle|social|market|academic|cancer|disease|borough|village|neighbou?rhood"
)
"""Words that a natural frame implies, as "at dusk" does the time of day and "married women" their marital status."""
_POSSESSIVE = lazy_pattern(r"((?:[\w-]+ )?[\w-]+?)(?:['’]s|(?<=s)['’]) (.+)")
_NOT_AN_OWNER = lazy_pattern(r"(bachelor|master|associate|women|men|children|day|week|month|year)s?|driver(?= licen)")
_KIN = lazy_pattern("(grand)?(mother|father|parent)s?|husband|wife|spouse|partner|child")
_BY_ADJECTIVE = {"maternal": "mother", "paternal": "father", "parental": "parents", "spousal": "spouse"}
_WHAT_ONE_IS = lazy_pattern(
    r"(.+ )?status|sex|gender|race|ethnicity|race/ethnicity|religion|nationality|occupation|employment|type|role"
)
_PERSONAL = lazy_pattern(r"(.+ )?(status|sex|gender|race|ethnicity|religion|occupation|education|age|class|party)")
_TOLD_OF_OTHERS = lazy_pattern(r".*\b(childhood|previous|prior|former|preferred|perceived|desired|intended|birth)\b.*")
_SCHOOLING = lazy_pattern(
    r"(?:(?:less than|more than|some|at least|at most|no|below|above|beyond|up to|(?:in)?complete) )?(?:an? )?"
    r"(?:(?:(?:high|primary|secondary|middle|elementary|graduate|junior|vocational|lower|upper) )?"
    r"(?:school|college|university)|primary|secondary|tertiary|elementary|higher|postgraduate|graduate|vocational)"
    r"(?: or (?:less|more|higher|lower|above|below))?"
)
_HAD = lazy_pattern(
    r"(tumou?r|cancer|lesion|fracture|wound|burn|aneurysm|ulcer|polyp|stone|graft|implant|stent|catheter|valve|engine|"
    r"tyre|roof|contract|loan|mortgage) (?!status|history|outcome|result|response|treatment|therapy)[a-z]+"
)
"""A quality of something that the rows have, so that "tumour ploidy" gives "diploid tumours"."""
_HOW_MUCH = r"not|at all|a bit|a little|much|pretty|quite|rather|so|somewhat|too|very|\w+ly"
_DESCRIBED = lazy_pattern("name|accent|voice|face|message|frame|label|tone|title|setting|layout|design|format|colou?r")


def possessor(variable: str, those: str) -> tuple[str, str] | None:
    """Who other than the rows has it, and what they have: "father" and "occupation"."""
    variable = variable.removeprefix("the ")
    first, _, rest = variable.partition(" ")
    of = re.fullmatch(r"(.+?) of (?:the )?([\w -]+)", variable)
    if (match := _POSSESSIVE.fullmatch(variable)) and match[1].islower() and not _NOT_AN_OWNER.fullmatch(match[1]):
        whose, what = match[1], match[2]
    elif first in _BY_ADJECTIVE and rest:
        whose, what = _BY_ADJECTIVE[first], rest
    elif of and _PERSONAL.fullmatch(of[1]) and (level_labels.owner(variable) or _is_a_person(of[2])):
        whose, what = of[2], of[1]
    elif _is_a_person(first) and _PERSONAL.fullmatch(rest) and rest not in ("status", "class"):
        whose, what = first, rest
    else:
        return None
    is_the_row = whose in (those, english.singular(those), "respondent", "participant", "subject", "person")
    return None if is_the_row or whose == "patient" and those == "those" else (whose, what)


def _is_a_person(words: str) -> bool:
    return word_classes.is_person(english.singular(english.head_noun(words)))


def of_arm(variable: str, level: str, levels: Sequence[str], those: str, again: bool) -> str | None:
    """For a trial's arm where "the Black group" would seem to describe the rows."""
    if is_described(variable, levels):
        return with_label(variable, level, levels, those, again)
    if (owned := possessor(variable, those)) and (were := _what_they_were(owned[1], level, levels)):
        return f"where the {owned[0]} {'were' if english.is_plural(owned[0]) else 'was'} {were}"
    return None


def takes_the(label: str) -> bool:
    """As "the proband's status" does. "Mother's education" is usual without."""
    whose = re.match(r"([a-z]+)['’]s (?!licen)", label)
    return bool(whose and not _KIN.fullmatch(whose[1]) and not _NOT_AN_OWNER.fullmatch(whose[1]))


def _left_out(variable: str, told: str) -> list[str]:
    words = re.findall(r"[^\W\d_]{2,}", variable.lower())
    return [word for word in words if not word_classes.echo(word, told.replace("-", " "))]


def names_groups(variable: str, levels: Sequence[str], those: str) -> bool:
    """Whether "the placebo group" says all that the label does."""
    left = _left_out(variable, " ".join([*levels, those, "the of"]))
    return all(map(_GROUPINGS.fullmatch, left))


def loses_meaning(place: str, variable: str, levels: Sequence[str], those: str) -> bool:
    """Whether a phrase for a level leaves out something that the label says."""
    if place.endswith(" group") and repeat_the_label(variable, levels):
        return False
    if owned := possessor(variable, those):
        whose = english.singular(owned[0].split(" ")[-1])
        renames_people = english.are_people(those) and not place.startswith((f"among {those} ", "where ", "in "))
        if re.search(r" with .*(\w['’]s|s['’]) ", place) or renames_people:
            return True
        if not re.search(rf"\b({whose}|{word_classes.plural_of(whose)}|{variable.split(' ')[0]}(?<!the))", place):
            return True
        return not _is_implied(_left_out(owned[1], place))
    left = _left_out(variable, " ".join([place, *levels, those]))
    if any(map(_TOLD_OF_OTHERS.fullmatch, left)) and "born" not in place:
        return True
    return not _is_implied([word for word in left if word not in ("respondent", "participant", "patient", "subject")])


def _is_implied(words: Sequence[str]) -> bool:
    return all(_GROUPINGS.fullmatch(word) or _IMPLIED.fullmatch(word) for word in words)


def is_described(variable: str, levels: Sequence[str]) -> bool:
    """Whether the levels are adjectives of the label, as "Black-sounding" is of "name"."""
    are_adjectives = all(re.fullmatch(r"\w+-\w+(ing|ed)", one) or word_classes.looks_adjectival(one) for one in levels)
    return are_adjectives and bool(_DESCRIBED.fullmatch(variable))


def schooling(level: str) -> str:
    """What one has at a level of education, if English has a way to say so."""
    if degree := re.fullmatch("((?:bachelor|master|associate)['’]s)(?: degree)?", level.lower()):
        return english.with_article(f"{degree[1]} degree")
    if level.split(" ")[-1] in ("degree", "diploma", "certificate", "qualification", "education", "schooling"):
        return english.one_of(level)
    if _SCHOOLING.fullmatch(level) or level in ("other", "unknown"):
        return re.sub(r"(.+)( or \w+) education$", r"\1 education\2", f"{level} education")
    return "no education" * (level == "none")


def is_a_leaver(level: str) -> bool:
    return bool(re.fullmatch(r"(high[ -]school|college|university) (graduate|dropout)", level))


def of_degree(variable: str, level: str, levels: Sequence[str], those: str, again: bool) -> str | None:
    """For levels that grade the label's own adjective: "among adults for whom religion was very important"."""
    parts = re.fullmatch(r"(\w+)(?: (of|in|with|about) (.+))?", variable)
    adjective = re.sub(r"^(.* )?(un|dis)?", "", level)
    if (
        not parts
        or not english.are_people(those)
        or adjective == parts[1]
        or not word_classes.echo(adjective, parts[1])
    ):
        return None
    if not all(re.fullmatch(rf"(({_HOW_MUCH}) )*(un|dis)?{re.escape(adjective)}", one) for one in levels):
        return None
    whom = "those" if again else those
    if not parts[2]:
        is_graded = any(re.match(rf"(?!not )({_HOW_MUCH}) ", one) for one in levels)
        return f"among {whom} who were {level}" if is_graded and word_classes.describes_a_row(adjective) else None
    if parts[2] != "of":
        return f"among {whom} who were {level}{'' if again else f' {parts[2]} {parts[3]}'}"
    pronoun, was = ("they", "were") if english.is_plural(parts[3]) else ("it", "was")
    return f"among {whom} for whom {pronoun if again else parts[3]} {was} {level}"


def _is_someone(level: str) -> bool:
    return label_grammar.is_role(level) and not english.is_plural(level)


def _as_one(level: str) -> str:
    return english.with_article(level) if _is_someone(level) and not word_classes.is_adjective(level) else level


def _what_they_were(what: str, level: str, levels: Sequence[str]) -> str | None:
    """ "a BRCA carrier", or "unemployed"."""
    if what.startswith("smoking") and level in ("current", "former", "never"):
        return f"a {level} smoker"
    if not _WHAT_ONE_IS.fullmatch(what):
        return None
    left = [word for word in what.split(" ") if not _is_implied(_left_out(word, " ".join(levels)))]
    if _is_someone(level) and not left:
        return _as_one(level)
    if _is_someone(level) or level in ("positive", "negative"):
        kind = " ".join([*left, level.removeprefix("non-")])
        told = kind if level in ("positive", "negative") else english.with_article(kind)
        return f"{'not ' * level.startswith('non-')}{told}" if left else None
    is_said = word_classes.describes_a_row(level.split(" ")[-1]) or english.PROPER_WORDS.fullmatch(level.lower())
    return level if is_said and not left else None


def _as_a_smoker(what: str, level: str) -> str | None:
    """ "had never smoked", or "quit in pregnancy"."""
    if level == "never" and (when := re.fullmatch(r"smoking (?!status|history)(.+)", what)):
        return f"never smoked {when[1]}"  # which says nothing of other times and places
    if level in ("current", "former", "never"):
        return "had never smoked" if level == "never" else f"was a {level} smoker"
    return level if re.match("(quit|stopped|smoked) ", level) else None


def _is_of_a_kind(level: str) -> bool:
    return word_classes.looks_adjectival(level) or bool(re.fullmatch(r"[a-z-]{3,}(oid|al|ar|ary|ated|ed)", level))


def repeat_the_label(variable: str, levels: Sequence[str]) -> bool:
    return all(re.fullmatch(rf"([a-z-]+ ){{1,2}}{re.escape(variable.split(' ')[-1])}", level) for level in levels)


def _speak_for_themselves(variable: str, levels: Sequence[str], those: str) -> bool:
    """Whether each level repeats the label's noun, as "no disability" does, or is a term that has no other use."""
    if len(levels) < 2 or not all(re.fullmatch(r"[a-z-]+( [a-z-]+){0,2}", level) for level in levels):
        return False
    if repeat_the_label(variable, levels):
        return True
    is_technical = not any(english.is_everyday(word) for level in levels for word in re.split("[ -]", level))
    is_their_own = not possessor(variable, those) and not _TOLD_OF_OTHERS.fullmatch(variable)
    return is_technical and is_their_own and not any(map(label_grammar.is_role, levels))


def briefly(variable: str, level: str, levels: Sequence[str], those: str, again: bool) -> str | None:
    """Without "whose", which only a variable of someone else or of another time needs."""
    noun = variable.removeprefix("the ")
    if those == "those" or possessor(variable, those) or _TOLD_OF_OTHERS.fullmatch(noun):
        return None
    told = bare_levels.of_period(level, levels) or bare_levels.of_presence(level, levels, "those" if again else those)
    return told or bare_levels.of_level(noun, level, levels, those, again)


def with_label(
    variable: str, level: str, levels: Sequence[str], those: str, again: bool, *, in_full: bool = False
) -> str:
    """ "among women whose proband was a carrier", or "among applications with a Black-sounding name".

    `in_full` is for a level that another variable has too.
    """
    whom, noun = "those" if again else those, variable.removeprefix("the ")
    if told := phrase_levels.of_level(variable, level, levels, those, again):
        return told
    if (quality := _HAD.fullmatch(noun)) and all(map(_is_of_a_kind, levels)):
        return f"among {whom} with {level} {word_classes.plural_of(quality[1])}"
    if not in_full and _speak_for_themselves(noun, levels, those):
        return bare_levels.in_group(level)
    are_words = not any(re.search(r",| (and|or) |^(no|not|too|very|about) ", name) for name in levels)
    said = level if are_words and level.lower() != "other" else english.in_quotes(level)
    is_a_person = _is_a_person(noun) or re.search(r"( by| with| structure)”?$", noun)
    said = _as_one(said) if is_a_person and are_words else said
    if owned := possessor(variable, those):
        whose, what = owned[0].removeprefix(f"{english.singular(those)} "), owned[1]
        if what == "education" and (had := schooling(level)):
            return f"among {whom} whose {whose} had {had}"
        if what == "education" and is_a_leaver(level) and not english.is_plural(whose):
            return f"among {whom} whose {whose} was {english.with_article(level)}"
        if what.startswith("smoking") and (habit := _as_a_smoker(what, level)):
            return f"among {whom} whose {whose} {habit}"
        were = _what_they_were(what, level, levels)
        if were and all(_what_they_were(what, one, levels) or one.lower() in ("other", "unknown") for one in levels):
            return f"among {whom} whose {whose} {'were' if english.is_plural(whose) else 'was'} {were}"
        if noun.startswith(f"{what} of ") or noun == f"{whose} {what}":
            noun = f"{whose}'{'s' * (not whose.endswith('s'))} {what}"
    elif re.fullmatch(r"“?(\w+ed|seen|born|taught|paid|made|sold) (by|in|at|to|with|for)”?", noun):
        return f"among {whom} {noun.strip('“”')} {said}"
    elif english.is_quoted(noun) or re.match(r"(how|wh\w+|an?) ", noun):
        return f"in the {english.in_quotes(level)} group{'' if again else f' for {variable}'}"
    elif noun.endswith((" status", " membership")) and noun.count(" ") == 1 and all(map(_is_someone, levels)):
        members = label_grammar.in_plural(level)
        return f"among {members}" if level.startswith("non-") and again else f"among {noun.split(' ')[0]} {members}"
    elif re.fullmatch("(country|place|region|state|city) of birth|birth ?place", noun) and level[:1].isupper():
        born = "elsewhere" if level == "Other" else f"in {level_labels.place('country', level) or level}"
        return f"among {whom} born {born}"
    elif is_described(noun, levels):
        return f"among {whom} with {english.with_article(f'{level} {noun}')}"
    elif (kind := re.fullmatch(r"(?:type|kind) of (\w+)|(\w+) type", noun)) and are_words and level != "other":
        thing = kind[1] or kind[2]
        if word_classes.is_condition(thing) and not any(" " in one or one == "none" for one in levels):
            return f"among {whom} with {level_labels.described(noun, level)}"
    if not in_full and (brief := briefly(variable, level, levels, those, again)):
        return brief
    is_plural = english.is_plural(noun) and not owned or english.is_plural(noun.split(" ")[-1]) and bool(owned)
    if again and noun.count(" ") > 1:
        are_people = those == "those" or english.are_people(those)
        return f"among those for {'whom' if are_people else 'which'} {'they were' if is_plural else 'it was'} {said}"
    return f"among {whom} whose {noun} {'were' if is_plural else 'was'} {said}"
