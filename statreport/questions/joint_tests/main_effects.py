"""Type III hypotheses: a term's effect, averaged over the factors that it interacts with."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from math import prod
from typing import Any

import numpy as np

from statreport.core.arrays import Array
from statreport.data.design import Design
from statreport.data.encoding import ABSENT, Encoding, Term
from statreport.estimates.comparisons import groups_of, two_values
from statreport.estimates.estimates import Estimates
from statreport.study.spellings import level_text


def averaged_effects(estimates: Estimates) -> Iterator[tuple[Term, Array]]:
    """Each term inside an interaction, with the contrasts of the raw columns that are zero if it has no effect.

    A contrast is one of the term's coefficients, plus each wider one that holds it times the means of its further
    factors: 1 / k for each of k levels, the midpoint of a number that is shown as two groups, and the sample's mean for
    any other. That is the term's own coefficient under sum-to-zero coding and centring, so it depends on no reference.
    """
    encoding = estimates.design.encoding
    if not _is_hierarchical(encoding):
        return
    for term in encoding.terms:
        wider = [other for other in encoding.terms if set(term.factors) < set(other.factors)]
        if not term.factors or not wider:
            continue
        rows = np.eye(estimates.width)[encoding.spans[term.name]]
        for other in wider:
            means = {name: _mean_codes(estimates, name) for name in other.factors if name not in term.factors}
            for place, column in zip(encoding.spans[other.name], other.columns, strict=True):
                choices = dict(zip(other.factors, column, strict=True))
                row = list(map(tuple, term.columns)).index(tuple(choices[name] for name in term.factors))
                rows[row, place] = prod(codes[choices[name]] for name, codes in means.items())
        yield term, rows


def marginal_rows(estimates: Estimates, most: int) -> Iterator[tuple[str, Sequence[str], Array]]:
    """Each category of at most so many levels, with a contrast of the raw columns for each level's marginal mean.

    A column's weight is the product, over its factors, of whether it is that level's, or of another factor's mean.
    """
    encoding = estimates.design.encoding
    used = dict.fromkeys(name for term in encoding.terms for name in term.factors)
    coded = {name: _level_codes(estimates.design, name) for name in used}
    categories = [name for name in used if 0 < len(coded[name]) <= most]
    if not (categories and encoding.intercept and _is_hierarchical(encoding)):
        return
    means = {name: _mean_codes(estimates, name) for name in used}
    for name in categories:
        levels = list(coded[name])
        rows = np.zeros((len(levels), estimates.width))
        for row, indicator in zip(rows, coded[name].values(), strict=True):
            codes: dict[str, Any] = {**means, name: indicator}
            for term in encoding.terms:
                row[encoding.spans[term.name]] = [
                    prod(codes[factor][choice] for factor, choice in zip(term.factors, column, strict=True))
                    for column in term.columns
                ]
        yield name, levels, rows


def _is_hierarchical(encoding: Encoding) -> bool:
    """Whether every part of an interaction is a term, down to the intercept, and coded against its reference."""
    terms = {frozenset(term.factors) for term in encoding.terms}
    whole = all(frozenset(part) in terms for term in terms if term for part in combinations(term, len(term) - 1))
    return whole and not any(ABSENT in column for term in encoding.terms for column in term.columns)


def _level_codes(design: Design, name: str) -> dict[str, Array]:
    """A factor's codes at each level, if the report shows it as groups, as it does a number with two values."""
    factor = design.encoding.factors[name]
    if factor.levels:
        return dict(zip(factor.levels, np.eye(len(factor.levels)), strict=True))
    sources = [one.name for one in design.predictors.values() if name in one.factors]
    if factor.width or not sources or not all(groups_of(design, source) for source in sources):
        return {}
    return {level_text(value): np.array([value]) for value in two_values(design, name)}


def _mean_codes(estimates: Estimates, name: str) -> Sequence[float]:
    """Of each of a factor's levels or columns. Under imputation, over all the sets."""
    encoding = estimates.design.encoding
    if codes := _level_codes(estimates.design, name):
        return list(np.mean(list(codes.values()), axis=0))
    alone = [term for term in encoding.terms if list(term.factors) == [name]]

    def means(fit: Estimates) -> list[float]:
        columns = fit.design.encoding.columns(lambda factor: fit.design.values(factor.name), alone)
        return [float(np.average(column, weights=fit.weights)) for column in columns]

    return list(np.mean(list(map(means, estimates.sets)), axis=0))
