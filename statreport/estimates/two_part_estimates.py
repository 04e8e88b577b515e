"""The estimates of a hurdle or zero-inflated model, at the highest optimum that was found."""

from dataclasses import dataclass
from functools import cached_property

from statreport.core.arrays import Array
from statreport.core.two_part_loss import TwoPartObjective
from statreport.core.two_part_search import LARGEST_PHI, Summit
from statreport.estimates.likelihood.maximum import LikelihoodEstimates


@dataclass(kw_only=True, eq=False)
class TwoPartEstimates(LikelihoodEstimates):
    equations: TwoPartObjective
    summit: Summit

    @cached_property
    def inverse(self) -> Array:
        """Without the gauge's part, since what a part lacks has no error."""
        free = self.equations.free
        return free @ super().inverse @ free

    @property
    def logarithmic_series(self) -> bool:
        """Whether theta ran to 0, taking the count part's intercept to minus infinity."""
        return bool(self.values[-1] == LARGEST_PHI)

    def statuses(self, rows: Array, mixing: Array | None = None) -> Array:
        status = super().statuses(rows, mixing)
        if self.logarithmic_series and mixing is None:
            status[0, rows[:, 0] != 0] = "separated"
        return status
