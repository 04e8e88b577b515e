"""What is said of a time to an event: its follow-up, its competing events and the source of its risks."""

import re
from collections.abc import Iterable, Iterator

from statreport.errors import listed
from statreport.report.method_sentences import (
    Methods,
    abridged,
    detail,
    explaining,
    of_section,
)
from statreport.report.outcomes.outcome_words import OutcomeWords
from statreport.report.outcomes.score_words import ScoreWords
from statreport.report.words.term_lookup import columns_in
from statreport.results.capabilities import Capability
from statreport.results.survival_records import CompetingCause, TimeToEvent
from statreport.text import event_labels
from statreport.text.bibliography import Source
from statreport.text.document import Text, cite
from statreport.text.english import in_quotes

MOST_NAMED = 4
LONGEST_TITLE = 30


class FollowUpWords:
    """`competing` counts the competing events. `risk_source` names risks that are not the model's: "Kaplan-Meier"."""

    def __init__(self, wording: OutcomeWords) -> None:
        self.wording, self.facts = wording, wording.facts
        self.model, self.outcome, self.names = self.facts.model, self.facts.outcome, self.facts.names
        self.decided = self.model.time_to_event or TimeToEvent(competing="none")
        self.competing = sum(cause.events for cause in self.decided.causes)
        self.score = ScoreWords(self.facts)
        self.strata = listed(map(self.names.words, self.model.strata))
        self._estimator = "Aalen-Johansen" if self.competing else "Kaplan-Meier"
        self.risk_source = self._estimator if self.decided.risk_method == "product-limit" and not self.strata else ""
        self.subdistribution = self.facts.offers(Capability.SUBDISTRIBUTION)
        self._dependent = dependent = bool(
            self.model.clusters or self.model.survey or self.facts.study.unequal_weights or self.score
        )
        self.log_rank = f"{'unstratified ' * bool(self.strata)}{'robust ' * dependent}log-rank test"
        self.gray = f"{'unstratified ' * bool(self.strata)}{'robust ' * dependent}Gray's test"
        self.rate_intervals = "robust intervals on the log scale" if dependent else "exact Poisson intervals"

    @property
    def by_age(self) -> bool:
        """Whether the time is an age, and not a length of follow-up."""
        return bool(re.match(r"age\b", self.names.bare(self.outcome.time_name or "").lower()))

    @property
    def time_to(self) -> str:
        """As in "time to death", or "age at death"."""
        return f"{'age at' if self.by_age else 'time to'} {self.wording.topic}"

    def _cause_words(self, cause: CompetingCause) -> list[str]:
        """One for each of its values, which is empty if nothing names it."""
        return [self._value_words(cause.column, value) for value in cause.values] if cause.column else [""]

    def _value_words(self, column: str, value: str) -> str:
        """A bare code has none: its column's label may well be the name of the event that it competes with."""
        names = self.names
        if phrase := names.level_phrase(column, value):
            return phrase
        if (answer := names.answer(column, value)) is not None:
            of_the_event = column in columns_in(f"({self.outcome.outcome})") or column == self.outcome.outcome
            return names.event_words(column, value) if answer and not of_the_event else ""
        level = names.level(column, value)
        if not any(map(str.isalpha, level)):
            return ""
        return deed.noun if (deed := event_labels.deed(level)) else names.level_words(column, value)

    def _named(self, causes: Iterable[CompetingCause]) -> str:
        words = [words for cause in causes for words in self._cause_words(cause)]
        named = list(filter(None, words))
        return listed(named + ["another event"] * (0 < len(named) < len(words)), len(words), "or")

    @property
    def which_compete(self) -> str:
        """Follows "a competing event": its name in brackets, if it has one."""
        return f" ({named})" if (named := self._named(self.decided.causes)) else ""

    @property
    def rival_cause(self) -> str:
        """As in "from other causes", if the one competing event is a death that is named so."""
        words = [words for cause in self.decided.causes for words in self._cause_words(cause)]
        death = re.fullmatch(r"death (from (?:(?! or ).)+)", words[0]) if len(words) == 1 else None
        return death[1] if death else ""

    @property
    def only_deaths_compete(self) -> bool:
        """Whether the event and all that compete with it are causes of death."""
        names = [self.wording.topic, *(words for cause in self.decided.causes for words in self._cause_words(cause))]
        return all(re.search(r"\bdeath\b", name) and " or " not in name for name in names)

    @property
    def competing_note(self) -> str:
        """For a table, which gives the codes of those that have no name."""
        words = [
            words or f"code {value} in the data"
            for cause in self.decided.causes
            if cause.column
            for value, words in zip(cause.values, self._cause_words(cause), strict=True)
        ]
        return f"Competing event: {listed(words, len(words), 'or') or in_quotes(self.decided.competing)}."

    @property
    def cause_titles(self) -> list[str]:
        """Of the event and then each competing cause. Beside several of those, a short name replaces "Event"."""
        topic = self.wording.topic
        named = len(self.decided.causes) > 1 and topic[:1].isalpha() and len(topic) <= LONGEST_TITLE
        return [topic[0].upper() + topic[1:] if named else "Event", *map(self._cause_title, self.decided.causes)]

    def _cause_title(self, cause: CompetingCause) -> str:
        """The title of its column in a table."""
        if cause.column is None or len(self.decided.causes) == 1:
            return "Competing event"
        if len(cause.values) > 1:
            return "Other competing events"
        [value] = cause.values
        if not self._value_words(cause.column, value):
            return f"Competing event {value}"
        return self.names.group(cause.column, value)

    def late_start(self) -> str:
        """Where the curves start, if too few had entered before."""
        starts = [(group, group.start) for group in self.model.survival if group.start is not None]
        if not starts:
            return ""
        when = self.wording.moment(starts[0][1])
        if len({group.start for group in self.model.survival}) > 1:
            places = self.names.places(starts[0][0].term or "", [group.level for group, _ in starts])
            when = listed(
                f"{self.wording.moment(start)} {place}" for (_, start), place in zip(starts, places, strict=True)
            )
        curves = "Curves start" if len(self.model.survival) > 1 else "The curve starts"
        return (
            f"{curves} at {when}, since too few had entered before. Estimates are for those still free of the event "
            "then."
        )

    def risk_notes(self) -> Iterator[str]:
        """For a table of absolute effects: where they come from."""
        if not self.facts.offers(Capability.RISKS_BY_TIME):
            return
        risks = self.wording.risks.capitalize()
        decided = self.decided
        arm = "arm" if self.facts.study.design == "trial" else "group"
        free = "without assuming proportional hazards"
        derived = f"{risks} were {'cumulative incidences, ' * bool(self.competing)}derived from"
        cox = "a cause-specific Cox model for each type of event" if self.competing else "a Cox model"
        if decided.risk_method == "product-limit":
            where = f"each {arm} and stratum of {self.strata}" if self.model.strata else f"each {arm}"
            estimates = f"{'weighted ' * self.score.weighted}{self._estimator} estimates"
            estimates += " of cumulative incidence" * bool(self.competing)
            yield f"{risks} were obtained as {estimates} in {where}, {free}."
        elif decided.risk_method == "arm baselines":
            models = "a Fine-Gray model" if self.subdistribution else cox
            exposure = self.model.exposure
            by = self.names.words(exposure) if exposure and arm == "group" else arm
            hazards = f"proportional {'subdistribution ' * self.subdistribution}hazards"
            has_others = any(row.term != exposure for row in self.model.predictors)
            assumed = f"assuming {hazards} for the covariates only" if has_others else free
            yield f"{derived} {models}{',' * (models == cox and bool(self.competing))} stratified by {by}, {assumed}."
        elif self.subdistribution:
            yield f"{derived} the Fine-Gray model."
        elif self.competing:
            yield f"{derived} {cox}."
        elif self.facts.study.design == "trial":
            yield f"{derived} the Cox model."
        if decided.merged_strata:
            yield f"Strata that were too small for a baseline in each {arm}, or ended early, were taken together."
        if decided.risk_start is not None:
            yield (
                f"{risks} are for those still free of the event at {self.wording.moment(decided.risk_start)}, since "
                "too few had entered before."
            )

    def risk_gaps(self, term: str) -> str:
        """Why some of a predictor's groups have no absolute effect; or nothing."""
        gaps = [gap for gap in self.decided.unfollowed if gap.term == term]
        sentences = []
        for value in list(dict.fromkeys(gap.value for gap in gaps))[:MOST_NAMED]:
            missed = [gap for gap in gaps if gap.value == value]
            times = listed((self.wording.moment(gap.time) for gap in missed), last="or")
            first, last = (self.wording.moment(float(f"{end:.3g}")) for end in (missed[0].first, missed[0].last))
            span = f"ended at about {last}"
            if any(gap.time <= gap.first for gap in missed):
                span = f"ran only from about {first} to {last}"
            sentences.append(
                f"No {self.wording.risk} by {times} is given {self.names.among(term, value)}, where follow-up {span}."
            )
        return " ".join(sentences)

    def model_sentences(self) -> Iterator[str]:
        end = self.outcome.time_name or "time"
        if self.decided.calendar:
            yield (
                f"The time scale was the calendar, so each event was compared with those "
                f"{self.facts.style.words.at_risk} on the same day. That scale gives no survival curves or median "
                "times."
            )
        elif self.facts.offers(Capability.RECURRENT_EVENTS):
            yield f"Every event was counted, and {self.facts.individuals} remained under follow-up after each."
        elif self.outcome.in_intervals:
            yield "Follow-up was in counting-process form, with each record at risk only during its own interval."
        elif self.outcome.late_entry:
            scale = "age" if self.by_age else self.names.words(end) if self.names.is_named(end) else ""
            lead = f"The time scale was {scale}, with" if scale else "We allowed for"
            yield f"{lead} delayed entry (left truncation) at the start of follow-up."
        elif self.by_age:
            yield "Age was the time scale."
        if self.subdistribution:
            yield (
                f"Those with a competing event{self.which_compete} were kept in the risk set, weighted by their "
                f"probability of remaining uncensored{self._censoring_groups()}. Subdistribution hazard ratios "
                "therefore describe associations with cumulative incidence."
            )
        elif self.competing and self.rival_cause:
            yield f"Deaths {self.rival_cause} were competing events, and were censored in this model."
        elif self.competing:
            which = self.which_compete
            yield f"Follow-up was censored at a competing event{which}, so hazard ratios are cause-specific."
        if self.model.strata:
            yield f"The model was stratified by {self.strata}, with a separate baseline hazard in each stratum."
        if self.model.offsets:
            yield f"We included {listed(map(self.names.words, self.model.offsets))} as an offset."

    @property
    def treatment_of_competing(self) -> str:
        """What the model's name does not say of competing events, to follow a comma."""
        if not self.subdistribution:
            return "censoring follow-up at a competing event"
        by = self.decided.censoring_by
        return "estimating the censoring distribution separately in each group" if by else ""

    def _censoring_groups(self) -> str:
        if name := self.decided.censoring_by:
            return f" (estimated separately by {self.names.words(name)})"
        return ""

    def model_details(self) -> Iterator[Text]:
        if self.subdistribution:
            where = "within each stratum" if self.strata else "in the whole sample"
            where = f"within groups of {self.names.words(name)}" if (name := self.decided.censoring_by) else where
            both = " and strata" if self.strata and name else ""
            tested = ""
            if (exposure := self.model.exposure) and not name:
                tested = f", since a score test did not show that it varied with {self.names.words(exposure)}"
            errors = "" if self.model.alpha is not None else " Standard errors allow for its estimation."
            yield f"The chance of remaining uncensored was the Kaplan-Meier estimate {where}{both}{tested}.{errors}"
        end = self.outcome.time_name or "time"
        if not self.decided.calendar and not self.outcome.entry_name and self.names.is_named(end) and not self.by_age:
            yield f"The time scale was {self.names.words(end)}."
        if any(row.proportional_p is not None for row in self.model.terms):
            yield "The test of proportional hazards was a score test, on the Kaplan-Meier scale of time."
        yield ("Tied times were handled by Efron's method", cite(Source.EFRON_TIES), ".")

    @property
    def _risks_are_the_curves(self) -> bool:
        return bool(self.risk_source and self.model.incidence_curves)

    def check_sentences(self) -> Methods:
        """The methods of the risks, the curves and the tests."""
        if self.model.risks and self.model.time_to_event:
            notes = list(self.risk_notes())
            if self._risks_are_the_curves:  # whose method follows
                yield detail(notes.pop(0))
            yield from of_section("risks", notes)
            rare = [cause for cause in self.decided.causes if not cause.adjusted]
            if rare and self.decided.risk_method != "product-limit" and not self.subdistribution:
                causes = self._named(rare) or "a competing event"
                yield detail(f"The hazard of {causes} was modelled without predictors, having few events.")
        limits = "robust log-log" if self._dependent else "log-log"
        if self.model.incidence_curves:
            told = (
                f"{self.score.of_curves.capitalize()} cumulative incidence was estimated by the Aalen-Johansen method",
                cite(Source.AALEN_JOHANSEN),
            )
            test = "Gray's test" + ", in the form of a robust score test" * self._dependent
            end = (
                "."
                if self.model.gray_p is None
                else (f", and compared between groups by {test}", cite(Source.GRAY), ".")
            )
            yield from abridged((told, end), (told, f", with {limits} intervals", end), "cumulative incidence")
        if self.model.kaplan_meier:
            method = f"{'weighted ' * self.score.weighted}Kaplan-Meier method"
            told = (
                f"{self.time_to[0].upper()}{self.time_to[1:]} was described by the {method}",
                cite(Source.KAPLAN_MEIER),
            )
            tested = "" if self.model.logrank_p is None else f", and compared between groups by the {self.log_rank}"
            yield from abridged((told, f"{tested}."), (told, f", with {limits} intervals{tested}."), "kaplan-meier")
        if any(group.rate is not None for group in self.model.survival):
            yield detail(
                f"Rates are events over the time {self.facts.style.words.at_risk}, with {self.rate_intervals}."
            )
        yield self.late_start()
        if self.score.weighted and self.model.imputation and self.model.survival:
            yield "Curves, rates and their tests used the weights of the first imputed set."
        if self.model.logrank_p is not None and not self.model.kaplan_meier:
            if self.competing:  # the manuscript has this test only in a table's note, which names it
                yield detail(f"Cause-specific hazards were compared between groups by the {self.log_rank}.")
            else:
                yield explaining("log-rank", f"Groups were compared by the {self.log_rank}.")
        if self.outcome.follow_up is not None:
            told = (
                "Median follow-up was estimated by the reverse Kaplan-Meier method",
                cite(Source.REVERSE_KAPLAN_MEIER),
            )
            yield explaining("median follow-up|follow-up to a median", (told, "."))
        if "concordance" in self.outcome.metrics and self.model.predictors:
            within = " within strata" if self.model.strata else ""
            told = ("Discrimination was measured by Harrell's concordance index", cite(Source.HARRELL))
            kept = ", with those who had a competing event kept at risk" * self.subdistribution
            yield explaining("concordance", (told, f"{within}{kept}."))
