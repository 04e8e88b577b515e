"""Predictors that were computed from other predictors beforehand, so that the formula cannot show it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from statreport.core.arrays import Array, thinned
from statreport.data.design import Design
from statreport.data.values import kind_of
from statreport.findings.about_specification import Shape
from statreport.findings.remedies import in_formula

CURVES: tuple[Shape, ...] = ("square", "logarithm", "cube")
TERMS = {"square": "I({}**2)", "logarithm": "log({})", "cube": "I({}**3)", "product": "{}:{}"}
PROBED_ROWS = 400
MOST_PROBED_COLUMNS = 100
MOST_PROBED_LEVELS = 6
UNEXPLAINED = 0.003
"""The share of a straight line's misfit that a curve or a product may leave, since a made column is often rounded."""
TWIN_MISFIT = 1 / 400
"""The share of its variance that a column's twin leaves unexplained, at most."""
EXACT = 1e-20
"""Below this misfit the columns are collinear, and the fit itself drops one."""


@dataclass(frozen=True)
class Relation:
    made: str
    sources: Sequence[str]
    shape: Shape
    term: str | None = None
    """What says the same in a formula. A twin adds nothing, and has none."""

    @property
    def columns(self) -> list[str]:
        return [self.made, *self.sources]


class _Probe(NamedTuple):
    """Some rows of the numeric predictors, and then of the indicator of each level of the small categories."""

    names: list[str]
    values: Array
    numbers: int

    @property
    def standardised(self) -> Array:
        centred = self.values - self.values.mean(axis=1, keepdims=True)
        return centred / np.linalg.norm(centred, axis=1, keepdims=True)


def find_relations(design: Design) -> list[Relation]:
    """The predictors that are a curve, a product, a multiple or a sum of others, each with one relation at most."""
    if len(design.sample) < 12 or len(design.predictors) < 2:
        return []
    probe = _probe(design)
    if not probe.numbers or len(probe.names) > MOST_PROBED_COLUMNS:
        return []
    by_made: dict[str, Relation] = {}
    for relation in (*_curves(probe), *_products(probe), *_twins(probe, design.exposure)):
        mirrored = any(relation.made in other.sources and other.made in relation.sources for other in by_made.values())
        twin_of_a_made_column = relation.term is None and by_made.keys() & relation.sources
        if not mirrored and not twin_of_a_made_column:
            by_made.setdefault(relation.made, relation)
    # A product that is named as the exposure is a difference in differences, and its coefficient is the answer.
    answer = (design.exposure, "product")
    told = [relation for relation in by_made.values() if (relation.made, relation.shape) != answer]
    return [_in_first_columns(relation, by_made) for relation in told]


def _probe(design: Design) -> _Probe:
    part = design.on_rows(thinned(len(design.sample), PROBED_ROWS))
    numbers = []
    indicators = []
    for name in design.predictors:
        values = part.values(name)
        if kind_of(values) == "number":
            numbers.append((name, values / (np.abs(values).max() if np.abs(values).max() > 1e50 else 1)))
        elif kind_of(values) == "category" and len(values.categories) <= MOST_PROBED_LEVELS:
            indicators += [(name, (values.codes == code) * 1.0) for code in range(len(values.categories))]
    numbers, indicators = ([pair for pair in pairs if np.ptp(pair[1]) > 1e-50] for pairs in (numbers, indicators))
    columns = numbers + indicators if len(numbers) + len(indicators) <= MOST_PROBED_COLUMNS else numbers
    return _Probe([name for name, _ in columns], np.array([values for _, values in columns]), len(numbers))


def _relation(made: str, sources: Sequence[str], shape: Shape) -> Relation:
    return Relation(made, sources, shape, TERMS[shape].format(*map(in_formula, sources)))


def _in_first_columns(relation: Relation, by_made: dict[str, Relation]) -> Relation:
    """Where a source is itself made from others, the term is written with those."""
    if relation.term is None:
        return relation
    parts = [(by_made[name].term if name in by_made else None) or in_formula(name) for name in relation.sources]
    return replace(relation, term=TERMS[relation.shape].format(*parts))


