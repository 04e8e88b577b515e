"""A second implementation of the likelihood of a mixed model of events or counts, which statsmodels lacks.

It has values only: derivatives are differences, the effects' modes come from a sparse LU factorisation, and one scalar
effect is integrated by the trapezoid rule.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from statreport.crosscheck.claim import Array
from statreport.crosscheck.peers.peer import NoAnswerError
from statreport.crosscheck.peers.row_kernels import KERNELS, saturated_rows

STEP = 0.01
"""Of the differences by the linear predictor."""
NEGLIGIBLE = 22.0
"""The trapezoid rule ends where the log of the integrand has fallen by so much."""


@dataclass(frozen=True, kw_only=True)
class MixedRows:
    family: str
    columns: Array
    """Raw, (rows, columns)."""
    outcome: Array
    weights: Array
    offset: Array
    terms: Sequence[tuple[Array, Array]]
    """Each random term's group codes, and its raw columns, (effects, rows)."""
    by_laplace: bool


@dataclass(frozen=True)
class MixedPoint:
    coefficients: Array
    covariances: Sequence[Array]
    dispersion: float


class IntegratedLikelihood:
    """After the first point it keeps its grid, and starts from the last modes, so the next ones must be near."""

    def __init__(self, rows: MixedRows) -> None:
        self.rows = rows
        self.effects = np.zeros(sum((codes.max() + 1) * len(columns) for codes, columns in rows.terms))
        self.grid: Array | None = None

    def _kernels(self, eta: Array, alpha: float) -> Array:
        return KERNELS[self.rows.family](eta, self.rows.outcome, alpha)

    def _loadings(self, covariances: Sequence[Array]) -> sparse.csr_matrix:
        """(rows, effects), for independent effects with a variance of one."""
        blocks = []
        for (codes, columns), covariance in zip(self.rows.terms, covariances, strict=True):
            sizes = np.sqrt((columns**2).mean(axis=1))
            variances, axes = np.linalg.eigh(covariance * np.outer(sizes, sizes))
            for loading in (axes * np.sqrt(np.maximum(variances, 0))) @ axes.T @ (columns / sizes[:, None]):
                blocks.append(sparse.csr_matrix((loading, (np.arange(len(codes)), codes))))
        return sparse.hstack(blocks, format="csr")

    def _climb(self, fixed: Array, loadings: sparse.csr_matrix, alpha: float) -> tuple[float, Array]:
        """Moves `effects` to their mode. Gives the log of the integrand there, and the pivots of its curvature."""
        weights = self.rows.weights

        def height(effects: Array) -> float:
            return float(weights @ self._kernels(fixed + loadings @ effects, alpha) - effects @ effects / 2)

        for _ in range(200):
            eta = fixed + loadings @ self.effects
            far_below, below, at, above, far_above = (self._kernels(eta + k * STEP, alpha) for k in range(-2, 3))
            slopes = (8 * (above - below) - far_above + far_below) / (12 * STEP)
            bends = (30 * at - 16 * (above + below) + far_above + far_below) / (12 * STEP**2)
            curvature = loadings.T @ sparse.diags(weights * bends) @ loadings + sparse.identity(len(self.effects))
            factors = splu(curvature.tocsc(), "MMD_AT_PLUS_A", 0, options={"SymmetricMode": True})
            move = factors.solve(loadings.T @ (weights * slopes) - self.effects)
            here, length = height(self.effects), np.abs(loadings @ move).max()
            if length < 1e-10:
                return here, np.abs(factors.U.diagonal())[factors.perm_c]
            while length > 1e-3 and not height(self.effects + move) >= here:
                move, length = move / 2, length / 2
            self.effects = self.effects + move
        raise NoAnswerError("it did not find the modes of the random effects")

    def __call__(self, point: MixedPoint) -> float:
        rows, alpha = self.rows, point.dispersion
        fixed = rows.columns @ point.coefficients + rows.offset
        loadings = self._loadings(point.covariances)
        peak, pivots = self._climb(fixed, loadings, alpha)
        saturated = saturated_rows(rows.family, rows.outcome, rows.weights, alpha)
        if rows.by_laplace:
            return saturated + peak - float(np.log(pivots).sum()) / 2

        def heights(distance: Array) -> Array:
            effects = self.effects + distance
            kernels = self._kernels(fixed + loadings @ effects, alpha)
            return np.bincount(rows.terms[0][0], rows.weights * kernels) - effects**2 / 2

        top = heights(np.zeros(1))

        def integral(grid: Array) -> float:
            areas = (grid[1] - grid[0]) * sum(np.exp(heights(distance) - top) for distance in grid)
            return float((top + np.log(areas / np.sqrt(2 * np.pi))).sum())

        if self.grid is None:
            ends = np.outer([-5, 5], pivots**-0.5)
            for end in ends:
                while (short := heights(end) > top - NEGLIGIBLE).any():
                    end[short] *= 1.2
            coarse = np.inf
            for count in (16, 24, 36, 54, 81, 122, 183, 275, 412, 618):
                self.grid = np.linspace(ends[0], ends[1], count)
                if abs(coarse - (coarse := integral(self.grid))) < 1e-5:
                    break
        assert self.grid is not None
        return saturated + integral(self.grid)
