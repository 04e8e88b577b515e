"""What a formula says of each row beside its outcome and predictors: its times, its offset and its stratum."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from statreport.core.arrays import Array
from statreport.data.answers import as_is_line, meant_as_is
from statreport.data.encoding import Factor, crossed_strata
from statreport.data.formula.expressions import Scope
from statreport.data.formula.terms import Written
from statreport.data.samples.sample import Sample
from statreport.data.values import as_category, kind_of
from statreport.errors import StatReportError, listed
from statreport.findings.remedies import in_formula
from statreport.study.formula_syntax import Node
from statreport.study.options import Study

CORRECT = "Correct those rows, or leave them out with the option exclude."


def read_times(written: Sequence[Written], scope: Scope, sample: Sample) -> Array | None:
    """The times of Surv(), in the shape (1, rows), or (2, rows) for a start and a stop."""
    if not written:
        return None
    if any(time.node.kind == "name" and kind_of(sample.values(time.node.value)) == "date" for time in written):
        raise StatReportError(f"Surv() needs times, and meets dates. {_since_entry(written, sample)}")
    times = np.array([_finite(time, f"The time {time.name}", scope, sample) for time in written])
    for time, values in zip(written, times, strict=True):
        sample.refuse_rows(values < 0, f"The time {time.name} is negative", CORRECT)
    if len(written) == 2:
        sample.refuse_rows(
            times[1] <= times[0],
            f"The stop time {written[1].name} is not after the start time {written[0].name}",
            f"A row is at risk after its start, up to its stop. {CORRECT}",
        )
    return times


def definition(node: Node, sample: Sample) -> Node:
    """The node without I(), and with a derived column replaced by its expression."""
    while node.calls("I") or (node.kind == "name" and node.value in sample.derived):
        node = node.parts[0] if node.calls("I") else sample.derived.nodes[node.value]
    return node


def on_the_calendar(written: Sequence[Written], sample: Sample, study: Study) -> bool:
    """Whether the times are dates, counted by days() or years(). That is seldom meant, so it is asked about."""
    dates = [_date_behind(time.node, sample) for time in written]
    if dates[-1] is None:
        return False
    remedy = _since_entry(written, sample)
    if len(dates) == 2:
        if meant_as_is(study, *filter(None, dates), *(time.name for time in written)):
            return True
        remedy += (
            " Or, to compare people on the same day of the calendar, which gives hazard ratios but no curves or "
            f"risks, set {as_is_line(study, dates[-1])}."
        )
    raise StatReportError(f"In Surv(), {written[-1].name} is a date of the calendar, not a time of follow-up. {remedy}")


def _date_behind(node: Node, sample: Sample) -> str | None:
    """The column of dates that a time is, in any unit."""
    node = definition(node, sample)
    if node.kind == "chain" and {*node.value} <= {"*", "/"}:
        varying = [part for part in node.parts if part.names()]
        return _date_behind(varying[0], sample) if len(varying) == 1 else None
    if node.calls("days", "years"):
        node = node.parts[0]
    return node.value if node.kind == "name" and kind_of(sample.values(node.value)) == "date" else None


def _since_entry(written: Sequence[Written], sample: Sample) -> str:
    *start, stop = (in_formula(_date_behind(time.node, sample) or time.name) for time in written)
    if start:
        return f'For the time since entry, write "days({stop}) - days({start[0]})" in place of the start and the stop.'
    return (
        f'Write "days({stop}) - days(entered)" in its place, with the name of the column that holds the date of entry.'
    )


def read_offset(written: Sequence[Written], scope: Scope, sample: Sample) -> Array | None:
    """The sum of the offsets."""
    if not written:
        return None
    total = np.zeros(len(sample))
    for offset in written:
        where = f"offset({offset.name})"
        for exposure in _logged(offset.node):
            subject = exposure.value if exposure.kind == "name" else f"from {listed(exposure.names())}"
            sample.refuse_rows(
                scope.numbers(exposure, where) <= 0,
                f"In {where}, the exposure time {subject} is zero or negative",
                f"A rate needs some time at risk. {CORRECT}",
            )
        total += _finite(offset, where, scope, sample)
    return total


def read_strata(written: Sequence[Written], scope: Scope) -> tuple[list[Factor], pd.Categorical | None]:
    """Each variable in strata(), and their combinations."""
    factors = []
    parts = []
    for stratum in written:
        values = scope.factor(stratum.node, f"strata({stratum.name})")
        if values.ndim > 1 or pd.isna(values).any():
            raise StatReportError(f"strata({stratum.name}) does not give every row one level. Name a column in it.")
        parts.append(as_category(values))
        factors.append(Factor(stratum.name, stratum.source, list(parts[-1].categories)))
    return factors, crossed_strata(parts) if parts else None


def require_finite(values: Array, subject: str, sample: Sample) -> Array:
    sample.refuse_rows(~(np.abs(values) < 1e150), f"{subject} is infinite, undefined or too large", CORRECT)
    return values


def _finite(written: Written, where: str, scope: Scope, sample: Sample) -> Array:
    return require_finite(scope.numbers(written.node, where), where, sample)


def _logged(node: Node) -> Iterator[Node]:
    """What an expression takes logarithms of, innermost first."""
    for part in node.parts:
        yield from _logged(part)
    if node.calls("log", "log2", "log10") and node.names():
        yield node.parts[0]
