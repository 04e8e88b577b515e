"""The results of a study that has no formula: its flow, Table 1 and exhibits of observed data."""

from statreport.analysis.observing.default_variables import candidate_variables, may_be_shown
from statreport.analysis.observing.observed_exhibits import observe, shown_columns
from statreport.analysis.observing.observed_rows import ObservedRows
from statreport.analysis.observing.reliability import item_scales
from statreport.analysis.stamping import library_versions, portable
from statreport.analysis.table_one import MOST_GROUPS, table_one
from statreport.data.designs.study_labels import labels_of_sample
from statreport.data.drawing.study_sample import draw_sample
from statreport.data.reading.sources import Data
from statreport.errors import StatReportError
from statreport.findings.naming import Circumstances, Labels
from statreport.findings.telling import Remarks, tell
from statreport.questions.analyses import provenance, under
from statreport.results.study_records import Authored, Results
from statreport.storage.migrations import RESULTS_FORMAT
from statreport.study.options import Study, TableOneOptions
from statreport.text.vocabulary import VOCABULARIES


def results_without_model(data: Data, study: Study, authored: Authored) -> Results:
    """No row is left out for a missing value, unless it is a weight, a cluster or a stratum."""
    asked = study.table1 or TableOneOptions()
    variables = asked.variables or candidate_variables(data, study)
    by = asked.by or study.exposure or "none"
    tabled = study.changed(table1=TableOneOptions(variables=variables, by=by))
    sample = draw_sample(data, tabled, shown=shown_columns(study, study))[0]
    rows = ObservedRows(sample, tabled)
    names = list(sample.described) if variables else []
    with under("Table 1"):
        if by != "none" and len((groups := rows.groups([by])).rows) > MOST_GROUPS:
            raise StatReportError(
                f"{groups.by[0]} makes {len(groups.rows)} groups, and the limit is {MOST_GROUPS}. Name another column "
                'in table1, as in table1 = { by = "sex" }, or set its by to "none".'
            )
        for name in names if asked.variables else []:
            rows.recorded(name, "table1")
    if not asked.variables:
        names = [name for name in names if may_be_shown(name, sample.values(name))]
    if not names and not study.tables and not study.figures:
        raise StatReportError(
            "There is no formula, and every column looks like an identifier, a date or free text. Give a formula, such "
            'as "y ~ x"; or name the columns to describe, as in table1 = { variables = ["age", "sex"] }.'
        )
    labels = {**sample.table.labels, **labels_of_sample(sample, study.labels)}
    phrases = labels_of_sample(sample, study.phrases, "phrases")
    population = rows.population()
    circumstances = Circumstances(units=population.unit, penalties=frozenset(), against_imputing=None)
    scales, doubts = item_scales([sample])
    remarks = Remarks(
        [*sample.history.findings, *doubts], Labels(labels, phrases, circumstances, VOCABULARIES[study.style])
    )
    withheld = [name for name in (*study.cluster_columns, study.strata) if name and not study.keep_levels]
    return Results(
        format=RESULTS_FORMAT,
        findings=tell([remarks], [], withheld),
        models=[],
        comparison=[],
        study=portable(study),
        data=provenance(sample, sample.table.digest()),
        labels=labels,
        phrases=phrases,
        population=population,
        table1=table_one(sample, tabled, names),
        observed=observe(study, {None: rows}),
        scales=scales,
        authored=authored,
        versions=library_versions(),
    )
