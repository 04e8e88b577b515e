"""The estimates of a mixed model of events or counts. Its extras are the entries of Λ, and then any φ.

Coefficients compare rows within a group. Predictions are averaged over the random effects.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import linalg

from statreport.core.arrays import Array
from statreport.core.distributions import Significance, critical_value, quadratic_form, significance
from statreport.core.integrated.few_groups import FewGroups
from statreport.core.integrated.infinite_part import at_limit
from statreport.core.integrated.laplace import Laplace, Mode
from statreport.core.integrated.marginal import MarginalFit, Responses
from statreport.core.mixed.structure import RandomStructure
from statreport.data.design import Design
from statreport.estimates.averaging.in_resamples import LinkAverages, predictors
from statreport.estimates.averaging.settings import ColumnMoves
from statreport.estimates.estimates import Estimates
from statreport.estimates.likelihood.maximum import LikelihoodEstimates
from statreport.estimates.random_effects import RandomEffects
from statreport.estimates.surface import Surface
from statreport.families.integrated import IntegratedLink
from statreport.sampling.correction import Correction

ROUNDING = 1e-7


@dataclass(frozen=True, kw_only=True)
class FewGroupErrors(Correction):
    """The likelihood's own covariance. A functional has the degrees of freedom of its part in the coefficients."""

    few: FewGroups
    informed: Array
    """The directions of the coefficients that `few` is of, as columns."""
    most: float
    """The cases less the coefficients, which no contrast's degrees of freedom exceed."""

    def _contrasts(self, functionals: Array) -> Array:
        return functionals[:, : len(self.informed)] @ self.informed

    def degrees(self, functionals: Array) -> Array:
        return np.minimum(self.few.degrees(self._contrasts(functionals)), self.most)

    def joint_degrees(self, tested: Array) -> float:
        return min(self.few.joint_degrees(self._contrasts(tested)), self.most)

    def stretch(self, confidence: float, degrees: float) -> Array:
        """Along uncorrelated contrasts, from that which most rests on the groups to that which least does."""
        few = self.few
        axes = linalg.eigh(np.tensordot(np.sqrt(np.abs(np.diag(few.spread))), few.slopes, 1), few.covariance)[1].T
        own = np.minimum(few.degrees(axes), self.most)
        factors = critical_value(confidence, own) / critical_value(confidence, degrees)
        inner = self.informed @ np.linalg.solve(axes, factors[:, None] * axes) @ self.informed.T
        return np.asarray(linalg.block_diag(inner, np.eye(len(self.covariance) - len(inner))))


@dataclass(frozen=True)
class IntegratedAverages(LinkAverages):
    loadings: Array
    """The working coefficients of the link's further vectors."""
    rests: Array
    """What those leave of each row's values."""

    def predictors(self, theta: Array) -> tuple[Array, Array]:
        matrix = self.basis.matrix
        eta = predictors(theta, matrix, 1, self.offset)
        columns = np.tile(self.loadings @ matrix.columns + self.rests, (len(theta), 1, 1))
        working = np.concatenate([theta[:, None, : matrix.width], np.tile(self.loadings, (len(theta), 1, 1))], axis=1)
        return np.concatenate([eta[:, :1], columns, eta[:, 1:]], axis=1), self.basis.raw(working)


def unexplained_slopes(design: Design) -> list[tuple[Array, set[str]]]:
    """The random columns that are no combination of the fixed ones, each with the variables that it is made of."""
    sloped = [
        (term.columns[place], {name for factor in part.factors for name in coding.factors[factor].node.names()})
        for term, coding in zip(design.random, design.encoding.of_random_terms, strict=True)
        for part in coding.terms
        for place in coding.spans[part.name]
        if part.factors
    ]
    if not sloped:
        return []
    fixed = design.matrix()
    fixed -= fixed.mean(axis=1, keepdims=True)
    fixed /= np.maximum(np.abs(fixed).max(axis=1, keepdims=True), 1e-300)
    columns = np.array([(column - column.mean()) / column.std() for column, _ in sloped])
    left = columns - np.linalg.lstsq(fixed.T, columns.T, rcond=None)[0].T @ fixed
    return [pair for pair, rest in zip(sloped, left, strict=True) if np.abs(rest).max() > 1e-6]


