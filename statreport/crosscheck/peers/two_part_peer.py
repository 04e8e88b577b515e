"""Hurdle and zero-inflated regression. The parameters are the count part's, the zero part's, and the root of alpha.

statsmodels' HurdleCountModel has no logit, so a hurdle is its Logit beside its truncated negative binomial. Those
classes take no weights and lose their digits near the Poisson limit, so between fits each row's log-likelihood is put
together from the negative binomial peer's, and differentiated numerically.
"""

from abc import abstractmethod
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from scipy import linalg, special

from statreport.crosscheck.blocks import Block
from statreport.crosscheck.claim import Array
from statreport.crosscheck.peers.negative_binomial_peer import NegativeBinomialPeer
from statreport.crosscheck.peers.peer import NoAnswerError, PeerFit, Products, newton_fit
from statreport.crosscheck.peers.poisson_peer import PoissonPeer

STEP = 1e-3
MEAN_STEP = 1e-30
GAUGE = 1e9
"""The information in a case on a coefficient that its part lacks, which leaves that one no error to speak of."""
SEARCH: dict[str, Any] = {"method": "bfgs", "maxiter": 500, "gtol": 1e-7, "disp": 0, "skip_hessian": True}


def _log_zero(eta: Array) -> Array:
    """log f(0) = -log(1 + α μ) / α, also of complex arguments."""
    mean = np.exp(eta[0])
    u = eta[2] ** 2 * mean
    small = np.abs(u) < 1e-4
    return np.asarray(-mean * np.where(small, 1 - u / 2 + u * u / 3, np.log(1 + u) / np.where(small, 1, u)))


class TwoPartPeer(NegativeBinomialPeer):
    has_one_optimum = False

    @abstractmethod
    def _combined(self, log_own: Array, eta: Array, positive: Array) -> Array:
        """Each row's log-likelihood, given that of its count under the negative binomial."""

    @abstractmethod
    def _mean(self, eta: Array) -> Array: ...

    @abstractmethod
    def _fit(self, block: Block, zero_columns: Array) -> tuple[str, Array, Array, float]:
        """statsmodels' class, each part's coefficients, and alpha."""

    def fit(self, block: Block) -> PeerFit:
        if block.weighted:
            raise NoAnswerError("statsmodels has no weighted model of two parts")
        width = block.columns.shape[1]
        own = np.eye(width) if block.held is None else linalg.null_space(block.held[:, width:-1])
        name, counts, zeros, alpha = self._fit(block, block.columns @ own)
        if not alpha > 0:
            raise NoAnswerError("statsmodels did not converge")
        return PeerFit(name, np.concatenate([counts, own @ zeros, [np.sqrt(alpha)]]))

    def _eta(self, block: Block, point: Array) -> Array:
        eta = np.vstack([point[:-1].reshape(2, -1) @ block.columns.T, np.full(len(block.rows), point[-1])])
        if block.offset is not None:
            eta[: self.offset_vectors] += block.offset
        return eta

    def _expansion(self, block: Block, point: Array, twice: bool) -> tuple[Array, Array, Array]:
        """Each row's log-likelihood, and its central differences by the two linear predictors and the root of alpha."""
        centre, unit = self._eta(block, point), np.eye(3, dtype=int)
        # Large counts that are nearly Poisson bend the likelihood within a tiny range of the root of alpha.
        steps = STEP * np.array([1, 1, min(1, np.hypot(point[-1], block.outcome.max(initial=1) ** -0.5))])

        @cache
        def log_own(along: int, across: int) -> Array:
            moved = replace(block, columns=(centre[0] + STEP * along)[:, None], offset=None)
            return NegativeBinomialPeer()._rows(moved, np.array([1.0, point[-1] + steps[2] * across]))[0]

        def at(move: Array) -> Array:
            return self._combined(log_own(move[0], move[2]), centre + (steps * move)[:, None], block.outcome > 0)

        value = at(0 * unit[0])
        slopes = np.array([(8 * (at(e) - at(-e)) - at(2 * e) + at(-2 * e)) / (12 * steps @ e) for e in unit])
        bends = np.zeros((3, 3, len(value) * twice))
        for j, k in zip(*np.triu_indices(3 * twice), strict=True):
            plus, minus = unit[j] + unit[k], unit[j] - unit[k]
            bends[j, k] = bends[k, j] = (at(minus) + at(-minus) - at(plus) - at(-plus)) / (4 * steps[j] * steps[k])
        return value, slopes, bends

    def _multipliers(self, block: Block) -> list[Array]:
        """For each of those three, its derivatives by the parameters that are free: (rows, parameters)."""
        width = block.columns.shape[1]
        pads = ((0, width + 1), (width, 1))
        multipliers = [np.pad(block.columns, ((0, 0), pad)) for pad in pads]
        multipliers.append(np.tile(np.eye(2 * width + 1)[-1], (len(block.rows), 1)))
        return [part - part @ self._held(block) for part in multipliers]

    def _held(self, block: Block) -> Array:
        size = 2 * block.columns.shape[1] + 1
        return np.zeros((size, size)) if block.held is None else np.linalg.pinv(block.held) @ block.held

    def evaluate(self, block: Block, points: Array) -> tuple[Array, Array]:
        values, scores = np.zeros(len(points)), np.zeros(points.shape)
        for place, point in enumerate(points):
            stray = self._held(block) @ point
            pull = GAUGE * block.weights.sum() * stray
            value, slopes, _ = self._expansion(block, point - stray, twice=False)
            values[place] = block.weights @ value - pull @ stray / 2
            by_part = zip(slopes, self._multipliers(block), strict=True)
            scores[place] = sum((block.weights * slope) @ part for slope, part in by_part) - self._held(block) @ pull
        return values, scores

    def row_scores(self, block: Block, point: Array) -> Array:
        by_part = zip(self._expansion(block, point, twice=False)[1], self._multipliers(block), strict=True)
        return np.asarray(sum(slope[:, None] * part for slope, part in by_part))

    def information(self, block: Block, point: Array) -> Array:
        bends, parts = self._expansion(block, point, twice=True)[2] * block.weights, self._multipliers(block)
        blocks = (parts[j].T * bends[j, k] @ parts[k] for j in range(3) for k in range(3))
        return np.asarray(sum(blocks) + GAUGE * block.weights.sum() * self._held(block))

    def row_curvatures(self, block: Block, point: Array) -> Products:
        """Each row's information on either linear predictor alone, where that is positive."""
        bends, parts = self._expansion(block, point, twice=True)[2] * block.weights, self._multipliers(block)
        return Products.of_each_row(*((np.maximum(bends[k, k], 0)[:, None] * parts[k], parts[k]) for k in range(2)))

    def predict(self, block: Block, point: Array) -> Array:
        return self._mean(self._eta(block, point))[None]

    def means(self, eta: Array) -> tuple[Array, Array]:
        """The slopes are by complex steps, which lose no digits."""
        slopes = [self._mean(eta + 1j * MEAN_STEP * move[:, None]).imag / MEAN_STEP for move in np.eye(3)]
        return self._mean(eta)[None], np.array(slopes)[None]


