"""What an estimator must decide. It may have several stages, or no likelihood."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from statreport.core.arrays import Array
from statreport.estimates.estimates import Estimates
from statreport.estimates.specification import Specification
from statreport.fitting.refitter import Refitter
from statreport.results.capabilities import Capability
from statreport.results.measure import Measure
from statreport.system.workers import Workers


def usual_offers(model: Specification) -> frozenset[Capability]:
    offered = model.family.measure.offers | {Capability.SUBMODELS}
    by_time = Capability.RISKS_BY_TIME in offered and model.study.times
    # Under a curved link an average depends on the absorbed effects, which have no errors.
    unknown = model.study.design == "case-control" or (model.design.absorbed and model.family.link.curved)
    if (by_time or Capability.PREDICTIONS in offered) and not unknown:
        offered |= {Capability.AVERAGES}
    return offered if model.shrunk else offered | {Capability.STANDARD_ERRORS}


class Estimator(ABC):
    takes_correlation = False
    """Whether it heeds the option correlation, which is otherwise refused."""

    @abstractmethod
    def takes(self, model: Specification) -> bool:
        """Whether the model's formula or options call for it."""

    @abstractmethod
    def fit(self, model: Specification, workers: Workers, like: Estimates | None = None) -> Sequence[Estimates]:
        """Of each outcome. A further imputed set is fitted `like` the first, in its coordinates, to be pooled."""

    @abstractmethod
    def refitter(self, estimates: Estimates, contrasts: Array) -> Refitter:
        """What does every stage again, under other weights of the rows."""

    def check(self, model: Specification) -> None:  # noqa: B027 (most take whatever the family does)
        """Refuses, by name, the families and options that it does not offer. Nothing has been fitted yet."""

    def offers(self, model: Specification) -> frozenset[Capability]:
        """Known before any fitting, so that a question which needs more can be refused at once."""
        return usual_offers(model)

    def measure(self, model: Specification) -> Measure:
        """The words that a report has for the model."""
        return model.family.measure

    def refit_cost(self, estimates: Estimates, troubled: float) -> float:
        """Of one resample, which has this chance of lacking a cell: roughly in nanoseconds of one core."""
        return len(estimates.weights) * (10 + 0.1 * estimates.parameters**2) + estimates.parameters**3
