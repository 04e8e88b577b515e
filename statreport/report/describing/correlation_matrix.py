"""The option correlate: the lower triangle, as a table with means and SDs or as a heat map."""

from collections.abc import Iterator

from statreport.errors import listed
from statreport.report.describing.observed_view import MOST_NAMED, ObservedView
from statreport.report.figures.canvas import INK, WIDTH, Box, Canvas, lines
from statreport.report.figures.charts import figure
from statreport.report.figures.scales import DIGIT, FONT, Axis, widest
from statreport.report.stored_values import known
from statreport.report.style import Style
from statreport.report.tables.table_parts import stub
from statreport.results.observed_records import Correlation
from statreport.results.study_records import Results
from statreport.study.exhibit_options import ExhibitOptions
from statreport.text.document import Column, Figure, Row, Table, Text, joined
from statreport.text.english import opening

MARKS = {"***": 0.001, "**": 0.01, "*": 0.05}
ALIKE = 0.9
"""Where the least n of a pair is this share of the greatest, the note's range of them is enough."""
LARGEST_CELL = 0.5
"""In inches."""


def _triangle(view: ObservedView) -> list[list[Correlation]]:
    """For each column, its correlations with those before it."""
    return [[pair for pair in view.record.correlations if pair.second == column.name] for column in view.record.columns]


def _labels(view: ObservedView) -> list[str]:
    return [f"{place}. {view.column_label(column)}" for place, column in enumerate(view.record.columns, 1)]


def _title(view: ObservedView) -> str:
    names = [column.name for column in view.record.columns]
    return f"correlations of {view.subjects(names)}" if len(names) <= MOST_NAMED else "correlations"


def _notes(view: ObservedView) -> Iterator[Text]:
    yield from view.rows_notes()
    counts = {pair.n for pair in view.record.correlations}
    if counts != {view.record.n[0]}:
        extent = f"{min(counts):,}" + (f" to {max(counts):,}" if len(counts) > 1 else "")
        yield f"Each correlation uses those with both values (n = {extent})."
    yield from view.scoring()


def table(results: Results, style: Style, exhibit: ExhibitOptions) -> Iterator[Table]:
    yield matrix(ObservedView.of(results, style, exhibit), exhibit.name)


def matrix(view: ObservedView, key: str) -> Table:
    record = view.record
    sizes = [pair.n for pair in record.correlations]
    pairwise = min(sizes) < ALIKE * max(sizes)
    alphas = {one.name: view.numbers.bounded(one.alpha, 2) for one in view.results.scales if one.alpha is not None}
    scaled = any(column.name in alphas for column in record.columns)
    counted = any(column.n < record.n[0] for column in record.columns)
    titles = [*["N"] * counted, "Mean", "SD", *["α"] * scaled]
    rows = []
    for label, column, pairs in zip(_labels(view), record.columns, _triangle(view), strict=True):
        spare = [""] * (len(record.columns) - 1 - len(pairs))
        moments = view.numbers.alike([known(column.mean), known(column.sd)], known(column.sd))
        moments += [alphas.get(column.name, "")] * scaled
        cells = [_marked(view, pair) for pair in pairs]
        rows.append(Row([label, *[f"{column.n:,}"] * counted, *moments, *cells, *spare]))
        if pairwise and pairs:
            rows.append(Row(["", *("" for _ in titles), *(f"({pair.n:,})" for pair in pairs), *spare], continues=True))
    columns = [stub("Variable"), *map(Column, titles)]
    columns += [Column(str(place), centred=True) for place in range(1, len(record.columns))]
    notes: list[Text] = [
        f"Pearson's correlations{', with their n in brackets' * pairwise}. SD: standard deviation.",
        *["α is Cronbach's alpha, from those with every item."] * scaled,
        *_notes(view),
    ]
    if any(pair.r is None for pair in record.correlations):
        notes.append("A dash marks a pair with too few rows, or too little variation, for a correlation.")
    if any(pair.p_value is not None for pair in record.correlations):
        stars = view.numbers.star_key(sorted(MARKS.values(), reverse=True))
        notes.append((stars, f", two-sided and not adjusted for the number of pairs. {view.allowance('Tests')}"))
    if untested := sum(pair.r is not None and pair.p_value is None for pair in record.correlations):
        notes.append(f"Too few independent units were left to test {untested:,} of the pairs, which have no marks.")
    return Table(key, listed(["Means", "standard deviations", _title(view)]), columns, rows, notes)


def _marked(view: ObservedView, pair: Correlation) -> str:
    if pair.r is None:
        return "–"
    marks = (mark for mark, level in MARKS.items() if pair.p_value is not None and pair.p_value < level)
    return view.numbers.bounded(pair.r, 2) + next(marks, "")


def heat_map(results: Results, style: Style, exhibit: ExhibitOptions) -> Iterator[Figure]:
    """Every cell has its number, and a negative one also a frame, so that nothing rests on the hue."""
    view = ObservedView.of(results, style, exhibit)
    labels = _labels(view)
    count = len(labels)
    left = min(widest(labels) + 0.15, 2.2)
    side = min(LARGEST_CELL, (WIDTH - left - 0.1) / count)

    def draw(canvas: Canvas) -> None:
        from matplotlib import colormaps
        from matplotlib.patches import Rectangle

        box = Box(left, 0.05, side * count, side * count)
        axes = canvas.axes(box, Axis((0, count)), Axis((count, 0), scale="hidden"))
        axes.set_axis_off()
        for row, (label, pairs) in enumerate(zip(labels, _triangle(view), strict=True)):
            canvas.text(0.03, box.top + (row + 0.5) * side, lines(label, left - 0.1, 2 if side > 0.3 else 1))
            axes.text(row + 0.5, row + 0.5, str(row + 1), ha="center", va="center", weight="bold")
            for column, pair in enumerate(pairs):
                r = pair.r or 0.0
                fill = colormaps["Blues" if r >= 0 else "Oranges"](0.9 * abs(r))
                edge = INK if r < 0 else "none"
                axes.add_patch(Rectangle((column + 0.04, row + 0.04), 0.92, 0.92, fc=fill, ec=edge, linewidth=0.5))
                text = "–" if pair.r is None else view.numbers.bounded(r, 2)
                text = text if side > 0.36 else text.replace("0.", ".")
                size = FONT * min(1.0, side / (max(len(text), 4) * DIGIT))
                ink = "white" if abs(r) > 0.65 else INK
                axes.text(column + 0.5, row + 0.5, text, ha="center", va="center", color=ink, size=size)

    title = f"{opening(_title(view))}."
    legend = "A cell has Pearson's correlation of its row with the variable numbered above it. Darker cells are "
    legend += "stronger; negative ones are orange and framed."
    size = (left + side * count + 0.1, side * count + 0.1)
    yield figure(exhibit.name, (title, " ", joined([legend, *_notes(view)])), f"Heat map. {title}", size, draw)
