"""The denominator of a rate, in words."""

import math
import re

from statreport.report.model_facts import ModelFacts
from statreport.report.words.display_names import SPANS_OF_TIME
from statreport.results.capabilities import Capability
from statreport.text.english import are_people, singular

IN_A_YEAR = {"person-days": 365.25, "person-weeks": 365.25 / 7, "person-months": 12.0}
ABOUT_A_YEAR = 0.98
"""So that 52 weeks count as one."""
_FOLLOWED = re.compile(r"follow|at risk|observ", re.IGNORECASE)


class PersonTime:
    """`units` is as in "person-years", and `per` as in "per 1,000 person-years", whose number is `factor`.

    Follow-up in days, weeks or months is told in years, if the longest lasted a year.
    """

    def __init__(self, facts: ModelFacts) -> None:
        self.units = _units(facts)
        self._in_one = 1.0
        year = IN_A_YEAR.get(self.units) if facts.offers(Capability.RISKS_BY_TIME) else None
        outcome = facts.outcome
        if year and (outcome.longest_follow_up or (outcome.time or 0) / facts.model.n) >= ABOUT_A_YEAR * year:
            self.units, self._in_one = "person-years", year
        if facts.offers(Capability.RISKS_BY_TIME) and self.units.startswith("person-"):
            self.units = _of_rows(facts, self.units.removeprefix("person-"))
        self.is_time = self.units.startswith("units of") or bool(SPANS_OF_TIME.search(self.units))
        rate = (outcome.rate or 0) * self._in_one
        # The round amount in which at least one event is expected. Rates are seldom given per 10.
        self.factor = 1 if not rate or rate >= 1 else int(10 ** max(math.ceil(-math.log10(rate)), 2))
        if facts.offers(Capability.RISKS_BY_TIME) and self.factor == 100 and self.amount(outcome.time or 0) >= 1000:
            self.factor = 1000  # as cohorts give theirs, if they have that much
        head, of, rest = self.units.partition(" of ")
        self.per = f"per {self.factor:,} {self.units}" if self.factor > 1 else f"per {head.removesuffix('s')}{of}{rest}"

    def amount(self, time: float) -> float:
        """A stored time, in `units`."""
        return time / self._in_one

    def rate(self, rate: float) -> float:
        """A stored rate, as it stands before `per`."""
        return rate * self._in_one * self.factor


def _of_rows(facts: ModelFacts, spans: str) -> str:
    """Rows that may be followed side by side, or are not of people, do not add up to person-time."""
    if facts.organs:
        return f"{singular(facts.organs.split()[-1])}-{spans}"
    unit = facts.results.study.get("unit")
    may_overlap = facts.has_repeats and not facts.outcome.in_intervals
    return f"{spans} of follow-up" if may_overlap or (unit and not are_people(unit)) else f"person-{spans}"


def _units(facts: ModelFacts) -> str:
    name = facts.outcome.time_name
    if name is None:
        return "units of the offset"
    if facts.offers(Capability.RISKS_BY_TIME):
        calendar = facts.model.time_to_event and facts.model.time_to_event.calendar
        unit = "days" if calendar else facts.names.time_unit(name)
        if SPANS_OF_TIME.fullmatch(unit):
            return unit if unit.lower().startswith("person") else f"person-{unit.lower()}"
        return unit or f"units of {facts.names.words(name)}"
    label, unit = facts.names.bare(name), facts.names.unit(name)
    spans, whose = facts.names.time_unit(name).lower(), facts.results.study.get("unit")
    is_followed = _FOLLOWED.search(label) or whose and are_people(whose)
    if is_followed and SPANS_OF_TIME.fullmatch(spans) and not spans.startswith("person"):
        # A person's counts follow one another, so that their times add up.
        return f"person-{spans}" if whose and are_people(whose) and not facts.organs else _of_rows(facts, spans)
    if unit:
        return unit
    if SPANS_OF_TIME.match(label) or name in facts.names.labels and label.endswith("s"):
        return label[0].lower() + label[1:] if label[1:2].islower() else label
    return f"units of {label}"