class HurdlePeer(TwoPartPeer):
    offset_vectors = 2

    def _combined(self, log_own: Array, eta: Array, positive: Array) -> Array:
        crossed = special.log_expit(eta[1]) + log_own - np.log(-np.expm1(_log_zero(eta)))
        return np.where(positive, crossed, special.log_expit(-eta[1]))

    def _mean(self, eta: Array) -> Array:
        return np.asarray(np.exp(eta[0]) / (1 + np.exp(-eta[1])) / -np.expm1(_log_zero(eta)))

    def _fit(self, block: Block, zero_columns: Array) -> tuple[str, Array, Array, float]:
        from statsmodels.discrete.discrete_model import Logit
        from statsmodels.discrete.truncated_model import TruncatedLFNegativeBinomialP

        positive = block.outcome > 0
        zeros = newton_fit(Logit(positive.astype(float), zero_columns, offset=block.offset)).parameters
        offset = None if block.offset is None else block.offset[positive]
        model = TruncatedLFNegativeBinomialP(block.outcome[positive].astype(float), block.columns[positive], offset)
        fitted = model.fit(np.append(PoissonPeer().fit(block).parameters, 1.0), **SEARCH).params
        return f"Logit and {type(model).__name__}", fitted[:-1], zeros, fitted[-1]


class ZeroInflatedPeer(TwoPartPeer):
    def _combined(self, log_own: Array, eta: Array, positive: Array) -> Array:
        counted = special.log_expit(-eta[1]) + log_own
        return np.where(positive, counted, np.logaddexp(special.log_expit(eta[1]), counted))

    def _mean(self, eta: Array) -> Array:
        return np.asarray(np.exp(eta[0]) / (1 + np.exp(eta[1])))

    def _fit(self, block: Block, zero_columns: Array) -> tuple[str, Array, Array, float]:
        from statsmodels.discrete.count_model import ZeroInflatedNegativeBinomialP

        model = ZeroInflatedNegativeBinomialP(block.outcome.astype(float), block.columns, zero_columns, block.offset)
        width = zero_columns.shape[1]
        few = np.linalg.lstsq(zero_columns, np.full(len(zero_columns), -2.0), rcond=None)[0]
        fitted = model.fit(np.concatenate([few, PoissonPeer().fit(block).parameters, [1.0]]), **SEARCH).params
        return type(model).__name__, fitted[width:-1], fitted[:width], fitted[-1]
