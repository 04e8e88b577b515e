"""What the peers of generalised linear models share."""

from abc import abstractmethod
from dataclasses import replace
from typing import Any

import numpy as np

from statreport.crosscheck.blocks import Block
from statreport.crosscheck.claim import Array
from statreport.crosscheck.peers.peer import (
    NoAnswerError,
    Peer,
    PeerFit,
    Products,
    Regularisation,
    elastic_net_fit,
    newton_fit,
)


class GlmPeer(Peer):
    """A row's information is w c x x' and its hat value c x' H⁻¹ x, where c is its curvature."""

    @abstractmethod
    def model(self, block: Block) -> Any:
        """statsmodels' discrete model of these rows, which takes no weights."""

    @abstractmethod
    def family(self) -> Any:
        """The family of statsmodels' GLM, which fits under weights or a penalty."""

    @abstractmethod
    def curvatures(self, block: Block, point: Array) -> Array:
        """c = -d²l / dη², for each row's log-likelihood l."""

    def working_family(self, overdispersion: float) -> Any:
        from statsmodels.genmod.families import NegativeBinomial

        return NegativeBinomial(alpha=overdispersion) if overdispersion > 0 else self.family()

    def _glm(self, block: Block) -> Any:
        from statsmodels.genmod.generalized_linear_model import GLM

        weights = block.weights if block.weighted else None
        return GLM(block.outcome.astype(float), block.columns, self.family(), offset=block.offset, var_weights=weights)

    def fit(self, block: Block) -> PeerFit:
        result = self._glm(block).fit(tol=1e-10, tol_criterion="params")
        if not result.converged:
            raise NoAnswerError("statsmodels did not converge")
        return PeerFit("GLM", np.asarray(result.params))

    def fit_penalised(self, block: Block, regularisation: Regularisation) -> PeerFit:
        # At an L1 share of exactly 0, GLM turns to BFGS, which stops early.
        return elastic_net_fit(self._glm(block), replace(regularisation, l1_ratio=max(regularisation.l1_ratio, 1e-12)))

    def information(self, block: Block, point: Array) -> Array:
        scaled = block.columns * np.sqrt(block.weights * self.curvatures(block, point))[:, None]
        return np.asarray(scaled.T @ scaled)

    def row_scores(self, block: Block, point: Array) -> Array:
        return np.asarray(self.model(block).score_obs(point))

    def row_curvatures(self, block: Block, point: Array) -> Products:
        curvatures = block.weights * self.curvatures(block, point)
        return Products.of_each_row((block.columns * curvatures[:, None], block.columns))

    def leverages(self, block: Block, point: Array, inverse: Array) -> Array:
        return np.asarray(self.curvatures(block, point) * ((block.columns @ inverse) * block.columns).sum(axis=1))

    def predict(self, block: Block, point: Array) -> Array:
        return np.atleast_2d(self.model(block).predict(point[: block.columns.shape[1]]))


class BinaryPeer(GlmPeer):
    def fit(self, block: Block) -> PeerFit:
        return super().fit(block) if block.weighted else newton_fit(self.model(block))

    def variances(self, means: Array) -> Array:
        return means * (1 - means)
