"""Average predictions and average derivatives over rows, with their gradients for the delta method."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from statreport.crosscheck.answer import Answer, Smooth
from statreport.crosscheck.blocks import BLOCK_CELLS, FEWEST_ROWS, Block
from statreport.crosscheck.claim import Array
from statreport.crosscheck.peers.peer import LogBaselineHazard, NoAnswerError

STEP = 1e-4
"""The step of a central difference in the linear predictor."""
RELATIVE_STEP = 1e-4
KINK = 0.01
"""Where a column's slopes on the two sides of a value differ by this share of its largest, it has no derivative."""


@dataclass(frozen=True)
class Averager:
    answer: Answer
    baseline: LogBaselineHazard | None = None
    """What a risk by a time adds to the linear predictor."""

    @classmethod
    def of(cls, answer: Answer, time: float | None) -> Self:
        if time is None:
            return cls(answer)
        likelihood = answer.likelihood
        rows, block = np.arange(len(likelihood.observations.weights)), likelihood.whole
        if block is None or len(block.rows) < len(rows):
            block = likelihood.working(Block.of(likelihood.observations, rows))
        return cls(answer, likelihood.peer.baseline(block, answer.point, time))

    def average(self, rows: Array, shares: Array, read: Callable[[Array], Array]) -> Smooth:
        """Σ share m(η), for each row's prediction m. `read` gives some rows' raw columns x, (rows, columns)."""
        return self._summed(rows, shares, lambda some: (self.answer.likelihood.coordinates.columns(read(some)), None))

    def moved(self, rows: Array, shares: Array, read: Callable[[Array], tuple[Array, Array]]) -> Smooth:
        """Σ share m(η + d'β), where `read` gives x and a change d to it."""
        return self._summed(rows, shares, lambda some: (np.add(*self._working(*read(some))), None))

    def differentiated(self, rows: Array, shares: Array, read: Callable[[Array], tuple[Array, Array]]) -> Smooth:
        """Σ share m'(η) d'β, where `read` gives x and its derivative d. The gradient takes m'' by differences."""
        return self._summed(rows, shares, lambda some: self._working(*read(some)))

    def _working(self, columns: Array, changes: Array) -> tuple[Array, Array]:
        coordinates = self.answer.likelihood.coordinates
        return coordinates.columns(columns), coordinates.directions(changes)

    def _summed(self, rows: Array, shares: Array, read: Callable[[Array], tuple[Array, Array | None]]) -> Smooth:
        length = max(FEWEST_ROWS, BLOCK_CELLS // len(self.answer.point))
        spans = (slice(start, start + length) for start in range(0, len(rows), length))
        parts = [self._of_block(rows[span], shares[span], *read(rows[span])) for span in spans]
        return Smooth(np.sum([part.value for part in parts], axis=0), np.sum([part.gradient for part in parts], axis=0))

    def _of_block(self, rows: Array, shares: Array, working: Array, moves: Array | None) -> Smooth:
        likelihood = self.answer.likelihood
        beta = likelihood.coordinates.vectors(self.answer.point)
        extras = self.answer.point[beta.size :]
        eta = np.vstack([beta @ working.T, np.repeat(extras[:, None], len(rows), axis=1)])
        if likelihood.observations.offset is not None:
            eta[: likelihood.peer.offset_vectors] += likelihood.observations.offset[rows]
        if self.baseline:
            eta[0] += self.baseline.logs[self.baseline.strata[rows]]
        means, by_eta = likelihood.peer.means(eta)
        direct = np.zeros(1)
        if moves is not None:
            heading = np.zeros(eta.shape)
            heading[: len(beta)] = beta @ moves.T
            means = (by_eta * heading).sum(axis=1)
            direct = (by_eta[:, : len(beta)] * shares) @ moves
            step = STEP / np.maximum(np.abs(heading).max(axis=0), 1e-100)
            above, below = (likelihood.peer.means(eta + side * step * heading)[1] for side in (1, -1))
            by_eta = (above - below) / (2 * step)
        weighted = by_eta * shares
        by_coefficients = (weighted[:, : len(beta)] @ working + direct).reshape(len(means), -1)
        gradient = np.hstack([by_coefficients, weighted[:, len(beta) :].sum(axis=2)])
        if self.baseline:
            by_logs = np.bincount(self.baseline.strata[rows], weighted[0, 0], len(self.baseline.logs))
            gradient = np.append(gradient + by_logs @ self.baseline.slopes, by_logs * self.baseline.errors)[None]
        return Smooth(means @ shares, gradient)


def column_slopes(
    read: Callable[[Array, Array], Array], rows: Array, values: Array, spread: float
) -> tuple[Array, Array]:
    """The columns that `read` makes of these rows and values, and their derivatives by the values."""
    step = RELATIVE_STEP * np.where(values == 0, spread / 100, np.minimum(np.abs(values), spread))
    columns = read(rows, values)
    left, right = (
        (read(rows, moved) - columns) / (moved - values)[:, None] for moved in (values - step, values + step)
    )
    slopes = (left + right) / 2
    if not (np.abs(left - right) <= KINK * np.abs(slopes).max(axis=0)).all():
        raise NoAnswerError("the prediction has no derivative in some row")
    return columns, slopes
