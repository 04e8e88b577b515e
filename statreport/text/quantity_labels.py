"""What a number's label shows: whether it counts things, and how its mean is told."""

import re

from statreport.text.english import are_people, head_noun, is_gerund, is_plural, singular
from statreport.text.patterns import lazy_pattern

_COUNTED = lazy_pattern(
    "(bed|bath)?room|absence|accident|admission|adult|arrest|birth|call|car|child|cigarette|claim|comorbidity|"
    "complaint|"
    "conviction|cylinder|dependant|dependent|drink|employee|episode|floor|garage|illness|item|kid|lesion|medication|"
    "break|citation|defect|error|inspection|order|report|review|store|transaction|violation|node|patent|"
    "miscarriage|abortion|article|attack|attempt|book|choice|click|death|fatality|goal|injury|meal|partner|relapse|"
    "course|pool|site|seizure|student|worker|engine|door|gear|"
    "pregnancy|publication|purchase|session|sibling|storey|trip|vehicle|visit"
)
_COUNTED_PHRASES = ("chronic condition", "hospital stay", "garage place", "parking space")
_MEASURES = lazy_pattern(
    "cost|count|fee|grade|index|level|number|price|rate|rating|ratio|salary|score|share|value|wage"
)
_TAKE_MEAN = lazy_pattern(
    r".*(weight|height|length|width|depth|mass|size|volume|age|pressure|concentration|temperature|duration|time|speed|"
    r"density|diameter|area|distance|dose|income|expenditure|yield|gain|loss|change|stay|strength|thickness|intake|"
    r"return|rent|[A-Z]\w*[A-Z]\w*)"
)
"""Nouns beside `_MEASURES` that read well after "the mean", as "sleep" does not."""


def one_counted(label: str) -> str | None:
    """One of what a label counts: "bedroom", or "illness in the past week"."""
    things = re.split(r" (?:in|at|during|since|per|to|under|aged|within) ", label)[0]
    one = singular(things)
    last = one.split(" ")[-1]
    known = _COUNTED.fullmatch(last) or last in ("record", "complication") or one.endswith(_COUNTED_PHRASES)
    counts = one != things and known and not re.search(r"\b(of|to|with|on)\b|%", things)
    return one + label[len(things) :] if counts else None


def what_is_averaged(words: str, unit: str) -> str | None:
    """A singular to follow "mean", for a plural: "number of bedrooms", or "level of sales"."""
    if words.startswith("the "):
        return None
    if re.search(r"\b(sale|earning|saving|wage|cost|charge|expense|asset|profit)s$", words):
        return f"level of {words}"
    return (
        f"number of {words}"
        if (one_counted(words) or are_people(words)) and not unit or unit.startswith("per ")
        else None
    )


def as_subject(words: str) -> str:
    """A quantity that opens a clause: "the fatality rate", but "sleep"."""
    is_whole = words.startswith(("the ", "whether ")) or is_gerund(words)
    return f"the {words}" if _MEASURES.fullmatch(head_noun(words).lower()) and not is_whole else words


def takes_mean(words: str) -> bool:
    """Whether "the mean" reads well before it. Any other quantity "averaged" so much."""
    head = head_noun(re.split(r" per | \(", words)[0])
    if words.startswith(("mean ", "median ", "average ")):
        return False
    return not is_plural(words) and bool(_MEASURES.fullmatch(head.lower()) or _TAKE_MEAN.fullmatch(head))


def is_score(label: str) -> bool:
    """Whether it is counted in points."""
    standardised = re.search(r"\b(z|sd|log|standardi[sz]ed|propensity|factor|component)\b", label, re.IGNORECASE)
    return head_noun(label).lower() == "score" and not standardised
