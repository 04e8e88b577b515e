"""Labels that open with a verb, such as "Overdrew an account" or "Lives alone", and that verb's other forms."""

import re
from typing import NamedTuple

from statreport.text.patterns import lazy_pattern

_WITH_A_BARE_OBJECT = """
abandon achieve adopt attempt attend ban become border bound break bring buy carry catch choose collect complete
consider consume contain cook develop donate drink drive earn eat employ enter exceed experience export favor favour
feel file find finish follow gain get give grow have hire hold import initiate intend join keep know lack lend like
maintain make manage meet miss need obtain offer operate oppose overdraw own pass pay play practice practise prefer
produce provide purchase quit raise reach read recall receive recommend refuse reject renew rent repay repeat report
request require resume ride run see seek sell send serve share sign skip smoke speak spend start stop submit suffer
supervise support survive switch take teach trust try undergo upgrade use visit vote want watch wear win withdraw
work write
"""
_ALONE_OR_WITH_A_PREPOSITION = """
abstain accept adhere agree answer appeal appear apply arrive believe belong borrow breastfeed call cancel care cheat
churn claim click close come commute complain comply conceive consent contribute convert cooperate cough crash cycle
decline default depart depend deteriorate die disagree drop emigrate enrol enroll exercise exit fail fall fledge flower
fly gamble germinate go graduate hatch heal help identify improve innovate invest lapse leave live look lose migrate
move open opt order participate plan pray progress reapply recover recur redeem register relapse rely remain remarry
reoffend reply reside resign respond return save search shop sleep snore specialise specialize stay study subscribe
succeed suffer swim talk test tip trade travel turn unsubscribe volunteer vomit walk wheeze worry worsen
"""
"""Before a bare noun these may be adjectives, as in "failed extubation" and "left ventricle"."""
_IRREGULAR = """
become:became break:broke breastfeed:breastfed bring:brought buy:bought catch:caught choose:chose come:came drink:drank
drive:drove eat:ate fall:fell feel:felt find:found fly:flew get:got give:gave go:went grow:grew have:had hold:held
keep:kept know:knew leave:left lend:lent lose:lost make:made meet:met overdraw:overdrew pay:paid quit:quit read:read
repay:repaid ride:rode run:ran see:saw seek:sought sell:sold send:sent sleep:slept speak:spoke spend:spent swim:swam
take:took teach:taught undergo:underwent wear:wore win:won withdraw:withdrew write:wrote
"""
_PASTS = dict(pair.split(":") for pair in _IRREGULAR.split())
_DOUBLING = lazy_pattern(
    "ban|cancel|drop|enrol|get|plan|prefer|quit|recur|run|swim|shop|skip|stop|submit|tip|travel|win"
)
ADVERB = r"(?:(?:ever|never|always|often|still|also|very|fully|(?!family|elderly)[a-z]{4,}ly) )?"
_AFTER_A_VERB = lazy_pattern(
    r"|an?|the|their|across|around|down|during|through|via|without|bankrupt|any|no|own|abroad|after|again|against|"
    r"alone|as|at|away|back|before|by|daily|during|early|for|from|"
    r"(full|part)(-time)?|home|in|into|last|late|more|near|of|off|on|online|out|outside|over|since|this|to|under|up|"
    r"positive|negative|with|within|\w{3,}ing|\w{3,}ly|\d.*"
)
_PASSIVE = lazy_pattern(
    r"\w+ by (?!(\d|age|day|week|month|year|car|bus|train|bicycle|bike|mail|post|phone|card|cheque|the end)\b).*|"
    r"lost to .*|tested( (?!positive|negative).*)?|"
    r"(made|sold|held|kept|sent|caught|accepted|offered|employed|served|adopted|banned|opened|closed|"
    r"called|registered|enrolled|saved|supervised|supported|imported|exported|managed|owned|rented|used|followed|"
    r"recommended|required|provided|trusted|experienced|preferred|helped|hired|raised|rejected|refused|taught|planned|"
    r"produced|shared|cooked)"
    r"( (in|at|for|to|on|into|up|home|as|through|from)\b.*)?|"
    r"(offered|employed|preferred|imported|recommended|supervised|managed|trusted) .*|paid (leave|work|employment|job)|"
    r"breastfed( .*)?|called back|found (not )?guilty.*|(finished|shared|raised|planned|cooked) (?!an? |the |"
    r"\w+ school|to ).*"
)
_COUNTS = lazy_pattern(r"\w+s (of|per|an? (day|week|month|year))\b.*")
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


def is_only_a_verb(word: str) -> bool:
    """Unlike "shares" and "works", which may open a name."""
    return is_past(word) or word in ("attends", "has", "owns", "prefers", "receives", "speaks", "takes", "uses")


def of_base(word: str) -> Doing | None:
    """For a level such as "Pass"."""
    return doing(_past(word)) if word in _BASES.values() else None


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
    if modal := re.fullmatch(r"would (?!not )(.+)", words):
        return Doing(words, f"would not {modal[1]}", f"being willing to {modal[1]}", is_present=False)
    if (denial := re.fullmatch(r"(?:does|did) not (\w+)(.*)", words)) and denial[1] in _BASES.values():
        base, rest = denial.groups()
        return Doing(f"did not {base}{rest}", _past(base) + rest, f"not {_suffixed(base, 'ing')}{rest}", False)
    match = re.fullmatch(rf"({ADVERB})(\w+)((?: [^?]+)?)\??", words)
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
