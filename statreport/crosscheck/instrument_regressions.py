"""The diagnostics of instruments, each from a regression of its own."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from statreport.crosscheck import unpenalised
from statreport.crosscheck.claim import Array, Claim, Reported
from statreport.crosscheck.dummy_regression import residuals_on
from statreport.crosscheck.peers import PEERS
from statreport.crosscheck.peers.peer import NoAnswerError
from statreport.crosscheck.second_stage import standardised, without_effects_in_both


class InstrumentRegressions:
    """Of one data set. `instrumented` are places among the claim's columns."""

    def __init__(self, claim: Claim, instrumented: Sequence[int]) -> None:
        from scipy import linalg

        rows = np.arange(len(claim.observations.weights))
        scale = standardised(claim.observations.read_columns(rows)[:, claim.model.columns :], claim.model.intercept)[1]
        self.claim = claim = without_effects_in_both(claim)
        self.weights, self.outcome = claim.observations.weights, claim.observations.outcome
        both = claim.observations.read_columns(rows)
        columns, first = np.hsplit(both, [claim.model.columns])
        self.doubted = columns[:, instrumented]
        self.controls = standardised(np.delete(columns, instrumented, axis=1), claim.model.intercept)[0]
        self.width = self.controls.shape[1]
        excluded = self.partialled(first)
        triangle, order = linalg.qr(excluded, mode="r", pivoting=True)
        kept = np.sort(order[: np.count_nonzero(np.abs(np.diag(triangle)) > 1e-7)])
        self.excluded, self.scale = excluded[:, kept], scale[kept]

    def partialled(self, values: Array) -> Array:
        return residuals_on(values, self.controls, self.weights) if self.width else values

    def fitted(self, values: Array) -> Array:
        """From the instruments, beyond the controls."""
        return np.asarray(values - residuals_on(values, self.excluded, self.weights))

    def two_stage(self, values: Array, columns: Array) -> Array:
        from statsmodels.regression.linear_model import WLS

        if not columns.size:
            return np.zeros(0)
        fitted, scale = standardised(self.fitted(self.partialled(columns)), False)
        return np.asarray(WLS(self.partialled(values[:, None])[:, 0], fitted, self.weights).fit().params / scale)

    def regress(self, values: Array, *, ways_added: bool) -> tuple[Array, Array]:
        """The instruments' raw coefficients by statsmodels, and their covariance of the claim's kind.

        With two-way clusters and `ways_added`, it is the sum of those by each.
        """
        from statsmodels.regression.linear_model import WLS

        columns = np.hstack([self.controls, self.excluded])
        solved = WLS(values, columns, self.weights, hasconst=False).fit().params
        claim = replace(
            self.claim,
            observations=replace(self.claim.observations, read_columns=lambda rows: columns[rows], outcome=values),
            model=replace(self.claim.model, columns=len(solved), instruments=0),
            reported=Reported.only(solved),
        )
        samplings = [claim.sampling]
        if ways_added and claim.sampling.second_clusters is not None:
            samplings = [replace(claim.sampling, clusters=way, second_clusters=None) for way in claim.sampling.ways]
        covariance = np.zeros((len(solved), len(solved)))
        for sampling in samplings:
            answer = unpenalised.solve(replace(claim, sampling=sampling), PEERS[claim.model.family])
            if answer.covariance is None:
                raise NoAnswerError("it found no standard errors of its own")
            covariance += answer.covariance
        gradient = answer.contrasts(np.eye(len(solved))[self.width :]).gradient / self.scale[:, None]
        return solved[self.width :] / self.scale, gradient @ covariance @ gradient.T

    def overidentification(self, robust: bool) -> float:
        """Sargan's n R², or Hansen's J as the explained sum of squares of ones on the units' scores."""
        from statsmodels.regression.linear_model import OLS

        claim, weights = self.claim, self.weights
        slopes = self.two_stage(self.outcome, self.doubted)
        residuals = self.partialled((self.outcome - self.doubted @ slopes)[:, None])
        left = 1 - (claim.model.absorbed - claim.model.nested) / claim.cases
        if not robust:
            return float(claim.cases * left * (weights @ self.fitted(residuals) ** 2 / (weights @ residuals**2))[0])
        fitted = standardised(self.fitted(self.partialled(self.doubted)), False)[0]
        spare = np.linalg.svd(residuals_on(self.excluded, fitted, weights), full_matrices=False)[0]
        scores = spare[:, : self.excluded.shape[1] - len(slopes)] * residuals * weights[:, None]
        if (clusters := claim.sampling.clusters) is None:
            ones = np.sqrt(weights) if claim.sampling.frequency else np.ones(len(weights))
            return float(left * OLS(ones, scores / ones[:, None], hasconst=False).fit().ess)
        sums = np.column_stack([np.bincount(clusters, column) for column in scores.T])[np.unique(clusters)]
        return float(OLS(np.ones(len(sums)), sums, hasconst=False).fit().fvalue)
