"""Events of trials, written cbind(events, failures). A row is analysed as two: its events, and its failures."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from statreport.core.arrays import Array
from statreport.data.formula.terms import Formula
from statreport.data.samples.row_selection import Selection
from statreport.errors import StatReportError
from statreport.findings.about_families import TrialsAsFailures
from statreport.study.formula_syntax import spelled

MOST_TRIALS = 1e12
TOTAL = re.compile(r"n|size|(n[\W_]?)?(total|trials|tested)|denominator|population", re.IGNORECASE)


@dataclass(frozen=True)
class Trials:
    """For each row of a sample, what it holds of its row in the data."""

    is_event: Array
    counts: Array
    """Its events or its failures, before any frequency weight."""

    def on_rows(self, rows: Array) -> "Trials":
        return Trials(self.is_event[rows], self.counts[rows])


def count_trials(selection: Selection, formulas: Sequence[Formula]) -> Array | None:
    """Under cbind(), the events and failures in every row of the table, (rows, 2). Drops rows without a trial."""
    if len({tuple(written.node for written in formula.cbind) for formula in formulas}) > 1:
        raise StatReportError(
            "The models of a study share their cases, so if one has cbind(events, failures), all need the same. "
            "Give the others a study of their own."
        )
    if not formulas or not formulas[0].cbind:
        return None
    events, failures = formulas[0].cbind
    if selection.study.weight_type == "sampling":
        raise StatReportError(
            "cbind(events, failures) cannot take sampling weights. Give each trial a row of its own, with its weight."
        )
    if selection.study.event is not None or selection.study.baseline is not None:
        raise StatReportError(
            f"event and baseline do not apply to cbind(), whose first part, {events.name}, counts the events. Leave "
            "them out; to model the failures, swap the two parts."
        )
    counts = np.column_stack([selection.numbers(written) for written in (events, failures)])
    remedy = "In cbind(events, failures), both are counts. Correct those rows, or leave them out with exclude."
    selection.refuse_rows(counts[:, 0] < 0, f"The number of events, {events.name}, is negative", remedy)
    selection.refuse_rows(counts[:, 1] < 0, f"There are more events than trials: {failures.name} is negative", remedy)
    whole = np.round(counts)
    with np.errstate(invalid="ignore"):
        wrong = ~(np.abs(counts - whole) <= 1e-7) | (whole > MOST_TRIALS)
    for what, written, rows in (("events", events, wrong[:, 0]), ("failures", failures, wrong[:, 1])):
        selection.refuse_rows(rows, f"The number of {what}, {written.name}, is not a whole number up to 10^12", remedy)
    selection.drop(whole.sum(axis=1) == 0, "No trials", "weight")
    analysed = whole[selection.kept]
    for what, written, column in (("events", events, analysed[:, 0]), ("failures", failures, analysed[:, 1])):
        if not column.any():
            raise StatReportError(
                f"There are no {what}: {written.name} is zero in every analysed row, so there is nothing to model. "
                "Check the column, and which rows are left out."
            )
    if TOTAL.fullmatch(failures.name) and (analysed[:, 1] >= analysed[:, 0]).all():
        first = spelled(events.name) if events.node.kind == "name" else f"({events.source})"
        selection.findings.append(TrialsAsFailures(events=first, failures=spelled(failures.name)))
    return whole
