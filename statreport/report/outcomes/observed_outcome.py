"""What was observed of a quantity, before any model: in a sentence, in a table's column, and in its footnote."""

import re
from collections.abc import Iterable, Sequence
from itertools import zip_longest

from statreport.errors import counted, listed
from statreport.report.outcomes.group_words import counted_groups, groupings
from statreport.report.outcomes.linear_probability import probability_of
from statreport.report.outcomes.outcome_words import OutcomeWords
from statreport.report.prose import in_series, sentence
from statreport.report.stored_values import known
from statreport.report.words import comparison_words
from statreport.results.description import OutcomeSummary
from statreport.results.estimate_records import Effect, Group
from statreport.study.spellings import level_text
from statreport.text import event_labels
from statreport.text.document import Text
from statreport.text.english import is_plural, is_quoted, opening, relative, singular
from statreport.text.label_grammar import is_condition, is_event

MOST_WITH_SPREAD = 3
"""Groups whose means one sentence gives with their SDs and sizes."""
FEWEST_FOR_SHARE = 20
HABIT = re.compile(r"\b(use|smoking|drinking|consumption|insurance|coverage|vaccination|screening)\b")
LONGEST_REPEATED_UNIT = 2
"""In words."""


class ObservedOutcome:
    """A measured outcome is the default, and each other sort overrides what differs."""

    title = "N"
    """The title of its column in a table."""
    note = ""
    """The footnote that explains that column."""
    table_one_note = ""
    event_noun = "event"
    group_titles: tuple[str, str] | None = None
    """Table 1's titles for those without and with the event, where the outcome's levels would not say."""

    def __init__(self, wording: OutcomeWords) -> None:
        self.wording, self.facts = wording, wording.facts
        self.outcome, self.names, self.numbers = self.facts.outcome, self.facts.names, self.facts.numbers
        self.weighted = "weighted " if self.facts.study.weight_type == "sampling" else ""

    def sentence(self, groups: Sequence[Effect], whom: str) -> Text:
        """What happened to `whom`, such as "189 births", and in any groups: the levels of one predictor."""
        outcome = self.outcome
        means = [known(mean) for mean in (outcome.mean, *(group.mean for group in groups))]
        if logarithm := outcome.logarithm:
            mean = self.wording.mean_of(logarithm.of, "geometric mean")
            overall, *texts = (self._geometric(logarithm.base**value, logarithm.of) for value in means)
            overall = self.names.with_unit(overall, logarithm.of)
            return self._means(whom, mean, overall, groups, self._with_units(texts, logarithm.of))
        if self.facts.style.prefers_margins and (event := probability_of(self.facts)):
            overall, *texts = (f"{text}%" for text in self.numbers.probabilities(*means))
            subject = f"the {self.weighted}{'raw' if groups else 'unconditional'} probability of {event} was "
            deed = outcome.outcome not in self.names.phrases and event_labels.deed(self.names.bare(outcome.outcome))
            if self.wording.indicated(outcome.outcome):
                deed = self.wording.deed()
            if deed and self.facts.study.unit and not self.facts.has_repeats:
                unit = self.facts.unit
                subject = f"the {self.weighted}share of {unit} {relative(unit)} {deed.predicate} was "
            places = self.names.brief_places(groups[0].term, [group.value for group in groups]) if groups else []
            places = comparison_words.named_once(places)
            shares = listed(f"{text} {place}" for text, place in zip(texts, places, strict=True))
            is_counted = not whom or whom.startswith("these ")
            return sentence("" if is_counted else f"in the sample of {whom}", subject + (shares or overall))
        deviation, overall, *texts = self._alike([known(outcome.sd), *means])
        deviation = self.names.with_unit(deviation, outcome.outcome, bare=True)
        told = (f"{self.names.with_unit(overall, outcome.outcome)} (", self._deviation(deviation), ")")
        spreads = [self._alike([group.sd])[0] if group.sd else "" for group in groups]
        spreads = [self.names.with_unit(spread, outcome.outcome, bare=True) for spread in spreads]
        return self._means(
            whom, self.wording.modelled(), told, groups, self._with_units(texts, outcome.outcome), spreads
        )

    def _has_cents(self, name: str) -> bool:
        return self.names.with_unit("1.5", name, bare=True).endswith("1.50")

    def _geometric(self, mean: float, name: str) -> str:
        text = self.numbers.significant(mean)
        return self.numbers.index(mean, 2) if self._has_cents(name) and text[-2:-1] == "." else text

    def _alike(self, values: Sequence[float]) -> list[str]:
        """Money has its cents in full, or none."""
        spread = known(self.outcome.sd)
        texts = self.numbers.alike(values, spread)
        has_cents = self._has_cents(self.outcome.outcome)
        return self.numbers.alike(values, spread, 2) if has_cents and texts[0][-2:-1] == "." else texts

    def at_visits(self, groups: Sequence[Group], places: Sequence[str], people: str) -> Text:
        """A clause about some groups, each seen at one visit, where a row is therefore one of the `people`."""
        name, spread = self.outcome.outcome, self.outcome.sd or 0.0
        mean = self.wording.modelled()
        if logarithm := self.outcome.logarithm:
            name, mean = logarithm.of, self.wording.mean_of(logarithm.of, "geometric mean")
            texts = [self.numbers.significant(logarithm.base ** known(group.mean)) for group in groups]
        else:
            texts = self.numbers.alike([known(group.mean) for group in groups], spread or known(groups[0].mean))
        spreads = [
            (self._deviation(self.numbers.alike([group.sd], spread)[0]), "; ") if group.sd and not logarithm else ""
            for group in groups
        ]
        amounts = (
            (f"{text} (", deviation, self.numbers.symbol("n"), f" = {group.n:,}) {place}")
            for text, deviation, group, place in zip(
                self._with_units(texts, name), spreads, groups, places, strict=True
            )
        )
        return (f"the {self.weighted}{mean} was ", in_series(amounts))

    def sample_note(self) -> str:
        """A single outcome and its N, so that a table stands alone."""
        unit = self.names.unit(self.outcome.outcome)
        return self._sample(f" ({unit})" if unit else "")

    def cell(self, group: Group | OutcomeSummary) -> str:
        """A table's cell for a group that has an N."""
        return f"{group.n:,}"

    @property
    def digest_title(self) -> str:
        """What `digest` gives, in lower case."""
        return "geometric mean" if self.outcome.logarithm else "mean (SD)"

    digest_note = ""

    def digest(self, group: Group | OutcomeSummary, equation: str, *, sized: bool = True) -> str:
        """The outcome in a group that has an N, in full, for a table. If `sized`, a mean or median has its N."""
        summary = self.wording.summary(equation)
        if summary.logarithm:
            return self._with_size(self.numbers.significant(summary.logarithm.base ** known(group.mean)), group, sized)
        mean, deviation = self.numbers.alike([known(group.mean), group.sd or 0.0], summary.sd or 0.0)
        return self._with_size(mean if group.sd is None else f"{mean} ({deviation})", group, sized)

    def _with_size(self, text: str, group: Group | OutcomeSummary, sized: bool) -> str:
        return (
            f"{text}; n\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}{group.n:,}" if sized and isinstance(group, Group) else text
        )

    def events(self, outcome: OutcomeSummary) -> int | None:
        """None where the outcome has no such thing."""
        return None if outcome.events is None else round(outcome.events)

    def group_title(self, name: str, level: str) -> str:
        """The title of a group's column in Table 1."""
        if self.group_titles and name == self.outcome.outcome:
            return self.group_titles[level == self.outcome.event]
        return self.names.level(name, level)

    def _sample(self, of_outcome: str = "", of_size: str = "", title: str = "Outcome") -> str:
        within = f" in {counted_groups(self.facts)}" if self.facts.model.mixed else ""
        if schedule := self.facts.model.schedule:
            people = sum(group.people for group in schedule.groups)
            rows = f" {self.facts.study.row_unit or 'observations'}"
            is_of_people = not within or [grouping.levels for grouping in groupings(self.facts)] == [people]
            within = f"{rows} of {people:,} {self.facts.individuals}" if is_of_people else f"{rows}{within}"
        return f"{title}: {self.wording.words()}{of_outcome}. N = {self.facts.model.n:,}{within}{of_size}."

    def _events(self, noun: str = "event") -> str:
        return counted(self.events(self.outcome) or 0, noun)

    def _with_units(self, amounts: Iterable[str], name: str) -> list[str]:
        """A long unit is given only the first time."""
        short = len(self.names.unit(name).split()) <= LONGEST_REPEATED_UNIT
        return [self.names.with_unit(text, name, bare=bool(place) and not short) for place, text in enumerate(amounts)]

    def _means(
        self,
        whom: str,
        mean: str,
        overall: Text,
        groups: Sequence[Effect],
        texts: Iterable[str],
        spreads: Sequence[str] = (),
    ) -> Text:
        places = self.names.brief_places(groups[0].term, [group.value for group in groups]) if groups else []
        if groups and self.facts.style.states_statistics:  # after a bracket, a bare "with" would have no noun
            places = self.names.places(groups[0].term, [group.value for group in groups])
        places = comparison_words.named_once(places)
        bare = len(groups) > MOST_WITH_SPREAD and not (self.facts.style.states_statistics or self.facts.model.arms)
        crossover = self.facts.model.crossover
        one_each = crossover and all(group.n == crossover.people for group in groups)  # so their count was just given
        amounts = (
            f"{text} {place}"
            if bare
            else (f"{text} (", self._deviation(spread), f") {place}")
            if one_each and spread
            else (f"{text} (", (self._deviation(spread), "; ") if spread else "", self._size(group), f") {place}")
            for text, group, spread, place in zip_longest(texts, groups, spreads, places)
        )
        if counted_rows := self._counted_rows(groups):
            places = [f"in the {rows}" for rows in counted_rows]
            amounts = (
                (text, (" (", self._deviation(spread), ")") if spread else "", f" {place}")
                for text, spread, place in zip_longest(texts, spreads, places)
            )
        averaged = None if self.weighted else self.wording.averaged()
        subject = f"{averaged} averaged " if averaged else f"the {self.weighted}{mean} was "
        if not groups and self.facts.study.unit and whom == f"these {self.facts.units(self.outcome.n)}":
            theirs = not averaged and "mean of " not in mean
            return sentence("", (f"their {self.weighted}{mean} was " if theirs else subject, overall))
        lead_in = f"among {whom}"
        if (
            (groups or not self.facts.study.unit)
            and whom == f"these {self.facts.units(self.outcome.n)}"
            or groups
            and self.facts.has_repeats
            and whom == self.facts.units(self.outcome.n)
        ):
            lead_in = ""
        elif groups and places[0].startswith("among "):
            lead_in = f"in the sample of {whom.removeprefix('these ')}"
        return sentence(lead_in if whom else "", (subject, in_series(amounts) if groups else overall))

    def _counted_rows(self, groups: Sequence[Effect]) -> list[str]:
        """As in "3 state-quarters with a policy" and "159 without", where the levels are kinds of row."""
        if not groups or not (rows := self.names.within.get(groups[0].term)):
            return []
        places = self.names.places(groups[0].term, [group.value for group in groups])
        if not all(place.startswith((f"in {rows} ", "in those ")) for place in places):
            return []
        kinds = [place.removeprefix("in ").removeprefix("those ") for place in places]
        kinds[0] = kinds[0].replace(rows, singular(rows), groups[0].n == 1)
        return [f"{group.n:,} {kind}" for group, kind in zip(groups, kinds, strict=True)]

    @property
    def _follows_one_count(self) -> bool:
        """Whether a sentence on those analysed has no other count that "of them" could refer to."""
        facts = self.facts
        return not (facts.has_repeats or facts.model.mixed) and facts.data.analysed == facts.data.rows

    def _size(self, group: Effect) -> Text:
        if not self.facts.has_repeats:
            return (self.numbers.symbol("n"), f" = {group.n:,}")
        people = {arm.level: arm.people_analysed for arm in self.facts.model.arms}.get(str(level_text(group.value)))
        return f"{people:,} {self.facts.results.study['unit']}" if people else self.facts.units(group.n or 0)

    def _deviation(self, text: str) -> Text:
        return self.numbers.equation("SD", text) if self.facts.style.states_statistics else f"SD {text}"

    def _in_groups(self, groups: Sequence[Effect], amounts: Iterable[str]) -> str:
        places = comparison_words.named_once(self.names.brief_places(groups[0].term, [row.value for row in groups]))
        return listed(f"{amount} {place}" for amount, place in zip(amounts, places, strict=True))

    def _with_groups(self, text: str, groups: Sequence[Effect], amounts: Iterable[str]) -> str:
        return f"{text}: {self._in_groups(groups, amounts)}." if groups else f"{text}."

    def _counted_members(self, groups: Sequence[Effect]) -> list[str]:
        """What follows each denominator, as in "30 of 74 men", where "among" would. A phrase may name other people."""
        if not groups or not self.facts.study.unit or any(self.names.level_phrase(g.term, g.value) for g in groups):
            return []
        places = self.names.brief_places(groups[0].term, [group.value for group in groups])
        if not all(place.startswith("among ") for place in comparison_words.named_once(places)):
            return []
        members = [re.sub("^among( those(?= ))?", "", place).replace(" the rest", " others") for place in places]
        return [] if any(whom.startswith(" the ") for whom in members) else members

    def events_among(self, count: int, those: str) -> str:
        """A sentence on some who were not analysed, beside the rest if they are enough for a percentage."""
        told, rest = f"{count:,}" if count else "none", ""
        size = sum(self.facts.data.left_out[self.outcome.outcome].values())
        if 1 < count == size < FEWEST_FOR_SHARE:
            told = "both" if size == 2 else "all"
        if size >= FEWEST_FOR_SHARE and (events := self.events(self.outcome)) is not None and not self.weighted:
            told += f" ({self.numbers.percent(count / size)}%)" * bool(count)
            share = self.numbers.percent(events / self.outcome.n)
            rest = f", compared with {share}% of those {self.facts.spelt('analysed')}"
        if deed := self.wording.deed():
            return f"Of {those}, {told} {deed.predicate}{rest}."
        return f"{self._occurred()} in {told} of {those}{rest}."

    def _befell(self, those: str) -> str:
        """A clause that says that the event came to `those`, such as "59 of 189 births"."""
        if deed := self.wording.deed():
            return f"In all, {those} {deed.predicate}"
        return f"{self._occurred()} in {those}"

    def _occurred(self) -> str:
        """The event as a sentence's subject, with its verb."""
        event = self.wording.words()
        subject = (
            "The outcome" if event == "“outcome”" else f"The outcome {event}" if is_quoted(event) else opening(event)
        )
        if event.startswith("being ") or is_quoted(event):
            return f"{subject} was recorded"
        if self.facts.study.design != "cross-sectional" or is_event(event):
            return f"{subject} occurred"
        is_had = is_condition(event) and not HABIT.search(event)
        return f"{subject} {'were' if is_plural(event) else 'was'} {'present' if is_had else 'recorded'}"
