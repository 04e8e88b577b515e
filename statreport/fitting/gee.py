"""The estimator of a model with a working correlation: generalised estimating equations, from the independent fit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from statreport.core.arrays import Array
from statreport.core.correlated_root import TOLERANCE, CorrelatedEquations, MeanAndVariance, Root
from statreport.core.newton import newton
from statreport.core.objective import Objective
from statreport.core.separation import Limit, solve_to_limit
from statreport.core.solution import Status
from statreport.core.working_correlation import STRUCTURES
from statreport.errors import StatReportError
from statreport.estimates.draws import Refits, State
from statreport.estimates.estimates import Estimates
from statreport.estimates.gee_estimates import GeeEstimates
from statreport.estimates.likelihood.maximum import LikelihoodEstimates
from statreport.estimates.specification import Specification
from statreport.families.link import MonotoneLink
from statreport.fitting.estimator import Estimator
from statreport.fitting.independent_fit import fit_likelihood
from statreport.fitting.refitter import Readout, Refitter
from statreport.results.capabilities import Capability
from statreport.results.measure import Measure
from statreport.system.workers import Workers

RESAMPLE_TOLERANCE = 2e-5
INDEPENDENCE = 'leave correlation out, or in an entry set it to "none": cluster alone also gives valid intervals'


def _equations(fit: LikelihoodEstimates) -> CorrelatedEquations:
    """The working variance follows from the mean's bounds: 1, μ (1 - μ), or μ + α μ² with the independent fit's α."""
    sample, link, name = fit.design.sample, fit.family.link, fit.study.correlation
    assert isinstance(link, MonotoneLink) and sample.clusters is not None and name
    overdispersion = float(fit.values[-1] ** 2) if fit.extras else 0.0
    variances = {(0, 1): (0.0, 1.0, -1.0), (0, np.inf): (0.0, 1.0, overdispersion), (-np.inf, np.inf): (1.0, 0.0, 0.0)}
    visits = sample.visits.codes if sample.visits else np.zeros(len(sample), int)
    rows = np.lexsort((visits, sample.clusters))
    rows = rows[fit.weights[rows] > 0]
    structure = STRUCTURES[name](
        clusters=sample.clusters[rows], visits=visits[rows], occasions=int(visits.max()) + 1, cases=sample.cases[rows]
    )
    return CorrelatedEquations(
        rows=rows,
        columns=fit.basis.matrix.columns.take(rows, axis=1),
        target=fit.outcome.values[rows].astype(float),
        offset=np.zeros(len(rows)) if fit.design.offset is None else fit.design.offset[rows],
        moments=MeanAndVariance(link.bounded, link.density, variances[link.bounds]),
        structure=structure,
        unit=fit.likelihood.unit if fit.least_squares else 1.0,
    )


def _root_within(
    equations: CorrelatedEquations, likelihood: Objective, theta: Array, limit: Limit | None, tolerance: float
) -> tuple[CorrelatedEquations, Root, Limit | None]:
    """From the independent fit of a batch, whose `limit` holds. Rows that it separates have no residual."""
    width = len(equations.columns)
    if limit:
        equations = equations.without(np.asarray(likelihood.margins().rows_of(limit.separated).any(axis=0)))
        limit = replace(limit, null=limit.null[:, :width], direction=limit.direction[:width])
    pinned = limit.projector[None] if limit else None
    return equations, equations.solve(likelihood.weights, theta[:, :width], pinned, tolerance), limit


@dataclass(frozen=True, kw_only=True)
class GeeRefitter(Refitter):
    likelihood: Objective
    start: Array
    """Of the independent fits."""
    equations: CorrelatedEquations

    def __call__(self, weights: Array, share: float) -> Refits:
        """The independent fit, the working correlation and the root, all again. Only a variance's α is kept."""
        weights = weights.astype(float)
        theta = np.repeat(self.start[:, : len(self.equations.columns)], len(weights), axis=0)
        failed = np.zeros(len(weights), bool)
        limits: dict[int, Limit] = {}
        absent = self.likelihood.absent(weights)[:, 0]
        if len(present := np.flatnonzero(~absent)):
            batch = replace(self.likelihood, weights=weights[present])
            solution, reached = solve_to_limit(batch, np.repeat(self.start, len(present), axis=0), newton)
            ordinary = np.setdiff1d(np.arange(len(present)), list(reached))
            for some, limit in [(ordinary, None), *((np.array([place]), limit) for place, limit in reached.items())]:
                if len(some):
                    members, start = batch.take(some), solution.theta[some]
                    _, root, limit = _root_within(self.equations, members, start, limit, RESAMPLE_TOLERANCE)
                    theta[present[some]] = root.theta
                    failed[present[some]] = solution.status[some] != Status.CONVERGED
                    limits |= {int(present[some[0]]): limit} if limit else {}
        refits = self.readout(theta, limits, failed)
        refits.values[absent] = np.nan
        refits.state[absent] = State.LACKING
        return refits


