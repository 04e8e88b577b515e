"""Checks of the model's assumptions, and of how much data it has."""

import math
from collections.abc import Iterator

from statreport.errors import counted
from statreport.report import digits
from statreport.report.figures import goodness_of_fit
from statreport.report.model_view import ModelView
from statreport.report.notes import absorbed_notes
from statreport.report.prose import pointing
from statreport.report.sections import proportionality_section
from statreport.report.sentences import part_sentences
from statreport.report.tables.table_parts import columns_of, stub, trimmed
from statreport.results.capabilities import Capability
from statreport.text.document import Block, Bullets, Column, Item, Paragraph, Row, Table, Text, joined
from statreport.text.english import in_quotes

MOST_SPARSE = 6


def blocks(view: ModelView) -> Iterator[Block]:
    if view.model.imputation and view.model.diagnostics:
        yield Paragraph("These checks were made in the first imputed set.")
    if view.predictors and view.model.diagnostics:
        if told := joined([_size(view), absorbed_notes.omitted_checks(view), *_assumptions(view)]):
            yield Paragraph(told)
        yield from _sparse(view)
        yield from _terms(view)
        yield from proportionality_section.blocks(view)
        yield from _influence(view)
    if view.model.rootogram and not part_sentences.compared_by_zeros(view):
        yield goodness_of_fit.rootogram(part_sentences.counted_models(view))
    if view.model.residuals:
        yield goodness_of_fit.residuals(view, view.model.residuals)


def _size(view: ModelView) -> str:
    worst = min(view.model.diagnostics, key=lambda checks: checks.size.cases)
    size = worst.size
    if size.ratio is None:
        return ""
    count = size.cases
    supply = view.units(count)
    if information := view.traits.information:
        count, noun = information
        supply = counted(count, noun) if noun else view.units(count)
    elif size.outcome_class is not None and view.has_classes:
        supply += f" in the smallest class ({view.names.level(worst.outcome, size.outcome_class)})"
    elif size.outcome_class is not None:
        supply += f" {_in_class(view, worst.outcome, size.outcome_class)}"
    parameters = counted(size.parameters, "parameter") + (" in each equation" if view.by_class else "")
    ratio = digits.plain(math.floor(count / size.parameters * 10) / 10)
    if view.several:
        scarcest = view.names.words(worst.outcome)
        return f"The data were scarcest for {scarcest}: {supply} for {parameters}, or {ratio} per parameter."
    return f"The model estimated {parameters} from {supply}, or {ratio} per parameter."


def _in_class(view: ModelView, outcome: str, name: str) -> str:
    if view.has_classes:
        return f"in the class {in_quotes(view.names.level(outcome, name))}"
    event = next(summary.event for summary in view.model.outcomes if summary.outcome == outcome)
    return "with the event" if name == event else "without the event"


def _sparse(view: ModelView) -> Iterator[Block]:
    if not any(test.kind == "level" for test in view.predictors.values()):
        return
    items = []
    for checks in view.model.diagnostics:
        for cell in checks.sparse:
            group = " and ".join(
                f"{view.names.bare(name)} ({view.names.level(name, value)})" for name, value in cell.cell.items()
            )
            text = f"{group}: {view.units(cell.cases)}"
            if cell.outcome_class is not None:
                text += f" {_in_class(view, checks.outcome, cell.outcome_class)}"
            items.append(Item(f"{text} ({view.names.words(checks.outcome)})" if view.several else text))
    if not items:
        yield Paragraph(_none_sparse(view))
        return
    if len(items) > MOST_SPARSE + 1:
        items[MOST_SPARSE:] = [Item(f"{len(items) - MOST_SPARSE:,} more, which results.json lists")]
    yield Paragraph("One count was below five:" if len(items) == 1 else "These counts were below five:")
    yield Bullets(items)


def _none_sparse(view: ModelView) -> str:
    opening = f"Each level of every categorical {view.predictor} had at least five {view.unit}"
    if view.model.diagnostics[0].size.outcome_class is None:
        return f"{opening}."
    if view.has_classes:
        return f"{opening} in each class."
    if view.offers(Capability.RISKS_BY_TIME):
        return f"{opening} with the event."
    return f"{opening} with the event and five without it."


