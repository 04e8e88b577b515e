"""Anderson and Rubin's test, which holds however weak the instruments are, and the values that it does not reject.

Π has the q instruments' coefficients in the regressions of the outcome and of p instrumented columns. With a = (1, -β),
Π a are those of y - X β, and V(a) = Σ a_i a_j V_ij is their covariance. Under β the statistic

    W(a) = (Π a)' V(a)⁻¹ Π a

is χ² on q degrees of freedom. A hypothesis that fixes only r combinations of β takes the least W that it allows, on
q - p + r degrees of freedom.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from statreport.core.arrays import Array

ANGLES = 241
CUTS = 24
REFINEMENTS = 6
MOST_STEPS = 40
Pieces = list[tuple[float, float]]


def null_space(rows: Array) -> Array:
    """Orthonormal columns at right angles to some independent rows; or to each of a stack of them."""
    return np.asarray(np.linalg.svd(rows)[2][..., rows.shape[-2] :, :].swapaxes(-1, -2))


@dataclass(frozen=True)
class InstrumentMoments:
    slopes: Array
    """Π, (q, 1 + p), of variables that are about 1 in size."""
    blocks: Array
    """V_ij, (1 + p, 1 + p, q, q), symmetric in both pairs."""

    @cached_property
    def _ridge(self) -> Array:
        """Instruments may predict some rows exactly, which leaves no variance in their direction."""
        count = len(self.slopes)
        return np.eye(count) * max(1e-15 * float(np.einsum("iikk", self.blocks)), 1e-30)

    def _expanded(self, points: Array) -> tuple[Array, Array, Array]:
        """W at each row a; its gradient over two; and Gauss and Newton's approximation to its Hessian over two."""
        partial = np.tensordot(points, self.blocks, 1)
        inverse = np.linalg.inv(np.einsum("nj,njkl->nkl", points, partial) + self._ridge)
        moments = points @ self.slopes.T
        solved = np.einsum("nkl,nl->nk", inverse, moments)
        purged = self.slopes.T - np.einsum("njkl,nl->njk", partial, solved)
        gradient = np.einsum("njk,nk->nj", purged, solved)
        return (moments * solved).sum(axis=1), gradient, purged @ inverse @ purged.swapaxes(1, 2)

    def least(self, restrictions: Array) -> Array:
        """The least W(a) with R a = 0, for each R of a stack. It starts from the solution under equal variances."""
        spaces = null_space(restrictions)
        if spaces.shape[2] == 1:
            return self._expanded(spaces[..., 0])[0]
        across = spaces.swapaxes(1, 2)
        metric = np.linalg.inv(np.einsum("iikl->kl", self.blocks) + self._ridge)
        noise = np.einsum("ijkl,kl->ij", self.blocks, metric) + 1e-12 * np.eye(len(self.blocks))
        root = np.linalg.inv(np.linalg.cholesky(across @ noise @ spaces))
        spaces = spaces @ root.swapaxes(1, 2)
        across = spaces.swapaxes(1, 2)
        place = np.linalg.eigh(across @ self.slopes.T @ metric @ self.slopes @ spaces)[1][..., :1]
        value, gradient, hessian = self._expanded((spaces @ place)[..., 0])
        lengths = np.ones(len(value))
        for _ in range(MOST_STEPS):
            curvature, pull = across @ hessian @ spaces, across @ gradient[..., None]
            size = np.trace(curvature, axis1=1, axis2=2)[:, None, None] + 1e-30
            # W does not change along a itself.
            curvature += size * (place @ place.swapaxes(1, 2) + 1e-12 * np.eye(place.shape[1]))
            step = np.linalg.solve(curvature, pull) * lengths[:, None, None]
            if ((step * pull).sum(axis=(1, 2)) < 1e-8 * (1 + value) ** 2).all():
                break
            tried = (place - step) / np.linalg.norm(place - step, axis=1, keepdims=True)
            found = (tried, *self._expanded((spaces @ tried)[..., 0]))
            better = found[1] < value
            for kept, new in zip((place, value, gradient, hessian), found, strict=True):
                kept[better] = new[better]
            lengths = np.where(better, np.minimum(2 * lengths, 1), lengths / 4)
        return value

    def accepted(self, contrast: Array, centre: float, spread: float, critical: float) -> Pieces:
        """The values τ of c'β with W ≤ `critical`. As τ = centre + spread tan φ, the whole line is searched."""

        def inside(angles: Array) -> Array:
            cosines, sines = np.cos(angles).reshape(-1, 1), np.sin(angles).reshape(-1, 1)
            rows = np.hstack([centre * cosines + spread * sines, cosines * contrast])
            return (self.least(rows[:, None]) <= critical).reshape(angles.shape)

        angles = np.linspace(-np.pi / 2, np.pi / 2, ANGLES)
        within = inside(angles)
        changes = np.flatnonzero(np.diff(within))
        starts, width = angles[changes], np.pi / (ANGLES - 1)
        for _ in range(REFINEMENTS if len(changes) else 0):
            width /= CUTS
            alike = inside(starts[:, None] + width * np.arange(1, CUTS)) == within[changes, None]
            starts = starts + width * np.cumprod(alike, axis=1).sum(axis=1)
        ends = [*[-np.inf] * int(within[0]), *(centre + spread * np.tan(starts + width / 2)).tolist(), np.inf]
        return list(zip(ends[::2], ends[1::2], strict=False))
