"""Rows that each stand for several identical, independent cases."""

import zlib
from dataclasses import dataclass

import numpy as np
from scipy import special

from statreport.core.arrays import Array
from statreport.errors import StatReportError
from statreport.sampling.rows import IndependentRows


@dataclass(frozen=True, kw_only=True)
class FrequencyWeights(IndependentRows):
    @property
    def unit(self) -> str:
        return "case"

    def mean_error(self, deviations: Array, rows: Array, weights: Array) -> float:
        """√(n / (n - 1) Σ w d²) / Σ w, for n cases with the deviations d."""
        if weights.sum() > self.units:  # several outcomes, whose entries belong together by row
            return super().mean_error(deviations, rows, weights)
        return float(np.sqrt(deviations**2 @ weights * self.units / (self.units - 1)) / weights.sum())

    def draw(self, bits: np.random.BitGenerator, replicates: int, units: int) -> Array:
        return np.random.Generator(bits).multinomial(units, self.cases / self.units, replicates).astype(float)

    def undrawn(self, drawn: Array, weights: Array) -> Array:
        """The cases left out, which are drawn here: a resample says how often a row was drawn, but not which cases.

        Of m cases drawn k times, m (1 - 1 / m)^k are missed on average. The number is binomial, with that mean and
        about the occupancy problem's variance, and is seeded by the resample itself.
        """
        undrawn = (drawn == 0) * weights
        several = weights > 1
        cases = weights[several]
        counts = drawn[:, several]
        mean = cases * np.exp(counts * np.log1p(-1 / cases))
        # One less the ratio of the variance to the mean.
        chance = -mean * np.expm1(np.log1p(-1 / cases) + special.xlog1py(counts, -1 / (cases - 1) ** 2))
        trials = np.maximum(np.ceil(mean / np.maximum(chance, 1e-300) - 1e-6), 1)
        for member, resample in enumerate(drawn):
            generator = np.random.default_rng(zlib.crc32(resample.astype("<i8").tobytes()))
            shares = np.minimum(mean[member] / trials[member], 1)
            undrawn[member, several] = generator.binomial(trials[member].astype(np.int64), shares)
        return undrawn

    def groups(self) -> tuple[Array, bool]:
        return np.arange(len(self.cases)), True

    def deal(self, cases: Array, strata: Array, folds: int, generator: np.random.Generator) -> Array:
        """The cases of one row are independent, so they go to folds one by one."""
        if cases.max() <= 1:
            return super().deal(cases, strata, folds, generator)
        if cases.sum() >= 1e9:
            raise StatReportError("Cross-validation divides at most 999,999,999 cases. Give alpha as a number.")
        held = np.zeros((folds, len(cases)), np.int64)
        dealt = 0
        for stratum in np.unique(strata):
            rows = strata == stratum
            left = cases[rows].astype(np.int64)
            total = int(left.sum())
            for fold in range(folds):
                size = total // folds + ((fold - dealt) % folds < total % folds)
                held[fold, rows] = generator.multivariate_hypergeometric(left, size)
                left -= held[fold, rows]
            dealt += total
        return held
