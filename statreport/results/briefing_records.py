"""What the style "plain" tells a manager. Every value is of one figure: a share of cases, a rate or a mean."""

from typing import Literal

from statreport.results.record import Number, Record, Settings, Value

TOP_SHARE = 0.2
MOST_DRIVERS = 3
CLEAR_P = 0.01
"""Of a driver, after adjustment. It is strict because the page shows no doubt about one that it names."""
LIKELY_P = 0.05
"""Below this, one that is not clear is named as likely."""
FEW_CASES = 30
COMMON_LEVEL = 0.05
"""The share of cases that a level needs to be compared; and the share beyond a number's outermost values."""
LARGE_LEVEL = 0.01
"""The share that is enough for a level of more than a few cases."""
Reach = Literal["levels", "size", "direction"]


class Seen(Record):
    """The figure as it was observed in some cases. It has no value where their follow-up is too short."""

    n: int
    value: Number = None


class Segment(Seen):
    term: str
    level: Value
    arms: list[Seen] = []
    """For each of the briefing's `arms`."""


class Misfit(Record):
    """The observed figure at two values of a number, at one of which the model plainly misses it."""

    low: float
    high: float
    at_low: float
    at_high: float
    is_step: bool
    """Whether the figures are of all cases up to `low` and all from `high`, and not of those nearest to each."""
    bands: list[list[float]] = []
    """Unless it is a step: the least and the greatest value of the cases behind each figure."""


class RawLeader(Record):
    level: Value
    value: float
    is_rare: bool
    """Whether it holds too few of the cases to have been compared."""
    is_lowest: bool = False


class Gap(Record):
    """The average prediction with every case given one `value` of a predictor, less that with all given another."""

    value: Value
    against: Value
    at_value: float
    at_against: float
    lower: Number = None
    upper: Number = None
    stratum: Settings = {}
    seen_at_value: Number = None
    seen_at_against: Number = None
    """The figure as observed in the two groups; for a number, in the cases nearest to each value."""
    misfit: Misfit | None = None
    reach: Reach = "levels"
    """How much the data bear out: both average predictions, only their difference, or only its direction."""
    confined_level: Value | None = None
    confined_in: str | None = None
    """The predictor of which `confined_level` covers so few values that its average is an extrapolation."""

    @property
    def reverses(self) -> bool:
        """Whether the observed gap has the other sign."""
        if self.seen_at_value is None or self.seen_at_against is None:
            return False
        return (self.seen_at_value - self.seen_at_against) * (self.at_value - self.at_against) < 0


class Driver(Record):
    term: str
    is_number: bool
    gap: Gap
    """From the lowest of the predictor's common values to the highest; if uncertain, the widest clear gap instead."""
    uncertain: list[Value] = []
    """The values that `gap` passed over for that reason."""
    far_end: Gap | None = None
    """Where a curve turns between its ends: the end that `gap` leaves out, against the turn."""
    unsure_end: Gap | None = None
    """The same, where that end does not clearly differ from the turn, so that the curve may only level off."""
    strata: list[Gap] = []
    """The same gap where it is widest and where it is narrowest, if an interaction clearly changes it."""
    raw_leader: RawLeader | None = None
    """The level with the highest observed figure, if `gap` leaves it out; or else a rare one with the lowest."""
    quoted: list[Segment] = []
    """What was observed at the levels of `gap` and `raw_leader`."""
    spans_all: bool = False
    """Whether `gap` is between the highest and the lowest of all of three or more levels."""
    raw_strata: list[Gap] = []
    """The observed gap where it is widest and narrowest, if it plainly varies in a way that the model lacks."""
    median: Number = None
    """Of a number that is read at five centiles, rounded as they are."""
    share_beyond: Number = None
    """Where `gap` has the median at one end: the share of cases at its other end or further out."""
    size: float
    """What it is ranked by."""
    p_holm: Number
    clear: bool

    @property
    def passes(self) -> bool:
        """Whether it is linked to the outcome, even if no one gap is clear."""
        return self.p_holm is not None and self.p_holm < CLEAR_P

    @property
    def is_likely(self) -> bool:
        return self.p_holm is not None and CLEAR_P <= self.p_holm < LIKELY_P


class Gains(Record):
    """How well cases that the model was not fitted to are ranked."""

    source: Literal["validation", "folds", "folds of complete rows"]
    n: int
    overall: float
    top: float
    """The figure in the `TOP_SHARE` that rank highest."""
    captured: Number = None
    """Their share of all events. A mean has none."""
    lower: Number = None
    upper: Number = None
    """The limits of `captured`; or for a mean, of `top` less `overall`."""
    beats_chance: bool
    shares: list[float]
    curve: list[float]
    """`captured`, or for a mean `top`, at each of the `shares`."""


class Briefing(Record):
    classes: list[str] = []
    """Of three or more, those whose share is the figure."""
    time: Number = None
    """By which the event must have happened."""
    overall: Seen
    left_out: Seen | None = None
    """In the cases left out for missing values whose outcome was recorded, unless they are few."""
    with_left_out: Seen | None = None
    """In those and the analysed cases together."""
    arms: list[Segment] = []
    """The exposure's groups."""
    exposure: list[Gap] = []
    exposure_term: str | None = None
    """What those gaps give values to: the exposure, or the column that it is made of."""
    drivers: list[Driver] = []
    """The largest first, of all that could be measured."""
    joint_p: Number = None
    """Of all the predictors together, where none passes alone."""
    curved: list[str] = []
    """The columns that a straight line fits poorly, and that have a spline in the model behind the drivers."""
    segments: list[Segment] = []
    gains: Gains | None = None
    no_gains: str | None = None
    """Why no held-out cases could be ranked."""
