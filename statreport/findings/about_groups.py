"""About the groups of a mixed model."""

from collections.abc import Sequence

from statreport.errors import listed
from statreport.findings.finding import AlwaysNote, AlwaysWarning, Labels


class RoughApproximation(AlwaysWarning):
    code = "rough-approximation"
    outcome: str

    def message(self, labels: Labels) -> str:
        return (
            f"The groups differ widely in {labels.variable(self.outcome)}, and each has too few rows to show its own "
            "effects. Laplace's approximation is then poor, and the estimates may be far too large. Keep one random "
            "intercept, whose likelihood is exact; or remove the random terms and set cluster."
        )


class SingularFit(AlwaysNote):
    code = "singular-fit"
    outcome: str
    group: str
    constant: Sequence[str]
    """The effects whose variance is zero. Without any, some effects are perfectly correlated."""

    def message(self, labels: Labels) -> str:
        effects = listed("the intercept" if name == "Intercept" else f"the slope of {name}" for name in self.constant)
        fault = f"The variance of {effects} between groups of {self.group} is estimated as zero"
        remedy = "Keep the term if the design calls for it."
        if not self.constant:
            fault = f"The random effects of {self.group} are estimated to be perfectly correlated"
            remedy = 'For a simpler model, drop a random slope, or write "||" for "|" to leave out the correlations.'
        return (
            f"{fault}, for {labels.variable(self.outcome)}. The fit is valid, and no failure to converge: the data are "
            f"too few to show more variation. {remedy}"
        )
