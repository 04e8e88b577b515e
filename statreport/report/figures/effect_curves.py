"""Effects along a predictor: shapes of curved terms, probability curves, and the plot of an interaction."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

import numpy as np

from statreport.errors import listed
from statreport.report.figures.canvas import COLOURS, GUIDE, Canvas, Grid, line_style, lines
from statreport.report.figures.charts import chart
from statreport.report.figures.scales import Axis, array, span
from statreport.report.model_view import ModelView
from statreport.report.prose import capital
from statreport.report.words import comparison_words
from statreport.results.capabilities import Capability
from statreport.results.estimate_records import Band, RiskCurve, Shape
from statreport.results.margin_records import InteractionLine, StratumCurve
from statreport.text.document import Figure

MOST_PANELS = 24
MOST_SHAPES = 9


def _along(view: ModelView, *bands: Band) -> Axis:
    limits, term = span(*(_places(view, band) for band in bands), margin=0.01), bands[0].term
    column = view.names.centred[term].column if term in view.names.centred else term
    return Axis(limits, view.names.variable(column), "date" if isinstance(bands[0].x[0], str) else "linear")


def _places(view: ModelView, band: Band) -> Any:
    centring = view.names.centred.get(band.term)
    return centring.mean + array(band.x) * (centring.sd or 1) if centring else array(band.x)


def _draw_bands(
    view: ModelView, axes: Any, x: Axis, bands: Iterable[tuple[Band, int]], height: Callable[..., Any]
) -> None:
    """Each band comes with the index of its colour and dashes. `height` takes stored values to the vertical axis."""
    for band, index in bands:
        along = x.at(_places(view, band))
        middle, lower, upper = (height(array(line)) for line in (band.y, band.lower, band.upper))
        axes.fill_between(along, lower, upper, color=COLOURS[index % len(COLOURS)], alpha=0.15, linewidth=0)
        axes.plot(along, middle, **line_style(index))


def _grid(titles: Sequence[str]) -> Grid:
    if len(titles) == 1:
        return Grid([""], 1, 2.9)
    columns = 2 if len(titles) in (2, 4) else 3 if len(titles) <= 12 else 4
    return Grid(titles, columns, min(2.3, 7.4 / math.ceil(len(titles) / columns) - 0.15))


def shapes(view: ModelView) -> Iterator[Figure]:
    """And the plot of an interaction, unless it would only redraw a shape from another reference."""
    crossed = view.model.interaction_lines
    if crossed and not (crossed[0].against and any(shape.term == crossed[0].term for shape in view.model.shapes)):
        yield _interaction(view, crossed)
    yield from _shapes(view, adjusters=False)


def shapes_of_adjusters(view: ModelView) -> Iterator[Figure]:
    """They are no result of a study of an exposure."""
    return _shapes(view, adjusters=True)


def _shapes(view: ModelView, *, adjusters: bool) -> Iterator[Figure]:
    exposure = view.model.exposure
    terms = list(dict.fromkeys(shape.term for shape in view.model.shapes))
    for place, term in enumerate(terms, 1):
        curves = [shape for shape in view.model.shapes if shape.term == term and any(shape.y)]
        if curves and adjusters == (exposure not in (None, term, *curves[0].stratum)):
            yield _shape(view, "shape" if place == 1 else f"shape-{place}", curves)


def _shape(view: ModelView, key: str, curves: list[Shape]) -> Figure:
    term = curves[0].term
    panels = [[shape for shape in curves if shape.outcome == equation] for equation in view.equations]
    panels = [panel for panel in panels if panel][:MOST_SHAPES]
    strata = list(dict.fromkeys(view.names.stratum_title(shape.stratum) for shape in curves if shape.stratum))
    grid = _grid([view.wording.subject(panel[0].outcome) for panel in panels])

    def draw(canvas: Canvas) -> None:
        ends = [array(line) for panel in panels for shape in panel for line in (shape.y, shape.lower, shape.upper)]
        y = Axis(span([0], *ends), capital(view.measure.name), "log" if view.measure.ratio else "linear")
        for place, panel in enumerate(panels):
            x = _along(view, panel[0])
            axes = grid.panel(canvas, place, x, y)
            axes.axhline(y.at(0), **GUIDE)
            indices = [strata.index(view.names.stratum_title(shape.stratum)) if strata else 0 for shape in panel]
            _draw_bands(view, axes, x, zip(panel, indices, strict=True), y.at)

    subject = view.wording.words(panels[0][0].outcome) if len(panels) == 1 else view.wording.topic
    what = f"{capital(view.wording.joined_to(view.measure.name, subject))} by {view.names.words(term)}"
    caption = f"{what}, relative to {view.names.value_words(term, curves[0].against)}."
    caption += _shading(view, len(curves), of_effects=True)
    if len(panels) == MOST_SHAPES < len(view.equations):
        caption += f" The first {len(panels)} are shown."
    return chart(key, caption, f"Line chart. {what}.", grid, draw, strata)


def _shading(view: ModelView, lines: int, *, of_effects: bool = False) -> str:
    if view.shrunk:
        return ""
    bands = f"bands are pointwise {view.ci}s" if lines > 1 else f"band is a pointwise {view.ci}"
    return f" The shaded {bands}{_method(view) * of_effects}."


def _method(view: ModelView) -> str:
    """Only where an effect's interval is not of the kind that Methods lead a reader to expect."""
    if view.model.instrumentation and view.model.instrumentation.weak:
        return " (Anderson–Rubin for instrumented terms)"
    return ", by the Wald method" if view.model.interval == "profile" else ""


