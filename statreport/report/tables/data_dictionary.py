"""What each variable of the study is called, how it is coded, and how it was made."""

from collections.abc import Iterator

from statreport.errors import listed
from statreport.report.study_facts import StudyFacts
from statreport.report.tables.table_parts import trimmed
from statreport.results.study_records import Results
from statreport.study.formula_syntax import Parser
from statreport.text.document import Column, Row, Span, Table
from statreport.text.label_units import split_unit

MOST_VARIABLES = 200
MOST_LEVELS = 12
TITLES = ("Variable", "Label", "Unit", "Coding", "Derivation")


def table(study: StudyFacts) -> Iterator[Table]:
    results, derived = study.results, study.study.derive
    codings = _codings(results)
    names = list(dict.fromkeys([*codings, *_columns(study)]))
    rows = []
    for name in names[:MOST_VARIABLES]:
        label, unit = split_unit(results.labels.get(name, ""))
        derivation = Span(derived[name], code=True) if name in derived else ""
        rows.append(Row([name, label, unit, codings.get(name, ""), derivation]))
    notes = ["Each variable has its name in the data. Where a level has a label, that follows it."]
    if len(names) > MOST_VARIABLES:
        notes.append(f"{len(names) - MOST_VARIABLES:,} further variables are not shown.")
    if rows:
        columns = [Column(title, numeric=False) for title in TITLES]
        yield trimmed(Table("dictionary", "Data dictionary", columns, rows, notes))


def _codings(results: Results) -> dict[str, str]:
    """From what the report already shows, so that no level that may identify people is added."""

    def levels(name: str, values: list[str]) -> str:
        labels = (results.labels.get(f"{name}={value}") for value in values)
        coded = [f"{value} = {label}" if label else value for value, label in zip(values, labels, strict=True)]
        return "; ".join(coded) if len(coded) <= MOST_LEVELS else listed(coded, MOST_LEVELS)

    codings = {}
    for outcome in (outcome for model in results.fitted for outcome in model.outcomes):
        event = f"event: {levels(outcome.outcome, [outcome.event])}" if outcome.event and not outcome.trials else ""
        codings[outcome.outcome] = event or levels(outcome.outcome, outcome.order) * (not outcome.trials)
    described = results.table1
    if described.by and not codings.get(described.by):
        codings[described.by] = levels(described.by, described.groups)
    for variable in described.variables:
        coding = levels(variable.name, [row.level for row in variable.levels])
        codings[variable.name] = codings.get(variable.name) or (coding if variable.summary == "levels" else "number")
    return codings


def _columns(study: StudyFacts) -> Iterator[str]:
    """The others that any analysis used, and the labelled ones that its formulas, rules and derivations name."""
    results, options = study.results, study.study
    for model in results.fitted:
        yield from (model.data or results.data).missing
    yield from filter(None, (options.weights, *options.cluster_columns, options.strata))
    yield from options.derive
    texts = [*options.derive.values(), *options.exclude.values(), options.select or ""]
    for text in (*(model.formula for model in results.fitted), *texts):
        named = (token.text.strip("`") for token in Parser(text, "formula").tokens if token.kind in ("name", "quoted"))
        yield from (name for name in named if name in results.labels)
