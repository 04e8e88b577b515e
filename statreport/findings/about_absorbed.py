"""What absorbing effects costs, and what it leaves in doubt."""

from collections.abc import Sequence

from statreport.errors import counted
from statreport.findings.finding import AlwaysNote, AlwaysWarning, Finding, Labels, harmed
from statreport.findings.naming import CoefficientName
from statreport.findings.remedies import from_where_written, setting, written_in
from statreport.study.options import DEFAULT_REPLICATES


def _clustered(labels: Labels) -> str:
    """The setting that clusters by the first absorbed effect, which is usually the unit that was followed."""
    return setting("cluster", labels.model.absorbed[0]) if labels.model.absorbed else "cluster"


class Singletons(Finding):
    code = "singletons"
    effects: Sequence[str]
    left_out: int
    eligible: int

    def warns(self) -> bool:
        return self.left_out > 0.2 * self.eligible

    def message(self, labels: Labels) -> str:
        return (
            f"{self.left_out:,} of {labels.rows(self.eligible)} {'was' if self.left_out == 1 else 'were'} left out as "
            f"singletons: alone in a level of {labels.variables(self.effects, last='or')}, at first or once other "
            "singletons were gone. Its fixed effect fits a singleton exactly, so the estimates describe the levels "
            "that were seen more than once."
        )


class ZeroLevels(AlwaysNote):
    code = "zero-levels"
    outcome: str
    effect: str
    levels: int

    def message(self, labels: Labels) -> str:
        return (
            f"In {counted(self.levels, 'level')} of {labels.variable(self.effect)}, {labels.variable(self.outcome)} "
            "was always zero. Such a level has no finite fixed effect and says nothing of the predictors, so its rows "
            "were left out. That changes no coefficient."
        )


class SeparatedByEffects(AlwaysNote):
    code = "separated-by-effects"
    outcome: str
    effects: Sequence[str]
    rows: int

    def message(self, labels: Labels) -> str:
        return (
            f"The fixed effects of {labels.variables(self.effects)} separate {labels.rows(self.rows)} in which "
            f"{labels.variable(self.outcome)} is zero: their fitted means tend to zero, and some effects are infinite. "
            "Those rows say nothing of the predictors, whose coefficients are the limiting ones."
        )


class AbsorbedPredictor(Finding):
    code = "absorbed-predictor"
    coefficients: Sequence[CoefficientName] = harmed()
    whole: bool
    """Whether those are all of their term's."""
    effects: Sequence[str]
    partners: Sequence[str] = harmed()
    """The other terms that it takes to determine them."""
    interacts: bool

    def warns(self) -> bool:
        return bool(self.partners) or not self.interacts

    def message(self, labels: Labels) -> str:
        term = self.coefficients[0][0]
        subject = labels.variable(term) if self.whole else labels.coefficients(self.coefficients, 4)
        effects = f"fixed effects of {labels.variables(self.effects)}"
        if self.partners:
            return (
                f"The values of {subject} are determined by {labels.variables(self.partners)} together with the "
                f"{effects}, so their separate coefficients are not estimable. Remove "
                f"{from_where_written([term, *self.partners], labels)}."
            )
        remedy = f"Remove {term} from {written_in(term, labels)}; or to estimate it, absorb fewer effects."
        if self.interacts:
            remedy = "Its interaction is still estimated."
        return (
            f"All the variation in {subject} is absorbed by the {effects}, so its own coefficient is not estimable, "
            f"though the other estimates are adjusted for it. {remedy}"
        )


class UnclusteredEffects(AlwaysNote):
    code = "absorbed-unclustered"
    effect: str

    def message(self, labels: Labels) -> str:
        return (
            f"The standard errors take {labels.model.units} in the same level of {labels.variable(self.effect)} to be "
            "independent, once its fixed effect is removed. Measurements that follow each other in time rarely are, "
            f"and the intervals are then too narrow. To allow for that, set {_clustered(labels)}."
        )


class ClusteredByEffect(AlwaysNote):
    code = "clustered-by-effect"
    effect: str

    def message(self, labels: Labels) -> str:
        return (
            f"The standard errors were clustered by {labels.variable(self.effect)}, because rows that share a fixed "
            "effect are rarely independent. Set cluster to use another column, or if the rows are independent, "
            'covariance = "jackknife".'
        )


class ManyEffects(Finding):
    parameters: int
    cases: int

    def size(self, labels: Labels) -> str:
        return f"{counted(self.parameters, 'parameter')} for {labels.units(self.cases)}"


class UncorrectedErrors(ManyEffects, AlwaysWarning):
    code = "absorbed-robust"

    def message(self, labels: Labels) -> str:
        return (
            f"The fixed effects take {self.size(labels)}. HC0 standard errors do not allow for that, so they are too "
            f'small. Set covariance = "hc1", or {_clustered(labels)}.'
        )


class ThinResamples(ManyEffects):
    code = "absorbed-bootstrap"
    ran: bool

    def warns(self) -> bool:
        return self.ran

    def message(self, labels: Labels) -> str:
        result = "the bootstrap intervals are unreliable" if self.ran else "the default bootstrap was left out"
        return (
            f"The fixed effects take {self.size(labels)}. Resampling breaks up such small levels, so {result}. To "
            f"resample whole levels, set {_clustered(labels)}."
        )


class SlowResamples(AlwaysNote):
    code = "bootstrap-skipped"
    effects: Sequence[str]

    def message(self, labels: Labels) -> str:
        return (
            f"Each resample needs the fixed effects of {labels.variables(self.effects)} fitted afresh, so the "
            f"default bootstrap was left out to save time. Set bootstrap = {DEFAULT_REPLICATES} to run it."
        )


class AbsorbedNotCompared(AlwaysNote):
    code = "not-compared"

    def message(self, labels: Labels) -> str:
        return (
            "The models were not ranked: cross-validation is not offered with absorbed effects, since a held-out "
            "level has no effect to predict with."
        )
