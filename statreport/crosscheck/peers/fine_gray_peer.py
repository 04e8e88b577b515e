"""Fine and Gray's model, which statsmodels lacks: the Cox peer's likelihood over wider risk sets.

A row with a competing event at T stays in the terms of later times t with the weight G(t-) / G(T-), where G is the
Kaplan-Meier curve of censoring in its group and stratum.
"""

from dataclasses import dataclass

import numpy as np

from statreport.crosscheck.blocks import Block
from statreport.crosscheck.claim import Array
from statreport.crosscheck.peers.cox_peer import CoxPeer, EventTerms
from statreport.crosscheck.peers.peer import NoAnswerError, PeerFit


def _from_each(values: Array) -> Array:
    """The sum from each place to the end, and then zero."""
    return np.append(np.cumsum(values[::-1])[::-1], 0)


@dataclass(frozen=True)
class _Cell:
    """The rows that share a curve of censoring, in the order of time; and the terms of their stratum."""

    rows: Array
    stops: Array
    terms: Array
    term_stops: Array
    censored: Array
    losses: Array
    """The times of censoring."""
    at_risk: Array
    lost: Array
    by_row: Array
    """1 / G(T-) of a competing row, and otherwise 0."""
    by_term: Array
    """G(t-)."""

    def ended_before(self, values: Array, moments: Array) -> Array:
        return np.asarray(
            np.append(0, np.cumsum(values[self.rows] * self.by_row))[np.searchsorted(self.stops, moments)]
        )

    def still_to_come(self, values: Array, moments: Array) -> Array:
        later = _from_each(values[self.terms] * self.by_term)
        return np.asarray(later[np.searchsorted(self.term_stops, moments, side="right")])


class _WiderTerms(EventTerms):
    def __init__(self, block: Block) -> None:
        super().__init__(block)
        assert block.strata is not None
        assert block.competing is not None
        assert block.censoring_groups is not None
        failing = self.failed[np.unique(self.moment, return_index=True)[1]][self.of_term]
        self.term_strata, self.term_stops = block.strata[failing], self.stops[failing]
        codes = block.strata.astype(np.int64) * (block.censoring_groups.max() + 1) + block.censoring_groups
        order = np.lexsort((self.stops, codes))
        cells = np.split(order, np.flatnonzero(np.diff(codes[order])) + 1)
        self.cells = [self._cell(rows, block.competing[rows], block.strata[rows[0]]) for rows in cells]

    def _cell(self, rows: Array, competing: Array, stratum: int) -> _Cell:
        stops, weights = self.stops[rows], self.block.weights[rows]
        assert self.block.censored is not None
        censored = self.block.censored[rows]
        losses, places = np.unique(stops[censored], return_inverse=True)
        lost = np.bincount(places, weights[censored])
        at_risk = _from_each(weights)[np.searchsorted(stops, losses, side="right")] + lost
        curve = np.append(1, np.cumprod(1 - lost / at_risk))
        terms = np.arange(*np.searchsorted(self.term_strata, [stratum, stratum + 1]))
        term_stops = self.term_stops[terms]
        by_row, by_term = competing / curve[np.searchsorted(losses, stops)], curve[np.searchsorted(losses, term_stops)]
        return _Cell(rows, stops, terms, term_stops, censored, losses, at_risk, lost, by_row, by_term)

    def over_rows(self, values: Array) -> Array:
        sums = super().over_rows(values)
        for cell in self.cells:
            sums[cell.terms] += cell.by_term * cell.ended_before(values, cell.term_stops)
        return sums

    def over_terms(self, values: Array) -> Array:
        sums = super().over_terms(values)
        for cell in self.cells:
            sums[cell.rows] += cell.by_row * cell.still_to_come(values, cell.stops)
        return sums

    def through_weights(self, of_rows: Array, of_terms: Array) -> Array:
        """-Σ_u q(u) dM(u) / (n(u) - lost(u)), for a row's martingale M of censoring.

        q(u) sums the weighted products over competing rows that ended by u and terms after it.
        """
        slopes = np.zeros(len(of_rows))
        for cell in self.cells:
            q = cell.ended_before(of_rows, cell.losses + 1) * cell.still_to_come(of_terms, cell.losses)
            steps = np.divide(q, cell.at_risk - cell.lost, out=np.zeros(len(q)), where=cell.at_risk > cell.lost)
            passed = np.searchsorted(cell.losses, cell.stops)
            expected = np.append(0, np.cumsum(steps * cell.lost / cell.at_risk))[passed + cell.censored]
            slopes[cell.rows] = expected - cell.censored * np.append(steps, 0)[passed]
        return slopes


class FineGrayPeer(CoxPeer):
    event_terms = _WiderTerms

    def fit(self, block: Block) -> PeerFit:
        raise NoAnswerError("statsmodels has no Fine-Gray model")
