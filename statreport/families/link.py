"""From linear predictors to what a model predicts."""

from abc import ABC, abstractmethod

import numpy as np
from scipy import special

from statreport.core.arrays import Array


class Link(ABC):
    """`eta` is as `Objective.predictor` gives it. A model predicts one quantity, or one for each class."""

    @property
    @abstractmethod
    def bounds(self) -> tuple[float, float]:
        """The least and the greatest that a prediction can be."""

    @property
    def curved(self) -> bool:
        """Whether average predictions along a number say more than its coefficient does."""
        return bool(np.isfinite(self.bounds).any())

    @abstractmethod
    def mean(self, eta: Array) -> Array:
        """(members, quantities, rows). May overwrite `eta`."""

    @abstractmethod
    def unbounded(self, eta: Array) -> tuple[Array, Array]:
        """For one member, its predictions on a scale without bounds, where intervals are made, and their slopes."""

    @abstractmethod
    def bounded(self, values: Array) -> Array:
        """Predictions, from their values on that scale."""

    def offsets(self, offset: Array | None) -> Array | None:
        """What the offset adds to the linear predictors: (rows,), or (vectors, rows) if they differ in that."""
        return offset

    def shares(self, weights: Array, offset: Array | None) -> Array:
        """What each row's prediction counts for in a standardised one, along the last axis."""
        return weights / weights.sum(axis=-1, keepdims=True)

    def average(self, eta: Array, shares: Array) -> Array:
        """(members, quantities): the mean over rows with `shares` of the shape (members, rows, 1)."""
        return (self.mean(eta) @ shares)[..., 0]

    def shifted_averages(self, eta: Array, shifts: Array, shares: Array) -> Array:
        """(members, shifts, quantities). A shift, (members, shifts, vectors + extras), moves every row alike."""
        return np.stack([self.average(eta + shift[..., None], shares) for shift in shifts.transpose(1, 0, 2)], axis=1)

    @abstractmethod
    def summed_slopes(self, eta: Array, shares: Array, columns: Array) -> tuple[Array, Array]:
        """The derivatives of the means' sum over rows, weighted by `shares`.

        By the coefficients of `columns`, (members, quantities, vectors, columns); and (members, quantities, extras).
        """

    def limits(self, value: Array, margin: Array) -> tuple[Array, Array]:
        """The limits of an average prediction, made on the logit or log scale if that keeps them within bounds."""
        if self.bounds == (0, 1):
            relative = margin / (value * (1 - value))
            return special.expit(special.logit(value) - relative), special.expit(special.logit(value) + relative)
        if self.bounds[0] == 0:
            return value * np.exp(-margin / value), value * np.exp(margin / value)
        return value - margin, value + margin


class MonotoneLink(Link):
    """One quantity, which rises with one linear predictor."""

    @abstractmethod
    def density(self, eta: Array) -> Array:
        """The derivative of `bounded`."""

    def mean(self, eta: Array) -> Array:
        return self.bounded(eta[:, :1])

    def summed_slopes(self, eta: Array, shares: Array, columns: Array) -> tuple[Array, Array]:
        by_coefficients = (self.density(eta[:, 0]) * shares) @ columns.T
        return by_coefficients[:, None, None], np.zeros((len(eta), 1, eta.shape[1] - 1))

    def unbounded(self, eta: Array) -> tuple[Array, Array]:
        return eta[:1], np.broadcast_to(np.eye(1, len(eta))[..., None], (1, *eta.shape))
