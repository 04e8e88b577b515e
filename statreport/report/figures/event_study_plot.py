"""The adopters' average gap in each period before and after adoption."""

from typing import Any

import numpy as np

from statreport.report.adoption_view import AdoptionView
from statreport.report.figures.canvas import COLOURS, GREY, Canvas, Grid
from statreport.report.figures.charts import chart
from statreport.report.figures.scales import Axis, array, span
from statreport.report.prose import capital
from statreport.report.sentences import contrast_text
from statreport.results.adoption_records import EventPeriod
from statreport.text.document import Figure, joined

KEY = "event-study"
LEAST_SHARE = 0.25
"""Of the adopters. The intervals of periods that fewer reach would flatten the rest."""


def figure(adoption: AdoptionView) -> Figure:
    view, rows, test = adoption.view, _drawn(adoption), adoption.record.earlier_test
    periods = np.array([row.period for row in rows], float)
    grid = Grid([""], 1, 2.9)

    def heights(name: str) -> Any:
        values = (getattr(row, name) for row in rows)
        return array([None if value is None else contrast_text.shown_difference(view, value) for value in values])

    def draw(canvas: Canvas) -> None:
        lines = [heights(name) for name in ("estimate", "lower", "upper")]
        unit = "%" if view.logarithm else view.names.difference_unit(view.equations[0]).strip()
        y = Axis(span(np.zeros(1), *lines), f"Gap in {adoption.outcome}" + f", {unit}" * bool(unit))
        x = Axis((periods.min() - 0.6, periods.max() + 0.6), f"{capital(adoption.span)}s since adoption", "whole")
        axes = grid.panel(canvas, 0, x, y)
        estimate, lower, upper = map(y.at, lines)
        axes.axhline(0, color=GREY, linewidth=0.7)
        axes.axvline(-0.5, color=GREY, linewidth=0.7, linestyle=(0, (4, 3)))
        for part, colour, face in ((periods < 0, GREY, "white"), (periods >= 0, COLOURS[0], COLOURS[0])):
            axes.vlines(periods[part], lower[part], upper[part], color=colour, linewidth=1.1)
            axes.plot(periods[part], estimate[part], "o", color=colour, markersize=4.5, markerfacecolor=face)

    what = f"Event study of {adoption.outcome}"
    tested = test and test.p_value is not None
    caption = [
        f"{what}. Points are the adopters' average gaps from their predicted untreated outcomes, with pointwise "
        f"{view.ci}s; 0 is the first treated {adoption.span}.",
        f"Open points are {adoption.span}s before adoption, predicted from still earlier ones." * bool(test),
        ("Joint test that they are zero: ", view.numbers.p_clause(test.p_value or 0), ".") if test and tested else "",
        without_interval(adoption, "A point") * any(row.lower is None for row in rows),
        not_drawn(adoption),
    ]
    return chart(KEY, joined(caption), f"Point estimates with intervals. {what}.", grid, draw)


def _drawn(adoption: AdoptionView) -> list[EventPeriod]:
    rows = adoption.reached_by(LEAST_SHARE)
    return rows if len(rows) > 1 else adoption.periods


def not_drawn(adoption: AdoptionView) -> str:
    rows = _drawn(adoption)
    later = f"{capital(adoption.span)}s after {adoption.span} {max(row.period for row in rows)}"
    told = f"{later}, in which fewer than a quarter of the adopters were observed, are not drawn."
    return told * (len(rows) < len(adoption.periods))


def without_interval(adoption: AdoptionView, subject: str) -> str:
    lacking = any(row.lower is None for row in adoption.periods)
    return f"{subject} without an interval rests on a single adopter or a single comparison." * lacking
