"""From a plan to the results of a whole study."""

from collections import ChainMap
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from itertools import zip_longest

from statreport.analysis.doubts.spread_in_groups import ask_about_spread
from statreport.analysis.exhibit_names import check_as_planned
from statreport.analysis.fingerprints import fingerprint
from statreport.analysis.observing.cell_descriptives import cell_descriptives
from statreport.analysis.observing.descriptives import descriptives
from statreport.analysis.observing.observed_exhibits import observe
from statreport.analysis.observing.observed_rows import ObservedRows
from statreport.analysis.observing.reliability import item_scales
from statreport.analysis.one_model import Account, ModelRun, cells_of
from statreport.analysis.outcome_summary import outcome_estimates
from statreport.analysis.plan import Plan
from statreport.analysis.stamping import library_versions
from statreport.analysis.table_one import MOST_VARIABLES, table_one
from statreport.analysis.unworded import Unworded
from statreport.analysis.withholding import Identifiers
from statreport.data.designs.study_labels import LabelKeys
from statreport.data.drawing.subgrouping import is_expression
from statreport.estimates.estimates import Estimates
from statreport.estimates.specification import Specification
from statreport.findings.about_absorbed import AbsorbedNotCompared
from statreport.findings.about_clusters import ClustersNotCompared
from statreport.findings.about_imputation import NotRankedOnImputations
from statreport.findings.about_specification import EstimatorNotCompared, NotCompared, StrataNotCompared
from statreport.findings.asides import Aside
from statreport.findings.finding import Finding
from statreport.fitting.estimators import estimator_of
from statreport.fitting.tuning.model_ranking import comparable, rank_models, same_strata, shared_splitter
from statreport.questions.analyses import Analysis, provenance, under
from statreport.questions.finding_labels import context_of
from statreport.questions.sensitivity.sensitivity_question import SENSITIVITY
from statreport.questions.subgroups.subgroup_question import SUBGROUP
from statreport.report.styles import STYLES
from statreport.report.words.term_lookup import ModelTerms
from statreport.results.capabilities import Capability
from statreport.results.data_records import TableOne
from statreport.results.performance_records import RankedModel
from statreport.results.sensitivity_records import SensitivityRecord
from statreport.results.study_records import Authored, Results
from statreport.sampling.folds import Splitter
from statreport.storage.memory import Memory, remembered
from statreport.storage.migrations import RESULTS_FORMAT
from statreport.study.options import Study
from statreport.system.concurrent_tasks import side_by_side
from statreport.system.workers import Workers

OF_LOST_ROWS = ("missing", "singletons")


def unworded_results(
    plan: Plan, workers: Workers, memory: Memory | None = None
) -> tuple[Unworded, dict[str, Sequence[Estimates]]]:
    """And the estimates of each model and outcome, by name, but for those whose record was in the `memory`."""
    study, models = plan.study, plan.models
    every = [*plan.planned, *plan.outcomes]
    fitted = [planned.main.model for planned in every]
    sample = models[0].design.sample
    analyses = [planned.main for planned in every]
    analyses += [analysis for analysis in plan.further if analysis.role == SENSITIVITY]
    terms = {analysis.name: _terms_of(analysis.model) for analysis in analyses}
    check_as_planned(study, terms)
    keys = _label_keys(plan)
    labels = keys.resolved(study.labels)
    keys.resolved(study.phrases, "phrases")
    withheld = [] if study.keep_levels else list(Identifiers.of([one.model for one in analyses]).nameable)
    # A trial's table is of what came before the treatment.
    later = {model.study.mediator for model in models} if study.design == "trial" and not study.table1 else set()
    described = table_one(sample, study, [name for name in sample.described if name not in later], models[0].design)
    described = _with_subgroups(described, plan)
    if not study.keep_levels and not (study.table1 and study.table1.variables):
        described = Identifiers.of(fitted).out_of_table(described)
    observed = observe(study, _rows_by_analysis(analyses, study)) if study.tables or study.figures else {}
    ranking = [models[place] for place in plan.on_main_rows]
    unranked = _why_unranked(ranking) if len(ranking) > 1 else None
    splitter = shared_splitter(ranking) if len(ranking) > 1 and not unranked else None

    runs = [_run_of(plan, place, workers, splitter, memory, withheld) for place in range(len(every))]
    accounts = side_by_side(workers, max(map(cells_of, fitted)), partial(_account_of, plan, runs), range(len(runs)))
    comparison = _ranked([runs[place] for place in plan.on_main_rows], memory) if splitter else []

    records = [account.record for account in accounts]
    for place, record in enumerate(records):
        if place not in plan.on_main_rows:
            record.data = provenance(fitted[place].design.sample, sample.table.digest())
    tables = [model.design.sample.table for model in (*fitted, *(analysis.model for analysis in plan.further))]
    scales, doubts = item_scales(model.design.sample for model in fitted)
    results = Results(
        format=RESULTS_FORMAT,
        findings=[],
        models=records[: len(models)],
        outcomes=outcome_estimates(records[0], records[len(models) :], study),
        outcome_models=records[len(models) :],
        comparison=comparison,
        **vars(accounts[0].others[SensitivityRecord]),
        study={},
        data=provenance(sample, sample.table.digest()),
        labels=dict(ChainMap(*(table.labels for table in tables))),
        table1=described,
        observed=observed,
        scales=scales,
        authored=Authored(text=None, templates={}),
        versions=library_versions(),
    )
    if STYLES[study.style].descriptives:
        columns = [name for name in sample.described if name not in withheld][:MOST_VARIABLES]
        results.observed |= descriptives(study, ObservedRows.of(models[0], study), columns)
    if STYLES[study.style].describes_cells:
        results.observed |= cell_descriptives(study, ranking)
    shown = {variable.name for variable in described.variables if variable.levels}
    for design in (model.design for model in fitted):
        shown |= {*design.encoding.factors, *(outcome.name for outcome in design.outcomes)}
    asides = [*_asides(plan, accounts, unranked), (0, Aside(doubts))]
    facts = Unworded(
        results=results,
        asides=[(place, aside.without_cells(withheld)) for place, aside in asides],
        contexts=[context_of(model, labels, study) for model in fitted],
        outcomes={outcome.main.heading: outcome.main.name for outcome in plan.outcomes},
        withheld=withheld,
        keys=keys.with_levels_of(shown.difference(withheld), [*study.labels, *study.phrases]),
        terms=terms,
    )
    return facts, {run.planned.main.name: run.estimates for run in runs if run.estimates}


