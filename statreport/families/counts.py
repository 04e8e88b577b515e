"""What the families whose outcome is a count have in common."""

from abc import abstractmethod
from dataclasses import replace
from functools import cached_property
from typing import Literal

import numpy as np

from statreport.core.arrays import Array
from statreport.core.poisson_loss import expected_counts, saturated_log_likelihoods
from statreport.data.outcomes import Outcome, Response, as_event
from statreport.data.values import as_number, kind_of
from statreport.errors import StatReportError
from statreport.families.dispersion import pearson_of_counts
from statreport.families.family import Family
from statreport.families.link import Link, MonotoneLink
from statreport.families.solved import Solved
from statreport.families.stored_equation import Equation, NewRows, with_limits
from statreport.findings.about_estimability import Lack
from statreport.results.capabilities import Capability
from statreport.results.estimate_records import Group
from statreport.results.measure import Measure
from statreport.scoring.scorer import CountScorer, Scorer
from statreport.study.options import Study

LARGEST_COUNT = 1e12
LARGEST_OFFSET = 50


RATE_RATIO = Measure(
    model="regression of counts",
    kind="count",
    offers=frozenset({Capability.PREDICTIONS, Capability.EVENTS, Capability.COUNTS, Capability.RATES}),
    name="rate ratio",
    plural="rate ratios",
    short="rate ratio",
    of_outcome="{measure} for {outcome}",
    ratio=True,
    lead="estimate",
    either_way="a lower or a higher rate",
    modelled="rate",
    scale="the log scale",
    standardised_unit="log rate",
    equation="log rate({outcome})",
    inverse="exp(z)",
    prediction="rate",
    loss="deviance",
    caveat="",
)
RATIO_OF_MEANS = RATE_RATIO.reworded(
    offers=RATE_RATIO.offers - {Capability.RATES},
    name="ratio of means",
    plural="ratios of means",
    short="ratio of means",
    either_way="a lower or a higher mean",
    modelled="mean",
    standardised_unit="log mean",
    equation="log mean({outcome})",
    prediction="mean",
)


class Log(MonotoneLink):
    bounds = (0.0, np.inf)

    def bounded(self, values: Array) -> Array:
        return expected_counts(values)

    def density(self, eta: Array) -> Array:
        return expected_counts(eta)

    def shares(self, weights: Array, offset: Array | None) -> Array:
        """With an offset, the average is a rate: the expected events over the person-time."""
        if offset is None:
            return super().shares(weights, offset)
        return weights / (weights * np.exp(offset)).sum(axis=-1, keepdims=True)


