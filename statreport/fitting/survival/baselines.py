"""The baselines that results store, from which `predict` finds the risks of new rows."""

from collections.abc import Sequence

import numpy as np

from statreport.core.arrays import Array
from statreport.estimates.likelihood.maximum import LikelihoodEstimates
from statreport.estimates.pooling import between_covariance
from statreport.estimates.prediction import symmetric_root
from statreport.estimates.survival.risk_plan import RiskPlan
from statreport.families.incidence import RUNS, runs_of
from statreport.fitting.survival.risk_surfaces import HazardSurface, hazard_surfaces
from statreport.results.prediction_records import Baseline, CompetingBaseline

MOST_ROOT_CELLS = 500_000
"""Beyond so many numbers in all, cumulative incidences are predicted without limits."""


def _joint(surface: HazardSurface, stratum: int, runs: Array) -> tuple[Array, Array]:
    """For each cause, its working parameters and then its log hazard in each run; and their covariance."""
    size = surface.plan.fit.likelihood.size
    count, width, _ = surface.logs.shape
    values = []
    gradients = np.zeros((count, size + len(runs), count * size + surface.further))
    for place, cause in enumerate(surface.causes):
        logs = np.where(runs, surface.logs[place, :, stratum], -np.inf)
        totals = np.logaddexp.reduce(logs, axis=1)
        values.append(np.append(cause.theta, totals))
        gradients[place, :size, place * size : (place + 1) * size] = np.eye(size)
        first = count * size + place * surface.logs[0].size + stratum * width
        gradients[place, size:, first : first + width] = np.exp(logs - np.nan_to_num(totals, neginf=0)[:, None])
    return np.ravel(values), surface.covariance(gradients.reshape(-1, gradients.shape[-1]))


def _pooled(sets: Sequence[HazardSurface], stratum: int, runs: Array) -> Array:
    """The covariance that `_joint` gives, by Rubin's rule if there are several sets."""
    values, covariances = zip(*(_joint(surface, stratum, runs) for surface in sets), strict=True)
    seen = np.ma.masked_invalid(values)  # a run may have no event in some sets
    between = between_covariance((seen - seen.mean(axis=0)).filled(0)) if len(sets) > 1 else 0
    return np.asarray(np.mean(covariances, axis=0) + between)


def _independent_parts(sets: Sequence[HazardSurface], stratum: int) -> tuple[float, Array]:
    """A variance, and slopes by the parameters, that give the log hazard's whole error as if they were independent.

    Under the model they are. Otherwise the slopes take up the part that is correlated with the parameters.
    """
    if len(sets) == 1 and not sets[0].plan.fit.model.robust:
        [hazard] = sets[0].hazards
        return hazard.variances[stratum], hazard.slopes[stratum]
    joint = _pooled(sets, stratum, np.ones((1, 1), bool))
    regression = np.linalg.lstsq(joint[:-1, :-1], joint[:-1, -1], rcond=1e-12)[0]
    return max(joint[-1, -1] - regression @ joint[:-1, -1], 0), regression


def _competing(sets: Sequence[HazardSurface], stratum: int, steps: Array) -> CompetingBaseline:
    fit = sets[0].plan.fit
    whitener = fit.basis.whitener
    count, width, strata = sets[0].logs.shape
    theta = np.mean([[cause.theta for cause in surface.causes] for surface in sets], axis=0)
    root = None
    if (
        whitener is not None
        and (count * (len(whitener) + RUNS)) ** 2 * strata * len(fit.study.times) <= MOST_ROOT_CELLS
    ):
        of_a_cause = np.zeros((len(whitener) - 1 + RUNS, theta.shape[1] + RUNS))
        of_a_cause[:-RUNS, :-RUNS] = whitener[1:]
        of_a_cause[-RUNS:, :-RUNS] = whitener[0]  # the constant's coefficient only trades places with the baseline
        of_a_cause[-RUNS:, -RUNS:] = np.eye(RUNS)
        stored = np.kron(np.eye(count), of_a_cause)
        root = symmetric_root(stored @ _pooled(sets, stratum, runs_of(width)) @ stored.T).tolist()
    coefficients = theta if whitener is None else theta @ whitener.T
    return CompetingBaseline(coefficients=coefficients[:, 1:].tolist(), steps=steps.tolist(), root=root)


def _unfollowed(plan: RiskPlan, time: float) -> list[dict[int, float]]:
    """For each of the exposure's groups without a risk by then, its values in its main effect's stored columns."""
    design = plan.fit.design
    basis = plan.fit.basis
    patterns = []
    for name, value in plan.lacking(time):
        terms = [term for term in design.predictors[name].terms if len(term.factors) == 1]
        if name == design.exposure and terms:
            columns = [column for term in terms for column in design.encoding.spans[term.name]]
            raw = np.array([values[0] for values in design.encoding.columns(design.setting({name: value}), terms)])
            scaled = (raw - basis.centre[columns]) / basis.scale[columns]
            patterns.append(dict(zip(columns, scaled.tolist(), strict=True)))
    return patterns


def _mean_logs(sets: Sequence[HazardSurface]) -> Array:
    """Of each step's log hazard. Sets that were matched apart have their events in other steps, so there the mean of
    the log totals is shared out as the steps' mean hazards are."""
    logs = np.array([surface.logs for surface in sets])
    if len(sets) == 1 or not sets[0].plan.fit.study.matching:
        return np.asarray(logs.mean(axis=0))
    summed, totals = np.logaddexp.reduce(logs, axis=0), np.logaddexp.reduce(logs, axis=2, keepdims=True)
    whole = np.logaddexp.reduce(totals, axis=0)
    means = np.where(np.isfinite(totals).all(axis=0), totals.mean(axis=0), whole - np.log(len(sets)))
    return np.asarray(summed - np.nan_to_num(whole, neginf=0) + means)


def baseline_records(fits: Sequence[LikelihoodEstimates]) -> list[Baseline]:
    """A stratum has no hazard at a time outside its follow-up."""
    fit = fits[0]
    times = list(dict.fromkeys(fit.study.times))
    if not times:
        return []
    strata = fit.design.strata
    whitener = fit.basis.whitener
    plans = [RiskPlan.of(member, as_fitted=True) for member in fits]
    apart = len(fits) > 1 and fit.study.matching
    grid = np.unique(np.concatenate([plan.follow_up.set_times for plan in plans])) if apart else None
    by_set = [hazard_surfaces(plan, times, grid=grid) for plan in plans]
    records = []
    for time, sets in zip(times, zip(*by_set, strict=True), strict=True):
        logs = _mean_logs(sets)
        known = np.all([plan.followed(time) for plan in plans], axis=0) & (logs < 300).all(axis=(0, 1))
        steps = np.exp(np.where(known, logs, np.nan))
        unfollowed = _unfollowed(plans[0], time)
        for stratum, hazard in enumerate(steps[0].sum(axis=0).tolist()):
            variance = np.nan
            slopes = np.zeros(0)
            competing = _competing(sets, stratum, steps[..., stratum]) if len(steps) > 1 and known[stratum] else None
            if whitener is not None and known[stratum] and not competing:
                variance, working = _independent_parts(sets, stratum)
                slopes = np.linalg.lstsq(whitener.T, working, rcond=None)[0]
            records.append(
                Baseline(
                    stratum=None if strata is None else strata.categories[stratum],
                    time=time,
                    hazard=hazard,
                    variance=variance * hazard**2,
                    slopes=(slopes * hazard).tolist(),
                    competing=competing,
                    unfollowed=unfollowed,
                )
            )
    return records
