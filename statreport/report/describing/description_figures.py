"""The option describe as a figure: stacked bars for categories; for numbers, histograms, or by groups their means."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import Any

import numpy as np

from statreport.report.describing.observed_view import ObservedView
from statreport.report.figures.bars import Bars, bar_chart
from statreport.report.figures.canvas import COLOURS, WIDTH, Canvas, Grid, line_style, lines
from statreport.report.figures.charts import chart
from statreport.report.figures.scales import DIGIT, LINE, Axis, array, span, widest
from statreport.report.style import Style
from statreport.report.tables.described_rows import percent
from statreport.results.observed_records import SummarisedVariable
from statreport.results.study_records import Results
from statreport.study.exhibit_options import ExhibitOptions
from statreport.text.document import Figure, plain_text
from statreport.text.english import are_people, opening
from statreport.text.label_grammar import doing

MARKERS = "os^Dv<>P"
DODGE = 0.25
"""The share of the smallest step along the axis over which the lines' marks are spread, so that none hides another."""
BESIDE_AXES = 0.9
"""The inches of a panel's width that its margins may take."""
WIDEST = 4
"""How many times the median interval's width one may have, and still set the axis."""
UPRIGHT = 16 * DIGIT
"""The length at which an upright tick wraps."""


def marked_style(index: int) -> dict[str, Any]:
    return line_style(index) | {"marker": MARKERS[index % len(MARKERS)], "markersize": 4}


def figures(results: Results, style: Style, exhibit: ExhibitOptions) -> Iterator[Figure]:
    yield figure_of(ObservedView.of(results, style, exhibit), exhibit.name)


def figure_of(view: ObservedView, key: str) -> Figure:
    variables = view.record.variables
    subjects = view.subjects([variable.name for variable in variables]) + view.by_words
    if len(variables) == 1 and variables[0].levels and subjects.lower().startswith("being "):
        subjects = f"{'P' if subjects[0].isupper() else 'p'}ercentage {subjects.partition(' ')[2]}"
    elif len(variables) == 1 and variables[0].levels and (done := _what_was_done(view, variables[0])):
        unit = view.record.population.unit
        subjects = f"percentage of {unit} {'who' if are_people(unit) else 'that'} {done}{view.by_words}"
    notes = [*view.rows_notes(), *view.ungrouped("are not shown")]
    for variable in variables:
        if variable.missing:
            notes.append(f"Values of {view.names.words(variable.name)} were missing for {variable.missing[0]:,}.")
    draw = _bars if variables[0].levels else _histograms if all(row.histogram for row in variables) else _means
    return draw(view, key, f"{opening(subjects)}.", " ".join(map(plain_text, notes)))


def _what_was_done(view: ObservedView, variable: SummarisedVariable) -> str:
    """Of a yes or no whose label is a verb, as "Bought insurance" is."""
    is_answer = all(view.names.answer(variable.name, row.level) is not None for row in variable.levels)
    done = doing(view.names.bare(variable.name)) if is_answer and variable.name not in view.names.phrases else None
    return done.past if done else ""


def _histograms(view: ObservedView, key: str, title: str, notes: str) -> Figure:
    variables, unit = view.record.variables, view.record.population.unit
    titles = [""] * len(variables)
    grid = Grid(titles, 1, 2.8, WIDTH * 0.8) if len(titles) == 1 else Grid.of(titles, 2.3)

    def draw(canvas: Canvas) -> None:
        for index, variable in enumerate(variables):
            assert variable.histogram
            edges, heights = array(variable.histogram.edges), 100 * array(variable.histogram.shares)
            is_centred = edges[1] - edges[0] == 1 and edges[0] % 1
            x = Axis(span(edges), view.names.variable(variable.name), "whole" if is_centred else "linear")
            axes = grid.panel(canvas, index, x, Axis((0, 1.05 * heights.max()), f"% of {unit}"))
            axes.bar(edges[:-1], heights, np.diff(edges), align="edge", color=COLOURS[0], ec="white", linewidth=0.4)

    explained = f" Each bar shows the percentage of {unit} in its range. {notes}"
    return chart(key, (title, explained), f"Histogram. {title}", grid, draw)


def _bars(view: ObservedView, key: str, title: str, notes: str) -> Figure:
    record = view.record
    places = dict(enumerate(map(view.group_label, record.groups), 1))

    def legend(variable: SummarisedVariable) -> list[str]:
        return [view.names.level(variable.name, row.level) for row in variable.levels]

    def rows(variable: SummarisedVariable) -> Iterator[tuple[str, list[float]]]:
        label = view.names.variable(variable.name)
        if is_headed := places or len(record.variables) == 1:
            yield label, []
        for place, group in (places or {0: "All" if is_headed else label}).items():
            if n := variable.n[place]:
                yield f"{group} (n = {n:,})", [row.share[place] for row in variable.levels]

    blocks = [
        Bars(levels, [row for variable in alike for row in rows(variable)])
        for levels, alike in groupby(record.variables, legend)
    ]
    caption = (title, f" Bars show the percentage at each level, in the legend's order from left to right. {notes}")
    return bar_chart(key, caption, f"Stacked bar chart. {title}", blocks, "Percentage", partial(percent, view.numbers))


