"""The regressions on the instruments, which tell their strength and give the intervals that do not depend on it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from typing import NamedTuple, Protocol

import numpy as np
from scipy import special

from statreport.core.anderson_rubin import InstrumentMoments, Pieces
from statreport.core.arrays import Array
from statreport.core.basis import Basis
from statreport.core.distributions import Significance
from statreport.results.instrument_records import RELIABLE_F

F_PER_INSTRUMENT = 10
"""The bias is up to √(q / F) standard errors, so many instruments need more."""
EXACT_F = 1e14


def from_working(basis: Basis) -> Array:
    """(working columns, raw columns): each scaled column as a sum of working ones; zero for an aliased one."""
    assert basis.whitener is not None
    kept = [column for column in range(len(basis.scale)) if column not in basis.aliases]
    parts = np.zeros(basis.whitener.shape[::-1])
    parts[:, kept] = np.linalg.inv(basis.whitener[kept])
    return parts


class Regression(Protocol):
    @property
    def values(self) -> Array: ...
    @property
    def covariance(self) -> Array: ...
    @property
    def quadratic_covariance(self) -> Array: ...


class Inverted(NamedTuple):
    """The limits are NaN unless the set is one bounded interval around the estimate."""

    pieces: Pieces | None = None
    lower: float = np.nan
    upper: float = np.nan
    p_value: float = np.nan


@dataclass(kw_only=True, eq=False)
class ReducedForm:
    """A mixture a weighs the outcome and the instrumented columns, each over its `scales`."""

    regress: Callable[[Array], Regression]
    """A mixture on the controls and instruments, with the study's own errors."""
    judge: Callable[[Regression, float, int], Significance]
    """The test by a Wald statistic of the instruments in such a regression, on so many degrees of freedom."""
    tested: Array
    """Orthonormal functionals of its parameters, which are zero if the instruments add nothing to the controls."""
    gram: Array
    """Of its working columns."""
    basis: Basis
    """Of the second stage."""
    columns: Sequence[int]
    """The instrumented ones among its raw columns."""
    scales: Array
    confidence: float
    _fits: dict[bytes, Regression] = field(default_factory=dict, init=False)
    _sets: dict[bytes, Pieces] = field(default_factory=dict, init=False)

    def fit_of(self, mixture: Array) -> Regression:
        if (key := (mixture + 0.0).tobytes()) not in self._fits:
            self._fits[key] = self.regress(mixture)
        return self._fits[key]

    @property
    def spare(self) -> int:
        """The instruments beyond those that are needed."""
        return len(self.tested) - len(self.columns)

    @property
    def needed_f(self) -> float:
        return max(RELIABLE_F, F_PER_INSTRUMENT * (self.spare + 1))

    @property
    def units(self) -> Array:
        return np.eye(len(self.scales))

    def wald(self, mixture: Array) -> float:
        """(Π a)' V⁻¹ Π a; NaN where there are too few clusters to estimate V."""
        fit = self.fit_of(mixture)
        if np.isnan(self.judge(fit, 1.0, len(self.tested)).p_value):
            return np.nan
        sizes, axes = np.linalg.eigh(self.tested @ fit.covariance @ self.tested.T)
        return float((axes.T @ self.tested @ fit.values) ** 2 @ (1 / np.maximum(sizes, 1e-15 * sizes[-1] + 1e-40)))

    def _covariance(self, mixture: Array) -> Array:
        return np.asarray(self.tested @ self.fit_of(mixture).quadratic_covariance @ self.tested.T)

    @cached_property
    def conditional_f(self) -> Array:
        """Sanderson and Windmeijer's: `wald` of a column less its two-stage fit from the others, over q - p + 1.

        For the only instrumented column it is the first stage's F.
        """
        slopes = np.column_stack([self.tested @ self.fit_of(unit).values for unit in self.units[1:]])
        crossed = slopes.T @ np.linalg.solve(self.tested @ np.linalg.solve(self.gram, self.tested.T), slopes)
        inverse = np.linalg.inv(crossed)
        mixtures = np.pad(inverse / np.diag(inverse)[:, None], ((0, 0), (1, 0)))
        return np.array(list(map(self.wald, mixtures))) / (self.spare + 1)

    @property
    def is_weak(self) -> bool:
        return not (self.conditional_f >= self.needed_f).all()

    @cached_property
    def _moments(self) -> InstrumentMoments:
        """A covariance is quadratic in the outcome, so V(a + b) - V(a) - V(b) gives the blocks off the diagonal."""
        units = self.units
        blocks = np.einsum("ij,ikl->ijkl", units, np.array(list(map(self._covariance, units))))
        for i, j in combinations(range(len(units)), 2):
            blocks[i, j] = blocks[j, i] = (self._covariance(units[i] + units[j]) - blocks[i, i] - blocks[j, j]) / 2
        return InstrumentMoments(np.column_stack([self.tested @ self.fit_of(unit).values for unit in units]), blocks)

    def test(self, statistic: float, count: int) -> Significance:
        """Under imputation each variable has its own degrees of freedom, of which the fewest serve."""
        return min(
            (self.judge(self.fit_of(unit), statistic, count) for unit in self.units), key=lambda one: one.degrees
        )

    @cached_property
    def critical(self) -> float:
        """The largest statistic that the test of one contrast accepts."""
        per_unit, degrees, _ = self.test(1.0, self.spare + 1)
        if np.isinf(degrees):
            return float(special.chdtri(self.spare + 1, 1 - self.confidence) / per_unit)
        return float(special.fdtri(self.spare + 1, degrees, self.confidence) / per_unit)

    def _split(self, functionals: Array) -> tuple[Array, Array, Array]:
        """Each one's multipliers of the instrumented scaled columns; whether it has any; and whether it has others."""
        basis = self.basis
        scaled = np.nan_to_num(functionals) @ from_working(basis)
        floor = 1e-8 * np.abs(scaled).max(axis=-1, keepdims=True)
        loaded = np.abs(scaled + scaled[..., :1] * basis.centre / basis.scale) > floor
        ours = np.isin(np.arange(len(basis.scale)), self.columns)
        return scaled[..., ours] * loaded[..., ours], loaded[..., ours].any(axis=-1), loaded[..., ~ours].any(axis=-1)

    def bears_on(self, functionals: Array) -> Array:
        """Which of the second stage's functionals hold an instrumented coefficient."""
        return self._split(functionals)[1]

    def p_value(self, functionals: Array) -> float:
        """Anderson and Rubin's, that they are all zero. There is none if they also hold a control's coefficient."""
        rows, _, mixed = self._split(functionals)
        if mixed.any() or np.isnan(self.conditional_f).any():
            return np.nan
        [statistic] = self._moments.least(np.pad(rows, ((0, 0), (1, 0)))[None])
        return self.test(float(statistic), self.spare + len(rows)).p_value

    def inverted(self, functional: Array, estimate: float, error: float) -> Inverted:
        """The values of a functional that the test accepts. Where it rejects them all, it says nothing about zero."""
        p_value = self.p_value(functional[None]) if error > 0 else np.nan
        if np.isnan(p_value):
            return Inverted()
        row = self._split(functional)[0] * self.scales[0]
        size = float(row[np.abs(row).argmax()])
        if (key := (np.round(row / size, 10) + 0.0).tobytes()) not in self._sets:
            self._sets[key] = self._moments.accepted(row / size, estimate / size, error / abs(size), self.critical)
        ends = sorted(end * size for piece in self._sets[key] for end in piece)
        pieces = list(zip(ends[::2], ends[1::2], strict=True))
        if len(ends) == 2 and -np.inf < ends[0] <= estimate <= ends[1] < np.inf:
            return Inverted(pieces, ends[0], ends[1], p_value)
        return Inverted(pieces, p_value=p_value if pieces else np.nan)
