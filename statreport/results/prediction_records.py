"""A model as `predict` needs it."""

from typing import Any

from statreport.results.record import Number, Record


class StoredEffect(Record):
    columns: list[str]
    levels: list[list[str]]
    """For each column, its value in each level."""
    values: list[float]
    probe: list[float]


class StoredEffects(Record):
    """A probe is a change of all parameters that moves no analysed row's prediction. One that it moves is arbitrary."""

    effects: list[StoredEffect]
    """Empty without keep_levels."""
    probe: list[float]
    """Of the coefficients of the centred and scaled columns."""
    merges: dict[str, dict[str, str]]
    aliases: dict[str, dict[str, str]]


class StoredGroups(Record):
    """Of one random term."""

    levels: list[list[str]]
    """For each column, its value in each group."""
    effects: list[list[float]]


class StoredRandom(Record):
    factor_slopes: list[list[list[float]]] | None
    """As in `RandomEffects`. A linear model needs none."""
    groups: list[StoredGroups]
    """Empty without keep_levels."""
    merges: dict[str, dict[str, str]]
    aliases: dict[str, dict[str, str]]


class CompetingBaseline(Record):
    """What a cumulative incidence needs. The event is the first cause."""

    coefficients: list[list[float]]
    """Of each cause, for the stored columns without the constant."""
    steps: list[list[float]]
    """Each cause's hazard in successive parts of follow-up, for a row at the centre of the columns."""
    root: list[list[float]] | None
    """A square root of the covariance of, for each cause: its coefficients, then its log hazard in runs of steps."""


class Baseline(Record):
    """The cumulative hazard by one time in one stratum, for a row at the centre of the columns."""

    stratum: str | None
    time: float
    hazard: Number
    variance: Number
    """Its own, with the coefficients held fixed."""
    slopes: list[Number]
    """Its derivatives by the stored coefficients."""
    competing: CompetingBaseline | None = None
    unfollowed: list[dict[int, float]] = []
    """Each of the exposure's groups that has no risk by this time, as its values in some of the stored columns."""


class StoredEquation(Record):
    """For centred and scaled columns, where no digits are lost to cancellation."""

    outcome: str
    classes: list[str]
    order: list[str]
    root: list[list[Number]] | None
    """A square root of the covariance."""
    coefficients: list[list[float]]
    extras: list[float] = []
    undetermined: list[list[float]]
    nested: list[list[float]] = []
    """Directions that depend on a single cluster, along which a prediction has no interval."""
    critical: Number
    baseline: list[Baseline] = []
    random: StoredRandom | None = None


class WrittenOut(Record):
    """The design's columns as arithmetic. The intercept's is empty."""

    columns: list[str]
    offsets: list[str]
    definitions: dict[str, str]
    """Of the splines, polynomials and derived columns that those use."""


class StoredModel(Record):
    """What prediction needs."""

    family: str
    design: str | None
    encoding: dict[str, Any]
    """As `Encoding.to_dict` gives it."""
    centre: list[float]
    scale: list[float]
    equations: list[StoredEquation]
    absorbed: StoredEffects | None = None
    written_out: WrittenOut | None = None
