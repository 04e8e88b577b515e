"""Least squares."""

from typing import Literal

import numpy as np

from statreport.core.arrays import Array, moments
from statreport.core.losses import Squared
from statreport.core.matrix import Matrix
from statreport.core.objective import Objective
from statreport.core.row_objective import RowObjective
from statreport.data.design import Design
from statreport.data.outcomes import Outcome, Response, as_event
from statreport.data.values import TRUTH, as_number, kind_of, number_or_none
from statreport.errors import StatReportError
from statreport.families.family import Family, Method
from statreport.families.link import MonotoneLink
from statreport.families.solved import Solved
from statreport.families.stored_equation import Equation, with_limits
from statreport.findings.about_estimability import Lack
from statreport.results.capabilities import Capability
from statreport.results.measure import Measure
from statreport.scoring.scorer import Scorer, SquaresScorer
from statreport.study.options import Study

MEASURE = Measure(
    model="linear regression",
    kind="quantity",
    offers=frozenset({Capability.PREDICTIONS, Capability.MEAN_DIFFERENCES}),
    name="difference in mean",
    plural="differences in mean",
    short="difference",
    of_outcome="{measure} {outcome}",
    ratio=False,
    lead="estimate",
    either_way="a lower or a higher mean",
    modelled="mean",
    scale="the outcome's scale",
    standardised_unit="standard deviations of the outcome",
    equation="mean({outcome})",
    inverse="z",
    prediction="mean",
    loss="mean squared error",
    caveat="",
)


class Identity(MonotoneLink):
    bounds = (-np.inf, np.inf)

    def bounded(self, values: Array) -> Array:
        return values

    def density(self, eta: Array) -> Array:
        return np.ones_like(eta)


class Linear(Family):
    name = "linear"
    measure = MEASURE
    link = Identity()
    standardises = "nothing"  # its coefficients are absolute effects already
    reports_intercept = True
    special_options = frozenset({"hc3"})
    accepts = frozenset({"absorbed", "random"})

    def code_outcome(self, response: Response) -> Outcome:
        name = response.name
        named = response.study.event is not None or response.study.baseline is not None
        if len(response.distinct) == 2 and (named or _has_words(response)):
            binary = as_event(response, "A linear model", multiplicative=False)
            return Outcome(name=name, values=binary.values.astype(float), multiplicative=False, event=binary.event)
        if named:
            raise StatReportError(
                f"event and baseline name classes, but {name} is fitted as a quantity. Leave them out, or set family."
            )
        values = np.asarray(as_number(response.values, f"A linear model of {name}"))
        logarithm = response.logarithm
        return Outcome(name=name, values=values, multiplicative=logarithm is not None, logarithm=logarithm)

    def likelihood(self, design: Design, matrix: Matrix, weights: Array) -> Objective:
        values = np.asarray(design.outcomes[0].values, float)
        mean, deviation = moments(values, weights[0])
        unit = deviation + 1e-5 * abs(mean)
        return RowObjective(row_loss=Squared(), matrix=matrix, target=values[None, None], weights=weights, unit=unit)

    def method(self, study: Study, parameters: int) -> Method:
        return "t"

    def log_likelihood(self, fit: Solved) -> float:
        """-(n / 2) (log(2π RSS / n) + 1), the normal one at the variance RSS / n."""
        total = fit.weights.sum()
        return float(-total / 2 * (np.log(2 * np.pi * fit.squares / total) + 1)) if fit.squares > 0 else np.inf

    def prediction_columns(self, equation: Equation, values: Array) -> dict[str, Array]:
        return with_limits("mean", values[:, 0])

    def assumed_spread(self, design: Design) -> Literal["constant"]:
        return "constant"

    def lacks(self, outcome: Outcome) -> list[tuple[Lack, Array]]:
        return []

    def scorer(self, fit: Solved) -> Scorer:
        return SquaresScorer(np.asarray(fit.outcome.values, float), fit.design.encoding.intercept)


def _has_words(response: Response) -> bool:
    """Whether a level is a word other than yes, no, true and false, which count as numbers."""
    if kind_of(response.values) != "category":
        return False
    return None in [TRUTH.get(level.casefold(), number_or_none(level)) for level in response.order]
