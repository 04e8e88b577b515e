"""What was imputed, and how much that changed the answer."""

from collections.abc import Iterator

from statreport.report.figures import estimation
from statreport.report.model_view import ModelView
from statreport.report.notes import method_notes
from statreport.report.prose import capital, pointing
from statreport.report.stored_values import known
from statreport.report.tables.table_parts import stub
from statreport.report.tables.table_rows import stacked_rows
from statreport.results.imputation_records import Imputation, ImputedVariable
from statreport.results.record import Value
from statreport.text.document import Block, Column, Paragraph, Row, Table, Text


def blocks(view: ModelView) -> Iterator[Block]:
    imputation = view.model.imputation
    if imputation is None or not imputation.variables:
        return
    yield pointing(_beside_observed(view, imputation), "imputed")
    if any(effect.complete_rows for effect in view.model.effects):
        yield pointing(_complete_cases(view), "complete-rows")
    elif view.predictors:
        yield Paragraph(f"Too few {view.unit} had complete data for the model to be fitted to them alone.")


def _beside_observed(view: ModelView, imputation: Imputation) -> str:
    """A sentence on the variable with the most imputed values."""
    variable = max(imputation.variables, key=lambda source: source.missing)
    name = view.names.words(variable.name)
    if not variable.observed or not variable.imputed:
        return "The imputed values are summarised beside the observed ones."
    if variable.levels:
        imputed, observed = (
            f"{view.numbers.percent(float(source[-1] or 0))}%" for source in (variable.imputed, variable.observed)
        )
        level = view.names.value_words(variable.name, variable.levels[-1])
        return f"For {name}, {imputed} of the imputed and {observed} of the observed values were {level}."
    imputed, observed = (view.names.level(variable.name, source[0]) for source in (variable.imputed, variable.observed))
    imputed, observed = (view.names.with_unit(source, variable.name) for source in (imputed, observed))
    if imputed == observed:
        return f"The imputed values of {name} had the same median as the observed ones, {observed}."
    return f"The imputed values of {name} had a median of {imputed}, against {observed} for the observed ones."


def _complete_cases(view: ModelView) -> Text:
    complete = f"the {view.units(view.model.complete_n or 0)} with complete data"
    effects = view.predictors.comparisons()
    effect = effects[0] if len(effects) == 1 else None
    if not effect or effect.estimate is None or view.logarithm or view.several:
        return f"The model was also fitted to {complete} alone."
    if not effect.complete_rows or effect.complete_rows.estimate is None:
        return f"In {complete} alone, the {view.measure.name} of interest was not estimable."
    subject = view.names.words(effect.term)
    if effect.kind == "step":
        subject += f", {view.names.increment(effect.term, effect.value)},"
    else:
        ends = (view.names.members(effect.term, effect.value), view.names.members(effect.term, effect.against, True))
        subject = " compared with ".join(ends)
    return (
        f"In a complete-case analysis of {view.units(view.model.complete_n or 0)}, the {view.measure.name} for ",
        f"{subject} was ",
        view.quoting.cell(effect.complete_rows, labelled=True),
        ".",
    )


def details(view: ModelView) -> Iterator[Block]:
    imputation = view.model.imputation
    if imputation is None or not imputation.variables:
        return
    yield _values(view, imputation)
    if any(effect.complete_rows for effect in view.model.effects):
        yield _beside_complete_rows(view)
    if traced := [variable for variable in imputation.variables if variable.traces]:
        yield estimation.chains(view, traced)


def _values(view: ModelView, imputation: Imputation) -> Table:
    columns = [stub("Variable"), Column("Missing, n"), Column("Observed"), Column("Imputed")]
    rows = [row for variable in imputation.variables for row in _rows(view, variable)]
    notes = [
        f"Imputed values are those of all {imputation.sets:,} sets together. Neither column is weighted.",
        f"The two can differ for good reason, since {view.unit} with a missing value may differ in what predicts it.",
    ]
    return Table("imputed", "Observed and imputed values", columns, rows, notes)


def _rows(view: ModelView, variable: ImputedVariable) -> Iterator[Row]:
    label = view.names.variable(variable.name)
    missing = f"{variable.missing:,}"
    if not variable.levels:
        cells = [_quartiles(view, values, variable.observed) for values in (variable.observed, variable.imputed)]
        yield Row([f"{label}, median (Q1 to Q3)", missing, *cells], strong=True)
        return
    yield Row([f"{label}, %", missing, "", ""], strong=True)
    for level, *shares in zip(variable.levels, variable.observed, variable.imputed, strict=True):
        percentages = ["" if share is None else view.numbers.probabilities(known(share))[0] for share in shares]
        yield Row([view.names.level(variable.name, str(level)), "", *percentages], 1)


def _quartiles(view: ModelView, values: list[Value], observed: list[Value]) -> Text:
    if not values:
        return ""
    if isinstance(values[0], str):
        return view.numbers.with_limits([str(date) for date in values])
    median, lower, upper = map(known, observed or values)
    return view.numbers.with_limits(view.numbers.alike(list(map(known, values)), upper - lower or abs(median)))


def _beside_complete_rows(view: ModelView) -> Table:
    rows = []
    for row in stacked_rows(view):
        effect = row.effect
        if row.banner:
            rows.append(Row([row.label], banner=True))
        elif effect or not row.test or (not row.depth and row.term in view.predictors):
            complete = effect.complete_rows if effect and effect.status != "reference" else effect
            rows.append(
                Row([row.label, view.quoting.cell(effect), view.quoting.cell(complete)], row.depth, not row.depth)
            )
    title = view.with_ci(capital(view.measure.short))
    columns = [
        stub("Characteristic"),
        Column(title, f"Imputed (N = {view.model.n:,})"),
        Column(title, f"Complete data (N = {view.model.complete_n:,})"),
    ]
    notes = [
        method_notes.inference(view),
        f"Complete data: the {view.unit} with no missing value in this model. Their intervals are Wald's.",
    ]
    measure = view.wording.joined_to(view.measure.plural, view.wording.bare_topic)
    caption = f"{measure}, with imputation and in the complete data"
    return Table("complete-rows", capital(caption), columns, rows, notes)
