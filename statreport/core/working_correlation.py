"""The working correlations R of generalised estimating equations, for a batch of members.

Each is fitted by least squares to the products of pairs of Pearson residuals in a cluster, over their mean square.
The rows stand cluster by cluster, in the order of their visits. Parameters are (members, count).
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from statreport.core.arrays import Array

SINGULAR = 1e-3
"""A working correlation needs its eigenvalues above this."""
LEAST_OF_A_SUM = 0.05
"""The same for that of a cluster's sum, under a negative correlation: its weight is the reciprocal."""
REPAIRED = 0.1
"""The least eigenvalue after a repair."""
LONGEST_LAG = 60
"""Pairs of visits further apart do not enter an autoregression's estimate, which keeps its cost linear."""


@dataclass(frozen=True, kw_only=True)
class CorrelationStructure(ABC):
    clusters: Array
    visits: Array
    occasions: int
    """The visits that there are. These rows may lack some."""
    cases: Array
    """How many alike rows of its cluster each stands for. Only an exchangeable one takes more than 1."""

    @abstractmethod
    def estimate(self, residuals: Array, weights: Array) -> Array:
        """From residuals with a mean square of one, and the weight of each row's cluster: (members, rows)."""

    @abstractmethod
    def usable(self, parameters: Array) -> Array:
        """The members whose R is safely positive definite in every cluster."""

    @abstractmethod
    def repaired(self, parameters: Array) -> Array:
        """Parameters that are not usable, moved towards independence until they are."""

    @abstractmethod
    def whiten(self, parameters: Array, values: Array) -> Array:
        """K v in each cluster, where K'K = R⁻¹. `values` is (members, columns, rows), and may be overwritten."""

    @abstractmethod
    def informed(self) -> Array:
        """The parameters that some pair of rows speaks of. The others are zero."""

    @cached_property
    def starts(self) -> Array:
        return np.flatnonzero(np.diff(self.clusters, prepend=-1))

    @cached_property
    def lengths(self) -> Array:
        return np.diff(self.starts, append=len(self.clusters))


class Exchangeable(CorrelationStructure):
    """One correlation α for all pairs. For n rows, R has the eigenvalues 1 - α and, for their sum, 1 + (n - 1) α."""

    @cached_property
    def sizes(self) -> Array:
        return np.add.reduceat(self.cases, self.starts).astype(float)

    def estimate(self, residuals: Array, weights: Array) -> Array:
        """The sum of a cluster's products is (Σ e)² - Σ e²."""
        sums, squares = (np.add.reduceat(self.cases * part, self.starts, axis=1) for part in (residuals, residuals**2))
        weights = weights[:, self.starts]
        pairs = weights @ (self.sizes * (self.sizes - 1))
        return (((sums**2 - squares) * weights).sum(axis=1) / np.where(pairs > 0, pairs, np.inf))[:, None]

    def usable(self, parameters: Array) -> Array:
        alpha = parameters[:, 0]
        return np.asarray((1 - alpha > SINGULAR) & (1 + (self.sizes.max() - 1) * alpha > LEAST_OF_A_SUM))

    def repaired(self, parameters: Array) -> Array:
        """A negative one becomes zero, since near its bound the largest cluster would outweigh all others."""
        return np.clip(parameters, 0, 1 - REPAIRED)

    def whiten(self, parameters: Array, values: Array) -> Array:
        kept = np.sqrt((1 - parameters) / (1 + (self.sizes - 1) * parameters))
        means = np.add.reduceat(values * self.cases, self.starts, axis=2) * ((1 - kept) / self.sizes)[:, None]
        values -= np.repeat(means, self.lengths, axis=2)
        values /= np.sqrt(1 - parameters)[..., None]
        return values

    def informed(self) -> Array:
        return np.array([self.sizes.max() > 1])


class ByVisit(CorrelationStructure):
    """The correlation of two rows follows from their visits, which put the pair in one of some classes."""

    @property
    @abstractmethod
    def classes(self) -> int: ...

    @abstractmethod
    def class_of(self, earlier: Array, later: Array) -> Array:
        """A pair whose class is `classes` or more is left out."""

    def _pairs(self) -> Iterator[tuple[Array, Array, Array]]:
        """Earlier rows, later rows and their classes, for one distance at a time."""
        earlier = np.arange(len(self.clusters))
        ends = np.repeat(self.starts + self.lengths, self.lengths)
        for distance in range(1, min(self.lengths.max(), LONGEST_LAG + 1)):
            earlier = earlier[earlier + distance < ends[earlier]]
            classes = self.class_of(self.visits[earlier], self.visits[earlier + distance])
            counted = earlier[classes < self.classes]
            yield counted, counted + distance, classes[classes < self.classes]

    def moments(self, residuals: Array, weights: Array) -> tuple[Array, Array]:
        """Each class's weighted sum of products, and its weight: (members, classes)."""
        sums, counts = np.zeros((2, len(residuals), self.classes))
        for earlier, later, classes in self._pairs():
            places = (classes + self.classes * np.arange(len(residuals))[:, None]).ravel()
            of_pairs = weights.take(earlier, axis=1)
            products = of_pairs * residuals.take(earlier, axis=1) * residuals.take(later, axis=1)
            sums += np.bincount(places, products.ravel(), sums.size).reshape(sums.shape)
            counts += np.bincount(places, of_pairs.ravel(), sums.size).reshape(sums.shape)
        return sums, counts

    def _seen(self) -> Array:
        ones = np.ones((1, len(self.clusters)))
        return np.asarray(self.moments(ones, ones)[1][0] > 0)


