"""Flow diagrams: from those in the data, through the exclusions, to those analysed. A trial's has a column an arm."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise

from statreport.errors import counted
from statreport.report.figures.canvas import GREY, WIDTH, Canvas
from statreport.report.figures.charts import figure
from statreport.report.figures.scales import DIGIT, LINE
from statreport.report.model_view import ModelView
from statreport.report.sentences.arm_words import allocated_clusters
from statreport.report.visit_view import all_randomised, people_of, rows_of_people
from statreport.report.words import condition_words
from statreport.report.words.display_names import Names
from statreport.results.data_records import FlowStep, Provenance
from statreport.text import typeset
from statreport.text.document import Figure
from statreport.text.english import are_people, opening, singular

PADDING = 0.09
ARROW = 0.26
MARGIN = 0.06
MOST_REASONS = 12


@dataclass(frozen=True)
class FlowBox:
    """A box and its text. Lengths are in inches, and `centre` is measured across the page."""

    centre: float
    top: float
    width: float
    height: float
    lines: Sequence[str]

    @property
    def bottom(self) -> float:
        return self.top + self.height


def of_sample(
    data: Provenance, names: Names, count_of: Callable[[int], str], whose: str = "", verb: str = "analysed"
) -> Figure:
    """`whose` counts the people to whom the last box's rows belong."""
    first = [f"{count_of(data.rows)} in the data"]
    excluded = _excluded(names, data, [step.removed for step in data.flow])
    last = [f"{count_of(data.analysed)} {verb}", *([f"from {whose}"] if whose else [])]

    def layout(width: float) -> list[FlowBox]:
        boxes: list[FlowBox] = []
        for text, centre, across in ((first, 0.26, 0.4), (excluded, 0.67, 0.58), (last, 0.26, 0.4)):
            top = boxes[-1].bottom + ARROW / 2 if boxes else MARGIN
            lines = _wrapped(text, across * width)
            boxes.append(FlowBox(centre * width, top, across * width, len(lines) * LINE + 2 * PADDING, lines))
        return boxes

    def draw(canvas: Canvas) -> None:
        start, aside, end = boxes = layout(canvas.width)
        _draw_arrow(canvas, start, end)
        middle, tip = aside.top + aside.height / 2, aside.centre - aside.width / 2 - 0.04
        canvas.line([start.centre, tip], [middle, middle], color=GREY, linewidth=0.8)
        canvas.line([tip], [middle], color=GREY, marker=">", markersize=4)
        for box in boxes:
            _draw_box(canvas, box)

    size = (WIDTH, layout(WIDTH)[-1].bottom + MARGIN)
    told = f"Flow diagram. {first[0]}; {excluded[0]}; {' '.join(last)}."
    return figure("flow", f"Selection of the {count_of(data.analysed)} {verb}.", told, size, draw)


def by_arm(view: ModelView) -> Figure:
    data = view.results.data
    arms = view.model.arms
    first = [f"{view.units(data.rows)} {view.spelt('randomised') if _all_randomised(view) else 'in the data'}"]
    if others := data.rows - sum(arm.rows for arm in arms):
        first.append(f"{others:,} in another arm, or with none recorded")
    stages = [[[_arm_title(view, arm.level), view.units(arm.rows)] for arm in arms]]
    if any(sum(arm.removed) for arm in arms):
        stages.append([_excluded(view.names, data, arm.removed) for arm in arms])
    stages.append([[f"{arm.rows - sum(arm.removed):,} {view.spelt('analysed')}"] for arm in arms])
    whose, allocation = view.unit, "allocation"
    if arms[0].people:
        whose = people_of(view)
        _count_people(view, first, stages)
    if clusters := allocated_clusters(view):
        allocation = f"the allocation of their {clusters}"
        for arm, analysed in zip(arms, stages[-1], strict=True):
            analysed.append(f"in {counted(arm.clusters or 0, singular(clusters), clusters)}")

    def draw(canvas: Canvas) -> None:
        levels = _layout(first, stages, canvas.width)
        for above, below in pairwise(levels):
            for place, box in enumerate(below):
                _draw_arrow(canvas, above[min(place, len(above) - 1)], box)
        for box in chain(*levels):
            _draw_box(canvas, box)

    told = "; ".join(f"{', '.join(stages[0][place])}, {stages[-1][place][0]}" for place in range(len(arms)))
    size = (WIDTH, _layout(first, stages, WIDTH)[-1][0].bottom + MARGIN)
    caption = f"Flow of {whose} from {allocation} to analysis."
    return figure("flow", caption, f"Flow diagram. {told}.", size, draw)


