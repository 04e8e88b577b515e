"""The coefficients, as rows and as a covariance table."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np
import pandas as pd

from statreport.core.arrays import Array
from statreport.core.distributions import holm
from statreport.errors import StatReportError
from statreport.estimates.estimates import Estimates, Intervals
from statreport.questions.reported_values import standardisers
from statreport.results.estimate_records import Coefficient, Effect, PredictorTest, TermTest
from statreport.results.joint_test_records import JointTest

Tested = TypeVar("Tested", Coefficient, Effect, PredictorTest, TermTest, JointTest)


def coefficient_records(estimates: Estimates, known: Intervals, part: int = 0) -> list[Coefficient]:
    design = estimates.design
    factors = standardisers(estimates)
    lacking = np.where(np.isnan(known.std_error[:, : len(factors)]), np.nan, estimates.missing_information())
    degrees = np.full(lacking.shape, np.nan)
    if design.random or estimates.study.correlation:
        found = estimates.degrees_of(estimates.functionals(np.eye(estimates.width))).reshape(lacking.shape)
        degrees = np.where(np.isnan(known.std_error[:, : len(factors)]), np.nan, found)
    records, steps = [], design.column_increments()
    for vector, outcome in enumerate(estimates.names, part):
        for column in estimates.reported:
            term, level = design.encoding.names[column]
            per = steps[column]
            value = known.estimate[vector, column]
            with np.errstate(over="ignore"):
                ratio = np.exp(value * per) if estimates.family.measure.ratio else None
            records.append(
                Coefficient(
                    outcome=outcome,
                    term=term,
                    level=level,
                    ratio=ratio,
                    per=per,
                    standardized=value * factors[column],
                    df=degrees[vector, column],
                    fmi=lacking[vector, column],
                    **vars(known.at(vector, column)),
                )
            )
    return records


def adjust_across_outcomes(records: Sequence[Tested], question: Callable[[Tested], object]) -> None:
    """Sets p_holm: each p-value, adjusted for the same question being asked of every outcome."""
    families = defaultdict(list)
    for record in records:
        families[repr(question(record))].append(record)
    for family in families.values():
        for record, p_value in zip(family, holm([record.p_value for record in family]), strict=True):
            record.p_holm = p_value


def first_places(sizes: Array) -> Array:
    """The share of resamples, along the first axis, in which each entry is the largest. Ties share the place."""
    entries = tuple(range(1, sizes.ndim))
    first = (sizes == sizes.max(axis=entries, keepdims=True)) & (sizes > 0)
    return (first / np.maximum(first.sum(axis=entries, keepdims=True), 1)).mean(axis=0)


def covariance_table(outcomes: Sequence[Estimates]) -> pd.DataFrame:
    """Several outcomes are fitted apart, so nothing is known of their covariances with each other."""
    if outcomes[0].shrunk:
        raise StatReportError("Shrunken coefficients have no covariance. Use bootstrap, whose draws show their spread.")
    names = outcomes[0].design.encoding.names
    labels = [term if level is None else f"{term}[{level}]" for term, level in (names[j] for j in outcomes[0].reported)]
    equations = [name for estimates in outcomes for name in estimates.names]
    if outcomes[0].family.parts > 1:
        equations = ["count part", "zero part"]
    index = pd.Index(labels, name="coefficient")
    if len(equations) > 1:
        index = pd.MultiIndex.from_product([equations, labels], names=["outcome", "coefficient"])
    matrix = np.full((len(index), len(index)), np.nan)
    size = len(index) // len(outcomes)
    for place, estimates in enumerate(outcomes):
        block = slice(place * size, (place + 1) * size)
        matrix[block, block] = _covariance(estimates)
    return pd.DataFrame(matrix, index, index)


def _covariance(estimates: Estimates) -> Array:
    rows = np.eye(estimates.width)[list(estimates.reported)]
    functionals = estimates.functionals(rows)
    known = np.isfinite(estimates.contrasts(rows, profiled=False).std_error).ravel()
    return np.where(np.outer(known, known), functionals @ estimates.covariance @ functionals.T, np.nan)