def _heading(plan: Plan, place: int) -> str | None:
    """What a model's messages stand under."""
    every = [*plan.planned, *plan.outcomes]
    return every[place].main.heading if place or len(plan.planned) > 1 else None


def _run_of(
    plan: Plan, place: int, workers: Workers, splitter: Splitter | None, memory: Memory | None, withheld: Sequence[str]
) -> ModelRun:
    every, heading, on_main_rows = [*plan.planned, *plan.outcomes], _heading(plan, place), place in plan.on_main_rows
    written = [*plan.study.each_model(), *plan.study.each_outcome()][place]

    def vet(outcomes: Sequence[Estimates]) -> None:
        with under(heading) if heading and on_main_rows else nullcontext():
            ask_about_spread(outcomes, written)

    return ModelRun(
        planned=every[place],
        place=place if place < len(plan.planned) else 0,
        workers=workers,
        splitter=splitter if on_main_rows else None,
        memory=memory,
        withheld=withheld,
        vet=vet,
        written=written,
    )


def _account_of(plan: Plan, runs: Sequence[ModelRun], place: int, workers: Workers) -> Account:
    """It depends on no other model's."""
    heading, run = _heading(plan, place), runs[place]
    run.workers = workers.of_model(run.planned.main.name) if len(runs) > 1 else workers
    with under(heading) if heading and place not in plan.on_main_rows else nullcontext():
        return run.account()


def _ranked(runs: Sequence[ModelRun], memory: Memory | None) -> list[RankedModel]:
    names = [run.planned.main.name for run in runs]
    return remembered(
        memory,
        lambda: fingerprint(names, [run.key for run in runs]),
        lambda: rank_models(names, [run.problem for run in runs], [run.held_out for run in runs]),
    )


def _asides(plan: Plan, accounts: Sequence[Account], unranked: Finding | None) -> list[tuple[int, Aside]]:
    """In the order of their telling, each with the place of its model."""
    # Rows that the main model lost may not be lost to a model that has its own.
    lost = plan.planned[0].main.name if len(plan.on_main_rows) < len(plan.planned) else None
    findings = plan.models[0].design.sample.history.findings
    first = [(0, Aside([finding], lost if finding.code in OF_LOST_ROWS else None)) for finding in findings]
    further = []
    for place, (planned, account) in enumerate(zip([*plan.planned, *plan.outcomes], accounts, strict=True)):
        design, heading = planned.main.model.design, _heading(plan, place)
        if place in plan.on_main_rows:
            first.append((place, Aside(design.findings)))
        else:
            further.append((place, Aside([*design.sample.history.findings, *design.findings], heading, further=True)))
        first.append((place, replace(account.own, heading=heading)))
        further += [(place, replace(aside, within=heading)) for aside in account.unfitted]
        within = heading if place >= len(plan.planned) else None
        further += [(place, replace(aside, within=within)) for aside in account.further]
    return [*first, (0, Aside([unranked] if unranked else [])), *further]


def _terms_of(model: Specification) -> ModelTerms:
    return ModelTerms.stored(model.design.encoding.to_dict(), (effect.columns for effect in model.design.absorbed))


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


def _rows_by_analysis(analyses: Sequence[Analysis], study: Study) -> dict[str | None, ObservedRows]:
    rows: dict[str | None, ObservedRows] = {
        analysis.name: ObservedRows.of(analysis.model, study) for analysis in analyses
    }
    return rows | {None: rows[analyses[0].name]}


def _label_keys(plan: Plan) -> LabelKeys:
    """They may also name what only a further analysis has."""
    designs = [planned.main.model.design for planned in (*plan.planned, *plan.outcomes)]
    others = [
        name
        for design in (analysis.model.design for analysis in plan.further)
        for name in (*design.sample.columns, *design.encoding.factors, *(outcome.name for outcome in design.outcomes))
    ]
    others += plan.study.validation.subgroups if plan.study.validation else []
    return LabelKeys.of(designs[0].sample, designs, others)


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
