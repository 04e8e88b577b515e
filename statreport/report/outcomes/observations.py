"""What was observed, before any model: in a sentence, in a table's column, and in its footnote."""

import re
from collections.abc import Iterable, Sequence
from itertools import accumulate, zip_longest

from statreport.errors import counted, listed
from statreport.report import digits
from statreport.report.outcomes.absolute_scale import scale_of
from statreport.report.outcomes.follow_up_words import FollowUpWords
from statreport.report.outcomes.group_words import counted_groups, groupings
from statreport.report.outcomes.linear_probability import probability_of
from statreport.report.outcomes.outcome_words import OutcomeWords
from statreport.report.outcomes.person_time import PersonTime
from statreport.report.prose import in_series, sentence
from statreport.report.stored_values import known
from statreport.report.words import comparison_words
from statreport.results.capabilities import Capability
from statreport.results.description import OutcomeSummary
from statreport.results.estimate_records import Effect, Group
from statreport.study.spellings import level_text
from statreport.text import event_labels
from statreport.text.document import Text
from statreport.text.english import in_sentence, in_words, is_plural, is_quoted, opening, relative, singular
from statreport.text.label_grammar import is_condition, is_event
from statreport.text.level_frames import after_counts

A_KIND = re.compile(r"^(type|kind|mode|cause) of |\b(category|type|status|class|choice|mode|vote|outcome|diagnosis)$")
MOST_NAMED = 4
MOST_GRADES = 6
"""Ordered classes whose shares one sentence gives, where no groups are compared."""
MOST_WITH_SPREAD = 3
"""Groups whose means one sentence gives with their SDs and sizes."""
FEWEST_FOR_SHARE = 20
HABIT = re.compile(r"\b(use|smoking|drinking|consumption|insurance|coverage|vaccination|screening)\b")
LONGEST_REPEATED_UNIT = 2
"""In words."""
LONGEST_GRADE = 8
"""Characters in a grade's name, beyond which a median is given by number."""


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


class ObservedEvents(ObservedOutcome):
    """An event or its absence, in single rows or in rows of several trials."""

    title = "Events/N (%)"

    def __init__(self, wording: OutcomeWords) -> None:
        super().__init__(wording)
        if self.outcome.trials:
            self.group_titles = "Without the event", "With the event"

    def sentence(self, groups: Sequence[Effect], whom: str) -> Text:
        if groups and self.facts.study.design == "trial":
            shares = [self._share(group, f" {self.facts.unit}" if group is groups[0] else "") for group in groups]
            return f"{self._befell(self._in_groups(groups, shares))}."
        weighted = self.weighted and f"weighted {'prevalence' if self.wording.risk == 'prevalence' else 'proportion'} "
        share = f"{weighted}{self._percent(self.outcome.shares[1])}%"
        count = f"{self.outcome.counts[1]:,}"
        if whom == f"these {self.facts.units(self.outcome.n)}" and (deed := self.wording.deed()):
            text = f"Of {'these' if self._follows_one_count else whom}, {count} ({share}) {deed.predicate}"
        elif whom == f"these {self.facts.units(self.outcome.n)}" and self._follows_one_count:
            text = self._befell(f"{count} of them ({share})")
        else:
            text = self._befell(f"{count} of {whom} ({share})")
        if members := self._counted_members(groups):
            return f"{text}: {listed(map(self._share, groups, members))}."
        if rows := self._counted_rows(groups):
            shares = [
                self._share(group).replace(f"of {group.n:,}", f"of {row}")
                for group, row in zip(groups, rows, strict=True)
            ]
            return f"{text}: {listed(shares)}."
        if groups and self.facts.has_repeats:  # the denominators count rows, but the groups are of people
            first, *rest = self.names.places(groups[0].term, [group.value for group in groups])
            first = first.replace("among those ", f"among {self.facts.results.study['unit']} ", 1)
            shares = [self._share(group, f" {self.facts.unit}" * (group is groups[0])) for group in groups]
            return f"{text}: {listed(map(' '.join, zip(shares, [first, *rest], strict=True)))}."
        return self._with_groups(text, groups, map(self._share, groups))

    def at_visits(self, groups: Sequence[Group], places: Sequence[str], people: str) -> Text:
        shares = (
            self._share(group, whom) + where
            for group, (whom, where) in zip(groups, after_counts(places, people), strict=True)
        )
        return f"{in_sentence(self._occurred())} in {listed(shares)}"

    def _percent(self, share: float) -> str:
        """A trial's reader compares two shares closely."""
        return (
            self.numbers.probabilities(share)[0] if self.facts.study.design == "trial" else self.numbers.percent(share)
        )

    def _share(self, group: Group, units: str = "") -> str:
        assert group.counts and group.shares
        return f"{group.counts[1]:,} of {group.n:,}{units} ({self.weighted}{self._percent(group.shares[1])}%)"

    def sample_note(self) -> str:
        return self._sample("", f", with {self._events()}", "Event")

    def cell(self, group: Group | OutcomeSummary) -> str:
        if not group.counts or not group.shares:
            return f"{group.n:,}"
        return f"{group.counts[1]:,}/{group.n:,} ({self._percent(group.shares[1])})"

    @property
    def digest_title(self) -> str:
        return self.title[0].lower() + self.title[1:]

    def digest(self, group: Group | OutcomeSummary, equation: str, *, sized: bool = True) -> str:
        return self.cell(group)

    def events(self, outcome: OutcomeSummary) -> int:
        return outcome.counts[1]


