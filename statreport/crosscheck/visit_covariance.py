"""A claim with an unstructured covariance of visits: statsmodels' GLS at that covariance, and a second restricted
likelihood, which must be as high as is claimed and level there.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import linalg

from statreport.crosscheck.answer import Answer
from statreport.crosscheck.claim import Array, Claim
from statreport.crosscheck.coordinates import Coordinates
from statreport.crosscheck.likelihood import Likelihood
from statreport.crosscheck.peers.peer import Peer
from statreport.crosscheck.tolerances import SEARCH_TOLERANCE, TOLERANCE
from statreport.crosscheck.verdict import Difference, Quantity, Reconciliation, largest_gap

DIRECTIONS = 8
"""Random ones, along which the likelihood's slope is taken. A slope in any entry shows in all of them."""


@dataclass(frozen=True)
class _People:
    groups: list[tuple[Array, Array]]
    """Each set of visits, with the values of those who had it: (visits, people, the columns and then the outcome)."""

    @classmethod
    def of(cls, claim: Claim, coordinates: Coordinates) -> Self:
        stated, clusters, observations = claim.model.visits, claim.sampling.clusters, claim.observations
        assert stated and clusters is not None
        rows = np.flatnonzero(observations.weights)
        outcome = observations.outcome[rows] - (0 if observations.offset is None else observations.offset[rows])
        values = np.column_stack([coordinates.columns(observations.read_columns(rows)), outcome])
        places = np.full((clusters.max() + 1, len(stated.covariance)), -1)
        places[clusters[rows], stated.codes[rows]] = np.arange(len(rows))
        sets, member = np.unique(places >= 0, axis=0, return_inverse=True)
        groups = [(np.flatnonzero(had), places[member.ravel() == place][:, had]) for place, had in enumerate(sets)]
        return cls([(visits, values[theirs.T]) for visits, theirs in groups if len(visits)])

    def whitened(self, covariance: Array) -> tuple[Array, float]:
        """The rows times Σ^-½, and the log determinant of the covariance of them all."""
        parts, determinant = [], 0.0
        for visits, values in self.groups:
            block = covariance[np.ix_(visits, visits)]
            deviations = np.sqrt(block.diagonal())
            sizes, axes = linalg.eigh(block / np.outer(deviations, deviations))
            parts.append(np.tensordot((axes / np.sqrt(sizes)).T / deviations, values, 1).reshape(-1, values.shape[-1]))
            determinant += values.shape[1] * np.log(sizes * deviations**2).sum()
        return np.concatenate(parts), determinant

    def restricted(self, covariance: Array) -> float:
        """-(log|Σ| + log|X'Σ⁻¹X| + RSS + (n - p) log 2π) / 2, all from one QR factor."""
        rows, determinant = self.whitened(covariance)
        *pivots, residual = np.abs(np.diagonal(np.linalg.qr(rows, mode="r")))
        spare = len(rows) - len(pivots)
        return float(-(determinant + 2 * np.log(pivots).sum() + residual**2 + spare * np.log(2 * np.pi)) / 2)

    def remaining_step(self, covariance: Array) -> float:
        """The largest |slope| / √curvature, by central differences: how many standard errors remain to the top."""
        deviations = np.sqrt(covariance.diagonal())
        scale = np.outer(deviations, deviations)
        room = min(linalg.eigvalsh((covariance / scale)[np.ix_(visits, visits)])[0] for visits, _ in self.groups)
        top, steps = self.restricted(covariance), []
        for noise in np.random.default_rng(0).standard_normal((DIRECTIONS, *scale.shape)):
            move = 3e-4 * room * scale * (noise + noise.T) / np.linalg.norm(noise + noise.T)
            above, below = self.restricted(covariance + move), self.restricted(covariance - move)
            curvature = 2 * top - above - below
            steps.append(abs(above - below) / 2 / np.sqrt(curvature) if curvature > 0 else np.inf)
        return float(max(steps))


def _solved(claim: Claim, peer: Peer) -> tuple[_People, Answer]:
    from statsmodels.regression.linear_model import GLS

    assert claim.model.visits
    coordinates = Coordinates.orthonormal(claim)
    people = _People.of(claim, coordinates)
    # Whitened here, block by block, since statsmodels would hold the covariance of all the rows as one matrix.
    rows = people.whitened(claim.model.visits.covariance)[0]
    fit: Any = GLS(rows[:, -1], rows[:, :-1], hasconst=False).fit()
    likelihood, covariance = Likelihood(peer, claim.observations, coordinates), fit.normalized_cov_params
    return people, Answer(likelihood=likelihood, point=fit.params, covariance=covariance, floor=covariance)


def solve(claim: Claim, peer: Peer) -> Answer:
    return _solved(claim, peer)[1]


def compare(claim: Claim, peer: Peer) -> Reconciliation:
    stated, reported, size = claim.model.visits, claim.reported, claim.model.size
    assert stated and reported.log_likelihood is not None
    people, answer = _solved(claim, peer)
    ours = answer.contrasts(np.vstack([np.eye(size), reported.contrasts]))
    errors, yardstick = answer.errors(ours), answer.yardsticks(ours)
    to_raw = answer.likelihood.coordinates.functionals(np.eye(size))
    height = people.restricted(stated.covariance) + np.linalg.slogdet(to_raw)[1]
    differences: dict[Quantity, Difference] = {
        "coefficients": Difference(largest_gap(reported.estimates, ours.value, yardstick), TOLERANCE, "statsmodels"),
        "std_errors": Difference(largest_gap(reported.std_errors, errors, yardstick), TOLERANCE, "statsmodels"),
        "visit_covariance": Difference(people.remaining_step(stated.covariance), SEARCH_TOLERANCE),
        "log_likelihood": Difference(abs(height - reported.log_likelihood) / max(claim.cases / 1000, 1), TOLERANCE),
    }
    return Reconciliation(
        peer="GLS, at the reported covariance of the visits",
        refitted=False,
        differences=differences,
        parameters=ours.value[:size],
        std_errors=errors[:size],
        resamples=0,
        profile_limits=0,
        answer=answer.without_rows(),
    )
