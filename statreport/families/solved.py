"""What a family reads of its likelihood at the optimum. `LikelihoodEstimates` defines each member."""

from typing import Protocol

from statreport.core.arrays import Array
from statreport.core.objective import Objective
from statreport.core.partial_likelihood import PartialLikelihood
from statreport.core.separation import Limit
from statreport.data.design import Design
from statreport.data.outcomes import Outcome


class Solved(Protocol):
    @property
    def design(self) -> Design: ...
    @property
    def outcome(self) -> Outcome: ...
    @property
    def likelihood(self) -> Objective: ...
    @property
    def limit(self) -> Limit | None: ...
    @property
    def theta(self) -> Array: ...
    @property
    def eta(self) -> Array: ...
    @property
    def slopes(self) -> Array: ...
    @property
    def weights(self) -> Array: ...
    @property
    def cases(self) -> Array: ...
    @property
    def rank(self) -> int: ...
    @property
    def squares(self) -> float: ...


def partial_likelihood(fit: Solved) -> PartialLikelihood:
    assert isinstance(fit.likelihood, PartialLikelihood)
    return fit.likelihood
