"""What the diagnostics and the cross-check turn up."""

import math
from collections.abc import Sequence

from statreport.errors import counted, listed
from statreport.findings.compared import CHECKERS, COMPARED
from statreport.findings.finding import AlwaysNote, AlwaysWarning, Finding, Labels
from statreport.findings.naming import Cell
from statreport.findings.remedies import MERGE_LEVELS, in_formula, simpler_model
from statreport.results.check_records import Checker

STRICT = 0.005
"""A diagnostic test speaks up only below this, so that clean data rarely raise one."""


def _in_model_of(outcome: str, labels: Labels) -> str:
    return f" in the model{labels.for_outcome(outcome)}" if labels.for_outcome(outcome) else ""


def _distance(cook: float) -> str:
    if cook > 1e6:
        return "over 1,000,000"
    return f"{cook:.3g}" if cook < 100 else f"{cook:,.0f}"


def too_few_for(parameters: int, count: int, labels: Labels) -> str:
    """Ends a sentence that gives the count of events or cases, and adds the remedy."""
    per_parameter = math.floor(count / parameters * 10) / 10
    return (
        f"for {counted(parameters, 'parameter')}, or {per_parameter:g} each. Below about 10 each, estimates tend to be "
        f"too extreme. {simpler_model(labels)}"
    )


class FewForEachParameter(Finding):
    outcome: str
    cases: int
    parameters: int

    def warns(self) -> bool:
        return self.cases < 5 * self.parameters


class FewEvents(FewForEachParameter):
    code = "few-events"
    rarest: str

    def message(self, labels: Labels) -> str:
        cases = labels.of_class(self.outcome, self.rarest, self.cases)
        ending = too_few_for(self.parameters, self.cases, labels)
        return f"The model{labels.for_outcome(self.outcome)} rests on only {cases} {ending}"


class SparseCells(AlwaysNote):
    code = "sparse-cell"
    outcome: str
    cells: Sequence[tuple[Cell, str | None, int]]
    """Each with the class that is counted, if any, and its cases."""

    def message(self, labels: Labels) -> str:
        named = []
        for cell, outcome_class, cases in self.cells:
            if outcome_class is None:
                named.append(labels.group(cell, cases).removeprefix("the "))
            else:
                named.append(f"{labels.of_class(self.outcome, outcome_class, cases)} {labels.among(cell)}")
        return (
            f"Some estimates{labels.for_outcome(self.outcome)} rest on small numbers: {listed(named, 4)}. For steadier "
            f"estimates, {MERGE_LEVELS}."
        )


class NonLinear(AlwaysNote):
    code = "non-linear"
    outcome: str
    terms: Sequence[str]

    def message(self, labels: Labels) -> str:
        return (
            f"A straight line fitted poorly for {labels.variables(self.terms)}{_in_model_of(self.outcome, labels)} "
            f"(p < {STRICT}), so {'each' if len(self.terms) > 1 else 'its'} estimate is an average "
            f"slope. To fit a curve, write rcs({in_formula(self.terms[0])}, 4) in the formula."
        )


class UnequalVariance(AlwaysNote):
    code = "unequal-variance"
    outcome: str

    def message(self, labels: Labels) -> str:
        robust = "hc1" if labels.model.absorbed else "hc3"
        return (
            f"The spread of the residuals{labels.for_outcome(self.outcome)} changed with the fitted value "
            f"(p < {STRICT}), whereas the model's standard errors assume a constant variance. For robust ones, set "
            f'covariance = "{robust}".'
        )


class Influential(AlwaysWarning):
    code = "influence"
    outcome: str
    rows: Sequence[int]
    largest: float

    def message(self, labels: Labels) -> str:
        several = len(self.rows) > 1
        return (
            f"The estimates{labels.for_outcome(self.outcome)} depend strongly on {'rows' if several else 'row'} "
            f"{listed(self.rows)} of the data (Cook's distance "
            f"{'up to ' if several else ''}{_distance(self.largest)}). Check the values there, and whether the "
            f"conclusions hold without {'them' if several else 'it'}."
        )


class Inflated(AlwaysNote):
    code = "high-gvif"
    factors: dict[str, float]

    def message(self, labels: Labels) -> str:
        sizes = {term: f"{size:,.0f}" if size <= 1e6 else "over 1,000,000" for term, size in self.factors.items()}
        named = (f"{labels.variable(term)} (GVIF {size})" for term, size in sizes.items())
        return (
            f"The other {labels.words.predictor}s nearly determine {listed(named)}, which widens the intervals. "
            "Consider keeping one of each group that measures the same thing."
        )


class Disagreement(AlwaysWarning):
    code = "crosscheck"
    quantity: str
    difference: float
    tolerance: float
    by: Checker | None
    of_the_fit: bool

    def message(self, labels: Labels) -> str:
        size = f"{self.difference:.2g}" if math.isfinite(self.difference) else "beyond measure"
        advice = "; statreport validate shows both fits side by side" if self.of_the_fit else ""
        return (
            f"An independent calculation by {CHECKERS[self.by]} disagrees with this one: the difference in the "
            f"{COMPARED[self.quantity].name} is {size}, and the tolerance is {self.tolerance:g}. Do not rely on these "
            f"numbers until the cause is known{advice}."
        )
