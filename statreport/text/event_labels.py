"""Labels that tell an event by a verb, such as "Survived" or "Released on bail", and how an event is valued."""

import re
from typing import NamedTuple

from statreport.text import english, verbs, word_classes

_LISTED_NOUNS = """
dead:death died:death survived:survival alive:survival recovered:recovery relapsed:relapse improved:improvement
graduated:graduation progressed:progression cured:cure obese:obesity recurred:recurrence readmitted:readmission
"""
_NOUNS = dict(pair.split(":") for pair in _LISTED_NOUNS.split())
_STATUS = re.compile(
    r"(?:[\w-]+ ){0,2}(?:status|outcome|result|decision|disposition|fate|survival)"
    r"(?: of .+|( (?:at|after|by|within) .+))?"
)
_CHOSEN = re.compile(r"(.+ )?(bought|purchased|chosen|choice|preferred)|choice of .+")
_WELCOME = re.compile(
    r"(?:(?:being|an?|complete|partial|clinical|radiological|treatment|platelet|neutrophil|wound|ulcer|hospital|smoking|"
    r"pain|tumou?r|job|loan) )*"
    r"(abstinence|cessation|conception|cure|discharged?|engraftment|transplant(ation)?|graduation|healing|"
    r"improvement|live birth|recovery|"
    r"(re-?)?employ(ment|ed)|remission|resolution|success|survival|passing|winning|promot(ion|ed)|relief|adherence|"
    r"having the \w+ approved|approv(al|ed)|callback|offer|hired|"
    r"quitting smoking|(good|excellent|favou?rable|successful) [\w ]+)"
    r"( (at|after|by|from|in|of|to|within) .+)?"
)
_HARM = re.compile(
    r"\b(death|dying|mortality|kill\w+|suicid\w+|relaps\w+|recurr\w+|progress\w+|fail\w+|infect\w+|injur\w+|"
    r"complications?|adverse|poor|bad|severe|malignant|abnormal|attack|stroke|fractur\w+|fall(s|ing)?|bleed\w*|pain|"
    r"(re-?)?(admission|admitted|arrest\w*|convict\w+|offend\w+)|hospitali[sz]\w+|default\w*|bankrupt\w*|overdraw\w+|"
    r"churn\w*|cancell?ing|dropping|dropout|fraud\w*|crash\w*|accident|disease|disorder|cancer|diabetes|asthma|obes\w+|"
    r"overweight|depress\w+|dementia|delirium|sepsis|shock|nausea|vomiting|fever|toxicity|unemploy\w+|poverty|homeless|"
    r"disab\w+|den(ied|ial)|reject\w+|preterm|low birth\w*|hypertension|infarction|smoking|developing|diagnosed|"
    r"\w{3,}(itis|[oa]sis|a?emia|oma|pathy|rrhage|rrho?ea|monia))\b"
)
_DECIDED_ON = re.compile(
    r"\b(participation|(?<!drug )(?<!substance )use|uptake|attendance|ownership|membership|enroll?ment|adoption|"
    r"turnout|"
    r"vote|purchase|support|completion|choice|coverage|insurance|subscription|renewal|conversion|donation|acceptance|"
    r"vaccination|screening|marriage|migration|retirement|admission to \w+ (school|college|university)|click\w*)\b"
)
_AGAINST_A_HARM = re.compile(r"\b(no|not|without|free|freedom|absence|quitting|stopping|surviving)\b")


class Deed(NamedTuple):
    predicate: str
    """What follows "30 patients": "died", or "were released on bail"."""
    noun: str
    """What follows "the odds of": "death", or "being released on bail"."""


def deed(label: str) -> Deed | None:
    """None unless the label surely starts with a verb or a state, or is a thing that one gets."""
    words = english.state_words(label)
    verb, space, rest = words.partition(" ")
    if done := english.doing(label):
        told = Deed(done.past, done.gerund)
    elif english.is_state(label):
        told = Deed(f"had died{space}{rest}" if verb == "dead" else f"were {words}", f"being {words}")
    elif (thing := english.possession(label)) and thing != words and not english.is_event(label):
        return Deed(f"had {thing}", thing)
    else:
        return None
    has_an_object = rest.partition(" ")[0] in ("a", "an", "the", "any")
    return told._replace(noun=_NOUNS[verb] + space + rest) if verb in _NOUNS and not has_an_object else told


def deed_of_level(label: str, level: str, *, of_people: bool) -> Deed | None:
    """For an event that is one of two named levels: "Dead" of "Vital status", or "Good" of "Respiratory status".

    `level` is as inside a sentence.
    """
    variable, own = english.in_sentence(label), deed(label)
    status = None if english.owner(variable) else _STATUS.fullmatch(variable)
    if done := deed(level + (status[1] or "" if status else "")):
        if own and own.noun.partition(" ")[0] == done.noun:  # "Died", at the level "dead"
            return own
        if (
            variable == done.noun
            or level in ("male", "female")
            and not english.owner(variable)
            or status
            and not english.is_degree(level)
        ):
            return done
        if not status and not word_classes.is_participle(level) and word_classes.describes_a_row(level):
            return None
    if variable == "vote" and level[:1].isupper():
        return Deed(f"voted {level}", f"voting {level}")
    if english.is_clause(label) or english.is_condition(level) or not level[:1].isalpha():
        return None
    if (
        word_classes.is_adjective(level.split(" ")[-1])
        and word_classes.can_precede(level)
        and not english.is_clause(level)
    ):
        thing = english.described(variable, level)
        return Deed(f"had {thing}", thing)
    if not english.stands_alone(level):
        return None
    if _CHOSEN.fullmatch(variable):
        return Deed(f"chose {level}" if of_people else f"were {level}", f"choosing {level}")
    if english.is_role(level) and not english.owner(variable):
        return Deed(f"were {english.in_plural(level)}", f"being {english.with_article(english.singular(level))}")
    if variable.split(" ")[-1] in ("type", "class", "status", "category"):
        return Deed(f"were classed as {level}", f"being classed as {level}")
    return Deed(f"had {level} as their {variable}", f"{level} as the {variable}") if len(level) > 2 else None


def is_welcome(event: str) -> bool:
    """Whether it is surely hoped for, so that "risk" and "hazard" would jar."""
    return bool(_WELCOME.fullmatch(event))


def is_a_choice(event: str) -> bool:
    """Whether it is something that people decide on, which has a probability and no risk."""
    return bool(_DECIDED_ON.search(event) or verbs.of_gerund(event)) and not is_harm(event)


def is_harm(event: str) -> bool:
    """Whether it is surely feared, so that a treatment can be said to prevent it."""
    return bool(_HARM.search(event)) and not is_welcome(event) and not _AGAINST_A_HARM.search(event)
