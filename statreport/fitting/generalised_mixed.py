"""Mixed models of events and counts, by maximum likelihood with the random effects integrated out."""

from collections.abc import Sequence

import numpy as np

from statreport.core.arrays import Array
from statreport.core.integrated.fit import failures, fit_marginal
from statreport.core.integrated.infinite_part import finite_part, resized
from statreport.core.integrated.marginal import Responses
from statreport.core.mixed.structure import RandomStructure
from statreport.errors import StatReportError, listed
from statreport.estimates.estimates import Estimates
from statreport.estimates.integrated_estimates import GeneralisedMixedEstimates, unexplained_slopes
from statreport.estimates.likelihood.maximum import LikelihoodEstimates
from statreport.estimates.specification import Specification
from statreport.fitting.generalised_refitting import GeneralisedMixedRefitter
from statreport.fitting.independent_fit import fit_likelihood
from statreport.fitting.mixed_estimator import MixedEstimator, structure_of
from statreport.fitting.refitter import Readout, Refitter
from statreport.results.capabilities import Capability
from statreport.results.measure import Measure
from statreport.system.workers import Workers

DOUBTFUL_SPREAD = 10.0


def _responses(unmixed: LikelihoodEstimates) -> Responses:
    density, offset = unmixed.family.density, unmixed.design.offset
    assert density
    return Responses(
        density=density,
        columns=unmixed.basis.matrix.columns,
        outcome=unmixed.outcome.values.astype(float),
        weights=np.asarray(unmixed.weights, float),
        offset=np.zeros(len(unmixed.weights)) if offset is None else offset,
    )


class GeneralisedMixedModel(MixedEstimator):
    def takes(self, model: Specification) -> bool:
        return bool(model.design.random) and model.family.density is not None

    def offers(self, model: Specification) -> frozenset[Capability]:
        """A predictor that is set must move the random columns too, which it does through the fixed ones."""
        offered = super().offers(model)
        fixed = {name for factor in model.design.encoding.factors.values() for name in factor.node.names()}
        unmoved = any(names & fixed for _, names in unexplained_slopes(model.design))
        return offered - {Capability.AVERAGES} if unmoved else offered

    def measure(self, model: Specification) -> Measure:
        measure = model.family.measure
        return measure.reworded(model=f"mixed-effects {measure.model}")

    def fit(self, model: Specification, workers: Workers, like: Estimates | None = None) -> Sequence[Estimates]:
        structure = structure_of(model.design)
        return [self._with_random_terms(unmixed, structure) for unmixed in fit_likelihood(model, workers, like)]

    def _with_random_terms(self, unmixed: LikelihoodEstimates, structure: RandomStructure) -> Estimates:
        responses, informed = finite_part(_responses(unmixed), unmixed.limit)
        _require_variation(unmixed, responses)
        found, nodes = fit_marginal(responses, structure, unmixed.values[: len(informed)] @ informed)
        if failures(found, responses)[0]:
            raise _no_optimum(unmixed, np.abs(responses.split(found.theta)[1]).max() > DOUBTFUL_SPREAD)
        size = len(informed) + structure.size + responses.density.extras
        fit = GeneralisedMixedEstimates(
            model=unmixed.model,
            outcome=unmixed.outcome,
            basis=unmixed.basis,
            offers=self.offers(unmixed.model),
            limit=unmixed.limit and resized(unmixed.limit, len(informed), size),
            unmixed=unmixed,
            structure=structure,
            responses=responses,
            informed=informed,
            optimum=found,
            nodes=nodes,
        )
        # Neither approximation follows the likelihood that far, and so each has a false optimum on the way.
        if fit.outcome.classes and np.abs(fit.entries).max() > DOUBTFUL_SPREAD and _tells_every_outcome(fit):
            raise _no_optimum(unmixed, runaway=True)
        return fit

    def refitter(self, estimates: Estimates, contrasts: Array) -> Refitter:
        assert isinstance(estimates, GeneralisedMixedEstimates)
        return GeneralisedMixedRefitter(
            readout=Readout.of(estimates, contrasts),
            seed=estimates.study.seed,
            responses=_responses(estimates.unmixed),
            structure=estimates.structure,
            theta=estimates.values,
            hessian=estimates.information,
            nodes=estimates.nodes,
        )

    def refit_cost(self, estimates: Estimates, troubled: float) -> float:
        assert isinstance(estimates, GeneralisedMixedEstimates)
        rows, size = len(estimates.weights), estimates.parameters
        if not estimates.nodes:
            return (20 + 4 * size) * (4e6 + 2000 * rows)
        dear = 4 if estimates.responses.density.extras else 1
        return dear * rows * estimates.nodes * (500 + 30 * size) + 1500 * rows + troubled * 3e7


def _require_variation(unmixed: LikelihoodEstimates, responses: Responses) -> None:
    """Without it the likelihood has no maximum."""
    name = unmixed.outcome.name
    if not len(responses.columns):
        raise StatReportError(
            f"The predictors separate {name} completely: they tell every row's outcome, so the estimates are infinite "
            "and nothing is left for the random terms to explain. Remove the predictor that gives the outcome away."
        )
    for term in unmixed.design.random if unmixed.outcome.classes else ():
        events, cases = (np.bincount(term.codes, responses.weights * part) for part in (responses.outcome, 1))
        if "Intercept" in term.names and not ((events > 0) & (events < cases)).any():
            raise StatReportError(
                f"{name} never varies within a group of {term.group}, so the variance between groups is infinite. "
                "Analyse one row for each group, or remove the random term and set cluster."
            )


def _tells_every_outcome(fit: GeneralisedMixedEstimates) -> bool:
    return bool(((fit.conditional_eta > 0) == (fit.outcome.values == 1))[fit.responses.weights > 0].all())


def _no_optimum(unmixed: LikelihoodEstimates, runaway: bool) -> StatReportError:
    name, groups = unmixed.outcome.name, listed(list(dict.fromkeys(term.group for term in unmixed.design.random)))
    if runaway:
        return StatReportError(
            f"Within the groups of {groups}, the predictors separate {name}: with an effect for each group they tell "
            "almost every outcome, so the variance between groups and the coefficients grow without end. Use fewer "
            "predictors or random terms, or remove the random terms and set cluster."
        )
    return StatReportError(
        f"The mixed model of {name} did not converge, so nothing can be inferred from it. Try fewer random terms."
    )
