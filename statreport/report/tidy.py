"""The results as long tables, with one value a cell."""

from collections.abc import Callable, Iterable
from typing import Any

from statreport.results.estimate_records import Effect, Estimate
from statreport.results.model_records import ModelResults, RandomRecord
from statreport.results.over_time_records import SubgroupOverTime
from statreport.results.record import Record
from statreport.results.study_records import Results
from statreport.results.subgroup_records import SubgroupEstimate

Cells = dict[str, Any]
INTERVAL = ("estimate", "lower", "upper")


def _cells(record: Record, *without: str) -> Cells:
    """Its fields that hold one value each."""
    return {name: cell for name, cell in record if name not in without and not isinstance(cell, list | dict | Record)}


def _settings(values: dict[str, Any]) -> str:
    return ", ".join(f"{name} = {_series(value)}" for name, value in values.items())


def _series(value: Any) -> Any:
    return " and ".join(map(str, value)) if isinstance(value, list) else value


def _with_settings(record: Record) -> Cells:
    return {name: _settings(value) if isinstance(value, dict) else _series(value) for name, value in record}


def _effect(effect: Effect) -> Cells:
    cells: Cells = {}
    for name, value in effect:
        if name == "stratum":
            cells[name] = _settings(value)
        elif name == "crude":
            crude = effect.crude or Estimate(status="no data")
            cells |= {f"crude_{field}": getattr(crude, field) for field in (*INTERVAL, "p_value")}
        elif name == "complete_rows":
            cells |= {f"complete_{field}": getattr(value, field) for field in INTERVAL if value}
        elif name not in ("counts", "shares"):
            cells[name] = value
    return cells


def _metrics(model: ModelResults) -> Iterable[Cells]:
    for outcome in model.outcomes:
        for name, metric in outcome.metrics.items():
            yield {"outcome": outcome.outcome, "metric": name} | _cells(metric)


def random_rows(model: RandomRecord) -> Iterable[Cells]:
    for row in model.random:
        yield _cells(row) | {f"correlation_{term}": value for term, value in row.correlations.items()}
    if model.mixed and (residual := model.mixed.residual_sd) is not None:
        yield {"outcome": model.random[0].outcome, "group": "Residual", "sd": residual, "variance": residual**2}


def _subgroup(row: SubgroupEstimate) -> Cells:
    cells = _cells(row, "exposed", "reference")
    for name, group in (("exposed", row.exposed), ("reference", row.reference)):
        if group:
            cells[f"n_{name}"] = group.n
            cells[f"events_{name}"] = group.counts[1] if group.counts and len(group.counts) == 2 else group.events
    return cells


def _visits(model: ModelResults) -> Iterable[Cells]:
    for row in model.visits:
        group = row.observed
        observed = {"observed_mean": row.observed_mean, "observed_sd": group.sd}
        observed["events"] = group.counts[1] if group.counts else group.events
        yield {"level": row.level, "visit": row.visit, "seen": row.seen} | observed | _cells(row)


def _validation(model: ModelResults) -> Iterable[Cells]:
    for outcome in model.validation.outcomes if model.validation else ():
        for name, metric in outcome.metrics.items():
            limits = {field: getattr(metric, field) for field in INTERVAL}
            yield {"outcome": outcome.outcome, "metric": name, "n": outcome.n} | limits


def _validation_subgroups(model: ModelResults) -> Iterable[Cells]:
    for subgroup in model.validation.subgroups if model.validation else ():
        for name, metric in subgroup.metrics.items():
            yield _cells(subgroup, "too_few") | {"metric": name} | {field: getattr(metric, field) for field in INTERVAL}


def _risk_groups(model: ModelResults) -> Iterable[Cells]:
    for cohort in model.risk_groups.cohorts if model.risk_groups else ():
        for group in cohort.groups:
            cells = {"cohort": cohort.cohort} | _cells(group, "hazard_ratio")
            if ratio := group.hazard_ratio:
                cells |= {"hazard_ratio": ratio.estimate, "ratio_lower": ratio.lower, "ratio_upper": ratio.upper}
            yield from [cells | _cells(row) for row in group.agreement] or [cells]


def _restricted(of_curves: Iterable[Record], adjusted: Iterable[Record]) -> Iterable[Cells]:
    for is_adjusted, rows in ((False, of_curves), (True, adjusted)):
        yield from ({"adjusted": is_adjusted} | _cells(row) for row in rows)


def _mediation(model: ModelResults) -> Iterable[Cells]:
    if not (record := model.mediation):
        return
    for row in (*record.comparisons, *record.conditional):
        compared = _cells(row, "proportion") | {"stratum": _settings(row.stratum)}
        yield from (compared | {"effect": name} | _cells(part) for name, part in row if isinstance(part, Estimate))
    yield from (_with_settings(row) | {"effect": "index"} for row in record.indices)


def _in_subgroups(model: ModelResults, rows: Callable[[SubgroupOverTime], Iterable[Cells]]) -> Iterable[Cells]:
    for analysis in model.subgroup_analyses:
        for part in analysis.over_time:
            yield from ({"variable": analysis.term, "subgroup": part.level, "n": part.n} | row for row in rows(part))


def _thresholds(model: ModelResults) -> Iterable[Cells]:
    """Those between an ordinal model's classes, or those of risk. No model has both."""
    return map(_cells, model.thresholds or (model.validation.thresholds if model.validation else []))


