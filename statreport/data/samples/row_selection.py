"""Leaving rows out: by the author's rules, for missing values, and for zero weight."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from statreport.core.arrays import Array
from statreport.data.formula.expressions import Scope, codes_key, is_condition
from statreport.data.formula.terms import Written
from statreport.data.reading.columns import TypedColumn
from statreport.data.reading.table import SourceTable
from statreport.data.values import Values, any_of, as_category, as_number, fold, is_missing, kind_of, level_counts
from statreport.errors import StatReportError, counted, listed
from statreport.findings.about_rows import IncompleteRows, UndecidedRule, missing_counts
from statreport.findings.finding import Finding, Labels
from statreport.results.data_records import FlowStep
from statreport.study.formula_syntax import Node, parse_expression, spelled
from statreport.study.options import Study

Rules = dict[str | None, Node]
"""The condition of select, under None, and then each rule of exclude under its reason."""


class NoRowsLeftError(StatReportError):
    """Which is no fault in a part of a table."""


def parse_rules(study: Study) -> Rules:
    rules: Rules = {reason: parse_expression(rule, f'rule "{reason}"') for reason, rule in study.exclude.items()}
    return {None: parse_expression(study.select, "option select"), **rules} if study.select else rules


def fault_in_rows(row_numbers: Array, fault: str, remedy: str) -> StatReportError:
    rows = np.unique(row_numbers).tolist()
    return StatReportError(f"{fault} in {counted(len(rows), 'row')} (row {listed(rows, 3)}). {remedy}")


class Allocation(NamedTuple):
    """The arm of each row of a trial's table, and what became of the row."""

    arms: Values
    steps: Array
    """The place in the flow at which each row was left out, or -1."""
    selected: Array
    columns: Mapping[str, TypedColumn]
    """Over all those rows."""


@dataclass(frozen=True)
class History:
    """How the analysed rows came to be chosen."""

    selected: int
    """The rows of the table that belong to the study, where the flow starts."""
    flow: list[FlowStep]
    missing: dict[str, int]
    """How many values each column lacks, among the rows that no rule excluded."""
    findings: list[Finding]
    allocation: Allocation | None
    """Set where the study is a trial whose exposure is a column."""
    left_out: dict[str, dict[str, int]]


