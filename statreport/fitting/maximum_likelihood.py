"""The estimator of every model that calls for no other."""

from collections.abc import Sequence

from statreport.core.arrays import Array
from statreport.estimates.absorbing import refitted_effects
from statreport.estimates.estimates import Estimates
from statreport.estimates.likelihood.maximum import likelihood_of
from statreport.estimates.specification import Specification
from statreport.fitting.estimator import Estimator
from statreport.fitting.independent_fit import fit_likelihood, likelihood_offers
from statreport.fitting.likelihood.cost import refit_cost
from statreport.fitting.likelihood.refitting import LikelihoodRefitter
from statreport.fitting.likelihood.resweeping import CountResweeper, Resweeper
from statreport.fitting.refitter import Refitter
from statreport.results.capabilities import Capability
from statreport.system.workers import Workers


class MaximumLikelihood(Estimator):
    def takes(self, model: Specification) -> bool:
        return True

    def offers(self, model: Specification) -> frozenset[Capability]:
        return likelihood_offers(model)

    def fit(self, model: Specification, workers: Workers, like: Estimates | None = None) -> Sequence[Estimates]:
        return fit_likelihood(model, workers, like)

    def refitter(self, estimates: Estimates, contrasts: Array) -> Refitter:
        kind: type[Resweeper | LikelihoodRefitter] = LikelihoodRefitter
        if refitted_effects(estimates.model):
            kind = CountResweeper if estimates.family.link.curved else Resweeper
        return kind.of(likelihood_of(estimates), contrasts)

    def refit_cost(self, estimates: Estimates, troubled: float) -> float:
        return refit_cost(likelihood_of(estimates), troubled)
