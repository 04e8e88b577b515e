"""Natural direct and indirect effects, by standardisation over the rows and over the mediator's distribution.

Y(a, b) is the mean outcome with the exposure at a, and the mediator as it would be with the exposure at b. Of 1
against 0, the direct effect is Y(1, 0) - Y(0, 0), the indirect effect Y(1, 1) - Y(1, 0), and the total their sum.

A binary mediator takes both values, with its model's probabilities. A number takes its model's mean plus the row's
own residual, so the average is over the residuals as they are, and needs no normal distribution.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import special

from statreport.core.arrays import Array, spans, thinned
from statreport.core.basis import Basis
from statreport.core.distributions import critical_value
from statreport.data.design import Design
from statreport.estimates import comparisons
from statreport.estimates.comparisons import Comparison
from statreport.estimates.draws import Draws, Refits, State
from statreport.estimates.estimates import Estimates
from statreport.families.link import Link

NAME = "mediation"
SIMULATIONS = 5000
SIMULATED_ROWS = 1000
CELLS = 2**17


def moderators_of(design: Design, mediator: str) -> list[str]:
    ends = (design.exposure or "", mediator)
    return list(dict.fromkeys(name for end in ends for name in design.predictors[end].modifiers if name not in ends))


def mediated_comparisons(design: Design, mediator: str) -> list[Comparison]:
    """The exposure's, over all rows and then at the values of whatever moderates it or the mediator."""
    name = design.exposure or ""
    moderated = replace(design.predictors[name], modifiers=tuple(moderators_of(design, mediator)))
    strata = filter(None, comparisons.strata_of(design, moderated)[0])
    planned = comparisons.plan_effects(design, [name]).effects
    pairs = dict.fromkeys((one.kind, one.value, one.against) for one in planned if one.value != one.against)
    return [Comparison(name, *pair, stratum, None) for stratum in ({}, *strata) for pair in pairs]


def exposure_ends(design: Design, comparison: Comparison) -> list[dict[str, Any]]:
    """The settings that are compared, the reference first. A step raises each row's own value."""
    ends = comparison.against, comparison.value
    if comparison.kind == "step":
        observed = np.asarray(design.values(comparison.predictor), float)
        ends = observed, observed + comparison.value
    return [{**comparison.stratum, comparison.predictor: end} for end in ends]


def mediator_ends(design: Design, mediator: str) -> list[Any]:
    """Both values of a binary one, the reference first; none of a number."""
    if levels := design.levels(mediator):
        return sorted(levels, key=lambda level: level != design.reference(mediator))
    return list(comparisons.two_values(design, mediator))


def _columns(design: Design, names: Sequence[str]) -> list[int]:
    predictors = [design.predictors[name] for name in names if name in design.predictors]
    return sorted({column for predictor in predictors for column in comparisons.columns_of(design, predictor)})


class Moved(NamedTuple):
    """A model's raw columns: those that no setting touches as they are, and the others under each setting."""

    kept: list[int]
    observed: Array
    own: list[int]
    settings: list[Array]
    """(own columns, rows or 1)"""

    @classmethod
    def of(cls, design: Design, settings: Sequence[Mapping[str, Any]]) -> "Moved":
        own = _columns(design, [name for setting in settings for name in setting])
        terms = [term for term in design.encoding.terms if set(design.encoding.spans[term.name]) & set(own)]
        moved = [np.broadcast_arrays(*design.encoding.columns(design.setting(one), terms)) for one in settings]
        kept = [column for column in range(len(design.encoding.names)) if column not in own]
        return cls(kept, design.matrix()[kept], own, [np.array(columns, float) for columns in moved])

    def rest(self, beta: Array) -> Array:
        return beta[:, self.kept] @ self.observed

    def part(self, beta: Array, place: int) -> Array:
        return beta[:, self.own] @ self.settings[place]


@dataclass(frozen=True)
class NaturalEffects:
    """It holds arrays only, so that it can be sent to a cluster."""

    outcome: Moved
    """For each comparison and each of its ends, with the mediator at 0 and at 1."""
    mediator: Moved
    """For each comparison at each of its ends, and last as observed."""
    values: Array | None
    """Of a mediator that is a number."""
    link: Link
    offset: Array | None

    @classmethod
    def of(cls, fit: Estimates, path: Estimates, compared: Sequence[Comparison], rows: Array | None = None) -> Self:
        """`path` is the mediator's model. The outcome's linear predictor must be a straight line in the mediator."""
        design, first = (one.design if rows is None else one.design.on_rows(rows) for one in (fit, path))
        name = path.outcome.name
        ends = [end for comparison in compared for end in exposure_ends(design, comparison)]
        binary = mediator_ends(fit.design, name)
        return cls(
            Moved.of(design, [end | {name: value} for end in ends for value in binary or (0.0, 1.0)]),
            Moved.of(first, [*ends, {}]),
            None if binary else first.outcomes[0].values,
            fit.family.link,
            design.offset,
        )

    def __call__(self, beta: Array, alpha: Array, weights: Array, fitted: Array | None = None) -> Array:
        """(members, comparisons, 3): indirect, direct and total, from the outcome's β and the mediator's α.

        Residuals are those of the `fitted` α, if that is another.
        """
        rest = self.outcome.rest(beta) + (0 if self.offset is None else self.offset)
        level = self.mediator.rest(alpha)
        if self.values is not None:
            fitted = alpha if fitted is None else fitted
            level = level + self.values - self.mediator.rest(fitted) - self.mediator.part(fitted, -1)
        shares = self.link.shares(weights.astype(float), self.offset)

        def mean(exposed: int, mediated: int) -> Array:
            low, high = (self.outcome.part(beta, 2 * exposed + value) for value in (0, 1))
            mediator = level + self.mediator.part(alpha, mediated)
            if self.values is not None:
                return np.asarray((self.link.bounded(rest + low + (high - low) * mediator) * shares).sum(axis=1))
            low, high = self.link.bounded(rest + low), self.link.bounded(rest + high)
            return np.asarray(((low + (high - low) * special.expit(mediator)) * shares).sum(axis=1))

        effects = []
        for base in range(0, len(self.mediator.settings) - 1, 2):
            neither, direct, both = mean(base, base), mean(base + 1, base), mean(base + 1, base + 1)
            effects.append([both - direct, direct - neither, both - neither])
        return np.array(effects).transpose(2, 0, 1)


