"""Poisson regression: of rates, of means, and for an outcome with two values, of risks."""

from functools import cached_property
from typing import Literal

import numpy as np

from statreport.core.arrays import Array
from statreport.core.integrated.densities import PoissonDensity
from statreport.core.matrix import Matrix
from statreport.core.objective import Objective
from statreport.core.poisson_loss import PoissonLoss, PoissonObjective, residual_unit
from statreport.data.design import Design
from statreport.data.outcomes import Outcome, Response, as_event
from statreport.data.values import kind_of
from statreport.errors import StatReportError
from statreport.families.categorical import OF_AN_EVENT, BinaryFamily
from statreport.families.counts import (
    RATE_RATIO,
    RATIO_OF_MEANS,
    CountFamily,
    Log,
    count_log_likelihood,
    person_time,
    refuse_case_control,
)
from statreport.families.family import Family, Method
from statreport.families.solved import Solved
from statreport.families.stored_equation import Equation, with_limits
from statreport.findings.about_estimability import Lack
from statreport.results.capabilities import Capability
from statreport.results.estimate_records import Group
from statreport.results.measure import Measure
from statreport.scoring.scorer import RiskScorer, Scorer
from statreport.study.options import Study

RISK_RATIO = RATE_RATIO.reworded(
    model="modified Poisson regression",
    kind="binary",
    offers=OF_AN_EVENT | {Capability.RISK_RATIOS},
    name="risk ratio",
    plural="risk ratios",
    short="RR",
    either_way="a lower or a higher risk",
    modelled="risk",
    standardised_unit="log risk",
    equation="log P({outcome} = {event})",
    prediction="probability",
    loss="Poisson deviance",
)


def _likelihood(design: Design, matrix: Matrix, weights: Array) -> Objective:
    counts = np.asarray(design.outcomes[0].values, float)
    mean = float(np.average(counts, weights=weights[0]))
    return PoissonObjective(
        row_loss=PoissonLoss(mean),
        matrix=matrix,
        target=counts[None, None],
        weights=weights,
        offset=design.offset,
        unit=residual_unit(mean),
    )


class Poisson(CountFamily):
    name = "poisson"
    model = "Poisson regression"
    density = PoissonDensity()
    special_options = frozenset({"hc3"})
    accepts = CountFamily.accepts | {"absorbed"}

    def variant(self, response: Response) -> Family:
        if response.formula.absorbed:
            if kind_of(response.values) == "number" and (np.round(np.asarray(response.values), 9) % 1 > 0).any():
                return PseudoPoisson()
        elif response.offset is None and len(response.distinct) == 2:
            return ModifiedPoisson()
        return super().variant(response)

    def stored(self, measure: Measure) -> Family:
        if Capability.EVENTS not in measure.offers:
            return PseudoPoisson()
        return ModifiedPoisson() if Capability.RISK_RATIOS in measure.offers else super().stored(measure)

    def likelihood(self, design: Design, matrix: Matrix, weights: Array) -> Objective:
        return _likelihood(design, matrix, weights)

    def assumed_spread(self, design: Design) -> Literal["counts"]:
        return "counts"


class PseudoPoisson(Poisson):
    """For amounts, such as trade. The Poisson score equations need only the mean to be right."""

    model = "Poisson pseudo-maximum-likelihood regression"
    needs_robust_errors = True

    @cached_property
    def measure(self) -> Measure:
        return RATIO_OF_MEANS.reworded(model=self.model, offers=frozenset({Capability.PREDICTIONS}))

    def code_outcome(self, response: Response) -> Outcome:
        values = np.asarray(response.values, float)
        remedy = 'If that is a code for missing, list it in missing_values; otherwise set family = "linear".'
        response.refuse_rows(values < 0, f"The amount {response.name} is negative", remedy)
        if response.study.event is not None or response.study.baseline is not None:
            raise StatReportError(f"event and baseline name classes, but {response.name} is an amount. Leave them out.")
        person_time(response)
        return Outcome(name=response.name, values=values, multiplicative=True)

    def describe(self, outcome: Outcome, weights: Array, cases: Array, rows: Array | slice) -> Group:
        return Family.describe(self, outcome, weights, cases, rows)

    def prediction_columns(self, equation: Equation, values: Array) -> dict[str, Array]:
        return with_limits("mean", values[:, 0])


class ModifiedPoisson(BinaryFamily):
    """Zou's method: the Poisson score equations estimate risk ratios, and robust errors mend the variance."""

    name = "poisson"
    measure = RISK_RATIO
    link = Log()
    standardises = "the exposure"
    loss = PoissonLoss(1.0)
    special_options = frozenset({"hc3"})
    needs_robust_errors = True

    def code_outcome(self, response: Response) -> Outcome:
        return as_event(response, "A modified Poisson model", multiplicative=True)

    def check_options(self, study: Study) -> None:
        super().check_options(study)
        refuse_case_control(self, study)

    def likelihood(self, design: Design, matrix: Matrix, weights: Array) -> Objective:
        return _likelihood(design, matrix, weights)

    def method(self, study: Study, parameters: int) -> Method:
        return "wald"

    def log_likelihood(self, fit: Solved) -> float:
        return count_log_likelihood(fit)

    def lacks(self, outcome: Outcome) -> list[tuple[Lack, Array]]:
        return [(Lack(), outcome.values == 1)]

    def scorer(self, fit: Solved) -> Scorer:
        return RiskScorer(fit.outcome.values.astype(float), np.zeros(len(fit.weights)))
