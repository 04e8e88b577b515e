"""How the estimates were reached: tuning, resampling and convergence."""

import numpy as np

from statreport.report.digits import plain
from statreport.report.figures.canvas import COLOURS, GUIDE, INK, PALE, Canvas, Grid, line_style
from statreport.report.figures.charts import chart
from statreport.report.figures.scales import Axis, array, span
from statreport.report.model_view import ModelView
from statreport.report.prose import capital
from statreport.report.stored_values import bootstrap_limits, known
from statreport.results.imputation_records import ImputedVariable
from statreport.results.performance_records import Tuning
from statreport.text.document import Figure

NAMED_PATHS = 6
MOST_CHAINED = 12
FEWEST_CHAINED = 10
"""The trace of fewer imputed values is only noise."""


def tuning(view: ModelView, search: Tuning) -> Figure:
    grid = Grid(["Cross-validation", "Coefficient path"], 2, 2.8)
    alpha = known(view.model.alpha)
    paths = search.paths
    legend = [view.wording.coefficient(path.outcome, path.term, path.level) for path in paths[:NAMED_PATHS]]

    def draw(canvas: Canvas) -> None:
        # A log scale has no place for an alpha of zero, so it stands at the left edge.
        least = min(strength for strength in search.alphas if strength > 0) / 10
        x = np.maximum(search.alphas, least)
        loss = array(search.loss)
        error = array(search.error)
        along = Axis(span(np.log(x), margin=0.02), "alpha (log scale)", "log")
        first = grid.panel(canvas, 0, along, Axis(span(loss - error, loss + error), capital(search.measure)))
        first.fill_between(x, loss - error, loss + error, color=COLOURS[0], alpha=0.15, linewidth=0)
        first.plot(x, loss, color=COLOURS[0])
        sizes = Axis(span([0], *(path.standardized for path in paths)), "Standardised coefficient")
        second = grid.panel(canvas, 1, along, sizes)
        for index, path in reversed(list(enumerate(paths))):
            style = line_style(index) if index < NAMED_PATHS else {"color": PALE, "linewidth": 0.8}
            second.plot(x, array(path.standardized), **style)
        for axes in (first, second):
            axes.axvline(max(alpha, least), color=INK, linewidth=0.8)
            axes.axvline(max(search.alpha_one_se, least), **GUIDE)

    drawn = "path of the coefficient" if len(paths) == 1 else f"paths of the {len(paths)} largest coefficients"
    if len(paths) > NAMED_PATHS:
        drawn += f" (in grey after the first {NAMED_PATHS})"
    caption = (
        f"Cross-validated {search.measure}, with one standard error, and the {drawn}. The solid vertical "
        f"line is the chosen alpha ({plain(alpha, 3)}), and the dashed one is the largest within one "
        f"standard error of it ({plain(search.alpha_one_se, 3)})."
    )
    if 0 in search.alphas:
        caption += " The leftmost point is alpha = 0."
    alt = "Line charts of the cross-validated loss and of the coefficients against the penalty's strength."
    return chart("tuning", caption, alt, grid, draw, legend)


def distributions(view: ModelView) -> Figure:
    shown = view.model.histograms
    titles = [view.names.effect(row) for row in shown]
    if len(view.equations) > 1:
        titles = [f"{title}: {view.wording.subject(row.outcome)}" for title, row in zip(titles, shown, strict=True)]
    grid = Grid.of(titles, 1.25)

    def draw(canvas: Canvas) -> None:
        for index, row in enumerate(shown):
            x = Axis(span([row.low, row.high, row.estimate]), scale="log" if view.measure.ratio else "linear")
            axes = grid.panel(canvas, index, x, Axis((0, 1.05 * max(row.counts)), scale="hidden"))
            edges = x.at(np.linspace(row.low, row.high, len(row.counts) + 1))
            axes.fill_between(edges, [*row.counts, 0], step="post", color=COLOURS[0], alpha=0.4, linewidth=0)
            axes.axvline(x.at(row.estimate), color=INK, linewidth=1)
            for limit in filter(np.isfinite, bootstrap_limits(row)):
                axes.axvline(x.at(limit), **GUIDE | {"color": INK})

    what = f"the first 12 {view.measure.plural}" if len(shown) == 12 else view.measure.plural
    if view.measure.ratio:
        what += ", on a log scale"
    caption = (
        f"Bootstrap distributions of {what}: the central 99% of the finite values, with the estimate (solid line) and "
        f"its {view.ci} (dashed lines)."
    )
    return chart("bootstrap", caption, f"Histograms of the resampled {view.measure.plural}.", grid, draw)


def chains(view: ModelView, variables: list[ImputedVariable]) -> Figure:
    ranked = sorted(variables, key=lambda variable: -variable.missing)[:MOST_CHAINED]
    shown = [variable for variable in ranked if variable.missing >= FEWEST_CHAINED] or ranked
    titles = [view.names.coefficient(row.name, str(row.levels[-1]) if row.levels else None) for row in shown]
    grid = Grid.of(titles, 1.6)

    def draw(canvas: Canvas) -> None:
        for index, variable in enumerate(shown):
            rounds = np.arange(1, len(variable.traces[0]) + 1)
            y = Axis(span(*variable.traces), "Share" if variable.levels else "Mean")
            axes = grid.panel(canvas, index, Axis(span(rounds), "Round", "whole"), y)
            for trace in variable.traces:
                axes.plot(rounds, array(trace), color=COLOURS[0], alpha=0.5, linewidth=0.8)

    caption = (
        f"The mean or share of the imputed values by round, in the first {len(shown[0].traces)} chains. Chains that "
        "have converged overlap, and show no trend."
    )
    if len(shown) < len(variables):
        caption += " Variables with fewer imputed values than these are not shown."
    return chart("chains", caption, "Line charts of each chain's imputed values by round.", grid, draw)


def convergence(view: ModelView) -> Figure:
    history = view.model.convergence
    assert history
    grid = Grid([""], 1, 1.9, 4.0)

    def draw(canvas: Canvas) -> None:
        steps = Axis(span(history.steps), "Iteration", "whole")
        axes = grid.panel(canvas, 0, steps, Axis(span(history.objective), "Objective"))
        marker = "o" if len(history.steps) < 30 else ""
        axes.plot(history.steps, array(history.objective), color=COLOURS[0], marker=marker, markersize=3)

    whose = ", for the first outcome" if view.several else ""
    caption = f"The objective that the fit minimised, at each iteration{whose}."
    return chart("convergence", caption, "Line chart of the objective, which levels off.", grid, draw)
