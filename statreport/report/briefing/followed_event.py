"""What a manager's page calls the cases that count, where its figure is a share."""

import re
from typing import NamedTuple

from statreport.report.model_view import ModelView
from statreport.text import event_labels
from statreport.text.english import are_people, in_quotes, is_plural, is_quoted, with_article
from statreport.text.label_grammar import in_plural, is_role

BEFORE_RATE = re.compile(
    r"default|churn|fraud|attrition|conversion|cancellation|renewal|response|purchase|claim|failure|success|dropout|"
    r"spam|turnover|retention|adoption|completion|approval|rejection|refund|complaint|defect|error|delinquency|"
    r"bankruptcy|graduation|(re)?admission|infection|relapse|recurrence|mortality|survival|death|recovery|(re)?arrest|"
    r"participation|(un)?employment|promotion|callback|acceptance",
    re.IGNORECASE,
)
RATE_OF_BEING = {
    "accepted": "acceptance",
    "admitted": "admission",
    "approved": "approval",
    "cancelled": "cancellation",
    "completed": "completion",
    "converted": "conversion",
    "promoted": "promotion",
    "readmitted": "readmission",
    "refunded": "refund",
    "refused": "refusal",
    "rejected": "rejection",
    "renewed": "renewal",
    "retained": "retention",
}
ANSWER = re.compile(r"(about|too|very|not|no|strongly|somewhat|fairly|quite|more|less)\b", re.IGNORECASE)
"""What has capitals and is no name."""


class FollowedEvent(NamedTuple):
    figure: str
    """After "the": "share who left", or "default rate"."""
    cases: str
    """After "40% of": "those who left", or "all approvals"."""
    chance: str
    """After "the chance": "of leaving"."""
    predicate: str | None = None
    """After "40%", where the event is something that they did."""
    state: str | None = None
    """Before "for 40%", where the event is one of the outcome's values."""


def followed_event(view: ModelView, classes: list[str], unit: str) -> FollowedEvent:
    """`classes` are those that count, of three or more."""
    names, name, event = view.names, view.outcome.outcome, view.outcome.event
    if classes:
        return _of_a_value(view, classes[0], unit, or_above=len(classes) > 1)
    words = view.wording.words()
    if event is not None and not view.outcome.trials and name not in names.phrases:
        is_yes = names.answer(name, event)
        label = names.bare(name) if is_yes else names.level(name, event)
        if deed := view.wording.deed() or (event_labels.deed(label) if is_yes is None else None):
            return _of_a_deed(deed, unit)
        if BEFORE_RATE.fullmatch(label):
            words = label.lower()
        elif is_quoted(words) and is_yes is None:
            return _of_a_value(view, event, unit)
    if BEFORE_RATE.fullmatch(words):
        return FollowedEvent(f"{words} rate", f"all {words} cases", f"of {words}")
    if words.startswith("being "):
        return _of_a_deed(event_labels.Deed(f"were {words.removeprefix('being ')}", words), unit)
    if is_quoted(words):
        return _of_a_deed(event_labels.Deed(f"were recorded as {words}", f"being recorded as {words}"), unit)
    return FollowedEvent(f"rate of {words}", f"all cases of {words}", f"of {words}")


def _of_a_deed(deed: event_labels.Deed, unit: str) -> FollowedEvent:
    predicate = deed.predicate.replace("had died", "died")
    if (role := re.fullmatch("were an? (.+)", predicate)) and is_role(role[1]):
        predicate = f"were {in_plural(role[1])}"
    who = f"{'who' if are_people(unit) else 'that'} {predicate}"
    verb, _, rest = predicate.partition(" ")
    if deed.noun.startswith("having ") and verb == "had" and not rest.startswith("the "):
        who = f"with {rest}"
    elif (
        verb == "were"
        and " " in rest
        and not rest.startswith(("a ", "an "))
        and rest[0].islower()
        and not is_role(rest)
    ):
        who = rest
    figure = f"{deed.noun} rate" if BEFORE_RATE.fullmatch(deed.noun) else f"share {who}"
    if verb == "were" and rest in RATE_OF_BEING:
        figure = f"{RATE_OF_BEING[rest]} rate"
    elif figure == f"share that were {rest}":
        figure = f"share of {unit} {rest}" if rest.endswith("ed") else f"share of {unit} that were {rest}"
    cases = f"all {rest}" if verb == "were" and is_role(rest) and is_plural(rest) else f"those {who}"
    return FollowedEvent(figure, cases, f"of {deed.noun}", predicate)


def _of_a_value(view: ModelView, value: str, unit: str, *, or_above: bool = False) -> FollowedEvent:
    """The first sentence names the outcome, so the others need only its value."""
    name = view.outcome.outcome
    level, subject = value_of_outcome(view, value), view.names.words(name)
    subject = subject if is_quoted(subject) or subject.startswith("the ") else f"the {subject}"
    level += " or above" * or_above
    state = f"{subject} {view.names.was(name)} {level}"
    if level[:1].isdigit() and not is_quoted(subject) and view.names.was(name) == "was":
        held = f"{with_article(subject.removeprefix('the '))} of {level}"
        return FollowedEvent(f"share with {held}", f"those with {held}", f"of {held}", state=state)
    if or_above or not any(map(str.isalpha, level)):
        return FollowedEvent(f"share at {level}", f"those at {level}", f"of being at {level}", state=state)
    if is_quoted(level):
        return FollowedEvent(f"{level} share", f"the {level} group", f"of being in the {level} group", state=state)
    return FollowedEvent(f"{level} share", f"all {level} {unit}", f"that {state}", state=state)


def value_of_outcome(view: ModelView, value: str) -> str:
    """In quotes, unless it is a name or a number."""
    level = view.names.level_words(view.outcome.outcome, value)
    is_name = all(word[:1].isupper() for word in level.split(" ")) and not ANSWER.match(level)
    return level if is_name or not any(map(str.isalpha, level)) else in_quotes(level)
