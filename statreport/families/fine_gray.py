"""Fine and Gray's regression: a Cox model in whose risk sets those with a competing event remain."""

from dataclasses import replace

from statreport.core.arrays import Array
from statreport.core.matrix import Matrix
from statreport.core.partial_likelihood import PartialLikelihood
from statreport.data.design import Design
from statreport.data.designs.status import has_competing_events
from statreport.data.outcomes import Outcome, Response
from statreport.errors import StatReportError
from statreport.families.censoring_groups import competition_of
from statreport.families.cox import CAUSE_SPECIFIC, Cox
from statreport.families.family import Family
from statreport.results.capabilities import Capability

MEASURE = CAUSE_SPECIFIC.reworded(
    model="Fine-Gray competing-risks regression",
    kind="subdistribution",
    offers=CAUSE_SPECIFIC.offers | {Capability.SUBDISTRIBUTION},
    name="subdistribution hazard ratio",
    plural="subdistribution hazard ratios",
    short="SHR",
    either_way="a lower or a higher subdistribution hazard",
    modelled="subdistribution hazard",
    standardised_unit="log subdistribution hazard",
    equation="log(subdistribution hazard of {outcome} / baseline hazard)",
    loss="weighted partial-likelihood deviance",
    caveat=(
        "A subdistribution hazard ratio is neither a rate ratio nor a {risk} ratio: it shows whether the cumulative "
        "incidence is higher or lower, which may also be through competing events."
    ),
)


class FineGray(Cox):
    name = "fine-gray"
    measure = MEASURE
    needs_robust_errors = True

    def code_outcome(self, response: Response) -> Outcome:
        if response.times is None:
            raise StatReportError(
                "A Fine-Gray model needs each row's time of follow-up, and how it ended. Write the outcome as "
                f"Surv(time, {response.name} == 1), with the name of the time's column and the event's value."
            )
        if len(response.times) == 2:
            raise StatReportError(
                'family = "fine-gray" takes no late entry, and no predictors that change: its weights need everyone '
                'followed from time 0. Write Surv(time, status == 1); or set family = "cox" for cause-specific ratios.'
            )
        outcome = super().code_outcome(response)
        if not has_competing_events(response):
            raise StatReportError(
                f'family = "fine-gray" needs a competing event, and every row without the event ({response.name}) is '
                'censored. Name the rows that had one, as in competing = "status == 2"; or set family = "cox".'
            )
        return outcome

    def variant(self, response: Response) -> Family:
        return self

    def likelihood(self, design: Design, matrix: Matrix, weights: Array) -> PartialLikelihood:
        plain = super().likelihood(design, matrix, weights)
        return replace(plain, follow_up=replace(plain.follow_up, competition=competition_of(design)))
