"""A Cox model for each cause that ends follow-up, on the predictors of the study's own.

One cause's own likelihood keeps the rows that end otherwise at a tied time at risk for all of its events there, which
biases its coefficients when times are coarse. For risks, they are moved to where ties of all causes are shared out.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from statreport.core.arrays import Array
from statreport.core.efron import Efron
from statreport.core.newton import newton
from statreport.core.partial_likelihood import PartialLikelihood
from statreport.core.separation import solve_to_limit
from statreport.core.solution import Status
from statreport.errors import StatReportError
from statreport.estimates.likelihood.maximum import LikelihoodEstimates
from statreport.estimates.survival.risk_plan import RiskPlan, is_adjusted
from statreport.families.solved import partial_likelihood


@dataclass(frozen=True)
class Cause:
    rows: Array
    """Those whose ending its baseline hazard counts."""
    fit: LikelihoodEstimates | None
    """None where its coefficients are all zero."""
    theta: Array
    beta: Array
    eta: Array

    @classmethod
    def of(cls, plan: RiskPlan, code: int) -> Self:
        rows, main = plan.counted == code, plan.fit
        if code > 1 and not is_adjusted(plan, code):
            return cls(rows, None, np.zeros(main.likelihood.size), np.zeros(main.width), np.zeros(len(rows)))
        fit = _refitted(plan, code) if code > 1 or plan.arms else main
        step = _step_for_ties(plan, code, fit)
        eta = fit.eta[0] + step @ fit.likelihood.matrix.columns
        return cls(rows, fit, fit.values + step, fit.beta[0] + fit.basis.raw(step), eta)

    @cached_property
    def influences(self) -> Array:
        """Each row's influence on the working parameters, (parameters, rows)."""
        assert self.fit
        return self.fit.influence()


def _step_for_ties(plan: RiskPlan, code: int, fit: LikelihoodEstimates) -> Array:
    """Newton's step H⁻¹ Σ w (y - E) x, where E is a row's expected events under the hazard of `hazards.py`."""
    none = np.zeros(fit.likelihood.size)
    if plan.modelled_causes == 1 or fit.shrunk:
        return none
    follow_up, events = plan.within_cells(plan.endings.codes > 0), plan.endings.codes == code
    weights = fit.likelihood.weights
    efron = Efron(follow_up, fit.eta[:1], weights)
    own = follow_up.event_sums(efron.event_weights * events[follow_up.failing])
    if not ((own > 0) & (own < efron.failed)).any():
        return none
    shares = own / np.where(efron.failed > 0, efron.failed, 1)
    expected = efron.accumulate(efron.first[0] * shares, efron.first[1] * shares)
    return np.asarray(fit.inverse @ fit.likelihood.matrix.columns @ ((events - expected) * weights)[0])


def _refitted(plan: RiskPlan, code: int) -> LikelihoodEstimates:
    """Within the plan's cells, under the study's penalty if it has one. An offset is the event's alone."""
    main = plan.fit
    fitted = partial_likelihood(main)
    assert isinstance(main.objective, PartialLikelihood)
    events = plan.endings.codes == code
    follow_up = plan.follow_up if np.array_equal(events, plan.follow_up.events) else plan.within_cells(events)
    offset = fitted.offset if code == 1 else None
    likelihood = replace(fitted, follow_up=follow_up, offset=offset)
    objective = replace(main.objective, follow_up=follow_up, offset=offset)
    solution, limits = solve_to_limit(objective, objective.start(), newton)
    if solution.status[0] != Status.CONVERGED:
        what = "the event within each arm" if code == 1 else "a competing event"
        raise StatReportError(
            f"Risks by a time need a model of {what}, whose fit did not converge. Use fewer predictors, or leave "
            "times out."
        )
    optimum = solution.member(0)
    return replace(
        main, equations=likelihood, objective=objective, solution=optimum, theta=optimum.theta, limit=limits.get(0)
    )
