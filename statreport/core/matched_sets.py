"""Rows in matched sets, laid out so that sets of about one size are worked on together."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from statreport.core.arrays import Array, spans
from statreport.core.subsets import choose_one, choose_several

TILE = 1 << 16
LARGEST_TABLE = 1 << 22


class Shelf(NamedTuple):
    sets: Array
    rows: Array
    """(places, sets). A place that a set does not fill has the number after the last row's."""
    most: int
    """The most members that any of the sets chooses."""


class Conditioned(NamedTuple):
    losses: Array
    """(members, sets): minus the log of the chance of the observed cases, at unit weight."""
    chances: Array
    """(members, rows): each row's chance p of being among the `chosen`."""
    between: Array
    """The Hessian less Σ w p x x' over the rows."""


@dataclass(frozen=True, kw_only=True)
class MatchedSets:
    codes: Array
    """Each row's set, from 0 and without gaps."""
    events: Array
    copies: Array
    """How many members of its set each row stands for."""

    @classmethod
    def of(cls, labels: Array, events: Array, copies: Array) -> Self:
        codes = np.unique(labels, return_inverse=True)[1]
        return cls(codes=codes, events=events.astype(bool), copies=copies.astype(np.intp))

    def on_rows(self, rows: Array) -> Self:
        return self.of(self.codes[rows], self.events[rows], self.copies[rows])

    @cached_property
    def sizes(self) -> Array:
        return np.bincount(self.codes, self.copies).astype(np.intp)

    @cached_property
    def cases(self) -> Array:
        return np.bincount(self.codes, self.copies * self.events).astype(np.intp)

    @cached_property
    def counts(self) -> Array:
        """A set's likelihood is that of choosing its cases, or equally its controls: whichever are fewer."""
        return np.minimum(self.cases, self.sizes - self.cases)

    @cached_property
    def signs(self) -> Array:
        """For each row: 1 if its set chooses cases, and -1 if controls."""
        return np.where(self.counts == self.cases, 1, -1).astype(np.int8)[self.codes]

    @cached_property
    def chosen(self) -> Array:
        return self.events == (self.signs > 0)

    @property
    def informative(self) -> Array:
        """The sets with both a case and a control."""
        return self.counts > 0

    @cached_property
    def firsts(self) -> Array:
        """Each set's first row."""
        return np.unique(self.codes, return_index=True)[1]

    def weights(self, row_weights: Array) -> Array:
        """(members, sets), from weights that are each row's copies times its set's weight."""
        return row_weights[:, self.firsts] / self.copies[self.firsts]

    def within(self, column: Array) -> Array:
        """The column less its mean in each set; exactly zero where a set is constant, or has no information."""
        differences = np.subtract(column, column[self.firsts][self.codes], dtype=float) * self.informative[self.codes]
        return differences - (np.bincount(self.codes, differences * self.copies) / self.sizes)[self.codes]

    @cached_property
    def pairs(self) -> tuple[Array, Array]:
        """The rows of every case and control that share a set."""
        controls = np.flatnonzero(~self.events)
        controls = controls[np.argsort(self.codes[controls], kind="stable")]
        available = np.bincount(self.codes[controls], minlength=len(self.sizes))
        cases = np.flatnonzero(self.events)
        controls_of = available[self.codes[cases]]
        offsets = (np.cumsum(available) - available)[self.codes[cases]] - (np.cumsum(controls_of) - controls_of)
        return np.repeat(cases, controls_of), controls[np.repeat(offsets, controls_of) + np.arange(controls_of.sum())]

    @cached_property
    def _shelves(self) -> list[Shelf]:
        order = np.argsort(self.codes, kind="stable")
        members = np.append(np.repeat(order, self.copies[order]), len(order))
        starts = np.cumsum(self.sizes) - self.sizes
        informative = np.flatnonzero(self.informative)
        grades = np.ceil(np.log2([self.sizes[informative], self.counts[informative]]))
        keys = 64 * grades[0] + grades[1]
        shelves = []
        for key in np.unique(keys):
            sets = informative[keys == key]
            places = np.arange(self.sizes[sets].max())[:, None]
            rows = members[np.where(places < self.sizes[sets], starts[sets] + places, -1)]
            shelves.append(Shelf(sets, rows, int(self.counts[sets].max())))
        return shelves

    def _tiles(self, members: int) -> Iterator[tuple[Shelf, slice]]:
        for sets, rows, count in self._shelves:
            cells = len(rows) * count
            budget = min(TILE * count * (1 if count == 1 else 4), LARGEST_TABLE)
            together = min(members, max(1, budget // cells))
            for some in spans(len(sets), budget // (cells * together)):
                for batch in spans(members, together):
                    yield Shelf(sets[some], rows[:, some], count), batch

    def condition(self, eta: Array, columns: Array | None = None, weights: Array | None = None) -> Conditioned:
        """Each set's likelihood at `eta`, (members, rows). For a Hessian, give the `columns` and sets' `weights`."""
        members = len(eta)
        log_odds = np.empty((len(self.codes) + 1, members), eta.dtype)
        log_odds[:-1] = (eta * self.signs).T
        log_odds[-1] = -np.inf
        chosen = np.append(self.chosen, False)
        losses = np.zeros((len(self.sizes), members))
        chances = np.zeros_like(log_odds)
        width = 0 if columns is None else len(columns)
        between = np.zeros((members, width, width))
        set_weights = np.broadcast_to(1.0 if weights is None else weights.T, losses.shape)
        for (sets, rows, count), batch in self._tiles(members):
            values = None if columns is None else columns.T[np.minimum(rows, len(self.codes) - 1)]
            tile_weights = set_weights[sets, batch]
            if count == 1:
                choice = choose_one(log_odds[rows, batch], chosen[rows])
            else:
                choice = choose_several(log_odds[rows, batch].astype(float), chosen[rows], values, tile_weights)
            losses[sets, batch] = choice.loss
            chances[rows, batch] = choice.chances
            if values is not None:
                means = (choice.chances.transpose(1, 2, 0) @ values.swapaxes(0, 1)).swapaxes(0, 1)
                weighted = means * tile_weights.T[..., None].astype(means.dtype)
                between[batch] += 2 * choice.pairs - weighted.swapaxes(1, 2) @ means
        return Conditioned(losses.T, chances[:-1].T, (between + between.swapaxes(1, 2)) / 2)
