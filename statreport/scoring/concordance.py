"""Concordance: the weighted share of comparable pairs of rows that a score puts in order.

Over the pairs (i, j) in which the outcome says that i should have the higher score s,

    C = Σ wᵢ wⱼ ([sᵢ > sⱼ] + [sᵢ = sⱼ] / 2) / Σ wᵢ wⱼ = 1/2 + Σ wᵢ wⱼ sign(sᵢ - sⱼ) / (2 Σ wᵢ wⱼ).

The area under the ROC curve, Harrell's C, and the concordance of ordered classes or of matched sets differ only in
their pairs. `Pairs` counts any of them, and gives each row's influence; the functions are quicker for a batch of
resamples. Scores and each weighting are (members or 1, rows). Without a pair, C is NaN.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from statreport.core.arrays import Array, spans
from statreport.core.follow_up import Bins, FollowUp
from statreport.core.linalg import dot
from statreport.core.matched_sets import MatchedSets
from statreport.scoring.formulas import weighted_sums

TIE = 1e-10
"""Rows with the same predictors can differ in the last digits of their linear predictor."""
BINNED_ROWS = 5000
"""From so many rows a resample's pairs of classes are counted in bins, since sorting would cost more than the refit."""
BINS = 8192
GRID_ROWS = 200
"""From so many rows a stratum, a resample's pairs in time are counted on a grid, for the same reason."""
TABLED_PAIRS = 400
"""In smaller strata they are written out, up to so many for each row."""
TABLE_CELLS = 1 << 17


