"""The option scatter: each group's least-squares line, over binned means or the rows themselves."""

import numpy as np

from statreport import limits
from statreport.analysis.observing.observed_rows import CrossedLevels, ObservedRows
from statreport.analysis.observing.simple_fits import simple_fit
from statreport.core.arrays import Array, moments, quantiles
from statreport.errors import StatReportError, counted
from statreport.results.observed_records import FittedLine

MOST_BINS = 20
FEWEST_CLUSTERS = 3
"""In a bin. A cluster may be a person, whether or not the study says so."""
GRID = 25


def fitted_lines(observed: ObservedRows, x: Array, y: Array, groups: CrossedLevels, points: bool) -> list[FittedLine]:
    known = ~np.isnan(x + y)
    parts = [rows[known[rows]] for rows in groups.rows] or [np.flatnonzero(known)]
    if len(parts) > limits.LINES:
        raise StatReportError(f"by makes {len(parts):,} lines, and the limit is {limits.LINES}. Merge some levels.")
    if points and (count := sum(map(len, parts))) > limits.POINTS:
        raise StatReportError(
            f"There are {count:,} points, and the limit is {limits.POINTS:,}. Leave out points, for binned means."
        )
    lines = []
    for rows, levels in zip(parts, groups.levels or [[]], strict=True):
        where = " and ".join(f'{name} is "{level}"' for name, level in zip(groups.by, levels, strict=True))
        lines.append(_line(observed, rows, x[rows], y[rows], points, f" where {where}" if where else ""))
    return lines


def _line(observed: ObservedRows, rows: Array, x: Array, y: Array, points: bool, where: str) -> FittedLine:
    """Without `points` it spans the bins' means, since the ends of x are two individuals' values."""
    weights = observed.sample.weights[rows]
    if not len(rows) or np.ptp(x) == 0:
        raise StatReportError(
            f"No line can be fitted{where}: the first column does not vary in the {counted(len(rows), 'row')} with "
            "both values. Leave those rows out, or choose other columns."
        )
    centre, spread = moments(x, weights)
    if points:
        order = np.lexsort((y, x))  # the file's order would link the points of several plots
        marks = x[order], y[order]
    elif (bins := _bins(observed, rows, x)) is not None:
        totals = np.bincount(bins, weights)
        marks = np.bincount(bins, weights * x) / totals, np.bincount(bins, weights * y) / totals
    else:
        clusters = "" if observed.sample.clusters is None else f" from {FEWEST_CLUSTERS} clusters"
        raise StatReportError(
            f"A bin needs {limits.FEWEST_BINNED} rows{clusters}, so that it points to nobody, and there are too "
            f"few{where}. Merge groups, or set points = true to show and store each row's values."
        )
    ends = marks[0][[0, -1]] if len(marks[0]) > 1 else (centre - spread, centre + spread)
    grid = np.linspace(ends[0], ends[1], GRID)
    fit = simple_fit(observed, rows, np.array([np.ones(len(x)), (x - centre) / spread]), y)
    confidence = observed.study.confidence
    lower, upper = fit.limits(np.column_stack([np.ones(GRID), (grid - centre) / spread]), confidence)
    [slope_lower], [slope_upper] = fit.limits(np.array([[0, 1 / spread]]), confidence)
    slope = fit.values[1] / spread
    return FittedLine(
        n=observed.count(rows),
        intercept=fit.values[0] - slope * centre,
        slope=slope,
        slope_lower=slope_lower,
        slope_upper=slope_upper,
        grid=grid.tolist(),
        lower=lower.tolist(),
        upper=upper.tolist(),
        x=marks[0].tolist(),
        y=marks[1].tolist(),
    )


def _bins(observed: ObservedRows, rows: Array, x: Array) -> Array | None:
    """Each row's bin: its value of x if there are few, else of about equal counts. Small bins join the next."""
    cases, clusters = observed.sample.cases[rows], observed.sample.clusters

    def is_large(members: Array) -> bool:
        several = clusters is None or len(np.unique(clusters[rows[members]])) >= FEWEST_CLUSTERS
        return several and cases[members].sum() >= limits.FEWEST_BINNED

    tops = np.unique(x)
    if len(tops) > MOST_BINS:
        count = int(np.clip(cases.sum() // limits.FEWEST_BINNED, 1, MOST_BINS))
        tops = np.unique(quantiles(x, cases, np.arange(1, count + 1) / count, observed=True))
    kept = [-np.inf]
    for top in tops:
        if is_large((x > kept[-1]) & (x <= top)):
            kept.append(top)
    return np.searchsorted(kept[1:-1], x) if len(kept) > 1 else None
