"""The cross-check by blocks: a peer's likelihood, scores and errors, summed over all rows by the workers."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from statreport.core.arrays import Array
from statreport.crosscheck.claim import Claim, Observations, Reported, StatedModel, StatedSampling
from statreport.crosscheck.coordinates import Coordinates
from statreport.crosscheck.likelihood import ROUNDING, Expansion, Likelihood
from statreport.crosscheck.peers import PEERS
from statreport.crosscheck.peers.peer import FAILURES
from statreport.crosscheck.standard_errors import stated_covariance
from statreport.crosscheck.tolerances import TOLERANCE
from statreport.crosscheck.verdict import Difference, Quantity, Reconciliation, largest_gap
from statreport.data.design import Design
from statreport.estimates.estimates import Intervals, variances
from statreport.partitioned.passes import BUCKET_CELLS, Keyed
from statreport.partitioned.summed_errors import SummedClusters
from statreport.partitioned.summed_fit import SummedEstimates
from statreport.questions.checking.claims import kept_columns
from statreport.questions.checking.verdicts import record_of, side_by_side
from statreport.results.capabilities import Capability
from statreport.results.check_records import CrossCheck
from statreport.sampling.jackknife import Jackknife


@dataclass(frozen=True, kw_only=True)
class _PartOfClaim(Claim):
    """Some rows, whose errors allow for the number of all."""

    all_cases: int

    @property
    def cases(self) -> float:
        return self.all_cases


@dataclass(frozen=True, kw_only=True)
class _Checker:
    coordinates: Coordinates
    kept: list[int]
    sampling: StatedSampling
    cases: int
    of_classes: bool

    def rows(self, block: Design) -> Array:
        """(rows, the outcome, the offset and the raw columns)"""
        offset = np.zeros(len(block.sample)) if block.offset is None else block.offset
        columns = [column for place, column in enumerate(block.columns()) if place in self.kept]
        return np.array([block.outcomes[0].values, offset, *columns], float).T

    def likelihood(self, rows: Array) -> Likelihood:
        observations = Observations(
            read_columns=lambda chosen: rows[chosen, 2:],
            outcome=rows[:, 0].astype(int) if self.of_classes else rows[:, 0],
            weights=np.ones(len(rows)),
            offset=rows[:, 1] if rows[:, 1].any() else None,
        )
        return Likelihood(PEERS[self.coordinates.model.family], observations, self.coordinates)

    def expansion(self, point: Array, block: Design) -> list[Any]:
        with np.errstate(all="ignore"):
            at = self.likelihood(self.rows(block)).at(point)
        return [at.value, at.score, at.information]

    def of_rows(self, optimum: Expansion, block: Design) -> Array:
        return self._covariance(optimum, self.rows(block), self.sampling)

    def keyed(self, block: Design, keys: Array) -> Keyed:
        return [(keys, self.rows(block))]

    def of_clusters(self, optimum: Expansion, parts: Keyed) -> Array:
        [(codes, rows)] = parts
        return self._covariance(optimum, rows, replace(self.sampling, clusters=codes))

    def _covariance(self, optimum: Expansion, rows: Array, sampling: StatedSampling) -> Array:
        likelihood = self.likelihood(rows)
        claim = _PartOfClaim(
            observations=likelihood.observations,
            model=self.coordinates.model,
            sampling=sampling,
            reported=Reported.only(optimum.point),
            all_cases=self.cases,
        )
        with np.errstate(all="ignore"):
            return stated_covariance(claim, likelihood, optimum, np.linalg.inv(optimum.information))[0]


def planned_check(fit: SummedEstimates) -> Callable[[Intervals, float | None], CrossCheck]:
    """Gives the verdict on the reported intervals and log-likelihood. Its first sums come with the next pass."""
    kept, basis = kept_columns(fit), fit.basis
    assert basis.whitener is not None
    model = StatedModel(
        family=fit.family.name, columns=len(kept), intercept=fit.design.encoding.intercept, vectors=fit.vectors
    )
    coordinates = Coordinates(
        model=model, centre=basis.centre[kept], scale=basis.scale[kept], rotation=basis.whitener[kept]
    )
    clustered = bool(fit.study.cluster)
    sampling = StatedSampling(
        frequency=False,
        clusters=None,
        covariance=fit.model.covariance,
        of_rows=not clustered,
        units=fit.units if clustered else None,
    )
    checker = _Checker(
        coordinates=coordinates,
        kept=kept,
        sampling=sampling,
        cases=fit.n,
        of_classes=Capability.CLASS_EQUATIONS in fit.offers,
    )
    point = coordinates.to_working(fit.beta[:, kept].ravel())
    expansion = fit.table.soon(partial(checker.expansion, point))

    def verdict(known: Intervals, log_likelihood: float | None) -> CrossCheck:
        try:
            return _compared(fit, checker, point, expansion(), known, log_likelihood)
        except FAILURES as failure:
            return CrossCheck(status="skipped", reason=f"its own calculation failed ({failure})")

    return verdict


def _compared(
    fit: SummedEstimates, checker: _Checker, point: Array, sums: Any, known: Intervals, log_likelihood: float | None
) -> CrossCheck:
    """The peer's optimum is one Newton step from the reported coefficients, or further if they are wrong."""
    kept, coordinates, peer = checker.kept, checker.coordinates, PEERS[fit.family.name]
    model, (value, score, information) = coordinates.model, sums
    reported = replace(Reported.only(fit.beta[:, kept].ravel()), std_errors=known.std_error[:, kept].ravel())
    optimum = Expansion(point=point, value=value, score=score, information=information)
    inverse = np.linalg.inv(information)
    dispersion = peer.dispersion(value, fit.n - model.size)
    covariance = _covariance(fit, checker, optimum, inverse * dispersion)
    functionals = coordinates.functionals(np.eye(model.size))
    parameters = functionals @ (point + inverse @ score)
    errors = np.full(model.size, np.nan) if covariance is None else np.sqrt(variances(functionals, covariance))
    # An exact fit has no errors to measure in, only rounding.
    noise = (1e3 * ROUNDING * coordinates.condition * np.abs(point).sum() / TOLERANCE) ** 2 * fit.n
    yardstick = np.fmax(errors, np.sqrt(variances(functionals, inverse * max(dispersion, noise * fit.exact))))
    gaps: dict[Quantity, float] = {"coefficients": largest_gap(reported.estimates, parameters, yardstick)}
    if covariance is not None:
        gaps["std_errors"] = largest_gap(reported.std_errors, errors, yardstick)
    if log_likelihood is not None and not fit.exact:
        gaps["log_likelihood"] = abs(peer.log_likelihood(value, fit.n) - log_likelihood) / max(fit.n / 1000, 1)
    comparison = Reconciliation(
        peer=peer.name,
        refitted=False,
        differences={name: Difference(gap, TOLERANCE) for name, gap in gaps.items()},
        parameters=parameters,
        std_errors=errors,
        resamples=0,
        profile_limits=0,
        answer=None,
    )
    record = record_of([comparison], side_by_side(fit, reported, comparison))
    return record.model_copy(update={"outcomes": 1})


def _covariance(fit: SummedEstimates, checker: _Checker, optimum: Expansion, of_the_model: Array) -> Array | None:
    """None where a cluster's rows would not fit in a bucket, or a lone row's variance needs the dispersion of all."""
    table, scheme = fit.table, fit.model.sampling
    if not fit.model.robust:
        return of_the_model
    if isinstance(scheme, SummedClusters):
        width = len(checker.kept) + 2
        if scheme.sums.largest * width > BUCKET_CELLS:
            return None
        held = table.by_cluster(checker.keyed, partial(checker.of_clusters, optimum), width * fit.vectors)
        return table.cluster.compute([held])[0]
    lone = isinstance(fit.correction, Jackknife) and len(fit.correction.lone) and not fit.least_squares
    return None if lone or fit.error_scale else table.summed(partial(checker.of_rows, optimum))
