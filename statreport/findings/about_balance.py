"""What a propensity score left undone."""

from statreport.errors import listed
from statreport.findings.finding import AlwaysWarning, Labels


class Imbalance(AlwaysWarning):
    code = "imbalance"
    terms: list[str]
    largest: float
    matched: bool

    def message(self, labels: Labels) -> str:
        other = '; or use estimand = "overlap", which balances the mean of every term'
        return (
            f"After {'matching' if self.matched else 'weighting'}, the groups still differ in "
            f"{listed(map(labels.variable, self.terms))}, by a standardised difference of up to {self.largest:.2f}. "
            f"Add curves or interactions to propensity, or adjust in the formula too{other}"
            f"{', in place of matching' * self.matched}."
        )


class ExtremeWeights(AlwaysWarning):
    code = "extreme-weights"
    term: str
    level: str
    share: float
    """Of its group's weight, that the heaviest row has."""

    def message(self, labels: Labels) -> str:
        return (
            f"One row has {self.share:.0%} of the propensity weight where {self.term} = {self.level}, so the estimate "
            'leans on it and the interval may be too narrow. Consider estimand = "overlap", whose weights are bounded.'
        )