class Selection:
    """The rows that are still kept, and the reasons for which the others went."""

    def __init__(self, table: SourceTable, columns: dict[str, TypedColumn], study: Study) -> None:
        self.table = table
        self.columns = columns
        self.study = study
        self.kept = np.ones(len(table.row_numbers), bool)
        self.selected = self.kept.copy()
        self.flow: list[FlowStep] = []
        self.steps = np.full(len(self.kept), -1, np.int32) if study.design == "trial" else None
        self.missing: dict[str, int] = {}
        self.left_out: dict[str, dict[str, int]] = {}
        self.gaps: dict[str, Array] = {}
        self.findings = [*table.findings, *(finding for column in columns.values() for finding in column.findings)]

    @property
    def rows(self) -> Array | slice:
        """Picks the kept rows, without a copy if that is all of them."""
        return slice(None) if self.kept.all() else self.kept

    def drop(
        self,
        rows: Array,
        reason: str,
        kind: Literal["rule", "missing", "weight", "singleton", "zeros"],
        rule: str | None = None,
    ) -> int:
        count = int((rows & self.kept).sum())
        if self.steps is not None:
            self.steps[rows & self.kept] = len(self.flow)
        self.kept &= ~rows
        if count or kind == "rule":
            self.flow.append(FlowStep(reason=reason, kind=kind, removed=count, left=int(self.kept.sum()), rule=rule))
        return count

    def history(self) -> History:
        arms = [column.values for name, column in self.columns.items() if fold(name) == fold(self.study.exposure or "")]
        allocation = None
        if self.steps is not None and arms:
            allocation = Allocation(arms[0], self.steps, self.selected, dict(self.columns))
        return History(int(self.selected.sum()), self.flow, self.missing, self.findings, allocation, self.left_out)

    def _scope(self, where: str) -> Scope:
        aliases = {name: column.aliases for name, column in self.columns.items()}
        state: dict[str, list[float]] = {codes_key(name): [] for name in aliases}
        return Scope(lambda name: self.columns[name].values, state, aliases=aliases, where=where)

    def numbers(self, written: Written) -> Array:
        """The value of an expression in every row of the table."""
        return self._scope(written.name).numbers(written.node, written.name)

    def apply(self, reason: str | None, rule: Node) -> None:
        """Applies one of the `Rules`. Rows that select leaves out are no part of the study, nor of the flow."""
        where = "select" if reason is None else f'the rule "{reason}"'
        if not rule.names() or not (is_condition(rule) or rule.kind == "name"):
            subject, example = (where, "visit == 1") if reason is None else (f"In exclude, {where}", "age < 18")
            raise StatReportError(f'{subject} must be a condition on columns, such as "{example}".')
        with np.errstate(all="ignore"):
            truth = self._scope(where).truth(rule)
        if reason is not None:
            if unknown := int((np.isnan(truth) & self.kept).sum()):
                self.findings.append(UndecidedRule(reason=reason, columns=rule.names(), rows=unknown))
            self.drop(np.nan_to_num(truth) != 0, reason, "rule", self.study.exclude[reason])
            return
        undecided = np.isnan(truth) & self.kept
        lacking = [
            name for name in rule.names() if undecided.any() and is_missing(self.columns[name].values)[undecided].any()
        ]
        guards = " ".join(f"and not missing({spelled(name)})" for name in lacking or rule.names()[:1])
        remedy = f'To leave such rows out, add "{guards}".'
        self.refuse_rows(np.isnan(truth), "select meets a missing value", remedy)
        self.kept &= truth != 0
        self.selected = self.kept.copy()
        if not self.kept.any():
            raise NoRowsLeftError(f'select = "{self.study.select}" holds in no row. Check its values.')

    def drop_incomplete(self, needed: Sequence[str], several: list[list[str]], fillable: Mapping[str, Array]) -> None:
        """With several outcomes, a row stays if any of them was recorded. `fillable` gaps will be imputed."""
        eligible = int(self.kept.sum())
        for name in needed:
            gaps = self._gaps_unless_finite(name)
            self.missing[name] = 0 if gaps is None else int(gaps.sum())
            if gaps is not None:
                self.gaps[name] = gaps & ~fillable[name] if name in fillable else gaps
        outcomes = {name for names in several for name in names}
        incomplete = self._any_gap(name for name in needed if name not in outcomes)
        if several:
            incomplete |= np.all([self._any_gap(names) for names in several], axis=0)
        dropped = self.drop(incomplete, "Missing values", "missing")
        missing = {name: int(gaps.sum()) for name, gaps in self.gaps.items() if gaps.any()}
        if not self.kept.any():
            causes = missing_counts(missing, Labels())
            why = (
                f"values are missing for {causes} of {counted(eligible, 'row')}" if eligible else "exclude removes all"
            )
            raise NoRowsLeftError(
                f"No rows are left to analyse: {why}. Drop the emptiest variable, or relax the rules."
            )
        if dropped:
            self.findings.append(
                IncompleteRows(left_out=dropped, eligible=eligible, missing=missing, imputing=self.study.imputing)
            )

    def tally_left_out(self, outcomes: Iterable[str], rows: Array) -> None:
        """Counts the values that each outcome of two values has in `rows`, which are no longer kept."""
        for name in outcomes if rows.any() else ():
            if name in self.columns:
                eligible = rows | self.kept
                values = self.columns[name].values[eligible]
                if len(pd.unique(values[~is_missing(values)])) == 2:
                    counts = level_counts(as_category(values)[rows[eligible]])
                    self.left_out |= {name: counts} if any(counts.values()) else {}

    def gaps_in(self, name: str) -> Array | None:
        """The kept rows that lack a column, if there are any."""
        gaps = self._gaps_unless_finite(name)
        return gaps if gaps is not None and gaps.any() else None

    def _gaps_unless_finite(self, name: str) -> Array | None:
        values = self.columns[name].values
        with np.errstate(all="ignore"):  # one quick pass; an overflow only costs the slow one
            finite = kind_of(values) == "number" and np.isfinite(values @ values)
        return None if finite else is_missing(values) & self.kept

    def _any_gap(self, names: Iterable[str]) -> Array:
        return any_of((self.gaps[name] for name in self.gaps.keys() & names), len(self.kept))

    def refuse_rows(self, wrong: Array, fault: str, remedy: str) -> None:
        if (wrong := wrong & self.kept).any():
            raise fault_in_rows(np.asarray(self.table.row_numbers)[wrong], fault, remedy)

    def weigh(self) -> Array:
        """Drop the rows of zero weight, and give the weights of the rest."""
        name = self.study.weights
        if name is None:
            return np.ones(int(self.kept.sum()))
        weights = as_number(self.columns[name].values, f"The weight column {name}")
        self.refuse_rows(weights < 0, f"The weight {name} is negative", "Weights must be zero or more.")
        self.drop(weights == 0, "Zero weight", "weight")
        if not self.kept.any():
            raise StatReportError(f"The weight {name} is zero in every complete row. Check the option weights.")
        if self.study.weight_type == "sampling":
            relative = weights[self.kept] / weights[self.kept].max()
            return relative / relative.mean()
        remedy = 'Frequencies count cases; for weights of another kind, set weight_type = "sampling".'
        wrong = (weights % 1 > 0) | (weights > 1e12)
        self.refuse_rows(wrong, f"The frequency weight {name} is not a whole number up to 10^12", remedy)
        return weights[self.kept]

    def refuse_infinite(self, names: Iterable[str]) -> None:
        for name in names:
            if kind_of(values := self.columns[name].values) == "number":
                remedy = f'Correct the value, or set missing_values = {{"{name}" = ["inf", "-inf"]}}.'
                self.refuse_rows(np.isinf(values), f"{name} is infinite", remedy)
