"""mean(), first() and lag(): values that a row takes from the rows of its group."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from statreport.core.arrays import Array
from statreport.data.values import Values, any_of, is_missing
from statreport.errors import StatReportError, counted


def group_codes(columns: Sequence[Values]) -> Array:
    """A number for each combination of the columns' values, or -1 where one is missing."""
    codes = np.zeros(len(columns[0]), int)
    for values in columns:
        codes = pd.factorize(codes * (len(codes) + 1) + pd.factorize(values)[0] + 1)[0]
    return np.where(any_of(map(is_missing, columns), len(codes)), -1, codes)


def group_means(values: Array, groups: Array) -> Array:
    """Σ x / n over the n rows of each group that have x."""
    known = (groups >= 0) & ~np.isnan(values)
    size = groups.max() + 2  # the last, which is empty, is for rows without a group
    means = np.bincount(groups[known], values[known], size) / np.bincount(groups[known], minlength=size)
    return np.asarray(means[groups])


def first_rows(groups: Array, order: Values, where: str) -> Array:
    """Each row's group's earliest row; -1 if that cannot be told, because some row of it lacks its order."""
    rows, _ = _in_order(groups, order, where)
    leading = rows[np.diff(groups[rows], prepend=-1) != 0]
    first = np.full(groups.max() + 2, -1)
    first[groups[leading]] = leading
    first[groups[is_missing(order)]] = -1
    return np.asarray(first[groups])


def previous_rows(groups: Array, order: Values, where: str) -> Array:
    """The group's row at the previous value that the order takes in any group; -1 if it has none there."""
    rows, steps = _in_order(groups, order, where)
    follows = np.diff(groups[rows]) == 0
    adjacent = follows & (np.diff(steps[rows]) == 1)
    if 2 * adjacent.sum() < follows.sum():
        raise StatReportError(
            f"In {where}, the groups do not share their times: {follows.sum() - adjacent.sum():,} of "
            f"{counted(follows.sum(), 'later row')} would have no row one step before. Order by a column that numbers "
            "each group's rows 1, 2, 3."
        )
    previous = np.full(len(groups), -1)
    previous[rows[1:][adjacent]] = rows[:-1][adjacent]
    return previous


def _in_order(groups: Array, order: Values, where: str) -> tuple[Array, Array]:
    """The rows that have a group and an order, sorted by both; and each row's rank among the order's values."""
    steps = pd.factorize(order, sort=True)[0]
    rows = np.lexsort((steps, groups))
    rows = rows[(groups[rows] >= 0) & (steps[rows] >= 0)]
    if ties := int(((np.diff(groups[rows]) == 0) & (np.diff(steps[rows]) == 0)).sum()):
        raise StatReportError(
            f"In {where}, the order is tied within a group in {counted(ties, 'row')} of the file, whatever select and "
            "exclude leave out. Correct those, or name more columns as the group, as in lag(x, [site, id], visit)."
        )
    return rows, steps