class ObservedCases(ObservedEvents):
    title = "Cases/controls"
    event_noun = "case"
    _where = ""

    def sentence(self, groups: Sequence[Effect], whom: str) -> Text:
        controls, cases = self.outcome.counts
        event = self.wording.words()
        which = f"with the outcome {event}" if is_quoted(event) else f"of {event}"
        text = f"The study had {counted(cases, 'case')} {which} and {counted(controls, 'control')}{self._where}."
        told = [text]
        for group in (group for group in groups if group.status != "reference"):
            its_controls, its_cases = group.counts or [0, 0]
            both = (
                f"{counted(its_cases, 'case')} ({self._percent(its_cases / cases)}%) and "
                f"{counted(its_controls, 'control')} ({self._percent(its_controls / controls)}%)"
            )
            if exposure := comparison_words.agent(self.names, group):
                told.append(f"{opening(exposure)} {self.names.was(group.term)} recorded in {both}.")
            else:
                members = self.names.members(group.term, group.value, again=len(told) > 1)
                told.append(f"{opening(members)} accounted for {both}.")
        return " ".join(told)

    def sample_note(self) -> str:
        return self._sample("", f", with {self._events('case')}", "Case")

    def cell(self, group: Group | OutcomeSummary) -> str:
        return f"{group.counts[1]:,}/{group.counts[0]:,}" if group.counts else f"{group.n:,}"


class ObservedSets(ObservedCases):
    note = "Every estimate, crude or adjusted, allows for the matching."
    table_one_note = "The table ignores the matching."
    group_titles = "Controls", "Cases"

    def __init__(self, wording: OutcomeWords) -> None:
        super().__init__(wording)
        self._sets = counted(self.outcome.sets or 0, "matched set")
        idle = self.outcome.uninformative_sets
        self._where = f" in {self._sets}" + (f", of which {idle:,} carried no information" if idle else "")
        if any(effect.n for effect in self.facts.model.effects):
            self.note = "The counts ignore the matching; every estimate, crude or adjusted, allows for it."

    def sample_note(self) -> str:
        return self._sample("", f", with {self._events('case')} in {self._sets}", "Case")


