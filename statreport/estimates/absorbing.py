"""A design with its absorbed effects swept out. By the Frisch-Waugh-Lovell theorem, its fit is that with dummies."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from statreport.core.absorbed_poisson import climb_with_effects
from statreport.core.arrays import Array, moments
from statreport.core.basis import Basis, build_basis
from statreport.core.matrix import Matrix
from statreport.core.objective import Objective
from statreport.core.sweeping import Sweeper, UnsettledError
from statreport.data.design import Design
from statreport.data.samples.absorbed_effects import AbsorbedEffect
from statreport.errors import StatReportError, listed
from statreport.estimates.specification import Specification

FEWEST_CLUSTERS = 10
"""An absorbed effect with fewer levels is taken for a covariate, and not for the unit that was followed."""
NOISE = 1e-9
"""What is left of a column is rounding, if it is no more than this share of its standard deviation."""


@dataclass(frozen=True, kw_only=True)
class Swept:
    columns: Sequence[Array]
    """The intercept's ones, and the others' residuals: exactly zero for a column that the effects absorb."""
    deviations: Array
    """The standard deviations of the raw columns."""
    noise: Array
    """The rounding in each of `columns`."""
    explained: Array
    """The effects' own fit to the outcome, less its mean. As an offset, it puts them back in the predictions."""
    slopes: Array | None = None
    """Those of the raw columns, where fitting the effects has found them."""
    history: Sequence[float] = ()

    @classmethod
    def of_counts(cls, design: Design) -> Self:
        """Swept under the weights w μ of the Poisson fit, the columns have the whole model's information and scores.

        `explained` is the rest of its linear predictor, with any offset, so the intercept is zero.
        """
        weights, counts = design.sample.weights, np.asarray(design.outcomes[0].values, float)
        ones, *raw = design.columns()
        means, deviations = np.reshape([moments(np.asarray(one, float), weights) for one in raw], (-1, 2)).T
        noise = NOISE * deviations + 1e-14 * np.abs(means)
        scales = np.where(deviations > noise, deviations, np.inf)
        columns = np.reshape(
            [(one - mean) / scale for one, mean, scale in zip(raw, means, scales, strict=True)], (-1, len(counts))
        )
        start = np.zeros(len(counts)) if design.offset is None else design.offset
        try:
            summit = climb_with_effects(columns, counts, weights, [one.codes for one in design.absorbed], start)
        except UnsettledError:
            raise StatReportError(
                f"The fit with the effects of {listed(one.name for one in design.absorbed)} did not converge, as when "
                "few rows with a count link their levels. Absorb fewer effects."
            ) from None
        columns = summit.columns
        columns[np.einsum("kn,kn,n->k", columns, columns, weights) <= (noise / scales) ** 2 * weights.sum()] = 0
        explained = summit.eta - summit.slopes @ columns
        columns *= deviations[:, None]
        return cls(
            columns=[ones, *columns],
            deviations=np.append(0.0, deviations),
            noise=np.append(0.0, noise),
            explained=explained,
            slopes=None if summit.vanished.any() else summit.slopes / scales,
            history=summit.history,
        )

    @classmethod
    def of(cls, design: Design, further: Sequence[Array] = ()) -> Self:
        """Any `further` columns follow the design's."""
        weights = design.sample.weights
        sweeper = Sweeper([effect.codes for effect in design.absorbed], weights)
        names = listed(effect.name for effect in design.absorbed)
        outcome = design.outcomes[0]
        ones, *raw = design.columns()
        try:
            swept = [_sweep(sweeper, column, weights) for column in (*raw, *further)]
            within = _sweep(sweeper, outcome.values, weights)
        except UnsettledError:
            raise StatReportError(
                f"The effects of {names} cannot be told apart to full precision, because too little weight links "
                "their levels. Absorb fewer effects, or trim the most extreme weights."
            ) from None
        if not within.residuals.any():
            raise StatReportError(
                f"The effects of {names} account for all the variation in {outcome.name}, which leaves the predictors "
                'nothing to explain. After "|", name only columns within whose levels the outcome varies.'
            )
        return cls(
            columns=[ones, *(column.residuals for column in swept)],
            deviations=np.array([0.0, *(column.deviation for column in swept)]),
            noise=np.array([0.0, *(column.noise for column in swept)]),
            explained=outcome.values - within.mean - within.residuals,
        )

    def take(self, places: Sequence[int]) -> Self:
        at = list(places)
        return replace(
            self, columns=[self.columns[k] for k in at], deviations=self.deviations[at], noise=self.noise[at]
        )

    def basis(self, weights: Array, first_order: bool) -> Basis:
        basis = build_basis(
            self.columns, len(self.columns), weights, True, True, first_order=first_order, noise=self.noise
        )
        return replace(basis, deviation=self.deviations)


@dataclass(frozen=True)
class _Column:
    residuals: Array
    mean: float
    deviation: float
    noise: float


def _sweep(sweeper: Sweeper, column: Array, weights: Array) -> _Column:
    mean, deviation = moments(np.asarray(column, float), weights)
    residuals = sweeper.residuals(column - mean)
    noise = NOISE * deviation + 1e-14 * abs(mean)
    if (residuals * weights) @ residuals <= noise**2 * weights.sum():
        residuals[:] = 0
    return _Column(residuals, mean, deviation, noise)


def crossing_effects(design: Design) -> list[AbsorbedEffect]:
    """The absorbed effects with a level that spans clusters; without clusters, all of them."""
    return [effect for effect in design.absorbed if not effect.in_clusters(design.sample)]


def refitted_effects(model: Specification) -> Sequence[AbsorbedEffect]:
    """Those that a resample must fit again. In a linear model, a level within one cluster is reweighted as a whole."""
    return model.design.absorbed if model.family.link.curved else crossing_effects(model.design)


def within_clusters(design: Design, basis: Basis, likelihood: Objective, way: int) -> Objective:
    """The likelihood with only nested effects swept out. The others spread one cluster's column over all."""
    clusters = design.sample.second_clusters if way else design.sample.clusters
    nested = [effect.codes for effect in design.absorbed if effect.nested_in(clusters)]
    if clusters is None or len(nested) == len(design.absorbed):
        return likelihood
    sweeper = Sweeper(nested or [np.zeros(len(clusters), np.intp)], design.sample.weights)
    ones, *raw = design.columns()
    rows = np.array([ones, *map(sweeper.residuals, raw)]).T
    return replace(likelihood, matrix=Matrix(np.ascontiguousarray(basis.working(rows).T)))


def within_r2(likelihood: Objective, outcome: Array, squares: float) -> float:
    """The share of what the effects leave of the outcome's variance that the predictors explain."""
    assert likelihood.offset is not None
    weights = likelihood.weights[0]
    return float(1 - squares / (moments(outcome - likelihood.offset, weights)[1] ** 2 * weights.sum()))
