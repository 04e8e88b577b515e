"""Efron's treatment of ties: the j-th of m tied events sees its risk set less the fraction f = j / m of all m.

A row's risk is r = exp(η). In one risk set, S = Σ w r over its rows, D = Σ w over its events, and q is the share of S
that those events hold. Writing <.> for the mean over j = 0, ..., m - 1, the set's loss is

    D (log S + <log(1 - f q)>) - Σ_events w η.

The j-th event's risk-weighted mean of a value x is x_f = (a - f b) / (1 - f q), where a = Σ w r x / S over the set
(called `whole`), and b is the same over its events alone (`part`).
"""

from functools import cached_property, lru_cache

import numpy as np

from statreport.core.arrays import Array, spans
from statreport.core.follow_up import FollowUp
from statreport.core.matrix import Matrix
from statreport.core.risk_sums import BATCH, IN_CACHE, risk_sums

MOST_TERMS = 2048
"""More tied events than this, as frequency weights can give, are summed by quadrature."""
ROUNDING = 0.51
"""A resample that estimates its weights again has no whole counts. Exact halves are common there, and all go up."""


class Fractions:
    """The fractions f of all sets with tied events, from each set's number of events m, and their weights in <.>.

    A set's first fraction is 0, and is not listed: `at_zero` has its weight.
    """

    def __init__(self, counts: Array) -> None:
        counts = counts.ravel()
        tied = np.flatnonzero(counts > 1)
        self.tied, sizes = tied, counts.take(tied)
        self.at_zero = 1 / np.maximum(counts, 1.0)
        many = tied[sizes > MOST_TERMS]
        lengths = np.where(sizes > MOST_TERMS, 0, sizes - 1)
        among_tied = np.repeat(np.arange(len(tied)), lengths)
        self.owners = tied.take(among_tied)
        self.parts = self.at_zero.take(self.owners)
        self.values = (np.arange(1, len(among_tied) + 1) - (np.cumsum(lengths) - lengths).take(among_tied)) * self.parts
        if len(many):
            nodes, parts = zip(*map(_quadrature, counts[many].tolist()), strict=True)
            self.at_zero[many] = 0
            self.owners = np.append(self.owners, np.repeat(many, list(map(len, nodes))))
            self.values, self.parts = np.concatenate([self.values, *nodes]), np.concatenate([self.parts, *parts])


class Ties:
    """The means <.> over each set's fractions f, given the `share` q of its risk that its events hold."""

    def __init__(self, fractions: Fractions, share: Array) -> None:
        self.shape = share.shape
        self.tied, self.owners = fractions.tied, fractions.owners
        self.fractions, self.parts, self.at_zero = fractions.values, fractions.parts, fractions.at_zero
        self.left = 1 - self.fractions * share.take(self.owners)

    def _average(self, terms: Array) -> Array:
        return np.bincount(self.owners, terms, len(self.at_zero)).astype(float, copy=False).reshape(self.shape)

    def logarithm(self) -> Array:
        """<log(1 - f q)> for each set, which is what ties add to the loss of one event."""
        return self._average(self.parts * np.log(self.left))

    def powers(self, degree: int) -> list[Array]:
        """<f^k / (1 - f q)^degree> for each set, for k from 0 to the degree. The derivatives are made of these."""
        terms = self.parts / self.left**degree
        averages = [self._average(terms)]
        averages[0] += self.at_zero.reshape(self.shape)
        for _ in range(degree):
            terms *= self.fractions
            averages.append(self._average(terms))
        return averages


