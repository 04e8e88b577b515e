"""How well a model predicts, how its penalty was tuned, and how models compare."""

from typing import Literal

from statreport.results.record import Number, Record


class Metric(Record):
    estimate: Number
    """On the data that the model was fitted to."""
    lower: Number = None
    upper: Number = None
    corrected: Number = None
    corrected_lower: Number = None
    corrected_upper: Number = None
    status: Literal["estimated", "undefined"]
    correction: Literal["none", "optimism", "outer folds", "too few resamples"] = "none"
    lower_error: Number = None
    upper_error: Number = None
    left_out: int | None = None
    """Resamples that the correction could not use."""


class Polyline(Record):
    x: list[Number]
    y: list[Number]


class Classification(Record):
    """Of the event, or of one class against the rest."""

    outcome: str
    held_out: bool
    roc: Polyline
    calibration: Polyline | None = None
    histogram: list[float] | None = None


class ResidualPlots(Record):
    """Binned, so that no row can be read from them."""

    x: list[float]
    y: list[float]
    count: list[int]
    trend: Polyline
    normal: list[Number]
    observed: list[Number]


class Rootogram(Record):
    """How many cases have each count, and how many the model expects."""

    lowest: list[int]
    """Of each bin of counts. The last bin is open above."""
    observed: list[float]
    expected: list[float]


class CoefficientPath(Record):
    outcome: str
    term: str
    level: str | None
    standardized: list[Number]


class Tuning(Record):
    folds: int
    inner_folds: int
    alphas: list[float]
    loss: list[Number]
    error: list[Number]
    alpha_one_se: float
    measure: str
    paths: list[CoefficientPath]


class RankedModel(Record):
    rank: int
    name: str
    formula: str
    penalty: str | None
    n: int
    measure: str
    loss: Number
    std_error: Number
    difference: Number
    difference_std_error: Number
    lower: Number
    upper: Number
    separated_folds: int
    misclassification: Number = None
    """Where models of different families are compared on a binary outcome."""
    concordance: Number = None
    """Of the pairs within each fold: the AUC of an event, or Harrell's C of a time."""
    concordance_lower: Number = None
    concordance_upper: Number = None
    gain: Number = None
    """That less the main model's."""
    gain_lower: Number = None
    gain_upper: Number = None
    roc: Polyline | None = None
