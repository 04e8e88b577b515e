"""Terms that too few clusters, or rows, inform."""

from collections.abc import Sequence

from statreport.errors import counted, listed
from statreport.findings.finding import AlwaysNote, AlwaysWarning, Finding, Labels, harmed
from statreport.findings.remedies import MERGE_LEVELS


class AboutClusters(AlwaysWarning):
    cluster: str
    clusters: int
    outcome: str | None
    """Named where there are several."""


class ClusteredByIdentifier(AlwaysNote):
    code = "clustered-by-identifier"
    cluster: str
    correlation: float

    def message(self, labels: Labels) -> str:
        return (
            f"The standard errors were clustered by {labels.variable(self.cluster)}, because rows that share a value "
            f"of it are alike: their residuals correlate by {self.correlation:.2f}. Set cluster to use another column, "
            "or if the rows are independent, list this one in as_is."
        )


class FewClusters(AlwaysWarning):
    code = "few-clusters"
    cluster: str
    clusters: int

    def message(self, labels: Labels) -> str:
        return (
            f"There were only {self.clusters} clusters of {labels.variable(self.cluster)}, so the intervals may be too "
            "narrow. Leave out covariance for the jackknife, which allows better for that."
        )


class FewDegrees(Finding):
    code = "few-degrees"
    cluster: str | None
    outcome: str | None
    degrees: dict[str, float] = harmed()

    def warns(self) -> bool:
        return bool(self.cluster)

    def message(self, labels: Labels) -> str:
        units = f"clusters of {labels.variable(self.cluster)}" if self.cluster else "rows"
        named = (f"{labels.variable(term)} ({degrees:.1f})" for term, degrees in self.degrees.items())
        return (
            f"Few {units} carry the information on some estimates{labels.for_outcome(self.outcome)}, which leaves few "
            f"degrees of freedom for {listed(named, 5)}. The intervals allow for that, so they are wide, and "
            "approximate."
        )


class HeldCorrelation(AlwaysNote):
    code = "held-correlation"
    outcome: str | None
    structure: str
    repaired: bool

    def message(self, labels: Labels) -> str:
        moved = ", moved towards zero," if self.repaired else ""
        simpler = ' With more people for each correlation, as under "exchangeable", this is rarer.'
        simpler *= self.structure == "unstructured"
        return (
            f"The working correlation{labels.for_outcome(self.outcome)} did not settle within the bounds of a "
            f"correlation, so that of the residuals under independence{moved} was held fixed. The estimates and "
            f"intervals remain valid, though they may be less precise.{simpler}"
        )


class LoneRows(AlwaysNote):
    code = "lone-rows"
    outcome: str | None
    rows: int
    terms: Sequence[str]

    def message(self, labels: Labels) -> str:
        return (
            f"Coefficients of {labels.variables(self.terms, 5)}{labels.for_outcome(self.outcome)} fit "
            f"{counted(self.rows, 'row')} exactly, as a level with a single row does. Such a row has no residual to "
            "show its own variance, so its part in the standard errors is the one that the model assumes."
        )


class NestedInClusters(AboutClusters):
    code = "nested-in-clusters"
    terms: Sequence[str] = harmed()

    def message(self, labels: Labels) -> str:
        return (
            f"Coefficients of {labels.variables(self.terms, 5)}{labels.for_outcome(self.outcome)} rest on a single one "
            f"of the {self.clusters:,} clusters of {labels.variable(self.cluster)}. Clustered standard errors measure "
            "how clusters differ, which one cluster cannot show, so those coefficients have an estimate but no "
            "standard error, interval or p-value. That does no harm to a term that only adjusts; a test needs "
            "data on the term from several clusters."
        )


class TermInFewClusters(AboutClusters):
    code = "term-in-few-clusters"
    support: dict[str, int] = harmed()

    def message(self, labels: Labels) -> str:
        named = (f"{labels.variable(term)} ({counted(count, 'cluster')})" for term, count in self.support.items())
        return (
            f"Few of the {self.clusters:,} clusters of {labels.variable(self.cluster)} carry information"
            f"{labels.for_outcome(self.outcome)} on {listed(named, 5)}: in the others the term, or one of its "
            "levels, is absent or does not vary. Its intervals are therefore too narrow and its p-values too "
            f"small, however many {labels.model.units} there are. Read them as descriptive, or {MERGE_LEVELS}."
        )


class NoClusterTest(AboutClusters):
    code = "no-cluster-test"
    terms: Sequence[str] = harmed()

    def message(self, labels: Labels) -> str:
        return (
            f"There is no overall test of {labels.variables(self.terms, 5, 'or')}{labels.for_outcome(self.outcome)}. "
            f"Such a test needs more clusters than the term has coefficients, and there were {self.clusters:,} "
            f"clusters of {labels.variable(self.cluster)}. Use a simpler term, or {MERGE_LEVELS}."
        )


class NoRobustTest(AlwaysNote):
    code = "no-robust-test"
    outcome: str | None
    terms: Sequence[str]

    def message(self, labels: Labels) -> str:
        return (
            f"There is no overall test of {labels.variables(self.terms, 5, 'or')}{labels.for_outcome(self.outcome)}. "
            "With so few rows for each coefficient, a Wald test by robust errors would reject far too often. Leave out "
            "covariance and joint_test for a test that allows for that."
        )


class ClustersNotCompared(AlwaysNote):
    code = "not-compared"

    def message(self, labels: Labels) -> str:
        return "The models differ in their clusters, so they cannot share folds, and were not ranked."


class ClustersWithinClusters(AlwaysNote):
    code = "one-way-clusters"
    inner: str
    outer: str

    def message(self, labels: Labels) -> str:
        outer = labels.variable(self.outer)
        return (
            f"Each cluster of {labels.variable(self.inner)} lies within one of {outer}, so clustering by both is "
            f"clustering by {outer}, and is reported so."
        )


class NoTwoWayBootstrap(AlwaysNote):
    code = "bootstrap-skipped"
    matched: bool = False

    def message(self, labels: Labels) -> str:
        ways = "matched pairs that cut across clusters" if self.matched else "two-way clusters"
        return (
            f"The default bootstrap was left out: with {ways}, resampling either kind breaks up the other, "
            "and its intervals would be too narrow."
        )
