"""The new rows whose predictions are highest: whom to call first."""

import math
import re
from fractions import Fraction

import pandas as pd

from statreport.errors import StatReportError, listed, nearest, shortened

RANKED_BY = ("probability", "rate", "count", "mean", "relative_hazard", "relative_odds", "score")
"""The first of these that the predictions have. A risk by the last of the times comes before them all."""


def count_of(top: int | str, rows: int) -> int:
    """How many of so many rows `top` asks for. A percentage is rounded up."""
    text = str(top).strip()
    if re.fullmatch(r"[0-9]{1,18}", text) and int(text):
        return int(text)
    if re.fullmatch(r"[0-9]{1,3}(\.[0-9]{1,9})? ?%", text) and 0 < (percent := Fraction(text[:-1].strip())) <= 100:
        return math.ceil(percent * rows / 100)
    raise StatReportError(
        f'top cannot be "{shortened(text)}". Give a number of rows, such as 100, or a percentage, such as "20%".'
    )


def shortlist(predictions: pd.DataFrame, top: int | str | None, by: str | None) -> pd.DataFrame:
    """The `top` rows by a column, the highest first, with their `rank`. Ties share a rank, and keep their order."""
    if top is None and by is None:
        return predictions
    numbers = [str(name) for name in predictions.select_dtypes("number")]
    if by is None:
        risks = [name for name in numbers if name.startswith("risk_")]
        risks.sort(key=lambda name: -float(name.removeprefix("risk_")))
        by = next((name for name in (*risks, *RANKED_BY) if name in numbers), None)
    if by is None:
        choices = [name for name in numbers if not name.startswith(("lower", "upper"))]
        raise StatReportError(f"top needs by, since this model predicts several things: {listed(choices, 12, 'or')}.")
    if "rank" in predictions:
        raise StatReportError('The predictions have a column "rank" of their own. Rename it in the data.')
    if by not in numbers:
        raise StatReportError(f'The predictions have no column of numbers "{shortened(by)}". {nearest(by, numbers)}')
    ranked = predictions[predictions[by].notna()].sort_values(by, ascending=False, kind="stable")
    ranked.insert(0, "rank", ranked[by].rank(method="min", ascending=False).astype(int).to_numpy())
    return ranked if top is None else ranked.head(count_of(top, len(ranked)))
