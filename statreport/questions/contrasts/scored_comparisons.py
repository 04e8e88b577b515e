"""Score intervals for a comparison of two standardised risks, where either rests on few events."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from statreport.core.arrays import Array
from statreport.estimates.comparisons import groups_of, rows_in
from statreport.questions.contrasts.compared_means import ComparedMeans, Side
from statreport.questions.risks.group_risks import as_shares, effective_cases, has_few_events
from statreport.results.capabilities import Capability
from statreport.results.contrast_records import LevelPair, PlannedContrast

OF_RISKS = frozenset({Capability.EVENT_PROBABILITY, Capability.RISKS_BY_TIME, Capability.CLASS_PROBABILITIES})


@dataclass(frozen=True)
class ScoredComparisons:
    compared: ComparedMeans
    place: int
    sides: Sequence[Side]
    """As `compared` was made from them."""

    def give(self, row: PlannedContrast | LevelPair, pair: int, quantity: int) -> None:
        """The limits and p-value that the report would give two groups with these risks and errors."""
        compared = self.compared
        if not OF_RISKS & compared.estimates.offers or row.std_error is None:
            return
        ends, derived = list(compared.pairs[pair]), compared.derived
        risks, errors, margins = (part[ends, quantity] for part in (derived.value, derived.error, derived.margin))
        with np.errstate(all="ignore"):
            if not has_few_events(risks, errors, self._cases[ends]):
                return
            apart = self._margins[:, len(self.sides) + pair, quantity, None]
            scored = as_shares(compared.estimates, risks, errors, margins, apart, self._cases[ends], reference=0)
            if scored is None or not np.isfinite(scored.gains).all():
                return
            row.estimate, row.lower, row.upper = scored.table()[:, 2 if compared.ratios else 1, 1, 0]
            row.interval, row.p_value = scored.method, scored.p_values()[1]

    @cached_property
    def _margins(self) -> Array:
        """Of the differences, and of the log ratios."""
        made = self.compared
        other = ComparedMeans.of(made.estimates, self.place, self.sides, made.pairs, not made.ratios)
        return np.array([means.derived.margin for means in ((other, made) if made.ratios else (made, other))])

    @cached_property
    def _cases(self) -> Array:
        """Those that have a side's levels, each variable taken alone, since a model may borrow across the cells."""
        estimates = self.compared.estimates
        design = estimates.design

        def of_side(side: Side) -> float:
            grouped = (name for name in side[0].at if groups_of(design, name))
            having = (np.any([rows_in(design, {name: one.at[name]}) for one in side], axis=0) for name in grouped)
            return min(effective_cases(estimates, estimates.weights * rows) for rows in (True, *having))

        return np.array(list(map(of_side, self.sides)))
