"""From a plan to the results of a whole study."""

from collections import ChainMap
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from itertools import zip_longest
from typing import NamedTuple

from statreport.analysis.doubts.spread_in_groups import ask_about_spread
from statreport.analysis.observing.cell_descriptives import cell_descriptives
from statreport.analysis.observing.descriptives import descriptives
from statreport.analysis.observing.observed_exhibits import observe
from statreport.analysis.observing.observed_rows import ObservedRows
from statreport.analysis.one_model import ModelRun
from statreport.analysis.outcome_summary import outcome_estimates
from statreport.analysis.plan import Plan
from statreport.analysis.stamping import library_versions, portable
from statreport.analysis.table_one import MOST_VARIABLES, table_one
from statreport.analysis.withholding import Identifiers
from statreport.data.designs.study_labels import resolve_labels
from statreport.data.drawing.subgrouping import is_expression
from statreport.estimates.estimates import Estimates
from statreport.estimates.specification import Specification
from statreport.findings.about_absorbed import AbsorbedNotCompared
from statreport.findings.about_clusters import ClustersNotCompared
from statreport.findings.about_imputation import NotRankedOnImputations
from statreport.findings.about_specification import EstimatorNotCompared, NotCompared, StrataNotCompared
from statreport.findings.finding import Finding
from statreport.findings.telling import Remarks, tell
from statreport.fitting.estimators import estimator_of
from statreport.fitting.tuning.model_ranking import comparable, rank_models, same_strata, shared_splitter
from statreport.questions.analyses import provenance, under
from statreport.questions.finding_labels import finding_labels
from statreport.questions.sensitivity.sensitivity_question import SENSITIVITY
from statreport.questions.subgroups.subgroup_question import SUBGROUP
from statreport.report.styles import STYLES
from statreport.results.capabilities import Capability
from statreport.results.data_records import TableOne
from statreport.results.sensitivity_records import SensitivityRecord
from statreport.results.study_records import Authored, Results
from statreport.storage.migrations import RESULTS_FORMAT
from statreport.study.options import Study
from statreport.system.workers import Workers

OF_LOST_ROWS = ("missing", "singletons")


class StudyResults(NamedTuple):
    results: Results
    estimates: dict[str, Sequence[Estimates]]
    """Of each model and outcome, by name."""


def study_results(plan: Plan, as_written: Study, authored: Authored, workers: Workers) -> StudyResults:
    study, models = plan.study, plan.models
    every = [*plan.planned, *plan.outcomes]
    sample = models[0].design.sample
    names = [planned.main.name for planned in plan.planned]
    labels, phrases = _words(plan)
    # A trial's table is of what came before the treatment.
    later = {model.study.mediator for model in models} if study.design == "trial" and not study.table1 else set()
    described = table_one(sample, study, [name for name in sample.described if name not in later], models[0].design)
    described = _with_subgroups(described, plan)
    observed = observe(study, _rows_by_analysis(plan)) if study.tables or study.figures else {}
    ranking = [models[place] for place in plan.on_main_rows]
    unranked = _why_unranked(ranking) if len(ranking) > 1 else None
    splitter = shared_splitter(ranking) if len(ranking) > 1 and not unranked else None
    wording = [finding_labels(planned.main.model, labels, phrases, study) for planned in every]
    # Rows that the main model lost may not be lost to a model that has its own.
    lost = names[0] if len(plan.on_main_rows) < len(models) else None
    remarks = [
        Remarks([finding], wording[0], lost if finding.code in OF_LOST_ROWS else None)
        for finding in sample.history.findings
    ]
    of_further, records, ranked, estimates = [], [], [], {}
    varied = SensitivityRecord()
    written = [*study.each_model(), *study.each_outcome()]
    for place, (planned, words) in enumerate(zip(every, wording, strict=True)):
        analysis, design = planned.main, planned.main.model.design
        is_outcome, on_main_rows = place >= len(models), place in plan.on_main_rows
        heading = analysis.heading if len(models) > 1 or is_outcome else None
        named = workers.of_model(analysis.name) if len(every) > 1 else workers
        with under(heading) if not on_main_rows and heading else nullcontext():
            run = ModelRun(planned, 0 if is_outcome else place, words, named, splitter if on_main_rows else None)
        with under(heading) if heading else nullcontext():
            ask_about_spread(run.main.outcomes, written[place])
        with under(heading) if not on_main_rows and heading else nullcontext():
            record, findings = run.results()
        records.append(record)
        estimates[analysis.name] = run.main.outcomes
        if on_main_rows:
            remarks += [Remarks(design.findings, words), Remarks(findings, words, heading)]
            ranked += [(analysis.name, run.problem, run.held_out)] if splitter else []
        else:
            record.data = provenance(design.sample, sample.table.digest())
            of_rows = [*design.sample.history.findings, *design.findings]
            of_further.append(Remarks(of_rows, words, heading, further=True))
            remarks.append(Remarks(findings, words, heading))
        of_further += [_within(heading, note) for note in run.unfitted]
        of_further += [_within(heading if is_outcome else None, note) for note in run.inquiry.further]
        varied = varied if place else run.inquiry.record(SensitivityRecord)
    remarks += [Remarks([unranked] if unranked else [], wording[0]), *of_further]
    fitted = [planned.main.model for planned in every]
    variations = [analysis.model for analysis in plan.further if analysis.role == SENSITIVITY]
    withheld = () if models[0].study.keep_levels else Identifiers.of([*fitted, *variations]).nameable
    tables = [model.design.sample.table for model in (*fitted, *(analysis.model for analysis in plan.further))]
    results = Results(
        format=RESULTS_FORMAT,
        findings=tell(remarks, names, withheld, {outcome.main.heading: outcome.main.name for outcome in plan.outcomes}),
        models=records[: len(models)],
        outcomes=outcome_estimates(records[0], records[len(models) :], study),
        outcome_models=records[len(models) :],
        comparison=rank_models(*zip(*ranked, strict=True)) if ranked else [],
        **vars(varied),
        study=portable(as_written),
        data=provenance(sample, sample.table.digest()),
        labels=dict(ChainMap(labels, *(table.labels for table in tables))),
        phrases=phrases,
        table1=described,
        observed=observed,
        authored=authored,
        versions=library_versions(),
    )
    if not models[0].study.keep_levels:
        _withhold_identifiers(results, fitted)
    if STYLES[study.style].descriptives:
        columns = [name for name in sample.described if name not in withheld][:MOST_VARIABLES]
        results.observed |= descriptives(study, ObservedRows.of(models[0], study), columns)
    if STYLES[study.style].describes_cells:
        results.observed |= cell_descriptives(study, [models[place] for place in plan.on_main_rows])
    return StudyResults(results, estimates)


