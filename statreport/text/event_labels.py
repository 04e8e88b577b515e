"""Labels that tell an event by a verb, such as "Survived" or "Released on bail", and how an event is valued."""

import re
from typing import NamedTuple

from statreport.text import english, label_grammar, level_labels, verbs, word_classes
from statreport.text.patterns import lazy_pattern

_LISTED_NOUNS = """
dead:death died:death survived:survival alive:survival recovered:recovery relapsed:relapse improved:improvement
graduated:graduation progressed:progression cured:cure obese:obesity recurred:recurrence readmitted:readmission
"""
_NOUNS = dict(pair.split(":") for pair in _LISTED_NOUNS.split())
_STATUS = lazy_pattern(
    r"(?:[\w-]+ ){0,2}(?:status|outcome|result|decision|disposition|condition|fate|survival)"
    r"(?: of .+|( (?:at|after|by|within) .+))?"
)
_ANSWERED = lazy_pattern("status|outcome|result|decision|grade|response|choice")
_DONE_TO_THINGS = lazy_pattern(
    r"(answered|bought|cancell?ed|claimed|clicked|completed|paid|purchased|read|redeemed|renewed|repaid|returned|"
    r"signed|won)"
    r"( (on|in|within|late|early)\b.*)?"
)
_CHOSEN = lazy_pattern(r"(.+ )?(bought|purchased|chosen|choice|preferred)|choice of .+")
_MISHAPS = lazy_pattern(
    "accidents|attacks|attempts|bites|collisions|crashes|episodes|falls|infections|injuries|overdoses|poisonings|"
    "shootings|strokes"
)
_WELCOME = lazy_pattern(
    r"(?:(?:being|achieving|an?|complete|partial|clinical|radiological|treatment|platelet|neutrophil|wound|ulcer|"
    r"hospital|smoking|"
    r"pain|tumou?r|job|loan) )*"
    r"(abstinence|cessation|conception|cure|discharged?|engraftment|transplant(ation)?|graduation|healing|"
    r"improvement|live birth|recovery|"
    r"(re-?)?employ(ment|ed)|remission|resolution|success|survival|passing|winning|promot(ion|ed)|relief|adherence|"
    r"linkage|"
    r"having the \w+ approved|approv(al|ed)|callback|offer|hired|"
    r"quitting smoking|(good|excellent|favou?rable|successful) [\w ]+)"
    r"( (at|after|by|from|in|of|to|within) .+)?"
)
_HARM = lazy_pattern(
    r"\b(death|dying|mortality|kill\w+|suicid\w+|relaps\w+|recurr\w+|progress\w+|fail\w+|infect\w+|injur\w+|"
    r"complications?|adverse|poor|bad|severe|malignant|abnormal|attack|stroke|fractur\w+|fall(s|ing)?|bleed\w*|pain|"
    r"(re-?)?(admission|admitted|arrest\w*|convict\w+|offend\w+)|hospitali[sz]\w+|default\w*|bankrupt\w*|overdraw\w+|"
    r"churn\w*|cancell?ing|dropping|dropout|fraud\w*|crash\w*|accident|disease|disorder|cancer|diabetes|asthma|obes\w+|"
    r"overweight|depress\w+|dementia|delirium|sepsis|shock|nausea|vomiting|fever|toxicity|unemploy\w+|poverty|homeless|"
    r"disab\w+|den(ied|ial)|reject\w+|MACE|CHD|CVD|stunt\w+|wheez\w+|attrition|crisis|ill|transfusion|preterm|"
    r"low birth\w*|hypertension|infarction|smoking|developing|diagnosed|"
    r"\w{3,}(itis|[oa]sis|a?emia|oma|pathy|rrhage|rrho?ea|monia))\b"
)
_DECIDED_ON = lazy_pattern(
    r"\b(participation|(?<!drug )(?<!substance )use|uptake|attendance|ownership|membership|enroll?ment|adoption|"
    r"turnout|"
    r"vote|purchase|support|completion|choice|coverage|insurance|subscription|renewal|conversion|donation|acceptance|"
    r"vaccination|screening|marriage|migration|retirement|admission to \w+ (school|college|university)|click\w*)\b"
)
_AGAINST_A_HARM = lazy_pattern(r"\b(no|not|without|free|freedom|absence|quitting|stopping|surviving)\b")


class Deed(NamedTuple):
    predicate: str
    """What follows "30 patients": "died", or "were released on bail"."""
    noun: str
    """What follows "the odds of": "death", or "being released on bail"."""


