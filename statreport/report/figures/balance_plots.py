"""Standardised differences before and after a propensity score, and the overlap of the scores."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from statreport.report.figures.canvas import (
    BELOW_AXES,
    COLOURS,
    GREY,
    GUIDE,
    PALE,
    WIDTH,
    Box,
    Canvas,
    Grid,
    legend_height,
    lines,
)
from statreport.report.figures.charts import chart, figure
from statreport.report.figures.scales import LINE, Axis, array, widest
from statreport.report.model_view import ModelView
from statreport.results.balance_records import BALANCED, Balance
from statreport.text.document import Figure

MOST_ROWS = 30
WIDEST_LABEL = 3.0
TOP = 0.1
MARKS: tuple[dict[str, Any], ...] = (
    {"marker": "o", "color": COLOURS[1], "markerfacecolor": "white", "linestyle": "none", "markersize": 5},
    {"marker": "s", "color": COLOURS[0], "linestyle": "none", "markersize": 4.5},
)


def _stages(view: ModelView) -> list[str]:
    return [f"{when} {view.score.method}" for when in ("Before", "After")]


def differences(view: ModelView) -> Figure:
    everything = [row for row in view.model.balance if row.before is not None]
    rows = sorted(everything, key=lambda row: -max(abs(row.before or 0), abs(row.after or 0)))[:MOST_ROWS]
    labels = [lines(_label(view, row), WIDEST_LABEL, 2) for row in rows]
    pitch = LINE * (2.2 if any("\n" in label for label in labels) else 1.5)
    left = widest([line for label in labels for line in label.split("\n")] or [""]) + 0.25
    height, stages = pitch * max(len(rows), 1), _stages(view)
    sizes = np.abs([array([row.before for row in rows]), array([row.after for row in rows])])
    what = f"Absolute {view.spelt('standardised')} difference"

    def draw(canvas: Canvas) -> None:
        reach = 1.05 * float(np.nanmax(sizes, initial=1.5 * BALANCED))
        x, y = Axis((-0.02 * reach, reach), what), Axis((max(len(rows), 1) - 0.5, -0.5), scale="hidden")
        axes = canvas.axes(Box(left, TOP, WIDTH - left - 0.25, height), x, y)
        axes.axvline(0, color=GREY, linewidth=0.6)
        axes.axvline(BALANCED, **GUIDE)
        axes.hlines(range(len(rows)), *sizes, color=PALE, linewidth=1, zorder=1)
        for size, mark in zip(sizes, MARKS, strict=True):
            axes.plot(size, range(len(rows)), **mark)
        for place, label in enumerate(labels):
            canvas.text(left - 0.08, TOP + (place + 0.5) * pitch, label, ha="right")
        canvas.legend(TOP + height + BELOW_AXES, stages, [mark | {"markevery": [1]} for mark in MARKS])

    told = f"{what}s between the groups, before and after {view.score.method}."
    cut = f" The largest {len(rows)} of {len(everything):,} are shown." * (len(rows) < len(everything))
    size = (WIDTH, TOP + height + BELOW_AXES + legend_height(stages))
    return figure("balance-plot", f"{told} The dashed line is at {BALANCED}.{cut}", f"Dot plot. {told}", size, draw)


def _label(view: ModelView, row: Balance) -> str:
    name = view.names.variable(row.term)
    return name if row.level is None else f"{name}: {view.names.level(row.term, row.level)}"


def overlap(view: ModelView) -> Figure:
    bins, term = view.model.overlap, view.model.exposure or ""
    edges = [bins[0].start, *(row.end for row in bins)]
    grid = Grid.of(_stages(view), 2.3)
    styles: Sequence[dict[str, Any]] = [{"color": COLOURS[0], "linewidth": 6, "alpha": 0.35}, {"color": COLOURS[1]}]
    shares = 100 * np.array(
        [[[row.unexposed_before, row.exposed_before], [row.unexposed_after, row.exposed_after]] for row in bins]
    )

    def draw(canvas: Canvas) -> None:
        x, y = Axis((edges[0], edges[-1]), "Propensity score"), Axis((0, 1.05 * shares.max()), "Share of the group, %")
        for stage in range(2):
            axes = grid.panel(canvas, stage, x, y)
            axes.stairs(shares[:, stage, 0], edges, fill=True, color=COLOURS[0], alpha=0.35, linewidth=0)
            axes.stairs(shares[:, stage, 1], edges, color=COLOURS[1], linewidth=1.3)

    told = f"Distribution of the propensity score, by {view.names.words(term)}, before and after {view.score.method}."
    legend = [view.names.in_legend(term, group.level) for group in view.model.balanced_groups]
    return chart("overlap", told, f"Histograms. {told}", grid, draw, legend, styles)
