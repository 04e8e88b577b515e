"""What went wrong in resamples, and how far their limits can be trusted."""

from collections.abc import Sequence
from dataclasses import dataclass

from statreport.errors import counted, listed
from statreport.findings.about_estimability import Lack
from statreport.findings.finding import AlwaysNote, Finding, Labels, harmed
from statreport.findings.naming import Cell, CoefficientName
from statreport.findings.remedies import MERGE_LEVELS, setting
from statreport.limits import REPLICATES
from statreport.study.options import DEFAULT_REPLICATES


@dataclass(frozen=True)
class ResampleGap:
    """Rows that a resample can miss: those of a class, of a cell, or with `lack`, of some outcome within a cell."""

    cell: Cell
    lack: Lack | None = None

    def words(self, outcome: str, labels: Labels) -> str:
        if self.lack:
            return f"{self.lack.words(outcome, labels)} {labels.among(self.cell)}"
        if outcome in self.cell:
            return f"no {labels.of_class(outcome, self.cell[outcome], None)}"
        return f"no {labels.model.units} {labels.conditions(self.cell)}"


@dataclass(frozen=True, kw_only=True)
class Causes:
    gaps: Sequence[tuple[ResampleGap, int]]
    """With the resamples that have each, the commonest first."""
    unexplained: int
    affected: Sequence[CoefficientName]
    """In the resamples that no gap explains."""

    def words(self, outcome: str, labels: Labels) -> str:
        named = [f"{count:,} had {gap.words(outcome, labels)}" for gap, count in self.gaps]
        if self.unexplained:
            affected = labels.coefficients(self.affected, 4) or f"the {labels.words.predictor}s"
            named.append(f"in {self.unexplained:,} the cause lay in the values of {affected}")
        return listed(named, 4)


class TroubledResamples(Finding):
    outcome: str
    several_outcomes: bool
    count: int
    replicates: int
    mergeable: bool = True
    """Whether a variable to blame has more than two levels."""
    terms: Sequence[str] = harmed(default=())
    """Those whose limits suffer, where that is known."""

    def share(self, labels: Labels) -> str:
        of = labels.for_outcome(self.outcome)
        return f"{self.count:,} of {self.replicates:,} bootstrap resamples{of} ({self.count / self.replicates:.1%})"


class SeparatedResamples(TroubledResamples):
    code = "bootstrap-separation"
    causes: Causes | None
    """None if the data themselves are separated."""
    unbounded: bool
    penalty: str

    def warns(self) -> bool:
        return self.unbounded

    def message(self, labels: Labels) -> str:
        why = f": {self.causes.words(self.outcome, labels)}" if self.causes else ", as did the data themselves"
        result = ", which leaves the limits finite" if self.causes else ""
        if self.unbounded:
            result = f", which makes a limit unbounded for {labels.variables(self.terms, 4) or 'some estimates'}"
        remedies = [MERGE_LEVELS] if self.mergeable else []
        remedies += [f"set {setting('penalty', self.penalty)}"] if self.penalty in labels.model.penalties else []
        advice = f" To avoid this, {', or '.join(remedies)}." if remedies else ""
        return (
            f"{self.share(labels)} showed separation{why}. Their diverging coefficients count as infinite{result}, "
            f"and they were left out of the correction for optimism.{advice}"
        )


class LackingResamples(TroubledResamples):
    code = "bootstrap-missing"
    causes: Causes

    def warns(self) -> bool:
        return self.count / self.replicates > 0.05

    def message(self, labels: Labels) -> str:
        advice = f" To avoid this, {MERGE_LEVELS}." if self.mergeable else ""
        return (
            f"{self.share(labels)} could not estimate every coefficient: {self.causes.words(self.outcome, labels)}. "
            f"The limits of those coefficients rest on the other resamples, and may be too narrow.{advice}"
        )


