"""An additive model as points that can be added by hand."""

from statreport.results.record import Record

NOMOGRAM = "nomogram"
SCORE_CHART = "score-chart"


class PointScale(Record):
    """The points for each value of one predictor."""

    term: str
    values: list[str] | list[float]
    points: list[float]
    round_values: list[float] | None = None
    """Of a continuous number, the roundest of its values. None where the values are all that there are."""


class PredictionScale(Record):
    """The total of points at which the model predicts each of some round values."""

    time: float | None = None
    values: list[float]
    points: list[float]


class Nomogram(Record):
    predictors: list[PointScale]
    predictions: list[PredictionScale]


class NomogramRecord(Record):
    nomogram: Nomogram | None = None
    """Only where one of the study's exhibits shows it."""
