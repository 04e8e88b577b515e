"""A model's metrics, its ROC and calibration curves, and the choice of its penalty."""

from collections.abc import Sequence

import numpy as np

from statreport.estimates.likelihood.maximum import LikelihoodEstimates, likelihood_of
from statreport.estimates.likelihood.tuned import INNER_FOLDS
from statreport.questions.performance.fit_plots import classification_curves
from statreport.questions.performance.metrics import metrics_of
from statreport.questions.question import Inquiry, Question
from statreport.questions.reported_values import standardisers
from statreport.results.capabilities import Capability
from statreport.results.description import FittedModel
from statreport.results.model_records import PerformanceRecord
from statreport.results.performance_records import CoefficientPath, Tuning

MOST_PATHS = 30


class PerformanceQuestion(Question):
    record = PerformanceRecord
    section = "performance"
    needs = frozenset({Capability.LIKELIHOOD})

    def answer(self, inquiry: Inquiry) -> PerformanceRecord:
        fits = list(map(likelihood_of, inquiry.outcomes))
        held_out = inquiry.held_out() if fits[0].tuning else [None] * len(fits)
        summaries = inquiry.record(FittedModel).outcomes
        for estimates, summary, unseen in zip(inquiry.outcomes, summaries, held_out, strict=True):
            summary.metrics = metrics_of(estimates, unseen) | summary.metrics
        record = PerformanceRecord(metrics=summaries[0].metrics if len(fits) == 1 else {}, tuning=_tuning(fits))
        if Capability.CLASSIFICATION in fits[0].offers:
            record.classification = classification_curves(fits[0], held_out[0])
        return record


def _tuning(fits: Sequence[LikelihoodEstimates]) -> Tuning | None:
    first = fits[0]
    curve = first.tuning
    if curve is None:
        return None
    factors = np.array([standardisers(fit) for fit in fits for _ in fit.names])
    paths = first.basis.raw(curve.path) * factors
    equations = [name for fit in fits for name in fit.names]
    names = first.design.encoding.names
    sizes = np.nan_to_num(np.abs(paths[curve.best]) + 1e-6 * np.abs(paths[-1]), nan=-1)
    largest = [divmod(int(place), len(names)) for place in np.argsort(-sizes, axis=None, kind="stable")[:MOST_PATHS]]
    return Tuning(
        folds=first.study.folds,
        inner_folds=INNER_FOLDS,
        alphas=curve.alphas.tolist(),
        loss=curve.loss.tolist(),
        error=curve.error.tolist(),
        alpha_one_se=curve.alphas[curve.cautious],
        measure=first.family.measure.loss,
        paths=[
            CoefficientPath(
                outcome=equations[k], term=names[j][0], level=names[j][1], standardized=paths[:, k, j].tolist()
            )
            for k, j in largest
            if sizes[k, j] >= 0
        ],
    )
