"""A peer's likelihood of all the rows, summed over blocks, in working coordinates."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from statreport.crosscheck.blocks import Block, read_blocks
from statreport.crosscheck.claim import Array, Observations
from statreport.crosscheck.coordinates import Coordinates
from statreport.crosscheck.peers.peer import Peer, Yardsticks

MOST_CELLS = 1_500_000
"""Rows times parameters that are held at once, and so can be given to statsmodels to refit."""
MOST_AT_ONCE = 16
ROUNDING = 32 * np.finfo(float).eps


@dataclass(frozen=True)
class Likelihood:
    peer: Peer
    observations: Observations
    coordinates: Coordinates

    def reweighted(self, weights: Array) -> Self:
        return replace(self, observations=replace(self.observations, weights=weights))

    @cached_property
    def total(self) -> float:
        return float(self.observations.weights.sum())

    @cached_property
    def yardsticks(self) -> Yardsticks:
        rows = self.observations.weights > 0
        return self.peer.yardsticks(self.observations.outcome[rows], self.observations.weights[rows])

    @cached_property
    def whole(self) -> Block | None:
        """All the rows, if they are few enough."""
        rows = np.flatnonzero(self.observations.weights)
        if len(rows) * self.coordinates.model.size > MOST_CELLS:
            return None
        return self.working(Block.of(self.observations, rows))

    def unweighted(self, most_cells: int) -> Block | None:
        """All the rows, repeated as their weights say, if those are whole numbers and small enough."""
        if self.whole is None or self.whole.copies is not None or (self.whole.weights % 1).any():
            return None
        return self.whole.repeated() if self.total * self.coordinates.model.size <= most_cells else None

    def blocks(self) -> Iterable[Block]:
        if self.whole:
            return [self.whole]
        return map(self.working, read_blocks(self.observations, self.coordinates.model.size))

    def working(self, block: Block) -> Block:
        coordinates, model = self.coordinates, self.coordinates.model
        held = None
        if model.held:  # at one length, since a column's unit would otherwise decide which of them count as zero
            held = coordinates.functionals(np.eye(model.size)[list(model.held)])
            held = held / np.linalg.norm(held, axis=1, keepdims=True)
        return replace(block, columns=coordinates.columns(block.columns), held=held)

    def at_each(self, points: Array) -> tuple[Array, Array]:
        """The value and the score at each row of `points`, in one pass."""
        values = np.zeros(len(points))
        scores = np.zeros(points.shape)
        for block in self.blocks():
            for start in range(0, len(points), MOST_AT_ONCE):
                some = slice(start, start + MOST_AT_ONCE)
                value, score = self.peer.evaluate(block, points[some])
                values[some] += value
                scores[some] += score
        return values, scores

    def at(self, point: Array) -> "Expansion":
        value = 0.0
        score = np.zeros(len(point))
        information = np.zeros((len(point), len(point)))
        for block in self.blocks():
            values, scores = self.peer.evaluate(block, point[None])
            value += float(values[0])
            score += scores[0]
            information += self.peer.information(block, point)
        return Expansion(point=point, value=value, score=score, information=information)

    def rounding(self, terms: float) -> float:
        """What is noise in a linear predictor whose terms are so large. An exact fit has no other scale."""
        return float(ROUNDING * (terms + self.yardsticks.magnitude) + 1e-9 * self.yardsticks.predictor)


@dataclass(frozen=True, kw_only=True)
class Expansion:
    """The likelihood to second order about a point."""

    point: Array
    value: float
    score: Array
    information: Array
