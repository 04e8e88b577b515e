"""From an incomplete sample to its imputed sets."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from statreport import limits
from statreport.core.arrays import Array
from statreport.data.drawing.imputable import decisive_gaps
from statreport.data.formula.terms import Formula, columns_of, with_every_term
from statreport.data.samples.sample import Sample
from statreport.data.values import Values, as_category, level_counts
from statreport.errors import StatReportError
from statreport.estimates.specification import Specification
from statreport.findings.about_imputation import NothingToImpute
from statreport.findings.about_rows import IncompleteRows
from statreport.fitting.imputation.chain import ROUNDS, Chain, ChainDraw
from statreport.fitting.imputation.planning import plan_chain, variables_of
from statreport.fitting.imputation.summaries import chain_findings, summarise
from statreport.fitting.imputation.variables import Variable
from statreport.results.data_records import FlowStep
from statreport.results.imputation_records import Imputation, Method
from statreport.storage.memory import Memory
from statreport.study.options import Study
from statreport.system.deferred import Deferred
from statreport.system.workers import Workers

Build = Callable[[Sample, Formula], Specification]


class Completed(NamedTuple):
    first: Sample
    later: Sequence[Sample]
    summary: Imputation | None
    """None if there was nothing to impute, and so there is one sample."""


class Recall(NamedTuple):
    """Imputed values are rows, so only what is told of them is kept. That spares the sets which no fit then reads."""

    memory: Memory
    key: Callable[..., str]


def complete(
    sample: Sample,
    formulas: Sequence[Formula],
    study: Study,
    build: Build,
    workers: Workers,
    recall: Recall | None = None,
) -> Completed:
    """The imputed sets, drawn here or supplied. Findings join the sample's. `build` makes a model on a sample."""
    gaps = {name: rows for name in sample.imputable if (rows := np.asarray(pd.isna(sample.values(name)))).any()}
    modelled = set(sample.recomputed.sources(_columns(formulas)))
    # Imputed outcomes add only noise, unless auxiliary variables say something about them.
    uninformed = not sample.supplied and modelled.issuperset(sample.imputable)
    left_out = _lacks_outcome(formulas, gaps, len(sample)) & uninformed
    spared = set(columns_of(formulas[0].outcomes)) if uninformed else set()
    if left_out.any():
        _tell_of_lost_outcomes(sample, formulas, gaps, left_out)
    if not any(gaps[name][~left_out].any() for name in gaps.keys() & modelled - spared):
        sample.history.findings.append(NothingToImpute(lacks_outcomes=bool(left_out.any())))
        return Completed(_without(sample, left_out), [], None)
    if sample.supplied:
        return _supplied_sets(sample, formulas)
    return _impute(sample, formulas, study, build, workers, recall)


def _columns(formulas: Sequence[Formula]) -> list[str]:
    return [name for formula in formulas for name in columns_of([*formula.outcomes, *formula.used])]


def _tell_of_lost_outcomes(
    sample: Sample, formulas: Sequence[Formula], gaps: Mapping[str, Array], left_out: Array
) -> None:
    """Counts the rows without an outcome in one finding with any rows that were lost before."""
    earlier = [finding for finding in sample.history.findings if isinstance(finding, IncompleteRows)]
    before = next(iter(earlier), IncompleteRows(left_out=0, eligible=sample.table_rows, missing={}, imputing=True))
    outcomes = [name for formula in formulas for name in columns_of(formula.outcomes) if name in gaps]
    missing = before.missing | {name: int(gaps[name].sum()) for name in outcomes}
    sample.history.findings[:] = [finding for finding in sample.history.findings if finding is not before]
    sample.history.findings.append(replace(before, left_out=before.left_out + int(left_out.sum()), missing=missing))


def _without(sample: Sample, lacks_outcome: Array) -> Sample:
    if not lacks_outcome.any():
        return sample
    kept = sample.on_rows(np.flatnonzero(~lacks_outcome))
    removed = sample.table_rows - kept.table_rows
    step = FlowStep(reason="No outcome", kind="outcome", removed=removed, left=kept.table_rows)
    weights = kept.weights if kept.frequency else kept.weights / kept.weights.mean()
    return replace(kept, history=replace(sample.history, flow=[*sample.history.flow, step]), weights=weights)


def _outcomes_of_imputed(
    sample: Sample, formulas: Sequence[Formula], columns: Collection[str]
) -> dict[str, dict[str, int]]:
    """Counts the values that each outcome of two values has where one of `columns` was imputed."""
    counts = {}
    for name in columns_of(formulas[0].outcomes):
        values = sample.values(name)
        if len(pd.unique(values[~pd.isna(values)])) == 2:
            rows = sample.imputed(columns) & ~sample.imputed([name])
            counts[name] = level_counts(as_category(values)[rows])
    return counts