class FailedResamples(TroubledResamples):
    code = "bootstrap-failed"

    def warns(self) -> bool:
        return self.count / self.replicates > 0.01

    def message(self, labels: Labels) -> str:
        return (
            f"{self.share(labels)} did not converge, and the limits rest on the others. Use fewer "
            f"{labels.words.predictor}s, or a stronger penalty."
        )


class MonteCarloDoubt(AlwaysNote):
    code = "monte-carlo"
    effects: Sequence[tuple[str, str | None, str | None]]
    """Each one's term, level and, where there are several, equation."""
    ratio: bool
    replicates: int
    indirect: bool = False

    def message(self, labels: Labels) -> str:
        named = labels.coefficients([(term, level) for term, level, _ in self.effects], 5)
        named = f"the indirect effect of {named}" if self.indirect else named
        equations = dict.fromkeys(equation for _, _, equation in self.effects if equation)
        where = f", for {labels.variables(equations, 5)}," if equations else ""
        enough = min(max(5 * self.replicates, DEFAULT_REPLICATES), REPLICATES)
        return (
            f"A bootstrap limit of {named}{where} is within Monte Carlo error of {1 if self.ratio else 0}, so with "
            f"another seed it could fall on the other side. For steadier limits, set bootstrap = {enough}."
        )


class FewResamples(Finding):
    code = "few-resamples"
    replicates: int
    confidence: float

    def warns(self) -> bool:
        return self.replicates * (1 - self.confidence) / 2 < 1

    def message(self, labels: Labels) -> str:
        return (
            f"With only {self.replicates:,} resamples, the bootstrap's {self.confidence * 100:g}% limits rest on its "
            f"most extreme few. Use bootstrap = {DEFAULT_REPLICATES} or more for a publication."
        )


class BootstrapSkipped(AlwaysNote):
    code = "bootstrap-skipped"
    rows: int
    coefficients: int

    def message(self, labels: Labels) -> str:
        return (
            f"With {labels.rows(self.rows)} and {counted(self.coefficients, 'coefficient')}, the default bootstrap was "
            f"left out, since it would be slow for this model. Set bootstrap = {DEFAULT_REPLICATES} to run it."
        )


class AlwaysSeparated(Finding):
    code = "bootstrap-separated-data"
    terms: Sequence[str] = harmed()
    shrunk: bool

    def warns(self) -> bool:
        return self.shrunk

    def message(self, labels: Labels) -> str:
        return (
            f"There are no bootstrap limits for the separated coefficients of {labels.variables(self.terms, 5)}. No "
            "resample holds an outcome that the data lack, so those limits would be far too narrow."
            + (" The size of those estimates is set by the penalty, not by the data." if self.shrunk else "")
        )


class FewRowsOfCounts(AlwaysNote):
    code = "bootstrap-skipped"
    rows: int

    def message(self, labels: Labels) -> str:
        return (
            f"The default bootstrap was left out, since it would resample only {labels.rows(self.rows)}, however many "
            "events they count."
        )


class OwnIntervalsSuffice(AlwaysNote):
    code = "bootstrap-skipped"

    def message(self, labels: Labels) -> str:
        return (
            "The default bootstrap was left out: this mixed model is slow to refit, and its own intervals allow for "
            f"the number of groups. Set bootstrap = {DEFAULT_REPLICATES} to run it."
        )


class NothingToResample(AlwaysNote):
    code = "bootstrap-skipped"

    def message(self, labels: Labels) -> str:
        return "The default bootstrap was left out, since no coefficient has a finite estimate to give limits to."


class BootstrapReduced(AlwaysNote):
    code = "bootstrap-reduced"
    rows: int
    coefficients: int
    replicates: int

    def message(self, labels: Labels) -> str:
        return (
            f"With {labels.rows(self.rows)} and {counted(self.coefficients, 'coefficient')}, the default bootstrap was "
            f"cut to {self.replicates:,} resamples to save time. For steadier limits, set bootstrap = "
            f"{DEFAULT_REPLICATES}."
        )
