"""The error strata of a balanced design with repeated measures, as in R's aov(y ~ ... + Error(id / (a * b)))."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import prod

import numpy as np
import pandas as pd

from statreport.core.arrays import Array
from statreport.data.design import Design
from statreport.data.values import kind_of

MOST_WITHIN = 4


def varies_within(design: Design, name: str, clusters: Array) -> bool:
    codes = pd.factorize(design.values(name))[0]
    one_each = np.empty(clusters.max() + 1, codes.dtype)
    one_each[clusters] = codes
    return bool((codes != one_each[clusters]).any())


def _subsets(members: Sequence[int]) -> Iterator[tuple[int, ...]]:
    for size in range(len(members) + 1):
        yield from combinations(members, size)


@dataclass(frozen=True)
class ErrorStrata:
    """One for each set of the factors that vary within clusters. The empty set's is that between clusters."""

    clusters: Array
    within: list[Array]

    @classmethod
    def of(cls, design: Design, weights: Array) -> "ErrorStrata | None":
        """None unless every cluster has every combination of those factors equally often."""
        clusters = design.sample.clusters
        if clusters is None or design.sample.second_clusters is not None or np.ptp(weights):
            return None
        if np.ptp(np.bincount(clusters)):
            return None
        within = []
        for name in design.predictors:
            if varies_within(design, name, clusters):
                within.append(pd.factorize(design.values(name))[0])
                if len(within) > MOST_WITHIN or kind_of(design.values(name)) == "number" and within[-1].max() > 1:
                    return None
        if prod(int(codes.max()) + 1 for codes in (clusters, *within)) > len(clusters):
            return None
        strata = cls(clusters, within)
        counts = np.bincount(strata._cells(range(len(within))))
        complete = len(counts) == prod(int(codes.max()) + 1 for codes in (clusters, *within))
        return strata if complete and not np.ptp(counts) else None

    def _cells(self, factors: Sequence[int]) -> Array:
        cells = self.clusters.astype(np.int64)
        for factor in factors:
            cells = cells * (self.within[factor].max() + 1) + self.within[factor]
        return cells

    def _squares(self, values: Array, stratum: Sequence[int]) -> float:
        """Of the projection Σ (-1)^(|W| - |S|) mean(values | cluster, S), over the subsets S of the stratum W."""
        part = np.zeros(len(values))
        for factors in _subsets(stratum):
            cells = self._cells(factors)
            part += (-1) ** (len(stratum) - len(factors)) * (np.bincount(cells, values) / np.bincount(cells))[cells]
        return float(part @ part)

    def error(self, directions: Array, residuals: Array) -> float:
        """The residuals' sum of squares in the stratum that holds all of a term's directions, (df, rows), or NaN."""
        for stratum in _subsets(range(len(self.within))):
            if all(self._squares(one, stratum) > (1 - 1e-8) * (one @ one) for one in directions):
                squares = self._squares(residuals, stratum)
                return squares if squares > 1e-12 * (residuals @ residuals) else np.nan
        return np.nan
