"""An outcome for which another family, or another way to write it, may suit better."""

from statreport.findings.finding import AlwaysNote, AlwaysWarning, Labels
from statreport.findings.remedies import other_family


class ProportionAsQuantity(AlwaysNote):
    code = "proportion-outcome"
    outcome: str
    events: str = "events"
    trials: str = "trials"
    """These two are as a formula would spell them."""

    def message(self, labels: Labels) -> str:
        return (
            f"The values of {labels.variable(self.outcome)} look like proportions. Linear regression ignores how many "
            "trials each rests on, and can predict beyond 0 and 1. If they are shares of events among trials, "
            f"write the outcome as cbind({self.events}, {self.trials} - {self.events}){other_family(labels)}."
        )


class CountAsQuantity(AlwaysNote):
    code = "count-outcome"
    outcome: str
    lowest: int
    highest: int

    def message(self, labels: Labels) -> str:
        return (
            f"The values of {labels.variable(self.outcome)} look like counts (whole numbers from {self.lowest:,} to "
            f"{self.highest:,}), and were modelled by linear regression. For ratios of means or rates, set "
            f'family = "poisson" or "negative-binomial"{other_family(labels)}; to confirm, set family = "linear".'
        )


class OrderUnused(AlwaysNote):
    code = "ordered-outcome"
    outcome: str
    fitted_as: str
    declared: bool

    def message(self, labels: Labels) -> str:
        order = "" if self.declared else ", and list the classes from lowest to highest in levels"
        return (
            f"The classes of {labels.variable(self.outcome)} {'have' if self.declared else 'seem to have'} an order, "
            f'but were not modelled as ordered classes. For one odds ratio of a higher class, set family = "ordinal"'
            f'{order}{other_family(labels)}; to confirm, set family = "{self.fitted_as}".'
        )


class TrialsAsFailures(AlwaysWarning):
    code = "trials-as-failures"
    events: str
    failures: str

    def message(self, labels: Labels) -> str:
        return (
            f"The second part of cbind() counts failures, but {self.failures} is named like a total, and is never "
            f"below {self.events}. If it counts all trials, every estimate is wrong: write "
            f"cbind({self.events}, {self.failures} - {self.events})."
        )


class OverdispersedTrials(AlwaysWarning):
    code = "overdispersed-trials"
    outcome: str
    dispersion: float

    def message(self, labels: Labels) -> str:
        return (
            f"The proportions varied between rows {self.dispersion:,.1f} times as much as they would if all "
            f"{labels.model.units} were independent (Pearson's dispersion), so the intervals are too narrow and the "
            "p-values too small. Leave out covariance, interval and penalty, since the default errors allow for that; "
            "or set cluster to a column that identifies each row, or the group that it comes from."
        )


class OverdispersedTrialsInGroups(OverdispersedTrials):
    def message(self, labels: Labels) -> str:
        return (
            f"Within groups, the proportions varied between rows {self.dispersion:,.1f} times as much as the model "
            "allows (Pearson's dispersion), so the intervals are too narrow and the p-values too small. Add a random "
            "intercept for a column that identifies each row."
        )
