"""Kaplan-Meier curves and cumulative incidences with the numbers at risk, and scaled Schoenfeld residuals."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from statreport.report import digits
from statreport.report.figures.canvas import (
    BELOW_AXES,
    COLOURS,
    GREY,
    GUIDE,
    WIDTH,
    Box,
    Canvas,
    Grid,
    legend_height,
    line_style,
    lines,
)
from statreport.report.figures.charts import chart, figure
from statreport.report.figures.scales import DIGIT, LINE, Axis, array, set_ticks, span, widest
from statreport.report.model_view import ModelView
from statreport.report.prose import capital
from statreport.results.survival_records import IncidenceCurve, KaplanMeier
from statreport.text.document import Figure
from statreport.text.english import is_quoted

Array = NDArray[Any]

MOST_CURVES = 8
MOST_BANDS = 4
MOST_PANELS = 12
LONGEST_EVENT = 26
ANY_DEATH = ("death", "death from any cause", "all-cause death", "all-cause mortality", "mortality")
# In inches.
TOP = 0.12
PLOT = 2.7
LOWER_PLOT = 1.6
ALL_CAUSES = 4.6
BETWEEN = 0.35
WIDEST_NAME = 1.2


def _time_label(view: ModelView) -> str:
    name = view.outcome.time_name or "Time"
    if view.outcome.entry_name and name not in view.names.labels:
        return "Time"  # a name such as "stop" is that of an interval's end, not of the axis
    return view.names.variable(name)


@dataclass(frozen=True)
class StepPanel:
    """Step functions, one for each group: their times, and their values and limits in per cent."""

    label: str
    height: float
    limits: tuple[float, float]
    steps: Sequence[tuple[Array, Array]]


def _steps(time: Sequence[float], first: float, *lines: Sequence[float | None]) -> tuple[Array, Array]:
    return array([time[0], *time]), 100 * np.array([array([first, *line]) for line in lines])


def survival_steps(curve: KaplanMeier) -> tuple[Array, Array]:
    return _steps(curve.time, 1.0, curve.survival, curve.lower, curve.upper)


def incidence_steps(curve: IncidenceCurve) -> tuple[Array, Array]:
    return _steps(curve.time, 0.0, curve.estimate, curve.lower, curve.upper)


@dataclass(frozen=True)
class StepPlot:
    """Panels on one axis of time, over the numbers at risk."""

    view: ModelView
    curves: Sequence[KaplanMeier | IncidenceCurve]
    names: Sequence[str]
    panels: Sequence[StepPanel]
    styles: Sequence[int]
    """The place of each curve's line among the styles."""
    banded: bool
    until: float = -np.inf
    """A time that the axis must reach."""

    @property
    def _labels(self) -> list[str]:
        return [lines(name, WIDEST_NAME, 3) for name in self.names]

    @property
    def _row_heights(self) -> list[float]:
        return [LINE * (label.count("\n") + 1.3) for label in self._labels]

    @property
    def _plots_height(self) -> float:
        return sum(panel.height + BETWEEN for panel in self.panels) - BETWEEN

    @property
    def height(self) -> float:
        return self._plots_height + BELOW_AXES + LINE + sum(self._row_heights)

    def draw(self, canvas: Canvas, top: float) -> float:
        """Gives the place at which it ends."""
        curves, view = self.curves, self.view
        overhang = widest([f"{count:,}" for curve in curves for count in curve.at_risk]) / 2
        beside_names = max(min(widest(self.names), WIDEST_NAME) + overhang + 0.2, 0.65)
        times = curves[0].risk_times
        start = min(*times, *(curve.time[0] for curve in curves))
        end = max(self.until, *times, *(curve.time[-1] for curve in curves))
        table_top = top + self._plots_height + BELOW_AXES
        stacked = canvas.narrow and beside_names > 1  # each name above its counts, which leaves the curves room
        left = 0.65 if stacked else beside_names
        sizes = [2.5 * LINE] * len(curves) if stacked else self._row_heights
        middles = table_top + 0.6 * LINE + np.cumsum(sizes) - np.divide(sizes, 2)
        shift = 0.55 * LINE if stacked else 0
        width = canvas.width - left - overhang - 0.15
        shown = _with_room(times, width / (end - start), 2 * overhang)
        for panel in self.panels:
            y = Axis(panel.limits)
            x = Axis((start, end), _time_label(view) if panel is self.panels[-1] else "")
            axes = canvas.axes(Box(left, top, width, panel.height), x, y)
            set_ticks(axes.yaxis, y, panel.height)
            axes.set_ylabel(panel.label)
            for index, (time, (value, lower, upper)) in zip(self.styles, panel.steps, strict=True):
                if self.banded:
                    axes.fill_between(time, lower, upper, step="post", color=COLOURS[index], alpha=0.13, linewidth=0)
                axes.plot(time, value, drawstyle="steps-post", **line_style(index))
            axes.set_xticks([times[place] for place in shown], [digits.plain(times[place]) for place in shown])
            top += panel.height + BETWEEN
        canvas.text(0.03, table_top, f"Number {view.style.words.at_risk}", weight="bold")
        for group, label, height, curve in zip(self.names, self._labels, middles, curves, strict=True):
            canvas.text(0.03, height - shift, lines(group, canvas.width - 0.1, 1) if stacked else label)
            for place in shown:
                across = left + (times[place] - start) / (end - start) * width
                canvas.text(across, height + shift, f"{curve.at_risk[place]:,}", ha="center")
        return table_top + LINE + sum(sizes)


