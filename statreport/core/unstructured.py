"""Restricted maximum likelihood where each person's visits have one unstructured covariance Σ.

With Σᵢ its block at a person's visits, W the block diagonal of their inverses and r the residuals of generalised least
squares, the deviance is Σ log|Σᵢ| + log|X'WX| + r'Wr + (n - p) log 2π. Newton's method minimises it over the entries
of Σ. People with one pattern of visits share Σᵢ, so it is inverted once for them all.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from statreport.core.arrays import Array

MOST_STEPS = 200
SETTLED = 1e-7
"""Newton's decrement: about the squared distance to the optimum, in standard errors. One more step squares it."""
SINGULAR = 1e-9
"""A visit that the others predict but for this share of its variance has none of its own."""


class UndeterminedCovarianceError(Exception):
    """The likelihood has no maximum, or is flat, in the variance that this visit has beyond the earlier ones."""

    def __init__(self, visit: int) -> None:
        super().__init__(visit)
        self.visit = visit


@dataclass(frozen=True)
class VisitPatterns:
    """The people, sorted by the visits at which they were seen."""

    seen: Array
    """(patterns, visits)"""
    counts: Array
    """The people who have each pattern."""
    records: Array
    """(people, visits, the columns and then the outcome), with zeros at a visit that was missed."""
    pattern: Array
    """Of each record."""

    @classmethod
    def of(cls, values: Array, person: Array, visit: Array, weights: Array) -> Self:
        """`values` is (the columns and then the outcome, rows). A weight counts copies of the row's person.

        Only a pattern's sums of products matter, so its many records are replaced by their QR factor.
        """
        people, visits = person.max() + 1, visit.max() + 1
        records, seen = np.zeros((people, visits, len(values))), np.zeros((people, visits), bool)
        copies = np.zeros(people)
        records[person, visit], seen[person, visit] = (values * np.sqrt(weights)).T, weights > 0
        np.maximum.at(copies, person, weights)
        drawn = np.flatnonzero(copies)
        _, first, pattern = np.unique(seen[drawn] @ 2 ** np.arange(visits), return_index=True, return_inverse=True)
        size = records[0].size
        blocks = [records[drawn[pattern == place]].reshape(-1, size) for place in range(len(first))]
        blocks = [np.asarray(np.linalg.qr(block, mode="r")) if len(block) > 2 * size else block for block in blocks]
        return cls(
            seen[drawn[first]],
            np.bincount(pattern, copies[drawn]),
            np.concatenate(blocks).reshape(-1, visits, len(values)),
            np.repeat(np.arange(len(blocks)), list(map(len, blocks))),
        )

    @cached_property
    def together(self) -> Array:
        """(visits, visits): the people who were seen at both."""
        return np.asarray((self.seen.T * self.counts) @ self.seen)

    @cached_property
    def entries(self) -> Array:
        """(parameters, visits²): the derivative of Σ by each parameter. Visits never seen together have none."""
        later, earlier = np.nonzero(np.tril(self.together))
        slopes = np.zeros((len(later), *self.together.shape))
        slopes[np.arange(len(later)), later, earlier] = slopes[np.arange(len(later)), earlier, later] = 1
        return slopes.reshape(len(later), -1)

    def summed(self, of_records: Array) -> Array:
        return np.add.reduceat(of_records, np.searchsorted(self.pattern, np.arange(len(self.counts))))


