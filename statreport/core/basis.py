"""Internal coordinates: centred, scaled and, without a penalty, whitened columns."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import reduce
from itertools import islice

import numpy as np

from statreport.core.arrays import Array, spans
from statreport.core.linalg import triangle, upper_factor
from statreport.core.matrix import Matrix

TILE_ROWS = 2048
TILE_STRIDE = 16
MANY_ROWS = 200_000
WELL_CONDITIONED = 100


@dataclass(frozen=True)
class Basis:
    """Working columns are `whitener.T @ (raw - centre) / scale`. When there is a centre, column 0 is the intercept."""

    matrix: Matrix
    centre: Array
    scale: Array
    deviation: Array
    """Each raw column's population standard deviation."""
    whitener: Array | None
    """(raw columns, working columns)"""
    aliases: dict[int, Array]
    """For each column that earlier ones determine, the combination of scaled columns that is zero in every row."""
    condition: float
    """The condition number of the weighted, scaled columns, or NaN if they are not whitened."""

    def raw(self, theta: Array) -> Array:
        """The raw columns' coefficients, from working ones along the last axis."""
        return self.unscale(theta if self.whitener is None else theta @ self.whitener.T)

    def unscale(self, scaled: Array) -> Array:
        beta = scaled / self.scale
        beta[..., 0] -= beta @ self.centre
        return beta

    def scaled(self, rows: Array) -> Array:
        """Rows of the raw design, or contrasts of them, after centring and scaling."""
        centred = np.multiply(rows[..., :1], -self.centre, out=np.empty_like(rows, dtype=float))
        centred += rows
        centred /= self.scale
        return centred

    def working(self, rows: Array) -> Array:
        """The same in working coordinates: `rows @ raw(theta) == working(rows) @ theta`."""
        return self.scaled(rows) if self.whitener is None else self.scaled(rows) @ self.whitener

    def applied_to(self, raw: Array) -> "Basis":
        """The same coordinates for other values of the raw columns, (columns, rows)."""
        return replace(self, matrix=Matrix(np.ascontiguousarray(self.working(raw.T).T)))


def build_basis(
    raw: Iterable[Array],
    width: int,
    weights: Array,
    centred: bool,
    whitened: bool,
    first_order: bool = False,
    noise: Array | float = 0.0,
) -> Basis:
    """Standardise the raw columns, and if `whitened`, multiply them by R⁻¹, where R'R = Z'WZ / Σ w.

    They come one at a time, so that a large design exists once. `noise` is the rounding that each brings with it.
    Newton's method needs no whitening of many rows that are well conditioned; a `first_order` solver always does.
    """
    total = weights.sum()
    columns = np.empty((width, len(weights)))
    centre = np.zeros(width)
    deviation = np.zeros(width)
    scale = np.ones(width)
    root = None if (weights == 1).all() else np.sqrt(weights)
    for j, (column, source) in enumerate(zip(columns, raw, strict=True)):
        mean = source @ weights / total
        np.subtract(source, mean, out=column)
        spread = column if root is None else column * root
        deviation[j] = np.sqrt(spread @ spread / total)
        deviation[j] *= deviation[j] > 1e-14 * abs(mean)
        scale[j] = (deviation[j] if centred else np.hypot(deviation[j], mean)) or 1.0
        if centred and j:
            centre[j] = mean
            column *= 1 / scale[j] if deviation[j] else 0
        else:
            np.divide(source, scale[j], out=column)
    if not whitened:
        return Basis(Matrix(columns), centre, scale, deviation, None, {}, np.nan)
    if not first_order and len(weights) >= max(MANY_ROWS, 1000 * width) and root is None:
        # The whole has at least the information of this part of it, so it is of full rank too.
        values = np.linalg.eigvalsh(_gram(columns, None, TILE_STRIDE))
        if values[0] > values[-1] / WELL_CONDITIONED**2 and (np.abs(centre) < 1e9 * scale).all():
            condition = float(np.sqrt(values[-1] / values[0]))
            return Basis(Matrix(columns), centre, scale, deviation, np.eye(width), {}, condition)

    upper = triangular_factor(columns, root) / np.sqrt(total)
    # Centring cannot restore the digits that a large mean took from a column's variation.
    kept, aliases, upper = _independent(upper, 1e-11 + (noise + 1e-14 * np.abs(centre)) / scale)
    whitener = np.zeros((width, len(kept)))
    whitener[kept] = np.linalg.inv(upper)
    for rows in spans(columns.shape[1], TILE_ROWS):
        columns[: len(kept), rows] = whitener.T @ columns[:, rows]
    condition = float(np.linalg.cond(upper)) if kept else 1.0
    return Basis(Matrix(columns[: len(kept)]), centre, scale, deviation, whitener, aliases, condition)


def _tiles(columns: Array, root: Array | None, stride: int = 1) -> Iterator[Array]:
    for rows in islice(spans(columns.shape[1], TILE_ROWS), 0, None, stride):
        yield columns[:, rows] if root is None else columns[:, rows] * root[rows]


def _gram(columns: Array, root: Array | None, stride: int = 1) -> Array:
    return reduce(np.add, (tile @ tile.T for tile in _tiles(columns, root, stride)))


def triangular_factor(columns: Array, root: Array | None) -> Array:
    """R with R'R = Z'WZ: by Cholesky where that keeps enough digits, otherwise by QR."""
    gram = _gram(columns, root)
    if np.linalg.eigvalsh(gram)[0] > 1e-7 * np.diag(gram).max():
        return np.linalg.cholesky(gram).T
    return triangle((tile.T for tile in _tiles(columns, root)), len(columns))


def _independent(upper: Array, noise: Array) -> tuple[list[int], dict[int, Array], Array]:
    """Go through the columns in order, and set aside each that the kept ones determine."""
    kept = list(range(len(upper)))
    aliases = {}
    while len(weak := np.flatnonzero(np.abs(np.diag(upper)) <= np.maximum.accumulate(noise[kept]))):
        place = int(weak[0])
        combination = np.zeros(len(noise))
        combination[kept[:place]] = -np.linalg.solve(upper[:place, :place], upper[:place, place])
        combination[kept[place]] = 1
        aliases[kept.pop(place)] = np.where(np.abs(combination) > 1e-8, combination, 0)
        upper = upper_factor(np.delete(upper, place, axis=1))
    return kept, aliases, upper
