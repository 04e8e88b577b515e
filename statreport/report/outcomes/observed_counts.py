"""What was observed of counts, rates and times to an event."""

from collections.abc import Sequence

from statreport.errors import counted, listed
from statreport.report import digits
from statreport.report.outcomes.follow_up_words import FollowUpWords
from statreport.report.outcomes.observed_outcome import ObservedOutcome
from statreport.report.outcomes.outcome_words import OutcomeWords
from statreport.report.outcomes.person_time import PersonTime
from statreport.report.stored_values import known
from statreport.results.capabilities import Capability
from statreport.results.description import OutcomeSummary
from statreport.results.estimate_records import Effect, Group
from statreport.text.document import Text
from statreport.text.english import is_plural


class ObservedCounts(ObservedOutcome):
    def __init__(self, wording: OutcomeWords) -> None:
        super().__init__(wording)
        self.title = f"Mean (number of {self.facts.unit})"

    def sentence(self, groups: Sequence[Effect], whom: str) -> Text:
        written = self.numbers.significant
        overall: Text = self.names.with_unit(written(self.outcome.mean), self.outcome.outcome)
        if self.outcome.sd is not None:
            deviation = self.names.with_unit(written(self.outcome.sd), self.outcome.outcome, bare=True)
            overall = (overall, " (", self._deviation(deviation), ")")
        means = self._with_units((written(group.mean) for group in groups), self.outcome.outcome)
        return self._means(whom, self.wording.modelled(), overall, groups, means)

    def sample_note(self) -> str:
        return self._sample()

    def cell(self, group: Group | OutcomeSummary) -> str:
        return f"{self.numbers.significant(group.mean)} ({group.n:,})".lstrip()


class ObservedOverTime(ObservedOutcome):
    """Events with a denominator."""

    def __init__(self, wording: OutcomeWords) -> None:
        super().__init__(wording)
        self._time = PersonTime(self.facts)

    def _rate(self, group: Group | OutcomeSummary) -> str:
        return self.numbers.significant(self._time.rate(known(group.rate)))

    def at_visits(self, groups: Sequence[Group], places: Sequence[str], people: str) -> Text:
        rates = [self._rate(group) + f" {self._time.per}" * (group is groups[0]) for group in groups]
        return f"the {self.weighted}rate was {listed(map(' '.join, zip(rates, places, strict=True)))}"

    @property
    def digest_title(self) -> str:
        factor = self._time.factor
        return f"events/{self._time.units} (rate{f' per {factor:,}' if factor > 1 else ''})"

    def digest(self, group: Group | OutcomeSummary, equation: str = "", *, sized: bool = True) -> str:
        if group.rate is None:
            return ""
        time = self._time.amount(known(group.time))
        return f"{digits.total(known(group.events))}/{digits.total(time)} ({self._rate(group)})"


class ObservedRates(ObservedOverTime):
    table_one_note = "Summaries are not weighted by the rates' denominator."

    def __init__(self, wording: OutcomeWords) -> None:
        super().__init__(wording)
        time = self._time
        self._over = f"{'over' if time.is_time else 'among'} {digits.total(known(self.outcome.time))} {time.units}"
        self.title = f"Events/{'time' if time.is_time else time.units} (rate)"
        self.note = (f"Time is in {time.units}. " if time.is_time else "") + f"Rates are {time.per}."

    def sentence(self, groups: Sequence[Effect], whom: str) -> Text:
        count, words = self.events(self.outcome) or 0, self.wording.words()
        events = f"{count:,} {words}" if is_plural(words) and count != 1 else f"{self._events()} ({words})"
        # Rows of a table of rates are strata, and their number says nothing, unless the author names them.
        there = f"Among {whom}, there" if self.facts.study.unit else "There"
        rate = f"{self.weighted}rate of {self._rate(self.outcome)} {self._time.per}"
        text = f"{there} {'was' if count == 1 else 'were'} {events} {self._over}, a {rate}."
        if not groups or any(group.rate is None for group in groups):
            return text
        return f"{text} The rate was {self._in_groups(groups, map(self._rate, groups))}."

    def sample_note(self) -> str:
        return self._sample("", f", with {self._events()} {self._over}")

    def cell(self, group: Group | OutcomeSummary) -> str:
        return self.digest(group)


