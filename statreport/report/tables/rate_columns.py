"""The person-time and the rate in each group of a time to an event."""

from statreport.report import digits
from statreport.report.model_view import ModelView
from statreport.report.number_format import NOT_ESTIMABLE
from statreport.report.outcomes.person_time import PersonTime
from statreport.report.prose import capital
from statreport.report.stored_values import limits_of
from statreport.results.survival_records import SurvivalGroup
from statreport.text.document import Column, Text


def has_rates(view: ModelView) -> bool:
    return any(group.rate is not None for group in view.model.survival)


def columns(view: ModelView) -> list[Column]:
    time = PersonTime(view)
    rate = f"{'Weighted rate' if view.score.weighted else 'Rate'} {time.per}"
    return [Column(capital(time.units)), Column(view.with_ci(rate))] if has_rates(view) else []


def rate_texts(view: ModelView, group: SurvivalGroup) -> list[str]:
    if group.rate is None:
        return [NOT_ESTIMABLE]
    time = PersonTime(view)
    rates = [time.rate(other.rate) for other in view.model.survival if other.rate] or [1.0]
    # One precision for all: three figures for the highest rate, and at least two for the lowest.
    decimals = max(2 - digits.magnitude(max(rates)), 1 - digits.magnitude(min(rates)), 0)
    values = [time.rate(value) for value in (group.rate, *limits_of(group.rate_lower, group.rate_upper))]
    return [
        view.numbers.significant(value, 1) if 0 < value < 10**-decimals else view.numbers.index(value, decimals)
        for value in values
    ]


def cells(view: ModelView, group: SurvivalGroup) -> list[Text]:
    time = PersonTime(view).amount(group.time or 0)
    return [digits.total(time), view.numbers.with_limits(rate_texts(view, group))] if has_rates(view) else []


def note(view: ModelView) -> str:
    basis = "those of the matched sample" if view.score.matched else view.score.of_curves
    return f"Rates are {basis}, with {view.follow_up.rate_intervals}." if has_rates(view) else ""
