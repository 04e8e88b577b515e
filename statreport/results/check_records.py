"""Diagnostics, convergence and the cross-check."""

from typing import Literal

from pydantic import Field

from statreport.results.record import Number, Record, Settings, Value

Checker = Literal["statsmodels", "statreport"]
"""Who worked out the number that ours was compared with: statsmodels, or a second implementation of our own."""


class CasesPerParameter(Record):
    outcome_class: str | None = Field(validation_alias="class", serialization_alias="class")
    """The rarest, whose cases are counted."""
    cases: int
    parameters: int
    ratio: Number


class SparseCell(Record):
    term: str
    level: Value
    cell: Settings
    outcome_class: str | None = Field(validation_alias="class", serialization_alias="class")
    cases: int
    total: int


class LinearityTest(Record):
    term: str
    df: int
    p_value: Number
    sampled: int | None
    p_holm: Number = None


class InfluentialRow(Record):
    row: int
    cook: Number
    leverage: Number


class Diagnostics(Record):
    outcome: str
    size: CasesPerParameter
    sparse: list[SparseCell]
    linearity: list[LinearityTest]
    constant_variance: Number = None
    influence: list[InfluentialRow]


class Convergence(Record):
    residual: Number
    steps: list[int]
    objective: list[Number]


class ComparedCoefficient(Record):
    outcome: str
    term: str
    level: str | None
    estimate: Number
    peer_estimate: Number
    std_error: Number
    peer_std_error: Number


class Coverage(Record):
    """Who compared a quantity; and of a kind of reported estimate, how many numbers."""

    by: Checker
    reported: int = 0
    """The estimates that there are, of which so many `estimates` were compared."""
    estimates: int = 0
    errors: int = 0
    limits: int = 0
    p_values: int = 0


class CrossCheck(Record):
    status: Literal["agreed", "differs", "skipped"]
    reason: str | None = None
    """Why the fit was not checked. Numbers that need no fit may still have been."""
    max_difference: Number = None
    tolerance: Number = None
    peer: str | None = None
    """The statsmodels class that refitted the model; or else the one whose functions the check used, if any."""
    refitted: bool = True
    """Whether statsmodels fitted the model from its own start."""
    differences: dict[str, Number] = {}
    tolerances: dict[str, float] = {}
    compared: dict[str, Coverage] = {}
    resamples: int = 0
    profile_limits: int = 0
    rows: list[ComparedCoefficient] = []
    sampled: int | None = None
    """Release 0.1.0 checked large data on so many rows."""
    outcomes: int = 0
    absorbed_by: Literal["dummies", "lsmr"] | None = None
    """How the cross-check removed absorbed effects."""
    sets: int | None = None
    """How many imputed sets were checked."""

    def checker(self, quantity: str) -> Checker | None:
        """Where that was not stored, it is known only of the coefficients, and of a model that was not refitted."""
        if quantity in self.compared:
            return self.compared[quantity].by
        if not self.refitted:
            return None if quantity == "resamples" else "statreport"
        return "statsmodels" if quantity == "coefficients" else None

    def agrees_on(self, quantity: str) -> bool:
        size = self.differences[quantity]
        return size is not None and size <= self.tolerances[quantity]