class Autoregressive(ByVisit):
    """Rows that are k visits apart have the correlation α^k."""

    @property
    def classes(self) -> int:
        return min(max(self.occasions - 1, 1), LONGEST_LAG)

    def class_of(self, earlier: Array, later: Array) -> Array:
        return later - earlier - 1

    def estimate(self, residuals: Array, weights: Array) -> Array:
        """Minimises Σ N_k α^2k - 2 S_k α^k over the lags k: on a grid, and then by Newton's method."""
        sums, counts = self.moments(residuals, weights)
        lags = np.arange(1, self.classes + 1)
        grid = np.linspace(1, -1, 201)
        powers = grid ** lags[:, None]
        losses = counts @ powers**2 - 2 * sums @ powers
        # Where all lags are even the sign is unknown, and the positive one is meant.
        best = grid[(losses + 1e-9 * counts.sum(axis=1, keepdims=True) * (grid < 0)).argmin(axis=1), None]
        alpha = best
        for _ in range(6):
            slopes, misfits = lags * alpha ** (lags - 1), counts * alpha**lags - sums
            bends = lags * (lags - 1) * alpha ** np.maximum(lags - 2, 0)
            curvature = (counts * slopes**2 + misfits * bends).sum(axis=1, keepdims=True)
            step = (misfits * slopes).sum(axis=1, keepdims=True) / np.where(curvature > 0, curvature, np.inf)
            alpha = np.clip(alpha - step, best - 0.01, best + 0.01)
        return np.asarray(alpha * counts.any(axis=1, keepdims=True))

    def usable(self, parameters: Array) -> Array:
        return np.asarray(1 - np.abs(parameters[:, 0]) > SINGULAR)

    def repaired(self, parameters: Array) -> Array:
        return np.clip(parameters, REPAIRED - 1, 1 - REPAIRED)

    def whiten(self, parameters: Array, values: Array) -> Array:
        """(v - ρ u) / √(1 - ρ²), where u is the row before and ρ their correlation."""
        gaps = np.where(np.diff(self.clusters) == 0, np.diff(self.visits), 0)
        powers = parameters ** np.arange(self.occasions)
        powers[:, 0] = 0
        near = powers.take(gaps, axis=1)[:, None]
        values[..., 1:] -= near * values[..., :-1]
        values[..., 1:] /= np.sqrt(1 - near**2)
        return values

    def informed(self) -> Array:
        return np.array([self._seen().any()])


class Unstructured(ByVisit):
    """A correlation for each pair of visits. The parameters are the upper triangle of the whole square, row by row."""

    @property
    def classes(self) -> int:
        return self.occasions**2

    def class_of(self, earlier: Array, later: Array) -> Array:
        return earlier * self.occasions + later

    @cached_property
    def _patterns(self) -> list[tuple[Array, Array]]:
        """Each set of two or more visits that occurs, and the rows of the clusters that have it: (clusters, visits)."""
        codes = np.add.reduceat(np.left_shift(1, self.visits.astype(np.int64)), self.starts)
        order = np.argsort(codes, kind="stable")
        alike = np.split(order, np.flatnonzero(np.diff(codes[order])) + 1)
        rows = (self.starts[some, None] + np.arange(self.lengths[some[0]]) for some in alike)
        return [(self.visits[some[0]], some) for some in rows if some.shape[1] > 1]

    def _of_pattern(self, parameters: Array, visits: Array) -> Array:
        upper = parameters[:, self.class_of(visits[:, None], visits)]
        return np.asarray(upper + upper.swapaxes(1, 2) + np.eye(len(visits)))

    def _least_eigenvalues(self, parameters: Array) -> Array:
        """A pattern's are no less than those of one that holds it."""
        patterns = [visits for visits, _ in self._patterns]
        needed = [visits for visits in patterns if len(visits) == self.occasions] or patterns
        least = [np.linalg.eigvalsh(self._of_pattern(parameters, visits))[:, 0] for visits in needed]
        return np.asarray(np.min([np.ones(len(parameters)), *least], axis=0))

    def estimate(self, residuals: Array, weights: Array) -> Array:
        sums, counts = self.moments(residuals, weights)
        return np.asarray(sums / np.where(counts > 0, counts, np.inf))

    def usable(self, parameters: Array) -> Array:
        return self._least_eigenvalues(parameters) > SINGULAR

    def repaired(self, parameters: Array) -> Array:
        """All are scaled by one factor."""
        least = np.minimum(self._least_eigenvalues(parameters), REPAIRED)
        return np.asarray(parameters * ((1 - REPAIRED) / (1 - least))[:, None])

    def whiten(self, parameters: Array, values: Array) -> Array:
        for visits, rows in self._patterns:
            inverse = np.linalg.inv(np.linalg.cholesky(self._of_pattern(parameters, visits)))
            gathered = values.take(rows.ravel(), axis=2).reshape(len(values), -1, len(visits))
            values[..., rows.ravel()] = (gathered @ inverse.swapaxes(1, 2)).reshape(*values.shape[:2], -1)
        return values

    def informed(self) -> Array:
        return self._seen()


STRUCTURES: dict[str, type[CorrelationStructure]] = {
    "exchangeable": Exchangeable,
    "ar1": Autoregressive,
    "unstructured": Unstructured,
}
