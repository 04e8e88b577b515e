"""What the zeros of a count, and the models with a part for them, turn up."""

from statreport.errors import listed
from statreport.findings.finding import AlwaysNote, AlwaysWarning, Finding, Labels, harmed

CLOSE_RIVAL = 2.0
"""An optimum within so much log-likelihood of the best lies inside its intervals' level of doubt."""


class TooManyZeros(AlwaysNote):
    code = "excess-zeros"
    outcome: str
    observed: float
    expected: float
    poisson: bool

    def message(self, labels: Labels) -> str:
        first = ' Overdispersion alone can do that, so try "negative-binomial" first.' if self.poisson else ""
        return (
            f"There were {self.observed:,.0f} zeros in {labels.variable(self.outcome)}, where the model expects "
            f'{self.expected:,.0f}. To model them, set family = "hurdle", or "zero-inflated" if some '
            f"{labels.model.units} could never have had a count.{first}"
        )


class NoExcessZeros(AlwaysWarning):
    code = "no-excess-zeros"
    outcome: str

    def message(self, labels: Labels) -> str:
        return (
            f"The counts of {labels.variable(self.outcome)} had no more zeros than their count part accounts for, so "
            "the probability of an excess zero was estimated at 0 and the zero part has no coefficients. The rest is "
            'the fit of family = "negative-binomial", which says so more simply.'
        )


class PartAtItsLimit(Finding):
    code = "part-at-limit"
    outcome: str
    part: str
    """Either "count" or "zero"."""
    terms: list[str] = harmed()
    cases: int
    hurdle: bool

    def warns(self) -> bool:
        return True

    def message(self, labels: Labels) -> str:
        names = listed(map(labels.variable, self.terms)) or "the intercept"
        if self.part == "count":
            cause = f"no count was above {int(self.hurdle)}"
            remedy = "Merge the levels concerned with others, or remove the term"
        else:
            cause = f"the probability of {'any count' if self.hurdle else 'an excess zero'} was estimated at 0 or 1"
            remedy = "Name the terms that the zero part should keep in zero_part"
        return (
            f"The {self.part} part of the model of {labels.variable(self.outcome)} has no finite estimate for {names}, "
            f"because {cause} for {labels.units(self.cases)}. The other estimates are those at that limit. {remedy}."
        )


class PoissonCountPart(AlwaysNote):
    code = "poisson-limit"
    outcome: str

    def message(self, labels: Labels) -> str:
        return (
            f"Apart from their zeros, the counts of {labels.variable(self.outcome)} varied no more than a Poisson "
            "model allows, so theta is infinite and the count part is a Poisson model."
        )


class LogarithmicSeries(AlwaysNote):
    code = "theta-zero"
    outcome: str

    def message(self, labels: Labels) -> str:
        return (
            f"The positive counts of {labels.variable(self.outcome)} were so skewed that theta was estimated at 0, "
            "where the count part is a logarithmic series and has no finite intercept. Its ratios and the overall "
            "means are those at that limit."
        )


class SeveralOptima(Finding):
    code = "several-optima"
    outcome: str
    gap: float

    def warns(self) -> bool:
        return self.gap < CLOSE_RIVAL

    def message(self, labels: Labels) -> str:
        return (
            f"The likelihood of {labels.variable(self.outcome)} has more than one optimum. The highest that was found "
            f"is reported; the next is lower by {self.gap:,.2f} in log-likelihood, and explains the zeros otherwise. "
            'Fewer terms in zero_part, or family = "hurdle", leave less doubt.'
        )
