"""The author's joint tests."""

from typing import Literal

from statreport.results.estimate_records import SignificanceStatistic
from statreport.results.record import Number, Record


class JointTest(SignificanceStatistic):
    """That every coefficient of some terms is zero. Without a p-value, the data could not give the test."""

    name: str
    outcome: str | None = None
    """None for a test across classes."""
    terms: list[str]
    """As the model names them."""
    effects: list[str] = []
    """The absorbed effects that were tested with them."""
    untested_interactions: list[str] = []
    """Terms that hold a tested one, so that the test is made where their other variables are zero."""
    df: int
    """The number of restrictions."""
    p_value: Number
    p_holm: Number = None


class JointTestsRecord(Record):
    tests: list[JointTest] = []
    """A model that lacks any of a test's terms has no row for it."""
    joint_test: Literal["auto", "wald"] = "auto"
