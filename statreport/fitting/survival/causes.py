"""A Cox model for each cause that ends follow-up, on the predictors of the study's own."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from statreport.core.arrays import Array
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
        return cls(rows, fit, fit.values, fit.beta[0], fit.eta[0])

    @cached_property
    def influences(self) -> Array:
        """Each row's influence on the working parameters, (parameters, rows)."""
        assert self.fit
        return self.fit.influence()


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
