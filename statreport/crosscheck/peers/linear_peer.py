"""Least squares, by OLS and WLS: the value is -Σ w (y - η)² / 2."""

from typing import Any

import numpy as np

from statreport.crosscheck.blocks import Block
from statreport.crosscheck.claim import Array
from statreport.crosscheck.peers.peer import Peer, PeerFit, Products, Regularisation, Yardsticks, elastic_net_fit


def _model(block: Block) -> Any:
    from statsmodels.regression.linear_model import OLS

    return OLS(block.outcome, block.columns, hasconst=False)


class LinearPeer(Peer):
    """The score comes from the residuals: OLS.score subtracts X'y from X'Xb, which loses the digits of a close fit."""

    name = "OLS"
    estimates_dispersion = True

    def yardsticks(self, outcome: Array, weights: Array) -> Yardsticks:
        deviations = outcome - np.average(outcome, weights=weights)
        spread = float(np.sqrt(np.average(deviations**2, weights=weights)))
        return Yardsticks(predictor=spread, curvature=1.0, prediction=spread, magnitude=float(np.abs(outcome).max()))

    def fit(self, block: Block) -> PeerFit:
        from statsmodels.regression.linear_model import WLS

        model = WLS(block.outcome, block.columns, block.weights) if block.weighted else _model(block)
        return PeerFit(type(model).__name__, np.asarray(model.fit().params))

    def working_family(self, overdispersion: float) -> Any:
        from statsmodels.genmod.families import Gaussian

        return Gaussian()

    def fit_penalised(self, block: Block, regularisation: Regularisation) -> PeerFit:
        return elastic_net_fit(_model(block), regularisation)

    def evaluate(self, block: Block, points: Array) -> tuple[Array, Array]:
        residuals = block.outcome - _model(block).predict(points.T).T
        return -(residuals**2 @ block.weights) / 2, (residuals * block.weights) @ block.columns

    def information(self, block: Block, point: Array) -> Array:
        from statsmodels.regression.linear_model import OLS

        root = np.sqrt(block.weights)
        whitened = OLS(block.outcome * root, block.columns * root[:, None], hasconst=False)
        return -np.asarray(whitened.hessian(point, scale=1.0))

    def row_scores(self, block: Block, point: Array) -> Array:
        return np.asarray((block.outcome - _model(block).predict(point))[:, None] * block.columns)

    def row_curvatures(self, block: Block, point: Array) -> Products:
        return Products.of_each_row((block.columns * block.weights[:, None], block.columns))

    def leverages(self, block: Block, point: Array, inverse: Array) -> Array:
        return np.asarray(((block.columns @ inverse) * block.columns).sum(axis=1))

    def predict(self, block: Block, point: Array) -> Array:
        return np.atleast_2d(_model(block).predict(point))

    def means(self, eta: Array) -> tuple[Array, Array]:
        return eta, np.ones((1, *eta.shape))

    def dispersion(self, value: float, degrees: float) -> float:
        """The weighted residual sum of squares over `degrees`."""
        return max(-2 * value, 0.0) / degrees

    def log_likelihood(self, value: float, total_weight: float) -> float:
        from statsmodels.genmod.families import Gaussian

        # The density is linear in the squared residual, so the mean square stands for every case.
        variance = self.dispersion(value, total_weight)
        return total_weight * float(Gaussian().loglike_obs(np.sqrt(variance), 0.0, scale=variance))
