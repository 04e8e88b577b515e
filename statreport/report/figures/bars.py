"""Stacked bars of the shares of classes, in their order."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from statreport import limits
from statreport.report.figures.canvas import BOLD, INK, WIDTH, Box, Canvas, legend_height, lines
from statreport.report.figures.charts import figure
from statreport.report.figures.scales import DIGIT, Axis, array, widest
from statreport.report.model_view import ModelView
from statreport.report.sentences.risk_sentences import setting_label
from statreport.text.document import Figure, Text

# In inches.
BAR = 0.24
FOOT = 0.5


class Bars(NamedTuple):
    """Those that share their classes."""

    legend: Sequence[str]
    rows: Sequence[tuple[str, Sequence[float]]]
    """Each bar's label and shares. One without shares is a heading."""


def _stacks(view: ModelView, terms: Sequence[str]) -> list[tuple[str, list[float]]]:
    """Each predictor's name without shares, and then each of its values with the shares of the classes."""
    rows: list[tuple[str, list[float]]] = []
    for term in terms:
        settings = zip(*(view.risks.of(name, term) for name in view.classes), strict=True)
        bars = [(setting_label(view, risks[0]), array([risk.risk for risk in risks]).tolist()) for risks in settings]
        bars = [(label, shares) for label, shares in bars if np.isfinite(shares).all()]
        if bars and len(rows) + len(bars) < limits.BARS:
            rows += [(view.names.variable(term), []), *bars]
    return rows


def stacked(view: ModelView, terms: Sequence[str]) -> Iterator[Figure]:
    rows = _stacks(view, terms)
    if not rows or len(view.classes) > limits.STACKED_LEVELS:
        return
    what = f"Standardised probability (%) of each category of {view.wording.bare_topic}"
    caption = f"{what}, from the lowest class on the left to the highest on the right."
    if sum(not shares for _, shares in rows) < len(terms):
        caption += f" The other {view.predictor}s are not drawn."
    bars = Bars([view.wording.class_name(name) for name in view.classes], rows)
    yield bar_chart("stacked", caption, f"Stacked bar chart. {what}.", [bars], "Probability, %", view.numbers.percent)


def bar_chart(
    key: str, caption: Text, alt: str, blocks: Sequence[Bars], axis: str, percent: Callable[[float], str]
) -> Figure:
    """The blocks stand one below another, each under its legend."""
    wanted = widest([label for block in blocks for label, shares in block.rows if shares]) + 0.3

    def height(block: Bars, width: float) -> float:
        return legend_height(block.legend, width) + BAR * len(block.rows) + FOOT

    def draw(canvas: Canvas) -> None:
        top = 0.0
        for block in blocks:
            _draw_bars(canvas, block, top, min(wanted, 1.4 if canvas.narrow else 2.4), axis, percent)
            top += height(block, canvas.width)

    return figure(key, caption, alt, (WIDTH, sum(height(block, WIDTH) for block in blocks)), draw)


def _draw_bars(canvas: Canvas, bars: Bars, top: float, left: float, axis: str, percent: Callable[[float], str]) -> None:
    from matplotlib import colormaps

    # One hue that darkens, so that the order shows in greyscale too.
    depths = np.linspace(0.15, 0.95, len(bars.legend))
    fills = colormaps["Blues"](depths)
    canvas.legend(top, bars.legend, [{"color": fill, "linewidth": 7, "solid_capstyle": "butt"} for fill in fills])
    top += legend_height(bars.legend, canvas.width)
    box = Box(left, top, canvas.width - left - 0.2, BAR * len(bars.rows))
    axes = canvas.axes(box, Axis((0, 100), axis), Axis((len(bars.rows), 0), scale="hidden"))
    for place, (label, shares) in enumerate(bars.rows):
        height = top + (place + 0.5) * BAR
        if not shares:
            canvas.text(0.03, height, lines(label, (canvas.width - 0.1) / BOLD, 1), weight="bold")
            continue
        canvas.text(0.16, height, lines(label, left - 0.25, 2 if canvas.narrow else 1))
        widths = 100 * np.array(shares)
        starts = np.cumsum(widths) - widths
        axes.barh(place + 0.5, widths, 0.8, starts, color=fills, edgecolor="white", linewidth=0.6)
        for share, middle, depth in zip(shares, starts + widths / 2, depths, strict=True):
            if share * box.width > (len(percent(share)) + 0.8) * DIGIT:
                ink = "white" if depth > 0.6 else INK
                axes.text(middle, place + 0.5, percent(share), ha="center", va="center", color=ink)