def _curves(probe: _Probe) -> Iterator[Relation]:
    """Columns for which a curve of another leaves under UNEXPLAINED of a straight line's residual sum of squares."""
    columns = probe.values[: probe.numbers]
    misfits = np.stack([_unexplained(values, columns) for values in columns], axis=1)
    # A curve can pass through one outlying row, which is all that sets a rare indicator apart.
    misfits[..., [len(pd.unique(values)) < 3 for values in columns]] = 1
    # A cube can imitate the simpler shapes, so it has to fit clearly better to be the one that is named.
    ranks = np.where(misfits < UNEXPLAINED, (misfits + 1e-9) * np.array([1, 1, 100])[:, None, None], np.inf)
    best = ranks.min(axis=0)
    pairs = zip(*np.nonzero(np.isfinite(best) & (best <= best.T)), strict=True)
    for source, made in sorted(pairs, key=best.__getitem__):
        curve = ranks[:, source, made].argmin()
        middle = _without_extremes(columns[source], columns[made])
        if middle.shape[1] < 10 or _unexplained(middle[0], middle[1:])[curve, 0] < 30 * UNEXPLAINED:
            yield _relation(probe.names[made], [probe.names[source]], CURVES[curve])


def _without_extremes(first: Array, second: Array) -> Array:
    """The distinct pairs, less a tenth at each end of the first. A few far rows can make any relation look exact."""
    pairs = np.unique([first, second], axis=1)
    tenth = pairs.shape[1] // 10
    return pairs[:, tenth : pairs.shape[1] - tenth]


def _is_straight(pairs: Array) -> bool:
    centred = pairs - pairs.mean(axis=1, keepdims=True)
    return bool(_misfit(centred[1:], [centred[0]])[0] <= 0.05 * centred[1] @ centred[1])


def _unexplained(values: Array, columns: Array) -> Array:
    """The share of a straight line's misfit to each column that each curve of the values leaves, (curves, columns)."""
    shares = np.ones((len(CURVES), len(columns)))
    distinct = len(pd.unique(values))
    if distinct < 6:  # a curve can pass through so few points by chance
        shares[0] = distinct < 3 or ~np.isclose(columns, values**2, 1e-9, 0).all(axis=1)
        return shares
    line = (values - values.mean()) / values.std()
    centred = columns - columns.mean(axis=1, keepdims=True)
    totals = (centred**2).sum(axis=1)
    powers = np.linalg.qr(np.vander(line, 4, increasing=True))[0]
    _, straight, square, cube = totals - np.cumsum((powers.T @ centred.T) ** 2, axis=0)
    logarithm = straight
    if values.min() > 0 and np.ptp(logs := np.log(values)) > 0:
        logs -= logs.mean()
        logarithm = totals - (centred @ logs) ** 2 / (logs @ logs)
    return np.divide(np.abs([square, logarithm, cube]), straight, out=shares, where=straight > 1e-11 * totals)


def _misfit(centred: Array, basis: list[Array]) -> Array:
    """The residual sum of squares of each row of `centred`, regressed on a constant and the basis."""
    orthonormal = np.linalg.qr(np.column_stack([np.ones(centred.shape[1]), *basis]))[0]
    return ((centred - centred @ orthonormal @ orthonormal.T) ** 2).sum(axis=1)


