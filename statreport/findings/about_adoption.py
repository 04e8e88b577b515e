"""A treatment that units take up, in a model with effects of units and periods."""

from typing import ClassVar, Literal

from statreport.errors import counted, listed
from statreport.findings.finding import AlwaysNote, AlwaysWarning, Labels, QuotesCells, harmed

Obstacle = Literal["unnamed", "interaction", "model", "dose", "order", "imputed", "size", "uncompared"]
REMEDIES: dict[Obstacle, str] = {
    "unnamed": 'For an estimate that avoids this, set exposure = "{term}".',
    "interaction": "For estimates that avoid this, take its interaction out of the formula, and use subgroups.",
    "model": "The estimate that avoids this needs a linear model without a penalty, instruments, random terms, a "
    "working correlation or a propensity score. Fit one, or compare one cohort with those not yet treated, by exclude.",
    "dose": "For an estimate that avoids this, derive a 0/1 column for any dose, and make that the exposure.",
    "order": "The estimate that avoids this needs the order of {period}. List its values in levels, earliest first.",
    "imputed": "The estimate that avoids this needs its recorded values. Leave out the rows that lack one, by exclude.",
    "size": "The estimate that avoids this takes 2,000 controls and levels beside the units'. Absorb fewer effects.",
    "uncompared": "No treated row can be predicted from the untreated ones. Take out any effect or control that "
    "only treated rows determine.",
}


class StaggeredAdoption(AlwaysWarning):
    code = "staggered-adoption"
    term: str = harmed()
    unit: str
    period: str
    dates: int
    obstacle: Obstacle

    def message(self, labels: Labels) -> str:
        return (
            f"Adoption was staggered: {labels.variable(self.term)} began at {self.dates:,} different times, depending "
            f"on {labels.variable(self.unit)}. With effects of {labels.variables([self.unit, self.period])}, early "
            "adopters serve as controls for later ones, so the coefficient is not safe: if the effect changes with "
            "time or differs between adopters, it is not the average, and can even have the wrong sign. "
            + REMEDIES[self.obstacle].format(term=self.term, period=self.period)
        )


class SupersededCoefficient(AlwaysNote):
    code = "superseded-coefficient"
    term: str

    def message(self, labels: Labels) -> str:
        return (
            f"Adoption of {labels.variable(self.term)} was staggered, so early adopters serve as controls for later "
            "ones, and its coefficient can be far from the average effect. Quote the imputation estimate, which the "
            "report leads with and the results store as adoption."
        )


class EarlierGaps(AlwaysWarning):
    code = "earlier-gaps"
    term: str = harmed()
    periods: int
    p_value: float

    def message(self, labels: Labels) -> str:
        return (
            f"In the {counted(self.periods, 'period')} before they took up {labels.variable(self.term)}, the adopters "
            f"already departed from their predicted course (p = {self.p_value:.2g}). Trends may not be parallel, or "
            "the change was anticipated. Add controls for what differed, or date the treatment from its announcement."
        )


class RegressionContrasts(AlwaysWarning):
    code = "regression-contrasts"
    name: str

    def message(self, labels: Labels) -> str:
        return (
            f"Contrasts of {labels.variable(self.name)} come from the regression, which is not safe under staggered "
            "adoption. Quote the imputation estimate instead, and use subgroups for parts of the sample."
        )


class NotKept(AlwaysNote):
    code = "not-kept"
    term: str
    unit: str
    switched: int
    changed: int

    def message(self, labels: Labels) -> str:
        return (
            f"Of the {counted(self.changed, 'unit')} ({self.unit}) in which {labels.variable(self.term)} changed, "
            f"{self.switched:,} switched back, so there is no event study. The coefficient assumes an effect that "
            "starts and stops with it. If the effect lasts, derive a column that stays 1 from the first treated period."
        )


class PeriodOrder(AlwaysNote):
    code = "period-order"
    period: str
    from_rows: bool

    def message(self, labels: Labels) -> str:
        told = "the event study takes it from the file's rows" if self.from_rows else "there is no event study"
        return (
            f"The values of {labels.variable(self.period)} do not show their order in time, so {told}. "
            f"List them, earliest first, as {self.period} = [...] under [levels]."
        )


class UncomparedPeriods(AlwaysNote):
    code = "no-untreated"
    term: str
    period: str
    periods: list[str]

    def message(self, labels: Labels) -> str:
        return (
            f"No unit was untreated where {labels.variable(self.period)} was {listed(self.periods, 8, 'or')}, so the "
            f"imputation estimate of {labels.variable(self.term)} leaves out those rows, and says nothing about them."
        )


class UnitsSetAside(QuotesCells, AlwaysNote):
    term: str
    count: int
    names: list[str]
    told: ClassVar[str]

    def message(self, labels: Labels) -> str:
        names = listed([*self.names, *["others"] * (self.count > len(self.names))], 10)
        who = f"{counted(self.count, 'unit')} ({self.column} {self.cell(names, labels)})".replace(" …", "")
        return self.told.format(who=who, term=labels.variable(self.term))


class AlwaysTreated(UnitsSetAside):
    code = "always-treated"
    told = "The imputation estimate of {term} leaves out {who}, always treated or treated when first seen."


class SwitchedBack(UnitsSetAside):
    code = "switched-back"
    told = (
        "After adopting {term}, {who} switched back. The imputation estimate leaves out the rows from then on, since "
        "an effect may last."
    )


class UndatedAdopters(UnitsSetAside):
    code = "undated-adoption"
    told = (
        "The start of {term} is not known for {who}, with no row in the period before the first treated one. Such "
        "units count in the average, but not in the event study."
    )