class RestrictedPoint:
    """The deviance at one Σ, and its derivatives. It raises LinAlgError unless every Σᵢ is positive definite."""

    def __init__(self, patterns: VisitPatterns, sigma: Array) -> None:
        self.patterns, self.sigma = patterns, sigma
        both = patterns.seen[:, :, None] & patterns.seen[:, None, :]
        blocks = np.where(both, sigma, np.eye(len(sigma)))
        roots = np.linalg.cholesky(blocks)
        pivots = np.diagonal(roots, axis1=1, axis2=2)
        self.own_shares = (pivots**2 / np.diagonal(blocks, axis1=1, axis2=2)).min(axis=0)
        """Of each visit's variance, the least that earlier visits leave unexplained."""
        self._halves = np.linalg.inv(roots) * both
        self._whitened = self._halves[patterns.pattern] @ patterns.records
        flat = self._whitened.reshape(-1, self._whitened.shape[-1])
        triangle = np.asarray(np.linalg.qr(flat, mode="r"))  # the visits' variances may be far apart
        factor = triangle[: flat.shape[1] - 1, :-1]
        self._root = np.linalg.inv(factor)
        self.covariance = self._root @ self._root.T
        """V = (X'WX)⁻¹"""
        self.coefficients = self._root @ triangle[: len(factor), -1]
        residuals = triangle[len(factor) :, -1]
        spare = patterns.together.trace() - len(factor)
        determinants = patterns.counts @ np.log(pivots).sum(axis=1) + np.log(np.abs(factor.diagonal())).sum()
        self.deviance = float(2 * determinants + residuals @ residuals + spare * np.log(2 * np.pi))

    @cached_property
    def _weighted(self) -> Array:
        """Each record's A = W X V^½, and then u = W r."""
        mixing = np.block([[self._root, -self.coefficients[:, None]], [np.zeros(len(self._root)), 1]])
        return np.asarray(self._halves.transpose(0, 2, 1)[self.patterns.pattern] @ (self._whitened @ mixing))

    @cached_property
    def _products(self) -> Array:
        """Σ [A u]' D [A u] for each parameter's D = ∂Σ. Its blocks are Q = Σ A'DA, c = Σ A'Du and Σ u'Du."""
        people, visits, width = self._weighted.shape
        flat = self._weighted.reshape(people, -1)
        products = (flat.T @ flat).reshape(visits, width, visits, width).transpose(0, 2, 1, 3)
        return np.asarray(self.patterns.entries @ products.reshape(visits**2, -1)).reshape(-1, width, width)

    @cached_property
    def derivatives(self) -> tuple[Array, Array, Array]:
        """The gradient tr(PD) - u'Du, the Hessian 2 u'DPEu - tr(PDPE), and its expectation tr(PDPE).

        P = W - AA', and D and E are the derivatives of Σ by two parameters.
        """
        patterns, entries = self.patterns, self.patterns.entries
        inverses = self._halves.transpose(0, 2, 1) @ self._halves
        columns, residuals = self._weighted[..., :-1], self._weighted[..., -1:]
        explained, scatter = (patterns.summed(part @ part.transpose(0, 2, 1)) for part in (columns, residuals))
        counted = patterns.counts[:, None, None] * inverses

        def traces(others: Array) -> Array:
            """Σ tr(B D W E) over the patterns, each with its own B."""
            crossed = np.tensordot(others, inverses, (0, 0)).transpose(0, 2, 1, 3)
            return np.asarray(entries @ crossed.reshape(entries.shape[1], -1) @ entries.T)

        squares, moves = self._products[:, :-1, :-1].reshape(len(entries), -1), self._products[:, :-1, -1]
        expected = traces(counted - 2 * explained) + squares @ squares.T
        gradient = entries @ (counted - explained - scatter).sum(axis=0).ravel()
        return gradient, 2 * (traces(scatter) - moves @ moves.T) - expected, expected

    @property
    def covariance_slopes(self) -> Array:
        """(parameters, coefficients, coefficients): ∂V = V X'W D W X V."""
        return np.asarray(self._root @ self._products[:, :-1, :-1] @ self._root.T)

    @property
    def spread(self) -> Array:
        """The covariance of Σ's parameters, by the observed information."""
        hessian = self.derivatives[1]
        scale = np.outer(hessian.diagonal(), hessian.diagonal()) ** -0.5
        return np.asarray(2 * scale * np.linalg.inv(hessian * scale))

    @cached_property
    def adjusted_covariance(self) -> Array:
        """Kenward and Roger's V + 2 V^½ Σ cov(θ)ᵢⱼ (A'DᵢWDⱼA - QᵢQⱼ) V^½', which allows for Σ being estimated."""
        spread, visits = self.spread, len(self.sigma)
        paired = (self.patterns.entries.T @ spread @ self.patterns.entries).reshape((visits,) * 4)
        between = np.tensordot(self._halves.transpose(0, 2, 1) @ self._halves, paired, ((1, 2), (1, 2)))
        columns, squares = self._weighted[..., :-1], self._products[:, :-1, :-1]
        crossed = np.tensordot(columns, between[self.patterns.pattern] @ columns, ((0, 1), (0, 1)))
        excess = crossed - (np.tensordot(spread, squares, 1) @ squares).sum(axis=0)
        return np.asarray(self.covariance + 2 * self._root @ excess @ self._root.T)

    def weighted_residuals(self, residuals: Array, person: Array, visit: Array) -> Array:
        """W r, by row."""
        shape = (person.max() + 1, len(self.sigma))
        padded, seen = np.zeros((*shape, 1)), np.zeros(shape, bool)
        padded[person, visit, 0], seen[person, visit] = residuals, True
        blocks = np.where(seen[:, :, None] & seen[:, None, :], self.sigma, np.eye(shape[1]))
        return np.asarray(np.linalg.solve(blocks, padded)[person, visit, 0])


