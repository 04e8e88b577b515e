"""The size of each predictor's association as a whole, which no choice of reference level or baseline class changes.

It is the standard deviation of the linear predictor as that predictor alone varies over the analysed rows. Under an
interaction, the variance is averaged over the rows' values of the others. For one column, that is the absolute value
of the standardised coefficient.
"""

from collections.abc import Sequence
from functools import singledispatch

import numpy as np

from statreport.core.arrays import Array
from statreport.data.design import Design
from statreport.data.encoding import Term
from statreport.data.predictors import Predictor
from statreport.estimates.comparisons import columns_of
from statreport.estimates.estimates import Estimates, Intervals
from statreport.questions.coefficients.coefficient_rows import first_places
from statreport.questions.reported_values import standardisers
from statreport.results.estimate_records import PredictorTest


def rank_predictors(records: Sequence[PredictorTest], estimates: Estimates, known: Intervals) -> None:
    """Sets size, rank, ranked_first and selected, unless some factor mixes predictors, as I(a * b) does."""
    design = estimates.design
    predictors = [design.predictors[record.term] for record in records]
    factors = [factor for predictor in predictors for factor in predictor.factors]
    if len(set(factors)) < len(factors):
        return
    scales = standardisers(estimates)
    draws = estimates.resampled.draws.get("values")
    resampled = []
    for record, predictor in zip(records, predictors, strict=True):
        columns = columns_of(design, predictor)
        single = len(columns) == 1 and not predictor.modifiers
        spread = scales[columns, None] ** 2 if single else spread_of(estimates, predictor)
        record.size = float(_size(known.estimate[:, columns], spread))
        if draws is not None and record.size is not None:
            resampled.append(_size(draws[..., columns], spread))
    sized = [record for record in records if record.size is not None]
    for rank, record in enumerate(sorted(sized, key=lambda record: -(record.size or 0)), 1):
        record.rank = rank
    if resampled:
        _add_shares(sized, np.array(resampled).T, selecting=bool(estimates.study.l1_share))


@singledispatch
def spread_of(estimates: Estimates, predictor: Predictor) -> Array:
    """The matrix whose quadratic form in the predictor's coefficients is its size squared."""
    design = estimates.design
    shares = estimates.weights / estimates.weights.sum()
    unit = estimates.family.outcome_spread(estimates.outcome, estimates.weights)
    if len(predictor.terms) == 1 and predictor.direct and not predictor.modifiers:
        # The indicators of a category's levels need not be built.
        codes = design.categories[predictor.name].codes
        chosen = [level for (level,) in predictor.terms[0].columns]
        levels = np.bincount(codes, shares, len(design.levels(predictor.name)))[chosen]
        return np.asarray((np.diag(levels) - np.outer(levels, levels)) / unit**2)
    parts = parts_of(design, predictor, its_part=True)
    parts -= (parts @ shares)[:, None]
    spread = (parts * shares) @ parts.T
    if predictor.modifiers:
        others = parts_of(design, predictor, its_part=False)
        spread *= (others * shares) @ others.T
    return np.asarray(spread / unit**2)


def parts_of(design: Design, predictor: Predictor, *, its_part: bool) -> Array:
    """Each of its columns is its part times a part of the other predictors. Gives (columns, rows)."""
    terms = []
    for term in predictor.terms:
        places = [place for place, name in enumerate(term.factors) if (name in predictor.factors) == its_part]
        choices = [[column[place] for place in places] for column in term.columns]
        terms.append(Term([term.factors[place] for place in places], choices))
    columns = design.encoding.columns(lambda factor: design.values(factor.name), terms)
    return np.array([np.broadcast_to(column, len(design.sample)) for column in columns], float)


def _size(coefficients: Array, spread: Array) -> Array:
    """`coefficients` end in (equations, columns). The variance is averaged over every pair of classes."""
    equations = coefficients.shape[-2]
    with np.errstate(invalid="ignore", over="ignore"):
        baseline = np.zeros_like(coefficients[..., :1, :])
        classes = np.concatenate([baseline, coefficients], axis=-2)
        centred = classes - classes.mean(axis=-2, keepdims=True)
        variance = 2 * ((centred @ spread) * centred).sum(axis=(-2, -1)) / equations
        return np.asarray(np.sqrt(np.abs(variance)))


def _add_shares(records: Sequence[PredictorTest], sizes: Array, *, selecting: bool) -> None:
    """`sizes` is (resamples, predictors). Only resamples that gave every predictor a size count, if most did."""
    finite = sizes[np.isfinite(sizes).all(axis=1)]
    if 2 * len(finite) < len(sizes):
        return
    for record, first, drawn in zip(records, first_places(finite), finite.T, strict=True):
        record.ranked_first = float(first)
        if selecting:
            record.selected = float((drawn > 0).mean())
