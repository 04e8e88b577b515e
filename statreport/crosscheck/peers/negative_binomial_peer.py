"""Negative binomial regression. The last parameter is the root of statsmodels' alpha, and θ = 1 / α.

A row's log-likelihood is log Γ(y + θ) - log Γ(θ) - log y! + y log(α μ) - (y + θ) log(1 + α μ).
"""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import special

from statreport.crosscheck.blocks import Block
from statreport.crosscheck.claim import Array, StatedModel
from statreport.crosscheck.peers.peer import NoAnswerError, PeerFit, Products, Regularisation, Yardsticks
from statreport.crosscheck.peers.poisson_peer import PoissonPeer

NEARLY_POISSON = 1e-3
"""Where alpha times the largest count is smaller, statsmodels' gamma functions cancel to noise. Its Poisson model
then stands in, with the next two terms of the series in alpha."""
SMALL_ALPHA = 1e-4
"""Below this they cancel too, however large the counts are. Their series in 1 / θ then stand in."""


def _negative_binomial(block: Block) -> Any:
    from statsmodels.discrete.discrete_model import NegativeBinomial

    counts = block.outcome.astype(float)
    model = NegativeBinomial(counts, block.columns, offset=block.offset, check_rank=False, hasconst=False)
    model._transparams = False  # otherwise alpha is read as its logarithm until a fit has ended
    return model


def _nearly_poisson(block: Block, alpha: float) -> bool:
    return bool(alpha * max(block.outcome.max(), 1) < NEARLY_POISSON)


def _series(counts: Array, mean: Array) -> tuple[Array, Array]:
    """The multipliers of alpha and of its square in each row's log-likelihood."""
    gap = counts - mean
    return (gap**2 - counts) / 2, counts**2 / 4 - counts / 12 - gap**2 * (counts + 2 * mean) / 6


def _beyond_poisson(counts: Array, mean: Array, alpha: float) -> tuple[Array, Array, Array]:
    """What a small α adds to the Poisson log-likelihood, and its first and second derivatives by α.

    With log Γ(x) = (x - ½) log x - x + 1 / (12 x) + const, v = 1 + α y and u = α (y - μ) / (1 + α μ), it adds
    (y + 1 / α) log(1 + u) - (y - μ) - ½ log v - α² y / (12 v), to within α³ / 360.
    """
    v = 1 + alpha * counts
    u = alpha * (counts - mean) / (1 + alpha * mean)
    rest = (u - np.log1p(u)) / alpha**2
    return (
        (counts + 1 / alpha) * np.log1p(u) - (counts - mean) - np.log(v) / 2 - alpha**2 * counts / (12 * v),
        rest - counts / (2 * v) - (1 - v**-2) / 12,
        ((u / alpha) ** 2 / v - 2 * rest) / alpha + counts**2 / (2 * v**2) - counts / (6 * v**3),
    )


