"""Internal coordinates: centred, scaled and, without a penalty, whitened columns."""

from dataclasses import dataclass

import numpy as np

from statreport.core.arrays import Array, spans
from statreport.core.linalg import triangle
from statreport.core.matrix import Matrix

TILE_ROWS = 4096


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

    def raw(self, theta: Array) -> Array:
        """Coefficients of the raw columns, along the last axis."""
        return self.unscale(theta if self.whitener is None else theta @ self.whitener.T)

    def unscale(self, scaled: Array) -> Array:
        beta = scaled / self.scale
        beta[..., 0] -= beta @ self.centre
        return beta

    def scaled(self, rows: Array) -> Array:
        """Rows of the raw design, or contrasts of them, after centring and scaling."""
        return (rows - rows[..., :1] * self.centre) / self.scale

    def working(self, rows: Array) -> Array:
        """The same in working coordinates: `rows @ raw(theta) == working(rows) @ theta`."""
        return self.scaled(rows) if self.whitener is None else self.scaled(rows) @ self.whitener


def build_basis(columns: Array, weights: Array, centred: bool, whitened: bool) -> Basis:
    """Turn `columns` (columns, rows) into working columns in place, so that a large design exists once."""
    total, width = weights.sum(), len(columns)
    centre, deviation = np.zeros(width), np.zeros(width)
    scale, root = np.ones(width), None if (weights == 1).all() else np.sqrt(weights)
    for j, column in enumerate(columns):
        mean = column @ weights / total
        if centred and j:
            column -= mean
            centre[j] = mean
        spread = column if centred and j else column - mean
        spread = spread if root is None else spread * root
        deviation[j] = np.sqrt(spread @ spread / total)
        if deviation[j] <= 1e-14 * abs(mean):
            deviation[j] = 0
            column *= not (centred and j)
        scale[j] = (deviation[j] if centred else np.hypot(deviation[j], mean)) or 1.0
    if not whitened:
        columns /= scale[:, None]
        return Basis(Matrix(columns), centre, scale, deviation, None, {}, np.nan)

    upper = _triangular_factor(columns, root, scale * np.sqrt(total))
    # Centring cannot restore the digits that a large mean took from a column's variation.
    kept, aliases, upper = _independent(upper, 1e-11 + 1e-14 * np.abs(centre) / scale)
    whitener = np.zeros((width, len(kept)))
    whitener[kept] = np.linalg.inv(upper)
    mixing = (whitener / scale[:, None]).T
    for rows in spans(columns.shape[1], TILE_ROWS):
        columns[: len(kept), rows] = mixing @ columns[:, rows]
    condition = float(np.linalg.cond(upper)) if kept else 1.0
    return Basis(Matrix(columns[: len(kept)]), centre, scale, deviation, whitener, aliases, condition)


def _triangular_factor(columns: Array, root: Array | None, lengths: Array) -> Array:
    """R for the columns at unit length: by Cholesky where that keeps enough digits, otherwise by QR."""

    def tile(rows: slice) -> Array:
        return columns[:, rows] if root is None else columns[:, rows] * root[rows]

    gram = np.zeros((len(columns), len(columns)))
    for part in map(tile, spans(columns.shape[1], TILE_ROWS)):
        gram += part @ part.T
    gram /= np.outer(lengths, lengths)
    if np.linalg.eigvalsh(gram)[0] > 1e-7:
        return np.linalg.cholesky(gram).T
    return triangle((tile(rows).T / lengths for rows in spans(columns.shape[1], TILE_ROWS)), len(columns))


def _independent(upper: Array, noise: Array) -> tuple[list[int], dict[int, Array], Array]:
    """Go through the columns in order, and set aside each that the kept ones determine."""
    kept, aliases = list(range(len(upper))), {}
    while len(weak := np.flatnonzero(np.abs(np.diag(upper)) <= np.maximum.accumulate(noise[kept]))):
        place = int(weak[0])
        combination = np.zeros(len(noise))
        combination[kept[:place]] = -np.linalg.solve(upper[:place, :place], upper[:place, place])
        combination[kept[place]] = 1
        aliases[kept.pop(place)] = np.where(np.abs(combination) > 1e-8, combination, 0)
        upper = np.linalg.qr(np.delete(upper, place, axis=1), mode="r")
    return kept, aliases, upper
