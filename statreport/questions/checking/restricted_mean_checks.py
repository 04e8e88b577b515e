"""Stored restricted means and their differences, against areas that the cross-check works out."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from statreport.core.arrays import Array
from statreport.crosscheck.blocks import Block
from statreport.crosscheck.curve_areas import area_under_risk, standardised_areas
from statreport.crosscheck.expected import Expected, Tally
from statreport.crosscheck.survival_curves import FollowedRows
from statreport.data.designs.status import endings
from statreport.estimates.estimates import Estimates
from statreport.estimates.survival.risk_plan import RiskPlan, is_adjusted
from statreport.questions.checking.claims import claim_to_solve, kept_columns
from statreport.results.capabilities import Capability
from statreport.results.over_time_records import RestrictedMean, RestrictedMeans


def _by_horizon(means: Sequence[RestrictedMean]) -> list[list[RestrictedMean]]:
    return [[row for row in means if row.time == time] for time in dict.fromkeys(row.time for row in means)]


def _compare(
    tally: Tally, means: Sequence[RestrictedMean], differences: Sequence[RestrictedMean], lost: Array, errors: Array
) -> None:
    """Of one horizon, in lengths of its window. `errors` are of independent groups, or NaN."""
    window = means[0].time - means[0].start
    values = lost if means[0].measure == "time lost" else window - lost
    places = {row.value: place for place, row in enumerate(means)}
    for row in (*means, *(row for row in differences if row.time == means[0].time)):
        signs = np.eye(len(means))[places[row.value]]
        if row.against is not None:
            signs[places[row.against]] = -1
        error = np.sqrt(errors**2 @ signs**2)
        expected = Expected(value=signs @ values, error=error, degrees=np.array(np.inf), yardstick=np.array(window))
        tally.estimate(expected, row.estimate, row.std_error)
        lower, upper = (
            limit if row.against is not None or 0 != limit != window else None for limit in (row.lower, row.upper)
        )
        tally.interval(expected, lower, upper)
        if row.p_value is not None:
            tally.p_value(row.p_value, expected)


def check_curve_areas(
    tally: Tally, model: RestrictedMeans, estimates: Estimates, groups_in: Callable[[Estimates], Sequence[Array]]
) -> None:
    tally.reported += sum(row.estimate is not None for row in (*model.rmst, *model.rmst_differences))
    plain = len(estimates.sets) == 1 and not estimates.model.robust
    for means in _by_horizon(model.rmst):
        found = np.zeros((len(estimates.sets), len(means), 2))
        for member, of_set in zip(estimates.sets, found, strict=True):
            assert member.outcome.times is not None
            times = member.outcome.times.T
            codes = endings(member.design).codes * (not means[0].start or times[:, -1] > means[0].start * (1 + 1e-10))
            for rows, of_group in zip(groups_in(member), of_set, strict=True):
                if codes[rows].any():
                    cohort = FollowedRows(times=times[rows], endings=codes[rows], weights=member.weights[rows])
                    of_group[:] = area_under_risk(cohort, means[0].time)
        lost, errors = found.mean(axis=0).T
        _compare(tally, means, model.rmst_differences, lost, errors if plain else errors * np.nan)


def check_standardised_areas(
    tally: Tally, model: RestrictedMeans, estimates: Estimates, plan_of: Callable[[Estimates, float], RiskPlan | None]
) -> None:
    """The estimates alone. The plan says only which rows share a baseline."""
    tally.reported += sum(row.estimate is not None for row in (*model.adjusted_rmst, *model.adjusted_rmst_differences))
    if Capability.SUBDISTRIBUTION in estimates.offers or estimates.limit:
        return
    for means in _by_horizon(model.adjusted_rmst):
        plans = filter(None, (plan_of(member, means[0].time) for member in estimates.sets))
        lost = np.mean([_standardised(plan, means) for plan in plans], axis=0)
        _compare(tally, means, model.adjusted_rmst_differences, lost, lost * np.nan)


def _standardised(plan: RiskPlan, means: Sequence[RestrictedMean]) -> Array:
    fit, design, codes = plan.fit, plan.fit.design, plan.endings.codes
    claim = claim_to_solve(fit)
    rows = replace(Block.of(claim.observations, np.arange(len(codes))), strata=plan.cells)
    start = np.nan_to_num(claim.reported.parameters)
    causes = [
        (
            replace(rows, outcome=(codes == code).astype(int), offset=rows.offset if code == 1 else None),
            start * (code == 1) if code == 1 or is_adjusted(plan, code) else None,
        )
        for code in range(1, plan.modelled_causes + 1)
    ]
    matrices = (design.encoding.matrix(design.setting({row.term or "": row.value}), len(codes)) for row in means)
    arms = [(matrix[kept_columns(fit)].T, plan.strata * len(means) + arm) for arm, matrix in enumerate(matrices)]
    shares = fit.weights * fit.population
    return standardised_areas(causes, plan.counted, arms, shares / shares.sum(), means[0].time)
