"""An exposure that units adopt and keep, as the report sees it."""

from dataclasses import dataclass, replace

from statreport.report.model_view import ModelView
from statreport.results.adoption_records import Adoption, EventPeriod, turned
from statreport.results.estimate_records import Effect
from statreport.text import english

PLACES = frozenset({"state", "county", "country", "city", "region", "district", "province", "municipality", "school"})
BODIES = frozenset({"firm", "company", "hospital", "clinic", "store", "plant", "household", "worker", "site", "town"})
SPANS = frozenset({"year", "quarter", "month", "week", "day", "wave"})


@dataclass(frozen=True)
class AdoptionView:
    view: ModelView
    record: Adoption

    @property
    def leads(self) -> bool:
        """Otherwise the regression's coefficient estimates the same, and keeps its one interval."""
        return self.record.staggered

    @property
    def periods(self) -> list[EventPeriod]:
        return self.view.model.event_study

    def reached_by(self, share: float) -> list[EventPeriod]:
        """The periods up to the last in which that share of the adopters was observed."""
        later = [row for row in self.periods if row.period >= 0]
        least = share * max((row.adopters for row in later), default=0)
        last = max((row.period for row in later if row.adopters >= least), default=0)
        return [row for row in self.periods if row.period <= last]

    @property
    def has_course(self) -> bool:
        return len(self.periods) > 1

    @property
    def average(self) -> Effect:
        """In the form that can be quoted with either kind of interval."""
        record = self.record
        named = {
            "outcome": self.view.equations[0],
            "term": record.term,
            "value": record.value,
            "against": record.against,
        }
        return Effect.model_validate({**named, "level": None, "kind": "level", "stratum": {}} | turned(record, 1))

    @property
    def quoted(self) -> ModelView:
        """The view whose kind of interval the average has."""
        resampled = self.record.bootstrap_status == "estimated"
        return self.view if resampled else self.by_model

    @property
    def by_model(self) -> ModelView:
        return replace(self.view, study=self.view.study.changed(show_intervals="model"))

    @property
    def plural(self) -> str:
        """What adopts."""
        people = self.view.people
        if people and people.number == self.record.units:
            return people.plural
        noun = self.view.names.bare(self.record.unit[-1]).lower().removesuffix(" id")
        return (f"{noun[:-1]}ies" if noun.endswith("y") else f"{noun}s") if noun in PLACES | BODIES else "units"

    def units(self, count: int) -> str:
        return f"{english.in_words(count)} {english.singular(self.plural) if count == 1 else self.plural}"

    @property
    def span(self) -> str:
        """What the event study counts in."""
        noun = self.view.names.bare(self.record.period).lower()
        return noun if noun in SPANS and self.record.step == 1 else "period"

    def spans(self, count: int) -> str:
        return self.span if count == 1 else f"{english.in_words(count)} {self.span}s"

    def date(self, name: str) -> str:
        """As in "2005", or "period 3"."""
        names, column = self.view.names, self.record.period
        level = names.level(column, name)
        return f"{english.in_sentence(names.bare(column))} {level}" if level.isdigit() and len(level) != 4 else level

    @property
    def outcome(self) -> str:
        view = self.view
        if view.logarithm:
            return view.wording.unlogged
        modelled = view.wording.modelled(view.equations[0])
        return view.wording.words(view.equations[0]) if modelled.startswith("mean ") else modelled


def adoption_of(view: ModelView) -> AdoptionView | None:
    return AdoptionView(view, view.model.adoption) if view.model.adoption else None


def leading_adoption(view: ModelView) -> AdoptionView | None:
    adoption = adoption_of(view)
    return adoption if adoption and adoption.leads else None


def as_adopted(view: ModelView) -> ModelView:
    """The view whose exposure has the estimate that the Summary gives it."""
    return replace(view, model=view.model.as_adopted()) if leading_adoption(view) else view