class ObservedClasses(ObservedOutcome):
    def sentence(self, groups: Sequence[Effect], whom: str) -> Text:
        outcome, classes = self.outcome, self.facts.classes
        subject = f"Among {whom}, {self.wording.words()} {self.names.was(outcome.outcome)}"
        told = self._told_class
        if len(classes) > MOST_NAMED:
            which = f"{self.wording.class_words(told)}, {self._standing(told)},"
            text = f"{subject} {which} in {self._in_class(outcome, told)}."
            return f"{text} That share was {self._shares_in(groups, [told])}." if groups else text
        shares = (f"{self.wording.class_words(name)} in {self._in_class(outcome, name)}" for name in classes)
        text = f"{subject} {listed(shares)}."
        if self.facts.by_class and self.facts.study.design == "case-control":  # which fixed the shares
            sizes = dict(zip(outcome.classes, outcome.counts or (), strict=True))
            first, *rest = (
                f"{sizes[name]:,} in the {self.names.level_words(outcome.outcome, name)} group" for name in classes
            )
            return f"Of {whom}, {listed([first.replace(' in ', ' were in ', 1), *rest])}."
        if self.facts.by_class:
            shares_by_class = dict(zip(outcome.classes, outcome.shares or (), strict=True))
            classes = sorted(classes, key=lambda name: -shares_by_class[name])
            first, *rest = (
                f"{self._class_noun(name)} ({self._in_class(outcome, name).replace(' (', '; ')}" for name in classes
            )
            words = self.wording.words()
            kind = words if A_KIND.search(words) else f"category of {words}"
            kind = "choice" if kind == "vote" else kind
            whom = "them" if whom.startswith("these ") and self._follows_one_count else whom
            text = f"Among {whom}, the most common {kind} was {first}, followed by {listed(rest)}."
            if shares_by_class[classes[0]] == shares_by_class[classes[1]]:
                text = f"Among {whom}, the categories of {words} were {listed([first, *rest])}."
        if len(groups) == 2:  # one class alone can seem to contradict the model
            return f"{text} These percentages were {self._shares_in(groups, classes)}."
        if groups:
            share = f"{self.weighted}share for {self._class_noun(told)}"
            return f"{text} The {share} was {self._shares_in(groups, [told])}."
        return text

    def _class_noun(self, name: str) -> str:
        words = self.wording.class_words(name)
        return words if words.startswith("“") else self.names.level_words(self.outcome.outcome, name)

    def _shares_in(self, groups: Sequence[Effect], classes: Sequence[str]) -> str:
        """A single class has its counts too."""

        def share(group: Effect, name: str) -> str:
            assert group.counts and group.shares
            place = self.outcome.classes.index(name)
            counts = f" ({group.counts[place]:,} of {group.n:,})" if len(classes) == 1 and not self.weighted else ""
            return f"{self.numbers.percent(group.shares[place])}%{counts}"

        places = self.names.places(groups[0].term, [group.value for group in groups])
        shares = (listed(share(group, name) for name in classes) for group in groups)
        told = [f"{amounts} {place}" for amounts, place in zip(shares, places, strict=True)]
        return ", against ".join(told) if len(classes) > 1 else listed(told)

    @property
    def _told_class(self) -> str:
        """The one whose share in each group a sentence gives."""
        return self.outcome.classes[self.outcome.shares.index(max(self.outcome.shares))]

    def _standing(self, name: str) -> str:
        shares = self.outcome.shares
        return f"{'the commonest' if shares.count(max(shares)) == 1 else 'one'} of {in_words(len(shares))} classes"

    def _in_class(self, group: Group | OutcomeSummary, name: str) -> str:
        assert group.counts and group.shares
        place = self.outcome.classes.index(name)
        return f"{group.counts[place]:,} ({self.weighted}{self.numbers.percent(group.shares[place])}%)"

    def sample_note(self) -> str:
        if self.facts.by_class:
            return self._sample(f"; reference category: {self.wording.class_words(self.facts.model.baseline)}")
        names = [self.names.level(self.outcome.outcome, name) for name in self.facts.classes]
        return self._sample(f" ({' < '.join(names if len(names) <= 8 else [*names[:2], '…', names[-1]])})")

    @property
    def digest_title(self) -> str:
        return "n/N (%)"

    def digest(self, group: Group | OutcomeSummary, equation: str, *, sized: bool = True) -> str:
        """Those in the equation's class."""
        assert group.counts and group.shares
        place = self.outcome.classes.index(equation)
        return f"{group.counts[place]:,}/{group.n:,} ({self.numbers.percent(group.shares[place])})"


