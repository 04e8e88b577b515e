"""What an absolute effect is measured in: a probability, a rate or a mean."""

import math
from dataclasses import dataclass, replace
from functools import partial

from statreport.report.number_format import NOT_ESTIMABLE, NumberFormat
from statreport.report.outcomes.outcome_words import OutcomeWords
from statreport.report.outcomes.person_time import PersonTime
from statreport.report.outcomes.score_words import ScoreWords
from statreport.report.prose import capital
from statreport.report.stored_values import limits_of
from statreport.results.capabilities import Capability
from statreport.results.estimate_records import Risk, RiskContrast
from statreport.text.document import Text

RARE = 0.05
SECTION_TITLES = {"risk": "Absolute risks", "prevalence": "Prevalence"}
"""By the noun for a probability. Any other has its plural."""


@dataclass(frozen=True)
class AbsoluteScale:
    noun: str
    difference_name: str
    ratio_name: str
    title: str
    """The title of the section on absolute effects."""
    numbers: NumberFormat
    narrated: str
    """The `outcome` of the absolute effects that sentences tell."""
    averaging: str
    """How the rows' predictions become one standardised value."""
    factor: float = 1.0
    """From a stored value to a shown one."""
    unit: str = ""
    """It starts with the space, if any, that parts it from a number."""
    difference_unit: str = ""
    is_probability: bool = False

    def texts(self, *values: float) -> list[str]:
        if self.is_probability:
            return self.numbers.probabilities(*values)
        return [self.numbers.significant(self.factor * value) for value in values]

    def value_texts(self, row: Risk) -> list[str]:
        if row.risk is None:
            return [NOT_ESTIMABLE]
        return self.texts(row.risk, *(max(limit, 0.0) for limit in limits_of(row.risk_lower, row.risk_upper)))

    def difference_texts(self, row: RiskContrast) -> list[str]:
        if row.risk_difference is None:
            return [NOT_ESTIMABLE]
        values = [row.risk_difference, *limits_of(row.risk_difference_lower, row.risk_difference_upper)]
        if self.is_probability:
            return self.numbers.percentages(*values)
        return self.numbers.amounts(*(self.factor * value for value in values))

    def ratio_texts(self, row: RiskContrast) -> list[str]:
        ratio = math.inf if row.risk and row.reference_risk == 0 else row.risk_ratio
        if ratio is None:
            return [NOT_ESTIMABLE]
        limits = limits_of(row.risk_ratio_lower, row.risk_ratio_upper)
        return self.numbers.ratios(ratio, *(max(limit, 0.0) for limit in limits))

    def cell(self, row: Risk) -> Text:
        return self.numbers.with_limits(self.value_texts(row))

    def difference_cell(self, row: RiskContrast) -> Text:
        return self.numbers.with_limits(self.difference_texts(row))

    def titles(self) -> list[str]:
        """The titles of the columns of values, differences and ratios."""
        separator = ", " if self.is_probability else " "
        pairs = [(self.noun, self.unit), (self.difference_name, self.difference_unit), (self.ratio_name, "")]
        return [capital(f"{name}{separator}{unit.strip()}" if unit else name) for name, unit in pairs]


def scale_of(wording: OutcomeWords) -> AbsoluteScale:
    facts, risk = wording.facts, wording.risk
    score = ScoreWords(facts)
    averaging = f"averaging the predictions over {score.population if score else f'the {facts.unit} in the sample'}"
    scale = partial(AbsoluteScale, numbers=facts.numbers, narrated=facts.outcome.outcome, averaging=averaging)
    if facts.offers(Capability.COUNTS):
        if facts.outcome.time is None:
            return scale("mean", "difference in means", "ratio of means", "Predicted means")
        time = PersonTime(facts)
        rates = scale("rate", "rate difference", "rate ratio", "Rates", factor=time.factor, unit=f" {time.per}")
        averaging = f"dividing the expected number of events by the total number of {time.units}"
        return replace(rates, averaging=averaging, difference_unit=rates.unit)
    scale = partial(scale, factor=100, unit="%", difference_unit=" percentage points", is_probability=True)
    if facts.offers(Capability.THRESHOLDS):
        # The highest class is told, unless it is too rare to show the size of an effect.
        shares = dict(zip(facts.outcome.classes, facts.outcome.shares, strict=True))
        lowest, highest = facts.classes[0], facts.classes[-1]
        told = lowest if shares[highest] < RARE <= shares[lowest] else highest
        return scale(
            f"probability of {wording.class_words(told)}", "difference", "ratio", "Probabilities", narrated=told
        )
    title = "Probabilities"
    if facts.offers(Capability.RISKS_BY_TIME):
        title = capital(wording.risks) if wording.is_welcome else f"Absolute {wording.risks}"
    elif facts.offers(Capability.EVENT_PROBABILITY) and facts.model.marginal:
        title = SECTION_TITLES.get(risk, capital(wording.risks))
    if risk == "probability" and facts.is_clinical_trial:
        return scale(risk, "risk difference", "risk ratio", title)
    difference = "difference in probability" if wording.is_welcome and risk == "probability" else f"{risk} difference"
    return scale(risk, difference, f"{risk} ratio", title)
