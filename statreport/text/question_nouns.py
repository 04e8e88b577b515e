"""A noun for a variable that is yes or no: "marijuana use" for "Used marijuana"."""

import re

from statreport.text import label_grammar, verbs, word_classes
from statreport.text.english import (
    head_noun,
    in_quotes,
    in_sentence,
    is_gerund,
    is_plural,
    one_of,
    singular,
    with_article,
)
from statreport.text.patterns import lazy_pattern

_LISTED_ACTS = """
added:addition amputated:amputation deployed:deployment detected:detection implanted:implantation inserted:insertion
installed:installation involved:involvement placed:placement predated:predation prescribed:prescription
provided:provision used:use verified:verification worn:use
"""
_ACTS = dict(pair.split(":") for pair in _LISTED_ACTS.split())
_ACTS_OF = {"introduced": "introduction", "removed": "removal", "repealed": "repeal"}
_DEEDS = {"using": "use", "owning": "ownership", "attending": "attendance", "smoking": "smoking"}
_DONE_WITH = lazy_pattern(rf"({'|'.join(_DEEDS)}) (?:an? )?([\w-]+(?: [\w-]+)?)")
_STATE_WITH = lazy_pattern(r"([\w-]+) ((?:in|at|during|before|after|for|against) .+)")


def runs_on(words: str) -> tuple[bool, bool]:
    """Sorts last in a list what would seem to govern the next item, as in "taking calculus and age"."""
    return words.startswith("whether "), is_gerund(words) or words.startswith(
        ("ever ", "no ", "not ", "the absence of ")
    )


def _of_a_deed(gerund: str) -> str:
    """ "television ownership", for "owning a television". Any other deed keeps its gerund."""
    done = _DONE_WITH.fullmatch(gerund)
    if not done or any(map(verbs.ends_a_verb, done[2].split(" "))) or is_plural(done[2]) and done[1] != "smoking":
        return gerund
    return f"{singular(done[2]) if is_plural(done[2]) else done[2]} {_DEEDS[done[1]]}"


def _of_a_state(state: str) -> str | None:
    """ "unemployment in 1996", "company ownership" or "first-born status"."""
    if noun := label_grammar.NOUNS_OF_STATES.get(state.lower()):
        return noun
    if (placed := _STATE_WITH.fullmatch(state)) and not label_grammar.doing(state):
        noun = "eligibility" if placed[1] == "eligible" else _of_a_state(placed[1])
        return f"{noun} {placed[2]}" if noun and " " not in noun else None
    if owner := re.fullmatch(r"(company|family|foreign|state|government)[ -]owned", state):
        return f"{owner[1]} ownership"
    if re.fullmatch(r"(union|hospital|immun|steril|institutional|catheter)i[sz]ed", state):
        return f"{state.removesuffix('ed')}ation"
    is_a_class = " " not in state and ("-" in state or word_classes.describes_people(state))
    return f"{state} status" if is_a_class and label_grammar.is_state(state) else None


def _of_a_past(what: str) -> str | None:
    """For what follows "ever": "breastfeeding history", or "ever having been arrested"."""
    done = label_grammar.doing(what)
    noun = _of_a_deed(done.gerund) if done else _of_a_state(what)
    if noun and noun.endswith(" use"):
        return f"lifetime {noun}"
    if noun and (noun.endswith("smoking") and not is_gerund(noun) or not done and " " not in noun):
        return f"{noun} history"
    if done:
        return f"ever having {done.past}" if done.past.partition(" ")[0].endswith("ed") else None
    return f"ever having been {what}" if label_grammar.is_state(what) else None


def as_question(label: str, those: str = "those") -> str | None:
    """None where the label is a noun already. It is as inside a sentence."""
    if label.endswith(" seropositive"):
        return f"{label.removesuffix('positive')}status"
    if clause := label_grammar.subject_and_verb(label):
        return f"whether the {' '.join(clause)}".rstrip()
    if member := re.fullmatch(r"member of an? (.+)", label, re.IGNORECASE):
        return f"{'religious' if member[1] == 'religion' else member[1]} membership"
    if whom := re.fullmatch(r"(?:fe)?male (infant|baby|child)", label, re.IGNORECASE):
        return f"{whom[1]} sex"
    if whom := re.fullmatch(r"(?:fe)?male (household head|head of household|CEO|instructor|teacher)", label):
        return f"the sex of the {whom[1]}"
    if noun := _of_a_state(label) or label.startswith("ever ") and _of_a_past(label.removeprefix("ever ")):
        return noun
    if label_grammar.reads_two_ways(label):
        return in_quotes(label)
    if undergone := label_grammar.done_to(label):
        thing, act = undergone
        if act in _ACTS_OF:
            return f"{_ACTS_OF[act]} of {re.sub('^an? ', 'the ', one_of(thing))}"
        return (
            f"{singular(thing) if is_plural(thing) else thing} {_ACTS[act]}"
            if act in _ACTS
            else (f"whether {label_grammar.passive(thing, act)}")
        )
    if where := label_grammar.region(label):
        return f"location in {where}"
    if re.match("(after|before) the ", label):
        return f"the period {label}"
    if done := label_grammar.doing(label):
        return _of_a_deed(done.gerund)
    if band := re.fullmatch(r"aged ((?:under |over )?\d.*)", label, re.IGNORECASE):
        return f"age {band[1]}"
    if lacked := label_grammar.lack(label):
        return f"the absence of {lacked}"
    if re.fullmatch(r"([\w-]+ ){1,2}(age|limit|wage) of \$?\d+", label):
        return with_article(label)
    if kind := label_grammar.INSTITUTION.fullmatch(label):
        return f"{label} {'status' if kind[1] in ('public', 'private') else 'location'}"
    if label.partition(" ")[2] == singular(those) and not (
        label_grammar.is_clause(label) or label_grammar.is_condition(label)
    ):
        return f"{label} status"  # "sole plan", where the rows are plans
    if national := re.fullmatch(r"([A-Z]\w+) citizen", in_sentence(label)):
        return f"{national[1]} citizenship"
    if label_grammar.is_role(label) and not is_plural(label) and " of " not in label:
        return f"{in_sentence(label)} status"
    if label.startswith("with "):
        return f"having {label.removeprefix('with ')}"
    if word_classes.is_person(head_noun(label)) and " with " in label:
        return f"having {with_article(label)}"
    if word_classes.is_countable(head_noun(label)) and label_grammar.possession(label):
        is_a_rule = re.search(" (ban|law|limit|mandate|policy|requirement|in force|in effect)$", label)
        return f"having {with_article(label)}" if " " not in label else one_of(label) if is_a_rule else None
    return label_grammar.as_being(label)
