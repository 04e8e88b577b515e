"""A linear mixed model, judged at its reported variances: statsmodels' MixedLM often stops short of the optimum.

With F F' a term's covariance over the residual variance, the columns Z F have independent effects of variance one.
MixedLM is given those, so it takes any structure, and a variance of zero too. A second implementation by sparse LU
gives the errors, and stands in where the groups are too large for MixedLM.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import splu

from statreport.crosscheck.answer import Answer
from statreport.crosscheck.blocks import Block
from statreport.crosscheck.claim import Array, Claim
from statreport.crosscheck.coordinates import Coordinates
from statreport.crosscheck.likelihood import ROUNDING, Likelihood
from statreport.crosscheck.peers.peer import Peer
from statreport.crosscheck.tolerances import SEARCH_TOLERANCE, TOLERANCE
from statreport.crosscheck.verdict import Difference, Quantity, Reconciliation, checker, largest_gap

STEP = 1e-3
PACKED = 30
"""MixedLM loops over its groups, so independent ones are joined until they have about so many effects."""
MOST_CELLS = 4_000_000
MOST_STEPPED_CELLS = 3_000_000
WIDEST_RATIO = 100
"""Of a random effect's standard deviation to the residual one. Beyond it MixedLM loses digits."""


class _Solved(NamedTuple):
    log_likelihood: float
    move: Array
    """From the reported coefficients."""
    covariance: Array
    variance: float


