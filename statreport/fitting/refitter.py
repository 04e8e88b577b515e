"""Refitting one outcome under a block of weightings, and what becomes of each coefficient."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from statreport.core.arrays import Array
from statreport.core.basis import Basis
from statreport.core.separation import Fate, Limit
from statreport.estimates.draws import Refits, State
from statreport.estimates.estimates import Estimates


@dataclass(frozen=True, kw_only=True)
class Readout:
    """From the resamples' working parameters to their coefficients, followed by some contrasts."""

    basis: Basis
    vectors: int
    contrasts: Array
    aliased: Array
    functionals: Array | None = None
    estimated: Array | None = None
    """Which of those have an estimate, and so get limits."""
    undetermined: int
    """The directions that the data themselves leave so."""

    @classmethod
    def of(cls, estimates: Estimates, contrasts: Array) -> Self:
        bare = cls(
            basis=estimates.basis,
            vectors=estimates.vectors,
            contrasts=contrasts,
            aliased=np.zeros(estimates.width + len(contrasts), bool),
            undetermined=len(estimates.limit.null) if estimates.limit else 0,
        )
        if estimates.shrunk:
            return bare
        rows = np.vstack([np.eye(estimates.width), contrasts])
        estimated = (estimates.statuses(rows) == "estimated").ravel()
        return replace(
            bare, aliased=estimates.aliased(rows), functionals=estimates.functionals(rows), estimated=estimated
        )

    def __call__(self, theta: Array, limits: Mapping[int, Limit], failed: Array) -> Refits:
        """`limits` has, by member, the directions in which a resample is infinite or says nothing."""
        working = theta[:, : self.vectors * self.basis.matrix.width].reshape(len(theta), self.vectors, -1)
        beta = self.basis.raw(working)
        values = np.concatenate([beta, beta @ self.contrasts.T], axis=2) if len(self.contrasts) else beta
        either = np.zeros(values.shape, bool)
        state = np.full(len(theta), State.ORDINARY, np.int8)
        known = {}
        for index, limit in limits.items():
            assert self.functionals is not None
            if id(limit) not in known:
                known[id(limit)] = limit.fates(self.functionals, self.estimated).reshape(values.shape[1:])
            fates = known[id(limit)]
            either[index] = fates == Fate.EITHER
            leaning = np.where(values[index] > 0, np.inf, -np.inf)
            values[index] = np.choose(fates, [values[index], np.inf, -np.inf, leaning, np.nan])
            if len(limit.cone) or len(limit.null) > self.undetermined:
                state[index] = State.SEPARATED if len(limit.cone) else State.LACKING
        state[failed] = State.FAILED
        values[failed] = values[..., self.aliased] = np.nan
        return Refits(theta, values, either, state)


@dataclass(frozen=True, kw_only=True)
class Refitter(ABC):
    """It holds arrays only, so that it can be sent to a cluster."""

    readout: Readout

    @abstractmethod
    def __call__(self, weights: Array, share: float) -> Refits:
        """`weights` is (members, rows), of resamples that hold this share of the units."""

    def of_block(self, block: range) -> Self:
        """For these replicates, whose numbers matter only to a refitter that makes draws of its own."""
        return self

    @property
    def shape(self) -> tuple[int, int]:
        """The vectors of coefficients, and the parameters, that it solves for."""
        return self.readout.vectors, self.readout.vectors * self.readout.basis.matrix.width

    @property
    def most_at_once(self) -> int:
        """Where each refit is slow, a few resamples should not cost a thousand."""
        return 125


def without_information(null: Array) -> Limit:
    """The limit of a resample that says nothing along these orthonormal directions."""
    return Limit(null, np.zeros(null.shape[1]), np.zeros((0, len(null))), np.zeros(0, bool), 0.0)
