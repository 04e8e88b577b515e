"""The number needed to treat, in words. It is rounded up, and its interval may pass through infinity."""

import math
from collections.abc import Sequence

from statreport.report.model_view import ModelView
from statreport.report.sentences import arm_words
from statreport.report.stored_values import known
from statreport.results.capabilities import Capability
from statreport.results.estimate_records import RiskContrast
from statreport.text.document import Text
from statreport.text.english import is_plural, is_quoted, singular
from statreport.text.label_grammar import is_event

NAME = "number needed to treat"
OCCASIONS = ("observations", "visits", "assessments", "examinations")


def _rounded(value: float, decimals: int = 0) -> str:
    return f"{math.ceil(value * 10**decimals * (1 - 1e-9)) / 10**decimals:,.{decimals}f}"


def _shown(contrast: RiskContrast, value: float) -> str:
    """A whole number, unless the estimate would then lie on one of its limits."""
    wholes = [_rounded(one) for one in (contrast.nnt, contrast.nnt_lower, contrast.nnt_upper) if one is not None]
    return _rounded(value, int(len(set(wholes)) < len(wholes)))


def _directions(contrast: RiskContrast) -> tuple[str, str]:
    """The estimate's direction, and its opposite. The data do not say whether the event is a harm."""
    return ("more", "fewer") if known(contrast.risk_difference) > 0 else ("fewer", "more")


def _counts_rows(view: ModelView) -> bool:
    """Whether people have several times to an event, each from zero, so that a risk is a row's and not a person's."""
    return view.offers(Capability.RISKS_BY_TIME) and view.has_repeats and not view.outcome.in_intervals


def _is_to_treat(view: ModelView) -> bool:
    return arm_words.are_treatments(view) and not _counts_rows(view)


def _helpful(view: ModelView) -> str:
    """The direction that is surely a benefit, if either is."""
    if not _is_to_treat(view):
        return ""
    return "fewer" if arm_words.harm(view) else "more" if view.wording.is_welcome else ""


def _counted(view: ModelView) -> tuple[str, str]:
    """What the number is of, in the plural; and for people who were seen repeatedly, when."""
    if _counts_rows(view):
        return view.unit, ""
    if view.model.schedule:
        return view.individuals, " at a given visit"
    if view.unit in OCCASIONS and view.people:
        return view.individuals, " at a given assessment"
    unnamed = view.unit in ("observations", "intervals") and (
        arm_words.are_treatments(view) or view.outcome.in_intervals
    )
    return view.individuals if unnamed else view.unit, ""


def _one(view: ModelView) -> str:
    """One event, in words that value it neither way: "patient with remission", or "customer leaving a tip".

    Empty where the label may not suit "with", as "callback" does not.
    """
    topic, who = view.wording.topic, singular(_counted(view)[0])
    if view.wording.deed() and topic.partition(" ")[0].endswith("ing"):
        return f"{who} {topic.removeprefix('being ')}"
    if is_event(topic) and not is_plural(topic) and not is_quoted(topic):
        return topic
    return f"{who} with {'the outcome' if is_quoted(topic) else topic}" if arm_words.are_treatments(view) else ""


def statement(view: ModelView, contrast: RiskContrast, *, names_arm: bool = False, briefly: bool = False) -> Text:
    """Follows the risk difference. `briefly` is for where the event has just been named."""
    direction, helpful = _directions(contrast)[0], _helpful(view)
    whom, occasion = _counted(view)
    when = view.wording.by_time(contrast.time) or occasion
    amount = nnt_amount(view, contrast, aimed=False)
    if not _is_to_treat(view):
        number, limits = _shown(contrast, known(contrast.nnt)), _limits(view, contrast)
        if number == "1":
            return (f"This is a difference of one per {singular(whom)}{when}", limits, ".")
        one = _one(view) or f"{singular(whom)} with the outcome"
        place = view.names.places(contrast.term, [contrast.value, contrast.against])[0]
        given = f"{whom} {place}" if place.startswith("in ") else place.removeprefix("among ")
        if place.startswith(("in ", "among ")) and whom in given and not given.startswith(("those", "other", "the ")):
            whom = given
        return (f"This corresponds to one {direction} {one}{when} for every {number} {whom}", limits, ".")
    arm = f" with {view.names.arm(contrast.term, contrast.value)}" * names_arm
    if helpful and helpful != direction:
        return (f"The number needed to harm{arm}{when} was ", amount, ".")
    if not helpful:
        each = f"for every {_shown(contrast, known(contrast.nnt))} treated"
        return (f"The {NAME}{arm} was ", amount, f", meaning one {direction} {_one(view)}{when} {each}.")
    if not (harm := arm_words.harm(view)):
        return (f"The {NAME}{arm} for benefit{when} was " if when else f"The {NAME}{arm} was ", amount, ".")
    topic = view.wording.topic
    one = topic if is_event(harm) and not is_plural(harm) or harm.startswith("return ") else f"case of {topic}"
    aim = f"to prevent one {(harm if one == topic else 'case') if briefly else one}"
    return (f"The {NAME}{arm} {aim}{when} was ", amount, ".")


