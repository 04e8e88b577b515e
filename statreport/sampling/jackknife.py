"""The one-step jackknife over independent units, with Satterthwaite's degrees of freedom.

With H the information, and H_g and s_g a unit's information and score, leaving the unit out moves the estimate by

    d_g = (H - H_g)⁺ s_g,  and the covariance is  V = c Σ d_g d_g'.

Over single rows, with c = 1, that is HC3. An objective gives H_g as Z_g' Z_g (`Objective.information_roots`). Where
those parts add up to a matrix A that only approximates H, d_g = H⁻¹ (s_g + A_g (A - A_g)⁺ s_g), which is the same when
A = H. All the work is done in coordinates in which A is the identity; a unit's roots there are U_g.

For a contrast c of length 1 in those coordinates, a_g = |U_g c|² and b_g = U_g' U_g c. Under the model the variance
estimate is a quadratic form with the matrix W = diag(a) - B B', and t has tr(W)² / tr(W²) degrees of freedom.
Where the units' variances are ω_g times the model's, those shrink as (Σ a)² / Σ a² does when ω a replaces a.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from statreport.core.arrays import Array, Rows, order_by_group, spans
from statreport.core.distributions import critical_value
from statreport.core.linalg import square_root
from statreport.sampling.correction import Correction

ROUNDING = 1e-9
LIGHT = 0.05
"""Below this leverage, a few terms of the series Σ (U'U)^k give a unit's inverse."""
NOTABLE = 5e-4
"""Units of less leverage count as equal in the degrees of freedom, which moves a critical value by under 0.1%."""
MOST_CROSSED = 256
"""With more than 64 parameters, W's entries off the diagonal are summed among a contrast's weightiest units."""
TILE = 1 << 15


class Units(NamedTuple):
    """What the jackknife reads of a fit."""

    members: Array | None
    """Each row's unit, coded from 0; or None if the units are the rows."""
    copies: Array
    """How many alike units each stands for. It is zero for one that has no cases."""
    roots: Callable[[Rows], Array]
    """Gives Z for one copy of these rows, (rows, roots, parameters)."""
    scores: Callable[[Rows], Array]
    """Gives s for one copy of these units, (units, parameters)."""
    lone_variances: Array | None = None
    """For rows, the model's variance of each score over its information. It stands in at a leverage of 1."""
    multiples: Array | None = None
    """Each score over its row's only root, where they lie in one line. That saves most of the work."""
    spreads: Array | None = None
    """Each unit's ω, if they differ."""


class _Block(NamedTuple):
    """Units with the same number of roots."""

    roots: Array
    """(units, roots, directions)"""
    copies: Array
    spreads: Array


@dataclass(frozen=True, kw_only=True)
class Jackknife(Correction):
    """The covariance V, and the whitened roots from which any contrast's degrees of freedom follow."""

    projection: Array
    """(parameters, directions): from a functional to its contrast."""
    notable: list[_Block]
    slight: float
    """The number of units whose leverage is not NOTABLE."""
    lone: Array
    """(rows, directions): the roots of rows that alone determine a coefficient."""
    most_degrees: float
    """The cap on any degrees of freedom, which holds where no unit is notable."""
    model_degrees: float
    """The degrees of freedom of the variance that stands in for a lone row's."""

    @classmethod
    def of(
        cls, units: Units, information: Array, inverse: Array, *, factor: float, degrees: float, model_degrees: float
    ) -> Self:
        """`information` is A, `inverse` is that of H within the estimable directions, and `factor` is c."""
        whitener = _whitener(information, inverse)
        colouring = information @ whitener
        squares = np.zeros_like(inverse)
        notable = []
        lone = [np.zeros((0, whitener.shape[1]))]
        for chosen, rows in _batches(units, len(inverse)) if whitener.size else ():
            copies = units.copies[chosen]
            raw = units.roots(rows).reshape(-1, len(inverse))
            roots = (whitener.T @ raw.T).T.reshape(len(copies), -1, whitener.shape[1])
            leverages = np.einsum("gmk,gmk->g", roots, roots)
            if units.multiples is None:
                scores = units.scores(chosen)
                adjusted = scores + _excess(roots, scores @ whitener, leverages) @ colouring.T
                adjusted *= np.sqrt(copies)[:, None]
            else:
                room = np.where(leverages > 1 - ROUNDING, np.inf, 1 - leverages)
                adjusted = raw * (units.multiples[chosen] * np.sqrt(copies) / room)[:, None]
            squares += adjusted.T @ adjusted
            kept = (leverages > NOTABLE) & (copies > 0)
            if units.lone_variances is not None and (alone := leverages > 1 - ROUNDING).any():
                directions = _lone_directions(roots[alone], units.lone_variances[chosen][alone])
                squares += colouring @ directions.T @ directions @ colouring.T
                lone.append(directions)
            if kept.any():
                spreads = np.ones(len(copies)) if units.spreads is None else units.spreads[chosen]
                notable.append(_Block(_compressed(roots[kept]), copies[kept], spreads[kept]))
        return cls(
            covariance=factor * inverse @ squares @ inverse,
            projection=inverse @ colouring,
            notable=_merged(notable),
            slight=units.copies.sum() - sum(block.copies.sum() for block in notable),
            lone=np.vstack(lone),
            most_degrees=degrees,
            model_degrees=model_degrees,
        )

    def __add__(self, other: Self) -> Self:
        """With further units of the same fit."""
        return replace(
            self,
            covariance=self.covariance + other.covariance,
            notable=_merged([*self.notable, *other.notable]),
            slight=self.slight + other.slight,
            lone=np.vstack([self.lone, other.lone]),
        )

    def degrees(self, functionals: Array) -> Array:
        contrasts = functionals @ self.projection
        sizes = np.linalg.norm(contrasts, axis=1)
        degrees = np.full(len(contrasts), float(self.most_degrees))
        for place in np.flatnonzero(sizes > 0) if self.notable else ():
            degrees[place] = self._satterthwaite(contrasts[place] / sizes[place])
        return degrees

    def lone_shares(self, functionals: Array) -> Array:
        """The share of each functional's variance that comes from `lone` rows, under the model."""
        contrasts = functionals @ self.projection
        return ((contrasts @ self._lone_axes.T) ** 2).sum(axis=1) / (contrasts**2).sum(axis=1).clip(1e-300)

    def _satterthwaite(self, contrast: Array) -> float:
        """tr(W)² / tr(W²), from `shares` a_g and `pulls` b_g. Slight units share what is left of Σ a = 1."""
        loads = [block.roots @ contrast for block in self.notable]
        shares = np.concatenate([(load**2).sum(axis=1) for load in loads])
        pulls = np.vstack(
            [(load[:, None] @ block.roots)[:, 0] for load, block in zip(loads, self.notable, strict=True)]
        )
        copies = self._copies
        lengths = np.einsum("gk,gk->g", pulls, pulls)
        rest = max(1 - copies @ shares, 0.0) if self.slight else 0.0
        lone = float((self._lone_axes @ contrast) @ (self._lone_axes @ contrast))
        trace = copies @ (shares - lengths) + rest + lone
        squares = copies @ (shares * (shares - 2 * lengths)) + _crossed(pulls, copies, shares, lengths)
        squares += rest**2 / max(self.slight, 1) + lone**2 / self.model_degrees
        if trace < ROUNDING or squares <= ROUNDING * trace**2:
            return self.most_degrees
        return float(np.clip(trace**2 / squares * self._evenness(shares, rest), 1, max(self.most_degrees, 1)))

    def _evenness(self, shares: Array, rest: float) -> float:
        """The factor on the degrees of freedom for unequal ω. Slight units are taken to have the least."""
        spreads = np.concatenate([block.spreads for block in self.notable])
        if np.ptp(spreads) == 0:
            return 1.0
        plain, spread = (
            (self._copies @ part + left) ** 2 / (self._copies @ part**2 + left**2 / max(self.slight, 1))
            for part, left in ((shares, rest), (shares * spreads, rest * spreads.min()))
        )
        return float(min(spread / plain, 1))

    @cached_property
    def _copies(self) -> Array:
        return np.concatenate([block.copies for block in self.notable])

    @cached_property
    def _lone_axes(self) -> Array:
        return self.lone / np.linalg.norm(self.lone, axis=1, keepdims=True).clip(1e-300)

    def joint_degrees(self, tested: Array) -> float:
        """q (q + 1) / (2 Σ l_g²), where l_g is a unit's leverage within the q tested directions.

        A Wishart matrix with so many degrees of freedom has the same total variance as the estimated covariance.
        """
        axes = np.linalg.qr((tested @ self.projection).T)[0]
        count = axes.shape[1]
        if not self.notable:
            return self.most_degrees
        leverages = np.concatenate([((block.roots @ axes) ** 2).sum(axis=(1, 2)) for block in self.notable])
        lone = ((self._lone_axes @ axes) ** 2).sum(axis=1)
        rest = max(count - self._copies @ leverages, 0.0) if self.slight else 0.0
        squares = self._copies @ leverages**2 - lone @ lone + rest**2 / max(self.slight, 1)
        squares += lone.sum() ** 2 / self.model_degrees
        return float(min(count * (count + 1) / (2 * max(squares, 1e-300)), self.most_degrees))

    def stretch(self, confidence: float, degrees: float) -> Array:
        """Each principal direction of Σ l_g U_g' U_g, with l_g the leverage, is scaled by its own critical value."""
        if not self.notable:
            return np.eye(len(self.covariance))
        heaviness = np.zeros((self.projection.shape[1],) * 2)
        for roots, copies, _ in self.notable:
            weighted = roots * np.sqrt(copies * np.einsum("gmk,gmk->g", roots, roots))[:, None, None]
            heaviness += np.tensordot(weighted, weighted, ((0, 1), (0, 1)))
        axes = np.linalg.eigh(heaviness)[1].T
        critical = critical_value(confidence, np.array([self._satterthwaite(axis) for axis in axes]))
        excess = critical / critical_value(confidence, degrees) - 1
        added = self.projection @ (axes.T * excess) @ axes @ np.linalg.pinv(self.projection)
        return np.eye(len(added)) + added


def whitened_moves(units: Units, width: int) -> Array:
    """Each unit's d_g, (units, width), from roots and scores in coordinates in which H is the identity."""
    moves = np.zeros((len(units.copies), width))
    for chosen, rows in _batches(units, width):
        scores = units.scores(chosen)
        roots = units.roots(rows).reshape(len(scores), -1, width)
        moves[chosen] = scores + _excess(roots, scores, np.einsum("gmk,gmk->g", roots, roots))
    return moves


def _whitener(information: Array, inverse: Array) -> Array:
    """P with P' A P = I, within the directions that are estimable and that rows inform."""
    root = square_root(inverse)
    values, vectors = np.linalg.eigh(root @ information @ root)
    kept = values > ROUNDING
    return root @ vectors[:, kept] / np.sqrt(values[kept])


def _batches(units: Units, width: int) -> Iterator[tuple[Rows, Rows]]:
    """Some units of one size, and their rows, unit by unit."""
    if units.members is None:
        yield from ((tile, tile) for tile in spans(len(units.copies), TILE // width + 256))
        return
    present = np.flatnonzero(units.copies)
    order = order_by_group(units.members)
    sizes = np.bincount(units.members)
    starts = np.cumsum(sizes) - sizes
    for size in np.unique(sizes[present]):
        alike = present[sizes[present] == size]
        for tile in spans(len(alike), TILE // (width * size) + 1):
            yield alike[tile], order[starts[alike[tile], None] + np.arange(size)].ravel()


def _excess(roots: Array, scores: Array, leverages: Array) -> Array:
    """(I - U'U)⁺ s - s for each unit."""
    if roots.shape[1] == 1:
        room = np.where(leverages > 1 - ROUNDING, -1.0, 1 - leverages)
        return roots[:, 0] * (np.einsum("gk,gk->g", roots[:, 0], scores) / room)[:, None]
    excess = np.zeros_like(scores)
    light = leverages < LIGHT
    if light.any():
        light_roots, term = (roots, scores) if light.all() else (roots[light], scores[light])
        total = np.zeros_like(term)
        for _ in range(int(np.log(1e-11) / np.log(max(leverages[light].max(), 1e-11)))):
            term = ((light_roots @ term[:, :, None]).swapaxes(1, 2) @ light_roots)[:, 0]
            total += term
        excess[light] = total
    if not light.all():
        _, sizes, axes = np.linalg.svd(_compressed(roots[~light]), full_matrices=False)
        hats = sizes**2
        factors = hats / np.where(hats > 1 - ROUNDING, -1.0, 1 - hats)
        along = (axes @ scores[~light, :, None])[..., 0]
        excess[~light] = ((along * factors)[:, None] @ axes)[:, 0]
    return excess


def _lone_directions(roots: Array, variances: Array) -> Array:
    """The directions in which a row has a hat value of 1, each as long as the model's standard deviation."""
    _, sizes, axes = np.linalg.svd(roots, full_matrices=False)
    return (axes * np.sqrt(variances)[:, None, None])[sizes**2 > 1 - ROUNDING]


def _compressed(roots: Array) -> Array:
    """No more roots than directions, with the same U'U."""
    if roots.shape[1] <= roots.shape[2]:
        return roots
    values, vectors = np.linalg.eigh(roots.swapaxes(1, 2) @ roots)
    return vectors.swapaxes(1, 2) * np.sqrt(np.maximum(values, 0))[:, :, None]


def _merged(blocks: list[_Block]) -> list[_Block]:
    counts = dict.fromkeys(block.roots.shape[1] for block in blocks)
    alike = ([block for block in blocks if block.roots.shape[1] == count] for count in counts)
    return [_Block(*map(np.concatenate, zip(*group, strict=True))) for group in alike]


def _crossed(pulls: Array, copies: Array, shares: Array, lengths: Array) -> float:
    """The sum of (b_g · b_h)² over all pairs of units."""
    scaled = pulls * np.sqrt(copies)[:, None]
    if pulls.shape[1] <= 64:
        return float(((scaled.T @ scaled) ** 2).sum())
    order = np.argsort(-copies * shares, kind="stable")
    leading, others = scaled[order[:MOST_CROSSED]], order[MOST_CROSSED:]
    return float(((leading @ leading.T) ** 2).sum() + ((copies * lengths)[others] ** 2).sum())
