"""The number needed to treat, in words. It is rounded up, and its interval may pass through infinity."""

import math

from statreport.report.model_view import ModelView
from statreport.report.stored_values import known
from statreport.results.estimate_records import RiskContrast
from statreport.text.document import Text, joined
from statreport.text.english import is_event, is_plural

NAME = "number needed to treat"


def _whole(value: float) -> str:
    return f"{math.ceil(value * (1 - 1e-9)):,}"


def _directions(contrast: RiskContrast) -> tuple[str, str]:
    """The estimate's direction, and its opposite. The data do not say whether the event is a harm."""
    return ("more", "fewer") if known(contrast.risk_difference) > 0 else ("fewer", "more")


def aim(contrast: RiskContrast, outcome: str = "") -> str:
    """`outcome` names the event, where its words can be counted."""
    if outcome:
        one = outcome if is_event(outcome) and not is_plural(outcome) else f"case of {outcome}"
        return f"to prevent one {one}" if _directions(contrast)[0] == "fewer" else f"for one additional {one}"
    return f"for one {_directions(contrast)[0]} event"


def nnt_amount(view: ModelView, contrast: RiskContrast, aimed: bool = True) -> Text:
    """As in "13 for one fewer event (95% CI 8 to 41)"; empty where there is none."""
    if contrast.nnt is None:
        return ""
    direction, opposite = _directions(contrast)
    estimate = f"{_whole(contrast.nnt)} {aim(contrast)}" if aimed else _whole(contrast.nnt)
    if contrast.nnt_lower is None:
        return estimate
    label = f"bootstrap {view.ci}" if contrast.interval == "bootstrap" else view.ci
    lower = _whole(contrast.nnt_lower)
    if contrast.nnt_upper is not None:
        return (f"{estimate} ({label} ", view.numbers.between([lower, _whole(contrast.nnt_upper)]), ")")
    if contrast.nnt_opposite is None:
        return f"{estimate} ({label} from {lower} to no effect)"
    return (
        f"{estimate} ({label} from {lower} for one {direction}, through no effect, to "
        f"{_whole(contrast.nnt_opposite)} for one {opposite})"
    )


def nnt_parts(view: ModelView, contrast: RiskContrast) -> list[tuple[Text, str]]:
    """The numbers for the estimate's direction, "fewer" or "more"; and for the opposite, if the interval has any."""
    if contrast.nnt is None:
        return []
    direction, opposite = _directions(contrast)
    texts = [_whole(contrast.nnt)]
    if contrast.nnt_lower is not None:
        texts += [_whole(contrast.nnt_lower), "∞" if contrast.nnt_upper is None else _whole(contrast.nnt_upper)]
    parts = [(view.numbers.with_limits(texts), direction)]
    if contrast.nnt_opposite is not None:
        parts.append((view.numbers.between([_whole(contrast.nnt_opposite), "∞"]), opposite))
    return parts


def nnt_cell(view: ModelView, contrast: RiskContrast) -> Text:
    """As in "13 (8 to 41) for one fewer", or "40 (12 to ∞) for one fewer; 30 to ∞ for one more"."""
    if contrast.nnt is None:
        return "" if contrast.risk_difference is None else "∞"
    return joined(((numbers, f" for one {direction}") for numbers, direction in nnt_parts(view, contrast)), "; ")