def nnt_amount(view: ModelView, contrast: RiskContrast, aimed: bool = True) -> Text:
    """As in "13 for one fewer event (95% CI 8 to 41)"; empty where there is none."""
    if contrast.nnt is None:
        return ""
    aim = f" for one {_directions(contrast)[0]} event" * aimed
    return (f"{_shown(contrast, contrast.nnt)}{aim}", _limits(view, contrast))


def _limits(view: ModelView, contrast: RiskContrast) -> Text:
    if contrast.nnt_lower is None:
        return ""
    direction, opposite = _directions(contrast)
    label = f"bootstrap {view.ci}" if contrast.interval == "bootstrap" else view.ci
    lower = _shown(contrast, contrast.nnt_lower)
    if contrast.nnt_upper is not None:
        return (f" ({label} ", view.numbers.between([lower, _shown(contrast, contrast.nnt_upper)]), ")")
    if contrast.nnt_opposite is None:
        return f" ({label} from {lower} to no effect)"
    return (
        f" ({label} from one {direction} event per {lower} {_counted(view)[0]} to one {opposite} per "
        f"{_shown(contrast, contrast.nnt_opposite)})"
    )


def nnt_parts(view: ModelView, contrast: RiskContrast) -> list[tuple[Text, str]]:
    """The numbers for the estimate's direction, "fewer" or "more"; and for the opposite, if the interval has any."""
    if contrast.nnt is None:
        return []
    direction, opposite = _directions(contrast)
    texts = [_shown(contrast, contrast.nnt)]
    if contrast.nnt_lower is not None:
        texts += [
            _shown(contrast, contrast.nnt_lower),
            "∞" if contrast.nnt_upper is None else _shown(contrast, contrast.nnt_upper),
        ]
    parts = [(view.numbers.with_limits(texts), direction)]
    if contrast.nnt_opposite is not None:
        parts.append((view.numbers.between([_shown(contrast, contrast.nnt_opposite), "∞"]), opposite))
    return parts


def nnt_cell(view: ModelView, contrast: RiskContrast) -> Text:
    """As in "13 (8 to 41)", "NNTB 40 (NNTB 12 to ∞ to NNTH 30)", or, unvalued, "1 fewer per 32 (23 to 52)"."""
    if contrast.nnt is None:
        return "" if contrast.risk_difference is None else "∞"
    parts, helpful = nnt_parts(view, contrast), _helpful(view)
    numbers, direction = parts[0]
    if contrast.nnt_opposite is None or contrast.nnt_lower is None:
        return (f"1 {direction} per " if not helpful else "" if direction == helpful else "Harm: ", numbers)
    own, other = (
        f"1 {way} per" if not helpful else "NNTB" if way == helpful else "NNTH" for way in _directions(contrast)
    )
    estimate, near, far = (_shown(contrast, one) for one in (contrast.nnt, contrast.nnt_lower, contrast.nnt_opposite))
    is_nil = not view.absolute.difference_texts(contrast)[0].strip("−0.")  # its reciprocal is then noise
    told = "Almost no difference" if is_nil else f"{own} {estimate}"
    return f"{told} ({own} {near} to {'∞ to ' * bool(helpful)}{other} {far})"


def column_title(view: ModelView) -> str:
    return NAME if _is_to_treat(view) else "difference in events"


def row_title(view: ModelView, direction: str) -> str:
    if _is_to_treat(view):
        return f"NNT for one {direction} event"
    return f"Number of {_counted(view)[0]} for one {direction} event"


def note(view: ModelView, contrasts: Sequence[RiskContrast]) -> str:
    """Explains `nnt_cell`."""
    told = f"The {NAME} is the reciprocal of the {view.absolute.difference_name}, rounded up."
    if not _helpful(view):
        told = (
            f"The last column gives the number of {_counted(view)[0]} for one fewer or one more event than in the "
            f"reference {view.names.arm_noun}: the reciprocal of the {view.absolute.difference_name}, rounded up."
        )
    if _helpful(view) and any(contrast.nnt_opposite is not None for contrast in contrasts):
        told += " An interval that includes no effect passes through ∞. NNTB, NNTH: number needed to benefit, to harm."
    return told
