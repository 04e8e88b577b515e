"""One of the study's models, as the start of its record."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from statreport.analysis.shared_resamples import bootstrap_summary
from statreport.estimates.likelihood.maximum import LikelihoodEstimates, likelihood_of
from statreport.estimates.prediction import Predictions
from statreport.fitting.likelihood.solving import solver_name
from statreport.questions.analyses import Analysed
from statreport.results.capabilities import Capability
from statreport.results.check_records import Convergence
from statreport.results.description import Absorbed, FittedModel, ModelDescription

MOST_STEPS = 120


def describe(name: str, main: Analysed, common: FittedModel) -> ModelDescription:
    model = main.analysis.model
    design, study = model.design, model.study
    fits = [likelihood_of(estimates) for estimates in main.outcomes if Capability.LIKELIHOOD in estimates.offers]
    events = {outcome.event for outcome in design.outcomes if outcome.classes}
    splines = [factor for factor in design.encoding.factors.values() if factor.node.calls("rcs", "ns", "cr")]
    absorbed = [
        Absorbed(
            columns=list(effect.columns),
            levels=effect.levels,
            nested=effect.in_clusters(design.sample),
            years=list(effect.years),
        )
        for effect in design.absorbed
    ]
    cluster_test: Literal["score", "wald"] = "wald" if study.joint_test == "wald" else "score"
    return ModelDescription(
        **vars(common),
        name=name,
        event=events.pop() if len(events) == 1 else None,
        intercept=design.encoding.intercept,
        knots={factor.name: design.encoding.state[str(factor.node)] for factor in splines},
        offsets=[offset.name for offset in design.encoding.offsets],
        strata=[factor.name for factor in design.encoding.strata],
        absorbed=absorbed,
        l1_ratio=study.l1_share,
        standardize=study.standardize,
        penalize_intercept=study.penalize_intercept,
        cluster_test=cluster_test if study.cluster and model.robust and not (model.shrunk or study.strata) else None,
        solver=solver_name(study) if fits else None,
        iterations=max((int(fit.solution.iterations[0]) for fit in fits), default=None),
        convergence=_convergence(fits) if fits else None,
        bootstrap=bootstrap_summary(main.outcomes),
        stored=Predictions.of(main.outcomes).to_record(),
    )


def _convergence(fits: Sequence[LikelihoodEstimates]) -> Convergence:
    history = fits[0].solution.history
    steps = []
    if history:
        steps = (np.unique(np.geomspace(1, len(history), MOST_STEPS).round().astype(int)) - 1).tolist()
    residual = max(float(fit.solution.residual[0]) for fit in fits)
    return Convergence(residual=residual, steps=steps, objective=[history[step] for step in steps])
