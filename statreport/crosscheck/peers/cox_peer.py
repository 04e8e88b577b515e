"""The Cox model: the value is Σ_events w η - Σ_terms v log S, with one term for each event.

The j-th of m tied events, from 0, has their mean weight v, and S = Σ w exp(η) over those at risk, less j / m of that
sum over the m. PHReg takes no weights, and loops over the event times in Python. So it refits what it can. The
likelihood here is our own, with running sums in extended precision, and a test holds it equal to PHReg's.
"""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from statreport.crosscheck.blocks import Block
from statreport.crosscheck.claim import Array
from statreport.crosscheck.peers.peer import (
    FAILURES,
    LogBaselineHazard,
    NoAnswerError,
    Peer,
    PeerFit,
    Products,
    Yardsticks,
)

MOST_REFITTED_EVENTS = 1000
MOST_EVENTS = 20_000_000
SAME_TIME = 1e-10
WIDEST_RANGE = 1e9
"""The ratio of the total risk to a risk set's, beyond which running sums have too few digits to check anything."""


def ranked_times(times: Array, events: Array) -> tuple[Array, Array]:
    """Each row's start and stop as ranks from 1, equal where times differ by rounding alone."""
    distinct, places = np.unique(times, return_inverse=True)
    typical = np.median(np.unique(times[events, -1]))
    ranks = np.cumsum(np.diff(distinct, prepend=-np.inf) > SAME_TIME * typical)[places.reshape(times.shape)]
    starts = ranks[:, 0] if ranks.shape[1] == 2 else np.zeros(len(ranks), int)
    return np.minimum(starts, ranks[:, -1] - 1), ranks[:, -1]


def _ranked_times(block: Block) -> tuple[Array, Array]:
    assert block.times is not None
    return ranked_times(block.times, block.outcome == 1)


def _passed(moments: Array, places: Array) -> Array:
    """How many of the moments are at or before each place: from a table, unless that would be long."""
    if places.max() > 8 * len(places):
        return np.searchsorted(moments, places, side="right")
    return np.bincount(moments, minlength=places.max() + 1).cumsum().take(places)


class EventTerms:
    """The likelihood has one term for each event, in the order of stratum and time."""

    def __init__(self, block: Block) -> None:
        assert block.strata is not None
        self.block = block
        starts, stops = _ranked_times(block)
        self.stops = stops
        origins = block.strata.astype(np.int64) * (stops.max() + 1)
        self.failed = np.flatnonzero(block.outcome)
        moments, self.moment = np.unique((origins + stops)[self.failed], return_inverse=True)
        self.first, self.last = (_passed(moments, origins + ranks) for ranks in (starts, stops))
        self.subtracts = bool(self.first.any())
        weights = block.weights[self.failed]
        copies = weights if block.case_weights is None else weights / block.case_weights[self.failed]
        if copies.sum() > MOST_EVENTS:
            raise NoAnswerError("its Cox likelihood needs a row for each event, and there are too many")
        counted = np.bincount(self.moment, copies)  # whole numbers, unless a resample has estimated the weights again
        self.ties = np.maximum(np.ceil(counted - 0.49), counted > 0).astype(int)
        self.of_term = np.repeat(np.arange(len(moments)), self.ties)
        self.fraction = (np.arange(len(self.of_term)) - (self.ties.cumsum() - self.ties)[self.of_term]).astype(float)
        self.fraction /= self.ties[self.of_term]
        self.weight = (np.bincount(self.moment, weights) / self.ties)[self.of_term]

    def over_rows(self, values: Array) -> Array:
        """For each term, the sum over those at risk."""
        size = len(self.ties) + 1
        leaving = np.bincount(self.last, values, size).astype(np.longdouble)
        if self.subtracts:
            leaving -= np.bincount(self.first, values, size)
        at_risk = np.cumsum(leaving[:0:-1])[::-1].astype(float)
        tied = np.bincount(self.moment, values[self.failed])
        return np.asarray(at_risk[self.of_term] - self.fraction * tied[self.of_term])

    def over_terms(self, values: Array) -> Array:
        """For each row, the sum over the terms in which it is at risk."""
        running = np.append(0, np.cumsum(np.bincount(self.of_term, values), dtype=np.longdouble))
        sums: Array = (
            (running[self.last] - running[self.first]).astype(float)
            if self.subtracts
            else running.astype(float)[self.last]
        )
        sums[self.failed] -= np.bincount(self.of_term, values * self.fraction)[self.moment]
        return sums

    def through_weights(self, of_rows: Array, of_terms: Array) -> Array:
        """How each row's weight moves Σ `of_terms` `over_rows(of_rows)`, where time at risk has estimated weights."""
        return np.zeros(len(of_rows))


