"""Probit regression. Its coefficients are no ratios, so its effects are told as changes in probability."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from statreport.core.arrays import Array
from statreport.core.integrated.densities import ProbitDensity
from statreport.core.losses import ClassLoss
from statreport.core.matrix import Matrix
from statreport.core.objective import Geometry
from statreport.core.separating_margins import Margins
from statreport.data.outcomes import Outcome, Response, as_event
from statreport.families.categorical import OF_AN_EVENT, BinaryFamily
from statreport.families.link import MonotoneLink
from statreport.results.measure import Measure

MEASURE = Measure(
    model="probit regression",
    kind="binary",
    offers=OF_AN_EVENT,
    name="coefficient",
    plural="coefficients",
    short="coefficient",
    of_outcome="{measure} for {outcome}",
    ratio=False,
    lead="absolute",
    either_way="a lower or a higher probability",
    modelled="probability",
    scale="the probit scale",
    standardised_unit="probits",
    equation="probit(P({outcome} = {event}))",
    inverse="Φ(z), where Φ is the standard normal distribution function",
    prediction="probability",
    loss="deviance",
    caveat="",
)


@dataclass(frozen=True)
class NormalTail(ClassLoss):
    """Minus the log of the normal distribution function at the row's margin."""

    # Along a separating direction Newton's steps shrink as 1 / margin, so only a much shorter one proves anything.
    geometry = Geometry(curvature=1.0, bounded=True, certain_move=0.06)

    def value(self, eta: Array, target: Array) -> Array:
        return -special.log_ndtr(eta * (2 * target - 1))[:, 0]

    def mean(self, eta: Array) -> Array:
        return special.ndtr(eta)

    def derivatives(self, eta: Array, target: Array, weights: Array, second: bool) -> tuple[Array, Array]:
        signs = 2 * target - 1
        margins = eta * signs
        # The density over the distribution function, without underflow in either tail.
        hazards = (2 / np.pi) ** 0.5 / special.erfcx(margins * -(0.5**0.5))
        weighted = hazards * weights[:, None]
        curvature = weighted * np.maximum(hazards + margins, 0) if second else np.zeros(0)
        return -signs * weighted, curvature

    def margins(self, matrix: Matrix, weights: Array, target: Array) -> Margins:
        margins = super().margins(matrix, weights, target)
        margins.saturation = 4.0
        return margins


class NormalQuantile(MonotoneLink):
    bounds = (0.0, 1.0)

    def bounded(self, values: Array) -> Array:
        return special.ndtr(values)

    def density(self, eta: Array) -> Array:
        return np.exp(-(eta**2) / 2) / np.sqrt(2 * np.pi)


class Probit(BinaryFamily):
    name = "probit"
    measure = MEASURE
    link = NormalQuantile()
    standardises = "all"
    loss = NormalTail()
    density = ProbitDensity()
    accepts = frozenset({"trials", "random"})

    def code_outcome(self, response: Response) -> Outcome:
        return as_event(response, "A probit", multiplicative=False)
