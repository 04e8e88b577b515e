"""Forest plots: each row's label, its interval and its numbers on one line."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from statreport.report.figures.canvas import BELOW_AXES, BOLD, COLOURS, GREY, GUIDE, WIDTH, Box, Canvas
from statreport.report.figures.charts import figure
from statreport.report.figures.scales import DIGIT, LINE, Axis, span
from statreport.text import typeset
from statreport.text.document import Figure

MOST_PAGES = 5
# In inches.
PAGE = 7.8
INDENT = 0.13
GAP = 0.06
HEAD = 0.25
NARROW_LEFT = 1.9


@dataclass(frozen=True)
class Tree:
    """One row of a forest plot. Its estimate and limits are logarithms if the plot is of ratios."""

    label: str
    text: str = ""
    estimate: float | None = None
    limits: Sequence[float] = ()
    depth: int = 0
    strong: bool = False
    reference: bool = False
    banner: bool = False
    counts: Sequence[str] = ()
    """What was observed, for columns between the label and the plot."""


def _range(trees: Sequence[Tree], with_null: bool) -> tuple[float, float]:
    """Every estimate and any null, and the limits unless a few would crush the rest."""
    estimates = [0.0] * with_null + [tree.estimate for tree in trees if tree.estimate is not None]
    widths = [tree.limits[1] - tree.limits[0] for tree in trees if tree.limits and np.isfinite(tree.limits).all()]
    reach = max(np.ptp(estimates), 2 * float(np.median(widths)) if widths else 0)
    limits = np.clip(
        [x for tree in trees for x in tree.limits if math.isfinite(x)], min(estimates) - reach, max(estimates) + reach
    )
    return span(estimates, limits, margin=0.05)


Page = list[tuple[Tree, list[str]]]
"""Each row with the lines of its label."""
CountColumns = list[tuple[list[str], float]]
"""The lines of each one's title, and its width."""


def forests(
    key: str,
    caption: str,
    trees: Sequence[Tree],
    *,
    heading: str,
    axis_label: str,
    ratios: bool,
    count_titles: Sequence[str] = (),
    with_null: bool = True,
) -> Iterator[Figure]:
    """As many figures as the rows need pages, on one scale. Means have no null to reach for."""
    if all(tree.estimate is None for tree in trees):
        return
    right = min(DIGIT * max(typeset.width(heading) * BOLD, *(typeset.width(tree.text) for tree in trees)) + 0.1, 2.6)
    wanted = max(
        DIGIT * typeset.width(t.label) * (BOLD if t.strong else 1) + INDENT * t.depth for t in trees if not t.banner
    )
    counts = _count_columns(count_titles, trees)
    taken = right + sum(width for _, width in counts)
    left = min(wanted + 0.15, WIDTH - taken - (1.4 if counts else 1.9), 2.7)
    if left < min(wanted, 1.0):
        counts = []
        left = min(wanted + 0.15, WIDTH - right - 1.9, 2.7)
    pages = _pages(trees, left)
    x = Axis(_range(trees, with_null), axis_label, "log" if ratios else "linear")
    low, high = x.shown
    if any(not low <= limit <= high for tree in trees for limit in tree.limits):
        caption += " An arrow marks a limit beyond the axis."
    for place, page in enumerate(pages[:MOST_PAGES], 1):
        part = f" Part {place} of {len(pages)}." if len(pages) > 1 else ""
        if place == MOST_PAGES < len(pages):
            part += " The other parts are not drawn."
        shown = list(_in_words(page))
        if len(shown) > 6:
            shown = [*shown[:6], "and more"]
        draw = partial(_draw, page=page, x=x, heading=heading, left=left, right=right, counts=counts)
        name = key if place == 1 else f"{key}-{place}"
        size = (WIDTH, _height(page) + _head(counts) + BELOW_AXES)
        drawn = figure(name, caption + part, f"Forest plot. {'; '.join(shown)}.", size, draw)
        yield replace(drawn, page_of=key) if place > 1 else drawn


def _count_columns(titles: Sequence[str], trees: Sequence[Tree]) -> CountColumns:
    columns = []
    for place, title in enumerate(titles):
        texts = [tree.counts[place] for tree in trees if tree.counts]
        longest_word = min(max(map(typeset.width, title.split() or [""])) * BOLD, 16)
        room = max(longest_word, *map(typeset.width, texts))
        columns.append((typeset.wrapped(title, room / BOLD + 0.5, 3), DIGIT * room + 0.14))
    return columns


def _head(counts: CountColumns) -> float:
    return HEAD + LINE * (max((len(title) for title, _ in counts), default=1) - 1)


def _pages(trees: Sequence[Tree], left: float) -> list[Page]:
    """Pages of about equal length, broken before a heading where that is possible."""
    rows = []
    for tree in trees:
        room = (WIDTH if tree.banner else left) - INDENT * tree.depth - 0.1
        rows.append((tree, typeset.wrapped(tree.label, room / DIGIT / (BOLD if tree.strong or tree.banner else 1))))
    total = _height(rows)
    banners = any(tree.banner for tree in trees)
    even = total if total <= PAGE else total / math.ceil(total / (PAGE - 0.6))
    pages: list[Page] = [[]]
    for row in rows:
        used = _height(pages[-1])
        heading = row[0].banner if banners else row[0].depth == 0
        if used + _height([row]) > PAGE + 1e-9 or heading and used > even - 1e-9:
            pages.append([])
        pages[-1].append(row)
    return pages


