"""The sampling schemes, with each sum over units taken by the workers."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property, partial
from operator import methodcaller
from typing import Any, Self

import numpy as np

from statreport.core.arrays import Array, order_by_group
from statreport.core.distributions import Significance, quadratic_form
from statreport.core.linalg import upper_factor
from statreport.core.objective import Objective
from statreport.core.solution import Solution
from statreport.data.design import Design
from statreport.estimates.likelihood.maximum import LikelihoodEstimates
from statreport.estimates.specification import Specification
from statreport.families.family import Family
from statreport.partitioned.cluster import Cluster, task
from statreport.partitioned.passes import Keyed, PartitionedTable
from statreport.partitioned.summed_objective import SharedTerms, SummedObjective
from statreport.partitioned.sums import Greatest
from statreport.results.capabilities import Capability
from statreport.sampling.clusters import Clusters, hotelling
from statreport.sampling.jackknife import Jackknife, Units
from statreport.sampling.nesting import ROUNDING, Nesting
from statreport.sampling.rows import IndependentRows
from statreport.sampling.scheme import Covariance, Optimum


@dataclass(frozen=True)
class Fitted:
    """A fit without its rows, as it is sent to the workers."""

    coordinates: SharedTerms
    family: Family
    offers: frozenset[Capability]
    theta: Array
    whole: dict[str, Any]
    """What a block's own rows would give otherwise, such as the information."""

    def on(self, block: Design) -> LikelihoodEstimates:
        """The estimates of all rows, with this block's scores and predictions."""
        basis = self.coordinates.of(block)
        likelihood = self.coordinates.likelihood(block, basis.matrix)
        fit = LikelihoodEstimates(
            model=Specification(block, self.family, self.coordinates.study),
            outcome=block.outcomes[0],
            basis=basis,
            offers=self.offers,
            equations=likelihood,
            theta=self.theta,
            objective=likelihood,
            solution=Solution.starting(self.theta),
        )
        vars(fit).update(self.whole, _refined=None)
        return fit


def _parts(optimum: Any) -> tuple[PartitionedTable, Fitted]:
    return optimum.equations.table, optimum.fitted


@dataclass(frozen=True, kw_only=True)
class HeldJackknife(Jackknife):
    """The roots of its notable units stay with a worker, which works out the degrees of freedom."""

    cluster: Cluster | None
    held: Any

    @classmethod
    def at(cls, cluster: Cluster, held: Any) -> Self:
        [(bare, has_notable)] = cluster.compute([task(_without_roots, held)])
        parts = {part.name: getattr(bare, part.name) for part in fields(Jackknife)}
        return cls(**parts, cluster=cluster if has_notable else None, held=held)

    def _asked(self, method: str, *arguments: Any) -> Any:
        if self.cluster is None:
            return getattr(Jackknife, method)(self, *arguments)
        return self.cluster.compute(self.cluster.calls(methodcaller(method, *arguments), [[self.held]]))[0]

    def degrees(self, functionals: Array) -> Array:
        return self._asked("degrees", functionals)

    def joint_degrees(self, tested: Array) -> float:
        return self._asked("joint_degrees", tested)

    def stretch(self, confidence: float, degrees: float) -> Array:
        return self._asked("stretch", confidence, degrees)


def _without_roots(jackknife: Jackknife) -> tuple[Jackknife, bool]:
    return replace(jackknife, notable=[]), bool(jackknife.notable)


@dataclass(frozen=True, kw_only=True)
class SummedRows(IndependentRows):
    def covariance(self, optimum: Optimum, kind: Covariance) -> Array:
        if kind == "model":
            return super().covariance(optimum, kind)
        return self._summed(optimum, "covariance")

    def sandwich(self, optimum: Optimum) -> Array:
        return self._summed(optimum, "sandwich")

    def jackknife(self, optimum: Optimum, dispersion: float) -> Jackknife:
        table, fitted = _parts(optimum)
        [held] = table.cluster.keep([table.total(partial(_of_rows, fitted, "jackknife", [dispersion]))])
        return HeldJackknife.at(table.cluster, held)

    def _summed(self, optimum: Optimum, method: str, *arguments: Any) -> Array:
        table, fitted = _parts(optimum)
        return table.summed(partial(_of_rows, fitted, method, arguments))


def _of_rows(fitted: Fitted, method: str, arguments: Sequence[Any], block: Design) -> Any:
    fit = fitted.on(block)
    return fit.covariance if method == "covariance" else getattr(fit.model.sampling, method)(fit, *arguments)


@dataclass(frozen=True)
class ClusterSums:
    count: int
    total: Array
    outer: Array
    """Σ s and Σ s s', over the clusters' scores s."""
    largest: int
    """The most rows in a cluster."""
    length: float
    """The most that a cluster has of the squared working columns."""

    @classmethod
    def at(cls, objective: SummedObjective, theta: Array) -> Self:
        table = objective.table
        held = table.by_cluster(partial(_scores, objective.coordinates, theta), _outer_products, objective.size + 3)
        count, total, outer, most = table.cluster.compute([held])[0]
        return cls(count, total, outer, int(most.value[0]), float(most.value[1]))


