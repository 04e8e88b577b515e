"""The figure that a briefing follows, and its values, in everyday words."""

import math
import re
from dataclasses import dataclass
from functools import cached_property

from statreport.errors import StatReportError
from statreport.report.digits import fixed, magnitude, significant
from statreport.report.model_view import ModelView
from statreport.report.words.condition_words import condition
from statreport.results.briefing_records import Briefing, Gap
from statreport.results.capabilities import Capability
from statreport.results.record import Value
from statreport.text.english import in_quotes, is_plural, is_quoted, singular
from statreport.text.label_units import CURRENCIES, split_multiple

DEED = re.compile(
    r"(left|bought|made|paid|churned|defaulted|purchased|cancell?ed|converted|clicked|renewed|responded|subscribed|"
    r"resigned|signed)( (an?|the|their|on|in|to|up|within|again|early|late)\b[^?:]*)?",
    re.IGNORECASE,
)
"""A label that says what a customer or an employee did."""
EVENT_NOUN = re.compile(
    r"default|churn|fraud|attrition|conversion|cancellation|renewal|response|purchase|claim|failure|success|dropout|"
    r"spam|turnover|retention|adoption|completion|approval|rejection|refund|complaint|defect|error|delinquency|"
    r"bankruptcy|graduation|(re)?admission|infection|relapse|recurrence|mortality|survival",
    re.IGNORECASE,
)
"""A label that can stand before "rate"."""
YES_AND_NO = ("where this applies", "for the rest")
"""Grammatical after any label."""


