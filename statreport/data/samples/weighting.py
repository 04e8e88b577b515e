"""How the analysed rows were sampled, and how much each counts."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from statreport.core.arrays import Array
from statreport.data.samples.survey_design import SurveyDesign
from statreport.data.samples.trials import Trials


@dataclass(kw_only=True)
class Weighting:
    weights: Array
    """Ones, frequencies, or sampling weights scaled to a mean of one."""
    frequency: bool
    clusters: Array | None = None
    """Each row's cluster, as a code from 0."""
    second_clusters: Array | None = None
    """The same for a second kind of cluster, which crosses the first."""
    survey: SurveyDesign | None = None
    trials: Trials | None = None
    """Under cbind(), where a row of the table is analysed once for its events and once for its failures."""

    def __len__(self) -> int:
        return len(self.weights)

    @property
    def cluster_ways(self) -> list[Array]:
        return [codes for codes in (self.clusters, self.second_clusters) if codes is not None]

    @cached_property
    def cases(self) -> Array:
        """How many cases each row counts as."""
        return self.weights if self.frequency else np.ones(len(self))
