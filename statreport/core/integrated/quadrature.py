"""One scalar effect u ~ N(0, 1) for each group, with η = x'β + σ z u, by adaptive Gauss-Hermite quadrature.

A group's likelihood is ∫ exp(-h(u)) du / √(2π), with h = Σ w loss + u² / 2. The nodes are centred on the minimum of h
and scaled by its curvature. With π the nodes' shares of the sum, and s and S the first and second derivatives of h by
the parameters, the gradient is E_π s, and the Hessian is E_π S - Var_π s (Louis's identity).
"""

from functools import cache

import numpy as np
from scipy import sparse, special

from statreport.core.arrays import Array
from statreport.core.integrated.marginal import SETTLED, Marginal, MarginalFit, MarginalTerms, Responses, maximise

NODES = (7, 13, 21, 33, 51, 81, 127, 201, 301)
UNMOVED = 2e-4
"""More nodes may change the log-likelihood by this much, and an estimate by this many standard errors."""
TILE_ROWS = 2048
TILE_CELLS = 100_000


@cache
def _rule(count: int) -> tuple[Array, Array]:
    """Nodes t, and the logarithms of weights for ∫ f(t) dt / √(2π)."""
    nodes, weights = special.roots_hermitenorm(count)
    return nodes, np.log(weights) + (nodes**2 - np.log(2 * np.pi)) / 2


class _Groups:
    """Some whole groups, whose rows are in order. Arrays are (rows or groups, members, nodes)."""

    def __init__(self, responses: Responses, codes: Array, column: Array) -> None:
        self.responses = responses
        starts = np.flatnonzero(np.diff(codes, prepend=-1))
        self.levels = codes[starts]
        self.sizes = np.diff(starts, append=len(codes))
        self.column = column
        self.largest = np.maximum(np.maximum.reduceat(np.abs(column), starts), 1e-100)[:, None]
        self.columns = np.vstack([responses.columns, column])
        self.weighted = self.columns * responses.weights

        def summing(multipliers: Array) -> sparse.csr_matrix:
            count, rows = multipliers.shape
            ends = np.append((starts + rows * np.arange(count)[:, None]).ravel(), count * rows)
            parts = (multipliers.ravel(), np.tile(np.arange(rows), count), ends)
            return sparse.csr_matrix(parts, shape=(count * len(starts), rows))

        self.total = summing(responses.weights[None])
        self.by_columns = summing(self.weighted)
        self.by_effect = summing(self.weighted[-1:])
        self.by_square = summing(self.weighted[-1:] * column)

    def _each_row(self, values: Array) -> Array:
        return np.repeat(values, self.sizes, axis=0)

    def _summed(self, by: sparse.csr_matrix, values: Array) -> Array:
        return np.asarray(by @ values.reshape(len(values), -1)).reshape(-1, *values.shape[1:])

    def _modes(self, fixed: Array, sigma: Array, phi: Array, modes: Array) -> tuple[Array, Array]:
        """The minima of h and its curvatures, by Newton's method within a bracket that narrows."""
        responses = self.responses
        loadings = self.column[:, None] * sigma
        below, above = np.full(modes.shape, -np.inf), np.full(modes.shape, np.inf)
        farthest = 3 / np.maximum(self.largest * np.abs(sigma), 1e-100)
        for _ in range(200):
            eta = fixed + loadings * self._each_row(modes)
            _, slopes, curvatures = responses.density.expand(eta, responses.outcome[:, None], phi)
            slope, curvature = modes + sigma * (self.by_effect @ slopes), 1 + sigma**2 * (self.by_square @ curvatures)
            step = np.clip(-slope / curvature, -farthest, farthest)
            moving = np.abs(slope) > 1e-2 * np.sqrt(curvature)
            if not moving.any():
                return modes + step, curvature
            below, above = np.where(slope < 0, modes, below), np.where(slope > 0, modes, above)
            half = np.where(moving, (above - below) / 2, np.inf)
            modes = modes + np.clip(step, -half, half)
        return modes, curvature

    def expand(self, theta: Array, counts: Array, modes: Array, count: int) -> tuple[MarginalTerms, Array]:
        """`counts` says how often each member has each group. Also gives the new modes."""
        responses = self.responses
        density, width = responses.density, len(responses.columns)
        beta, sigma, phi = responses.split(theta)
        fixed = responses.columns.T @ beta.T + responses.offset[:, None]
        modes, curvature = self._modes(fixed, sigma[:, 0], phi, modes)
        nodes, log_weights = _rule(count)
        effects = modes[..., None] + nodes / np.sqrt(curvature)[..., None]
        of_rows = self._each_row(effects)
        eta = of_rows * (self.column[:, None, None] * sigma)
        eta += fixed[..., None]
        arguments = eta, responses.outcome[:, None, None], phi[:, None]
        losses, slopes, curvatures = density.expand(*arguments)
        logs = log_weights - self._summed(self.total, losses) - effects**2 / 2
        peaks = logs.max(axis=2)
        shares = np.exp(logs - peaks[..., None])
        totals = shares.sum(axis=2)
        shares /= totals[..., None]
        value = (counts * (np.log(curvature) / 2 - peaks - np.log(totals))).sum(axis=0)
        counted = shares * counts[..., None]
        row_shares = self._each_row(counted)

        scores = self._summed(self.by_columns, slopes).reshape(-1, *effects.shape)
        scores[width] *= effects
        hessian = np.zeros((len(theta), theta.shape[1], theta.shape[1]))
        curvatures = curvatures * row_shares
        hessian[:, :width, :width] = (self.weighted[:width] * _dot(curvatures).T[:, None]) @ responses.columns.T
        curvatures *= of_rows
        hessian[:, width, :width] = (_dot(curvatures).T * self.column) @ self.weighted[:width].T
        hessian[:, width, width] = (self.weighted[width] * self.column) @ _dot(curvatures, of_rows)
        if density.extras:
            by_phi, across, twice, _ = density.by_extra(*arguments)
            scores = np.concatenate([scores, self._summed(self.total, by_phi)[None]])
            across *= row_shares
            hessian[:, -1, :width] = (self.weighted[:width] @ _dot(across)).T
            hessian[:, -1, width] = self.weighted[width] @ _dot(across, of_rows)
            hessian[:, -1, -1] = responses.weights @ _dot(twice, row_shares)
        hessian = np.tril(hessian) + np.tril(hessian, -1).transpose(0, 2, 1)
        means = np.einsum("pgmk,gmk->pgm", scores, shares)
        scores -= means[..., None]
        scores *= np.sqrt(counted)
        spread = scores.transpose(2, 0, 1, 3).reshape(*theta.shape, -1)
        hessian -= spread @ spread.transpose(0, 2, 1)
        return MarginalTerms(value, np.einsum("pgm,gm->mp", means, counts), hessian), modes


