"""The colours and lines that all figures share, and the layout of their axes and legends, in inches."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from statreport.report.figures.scales import DIGIT, LINE, Axis, set_ticks, widest
from statreport.text import typeset

WIDTH = 6.5
BELOW_AXES = 0.55
BOLD = 1.12
"""How much wider bold text is."""
INK = "#1a1a1a"
GREY = "#6e6e6e"
PALE = "#d9d9d9"
GUIDE: dict[str, Any] = {"color": GREY, "linewidth": 0.7, "linestyle": (0, (3, 2))}
COLOURS = ("#00598f", "#c85200", "#007d5b", "#a8558b", "#b07d00", "#3f9fd6", "#1a1a1a", "#808080")
DASHES = ("-", (0, (5, 2)), (0, (1, 1.2)), (0, (6, 1.5, 1, 1.5)), (0, (2.5, 2.5)))


def line_style(index: int) -> dict[str, Any]:
    """Colour and dashes both differ, for greyscale and for colour-blind readers."""
    return {"color": COLOURS[index % len(COLOURS)], "linestyle": DASHES[index % len(DASHES)]}


@dataclass(frozen=True)
class Box:
    """A rectangle, in inches from the top left corner."""

    left: float
    top: float
    width: float
    height: float


class Canvas:
    """What a figure is drawn on. On a narrow one, for a phone, grids and legends rearrange themselves."""

    def __init__(self, size: tuple[float, float], narrow: bool = False) -> None:
        from matplotlib.figure import Figure as Drawing

        self.size = size
        self.width = size[0]
        self.narrow = narrow
        self.drawing = Drawing(size)
        self.right = 0.0
        self.bottom = 0.0

    def _reach(self, right: float, bottom: float) -> None:
        self.right = max(self.right, right)
        self.bottom = max(self.bottom, bottom)

    def text(self, x: float, y: float, text: str, **style: Any) -> None:
        self._reach(x, y + LINE * (text.count("\n") + 2) / 2)
        self.drawing.text(x / self.width, 1 - y / self.size[1], text, **{"va": "center", **style})

    def line(self, across: Sequence[float], down: Sequence[float], **style: Any) -> None:
        from matplotlib.lines import Line2D

        self._reach(max(across), max(down) + 0.05)
        x = [value / self.width for value in across]
        self.drawing.add_artist(Line2D(x, [1 - value / self.size[1] for value in down], **style))

    def axes(self, box: Box, x: Axis, y: Axis) -> Any:
        """Axes that fill the box, with their ticks and labels outside it."""
        axes = self._blank_axes(x, y)
        self._place(axes, box, x)
        self._reach(box.left + box.width, box.top + box.height + BELOW_AXES)
        return axes

    def panel(self, box: Box, x: Axis, y: Axis, title: str = "", title_lines: int = 0) -> Any:
        """Axes that fit into the box with their title, ticks and labels.

        The margins are worked out here, since matplotlib's layout engines draw a figure twice.
        """
        axes = self._blank_axes(x, y)
        self._reach(box.left + box.width, box.top + box.height)
        top = box.top + title_lines * LINE + 0.16
        bottom = box.top + box.height - 0.28 - x.tick_depth - LINE * _line_count(x.label, box.width - 0.6, 2)
        height = bottom - top
        left = 0.16
        if y.scale != "hidden":
            left += widest(set_ticks(axes.yaxis, y, height)) + LINE * _line_count(y.label, height + 0.3, 2)
            axes.set_ylabel(lines(y.label, height + 0.3, 2))
        # The label of a tick at either end overhangs the axes.
        overhang = max(0.18, widest(set_ticks(axes.xaxis, x, box.width - left - 0.18)) / 2 + 0.02)
        left = max(left, overhang)
        width = box.width - left - overhang
        self._place(axes, Box(box.left + left, top, width, height), x)
        centre = (box.width / 2 - left) / width
        axes.set_title(lines(title, (box.width - 0.1) / BOLD, 3), x=centre, y=1, pad=7, weight="bold")
        return axes

    def _blank_axes(self, x: Axis, y: Axis) -> Any:
        axes = self.drawing.add_axes((0, 0, 1, 1))
        if x.scale == "log":
            axes.set_xscale("log")
        if y.scale == "log":
            axes.set_yscale("log")
        axes.set_xlim(*x.at(x.shown))
        axes.set_ylim(*y.at(y.shown))
        if y.scale == "hidden":
            axes.yaxis.set_visible(False)
            axes.spines["left"].set_visible(False)
        return axes

    def _place(self, axes: Any, box: Box, x: Axis) -> None:
        width, height = self.size
        bottom = 1 - (box.top + box.height) / height
        axes.set_position((box.left / width, bottom, box.width / width, box.height / height))
        set_ticks(axes.xaxis, x, box.width)
        room = min(box.width + 0.5, 2 * (width - box.left) - box.width)
        axes.set_xlabel(lines(x.label, room, 2))

    def legend(self, top: float, labels: Sequence[str], styles: Sequence[dict[str, Any]] = ()) -> None:
        if not labels:
            return
        if self.narrow and top:
            top = self.bottom
        columns, room = _legend_shape(labels, self.width)
        for index, label in enumerate(labels):
            x = 0.3 + index % columns * room
            y = top + (index // columns + 0.5) * 2 * LINE
            style = styles[index] if styles else line_style(index)
            self.line([x, x + 0.35], [y, y], **style)
            self.text(x + 0.42, y, lines(label, room - 0.5, 2))


def lines(text: str, room: float, most: int) -> str:
    """The text wrapped to `room` inches, on at most `most` lines."""
    return "\n".join(typeset.wrapped(text, room / DIGIT, most))


def _line_count(text: str, room: float, most: int) -> int:
    return len(typeset.wrapped(text, room / DIGIT, most)) if text else 0


def _legend_shape(labels: Sequence[str], width: float) -> tuple[int, float]:
    """The number of its columns, and the width of each."""
    room = min(max(map(typeset.width, labels)) * DIGIT + 0.65, (WIDTH - 0.3) / 2)
    return max(int((width - 0.3) / room + 1e-9), 1), room


def legend_height(labels: Sequence[str], width: float = WIDTH) -> float:
    return math.ceil(len(labels) / _legend_shape(labels, width)[0]) * 2 * LINE if labels else 0.0


@dataclass(frozen=True)
class Grid:
    """Panels of one size, with room for the longest title."""

    titles: Sequence[str]
    columns: int
    height: float
    width: float = WIDTH

    @classmethod
    def of(cls, titles: Sequence[str], height: float) -> "Grid":
        """In three columns, or in two where that leaves fewer gaps."""
        return cls(titles, 2 if len(titles) in (1, 2, 4) else 3, height)

    @property
    def title_lines(self) -> int:
        room = (self.width / self.columns - 0.1) / BOLD
        return max(_line_count(title, room, 3) for title in self.titles)

    @property
    def size(self) -> tuple[float, float]:
        return self.width, math.ceil(len(self.titles) / self.columns) * (self.height + self.title_lines * LINE)

    def panel(self, canvas: Canvas, index: int, x: Axis, y: Axis) -> Any:
        grid = self
        if canvas.narrow:
            grid = replace(self, columns=1 if self.columns <= 2 else 2, width=canvas.width)
        width = grid.width / grid.columns
        height = grid.height + grid.title_lines * LINE
        box = Box(index % grid.columns * width, index // grid.columns * height, width, height)
        return canvas.panel(box, x, y, grid.titles[index], grid.title_lines)
