"""A forest plot of the author's rows. Estimates on different scales have a plot each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from statreport.errors import StatReportError
from statreport.report.elasticity_view import per_unit
from statreport.report.everyday_terms import LIKELY_RANGE, is_for_everyone
from statreport.report.exhibits import row_notes
from statreport.report.exhibits.chosen_columns import analysis_columns
from statreport.report.exhibits.chosen_rows import ChosenRows
from statreport.report.exhibits.row_tables import analysis_name, effects_caption
from statreport.report.figures.forest import Tree, forests
from statreport.report.model_view import views_of
from statreport.report.notes import table_notes
from statreport.report.prose import capital
from statreport.report.style import Style
from statreport.report.tables.composed import AnalysisColumn, Plotted, analyses_in, transposed
from statreport.report.tables.question_lines import question_notes
from statreport.results.study_records import Results
from statreport.study.exhibit_options import ExhibitOptions
from statreport.text.document import Figure, joined, plain_text


@dataclass(frozen=True)
class Mark:
    """One estimate of one analysis."""

    banner: str
    title: str
    column: AnalysisColumn
    plotted: Plotted
    text: str
    counts: Sequence[str]
    contrast: str
    """The name of the contrast that it is of, if any."""
    elastic: bool = False

    @property
    def scale(self) -> str:
        """Ratios have no unit, and so share an axis."""
        return "" if self.plotted.ratio else self.plotted.measure


def forests_of_rows(results: Results, style: Style, exhibit: ExhibitOptions) -> Iterator[Figure]:
    main = views_of(results, style)[0]
    columns = analysis_columns(main, exhibit, numbered=False)
    percent = style.words.percentages and not any(column.view.several for column in columns)
    chosen = ChosenRows(exhibit.row_options, columns, errors=False, percent=percent)
    count_titles, marks = _marks(chosen)
    if all(mark.plotted.estimate is None for mark in marks):
        raise StatReportError("none of its rows has an estimate to plot. Name a predictor or a contrast.")
    for scale in dict.fromkeys(mark.scale for mark in marks):
        drawn = [mark for mark in marks if mark.scale == scale]
        of_plot = replace(
            chosen, columns=[column for column in columns if any(mark.column is column for mark in drawn)]
        )
        views, tags = analyses_in(of_plot.columns)
        measures = list(dict.fromkeys(mark.plotted.measure for mark in drawn))
        measure = measures[0] if len(measures) == 1 else "ratio"
        of_effects = not any(mark.contrast for mark in drawn)
        heading = capital(views[0].measure.short) if of_effects and len(measures) == 1 else "Estimate"
        if percent and of_effects and views[0].logarithm:
            heading = "Difference, %"
        heading = "Elasticity" if drawn[0].elastic else heading
        legend = [*row_notes.adjustments(of_plot), *row_notes.departures(main, of_plot)]
        told = [name for name in chosen.named("question") if name not in {mark.contrast for mark in marks}]
        legend += question_notes(of_plot.columns, [*told, *(mark.contrast for mark in drawn)], errors=False)
        if any(mark.plotted.limits for mark in drawn):
            heading += f" ({LIKELY_RANGE if is_for_everyone(style, exhibit) else main.ci})"
            kinds = table_notes.of_each(views, tags, lambda view: f"Lines are {view.quoting.ci}s.")
            legend[:0] = kinds if of_effects else [f"Lines are {main.ci}s."]
        legend[:0] = ["Estimates are elasticities."] * (drawn[0].elastic and bool(exhibit.caption))
        legend += [row_notes.abbreviations(views)] * of_effects
        title = effects_caption(views, percent=percent) if of_effects and not drawn[0].elastic else capital(measure)
        trees = list(_trees(drawn, by_analysis=exhibit.transpose, several=len(columns) > 1, mixed=len(measures) > 1))
        axis = capital(scale or f"{measure} (log scale)")
        for page in forests(
            "", "", trees, heading=heading, axis_label=axis, ratios=not scale, count_titles=count_titles
        ):
            yield replace(page, caption=(f"{title}.", " ", joined(legend), page.caption))


def _marks(chosen: ChosenRows) -> tuple[list[str], list[Mark]]:
    """The titles of the rows without estimates, which stand as text beside each mark; and the marks."""
    rows = chosen.lines()
    terms, asked = chosen.named("term"), chosen.named("question")
    drawn = [row.row in terms or any(cell.plotted for line in lines for cell in line.cells) for row, lines in rows]
    aside = [line for (_, lines), plots in zip(rows, drawn, strict=True) if not plots for line in lines if line.cells]
    heads, counts = transposed(aside, [""] * len(chosen.columns))
    marks, banner = [], ""
    for row, lines in rows:
        banner = banner if lines[0].cells else lines[0].label
        found = [(place, cell, cell.plotted) for line in lines for place, cell in enumerate(line.cells) if cell.plotted]
        contrast = row.row if row.row and row.row in asked else ""
        alone = len({plotted.comparison for *_, plotted in found}) == 1
        for place, cell, plotted in found:
            elastic = _as_elasticity(chosen.columns[place], plotted)
            text, plotted = elastic or (plain_text(cell.text), plotted)
            comparison = f" ({plotted.comparison})" * bool(plotted.comparison and not (row.label and alone))
            beside = [plain_text(count.text) for count in counts[place].cells]
            title, column = (row.label or plotted.subject) + comparison, chosen.columns[place]
            marks.append(Mark(banner, title, column, plotted, text, beside, contrast, bool(elastic)))
    return [", ".join(filter(None, [head.group, plain_text(head.title)])) for head in heads], marks


def _as_elasticity(column: AnalysisColumn, plotted: Plotted) -> tuple[str, Plotted] | None:
    """Its text and its mark, where the style tells it so."""
    view, effect = column.view, plotted.effect
    if not effect or effect.stratum or not (sides := view.style.elasticity(view, effect)):
        return None
    quoting, effect = replace(view, elasticity=sides).quoting, per_unit(effect)
    limits = [] if effect.estimate is None else quoting.interval(effect)
    mark = Plotted(plotted.subject, "", effect.estimate, limits, f"elasticity of {sides[0]}", False)
    return plain_text(quoting.cell(effect)), mark


def _trees(marks: Sequence[Mark], *, by_analysis: bool, several: bool, mixed: bool) -> Iterator[Tree]:
    """Each row's analyses below it, or each analysis's rows. Where measures are `mixed`, a label names its own."""
    groups: dict[tuple[str, str], list[Mark]] = {}
    for mark in marks:
        key = ("", analysis_name(mark.column)) if by_analysis else (mark.banner, mark.title)
        groups.setdefault(key, []).append(mark)
    last = ""
    for (banner, heading), members in groups.items():
        if banner != last:
            yield Tree(banner, banner=True)
            last = banner
        if several:
            yield Tree(heading, strong=True)
        for mark in members:
            label = analysis_name(mark.column) if several and not by_analysis else mark.title
            label += f", {mark.plotted.measure}" * mixed
            plotted = mark.plotted
            yield Tree(label, mark.text, plotted.estimate, plotted.limits, int(several), counts=mark.counts)
