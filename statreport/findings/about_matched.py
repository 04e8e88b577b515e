"""About matched sets."""

from collections.abc import Sequence
from dataclasses import dataclass

from statreport.errors import counted
from statreport.findings.about_estimability import Lack
from statreport.findings.finding import AlwaysWarning, Finding, Labels, harmed
from statreport.findings.naming import CoefficientName
from statreport.findings.remedies import written_in


@dataclass(frozen=True)
class NoOverlap(Lack):
    pattern = "tell cases perfectly from the controls of their own set"


class UninformativeSets(Finding):
    code = "uninformative-sets"
    sets: int
    without_cases: int
    without_controls: int

    def warns(self) -> bool:
        return 2 * (self.without_cases + self.without_controls) > self.sets

    def message(self, labels: Labels) -> str:
        counts = {"case": self.without_cases, "control": self.without_controls}
        lacking = " and ".join(f"{count:,} had no {what}" for what, count in counts.items() if count)
        return (
            f"Of the {counted(self.sets, 'matched set')} that were analysed, {lacking}. Such a set carries no "
            f"information, so the estimates rest on the other {self.sets - sum(counts.values()):,}. Check whether "
            "missing values or exclusions broke up sets."
        )


class ConstantWithinSets(AlwaysWarning):
    code = "constant-within-sets"
    coefficients: Sequence[CoefficientName] = harmed()

    def message(self, labels: Labels) -> str:
        term = self.coefficients[0][0]
        return (
            f"Cases never differed from the controls of their own set in {labels.coefficients(self.coefficients, 4)}, "
            "so there is no estimate for it. The matching already controls for whatever is constant within sets. "
            f"Remove {term} from {written_in(term, labels)}, unless it is there for an interaction."
        )


class WeightsCountMembers(AlwaysWarning):
    code = "weights-within-sets"
    weights: str

    def message(self, labels: Labels) -> str:
        return (
            f"The frequency weights ({labels.variable(self.weights)}) are equal within every matched set. Each was "
            "read as a number of identical members of that one set. If it is a number of identical sets, the "
            "estimates are wrong: repeat each set in the file, with its own rows and its own identifier, and leave "
            "weights out."
        )