def _event(view: ModelView) -> str:
    """Nothing where its name would not fit along an axis."""
    topic = view.wording.topic
    return topic if len(topic) <= LONGEST_EVENT and not is_quoted(topic) else ""


def _free_of_the_event(view: ModelView) -> str:
    event = _event(view)
    return "Alive" if event in ANY_DEATH else f"Without {event or 'the event'}"


def kaplan_meier(view: ModelView) -> Figure:
    everyone = [curve for curve in view.model.kaplan_meier if curve.term] or view.model.kaplan_meier
    curves = everyone[:MOST_CURVES]
    floor = _floor(curves)
    steps = list(map(survival_steps, curves))
    panel = StepPanel(f"{_free_of_the_event(view)}, %", PLOT, (floor, 100 + (100 - floor) / 100), steps)
    what = f"Kaplan-Meier {'curves' if curves[0].term else 'curve'} of the time to {view.wording.topic}"
    remark = f"The vertical axis starts at {floor:g}%." if floor else ""
    return _step_chart(view, "kaplan-meier", what, remark, everyone, [panel])


def cumulative_incidence(view: ModelView) -> Figure:
    kind = view.follow_up
    of_event = [curve for curve in view.model.incidence_curves if not curve.competing]
    by_cause = [list(curves) for _, curves in groupby(view.model.incidence_curves, attrgetter("competing", "cause"))]
    labels, heights, below = (
        [f"{capital(_event(view) or 'with the event')}, %", "Competing event, %"],
        [PLOT, LOWER_PLOT],
        "a competing event (bottom)",
    )
    if len(by_cause) > 2:
        heights, below = [ALL_CAUSES / len(by_cause)] * len(by_cause), "each competing event (below)"
        labels = [lines(f"{title}, %", heights[0] + BETWEEN / 2, 2) for title in kind.cause_titles]
    panels = []
    for label, height, curves in zip(labels, heights, by_cause, strict=True):
        steps = list(map(incidence_steps, curves[:MOST_CURVES]))
        highest = max(float(np.nanmax(values if len(curves) <= MOST_BANDS else values[0])) for _, values in steps)
        panels.append(StepPanel(label, height, (0, min(1.05 * highest, 101) or 1), steps))
    what = f"Aalen-Johansen cumulative incidence of {view.wording.topic} (top) and of {below}"
    remark = (
        f"Follow-up ended with a competing event{kind.which_compete} in {view.units(kind.competing)}. "
        "Each panel has its own vertical scale."
    )
    return _step_chart(view, "incidence", what, remark, of_event, panels)


