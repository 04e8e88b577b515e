"""The exposure, the mediator and the outcome as boxes, with the estimate of each path beside its arrow."""

import math
from collections.abc import Sequence

from statreport.errors import listed
from statreport.report.figures.canvas import GUIDE, INK, WIDTH, Canvas, lines
from statreport.report.figures.charts import figure
from statreport.report.figures.scales import LINE
from statreport.report.mediation_view import MediationView, PathEstimate
from statreport.report.sentences import mediation_sentences
from statreport.results.mediation_records import Decomposition
from statreport.text.document import Figure, plain_text
from statreport.text.english import with_article

KEY = "path-diagram"
MOST_PANELS, MOST_LINES = 3, 4
BOX = (1.5, 0.56)
PANEL = 2.95
RISE = 1.65
HEAD = 0.09
SOLID = {"color": INK, "linewidth": 0.9}
Point = tuple[float, float]


def diagrams(mediation: MediationView) -> list[Figure]:
    """A panel for each comparison, if they are few."""
    view, record = mediation.view, mediation.record
    rows = record.comparisons
    if len(rows) > MOST_PANELS:
        return []

    def draw(canvas: Canvas) -> None:
        for place, row in enumerate(rows):
            _panel(canvas, mediation, row, place * PANEL)

    what = f"Paths from {mediation.exposure} to {mediation.outcome}"
    measures = {"a": mediation.first_path(record), "b": mediation.second_path()}
    ratios = [
        f"Path {name} is {with_article(found[0].measure)}." for name, found in measures.items() if _is_ratio(found)
    ]
    compared = view.names.comparison(measures["b"][0].row) if measures["b"] else ""
    caption = [
        f"{what}, with {view.ci}s.",
        f"Path b is {compared if compared.startswith('per ') else f'for {compared}'} of {mediation.mediator}."
        * bool(compared),
        *ratios,
        mediation_sentences.scale(mediation) * bool(ratios or mediation.unit),
        f"Dashed arrows show moderation by {listed(map(view.names.words, record.moderators))}; the indirect and "
        "direct effects are averages." * bool(record.moderators),
    ]
    alt = f"{what}: one arrow goes directly, and two pass through {mediation.mediator}."
    return [figure(KEY, " ".join(filter(None, caption)), alt, (WIDTH, PANEL * len(rows)), draw)]


def _is_ratio(estimates: Sequence[PathEstimate]) -> bool:
    return bool(estimates) and estimates[0].measure != "difference"


def _panel(canvas: Canvas, mediation: MediationView, row: Decomposition, top: float) -> None:
    view, record, (width, height) = mediation.view, mediation.record, BOX
    high = top + 0.1 + height / 2
    low, left, right, middle = high + RISE, 0.1 + width / 2, WIDTH - 0.1 - width / 2, WIDTH / 2
    _box(canvas, (left, low), f"{view.names.bare(row.term)} ({view.names.comparison(row)})")
    _box(canvas, (middle, high), view.names.variable(record.mediator))
    _box(canvas, (right, low), view.wording.subject())
    ends = (
        ((left, low - height / 2), (middle - width / 2, high + height / 2)),
        ((middle + width / 2, high + height / 2), (right, low - height / 2)),
        ((left + width / 2, low), (right - width / 2, low)),
    )
    for start, end in ends:
        _arrow(canvas, start, end, SOLID)
    beside = high + 0.5
    canvas.text(0.1, beside, _label(mediation, "a", mediation.first_path(row)), ha="left", va="bottom")
    canvas.text(WIDTH - 0.1, beside, _label(mediation, "b", mediation.second_path()), ha="right", va="bottom")
    effects = {"Direct effect": row.direct, "Indirect effect": row.indirect}
    if view.style.paths(mediation):  # whose sentences give them these letters
        effects = {"Direct effect, c′": row.direct, "Total effect, c": row.total, "Indirect effect, ab": row.indirect}
    for place, (name, effect) in enumerate(effects.items()):
        canvas.text(
            middle, low + (1.2 + 1.3 * place) * LINE, f"{name}: {plain_text(mediation.cell(effect))}", ha="center"
        )
    if not record.moderators:
        return
    centre = middle, high + 0.58 * RISE
    _box(canvas, centre, listed(map(view.names.variable, record.moderators)), 0.4)
    of_exposure, of_mediator = (
        not set(view.predictors[name].modifiers).isdisjoint(record.moderators) for name in (row.term, record.mediator)
    )
    share = (centre[1] - ends[0][0][1]) / (ends[0][1][1] - ends[0][0][1])
    reach = middle - left - share * (ends[0][1][0] - left) - 0.04
    if of_exposure:
        _arrow(canvas, (middle - width / 2, centre[1]), (middle - reach, centre[1]), GUIDE)
        _arrow(canvas, (middle, centre[1] + 0.2), (middle, low - 0.02), GUIDE)
    if of_mediator:
        _arrow(canvas, (middle + width / 2, centre[1]), (middle + reach, centre[1]), GUIDE)


def _label(mediation: MediationView, name: str, estimates: Sequence[PathEstimate]) -> str:
    """One with many strata is left to the table."""
    view = mediation.view
    cells = [plain_text(view.numbers.with_limits(path.texts)) for path in estimates]
    if not 0 < len(cells) <= MOST_LINES or len(estimates[0].row.stratum) > 1:
        return f"Path {name}"
    if not estimates[0].row.stratum:
        return f"Path {name}: {cells[0]}"
    [modifier] = estimates[0].row.stratum
    levels = (
        lines(view.names.level(modifier, mediation.rounded(path.row.stratum)[modifier]), 0.9, 1) for path in estimates
    )
    heading = lines(f"Path {name}, by {view.names.words(modifier)}", 2.3, 1)
    return "\n".join([heading, *(f"{level}: {cell}" for level, cell in zip(levels, cells, strict=True))])


def _box(canvas: Canvas, centre: Point, text: str, height: float = BOX[1]) -> None:
    (x, y), across, down = centre, BOX[0] / 2, height / 2
    canvas.line(
        [x + across * sign for sign in (-1, 1, 1, -1, -1)], [y + down * sign for sign in (-1, -1, 1, 1, -1)], **SOLID
    )
    canvas.text(x, y, lines(text, BOX[0] - 0.1, int(height / LINE)), ha="center")


def _arrow(canvas: Canvas, start: Point, end: Point, style: dict[str, object]) -> None:
    canvas.line([start[0], end[0]], [start[1], end[1]], **style)
    back = math.atan2(start[1] - end[1], start[0] - end[0])
    (x1, y1), (x2, y2) = [
        (end[0] + HEAD * math.cos(back + turn), end[1] + HEAD * math.sin(back + turn)) for turn in (-0.4, 0.4)
    ]
    canvas.line([x1, end[0], x2], [y1, end[1], y2], **style | {"linestyle": "-"})
