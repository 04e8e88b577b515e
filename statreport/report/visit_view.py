"""A model of people's visits as the report sees it."""

import re
from dataclasses import dataclass

from statreport.report.model_view import ModelView
from statreport.report.prose import capital
from statreport.report.words.display_names import Names
from statreport.results.record import Value
from statreport.results.visit_records import Schedule, VisitDifference, VisitMean
from statreport.study.spellings import level_text
from statreport.text.english import are_people, in_sentence, singular

SPAN = re.compile(r"(minute|hour|day|week|month|year)s?|visit|wave|session|period|occasion|round|age|time", re.I)
PREPOSITIONS = ("at", "on", "in", "after", "before", "during", "by")


def people_of(view: ModelView) -> str:
    """What those who made the visits are called, in the plural."""
    return view.people.plural if view.people else "participants"


def rows_of_people(view: ModelView) -> str:
    return view.unit if view.people else view.study.row_unit or "observations"


def all_randomised(view: ModelView) -> bool:
    """Whether the arms count everyone who was randomised. Rules may have removed people who never were."""
    arms, data = view.model.arms, view.data
    if not (arms and arms[0].people and are_people(people_of(view))) or view.study.select:
        return False
    in_arms = data.rows == sum(arm.rows for arm in arms)
    return in_arms and all(step.kind in ("missing", "outcome") for step in data.flow if step.removed)


def visit_name(names: Names, column: str, visit: Value) -> str:
    """For a table: "Week 12"."""
    level = names.level(column, visit)
    if any(character.isalpha() for character in level):
        return level
    if unit := names.unit(column):
        amount = names.with_unit(level, column)
        return amount.replace(unit, singular(unit)) if level == "1" and SPAN.fullmatch(unit) else amount
    label = names.bare(column)
    return f"{capital(singular(label.lower())) if SPAN.fullmatch(label) else label} {level}"


def visit_words(names: Names, column: str, visit: Value) -> str:
    """For a sentence: "at week 12"."""
    words = names.level_phrase(column, visit) or in_sentence(visit_name(names, column, visit))
    if words[:1].isdigit() and names.bare(column).lower() == "age":
        words = f"age {words}"
    return words if words.partition(" ")[0] in PREPOSITIONS else f"at {words}"


@dataclass(frozen=True)
class VisitView:
    view: ModelView
    schedule: Schedule

    @property
    def people(self) -> str:
        return people_of(self.view)

    @property
    def rows(self) -> str:
        return rows_of_people(self.view)

    @property
    def occasion(self) -> str:
        """Pigs and plots make no visits."""
        return "visit" if are_people(self.people) else "time point"

    @property
    def levels(self) -> list[Value]:
        """The reference last of two, as a trial's sentences have it."""
        levels = [group.level for group in self.schedule.groups]
        rows = self.view.effects.of(self.view.equations[0], self.schedule.term or "")
        references = {row.against for row in rows}
        return sorted(levels, key=lambda level: level in references) if len(levels) == 2 else levels

    @property
    def leads(self) -> bool:
        """Whether the groups' differences by visit are the result, since the model has no one effect that is."""
        schedule, view = self.schedule, self.view
        if schedule.term is None or schedule.term != view.model.exposure or schedule.crossing != "written":
            return False
        return set(view.predictors[schedule.term].modifiers) <= set(schedule.timing)

    @property
    def randomised(self) -> dict[Value, int]:
        """Each arm's people, with those who had no analysed visit. Empty if there are none, or rules left some out."""
        view, groups = self.view, self.schedule.groups
        arms = {arm.level: arm.people or 0 for arm in view.model.arms}
        if view.study.select or view.study.exclude or self.schedule.term != view.model.exposure:
            return {}
        sizes = {group.level: max(arms.get(level_text(group.level), 0), group.people) for group in groups}
        return sizes if any(sizes[group.level] > group.people for group in groups) else {}

    @property
    def sizes(self) -> dict[Value, int]:
        """The people of each group among whom attrition is counted."""
        return self.randomised or {group.level: group.people for group in self.schedule.groups}

    def mean(self, level: Value, visit: Value) -> VisitMean:
        return next(row for row in self.view.model.visits if (row.level, row.visit) == (level, visit))

    def differences(self, visit: Value, scale: str) -> list[VisitDifference]:
        """Each group's with the reference."""
        return [row for row in self.view.model.visit_differences if (row.visit, row.scale) == (visit, scale)]

    def is_baseline(self, visit: Value) -> bool:
        return visit in self.schedule.visits[: self.schedule.baseline]

    def name(self, visit: Value) -> str:
        return visit_name(self.view.names, self.schedule.column, visit)

    def title(self, visit: Value) -> str:
        """The same, marked if it is a baseline that does not say so."""
        marked = self.is_baseline(visit) and any(character.isdigit() for character in str(level_text(visit)))
        return self.name(visit) + " (baseline)" * marked

    def at(self, visit: Value) -> str:
        return visit_words(self.view.names, self.schedule.column, visit)


def visits_of(view: ModelView) -> VisitView | None:
    return VisitView(view, view.model.schedule) if view.model.schedule else None


def leads(view: ModelView) -> bool:
    return bool((visits := visits_of(view)) and visits.leads)
