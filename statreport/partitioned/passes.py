"""The analysed rows where they lie, and the passes over them."""

import pickle
import tempfile
from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from statreport.core.arrays import Array
from statreport.data.design import Design
from statreport.partitioned.block_designs import Reader, cluster_keys
from statreport.partitioned.cluster import Cluster, folded
from statreport.partitioned.pieces import Piece, SplitSource
from statreport.partitioned.sums import added

KEPT_CELLS = 4_000_000
"""A table with no more is read once, and its blocks stay with the workers."""
BUCKET_CELLS = 8_000_000
Job = Callable[[Design], Any]
Keyed = list[tuple[Array, Array]]
"""Matrices, each beside the keys of its rows' clusters."""


@dataclass(frozen=True)
class PartitionedTable:
    source: SplitSource
    cluster: Cluster
    reader: Reader
    witnesses: Any
    kept: Sequence[Any] = ()
    _waiting: list[tuple[Job, list[Any]]] = field(default_factory=list, init=False)

    def reading(self, like: Design) -> Self:
        """With that coding."""
        table = replace(self, reader=replace(self.reader, like=like), kept=())
        if self.source.rows * len(self.reader.names) > KEPT_CELLS:
            return table
        return replace(table, kept=self.cluster.keep(table._over_blocks(list)))

    def _over_blocks(self, work: Callable[[Iterable[Design]], Any], outputs: int | None = None) -> list[Any]:
        if self.kept:
            return self.cluster.calls(work, [[blocks] for blocks in self.kept], outputs)
        each = [[self.witnesses, piece] for piece in self.source.pieces]
        return self.cluster.calls(partial(_read, self.reader, work), each, outputs)

    def total(self, job: Job, empty_too: bool = False) -> Any:
        """A task for the sum of the job's answers over the blocks."""
        return folded(added, self._over_blocks(partial(_sum, job, empty_too)))

    def summed(self, job: Job, empty_too: bool = False) -> Any:
        waiting = [] if empty_too else [self._waiting.pop() for _ in range(len(self._waiting))]
        jobs = partial(together, [job, *(other for other, _ in waiting)])
        own, *others = self.cluster.compute([self.total(jobs, empty_too)])[0]
        for (_, answers), answer in zip(waiting, others, strict=True):
            answers.append(answer)
        return own

    def soon(self, job: Job) -> Callable[[], Any]:
        """Gives the sum when called. The next pass works it out beside its own, which spares reading the rows."""
        answers: list[Any] = []
        self._waiting.append((job, answers))

        def answer() -> Any:
            if not answers:
                self.summed(_nothing)
            return answers[0]

        return answer

    def of_witnesses(self, job: Job) -> Any:
        """The job's answer for a block without rows of its own."""
        return self.cluster.compute(self.cluster.calls(partial(_alone, self.reader, job), [[self.witnesses]]))[0]

    def by_cluster(self, emit: Callable[[Design, Array], Keyed], gather: Callable[[Keyed], Any], width: int) -> Any:
        """A kept task for the sum of gather's answers over buckets of whole clusters.

        `emit` gives at most `width` numbers for a row, so that a bucket's size is bounded. The buckets go between
        workers, which put them on disk as they must; the embedded Dask has a temporary folder for that.
        """
        buckets = -(-self.source.rows * width // BUCKET_CELLS)
        spills = buckets > 1 and not self.cluster.client
        with tempfile.TemporaryDirectory(prefix="statreport-") if spills else nullcontext() as folder:
            dealt = self._over_blocks(partial(_deal, self.reader, emit, buckets, folder), buckets)
            gathered = self.cluster.calls(partial(_gather, gather), list(zip(*dealt, strict=True)))
            return self.cluster.keep([folded(added, gathered)])[0]


def together(jobs: Sequence[Job], block: Design) -> list[Any]:
    """Several jobs in one pass."""
    return [job(block) for job in jobs]


def _nothing(block: Design) -> None:
    return None


def _read(reader: Reader, work: Callable[[Iterable[Design]], Any], witnesses: pd.DataFrame, piece: Piece) -> Any:
    return work(reader.blocks(witnesses, piece))


def _alone(reader: Reader, job: Job, witnesses: pd.DataFrame) -> Any:
    return job(reader.design(witnesses, None))


def _sum(job: Job, empty_too: bool, blocks: Iterable[Design]) -> Any:
    total = None
    for block in blocks:
        total = added(total, job(block)) if empty_too or len(block.sample) else total
    return total


def _deal(
    reader: Reader, emit: Callable[[Design, Array], Keyed], buckets: int, folder: str | None, blocks: Iterable[Design]
) -> tuple[list[Keyed | Path], ...]:
    dealt: tuple[list[Keyed | Path], ...] = tuple([] for _ in range(buckets))
    for block in filter(lambda block: len(block.sample), blocks):
        parts: list[Keyed] = [[] for _ in range(buckets)]
        for keys, rows in emit(block, cluster_keys(block, reader.study)):
            places = (keys % np.uint64(buckets)).astype(int)
            order = np.argsort(places, kind="stable")
            for part, chosen in zip(
                parts, np.split(order, np.cumsum(np.bincount(places, None, buckets))), strict=False
            ):
                part.append((keys[chosen], rows[chosen]))
        for bucket, part in zip(dealt, parts, strict=True):
            bucket += [_spilt(part, folder) if folder else part] if len(part[0][0]) else []
    return dealt


def _spilt(part: Keyed, folder: str) -> Path:
    with tempfile.NamedTemporaryFile(dir=folder, delete=False) as file:
        pickle.dump(part, file)
    return Path(file.name)


def _gather(gather: Callable[[Keyed], Any], *dealt: list[Keyed | Path]) -> Any:
    """`gather` gets the clusters as codes from 0."""
    parts = [pickle.loads(part.read_bytes()) if isinstance(part, Path) else part for some in dealt for part in some]
    if not parts:
        return None
    joined = [[np.concatenate(side) for side in zip(*alike, strict=True)] for alike in zip(*parts, strict=True)]
    clusters = np.unique(joined[0][0])
    return gather([(np.searchsorted(clusters, keys), rows) for keys, rows in joined])
