"""Dividing cases into folds: stratified by class, and keeping clusters whole."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from statreport.core.arrays import Array
from statreport.data.design import Design
from statreport.errors import StatReportError, counted


@dataclass(frozen=True)
class Splitter:
    cases: Array
    """How many cases of each row there are to divide."""
    strata: Array
    clusters: Array | None
    seed: int

    @classmethod
    def of(cls, design: Design, seed: int) -> Self:
        sample, outcomes = design.sample, design.outcomes
        strata = np.zeros(len(sample), int)
        if design.family != "linear":
            # In the classes' own order, so that the folds do not depend on the baseline.
            codes = [
                np.array([outcome.order.index(c) for c in outcome.classes])[outcome.values] for outcome in outcomes
            ]
            strata = np.sum(codes, axis=0)
        return cls(sample.cases, strata, sample.clusters, seed)

    @property
    def units(self) -> int:
        return int(self.cases.sum()) if self.clusters is None else len(np.unique(self.clusters[self.cases > 0]))

    def without(self, held: Array) -> Self:
        return replace(self, cases=self.cases - held)

    def split(self, folds: int) -> Array:
        """The cases of each row that each fold holds out, (folds, rows)."""
        if folds > self.units or folds * len(self.cases) > 2e9:
            unit = "case" if self.clusters is None else "cluster"
            raise StatReportError(f"folds = {folds:,} is too many for {counted(self.units, unit)}. Lower it.")
        generator = np.random.default_rng([self.seed, folds, 2**32 + 1])
        if self.clusters is None and self.cases.max() > 1:
            return self._split_frequencies(folds, generator)
        units = np.arange(len(self.cases)) if self.clusters is None else self.clusters
        sizes = np.bincount(units, self.cases)
        present = generator.permutation(np.flatnonzero(sizes))
        typical = np.bincount(units, self.cases * self.strata)[present] / sizes[present]
        fold = np.zeros(len(sizes), int)
        fold[present[np.argsort(typical, kind="stable")]] = np.arange(len(present)) % folds
        return (fold[units] == np.arange(folds)[:, None]) * self.cases.astype(np.min_scalar_type(int(self.cases.max())))

    def _split_frequencies(self, folds: int, generator: np.random.Generator) -> Array:
        """The cases of one row are independent, so they go to folds one by one."""
        if self.cases.sum() >= 1e9:
            raise StatReportError("Cross-validation divides at most 999,999,999 cases. Give alpha as a number.")
        held, dealt = np.zeros((folds, len(self.cases)), np.int64), 0
        for stratum in np.unique(self.strata):
            rows = self.strata == stratum
            left = self.cases[rows].astype(np.int64)
            total = int(left.sum())
            for fold in range(folds):
                size = total // folds + ((fold - dealt) % folds < total % folds)
                held[fold, rows] = generator.multivariate_hypergeometric(left, size)
                left -= held[fold, rows]
            dealt += total
        return held