class ObservedGrades(ObservedClasses):
    def __init__(self, wording: OutcomeWords) -> None:
        super().__init__(wording)
        classes = self.facts.classes
        self._grades = labels = [self.names.level(self.outcome.outcome, name) for name in classes]
        if max(map(len, labels)) > LONGEST_GRADE:
            coded = all(name.isdigit() for name in classes)
            self._grades = classes if coded else [str(rank) for rank in range(1, len(classes) + 1)]
            self.digest_note = f"Grades run from {self._grades[0]} ({labels[0]}) to {self._grades[-1]} ({labels[-1]})."

    def sentence(self, groups: Sequence[Effect], whom: str) -> Text:
        classes, told = self.facts.classes, self._told_class
        if len(classes) <= MOST_NAMED or self.weighted:
            return super().sentence(groups, whom)
        if not groups and len(classes) <= MOST_GRADES:
            share = dict(zip(self.outcome.classes, map(self.numbers.percent, self.outcome.shares), strict=True))
            spread = listed((f"{self.wording.class_words(name)} in {share[name]}%" for name in classes), MOST_GRADES)
            return f"Among {whom}, {self.wording.words()} {self.names.was(self.outcome.outcome)} {spread}."
        place = self.outcome.classes.index(told)
        rank = f"the {'lowest' if told == classes[0] else 'highest'} of {in_words(len(classes))} categories"
        text = (
            f"In all, {self.outcome.counts[place]:,} of {whom} ({self.numbers.percent(self.outcome.shares[place])}%) "
            f"were in {rank} of {self.wording.words()} ({self.wording.class_words(told)})"
        )
        shares = (self._in_class(group, told).replace(" (", f" of {group.n:,} (") for group in groups)
        return self._with_groups(text, groups, shares)

    @property
    def _told_class(self) -> str:
        """The same as in the sentences on the model's probabilities."""
        return scale_of(self.wording).narrated

    def _standing(self, name: str) -> str:
        classes = self.facts.classes
        return f"the {'lowest' if name == classes[0] else 'highest'} of {in_words(len(classes))} classes"

    @property
    def digest_title(self) -> str:
        return "median (IQR)"

    def digest(self, group: Group | OutcomeSummary, equation: str, *, sized: bool = True) -> str:
        """A quartile is the lowest grade that has its share at or below it."""
        shares = dict(zip(self.outcome.classes, group.shares or [], strict=True))
        reached = list(accumulate(shares[name] for name in self.facts.classes))
        lower, median, upper = (self._grades[sum(share < q - 1e-9 for share in reached)] for q in (0.25, 0.5, 0.75))
        return self._with_size(f"{median} ({lower} to {upper})", group, sized)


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


def observations_of(wording: OutcomeWords) -> ObservedOutcome:
    facts = wording.facts
    sorts: dict[Capability, type[ObservedOutcome]] = {
        Capability.MATCHED_SETS: ObservedSets,
        Capability.EVENT_PROBABILITY: ObservedCases if facts.study.design == "case-control" else ObservedEvents,
        Capability.THRESHOLDS: ObservedGrades,
        Capability.CLASS_PROBABILITIES: ObservedClasses,
        Capability.COUNTS: ObservedCounts if facts.outcome.time is None else ObservedRates,
        Capability.RISKS_BY_TIME: ObservedTimes,
    }
    return next((sort for capability, sort in sorts.items() if facts.offers(capability)), ObservedOutcome)(wording)
