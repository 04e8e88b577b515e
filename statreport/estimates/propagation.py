"""The errors of any smooth function of the parameters: the delta method in each imputed set, then Rubin's rules."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from statreport.core.arrays import Array
from statreport.core.distributions import critical_value
from statreport.estimates.estimates import Estimates, variances
from statreport.estimates.pooling import PooledEstimates
from statreport.estimates.surface import ExtendedSurface, Surface

LEANING = 0.1
"""An average over all rows may depend this much on a single cluster, and still have an error."""


@dataclass(frozen=True)
class Derived:
    """Functions of the parameters, with their standard errors and the half-widths of their intervals."""

    value: Array
    error: Array
    margin: Array
    """NaN under weak instruments, where only `Estimates.contrasts` has limits."""
    degrees: Array
    widening: Array | None = None
    """As `widening` gives it, where there are bootstrap draws."""


def propagate(estimates: Estimates, quantity: Callable[[Estimates], tuple[Array, Array]]) -> Derived:
    """`quantity` gives one set's values, and along a further axis their derivatives g by θ. The error is √(g' V g)."""
    return _pooled(estimates, [_of_one_set(member, *quantity(member)) for member in estimates.sets])


def propagate_over(estimates: Estimates, place: int, quantity: Callable[[Surface], tuple[Array, Array]]) -> Derived:
    """As `propagate`, for a function of the surface at that place, which may have parameters beyond θ."""
    surfaces = [(member, member.surfaces[place]) for member in estimates.sets]
    with np.errstate(all="ignore"):
        found = [quantity(surface) for _, surface in surfaces]
        of_sets = [_of_one_set(member, *one, surface) for (member, surface), one in zip(surfaces, found, strict=True)]
        derived = _pooled(estimates, of_sets)
    if not estimates.weak:
        return derived
    gradient = found[0][1]
    is_a_mean = np.abs(gradient[..., 0]) > 1e-8 * np.abs(gradient).max(axis=-1)  # it holds the intercept
    doubted = estimates.weakly_identified(gradient) | is_a_mean & estimates.design.encoding.intercept
    return replace(derived, margin=np.where(doubted, np.nan, derived.margin))


def propagate_influences(estimates: Estimates, quantity: Callable[[Estimates], tuple[Array, Array, Array]]) -> Derived:
    """`quantity` gives one set's values, the rows' influences on each, and functionals that rest on the same rows."""
    return _pooled(estimates, [_of_influences(member, *quantity(member)) for member in estimates.sets])


def _of_influences(estimates: Estimates, value: Array, influences: Array, like: Array) -> Derived:
    sampling = estimates.model.sampling
    error = np.sqrt(np.diag(sampling.total_covariance(influences)))
    degrees, stretch = np.full(len(value), float(sampling.degrees(None))), None
    if not estimates.shrunk and like.any():
        error *= _inflation(estimates, like)
        degrees = np.fmin(degrees, estimates.degrees_of(like))
        stretch = widening(estimates, like) if estimates.resampled.draws else None
    return Derived(value, error, critical_value(estimates.study.confidence, degrees) * error, degrees, stretch)


def _of_one_set(estimates: Estimates, value: Array, gradient: Array, surface: Surface | None = None) -> Derived:
    unknown = np.full(value.shape, np.nan)
    if estimates.shrunk:
        return Derived(value, unknown, unknown, unknown)
    if isinstance(surface, ExtendedSurface):
        flat = gradient.reshape(-1, gradient.shape[-1])
        # A few units may hold much of the weight. That is allowed for as in a like contrast of θ.
        gradient = np.nan_to_num(surface.like_contrasts(flat)).reshape(*value.shape, -1)
        error = surface.errors(flat).reshape(value.shape) * _inflation(estimates, gradient)
    else:
        error = estimates.errors_of(gradient)
        if estimates.nesting:
            shares = estimates.nesting.shares(gradient[..., : gradient.shape[-1] - estimates.extras])
            error = np.where(shares > LEANING, np.nan, error)
    degrees = estimates.degrees_of(gradient)
    margin = critical_value(estimates.study.confidence, degrees) * error
    return Derived(value, error, margin, degrees, widening(estimates, gradient) if estimates.resampled.draws else None)


def _pooled(estimates: Estimates, of_sets: Sequence[Derived]) -> Derived:
    if not isinstance(estimates, PooledEstimates):
        return of_sets[0]
    values = np.array([derived.value for derived in of_sets])
    within = np.mean([derived.error**2 for derived in of_sets], axis=0)
    between = (1 + 1 / len(values)) * values.var(axis=0, ddof=1)
    error, degrees = np.sqrt(within + between), estimates.pooled_degrees(within, between, of_sets[0].degrees)
    return Derived(values.mean(axis=0), error, critical_value(estimates.study.confidence, degrees) * error, degrees)


def _inflation(estimates: Estimates, functionals: Array) -> Array:
    """The functionals' corrected standard errors over those of the plain sandwich, and at least 1."""
    if estimates.correction is None:
        return np.ones(functionals.shape[:-1])
    corrected, plain = (variances(functionals, part) for part in (estimates.covariance, estimates.sandwich))
    telling = (corrected > plain) & (plain > 1e-8 * corrected)
    return np.sqrt(np.divide(corrected, plain, out=np.ones_like(plain), where=telling))


def widening(estimates: Estimates, functionals: Array) -> Array | None:
    """The factors by which their bootstrap draws spread too little: (corrected error / sandwich error) (t / z).

    Draws spread as the plain sandwich says, and their quantiles stand for the normal's. None without a correction.
    """
    if estimates.correction is None:
        return None
    critical = critical_value(estimates.study.confidence, estimates.degrees_of(functionals))
    return _inflation(estimates, functionals) * critical / critical_value(estimates.study.confidence)