@dataclass(frozen=True)
class _Rows:
    columns: Array
    """Working, (rows, columns)."""
    residuals: Array
    """At the reported coefficients."""
    weights: Array
    terms: Sequence[tuple[Array, Array]]
    """Codes, and orthonormal columns (rows, effects); those with the most groups first, which keeps LU sparse."""
    log_units: float
    """What the raw columns' restricted likelihood exceeds the working ones' by."""

    def effects(self, roots: Sequence[Array]) -> Any:
        """Z F, with a column for each effect of each group."""
        parts = []
        for (codes, columns), root in zip(self.terms, roots, strict=True):
            size = len(root)
            places = (codes[:, None] * size + np.arange(size)).ravel()
            parts.append(sparse.csr_array(((columns @ root).ravel(), places, np.arange(len(codes) + 1) * size)))
        return sparse.hstack(parts, format="csr")

    def solve(self, roots: Sequence[Array]) -> _Solved:
        """Henderson's equations: C' V⁻¹ C = (C - Z F U)' W (C - Z F U) + U' U, where U is the ridge fit of C."""
        effects, both = self.effects(roots), np.column_stack([self.columns, self.residuals])
        weighted = effects.T @ sparse.diags_array(self.weights)
        inner = sparse.csc_array(weighted @ effects + sparse.eye_array(effects.shape[1]))
        factors = splu(inner, permc_spec="NATURAL", diag_pivot_thresh=0, options={"SymmetricMode": True})
        ridge = factors.solve(weighted @ both)
        left = both - effects @ ridge
        crossed = (left.T * self.weights) @ left + ridge.T @ ridge
        inverse = np.linalg.inv(crossed[:-1, :-1])
        move = inverse @ crossed[:-1, -1]
        variance = (crossed[-1, -1] - move @ crossed[:-1, -1]) / self.spare
        deviance = np.log(factors.U.diagonal()).sum() - np.linalg.slogdet(inverse)[1]
        deviance += self.spare * (1 + np.log(2 * np.pi * variance))
        return _Solved(self.log_units - deviance / 2, move, variance * inverse, variance)

    @property
    def spare(self) -> float:
        return float(self.weights.sum() - self.columns.shape[1])

    @cached_property
    def _packs(self) -> tuple[Array, Array]:
        """The group of MixedLM that each row, and each effect, is in."""
        pattern = abs(self.effects([np.ones((columns.shape[1],) * 2) for _, columns in self.terms]))
        pattern.data[:] = 1
        parts = connected_components(pattern.T @ pattern, directed=False)[1]
        sizes = np.bincount(parts)
        packs = np.unique((np.cumsum(sizes) - sizes) // PACKED, return_inverse=True)[1][parts]
        return packs[pattern.indices[pattern.indptr[:-1]]], packs

    @property
    def peer_cells(self) -> float:
        """The size of MixedLM's dense matrices."""
        rows, effects = self._packs
        return float(np.bincount(rows, self.weights) @ np.bincount(effects))

    def by_statsmodels(self, roots: Sequence[Array]) -> tuple[float, Array]:
        """Its restricted log-likelihood, and the move to its coefficients."""
        from statsmodels.regression.mixed_linear_model import MixedLM, MixedLMParams, VCSpec

        of_rows, of_effects = self._packs
        rows = np.repeat(np.arange(len(of_rows)), self.weights.astype(int))
        rows = rows[np.argsort(of_rows[rows], kind="stable")]
        effects = self.effects(roots)[rows][:, np.argsort(of_effects, kind="stable")]
        down, across = (np.append(0, np.cumsum(np.bincount(packs))) for packs in (of_rows[rows], of_effects))
        blocks = [effects[down[i] : down[i + 1], across[i] : across[i + 1]].toarray() for i in range(len(down) - 1)]
        names = [[str(column) for column in range(block.shape[1])] for block in blocks]
        specification = VCSpec(["effects"], [names], [blocks])
        model = MixedLM(self.residuals[rows], self.columns[rows], of_rows[rows], exog_vc=specification)
        model.cov_pen = None  # which only its fit sets
        none, one = np.zeros((0, 0)), np.ones(1)
        move = model.get_fe_params(none, one)[0]
        value = model.loglike(MixedLMParams.from_components(move, none, vcomp=one), profile_fe=False)
        return float(value + self.log_units), np.asarray(move)


def _posed(claim: Claim, peer: Peer) -> tuple[Likelihood, _Rows, list[Array]]:
    """With each term's reported F, whose columns are its principal axes, the largest first."""
    coordinates = Coordinates.orthonormal(claim)
    assert coordinates.rotation is not None and claim.model.residual_variance
    block = Block.of(claim.observations, np.flatnonzero(claim.observations.weights))
    columns = coordinates.columns(block.columns)
    residuals = block.outcome - columns @ coordinates.to_working(claim.reported.parameters)
    terms, roots = [], []
    for term in sorted(claim.model.random, key=lambda term: -term.codes.max()):
        orthonormal, upper = np.linalg.qr(term.columns.T / np.sqrt(len(term.codes)))
        codes = np.unique(term.codes[block.rows], return_inverse=True)[1]
        terms.append((codes, orthonormal[block.rows] * np.sqrt(len(term.codes))))
        sizes, axes = linalg.eigh(upper @ term.covariance @ upper.T / claim.model.residual_variance)
        roots.append((axes * np.sqrt(np.maximum(sizes, 0)))[:, ::-1])
    log_units = float(np.log(np.abs(np.diag(coordinates.rotation)) / coordinates.scale).sum())
    rows = _Rows(columns, residuals, block.weights, terms, log_units)
    return Likelihood(peer, claim.observations, coordinates), rows, roots


def _answer(claim: Claim, likelihood: Likelihood, solved: _Solved) -> Answer:
    point = likelihood.coordinates.to_working(claim.reported.parameters) + solved.move
    noise = ROUNDING * (np.abs(point).sum() + likelihood.yardsticks.magnitude) / TOLERANCE
    return Answer(likelihood=likelihood, point=point, covariance=solved.covariance, floor=noise**2 * np.eye(len(point)))


def solve(claim: Claim, peer: Peer) -> Answer:
    likelihood, rows, roots = _posed(claim, peer)
    return _answer(claim, likelihood, rows.solve(roots))


def _directions(roots: Sequence[Array]) -> Iterator[tuple[int, Array]]:
    """Each term with a change of its F: an axis grows, or leans towards a smaller one."""
    for index, root in enumerate(roots):
        axes, sizes, _ = np.linalg.svd(root)
        for row, column in zip(*np.tril_indices(len(root)), strict=True):
            yield index, np.outer(axes[:, row], np.eye(len(root))[column]) * np.hypot(sizes[row], 0.1)


def _largest_gain(value_at: Callable[[Sequence[Array]], float], roots: Sequence[Array], value: float) -> float:
    """The most that the parabola through three points promises, within a unit step in any of the `_directions`."""
    gains = [0.0]
    for index, change in _directions(roots):
        above, below = (
            value_at([root + side * change if place == index else root for place, root in enumerate(roots)])
            for side in (STEP, -STEP)
        )
        slope, bend = abs(above - below) / (2 * STEP), (2 * value - above - below) / STEP**2
        gains.append(slope**2 / (2 * bend) if bend > slope else slope - bend / 2)
    return float(np.max(gains))


def compare(claim: Claim, peer: Peer) -> Reconciliation:
    """The variances are measured by √(2 gain): how many standard errors away a higher likelihood lies."""
    reported, size = claim.reported, claim.model.size
    likelihood, rows, roots = _posed(claim, peer)
    solved = rows.solve(roots)
    by_peer = rows.peer_cells <= MOST_CELLS and max(np.abs(root).max() for root in roots) <= WIDEST_RATIO
    stepped_by_peer = by_peer and 2 * rows.peer_cells * len(list(_directions(roots))) <= MOST_STEPPED_CELLS
    value, move = rows.by_statsmodels(roots) if by_peer else solved[:2]
    if stepped_by_peer:
        gain = _largest_gain(lambda moved: rows.by_statsmodels(moved)[0], roots, value)
    else:
        gain = _largest_gain(lambda moved: rows.solve(moved).log_likelihood, roots, solved.log_likelihood)
    gain += rows.spare * np.log(solved.variance / (claim.model.residual_variance or np.nan)) ** 2 / 4
    answer = _answer(claim, likelihood, solved._replace(move=move))
    ours = answer.contrasts(np.vstack([np.eye(size), reported.contrasts]))
    errors, yardstick = answer.errors(ours), answer.yardsticks(ours)
    differences: dict[Quantity, Difference] = {
        "coefficients": Difference(largest_gap(reported.estimates, ours.value, yardstick), TOLERANCE, checker(by_peer)),
        "variances": Difference(float(np.sqrt(2 * gain)), 10 * SEARCH_TOLERANCE, checker(stepped_by_peer)),
        "std_errors": Difference(largest_gap(reported.std_errors, errors, yardstick), TOLERANCE),
    }
    if reported.log_likelihood is not None:
        gap = abs(reported.log_likelihood - value) / max(1, claim.cases / 1000)
        differences["log_likelihood"] = Difference(gap, TOLERANCE, checker(by_peer))
    return Reconciliation(
        peer="MixedLM" if by_peer else None,
        refitted=False,
        differences=differences,
        parameters=ours.value[:size],
        std_errors=errors[:size],
        resamples=0,
        profile_limits=0,
        answer=answer.without_rows(),
    )
