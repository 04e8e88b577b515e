"""Which rows each resample holds. Replicate i depends on the seed and i alone."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from statreport.core.arrays import Array
from statreport.errors import StatReportError, counted
from statreport.sampling.scheme import Sampling

EXACT_JACKKNIFE = 5000
JACKKNIFE_GROUPS = 200


@dataclass(frozen=True)
class Resampler:
    """Draws ⌊fraction x units⌋ of a scheme's units with replacement, and leaves units out for the jackknife."""

    sampling: Sampling
    seed: int
    fraction: float = 1.0

    def __post_init__(self) -> None:
        if self.drawn < 2:
            raise StatReportError(
                f"bootstrap_fraction = {self.fraction:g} draws {self.drawn} of "
                f"{counted(self.units, self.sampling.unit)}. Raise it."
            )

    @property
    def rows(self) -> int:
        return len(self.sampling.cases)

    @cached_property
    def units(self) -> int:
        return self.sampling.units

    @property
    def drawn(self) -> int:
        return int(self.fraction * self.units + 1e-9)  # 0.29 * 100 falls just short of 29

    @property
    def share(self) -> float:
        return self.drawn / self.units

    @property
    def chunk(self) -> int:
        """Replicates that share a random stream. Seeding is dear, and short NumPy calls make threads wait."""
        for most_rows, replicates in ((500, 125), (80_000, 25), (400_000, 5)):
            if self.rows <= most_rows:
                return replicates
        return 1

    def counts(self, block: range) -> Array:
        """The cases drawn of each row, (replicates, rows), for whole chunks; in single precision if that is exact."""
        chunks = [self._draw(start // self.chunk) for start in block[:: self.chunk]]
        precision = np.result_type(chunks[0], np.float32)
        return np.asarray(chunks[0], precision) if len(chunks) == 1 else np.concatenate(chunks, dtype=precision)

    def replicate(self, index: int) -> Array:
        """One replicate's counts, which are whole numbers unless the scheme rescales its draws."""
        counts = self._draw(index // self.chunk)[index % self.chunk]
        return counts.astype(float if (counts % 1).any() else np.int64)

    def _draw(self, stream: int) -> Array:
        bits = np.random.SFC64([self.seed, stream])
        return np.ascontiguousarray(self.sampling.draw(bits, self.chunk, self.drawn))

    @cached_property
    def _groups(self) -> tuple[Array, bool]:
        groups, by_case = self.sampling.groups()
        if (count := int(groups.max()) + 1) <= EXACT_JACKKNIFE:
            return groups, by_case
        return (np.random.default_rng(0).permutation(count) % JACKKNIFE_GROUPS)[groups], False

    @property
    def jackknife_weights(self) -> Array:
        """How many of the jackknife's samples each of `leave_out`'s stands for."""
        groups, by_case = self._groups
        return self.sampling.cases if by_case else np.ones(groups.max() + 1)

    def leave_out(self, block: range) -> Array:
        """The cases of each row, (samples, rows), with one case, unit or random group of units left out."""
        groups, by_case = self._groups
        left_out = groups == np.array(block)[:, None]
        return self.sampling.cases - left_out if by_case else self.sampling.cases * ~left_out
