"""The bootstrap by Poisson weights: a replicate counts each row or cluster k times, with the chance e⁻¹ / k!.

A weight depends on the seed, the replicate and the row's number or its cluster alone. So no split of the rows, and no
task that is run again, can change it.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from statreport import limits
from statreport.analysis.replicate_count import FEWER_REPLICATES, too_few
from statreport.core.arrays import Array
from statreport.core.newton import newton
from statreport.core.solution import Status
from statreport.data.design import Design
from statreport.estimates.averaging.settings import ColumnMoves, Setting
from statreport.estimates.draws import IntervalRule, Resampled, State
from statreport.findings.about_partitions import UnstableResamples
from statreport.findings.about_resampling import BootstrapReduced, BootstrapSkipped, FewResamples
from statreport.findings.finding import Finding
from statreport.partitioned.summed_errors import Fitted
from statreport.partitioned.summed_fit import SummedEstimates
from statreport.partitioned.summed_objective import replicate_batches
from statreport.results.description import BootstrapSummary
from statreport.study.options import DEFAULT_REPLICATES

TOLERANCE = 1e-3
"""In standard errors. The last step, which needs no pass, squares it."""
MOST_PASSES = 25


def _count(fit: SummedEstimates) -> tuple[int, list[Finding]]:
    study = fit.study
    if study.bootstrap is not None:
        few = too_few(study.bootstrap, study.confidence)
        return study.bootstrap, [FewResamples(replicates=study.bootstrap, confidence=study.confidence)] if few else []
    cost = fit.n * (100 * fit.vectors + 0.2 * fit.parameters**2) + fit.parameters**3
    size = {"rows": fit.n, "coefficients": fit.parameters}
    if fit.parameters <= limits.DEFAULT_BOOTSTRAP_COEFFICIENTS:
        if DEFAULT_REPLICATES * cost <= limits.DEFAULT_BOOTSTRAP_COST:
            return DEFAULT_REPLICATES, []
        if FEWER_REPLICATES * cost <= limits.DEFAULT_BOOTSTRAP_COST / 2 and not too_few(
            FEWER_REPLICATES, study.confidence
        ):
            return FEWER_REPLICATES, [BootstrapReduced(replicates=FEWER_REPLICATES, **size)]
    return 0, [BootstrapSkipped(**size)]


def resample(
    fit: SummedEstimates, rows: Array, settings: Sequence[Setting]
) -> tuple[BootstrapSummary | None, list[Finding]]:
    """Gives the fit its draws: of the contrasts in `rows`, and of the average predictions under the settings.

    A replicate without finite estimates counts against both limits of every contrast. If there are enough of them to
    move a limit, there is no bootstrap.
    """
    count, findings = _count(fit)
    if not count:
        return None, findings
    study, sampling, replicates = fit.study, fit.model.sampling, np.arange(count)
    start = np.repeat(fit.theta, count, axis=0)
    solution = newton(fit.equations.resampled(replicates), start, tolerance=TOLERANCE, most=MOST_PASSES)
    troubled = solution.status != Status.CONVERGED
    if troubled.mean() > (1 - study.confidence) / 10:
        return None, [UnstableResamples(troubled=int(troubled.sum()), replicates=count)]
    theta = np.where(troubled[:, None], start, solution.theta)
    values = fit.basis.raw(fit.equations.coefficients(theta)) @ rows.T
    either = np.broadcast_to(troubled[:, None, None], values.shape)
    values = np.where(fit.statuses(rows) == "estimated", np.where(either, np.inf, values), np.nan)
    draws = {"values": values, "either": either, "state": np.where(troubled, State.FAILED, State.ORDINARY)}
    if settings:
        totals, sums = fit.table.summed(partial(_averages, fit.fitted, settings, theta))
        draws["averages"] = np.where(troubled[:, None, None], np.nan, sums / totals[:, None, None])
    rule = IntervalRule(study.bootstrap_method, study.confidence, widening=sampling.widening(study.confidence))
    fit.resampled = Resampled(rule, None, draws)
    summary = BootstrapSummary(
        replicates=count,
        method=rule.method,
        seed=study.seed,
        widening=rule.widening,
        poisson=True,
        unit=sampling.unit,
        units=sampling.units,
        drawn=sampling.units,
        separated=0,
        lacking=0,
        failed=int(troubled.sum()),
    )
    return summary, findings


def _averages(fitted: Fitted, settings: Sequence[Setting], theta: Array, block: Design) -> list[Array]:
    """Each replicate's cases or person-time, and its averages times that."""
    averages = fitted.on(block).resampled_averages([ColumnMoves.of(block, setting) for setting in settings])
    time = np.ones(len(block.sample)) if block.offset is None else np.exp(block.offset)
    totals, sums = [], []
    for some in replicate_batches(len(theta), len(block.sample)):
        weights = fitted.coordinates.poisson_weights(block, np.arange(len(theta))[some])
        totals.append(total := weights @ time)
        with np.errstate(all="ignore"):
            means = averages.averages(theta[some], weights)
            sums.append(np.where(total[:, None, None] > 0, means * total[:, None, None], 0))
    return [np.concatenate(totals), np.concatenate(sums)]
