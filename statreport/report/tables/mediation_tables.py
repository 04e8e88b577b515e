"""The tables of a mediation, and its effects as lines of a table of models."""

from collections.abc import Iterator, Sequence

from statreport.errors import listed
from statreport.report.digits import exp
from statreport.report.mediation_view import TITLES, MediationView, PathEstimate, mediation_in
from statreport.report.model_view import ModelView
from statreport.report.notes import table_notes
from statreport.report.prose import capital
from statreport.report.sentences import mediation_sentences
from statreport.report.stored_values import known, limits_of
from statreport.report.tables.composed import AnalysisColumn, Cell, Line, Plotted, analyses_in
from statreport.report.tables.table_parts import columns_of, in_blocks, stub, trimmed
from statreport.results.estimate_records import Coefficient
from statreport.results.mediation_records import PARTS, Decomposition
from statreport.text.document import Column, Row, Table, Text

EFFECTS, PATHS, MODEL = "mediation", "paths", "mediator-model"


def effects(mediation: MediationView) -> Table:
    view, record = mediation.view, mediation.record

    def line(label: str, row: Decomposition) -> Row:
        return Row([label, *(mediation.cell(getattr(row, part)) for part in PARTS)])

    def block(like: Decomposition) -> Iterator[Row]:
        yield line("Overall", like)
        yield from (line(mediation.where(row.stratum), row) for row in mediation.conditional(like))
        for row in (row for row in record.indices if row.value == like.value):
            label = "Index of moderated mediation"
            if not row.per_unit:
                [(name, value)] = mediation.rounded(row.stratum).items()
                sides = (view.names.level(name, one) for one in (value, mediation.rounded(row.relative_to)[name]))
                label = f"Difference, {' v '.join(sides)}"
            yield Row([label, mediation.cell(row), "", ""])

    rows = [line(capital(view.names.comparison(row)), row) for row in record.comparisons]
    what, first = mediation.exposure, view.names.variable(record.term)
    if record.conditional:
        rows, first = (
            in_blocks((view.names.effect(row), block(row)) for row in record.comparisons),
            listed(map(view.names.bare, record.moderators)),
        )
        what += f" ({view.names.comparison(record)})" * (len(record.comparisons) == 1)
    caption = f"Effects of {what} on {mediation.outcome}, with {mediation.mediator} as the mediator"
    slopes = [row for row in record.indices if row.per_unit]
    notes = [
        sample(mediation),
        mediation_sentences.scale(mediation),
        "The total is the sum of the other two.",
        f"The index is the change in the indirect effect {mediation_sentences.index_words(mediation, slopes[0])}."
        if slopes
        else "",
        mediation_sentences.intervals(mediation),
        mediation_sentences.caveat(mediation),
    ]
    return Table(EFFECTS, caption, columns_of(first, *(view.with_ci(TITLES[part]) for part in PARTS)), rows, notes)


def sample(mediation: MediationView) -> str:
    view = mediation.view
    others = view.predictors.adjustment(mediation.record.term, 20, but=mediation.record.moderators)
    return f"N = {view.model.n:,}." + f" Both models include {others}." * bool(others)


def paths(mediation: MediationView) -> Table:
    view, record = mediation.view, mediation.record
    firsts = [path for row in record.comparisons for path in mediation.first_path(row)]
    is_mixed = len({path.measure for path in (*firsts, *mediation.second_path())}) > 1

    def line(path: PathEstimate) -> Row:
        row = path.row
        label = "; ".join(filter(None, [capital(view.names.comparison(row)), mediation.where(row.stratum)]))
        p_value = "" if row.p_value is None else view.numbers.p_value(row.p_value)
        return Row([label, capital(path.measure) * is_mixed, view.numbers.with_limits(path.texts), p_value])

    def interaction(row: Coefficient) -> Row:
        values = [known(row.estimate), *limits_of(row.lower, row.upper)]
        texts = view.numbers.amounts(*values) if record.event is None else view.numbers.ratios(*map(exp, values))
        cells = ["Interaction" * is_mixed, view.numbers.with_limits(texts), view.numbers.p_value(row.p_value)]
        return Row([mediation.coefficient(row), *cells])

    crossed = [row for row in record.coefficients if ":" in row.term and record.term in row.term.split(":")]
    of_first = [*map(line, firsts), *map(interaction, crossed)]
    rows = in_blocks(
        [
            (capital(f"{mediation.exposure} to {mediation.mediator} (a)"), of_first),
            (capital(f"{mediation.mediator} to {mediation.outcome} (b)"), map(line, mediation.second_path())),
        ]
    )
    measure = "Estimate" if is_mixed or not firsts else capital(firsts[0].measure)
    columns = [stub("Path"), stub("Measure"), Column(view.with_ci(measure)), Column(view.numbers.symbol("p"))]
    notes = [sample(mediation), f"Path b holds {mediation.exposure} fixed. Each path has its own model's interval."]
    caption = f"Paths from {mediation.exposure} through {mediation.mediator} to {mediation.outcome}"
    return trimmed(Table(PATHS, caption, columns, rows, notes))


def mediators_model(mediation: MediationView) -> Table:
    view, record = mediation.view, mediation.record
    rows = []
    for row in record.coefficients:
        cells: list[Text] = ["Not estimable", ""]
        if row.estimate is not None:
            texts = view.numbers.amounts(row.estimate, *limits_of(row.lower, row.upper))
            cells = [view.numbers.with_limits(texts), view.numbers.p_value(row.p_value)]
        rows.append(Row([mediation.coefficient(row), *cells]))
    kind = "Linear" if record.event is None else "Logistic"
    scale = record.measure.standardised_unit.capitalize()
    note = "" if record.event is None else f"{scale} of {view.names.event(record.mediator, record.event)}."
    columns = columns_of("Term", view.with_ci("Coefficient"), view.numbers.symbol("p"))
    return Table(MODEL, f"{kind} regression of {mediation.mediator}", columns, rows, [f"N = {view.model.n:,}.", note])


def mediation_lines(columns: Sequence[AnalysisColumn], parts: Sequence[str] = PARTS) -> list[Line]:
    """With intervals in every style, since an indirect effect's is not symmetric."""
    found: dict[tuple[str, str], dict[int, Cell]] = {}
    for place, column in enumerate(columns):
        if (mediation := mediation_in(column.view)) is None or column.varied_terms:
            continue
        for row in mediation.record.comparisons:
            compared = column.view.names.effect(row)
            for part in parts:
                effect = getattr(row, part)
                limits = [mediation.factor * limit for limit in limits_of(effect.lower, effect.upper)]
                estimate, measure = mediation.factor * known(effect.estimate), f"difference in {mediation.quantity}"
                plotted = Plotted(TITLES[part], compared, estimate, limits, measure, False)
                found.setdefault((compared, part), {})[place] = Cell(mediation.cell(effect), plotted=plotted)
    several = len({compared for compared, _ in found}) > 1
    return [
        Line(TITLES[part] + f": {compared}" * several, [cells.get(place, Cell()) for place in range(len(columns))])
        for (compared, part), cells in found.items()
    ]


def mediation_notes(columns: Sequence[AnalysisColumn]) -> Iterator[str]:
    def note(view: ModelView) -> str:
        found = mediation_in(view)
        return f"{mediation_sentences.scale(found)} {mediation_sentences.intervals(found)}" if found else ""

    return table_notes.of_each(*analyses_in(columns), note)
