"""What is particular to times to an event."""

from collections.abc import Sequence

from statreport.errors import counted, listed, quoted
from statreport.findings.finding import AlwaysNote, AlwaysWarning, Finding, Labels, harmed
from statreport.findings.remedies import in_formula, setting
from statreport.results.record import Value
from statreport.study.spellings import level_text


def _time(value: float) -> str:
    return f"{value:,.6g}" if value < 1e6 else f"{value:,.0f}"


class NonProportionalHazards(AlwaysWarning):
    code = "non-proportional-hazards"
    terms: Sequence[str] = harmed()
    """Empty where only the test of all together is clear."""
    subdistribution: bool = False

    def message(self, labels: Labels) -> str:
        if not self.terms:
            subject = "Taken together, the hazard ratios changed over follow-up, so each is"
        elif len(self.terms) == 1:
            subject = f"The hazard ratio for {labels.variables(self.terms)} changed over follow-up, so it is"
        else:
            subject = f"The hazard ratios for {labels.variables(self.terms)} changed over follow-up, so each is"
        remedy = (
            "If a term is the study's exposure, it gets ratios by period and restricted means, whose times you can "
            "choose with periods and times."
        )
        if self.subdistribution:
            subject = subject.replace("hazard ratio", "subdistribution hazard ratio")
        model = labels.model
        if self.terms and set(self.terms) <= model.categories & model.adjusting:
            term = in_formula(self.terms[0])
            remedy = f"To adjust without assuming proportional hazards, write strata({term}) in place of {term}."
        return f"{subject} an average over this study's period. {remedy}"


class OutsideFollowUp(AlwaysWarning):
    code = "beyond-follow-up"
    times: Sequence[float]
    first: float
    last: float

    def message(self, labels: Labels) -> str:
        return (
            f"No {labels.words.risk} is given by time {listed(map(_time, self.times), last='or')}, since follow-up ran "
            f"only from {_time(self.first)} to {_time(self.last)}. Set times to values in that range, in the data's "
            "own unit."
        )


class ShortStrata(Finding):
    code = "beyond-follow-up"
    time: float
    strata: Sequence[str]
    """Those that are large enough to name, of the `count`."""
    count: int
    share: float
    withheld: bool

    def warns(self) -> bool:
        return self.withheld

    def message(self, labels: Labels) -> str:
        risk = labels.words.risk
        result = f"The standardised {risk} by then counts no further events there, and so may be slightly low"
        if self.withheld:
            result = f"No standardised {risk} is given by then"
        share = "under 0.1%" if self.share < 0.001 else f"{self.share:.1%}"
        strata = counted(self.count, "stratum", "strata")
        if len(self.strata) == self.count:
            strata = f"the {'stratum' if self.count == 1 else 'strata'} {quoted(self.strata, 5)}"
        elif self.strata:
            strata += f", including {quoted(self.strata, 5)}"
        return (
            f"Time {_time(self.time)} is outside the follow-up of {strata}, with {share} of "
            f"the {labels.model.units}. {result}. Choose another value for times, or merge strata."
        )


class ShortGroups(AlwaysWarning):
    code = "beyond-follow-up"
    term: str = harmed()
    time: float
    levels: Sequence[Value]
    spans: Sequence[tuple[float, float]]
    """Of each one's follow-up."""

    def message(self, labels: Labels) -> str:
        first, last = max(span[0] for span in self.spans), min(span[1] for span in self.spans)
        times = f"values from {_time(first)} to {_time(last)}" if first else f"at most {_time(last)}"
        remedy = f"For a {labels.words.risk} in every group, set times to {times}."
        return (
            f"No {labels.words.risk} is given by time {_time(self.time)} where {labels.variables([self.term])} was "
            f"{quoted(map(level_text, self.levels), 5, 'or')}, since nobody there was in follow-up then. "
            f"{remedy if first < last else 'These groups were never followed at the same time.'}"
        )


class CompetingEvents(AlwaysNote):
    code = "competing-events"
    condition: str
    events: int
    kept_at_risk: bool = False

    def message(self, labels: Labels) -> str:
        if self.kept_at_risk:
            remedy = f" For cause-specific ones beside them, add a model with {setting('family', 'cox')}."
            return (
                f"Where {self.condition}, follow-up was taken to end in a competing event "
                f"({labels.units(self.events)}). Those stay at risk in the model, so its ratios are of subdistribution "
                f"hazards.{'' if labels.model.has_cox_model else remedy}"
            )
        return (
            f"Where {self.condition}, follow-up was taken to end in a competing event ({labels.units(self.events)}). "
            f"So hazard ratios are cause-specific, and curves and {labels.words.risks} are cumulative incidences. "
            f"If the event could still happen there, unseen, set {setting('competing', 'none')}."
        )


class UnevenCensoring(AlwaysNote):
    code = "uneven-censoring"
    terms: Sequence[str]

    def message(self, labels: Labels) -> str:
        return (
            f"Censoring depended on {labels.variables(self.terms)}, which the censoring weights do not allow for. That "
            "can bias subdistribution hazard ratios, chiefly those of these terms. Groups in strata() have weights of "
            f"their own, and {setting('family', 'cox')} needs none."
        )


class LateStart(AlwaysNote):
    code = "late-start"
    starts: Sequence[float]
    events: int

    def message(self, labels: Labels) -> str:
        return (
            f"Too few had entered and were at risk before time {listed(map(_time, self.starts), last='or')}, so the "
            f"curves start then, and describe those still free of the event. They leave out "
            f"{counted(self.events, 'earlier event')}; the hazard ratios use every one."
        )


class RisksOfIntervals(AlwaysNote):
    code = "risks-of-intervals"
    first: float
    averaged: int
    cases: int
    one_row_each: bool = False

    def message(self, labels: Labels) -> str:
        if self.one_row_each:
            return f"Each {labels.words.risk} is that of someone still free of the event at time {_time(self.first)}."
        rows = f"all {labels.units(self.cases)}"
        if self.averaged < self.cases:
            rows = f"the {labels.units(self.averaged)} starting then"
        words = labels.words
        return (
            f"Each {words.risk} is that of someone followed from time {_time(self.first)} whose {words.predictor}s "
            f"never change, averaged over {rows}. For a {words.predictor} that does change, read the hazard ratio "
            "instead."
        )


class RecurrentEvents(AlwaysNote):
    code = "recurrent-events"

    def message(self, labels: Labels) -> str:
        return (
            f"People are followed on after an event, so rates are given, and no {labels.words.risk} by a time, median "
            "or Kaplan-Meier curve: none would describe a share of people. For those, analyse the time to the first "
            "event. Intervals allow for a person's several events only if cluster names the person."
        )


class NoRestrictedMeans(AlwaysNote):
    code = "no-restricted-means"

    def message(self, labels: Labels) -> str:
        return (
            "No restricted mean is given, since rows carry on from one another. Where people change group, the area "
            "under a group's curve is nobody's time. If they do not, give each person a single row."
        )