def _interaction(view: ModelView, curves: list[InteractionLine]) -> Figure:
    """A line for each stratum, and a panel for each class or outcome. Along a category, it is a profile plot."""
    first, names = curves[0], view.names
    of_classes = view.has_classes and not first.against
    outcomes = view.classes if of_classes else list(dict.fromkeys(curve.outcome for curve in curves))
    shown = outcomes[:MOST_SHAPES]
    strata = list(dict.fromkeys(names.stratum_title(curve.stratum) for curve in curves))
    grid = _grid([(view.wording.class_name if of_classes else view.wording.subject)(outcome) for outcome in shown])
    factor = 1 if first.against or view.of_means else view.absolute.factor

    def vertical(outcome: str) -> Axis:
        alike = [curve for curve in curves if curve.outcome == outcome or not view.several]
        ends = [array(line) for curve in alike for line in (curve.y, curve.lower, curve.upper)]
        if first.against:
            return Axis(span([0], *ends), capital(view.measure.name), "log" if view.measure.ratio else "linear")
        if view.of_means:
            return Axis(span(*ends), "Predicted mean" if view.several else names.variable(outcome))
        return _absolute_axis(view, alike)

    def draw(canvas: Canvas) -> None:
        x = Axis((-0.5, len(first.x) - 0.5), names.variable(first.term)) if first.of_levels else _along(view, *curves)
        for place, outcome in enumerate(shown):
            y = vertical(outcome)
            axes = grid.panel(canvas, place, x, y)
            panel = [(row, strata.index(names.stratum_title(row.stratum))) for row in curves if row.outcome == outcome]
            if first.against:
                axes.axhline(y.at(0), **GUIDE)
            if first.of_levels:
                room = axes.get_position().width * canvas.size[0] / len(first.x) - 0.03
                axes.set_xticks(range(len(first.x)), [lines(names.level(first.term, at), room, 2) for at in first.x])
                _draw_profiles(axes, panel, lambda value, y=y: y.at(factor * value))
            else:
                _draw_bands(view, axes, x, panel, lambda value, y=y: y.at(factor * value))

    by = listed(map(names.words, [first.term, *first.stratum]))
    if first.against:
        what = f"{capital(view.wording.joined_to(view.measure.name, view.wording.topic))} by {by}"
        caption = f"{what}, set to {int(view.measure.ratio)} {comparison_words.stratum(names, first.against)}"
    else:
        subject = f"each category of {view.wording.topic}" if of_classes else view.wording.topic
        what, caption = _described(view, subject, first.term, list(first.stratum))
    caption += "."
    if any(limit is not None for curve in curves for limit in curve.lower):
        of_effects = bool(first.against) or view.of_means
        bars = f" Error bars are {view.ci}s{_method(view) * of_effects}."
        caption += bars if first.of_levels else _shading(view, len(curves), of_effects=of_effects)
    if len(strata) < first.strata or len(shown) < len(outcomes):
        caption += " Only the first are shown."
    return chart("interaction", caption, f"Line chart. {what}.", grid, draw, strata)


def _draw_profiles(axes: Any, bands: Sequence[tuple[Band, int]], height: Callable[..., Any]) -> None:
    """The lines are moved a little apart, so that their intervals do not hide each other."""
    for place, (band, index) in enumerate(bands):
        along = np.arange(len(band.x)) + (place - (len(bands) - 1) / 2) * min(0.06, 0.5 / len(bands))
        middle, lower, upper = (height(array(line)) for line in (band.y, band.lower, band.upper))
        axes.vlines(along, lower, upper, color=COLOURS[index % len(COLOURS)], linewidth=0.9)
        axes.plot(along, middle, marker="o", markersize=3.5, **line_style(index))


def probabilities(view: ModelView) -> Iterator[Figure]:
    if view.model.curves_by_stratum:
        yield _by_stratum(view, view.model.curves_by_stratum)
        return
    for _, curves in groupby(view.model.risk_curves, lambda curve: curve.term):
        yield _by_outcome(view, list(curves))


