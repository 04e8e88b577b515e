"""What a reader needs to rebuild or to audit the model."""

from collections.abc import Iterator
from dataclasses import replace

import tomli_w

from statreport.errors import counted, listed
from statreport.report import checklists, equation, two_parts
from statreport.report.figures import estimation
from statreport.report.model_view import ModelView
from statreport.report.notes import method_notes
from statreport.report.number_format import NOT_ESTIMABLE
from statreport.report.prose import capital
from statreport.report.sections import cross_check_section
from statreport.report.sections.methods_section import SOLVERS
from statreport.report.stored_values import bootstrap_limits, limits_of
from statreport.report.study_facts import StudyFacts
from statreport.report.tables import data_dictionary
from statreport.report.tables.table_parts import columns_of, in_blocks, stub, trimmed
from statreport.report.words.regressor_names import labelled_coefficients
from statreport.results.description import BootstrapSummary
from statreport.results.estimate_records import Coefficient
from statreport.text.document import Block, Bullets, Code, Column, Heading, Item, Paragraph, Row, Span, Table, Text

MONTE_CARLO = "Monte Carlo error of its limits"
NOT_FINITE = "Resamples not finite"
KEYS: dict[Text, str] = {
    "SE": "SE: standard error.",
    MONTE_CARLO: "Monte Carlo error: how much the lower and the upper limit would vary between seeds.",
    NOT_FINITE: f"{NOT_FINITE}: those in which the coefficient diverged, or could not be estimated.",
}


def blocks(view: ModelView) -> Iterator[Block]:
    yield Heading("The fitted model", 2)
    yield from equation.blocks(view)
    if view.model.coefficients:
        yield _coefficients(view)
    if view.model.thresholds:
        yield _thresholds(view)
    if view.model.bootstrap:
        yield Heading("Bootstrap", 2)
        yield from _bootstrap(view, view.model.bootstrap)
    yield Heading("Convergence and the cross-check" if view.model.convergence else "The cross-check", 2)
    yield from _convergence(view)
    yield from cross_check_section.blocks(view)
    yield Heading("Reproducing this report", 2)
    yield from provenance(view)
    yield from checklists.blocks(view)


def _is_in_paper(view: ModelView) -> bool:
    """Whether the author took the table of coefficients there, where it needs no audit of the bootstrap."""
    return any(table.show == "coefficients" and table.place != "supplement" for table in view.study.tables)


def _coefficient_cells(view: ModelView, label: str, row: Coefficient) -> list[Text]:
    """A column of a curve or an interaction is named by its `label`."""
    name = view.names.coefficient(row.term, row.level) if row.term in view.predictors or label == "Constant" else label
    if row.estimate is None:
        return [name, NOT_ESTIMABLE, "", "", "", "", "", ""]
    limits = bootstrap_limits(row)
    errors = [row.bootstrap_lower_error, row.bootstrap_upper_error] if limits and not _is_in_paper(view) else []
    not_finite = (row.resamples_infinite or 0) + (row.resamples_missing or 0)
    return [
        name,
        view.numbers.with_limits(view.numbers.amounts(row.estimate, *limits_of(row.lower, row.upper))),
        view.numbers.significant(row.std_error),
        view.numbers.p_value(row.p_value),
        "" if row.fmi is None else view.numbers.index(row.fmi, 2),
        view.numbers.between(view.numbers.amounts(row.estimate, *limits)[1:]),
        ", ".join("none" if error is None else view.numbers.significant(error, 1) for error in errors),
        str(not_finite or ""),
    ]


def _coefficients(view: ModelView) -> Table:
    columns = columns_of("Term", "Coefficient" if view.shrunk else view.with_ci("Coefficient"), "SE", "p")
    columns += map(Column, ("Fraction of missing information", f"Bootstrap {view.ci}", MONTE_CARLO, NOT_FINITE))
    labelled = [
        (two_parts.heading(part) or view.wording.subject(name), labelled_coefficients(view.names, part.model, name))
        for part in two_parts.parts(view)
        for name in view.equations
    ]
    rows = in_blocks((title, [Row(_coefficient_cells(view, *pair)) for pair in pairs]) for title, pairs in labelled)
    table = trimmed(Table("coefficients", f"Coefficients of the model for {view.wording.bare_topic}", columns, rows))
    scale = f"the scale of the {view.measure.standardised_unit}" if view.measure.ratio else view.measure.scale
    if two_parts.has_parts(view):
        scale += f", or of the {two_parts.zero_measure(view).standardised_unit} in the zero part"
    notes = [
        method_notes.sample(view),
        f"Coefficients are on {scale}, for one unit of each term.",
        method_notes.inference_in_full(view),
        method_notes.bootstrap_in_full(view),
    ]
    return replace(table, notes=[*notes, *(KEYS[column.title] for column in table.columns if column.title in KEYS)])


