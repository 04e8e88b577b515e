"""The estimator of every model that calls for no other."""

from collections.abc import Sequence

from statreport.core.arrays import Array
from statreport.estimates.absorbing import crossing_effects
from statreport.estimates.estimates import Estimates
from statreport.estimates.likelihood.maximum import LikelihoodEstimates, likelihood_of
from statreport.estimates.specification import Specification
from statreport.fitting.estimator import Estimator
from statreport.fitting.likelihood.cost import refit_cost
from statreport.fitting.likelihood.problem import pose
from statreport.fitting.likelihood.refitting import LikelihoodRefitter
from statreport.fitting.likelihood.resweeping import Resweeper
from statreport.fitting.likelihood.solving import solve
from statreport.fitting.refitter import Refitter
from statreport.fitting.tuning.cross_validation import tune
from statreport.results.capabilities import Capability
from statreport.system.workers import Workers


class MaximumLikelihood(Estimator):
    """With the study's penalty, if it has one, whose strength may be chosen by cross-validation first."""

    def takes(self, model: Specification) -> bool:
        return True

    def offers(self, model: Specification) -> frozenset[Capability]:
        return super().offers(model) | {Capability.LIKELIHOOD, Capability.DIAGNOSTICS}

    def fit(self, model: Specification, workers: Workers, like: Estimates | None = None) -> Sequence[Estimates]:
        study = model.study
        problem = pose(model, like.basis if like else None)
        tuning = tune(problem, workers) if study.tuned else None
        alpha = study.alpha if isinstance(study.alpha, float) and model.shrunk else None
        if tuning:
            alpha = float(tuning.alphas[tuning.best])
        return [
            LikelihoodEstimates(
                model=model,
                outcome=model.design.outcomes[index],
                basis=problem.basis,
                offers=self.offers(model),
                limit=limit,
                equations=problem.outcome(index),
                theta=objective.anchored(solution.theta),
                objective=objective,
                solution=solution,
                alpha=alpha,
                tuning=tuning,
            )
            for index, (objective, solution, limit) in enumerate(solve(problem, alpha or 0.0))
        ]

    def refitter(self, estimates: Estimates, contrasts: Array) -> Refitter:
        kind = Resweeper if crossing_effects(estimates.design) else LikelihoodRefitter
        return kind.of(likelihood_of(estimates), contrasts)

    def refit_cost(self, estimates: Estimates, troubled: float) -> float:
        return refit_cost(likelihood_of(estimates), troubled)
