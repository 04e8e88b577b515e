"""Logistic regression."""

from scipy import special

from statreport import limits
from statreport.core.arrays import Array
from statreport.core.integrated.densities import LogitDensity
from statreport.core.losses import Logistic
from statreport.data.outcomes import Outcome, Response, as_event
from statreport.families.categorical import OF_AN_EVENT, BinaryFamily
from statreport.families.family import Method
from statreport.families.link import MonotoneLink
from statreport.results.capabilities import Capability
from statreport.results.measure import Measure
from statreport.study.options import Study

ODDS_RATIO = Measure(
    model="logistic regression",
    kind="binary",
    offers=OF_AN_EVENT | {Capability.LOGISTIC_CURVE},
    name="odds ratio",
    plural="odds ratios",
    short="OR",
    of_outcome="{measure} for {outcome}",
    ratio=True,
    lead="estimate",
    either_way="lower or higher odds",
    modelled="odds",
    scale="the log scale",
    standardised_unit="log odds",
    equation="log odds({outcome} = {event})",
    inverse="1 / (1 + exp(−z))",
    prediction="probability",
    loss="deviance",
    caveat=(
        "An odds ratio is not a {risk} ratio: it tends to lie further from 1, especially if the outcome is common."
    ),
)


class LogOdds(MonotoneLink):
    bounds = (0.0, 1.0)

    def mean(self, eta: Array) -> Array:
        return Logistic().mean(eta)

    def bounded(self, values: Array) -> Array:
        return special.expit(values)

    def density(self, eta: Array) -> Array:
        return special.expit(eta) * special.expit(-eta)


class Logit(BinaryFamily):
    name = "logit"
    measure = ODDS_RATIO
    link = LogOdds()
    standardises = "the exposure"
    loss = Logistic()
    density = LogitDensity()
    accepts = frozenset({"trials", "random"})
    special_options = frozenset({"firth", "hc3"})
    finite_penalty = "firth"

    def code_outcome(self, response: Response) -> Outcome:
        return as_event(response, "A logit", multiplicative=True)

    def method(self, study: Study, parameters: int) -> Method:
        return study.interval or ("profile" if parameters <= limits.DEFAULT_PROFILE_COEFFICIENTS else "wald")
