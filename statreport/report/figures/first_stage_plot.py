"""Each instrumented column against its instruments, with the controls regressed out."""

from collections.abc import Iterator

from statreport.report.figures.canvas import COLOURS, GREY, WIDTH, Canvas, Grid
from statreport.report.figures.charts import chart
from statreport.report.figures.scales import Axis, array, span
from statreport.report.model_view import ModelView
from statreport.report.prose import capital
from statreport.report.sentences.instrument_sentences import column_title, column_words
from statreport.report.words.column_names import called
from statreport.text.document import Figure

KEY = "first-stage-plot"
MOST_PANELS = 4


def figures(view: ModelView) -> Iterator[Figure]:
    stages = [(stage, stage.bins) for stage in view.model.first_stage if stage.bins][:MOST_PANELS]
    if not stages:
        return
    first = stages[0][0].coefficients
    across = column_words(view, first[0]) if len(first) == 1 else "the instruments' combined fit"
    label = column_title(view, first[0]) if len(first) == 1 else capital(across)
    titles = [column_title(view, stage) for stage, _ in stages]
    grid = Grid([""], 1, 3.0, WIDTH * 0.8) if len(stages) == 1 else Grid(titles, 2, 2.4)

    residual = " (residual)" * bool(len(view.predictors) > 1 or view.model.absorbed)

    def draw(canvas: Canvas) -> None:
        for place, (_, bins) in enumerate(stages):
            x, y = array(bins.x), array(bins.y)
            up = titles[0] + residual if len(stages) == 1 else "Residual"
            axes = grid.panel(
                canvas,
                place,
                Axis(span(x), label + residual),
                Axis(span(y, x * bins.slope), up),
            )
            axes.plot(x, x * bins.slope, color=GREY)
            axes.plot(x, y, "o", color=COLOURS[0], markersize=4.5)

    where = f", for {called(view.results, view.style, view.model.name)}"
    if view.model.name == view.results.models[0].name:
        main = f" in the main {'specification' if view.style.cites_columns else 'model'}"
        where = main * any(model.instrumentation for model in view.results.models[1:])
    doubted = column_words(view, stages[0][0]) if len(stages) == 1 else "each instrumented term"
    what = f"First-stage relation{where}. The plot shows {doubted} against {across}."
    held = [f"the other {view.predictor}s"] * (len(view.predictors) > 1)
    held += ["the fixed effects"] * bool(view.model.absorbed)
    alone = "centred" if view.model.intercept else "as observed"
    both = f"residuals after allowing for {' and '.join(held)}" if held else alone
    caption = f"{what} Both are {both}. Marks are means within bins, and the line is the least-squares fit."
    caption += " The first imputed set is shown." * bool(view.model.imputation)
    yield chart(KEY, caption, f"Scatter plot. {what}", grid, draw)
