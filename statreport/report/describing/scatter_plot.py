"""The option scatter: binned means or points, under each group's fitted line and its band."""

from collections.abc import Iterator

from statreport.report.describing.description_figures import marked_style
from statreport.report.describing.observed_view import ObservedView
from statreport.report.figures.canvas import WIDTH, Canvas, Grid, line_style
from statreport.report.figures.charts import chart
from statreport.report.figures.scales import Axis, array, span
from statreport.report.stored_values import known, limits_of
from statreport.report.style import Style
from statreport.results.study_records import Results
from statreport.study.exhibit_options import ExhibitOptions
from statreport.text.document import Figure, Text, joined
from statreport.text.english import opening

MOST_OPAQUE = 100
"""More points than this are fainter, so that their density shows."""


def figures(results: Results, style: Style, exhibit: ExhibitOptions) -> Iterator[Figure]:
    view = ObservedView.of(results, style, exhibit)
    record = view.record
    across, up = record.columns
    fitted = [known(line.intercept) + known(line.slope) * array(line.grid) for line in record.lines]
    heights = [array(values) for line in record.lines for values in (line.y, line.lower, line.upper)]
    x = Axis(span(*(values for line in record.lines for values in (line.x, line.grid))), view.column_label(across))
    y = Axis(span(*heights, *fitted), view.column_label(up))
    grid = Grid([""], 1, 3.6, WIDTH * 0.85)
    marks = sum(len(line.x) for line in record.lines)
    faint = {"alpha": max(0.15, (MOST_OPAQUE / marks) ** 0.5), "markersize": 3} if marks > MOST_OPAQUE else {}

    def draw(canvas: Canvas) -> None:
        axes = grid.panel(canvas, 0, x, y)
        for index, line in enumerate(record.lines):
            stroke = line_style(index)
            band = array(line.lower), array(line.upper)
            axes.fill_between(line.grid, *band, color=stroke["color"], alpha=0.15, linewidth=0)
            axes.plot(line.x, line.y, **marked_style(index) | {"linestyle": "none", "markeredgewidth": 0} | faint)
            axes.plot(line.grid, fitted[index], **stroke, zorder=3)

    title = f"{opening(view.names.words(up.name))} against {view.names.words(across.name)}{view.by_words}."
    legend = list(map(view.group_label, record.groups))
    styles = [marked_style(index) for index in range(len(legend))]
    caption = (title, " ", joined((_in_everyday_words if view.everyday else _explained)(view, exhibit.points)))
    yield chart(exhibit.name, caption, f"Scatter plot. {title}", grid, draw, legend, styles)


def _in_everyday_words(view: ObservedView, points: bool) -> Iterator[Text]:
    record = view.record
    if not points:
        yield f"Each dot is the average of {record.population.unit} with similar values."
    band = ", and the shading is its likely range" * any(line.slope_lower is not None for line in record.lines)
    yield f"{'Each' if record.by else 'The'} line is the straight trend in the raw data{band}."
    yield from _of_rows(view)


def _explained(view: ObservedView, points: bool) -> Iterator[Text]:
    record = view.record
    if not points:
        yield f"Marks are means within bins of {view.names.words(record.columns[0].name)}."
    elif record.population.weighting:
        yield "Each mark is a row of the data, whatever its weight."
    which = "Each line is a group's" if record.by else "The line is the"
    banded = [line.slope_lower is not None for line in record.lines]
    band = f", with its pointwise {view.confidence} confidence band" if any(banded) else ""
    yield f"{which} unadjusted least-squares fit{'' if points else ' to the rows themselves'}{band}."
    if not record.by:
        [line] = record.lines
        texts = view.numbers.amounts(known(line.slope), *limits_of(line.slope_lower, line.slope_upper))
        yield ("Its slope is ", view.numbers.in_sentence(texts, f"{view.confidence} CI"), ".")
    if any(banded):
        yield view.allowance("Confidence intervals")
    if not all(banded):
        yield "A line that rests on too few independent units has no band."
    yield from _of_rows(view)


def _of_rows(view: ObservedView) -> Iterator[Text]:
    record = view.record
    yield from view.rows_notes()
    if lacking := record.n[0] - sum(line.n for line in record.lines):
        yield f"Of these, {lacking:,} lacked a value and {'is' if lacking == 1 else 'are'} not shown."
    yield from view.scoring()