def _with_subgroups(table: TableOne, plan: Plan) -> TableOne:
    """The columns that only define subgroups, from the rows of their own analyses, which lack any missing values."""
    study, style = plan.study, STYLES[plan.study.style]
    has_own = style.describes_cells or style.descriptives and study.design != "trial"
    if study.table1 or has_own or table.omitted:
        return table
    variables = list(table.variables)
    for analysis in (analysis for analysis in plan.further if analysis.role == SUBGROUP):
        name, design = analysis.name, analysis.model.design
        if is_expression(name) or name in (table.by, *(variable.name for variable in variables)):
            continue
        own = table_one(design.sample, analysis.model.study, [name], design)
        lacking = [n - kept for n, kept in zip(table.n, own.n, strict=False)]
        # Under matching, a subgroup analysis has pairs of its own.
        if (own.by, own.groups) != (table.by, table.groups) or min(lacking) < 0 or any(lacking) and study.matching:
            continue
        for variable in own.variables:
            if any(lacking):
                variable.missing = [sum(gaps) for gaps in zip_longest(lacking, variable.missing, fillvalue=0)]
            variables.append(variable)
    return table.model_copy(update={"variables": variables})


def _rows_by_analysis(plan: Plan) -> dict[str | None, ObservedRows]:
    analyses = [planned.main for planned in (*plan.planned, *plan.outcomes)]
    analyses += [analysis for analysis in plan.further if analysis.role == SENSITIVITY]
    rows: dict[str | None, ObservedRows] = {
        analysis.name: ObservedRows.of(analysis.model, plan.study) for analysis in analyses
    }
    return rows | {None: rows[analyses[0].name]}


def _words(plan: Plan) -> tuple[dict[str, str], dict[str, str]]:
    """The labels and the phrases. They may also name what only a further analysis has."""
    designs = [planned.main.model.design for planned in (*plan.planned, *plan.outcomes)]
    others = [
        name
        for design in (analysis.model.design for analysis in plan.further)
        for name in (*design.sample.columns, *design.encoding.factors, *(outcome.name for outcome in design.outcomes))
    ]
    others += plan.study.validation.subgroups if plan.study.validation else []
    labels = resolve_labels(designs, plan.study.labels, others=others)
    return labels, resolve_labels(designs, plan.study.phrases, "phrases", others)


def _within(heading: str | None, remarks: Remarks) -> Remarks:
    return replace(remarks, heading=f"{heading}: {remarks.heading}") if heading else remarks


def _withhold_identifiers(results: Results, models: Sequence[Specification]) -> None:
    study = models[0].study
    if not (study.table1 and study.table1.variables):
        results.table1 = Identifiers.of(models).out_of_table(results.table1)
    for record, model in zip(results.fitted, models, strict=True):
        record.stored = Identifiers.of([model]).out_of_model(record.stored, model.design)


def _why_unranked(models: Sequence[Specification]) -> Finding | None:
    if any(model.design.absorbed for model in models):
        return AbsorbedNotCompared()
    for model in models:
        if Capability.LIKELIHOOD not in estimator_of(model).offers(model):
            return EstimatorNotCompared(model=estimator_of(model).measure(model).model)
    if any(model.study.propensity for model in models):
        return EstimatorNotCompared(model="a model with a propensity score")
    if not comparable(models):
        return NotCompared()
    if len({tuple(model.study.cluster_columns) for model in models}) > 1:
        return ClustersNotCompared()
    if not same_strata(models):
        return StrataNotCompared()
    return NotRankedOnImputations() if models[0].imputation else None
