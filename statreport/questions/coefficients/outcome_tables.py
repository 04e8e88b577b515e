"""The long tables of one outcome: coefficients, effects, predictors and terms."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
import pandas as pd

from statreport.core.arrays import Array
from statreport.data.samples.people import people_among
from statreport.estimates import comparisons
from statreport.estimates.comparisons import Comparison, EffectPlan
from statreport.estimates.draws import Limits
from statreport.estimates.estimates import Estimates, Intervals
from statreport.estimates.observed import observed_in
from statreport.estimates.propagation import widening
from statreport.estimates.term_tests import term_tests
from statreport.questions.coefficients.coefficient_rows import coefficient_records, first_places
from statreport.questions.coefficients.effect_sizes import partial_eta_squared
from statreport.questions.coefficients.error_strata import ErrorStrata, varies_within
from statreport.questions.coefficients.predictor_sizes import rank_predictors
from statreport.questions.diagnostics.collinearity import inflation_factors
from statreport.questions.reported_values import level_of, naming, plan_rows, standardisers
from statreport.results.capabilities import Capability
from statreport.results.estimate_records import (
    BootstrapLimits,
    Coefficient,
    Effect,
    Estimate,
    Group,
    Histogram,
    PredictorTest,
    TermStatus,
    TermTest,
)

MOST_HISTOGRAMS = 12


@dataclass(frozen=True)
class OutcomeTables:
    estimates: Estimates
    known: Intervals
    plan: EffectPlan
    part: int = 0
    """The part of the model whose coefficients and effects are wanted."""

    @cached_property
    def _widening(self) -> Array | None:
        """Of each one's draws, which lack the small-sample correction that its standard error has."""
        if self.estimates.correction is None:
            return None
        functionals = self.estimates.functionals(plan_rows(self.plan))
        return widening(self.estimates, functionals.reshape(*self.known.estimate.shape, -1))

    @cached_property
    def _centres(self) -> Array:
        """The estimates; NaN for those that get no bootstrap limits."""
        return np.where(self.estimates.beyond_resamples(plan_rows(self.plan)), np.nan, self.known.estimate)

    @cached_property
    def _limits(self) -> Limits | None:
        resampled = self.estimates.resampled
        if not resampled.draws:
            return None
        draws = resampled.draws
        jackknife = resampled.jackknife.get("values")
        return resampled.rule.limits(draws["values"], self._centres, draws["either"], jackknife, self._widening)

    def _bootstrap(self, vector: int, column: int, factor: float = 1.0) -> BootstrapLimits:
        return self._limits.at(vector, column, factor) if self._limits else BootstrapLimits()

    def coefficients(self) -> list[Coefficient]:
        records = coefficient_records(self.estimates, self.known, self.part)
        if self._limits:
            records = self._with_resamples(records, self._limits)
        ranked = [record for record in records if record.standardized is not None]
        for rank, record in enumerate(sorted(ranked, key=lambda record: -abs(record.standardized or 0)), 1):
            record.rank = rank
        return records

    def _with_resamples(self, records: list[Coefficient], limits: Limits) -> list[Coefficient]:
        width = self.plan.width
        factors = standardisers(self.estimates)
        draws = self.estimates.resampled.draws["values"][..., :width]
        with np.errstate(invalid="ignore"):
            sizes = np.abs(draws * np.where(np.isnan(self.known.estimate[:, :width]), np.nan, factors))
        vectors = range(self.part, self.part + len(self.estimates.names))
        sizes[:, np.setdiff1d(range(self.estimates.vectors), vectors)] = 0
        first = first_places(np.nan_to_num(sizes, nan=0, posinf=np.inf))
        completed = []
        places = product(vectors, self.estimates.reported)
        for bare, (vector, column) in zip(records, places, strict=True):
            drawn = draws[:, vector, column]
            record = bare.model_copy(update=vars(limits.at(vector, column)))
            record.standardized_lower = float(limits.lower[vector, column]) * float(factors[column])
            record.standardized_upper = float(limits.upper[vector, column]) * float(factors[column])
            record.resamples_infinite = int(np.isinf(drawn).sum())
            record.resamples_missing = int(np.isnan(drawn).sum())
            if record.standardized is not None:
                record.ranked_first = first[vector, column]
                record.selected = (np.abs(drawn) > 0).mean() if self.estimates.study.l1_share else None
            completed.append(record)
        return completed

    def effects(self) -> list[Effect]:
        records = []
        groups = [self._observed(effect) for effect in self.plan.effects]
        for vector, outcome in enumerate(self.estimates.names, self.part):
            for effect, group in zip(self.plan.effects, groups, strict=True):
                estimate = Estimate(status="reference")
                limits = BootstrapLimits()
                if effect.column is not None:
                    estimate = self.known.at(vector, effect.column, effect.factor)
                    limits = self._bootstrap(vector, effect.column, effect.factor)
                fields = naming(effect) | vars(group) | vars(estimate) | vars(limits)
                records.append(Effect(outcome=outcome, level=level_of(effect.value), **fields))
        return records

    def _observed(self, effect: Comparison) -> Group:
        cell = effect.stratum | ({effect.predictor: effect.value} if effect.kind == "level" else {})
        grouped = cell and all(comparisons.groups_of(self.estimates.design, name) for name in cell)
        return observed_in(self.estimates, cell) if grouped and effect.kind != "contrast" else Group()

    def tests(self) -> tuple[list[TermTest], list[PredictorTest]]:
        """Of each term, and of each predictor as a whole.

        A term inside an interaction has no test of its own, since that would depend on the others' references.
        """
        estimates = self.estimates
        design = estimates.design
        predictors = design.predictors.values()
        terms = [term for term in design.encoding.terms if term.factors]
        crossed = [set(term.factors) for term in terms if len(term.factors) > 1]
        inside = {term.name for term in terms if any(set(term.factors) < other for other in crossed)}
        spans = {term.name: () if term.name in inside else tuple(design.encoding.spans[term.name]) for term in terms}
        bent = {p.name: () if p.direct else tuple(comparisons.nonlinear_columns(design, p)) for p in predictors}
        wholes = {p.name: tuple(comparisons.columns_of(design, p)) for p in predictors}
        groups = list(dict.fromkeys([*spans.values(), *wholes.values(), *bent.values()]))
        tests = dict(zip(groups, term_tests(estimates, groups, self.known), strict=True))
        factors = inflation_factors(estimates, self.known)
        outcome = None if Capability.CLASS_EQUATIONS in estimates.offers else estimates.outcome.name
        of_terms = [
            TermTest(
                outcome=outcome,
                term=term.name,
                status=self._status(term.name in inside, tests[spans[term.name]].p_value),
                df=tests[spans[term.name]].df or len(term.columns) * len(estimates.names),
                gvif=factors.get(term.name),
                predictors=[p.name for p in predictors if term in p.terms] if len(term.factors) > 1 else [],
                partial_eta2=partial_eta_squared(estimates, spans[term.name]),
                **tests[spans[term.name]].fields(),
            )
            for term in terms
        ]
        predictor_tests = [
            PredictorTest(
                outcome=outcome,
                term=predictor.name,
                kind=comparisons.kind_of_effect(design, predictor),
                modifiers=list(predictor.modifiers),
                held=comparisons.strata_of(design, predictor)[1],
                relative_to=comparisons.relative_to(design, predictor),
                shown_at=comparisons.shown_at(design, predictor.name),
                scale_ends=comparisons.scale_ends(design, predictor.name) if predictor.direct else [],
                repeated=predictor.name in self._repeated,
                nonlinear_p=tests[bent[predictor.name]].p_value,
                df=tests[wholes[predictor.name]].df,
                **tests[wholes[predictor.name]].fields(),
            )
            for predictor in predictors
        ]
        rank_predictors(predictor_tests, estimates, self.known)
        return of_terms, predictor_tests

    @cached_property
    def _repeated(self) -> set[str]:
        design, study = self.estimates.design, self.estimates.study
        columns = [*(study.cluster_columns or ()), *(term.group for term in design.random)]
        columns = [name for name in columns if name in design.sample.columns]
        people = [name for name in columns if people_among(design.sample, study, [name])]
        clusters = pd.factorize(design.sample.values(people[0]))[0] if people else design.sample.clusters
        if clusters is None or not (people or ErrorStrata.of(design, self.estimates.weights)):
            return set()
        factors = (name for name in design.predictors if comparisons.groups_of(design, name))
        return {name for name in factors if varies_within(design, name, clusters)}

    def _status(self, inside: bool, p_value: float) -> TermStatus:
        if inside:
            return "in an interaction"
        if self.estimates.shrunk:
            return "shrunk"
        return "tested" if np.isfinite(p_value) else "not estimable"

    def histograms(self) -> list[Histogram]:
        """The central 99% of the finite draws of the first few effects, the exposure's before the others."""
        resampled = self.estimates.resampled
        records: list[Histogram] = []
        ordered = sorted(self.plan.effects, key=lambda effect: effect.predictor != self.estimates.design.exposure)
        for effect in ordered if resampled.draws else []:
            for vector, outcome in enumerate(self.estimates.names):
                if len(records) == MOST_HISTOGRAMS:
                    return records
                if effect.column is None or np.isnan(estimate := self._centres[vector, effect.column]):
                    continue
                distances = resampled.draws["values"][:, vector, effect.column] - estimate
                factor = None if self._widening is None else self._widening[vector, effect.column]
                stretch = resampled.rule.stretched(factor)
                values = (estimate + distances[np.isfinite(distances)] * stretch) * effect.factor
                low, high = np.quantile(values, [0.005, 0.995]) if len(values) > 1 else (0.0, 0.0)
                if high - low <= 1e-9 * max(abs(low), abs(high)):
                    continue
                counts = np.histogram(values, 30, (low, high))[0].tolist()
                fields = naming(effect) | vars(self._bootstrap(vector, effect.column, effect.factor))
                centre = estimate * effect.factor
                records.append(Histogram(outcome=outcome, estimate=centre, low=low, high=high, counts=counts, **fields))
        return records
