"""What workers return: answers of a bounded size, which add up over blocks of rows."""

from dataclasses import dataclass
from functools import reduce
from typing import Any, Self

import numpy as np

from statreport.core.arrays import Array
from statreport.core.linalg import upper_factor


def added(*answers: Any) -> Any:
    """Tuples and lists add place by place, and dicts key by key. None is nothing."""
    return reduce(_plus, answers, None)


def _plus(first: Any, second: Any) -> Any:
    if first is None or second is None:
        return second if first is None else first
    if isinstance(first, dict):
        return {key: _plus(first.get(key), second.get(key)) for key in first | second}
    if isinstance(first, tuple | list):
        return [_plus(*pair) for pair in zip(first, second, strict=True)]
    return first + second


@dataclass(frozen=True)
class Greatest:
    value: Any

    def __add__(self, other: Self) -> "Greatest":
        return Greatest(np.maximum(self.value, other.value))


@dataclass(frozen=True)
class Triangle:
    """R with R'R = Z'Z, which keeps the digits that Z'Z would lose."""

    upper: Array

    def __add__(self, other: Self) -> "Triangle":
        return Triangle(upper_factor(np.vstack([self.upper, other.upper])))


@dataclass(frozen=True)
class Moments:
    """Of n numbers: their mean, the sums of their squared and cubed deviations from it, and their range."""

    n: int = 0
    mean: float = 0.0
    squares: float = 0.0
    cubes: float = 0.0
    low: float = np.inf
    high: float = -np.inf

    @classmethod
    def of(cls, values: Array) -> Self:
        if not len(values):
            return cls()
        centred = values - (mean := values.mean())
        squares = centred * centred
        return cls(len(values), mean, squares.sum(), squares @ centred, values.min(), values.max())

    def __add__(self, other: Self) -> "Moments":
        """Each part's sums move to the joint mean: by n d² and by 3 d Σ e² + n d³, for a mean that is d above it."""
        if not (self.n and other.n):
            return self if self.n else other
        n = self.n + other.n
        gap = other.mean - self.mean
        parts = ((self, -gap * other.n / n), (other, gap * self.n / n))
        return Moments(
            n,
            self.mean + gap * other.n / n,
            sum(part.squares + part.n * shift**2 for part, shift in parts),
            sum(part.cubes + 3 * shift * part.squares + part.n * shift**3 for part, shift in parts),
            min(self.low, other.low),
            max(self.high, other.high),
        )

    @property
    def deviation(self) -> float:
        """The population's."""
        return float(np.sqrt(self.squares / self.n))

    def as_rows(self) -> tuple[Array, Array]:
        """Two values and their frequencies, which have this mean and deviation."""
        return self.mean + self.deviation * np.array([-1.0, 1.0]), np.full(2, self.n / 2)


def scrambled(keys: Array, salt: Array | int = 0) -> Array:
    """Whole numbers of 64 bits that look random, and depend on the key and the salt alone: SplitMix64's mixing."""
    mixed = keys.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15) + np.asarray(salt, np.uint64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed ^= mixed >> np.uint64(shift)
        mixed *= np.uint64(factor)
    mixed ^= mixed >> np.uint64(31)
    return mixed
