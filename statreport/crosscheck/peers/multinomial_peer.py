"""The multinomial logit, by MNLogit: p_k = exp(η_k) / Σ exp(η), with η = 0 for the baseline. A row adds log p_y."""

from typing import Any

import numpy as np
from scipy import special

from statreport.crosscheck.blocks import Block
from statreport.crosscheck.claim import Array
from statreport.crosscheck.peers.peer import (
    NoAnswerError,
    Peer,
    PeerFit,
    Products,
    Yardsticks,
    newton_fit,
)

LARGEST_PREDICTOR = 600


def _model(block: Block, classes: int) -> Any:
    from statsmodels.discrete.discrete_model import MNLogit

    # Given as indicators, since a block may lack a class.
    return MNLogit(np.eye(classes)[block.outcome], block.columns, check_rank=False, hasconst=False)


def _classes(block: Block, point: Array) -> int:
    return len(point) // int(block.columns.shape[1]) + 1


def _probabilities(model: Any, point: Array) -> Array:
    """(rows, classes), the baseline first."""
    predictors = model.exog @ point.reshape(model.K, -1, order="F")
    # MNLogit.cdf overflows on a row so far out, whose baseline has no probability either way.
    excess = np.maximum(predictors.max(axis=1, keepdims=True) - LARGEST_PREDICTOR, 0)
    return np.asarray(model.cdf(predictors - excess))


class MultinomialPeer(Peer):
    name = "MNLogit"
    penalises_baseline = True

    def yardsticks(self, outcome: Array, weights: Array) -> Yardsticks:
        return Yardsticks(predictor=2.0, curvature=0.25, prediction=1.0, magnitude=0.0)

    def fit(self, block: Block) -> PeerFit:
        if block.weighted:
            raise NoAnswerError("statsmodels' MNLogit takes no weights")
        return newton_fit(_model(block, int(block.outcome.max()) + 1))

    def evaluate(self, block: Block, points: Array) -> tuple[Array, Array]:
        """As MNLogit.loglike and MNLogit.score, which take no weights."""
        model = _model(block, _classes(block, points[0]))
        values = np.empty(len(points))
        scores = np.empty(points.shape)
        for place, point in enumerate(points):
            probabilities = _probabilities(model, point)
            values[place] = block.weights @ np.log(probabilities[np.arange(len(block.rows)), block.outcome])
            scores[place] = (((model.wendog - probabilities)[:, 1:].T * block.weights) @ block.columns).ravel()
        return values, scores

    def information(self, block: Block, point: Array) -> Array:
        """Σ w (diag(p) - p p') ⊗ x x', without the baseline class."""
        model = _model(block, _classes(block, point))
        if not block.weighted:
            return -np.asarray(model.hessian(point))
        rooted = block.columns * np.sqrt(block.weights)[:, None]
        by_class = _probabilities(model, point)[:, 1:, None] * rooted[:, None]
        flat = by_class.reshape(len(rooted), -1)
        information = -flat.T @ flat
        width = rooted.shape[1]
        for k in range(by_class.shape[1]):
            span = slice(k * width, (k + 1) * width)
            information[span, span] += by_class[:, k].T @ rooted
        return np.asarray(information)

    def row_scores(self, block: Block, point: Array) -> Array:
        return np.asarray(_model(block, _classes(block, point)).score_obs(point))

    def row_curvatures(self, block: Block, point: Array) -> Products:
        """For each class k, p_k (e_k - p) e_k' times x x'."""
        chances = self.predict(block, point).T

        def spread(by_class: Array) -> Array:
            return np.asarray(by_class[..., None] * block.columns[:, None]).reshape(len(chances), -1)

        weighted = chances * block.weights[:, None]
        classes = np.eye(chances.shape[1])
        return Products.of_each_row(*[(spread(axis - chances), spread(axis * weighted)) for axis in classes])

    def predict(self, block: Block, point: Array) -> Array:
        return _probabilities(_model(block, _classes(block, point)), point)[:, 1:].T

    def means(self, eta: Array) -> tuple[Array, Array]:
        chances = special.softmax(np.pad(eta, ((1, 0), (0, 0))), axis=0)
        return chances, chances[:, None] * (np.eye(len(chances))[:, 1:, None] - chances[1:])
