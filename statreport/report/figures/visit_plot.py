"""Observed and fitted means, by group and visit."""

from typing import Any

import numpy as np

from statreport.report.figures.canvas import COLOURS, Canvas, Grid, line_style, lines
from statreport.report.figures.charts import chart
from statreport.report.figures.scales import Axis, array, span
from statreport.report.prose import capital
from statreport.report.sentences import contrast_text
from statreport.report.visit_view import VisitView
from statreport.results.visit_records import VisitMean
from statreport.text.document import Figure

MARKERS = "osD^vP"
MOST_TICKS = 12


def figure(visits: VisitView) -> Figure:
    view, schedule = visits.view, visits.schedule
    names, column, term = view.names, schedule.column, schedule.term
    groups = [[visits.mean(level, visit) for visit in schedule.visits] for level in visits.levels]
    numbered = not any(isinstance(visit, str) and not visit.replace(".", "").isdigit() for visit in schedule.visits)
    times = np.array(schedule.visits, float) if numbered else np.arange(len(schedule.visits), dtype=float)
    gap = float(np.abs(np.diff(times)).min())
    grid = Grid([""], 1, 2.9)

    def shown(values: list[float | None]) -> Any:
        return array([None if value is None else contrast_text.shown_mean(view, value) for value in values])

    def heights(rows: list[VisitMean]) -> list[Any]:
        fitted = (shown([getattr(row, key) for row in rows]) for key in ("estimate", "lower", "upper"))
        return [shown([row.observed_mean for row in rows]), *fitted]

    def draw(canvas: Canvas) -> None:
        low, high = span(*(line for rows in groups for line in heights(rows)))
        y = Axis((low if view.of_means else 0, high), _axis_label(visits))
        room = max(gap / 2, float(np.ptp(times)) / 25)
        axes = grid.panel(canvas, 0, Axis((times.min() - room, times.max() + room), names.variable(column)), y)
        if not numbered or len(times) <= MOST_TICKS:
            width = axes.get_position().width * canvas.size[0] / len(times) - 0.03
            axes.set_xticks(times, [lines(names.level(column, visit), width, 2) for visit in schedule.visits])
        for place, rows in enumerate(groups):
            observed, fitted, lower, upper = map(y.at, heights(rows))
            along = times + (place - (len(groups) - 1) / 2) * min(gap / (len(groups) + 1), np.ptp(times) / 40)
            colour = COLOURS[place % len(COLOURS)]
            axes.vlines(along, lower, upper, color=colour, linewidth=0.9)
            axes.plot(along, fitted, **line_style(place))
            axes.plot(along, observed, MARKERS[place], color=colour, markersize=4.5, markerfacecolor="white")

    by = f"{names.words(term)} and " if term else ""
    what = f"Observed and fitted {contrast_text.quantity(view, groups[0][0])}, by {by}visit"
    caption = f"{what}. Points are as observed; lines are fitted, with pointwise {view.ci}s."
    legend = [names.in_legend(term, level) for level in visits.levels] if term else []
    marked = [{"marker": marker, "markersize": 4.5, "markerfacecolor": "white"} for marker in MARKERS]
    styles = [line_style(place) | marked[place] for place in range(len(legend))]
    return chart("visit-means", caption, f"Line chart. {what}.", grid, draw, legend, styles)


def _axis_label(visits: VisitView) -> str:
    view = visits.view
    if view.of_means:
        return view.names.variable(view.logarithm.of if view.logarithm else view.outcome.outcome)
    return capital(view.absolute.titles()[0])
