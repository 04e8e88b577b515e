"""How well a model fits its own rows and predicts new ones: discrimination, calibration, net benefit, residuals."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from statreport.report.figures.canvas import COLOURS, GREY, GUIDE, INK, PALE, Canvas, Grid, line_style
from statreport.report.figures.charts import chart
from statreport.report.figures.scales import DIGIT, Axis, array, span, widest
from statreport.report.model_view import ModelView
from statreport.report.sentences.discrimination_text import concordance_texts
from statreport.report.sentences.validation_text import is_amount
from statreport.results.capabilities import Capability
from statreport.results.performance_records import Classification, Polyline, RankedModel, ResidualPlots
from statreport.results.validation_records import CalibrationCurve, Validation
from statreport.text.document import Figure

MOST_CLASSES = 10
MOST_VALIDATED_CLASSES = 9


def _roc_panel(canvas: Canvas, grid: Grid, curves: Sequence[Polyline]) -> None:
    axes = grid.panel(canvas, 0, Axis((0, 1), "1 − specificity"), Axis((0, 1.01), "Sensitivity"))
    axes.plot([0, 1], [0, 1], **GUIDE)
    for index, curve in enumerate(curves):
        axes.plot(array(curve.x), array(curve.y), **line_style(index))


def classification(view: ModelView) -> Figure:
    order = view.outcome.order
    classes = sorted(view.model.classification, key=lambda row: order.index(row.outcome))[:MOST_CLASSES]
    calibrated = classes[0].calibration is not None
    grid = Grid(["ROC curve", "Calibration"] if calibrated else ["ROC curve"], 2, 2.95)
    of_classes = Capability.CLASS_PROBABILITIES in view.measure.offers
    legend = [view.wording.class_name(row.outcome) for row in classes] if of_classes else []

    def draw(canvas: Canvas) -> None:
        _roc_panel(canvas, grid, [row.roc for row in classes])
        if calibrated:
            _calibration_over_histogram(canvas, grid, classes)

    subject = f"each class of {view.wording.bare_topic} against the rest" if of_classes else view.wording.bare_topic
    source = "on held-out data (nested cross-validation)" if classes[0].held_out else "on the data used to fit it"
    if calibrated:
        caption = (
            f"Discrimination and calibration of the model for {subject}, {source}. The calibration curve is a local "
            "linear smoother, drawn above a histogram of the predictions; the diagonal marks perfect calibration."
        )
        alt = f"ROC curve and calibration curve for {subject}."
    else:
        caption = f"Discrimination of the model for {subject}, {source}."
        alt = f"ROC curve for {subject}."
    if len(order) > MOST_CLASSES:
        caption += f" The first {MOST_CLASSES} classes are shown."
    return chart("classification", caption, alt, grid, draw, legend)


def overlaid(view: ModelView, ranked: Sequence[RankedModel]) -> Figure:
    shown = ranked[:MOST_CLASSES]
    grid = Grid([""], 1, 3.4, 4.2)
    legend = [f"{row.name} (AUC {concordance_texts(view, row)[0]})" for row in shown]

    def draw(canvas: Canvas) -> None:
        _roc_panel(canvas, grid, [row.roc for row in shown if row.roc])

    what = f"ROC curves of the models for {view.wording.topic}."
    caption = f"{what} Each is the mean over the {view.study.folds} folds of cross-validation."
    caption += f" The first {MOST_CLASSES} models are shown." * (len(ranked) > MOST_CLASSES)
    return chart("roc-curves", caption, f"Line chart. {what}", grid, draw, legend)


def _calibration_over_histogram(canvas: Canvas, grid: Grid, classes: list[Classification]) -> None:
    lines = {index: row.calibration for index, row in enumerate(classes) if row.calibration}
    counts = np.sum([row.histogram for row in classes if row.histogram], axis=0)
    reach = span((np.flatnonzero(counts) + 1) / len(counts), *(array(line.y) for line in lines.values()), margin=0)
    top = min(reach[1], 1)
    axes = grid.panel(canvas, 1, Axis((0, top), "Predicted probability"), Axis((0, top), "Observed share"))
    edges = np.linspace(0, 1, len(counts) + 1)
    axes.fill_between(edges, np.append(counts, 0) / counts.max() * top * 0.18, step="post", color=PALE, linewidth=0)
    axes.plot([0, 1], [0, 1], **GUIDE)
    for index, line in lines.items():
        axes.plot(array(line.x), np.clip(array(line.y), 0, 1), **line_style(index))


def validated(view: ModelView, validation: Validation) -> Figure:
    curves = validation.calibration[:MOST_VALIDATED_CLASSES]
    by_class = curves[0].level is not None
    roc = None if by_class else curves[0].roc
    if by_class:
        grid = Grid([view.wording.class_name(curve.level) for curve in curves], 2 if len(curves) == 4 else 3, 2.2)
    else:
        grid = Grid(["ROC curve", "Calibration"], 2, 2.95) if roc else Grid([""], 1, 3.4, 4.2)

    def draw(canvas: Canvas) -> None:
        if roc:
            _roc_panel(canvas, grid, [roc])
        for place, curve in enumerate(curves, 1 if roc else 0):
            _calibration_of_groups(canvas, grid, place, curve, amount=is_amount(view))

    subject = f"each class of {view.wording.topic}" if by_class else view.wording.topic
    subject += view.wording.by_time(validation.outcomes[0].time)
    judged = "Discrimination and calibration" if roc else "Calibration"
    what = f"{judged} of the model for {subject} in the validation data."
    caption = (
        f"{what} Points are groups of {view.unit} with similar predictions, with {view.ci}s. The curve through them "
        "is a local linear smoother, and the diagonal marks perfect calibration."
    )
    if len(validation.calibration) > MOST_VALIDATED_CLASSES:
        caption += f" The first {MOST_VALIDATED_CLASSES} classes are shown."
    return chart("validation-calibration", caption, f"Line charts. {what}", grid, draw)


def _calibration_of_groups(canvas: Canvas, grid: Grid, place: int, curve: CalibrationCurve, amount: bool) -> None:
    predicted, observed, lower, upper = (
        array([getattr(group, name) for group in curve.groups]) for name in ("predicted", "observed", "lower", "upper")
    )
    along, smooth = array(curve.smooth.x), array(curve.smooth.y)
    limits = span(predicted, observed, lower, upper, along)
    titles = "Prediction", "Observed mean"
    if not amount:
        limits = 0, min(limits[1], 1.01)
        titles = "Predicted probability", "Observed share"
        smooth = np.clip(smooth, 0, 1)
    axes = grid.panel(canvas, place, Axis(limits, titles[0]), Axis(limits, titles[1]))
    axes.plot(limits, limits, **GUIDE)
    axes.plot(along, smooth, **line_style(0))
    axes.vlines(predicted, lower, upper, color=COLOURS[1], linewidth=0.8)
    axes.plot(predicted, observed, "o", color=COLOURS[1], markersize=3.4, markeredgewidth=0, clip_on=False)


def decision(view: ModelView, validation: Validation) -> Figure:
    curve = validation.decision_curve
    assert curve
    grid = Grid([""], 1, 2.9)
    labels = ["The model", "All positive", "None positive"]
    styles: list[dict[str, Any]] = [line_style(0), line_style(1), {"color": GREY, "linewidth": 0.9}]

    def draw(canvas: Canvas) -> None:
        thresholds = 100 * array(curve.threshold)
        of_model, everyone = array(curve.net_benefit), array(curve.net_benefit_all)
        top = everyone[0] or 0.01
        x = Axis((0, thresholds[-1]), f"Threshold {view.wording.risk}, %")
        axes = grid.panel(canvas, 0, x, Axis((-0.2 * top, 1.06 * top), "Net benefit"))
        for line, style in reversed(list(zip((of_model, everyone, np.zeros(len(thresholds))), styles, strict=True))):
            axes.plot(thresholds, line, **style)
        chosen = np.isin(curve.threshold, np.round([row.threshold for row in validation.thresholds], 12))
        axes.plot(thresholds[chosen], of_model[chosen], "o", color=COLOURS[0], markersize=4)

    source = "in the validation data" if validation.data else "on out-of-fold predictions"
    what = f"Decision curve for {view.wording.topic}{view.wording.by_time(validation.outcomes[0].time)}, {source}."
    caption = f"{what} At each threshold, the strategy with the highest line has the greatest net benefit."
    if validation.thresholds:
        caption += " Points mark the chosen thresholds."
    return chart("decision", caption, f"Line chart. {what}", grid, draw, labels, styles)


def residuals(view: ModelView, cells: ResidualPlots) -> Figure:
    grid = Grid(["Residuals against fitted values", "Normal Q-Q plot"], 2, 2.7)
    dots = {"color": COLOURS[0], "markersize": 2.6, "markeredgewidth": 0}

    def draw(canvas: Canvas) -> None:
        axes = grid.panel(canvas, 0, Axis(span(cells.x), "Fitted value"), Axis(span(cells.y), "Residual"))
        fullness = np.log1p(cells.count)
        # Dividing first makes the fullest cell exactly 1, so that rounding cannot give a fourth shade.
        shades = np.ceil(3 * (fullness / fullness.max())).astype(int)
        for shade in np.unique(shades):
            chosen = shades == shade
            axes.plot(array(cells.x)[chosen], array(cells.y)[chosen], "o", alpha=0.1 + 0.27 * shade, **dots)
        axes.axhline(0, **GUIDE)
        axes.plot(array(cells.trend.x), array(cells.trend.y), color=COLOURS[1])
        limits = span(cells.normal)
        observed = Axis(span(cells.observed, limits), "Standardised residual")
        axes = grid.panel(canvas, 1, Axis(limits, "Normal quantile"), observed)
        axes.plot(limits, limits, **GUIDE)
        axes.plot(array(cells.normal), array(cells.observed), "o", **dots)

    caption = (
        f"Residuals of the model for {view.wording.bare_topic}. Against the fitted values, darker points stand for "
        f"more {view.unit}, and the line is a smoother. In the Q-Q plot, normal residuals would follow the dashed line."
    )
    alt = "Scatter plot of residuals against fitted values, and a normal Q-Q plot."
    return chart("residuals", caption, alt, grid, draw)


def _bin_labels(lowest: Sequence[int]) -> list[str]:
    labels = [f"{low:,}" if above == low + 1 else f"{low:,}–{above - 1:,}" for low, above in pairwise(lowest)]
    return [*labels, f"{lowest[-1]:,}+"]


def rootogram(views: Sequence[ModelView]) -> Figure:
    """A panel for each model of the same counts, all on one scale."""
    view = views[0]
    panels = [other.model.rootogram for other in views if other.model.rootogram]
    several = len(panels) > 1
    grid = Grid([other.model.name for other in views] if several else [""], 1 + several, 1.9 if several else 2.7)
    labels = _bin_labels(panels[0].lowest)

    def draw(canvas: Canvas) -> None:
        observed = np.sqrt(panels[0].observed)
        every_expected = np.sqrt([bins.expected for bins in panels])
        places = np.arange(len(labels))
        x = Axis((-0.7, len(labels) - 0.3), view.wording.subject(), "whole")
        ends = span([0], every_expected.ravel(), (every_expected - observed).ravel())
        room = canvas.width / (1 + (several and not canvas.narrow)) - 1
        every = math.ceil((widest(labels) + DIGIT) * len(labels) / room)
        for place, expected in enumerate(every_expected):
            axes = grid.panel(canvas, place, x, Axis(ends, "Square root of the frequency"))
            axes.bar(places, observed, 0.85, expected - observed, color=PALE, edgecolor=GREY, linewidth=0.5)
            axes.axhline(0, color=INK, linewidth=0.7)
            axes.plot(places, expected, color=COLOURS[0], marker="o", markersize=2 if several else 3)
            shown = slice(None, None, every if several else -every)
            axes.set_xticks(places[shown], labels[shown])

    caption = (
        f"Hanging rootogram{'s' * several} of {view.wording.bare_topic}. Bars of the observed frequencies hang from "
        "the line of those that the model expects. A bar that ends below zero marks a count that is commoner than "
        "expected; one that ends above zero, a rarer one."
    ) + f" The last bar is of {panels[0].lowest[-1]:,} or more." * several
    return chart("rootogram", caption, "Bar chart of observed against expected frequencies of counts.", grid, draw)
