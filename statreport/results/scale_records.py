"""A score that the option derive made from several items."""

from typing import Literal

from statreport.results.record import Number, Record

ScoreForm = Literal["mean", "sum", "rescaled mean"]


class ItemScale(Record):
    name: str
    form: ScoreForm
    items: int
    reversed: int
    at_least: int
    """The answers that a row needs for a score."""
    rated: bool
    """Whether every item takes only a few whole values, as a questionnaire's do."""
    n: int
    """The analysed cases that have every item, from which alpha comes."""
    alpha: Number
