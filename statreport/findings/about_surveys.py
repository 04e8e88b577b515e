"""What a survey's design cannot support."""

from collections.abc import Sequence

from statreport.errors import counted, listed
from statreport.findings.finding import AlwaysWarning, Finding, Labels, harmed
from statreport.findings.remedies import MERGE_LEVELS
from statreport.limits import FEWEST_NAMED_ROWS

FEWEST_RELIABLE_DEGREES = 8


def degrees_of_freedom(count: int) -> str:
    return f"{counted(count, 'degree')} of freedom"


class LonelyUnits(AlwaysWarning):
    code = "lonely-unit"
    strata: str
    lonely: Sequence[str]
    unnamed: int
    """How many more there are, too small to name."""

    def message(self, labels: Labels) -> str:
        names = listed((labels.level(self.strata, level) for level in self.lonely), 5)
        if self.unnamed:
            small = f"{self.unnamed:,} of under {FEWEST_NAMED_ROWS} rows, which keep_levels = true would name"
            names = f"{names}; and {small}" if names else small
        count = len(self.lonely) + self.unnamed
        which = "one stratum" if count == 1 else f"each of {count:,} strata"
        return (
            f"There is only one sampling unit in {which} of {labels.variable(self.strata)} ({names}). One unit cannot "
            "show how its stratum varies, so it was compared with the mean of all units, which tends to overstate the "
            "errors. If rows were deleted from the file, restore them and use exclude; otherwise merge such a stratum "
            "with a similar one."
        )


class FewDesignDegrees(Finding):
    code = "few-design-degrees"
    units: int
    strata: int

    def warns(self) -> bool:
        return self.units - self.strata < FEWEST_RELIABLE_DEGREES

    def message(self, labels: Labels) -> str:
        strata = "one stratum" if self.strata == 1 else f"{self.strata:,} strata"
        return (
            f"The data came from {self.units:,} primary sampling units in {strata}, so the standard errors rest "
            f"on {degrees_of_freedom(self.units - self.strata)}. The intervals allow for that, but are approximate "
            "and may still be somewhat too narrow. Where a survey has further rounds, combining them adds units."
        )


class NoSurveyTest(AlwaysWarning):
    code = "no-survey-test"
    degrees: int
    terms: Sequence[str] = harmed()
    outcome: str | None
    """Named where there are several."""

    def message(self, labels: Labels) -> str:
        return (
            f"There is no overall test of {labels.variables(self.terms, 5, 'or')}{labels.for_outcome(self.outcome)}. "
            f"The survey's design has {degrees_of_freedom(self.degrees)}, and cannot test more coefficients than that "
            f"at once. Use a simpler term, or {MERGE_LEVELS}."
        )
