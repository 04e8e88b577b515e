"""Who is at risk when. After one sort, each row is a range of places in the list of event times."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from statreport.core.arrays import Array

SAME_TIME = 1e-10
"""Times this close, beside a typical one, differ by rounding alone: 0.3 - 0.1 is 0.2."""


@dataclass(frozen=True)
class Competition:
    """Which rows ended in a competing event; and each row's group, which has a censoring curve in each stratum."""

    rows: Array
    groups: Array
    censored: Array
    """A row that is neither this, nor competing, nor an event, has its event counted in another period's stratum."""

    def on_rows(self, rows: Array) -> Self:
        return type(self)(self.rows[rows], self.groups[rows], self.censored[rows])


@dataclass(frozen=True, kw_only=True)
class FollowUp:
    """A risk set is a time at which a stratum has an event. They are ordered by stratum, and then by time."""

    times: Array
    """(1 or 2, rows): the stop, after the start if there is one. A row is at risk on (start, stop]."""
    events: Array
    strata: Array
    case_weights: Array | None
    """What one case of each row weighs, unless that is 1 throughout. It tells a heavy row from a repeated one."""
    enter: Array
    """Each row's first risk set."""
    leave: Array
    """The risk set after each row's last."""
    set_times: Array
    set_strata: Array
    competition: Competition | None = None
    """Where competing rows stay in the later risk sets too, as `censoring_weights` says. Only `RiskSums` count them."""

    @classmethod
    def of(cls, times: Array, events: Array, strata: Array | None = None, case_weights: Array | None = None) -> Self:
        events = events.astype(bool)
        strata = np.zeros(len(events), np.int64) if strata is None else strata.astype(np.int64)
        distinct = np.unique(times[-1, events])
        slack = SAME_TIME * float(np.median(np.abs(distinct))) if len(distinct) else 0.0
        distinct = distinct[np.diff(distinct, prepend=-np.inf) > slack]
        passed = np.empty(times.shape, np.intp)
        for counts, ends in zip(passed, times, strict=True):
            order = np.argsort(ends)  # a search in order repays the sort
            counts[order] = np.searchsorted(distinct, ends.take(order) + slack, side="right")
        enter = np.minimum(passed[0], passed[1] - events) if len(times) == 2 else np.zeros_like(passed[0])
        leave = passed[-1]
        keys = np.arange(len(distinct))
        if strata.any():
            first = strata * len(distinct)
            keys, (enter, leave) = _keys_below((first + leave - 1)[events], np.array([first + enter, first + leave]))
        set_strata, places = np.divmod(keys, max(len(distinct), 1))
        return cls(
            times=times,
            events=events,
            strata=strata,
            case_weights=case_weights,
            enter=enter,
            leave=leave,
            set_times=distinct[places],
            set_strata=set_strata,
        )

    def on_rows(self, rows: Array) -> Self:
        case_weights = None if self.case_weights is None else self.case_weights[rows]
        part = self.of(self.times[:, rows], self.events[rows], self.strata[rows], case_weights)
        return replace(part, competition=self.competition.on_rows(rows)) if self.competition else part

    def unweighted(self) -> Self:
        """With each competing row wholly at risk for as long as it has any weight."""
        if self.competition is None:
            return self
        stops, competing, groups = self.times[-1], self.competition.rows, self.competition.groups
        cells = self.strata * (groups.max() + 1) + groups
        last, lost = np.full((2, cells.max() + 1), -np.inf)
        censored = self.competition.censored
        np.maximum.at(last, cells, stops)
        np.maximum.at(lost, cells[censored], stops[censored])
        ends = np.where(lost == last, last, stops.max())[cells]
        return self.of(np.where(competing, ends, stops)[None], self.events, self.strata, self.case_weights)

    @cached_property
    def prepared(self) -> dict[str, Any]:
        """What has been worked out of these rows, and is needed under every weighting."""
        return {}

    @property
    def sets(self) -> int:
        return len(self.set_times)

    @cached_property
    def failing(self) -> Array:
        """The rows that end in an event."""
        return np.flatnonzero(self.events)

    @cached_property
    def own_set(self) -> Array:
        """The risk set in which each failing row fails."""
        return self.leave[self.failing] - 1

    @cached_property
    def nested(self) -> bool:
        """Whether each risk set holds all the later ones."""
        return not self.enter.any()

    @cached_property
    def _enters_late(self) -> bool:
        return not self.nested and bool((self.enter != np.searchsorted(self.set_strata, self.strata)).any())

    @cached_property
    def _last(self) -> Array:
        """`leave`; but without late entry, 0 for a row that is never at risk, lest it join the stratum before."""
        return self.leave if self.nested or self._enters_late else self.leave * (self.leave > self.enter)

    @cached_property
    def _first_sets(self) -> Array:
        """Of each stratum that has any."""
        return np.flatnonzero(np.diff(self.set_strata, prepend=-1))

    def _restart(self, values: Array, backwards: bool) -> None:
        """Takes each stratum's total off the next one's first value, so that one running sum serves them all.

        The sets are on the last axis, in their order, and the sum may run through them `backwards`.
        """
        if self.nested or self._enters_late:
            return
        firsts = self._first_sets
        totals = np.add.reduceat(values, firsts, axis=-1)
        if backwards:
            values[..., firsts[1:] - 1] -= totals[..., 1:]
        else:
            values[..., firsts[1:]] -= totals[..., :-1]

    @cached_property
    def _largest_bins(self) -> dict[str, "Bins"]:
        return {}

    def _bins(self, codes: str, count: int, members: int) -> "Bins":
        """Bins for the attribute named `codes`. Those of a larger batch are kept, and serve a smaller one too."""
        bins = self._largest_bins.get(codes)
        if bins is None or bins.shape[0] < members:
            bins = self._largest_bins[codes] = Bins(getattr(self, codes), count, members)
        return bins

    def event_sums(self, values: Array) -> Array:
        """(members, sets): the sum over each set's events, of values given for the failing rows."""
        return self._bins("own_set", self.sets, len(values)).sums(values)

    def risk_sums(self, values: Array) -> Array:
        """(members, sets): the sum over each set's rows, of values that are of like size, such as weights."""
        change = self._bins("_last", self.sets + 1, len(values)).sums(values)
        if self._enters_late:
            change -= self._bins("enter", self.sets + 1, len(values)).sums(values)
        self._restart(change[:, 1:], backwards=True)
        sums = np.empty((len(values), self.sets))
        np.cumsum(change[:, :0:-1], axis=1, out=sums[:, ::-1])
        return sums

    def column_risk_sums(self, values: Array, columns: Array) -> Array:
        """(members, columns, sets): `risk_sums` of the values times each column."""
        codes = [self._last, self.enter] if self._enters_late else [self._last]
        # From the last set to the first, after an empty one.
        later = _binned(values, columns, self.sets + 1 - np.array(codes), self.sets + 2)[:-1]
        flat = later.reshape(len(later), -1)
        self._restart(flat[:0:-1].T, backwards=True)
        flat = flat if flat.shape[1] % 2 else flat.view(complex)  # two running sums take as long as one
        np.cumsum(flat, axis=0, out=flat)
        return np.ascontiguousarray(later[:0:-1].transpose(2, 1, 0))

    def column_event_sums(self, values: Array, columns: Array) -> Array:
        """(members, columns, sets): `event_sums` of the values times each column."""
        columns = columns.take(self.failing, axis=1)
        return np.ascontiguousarray(_binned(values, columns, self.own_set[None], self.sets).transpose(2, 1, 0))

    def while_at_risk(self, values: Array) -> Array:
        """(members, rows): each row's sum of the values of its risk sets."""
        running = np.zeros((len(values), self.sets + 1))
        running[:, 1:] = values
        self._restart(running[:, 1:], backwards=False)
        np.cumsum(running, axis=1, out=running)
        reached = running.take(self._last, axis=1)
        return reached - running.take(self.enter, axis=1) if self._enters_late else reached

    @cached_property
    def tree(self) -> tuple[Array, Array, int]:
        """Each row's range as nodes of a binary tree over the risk sets: the rows, their nodes, and the first leaf."""
        leaves = 1 << max(self.sets - 1, 0).bit_length()
        rows = np.arange(len(self.events))
        low = self.enter + leaves
        high = self.leave + leaves
        owners = [rows[:0]]
        nodes = [rows[:0]]
        while (unfinished := low < high).any():
            rows, low, high = (part[unfinished] for part in (rows, low, high))
            for odd, node in ((low % 2 == 1, low), (high % 2 == 1, high - 1)):
                owners.append(rows[odd])
                nodes.append(node[odd])
            low = (low + 1) // 2
            high = high // 2
        return np.concatenate(owners), np.concatenate(nodes), leaves


