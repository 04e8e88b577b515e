"""What only a single cluster informs."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from statreport.core.arrays import Array, spans

ROUNDING = 1e-9


@dataclass(frozen=True)
class Nesting:
    """The directions of the coefficients that only one cluster informs, such as that of its own dummy.

    The fit makes that cluster's score zero along them, so cluster errors see none of their uncertainty.
    """

    whitener: Array
    """(working columns, rank): to coordinates in which the weighted columns are orthonormal."""
    axes: Array
    """(directions, rank), orthonormal."""
    owners: int
    """How many clusters have such a direction."""

    @classmethod
    def find(cls, columns: Array, weights: Array, clusters: Array, gram: Array | None = None) -> Self | None:
        """They are the right singular vectors of a cluster's whitened rows whose singular value is 1.

        If these are only some of the clusters, `gram` is the weighted cross-product of all.
        """
        tiles = list(spans(len(weights), 4096))
        if gram is None:
            gram = np.zeros((len(columns), len(columns)))
            for rows in tiles:
                gram += (columns[:, rows] * weights[rows]) @ columns[:, rows].T
        values, vectors = np.linalg.eigh(gram)
        kept = values > 1e-12 * values.max(initial=0)
        whitener = vectors[:, kept] / np.sqrt(values[kept])
        leverage = weights * np.concatenate([((whitener.T @ columns[:, rows]) ** 2).sum(axis=0) for rows in tiles])
        nested = []
        for cluster in np.flatnonzero(np.bincount(clusters, leverage) > 1 - ROUNDING):
            members = np.flatnonzero(clusters == cluster)
            whitened = (columns[:, members] * np.sqrt(weights[members])).T @ whitener
            _, sizes, axes = np.linalg.svd(whitened, full_matrices=False)
            if sizes[0] > 1 - ROUNDING:
                nested.append(axes[sizes > 1 - ROUNDING])
        return cls(whitener, np.vstack(nested), len(nested)) if nested else None

    def __add__(self, other: "Nesting") -> "Nesting":
        """With those of further clusters."""
        return Nesting(self.whitener, np.vstack([self.axes, other.axes]), self.owners + other.owners)

    @property
    def directions(self) -> Array:
        """(directions, working columns)"""
        return self.axes @ self.whitener.T

    def shares(self, functionals: Array) -> Array:
        """The share of each functional's squared length, after whitening, that lies in those directions."""
        whitened = functionals.reshape(*functionals.shape[:-1], -1, len(self.whitener)) @ self.whitener
        whole = (whitened**2).sum(axis=(-2, -1))
        return ((whitened @ self.axes.T) ** 2).sum(axis=(-2, -1)) / np.where(whole > 0, whole, 1)


@dataclass(frozen=True)
class EitherNesting(Nesting):
    """With those of a second kind of cluster."""

    other: Nesting

    @property
    def directions(self) -> Array:
        return np.vstack([super().directions, self.other.directions])

    def shares(self, functionals: Array) -> Array:
        return np.asarray(np.maximum(super().shares(functionals), self.other.shares(functionals)))


def in_any(nestings: Iterable[Nesting | None]) -> Nesting | None:
    first, second, *_ = *filter(None, nestings), None, None
    return EitherNesting(first.whitener, first.axes, first.owners, second) if first and second else first