def _means(view: ObservedView, key: str, title: str, notes: str) -> Figure:
    """The first column of `by` runs along the axis, the second has a line for each value, and the third a panel."""
    record = view.record
    groups = {(*levels, "", "")[:3]: place for place, levels in enumerate(record.groups, 1)} or {("", "", ""): 0}
    along, series, facets = (record.levels[place] if place < len(record.by) else [""] for place in range(3))
    ticks = [view.names.level(record.by[0], level) for level in along] if record.by else ["All"]
    amounts = _amounts(ticks)
    positions = np.arange(len(along), dtype=float) if amounts is None else amounts
    step = np.diff(positions).min() if len(positions) > 1 else 1.0
    shifts = (np.arange(len(series)) - (len(series) - 1) / 2) * step * DODGE / len(series)
    x = Axis(
        (positions[0] - step / 2, positions[-1] + step / 2), view.names.variable(record.by[0]) if record.by else ""
    )
    panels = [(variable, facet) for variable in record.variables for facet in facets]
    titles = [view.group_label(["", "", facet], 2) for _, facet in panels]
    grid = Grid(titles, 1, 3.2, WIDTH * 0.8) if len(panels) == 1 else Grid.of(titles, 2.3)
    steps = np.ptp(x.limits) / step

    def tick_room(width: float) -> float:
        return float((width - BESIDE_AXES) / steps)

    if len(panels) == 1 and amounts is None and widest(ticks) + DIGIT > tick_room(grid.width):
        grid = replace(grid, width=WIDTH)
    if amounts is None:
        grid = replace(grid, height=grid.height + _laid_out(ticks, tick_room(grid.width / grid.columns))[2])
    joined = len(series) > 1 or amounts is not None
    styles = [marked_style(index) | ({} if joined else {"linestyle": "none"}) for index in range(len(series))]

    def draw(canvas: Canvas) -> None:
        for index, (variable, facet) in enumerate(panels):
            # The last entry stands for a group that has no rows.
            means, lower, upper = (array([*variable.statistics[name], None]) for name in ("mean", "lower", "upper"))
            y = Axis(_reach(variable, list(groups.values()))[0], view.names.variable(variable.name))
            width = canvas.width / (grid.columns if not canvas.narrow else 1 if grid.columns <= 2 else 2)
            if amounts is None:
                texts, angle, depth = _laid_out(ticks, tick_room(width))
                axes = grid.panel(canvas, index, replace(x, tick_depth=depth), y)
                axes.set_xticks(positions, texts, rotation=angle)
            else:
                axes = grid.panel(canvas, index, x, y)
                room = axes.get_position().width * canvas.width / steps
                axes.set_xticks(positions, _thinned(positions, ticks, (widest(ticks) + DIGIT) / room * step))
            for level, shift, style in zip(series, shifts, styles, strict=True):
                places = [groups.get((value, level, facet), -1) for value in along]
                axes.vlines(positions + shift, lower[places], upper[places], color=style["color"], linewidth=1)
                axes.plot(positions + shift, means[places], **style)

    legend = [view.group_label(["", level], 1) for level in series] if len(record.by) > 1 else []
    explained = f" Marks are observed means, and bars {view.confidence} confidence intervals."
    explained += f" {view.allowance('Confidence intervals')} {notes}"
    if view.everyday:
        explained = f" Dots are raw averages, and the line through each is its likely range. {notes}"
    if any(_reach(variable, list(groups.values()))[1] for variable in record.variables):
        explained += " A line that meets the edge of the plot runs beyond it."
    if any(
        variable.n[place] and variable.statistics["lower"][place] is None
        for variable in record.variables
        for place in groups.values()
    ):
        explained += " A group too small for an interval has none, and one individual's values are not shown."
    return chart(key, (title, explained), f"Means with intervals. {title}", grid, draw, legend, styles)


def _reach(variable: SummarisedVariable, places: list[int]) -> tuple[tuple[float, float], bool]:
    """The axis's range, and whether it cuts an interval, as it does one so wide that it would flatten the rest."""
    means, lower, upper = (array(variable.statistics[name])[places] for name in ("mean", "lower", "upper"))
    widths = upper - lower
    if not (known := np.isfinite(widths)).any():
        return span(means), False
    kept = widths <= max(WIDEST * np.quantile(widths[known], 0.5, method="lower"), np.nanmax(means) - np.nanmin(means))
    low, high = span(means, lower[kept], upper[kept])
    return (low, high), bool((lower < low).any() or (upper > high).any())


def _amounts(ticks: Sequence[str]) -> Any:
    """The numbers that rising levels spell, such as the weeks of visits; or None."""
    try:
        values = np.array([tick.replace(",", "").replace("−", "-") for tick in ticks], float)
    except ValueError:
        return None
    return values if np.isfinite(values).all() and (np.diff(values) > 0).all() else None


def _laid_out(ticks: Sequence[str], room: float) -> tuple[list[str], int, float]:
    """Names that are `room` inches apart: their texts, angle and depth beyond a line. No word is broken."""
    longest = widest([word for tick in ticks for word in tick.split()])
    texts = [lines(tick, max(room - DIGIT, longest), 99) for tick in ticks]
    breaks = max(text.count("\n") for text in texts)
    if longest + DIGIT <= room and breaks < 4:
        return texts, 0, LINE * breaks
    most = max(int(room / LINE), 1)
    texts = [lines(tick, max(UPRIGHT, longest, 1.5 * widest([tick]) / most), 99) for tick in ticks]
    depth = widest([line for text in texts for line in text.split("\n")]) - LINE
    return _thinned(range(len(texts)), texts, 0.8 * LINE / room), 90, max(depth, 0)


def _thinned(positions: Any, ticks: Sequence[str], needed: float) -> list[str]:
    """One that would come within `needed` of the last goes unnamed."""
    labels, last = [], -np.inf
    for position, tick in zip(positions, ticks, strict=True):
        fits = position - last >= needed
        labels.append(tick if fits else "")
        last = position if fits else last
    return labels
