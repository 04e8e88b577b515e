"""An effect as text. Tables, figures and sentences all take it from here, so that it has one interval."""

import math
from dataclasses import replace
from functools import cached_property

from statreport.report.digits import exp, magnitude
from statreport.report.model_facts import ModelFacts
from statreport.report.number_format import NOT_ESTIMABLE, TOO_EXTREME, amount_decimals
from statreport.report.outcomes.linear_probability import probability_of
from statreport.report.stored_values import bootstrap_limits, known, limits_of
from statreport.results.estimate_records import Effect, Estimate
from statreport.results.over_time_records import PeriodEffect
from statreport.text.document import Text
from statreport.text.label_units import measured

MOST_SHARED_DECIMALS = 4
POINTS = " percentage points"
LARGEST_STATED = math.log(1e15)
"""A sentence quotes no ratio whose logarithm is further from zero."""


def _standing_alone(measure: str) -> str:
    """ "Difference in mean" needs an outcome after it, and "mean difference" does not."""
    return f"mean {measure.removesuffix(' in mean')}" if measure.endswith(" in mean") else measure


class Quoting:
    """`bootstrap` says whether that interval stands for an effect: after shrinkage, or by the author's choice."""

    def __init__(self, facts: ModelFacts) -> None:
        self._facts, self._numbers, self._logarithm = facts, facts.numbers, facts.logarithm
        chosen = facts.study.show_intervals == "bootstrap" and facts.model.bootstrap is not None
        chosen = chosen and not (facts.model.instrumentation and facts.model.instrumentation.weak)
        self.bootstrap = facts.shrunk or chosen
        self.kind = "bootstrap" if self.bootstrap else ""
        self.ci = f"{self.kind} {facts.ci}".lstrip()
        self.in_percent = bool(self._logarithm) and facts.style.words.percentages and not facts.several
        as_percentage = self._logarithm and not facts.differenced
        self.name = "percentage difference" if as_percentage else _standing_alone(facts.measure.name)
        self.plural = "percentage differences" if as_percentage else _standing_alone(facts.measure.plural)

    def texts(self, *values: float) -> list[str]:
        """An estimate and its limits on the linear predictor's scale, as they are reported."""
        if self._facts.measure.ratio:
            return self._numbers.ratios(*map(exp, values))
        return self._numbers.amounts(*values, decimals=self._shared_decimals.get(abs(values[0])))

    @cached_property
    def _shared_decimals(self) -> dict[float, int]:
        """By the size of the estimate. A category's differences, crude and adjusted, have one precision."""
        if self._facts.style.states_statistics:  # its estimates have two decimals throughout
            return {}
        categories: dict[tuple[str, str], list[list[float]]] = {}
        for effect in (effect for effect in self._facts.model.effects if effect.kind == "level"):
            for row in (effect, effect.crude):
                if row and row.estimate and (limits := self.interval(row)) and all(map(math.isfinite, limits)):
                    categories.setdefault((effect.outcome, effect.term), []).append([row.estimate, *limits])
        shared: dict[float, int] = {}
        for rows in categories.values():
            narrowest = min(upper - lower for _, lower, upper in rows) / 2
            largest = max(abs(value) for row in rows for value in row)
            decimals = self.as_the_means(amount_decimals(narrowest, largest), narrowest)
            if len(rows) > 1 and narrowest > largest / 1000 and decimals <= MOST_SHARED_DECIMALS and largest < 1e12:
                shared |= {abs(row[0]): decimals for row in rows}
        return shared

    def as_the_means(self, decimals: int, half_width: float) -> int:
        """A trial's differences have no more decimals than its means, if their intervals still show two figures."""
        facts = self._facts
        spread = facts.outcome.sd
        if facts.study.design != "trial" or not facts.of_means or self._logarithm or facts.several or not spread:
            return decimals
        return min(decimals, max(1 - magnitude(half_width), 1 - magnitude(spread), 1))

    def percentages(self, *values: float) -> list[float]:
        """Differences d in an outcome's logarithm to base b, as percentage differences: 100 (b^d - 1)."""
        assert self._logarithm
        return [100 * (exp(value * math.log(self._logarithm.base)) - 1) for value in values]

    def percent_texts(self, *values: float) -> list[str]:
        shares = [value / 100 for value in self.percentages(*values)]
        return self._numbers.percentages(*shares) if math.isfinite(shares[0]) else ["over 10³⁰⁰"]

    def interval(self, effect: Estimate) -> list[float]:
        """The interval that stands for an effect. A crude estimate is not resampled, and so may have none."""
        if not self.bootstrap:
            return limits_of(effect.lower, effect.upper)
        return bootstrap_limits(effect) if isinstance(effect, Effect | PeriodEffect) else []

    def too_extreme(self, *values: float) -> bool:
        """Whether any is beyond what a sentence can quote. An unbounded limit is not: it is 0 or infinity."""
        size = max((abs(value) for value in values if math.isfinite(value)), default=0.0)
        if self._logarithm:
            return size * math.log(self._logarithm.base) > LARGEST_STATED
        return self._facts.measure.ratio and size > LARGEST_STATED

    def cell(self, effect: Estimate | None, labelled: bool = False, *, percent: bool = False) -> Text:
        """With its interval, which for a sentence is `labelled`. `percent` applies to a logged outcome only."""
        if effect is None:
            return ""
        percent = percent and self._logarithm is not None
        if effect.status == "reference" and not (percent and effect.estimate is not None):
            return "1 (reference)" if self._facts.measure.ratio else "0 (reference)"
        if effect.estimate is None:
            return NOT_ESTIMABLE
        texts = (self.percent_texts if percent else self.texts)(effect.estimate, *self.interval(effect))
        if not labelled:
            return self._numbers.with_limits(texts)
        if self.too_extreme(effect.estimate):
            return TOO_EXTREME
        unit = "%" if percent else ""
        if self.too_extreme(*self.interval(effect)):
            return f"{texts[0]}{unit} ({self.ci} too wide to state)"
        return self._numbers.in_sentence(texts, self._facts.ci, unit, self.kind)

    def model_cell(self, effect: Estimate | None) -> Text:
        """With the model's own interval, which a shrunken estimate lacks."""
        if effect is None or effect.estimate is None or effect.status == "reference":
            return self.cell(effect)
        if self._facts.shrunk:
            return self.texts(effect.estimate, *self.interval(effect))[0]
        return self._numbers.with_limits(self.texts(effect.estimate, *limits_of(effect.lower, effect.upper)))

    def bootstrap_cell(self, effect: Effect | None) -> Text:
        if effect is None or effect.estimate is None:
            return ""
        limits = bootstrap_limits(effect)
        return self._numbers.between(self.texts(effect.estimate, *limits)[1:]) if limits else NOT_ESTIMABLE

    def in_sentence(self, effect: Estimate, labelled: bool = True) -> Text:
        """Only a sentence's first interval is `labelled`."""
        values = [] if effect.estimate is None else [effect.estimate, *self.interval(effect)]
        if values and (points := self._in_points(*values)):
            label, kind = (self._facts.ci, self.kind) if labelled else ("", "")
            return self._numbers.in_sentence(points, label, POINTS, kind)
        if self._unit and values and not self.too_extreme(*values):
            label, kind = (self._facts.ci, self.kind) if labelled else ("", "")
            return self._numbers.in_sentence(self.texts(*values), label, self._unit, kind)
        if self._logarithm and values and not self.too_extreme(*values):
            amount, *limits = self.percent_texts(*values)
            label, kind = (self._facts.ci, self.kind) if labelled else ("", "")
            signed = [f"{limit}%" if limit[-1].isdigit() else limit for limit in limits]
            return self._numbers.in_sentence([amount, *signed], label, "%", kind)
        if labelled or not values or self.too_extreme(*values):
            return self.cell(effect, labelled=True, percent=True)
        return self._numbers.in_sentence(self.texts(*values))

    def _in_points(self, *values: float) -> list[str]:
        """A linear probability model's difference, where the style tells it in percentage points; or nothing."""
        facts, decimals = self._facts, self._numbers.decimals
        if not facts.style.prefers_margins or facts.elasticity or not probability_of(facts):
            return []
        return replace(self._numbers, decimals=decimals and max(decimals - 2, 1)).percentages(*values)

    @property
    def _unit(self) -> str:
        """That of a difference in a single measured outcome."""
        facts = self._facts
        measured_once = facts.of_means and not (self._logarithm or facts.several or facts.elasticity)
        return facts.names.difference_unit(facts.outcome.outcome) if measured_once else ""

    def bare(self, effect: Estimate, *, with_unit: bool = False) -> str:
        """Without its interval, but rounded as beside it. Money has its sign even without its unit."""
        values = (known(effect.estimate), *self.interval(effect))
        if self.too_extreme(values[0]):
            return TOO_EXTREME
        if self._logarithm:
            return f"{self.percent_texts(*values)[0]}%"
        if points := self._in_points(*values):
            return measured(points[0], POINTS)
        return measured(self.texts(*values)[0], self._unit, bare=not with_unit)