def _all_randomised(view: ModelView) -> bool:
    """Whether each row is one person in an arm. Rules may have removed rows that are no such thing."""
    data = view.results.data
    one_each = are_people(view.unit) and not (view.study.weights or view.study.cluster or view.outcome.in_intervals)
    one_each = one_each and not allocated_clusters(view)
    in_arms = data.rows == sum(arm.rows for arm in view.model.arms)
    return one_each and in_arms and all(step.kind == "missing" for step in data.flow if step.removed)


def _arm_title(view: ModelView, level: str) -> str:
    """ "Yes" alone would not say what an arm was given."""
    exposure, names = view.model.exposure or "", view.names
    return names.in_legend(exposure, level)


def _count_people(view: ModelView, first: list[str], stages: list[list[list[str]]]) -> None:
    """Puts people before their visits in each box."""
    arms, people, rows = view.model.arms, people_of(view), rows_of_people(view)
    which = view.spelt("randomised") if all_randomised(view) else "in the data"
    first[:] = [f"{sum(arm.people or 0 for arm in arms):,} {people} {which}"]
    if others := view.results.data.rows - sum(arm.rows for arm in arms):
        first.append(f"and {others:,} {rows} in another arm, or with none recorded")
    for arm, allocated, *excluded, analysed in zip(arms, *stages, strict=True):
        allocated[1] = f"{arm.people:,} {people} ({arm.rows:,} {rows})"
        left = arm.rows - sum(arm.removed)
        analysed[0] = f"{arm.people_analysed:,} {people} {view.spelt('analysed')} ({left:,} {rows})"
        if sum(arm.removed):
            lost = (arm.people or 0) - (arm.people_analysed or 0)
            excluded[0][0] = f"{counted(sum(arm.removed), singular(rows), rows)} excluded"
            excluded[0] += [f"{counted(lost, singular(people), people)} had none left"] * bool(lost)


def _reason(names: Names, data: Provenance, step: FlowStep) -> str:
    lacking = [name for name, count in data.missing.items() if count]
    if step.kind == "missing" and len(lacking) == 1:
        return f"Missing data on {names.words(lacking[0])}"
    return opening(condition_words.condition(names, step.reason)) if step.reason == step.rule else step.reason


def _excluded(names: Names, data: Provenance, removed: Sequence[int]) -> list[str]:
    worded = (_reason(names, data, step) for step in data.flow)
    counts = [(reason, count) for reason, count in zip(worded, removed, strict=True) if count]
    if len(counts) > MOST_REASONS:
        counts[MOST_REASONS - 1 :] = [("Other reasons", sum(count for _, count in counts[MOST_REASONS - 1 :]))]
    reasons = [f"{reason}: {count:,}" for reason, count in counts]
    return [f"{sum(removed):,} excluded" if reasons else "None excluded", *reasons]


def _wrapped(text: Sequence[str], width: float) -> list[str]:
    return [part for line in text for part in typeset.wrapped(line, (width - 0.12) / DIGIT, 8)]


def _layout(first: list[str], stages: Sequence[Sequence[list[str]]], width: float) -> list[list[FlowBox]]:
    levels = []
    top = MARGIN
    for texts in ([first], *stages):
        share = width / len(texts)
        across = min(share - 0.16, 2.9)
        lines = [_wrapped(text, across) for text in texts]
        height = max(map(len, lines)) * LINE + 2 * PADDING
        levels.append([FlowBox((place + 0.5) * share, top, across, height, text) for place, text in enumerate(lines)])
        top += height + ARROW * (1.5 if len(levels) == 1 else 1)
    return levels


def _draw_box(canvas: Canvas, box: FlowBox) -> None:
    left, right = box.centre - box.width / 2, box.centre + box.width / 2
    across = [left, right, right, left, left]
    canvas.line(across, [box.top, box.top, box.bottom, box.bottom, box.top], color=GREY, linewidth=0.8)
    canvas.text(box.centre, box.top + box.height / 2, "\n".join(box.lines), ha="center")


def _draw_arrow(canvas: Canvas, start: FlowBox, end: FlowBox) -> None:
    bend = start.bottom + ARROW / 2
    tip = end.top - 0.04
    across = [start.centre, start.centre, end.centre, end.centre]
    canvas.line(across, [start.bottom, bend, bend, tip], color=GREY, linewidth=0.8)
    canvas.line([end.centre], [tip], color=GREY, marker="v", markersize=4)
