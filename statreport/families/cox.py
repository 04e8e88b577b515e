"""Cox regression: hazard ratios from the order of events, and risks by chosen times."""

from dataclasses import replace

import numpy as np

from statreport.core.arrays import Array
from statreport.core.follow_up import FollowUp
from statreport.core.matrix import Matrix
from statreport.core.partial_likelihood import PartialLikelihood
from statreport.data.design import Design
from statreport.data.designs.companions import on_the_calendar
from statreport.data.designs.status import (
    competing_condition,
    has_competing_events,
    has_recurrent_events,
    refuse_several_values,
    with_plain_event,
)
from statreport.data.outcomes import Outcome, Response, as_event
from statreport.data.samples.intervals import split_follow_up
from statreport.data.values import TRUTH, number_or_none, require_level
from statreport.errors import StatReportError
from statreport.families.family import Family
from statreport.families.linear import Identity
from statreport.families.solved import Solved, partial_likelihood
from statreport.families.stored_equation import Equation, NewRows, with_limits
from statreport.families.stored_hazards import risk_columns
from statreport.findings.about_estimability import Lack
from statreport.results.capabilities import Capability
from statreport.results.estimate_records import Group
from statreport.results.measure import Measure
from statreport.scoring.scorer import Scorer, SurvivalScorer
from statreport.study.options import Study

MEASURE = Measure(
    model="Cox proportional hazards regression",
    kind="survival",
    offers=frozenset({Capability.EVENTS, Capability.RISKS, Capability.RISKS_BY_TIME}),
    name="hazard ratio",
    plural="hazard ratios",
    short="HR",
    of_outcome="{measure} for {outcome}",
    ratio=True,
    lead="estimate",
    either_way="a lower or a higher hazard",
    modelled="hazard",
    scale="the log scale",
    standardised_unit="log hazard",
    equation="log(hazard of {outcome} / baseline hazard)",
    inverse="exp(z)",
    prediction="risk",
    loss="partial-likelihood deviance",
    caveat=(
        "A hazard ratio is not a {risk} ratio: it compares the rates of the event among those still free of it, "
        "averaged over follow-up."
    ),
)
CAUSE_SPECIFIC = MEASURE.reworded(
    offers=MEASURE.offers | {Capability.COMPETING_EVENTS},
    name="cause-specific hazard ratio",
    plural="cause-specific hazard ratios",
    modelled="cause-specific hazard",
    equation="log(cause-specific hazard of {outcome} / baseline hazard)",
    caveat=(
        "A cause-specific hazard ratio is not a {risk} ratio: it compares the rates of the event among those still "
        "free of every event. The {risk} also depends on the rate of competing events."
    ),
)


def _of_recurrences(measure: Measure) -> Measure:
    return measure.reworded(
        model="Andersen-Gill regression",
        offers=measure.offers | {Capability.RECURRENT_EVENTS},
        caveat="The hazard ratio compares the rates of all events, first and recurrent. It is not a {risk} ratio.",
    )