def _dot(first: Array, second: Array | None = None) -> Array:
    """The sum over nodes, of a product if there are two."""
    return np.einsum("rmk->rm", first) if second is None else np.einsum("rmk,rmk->rm", first, second)


class Quadrature(Marginal):
    def __init__(self, responses: Responses, codes: Array, column: Array, counts: Array | None = None) -> None:
        """`counts` is (members, groups): how often each resample holds each group."""
        self.responses = responses
        self.nodes = NODES[0]
        order = np.argsort(codes, kind="stable")
        starts = np.flatnonzero(np.diff(codes[order], prepend=-1))
        cuts = starts[np.flatnonzero(np.diff(starts // TILE_ROWS)) + 1]
        self._tiles = [_Groups(responses.on_rows(rows), codes[rows], column[rows]) for rows in np.split(order, cuts)]
        self._counts = np.ones((codes.max() + 1, 1)) if counts is None else counts.T
        self._modes = np.zeros(self._counts.shape)

    def expand(self, theta: Array, members: Array) -> MarginalTerms:
        total = MarginalTerms(np.zeros(len(theta)), np.zeros(theta.shape), np.zeros((*theta.shape, theta.shape[1])))
        for tile in self._tiles:
            together = max(1, TILE_CELLS // (len(tile.column) * self.nodes))
            for start in range(0, len(theta), together):
                some = slice(start, start + together)
                cells = np.ix_(tile.levels, members[some])
                parts, self._modes[cells] = tile.expand(
                    theta[some], self._counts[cells], self._modes[cells], self.nodes
                )
                for whole, part in zip(total, parts, strict=True):
                    whole[some] += part
        return total

    def maximise(self, start: Array, tolerance: float = SETTLED, unmoved: float = UNMOVED) -> MarginalFit:
        """From the present number of nodes, with ever more until they change nothing. That number is then kept."""
        found = maximise(self, start, 0.1, 15, patient=False)
        for self.nodes in NODES[NODES.index(self.nodes) + 1 :]:  # noqa: B020
            coarse, found = found, maximise(self, found.theta, tolerance, 40, patient=self.nodes == NODES[-1])
            moves = found.theta - coarse.theta
            lengths = np.abs(np.einsum("mi,mij,mj->m", moves, found.hessian, moves))
            if found.converged.all() and (np.abs(found.value - coarse.value) + np.sqrt(lengths)).max() < unmoved:
                break
        return found
