"""The binary logit: a row's log-likelihood is log σ((2 y - 1) η), and its curvature σ(η) σ(-η)."""

from typing import Any

import numpy as np
from scipy import special

from statreport.crosscheck.blocks import Block
from statreport.crosscheck.claim import Array
from statreport.crosscheck.peers.glm_peer import BinaryPeer
from statreport.crosscheck.peers.peer import Yardsticks


class LogitPeer(BinaryPeer):
    name = "Logit"

    def model(self, block: Block) -> Any:
        from statsmodels.discrete.discrete_model import Logit

        return Logit(block.outcome, block.columns, check_rank=False, hasconst=False)

    def family(self) -> Any:
        from statsmodels.genmod.families import Binomial, links

        return Binomial(links.Logit())

    def yardsticks(self, outcome: Array, weights: Array) -> Yardsticks:
        return Yardsticks(predictor=2.0, curvature=0.25, prediction=1.0, magnitude=0.0)

    def means(self, eta: Array) -> tuple[Array, Array]:
        chances = special.expit(eta)
        return chances, (chances * special.expit(-eta))[None]

    def curvatures(self, block: Block, point: Array) -> Array:
        # The density is symmetric, and statsmodels' overflows on the negative side.
        return np.asarray(self.model(block).pdf(np.abs(block.columns @ point)))

    def evaluate(self, block: Block, points: Array) -> tuple[Array, Array]:
        """As Logit.loglike and Logit.score, which take neither weights nor several points."""
        signs = 2.0 * block.outcome - 1
        observed = self.model(block).cdf(signs * (points @ block.columns.T))
        return np.log(observed) @ block.weights, ((1 - observed) * (signs * block.weights)) @ block.columns