def _step_chart(
    view: ModelView,
    name: str,
    what: str,
    remark: str,
    everyone: Sequence[KaplanMeier | IncidenceCurve],
    panels: Sequence[StepPanel],
) -> Figure:
    curves = everyone[:MOST_CURVES]
    term = curves[0].term
    names = [view.names.group(term, curve.level) if term else "All" for curve in curves]
    legend = [view.names.in_legend(term, curve.level) for curve in curves] if term else []
    banded = len(curves) <= MOST_BANDS
    plot = StepPlot(view, curves, names, panels, range(len(curves)), banded)

    def draw(canvas: Canvas) -> None:
        plot.draw(canvas, TOP + legend_height(legend, canvas.width))
        canvas.legend(0, legend)

    if term:
        what += f", by {view.names.words(term)}"
    caption = [
        f"{what}, {view.score.described or 'unadjusted'}{view.score.in_first_set}"
        + (f". Shading shows pointwise {view.ci}s." if banded else ".")
    ]
    if term and view.outcome.in_intervals:
        caption.append("A subject counts towards the group that it is in at each time.")
    caption += [f"Numbers {view.style.words.at_risk} are not weighted." * view.score.weighted]
    caption += [view.follow_up.late_start(), remark]
    if len(curves) < len(everyone):
        caption.append(f"The first {len(curves)} of {len(everyone):,} are shown.")
    size = (WIDTH, TOP + legend_height(legend) + plot.height)
    alt = f"Step chart. {what}, with the numbers {view.style.words.at_risk}."
    return figure(name, " ".join(filter(None, caption)), alt, size, draw)


def _floor(curves: Sequence[KaplanMeier]) -> float:
    """Where events are rare, a whole axis would hide the curves along its top."""
    lowest = 100 * span(*(array(line) for curve in curves for line in (curve.survival, curve.lower)), margin=0)[0]
    return next((floor for floor in (99, 95, 90, 80) if lowest >= floor), 0)


def _with_room(times: Sequence[float], inches_per_unit: float, count_width: float) -> range:
    """The places of the times whose ticks and counts do not touch."""
    if len(times) < 2:
        return range(len(times))
    needed = max(count_width, widest([digits.plain(time) for time in times])) + DIGIT
    return range(0, len(times), int(np.ceil(needed / (np.diff(times).min() * inches_per_unit))))


def schoenfeld(view: ModelView) -> Figure:
    everyone = sorted(view.model.schoenfeld, key=lambda row: row.term != view.model.exposure)
    shown = everyone[:MOST_PANELS]
    titles = [view.names.coefficient(row.term, row.level) for row in shown]
    grid = Grid.of(titles, 2.1 if len(shown) <= 4 else 1.7)

    def draw(canvas: Canvas) -> None:
        for index, row in enumerate(shown):
            times = array(row.residuals.x)
            residuals = array(row.residuals.y)
            y = Axis(span(residuals, row.trend.y, row.lower, row.upper, [row.estimate]), "Coefficient")
            axes = grid.panel(canvas, index, Axis(span(times), _time_label(view)), y)
            axes.plot(times, residuals, "o", color=GREY, alpha=0.4, markersize=2, markeredgewidth=0)
            along = array(row.trend.x)
            if row.lower:
                axes.fill_between(along, array(row.lower), array(row.upper), color=COLOURS[0], alpha=0.2, linewidth=0)
            axes.axhline(row.estimate, **GUIDE | {"color": COLOURS[1], "linewidth": 1})
            axes.plot(along, array(row.trend.y), color=COLOURS[0])

    band = f", with their {view.ci}s" if shown[0].lower else ""
    caption = (
        "Scaled Schoenfeld residuals over time. Each point is the mean of a short run of events. The solid line joins "
        f"the means of longer runs{band}. Under proportional hazards, it stays near the fitted coefficient (dashed "
        "line)."
    )
    if len(shown) < len(everyone):
        caption += f" The first {len(shown)} of {len(everyone):,} are shown."
    return chart("schoenfeld", caption, "Scatter plots of scaled Schoenfeld residuals against time.", grid, draw)
