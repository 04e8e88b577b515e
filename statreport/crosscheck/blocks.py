"""The rows of a claim, a block at a time."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from statreport.crosscheck.claim import Array, Observations

BLOCK_CELLS = 1 << 18
FEWEST_ROWS = 2048


@dataclass(frozen=True, kw_only=True)
class Block:
    """Some rows, all of positive weight."""

    rows: Array
    """Their places among the claim's."""
    columns: Array
    """(rows, columns)"""
    outcome: Array
    weights: Array
    offset: Array | None
    times: Array | None
    competing: Array | None = None
    censored: Array | None = None
    censoring_groups: Array | None = None
    case_weights: Array | None
    strata: Array | None
    copies: Array | None
    held: Array | None = None
    """The functionals of the parameters that the model holds at zero."""
    prepared: dict[str, Any] = field(default_factory=dict, init=False)
    """What a peer has worked out of these rows, and needs at every point."""

    @classmethod
    def of(cls, observations: Observations, rows: Array) -> Self:
        return cls(
            rows=rows,
            columns=observations.read_columns(rows),
            outcome=observations.outcome[rows],
            weights=observations.weights[rows],
            offset=_take(observations.offset, rows),
            times=_take(observations.times, rows),
            competing=_take(observations.competing, rows),
            censored=_take(observations.censored, rows),
            censoring_groups=_take(observations.censoring_groups, rows),
            case_weights=_take(observations.case_weights, rows),
            strata=_take(observations.strata, rows),
            copies=_take(observations.copies, rows),
        )

    @property
    def weighted(self) -> bool:
        return bool((self.weights != 1).any())

    def repeated(self) -> Self:
        """The block with each row repeated as often as its weight, which must be a whole number."""
        places = np.repeat(np.arange(len(self.rows)), self.weights.astype(int))
        return replace(
            self,
            rows=self.rows[places],
            columns=self.columns[places],
            outcome=self.outcome[places],
            weights=np.ones(len(places)),
            offset=_take(self.offset, places),
            times=_take(self.times, places),
            competing=_take(self.competing, places),
            censored=_take(self.censored, places),
            censoring_groups=_take(self.censoring_groups, places),
            case_weights=_take(self.case_weights, places),
            strata=_take(self.strata, places),
        )


def _take(values: Array | None, rows: Array) -> Array | None:
    return None if values is None else values[rows]


def read_blocks(observations: Observations, parameters: int) -> Iterator[Block]:
    """Every row of positive weight, once. A stratum is never split."""
    rows = np.flatnonzero(observations.weights)
    length = max(FEWEST_ROWS, BLOCK_CELLS // parameters)
    cuts = np.arange(length, len(rows), length)
    groups = observations.strata if observations.together is None else observations.together
    if groups is not None:
        rows = rows[np.argsort(groups[rows], kind="stable")]
        cuts = np.unique(np.searchsorted(groups[rows], groups[rows[cuts]]))
    for part in np.split(rows, cuts[cuts > 0]):
        yield Block.of(observations, part)