class CountFamily(Family):
    accepts = frozenset({"offset", "random"})
    reports_intercept = True
    link: Link = Log()
    standardises: Literal["the exposure", "the exposure, or else all"] = "the exposure"

    def __init__(self, rates: bool = False) -> None:
        self.rates = rates

    @property
    @abstractmethod
    def model(self) -> str:
        """As in `Measure`."""

    @cached_property
    def measure(self) -> Measure:
        return (RATE_RATIO if self.rates else RATIO_OF_MEANS).reworded(model=self.model)

    def variant(self, response: Response) -> Family:
        return type(self)(rates=response.offset is not None)

    def stored(self, measure: Measure) -> Family:
        return type(self)(rates=Capability.RATES in measure.offers)

    def code_outcome(self, response: Response) -> Outcome:
        """Under an offset, the outcome's `times` hold each row's person-time."""
        name = response.name
        named = response.study.event is not None or response.study.baseline is not None
        event = None
        if len(response.distinct) == 2 and (named or kind_of(response.values) == "category"):
            binary = as_event(response, "A model of counts", multiplicative=True)
            values = binary.values.astype(float)
            event = binary.event
        elif named:
            raise StatReportError(
                f"event and baseline name classes, but {name} is fitted as a count. Leave them out, or set family."
            )
        else:
            values = _whole_numbers(response)
        return Outcome(
            name=name,
            values=values,
            multiplicative=True,
            event=event,
            times=person_time(response),
            time_name=_time_name(response),
        )

    def check_options(self, study: Study) -> None:
        super().check_options(study)
        refuse_case_control(self, study)

    def pearson_dispersion(self, fit: Solved) -> tuple[float, float]:
        """Where the model's variance is the mean. A family that estimates more than that needs no scaling."""
        return super().pearson_dispersion(fit) if fit.likelihood.extras else pearson_of_counts(fit, 0.0)

    def log_likelihood(self, fit: Solved) -> float:
        return count_log_likelihood(fit)

    def prediction_columns(self, equation: Equation, values: Array) -> dict[str, Array]:
        return with_limits("count", values[:, 0])

    def predict(self, equation: Equation, rows: NewRows, scale: str) -> dict[str, Array]:
        columns = super().predict(equation, rows, scale)
        if not self.rates or scale == "link":
            return columns
        rates = equation.values(self.link, replace(rows, offset=rows.effects), scale)[:, 0]
        return columns | dict(zip(("rate", "rate_lower", "rate_upper"), rates, strict=True))

    def describe(self, outcome: Outcome, weights: Array, cases: Array, rows: Array | slice) -> Group:
        counts = outcome.values[rows]
        group = super().describe(outcome, weights, cases, rows)
        group.events = float(counts @ cases[rows])
        if outcome.times is not None:
            time = outcome.times[0, rows]
            group.time = float(time @ cases[rows])
            group.rate = float(counts @ weights[rows] / (time @ weights[rows]))
        return group

    def lacks(self, outcome: Outcome) -> list[tuple[Lack, Array]]:
        return [(Lack(), outcome.values > 0)]

    def fold_strata(self, outcome: Outcome) -> Array:
        return (outcome.values > 0).astype(int)

    def scorer(self, fit: Solved) -> Scorer:
        """A family's one extra parameter, if it has one, is its dispersion."""
        offset = np.zeros(len(fit.weights)) if fit.design.offset is None else fit.design.offset
        return CountScorer(fit.outcome.values, offset, *fit.likelihood.extra_values(fit.theta)[0].tolist())


def count_log_likelihood(fit: Solved) -> float:
    """A row's loss is measured from the saturated Poisson model, whose log-likelihood is y log y - y - log y!."""
    saturated = saturated_log_likelihoods(fit.outcome.values.astype(float))
    return float((saturated - fit.likelihood.row_losses(fit.eta[None])[0]) @ fit.weights)


def refuse_case_control(family: Family, study: Study) -> None:
    if study.design == "case-control":
        raise StatReportError(
            f"Case-control data cannot give a {family.measure.name}, because the share of cases was set by the design. "
            'Use family = "logit", without an offset.'
        )


def refused_with_zero_part(study: Study) -> list[str]:
    asked = {
        "penalty": study.penalty,
        "step": study.step,
        f'solver = "{study.solver}"': study.solver not in ("auto", "newton"),
        "max_iterations": study.max_iterations,
        'interval = "profile"': study.interval == "profile",
        "validation": study.validation,
    }
    return [option for option, given in asked.items() if given]


def _whole_numbers(response: Response) -> Array:
    name = response.name
    values = np.asarray(as_number(response.values, f"A model of the count {name}"), float)
    response.refuse_rows(
        values < 0, f"The count {name} is negative", "If that is a code for missing, list it in missing_values."
    )
    whole = values.round()
    response.refuse_rows(
        np.abs(values - whole) > 1e-9 * np.maximum(whole, 1),
        f"The count {name} is not a whole number",
        'For a rate, model the events and add offset(log(time)). For a measurement, set family = "linear".',
    )
    response.refuse_rows(
        whole > LARGEST_COUNT,
        f"The count {name} is above a trillion",
        f'Check the values, or model log({name}) with family = "linear".',
    )
    return whole


def person_time(response: Response) -> Array | None:
    if response.offset is None:
        return None
    response.refuse_rows(
        np.abs(response.offset) > LARGEST_OFFSET,
        f"The offset is further than {LARGEST_OFFSET} from zero",
        "An offset is on the log scale: write offset(log(time)), not offset(time).",
    )
    return np.exp(response.offset)[None]


def _time_name(response: Response) -> str | None:
    """What offset(log(years)) is the logarithm of."""
    offsets = response.formula.offsets
    if len(offsets) != 1 or not offsets[0].node.calls("log"):
        return None
    return offsets[0].name.partition("(")[2].removesuffix(")").strip().strip("`")