def _by_outcome(view: ModelView, all_curves: list[RiskCurve]) -> Figure:
    """A line for each class, outcome or time: in one panel if they are few and comparable, or else in one each."""
    of_classes = Capability.CLASS_PROBABILITIES in view.measure.offers
    if of_classes:
        all_curves.sort(key=lambda curve: view.classes.index(curve.outcome))
    curves = all_curves[:MOST_PANELS]
    timed = len({curve.time for curve in curves}) > 1
    if timed:
        titles = [capital(view.wording.by_time(curve.time).strip()) for curve in curves]
    else:
        titles = [(view.wording.class_name if of_classes else view.wording.subject)(curve.outcome) for curve in curves]
    together = (of_classes or timed) and len(curves) <= 4
    grid = _grid([""] if together else titles)

    def draw(canvas: Canvas) -> None:
        for place, panel in enumerate([curves] if together else [[curve] for curve in curves]):
            x, y = _along(view, panel[0]), _absolute_axis(view, curves)
            if grid.columns == 4:  # too small for labels
                x, y = replace(x, label=""), replace(y, label="")
            bands = [(curve, index) for index, curve in enumerate(panel)]
            _draw_bands(view, grid.panel(canvas, place, x, y), x, bands, lambda value: view.absolute.factor * value)

    if of_classes:
        subject = f"each category of {view.wording.topic}"
    else:
        subject = "each outcome" if view.several and len(curves) > 1 else view.wording.words(curves[0].outcome)
    if not timed:
        subject += view.wording.by_time(curves[0].time)
    what, caption = _described(view, subject, curves[0].term)
    if curves[0].sampled:
        caption += f" in {curves[0].sampled:,} randomly chosen rows"
    caption += f".{_shading(view, len(curves))}"
    if len(curves) < len(all_curves):
        caption += f" The first {len(curves)} of {len(all_curves):,} are shown."
    return chart("probabilities", caption, f"Line chart. {what}.", grid, draw, titles if together else [])


def _by_stratum(view: ModelView, curves: list[StratumCurve]) -> Figure:
    """A line for each stratum, and a panel for each class or outcome."""
    of_classes = Capability.CLASS_PROBABILITIES in view.measure.offers
    outcomes = view.classes if of_classes else list(dict.fromkeys(curve.outcome for curve in curves))
    shown = outcomes[:MOST_SHAPES]
    strata = list(dict.fromkeys(view.names.stratum_title(curve.stratum) for curve in curves))
    grid = _grid([(view.wording.class_name if of_classes else view.wording.subject)(outcome) for outcome in shown])

    def draw(canvas: Canvas) -> None:
        x, y = _along(view, *curves), _absolute_axis(view, curves)
        bands = [(curve, strata.index(view.names.stratum_title(curve.stratum))) for curve in curves]
        for place, outcome in enumerate(shown):
            panel = [(curve, index) for curve, index in bands if curve.outcome == outcome]
            _draw_bands(view, grid.panel(canvas, place, x, y), x, panel, lambda value: view.absolute.factor * value)

    subject = (f"each category of {view.wording.topic}" if of_classes else view.wording.topic) + view.wording.by_time(
        curves[0].time
    )
    what, caption = _described(view, subject, curves[0].term, list(curves[0].stratum))
    caption += f".{_shading(view, len(curves))}"
    if len(strata) < curves[0].strata or len(shown) < len(outcomes):
        caption += " Only the first are shown."
    return chart("probabilities", caption, f"Line chart. {what}.", grid, draw, strata)


def _absolute_axis(view: ModelView, curves: Sequence[Band]) -> Axis:
    scale = view.absolute
    top = span(*(array(line) for curve in curves for line in (curve.y, curve.upper)))[1]
    if scale.is_probability:
        return Axis((0, scale.factor * min(top, 1)), "Probability, %")
    return Axis((0, scale.factor * top), scale.titles()[0])


def _described(view: ModelView, subject: str, term: str, modifiers: Sequence[str] = ()) -> tuple[str, str]:
    """What is drawn, and the same with what it is averaged over."""
    noun = "mean" if view.of_means else "probability" if view.absolute.is_probability else view.absolute.noun
    quantity = f"mean {subject}" if noun == "mean" and subject.startswith("log ") else f"{noun} of {subject}"
    if noun == "mean" and not view.several and view.wording.modelled().startswith("mean "):
        quantity = view.wording.modelled()
    what = f"Predicted {quantity} by {listed(map(view.names.words, [term, *modifiers]))}"
    others = [name for name in view.predictors if name not in (term, *modifiers)]
    over = view.names.words(others[0]) if len(others) == 1 else f"the other {view.predictor}s"
    return what, f"{what}, averaged over {over}" if others else what
