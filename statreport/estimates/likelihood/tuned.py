"""What cross-validation leaves: the loss at each strength of a penalty, and predictions for held-out cases."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from statreport.core.arrays import Array

INNER_FOLDS = 5


@dataclass(frozen=True)
class TuningCurve:
    alphas: Array
    loss: Array
    """Twice the loss of a held-out case."""
    error: Array
    path: Array
    """The full data's working coefficients, (alphas, outcomes x vectors, columns)."""

    @property
    def best(self) -> int:
        return first_minimum(self.loss)

    @property
    def cautious(self) -> int:
        """The strongest penalty within one standard error of the best."""
        return int(np.argmax(self.loss <= self.loss[self.best] + self.error[self.best]))


class HeldOut(NamedTuple):
    """One outcome's predictions for held-out cases. With frequency weights a row can be in several folds."""

    rows: Array
    weights: Array
    eta: Array
    """(vectors + extras, entries)"""
    separated: int
    folds: Array | None = None
    """Each entry's, once the folds are joined."""


def first_minimum(loss: Array) -> int:
    return int(np.argmax(loss <= loss.min() * (1 + 1e-9)))