def natural_effects(fit: Estimates, path: Estimates, compared: Sequence[Comparison]) -> Array:
    """(comparisons, 3); under imputation, the mean over the sets."""
    pairs = zip(fit.sets, path.sets, strict=True)
    each = [NaturalEffects.of(one, other, compared)(one.beta, other.beta, one.weights) for one, other in pairs]
    return np.asarray(np.mean(each, axis=0)[0])


def path_columns(fit: Estimates, mediator: str) -> list[int]:
    """The columns that every effect rests on."""
    return _columns(fit.design, [fit.design.exposure or "", mediator])


@dataclass(frozen=True)
class ResampledMediation:
    """A bootstrap statistic, which refits the mediator's model on the resamples of the outcome's."""

    effects: NaturalEffects
    refit: Callable[[Array, float], Refits]
    bases: tuple[Basis, Basis]
    needed: tuple[list[int], list[int]]
    total_weight: float

    @classmethod
    def of(
        cls, fit: Estimates, path: Estimates, compared: Sequence[Comparison], refit: Callable[[Array, float], Refits]
    ) -> Self:
        needed = path_columns(fit, path.outcome.name), path_columns(path, path.outcome.name)
        effects = NaturalEffects.of(fit, path, compared)
        return cls(effects, refit, (fit.basis, path.basis), needed, float(fit.weights.sum()))

    def __call__(self, refits: Refits, weights: Array) -> Draws:
        both = refits, self.refit(weights, float(weights.sum(axis=1).mean()) / self.total_weight)
        beta, alpha = (_raw(basis, one.theta) for basis, one in zip(self.bases, both, strict=True))
        draws = self.effects(beta, alpha, weights)
        for one, columns in zip(both, self.needed, strict=True):
            draws[(one.state == State.FAILED) | np.isnan(one.values[:, 0, columns]).any(axis=1)] = np.nan
        return {NAME: draws}


def _raw(basis: Basis, theta: Array) -> Array:
    return basis.raw(theta[:, None, : basis.matrix.width].astype(float))[:, 0]


def simulated_effects(
    fit: Estimates, path: Estimates, compared: Sequence[Comparison], estimate: Array, count: int = SIMULATIONS
) -> Array:
    """Monte Carlo draws, where there are no resamples: the effects at θ + (t / z) e, with e ~ N(0, V) in each model.

    Under imputation V is a set's own, plus (1 + 1/m) B of both models jointly. Many rows are thinned, and the draws
    then moved to the `estimate` of all.
    """
    random = np.random.default_rng([fit.study.seed, SIMULATIONS])
    sets, draws = len(fit.sets), []
    rows = np.flatnonzero(fit.weights)
    rows = rows[thinned(len(rows), SIMULATED_ROWS)]
    models = [(model, _stretch(model, path.outcome.name)) for model in (fit, path)]
    for place in range(sets):
        between = random.normal(size=(-(-count // sets), sets)) * np.sqrt((1 + 1 / sets) / max(sets - 1, 1))
        beta, alpha = (_drawn(random, model, place, between, stretch) for model, stretch in models)
        effects, weights = NaturalEffects.of(fit.sets[place], path.sets[place], compared, rows), fit.weights[rows]
        shift = estimate - effects(fit.beta, path.beta, weights)
        with np.errstate(all="ignore"):
            for some in spans(len(beta), max(CELLS // len(rows), 1)):
                draws.append(effects(beta[some], alpha[some], weights, path.beta) + shift)
    return np.concatenate(draws)


def _stretch(model: Estimates, mediator: str) -> float:
    """t / z, on the fewest degrees of freedom of any path."""
    degrees = model.degrees_of(model.functionals(np.eye(model.width)[path_columns(model, mediator)])).min()
    return float(critical_value(model.study.confidence, degrees) / critical_value(model.study.confidence))


def _drawn(random: np.random.Generator, model: Estimates, place: int, between: Array, stretch: float) -> Array:
    width = model.basis.matrix.width
    sizes, directions = np.linalg.eigh(np.nan_to_num(model.sets[place].covariance[:width, :width]))
    root = (directions * np.sqrt(sizes.clip(0))) @ directions.T  # symmetric, so that no sign is arbitrary
    apart = np.array([member.values - model.values for member in model.sets])[:, :width]
    errors = random.normal(size=(len(between), width)) @ root + between @ apart
    return _raw(model.basis, model.values[:width] + stretch * errors)
