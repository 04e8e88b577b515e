"""A time by which nobody was still followed. It is usually in another unit than the data's."""

from collections.abc import Sequence
from decimal import ROUND_FLOOR, Decimal, localcontext

from statreport.core.follow_up import SAME_TIME
from statreport.errors import StatReportError, listed
from statreport.estimates.specification import Specification


def refuse_unreached_times(models: Sequence[Specification]) -> None:
    """A time that some analysis reaches is for that one. The others say that they have no value by then."""
    reach: dict[float, float] = {}
    for model in models:
        if (times := model.design.outcomes[0].times) is not None:
            reach |= {time: max(reach.get(time, 0.0), float(times.max())) for time in model.study.times}
    if late := [time for time, last in reach.items() if last < time * (1 - SAME_TIME)]:
        with localcontext(prec=6, rounding=ROUND_FLOOR):  # so that the time which is named is not refused in turn
            longest = float(+Decimal(min(reach[time] for time in late) * (1 + SAME_TIME / 2)))
        raise StatReportError(
            f"times has {listed(f'{time:.10g}' for time in late)}, past everybody's follow-up: the longest "
            f"was {longest:.10g}. Set times to at most that, in the data's own unit."
        )
