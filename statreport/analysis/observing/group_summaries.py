"""The option describe: Table 1's summaries of any columns by any groups, and the further statistics that are shown."""

from collections.abc import Collection

import numpy as np

from statreport import limits
from statreport.analysis.observing.observed_rows import CrossedLevels, ObservedRows
from statreport.analysis.observing.simple_fits import simple_fit
from statreport.analysis.table_one import MOST_GROUPS, describe_variable, quartiles
from statreport.core.arrays import Array, moments
from statreport.data.values import is_missing, kind_of
from statreport.errors import StatReportError, listed
from statreport.results.observed_records import BinnedValues, SummarisedVariable
from statreport.study.exhibit_options import ExhibitOptions

MOST_BINS = 40


def summarised(
    observed: ObservedRows, exhibit: ExhibitOptions, groups: CrossedLevels, is_figure: bool
) -> list[SummarisedVariable]:
    """Nothing is stored of a number that one individual alone has in a group, since it would be that one's value."""
    sample = observed.sample
    asked: list[str] = ["mean", "lower", "upper"] if is_figure else list(exhibit.summary)
    if not asked and len(groups.rows) > MOST_GROUPS:  # too many for Table 1's layout
        asked = ["mean", "sd"]
    asked = [part for name in asked for part in {"quartiles": ["q1", "q3"], "n": [], "missing": []}.get(name, [name])]
    variables = []
    for name, values in dict(observed.recorded(written, "describe") for written in exhibit.describe).items():
        if kind_of(values) == "date" and (asked or exhibit.summary):
            raise StatReportError(
                f'{name} holds dates, which only a table without summary describes. Derive a number: "years({name})".'
            )
        gaps = is_missing(values)
        described = describe_variable(name, values, sample, [slice(None), *groups.rows], gaps)
        recorded = [np.flatnonzero(~gaps), *(rows[~gaps[rows]] for rows in groups.rows)]
        variable = SummarisedVariable(**vars(described), n=list(map(observed.count, recorded)))
        if kind_of(values) != "category":
            shown = [observed.individuals(rows) > 1 for rows in recorded]
            variable.cells = [
                cell if show else [None] * len(cell) for cell, show in zip(variable.cells, shown, strict=True)
            ]
            found = [
                _statistics(observed, rows, values[rows], asked) if show and asked else {}
                for rows, show in zip(recorded, shown, strict=True)
            ]
            variable.statistics = {key: [group.get(key) for group in found] for key in asked}
            if is_figure and not groups.by and shown[0]:
                variable.histogram = _histogram(values[recorded[0]], sample.weights[recorded[0]])
        variables.append(variable)
    if is_figure:
        _check_drawable(variables, groups)
    return variables


def _statistics(observed: ObservedRows, rows: Array, values: Array, asked: Collection[str]) -> dict[str, float]:
    """As in Table 1: s² = Σ w (x - m)² / Σ w · n / (n - 1), and quantiles as if each value were repeated w times."""
    weights, cases = observed.sample.weights[rows], observed.sample.cases[rows]
    mean, deviation = moments(values, weights)
    sd = deviation * np.sqrt(cases.sum() / (cases.sum() - 1))
    found = {"mean": mean, "sd": sd, "min": values.min(), "max": values.max()}
    if "median" in asked or "q1" in asked:
        found |= dict(zip(("median", "q1", "q3"), quartiles(values, weights, cases), strict=True))
    if "lower" in asked:
        fit = simple_fit(observed, rows, np.ones((1, len(rows))), values)
        [found["lower"]], [found["upper"]] = fit.limits(np.ones((1, 1)), observed.study.confidence)
    return found


def _histogram(values: Array, weights: Array) -> BinnedValues:
    """The bins' width is the first round number from Freedman and Diaconis's, 2 IQR / n^(1/3)."""
    low, first, third, high = np.quantile(values, [0, 0.25, 0.75, 1])
    whole = not (values % 1).any()
    least = max(2 * (third - first) / len(values) ** (1 / 3), (high - low) / MOST_BINS, float(whole)) or 1.0
    power = 10 ** np.floor(np.log10(least))
    width = next(step * power for step in (1, 2, 5, 10) if step * power >= least)
    places = np.floor(values / width + 1e-9)
    totals = np.bincount((places - places.min()).astype(int), weights)
    centring = 0.5 * (whole and width == 1)  # so that each bar stands over its value
    edges = (places.min() + np.arange(len(totals) + 1)) * width - centring
    return BinnedValues(edges=edges.tolist(), shares=(totals / totals.sum()).tolist())


def _check_drawable(variables: list[SummarisedVariable], groups: CrossedLevels) -> None:
    categories = [variable for variable in variables if variable.levels]
    if 0 < len(categories) < len(variables):
        raise StatReportError(
            f"A figure has bars for categories ({listed(variable.name for variable in categories)}) or means for "
            f"numbers ({listed(variable.name for variable in variables if not variable.levels)}). Make two figures."
        )
    distinct = [*map(len, groups.orders), 1, 1, 1]
    if categories:
        widest = max(categories, key=lambda variable: len(variable.levels))
        sizes = [
            (len(widest.levels), limits.STACKED_LEVELS, f"levels of {widest.name}"),
            (len(variables) * max(len(groups.rows), 1), limits.BARS, "bars"),
        ]
    else:
        sizes = [(distinct[1], limits.LINES, "lines"), (len(variables) * distinct[2], limits.PANELS, "panels")]
    for size, most, what in sizes:
        if size > most:
            raise StatReportError(
                f"The figure would have {size:,} {what}, and the limit is {most}. Split it, merge levels, or make it "
                "a table."
            )
