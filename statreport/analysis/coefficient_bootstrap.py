"""The bootstrap of a model's coefficients, as a program gets it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from statreport.analysis.resampling_troubles import count_troubled
from statreport.core.arrays import Array
from statreport.data.samples.sample import Sample
from statreport.errors import StatReportError
from statreport.estimates.draws import Draws, IntervalRule
from statreport.estimates.estimates import Estimates
from statreport.estimates.propagation import widening
from statreport.fitting.bootstrap import Subject, jackknife, resample
from statreport.sampling.resampler import Resampler
from statreport.study.options import DEFAULT_REPLICATES, Study
from statreport.system.workers import Workers


@dataclass(frozen=True, repr=False)
class Bootstrap:
    """Made by `Model.bootstrap`."""

    draws: Array
    """(replicates, coefficients), as in `Model.coefficients`: infinite where they diverge, NaN where missing."""
    intervals: pd.DataFrame
    """Each coefficient's limits, and their Monte Carlo errors."""
    separated: int
    """Resamples that were separated."""
    lacking: int
    """Resamples without some level or class."""
    failed: int
    """Resamples that did not converge."""
    _resampler: Resampler = field(compare=False)
    _sample: Sample = field(compare=False)

    def counts(self, replicate: int) -> Array:
        """How often each analysed row is in a resample; in a survey, the factor on its weight.

        Under cbind() it has two columns: the events and the failures that each analysed row has in the resample.

        Args:
            replicate: The resample's row in `draws`, numbered from 0.
        """
        if not 0 <= replicate < len(self.draws):
            raise StatReportError(f"There is no replicate {replicate}. They run from 0 to {len(self.draws) - 1}.")
        counts = self._resampler.replicate(replicate)
        trials = self._sample.trials
        if trials is None:
            return counts
        rows = np.unique(self._sample.row_numbers, return_inverse=True)[1]
        drawn = np.zeros((self._sample.table_rows, 2), counts.dtype)
        drawn[rows, np.where(trials.is_event, 0, 1)] = counts
        return drawn

    def __repr__(self) -> str:
        troubles = f"{self.separated:,} separated, {self.lacking:,} lacking a level or class, {self.failed:,} failed"
        return f"{len(self.draws):,} resamples ({troubles})\n{self.intervals.to_string(index=False)}"


def bootstrap_coefficients(
    outcomes: Sequence[Estimates], table: pd.DataFrame, study: Study, workers: Workers
) -> Bootstrap:
    """`table` names the coefficients, and has their estimates."""
    width = outcomes[0].width
    resampler = Resampler(outcomes[0].model.sampling, study.seed, study.bootstrap_fraction)
    subjects = [Subject.of(estimates, np.zeros((0, width))) for estimates in outcomes]
    draws = resample(subjects, resampler, study.bootstrap or DEFAULT_REPLICATES, workers)
    shown = outcomes[0].reported
    left_out = None
    if study.bootstrap_method == "bca":
        left_out = _joined(jackknife(subjects, resampler, workers), "values", shown)
    beyond = [np.tile(estimates.beyond_resamples(np.eye(width)[shown]), estimates.vectors) for estimates in outcomes]
    centres = np.where(np.concatenate(beyond), np.nan, table["estimate"])
    values = _joined(draws, "values", shown)
    rule = IntervalRule.of(study, resampler)
    factors = []
    for estimates in outcomes:
        factor = widening(estimates, estimates.functionals(np.eye(width)[shown])) if estimates.correction else None
        factors.append(np.full(estimates.vectors * len(shown), rule.widening) if factor is None else factor)
    limits = rule.limits(values, centres, _joined(draws, "either", shown), left_out, np.concatenate(factors))
    separated, lacking, failed = count_troubled(draws)
    intervals = table.assign(**limits._asdict())
    return Bootstrap(values, intervals, separated, lacking, failed, resampler, outcomes[0].design.sample)


def _joined(draws: Sequence[Draws], name: str, columns: range) -> Array:
    return np.hstack([part[name][..., columns.start :].reshape(len(part[name]), -1) for part in draws])
