"""An exposure's effect, in the part that passes through a mediator and the part that does not."""

from typing import Literal

from statreport.results.estimate_records import (
    BootstrapLimits,
    Coefficient,
    Compared,
    Effect,
    Estimate,
    SignificanceStatistic,
)
from statreport.results.measure import Measure
from statreport.results.record import Record, Settings

PARTS = ("indirect", "direct", "total")


class MediatedEffect(BootstrapLimits, Estimate):
    """On the scale of the outcome's mean, probability or rate. `lower` and `upper` are the limits that are reported."""

    interval: Literal["bootstrap", "Monte Carlo", "model"]
    """It is the model's where the effect is one of a linear model's own comparisons."""


class Decomposition(Compared):
    """Of one comparison: total = direct + indirect."""

    stratum: Settings
    """The moderators' values; none for the average over the rows."""
    indirect: MediatedEffect
    direct: MediatedEffect
    total: MediatedEffect
    proportion: MediatedEffect | None = None
    """indirect / total, where the total is far from zero and both parts have its sign."""


class ModerationIndex(MediatedEffect, Compared):
    """The indirect effect at `stratum` less that at `relative_to`; if `per_unit`, for each unit between them."""

    stratum: Settings
    relative_to: Settings
    per_unit: bool


class Mediation(Decomposition):
    """Its own effects are those of the first comparison."""

    mediator: str
    event: str | None
    """The modelled value of a binary mediator."""
    measure: Measure
    """The words for the mediator's model."""
    moderators: list[str]
    draws: int
    comparisons: list[Decomposition]
    conditional: list[Decomposition]
    indices: list[ModerationIndex]
    paths: list[Effect]
    """The exposure's comparisons in the mediator's model: differences in its mean, or log odds ratios."""
    coefficients: list[Coefficient]
    """Of that model."""
    path_statistics: list[SignificanceStatistic] = []
    """For each of `paths`, the square of its t or z."""
    total_statistics: list[SignificanceStatistic] = []
    """The same for each comparison's total, where that is a regression's estimate."""


class MediationRecord(Record):
    mediation: Mediation | None = None