def _assumptions(view: ModelView) -> Iterator[Text]:
    estimates = {name: metric.estimate for name, metric in view.model.metrics.items()}
    if theta := view.numbers.significant(estimates.get("theta")):
        variance_of = "count part's " * view.offers(Capability.ZERO_PART)
        yield f"The {variance_of}variance was estimated as mean + mean²/{theta}."
    if dispersion := view.numbers.significant(estimates.get("dispersion")):
        yield f"Pearson's χ² was {dispersion} times its degrees of freedom; the model's variance implies about 1."
    variance = view.model.diagnostics[0].constant_variance
    if variance is not None:
        yield (
            "Koenker's test of constant variance along the fitted values gave ",
            view.numbers.p_clause(variance),
            ".",
        )
    tests = [
        (test.p_value, checks.outcome, test.term)
        for checks in view.model.diagnostics
        for test in checks.linearity
        if test.p_value is not None
    ]
    if view.several and tests:
        smallest, outcome, term = min(tests)
        yield (
            f"Of {counted(len(tests), 'score test')} of linearity, that of {view.names.words(term)} for "
            f"{view.names.words(outcome)} gave the strongest evidence of a curve (",
            view.numbers.p_clause(smallest),
            ", unadjusted for multiple tests).",
        )


def _terms(view: ModelView) -> Iterator[Block]:
    linearity = {test.term: test for test in view.model.diagnostics[0].linearity}
    terms = [row for row in view.model.terms if row.gvif is not None or row.term in linearity]
    if view.several or not terms or len(terms) == 1 and not linearity:
        return
    rows = []
    for term in terms:
        factors = (
            ["", ""] if term.gvif is None else [_inflation(view, term.gvif**power) for power in (1, 0.5 / term.df)]
        )
        tests = [view.numbers.p_value(linearity[term.term].p_value) if term.term in linearity else ""] * bool(linearity)
        rows.append(Row([view.names.variable(term.term), str(term.df), *factors, *tests]))
    caption = "Collinearity"
    columns = [stub("Term"), Column("df"), Column("GVIF"), Column("Inflation of standard errors")]
    footnotes = [
        "GVIF: generalised variance inflation factor, which is 1 for a term that is unrelated to the others; the "
        "inflation of standard errors is GVIF to the power 1/(2 df)."
    ]
    if not view.predictors.additive:
        footnotes.append("Interactions and curves raise it by construction.")
    if linearity:
        caption += " and linearity"
        columns.append(Column("Linearity p"))
        sampled = next((test.sampled for test in linearity.values() if test.sampled), None)
        where = f", on {sampled:,} randomly chosen rows" if sampled else ""
        footnotes.append(
            f"Linearity p is from the score test for adding a spline with four knots{where}, unadjusted for multiple "
            "tests; a small value suggests a curve."
        )
    if len(terms) > 1 and (inflated := [(row.gvif ** (0.5 / row.df), row.term) for row in terms if row.gvif]):
        factor, name = max(inflated)
        whose = f", for {view.names.words(name)}" if round(factor, 2) > 1 and len(terms) > 2 else ""
        size = f"a factor of {_inflation(view, factor)}{whose}"
        yield pointing(f"The largest inflation of standard errors by collinearity was {size}.", "diagnostics")
    yield Table("diagnostics", caption, columns, rows, footnotes)


def _inflation(view: ModelView, factor: float) -> str:
    return "over 1,000,000" if factor > 1e6 else view.numbers.ratios(round(factor, 2))[0]


def _influence(view: ModelView) -> Iterator[Block]:
    influential = [(row, checks.outcome) for checks in view.model.diagnostics for row in checks.influence]
    if not influential:
        return
    influential.sort(key=lambda pair: -math.inf if pair[0].cook is None else -pair[0].cook)
    reading = view.results.data.reading
    columns = [
        stub("Row in the file" if reading.file else "Row"),
        *columns_of("Outcome", "Cook's distance", "Leverage"),
    ]
    rows = []
    for row, outcome in influential[:5]:
        leverage = row.leverage if view.traits.has_leverage else None
        values = (view.numbers.significant(value, 2) for value in (row.cook, leverage))
        rows.append(Row([str(row.row), view.wording.subject(outcome) if view.several else "", *values]))
    where = "as in a spreadsheet, where the header counts"
    if reading.header_row is None:
        where = "from 1, in the data's own order"
    note = (
        f"Rows are numbered {where}. A Cook's distance above 1 marks a row that moves the estimates by about their "
        "joint uncertainty. No row was removed for its influence."
    )
    if (largest := influential[0][0].cook) is not None:
        yield pointing(f"The largest Cook's distance was {view.numbers.significant(largest, 2)}.", "influence")
    single = "The values are those of a single observation in the row." if view.study.weight_type == "frequency" else ""
    footnotes = [note, view.traits.influence_note or single]
    yield trimmed(Table("influence", "The most influential rows", columns, rows, footnotes), always={"Cook's distance"})
