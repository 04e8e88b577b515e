"""The probit: with m = (2 y - 1) η and r = φ(m) / Φ(m), a row has the value log Φ(m) and the curvature r (r + m)."""

from typing import Any

import numpy as np
from scipy import special

from statreport.crosscheck.blocks import Block
from statreport.crosscheck.claim import Array
from statreport.crosscheck.peers.glm_peer import BinaryPeer
from statreport.crosscheck.peers.peer import Yardsticks

SATURATED = 30.0
"""Past this margin a row adds nothing, and statsmodels' ratio of density to distribution function is 0 / 0."""


class ProbitPeer(BinaryPeer):
    name = "Probit"

    def model(self, block: Block) -> Any:
        from statsmodels.discrete.discrete_model import Probit

        return Probit(block.outcome, block.columns, check_rank=False, hasconst=False)

    def family(self) -> Any:
        from statsmodels.genmod.families import Binomial, links

        return Binomial(links.Probit())

    def yardsticks(self, outcome: Array, weights: Array) -> Yardsticks:
        return Yardsticks(predictor=1.25, curvature=0.64, prediction=1.0, magnitude=0.0)

    def _tails(self, block: Block, points: Array) -> tuple[Array, Array, Array]:
        """Each row's margin, the probability of what was observed, and the density's ratio to that."""
        model = self.model(block)
        margins = np.minimum((2.0 * block.outcome - 1) * (points @ block.columns.T), SATURATED)
        observed = model.cdf(margins)
        return margins, observed, model.pdf(margins) / observed

    def means(self, eta: Array) -> tuple[Array, Array]:
        return special.ndtr(eta), np.exp(-(eta[None] ** 2) / 2) / np.sqrt(2 * np.pi)

    def curvatures(self, block: Block, point: Array) -> Array:
        margins, _, ratios = self._tails(block, point)
        return np.asarray(ratios * (ratios + margins))

    def evaluate(self, block: Block, points: Array) -> tuple[Array, Array]:
        """As Probit.loglike and Probit.score, which take neither weights nor several points."""
        _, observed, ratios = self._tails(block, points)
        return np.log(observed) @ block.weights, (ratios * (2.0 * block.outcome - 1) * block.weights) @ block.columns
