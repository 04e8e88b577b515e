"""The statistic behind one estimate's p-value."""

import math

from statreport.core.distributions import tail_probability
from statreport.results.estimate_records import Estimate, SignificanceStatistic


def wald_statistic(row: Estimate, df: float) -> SignificanceStatistic:
    """(estimate / SE)², if on these degrees of freedom it gives the row's p-value; otherwise none."""
    if row.p_value is None or row.estimate is None or not row.std_error:
        return SignificanceStatistic()
    square = (row.estimate / row.std_error) ** 2
    if not math.isclose(row.p_value, tail_probability(square, 1, df), rel_tol=1e-6):
        return SignificanceStatistic()
    return SignificanceStatistic(statistic=square, df_denominator=df, method="Wald")