class GeneralisedEquations(Estimator):
    takes_correlation = True

    def takes(self, model: Specification) -> bool:
        return model.study.correlation is not None

    def check(self, model: Specification) -> None:
        study, design, family = model.study, model.design, model.family
        if not isinstance(family.link, MonotoneLink) or Capability.PREDICTIONS not in family.measure.offers:
            raise StatReportError(
                "correlation is for linear, logit, probit, Poisson and negative binomial models, and this is "
                f"{family.measure.model}. You can {INDEPENDENCE}."
            )
        if design.absorbed:
            raise StatReportError(f"correlation is not offered with absorbed effects. You can {INDEPENDENCE}.")
        unoffered = {"solver": study.solver != "auto", 'interval = "profile"': study.interval == "profile"}
        unoffered |= {option: bool(getattr(study, option)) for option in ("penalty", "step", "max_iterations")}
        for option in filter(unoffered.get, unoffered):
            raise StatReportError(f"{option} is not offered with correlation. Leave one of them out.")
        sample = design.sample
        assert sample.clusters is not None
        if sample.frequency and study.correlation != "exchangeable":
            raise StatReportError(
                f'correlation = "{study.correlation}" needs one case at each visit, and '
                f'{"cbind() gives" if sample.trials else "frequency weights give"} several. Use "exchangeable".'
            )
        of_cases = sample.weights / sample.cases
        means = np.bincount(sample.clusters, of_cases) / np.bincount(sample.clusters)
        if not np.allclose(of_cases, means[sample.clusters], rtol=1e-9, atol=0):
            raise StatReportError(
                f"The weight {study.weights} varies within {study.cluster}, and a working correlation would then bias "
                f"the estimates. Give each {study.cluster} one weight, or {INDEPENDENCE}."
            )

    def offers(self, model: Specification) -> frozenset[Capability]:
        return super().offers(model) | {Capability.DIAGNOSTICS}

    def measure(self, model: Specification) -> Measure:
        measure = model.family.measure
        return measure.reworded(model=f"population-averaged {measure.model}")

    def fit(self, model: Specification, workers: Workers, like: Estimates | None = None) -> Sequence[Estimates]:
        return [self._from(fit) for fit in fit_likelihood(model, workers, like)]

    def _from(self, fit: LikelihoodEstimates) -> GeeEstimates:
        correlated, root, limit = _root_within(_equations(fit), fit.likelihood, fit.theta, fit.limit, TOLERANCE)
        return GeeEstimates(
            model=fit.model,
            outcome=fit.outcome,
            basis=fit.basis,
            offers=self.offers(fit.model),
            limit=limit,
            equations=correlated.as_least_squares(root.theta, root.correlation, fit.weights),
            theta=root.theta,
            independent=fit,
            correlated=correlated,
            root=root,
        )

    def refitter(self, estimates: Estimates, contrasts: Array) -> Refitter:
        assert isinstance(estimates, GeeEstimates)
        fit = estimates.independent
        return GeeRefitter(
            readout=Readout.of(estimates, contrasts),
            likelihood=fit.likelihood,
            start=fit.likelihood.start() if fit.limit else fit.theta,
            equations=_equations(fit),
        )

    def refit_cost(self, estimates: Estimates, troubled: float) -> float:
        width = estimates.parameters
        return len(estimates.weights) * (400 + 70 * width + width**2) + 10 * width**3 + 3e6 * troubled
