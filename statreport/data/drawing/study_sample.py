"""Drawing the analysis sample: the rows that pass a study's rules and are complete for all its models."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from statreport.core.arrays import Array
from statreport.data.doubts.absorbed_doubts import ask_about_instruments
from statreport.data.doubts.column_doubts import ColumnDoubts
from statreport.data.doubts.gap_doubts import GapDoubts
from statreport.data.doubts.group_doubts import ask_about_groups
from statreport.data.drawing.deriving import Deriver
from statreport.data.drawing.imputable import decisive_gaps, explain_incomplete_rows, imputation_model
from statreport.data.drawing.stacked import filled_in_all, unstack
from statreport.data.drawing.study_columns import read_study_columns
from statreport.data.formula.terms import Formula, columns_of
from statreport.data.reading.sources import Data
from statreport.data.samples.absorbed_effects import counted_outcomes, drop_uninformative
from statreport.data.samples.row_selection import Selection
from statreport.data.samples.sample import Sample
from statreport.data.samples.survey_design import SurveyDesign, check_survey_design, read_survey_design
from statreport.data.samples.trials import Trials, count_trials
from statreport.data.values import Values, is_missing, level_codes
from statreport.data.variables.level_orders import with_declared_levels
from statreport.data.variables.roles import Roles
from statreport.errors import StatReportError
from statreport.study.options import Study

MOST_DESCRIBED_STRATA = 12


def draw_sample(
    data: Data, study: Study, *, classes: bool = False, shown: Sequence[str] = (), whole: bool = True
) -> tuple[Sample, list[Formula]]:
    """The sample, and the formula of each model. With `classes`, the outcomes are categories whatever they hold.

    It also holds the `shown` columns, which choose no rows. Unless the data are the `whole` table, they are a block
    of a partitioned one, about which no question is asked, and whose clusters are not coded.
    """
    read = read_study_columns(data, study, classes, shown)
    table, columns, roles, derived = read.table, read.columns, read.roles, read.derived
    formulas, needed = roles.formulas, roles.needed
    supplied: list[dict[str, Values]] = []
    if study.imputed:
        table, columns, supplied = unstack(table, columns, study.imputed, derived.sources(roles.fixed))

    # The author's rules.
    selection = Selection(table, columns, study)
    deriver = Deriver(derived, selection, read.orders)
    for reason, rule in read.rules.items():
        deriver.add_now(rule.names())
        selection.apply(reason, rule)
    deriver.add_now([*roles.sampling, *roles.visits, *_choosing_rows(roles, study)])
    deriver.outline(needed)
    ask_about_groups(selection, roles, derived, deriver.scope)
    survey = read_survey_design(selection)

    # Missing values.
    imputable, recomputed = imputation_model(selection, roles, derived)
    for completed in supplied:
        completed.update({name: columns[name].values for name in imputable if name in derived})
    fillable = {name: filled_in_all(supplied, name) for name in imputable if name not in roles.fixed}
    imputed = derived.sources(fillable) if study.impute else []
    structures = [] if study.imputed or not whole else GapDoubts(selection, roles, derived, imputed, data).ask()
    eligible = selection.kept.copy()
    alternatives = list(map(recomputed.sources, formulas[0].several_outcomes if formulas else ()))
    selection.drop_incomplete(recomputed.sources(needed), alternatives, fillable)
    selection.tally_left_out(roles.outcomes, eligible & ~selection.kept)
    for name in recomputed.sources(recomputed.expressions):
        gaps = decisive_gaps(name, needed, recomputed, lambda used: columns[used].values)
        selection.missing[name] = int((gaps & eligible).sum())
    predictors = set(roles.predictors).difference(roles.fixed, roles.outcomes)
    arm = study.exposure if study.design == "trial" else None
    if whole:
        explain_incomplete_rows(selection, derived, predictors, structures, arm)
    deriver.refuse_undefined(needed)
    selection.refuse_infinite(selection.gaps)
    described = read.tabled[: len(study.table1.variables)] if study.table1 else []
    if whole:
        doubts = ColumnDoubts(columns, selection.rows, roles, derived, study, read.categories, classes)
        doubts.ask([*described, *read.shown])

    # Rows that count for nothing.
    counts = count_trials(selection, formulas)
    weights = selection.weigh()
    for formula in formulas:
        ask_about_instruments(formula, selection)
    weights = drop_uninformative(selection, formulas, weights)

    # The analysed rows are now known, so the remaining columns can learn from them.
    learning = weights if counts is None else weights * counts[selection.kept].sum(axis=1)
    if study.impute and not alternatives and not study.auxiliary:
        # Rows without the outcome will help to impute, and then be left out.
        lacking = [is_missing(columns[name].values[selection.kept]) for name in roles.outcomes]
        learning = learning * ~np.any(lacking, axis=0)
    deriver.add([*needed, *read.tabled], learning)
    deriver.refuse_undefined(needed)
    if study.imputing:
        deriver.learn_cuts((factor for formula in formulas for factor in formula.factors.values()), learning)
    for name, order in read.orders.items():
        arranged = partial(with_declared_levels, name=name, declared=order, analysed=selection.kept)
        for completed in supplied:
            if name in completed:
                completed[name] = arranged(replace(columns[name], values=completed[name])).values
        columns[name] = arranged(columns[name])

    sample = sample_of(selection, weights, survey, counts, whole)
    sample = sample.visited_at(study.visit_column if roles.visits else None)
    for name in roles.further_clusters:
        _cluster_codes(sample, name)
    sample.described = list(dict.fromkeys(described)) or _described(sample, roles, study)
    sample.derived = deriver.frozen()
    sample.recomputed = sample.derived.without(derived.expressions.keys() - recomputed.expressions.keys())
    sample.imputable, sample.supplied = imputable, supplied
    return sample, formulas


def sample_of(
    selection: Selection, weights: Array, survey: SurveyDesign | None, counts: Array | None, whole: bool = True
) -> Sample:
    """The kept rows. With `counts` of events and failures, each row becomes one for either, weighted by its count."""
    study = selection.study
    sample = Sample(
        table=selection.table,
        columns=selection.columns,
        rows=None if selection.kept.all() else np.flatnonzero(selection.kept),
        weights=weights,
        frequency=study.weight_type == "frequency",
        history=selection.history(),
    )
    if survey:
        sample.survey = survey.on_rows(selection.kept)
        sample.history.findings.extend(check_survey_design(sample.survey, study))
        if study.cluster:
            sample.clusters = np.unique(sample.survey.units, return_inverse=True)[1]
    elif study.cluster and whole:
        sample.clusters, *further = (_cluster_codes(sample, name) for name in study.cluster_columns)
        sample.second_clusters = further[0] if further else None
    if counts is None:
        return sample
    counts = counts[selection.kept]
    rows, side = np.nonzero(counts)
    trials = Trials(is_event=side == 0, counts=counts[rows, side])
    return replace(sample.on_rows(rows), weights=weights[rows] * trials.counts, frequency=True, trials=trials)


def _cluster_codes(sample: Sample, name: str) -> Array:
    codes = level_codes(sample.values(name))
    if codes.max() < 1:
        raise StatReportError(f"The cluster column {name} has one value, and at least two clusters are needed.")
    return codes


def _choosing_rows(roles: Roles, study: Study) -> list[str]:
    """The columns whose values can leave a row out: as a singleton, or for having no count or no trials."""
    absorbed = [name for formula in roles.formulas for effect in formula.absorbed for name in effect]
    counts = columns_of(outcome for outcome, _ in counted_outcomes(roles.formulas, study))
    return [*absorbed, *counts, *roles.columns(lambda formula: formula.cbind)]


def _described(sample: Sample, roles: Roles, study: Study) -> Sequence[str]:
    """The columns of the models, less those that only lay the rows out: trials, an interval's ends, a set's number."""
    unshown = {name for name in roles.sampling if name != study.strata or name not in roles.inputs}
    unshown.update(name for name in study.auxiliary if name not in (*roles.outcomes, *roles.inputs))
    layout: set[str] = set()
    for formula in roles.formulas:
        layout.update(
            formula.only_grouping, columns_of([*formula.cbind, *(formula.times if formula.entry_name else ())])
        )
        for name in columns_of(formula.strata):
            if len(pd.unique(sample.values(name))) > MOST_DESCRIBED_STRATA:
                layout.add(name)
    unshown.update(layout.difference(roles.predictors), [study.long.time] if study.long else [], roles.visits)
    return [name for name in roles.needed if name not in unshown]
