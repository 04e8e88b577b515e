"""What the models of counts, rates and risk ratios turn up."""

import math

from statreport.errors import counted
from statreport.findings.about_assumptions import too_few_for
from statreport.findings.finding import AlwaysNote, Finding, Labels
from statreport.findings.remedies import other_family


class Overdispersed(Finding):
    code = "overdispersion"
    outcome: str
    dispersion: float
    robust: bool

    def warns(self) -> bool:
        return not self.robust

    def message(self, labels: Labels) -> str:
        start = (
            f"The counts of {labels.variable(self.outcome)} were overdispersed: their variance was about "
            f"{self.dispersion:,.1f} times that of a Poisson model."
        )
        if self.robust:
            other = "" if labels.model.absorbed else ', but family = "negative-binomial" may be more precise'
            return f"{start} The standard errors allow for that{other}."
        return (
            f"{start} The model's intervals are therefore too narrow, and its p-values too small. Set family = "
            f'"negative-binomial"{other_family(labels)}, or covariance = "jackknife".'
        )


class OverdispersedInGroups(Overdispersed):
    def message(self, labels: Labels) -> str:
        return (
            f"Within groups, the counts of {labels.variable(self.outcome)} varied about {self.dispersion:,.1f} times "
            "as much as a Poisson model allows. The intervals of what varies within groups are therefore too narrow, "
            'and its p-values too small. Set family = "negative-binomial".'
        )


class PoissonLimit(AlwaysNote):
    code = "poisson-limit"
    outcome: str

    def message(self, labels: Labels) -> str:
        return (
            f"The counts of {labels.variable(self.outcome)} varied no more than a Poisson model allows, so theta is "
            'infinite and the negative binomial model is the Poisson model. Setting family = "poisson" gives the same '
            "fit."
        )


class RisksAboveOne(AlwaysNote):
    code = "risk-above-one"
    outcome: str
    cases: int
    largest: float

    def message(self, labels: Labels) -> str:
        return (
            f"The fitted probability{labels.for_outcome(self.outcome)} was above 1 for {labels.units(self.cases)} "
            f"(up to {math.ceil(self.largest * 100) / 100:,.2f}), which modified Poisson regression does not rule out. "
            'The ratios cannot hold there. To predict for individuals, set family = "logit".'
        )


class FewCountedEvents(Finding):
    code = "few-events"
    outcome: str
    events: int
    parameters: int

    def warns(self) -> bool:
        return self.events < 5 * self.parameters

    def message(self, labels: Labels) -> str:
        ending = too_few_for(self.parameters, self.events, labels)
        return f"The model{labels.for_outcome(self.outcome)} rests on only {counted(self.events, 'event')} {ending}"
