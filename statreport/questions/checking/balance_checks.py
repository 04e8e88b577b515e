"""The stored table of balance, against the cross-check's own."""

import numpy as np
import pandas as pd

from statreport.core.arrays import Array
from statreport.crosscheck.expected import Tally
from statreport.crosscheck.standardised_differences import balance_of
from statreport.data.design import Design
from statreport.estimates.estimates import Estimates
from statreport.questions.checking.claims import stated_score
from statreport.results.balance_records import Balance, BalanceRecord
from statreport.study.spellings import level_text

ROUNDING = 1e-7
"""Differences are measured against this share of a mean, where that is more than the standard deviation."""


def _values(score: Design, row: Balance) -> Array:
    values = score.values(row.term)
    if isinstance(values, pd.Categorical):
        return np.array([level_text(level) == row.level for level in values.categories], float)[values.codes]
    return np.asarray((values.astype("datetime64[ms]") if row.is_date else values).astype(float))


def check_balance(tally: Tally, record: BalanceRecord, estimates: Estimates) -> None:
    """Each row's four means and two standardised differences, averaged over any imputed sets."""
    rows = [row for row in record.balance if row.before is not None and row.after is not None]
    tally.reported = 6 * len(rows)
    sets = [(stated_score(member), member.model.propensity) for member in estimates.sets] if rows else []
    for row in rows:
        found = [
            balance_of(score, _values(propensity.score_design, row), is_level=row.level is not None)
            for score, propensity in sets
            if score and propensity
        ]
        means, differences, unit = (np.mean(part, axis=0) for part in zip(*found, strict=True))
        yardstick = max(unit, ROUNDING * np.abs(means).max())
        stored = np.array([row.unexposed_before, row.exposed_before, row.unexposed_after, row.exposed_after], float)
        tally.estimates += tally.exactly(list((stored - means) / yardstick), np.zeros(4))
        gaps = np.array([row.before, row.after]) - differences
        tally.estimates += tally.exactly(list(gaps * unit / yardstick), np.zeros(2))
