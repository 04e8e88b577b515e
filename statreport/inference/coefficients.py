"""The table of coefficients, and their ranking by standardised size."""

from collections import defaultdict

import numpy as np

from statreport.core.arrays import Array, moments
from statreport.inference.estimates import Estimates, Record, holm
from statreport.inference.fit import Fit


def standardisers(fit: Fit) -> Array:
    """What turns a coefficient into one per SD of its column, and for a linear model, in SDs of the outcome."""
    deviation = fit.problem.basis.deviation
    if fit.outcome.recorded is not None:
        deviation = np.array([moments(column, fit.weights)[1] for column in fit.design.matrix()])
    factors = deviation / (moments(fit.outcome.values, fit.weights)[1] if fit.linear else 1)
    return np.where((np.arange(len(factors)) == 0) & fit.design.encoding.intercept, np.nan, factors)


def coefficient_records(fit: Fit, known: Estimates) -> list[Record]:
    design, factors, records = fit.design, standardisers(fit), []
    for vector, outcome in enumerate(fit.names):
        for column, (term, level) in enumerate(design.encoding.names):
            per = design.increments.get(term, 1.0) if level is None else 1.0
            record: Record = {"outcome": outcome, "term": term, "level": level} | known.record(vector, column)
            with np.errstate(over="ignore"):
                ratio = np.nan if fit.linear else float(np.exp(record["estimate"] * per))
            records.append(record | {"ratio": ratio, "per": per, "standardized": record["estimate"] * factors[column]})
    return records


def with_holm(records: list[Record], several: bool, *keys: str) -> list[Record]:
    """Add p_holm: with several outcomes, each p-value adjusted for the same question being asked of all."""
    families = defaultdict(list)
    for record in records:
        families[repr([record[key] for key in keys])].append(record)
    for family in families.values():
        adjusted = holm([record["p_value"] for record in family]) if several else [np.nan] * len(family)
        for record, p_value in zip(family, adjusted, strict=True):
            record["p_holm"] = float(p_value)
    return records


def first_places(draws: Array, factors: Array) -> Array:
    """The share of resamples in which each coefficient, (vectors, columns), is the largest. Ties share the place."""
    with np.errstate(invalid="ignore"):
        sizes = np.nan_to_num(np.abs(draws * factors), nan=0, posinf=np.inf)
    first = (sizes == sizes.max(axis=(1, 2), keepdims=True)) & (sizes > 0)
    return (first / np.maximum(first.sum(axis=(1, 2), keepdims=True), 1)).mean(axis=0)
