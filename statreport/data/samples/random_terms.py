"""The terms such as (time | id) in a formula: each row's group, and the columns whose effects vary between groups."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from statreport.core.arrays import Array
from statreport.data.samples.absorbed_effects import AbsorbedEffect
from statreport.data.values import level_codes


@dataclass(frozen=True)
class RandomTerm:
    """It adds z'b to a row's linear predictor: z is the row's `columns`, and b ~ N(0, Σ) the effects of its group."""

    grouping: AbsorbedEffect
    """The terms of one grouping, as in (time || id), have equal codes."""
    columns: Array
    """Raw, (effects, rows)."""
    names: Sequence[str]
    """Of the effects: "Intercept", "time", "arm=active"."""

    @property
    def group(self) -> str:
        return self.grouping.name

    @property
    def codes(self) -> Array:
        return self.grouping.codes

    @property
    def levels(self) -> int:
        return self.grouping.levels

    def on_rows(self, rows: Array) -> Self:
        grouping = replace(self.grouping, codes=level_codes(self.codes[rows]))
        return replace(self, grouping=grouping, columns=self.columns[:, rows])


def coarsest(terms: Sequence[RandomTerm]) -> RandomTerm:
    """The first with the fewest groups. Unless they are `crossed`, its groups are independent of each other."""
    return min(terms, key=lambda term: term.levels)


def crossed(terms: Sequence[RandomTerm]) -> bool:
    """Whether some group has rows in several of the `coarsest` groups."""
    outer = coarsest(terms).codes
    return not all(term.grouping.nested_in(outer) for term in terms)
