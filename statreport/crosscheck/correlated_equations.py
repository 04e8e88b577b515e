"""A claim with a working correlation: a second solution of Σ w D' V⁻¹ (y - μ) = 0, and statsmodels' GEE.

statsmodels estimates a correlation by other moments, so it is given the one that the second solution found.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from statreport.crosscheck.answer import Answer
from statreport.crosscheck.claim import Array, Claim, StatedCorrelation
from statreport.crosscheck.coordinates import Coordinates
from statreport.crosscheck.likelihood import ROUNDING, Likelihood
from statreport.crosscheck.peers.peer import FAILURES, NoAnswerError, Peer
from statreport.crosscheck.tolerances import SEARCH_TOLERANCE, TOLERANCE
from statreport.crosscheck.verdict import Difference, Quantity, Reconciliation, checker, largest_gap

MOST_REFITTED = 5000
"""Clusters. statsmodels takes them one by one."""
LARGEST_DENSE = 1500
"""Rows of a cluster whose correlations are held as a matrix."""
MOST_LAGS = 60
CELLS = 2_000_000


class _Alike(NamedTuple):
    """Clusters with the same number of rows. Each array is (clusters, rows), or for the columns has a further axis."""

    rows: Array
    columns: Array
    outcome: Array
    offset: Array
    visits: Array
    cases: Array


@dataclass(frozen=True)
class _Equations:
    stated: StatedCorrelation
    family: Any
    """statsmodels'."""
    groups: list[_Alike]
    weights: Array
    """Of one case of each row."""

    @classmethod
    def of(cls, claim: Claim, peer: Peer, coordinates: Coordinates) -> Self:
        stated, clusters, observations = claim.model.correlation, claim.sampling.clusters, claim.observations
        assert stated and clusters is not None
        present = np.flatnonzero(observations.weights)
        present = present[np.argsort(clusters[present], kind="stable")]
        sizes = np.bincount(clusters[present])[clusters[present]]
        dense = stated.structure != "exchangeable"
        if dense and sizes.max() > LARGEST_DENSE:
            raise NoAnswerError("its clusters are too long")
        cases = observations.weights if claim.sampling.frequency else np.ones(len(clusters))
        offset = np.zeros(len(cases)) if observations.offset is None else observations.offset
        groups = []
        for size in np.unique(sizes):
            alike = present[sizes == size].reshape(-1, size)
            cells = len(alike) * (claim.model.size**2 + size * (claim.model.size + size * dense))
            for rows in np.array_split(alike, min(cells // CELLS + 1, len(alike))):
                columns = coordinates.columns(observations.read_columns(rows.ravel())).reshape(*rows.shape, -1)
                outcome = observations.outcome[rows].astype(float)
                groups.append(_Alike(rows, columns, outcome, offset[rows], stated.visits[rows], cases[rows]))
        family = peer.working_family(stated.overdispersion)
        return cls(stated, family, groups, observations.weights / np.where(cases > 0, cases, 1))

    def _pearson(self, group: _Alike, point: Array) -> tuple[Array, Array]:
        eta = group.columns @ point + group.offset
        mean = self.family.link.inverse(eta)
        deviation = np.sqrt(self.family.variance(mean))
        return (group.outcome - mean) / deviation, self.family.link.inverse_deriv(eta) / deviation

    def scale(self, point: Array) -> float:
        """The mean square of the Pearson residuals."""
        weights = [self.weights[group.rows] * group.cases for group in self.groups]
        squares = (self._pearson(group, point)[0] ** 2 for group in self.groups)
        return float(sum(map(np.vdot, weights, squares)) / sum(part.sum() for part in weights))

    def correlation(self, point: Array) -> Array:
        """Least squares on the products of pairs of residuals, over the scale; laid out as the claim's."""
        sums, counts = np.zeros((2, MOST_LAGS + 1 if self.stated.structure == "ar1" else len(self.stated.values)))
        for group in self.groups:
            residuals, weights = self._pearson(group, point)[0], self.weights[group.rows[:, :1]]
            if self.stated.structure == "exchangeable":
                others = (group.cases * residuals).sum(axis=1, keepdims=True) - residuals
                sums += (weights * group.cases * residuals * others).sum()
                counts += (weights * group.cases * (group.cases.sum(axis=1, keepdims=True) - 1)).sum()
                continue
            first, second = group.visits[:, :, None], group.visits[:, None]
            kinds = second - first if self.stated.structure == "ar1" else first * self.stated.occasions + second
            used = (first < second) & (kinds < len(sums))
            products = (weights * residuals)[:, :, None] * residuals[:, None]
            sums += np.bincount(kinds[used], products[used], len(sums))
            counts += np.bincount(kinds[used], np.broadcast_to(weights[:, :, None], used.shape)[used], len(sums))
        means = sums / self.scale(point) / np.where(counts > 0, counts, np.inf)
        return _autoregression(means, counts) if self.stated.structure == "ar1" else np.asarray(means)

    def matrices(self, values: Array, visits: Array) -> Array:
        first, second = visits[..., :, None], visits[..., None, :]
        diagonal = np.eye(visits.shape[-1], dtype=bool)
        if self.stated.structure == "unstructured":
            return np.where(
                diagonal, 1, values[np.minimum(first, second) * self.stated.occasions + np.maximum(first, second)]
            )
        return np.where(diagonal, 1, values[0] ** (np.abs(first - second) if self.stated.structure == "ar1" else 1))

    def parts(self, point: Array, values: Array) -> Iterator[tuple[Array, Array]]:
        """The information and the score of each of some clusters."""
        for group in self.groups:
            residuals, slopes = self._pearson(group, point)
            derivatives, cases = group.columns * slopes[..., None], group.cases[..., None]
            if self.stated.structure == "exchangeable":  # by Sherman and Morrison's formula
                pull = values[0] / (1 + values[0] * (cases.sum(axis=1, keepdims=True) - 1))
                solved = (derivatives - pull * (cases * derivatives).sum(axis=1, keepdims=True)) / (1 - values[0])
            else:
                solved = np.linalg.solve(self.matrices(values, group.visits), derivatives)
            weighted = (solved * cases * self.weights[group.rows][..., None]).swapaxes(1, 2)
            yield weighted @ derivatives, (weighted @ residuals[..., None])[..., 0]

    def totals(self, point: Array, values: Array) -> tuple[Array, Array]:
        sums = [(information.sum(axis=0), score.sum(axis=0)) for information, score in self.parts(point, values)]
        return np.sum([part[0] for part in sums], axis=0), np.sum([part[1] for part in sums], axis=0)

    def root(self, point: Array, noise: float) -> tuple[Array, Array]:
        """The parameters and the correlation, by Fisher's scoring. `noise` is a residual that is only rounding."""
        length, last = 1.0, float(np.inf)
        for _ in range(300):
            scale = self.scale(point)
            values = self.stated.values if self.stated.held or scale <= 1e6 * noise**2 else self.correlation(point)
            information, score = self.totals(point, values)
            step = np.linalg.solve(information, score)
            if abs(step @ score) <= 1e-13 * scale or np.abs(step).max() <= noise:
                return point + step, values
            size = float(abs(step @ score))
            length, last = length / 2 if size > 0.98 * last and length > 0.2 else length, size
            point = point + length * step
        raise NoAnswerError("its own fit did not converge")


def _autoregression(means: Array, counts: Array) -> Array:
    """The α that minimises Σ count (mean - α^lag)², on ever finer grids. Of two as good, the positive."""
    lags = np.flatnonzero(counts)
    low, high = (-1.0 if (lags % 2).any() else 0.0), 1.0 * bool(len(lags))
    grid = np.linspace(low, high, 401)
    best = int((((grid[:, None] ** lags - means[lags]) ** 2) @ counts[lags]).argmin())
    for _ in range(5):  # on the slope, which keeps the digits that a flat minimum loses
        grid = np.linspace(grid[max(best - 1, 0)], grid[min(best + 1, 400)], 401)
        slopes = ((grid[:, None] ** lags - means[lags]) * grid[:, None] ** (lags - 1)) @ (lags * counts[lags])
        best = min(int((slopes <= 0).sum()), 400)
    return np.asarray(grid[best : best + 1])


def _covariance(claim: Claim, peer: Peer, equations: _Equations, point: Array, values: Array, inverse: Array) -> Array:
    """c Σ d d' over the clusters, where d is H⁻¹ s, or in the jackknife (H - H_g)⁺ s."""
    root = np.linalg.cholesky(inverse)
    squares, count, kind = np.zeros(inverse.shape), 0, claim.sampling.covariance
    for information, scores in equations.parts(point, values):
        moves = (scores @ root)[..., None]
        if kind == "jackknife":
            hats = root.T @ information @ root
            heavy, rest = np.trace(hats, axis1=1, axis2=2) > 0.9, np.eye(len(root)) - hats
            moves[~heavy] = np.linalg.solve(rest[~heavy], moves[~heavy])
            sizes, axes = np.linalg.eigh(rest[heavy])
            moves[heavy] = axes @ (
                axes.swapaxes(1, 2) @ moves[heavy] / np.where(sizes > 1e-9, sizes, np.inf)[..., None]
            )
        squares += moves[..., 0].T @ moves[..., 0]
        count += len(scores)
    factor = {"model": 1.0, "jackknife": (count - 1) / count}.get(kind, count / max(count - 1, 1))
    if kind == "jackknife" and equations.stated.structure == "unstructured":
        factor *= min(1 + 4 * (values != 0).sum() / sum(group.rows.size for group in equations.groups), 1.5)
    if kind == "hc1" or (kind == "hc0" and peer.estimates_dispersion):
        factor *= (claim.cases - 1) / (claim.cases - claim.model.size)
    return np.asarray(factor * root @ squares @ root.T)


class _Solved(NamedTuple):
    equations: _Equations
    values: Array
    noise: float
    answer: Answer


def _solve(claim: Claim, peer: Peer) -> _Solved:
    coordinates = Coordinates.orthonormal(claim)
    likelihood = Likelihood(peer, claim.observations, coordinates)
    equations = _Equations.of(claim, peer, coordinates)
    start = coordinates.to_working(claim.reported.parameters)
    noise = likelihood.rounding(float(np.abs(start).sum()) * coordinates.condition)
    point, values = equations.root(start, noise)
    inverse = np.linalg.inv(equations.totals(point, values)[0])
    covariance = _covariance(claim, peer, equations, point, values, inverse)
    scale = equations.scale(point)
    noise += ROUNDING * coordinates.condition * np.sqrt(scale)
    floor = inverse * max(scale, (noise / TOLERANCE) ** 2 * likelihood.total)
    return _Solved(
        equations, values, noise, Answer(likelihood=likelihood, point=point, covariance=covariance, floor=floor)
    )


def solve(claim: Claim, peer: Peer) -> Answer:
    """The check's own root, from the claim's estimates."""
    return _solve(claim, peer).answer


def _by_statsmodels(claim: Claim, solved: _Solved) -> Any:
    """Its fit from its own start, with frequencies written out as rows."""
    from statsmodels.genmod.cov_struct import CovStruct
    from statsmodels.genmod.generalized_estimating_equations import GEE

    equations, clusters = solved.equations, claim.sampling.clusters
    assert clusters is not None
    sizes = np.concatenate([group.cases.sum(axis=1) for group in equations.groups])
    if len(sizes) > MOST_REFITTED or (sizes**3).sum() > 2e9 or sizes.sum() * claim.model.size > CELLS:
        raise NoAnswerError("it is too large to refit")
    flat = (
        np.concatenate([part.reshape(-1, *part.shape[2:]) for part in parts])
        for parts in zip(*equations.groups, strict=True)
    )
    *parts, cases = flat
    rows, columns, outcome, offset, visits = (np.repeat(part, cases.astype(int), axis=0) for part in parts)
    inverses: dict[bytes, Array] = {}

    class Given(CovStruct):  # type: ignore[misc]
        def update(self, params: Array) -> None:
            """It stays as it was given."""

        def covariance_matrix_solve(self, expval: Array, index: int, stdev: Array, rhs: list[Array]) -> list[Array]:
            own = self.model.time_li[index].ravel().astype(int)
            if (key := own.tobytes()) not in inverses:
                inverses[key] = np.linalg.inv(equations.matrices(solved.values, own))
            inverse = inverses[key] / stdev / stdev[:, None]
            return [inverse @ side for side in rhs]

    given = {"family": equations.family, "cov_struct": Given(), "offset": offset, "weights": equations.weights[rows]}
    model = GEE(outcome, columns, clusters[rows], time=visits[:, None], update_dep=False, **given)
    # It stops on the length of the score, which has the information's units.
    close = 1e-6 * equations.scale(solved.answer.point) / np.sqrt(np.linalg.eigvalsh(solved.answer.floor)[-1])
    result = model.fit(maxiter=60, ctol=close, ddof_scale=0)
    if result is None or not result.converged:
        raise NoAnswerError("statsmodels did not converge")
    return result


def compare(claim: Claim, peer: Peer) -> Reconciliation:
    """Measure the reported estimates, errors, correlation and resamples against the check's own."""
    reported, size = claim.reported, claim.model.size
    solved = _solve(claim, peer)
    equations, answer, refitted = solved.equations, solved.answer, False
    with suppress(*FAILURES):
        theirs = _by_statsmodels(claim, solved)
        gap = theirs.params - answer.point
        if refitted := bool(gap @ np.linalg.solve(answer.floor, gap) < 1e-4):  # else it ran off, or to another root
            plain = claim.sampling.covariance == "model"
            covariance = np.asarray(theirs.cov_robust) if plain else answer.covariance
            answer = replace(answer, point=np.asarray(theirs.params), covariance=covariance)
    ours = answer.contrasts(np.vstack([np.eye(size), reported.contrasts]))
    errors, yardstick = answer.errors(ours), answer.yardsticks(ours)
    errors_by = checker(refitted and claim.sampling.covariance == "model")
    differences: dict[Quantity, Difference] = {
        "coefficients": Difference(
            largest_gap(reported.estimates, ours.value, yardstick), TOLERANCE, checker(refitted)
        ),
        "std_errors": Difference(largest_gap(reported.std_errors, errors, yardstick), TOLERANCE, errors_by),
    }
    if not equations.stated.held:
        differences["correlation"] = Difference(float(np.abs(solved.values - equations.stated.values).max()), TOLERANCE)
    gaps = []
    coordinates = answer.likelihood.coordinates
    for resample in reported.resamples:
        with suppress(*FAILURES):
            cases = claim.observations.weights if claim.sampling.frequency else 1.0
            weights = claim.weights_in(resample) / np.maximum(cases, 1)
            drawn = replace(equations, weights=weights, stated=replace(equations.stated, held=False))
            point = drawn.root(coordinates.to_working(resample.parameters), solved.noise)[0]
            gaps.append(largest_gap(resample.parameters, coordinates.to_raw(point), yardstick[:size]))
    if gaps:
        differences["resamples"] = Difference(max(gaps), SEARCH_TOLERANCE)
    return Reconciliation(
        peer="GEE" if refitted else None,
        refitted=refitted,
        differences=differences,
        parameters=ours.value[:size],
        std_errors=errors[:size],
        resamples=len(gaps),
        profile_limits=0,
        answer=answer.without_rows(),
    )