@dataclass(frozen=True)
class _AtPoint:
    terms: EventTerms
    eta: Array

    @cached_property
    def risks(self) -> Array:
        return np.asarray(np.exp(self.eta - self.eta.max()))

    @cached_property
    def weighted(self) -> Array:
        return np.asarray(self.risks * self.terms.block.weights)

    @cached_property
    def sums(self) -> Array:
        sums = self.terms.over_rows(self.weighted)
        if not sums.min() > (self.weighted.sum() / WIDEST_RANGE if self.terms.subtracts else 1e-150):
            raise NoAnswerError("its likelihood overflows on these data")
        return sums

    @cached_property
    def expected(self) -> Array:
        """Each row's expected events, E = exp(η) Σ v / S over its terms, discounted by j / m where it fails."""
        return np.asarray(self.risks * self.terms.over_terms(self.terms.weight / self.sums))

    def means(self, column: Array) -> Array:
        return np.asarray(self.terms.over_rows(self.weighted * column) / self.sums)

    def compensator(self, column: Array, means: Array) -> Array:
        """For each row, the column less the risk sets' `means`, summed over the events that were expected of it."""
        centres = self.risks * self.terms.over_terms(self.terms.weight * means / self.sums)
        return np.asarray(self.expected * column - centres)


class CoxPeer(Peer):
    """The first column is constant. As the likelihood ignores it, a gauge holds its coefficient at zero."""

    name = None
    rows_hold_the_information = False
    event_terms = EventTerms

    def _terms(self, block: Block) -> EventTerms:
        """The block's terms, kept because sorting is most of the work. They refer to a copy, lest it hold itself."""
        if "terms" not in block.prepared:
            block.prepared["terms"] = self.event_terms(replace(block))
        terms: EventTerms = block.prepared["terms"]
        return terms

    def model(self, block: Block) -> Any:
        from statsmodels.duration.hazard_regression import PHReg

        starts, stops = _ranked_times(block)
        # PHReg counts a row as at risk at its entry.
        return PHReg(
            stops.astype(float),
            block.columns[:, 1:],
            status=block.outcome,
            entry=starts + 0.5,
            strata=block.strata,
            offset=block.offset,
            ties="efron",
        )

    def _suits(self, block: Block) -> bool:
        weighted = block.weighted or (block.case_weights is not None and (block.case_weights != 1).any())
        return not weighted and block.columns.shape[1] > 1 and block.outcome.sum() <= MOST_REFITTED_EVENTS

    def yardsticks(self, outcome: Array, weights: Array) -> Yardsticks:
        share = float(np.average(outcome, weights=weights))
        return Yardsticks(predictor=share**-0.5, curvature=share, prediction=share**-0.5, magnitude=0.0)

    def fit(self, block: Block) -> PeerFit:
        if not self._suits(block):
            raise NoAnswerError("PHReg takes neither weights nor so many events")
        from statsmodels.base.model import LikelihoodModel

        # PHReg's steps are slow, so it starts where those of the likelihood here end. Its own `fit` adds a Hessian.
        start = None
        with suppress(*FAILURES):
            start = self.maximum(block)[1:]
        options = {"maxiter": 30, "full_output": False, "skip_hessian": True, "disp": False}
        parameters = np.asarray(LikelihoodModel.fit(self.model(block), start, "newton", **options).params)
        if not np.isfinite(parameters).all():
            raise NoAnswerError("statsmodels did not converge")
        return PeerFit("PHReg", np.append(0, parameters))

    def maximum(self, block: Block, start: Array | None = None) -> Array:
        """By Newton's method with halving, from zero or `start`, where a column that is constant in strata stays."""
        point = np.zeros(block.columns.shape[1]) if start is None else start.copy()
        [value], [score] = self.evaluate(block, point[None])
        for _ in range(30):
            step = np.linalg.lstsq(self.information(block, point), score, rcond=1e-10)[0]
            if step @ score < 1e-12:
                return np.asarray(point + step)
            while (there := self.evaluate(block, (point + step)[None]))[0][0] < value - 1e-9:
                step /= 2
            point += step
            [value], [score] = there
        raise NoAnswerError("its Cox model did not converge")

    def _at(self, block: Block, point: Array) -> _AtPoint:
        """The last is kept, since the information is wanted where the score was."""
        last: tuple[Array, _AtPoint] | None = block.prepared.get("point")
        if last is None or not np.array_equal(last[0], point):
            last = block.prepared["point"] = point.copy(), _AtPoint(self._terms(block), self.predict(block, point)[0])
        return last[1]

    def evaluate(self, block: Block, points: Array) -> tuple[Array, Array]:
        terms = self._terms(block)
        total = block.weights.sum()
        values = np.empty(len(points))
        scores = np.empty(points.shape)
        for place, point in enumerate(points):
            at = self._at(block, point)
            observed = (block.weights * block.outcome) @ (at.eta - at.eta.max())
            values[place] = observed - terms.weight @ np.log(at.sums) - total * point[0] ** 2 / 2
            scores[place] = (block.weights * (block.outcome - at.expected)) @ block.columns
            scores[place, 0] = -total * point[0]
        return values, scores

    def information(self, block: Block, point: Array) -> Array:
        """Σ w E x x' - Σ_terms v m m', where m is a term's risk-weighted mean of x."""
        information = np.zeros((len(point), len(point)))
        information[0, 0] = block.weights.sum()
        terms = self._terms(block)
        at = self._at(block, point)
        columns = block.columns[:, 1:]
        means = np.reshape([at.means(column) for column in columns.T], (-1, len(terms.weight)))
        information[1:, 1:] = (columns.T * (block.weights * at.expected)) @ columns - (means * terms.weight) @ means.T
        return information

    def row_scores(self, block: Block, point: Array) -> Array:
        """y (x - mean of its terms' means) - compensator, with Efron's ties, which PHReg.score_residuals omits."""
        terms = self._terms(block)
        at = self._at(block, point)
        scores = np.zeros(block.columns.shape)
        for score, column in zip(scores.T[1:], block.columns.T[1:], strict=True):
            means = at.means(column)
            risks, rates = at.risks * block.weights, terms.weight / at.sums
            score[:] = terms.through_weights(risks, rates * means) - terms.through_weights(risks * column, rates)
            score -= at.compensator(column, means)
            score[terms.failed] += column[terms.failed] - (np.bincount(terms.of_term, means) / terms.ties)[terms.moment]
        return scores

    def row_curvatures(self, block: Block, point: Array) -> Products:
        """w E u u', for E expected events, and u the row's columns less the risk sets' means over its time at risk."""
        at = self._at(block, point)
        compensators = np.zeros(block.columns.shape)
        for compensator, column in zip(compensators.T[1:], block.columns.T[1:], strict=True):
            compensator[:] = at.compensator(column, at.means(column))
        weights = np.divide(block.weights, at.expected, out=np.zeros(len(block.rows)), where=at.expected > 0)
        return Products.of_each_row((compensators * weights[:, None], compensators))

    def predict(self, block: Block, point: Array) -> Array:
        eta = block.columns @ point
        return np.atleast_2d(eta if block.offset is None else eta + block.offset)

    def means(self, eta: Array) -> tuple[Array, Array]:
        """The risk 1 - exp(-exp(η)), where η includes the logarithm of the baseline hazard."""
        hazard = np.exp(np.minimum(eta, 50))
        return -np.expm1(-hazard), (hazard * np.exp(-hazard))[None]

    def baseline(self, block: Block, point: Array, time: float) -> LogBaselineHazard:
        """Efron's: Σ v / S over the terms up to `time`, with the variance Σ v / S²."""
        assert block.strata is not None
        assert block.times is not None
        terms = self._terms(block)
        at = self._at(block, point)
        rows = terms.failed[np.unique(terms.moment, return_index=True)[1]][terms.of_term]
        steps = (block.times[rows, -1] <= time * (1 + SAME_TIME)) * terms.weight / at.sums

        def total(values: Array) -> Array:
            return np.bincount(strata[rows], steps * values, strata.max() + 1)

        strata = block.strata
        hazards = total(np.ones(1))
        known = np.where(hazards > 0, hazards, 1)
        return LogBaselineHazard(
            strata=strata,
            logs=np.log(hazards) - at.eta.max(),
            slopes=-np.transpose([total(at.means(column)) / known for column in block.columns.T]),
            errors=np.sqrt(total(1 / at.sums)) / known,
        )
