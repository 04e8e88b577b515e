"""The trialist's model for repeated measures: a linear outcome, with a variance for each visit and a covariance for
each two, estimated by restricted maximum likelihood.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from statreport.core.arrays import Array
from statreport.core.basis import Basis
from statreport.core.mixed.satterthwaite import Satterthwaite
from statreport.core.unstructured import RestrictedPoint, UndeterminedCovarianceError, VisitPatterns, fit_unstructured
from statreport.data.outcomes import Outcome
from statreport.errors import StatReportError, counted
from statreport.estimates.draws import Refits
from statreport.estimates.estimates import Estimates
from statreport.estimates.specification import Specification
from statreport.estimates.unstructured_estimates import UnstructuredEstimates
from statreport.fitting.estimator import Estimator
from statreport.fitting.likelihood.problem import pose
from statreport.fitting.refitter import Readout, Refitter, without_information
from statreport.results.measure import Measure
from statreport.system.workers import Workers

SIMPLER = 'set correlation to "ar1" or "exchangeable"'


@dataclass(frozen=True)
class VisitRows:
    """One outcome, in working coordinates."""

    columns: Array
    target: Array
    person: Array
    visit: Array

    @classmethod
    def of(cls, model: Specification, outcome: Outcome, basis: Basis) -> "VisitRows":
        sample, offset = model.design.sample, model.design.offset
        assert sample.clusters is not None and sample.visits
        target = np.nan_to_num(outcome.values - (0 if offset is None else offset))
        return cls(basis.matrix.columns, target, sample.clusters, sample.visits.codes)

    def fit(self, weights: Array, start: Array | None = None) -> tuple[Array, RestrictedPoint, Array, Array]:
        """θ and the optimum; then the directions of θ that these rows determine, and those that they do not."""
        weighted = self.columns * weights
        sizes, directions = np.linalg.eigh(weighted @ self.columns.T)
        informed = sizes > 1e-10 * sizes[-1]
        kept = directions[:, informed]
        least_squares = kept @ (kept.T @ (weighted @ self.target) / sizes[informed])
        residuals = self.target - least_squares @ self.columns
        residuals[np.abs(residuals) <= 1e-13 * np.abs(self.target).max()] = 0
        values = np.vstack([kept.T @ self.columns, residuals])
        point = fit_unstructured(VisitPatterns.of(values, self.person, self.visit, weights), start)
        return least_squares + kept @ point.coefficients, point, kept, directions[:, ~informed].T


@dataclass(frozen=True, kw_only=True)
class PeopleRefitter(Refitter):
    """A person who is drawn twice is two people. Each resample has a covariance of its own."""

    rows: VisitRows
    theta: Array
    sigma: Array

    def __call__(self, weightings: Array, share: float) -> Refits:
        theta, failed = np.tile(self.theta, (len(weightings), 1)), np.zeros(len(weightings), bool)
        limits = {}
        for member, weights in enumerate(weightings.astype(float)):
            try:
                theta[member], _, _, null = self.rows.fit(weights, self.sigma)
            except (UndeterminedCovarianceError, np.linalg.LinAlgError):
                failed[member] = True
                continue
            if len(null):
                limits[member] = without_information(null)
        return self.readout(theta, limits, failed)

    @property
    def most_at_once(self) -> int:
        return 25


class UnstructuredVisits(Estimator):
    takes_correlation = True

    def takes(self, model: Specification) -> bool:
        return model.has_unstructured_visits

    def check(self, model: Specification) -> None:
        study, design = model.study, model.design
        unoffered = {
            option: bool(getattr(study, option)) for option in ("penalty", "weights", "step", "max_iterations")
        }
        unoffered |= {
            "solver": study.solver != "auto",
            f'covariance = "{study.covariance}"': study.covariance != "model",
            'interval = "profile"': study.interval == "profile",
            'An absorbed effect, after "|",': bool(design.absorbed),
        }
        for option in filter(unoffered.get, unoffered):
            raise StatReportError(
                f'{option} is not offered with a linear outcome and correlation = "unstructured", which has a '
                "likelihood and errors of its own. Leave one of them out."
            )

    def measure(self, model: Specification) -> Measure:
        return model.family.measure.reworded(model="repeated-measures linear regression")

    def fit(self, model: Specification, workers: Workers, like: Estimates | None = None) -> Sequence[Estimates]:
        basis = pose(model, like.basis if like else None).basis
        return [self._fit_outcome(model, outcome, basis) for outcome in model.design.outcomes]

    def _fit_outcome(self, model: Specification, outcome: Outcome, basis: Basis) -> Estimates:
        rows = VisitRows.of(model, outcome, basis)
        weights = np.ones(len(rows.target)) if outcome.recorded is None else outcome.recorded.astype(float)
        try:
            theta, point, kept, null = rows.fit(weights)
        except UndeterminedCovarianceError as fault:
            raise StatReportError(_cause(model, outcome, rows, weights > 0, fault.visit)) from None
        slopes = kept @ point.covariance_slopes @ kept.T
        return UnstructuredEstimates(
            model=model,
            outcome=outcome,
            basis=basis,
            offers=self.offers(model),
            limit=without_information(null) if len(null) else None,
            theta=theta,
            satterthwaite=Satterthwaite(kept @ point.covariance @ kept.T, slopes, point.spread),
            point=point,
            directions=kept,
        )

    def refitter(self, estimates: Estimates, contrasts: Array) -> Refitter:
        assert isinstance(estimates, UnstructuredEstimates)
        return PeopleRefitter(
            readout=Readout.of(estimates, contrasts),
            rows=VisitRows.of(estimates.model, estimates.outcome, estimates.basis),
            theta=estimates.theta,
            sigma=estimates.point.sigma,
        )

    def refit_cost(self, estimates: Estimates, troubled: float) -> float:
        """About six iterations, on the records that the patterns leave."""
        assert isinstance(estimates, UnstructuredEstimates)
        people, visits, width = estimates.point.patterns.records.shape
        iteration = 400_000 + people * (visits * width) ** 2 / 4 + visits**6 / 4
        return float(len(estimates.weights) * width * (20 + visits * width / 4) + 6 * iteration)


def _cause(model: Specification, outcome: Outcome, rows: VisitRows, recorded: Array, visit: int) -> str:
    """A visit's variance is that left by its regression on the other visits, and on the terms that vary at it."""
    visits = model.design.sample.visits
    assert visits
    here = recorded & (rows.visit == visit)
    where, people = f"{visits.column} = {visits.names[visit]}", int(here.sum())
    seen = np.zeros((rows.person.max() + 1, len(visits.names)), bool)
    seen[rows.person[recorded], rows.visit[recorded]] = True
    theirs = seen[rows.person[here]]
    fullest = theirs[theirs.sum(axis=1).argmax()]
    alike, terms = int(theirs[:, fullest].all(axis=1).sum()), np.linalg.matrix_rank(rows.columns[:, here])
    if people > 1 and np.ptp(rows.target[here]) == 0:
        return (
            f"{outcome.name} has one value for everyone at {where}, as a change from baseline has at baseline, so that "
            "visit has no variance. Leave it out with select."
        )
    if alike < fullest.sum() + terms:
        some = f", and {alike:,} of them at all {fullest.sum()} visits" * (alike < people)
        return (
            f"Too few people were seen at {where} for an unstructured covariance: {people:,}{some}. With the model's "
            f"terms and {counted(int(fullest.sum()) - 1, 'other visit')}, it takes {fullest.sum() + terms}. Leave that "
            f"visit out with select, or {SIMPLER}."
        )
    return (
        f"The covariance of the visits is singular: {outcome.name} at {where} follows exactly from the model's terms "
        "and the other visits, as a value that was carried forward does. Leave that visit out with select, or "
        f"{SIMPLER}."
    )