@dataclass(frozen=True)
class Pairs:
    """Each of the rows `leaders` has a place, and should outscore every row for which enter <= that place < leave."""

    leaders: Array
    places: Array
    enter: Array
    leave: Array

    @classmethod
    def of_classes(cls, ranks: Array) -> Self:
        """Each row with those of every lower class. An event is of class 1, and a non-event of class 0."""
        ranks = ranks.astype(np.intp)
        return cls(np.arange(len(ranks)), ranks, ranks + 1, np.full(len(ranks), ranks.max() + 1))

    @classmethod
    def within_sets(cls, cases: Array, sets: Array) -> Self:
        """Each case with the controls of its set."""
        return cls(np.flatnonzero(cases), sets[cases], sets, sets + ~cases)

    @classmethod
    def at_risk(cls, follow_up: FollowUp) -> Self:
        """Harrell's pairs: each event with the rows of its stratum that are then at risk, except for tied events."""
        return cls(follow_up.failing, follow_up.own_set, follow_up.enter, follow_up.leave - follow_up.events)

    def within(self, rows: Array, groups: Array) -> Self:
        """The pairs of entries that share a group, where each entry is a copy of one of the `rows`."""
        places = np.full(len(self.enter), -1)
        places[self.leaders] = self.places
        leaders = np.flatnonzero(places[rows] >= 0)
        shift = groups * (int(max(self.leave.max(), places.max())) + 1)
        return type(self)(leaders, (places[rows] + shift)[leaders], self.enter[rows] + shift, self.leave[rows] + shift)

    def concordances(self, scores: Array, weightings: Sequence[Array]) -> list[Array]:
        rows, changes = self._moments()
        totals = []
        for weights in weightings:
            ordered = _pick(weights, rows)
            totals.append(dot(np.cumsum(ordered * changes, axis=1), ordered * (changes == 0)))
        leads = [np.zeros(max(len(scores), len(weights))) for weights in weightings]
        for moved, moves, high in _by_bits(scores, rows, changes):
            for lead, weights in zip(leads, weightings, strict=True):
                ordered = _pick(weights, moved)
                lead += np.einsum("bn,bn->b", _outranked(ordered * moves, high), ordered * (moves == 0))
        return [_share(lead, total) for lead, total in zip(leads, totals, strict=True)]

    def linearised(self, scores: Array, weights: Array) -> tuple[float, Array]:
        """C of one vector of scores, and each row's influence wᵢ ∂C/∂wᵢ = wᵢ (Lᵢ - (2C - 1) Nᵢ) / (2 Σ wᵢ wⱼ).

        Nᵢ is the weight of the row's partners on either side, and Lᵢ that of the concordant less the discordant.
        """
        rows, changes = self._moments()
        ordered, leading = weights[rows], changes == 0
        parts = np.cumsum(ordered * changes) * leading - np.cumsum(ordered * leading) * changes
        partners = np.bincount(rows[0], parts[0], len(weights))
        leads = np.zeros(len(weights))
        for moved, moves, high in _by_bits(scores[None], rows, changes):
            ordered, leading = weights[moved], moves == 0
            parts = _outranked(ordered * moves, high) * leading + _outranked(ordered * leading, high) * moves
            leads += np.bincount(moved[0], parts[0], len(weights))
        # Each pair is in these sums twice.
        lead, total = leads @ weights, partners @ weights
        if not total > 1e-9:
            return np.nan, np.full(len(weights), np.nan)
        influence = weights * (leads - lead / total * partners) / total
        return float(_share(lead, total)), np.where(np.abs(influence) < 1e-15, 0, influence)

    def _moments(self) -> tuple[Array, Array]:
        """Every entry (1), exit (-1) and lead (0) in the order of the places: its row and that sign, as batches of one.

        So the running sum of weight times sign is, at a lead, the weight of the leader's partners.
        """
        everyone = np.arange(len(self.enter))
        order = np.argsort(np.concatenate([2 * self.enter, 2 * self.leave, 2 * self.places + 1]), kind="stable")[None]
        rows = np.concatenate([everyone, everyone, self.leaders])[order]
        return rows, np.array([1, -1, 0], np.int8)[order // len(everyone)]


def class_concordances(scores: Array, ranks: Array, weightings: Sequence[Array], resampled: bool) -> list[Array]:
    """C over `Pairs.of_classes`, as each class against all below it. Of two classes, it is the area under the ROC."""
    highest = max(int(ranks.max(initial=0)), 1)
    counts = []
    for rank in range(1, highest + 1):
        rows = slice(None) if rank == highest else np.flatnonzero(ranks <= rank)
        if len(events := (ranks[rows] == rank).astype(float)):
            count = _count_in_bins if resampled and len(events) > BINNED_ROWS else _count_sorted
            counts.append(count(scores[:, rows], events, [weights[:, rows] for weights in weightings]))
    return [np.divide(*np.sum(by_class, axis=0)) for by_class in zip(*counts, strict=True)]


def matched_concordances(scores: Array, sets: MatchedSets, set_weightings: Sequence[Array]) -> list[Array]:
    """C over `Pairs.within_sets`, which are few enough to list. A pair weighs what its set does."""
    cases, controls = sets.pairs
    concordant = np.zeros((len(scores), len(sets.sizes)))
    for part in spans(len(cases), (1 << 20) // len(scores)):
        gaps = scores[:, cases[part]] - scores[:, controls[part]]
        credit = np.where(np.abs(gaps) <= TIE, 0.5, gaps > 0) * sets.copies[cases[part]] * sets.copies[controls[part]]
        concordant += Bins(sets.codes[cases[part]], len(sets.sizes), len(scores)).sums(credit)
    pairs = sets.cases * (sets.sizes - sets.cases)
    return [weighted_sums(concordant, weights) / (weights @ pairs) for weights in set_weightings]


def survival_concordances(
    scores: Array, follow_up: FollowUp, weightings: Sequence[Array], resampled: bool
) -> list[Array]:
    """C over `Pairs.at_risk`."""
    rows = scores.shape[1] / max(len(np.unique(follow_up.set_strata)), 1)
    if resampled and rows >= GRID_ROWS:
        return _on_grid(follow_up, scores, weightings, int(np.clip(np.sqrt(rows), 32, 256)))
    if resampled and (tables := _pair_tables(follow_up)):
        return _in_tables(tables, scores, weightings)
    return Pairs.at_risk(follow_up).concordances(scores, weightings)


class _PairTable(NamedTuple):
    """Strata of like size, padded with rows that are in no pair."""

    leaders: Array
    """(strata, leaders)"""
    rows: Array
    """(strata, rows)"""
    paired: Array
    """(strata, leaders, rows)"""


def _pair_tables(follow_up: FollowUp) -> list[_PairTable]:
    """`Pairs.at_risk` written out for each stratum, or nothing if they are too many."""
    if "pair tables" in follow_up.prepared:
        return list(follow_up.prepared["pair tables"])
    strata, tables = follow_up.strata, []
    sizes, events = np.bincount(strata), np.bincount(strata, follow_up.events).astype(int)
    if sizes @ events <= TABLED_PAIRS * len(strata):
        order = np.lexsort((-follow_up.leave, strata))
        failing = order[follow_up.events[order]]
        last = follow_up.leave - follow_up.events
        kinds = np.where(events > 0, np.ceil(4 * np.log2(np.maximum(sizes, 1))), -1)
        for kind in np.unique(kinds[kinds >= 0]):
            alike = np.flatnonzero(kinds == kind)
            (rows, real), (leaders, leading) = _padded(order, sizes, alike), _padded(failing, events, alike)
            places = last[leaders][:, :, None]
            paired = (follow_up.enter[rows][:, None] <= places) & (places < last[rows][:, None])
            paired &= real[:, None] & leading[:, :, None]
            for part in spans(len(alike), TABLE_CELLS // 2 // paired[0].size):
                tables.append(_PairTable(leaders[part], rows[part], paired[part].astype(np.int16)))
    follow_up.prepared["pair tables"] = tables
    return tables


def _padded(rows: Array, counts: Array, strata: Array) -> tuple[Array, Array]:
    """From rows in the order of the strata: those of some strata, one to a line, and which are no padding."""
    places = np.arange(counts[strata].max())
    real = places < counts[strata, None]
    return rows[(np.cumsum(counts) - counts)[strata, None] + places * real], real


def _in_tables(tables: Sequence[_PairTable], scores: Array, weightings: Sequence[Array]) -> list[Array]:
    """Σ wᵢ wⱼ sign(sᵢ - sⱼ) as products with each stratum's table of signs. Counts are exact in single precision."""
    members = max(len(scores), *map(len, weightings))
    weights = np.stack([np.broadcast_to(one, (members, scores.shape[1])) for one in weightings])
    whole = (weights == np.rint(weights)).all() and weights.sum(axis=2).max() < 2**24
    weights = weights.astype(np.float32 if whole else float)
    ranks: Array = _ranks(scores).astype(np.int16 if scores.shape[1] < 2**15 else np.int32)
    leads, totals = np.zeros((2, len(weightings), members))
    for leaders, rows, paired in tables:
        of_leaders, of_rows = weights.take(leaders, axis=2), weights.take(rows, axis=2)
        totals += _summed(paired[None], of_leaders, of_rows)
        above, below = ranks.take(leaders, axis=1)[..., None], ranks.take(rows, axis=1)[:, :, None]
        for part in spans(len(scores), TABLE_CELLS // paired.size):
            signs = above[part] - below[part]
            np.sign(signs, out=signs)
            signs *= paired
            own = part if len(scores) > 1 else slice(None)
            leads[:, own] += _summed(signs, of_leaders[:, own], of_rows[:, own])
    return list(_share(leads, totals))


def _summed(table: Array, of_leaders: Array, of_rows: Array) -> Array:
    """(weightings, members): Σ wᵢ tᵢⱼ wⱼ, where the table is (members or 1, strata, leaders, rows)."""
    table = table.astype(of_rows.dtype)
    if len(table) == 1:
        lines = of_leaders.reshape(-1, *of_leaders.shape[2:]).transpose(1, 0, 2)
        partners = (lines @ table[0]).transpose(1, 0, 2).reshape(of_rows.shape)
    else:
        partners = (of_leaders.transpose(1, 2, 0, 3) @ table).transpose(2, 0, 1, 3)
    return np.asarray(np.einsum("wbsn,wbsn->wb", partners, of_rows, dtype=float))


def _by_bits(scores: Array, rows: Array, changes: Array) -> Iterator[tuple[Array, Array, Array]]:
    """For each bit of the scores' ranks: the moments, grouped by the bits above it, and which of them have it set.

    A pair is counted at the first bit in which its ranks differ, so that all take O(n log n). A row's entry and exit
    cancel within its group, so one running sum serves all the groups.
    """
    ranks = _pick(_ranks(scores), rows)
    for bit in reversed(range(int(ranks.max()).bit_length())):
        high = (ranks & (1 << bit)) > 0
        yield rows, changes, high
        order = np.argsort(high, axis=1, kind="stable")
        ranks, rows, changes = (_pick(part, order) for part in (ranks, rows, changes))


def _outranked(values: Array, high: Array) -> Array:
    """At a high moment, the running sum of the low moments' values; at a low one, minus that of the high moments'."""
    return np.cumsum(values, axis=1) * high - np.cumsum(values * high, axis=1)


def _count_sorted(scores: Array, events: Array, weightings: Sequence[Array]) -> list[Array]:
    """For each weighting, (2, members): the weight of the concordant pairs of an event and a non-event, and of all."""
    order = np.argsort(scores, axis=1)
    tied, first, last = _ties(_pick(scores, order))
    events = events[order]
    counts = []
    for weights in weightings:
        ordered = _pick(weights, order)
        positive = ordered * events
        negative = ordered - positive
        below = np.cumsum(negative, axis=1)
        pairs = positive.sum(axis=1) * below[:, -1]
        # Halfway between the weight before a run of ties and that through its end.
        flat, own = (part.reshape(len(below) // len(scores), -1) for part in (below, negative))
        flat[:, tied] = (flat[:, first] - own[:, first] + flat[:, last]) / 2
        counts.append(np.array([dot(positive, flat.reshape(below.shape)), pairs]))
    return counts


def _ties(ordered: Array) -> tuple[Array, Array, Array]:
    """In the members' sorted scores, end to end: the places that are tied, and the first and last of each one's run."""
    follows: Array = np.zeros(ordered.shape, bool)
    follows[:, 1:] = np.diff(ordered, axis=1) <= TIE
    follows = follows.ravel()
    tied = np.flatnonzero(follows | np.roll(follows, -1))
    opens = ~follows[tied]
    run = np.cumsum(opens) - 1
    return tied, tied[opens][run], tied[np.roll(opens, -1)][run]


def _count_in_bins(scores: Array, events: Array, weightings: Sequence[Array]) -> list[Array]:
    """As `_count_sorted`, with the scores of one narrow bin as ties, which moves C by about 1e-6."""
    flags = events.astype(np.intp)
    counts: list[list[tuple[Array, Array]]] = [[] for _ in weightings]
    for member, values in enumerate(scores):
        low, high = np.quantile(values[:: len(values) // 2500], [0.0004, 0.9996])
        scale = (BINS - 3) / max(high - low, TIE * BINS)
        places = np.clip((values - low) * scale + 1.5, 0, BINS - 1).astype(np.intp)
        places += places + flags
        for count, weights in zip(counts, weightings, strict=True):
            for weighting in weights if len(scores) == 1 else [weights[member % len(weights)]]:
                negative, positive = np.bincount(places, weighting, 2 * BINS).reshape(-1, 2).T
                count.append((positive @ (np.cumsum(negative) - negative / 2), positive.sum() * negative.sum()))
    return [np.transpose(count) for count in counts]


def _on_grid(follow_up: FollowUp, scores: Array, weightings: Sequence[Array], size: int) -> list[Array]:
    """Harrell's C from `size` bands of rank and as many periods a stratum. Its typical error is under 0.1 SE."""
    ranks = _ranks(scores)
    tied = Bins(ranks, scores.shape[1], len(scores)).sums(np.ones(scores.shape))
    bands = _pick(((np.cumsum(tied, axis=1) - tied / 2) * (size / (scores.shape[1] + 1))).astype(np.intp), ranks)
    period, nearest = _periods(follow_up, size)
    periods = int(nearest[-1]) + 1
    shares = []
    for weights in weightings:
        members = max(len(scores), len(weights))
        weights = np.broadcast_to(weights, (members, scores.shape[1]))
        entered, left, failed = (
            Bins(places * size + bands[:, rows], periods * size, members).sums(weights[:, rows])
            for places, rows in (
                (nearest[follow_up.enter], slice(None)),
                (nearest[follow_up.leave - follow_up.events], slice(None)),
                (period[follow_up.own_set], follow_up.failing),
            )
        )
        at_risk = np.cumsum((entered - left).reshape(members, periods, size), axis=1)
        pairs = failed.reshape(at_risk.shape).transpose(0, 2, 1) @ at_risk
        signs = np.sign(np.arange(size)[:, None] - np.arange(size))
        shares.append(_share(pairs.reshape(members, -1) @ signs.ravel(), pairs.sum(axis=(1, 2))))
    return shares


def _periods(follow_up: FollowUp, size: int) -> tuple[Array, Array]:
    """The period of each risk set, and the boundary between periods that is nearest to each between sets."""
    strata = follow_up.set_strata
    before = np.concatenate([[0], np.cumsum(np.bincount(follow_up.own_set, minlength=follow_up.sets))])
    first = before[np.searchsorted(strata, strata)]
    last = before[np.searchsorted(strata, strata, side="right")]
    keys = strata * size + ((before[:-1] + before[1:]) / 2 - first) * size // (last - first)
    _, starts, period = np.unique(keys, return_index=True, return_inverse=True)
    edges = before[np.append(starts, follow_up.sets)]
    return period, np.searchsorted((edges[:-1] + edges[1:]) / 2, before)


def _ranks(scores: Array) -> Array:
    """Each member's ranks, from 0 without gaps, and equal for ties."""
    order = np.argsort(scores, axis=1)
    rises = np.diff(np.take_along_axis(scores, order, axis=1), axis=1) > TIE
    ranks = np.zeros(scores.shape, np.intp)
    np.put_along_axis(ranks, order[:, 1:], np.cumsum(rises, axis=1), axis=1)
    return ranks


def _pick(values: Array, places: Array) -> Array:
    """Each member's values at its places, where either may be shared by all members."""
    if len(places) == 1:
        return values.take(places[0], axis=1)
    return values.take(places if len(values) == 1 else places + values.shape[1] * np.arange(len(values))[:, None])


def _share(lead: Array, pairs: Array) -> Array:
    return 0.5 + lead / np.where(pairs > 1e-9, 2 * pairs, np.nan)