def _products(probe: _Probe) -> Iterator[Relation]:
    """Columns of which a product a b explains nearly all that a and b leave, by their squared partial correlation."""
    units = probe.standardised
    triples = []
    for first, unit in enumerate(units[:-1]):
        rest = units - np.outer(units @ unit, unit)
        sizes = np.linalg.norm(rest, axis=1)
        seconds = first + 1 + np.flatnonzero(sizes[first + 1 :] > 1e-5)
        others = rest[seconds] / sizes[seconds, None]
        products = unit * units[seconds]
        products -= products.mean(axis=1, keepdims=True) + np.outer(products @ unit, unit)
        products -= (products * others).sum(axis=1, keepdims=True) * others
        lengths = (products**2).sum(axis=1, keepdims=True)
        left = sizes[: probe.numbers] ** 2 - (others @ rest[: probe.numbers].T) ** 2
        explained = (products @ rest[: probe.numbers].T) ** 2
        close = (explained > (1 - UNEXPLAINED) * left * lengths) & (left > 1e-10) & (lengths > 1e-14)
        triples += [(made, first, seconds[place]) for place, made in zip(*np.nonzero(close), strict=True)]
    for made, *sources in sorted(triples, reverse=True):
        names = [probe.names[source] for source in sorted(sources)]
        if names[0] != names[1] and _is_no_coincidence(probe.values[made], *probe.values[sources]):
            yield _relation(probe.names[made], names, "product")


def _is_no_coincidence(made: Array, first: Array, second: Array) -> bool:
    """Four coefficients fit any few cells, or any one outlying row. There the product has to be exact."""
    if np.allclose(made, first * second, 1e-6, 0):
        return bool(np.count_nonzero(made) >= 3)
    cells = np.unique(np.column_stack([first, second, made]), axis=0)
    if len(cells) < 10:
        return False
    first, second, made = np.delete(cells, np.abs(cells[:, 2] - np.median(made)).argmax(), axis=0).T
    lines = [first - first.mean(), second - second.mean()]
    centred = (made - made.mean())[None]
    return bool(_misfit(centred, [*lines, lines[0] * lines[1]])[0] < 3 * UNEXPLAINED * _misfit(centred, lines)[0])


def _twins(probe: _Probe, exposure: str | None) -> Iterator[Relation]:
    """Each number is regressed on those before it, with the exposure first, since that one has to stay."""
    units = probe.standardised
    varied = [place for place in range(probe.numbers) if len(pd.unique(probe.values[place])) >= 8]
    kept: list[int] = []
    basis = np.empty((0, units.shape[1]))
    for place in sorted(varied, key=lambda place: probe.names[place] != exposure):
        residuals = units[place] - basis @ units[place] @ basis
        residuals -= basis @ residuals @ basis
        misfit = residuals @ residuals
        if misfit < EXACT:
            continue
        if kept and (twin := _twin(probe, units, place, kept, misfit)):
            yield twin
        else:
            kept.append(place)
            basis = np.vstack([basis, residuals / np.sqrt(misfit)])


def _twin(probe: _Probe, units: Array, place: int, earlier: list[int], misfit: float) -> Relation | None:
    """`misfit` is the share of the column's variance that the earlier ones together leave."""
    name = probe.names[place]
    correlations = units[earlier] @ units[place]
    nearest = earlier[np.abs(correlations).argmax()]
    alone = 1 - (correlations**2).max()
    rounding = _rounding(probe.values[place]) + _rounding(probe.values[nearest])
    if alone < TWIN_MISFIT or alone < min(1.2 * rounding, 0.02):
        straight = _is_straight(_without_extremes(probe.values[nearest], probe.values[place]))
        return Relation(name, [probe.names[nearest]], "multiple") if straight else None
    if misfit > TWIN_MISFIT / 4 or units.shape[1] < 30 + 3 * len(earlier):
        return None
    slopes = np.linalg.lstsq(units[earlier].T, units[place], rcond=None)[0]
    parts = [part for part, slope in zip(earlier, slopes, strict=True) if abs(slope) > 0.02]
    rounding = _rounding(probe.values[place]) + slopes**2 @ [_rounding(probe.values[part]) for part in earlier]
    return Relation(name, [probe.names[part] for part in parts], "sum") if misfit < 1.5 * rounding else None


def _rounding(values: Array) -> float:
    """The share of their variance that rounding to their smallest step h would add: h^2 / 12."""
    return float(np.diff(np.unique(values)).min() ** 2 / 12 / values.var())
