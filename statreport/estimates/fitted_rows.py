"""A model's predictions for the rows that it was fitted to, and what they miss."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from statreport.core.arrays import Array
from statreport.data.samples.sample import Sample
from statreport.estimates.estimates import Estimates


class FittedRows(NamedTuple):
    """Each is a Series; or with several classes or outcomes, a DataFrame with a column for each."""

    fitted: Any
    residuals: Any


def fitted_rows(outcomes: Sequence[Estimates]) -> FittedRows:
    sample = outcomes[0].design.sample
    names = []
    fitted = []
    residuals = []
    for estimates in outcomes:
        outcome = estimates.outcome
        predicted = _expected(estimates)
        if len(predicted) == 1:
            names.append(outcome.name)
            observed = outcome.values[None]
        else:
            places = np.array([outcome.classes.index(name) for name in outcome.order])
            names += outcome.order
            predicted = predicted[places]
            observed = outcome.values == places[:, None]
        known = ~sample.imputed(outcome.columns) & (True if outcome.recorded is None else outcome.recorded)
        fitted.append(predicted)
        residuals.append(np.where(known, observed - predicted, np.nan))
    return FittedRows(_labelled(np.vstack(fitted), names, sample), _labelled(np.vstack(residuals), names, sample))


def _expected(estimates: Estimates) -> Array:
    """The mean over the imputed sets. Under matching, a row of the first set has that over the sets that matched it."""
    if not estimates.model.further_propensities:
        return np.asarray(np.mean([member.expected for member in estimates.sets], axis=0))
    sets = [pd.DataFrame(member.expected.T, index=member.design.sample.row_numbers) for member in estimates.sets]
    return np.asarray(pd.concat(sets).groupby(level=0).mean().loc[sets[0].index]).T


def _labelled(values: Array, names: Sequence[str], sample: Sample) -> Any:
    numbers = sample.row_numbers
    if sample.trials:  # a row of the table is here twice, for its events and for its failures
        numbers, rows = np.unique(numbers, return_inverse=True)
        counts = sample.trials.counts
        values = np.array([np.bincount(rows, column * counts) / np.bincount(rows, counts) for column in values])
    frame = pd.DataFrame(values.T, index=sample.table.index_of(numbers), columns=list(names))
    return frame if len(names) > 1 else frame[names[0]]
