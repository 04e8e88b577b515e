"""Bands of a number: cut() at given points, and quantiles() at those that the data give."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from statreport.core.arrays import Array, quantiles
from statreport.data.values import category
from statreport.errors import StatReportError
from statreport.study.formula_syntax import CUTS, Node

FEWEST_DIGITS = 3


def is_banded(node: Node) -> bool:
    return node.calls(*CUTS) or (node.calls("C") and is_banded(node.parts[0]))


def banding(node: Node) -> Node:
    """The call of cut() or quantiles() in a node that `is_banded`."""
    return node if node.calls(*CUTS) else banding(node.parts[0])


def is_key_of_quantiles(key: str) -> bool:
    """Whether an entry in a scope's state holds the points of a quantiles()."""
    return key.startswith("'quantiles'(")


def given_points(node: Node) -> list[float]:
    return [part.constant or 0.0 for part in node.parts[1].parts]


def shown_points(node: Node, state: dict[str, list[float]]) -> list[float]:
    """The cut points, as the bands' names give them."""
    if node.calls("cut"):
        return given_points(node)
    learned = state[str(node)]
    return learned[len(learned) // 2 :]


def point_text(point: float) -> str:
    return np.format_float_positional(point + 0.0, trim="-")


def band_names(points: Sequence[float]) -> list[str]:
    texts = list(map(point_text, points))
    return [f"<{texts[0]}", *(f"{low} to <{high}" for low, high in pairwise(texts)), f"≥{texts[-1]}"]


def in_bands(values: Array, points: Sequence[float], shown: Sequence[float]) -> pd.Categorical:
    """Each band is closed on the left."""
    return category(np.where(np.isnan(values), -1, np.searchsorted(points, values, side="right")), band_names(shown))


def quantile_points(values: Array, weights: Array, count: int, where: str) -> list[float]:
    """The weighted quantiles at 1/count, ..., (count - 1)/count, followed by the same points rounded for show."""
    known = np.isfinite(values) & (weights > 0)
    values = values[known]
    if not len(values):
        raise StatReportError(f"{where} has no values to cut. Check the column, and which rows are left out.")
    exact = quantiles(values, weights[known], np.arange(1, count) / count)
    distinct = np.unique(values)
    below = np.searchsorted(distinct, exact)
    shown = [_shortest(float(point), distinct) for point in exact]
    if below[0] == 0 or (np.diff(below) == 0).any():
        usable = dict(zip(below[below > 0], np.array(shown)[below > 0], strict=True)).values()
        example = f", as in cut(column, [{', '.join(map(point_text, usable))}])" if usable else " with cut()"
        raise StatReportError(
            f"{where} cannot make {count} groups, because too many rows share a value. Ask for fewer, or choose the "
            f"points{example}."
        )
    return [*exact.tolist(), *shown]


def _shortest(point: float, distinct: Array) -> float:
    """The point with as few digits as leave every value in its band."""
    for digits in range(FEWEST_DIGITS, 17):
        rounded = float(f"{point:.{digits}g}")
        close = abs(rounded - point) <= 0.005 * (distinct[-1] - distinct[0])
        if close and np.searchsorted(distinct, rounded) == np.searchsorted(distinct, point):
            return rounded
    return point
