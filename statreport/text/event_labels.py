"""Labels that tell an event by a verb, such as "Survived" or "Released on bail", and events that nobody risks."""

import re
from typing import NamedTuple

from statreport.text import english


def _pairs(text: str) -> dict[str, str]:
    return dict(pair.split(":") for pair in text.split())


_DONE = _pairs(
    "agreed:agreeing applied:applying attended:attending bought:buying churned:churning claimed:claiming "
    "clicked:clicking completed:completing conceived:conceiving defaulted:defaulting developed:developing died:dying "
    "donated:donating drank:drinking dropped:dropping emigrated:emigrating failed:failing fell:falling "
    "finished:finishing found:finding gave:giving graduated:graduating had:having healed:healing improved:improving "
    "joined:joining left:leaving moved:moving needed:needing paid:paying participated:participating passed:passing "
    "progressed:progressing purchased:purchasing quit:quitting reached:reaching received:receiving "
    "recovered:recovering relapsed:relapsing renewed:renewing reoffended:reoffending resigned:resigning "
    "responded:responding resumed:resuming returned:returning smoked:smoking started:starting stopped:stopping "
    "subscribed:subscribing survived:surviving switched:switching took:taking visited:visiting "
    "volunteered:volunteering voted:voting went:going withdrew:withdrawing won:winning worked:working"
)
"""What people do, with its gerund."""
_UNDERGONE = re.compile(
    "acquitted|cured|denied|detained|diagnosed|dismissed|elected|extubated|granted|imprisoned|injured|intubated|killed|"
    "offered|prescribed|referred|refused|released|screened|searched|selected|sentenced|transferred|ventilated|weaned"
)
_NOUNS = _pairs(
    "dead:death died:death survived:survival alive:survival recovered:recovery relapsed:relapse improved:improvement "
    "graduated:graduation progressed:progression cured:cure"
)
_AFTER_A_VERB = re.compile(
    r"|an?|the|any|at|after|back|before|by|during|for|from|home|in|into|of|on|out|to|up|with|within|\w{3,}ing"
)
"""Before any other word it may be an adjective, as in "failed extubation" and "left ventricle"."""
_STATUS = re.compile(r"(?:\w+ )?(?:status|outcome|result)((?: (?:at|after|by|within) .+)?)")
_WELCOME = re.compile(
    r"(?:(?:being|complete|partial|clinical|radiological|treatment|platelet|neutrophil|wound|ulcer|hospital|smoking) )*"
    r"(abstinence|cessation|conception|cure|discharged?|engraftment|graduation|healing|improvement|live birth|recovery|"
    r"(re-?)?employ(ment|ed)|remission|resolution|success|survival|passing|winning|promot(ion|ed))"
    r"( (at|after|by|from|in|of|to|within) .+)?"
)


class Deed(NamedTuple):
    predicate: str
    """What follows "30 patients": "died", or "were released on bail"."""
    noun: str
    """What follows "the odds of": "death", or "being released on bail"."""


def deed(label: str) -> Deed | None:
    """None unless the label surely starts with a verb or a state."""
    verb, space, rest = english.in_sentence(label).partition(" ")
    verb = verb.lower()
    following = rest.partition(" ")[0]
    if verb == "has" and (thing := english.possession(label)):
        return Deed(f"had {thing}", f"having {thing}")
    if label.endswith("?") or not _AFTER_A_VERB.fullmatch(following):
        return None
    if verb in _DONE:
        predicate, noun = verb, _DONE[verb]
    elif _UNDERGONE.fullmatch(verb) and not following.endswith("ing") or english.is_state(label):
        predicate, noun = "had died" if verb == "dead" else f"were {verb}", f"being {verb}"
    else:
        return None
    if following not in ("a", "an", "the", "any"):
        noun = _NOUNS.get(verb, noun)
    return Deed(predicate + space + rest, noun + space + rest)


def deed_of_status(label: str, level: str) -> Deed | None:
    """For a level that says it all, as "Dead" does of "Vital status at 5 years"."""
    status = _STATUS.fullmatch(english.in_sentence(label))
    return deed(level + status[1]) if status and level.lower() in _NOUNS else None


def is_welcome(event: str) -> bool:
    """Whether it is surely hoped for, so that "risk" and "hazard" would jar."""
    return bool(_WELCOME.fullmatch(event))