class Cox(Family):
    name = "cox"
    measure = MEASURE
    link = Identity()
    standardises = "the exposure, or else all"
    reports_intercept = False
    accepts = frozenset({"times", "strata", "offset"})

    def code_outcome(self, response: Response) -> Outcome:
        name = response.name
        if response.times is None:
            raise StatReportError(
                f"A Cox model needs each row's time of follow-up. Write the outcome as Surv(time, {name}), with the "
                "name of the time's column."
            )
        order = response.order
        if len(order) > 2:
            refuse_several_values(response)
        calendar = on_the_calendar(response.formula.times, response.sample, response.study)
        if calendar and response.study.times:
            raise StatReportError(
                "On the time scale of the calendar, there is no risk by a time since entry. Leave times out; or write "
                "the difference of the two dates in Surv(), in place of the start and the stop."
            )
        if len(order) == 2:
            outcome = as_event(with_plain_event(response), "A Cox model", multiplicative=True)
        else:
            outcome = _uncensored(response)
        return replace(outcome, competing=competing_condition(response), calendar=calendar)

    def variant(self, response: Response) -> Family:
        if has_recurrent_events(response):
            return CauseSpecificAndersenGill() if has_competing_events(response) else AndersenGill()
        return CauseSpecificCox() if has_competing_events(response) else self

    def check_options(self, study: Study) -> None:
        super().check_options(study)
        if study.penalize_intercept:
            raise StatReportError("A Cox model has no intercept to penalise. Leave penalize_intercept out.")
        if study.design == "case-control":
            raise StatReportError(
                'A Cox model needs a cohort, and design is "case-control". For controls matched to each case, write '
                "case ~ x + strata(set); for a case-cohort sample, give sampling weights and leave design out."
            )

    def likelihood(self, design: Design, matrix: Matrix, weights: Array) -> PartialLikelihood:
        [outcome] = design.outcomes
        assert outcome.times is not None
        case_weights = design.sample.weights / design.sample.cases
        strata = None if design.strata is None else design.strata.codes
        unequal = None if (case_weights == 1).all() else case_weights
        follow_up = FollowUp.of(outcome.times, outcome.values, strata, unequal)
        return PartialLikelihood(matrix=matrix, weights=weights, offset=design.offset, follow_up=follow_up)

    def fitted(self, fit: Solved) -> Array:
        """Each row's log hazard ratio against a row at the centre of these rows' columns."""
        return fit.eta - np.average(fit.likelihood.linear_predictor(fit.theta)[0, 0], weights=fit.weights)

    def expected(self, fit: Solved) -> Array:
        """The events in each row's own follow-up, so that its residual is the martingale's."""
        return partial_likelihood(fit).at(fit.theta).expected

    def prediction_columns(self, equation: Equation, values: Array) -> dict[str, Array]:
        with np.errstate(over="ignore"):
            return with_limits("relative_hazard", np.exp(values[:, 0]))

    def predict(self, equation: Equation, rows: NewRows, scale: str) -> dict[str, Array]:
        """Against a row at the centre of the columns, so the constant column and its gauge drop out."""
        against_centre = replace(rows, matrix=rows.matrix * (np.arange(rows.matrix.shape[1]) > 0))
        scores = equation.values(self.link, against_centre, "link")
        if scale == "link":
            return self.score_columns(equation, scores)
        return risk_columns(equation, rows, scores[:, 0]) | self.prediction_columns(equation, scores)

    def describe(self, outcome: Outcome, weights: Array, cases: Array, rows: Array | slice) -> Group:
        assert outcome.times is not None
        events = outcome.values[rows]
        lengths = np.diff(outcome.times[:, rows], axis=0, prepend=0)[-1]
        group = super().describe(outcome, weights, cases, rows)
        group.events = float(cases[rows].astype(float) @ events)
        group.time = float(cases[rows] @ lengths)
        group.rate = float(weights[rows] @ events / (weights[rows] @ lengths)) if group.time else None
        return group

    def lacks(self, outcome: Outcome) -> list[tuple[Lack, Array]]:
        return [(Lack(), outcome.values == 1)]

    def scorer(self, fit: Solved) -> Scorer:
        likelihood = partial_likelihood(fit)
        offset = np.zeros(len(fit.weights)) if likelihood.offset is None else likelihood.offset
        return SurvivalScorer(likelihood.follow_up, offset)


class CauseSpecificCox(Cox):
    """Where other events compete. The fit is the same: they end a row's follow-up, as censoring does."""

    measure = CAUSE_SPECIFIC


class AndersenGill(Cox):
    """Where people stay at risk after an event. The fit is the same."""

    measure = _of_recurrences(MEASURE)


class CauseSpecificAndersenGill(Cox):
    measure = _of_recurrences(CAUSE_SPECIFIC)


def _uncensored(response: Response) -> Outcome:
    """A status that is the same in every row, which serves if it is the event."""
    [level] = response.order
    event = response.study.event
    if event is not None and level != "0":
        require_level(event, [level], response.aliases, "event", response.name)
    elif TRUTH.get(level.casefold(), number_or_none(level)) != 1:
        raise StatReportError(
            f'There are no events: {response.name} is "{level}" in every analysed row. Check the status, and which '
            "rows are left out; or if that value is the event, name it with the option event."
        )
    in_intervals, person = split_follow_up(response.times, response.sample)
    return Outcome(
        name=response.name,
        values=np.ones(len(response.values), np.int8),
        multiplicative=True,
        classes=("censored", level),
        order=("censored", level),
        event=level,
        times=response.times,
        time_name=response.formula.times[-1].name,
        entry_name=response.formula.entry_name,
        in_intervals=in_intervals,
        person=person,
    )