class NegativeBinomialPeer(PoissonPeer):
    name = "NegativeBinomial"
    rows_hold_the_information = False

    def yardsticks(self, outcome: Array, weights: Array) -> Yardsticks:
        """A case holds less information than a Poisson count would, by about the ratio of their variances."""
        poisson = super().yardsticks(outcome, weights)
        mean = poisson.curvature
        curvature = mean**2 / max(mean, float(np.average((outcome - mean) ** 2, weights=weights)))
        return replace(poisson, predictor=curvature**-0.5, curvature=curvature)

    def extra_curvatures(self, extras: Array, yardsticks: Yardsticks) -> Array:
        """Large counts that are nearly Poisson fix alpha very closely."""
        mean = yardsticks.prediction
        return np.maximum(2 * (extras * mean / (1 + extras**2 * mean)) ** 2, 1)

    def start(self, model: StatedModel) -> Array:
        return np.append(np.zeros(model.size - 1), 1.0)

    def fit(self, block: Block) -> PeerFit:
        poisson = super().fit(block)
        counts = block.outcome
        mean = self.predict(block, poisson.parameters)[0]
        excess = 2 * _series(counts, mean)[0] @ block.weights
        if excess <= 0:
            return PeerFit(poisson.model, np.append(poisson.parameters, 0.0))
        if block.weighted:
            raise NoAnswerError("statsmodels has no weighted negative binomial model")
        start = np.append(poisson.parameters, excess / (mean @ mean))
        fitted = (
            _negative_binomial(block)
            .fit(start, method="bfgs", maxiter=500, gtol=1e-8, disp=0, skip_hessian=True)
            .params
        )
        return PeerFit(self.name, np.append(fitted[:-1], np.sqrt(fitted[-1])))

    def fit_penalised(self, block: Block, regularisation: Regularisation) -> PeerFit:
        raise NoAnswerError("statsmodels has no negative binomial model with this penalty")

    def _rows(self, block: Block, point: Array) -> tuple[Array, Array]:
        """Each row's log-likelihood, and its scores by the coefficients and alpha."""
        alpha = point[-1] ** 2
        counts = block.outcome
        mean = self.predict(block, point)[0]
        slopes = (counts - mean) / (1 + alpha * mean)
        if _nearly_poisson(block, alpha):
            first, second = _series(counts, mean)
            values = self.model(block).loglikeobs(point[:-1]) + alpha * first + alpha**2 * second
            by_alpha = first + 2 * alpha * second
        elif alpha < SMALL_ALPHA:
            added, by_alpha, _ = _beyond_poisson(counts, mean, alpha)
            values = self.model(block).loglikeobs(point[:-1]) + added
        else:
            values = _negative_binomial(block).loglikeobs(np.append(point[:-1], alpha))
            # As NegativeBinomial.score, which gives only the sum over rows.
            gammas = special.digamma(counts + 1 / alpha) - special.digamma(1 / alpha)
            by_alpha = (np.log1p(alpha * mean) - gammas) / alpha**2 + slopes / alpha
        return values, np.column_stack([block.columns * slopes[:, None], by_alpha])

    def evaluate(self, block: Block, points: Array) -> tuple[Array, Array]:
        values = np.zeros(len(points))
        scores = np.zeros(points.shape)
        for place, point in enumerate(points):
            row_values, row_scores = self._rows(block, point)
            values[place] = block.weights @ row_values
            scores[place] = block.weights @ row_scores
        scores[:, -1] *= 2 * points[:, -1]
        return values, scores

    def row_scores(self, block: Block, point: Array) -> Array:
        scores = self._rows(block, point)[1]
        scores[:, -1] *= 2 * point[-1]
        return scores

    def _curvatures(self, block: Block, point: Array) -> Array:
        """Minus each row's weighted second derivatives: by η twice, by η and √α, and by √α twice."""
        phi = point[-1]
        alpha = phi**2
        counts = block.outcome
        mean = self.predict(block, point)[0]
        spread = 1 + alpha * mean
        by_alpha = self._rows(block, point)[1][:, -1]
        if _nearly_poisson(block, alpha):
            bend = 2 * _series(counts, mean)[1]
        elif alpha < SMALL_ALPHA:
            bend = _beyond_poisson(counts, mean, alpha)[2]
        else:
            theta = 1 / alpha
            gammas = special.polygamma(1, counts + theta) - special.polygamma(1, theta)
            by_theta = gammas + alpha**2 * (mean / spread + (counts - mean) / spread**2)
            bend = theta**4 * by_theta - 2 * theta * by_alpha
        along = mean * (1 + alpha * counts) / spread**2
        across = 2 * phi * mean * (counts - mean) / spread**2
        return np.asarray(block.weights * np.array([along, across, -2 * by_alpha - 4 * alpha * bend]))

    def information(self, block: Block, point: Array) -> Array:
        """As NegativeBinomial.hessian, which takes no weights."""
        along, across, corner = self._curvatures(block, point)
        scaled = block.columns * np.sqrt(along)[:, None]
        edge = across @ block.columns
        return np.block([[scaled.T @ scaled, edge[:, None]], [edge, corner.sum()]])

    def row_curvatures(self, block: Block, point: Array) -> Products:
        """Each row's information on the coefficients alone."""
        columns = np.column_stack([block.columns, np.zeros(len(block.rows))])
        return Products.of_each_row((self._curvatures(block, point)[0, :, None] * columns, columns))

    def leverages(self, block: Block, point: Array, inverse: Array) -> Array:
        raise NoAnswerError("a negative binomial model has no hat values")
