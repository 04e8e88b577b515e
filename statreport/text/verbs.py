"""Labels that open with a verb, such as "Overdrew an account" or "Lives alone", and that verb's other forms."""

import re
from typing import NamedTuple

_WITH_A_BARE_OBJECT = """
abandon achieve adopt attempt attend ban become border break bring buy carry catch choose complete consume develop
donate drink drive earn eat employ enter exceed experience export favor favour feel file finish follow gain get give
grow have hold import initiate join keep know make manage meet miss need obtain offer oppose overdraw own pass pay play
practice practise prefer provide purchase quit reach read receive recommend renew rent repay repeat report request
require resume ride see seek sell send serve sign skip smoke speak spend start stop submit suffer supervise support
switch take trust try undergo upgrade use visit vote want watch wear win withdraw work write
"""
_ALONE_OR_WITH_A_PREPOSITION = """
abstain accept adhere agree answer appeal appear apply arrive belong borrow breastfeed call cancel cheat churn claim
click close come commute complain comply conceive consent contribute convert cooperate crash decline default depart
deteriorate die disagree drop emigrate enrol enroll exercise exit fail fall fly gamble germinate go graduate hatch heal
help improve innovate invest lapse leave live lose migrate move open opt order participate progress reapply recover
recur redeem register relapse remain remarry reoffend reply resign respond return save shop sleep snore stay study
subscribe succeed survive test tip travel turn unsubscribe volunteer vomit walk worsen
"""
"""Before a bare noun these may be adjectives, as in "failed extubation" and "left ventricle"."""
_IRREGULAR = """
become:became break:broke breastfeed:breastfed bring:brought buy:bought catch:caught choose:chose come:came drink:drank
drive:drove eat:ate fall:fell feel:felt fly:flew get:got give:gave go:went grow:grew have:had hold:held keep:kept
know:knew leave:left lose:lost make:made meet:met overdraw:overdrew pay:paid quit:quit read:read repay:repaid ride:rode
see:saw seek:sought sell:sold send:sent sleep:slept speak:spoke spend:spent take:took undergo:underwent wear:wore
win:won withdraw:withdrew write:wrote
"""
_PASTS = dict(pair.split(":") for pair in _IRREGULAR.split())
_DOUBLING = re.compile("ban|cancel|drop|enrol|get|prefer|quit|recur|shop|skip|stop|submit|tip|travel|win")
_ADVERB = r"(?:(?:ever|never|always|often|still|also|[a-z]{4,}ly) )?"
_AFTER_A_VERB = re.compile(
    r"|an?|the|their|any|no|own|abroad|after|again|against|alone|as|at|away|back|before|by|daily|during|early|for|from|"
    r"(full|part)(-time)?|home|in|into|last|late|more|near|of|off|on|online|out|outside|over|since|this|to|under|up|"
    r"positive|negative|with|within|\w{3,}ing|\w{3,}ly|\d.*"
)
_PASSIVE = re.compile(
    r"\w+ by (?!(\d|age|day|week|month|year|car|bus|train|bicycle|bike|mail|post|phone|card|cheque|the end)\b).*|"
    r"lost to .*|tested( (?!positive|negative).*)?|"
    r"(made|sold|held|kept|sent|caught|accepted|offered|employed|served|adopted|banned|opened|closed|"
    r"called|registered|enrolled|saved|supervised|supported|imported|exported|managed|owned|rented|used|followed|"
    r"recommended|required|provided|trusted|experienced|preferred|helped|filed)"
    r"( (in|at|for|to|on|into|up|home|as)\b.*)?|"
    r"(offered|employed|preferred|imported|recommended|supervised|managed|trusted) .*|paid (leave|work|employment|job)"
)
_COUNTS = re.compile(r"\w+s (of|per|an? (day|week|month|year))\b.*")
""""Drinks per week" opens with a noun."""


class Doing(NamedTuple):
    """What someone does or did, in the forms that sentences need."""

    past: str
    """As in "overdrew an account"."""
    denied: str
    """As in "did not overdraw an account"."""
    gerund: str
    is_present: bool


def _suffixed(base: str, ending: str) -> str:
    """With -ed or -ing."""
    if _DOUBLING.fullmatch(base):
        return base + base[-1] + ending
    if ending == "ed":
        return re.sub(r"(?<![aeiou])y$", "i", base).removesuffix("e") + ending
    return re.sub(r"(?<!e)e$", "", re.sub("ie$", "y", base)) + ending


def _third_person(base: str) -> str:
    return "has" if base == "have" else re.sub(r"(ss|sh|ch|o)$", r"\1e", re.sub(r"(?<![aeiou])y$", "ie", base)) + "s"


def _past(base: str) -> str:
    return _PASTS.get(base) or _suffixed(base, "ed")


_TAKE_OBJECTS = frozenset(_WITH_A_BARE_OBJECT.split())
_BASES = {
    form: base
    for base in (*_TAKE_OBJECTS, *_ALONE_OR_WITH_A_PREPOSITION.split())
    for form in (_past(base), _third_person(base))
} | {"canceled": "cancel", "traveled": "travel"}
_GERUNDS = {_suffixed(base, "ing"): base for base in _BASES.values()}


def is_past(word: str) -> bool:
    return word in _BASES and word == _past(_BASES[word]) and word not in ("left", "read")


def of_gerund(words: str) -> Doing | None:
    """For a label such as "smoking in pregnancy"."""
    first, space, rest = words.partition(" ")
    is_whole = first in _GERUNDS and ends_a_verb(rest.partition(" ")[0])
    return doing(_past(_GERUNDS[first]) + space + rest) if is_whole else None


def ends_a_verb(word: str) -> bool:
    """Whether a participle before it is a verb, and not an adjective."""
    return bool(_AFTER_A_VERB.fullmatch(word))


def doing(words: str) -> Doing | None:
    """None unless the words, as inside a sentence, surely open with something that a row does."""
    match = re.fullmatch(rf"({_ADVERB})(\w+)((?: [^?]+)?)\??", words)
    if not match or not (base := _BASES.get(match[2])):
        return None
    adverb, verb, rest = match.groups()
    is_present = verb == _third_person(base)
    if _PASSIVE.fullmatch(verb + rest) or is_present and _COUNTS.fullmatch(verb + rest):
        return None
    if base == "have" and (not rest or re.match(r" (\w+ed|been|had|ever|never)\b", rest)):
        return None
    if base not in _TAKE_OBJECTS and not ends_a_verb(rest[1:].partition(" ")[0]):
        return None
    past, gerund = _past(base) if is_present else verb, _suffixed(base, "ing")
    adverb = adverb.replace("currently ", "")
    denied = {"ever ": f"never {past}", "never ": f"ever {past}"}.get(adverb, f"did not {adverb}{base}")
    return Doing(adverb + past + rest, denied + rest, adverb + gerund + rest, is_present)
