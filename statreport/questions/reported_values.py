"""How estimates become the values and names in records, where several questions or their checks must agree."""

import math
from typing import Any

import numpy as np

from statreport.core.arrays import Array, moments
from statreport.estimates.comparisons import Comparison, EffectPlan
from statreport.estimates.estimates import Estimates
from statreport.results.measure import Measure

RAN_OFF = 1e-40
"""A limiting fit stops far along its direction, at predictions below this or above its reciprocal."""


def standardisers(estimates: Estimates) -> Array:
    """SD(column) / the family's unit, which turns a coefficient into a standardised one. The intercept has none."""
    deviation = estimates.basis.deviation
    if estimates.outcome.recorded is not None:
        deviation = np.array([moments(column, estimates.weights)[1] for column in estimates.design.matrix()])
    factors = deviation / estimates.family.outcome_spread(estimates.outcome, estimates.weights)
    if estimates.design.encoding.intercept:
        factors[0] = np.nan
    return factors


def plan_rows(plan: EffectPlan) -> Array:
    """The contrasts of the raw columns that a plan reports: each coefficient, and then the extra ones."""
    return np.vstack([np.eye(plan.width), plan.extra])


def naming(effect: Comparison) -> dict[str, Any]:
    """The fields by which a record says which comparison it holds."""
    return {"term": effect.predictor} | {
        name: getattr(effect, name) for name in ("kind", "value", "against", "stratum")
    }


def level_of(value: Any) -> str | None:
    return value if isinstance(value, str) else None


def ratio_of(estimate: float | None, measure: Measure) -> float | None:
    """exp(estimate), in a model of ratios and where that does not overflow."""
    return math.exp(estimate) if measure.ratio and estimate is not None and estimate < 700 else None
