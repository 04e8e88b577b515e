"""Dividing cases into folds."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from statreport.core.arrays import Array
from statreport.errors import StatReportError, counted
from statreport.sampling.scheme import Sampling


@dataclass(frozen=True)
class Splitter:
    sampling: Sampling
    cases: Array
    """How many cases of each row there are to divide."""
    strata: Array
    seed: int

    @property
    def units(self) -> int:
        return self.sampling.count_units(self.cases)

    def without(self, held: Array) -> Self:
        return replace(self, cases=self.cases - held)

    def split(self, folds: int) -> Array:
        """The cases of each row that each fold holds out, (folds, rows)."""
        if folds > self.units or folds * len(self.cases) > 2e9:
            units = counted(self.units, self.sampling.unit)
            raise StatReportError(f"folds = {folds:,} is too many for {units}. Lower it.")
        generator = np.random.default_rng([self.seed, folds, 2**32 + 1])
        return self.sampling.deal(self.cases, self.strata, folds, generator)
