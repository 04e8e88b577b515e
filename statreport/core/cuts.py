"""The cuts between ordered classes: the first is zero, and the others are a model's extra parameters."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from statreport.core.arrays import Array

NARROW = 1e-9
WIDE = 20.0


@dataclass(frozen=True, kw_only=True)
class Cuts:
    """Which cuts bound each class, for each member of a batch.

    A weighting that lacks a class is fitted as a model of the classes that it has, whose neighbours share a cut. The
    cuts left over play no part in that likelihood. They are held where the missing class has next to no probability.
    """

    counts: Array
    """(members, classes)"""
    lower: Array
    """(members, classes, extras): the cut below each class, as multipliers of the extras."""
    upper: Array
    has_lower: Array
    """(members, classes)"""
    has_upper: Array

    @classmethod
    def of(cls, counts: Array) -> Self:
        classes = np.arange(counts.shape[1])
        present = counts > 0
        reached = np.maximum.accumulate(np.where(present, classes, -1), axis=1)
        previous = np.hstack([np.full((len(counts), 1), -1), reached[:, :-1]])
        has_lower = present & (previous >= 0)
        has_upper = present & (classes < reached[:, -1:])
        cuts = _cut_above(len(classes))
        return cls(
            counts=counts,
            lower=cuts[previous] * has_lower[..., None],
            upper=cuts * has_upper[..., None],
            has_lower=has_lower,
            has_upper=has_upper,
        )

    @property
    def enclosed(self) -> Array:
        """(members, middle classes): those with cases, and with cases on either side."""
        return (self.has_lower & self.has_upper)[:, 1:-1]

    @property
    def widths(self) -> Array:
        """(members, middle classes, extras): each class's upper less its lower cut, as multipliers of the extras."""
        adjacent = np.diff(_cut_above(self.counts.shape[1])[:-1], axis=0)
        return np.where(self.enclosed[..., None], (self.upper - self.lower)[:, 1:-1], adjacent)

    def bounds(self, extras: Array) -> tuple[Array, Array]:
        """Each class's lower and upper cut, (members, classes)."""
        lower = (self.lower @ extras[:, :, None])[..., 0]
        upper = (self.upper @ extras[:, :, None])[..., 0]
        return np.where(self.has_lower, lower, -np.inf), np.where(self.has_upper, upper, np.inf)

    def width_loss(self, extras: Array) -> tuple[Array, Array, Array]:
        """What each middle class's width adds to the loss, and its first and second derivatives.

        That is -log(1 - exp(-width)) for each case. No optimum has a width below log(1 + the class's share), so below
        half that share a parabola takes over, and a solver that crosses two cuts still finds its way back.
        """
        width = (self.widths @ extras[:, :, None])[..., 0]
        totals = self.counts.sum(axis=1, keepdims=True)
        counts = self.counts[:, 1:-1]
        knee = np.maximum(width, np.maximum(counts / np.maximum(2 * totals, 1e-300), 1e-30))
        short = width - knee
        inside = -np.expm1(-knee)
        pull = np.exp(-knee) / inside
        bend = pull / inside
        loss = (-np.log(inside) - pull * short + bend * short**2 / 2, bend * short - pull, bend)
        astray = width - np.where(counts > 0, WIDE, NARROW)
        held = (astray**2 / 2, astray, 1.0)
        value, slope, curvature = (
            np.where(self.enclosed, counts * fitted, totals * fixed) for fitted, fixed in zip(loss, held, strict=True)
        )
        return value, slope, curvature


def _cut_above(classes: int) -> Array:
    return np.eye(classes, classes - 2, -1)
