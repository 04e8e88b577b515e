"""What was observed of an outcome that is an event or one of several classes."""

import re
from collections.abc import Sequence
from itertools import accumulate

from statreport.errors import counted, listed
from statreport.report.outcomes.absolute_scale import scale_of
from statreport.report.outcomes.observed_outcome import ObservedOutcome
from statreport.report.outcomes.outcome_words import OutcomeWords
from statreport.report.words import comparison_words
from statreport.results.description import OutcomeSummary
from statreport.results.estimate_records import Effect, Group
from statreport.text.document import Text
from statreport.text.english import in_sentence, in_words, is_quoted, opening
from statreport.text.level_frames import after_counts

A_KIND = re.compile(r"^(type|kind|mode|cause) of |\b(category|type|status|class|choice|mode|vote|outcome|diagnosis)$")
MOST_NAMED = 4
MOST_GRADES = 6
"""Ordered classes whose shares one sentence gives, where no groups are compared."""
LONGEST_GRADE = 8
"""Characters in a grade's name, beyond which a median is given by number."""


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
