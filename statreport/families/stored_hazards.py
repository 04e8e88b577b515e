"""Risks of new rows, from the stored baseline."""

import numpy as np

from statreport.core.arrays import Array, spans
from statreport.families.incidence import RISK, incidence, incidence_slopes, runs_of
from statreport.families.stored_equation import Equation, NewRows, with_limits
from statreport.results.prediction_records import Baseline, CompetingBaseline
from statreport.study.spellings import level_text


def risk_columns(equation: Equation, rows: NewRows, scores: Array) -> dict[str, Array]:
    """For each stored time. `scores` are the linear predictors with their limits, and NaN where they have none."""
    columns: dict[str, Array] = {}
    notes = np.full(len(rows.matrix), "", object)
    for time in dict.fromkeys(baseline.time for baseline in equation.baseline):
        values = np.full(scores.shape, np.nan)
        for baseline in equation.baseline:
            members = np.full(len(notes), baseline.time == time)
            if rows.strata is not None and members.any():
                members = rows.strata == baseline.stratum
            if baseline.hazard is None:
                notes[members] = "a time is outside follow-up"
                continue
            for pattern in baseline.unfollowed if members.any() else []:
                in_group = np.isclose(rows.matrix[:, list(pattern)], list(pattern.values())).all(axis=1)
                notes[members & in_group] = "a time is outside its group's follow-up"
                members = members & ~in_group
            if members.any():
                values[:, members] = _risks(equation, baseline, rows.matrix[members], scores[0, members])
        values[np.isnan(scores)] = np.nan
        columns |= with_limits("risk", values, f"_{level_text(time)}")
    return columns | {"note": notes}


def _risks(equation: Equation, baseline: Baseline, rows: Array, eta: Array) -> Array:
    """1 - exp(-H exp(η)), with limits on the scale of log H. Before any event the risk is zero, and has none."""
    if not baseline.hazard:
        return np.outer([0, np.nan, np.nan], np.ones(len(eta)))
    if competing := baseline.competing:
        # With ties between causes, risks have other coefficients than hazard ratios do.
        eta = eta + rows[:, 1:] @ (competing.coefficients[0] - equation.coefficients[0, 1:])
        tiles = spans(len(eta), 1024)
        return np.hstack([_incidences(competing, equation.critical, rows[span, 1:], eta[span]) for span in tiles])
    margin = np.full(len(eta), np.nan)
    if equation.root is not None and baseline.variance is not None:
        spread = (rows + np.array(baseline.slopes, float) / baseline.hazard) @ equation.root
        margin = equation.critical * np.sqrt((spread**2).sum(axis=1) + baseline.variance / baseline.hazard**2)
    centre = eta + np.log(baseline.hazard)
    return RISK.bounded(np.array([centre, centre - margin, centre + margin]))


def _incidences(baseline: CompetingBaseline, critical: float, rows: Array, eta: Array) -> Array:
    """Cumulative incidences, with limits on the scale of log(-log(1 - risk)). The event's `eta` has the offset."""
    steps = np.array(baseline.steps)
    predictors = np.vstack([eta, np.array(baseline.coefficients)[1:] @ rows.T])
    with np.errstate(all="ignore"):
        logs = predictors[:, None] + np.log(steps)[..., None]
        risks = incidence(logs)
        margin = np.full(len(eta), np.nan)
        hazards = -np.log1p(-risks)
        if baseline.root is not None:
            slopes = incidence_slopes(logs)
            by_coefficients = slopes.sum(axis=1)[:, None] * rows.T
            gradients = np.concatenate([by_coefficients, runs_of(steps.shape[1]) @ slopes], axis=1)
            errors = np.linalg.norm(np.array(baseline.root) @ gradients.reshape(-1, len(eta)), axis=0)
            margin = critical * errors / ((1 - risks) * hazards)
        return np.array([risks, *-np.expm1(-hazards * np.exp([-margin, margin]))])