@dataclass(frozen=True)
class EverydayWords:
    view: ModelView
    briefing: Briefing

    @property
    def is_share(self) -> bool:
        return self.view.offers(Capability.RISKS, Capability.CLASS_PROBABILITIES)

    @property
    def is_rate(self) -> bool:
        return self.view.offers(Capability.RATES) and not self.is_share

    @property
    def unit(self) -> str:
        return "cases" if self.view.unit == "observations" else self.view.unit

    def counted(self, count: int) -> str:
        return f"{count:,} {singular(self.unit) if count == 1 else self.unit}"

    @property
    def outcome(self) -> str:
        return self.view.wording.unlogged if self.view.logarithm else self.view.wording.bare_topic

    @property
    def by_time(self) -> str:
        return self.view.wording.by_time(self.briefing.time)

    @property
    def classes(self) -> str:
        """Those that count, inside a sentence."""
        first, *higher = self.briefing.classes
        return self.view.names.level_words(self.view.outcome.outcome, first) + " or above" * bool(higher)

    @cached_property
    def event(self) -> str:
        """What follows "those" for the cases that count: "who left", "with a claim" or "whose rating was high"."""
        names, outcome = self.view.names, self.view.outcome
        subject = self.outcome.removeprefix("the ")
        if self.briefing.classes:
            return f"whose {subject} was {self.classes}"
        if outcome.event is None or outcome.trials:
            return f"with {self.view.wording.words()}"
        answer = names.answer(outcome.outcome, outcome.event)
        if answer and outcome.outcome not in names.phrases and DEED.fullmatch(label := names.bare(outcome.outcome)):
            return f"who {label[0].lower()}{label[1:]}"
        if answer is None and DEED.fullmatch(label := names.level(outcome.outcome, outcome.event)):
            return f"who {label[0].lower()}{label[1:]}"
        members = names.natural_members(outcome.outcome, outcome.event) or ""
        if relative := re.fullmatch(rf"(?:those|{re.escape(self.view.unit)}) ((?:who|whose|with|without) .+)", members):
            return relative[1]
        if answer is None and is_quoted(self.view.wording.words()) and not is_quoted(subject):
            return f"marked {in_quotes(names.level(outcome.outcome, outcome.event))}"
        return f"{'marked' if is_quoted(self.view.wording.words()) else 'with'} {self.view.wording.words()}"

    @property
    def event_noun(self) -> str | None:
        """As "default", where the event's label is such a word."""
        names, outcome = self.view.names, self.view.outcome
        if self.briefing.classes or outcome.event is None or outcome.trials or not self.is_share:
            return None
        is_yes = names.answer(outcome.outcome, outcome.event)
        label = names.bare(outcome.outcome) if is_yes else names.level(outcome.outcome, outcome.event)
        return label.lower() if EVENT_NOUN.fullmatch(label) else None

    @property
    def figure(self) -> str:
        """What every value is, inside a sentence."""
        wording = self.view.wording
        if self.is_rate:
            return f"rate of {self.outcome}"
        if self.view.offers(Capability.COUNTS) and not self.is_share and is_plural(self.outcome):
            return f"average number of {self.outcome}"
        if not self.is_share:
            said = wording.mean_of(self._measured, "typical" if self.view.logarithm else "average")
            return re.sub("^typical of ", "typical value of ", said)
        if self.event_noun:
            return f"{self.event_noun} rate{self.by_time}"
        if self.event == f"with {wording.words()}":
            return f"rate of {wording.words()}{self.by_time}"
        return f"share {self.event}{self.by_time}"

    @property
    def forecast(self) -> str:
        """What cases are ranked by."""
        if self.is_share:
            return f"predicted chance of {self.event_noun or f'being among those {self.event}'}"
        return f"predicted {self.figure if self.is_rate else self.outcome.removeprefix('the ')}"

    @property
    def events(self) -> int | None:
        """The count behind the overall share, where that share is simply a count over a total."""
        counts, overall = self.view.outcome.counts or [], self.briefing.overall
        if not self.is_share or len(counts) != 2 or sum(counts) != overall.n or overall.value is None:
            return None
        return counts[1] if math.isclose(counts[1] / overall.n, overall.value) else None

    @property
    def _measured(self) -> str:
        return self.view.logarithm.of if self.view.logarithm else self.view.outcome.outcome

    @cached_property
    def _per(self) -> int:
        """A rate's denominator: 1, or the least power of ten from 100 that gives it a whole part."""
        power = min(-magnitude(self.briefing.overall.value or 1), 9)
        return 10 ** max(power, 2) if self.is_rate and power > 0 else 1

    @property
    def time_watched(self) -> str:
        """What a rate's denominator counts, in the plural."""
        name = self.view.outcome.time_name
        words = self.view.names.words(name or "time")
        return self.view.names.time_unit(name) or (words if is_plural(words) else f"units of {words}")

    @property
    def per(self) -> str:
        if not self.is_rate:
            return ""
        one = singular(self.time_watched)
        return f" per {one}" if self._per == 1 else f" per {self._per:,} {self.time_watched}"

    def scaled(self, value: float) -> float:
        if self.view.logarithm:
            return float(self.view.logarithm.base**value)
        return value * (100 if self.is_share else self._per)

    def values(self, *values: float, with_unit: bool = True) -> list[str]:
        """To one precision, with a further digit where they are close."""
        scaled = [self.scaled(value) for value in values]
        largest, gap = max(map(abs, scaled)), max(scaled) - min(scaled)
        decimals = max(
            (0 if largest >= 5 or not largest else 1 - magnitude(largest)) if self.is_share else 2 - magnitude(largest),
            0,
        )
        decimals += 0 < gap < 3 * 10.0**-decimals
        texts = [fixed(value, decimals) if decimals < 8 else significant(value) for value in scaled]
        if self.is_share:
            return [_percent(value, text, decimals) for value, text in zip(scaled, texts, strict=True)]
        measured = with_unit and self.view.of_means
        return [self.amount(text, self._measured) for text in texts] if measured else texts

    def _money(self, text: str, name: str) -> str | None:
        """As "$22,500", where the label's unit is "$1,000"."""
        multiple, unit = split_multiple(self.view.names.unit(name))
        label = self.view.names.variable(name)
        signs = (sign for sign, word in CURRENCIES.items() if unit in (sign, word))
        sign = next((sign for sign in signs if unit != "pounds" or sign in label), None)  # which may be a weight
        if not sign or not (number := re.fullmatch(r"(−?)([\d,]+(?:\.(\d+))?)", text)):
            return None
        decimals = max(len(number[3] or "") - magnitude(multiple), 0)
        size = float(number[2].replace(",", "")) * multiple
        return f"{number[1]}{sign}{size:,.{2 if decimals == 1 else decimals}f}"

    def amount(self, text: str, name: str) -> str:
        return self._money(text, name) or self.view.names.with_unit(text, name)

    def difference(self, value: float, with_unit: bool = True) -> str:
        """Its size alone: a sentence has the direction."""
        if self.view.logarithm:
            return f"{_two_figures(100 * (self.scaled(value) - 1))}%"
        if self.view.of_means and (money := self._money(_two_figures(value), self._measured)):
            return money
        unit = self.view.names.difference_unit(self._measured) if self.view.of_means else self.per
        unit = " percentage points" if self.is_share else unit
        return _two_figures(self.scaled(value)) + unit * with_unit

    def likely_range(self, lower: float, upper: float) -> str:
        """Of a difference."""
        near, far = sorted((lower, upper), key=abs)
        said = f"{self.difference(near, False)} to {self.difference(far)} {'higher' if upper > 0 else 'lower'}"
        if lower < 0 < upper:
            said = f"{self.difference(lower)} lower to {self.difference(upper, False)} higher"
        return said.replace("percentage points", "points") if self.is_share else said

    def rule(self, term: str, value: Value) -> str | None:
        """In words, where a term is a comparison that the author did not name."""
        names = self.view.names
        if value not in ("True", "False") or term in self.view.results.labels or not re.search("[<>]|[=!]=", term):
            return None
        try:
            return condition(names, term if value == "True" else f"not ({term})")
        except StatReportError:  # it was a column's name
            return None

    def places(self, term: str, values: list[Value], is_number: bool = False, named: bool = False) -> list[str]:
        """Where each of some figures holds. Unless the variable has been `named`, the first names it."""
        names = self.view.names
        if all(rules := [self.rule(term, value) for value in values]):
            return [f"where {rule}" for rule in rules]
        if is_number:
            amounts = [self.amount(names.level(term, value), term) for value in values]
            if named:
                return [f"at {amount}" for amount in amounts]
        elif named and {names.answer(term, value) for value in values} == {True, False}:
            yes, no = (f"with {names.words(term)}", "without") if names.is_condition(term) else YES_AND_NO
            return [yes if names.answer(term, value) else no for value in values]
        elif named:
            members = [names.natural_members(term, value) for value in values]
            needless = re.compile(rf"\b(group|category|{re.escape(names.bare(term))})\b", re.IGNORECASE)
            if not all(who and not needless.search(who) for who in members):
                levels = [names.level(term, value) for value in values]
                return [f"for {in_quotes(level) if level[:1].isalpha() else level}" for level in levels]
        return names.places(term, values)

    def against(self, gap: Gap, places: list[str]) -> str:
        first, second = self.values(gap.at_value, gap.at_against)
        return f"{first} {places[0]}, against {second} {places[1]}"


def _percent(value: float, text: str, decimals: int) -> str:
    """None reads 0 or 100 unless it is."""
    least = 10.0**-decimals
    if 0 < value <= least / 2:
        return f"under {fixed(least, decimals)}%"
    return f"over {fixed(100 - least, decimals)}%" if 100 - least / 2 <= value < 100 - 1e-9 else f"{text}%"


def _two_figures(value: float) -> str:
    return fixed(abs(value), min(max(1 - magnitude(value), 0), 12))
