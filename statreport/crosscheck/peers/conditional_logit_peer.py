"""The conditional logit, by ConditionalLogit: a set of k cases adds Σ_cases η - log Σ_S exp(Σ_S η), over k-subsets S.

That visits sets one by one in Python, so those with one case, which are multinomial choices, go to MNLogit together. A
point starts with an intercept, which cancels and is held at zero.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from statreport.crosscheck.blocks import Block
from statreport.crosscheck.claim import Array
from statreport.crosscheck.peers.peer import NoAnswerError, Peer, PeerFit, Products, Yardsticks

MOST_REFITTED = 4_000
MOST_RECURSED = 150_000
"""Steps of ConditionalLogit's recursion, times the columns, since its Hessian is numerical."""
LONGEST = 300
STEP = 1e-4


class _SetTerms(NamedTuple):
    """Each set's log-likelihood and score, at unit weight and without the intercept."""

    values: Array
    scores: Array


@dataclass(frozen=True)
class _Alike:
    """Sets with the same numbers of members and of cases."""

    rows: Array
    """(sets, members) in the block, the cases first."""
    cases: int
    columns: Array
    """(sets, members, slopes), less the mean of each set's cases."""
    weights: Array

    @property
    def steps(self) -> int:
        return self.rows.size * self.cases

    def _choices(self, slopes: Array) -> Array:
        from statsmodels.discrete.discrete_model import MNLogit

        members = self.rows.shape[1]
        model = MNLogit(np.eye(members), np.ones((members, 1)), check_rank=False, hasconst=False)
        return np.asarray(model.cdf(self.columns[:, 1:] @ slopes))

    def terms(self, slopes: Array) -> _SetTerms:
        if self.cases == 1:
            chances = self._choices(slopes)
            return _SetTerms(np.log(chances[:, 0]), -np.einsum("sm,smp->sp", chances, self.columns))
        model = _model([self])
        sets = range(len(self.rows))
        values = np.array([model.loglike_grp(place, slopes) for place in sets])
        return _SetTerms(values, np.array([model.score_grp(place, slopes) for place in sets]))

    def information(self, slopes: Array) -> Array:
        """With one case, Σ w p (x - mean)(x - mean)'; with more, by central differences of the score."""
        if self.cases == 1:
            chances = self._choices(slopes)
            centred = self.columns - np.einsum("sm,smp->sp", chances, self.columns)[:, None]
            rooted = (centred * np.sqrt(chances * self.weights[:, None])[..., None]).reshape(-1, len(slopes))
            return np.asarray(rooted.T @ rooted)
        model = _model([self])

        def score(at: Array) -> Array:
            return np.asarray(self.weights @ [model.score_grp(place, at) for place in range(len(self.rows))])

        moves = STEP * np.eye(len(slopes))
        differences = np.array([score(slopes - move) - score(slopes + move) for move in moves]) / (2 * STEP)
        return np.asarray(differences + differences.T) / 2

    def curvature_roots(self, slopes: Array) -> Array:
        """Roots of w p (m - k) / (m - 1) (x - mean)(x - mean)', for the chance p of being among the rarer k of m."""
        members = self.rows.shape[1]
        rarer = min(self.cases, members - self.cases)
        chances = _inclusion(self.columns @ slopes * (1 if rarer == self.cases else -1), rarer)
        centred = self.columns - np.einsum("sm,smp->sp", chances, self.columns)[:, None] / rarer
        weights = self.weights[:, None] * chances * (members - rarer) / (members - 1)
        return np.asarray(centred * np.sqrt(weights)[..., None]).reshape(self.rows.size, -1)


def _inclusion(eta: Array, count: int) -> Array:
    """Each member's chance of being among `count`, from the symmetric functions of those before it and after it."""

    def running(logs: Array) -> Array:
        sums = np.full((len(logs) + 1, count, logs.shape[1]), -np.inf)
        sums[:, 0] = 0
        for place, member in enumerate(logs):
            sums[place + 1, 1:] = np.logaddexp(sums[place, 1:], sums[place, :-1] + member)
        return sums[:-1]

    others = special.logsumexp(running(eta.T) + running(eta.T[::-1])[::-1, ::-1], axis=1)
    return np.asarray(count * special.softmax(eta + others.T, axis=1))


