"""Each group's mean at each visit, and the comparisons of the groups, by the averaging engine."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Literal

import numpy as np

from statreport.core.arrays import Array
from statreport.data.design import Design
from statreport.estimates.averaging.scenarios import Scenario
from statreport.estimates.comparisons import groups_of, reference_of, rows_in
from statreport.estimates.estimates import Estimates
from statreport.estimates.observed import observed_in
from statreport.estimates.occasions import Occasions
from statreport.questions.contrasts.compared_means import ComparedMeans, Side
from statreport.questions.contrasts.one_interval import SharedIntervals
from statreport.questions.contrasts.scored_comparisons import ScoredComparisons
from statreport.results.contrast_records import PlannedContrast, TestedMeans
from statreport.results.visit_records import VisitDifference, VisitMean

Scale = Literal["difference", "ratio"]


@dataclass(frozen=True)
class VisitMeans:
    estimates: Estimates
    occasions: Occasions
    main: Design
    """That of the study's model, which says what the reference is."""
    shared: SharedIntervals | None
    """If the estimates are that model's, whose other tables may make the same comparisons."""

    @cached_property
    def levels(self) -> list[Any]:
        term = self.occasions.term
        return groups_of(self.main, term) if term else [None]

    @cached_property
    def observed(self) -> Array:
        """The rows whose outcome was not imputed."""
        return ~self.estimates.design.imputed_outcomes

    def _group(self, level: Any) -> dict[str, Any]:
        return {self.occasions.term: level} if self.occasions.term else {}

    def rows_of(self, level: Any) -> Array:
        return np.ones(len(self.observed), bool) & rows_in(self.estimates.design, self._group(level))

    def people(self, level: Any) -> int:
        return len(np.unique(self.occasions.person[self.rows_of(level)]))

    def _scenario(self, level: Any, visit: int) -> Scenario:
        occasions = self.occasions
        if occasions.standardised:
            return Scenario(self._group(level) | occasions.settings[visit])
        return Scenario(self._group(level), {occasions.visits.column: occasions.values[visit]})

    def _sides(self, visits: Sequence[int]) -> list[Side]:
        return [[self._scenario(level, visit) for visit in visits] for level in self.levels]

    def rows(self) -> Iterator[VisitMean]:
        occasions = self.occasions
        for place, visit in enumerate(occasions.values):
            compared = ComparedMeans.of(self.estimates, 0, self._sides([place]), [(0, 0)], False)
            for side, level in enumerate(self.levels):
                observed = observed_in(self.estimates, self._group(level) | {occasions.visits.column: visit})
                fitted = compared.mean(side, 0)
                counts: dict[str, Any] = {"seen": observed.n or 0, "people": self.people(level)}
                yield VisitMean(level=level, visit=visit, observed=observed, **counts, **fitted)

    def differences(self, baseline: int) -> tuple[list[VisitDifference], list[PlannedContrast]]:
        """At each visit, and over those after the `baseline` ones; and the same as contrasts, to be cross-checked."""
        occasions = self.occasions
        count = len(occasions.values)
        spans = [[place] for place in range(count)]
        spans += [list(range(baseline, count))] * (occasions.standardised and count - baseline > 1)
        scales: list[Scale] = ["difference", "ratio"] if self.estimates.surfaces[0].link.curved else ["difference"]
        rows, contrasts = [], []
        for span in spans:
            for contrast in (contrast for scale in scales for contrast in self._contrasts(span, scale)):
                term = occasions.term or ""
                rows.append(
                    VisitDifference(
                        term=term,
                        level=contrast.after[term][0],
                        against=contrast.before[term][0],
                        visit=occasions.values[span[0]] if len(span) == 1 else None,
                        **{name: getattr(contrast, name) for name in (*TestedMeans.model_fields, "scale", "p_value")},
                    )
                )
                # A contrast's sides cross the values of their columns, which visits with two of them do not.
                contrasts += [contrast] * (len(span) == 1 or len(occasions.timing) == 1)
        return rows, contrasts

    def _contrasts(self, span: Sequence[int], scale: Scale) -> Iterator[PlannedContrast]:
        term, levels, sides = self.occasions.term or "", self.levels, self._sides(span)
        reference = levels.index(reference_of(self.main, term))
        pairs = [(reference, place) for place in range(len(levels)) if place != reference]
        compared = ComparedMeans.of(self.estimates, 0, sides, pairs, scale == "ratio")
        scored = ScoredComparisons(compared, 0, sides)
        times = {name: [scenario.at[name] for scenario in sides[0]] for name in sides[0][0].at if name != term}
        varied, held = (times, {}) if len(span) > 1 else ({}, {name: value for name, [value] in times.items()})
        for number, (before, after) in enumerate(pairs):
            contrast = PlannedContrast(
                name=term,
                scale=scale,
                group=dict(sides[0][0].by),
                before={term: [levels[before]]} | varied,
                after={term: [levels[after]]} | varied,
                at=held,
                mean_before=None,
                mean_after=None,
                **compared.comparison(number, 0),
            )
            score = partial(scored.give, contrast, number, 0)
            if self.shared:
                self.shared.give_contrast(contrast, score)
            else:
                score()
            yield contrast