def deed(label: str, *, of_people: bool = True) -> Deed | None:
    """None unless the label surely starts with a verb or a state, or is a thing that one gets."""
    words = label_grammar.state_words(label)
    verb, space, rest = words.partition(" ")
    if not of_people and _DONE_TO_THINGS.fullmatch(words):
        told = Deed(f"were {words}", f"being {words}")
    elif done := label_grammar.doing(label):
        told = Deed(done.past, done.gerund)
    elif label_grammar.is_state(label):
        told = Deed(f"had died{space}{rest}" if verb == "dead" else f"were {words}", f"being {words}")
    elif label_grammar.is_role(label):
        return Deed(f"were {label_grammar.in_plural(label)}", f"being {english.with_article(english.singular(words))}")
    elif label_grammar.threshold(words):
        thing = label_grammar.past_threshold(words)
        return Deed(f"had {thing}", thing)
    elif (owned := label_grammar.possession(label)) and owned != words and not label_grammar.is_event(label):
        return Deed(f"had {owned}", owned)
    else:
        return None
    has_an_object = rest.partition(" ")[0] in ("a", "an", "the", "any")
    return told._replace(noun=_NOUNS[verb] + space + rest) if verb in _NOUNS and not has_an_object else told


def deed_of_level(label: str, level: str, those: str = "those") -> Deed | None:
    """For an event that is one of two named levels: "Dead" of "Vital status", or "Good" of "Respiratory status".

    `level` is as inside a sentence.
    """
    variable, own = english.in_sentence(label), deed(label)
    of_people = those == "those" or english.are_people(those)
    if variable == "vote" and level[:1].isupper():
        return Deed(f"voted {level}", f"voting {level}")
    if _CHOSEN.fullmatch(variable) and not verbs.of_base(level.lower()):
        return Deed(f"chose {level}" if of_people else f"were {level}", f"choosing {level}")
    if level_labels.has_names(label) or level_labels.owner(variable):
        return deed(level) if label_grammar.is_role(level) and not level_labels.owner(variable) else None
    level, status = english.in_sentence(level), _STATUS.fullmatch(variable)
    done = deed(level + (status[1] or "" if status else ""))
    if own and done and own.noun.partition(" ")[0] == done.noun:  # "Died", at the level "dead"
        return own
    if label_grammar.is_clause(label) or not level[:1].isalpha():
        return None
    last = level.split(" ")[-1]
    repeats = word_classes.echo(last, variable)
    if done and (repeats or variable == done.noun or label_grammar.is_role(level) or last in ("male", "female")):
        return done
    is_of_the_row = status and (status[0].count(" ") == 0 or not level_labels.is_degree(level))
    if is_of_the_row and done and not done.noun.startswith(("a ", "an ")):
        return done
    if word_classes.is_adjective(last) and word_classes.can_precede(level) and not label_grammar.doing(level):
        thing = level_labels.described(variable, level)
        repeats |= variable == f"{english.singular(those)} status"
        return Deed(f"were {level}", f"being {level}") if repeats else Deed(f"had {thing}", thing)
    if _ANSWERED.fullmatch(variable.split(" ")[-1]) and (acted := verbs.of_base(level)):
        return Deed(acted.past, _NOUNS.get(acted.past, acted.gerund))
    if label_grammar.is_noun(level) and variable.split(" ")[-1] in ("type", "class", "status", "category"):
        return (
            None if label_grammar.is_condition(level) else Deed(f"were classed as {level}", f"being classed as {level}")
        )
    return deed(level) if status and label_grammar.is_noun(level) else None


def of_rows(told: Deed | None, those: str) -> Deed | None:
    """Rows that are mishaps do not die: they are fatal."""
    if told and told.predicate in ("died", "had died") and _MISHAPS.fullmatch(those.rpartition(" ")[2]):
        return told._replace(predicate="were fatal")
    return told


def is_welcome(event: str) -> bool:
    """Whether it is surely hoped for, so that "risk" and "hazard" would jar."""
    return bool(_WELCOME.fullmatch(event))


def is_a_choice(event: str) -> bool:
    """Whether it is something that people decide on, which has a probability and no risk."""
    return bool(_DECIDED_ON.search(event) or verbs.of_gerund(event)) and not is_harm(event)


def is_harm(event: str) -> bool:
    """Whether it is surely feared, so that a treatment can be said to prevent it."""
    opens_with_a_view = re.match(r"(supporting|opposing|favou?ring|believing|fearing|worrying) ", event)
    return (
        not opens_with_a_view
        and bool(_HARM.search(event))
        and not is_welcome(event)
        and not _AGAINST_A_HARM.search(event)
    )
