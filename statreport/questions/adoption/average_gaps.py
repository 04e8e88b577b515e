"""The imputation estimator of a fitted model's adopted exposure, in any groups of its rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from statreport.core.arrays import Array
from statreport.core.distributions import critical_value, quadratic_form, significance, tail_probability
from statreport.core.imputed_gaps import GroupGaps, ImputedGaps
from statreport.crosscheck.dummy_regression import uses_dummies
from statreport.crosscheck.expected import Expected, Tally
from statreport.crosscheck.untreated_fit import expected_gaps
from statreport.data.design import Design
from statreport.data.samples.absorbed_effects import AbsorbedEffect
from statreport.estimates.comparisons import groups_of
from statreport.estimates.estimates import Estimates
from statreport.estimates.pooling import barnard_rubin, between_covariance
from statreport.estimates.rollout import Rollout, adopted_term, rollout_of, term_effects
from statreport.estimates.specification import Specification
from statreport.findings.about_adoption import Obstacle
from statreport.results.adoption_records import AverageGap, EarlierTest
from statreport.results.capabilities import Capability

MOST_COLUMNS = 2000
"""Controls and levels, beside those of the largest effect."""


@dataclass(frozen=True)
class Averaged:
    """The average gap in each of some groups of rows, pooled over any imputed sets."""

    panel: "AdoptionPanel"
    fitted: Array
    groups: Sequence[Array]

    @cached_property
    def sets(self) -> list[ImputedGaps]:
        panel = self.panel
        return [ImputedGaps(*panel.problem(design), self.fitted, self.groups) for design in panel.designs]

    @cached_property
    def gaps(self) -> GroupGaps:
        """By Rubin's rules."""
        first, *others = each = [one.jackknife(self.panel.designs[0].sample.cases) for one in self.sets]
        if not others:
            return first
        values = np.array([one.values for one in each])
        within, between = np.mean([one.covariance for one in each], axis=0), between_covariance(values)
        degrees = barnard_rubin(np.diag(within), np.diag(between), first.degrees, len(each))
        return GroupGaps(values.mean(axis=0), within + between, np.maximum(degrees, 1))

    def rows_of(self, group: int) -> Array:
        rows = self.groups[group]
        return np.asarray(rows[self.sets[0].known[rows]])

    def record(self, group: int) -> AverageGap:
        value, degrees, rows = self.gaps.values[group], self.gaps.degrees[group], self.rows_of(group)
        error = np.sqrt(self.gaps.covariance[group, group])
        error = error if error > 1e-10 * self.panel.spread else np.nan
        margin = critical_value(self.panel.confidence, degrees) * error
        return AverageGap(
            estimate=value,
            std_error=error,
            lower=value - margin,
            upper=value + margin,
            p_value=tail_probability((value / error) ** 2, 1, degrees),
            status="estimated" if len(rows) else "no data",
            df=degrees if np.isfinite(error) else None,
            n=int(self.panel.designs[0].sample.cases[rows].sum()),
            adopters=len(np.unique(self.panel.rollout.unit.codes[rows])),
        )

    def test(self, groups: Sequence[int], contrasts: Array) -> EarlierTest:
        """Hotelling's: with Wald's W of q contrasts, W (ν - q + 1) / (ν q) is F on q and ν - q + 1.

        ν is the fewest degrees of freedom of any of the groups.
        """
        count, (values, covariance, degrees) = len(contrasts), self.gaps
        chosen, fewest = covariance[np.ix_(groups, groups)], float(degrees[list(groups)].min())
        left = fewest - count + 1
        if not (np.isfinite(chosen).all() and left >= 1 and (np.diag(chosen) > (1e-10 * self.panel.spread) ** 2).all()):
            return EarlierTest(df=count, p_value=None)
        wald = quadratic_form(contrasts @ values[list(groups)], contrasts @ chosen @ contrasts.T)
        found = significance(wald * left / fewest, count, left)
        return EarlierTest(
            df=count, statistic=found.statistic, df_denominator=left, p_value=found.p_value, method="Wald F"
        )

    def check(self, tally: Tally, reported: Sequence[tuple[int, AverageGap]]) -> None:
        """Of the records of some groups, as they are stored."""
        tally.by = "statsmodels" if uses_dummies([effect.codes for effect in self.panel.effects]) else "statreport"
        tally.reported += sum(record.estimate is not None for _, record in reported)
        panel = self.panel
        sets = [
            expected_gaps(*panel.problem(design), self.fitted, self.groups, len(self.sets)) for design in panel.designs
        ]
        expected = Expected.pooled(sets, self.gaps.degrees) if sets[1:] else sets[0]
        for group, record in reported:
            one = expected.at(group)
            tally.estimate(one, record.estimate, record.std_error)
            if np.isfinite(one.value) != (record.estimate is not None):
                tally.note(np.inf)


