"""The measures of fit that are sums over rows. Those that rank rows, as the AUC does, are left out."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from statreport.core.losses import with_baseline
from statreport.data.design import Design
from statreport.findings.about_counts import Overdispersed
from statreport.findings.finding import Finding
from statreport.partitioned.summed_errors import Fitted
from statreport.partitioned.summed_fit import SummedEstimates
from statreport.questions.performance.metrics import NEED_ABSOLUTE_RISKS, criteria, metric
from statreport.questions.spread import NOTABLE, excess_of_spread, is_clear_excess
from statreport.results.capabilities import Capability
from statreport.results.performance_records import Metric
from statreport.scoring import formulas
from statreport.scoring.scorer import SquaresScorer


def planned_metrics(fit: SummedEstimates) -> Callable[[], dict[str, Metric]]:
    """Their sums come with the next pass."""
    if fit.least_squares:
        return partial(_metrics, fit, dict)
    observed = fit.cells[{}]
    rate = observed.moments.mean * fit.n / (observed.time or fit.n)
    return partial(_metrics, fit, fit.table.soon(partial(_sums, fit.fitted, rate)))


def _metrics(fit: SummedEstimates, summed: Callable[[], dict[str, Any]]) -> dict[str, Metric]:
    observed, n = fit.cells[{}], fit.n
    moments, intercept = observed.moments, fit.design.encoding.intercept
    values: dict[str, Any] = {}
    if fit.least_squares:
        spread = moments.squares + (0 if intercept else n * moments.mean**2)
        values = {"r2" if intercept else "r2_uncentered": 1 - fit.squares / spread, "rmse": np.sqrt(fit.squares / n)}
        values |= SquaresScorer(np.zeros(0), intercept).adjusted(values, n, fit.rank)
        log_likelihood = fit.family.log_likelihood(fit)
    else:
        sums = summed()
        loss, log_likelihood = fit.solution.value, sums["log_likelihood"]
        if not fit.outcome.classes:
            values = {"r2_deviance": 1 - loss[0] / sums["null"], "rmse": np.sqrt(sums["errors"] / n)}
            values["dispersion"] = fit.pearson_dispersion[0]
        elif Capability.RISK_RATIOS not in fit.offers:
            values = {name: r2[0] for name, r2 in formulas.pseudo_r2(loss, observed.counts[None].astype(float)).items()}
        if len(fit.outcome.classes) == 2:
            risks = (sums["risks"] / observed.counts)[None]
            values["r2_tjur"] = formulas.r2_tjur(risks, np.arange(2.0), np.ones((1, 2)))[0]
        if fit.outcome.classes:
            values["brier"] = sums["errors"] / n
    values |= {"log_likelihood": log_likelihood, **criteria(fit, log_likelihood)}
    unknown = NEED_ABSOLUTE_RISKS if fit.study.design == "case-control" else ()
    return {name: metric(float(value)) for name, value in values.items() if name not in unknown}


def overdispersion(fit: SummedEstimates) -> list[Finding]:
    dispersion = fit.pearson_dispersion[0]
    if (
        dispersion > NOTABLE
        and fit.cells[{}].moments.high > 1
        and is_clear_excess(*fit.table.summed(partial(_excess, fit.fitted)))
    ):
        return [Overdispersed(outcome=fit.outcome.name, dispersion=dispersion, robust=fit.model.robust)]
    return []


def _excess(fitted: Fitted, block: Design) -> tuple[float, float]:
    fit = fitted.on(block)
    return excess_of_spread(fit, fit.eta[0], fit.leverage)


def _sums(fitted: Fitted, rate: float, block: Design) -> dict[str, Any]:
    fit = fitted.on(block)
    likelihood: Any = fit.likelihood
    target, predicted = likelihood.target[0], likelihood.row_loss.mean(fit.eta[None].copy())[0]
    sums: dict[str, Any] = {"log_likelihood": fit.family.log_likelihood(fit)}
    if len(target) > 1:
        target, predicted = with_baseline(target), with_baseline(predicted)
    elif fit.outcome.classes:
        predicted = np.minimum(predicted, 1)
        sums["risks"] = np.bincount(fit.outcome.values, predicted[0], 2)
    else:
        flat = np.log(rate) + (np.zeros(len(fit.weights)) if block.offset is None else block.offset)
        sums["null"] = formulas.count_losses(flat, target[0], 0.0).sum()
    return sums | {"errors": formulas.squared_errors(predicted, target).sum()}
