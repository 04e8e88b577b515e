"""The proportional-odds model, by OrderedModel: a row adds log(σ(high) - σ(low)), for its class's thresholds less η.

That has no intercept, and its parameters are the slopes, the first threshold and the logarithms of the steps to the
others. A point has minus the first threshold as its intercept, and ends with the others less the first.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import special

from statreport.crosscheck.blocks import Block
from statreport.crosscheck.claim import Array, StatedModel
from statreport.crosscheck.peers.peer import NoAnswerError, Peer, PeerFit, Products, Yardsticks

MOST_REFITTED = 400_000
"""Rows times squared parameters: OrderedModel's Hessian is numerical."""


def _bare_model() -> Any:
    """An OrderedModel that serves only for its distribution, which needs no data."""
    from statsmodels.miscmodels.ordinal_model import OrderedModel

    return OrderedModel(np.arange(3), np.array([[0.0], [2.0], [1.0]]), distr="logit")


def _thresholds(block: Block, point: Array) -> Array:
    return np.concatenate([[-np.inf, 0.0], point[block.columns.shape[1] :], [np.inf]])


def _limits(block: Block, point: Array) -> tuple[Array, Array]:
    """Each row's low and high, between which its latent error lies."""
    thresholds = _thresholds(block, point)
    predictor = block.columns @ point[: block.columns.shape[1]]
    return thresholds[block.outcome] - predictor, thresholds[block.outcome + 1] - predictor


def _limit_slopes(block: Block, point: Array) -> tuple[Array, Array]:
    """The derivatives of low and high, (rows, parameters)."""
    extras = len(point) - block.columns.shape[1]
    by_extras = np.eye(extras + 3, extras, -2)
    return np.hstack([-block.columns, by_extras[block.outcome]]), np.hstack(
        [-block.columns, by_extras[block.outcome + 1]]
    )


def _chances(model: Any, low: Array, high: Array) -> Array:
    """σ(high) - σ(low), taken in the lower tail, where the difference keeps its digits."""
    mirrored = low + high > 0
    return np.asarray(model.prob(np.where(mirrored, -high, low), np.where(mirrored, -low, high)))


class OrdinalPeer(Peer):
    name = "OrderedModel"

    def yardsticks(self, outcome: Array, weights: Array) -> Yardsticks:
        return Yardsticks(predictor=2.0, curvature=0.3, prediction=1.0, magnitude=0.0)

    def start(self, model: StatedModel) -> Array:
        return np.concatenate([np.zeros(model.columns), np.arange(1.0, model.extra_parameters + 1)])

    def fit(self, block: Block) -> PeerFit:
        from statsmodels.miscmodels.ordinal_model import OrderedModel

        slopes = block.columns.shape[1] - 1
        if block.weighted or not slopes or len(block.rows) * (slopes + int(block.outcome.max())) ** 2 > MOST_REFITTED:
            raise NoAnswerError("statsmodels' OrderedModel cannot refit these rows")
        model = OrderedModel(block.outcome, block.columns[:, 1:], distr="logit")
        result = model.fit(method="bfgs", maxiter=500, disp=0, skip_hessian=True)
        if not result.mle_retvals["converged"]:
            raise NoAnswerError("statsmodels did not converge")
        thresholds = model.transform_threshold_params(result.params)[1:-1]
        intercept = -thresholds[0] / block.columns[0, 0]
        return PeerFit(self.name, np.concatenate([[intercept], result.params[:slopes], thresholds[1:] - thresholds[0]]))

    def evaluate(self, block: Block, points: Array) -> tuple[Array, Array]:
        """As OrderedModel.loglike and OrderedModel.score_obs_, which take no weights."""
        model = _bare_model()
        values = np.empty(len(points))
        scores = np.empty(points.shape)
        for place, point in enumerate(points):
            low, high = _limits(block, point)
            chances = _chances(model, low, high)
            falls = block.weights * model.pdf(low) / chances
            rises = block.weights * model.pdf(high) / chances
            count = len(_thresholds(block, point))
            by_threshold = np.bincount(block.outcome + 1, rises, count) - np.bincount(block.outcome, falls, count)
            values[place] = block.weights @ np.log(chances)
            scores[place] = np.concatenate([(falls - rises) @ block.columns, by_threshold[2:-1]])
        return values, scores

    def information(self, block: Block, point: Array) -> Array:
        return np.asarray(sum(left.T @ right for left, right in self._information_terms(block, point)))

    def _information_terms(self, block: Block, point: Array) -> Iterator[tuple[Array, Array]]:
        """A row's w (s s' + (σ''(low) a a' - σ''(high) b b') / P), for its chance P and `_limit_slopes` a, b."""
        model = _bare_model()
        limits = _limits(block, point)
        chances = _chances(model, *limits)
        scores = self.row_scores(block, point)
        yield scores * block.weights[:, None], scores
        for sign, limit, slopes in zip((1, -1), limits, _limit_slopes(block, point), strict=True):
            density_slope = model.pdf(limit) * (1 - 2 * model.cdf(limit))
            yield slopes * (sign * block.weights * density_slope / chances)[:, None], slopes

    def row_scores(self, block: Block, point: Array) -> Array:
        """(σ'(high) b - σ'(low) a) / (σ(high) - σ(low)), where a and b are `_limit_slopes`."""
        model = _bare_model()
        low, high = _limits(block, point)
        low_slopes, high_slopes = _limit_slopes(block, point)
        change = high_slopes.T * model.pdf(high) - low_slopes.T * model.pdf(low)
        return np.asarray(change / _chances(model, low, high)).T

    def row_curvatures(self, block: Block, point: Array) -> Products:
        return Products.of_each_row(*self._information_terms(block, point))

    def predict(self, block: Block, point: Array) -> Array:
        limits = _thresholds(block, point)[:, None] - block.columns @ point[: block.columns.shape[1]]
        return np.asarray(_bare_model().prob(limits[:-1], limits[1:]))

    def means(self, eta: Array) -> tuple[Array, Array]:
        cuts = np.pad(eta[1:], ((1, 0), (0, 0))) - eta[0]
        limits = np.pad(cuts, ((1, 1), (0, 0)), constant_values=((-np.inf, np.inf), (0, 0)))
        below, above = special.expit(limits), special.expit(-limits)
        # Each difference is taken in the nearer tail, where it keeps its digits.
        chances = np.where(limits[:-1] > 0, above[:-1] - above[1:], below[1:] - below[:-1])
        by_eta = np.eye(len(cuts))
        by_eta[:, 0] = -1
        slopes = by_eta[..., None] * (below * above)[1:-1, None]
        return chances, np.diff(slopes, axis=0, prepend=0, append=0)
