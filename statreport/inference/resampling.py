"""Which rows each resample holds. Replicate i depends on the seed and i alone."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from statreport.core.arrays import Array
from statreport.core.draws import uniform_counts
from statreport.data.sample import Sample
from statreport.errors import StatReportError, counted

EXACT_JACKKNIFE = 5000
JACKKNIFE_GROUPS = 200


@dataclass(frozen=True)
class Resampler:
    """The unit is a cluster if there are any, and otherwise a case."""

    rows: int
    frequencies: Array | None
    clusters: Array | None
    seed: int
    fraction: float = 1.0

    @classmethod
    def of(cls, sample: Sample, seed: int, fraction: float) -> Self:
        resampler = cls(len(sample), sample.weights if sample.frequency else None, sample.clusters, seed, fraction)
        if resampler.drawn < 2:
            raise StatReportError(
                f"bootstrap_fraction = {fraction:g} draws {resampler.drawn} of "
                f"{counted(resampler.units, resampler.unit)}. Raise it."
            )
        return resampler

    @property
    def unit(self) -> str:
        return "cluster" if self.clusters is not None else "row" if self.frequencies is None else "case"

    @cached_property
    def units(self) -> int:
        if self.clusters is not None:
            return int(self.clusters.max()) + 1
        return self.rows if self.frequencies is None else int(self.frequencies.sum())

    @property
    def drawn(self) -> int:
        return int(self.fraction * self.units + 1e-9)  # 0.29 * 100 falls just short of 29

    @property
    def share(self) -> float:
        return self.drawn / self.units

    @property
    def chunk(self) -> int:
        """Replicates that share a random stream. Seeding is dear, and short NumPy calls make threads wait."""
        return 125 if self.rows <= 500 else 25 if self.rows <= 80_000 else 5 if self.rows <= 400_000 else 1

    def counts(self, block: range) -> Array:
        """(replicates, rows), for whole chunks; in single precision where that is exact."""
        counts = np.empty((len(block), self.rows), np.float32 if self.frequencies is None else float)
        for place in range(0, len(block), self.chunk):
            counts[place : place + self.chunk] = self._draw((block.start + place) // self.chunk)
        return counts

    def replicate(self, index: int) -> Array:
        return self._draw(index // self.chunk)[index % self.chunk].astype(np.int64)

    def _draw(self, stream: int) -> Array:
        bits = np.random.SFC64([self.seed, stream])
        if self.clusters is None and self.frequencies is not None:
            return np.random.Generator(bits).multinomial(self.drawn, self.frequencies / self.units, self.chunk)
        counts = uniform_counts(bits, self.chunk, self.units, self.drawn)
        if self.clusters is None:
            return counts
        return counts[:, self.clusters] * (1 if self.frequencies is None else self.frequencies)

    @cached_property
    def _groups(self) -> tuple[Array, bool]:
        """Each row's jackknife group, and whether one case of it is left out, rather than all."""
        groups = np.arange(self.rows) if self.clusters is None else self.clusters
        if (count := int(groups.max()) + 1) <= EXACT_JACKKNIFE:
            return groups, self.unit == "case"
        return (np.random.default_rng(0).permutation(count) % JACKKNIFE_GROUPS)[groups], False

    @property
    def jackknife_weights(self) -> Array:
        """How many of the jackknife's samples each of `leave_out`'s stands for."""
        groups, by_case = self._groups
        return self.frequencies if by_case and self.frequencies is not None else np.ones(groups.max() + 1)

    def leave_out(self, block: range) -> Array:
        groups, by_case = self._groups
        left_out = groups == np.array(block)[:, None]
        cases = np.ones(self.rows) if self.frequencies is None else self.frequencies
        return cases - left_out if by_case else cases * ~left_out
