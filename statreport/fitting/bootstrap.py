"""The bootstrap: blocks of resamples, each refitted as one batch and reduced to its statistics at once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from statreport import limits
from statreport.core.arrays import Array, spans
from statreport.errors import StatReportError
from statreport.estimates.draws import Draws, Refits, State, Statistic
from statreport.estimates.estimates import Estimates
from statreport.fitting.estimators import estimator_of
from statreport.fitting.propensity_score import Reweigher
from statreport.fitting.refitter import Refitter
from statreport.sampling.resampler import Resampler
from statreport.system.workers import Workers

STATISTIC_TILE = 200_000
LEAST_SCORED = 100
BLOCK_SIZES = (1000, 500, 250, 125, 50, 25, 10, 5, 1)


@dataclass(frozen=True)
class Subject:
    """One outcome to resample."""

    refitter: Refitter
    extras: int
    case_weights: Array | None
    """What one case of each row weighs, unless that is 1 throughout."""
    statistics: Sequence[Statistic] = field(default=())
    scores: Sequence[Statistic] = field(default=())
    """Dearer statistics, which the first resamples may be enough for."""
    reweigher: Reweigher | None = None
    """Where each resample has propensity weights of its own."""

    @classmethod
    def of(cls, estimates: Estimates, contrasts: Array, statistics: Sequence[Statistic] = ()) -> "Subject":
        weights = estimates.weights / estimates.design.sample.cases
        refitter = estimator_of(estimates.model).refitter(estimates, contrasts)
        propensity = estimates.model.propensity
        reweigher = Reweigher.of(propensity) if propensity and propensity.estimand else None
        return cls(refitter, estimates.extras, None if (weights == 1).all() else weights, statistics, (), reweigher)

    def __call__(self, counts: Array, share: float, scored: bool = True) -> Draws:
        if self.reweigher:
            weights, failed = self.reweigher(counts, share)
            refits = self.refitter(weights, share)
            refits.values[failed], refits.state[failed] = np.nan, State.FAILED
        else:
            weights = counts if self.case_weights is None else counts * self.case_weights
            refits = self.refitter(weights, share)
        draws = {"values": refits.values, "either": refits.either, "state": refits.state}
        if self.extras:
            draws["extras"] = refits.theta[:, -self.extras :]
        draws |= _reduced(self.statistics, refits, weights)
        return draws | _reduced(self.scores, refits, weights.astype(float)) if scored and self.scores else draws


def _reduced(statistics: Sequence[Statistic], refits: Refits, weights: Array) -> Draws:
    parts = []
    together = max(2, STATISTIC_TILE // (weights.shape[1] * refits.values.shape[1]))
    for members in spans(len(weights), together if statistics else len(weights)):
        some = Refits(*(part[members] for part in refits))
        with np.errstate(all="ignore"):  # a statistic that is undefined in a resample is NaN there
            parts.append(dict(item for statistic in statistics for item in statistic(some, weights[members]).items()))
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


@dataclass(frozen=True)
class _Job:
    subjects: Sequence[Subject]
    resampler: Resampler
    jackknife: bool = False
    scored: float = np.inf
    """Blocks that start before this replicate are scored."""

    def __call__(self, block: range) -> list[Draws]:
        counts = self.resampler.leave_out(block) if self.jackknife else self.resampler.counts(block)
        subjects = [replace(subject, refitter=subject.refitter.of_block(block)) for subject in self.subjects]
        return [subject(counts, self.resampler.share, block.start < self.scored) for subject in subjects]

    @property
    def block_size(self) -> int:
        """As many as keep a block's arrays small, in whole chunks of the resampler."""
        refitter = self.subjects[0].refitter
        vectors, parameters = refitter.shape
        cells = self.resampler.rows * vectors
        most = min(max(50, 800_000 // cells), 10_000_000 // cells, refitter.most_at_once)
        if parameters > 100:
            most = min(most, 25)  # so that progress is shown often
        sizes = [size for size in BLOCK_SIZES if size % self.resampler.chunk == 0]
        return next((size for size in sizes if size <= most), sizes[-1])


def resample(
    subjects: Sequence[Subject],
    resampler: Resampler,
    replicates: int,
    workers: Workers,
    stage: str = "Bootstrap",
    enough: Callable[[Draws], int] | None = None,
) -> list[Draws]:
    """Blocks are always whole, so that a replicate's digits do not depend on how many were asked for.

    From a subject's first draws, `enough` says how many resamples need its scores, whose draws then end there.
    """
    readouts = [subject.refitter.readout for subject in subjects]
    stored = replicates * sum(readout.vectors * len(readout.aliased) for readout in readouts)
    if stored > limits.STORED_DRAWS:
        raise StatReportError(
            f"{replicates:,} resamples of this model are {stored:,} numbers, and the limit is {limits.STORED_DRAWS:,}. "
            "Lower bootstrap."
        )
    job = _Job(subjects, resampler)
    blocks = [range(start, start + job.block_size) for start in range(0, replicates, job.block_size)]
    gathered = _Gathered(len(subjects), replicates)
    first = -(-LEAST_SCORED // job.block_size) if enough and job.block_size <= 2 * LEAST_SCORED else len(blocks)
    gathered.add(job, blocks, slice(first), workers, stage)
    if enough and first < len(blocks):
        job = replace(job, scored=max(map(enough, gathered.draws())))
        gathered.add(job, blocks, slice(first, None), workers, stage)
    return gathered.draws()


def jackknife(subjects: Sequence[Subject], resampler: Resampler, workers: Workers) -> list[Draws]:
    """The fits that leave one unit out, from which BCa takes its acceleration."""
    job = _Job(subjects, replace(resampler, fraction=1.0), jackknife=True)
    count = len(resampler.jackknife_weights)
    blocks = [range(start, min(start + job.block_size, count)) for start in range(0, count, job.block_size)]
    gathered = _Gathered(len(subjects), count)
    gathered.add(job, blocks, slice(None), workers, "Jackknife")
    return gathered.draws()


class _Gathered:
    def __init__(self, subjects: int, count: int) -> None:
        self._arrays: list[Draws] = [{} for _ in range(subjects)]
        self._count = count
        self._filled: dict[str, int] = {}

    def add(self, job: _Job, blocks: list[range], part: slice, workers: Workers, stage: str) -> None:
        if not job.subjects[0].scores:
            workers = workers.sized(job.resampler.rows * job.subjects[0].refitter.shape[1])
        workers = workers.within(part.start or 0, len(blocks))
        for answers, block in zip(workers.map(stage, job, blocks[part]), blocks[part], strict=True):
            for arrays, answer in zip(self._arrays, answers, strict=True):
                for name, values in answer.items():
                    if name not in arrays:
                        arrays[name] = np.empty((self._count, *values.shape[1:]), values.dtype)
                    arrays[name][block.start : block.stop] = values[: self._count - block.start]
                    self._filled[name] = block.stop

    def draws(self) -> list[Draws]:
        return [{name: values[: self._filled[name]] for name, values in arrays.items()} for arrays in self._arrays]