def _keys_below(keys: Array, places: Array) -> tuple[Array, Array]:
    """The distinct keys, which lie under the highest place, and how many of them are below each place."""
    if places.max() > 4 * places.size:
        keys = np.unique(keys)
        return keys, np.searchsorted(keys, places)
    present = np.zeros(places.max() + 1, bool)
    present[keys + 1] = True
    return np.flatnonzero(present) - 1, np.cumsum(present).take(places)


def _binned(values: Array, columns: Array, codes: Array, count: int) -> Array:
    """(codes, columns, members): sums of values times columns by the first row of `codes`, less those by any second."""
    from scipy.sparse import csc_array

    width, rows = columns.shape
    places = codes.T[:, :, None] * width + np.arange(width)
    entries = columns.T[:, None] * np.array([[1.0], [-1.0]])[: len(codes)]
    starts = np.arange(rows + 1) * width * len(codes)
    matrix = csc_array((entries.ravel(), places.ravel(), starts), shape=(count * width, rows))
    return np.asarray(matrix @ values.T).reshape(count, width, len(values))


class Bins:
    """Sums by code for each member of a batch. The codes are (entries,) or (members, entries)."""

    def __init__(self, codes: Array, count: int, members: int) -> None:
        self.shape = (members, count)
        self.places = (codes if members == 1 else codes + count * np.arange(members)[:, None]).ravel()

    def sums(self, values: Array) -> Array:
        sums = np.bincount(self.places[: values.size], values.ravel(), len(values) * self.shape[1])
        return sums.astype(float, copy=False).reshape(len(values), self.shape[1])
