"""Stacked bars of the shares of classes, in their order."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from statreport import limits
from statreport.report.figures.canvas import BOLD, INK, WIDTH, Box, Canvas, lines
from statreport.report.figures.charts import figure
from statreport.report.figures.scales import DIGIT, LINE, Axis, array, widest
from statreport.report.model_view import ModelView
from statreport.report.sentences.risk_sentences import setting_label
from statreport.text.document import Figure, Text

# In inches.
BAR = 0.24
FOOT = 0.5
SWATCH = 0.2
MOST_LINES = 12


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
    labels = [label for block in blocks for label, shares in block.rows if shares]
    longest_word = widest([word for label in labels for word in label.split()])

    def margin(width: float) -> float:
        return min(widest(labels) + 0.3, max(1.4 if width < WIDTH else 2.4, min(longest_word + 0.3, 0.6 * width)))

    def height(block: Bars, width: float) -> float:
        return _legend(block, width)[1] + _rows(block, width, margin(width))[-1].bottom + FOOT

    def draw(canvas: Canvas) -> None:
        top = 0.0
        for block in blocks:
            _draw_bars(canvas, block, top, margin(canvas.width), axis, percent)
            top += height(block, canvas.width)

    return figure(key, caption, alt, (WIDTH, sum(height(block, WIDTH) for block in blocks)), draw)


class BarRow(NamedTuple):
    text: str
    shares: Sequence[float]
    middle: float
    bottom: float


def _rows(bars: Bars, width: float, left: float) -> list[BarRow]:
    """Each is as high as its label needs."""
    rows, top = [], 0.0
    for label, shares in bars.rows:
        text = lines(label, left - 0.25 if shares else (width - 0.1) / BOLD, MOST_LINES)
        height = BAR + LINE * text.count("\n")
        rows.append(BarRow(text, shares, top + height / 2, top + height))
        top += height
    return rows


def _legend(bars: Bars, width: float) -> tuple[list[tuple[float, float, str]], float]:
    """Where each entry starts, and its text; and the height of all. They run on like words."""
    entries: list[tuple[float, float, str]] = []
    x, top, bottom = 0.16, 0.0, 0.0
    for label in bars.legend:
        text = lines(label, width - 0.6, MOST_LINES)
        needed = SWATCH + widest(text.split("\n"))
        if entries and x + needed > width:
            x, top = 0.16, bottom
        height = LINE * (text.count("\n") + 1.6)
        entries.append((x, top + height / 2, text))
        x, bottom = x + needed + 0.15, max(bottom, top + height)
    return entries, bottom


def _draw_bars(canvas: Canvas, bars: Bars, top: float, left: float, axis: str, percent: Callable[[float], str]) -> None:
    from matplotlib import colormaps

    # One hue that darkens, so that the order shows in greyscale too.
    depths = np.linspace(0.15, 0.95, len(bars.legend))
    fills = colormaps["Blues"](depths)
    entries, height = _legend(bars, canvas.width)
    for (x, y, text), fill in zip(entries, fills, strict=True):
        canvas.line([x, x + SWATCH - 0.06], [top + y] * 2, color=fill, linewidth=7, solid_capstyle="butt")
        canvas.text(x + SWATCH, top + y, text)
    top += height
    rows = _rows(bars, canvas.width, left)
    box = Box(left, top, canvas.width - left - 0.2, rows[-1].bottom)
    axes = canvas.axes(box, Axis((0, 100), axis), Axis((box.height, 0), scale="hidden"))
    for text, shares, place, _ in rows:
        if not shares:
            canvas.text(0.03, top + place, text, weight="bold")
            continue
        canvas.text(0.16, top + place, text)
        widths = 100 * np.array(shares)
        starts = np.cumsum(widths) - widths
        axes.barh(place, widths, 0.8 * BAR, starts, color=fills, edgecolor="white", linewidth=0.6)
        for share, middle, depth in zip(shares, starts + widths / 2, depths, strict=True):
            if share * box.width > (len(percent(share)) + 0.8) * DIGIT:
                ink = "white" if depth > 0.6 else INK
                axes.text(middle, place, percent(share), ha="center", va="center", color=ink)