@dataclass(kw_only=True, eq=False)
class GeneralisedMixedEstimates(Estimates):
    unmixed: LikelihoodEstimates
    """The fit without the random terms. The same directions are infinite in both."""
    structure: RandomStructure
    responses: Responses
    """In the `informed` directions, and without the weight of separated rows."""
    informed: Array
    """Orthonormal columns: the directions of the working coefficients that have a finite estimate."""
    optimum: MarginalFit
    nodes: int | None
    """Of the quadrature, if there was one."""

    @cached_property
    def _embedding(self) -> Array:
        return np.asarray(linalg.block_diag(self.informed, np.eye(self.structure.size + self.responses.density.extras)))

    @cached_property
    def values(self) -> Array:
        return at_limit(self._embedding @ self.optimum.theta[0], self.limit, self.basis.matrix.reach)

    @property
    def source_of_limit(self) -> Estimates:
        return self.unmixed

    @cached_property
    def entries(self) -> Array:
        """Of Λ."""
        return self.responses.split(self.optimum.theta[0])[1]

    @property
    def phi(self) -> Array:
        return self.responses.split(self.optimum.theta[0])[2]

    @cached_property
    def mode(self) -> Mode:
        return Laplace(self.responses, self.structure).mode(self.optimum.theta[0])

    @property
    def conditional_eta(self) -> Array:
        """With the modes of each row's own groups."""
        return self.eta[0] + self.structure.effects(self.mode.effects)

    @cached_property
    def conditional_moments(self) -> tuple[Array, Array, Array]:
        """There, each row's mean, variance and information."""
        return self.responses.density.moments(self.conditional_eta, self.phi)

    @property
    def effect_leverage(self) -> Array:
        """How much of one case's residual the random effects take up."""
        return self.conditional_moments[2] * self.mode.elimination.row_variances()

    @cached_property
    def random_effects(self) -> RandomEffects:
        structure, responses = self.structure, self.responses
        modes = []
        for term, block, whitening in zip(self.design.random, structure.blocks, structure.whitenings, strict=True):
            place = next(place for place, tier in enumerate(structure.tiers) if block.stop <= tier.span.stop)
            tier = structure.tiers[place]
            effects = self.mode.effects[place][block.start - tier.span.start : block.stop - tier.span.start]
            modes.append(effects[:, tier.codes[term.grouping.examples]].T @ whitening)
        constant = responses.density.constants(responses.outcome) @ responses.weights
        return RandomEffects(
            covariances=structure.covariances(structure.factor(self.entries)),
            modes=modes,
            method="quadrature" if self.nodes else "Laplace",
            log_likelihood=float(constant - self.optimum.value[0]),
            dispersion=float(self.phi**2) if responses.density.extras else None,
            points=self.nodes,
            factor_slopes=np.hstack(
                [
                    whitening.T @ self.link.units[:, block]
                    for block, whitening in zip(structure.blocks, structure.whitenings, strict=True)
                ]
            ),
        )

    # Errors

    @property
    def information(self) -> Array:
        return np.asarray(self._embedding @ self.optimum.hessian[0] @ self._embedding.T)

    @cached_property
    def covariance(self) -> Array:
        """The inverse of the observed information. On the boundary it may be flat along a turn of Λ, which is held."""
        hessian = self.optimum.hessian[0]
        scale = np.sqrt(np.maximum(np.diag(hessian), 1e-3))
        sizes, directions = np.linalg.eigh(hessian / np.outer(scale, scale))
        kept = sizes > (1e-6 if self.structure.size > 1 and not self.entries.all() else 1e-13)
        root = self._embedding @ (directions[:, kept] / scale[:, None]) / np.sqrt(sizes[kept])
        return np.asarray(root @ root.T)

    def influence(self) -> Array:
        raise NotImplementedError("The rows of a group act together, and the errors of a mixed model are its own.")

    @cached_property
    def sandwich(self) -> Array:
        """The covariance, with A (Σ s s') A in place of A, the coefficients' covariance given the other parameters.

        s is a resampled group's score at the modes of its effects, less the groups' mean. Few groups can by chance
        agree on a slope within them, and their resamples then spread far less than its estimate does.
        """
        groups, responses = self.structure.outermost, self.responses
        if groups is None:
            return self.covariance
        width = len(responses.columns)
        eta = self.optimum.theta[0, :width] @ responses.columns + responses.offset
        eta += self.structure.effects(self.mode.effects)
        slopes = responses.weights * responses.density.expand(eta, responses.outcome, self.phi)[1]
        scores = np.array([np.bincount(groups, slopes * column) for column in responses.columns])
        given = np.linalg.pinv(self.optimum.hessian[0, :width, :width], hermitian=True)
        moves = given @ (scores - scores.mean(axis=1, keepdims=True))
        embedding = self._embedding[:, :width]
        return np.asarray(self.covariance + embedding @ (moves @ moves.T - given) @ embedding.T)

    @cached_property
    def correction(self) -> FewGroupErrors:
        responses = self.responses
        weights = np.maximum(responses.weights * self.conditional_moments[2], 1e-100)
        spare = max(responses.weights.sum() - self.parameters, 1) if self.phi else np.inf
        few = FewGroups.of(self.structure, self.entries, responses.columns, weights, spare)
        most = max(float(responses.weights.sum()) - len(responses.columns), 1)
        return FewGroupErrors(covariance=self.covariance, few=few, informed=self.informed, most=most)

    def wald_test(self, tested: Array) -> Significance:
        statistic = quadratic_form(tested @ self.values, tested @ self.covariance @ tested.T)
        return significance(statistic, len(tested), self.correction.joint_degrees(tested))

    # Predictions

    @cached_property
    def _random_columns(self) -> Array:
        return np.vstack([tier.columns for tier in self.structure.tiers])

    @cached_property
    def link(self) -> IntegratedLink:
        columns = self._random_columns
        return IntegratedLink(
            within=self.family.link,
            density=self.responses.density,
            units=self.structure.factor(np.eye(self.structure.size)),
            constants=np.where(np.ptp(columns, axis=1) < ROUNDING, columns[:, 0], np.nan),
        )

    @cached_property
    def _slopes(self) -> tuple[Array, Array]:
        """Of the random columns that differ between rows: their working coefficients, and what those leave."""
        columns, fixed = self._random_columns[np.isnan(self.link.constants)], self.basis.matrix.columns
        if not len(columns):
            return np.zeros((0, len(fixed))), columns
        held = [(column - column.mean()) / column.std() for column, _ in unexplained_slopes(self.design)]
        regressors = np.vstack([fixed, *held, *[np.ones(fixed.shape[1])] * (not self.design.encoding.intercept)])
        loadings = np.linalg.lstsq(regressors.T, columns.T, rcond=None)[0].T[:, : len(fixed)]
        return loadings, columns - loadings @ fixed

    def resampled_averages(self, moves: Sequence[ColumnMoves]) -> IntegratedAverages:
        return IntegratedAverages(self.basis, 1, self.design.offset, self.link, moves, *self._slopes)

    @cached_property
    def surfaces(self) -> Sequence[Surface]:
        eta, beta = self.resampled_averages([]).predictors(self.values[None])
        surface = Surface(
            design=self.design,
            basis=self.basis,
            link=self.link,
            beta=beta[0],
            eta=eta[0],
            weights=self.weights,
            quantities=self.names,
            differentiable=True,
            known_vectors=len(self._slopes[0]),
        )
        return [surface]

    @property
    def expected(self) -> Array:
        return self.link.mean(self.surfaces[0].eta[None])[0]
