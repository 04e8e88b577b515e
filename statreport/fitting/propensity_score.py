"""The first stage of a study with a propensity score: a logit of the exposure, and then weights or pairs."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from statreport.core.arrays import Array
from statreport.core.nearest_pairs import nearest_pairs
from statreport.data.design import Design
from statreport.errors import NoOverlapError, StatReportError, counted, listed
from statreport.estimates.draws import State
from statreport.estimates.likelihood.maximum import LikelihoodEstimates
from statreport.estimates.propensity import Propensity, balancing_weights
from statreport.estimates.specification import Specification
from statreport.families.choice import OF_A_PROPENSITY
from statreport.findings.about_estimability import Separation
from statreport.fitting.independent_fit import fit_likelihood
from statreport.fitting.likelihood.refitting import LikelihoodRefitter
from statreport.fitting.likelihood.separation_causes import separation_findings
from statreport.fitting.refitter import Refitter
from statreport.results.data_records import FlowStep
from statreport.study.options import Estimand, Study
from statreport.system.workers import Workers

FEWEST_PAIRS = 5


def _logit(design: Design) -> LikelihoodEstimates:
    """Of the exposure, on the design's score. Any sampling weights count."""
    assert design.score
    model = Specification(replace(design.score, sample=design.sample), OF_A_PROPENSITY, Study(covariance="model"))
    return fit_likelihood(model, Workers(1))[0]


def fit_score(design: Design, estimand: Estimand | None) -> Propensity:
    fit = _logit(design)
    for finding in separation_findings(fit):
        if isinstance(finding, Separation):
            raise NoOverlapError(_without_overlap(finding), _separating(fit.design, finding))
    return Propensity(design=design, logits=fit.eta[0], columns=fit.basis.matrix.columns, estimand=estimand)


def _separating(score: Design, separation: Separation) -> list[str]:
    named = {name for cell in separation.cells for name in cell.cell}
    named.update(separation.pattern.terms if separation.pattern else ())
    factors = {factor for term in score.encoding.terms if term.name in named for factor in term.factors}
    factors.update(factor for name in named & score.predictors.keys() for factor in score.predictors[name].factors)
    return sorted(factors)


def _without_overlap(separation: Separation) -> str:
    cells = [" and ".join(f"{name} = {level}" for name, level in cell.cell.items()) for cell in separation.cells]
    culprits = listed([*cells, *(separation.pattern.terms if separation.pattern else ())])
    if separation.complete:
        return (
            f"The groups of {separation.outcome} do not overlap: in propensity, they are wholly separated by "
            f"{culprits}, so no row has a counterpart in the other group. Remove any variable that follows from the "
            "exposure. If it is a confounder, these data cannot tell its effect from the exposure's."
        )
    return (
        f"In propensity, the groups of {separation.outcome} are separated by {culprits}: some rows have no counterpart "
        "in the other group. Leave those rows out with exclude, merge rare levels with levels, or remove the term."
    )


def weighted(model: Specification) -> Specification:
    """The model on its weighted rows, or as it is if it has no score to fit."""
    design = model.design
    if design.score is None:
        return model
    propensity = fit_score(design, model.study.estimand or "ate")
    sample = replace(design.sample, weights=propensity.weights)
    return replace(model, design=replace(design, sample=sample, score=None), propensity=propensity)


def matched(design: Design, within: str | None) -> Propensity:
    """The pairs, each `within` one level of that predictor if one is named."""
    propensity = fit_score(design, None)
    logits, exposed, lots = propensity.logits, propensity.exposed, _lots(design)
    caliper = max(propensity.caliper, 1e-6)  # a score that tells nothing leaves every row a neighbour
    codes = pd.factorize(design.values(within))[0] if within else np.zeros(len(logits), int)
    groups = (np.flatnonzero(codes == code) for code in range(codes.max() + 1))
    pairs = np.vstack([rows[nearest_pairs(logits[rows], exposed[rows], caliper, lots[rows])] for rows in groups])
    if len(pairs) < FEWEST_PAIRS:
        raise StatReportError(
            f"The groups of {design.exposure} hardly overlap: matching found {counted(len(pairs), 'pair')} with like "
            "propensity scores, which is too few to compare. Remove from propensity any variable that follows from "
            "the exposure."
        )
    return replace(propensity, pairs=pairs[np.argsort(lots[pairs[:, 0]])])


def _lots(design: Design) -> Array:
    """A number for each row that is as good as drawn at random, but follows from its values and not from its place.

    Rows that are alike are numbered first. Otherwise all those with one outcome would be chosen together.
    """
    assert design.score
    outcome_columns = [name for outcome in design.outcomes for name in outcome.columns]
    names = dict.fromkeys([*design.score.encoding.kinds, *design.encoding.kinds, *outcome_columns])
    frame = pd.DataFrame({name: design.sample.values(name) for name in sorted(names)})
    contents = pd.util.hash_pandas_object(frame, index=False)
    for times in () if design.outcomes[0].times is None else design.outcomes[0].times:
        contents = pd.util.hash_pandas_object(pd.DataFrame({"row": contents, "time": times}), index=False)
    numbered = pd.DataFrame({"row": contents, "copy": contents.groupby(contents).cumcount()})
    return np.asarray(pd.util.hash_array(pd.util.hash_pandas_object(numbered, index=False).to_numpy()))


def unmatched_steps(propensity: Propensity) -> list[FlowStep]:
    """The rows of each group that found no match."""
    exposure = propensity.score_design.outcomes[0]
    left = len(propensity.logits)
    steps = []
    for code in (1, 0):
        if removed := int(((exposure.values == code) & (propensity.weights == 0)).sum()):
            left -= removed
            level = exposure.classes[code]
            reason = f"Not matched ({exposure.name}: {level})"
            steps.append(FlowStep(reason=reason, kind="unmatched", removed=removed, left=left))
    return steps


@dataclass(frozen=True, kw_only=True)
class Reweigher:
    """Fits the score again in each of a block of resamples. It holds arrays only, so that it can be sent away."""

    refitter: Refitter
    columns: Array
    exposed: Array
    sampled: Array
    """Any sampling weights."""
    estimand: Estimand
    scale: float

    @classmethod
    def of(cls, propensity: Propensity) -> Self:
        assert propensity.estimand
        fit = _logit(propensity.design)
        return cls(
            refitter=LikelihoodRefitter.of(fit, np.zeros((0, fit.width))),
            columns=fit.basis.matrix.columns,
            exposed=propensity.exposed,
            sampled=fit.weights,
            estimand=propensity.estimand,
            scale=propensity.scale,
        )

    def __call__(self, counts: Array, share: float) -> tuple[Array, Array]:
        """The resamples' weights, and which resamples have none: their score failed, or their groups do not overlap."""
        drawn = counts * self.sampled
        refits = self.refitter(drawn, share)
        weights = drawn * balancing_weights(refits.theta @ self.columns, self.exposed, self.estimand) * self.scale
        smaller = np.minimum(weights @ self.exposed, weights @ ~self.exposed)
        failed = (refits.state == State.FAILED) | ~(smaller > 1e-6)
        weights[failed] = drawn[failed]
        return weights, failed