def fit_unstructured(patterns: VisitPatterns, start: Array | None = None) -> RestrictedPoint:
    """Newton's method, with Fisher's scoring wherever the Hessian is not positive definite.

    The outcome should be the residuals of least squares, whose variances are where it starts by default.
    """
    if start is None:
        variances = (patterns.records[..., -1] ** 2).sum(axis=0) / np.maximum(patterns.together.diagonal(), 1)
        variances[patterns.together.diagonal() == 0] = variances.max()  # which nothing depends on
        if (variances <= 1e-20 * variances.max()).any():
            raise UndeterminedCovarianceError(int(variances.argmin()))
        start = np.diag(variances)
    point = RestrictedPoint(patterns, start)
    for _ in range(MOST_STEPS):
        gradient, hessian, expected = point.derivatives
        step = _solved(hessian, gradient)
        if step is not None and step @ gradient < SETTLED:
            return RestrictedPoint(patterns, point.sigma - (step @ patterns.entries).reshape(start.shape))
        scoring = _solved(expected, gradient)
        if scoring is None:
            break
        near = step is not None and step @ gradient < 1
        further = _descended(point, step if near and step is not None else scoring, gradient)
        if further is None:
            break
        point = further
        if _shares(point, start).min() < SINGULAR:
            break
    raise UndeterminedCovarianceError(_least_determined(point, start))


def _shares(point: RestrictedPoint, start: Array) -> Array:
    return np.asarray(point.own_shares * np.minimum(point.sigma.diagonal() / start.diagonal(), 1))


def _solved(matrix: Array, vector: Array) -> Array | None:
    """None unless the matrix is positive definite beyond rounding."""
    if matrix.diagonal().min() <= 0:
        return None
    scale = matrix.diagonal() ** -0.5
    try:
        root = np.linalg.cholesky(matrix * scale * scale[:, None])
    except np.linalg.LinAlgError:
        return None
    if root.diagonal().min() < 1e-7:
        return None
    return np.asarray(scale * np.linalg.solve(root.T, np.linalg.solve(root, scale * vector)))


def _descended(point: RestrictedPoint, step: Array, gradient: Array) -> RestrictedPoint | None:
    move = (step @ point.patterns.entries).reshape(point.sigma.shape)
    for length in 0.5 ** np.arange(30):
        try:
            trial = RestrictedPoint(point.patterns, point.sigma - length * move)
        except np.linalg.LinAlgError:
            continue
        if trial.deviance <= point.deviance - 1e-4 * length * (step @ gradient) + 1e-14 * abs(point.deviance):
            return trial
    return None


def _least_determined(point: RestrictedPoint, start: Array) -> int:
    """The visit that has lost its own variance; or else the one at which the fewest people were seen."""
    shares, people = _shares(point, start), point.patterns.together.diagonal()
    return int(shares.argmin() if shares.min() < 1e-3 else np.where(people > 0, people, np.inf).argmin())
