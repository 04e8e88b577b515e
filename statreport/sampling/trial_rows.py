"""Rows of events and failures, whose trials need not be independent."""

from dataclasses import dataclass

import numpy as np

from statreport.core.objective import Objective
from statreport.sampling.clusters import Clusters
from statreport.sampling.jackknife import Jackknife
from statreport.sampling.nesting import Nesting
from statreport.sampling.scheme import Optimum


@dataclass(frozen=True, kw_only=True)
class TrialRows(Clusters):
    """Each row of the data is a cluster of its trials."""

    @property
    def unit(self) -> str:
        return "row"

    def jackknife(self, optimum: Optimum, dispersion: float) -> Jackknife:
        """HC3 over the data's rows."""
        units = self._units(optimum)
        units = units._replace(lone_variances=np.full(len(units.copies), dispersion))
        spare = max(units.copies.sum() - optimum.rank, 1)
        return Jackknife.of(
            units, optimum.row_information, optimum.inverse, factor=1.0, degrees=spare, model_degrees=np.inf
        )

    def nesting(self, equations: Objective) -> Nesting | None:
        return None
