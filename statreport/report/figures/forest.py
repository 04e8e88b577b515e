"""Forest plots: each row's label, its interval and its numbers on one line."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from statreport import typeset
from statreport.document import Figure
from statreport.report.figures.canvas import (
    COLOURS,
    DIGIT,
    GREY,
    LINE,
    WIDTH,
    Axis,
    Box,
    Canvas,
    even_ticks,
    figure,
    ratio_ticks,
    span,
)  # fmt: skip

PAGE, MOST_PAGES = 7.8, 5
INDENT, GAP, HEAD, FOOT = 0.13, 0.06, 0.25, 0.55


@dataclass(frozen=True)
class Tree:
    label: str
    text: str = ""
    estimate: float | None = None
    limits: Sequence[float] = ()
    depth: int = 0
    strong: bool = False
    reference: bool = False
    banner: bool = False


def _range(trees: Sequence[Tree]) -> tuple[float, float]:
    """Every estimate and the null, and the limits unless a few would crush the rest."""
    estimates = [0.0, *(tree.estimate for tree in trees if tree.estimate is not None)]
    widths = [tree.limits[1] - tree.limits[0] for tree in trees if tree.limits and np.isfinite(tree.limits).all()]
    reach = max(np.ptp(estimates), 2 * float(np.median(widths)) if widths else 0)
    limits = np.clip(
        [x for tree in trees for x in tree.limits if math.isfinite(x)], min(estimates) - reach, max(estimates) + reach
    )
    return span(estimates, limits, margin=0.05)


def forests(
    key: str, caption: str, trees: Sequence[Tree], heading: str, axis_label: str, ratios: bool
) -> Iterator[Figure]:
    """As many figures as the rows need pages, on one scale."""
    if all(tree.estimate is None for tree in trees):
        return
    right = min(DIGIT * max(typeset.width(heading) * 1.12, *(typeset.width(tree.text) for tree in trees)) + 0.1, 2.6)
    wanted = max(
        DIGIT * typeset.width(t.label) * (1.12 if t.strong else 1) + INDENT * t.depth for t in trees if not t.banner
    )
    left = min(wanted + 0.15, WIDTH - right - 1.9, 2.7)
    pages = _pages(trees, left)
    x = Axis(_range(trees), axis_label, ratio_ticks if ratios else even_ticks)
    clipped = any(not x.limits[0] <= limit <= x.limits[1] for tree in trees for limit in tree.limits)
    caption += " An arrow marks a limit beyond the axis." * clipped
    for place, page in enumerate(pages[:MOST_PAGES]):
        part = f" Part {place + 1} of {len(pages)}." if len(pages) > 1 else ""
        part += " The rest is in the table." * (place + 1 == MOST_PAGES < len(pages))
        shown = [f"{tree.label}: {tree.text}" for tree, _ in page if tree.estimate is not None]
        alt = f"Forest plot. {'; '.join(shown[:6])}{'; and more' * (len(shown) > 6)}."
        draw = partial(_draw, page=page, x=x, heading=heading, left=left, right=right)
        yield figure(
            key + f"-{place + 1}" * bool(place), caption + part, alt, (WIDTH, _height(page) + HEAD + FOOT), draw
        )


def _pages(trees: Sequence[Tree], left: float) -> list[list[tuple[Tree, list[str]]]]:
    """Of about equal length, and broken before a heading where that is possible."""
    rows = []
    for tree in trees:
        room = (WIDTH if tree.banner else left) - INDENT * tree.depth - 0.1
        rows.append((tree, typeset.wrapped(tree.label, room / DIGIT / (1.12 if tree.strong or tree.banner else 1))))
    total, banners = _height(rows), any(tree.banner for tree in trees)
    even = total if total <= PAGE else total / math.ceil(total / (PAGE - 0.6))
    pages: list[list[tuple[Tree, list[str]]]] = [[]]
    for row in rows:
        used, heading = _height(pages[-1]), row[0].banner if banners else row[0].depth == 0
        if used + _height([row]) > PAGE + 1e-9 or heading and used > even - 1e-9:
            pages.append([])
        pages[-1].append(row)
    return pages


def _height(page: Sequence[tuple[Tree, list[str]]]) -> float:
    return sum(len(label) * LINE + GAP * (1 + tree.banner) for tree, label in page)


def _draw(
    canvas: Canvas, page: Sequence[tuple[Tree, list[str]]], x: Axis, heading: str, left: float, right: float
) -> None:
    height, (low, high) = _height(page), x.limits
    axes = canvas.axes(Box(left, HEAD, WIDTH - left - right - 0.1, height), x, Axis((height, 0), ticks=None))
    axes.axvline(0, color=GREY, linewidth=0.7, linestyle=(0, (3, 2)))
    canvas.text(WIDTH - 0.03, HEAD / 2, heading, ha="right", weight="bold")
    marks: dict[str, list[tuple[float, float]]] = {"s": [], "o": [], "<": [], ">": [], "bar": []}
    top = 0.0
    for tree, label in page:
        size = _height([(tree, label)])
        y, top = top + size / 2, top + size
        backing = (
            {"bbox": {"facecolor": "white", "edgecolor": "none", "pad": 1}, "style": "italic"} if tree.banner else {}
        )
        canvas.text(
            0.03 + INDENT * tree.depth,
            HEAD + y,
            "\n".join(label),
            weight="bold" if tree.strong or tree.banner else "normal",
            **backing,
        )
        canvas.text(WIDTH - 0.03, HEAD + y, tree.text, ha="right")
        marks["o"] += [(0, y)] * tree.reference
        marks["s"] += [] if tree.estimate is None else [(tree.estimate, y)]
        if tree.limits:
            marks["bar"] += [(max(tree.limits[0], low), y), (min(tree.limits[1], high), y), (np.nan, np.nan)]
            marks["<"] += [(low, y)] * (tree.limits[0] < low)
            marks[">"] += [(high, y)] * (tree.limits[1] > high)
    for marker, points in marks.items():
        style = (
            {}
            if marker == "bar"
            else {
                "marker": marker,
                "linestyle": "",
                "markersize": 4.2,
                "markerfacecolor": "white" if marker == "o" else COLOURS[0],
            }
        )
        axes.plot(*np.reshape(points, (-1, 2)).T, color=COLOURS[0], clip_on=False, **style)
