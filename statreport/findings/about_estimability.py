"""What the data cannot estimate, and why."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import ClassVar

from statreport.errors import listed
from statreport.findings.finding import AlwaysWarning, Labels, harmed
from statreport.findings.naming import Cell, CoefficientName
from statreport.findings.remedies import MERGE_LEVELS, from_where_written, setting, written_in


class EmptyCells(AlwaysWarning):
    code = "empty-cell"
    cells: Sequence[Cell]

    def confined_to(self) -> Iterable[str]:
        return [name for cell in self.cells for name in cell]

    def message(self, labels: Labels) -> str:
        groups = listed(map(labels.conditions, self.cells), 5, "or")
        which = "that group" if len(self.cells) == 1 else f"those {len(self.cells):,} groups"
        return (
            f"There were no {labels.model.units} {groups}, so comparisons with {which} are not estimable. Drop the "
            f"interaction, or {MERGE_LEVELS}."
        )


class Collinear(AlwaysWarning):
    code = "collinear"
    coefficients: Sequence[CoefficientName]
    partners: Sequence[str]
    rows: int
    dropped: bool
    """Whether a whole term was left out."""
    matched: bool = False

    def confined_to(self) -> Iterable[str]:
        return [term for term, _ in self.coefficients] + [name for name in self.partners if name != "Intercept"]

    def message(self, labels: Labels) -> str:
        term = self.coefficients[0][0]
        partners = [name for name in self.partners if name != "Intercept"]
        others = labels.variables(partners) or ("the term's other columns" if self.matched else "a constant")
        where = "Within each informative matched set" if self.matched else f"In all {labels.rows(self.rows)}"
        if self.dropped:
            return (
                f"{where}, the values of {labels.variable(term)} were determined by {others} (collinearity). The "
                f"term was left out, and the other estimates are not adjusted for it separately. Remove {term} from "
                f"{written_in(term, labels)}, or a term that determines it."
            )
        return (
            f"{where}, the values of {labels.coefficients(self.coefficients, 4)} were determined by {others} "
            "(collinearity), so their separate effects are not estimable. Remove "
            f"{from_where_written([term, *partners], labels)}."
        )


class UninformedForOutcome(AlwaysWarning):
    code = "collinear"
    outcome: str
    coefficients: Sequence[CoefficientName] = harmed()
    rows: int

    def message(self, labels: Labels) -> str:
        return (
            f"The {labels.units(self.rows)} with a value for {labels.variable(self.outcome)} give no estimate for "
            f"{labels.coefficients(self.coefficients)}: a level is absent there, or collinear with other terms. Fit "
            f"that outcome by itself, or {MERGE_LEVELS}."
        )


@dataclass(frozen=True)
class Lack:
    """What some rows do not have of the outcome."""

    outcome_class: str | None = None
    """For an outcome of several classes. Otherwise they lack events, or everything else."""
    only_events: bool = False
    pattern: ClassVar[str] = "predict the outcome perfectly"
    """What predictors do where no cell explains a separation."""

    def words(self, outcome: str, labels: Labels) -> str:
        if self.outcome_class is not None:
            return f"no outcomes of {labels.quoted_level(outcome, self.outcome_class)}"
        return "only events" if self.only_events else "no events"


@dataclass(frozen=True, kw_only=True)
class SeparatedCell:
    cell: Cell
    lack: Lack
    cases: int


@dataclass(frozen=True, kw_only=True)
class SeparatingPattern:
    terms: Sequence[str]
    lacks: Sequence[Lack]
    cases: int


class Separation(AlwaysWarning):
    code = "separation"
    outcome: str
    cases: int
    complete: bool
    cells: Sequence[SeparatedCell]
    pattern: SeparatingPattern | None
    """What no cell explains."""
    infinite: Sequence[CoefficientName]
    several_equations: bool
    of_times: bool
    """Whether the outcome is a time to an event, of which predictors can only give away the order."""
    others_stand: bool
    penalty: str
    """The one that would give finite estimates."""
    mergeable: bool = True
    """Whether a variable of the cells has more than two levels."""
    subject: str | None = None
    """The exposure or the only predictor, without which there is no study."""

    def confined_to(self) -> Iterable[str]:
        return [term for term, _ in self.infinite] if self.others_stand else []

    def message(self, labels: Labels) -> str:
        lacks = [f"{gap.lack.words(self.outcome, labels)} {labels.among(gap.cell, gap.cases)}" for gap in self.cells]
        causes = [f"there were {listed(lacks, 4)}"] if lacks else []
        if self.pattern:
            causes.append(self._pattern(self.pattern, labels))
        fault = "complete separation" if self.complete else "quasi-complete separation"
        if self.of_times:
            fault = "monotone likelihood, a form of separation"
        infinite = labels.coefficients(self.infinite, last="or") or "the intercept"
        where = " in at least one class" if self.several_equations else ""
        rest = "; the other estimates stand" if self.others_stand else ""
        remedies = [MERGE_LEVELS] if self.cells and self.mergeable else []
        if self.penalty in labels.model.penalties:
            remedies.insert(0, f"set {setting('penalty', self.penalty)}")
        terms = dict.fromkeys(self.pattern.terms if self.pattern else (":".join(gap.cell) for gap in self.cells))
        if (spare := [term for term in terms if term != self.subject]) or not terms:
            remedies.append(f"remove {from_where_written(spare or ['the cause'], labels, 3)}")
        advice = f" To avoid this, {listed(remedies, last='or')}." if remedies else ""
        return (
            f"The data{labels.for_outcome(self.outcome)} show {fault}: {'; and '.join(causes)}. No finite estimate "
            f"exists for {infinite}{where}{rest}.{advice}"
        )

    def _pattern(self, pattern: SeparatingPattern, labels: Labels) -> str:
        classes = [lack.outcome_class for lack in pattern.lacks if lack.outcome_class is not None]
        together = " together" if len(pattern.terms) > 1 else ""
        values = f"the values of {labels.variables(pattern.terms)}{together}"
        if self.of_times:
            return f"{values} predict the order of the events perfectly"
        what = pattern.lacks[-1].pattern
        if classes:
            what = "rule out " + listed((labels.quoted_level(self.outcome, name) for name in classes), last="or")
        return f"{values} {what} in {pattern.cases:,} of {labels.units(self.cases)}"
