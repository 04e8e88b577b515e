"""Well-scaled columns for statsmodels, which loses digits on raw ones, and the maps between their parameters."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import linalg

from statreport.crosscheck.blocks import read_blocks
from statreport.crosscheck.claim import Array, Claim, StatedModel


def column_moments(claim: Claim) -> tuple[Array, Array]:
    """Each raw column's weighted mean and population standard deviation."""
    observations = claim.observations
    origin = observations.read_columns(np.flatnonzero(observations.weights)[:1])[0]
    sums = np.zeros(len(origin))
    squares = np.zeros(len(origin))
    for block in read_blocks(observations, claim.model.size):
        shifted = block.columns - origin
        sums += block.weights @ shifted
        squares += block.weights @ shifted**2
    total = observations.weights.sum()
    return origin + sums / total, np.sqrt(np.maximum(squares / total - (sums / total) ** 2, 0))


@dataclass(frozen=True, kw_only=True)
class Coordinates:
    """Working columns are `(raw - centre) / scale @ rotation`. A centre needs an intercept, which takes it up."""

    model: StatedModel
    centre: Array
    scale: Array
    rotation: Array | None = None
    """Upper triangular."""

    @classmethod
    def orthonormal(cls, claim: Claim) -> Self:
        """Uncorrelated columns, each with a mean square of one."""
        model = claim.model
        mean, deviation = column_moments(claim)
        centre = np.zeros(model.columns)
        if model.intercept:
            centre[1:] = mean[1:]
        scale = np.hypot(deviation, mean - centre)
        total = claim.observations.weights.sum()
        triangle = np.zeros((0, model.columns))
        for block in read_blocks(claim.observations, model.size):
            scaled = (block.columns - centre) / scale * np.sqrt(block.weights / total)[:, None]
            triangle = np.asarray(np.linalg.qr(np.vstack([triangle, scaled]), mode="r"))
        rotation = linalg.solve_triangular(triangle, np.eye(model.columns))
        return cls(model=model, centre=centre, scale=scale, rotation=rotation)

    @property
    def condition(self) -> float:
        """About how much the rotation magnifies rounding."""
        return 1.0 if self.rotation is None else float(np.linalg.norm(self.rotation))

    def columns(self, raw: Array) -> Array:
        scaled = (raw - self.centre) / self.scale
        return scaled if self.rotation is None else scaled @ self.rotation

    def directions(self, raw: Array) -> Array:
        """How the working columns change when the raw ones change by so much."""
        return raw / self.scale if self.rotation is None else raw / self.scale @ self.rotation

    def vectors(self, parameters: Array) -> Array:
        """A view of the coefficients, (vectors, columns), without the extra parameters."""
        return parameters[: self.model.vectors * self.model.columns].reshape(self.model.vectors, -1)

    def to_working(self, raw: Array) -> Array:
        working = raw.copy()
        for vector in self.vectors(working):
            vector[0] += vector @ self.centre
            vector *= self.scale
            if self.rotation is not None:
                vector[:] = linalg.solve_triangular(self.rotation, vector, check_finite=False)
        return working

    def to_raw(self, working: Array) -> Array:
        raw = working.copy()
        for vector in self.vectors(raw):
            if self.rotation is not None:
                vector[:] = self.rotation @ vector
            vector /= self.scale
            vector[0] -= vector @ self.centre
        return raw

    def functionals(self, contrasts: Array) -> Array:
        """`functionals(contrasts) @ working == contrasts @ to_raw(working)`"""
        functionals = contrasts.copy()
        width = self.model.columns
        for start in range(0, self.model.vectors * width, width):
            part = functionals[:, start : start + width]
            part[:] = (part - part[:, :1] * self.centre) / self.scale
            if self.rotation is not None:
                part[:] = part @ self.rotation
        return functionals