def _tuning(model: ModelResults) -> Iterable[Cells]:
    if model.tuning:
        for alpha, loss, error in zip(model.tuning.alphas, model.tuning.loss, model.tuning.error, strict=True):
            yield {"alpha": alpha, "loss": loss, "std_error": error}


OF_A_MODEL: dict[str, Callable[[ModelResults], Iterable[Cells]]] = {
    "coefficients": lambda model: map(_cells, model.coefficients),
    "effects": lambda model: map(_effect, model.effects),
    "zero_coefficients": lambda model: map(_cells, model.zero_coefficients),
    "zero_effects": lambda model: map(_effect, model.zero_effects),
    "terms": lambda model: (_cells(row, "trend") for row in model.terms),
    "tests": lambda model: (_cells(row) | {"terms": ", ".join([*row.terms, *row.effects])} for row in model.tests),
    "predictors": lambda model: map(_cells, model.predictors),
    "metrics": _metrics,
    "balance": lambda model: (_cells(row, "is_date") for row in model.balance),
    "balanced_groups": lambda model: map(_cells, model.balanced_groups),
    "overlap": lambda model: map(_cells, model.overlap),
    "e_values": lambda model: (_cells(row, "effect") for row in model.e_values),
    "mediation": _mediation,
    "paths": lambda model: map(_effect, model.mediation.paths if model.mediation else []),
    "random": random_rows,
    "risks": lambda model: map(_cells, model.risks),
    "marginal": lambda model: map(_cells, model.marginal),
    "margins": lambda model: map(_cells, model.margins),
    "margins_by_stratum": lambda model: map(_with_settings, model.margins_by_stratum),
    "risks_by_stratum": lambda model: map(_with_settings, model.risks_by_stratum),
    "differences_in_differences": lambda model: map(_with_settings, model.differences_in_differences),
    "contrasts": lambda model: map(_with_settings, model.contrasts),
    "means": lambda model: map(_cells, model.means),
    "pairs": lambda model: map(_cells, model.pairs),
    "visits": _visits,
    "visit_covariance": lambda model: map(_cells, model.visit_covariance),
    "visit_differences": lambda model: map(_cells, model.visit_differences),
    "adoption": lambda model: [_cells(model.adoption, "earlier_test")] if model.adoption else [],
    "first_stage": lambda model: (_cells(row, "coefficients", "bins") for row in model.first_stage),
    "first_stage_coefficients": lambda model: (
        {"instrumented": stage.term, "instrumented_level": stage.level} | _cells(row)
        for stage in model.first_stage
        for row in stage.coefficients
    ),
    "overidentification": lambda model: map(_cells, filter(None, [model.overidentification])),
    "anderson_rubin": lambda model: (
        _cells(row, "pieces") | {"lower": lower, "upper": upper}
        for row in model.anderson_rubin
        for lower, upper in row.pieces or [(None, None)]
    ),
    "event_study": lambda model: map(_cells, model.event_study),
    "curves": lambda model: map(_cells, model.curves),
    "survival": lambda model: map(_cells, model.survival),
    "survival_at": lambda model: map(_cells, model.survival_at),
    "incidence": lambda model: map(_cells, model.incidence),
    "rmst": lambda model: _restricted(model.rmst, model.adjusted_rmst),
    "rmst_differences": lambda model: _restricted(model.rmst_differences, model.adjusted_rmst_differences),
    "period_effects": lambda model: (
        _with_settings(row) | {"periods_p": model.periods_p} for row in model.period_effects
    ),
    "subgroups": lambda model: map(_subgroup, model.subgroups),
    "subgroup_rmst_differences": lambda model: _in_subgroups(
        model, lambda part: _restricted(part.rmst_differences, part.adjusted_rmst_differences)
    ),
    "subgroup_period_effects": lambda model: _in_subgroups(
        model, lambda part: map(_with_settings, part.period_effects)
    ),
    "reri": lambda model: (_cells(row) for analysis in model.subgroup_analyses for row in analysis.reri),
    "validation": _validation,
    "validation_subgroups": _validation_subgroups,
    "risk_groups": _risk_groups,
    "thresholds": _thresholds,
    "tuning": _tuning,
}
OF_THE_STUDY: dict[str, Callable[[Results], Iterable[Cells]]] = {
    "comparison": lambda results: map(_cells, results.comparison),
    "outcomes": lambda results: map(_with_settings, results.outcomes),
    "sensitivity": lambda results: map(_with_settings, results.sensitivity),
    "findings": lambda results: (_cells(finding, "analyses") for finding in results.findings),
}
NAMES = (*OF_A_MODEL, *OF_THE_STUDY)


def table(results: Results, name: str) -> tuple[list[str], list[list[Any]]]:
    """The header and the rows. Where a study has several models, the first column names each."""
    if name in OF_THE_STUDY:
        rows = list(OF_THE_STUDY[name](results))
    elif len(results.models) == 1:
        rows = list(OF_A_MODEL[name](results.models[0]))
    else:
        rows = [{"model": model.name} | row for model in results.models for row in OF_A_MODEL[name](model)]
    header = list(dict.fromkeys(key for row in rows for key in row))
    return header, [[row.get(key) for key in header] for row in rows]
