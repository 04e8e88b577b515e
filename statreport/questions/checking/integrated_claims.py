"""A mixed model of events or counts, as the plain arrays that the cross-check takes."""

from dataclasses import replace

import numpy as np

from statreport.core.arrays import Array
from statreport.crosscheck.claim import Reported
from statreport.crosscheck.integrated_fit import MixedClaim, Neighbours, check_integrated
from statreport.crosscheck.integrated_likelihood import MixedPoint, MixedRows
from statreport.crosscheck.verdict import Verdict
from statreport.estimates.estimates import Intervals
from statreport.estimates.integrated_estimates import GeneralisedMixedEstimates
from statreport.questions.checking.claims import kept_columns

DISTANCE = 0.01
"""To a neighbouring point: in standard errors, or on the link's scale if that is less."""


def _reach(fit: GeneralisedMixedEstimates, direction: Array) -> float:
    """How far a step moves the variances, or the rows that inform it: √(Σ w d⁴ / Σ w d²) for their moves d.

    Rows that are all but certain may move much further. A step short enough for them would measure only rounding.
    """
    moves = direction[: len(fit.informed)] @ fit.basis.matrix.columns
    information = fit.responses.weights * fit.conditional_moments[2] * moves**2
    of_rows = np.sqrt(information @ moves**2 / max(information.sum(), 1e-300))
    return float(max(of_rows, *np.abs(direction[len(fit.informed) :])))


def integrated_verdict(fit: GeneralisedMixedEstimates, known: Intervals) -> tuple[Reported, Verdict]:
    kept, structure, effects = kept_columns(fit), fit.structure, fit.random_effects
    stated = np.where(np.isnan(known.estimate[0, kept]), fit.beta[0, kept], known.estimate[0, kept])
    centre = MixedPoint(stated, effects.covariances, effects.dispersion or 0.0)

    def moved(step: Array) -> MixedPoint:
        """What is reported, changed as the step changes it."""
        beta, entries, phi = fit.responses.split(step)
        before, after = (structure.covariances(structure.factor(fit.entries + move)) for move in (0, entries))
        return MixedPoint(
            stated + fit.basis.raw(beta)[kept],
            [part + new - old for part, new, old in zip(centre.covariances, after, before, strict=True)],
            centre.dispersion + float(phi * (2 * fit.phi + phi)),
        )

    extras = np.eye(len(fit.values))[-fit.extras :][fit.values[-fit.extras :] != 0]
    neighbours = []
    for functional in (*fit.functionals(np.eye(fit.width)[kept]), *extras):
        direction = fit.covariance @ functional / fit.errors_of(functional)
        distance = DISTANCE / max(1.0, _reach(fit, direction))
        neighbours.append(
            Neighbours(distance=distance, below=moved(-distance * direction), above=moved(distance * direction))
        )
    rows = MixedRows(
        family=fit.family.name,
        columns=fit.design.matrix()[kept].T,
        outcome=fit.outcome.values.astype(float),
        weights=fit.weights,
        offset=np.zeros(len(fit.weights)) if fit.design.offset is None else fit.design.offset,
        terms=[(term.codes, term.columns) for term in fit.design.random],
        by_laplace=effects.method == "Laplace",
    )
    claim = MixedClaim(
        rows=rows,
        estimates=centre,
        std_errors=known.std_error[0, kept],
        log_likelihood=effects.log_likelihood,
        neighbours=neighbours,
        crossed_effects=0 if structure.nested else sum(tier.levels * len(tier.columns) for tier in structure.tiers[1:]),
    )
    return replace(Reported.only(stated), std_errors=claim.std_errors), check_integrated(claim)
