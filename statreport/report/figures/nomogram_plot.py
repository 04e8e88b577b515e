"""A nomogram, and the same points as a table."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from statreport.report import digits
from statreport.report.figures.canvas import INK, WIDTH, Canvas, lines
from statreport.report.figures.charts import figure
from statreport.report.figures.scales import DIGIT, LINE, widest
from statreport.report.model_view import ModelView
from statreport.report.prose import capital
from statreport.results.nomogram_records import NOMOGRAM, SCORE_CHART, Nomogram, PointScale, PredictionScale
from statreport.text.document import Column, Figure, Row, Table

LEFT, LENGTH, TICK, GAP = 1.95, 4.05, 0.045, 0.14
"""Inches."""
FAR = 0.4
"""A value that is not round is marked only this far from its neighbours."""


class Graduation(NamedTuple):
    place: float
    """Inches along its ruler."""
    label: str
    tier: int = 0
    """Its label's line: 0 is above the ruler, 1 below it, 2 above the first, and so on."""


class Ruler(NamedTuple):
    title: str
    marks: list[Graduation]
    ends: tuple[float, float]

    def room(self, side: int) -> float:
        """For its labels above (0) or below (1)."""
        tiers = [mark.tier // 2 + 1 for mark in self.marks if mark.tier % 2 == side]
        return max(TICK + LINE * max(tiers, default=0), LINE * (self.title.count("\n") + 1) / 2)


def exhibits(view: ModelView) -> Iterator[Figure | Table]:
    if nomogram := view.model.nomogram:
        yield _figure(view, nomogram)
        yield _table(view, nomogram)


def _is_clear(mark: Graduation, others: Sequence[Graduation], least: float = 0.0) -> bool:
    return all(
        abs(mark.place - other.place) >= max((widest([mark.label]) + widest([other.label])) / 2 + DIGIT, least)
        for other in others
        if other.tier == mark.tier
    )


def _thinned(wanted: Sequence[Graduation], spare: Sequence[Graduation] = ()) -> list[Graduation]:
    kept: list[Graduation] = []
    for marks, least in ((wanted, 0.0), (spare, FAR)):
        for mark in marks:
            if _is_clear(mark, kept, least):
                kept.append(mark)
    return kept


def _ruler(title: str, marks: list[Graduation], places: Sequence[float] = ()) -> Ruler:
    places = places or [mark.place for mark in marks]
    return Ruler(lines(title, LEFT - 0.5, 3), marks, (min(places), max(places)))


def _even(title: str, top: int, step: int) -> Ruler:
    return _ruler(title, [Graduation(LENGTH * value / top, f"{value:,}") for value in range(0, top + 1, step)])


def _stretches(points: Sequence[float]) -> list[range]:
    """The runs over which a curve only rises or only falls. Neighbours share their turn."""
    turns = [
        at for at in range(1, len(points) - 1) if (points[at] - points[at - 1]) * (points[at + 1] - points[at]) < 0
    ]
    return [range(start, end + 1) for start, end in zip([0, *turns], [*turns, len(points) - 1], strict=True)]


def _labels(view: ModelView, scale: PointScale) -> list[str]:
    if scale.round_values is None:
        return [view.names.level(scale.term, value) for value in scale.values]
    return [view.names.written(scale.term, float(value), digits.plain(float(value), 10)) for value in scale.values]


def _of_predictor(view: ModelView, scale: PointScale) -> Iterator[Ruler]:
    title, labels = view.names.variable(scale.term), _labels(view, scale)
    marks = [Graduation(LENGTH * points / 100, label) for points, label in zip(scale.points, labels, strict=True)]
    if scale.round_values is None:
        placed: list[Graduation] = []
        for mark in sorted(marks):
            mark = mark._replace(label=lines(mark.label, 2 * (WIDTH - LEFT - mark.place), 1))
            while not _is_clear(mark, placed):
                mark = mark._replace(tier=mark.tier + 1)
            placed.append(mark)
        yield _ruler(title, placed)
        return
    stretches = _stretches(scale.points)
    for stretch in stretches:
        rounds = [marks[at] for at in stretch if scale.values[at] in scale.round_values]
        every = [marks[at] for at in stretch]
        shown = _thinned([every[0], every[-1], *rounds], every)
        part = f": {every[0].label} to {every[-1].label}" if len(stretches) > 1 else ""
        yield _ruler(title + part, shown, [mark.place for mark in every])


def _predicted(view: ModelView, scale: PredictionScale) -> tuple[str, list[str]]:
    """Its title and its values."""
    if view.of_means:
        title = f"Predicted: {view.names.variable(view.outcome.outcome)}"
        return title, [digits.plain(value, 10) for value in scale.values]
    title = f"{capital(view.wording.risk)}{view.wording.by_time(scale.time)}, %"
    return title, [digits.plain(round(100 * value, 10)) for value in scale.values]


def _range_note(nomogram: Nomogram) -> str:
    continuous = any(scale.round_values is not None for scale in nomogram.predictors)
    return " Continuous predictors are shown between their 1st and 99th centiles." * continuous


def _figure(view: ModelView, nomogram: Nomogram) -> Figure:
    most = sum(max(scale.points) for scale in nomogram.predictors)
    step = next(step for step in (10, 20, 50, 100, 200) if most <= 13 * step)
    top = step * math.ceil(most / step - 1e-9)
    rulers = [_even("Points", 100, 10)]
    rulers += [ruler for scale in nomogram.predictors for ruler in _of_predictor(view, scale)]
    turning = len(rulers) > 1 + len(nomogram.predictors)
    rulers.append(_even("Total points", top, step))
    for scale in nomogram.predictions:
        title, labels = _predicted(view, scale)
        marks = [Graduation(LENGTH * points / top, label) for points, label in zip(scale.points, labels, strict=True)]
        rulers.append(_ruler(title, _thinned(marks)))

    def draw(canvas: Canvas) -> None:
        y = 0.0
        for ruler in rulers:
            y += GAP + ruler.room(0)
            canvas.text(0.03, y, ruler.title)
            canvas.line([LEFT + end for end in ruler.ends], [y, y], color=INK, linewidth=0.8)
            for mark in ruler.marks:
                x, side = LEFT + mark.place, 1 if mark.tier % 2 else -1
                canvas.line([x, x], [y, y + side * TICK], color=INK, linewidth=0.6)
                canvas.text(x, y + side * (TICK + LINE * (mark.tier // 2 + 0.55)), mark.label, ha="center")
            y += ruler.room(1)

    what = f"Nomogram for {view.wording.topic}."
    caption = (
        f"{what} Read each predictor's points on the top scale, add them, and read the prediction below the total."
        + " A predictor whose curve turns has a line for each stretch." * turning
        + _range_note(nomogram)
    )
    height = GAP + sum(GAP + ruler.room(0) + ruler.room(1) for ruler in rulers)
    return figure(NOMOGRAM, caption, f"Parallel scales. {what}", (WIDTH, height), draw)


def _table(view: ModelView, nomogram: Nomogram) -> Table:
    rows = []
    for scale in nomogram.predictors:
        rows.append(Row([view.names.variable(scale.term), ""], strong=True))
        ends = {at for stretch in _stretches(scale.points) for at in (stretch[0], stretch[-1])}
        for at, label in enumerate(_labels(view, scale)):
            if scale.round_values is None or at in ends or scale.values[at] in scale.round_values:
                rows.append(Row([label, digits.fixed(scale.points[at], 0)], depth=1))
    rows.append(Row(["Total of points for each prediction"], banner=True))
    for predicted in nomogram.predictions:
        title, labels = _predicted(view, predicted)
        rows.append(Row([title, ""], strong=True))
        pairs = zip(labels, predicted.points, strict=True)
        rows += [Row([label, digits.fixed(points, 0)], depth=1) for label, points in pairs]
    note = "Add the points of all predictors, and find the total in the lower part. Interpolate between rows."
    columns = [Column("Characteristic", numeric=False), Column("Points")]
    return Table(SCORE_CHART, f"Score chart for {view.wording.topic}", columns, rows, [note + _range_note(nomogram)])
