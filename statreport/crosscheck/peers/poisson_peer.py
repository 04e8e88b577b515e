"""Poisson regression: with μ = exp(η + offset), a row has the value y log μ - μ - log y! and the curvature μ."""

from typing import Any

import numpy as np

from statreport.crosscheck.blocks import Block
from statreport.crosscheck.claim import Array
from statreport.crosscheck.peers.glm_peer import GlmPeer
from statreport.crosscheck.peers.peer import NoAnswerError, Yardsticks

MOST_ROUNDING = 1e-5
"""The most that is allowed in the log-likelihood, whose terms grow as y log y and then cancel."""


class PoissonPeer(GlmPeer):
    name = "Poisson"

    def yardsticks(self, outcome: Array, weights: Array) -> Yardsticks:
        if np.finfo(float).eps * np.linalg.norm(weights * outcome * np.log1p(outcome)) > MOST_ROUNDING:
            raise NoAnswerError("statsmodels' likelihood loses too many digits on counts this large")
        mean = float(np.average(outcome, weights=weights))
        return Yardsticks(predictor=mean**-0.5, curvature=mean, prediction=mean, magnitude=0.0, relative=True)

    def model(self, block: Block) -> Any:
        from statsmodels.discrete.discrete_model import Poisson

        counts = block.outcome.astype(float)
        return Poisson(counts, block.columns, offset=block.offset, check_rank=False, hasconst=False)

    def family(self) -> Any:
        from statsmodels.genmod.families import Poisson

        return Poisson()

    def evaluate(self, block: Block, points: Array) -> tuple[Array, Array]:
        model = self.model(block)
        values = np.array([model.loglikeobs(point) @ block.weights for point in points])
        residuals = np.array([model.score_factor(point) for point in points])
        return values, (residuals * block.weights) @ block.columns

    def curvatures(self, block: Block, point: Array) -> Array:
        return self.predict(block, point)[0]

    def variances(self, means: Array) -> Array:
        return means

    def means(self, eta: Array) -> tuple[Array, Array]:
        means = np.exp(eta[:1])
        return means, (means * np.eye(len(eta), 1))[None]
