"""A family's likelihood, summed over the blocks, for the core's solver."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NoReturn, Self

import numpy as np
from scipy import special

from statreport.core.arrays import Array, spans
from statreport.core.basis import Basis, build_basis, triangular_factor
from statreport.core.matrix import Matrix
from statreport.core.objective import Evaluation, Geometry, Objective
from statreport.core.row_objective import RowObjective
from statreport.data.design import Design
from statreport.families.family import Family
from statreport.partitioned.block_designs import cluster_keys
from statreport.partitioned.passes import PartitionedTable
from statreport.partitioned.sums import Greatest, Triangle, scrambled
from statreport.study.options import Study

WEIGHTED_CELLS = 1 << 21
POISSON_STEPS = (special.pdtr(np.arange(12), 1) * 2.0**32).astype(np.uint64).clip(0, 2**32 - 1).astype(np.uint32)
"""A random number of 32 bits passes k of these with the chance e⁻¹ / k!."""


def column_triangle(centre: Array, scale: Array, block: Design) -> Triangle:
    """Of a constant and the raw columns, after a rough centring and scaling."""
    columns = np.ones((len(centre) + 1, len(block.sample)))
    for target, column, mean, unit in zip(columns[1:], block.columns(), centre, scale, strict=True):
        np.subtract(column, mean, out=target)
        target /= unit
    varying = np.flatnonzero(columns.any(axis=1))  # without the intercept's zeros, Cholesky's method mostly serves
    upper = np.zeros((len(columns), len(columns)))
    upper[np.ix_(varying, varying)] = triangular_factor(columns[varying], None)
    return Triangle(upper)


def basis_of(triangle: Triangle, centre: Array, scale: Array, intercept: bool) -> tuple[Basis, Array]:
    """From 2 p made-up rows, m ± √(p / n) r for each row r of the centred columns' triangle, which are also returned.

    They have the means m and the covariances of the n analysed rows, and a basis depends on nothing else.
    """
    upper, width = triangle.upper, len(centre)
    rows = upper[0, 0] ** 2
    mean = centre + scale * upper[0, 1:] / upper[0, 0]
    spread = upper[1:, 1:] * scale * np.sqrt(width / rows)
    raw = np.vstack([mean + spread, mean - spread]).T
    return build_basis(raw, width, np.full(2 * width, rows / (2 * width)), intercept, whitened=True), raw


class _Unrounded(Matrix):
    """Sums in single precision would depend on how the rows are split."""

    @property
    def single(self) -> Matrix:  # type: ignore[override]
        return self


@dataclass(frozen=True)
class SharedTerms:
    """What makes a block's likelihood one term of the whole."""

    basis: Basis
    whole: RowObjective
    """Of the made-up rows. It has the family's loss."""
    study: Study

    def of(self, block: Design) -> Basis:
        basis = self.basis
        assert basis.whitener is not None
        columns = np.empty((len(basis.centre), len(block.sample)))
        for target, column, mean in zip(columns, block.columns(), basis.centre, strict=True):
            np.subtract(column, mean, out=target)
        return replace(basis, matrix=_Unrounded((basis.whitener.T / basis.scale) @ columns))

    def likelihood(self, block: Design, matrix: Matrix) -> RowObjective:
        [outcome] = block.outcomes
        values = outcome.values[None]
        target = values == np.arange(1, len(outcome.classes))[:, None] if outcome.classes else values
        weights = block.sample.weights[None]
        return replace(
            self.whole, matrix=matrix, target=target[None].astype(float), weights=weights, offset=block.offset
        )

    def poisson_weights(self, block: Design, replicates: Array) -> Array:
        """(replicates, rows): counts with a mean of 1, each from the seed, the replicate and the row or its cluster."""
        units = cluster_keys(block, self.study) if self.study.cluster else block.sample.row_numbers
        salts = scrambled(replicates, scrambled(np.array([self.study.seed])))
        bits = (scrambled(scrambled(units)[None] ^ salts[:, None]) >> np.uint64(32)).astype(np.uint32)
        counts = np.zeros(bits.shape, np.uint8)
        for step in POISSON_STEPS:
            if not (passed := bits >= step).any():
                break
            counts += passed
        return counts.astype(float)


def replicate_batches(count: int, rows: int) -> list[slice]:
    return list(spans(count, max(WEIGHTED_CELLS // rows, 24)))


@dataclass(frozen=True, kw_only=True)
class SummedObjective(Objective):
    """Each evaluation is a pass over the table. `weights` has one column, of the cases; `matrix` has made-up rows."""

    table: PartitionedTable
    coordinates: SharedTerms
    origin: Array
    replicates: Array | None = None
    """For each member, the bootstrap's replicate whose weights it has."""

    @classmethod
    def of(cls, table: PartitionedTable, design: Design, family: Family, basis: Basis, origin: Array) -> Self:
        whole = family.likelihood(design, basis.matrix, design.sample.weights[None])
        assert isinstance(whole, RowObjective)
        return cls(
            matrix=Matrix(basis.matrix.columns),
            weights=whole.totals[:, None],
            unit=whole.unit,
            table=table,
            coordinates=SharedTerms(basis, whole, table.reader.study),
            origin=origin,
        )

    @property
    def vectors(self) -> int:
        return self.coordinates.whole.vectors

    @property
    def geometry(self) -> Geometry:
        return self.coordinates.whole.geometry

    @property
    def has_exact_roots(self) -> bool:
        return True

    def start(self) -> Array:
        return np.repeat(self.origin, self.members, axis=0)

    def take(self, members: Array | slice) -> Self:
        taken = super().take(members)
        return taken if self.replicates is None else replace(taken, replicates=self.replicates[members])

    def resampled(self, replicates: Array) -> Self:
        return replace(self, weights=np.repeat(self.weights, len(replicates), axis=0), replicates=replicates)

    def loss(self, theta: Array, value: bool, hessian: bool) -> Evaluation:
        *sums, reach = self.table.summed(partial(_loss, self.coordinates, self.replicates, theta, value, hessian))
        self.matrix.reach = float(reach.value)
        return Evaluation(*sums)

    def _needs_rows(self, *arguments: Any) -> NoReturn:
        raise TypeError("the rows of a summed objective are with the workers")

    row_losses = row_slopes = information_roots = margins = absent = on_rows = _needs_rows  # type: ignore[assignment]


def _loss(
    coordinates: SharedTerms, replicates: Array | None, theta: Array, value: bool, hessian: bool, block: Design
) -> list[Any]:
    likelihood = coordinates.likelihood(block, coordinates.of(block).matrix)
    parts = []
    for some in replicate_batches(len(theta), len(block.sample)):
        if replicates is not None:
            likelihood = replace(likelihood, weights=coordinates.poisson_weights(block, replicates[some]))
        weights = np.broadcast_to(likelihood.weights, (len(theta[some]), len(block.sample)))
        parts.append(replace(likelihood, weights=weights).loss(theta[some], value, hessian))
    return [*map(np.concatenate, zip(*parts, strict=True)), Greatest(likelihood.matrix.reach)]
