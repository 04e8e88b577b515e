"""Follow-up cut into periods, in each of which the exposure has coefficients of its own."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd

from statreport.core.arrays import Array, quantiles
from statreport.core.follow_up import SAME_TIME
from statreport.data.design import Design
from statreport.data.encoding import Factor, Term
from statreport.data.reading.columns import TypedColumn
from statreport.estimates.specification import Specification
from statreport.estimates.survival.late_entry import round_step
from statreport.families.censoring_groups import competition_of
from statreport.results.capabilities import Capability
from statreport.system.deferred import made_from

EVENTS_FOR_THIRDS = 90
"""With fewer, follow-up is cut in two."""


def period_of(stops: Array, cuts: Sequence[float]) -> Array:
    """A time at a cut belongs to the period that ends there."""
    return np.searchsorted(np.multiply(cuts, 1 + SAME_TIME), stops)


def round_cuts(design: Design) -> list[float]:
    """Round times near the tertiles, or the median, of the times of all events. They ignore the exposure."""
    [outcome] = design.outcomes
    assert outcome.times is not None
    failed = outcome.values == 1
    stops, cases = outcome.times[-1, failed], design.sample.cases[failed]
    parts = 3 if cases.sum() >= EVENTS_FOR_THIRDS else 2
    edges = np.array([stops.min(), *quantiles(stops, cases, np.arange(1, parts) / parts), stops.max()])
    cuts: list[float] = []
    for edge, gaps in zip(edges[1:-1], pairwise(np.diff(edges)), strict=True):
        if room := min(gaps) or max(gaps):
            step, decimals = round_step(float(room), 4)
            cut = round(round(edge / step) * step, decimals)
            if (
                cut > max(cuts, default=0)
                and np.bincount(period_of(stops, [*cuts, cut]), minlength=len(cuts) + 2).all()
            ):
                cuts.append(cut)
    return cuts


def varying_columns(design: Design) -> list[int]:
    """Those of the exposure's own terms. Its interactions stay the same in every period."""
    exposure = design.predictors[design.exposure or ""]
    own = (term for term in exposure.terms if set(term.factors) <= set(exposure.factors))
    return [column for term in own for column in design.encoding.spans[term.name]]


def in_period(design: Design, row: Array, period: int, periods: int) -> Array:
    """A contrast of the design's columns, as one of the split design's in that period."""
    return np.append(row, np.outer(np.arange(1, periods) == period, row[varying_columns(design)]))


def split(model: Specification, cuts: Sequence[float]) -> Specification:
    """A row for each period at risk. For each period but the first, further columns hold the exposure's there."""
    first = _split(model, model.design, cuts)
    further = made_from(model.further_sets, lambda design: _split(model, design, cuts))
    return Specification(first, model.family, model.study.changed(times=[], periods=[]), further_sets=further)


def _keeps_competing_rows(model: Specification) -> bool:
    return Capability.SUBDISTRIBUTION in model.family.measure.offers


def split_rows(model: Specification, design: Design, cuts: Sequence[float]) -> tuple[Array, Array, Array]:
    """Of each row of the split design: the design's row, the period, and the times.

    Fine and Gray's weights need everyone's whole follow-up. So there each period is a stratum that holds all the rows
    uncut, and counts only its own events.
    """
    [outcome] = design.outcomes
    assert outcome.times is not None
    stops = outcome.times[-1]
    if _keeps_competing_rows(model):
        rows, period = np.divmod(np.arange(len(stops) * (len(cuts) + 1)), len(cuts) + 1)
        return rows, period, outcome.times[:, rows]
    span = float(stops.max())
    starts = outcome.times[0] if len(outcome.times) == 2 else np.full(len(stops), -span)
    last = period_of(stops, cuts)
    periods = np.arange(len(cuts) + 1)
    entered = np.minimum(np.searchsorted(np.multiply(cuts, 1 - SAME_TIME), starts), last)
    at_risk = (entered[:, None] <= periods) & (periods <= last[:, None])
    # A propensity score must count everyone equally often. So all get every period, idle ones after all events.
    rows, period = np.nonzero(at_risk | (design.score is not None))
    edges = np.array([-np.inf, *cuts, np.inf])
    ends = period == last[rows]
    times = np.array([np.maximum(starts[rows], edges[period]), np.where(ends, stops[rows], edges[period + 1])])
    times[:, ~at_risk[rows, period]] = [[2 * span], [3 * span]]
    return rows, period, times


def _split(model: Specification, design: Design, cuts: Sequence[float]) -> Design:
    [outcome] = design.outcomes
    assert outcome.times is not None
    rows, period, times = split_rows(model, design, cuts)
    ends = period == period_of(outcome.times[-1], cuts)[rows]
    varying = varying_columns(design)
    columns = [values[rows] for place, values in enumerate(design.columns()) if place in varying]
    added = {
        f"column {place} of the exposure in period {later}": TypedColumn(values * (period == later).astype(float))
        for later in range(1, len(cuts) + 1)
        for place, values in enumerate(columns)
    }
    repeated = design.on_rows(rows)
    if _keeps_competing_rows(model):
        strata = period + (0 if design.strata is None else design.strata.codes[rows].astype(int) * (len(cuts) + 1))
        settled = replace(repeated.outcomes[0], competition=competition_of(design).on_rows(rows))
        repeated = replace(repeated, outcomes=[settled], strata=pd.Categorical(strata))
    sample, encoding = repeated.sample.filled({}, repeated.sample.gaps), design.encoding
    if model.robust and sample.clusters is None and not sample.frequency:
        sample = replace(sample, clusters=rows)
    return replace(
        repeated,
        sample=replace(sample, columns=sample.columns | added),
        outcomes=[replace(repeated.outcomes[0], values=outcome.values[rows] * ends, times=times, competing=None)],
        encoding=replace(
            encoding,
            factors={**encoding.factors, **{name: Factor(name, f"`{name}`") for name in added}},
            terms=[*encoding.terms, *(Term((name,), [(0,)]) for name in added)],
            kinds={**encoding.kinds, **dict.fromkeys(added, "number")},
        ),
        findings=(),
    )