@lru_cache(maxsize=256)
def _quadrature(count: int) -> tuple[Array, Array]:
    """Fractions and their weights, good to rounding: Gauss's three points for runs that shorten towards the pole."""
    edges = [0]
    while edges[-1] < count:
        edges.append(min(count, edges[-1] + max(1, edges[-1] // 64)))
    lengths = np.diff(edges).astype(float)
    centres = count - np.array(edges[1:]) + (lengths - 1) / 2
    squares = np.maximum(3 * lengths**2 - 7, 1) / 20
    outer = lengths * (lengths**2 - 1) / (24 * squares)
    nodes = np.concatenate([centres, centres - np.sqrt(squares), centres + np.sqrt(squares)])
    return nodes / count, np.concatenate([lengths - 2 * outer, outer, outer]) / count


def _events(follow_up: FollowUp, weights: Array, members: int) -> tuple[Array, Array, Fractions]:
    """The failing rows' weights, each set's D, and the fractions. The last of a lone weighting serve its next step."""
    event_weights = weights.take(follow_up.failing, axis=1)
    last = follow_up.prepared.get("events") if len(weights) == members == 1 else None
    if last and np.array_equal(last[0], event_weights):
        return event_weights, last[1], last[2]
    counts = failed = follow_up.event_sums(event_weights)
    if follow_up.case_weights is not None:
        counts = follow_up.event_sums(event_weights / follow_up.case_weights[follow_up.failing])
    fractions = Fractions(np.broadcast_to((counts + ROUNDING).astype(np.int64), (members, follow_up.sets)))
    if len(weights) == members == 1:
        follow_up.prepared["events"] = event_weights, failed, fractions
    return event_weights, failed, fractions


class Efron:
    """The partial likelihood's parts at one η for each member. Arrays have the members first.

    `totals` is each set's S, `failed` its D and `shares` its q. `first` and `second` are `Ties.powers` of 1 and 2.
    """

    def __init__(self, follow_up: FollowUp, eta: Array, weights: Array) -> None:
        self.follow_up = follow_up
        self.eta = eta
        self.weights = weights
        self.event_weights, self.failed, fractions = _events(follow_up, weights, len(eta))
        self.sums = risk_sums(follow_up, eta, weights, self.failed)
        # A set whose events have no weight adds nothing, and may be empty.
        self.totals = np.where(self.failed > 0, self.sums.totals, 1)
        self.event_risks = self.sums.failing_risks * self.event_weights
        self.shares = follow_up.event_sums(self.event_risks) / self.totals
        self.ties = Ties(fractions, self.shares)

    @property
    def has_light_ties(self) -> bool:
        """Whether the events of an average set hold little of its risk."""
        return bool(((self.failed * self.shares).sum(axis=1) < 0.02 * self.failed.sum(axis=1)).all())

    @cached_property
    def first(self) -> list[Array]:
        return self.ties.powers(1)

    @cached_property
    def second(self) -> list[Array]:
        return self.ties.powers(2)

    @cached_property
    def rate(self) -> Array:
        """D / S: each set's events per unit of risk."""
        return self.failed / self.totals

    def event_losses(self) -> Array:
        """log S + <log(1 - f q)> - η, for each failing row at unit weight."""
        logs = self.sums.shift + np.log(self.totals) + self.ties.logarithm()
        return logs.take(self.follow_up.own_set, axis=1) - self.eta.take(self.follow_up.failing, axis=1)

    def accumulate(self, everyone: Array, spared: Array) -> Array:
        """For each row, r Σ (D / S) `everyone` over its sets, less r (D / S) `spared` of the set it fails in."""
        sums = self.sums.over_sets(self.rate * everyone)
        if len(self.ties.tied):
            own = self.sums.failing_risks * (self.rate * spared).take(self.follow_up.own_set, axis=1)
            places = self.follow_up.failing + sums.shape[1] * np.arange(len(sums))[:, None]
            flat = sums.ravel()  # quicker to index than two axes
            flat[places] -= own
            return flat.reshape(sums.shape)
        return sums

    @cached_property
    def expected(self) -> Array:
        """Each row's expected events, E = r Σ (D / S) <c / (1 - f q)>: c is 1 - f where it fails, else 1."""
        return self.accumulate(*self.first)

    def means(self, values: Array) -> tuple[Array, Array]:
        """Each set's a and b, for these values of the rows."""
        whole = self.sums.over_rows(values) / self.totals
        if not len(self.ties.tied):
            return whole, np.zeros(whole.shape)
        failing = values.take(self.follow_up.failing, axis=-1)
        return whole, self.follow_up.event_sums(self.event_risks * failing) / self.totals

    def event_means(self, whole: Array, part: Array) -> Array:
        """<x_f>: the value that the model expects of each set's events."""
        return self.first[0] * whole - self.first[1] * part

    def expected_means(self, whole: Array, part: Array) -> Array:
        """For each row, r Σ (D / S) <c x_f / (1 - f q)>: its sets' means, weighted as in `expected`."""
        plain, mixed, square = self.second
        return self.accumulate(plain * whole - mixed * part, mixed * whole - square * part)

    def mean_products(self, whole: Array, part: Array, factors: Array | float = 1.0) -> Array:
        """Σ `factors` D <x_f x_f'> over the sets, from a and b of the shape (members, columns, sets)."""
        plain, mixed, square = ((factors * self.failed * average)[:, None] for average in self.second)
        if not len(self.ties.tied):
            return (plain * whole) @ whole.transpose(0, 2, 1)
        products = np.empty((*whole.shape[:2], whole.shape[1]))
        for some in spans(len(whole), IN_CACHE // max(whole[0].size, 1)):
            a, b, cross = whole[some], part[some], mixed[some]
            products[some] = (plain[some] * a - cross * b) @ a.transpose(0, 2, 1)
            products[some] -= (cross * a - square[some] * b) @ b.transpose(0, 2, 1)
        return products

    def column_products(self, columns: Array) -> Array:
        """`mean_products` of the `column_means`.

        Where each set has one failing row, tied only with its repeats in a resample, b is q times that row's values.
        """
        follow_up = self.follow_up
        if not (len(columns) and len(self.ties.tied) and len(follow_up.failing) == follow_up.sets):
            return self.mean_products(*self.column_means(columns))
        own = np.empty((len(columns), follow_up.sets))
        own[:, follow_up.own_set] = columns.take(follow_up.failing, axis=1)
        plain, mixed, square = self.second
        plain, mixed = (plain * self.rate / self.totals)[:, None], (mixed * self.rate * self.shares)[:, None]
        products = Matrix(own).grams(square * self.failed * self.shares**2, slice(None))
        sums = self.sums.over_columns(columns)
        for some in spans(len(sums), IN_CACHE // own.size):
            cross = (mixed[some] * sums[some]) @ own.T
            products[some] += (plain[some] * sums[some]) @ sums[some].transpose(0, 2, 1)
            products[some] -= cross + cross.transpose(0, 2, 1)
        return products

    def untied_mean_products(self, columns: Array) -> Array:
        """Σ D a a' over the sets: `mean_products` as if each event saw its whole risk set."""
        sums = self.sums.over_columns(columns)
        sums *= (np.sqrt(self.failed) / self.totals)[:, None]
        return sums @ sums.copy().transpose(0, 2, 1)  # BLAS's symmetric product is slower at this shape

    def column_means(self, columns: Array) -> tuple[Array, Array]:
        """`means` of each column, (members, columns, sets)."""
        whole = self.sums.over_columns(columns)
        whole /= self.totals[:, None]
        if not len(self.ties.tied):
            return whole, np.zeros(whole.shape)
        if len(whole) >= BATCH:
            part = self.follow_up.column_event_sums(self.event_risks, columns)
        elif len(whole) == 1 and 0 < len(columns) * len(self.follow_up.failing) <= 4 * IN_CACHE:
            part = self.follow_up.event_sums(self.event_risks * columns.take(self.follow_up.failing, axis=1))[None]
        else:
            part = np.empty(whole.shape)
            for place, column in enumerate(columns):
                part[:, place] = self.follow_up.event_sums(self.event_risks * column.take(self.follow_up.failing))
        part /= self.totals[:, None]
        return whole, part