def _model(groups: list[_Alike]) -> Any:
    from statsmodels.discrete.conditional_models import ConditionalLogit

    events = [np.tile(np.arange(group.rows.shape[1]) < group.cases, len(group.rows)) for group in groups]
    labels = [np.repeat(group.rows[:, 0], group.rows.shape[1]) for group in groups]
    columns = np.vstack([group.columns.reshape(group.rows.size, -1) for group in groups])
    return ConditionalLogit(np.concatenate(events) * 1.0, columns, groups=np.concatenate(labels), hasconst=False)


def _informative(block: Block) -> Iterator[_Alike]:
    assert block.strata is not None
    assert block.copies is not None
    order = np.lexsort((-block.outcome, block.strata))
    members = np.repeat(order, block.copies[order].astype(int))
    _, starts, sizes = np.unique(block.strata[members], return_index=True, return_counts=True)
    cases = np.add.reduceat(block.outcome[members].astype(int), starts)
    shapes = sizes * (sizes.max() + 1) + cases
    for shape in np.unique(shapes[(cases > 0) & (cases < sizes)]):
        size, count = divmod(int(shape), int(sizes.max()) + 1)
        rows = members[starts[shapes == shape, None] + np.arange(size)]
        columns = block.columns[rows, 1:]
        columns -= columns[:, :count].mean(axis=1, keepdims=True)
        yield _Alike(rows, count, columns, (block.weights / block.copies)[rows[:, 0]])


def _groups(block: Block) -> list[_Alike]:
    groups = list(_informative(block))
    slopes = block.columns.shape[1] - 1
    if not slopes:
        raise NoAnswerError("the model has no coefficient")
    several = [group for group in groups if group.cases > 1]
    steps = sum(group.steps for group in several) * slopes
    if steps > MOST_RECURSED or any(group.rows.shape[1] > LONGEST for group in several):
        raise NoAnswerError("statsmodels' ConditionalLogit is too slow for so many sets, or such large ones")
    return groups


class ConditionalLogitPeer(Peer):
    name = "MNLogit and ConditionalLogit"
    rows_hold_the_information = False

    def yardsticks(self, outcome: Array, weights: Array) -> Yardsticks:
        return Yardsticks(predictor=2.5, curvature=0.15, prediction=1.0, magnitude=0.0)

    def fit(self, block: Block) -> PeerFit:
        groups = _groups(block)
        large = sum(group.steps for group in groups) * block.columns.shape[1] > MOST_REFITTED
        if large or any((group.weights != 1).any() or group.rows.shape[1] > LONGEST for group in groups):
            raise NoAnswerError("statsmodels' ConditionalLogit cannot refit these sets")
        result = _model(groups).fit(method="newton", skip_hessian=True)
        return PeerFit("ConditionalLogit", np.append(0.0, result.params))

    def evaluate(self, block: Block, points: Array) -> tuple[Array, Array]:
        total = block.weights.sum()
        values = -total * points[:, 0] ** 2 / 2
        scores = np.zeros(points.shape)
        scores[:, 0] = -total * points[:, 0]
        for group in _groups(block):
            for place, point in enumerate(points):
                terms = group.terms(point[1:])
                values[place] += group.weights @ terms.values
                scores[place, 1:] += group.weights @ terms.scores
        return values, scores

    def information(self, block: Block, point: Array) -> Array:
        information = np.zeros((len(point), len(point)))
        information[0, 0] = block.weights.sum()
        for group in _groups(block):
            information[1:, 1:] += group.information(point[1:])
        return information

    def row_scores(self, block: Block, point: Array) -> Array:
        """Each member has an equal part of its set's."""
        scores = np.zeros(block.columns.shape)
        for group in _groups(block):
            scores[group.rows, 1:] = group.terms(point[1:]).scores[:, None] / group.rows.shape[1]
        return scores

    def row_curvatures(self, block: Block, point: Array) -> Products:
        groups = _groups(block)
        rows = np.concatenate([np.zeros(0, int), *(group.rows.ravel() for group in groups)])
        roots = np.zeros((len(rows), len(point)))
        if groups:
            roots[:, 1:] = np.vstack([group.curvature_roots(point[1:]) for group in groups])
        return Products(rows, roots, roots)

    def predict(self, block: Block, point: Array) -> Array:
        """For each row, the chance that its set's cases are the ones they are."""
        chances = np.ones((1, len(block.rows)))
        for group in _groups(block):
            chances[0, group.rows] = np.exp(group.terms(point[1:]).values)[:, None]
        return chances

    def means(self, eta: Array) -> tuple[Array, Array]:
        raise NoAnswerError("a conditional model predicts no risk")