@dataclass(frozen=True)
class AdoptionPanel:
    designs: Sequence[Design]
    """One for each imputed set."""
    rollout: Rollout
    cluster_column: str | None
    confidence: float

    @cached_property
    def spread(self) -> float:
        return float(self.designs[0].outcomes[0].values.std())

    @cached_property
    def clusters(self) -> AbsorbedEffect:
        """The study's own, if they hold whole units; and otherwise the units."""
        codes, unit = self.designs[0].sample.clusters, self.rollout.unit
        if codes is not None and self.cluster_column and unit.nested_in(codes):
            return AbsorbedEffect([self.cluster_column], codes)
        return unit

    @cached_property
    def effects(self) -> list[AbsorbedEffect]:
        """The first is the largest within the clusters. One that was written as a term is of units, or a control."""
        design, unit = self.designs[0], self.rollout.unit
        effects = [*design.absorbed, *(one for one in term_effects(design) if one.columns == unit.columns)]
        first = max((one for one in effects if one.nested_in(self.clusters.codes)), key=lambda one: one.levels)
        others = [one for one in effects if one is not first]
        periods = AbsorbedEffect([self.rollout.period.column], self.rollout.period.codes)
        return [first, *others] if others else [first, periods]

    def _controls(self, design: Design) -> list[Array]:
        own = {term.name for term in design.predictors[self.rollout.term].terms} | {self.rollout.unit.name}
        skipped = {column for name in own for column in design.encoding.spans.get(name, ())}
        return [np.asarray(column, float) for place, column in enumerate(design.columns()) if place not in skipped]

    def problem(self, design: Design) -> tuple[Array, list[Array], list[Array], Array, Array]:
        """The outcome, controls, effects, clusters and weights."""
        outcome = design.outcomes[0].values - (0.0 if design.offset is None else design.offset)
        effects = [effect.codes for effect in self.effects]
        return outcome, self._controls(design), effects, self.clusters.codes, design.sample.weights

    @property
    def has_one_effect(self) -> bool:
        return not self.designs[0].predictors[self.rollout.term].modifiers

    @property
    def untreated(self) -> Array:
        return np.asarray(self.rollout.usable & ~self.rollout.treated)

    @property
    def treated(self) -> Array:
        return np.asarray(self.rollout.usable & self.rollout.treated)

    def among_treated(self, groups: Sequence[Array]) -> Averaged:
        """Each group is a mask of the rows."""
        return Averaged(self, self.untreated, [np.flatnonzero(self.treated & rows) for rows in groups])


_PANELS: WeakKeyDictionary[Estimates, AdoptionPanel | Obstacle | None] = WeakKeyDictionary()


def panel_of(estimates: Estimates) -> AdoptionPanel | Obstacle | None:
    """None unless units adopt the exposure; and an obstacle where its average cannot be estimated."""
    if estimates not in _PANELS:
        _PANELS[estimates] = _panel(estimates.model, [one.design for one in estimates.sets])
    return _PANELS[estimates]


def leads_with_adoption(model: Specification) -> bool:
    """Whether its result will be the imputation estimate, before anything is fitted."""
    panel = _panel(model, [model.design])
    return isinstance(panel, AdoptionPanel) and panel.rollout.staggered and panel.has_one_effect


def _panel(model: Specification, designs: Sequence[Design]) -> AdoptionPanel | Obstacle | None:
    design, study, term = model.design, model.study, adopted_term(model.design)
    rollout = rollout_of(design, study, term) if term else None
    if not rollout or not rollout.is_kept:
        return None
    others = model.shrunk or design.random or design.first_stage or study.propensity or study.correlation
    if others or Capability.MEAN_DIFFERENCES not in model.family.measure.offers or len(design.outcomes) > 1:
        return "model"
    if len(groups_of(design, rollout.term)) != 2 or not design.predictors[rollout.term].direct:
        return "dose"
    if not rollout.period.order_known:
        return "order"
    if design.imputed([rollout.term, rollout.period.column, *rollout.unit.columns]).any():
        return "imputed"
    cluster = study.cluster if isinstance(study.cluster, str) else None
    panel = AdoptionPanel(designs, rollout, cluster, study.confidence)
    if sum(effect.levels for effect in panel.effects[1:]) + len(design.encoding.names) > MOST_COLUMNS:
        return "size"
    return panel if panel.among_treated([panel.treated]).rows_of(0).size else "uncompared"