class ObservedTimes(ObservedOverTime):
    title = "Events/N"
    table_one_note = "Events and times are as observed, without allowance for censoring."

    def __init__(self, wording: OutcomeWords) -> None:
        super().__init__(wording)
        follow_up = FollowUpWords(wording)
        self._competing = follow_up.competing
        self.group_titles = "Without the event" if self._competing else "Censored", "With the event"
        self.note = f"Every estimate is stratified by {follow_up.strata}." if follow_up.strata else ""
        self._recurs = self.facts.offers(Capability.RECURRENT_EVENTS)
        if self._recurs:
            self.title = f"Events/{self._time.units}"
        if self.outcome.in_intervals:
            self.table_one_note = "The table describes intervals of follow-up, of which one subject may have several."

    def sentence(self, groups: Sequence[Effect], whom: str) -> Text:
        competing = ""
        if self._competing:
            follow_up, others = FollowUpWords(self.wording), self.facts.units(self._competing)
            competing = f" Follow-up ended with a competing event{follow_up.which_compete} in {others}."
            if follow_up.rival_cause and self.facts.study.unit and self._competing > 1:
                competing = f" Another {others} died {follow_up.rival_cause}."
        those = f"{self.events(self.outcome):,} of {whom}"
        if self._recurs:
            among = f" among {people:,} {self.facts.individuals}" if (people := self.outcome.people) else ""
            time = f"{digits.total(self._time.amount(self.outcome.time or 0))} {self._time.units}"
            events = f"{counted(self.events(self.outcome) or 0, 'episode')} of {self.wording.topic}"
            text = f"Follow-up of {time.removesuffix(' of follow-up')}{among} included {events}"
            return self._with_groups(text, groups, (digits.total(group.events or 0) for group in groups)) + competing
        if self.outcome.in_intervals:  # rows may change their group
            if self.wording.words() == "death" and self.outcome.time and self._time.units.startswith("person"):
                deaths = self.events(self.outcome) or 0
                time = f"{digits.total(self._time.amount(self.outcome.time))} {self._time.units}"
                there = f"There {'was' if deaths == 1 else 'were'} {counted(deaths, 'death')}"
                return f"{there} during {time} of follow-up.{competing}"
            return f"{self._occurred()} in {those} of follow-up.{competing}"
        if whom == f"these {self.facts.units(self.outcome.n)}" and self._follows_one_count:
            those = f"{self.events(self.outcome):,} of them"
        can_die = self.wording.words() == "death" and self.facts.study.unit
        text = f"In all, {those} died" if can_die else self._befell(those)
        if (median := self.outcome.follow_up) is not None:
            name = self.outcome.time_name or "time"
            unit = self.names.time_unit(name) or f"units of {self.names.words(name)}"
            # Where most were followed to a common end, the median is only that end.
            is_end = median == self.outcome.longest_follow_up
            span = "follow-up of up to" if is_end else "a median follow-up of"
            if FollowUpWords(self.wording).by_age and not self.outcome.late_entry:
                span = f"follow-up to {'the age of' if is_end else 'a median age of'}"
            clause = text.removeprefix("In all, ")
            if text[0].isupper() and self.wording.words()[:1].islower() or text.startswith("The "):
                clause = clause[0].lower() + clause[1:]
            text = f"During {span} {digits.duration(median)} {unit}, {clause}"
        counts = [f"{digits.total(group.events or 0)} of {group.n:,}" for group in groups]
        shares = [
            "" if self.weighted else f" ({self.numbers.percent((group.events or 0) / (group.n or 1))}%)"
            for group in groups
        ]
        if members := self._counted_members(groups):
            return f"{text}: {listed(map(''.join, zip(counts, members, shares, strict=True)))}.{competing}"
        return self._with_groups(text, groups, map(str.__add__, counts, shares)) + competing

    def sample_note(self) -> str:
        intervals = " intervals of follow-up" if self.outcome.in_intervals else ""
        competing = f" and {counted(self._competing, 'competing event')}" if self._competing else ""
        if people := self.facts.outcome_people:
            whom = f"{people:,} {self.facts.individuals}"
            return f"Event: {self.wording.topic}. N = {whom}, with {self._events()}{competing}."
        return self._sample("", f"{intervals}, with {self._events()}{competing}", "Event")

    def cell(self, group: Group | OutcomeSummary) -> str:
        among = digits.total(self._time.amount(group.time or 0)) if self._recurs else f"{group.n:,}"
        return f"{digits.total(group.events or 0)}/{among}"
