"""The likelihood's maximum with the rows taken as independent: most models' whole fit, and the others' first stage."""

from collections.abc import Sequence

from statreport.estimates.estimates import Estimates
from statreport.estimates.likelihood.maximum import LikelihoodEstimates
from statreport.estimates.specification import Specification
from statreport.fitting.estimator import usual_offers
from statreport.fitting.likelihood.problem import pose
from statreport.fitting.likelihood.solving import solve
from statreport.fitting.tuning.cross_validation import tune
from statreport.results.capabilities import Capability
from statreport.system.workers import Workers


def likelihood_offers(model: Specification) -> frozenset[Capability]:
    return usual_offers(model) | {Capability.LIKELIHOOD, Capability.DIAGNOSTICS}


def fit_likelihood(
    model: Specification, workers: Workers, like: Estimates | None = None
) -> Sequence[LikelihoodEstimates]:
    """Of each outcome. With the study's penalty, if it has one, whose strength may be chosen by cross-validation."""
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
            offers=likelihood_offers(model),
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