def _thresholds(view: ModelView) -> Table:
    rows = []
    for row in view.model.thresholds:
        below, above = (view.names.level(view.outcome.outcome, name) for name in (row.below, row.above))
        texts = [NOT_ESTIMABLE]
        if row.estimate is not None:
            texts = view.numbers.amounts(row.estimate, *limits_of(row.lower, row.upper))
        rows.append(
            Row([f"{below} and {above}", view.numbers.with_limits(texts), view.numbers.significant(row.std_error)])
        )
    columns = [stub("Between"), Column("Threshold" if view.shrunk else view.with_ci("Threshold"))]
    notes = [
        method_notes.sample(view),
        "A threshold is the logit of being in the lower class or below it, where the linear predictor is zero.",
    ]
    if not view.shrunk:
        columns.append(Column("SE"))
        method = "by Rubin's rules" if view.model.imputation else "Wald's"
        notes.append(f"Intervals are {method}. SE: standard error.")
    rows = [Row(row.cells[: len(columns)]) for row in rows]
    return Table("thresholds", f"Thresholds between the classes of {view.wording.bare_topic}", columns, rows, notes)


def _bootstrap(view: ModelView, facts: BootstrapSummary) -> Iterator[Block]:
    troubles = [
        (facts.separated, "was separated" if facts.separated == 1 else "were separated"),
        (facts.lacking, "lacked a level or class"),
        (facts.failed, "did not converge"),
    ]
    which = listed(f"{count:,} {trouble}" for count, trouble in troubles if count)
    resamples = f"the {counted(facts.replicates, 'bootstrap resample')} (seed {facts.seed})"
    if which:
        yield Paragraph(f"Of {resamples}, {which}{', for at least one outcome' if view.several else ''}.")
    else:
        finite = "The fit converged to finite estimates" if view.model.convergence else "The estimates were finite"
        yield Paragraph(f"{finite} in each of {resamples}.")
    if view.model.histograms:
        yield estimation.distributions(view)


def _convergence(view: ModelView) -> Iterator[Block]:
    model = view.model
    if model.convergence is None or model.solver is None or model.iterations is None:
        return
    residual = cross_check_section.small(model.convergence.residual, "below ", "of ")
    iterations = counted(model.iterations, "iteration")
    if view.several:
        iterations = f"at most {iterations}"
    reached = f"converged in {iterations}" if model.iterations else "confirmed its starting values as the optimum"
    text = f"{capital(SOLVERS[model.solver])} {reached}, with an optimality residual {residual}."
    if model.penalty != "firth" and "theta" not in view.outcome.metrics:
        text += " The objective is convex, so a small residual certifies the optimum."
    if any(row.status == "separated" for row in model.coefficients):
        text += " The separated coefficients have no finite value, so this holds for the others alone."
    yield Paragraph(text)
    if len(model.convergence.steps) > 2:
        yield estimation.convergence(view)


def provenance(view: StudyFacts) -> Iterator[Block]:
    data = view.results.data
    hashed = data.reading.file or "the DataFrame's columns"
    versions = listed((f"{name} {version}" for name, version in view.results.versions.items()), 20)
    digest = Item((f"SHA-256 of {hashed}: ", Span(data.sha256, code=True)))
    items = [Item(f"Versions: {versions}."), *[Item(f"Seed: {view.study.seed}.")] * bool(view.results.models), digest]
    validation = view.results.models[0].validation if view.results.models else None
    if (second := validation and validation.data) and second.sha256 != data.sha256:
        items.append(
            Item((f"SHA-256 of {second.reading.file or 'the validation data'}: ", Span(second.sha256, code=True)))
        )
    options = dict(view.results.study)
    if view.style.exposure_title and (exposure := options.pop("exposure", None)):
        items.append(Item((f"{view.style.exposure_title}: ", Span(exposure, code=True))))
    yield Bullets(items)
    if options:
        yield Paragraph("The analysis was specified as follows.")
        yield Code(tomli_w.dumps(options).strip())
    yield from data_dictionary.table(view)