def _supplied_sets(sample: Sample, formulas: Sequence[Formula]) -> Completed:
    rows = slice(None) if sample.rows is None else sample.rows
    variables = [Variable(name, sample.values(name)) for name in sample.imputable]
    incomplete = [variable for variable in variables if variable.missing.any()]
    gaps = {variable.name: variable.missing for variable in incomplete}
    filled = [{name: supplied[name][rows] for name in gaps} for supplied in sample.supplied]
    everyone = np.ones(len(sample), bool)
    summaries = [summarise(variable, filled, "elsewhere", everyone) for variable in incomplete]
    cases = int(sample.cases[np.any(list(gaps.values()), axis=0)].sum())
    first, *later = (sample.filled(columns, gaps) for columns in filled)
    summary = Imputation(
        sets=len(filled),
        rounds=None,
        auxiliary=[],
        variables=summaries,
        incomplete=cases,
        without_outcome=0,
        outcomes=_outcomes_of_imputed(first, formulas, gaps),
    )
    return Completed(first, later, summary)


def _impute(
    sample: Sample, formulas: Sequence[Formula], study: Study, build: Build, workers: Workers, recall: Recall | None
) -> Completed:
    """Runs a chain for each set. Set i depends on the seed and i alone."""
    assert study.impute
    sample = _one_row_a_case(sample, study.impute).filled({}, {})
    formula = with_every_term(formulas)
    modelled = set(sample.recomputed.sources(_columns(formulas)))
    auxiliary = [name for name in sample.imputable if name not in modelled]
    variables = variables_of(sample, auxiliary)
    gaps = {name: variable.missing for name, variable in variables.items() if variable.missing.any()}
    lacks_outcome = _lacks_outcome(formulas, gaps, len(sample))
    even = sample.filled({name: variables[name].taken(variables[name].evenly_filled()) for name in gaps}, gaps)
    model = build(even, formula)
    chain = plan_chain(model, formula, variables, ~lacks_outcome)
    needed = [*_columns(formulas), *study.auxiliary]
    every_gap = {name: decisive_gaps(name, needed, sample.recomputed, sample.values) for name in gaps}
    left_out = lacks_outcome & (not auxiliary)
    several = columns_of(formula.outcomes) if len(formula.outcomes) > 1 and not auxiliary else []
    gaps = {name: rows for name, rows in every_gap.items() if name not in several}
    workers = workers.sized(len(sample) * len(variables))

    def values_of(draw: ChainDraw) -> dict[str, Values]:
        return {name: _completed(variables[name], draw.donors[name]) for name in gaps}

    def sample_of(draw: ChainDraw) -> Sample:
        return _without(sample.filled(values_of(draw), gaps), left_out)

    given = (model, formula, variables, lacks_outcome, every_gap, auxiliary, sample.recomputed, study)
    key = recall.key("imputation", given) if recall else ""
    if recall and (told := recall.memory.recall(key)):
        findings, summary = told
        sample.history.findings.extend(findings)
        rest = range(1, study.impute)
        waiting = Deferred(len(rest), lambda: list(map(sample_of, workers.map("Imputation", chain, rest))), key)
        return Completed(sample_of(chain(0)), waiting, summary)

    draws = list(workers.map("Imputation", chain, range(study.impute)))
    traces = {name: np.array([draw.traces[name] for draw in draws]) for name in every_gap}
    sample.history.findings.extend(findings := chain_findings(chain, traces, every_gap))
    filled = list(map(values_of, draws))
    first, *later = (_without(sample.filled(columns, gaps), left_out) for columns in filled)
    analysed = {name: ~left_out & (gaps[name] | ~variables[name].missing) for name in gaps}
    summary = Imputation(
        sets=study.impute,
        rounds=ROUNDS,
        auxiliary=auxiliary,
        variables=[
            summarise(variables[name], filled, _method(chain, name), analysed[name], traces[name], name in auxiliary)
            for name in gaps
            if gaps[name][~left_out].any()
        ],
        incomplete=int(first.imputed(modelled).sum()),
        without_outcome=int(left_out.sum()),
        outcomes=_outcomes_of_imputed(first, formulas, modelled),
    )
    if not recall:
        return Completed(first, later, summary)
    recall.memory.keep(key, (findings, summary))
    return Completed(first, Deferred.done(later, key), summary)


def _one_row_a_case(sample: Sample, sets: int) -> Sample:
    """Repeats each row by its frequency weight, since each case has a missing value of its own."""
    cases = int(sample.cases.sum())
    if cases * sets * len(sample.imputable) > limits.IMPUTED_CELLS:
        raise StatReportError(
            f"{sets:,} imputations of {cases:,} cases and {len(sample.imputable):,} variables pass the limit of "
            f"{limits.IMPUTED_CELLS:,} values. Lower impute."
        )
    if not sample.frequency:
        return sample
    return replace(sample.on_rows(np.repeat(np.arange(len(sample)), sample.cases.astype(int))), weights=np.ones(cases))


def _lacks_outcome(formulas: Sequence[Formula], gaps: Mapping[str, Array], rows: int) -> Array:
    """Each of several outcomes keeps the rows where it was recorded, so no row goes for lacking one."""
    names = [name for formula in formulas for name in columns_of(formula.outcomes)]
    lacking = [gaps[name] for name in names if name in gaps] if len(formulas[0].outcomes) == 1 else []
    return np.asarray(np.any([np.zeros(rows, bool), *lacking], axis=0))


def _completed(variable: Variable, donors: Array) -> Values:
    return variable.taken(variable.filled_from(donors))


def _method(chain: Chain, name: str) -> Method:
    if name in chain.compatible:
        return "compatible"
    return "matching" if chain.variables[name].classes is None else "logistic"