def _height(page: Page) -> float:
    return sum(len(label) * LINE + (2 * GAP if tree.banner else GAP) for tree, label in page)


def _draw(canvas: Canvas, page: Page, x: Axis, heading: str, left: float, right: float, counts: CountColumns) -> None:
    if canvas.narrow:
        _draw_narrow(canvas, [tree for tree, _ in page], x, heading)
        return
    head = _head(counts)
    edges = (left + np.cumsum([0, *(width for _, width in counts)])).tolist()
    start = edges[-1] + (0.1 if counts else 0)
    middles = _draw_intervals(canvas, Box(start, head, WIDTH - start - right - 0.1, _height(page)), x, page)
    canvas.text(WIDTH - 0.03, head / 2, heading, ha="right", weight="bold")
    for (title, _), edge in zip(counts, edges[1:], strict=True):
        canvas.text(edge - 0.05, head / 2, "\n".join(title), ha="right", weight="bold")
    for (tree, label), y in zip(page, middles, strict=True):
        canvas.text(0.03 + INDENT * tree.depth, y, "\n".join(label), **_label_style(tree))
        canvas.text(WIDTH - 0.03, y, tree.text, ha="right")
        for text, edge in zip(tree.counts, edges[1:], strict=False):
            canvas.text(edge - 0.05, y, text, ha="right")


def _label_style(tree: Tree) -> dict[str, Any]:
    style: dict[str, Any] = {"weight": "bold" if tree.strong or tree.banner else "normal"}
    if tree.banner:
        style |= {"bbox": {"facecolor": "white", "edgecolor": "none", "pad": 1}, "style": "italic"}
    return style


def _draw_narrow(canvas: Canvas, trees: Sequence[Tree], x: Axis, heading: str) -> None:
    """A row's numbers stand below its label."""
    rows = []
    for tree in trees:
        room = ((canvas.width if tree.banner else NARROW_LEFT) - INDENT * tree.depth - 0.1) / DIGIT
        label = typeset.wrapped(tree.label, room / (BOLD if tree.strong or tree.banner else 1), 6)
        text = [tree.text] if typeset.width(tree.text) <= room else tree.text.replace(" (", "\n(", 1).split("\n")
        text += [" v ".join(tree.counts)]
        rows.append((tree, label, [line for part in text if part for line in typeset.wrapped(part, room + 2)]))
    page = [(tree, label + text) for tree, label, text in rows]
    middles = _draw_intervals(canvas, Box(NARROW_LEFT, HEAD, canvas.width - NARROW_LEFT - 0.2, _height(page)), x, page)
    canvas.text(0.03, HEAD / 2, heading, color=GREY)
    for (tree, label, text), y in zip(rows, middles, strict=True):
        left = 0.03 + INDENT * tree.depth
        canvas.text(left, y - len(text) * LINE / 2, "\n".join(label), **_label_style(tree))
        canvas.text(left, y + len(label) * LINE / 2, "\n".join(text), color=GREY)


def _in_words(page: Page) -> Iterator[str]:
    """Each estimate. A level follows its heading, since a bare "Yes" would not say to what."""
    heading = ""
    for tree, _ in page:
        if not tree.depth:
            heading = tree.label
        if tree.estimate is not None:
            yield f"{heading}, " * bool(tree.depth and heading) + f"{tree.label}: {tree.text}"


def _draw_intervals(canvas: Canvas, box: Box, x: Axis, page: Page) -> list[float]:
    """Draws the plot itself, and returns how far down the canvas the middle of each row is."""
    axes = canvas.axes(box, x, Axis((box.height, 0), scale="hidden"))
    placed = [(row[0], _height(page[:place]) + _height([row]) / 2) for place, row in enumerate(page)]
    low, high = x.shown
    if low <= 0 <= high:
        axes.axvline(x.at(0), **GUIDE)

    def plot(points: list[tuple[float, float]], **style: Any) -> None:
        along, heights = np.reshape(points, (-1, 2)).T
        axes.plot(x.at(np.clip(along, low, high)), heights, color=COLOURS[0], clip_on=False, markersize=4.2, **style)

    intervals = [(tree.limits[0], tree.limits[1], y) for tree, y in placed if tree.limits]
    plot([point for lower, upper, y in intervals for point in ((lower, y), (upper, y), (np.nan, np.nan))])
    estimates = [(tree.estimate, y) for tree, y in placed if tree.estimate is not None]
    plot([(estimate, y) for estimate, y in estimates if low <= estimate <= high], marker="s", linestyle="")
    plot([(0, y) for tree, y in placed if tree.reference], marker="o", linestyle="", markerfacecolor="white")
    plot([(low, y) for lower, _, y in intervals if lower < low], marker="<", linestyle="")
    plot([(high, y) for _, upper, y in intervals if upper > high], marker=">", linestyle="")
    return [box.top + y for _, y in placed]
