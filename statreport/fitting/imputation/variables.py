"""The columns that a chain imputes or learns from, as numbers."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from statreport.core.arrays import Array
from statreport.data.values import Values, category, kind_of

FEWEST_DONORS = 5


class Variable:
    """A column with its gaps. Its state in a chain is `donors`: for each row, the row whose observed value it has."""

    def __init__(self, name: str, values: Values) -> None:
        self.name = name
        self.values = values
        self.missing = np.asarray(pd.isna(values))
        self.observed = np.flatnonzero(~self.missing)
        codes, distinct = pd.factorize(values, sort=True)
        self.classes: Array | None = codes if kind_of(values) == "category" or len(distinct) <= 2 else None
        """For a category, or a number with two values: each observed row's code from 0."""

    @property
    def numbers(self) -> Array:
        """The values of a number or a date, as floats."""
        return np.asarray(self.values.astype(np.int64) if kind_of(self.values) == "date" else self.values, float)

    def taken(self, donors: Array) -> Values:
        if isinstance(self.values, pd.Categorical):
            return category(self.values.codes[donors], list(self.values.categories))
        return self.values[donors]

    def columns(self, donors: Array) -> Array:
        """The variable as a predictor of others, (columns, rows): the number itself, or indicators of its classes."""
        if self.classes is None:
            return self.numbers[donors][None]
        return indicators(self.classes[donors], int(self.classes.max()) + 1)

    def filled_from(self, rows: Array) -> Array:
        """The donors of all rows, if the missing ones take the values of `rows`."""
        donors = np.arange(len(self.missing))
        donors[self.missing] = rows
        return donors

    def evenly_filled(self) -> Array:
        """Donors at the observed quantiles (i - ½) / m for m missing rows, in an order that follows no variable."""
        keys = self.numbers if self.classes is None else self.classes
        ordered = self.observed[np.argsort(keys[self.observed], kind="stable")]
        count = int(self.missing.sum())
        places = ((np.arange(count) + 0.5) / max(count, 1) * len(ordered)).astype(int)
        return self.filled_from(np.random.default_rng(list(self.name.encode())).permutation(ordered[places]))

    def randomly_filled(self, random: np.random.Generator, groups: Sequence[Array]) -> Array:
        """Random donors, from a row's group if it has enough, since a chain is slow to move a large group's mean."""
        observed = self.observed
        donors = self.filled_from(random.choice(observed, int(self.missing.sum())))
        for codes in sorted(groups, key=np.max):
            sizes = np.bincount(codes[observed], minlength=codes.max() + 1)
            rows = np.flatnonzero(self.missing & (sizes[codes] >= FEWEST_DONORS))
            by_group = observed[np.argsort(codes[observed], kind="stable")]
            firsts = np.cumsum(sizes) - sizes
            donors[rows] = by_group[firsts[codes[rows]] + random.integers(sizes[codes[rows]])]
        return donors


def indicators(codes: Array, count: int) -> Array:
    """A row of zeros and ones for each code but the first."""
    return (codes == np.arange(1, count)[:, None]).astype(float)