def _by_code(codes: Array, columns: Any) -> Array:
    return np.column_stack([np.bincount(codes, column) for column in columns])


def _scores(coordinates: SharedTerms, theta: Array, block: Design, keys: Array) -> Keyed:
    likelihood = coordinates.likelihood(block, coordinates.of(block).matrix)
    clusters, codes = np.unique(keys, return_inverse=True)
    scheme = Clusters(cases=block.sample.cases, unequal=False, clusters=codes)
    sizes = _by_code(codes, [block.sample.cases, (likelihood.matrix.columns**2).sum(axis=0)])
    return [(clusters, np.hstack([sizes, scheme.unit_scores(likelihood, theta).T]))]


def _outer_products(parts: Keyed) -> list[Any]:
    [(codes, rows)] = parts
    sizes, scores = np.hsplit(_by_code(codes, rows.T), [2])
    return [len(scores), scores.sum(axis=0), scores.T @ scores, Greatest(sizes.max(axis=0))]


def _compressed(keys: Array, roots: Array) -> tuple[Array, Array]:
    """With the same Z'Z in each cluster, and for a large one, no more rows than columns."""
    clusters, codes, sizes = np.unique(keys, return_inverse=True, return_counts=True)
    width = roots.shape[1]
    large = np.flatnonzero(sizes > 4 * width)
    order, ends = order_by_group(codes), np.cumsum(sizes)
    small = sizes[codes] <= 4 * width
    factors = [upper_factor(roots[order[ends[code] - sizes[code] : ends[code]]]) for code in large]
    return np.append(keys[small], np.repeat(clusters[large], width)), np.vstack([roots[small], *factors])


def _roots(coordinates: SharedTerms, theta: Array, block: Design, keys: Array) -> Keyed:
    likelihood = coordinates.likelihood(block, coordinates.of(block).matrix)
    roots = likelihood.information_roots(theta)(slice(None))
    clusters, codes = np.unique(keys, return_inverse=True)
    scores = Clusters(cases=block.sample.cases, unequal=False, clusters=codes).unit_scores(likelihood, theta)
    return [(clusters, scores.T), _compressed(np.repeat(keys, roots.shape[1]), roots.reshape(-1, roots.shape[2]))]


def _jackknife(information: Array, inverse: Array, count: int, parts: Keyed) -> Jackknife:
    (codes, rows), (members, roots) = parts
    scores = _by_code(codes, rows.T)
    units = Units(members, np.ones(len(scores)), lambda chosen: roots[chosen][:, None], scores.__getitem__)
    return Clusters.leaving_out(units, information, inverse, count)


def _columns(coordinates: SharedTerms, block: Design, keys: Array) -> Keyed:
    return [_compressed(keys, coordinates.of(block).matrix.columns.T)]


def _nested(gram: Array, parts: Keyed) -> Nesting | None:
    [(codes, rows)] = parts
    return Nesting.find(rows.T, np.ones(len(rows)), codes, gram)


@dataclass(frozen=True, kw_only=True)
class SummedClusters(Clusters):
    objective: SummedObjective
    theta: Array

    @cached_property
    def sums(self) -> ClusterSums:
        return ClusterSums.at(self.objective, self.theta)

    def count_units(self, cases: Array) -> int:
        return self.sums.count

    def sandwich(self, optimum: Optimum) -> Array:
        return optimum.inverse @ self.sums.outer @ optimum.inverse

    def jackknife(self, optimum: Optimum, dispersion: float) -> Jackknife:
        objective = self.objective
        held = objective.table.by_cluster(
            partial(_roots, objective.coordinates, self.theta),
            partial(_jackknife, optimum.row_information, optimum.inverse, self.sums.count),
            objective.size * (objective.vectors + 1),
        )
        return HeldJackknife.at(objective.table.cluster, held)

    def nesting(self, equations: Objective) -> Nesting | None:
        """The working columns' Z'Z is n I, so a cluster with less than n of it has no leverage of 1."""
        objective, cases = self.objective, self.cases.sum()
        if self.sums.length < cases * (1 - 10 * ROUNDING):
            return None
        width = objective.matrix.width
        gather = partial(_nested, cases * np.eye(width))
        held = objective.table.by_cluster(partial(_columns, objective.coordinates), gather, width)
        return objective.table.cluster.compute([held])[0]

    def score_test(self, wider: Objective, theta: Array, efficient: Array, variance: Array | None) -> Significance:
        sums = ClusterSums.at(self.objective, theta)
        outer = efficient @ sums.outer @ efficient.T
        if not np.isfinite(outer).all() or not (sizes := np.linalg.eigvalsh(outer))[0] > 1e-12 * sizes[-1]:
            return Significance()
        return hotelling(quadratic_form(efficient @ sums.total, outer), len(efficient), sums.count)
