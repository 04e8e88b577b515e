"""One model's records, with its study, style and names: what every part of a report starts from."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Generic, NamedTuple, TypeVar

from statreport.report.number_format import NumberFormat
from statreport.report.style import Style
from statreport.report.words.display_names import Names
from statreport.report.words.study_names import names_of
from statreport.results.capabilities import Capability
from statreport.results.data_records import Provenance
from statreport.results.description import Logarithm, OutcomeSummary
from statreport.results.estimate_records import Named, PredictorTest
from statreport.results.measure import Measure
from statreport.results.model_records import ModelResults
from statreport.results.study_records import Results
from statreport.study.options import Study
from statreport.study.unit_names import column_of_people
from statreport.text.bands import in_numeric_order
from statreport.text.document import Text, Tied
from statreport.text.english import are_organs, singular

PERIODS = ("year", "quarter", "month", "week", "day")
Indexed = TypeVar("Indexed", bound=Named | PredictorTest)


class PanelShape(NamedTuple):
    unit: str
    units: int
    period: str
    periods: int
    balanced: bool

    @property
    def rows(self) -> str:
        return "observations" if " " in self.unit else f"{singular(self.unit)}-{self.period}s"


class Index(Generic[Indexed]):
    """A long table's rows, by outcome and term."""

    def __init__(self, rows: Iterable[Indexed]) -> None:
        self._rows: dict[tuple[str | None, str], list[Indexed]] = defaultdict(list)
        for row in rows:
            self._rows[row.outcome, row.term].append(row)

    def of(self, outcome: str | None, term: str) -> list[Indexed]:
        return self._rows.get((outcome, term), [])


@dataclass(frozen=True)
class ModelFacts:
    results: Results
    study: Study
    model: ModelResults
    style: Style
    differenced: bool = field(default=False, kw_only=True)
    """Whether the exposure's effect is a difference in differences, and is to be called one."""
    elasticity: tuple[str, str] | None = field(default=None, kw_only=True)
    """Of what and with respect to what, where the exposure's effect is to be told as one."""

    @cached_property
    def names(self) -> Names:
        names = names_of(self.results, self.model, trial=self.study.design == "trial")
        if self.differenced and (two := self.model.two_periods):
            return replace(names, differenced={self.model.exposure or "": two})
        term, unit = self.model.exposure, self.results.study.get("unit")
        if not term or not unit or self.study.unit:
            return names
        if term == names.arms:
            crosses_over = any(row.repeated for row in self.model.predictors if row.term == term)
            return replace(names, conditions=names.conditions | {term}) if crosses_over else names
        effects = {effect.columns[0]: effect.levels for effect in self.model.absorbed if len(effect.columns) == 1}
        own = column_of_people(self.study.changed(unit=unit), effects, self.results.labels)
        # Beside the units' own effects, only what varies within them has an estimate.
        tests = [row for row in self.model.predictors if row.term == term and row.kind == "level"]
        if not any(row.repeated or own and not row.modifiers for row in tests):
            return names
        if term in names.conditions and not own and names.answer(term, names.levels.get(term, [""])[0]) is None:
            return names
        rows = self._row_unit
        if self.panel and self.panel.balanced and not self.study.row_unit:
            rows = self.panel.rows
        return replace(names, within={term: rows})

    @cached_property
    def panel(self) -> PanelShape | None:
        """Where the fixed effects are those of the study's unit and of a period."""
        unit = self.results.study.get("unit")
        effects = {effect.columns[0]: effect.levels for effect in self.model.absorbed if len(effect.columns) == 1}
        if not unit or len(effects) != 2 or math.prod(effects.values()) < self.model.n:
            return None
        own = column_of_people(self.study.changed(unit=unit), effects, self.results.labels)
        time = next(name for name in effects if name != own)
        period = self.results.labels.get(time, time).lower()
        if not own or period not in PERIODS:
            return None
        return PanelShape(unit, effects[own], period, effects[time], math.prod(effects.values()) == self.model.n)

    @property
    def _row_unit(self) -> str:
        """Ten centres in 20 weeks make 200 centre-weeks, and not 200 weeks."""
        rows = self.study.row_unit
        return self.panel.rows if rows and self.panel and rows == f"{self.panel.period}s" else rows or "observations"

    @property
    def data(self) -> Provenance:
        """Where this model's rows came from."""
        return self.model.data or self.results.data

    @property
    def numbers(self) -> NumberFormat:
        return self.style.numbers

    @cached_property
    def measure(self) -> Measure:
        """The family's measure, in the style's words."""
        measure = self.style.worded(self.model.measure)
        if Capability.RISK_RATIOS in measure.offers and (noun := self.risk_noun) != "risk":
            measure = measure.reworded(name=f"{noun} ratio", plural=f"{noun} ratios", short="PR", modelled=noun)
        if self.study.design == "case-control":
            measure = measure.without_risks()
        if self.elasticity:
            of_outcome = "{measure} of " + self.elasticity[0].replace("{", "{{").replace("}", "}}")
            return measure.reworded(name="elasticity", short="elasticity", plural="elasticities", of_outcome=of_outcome)
        if not self.differenced:
            return measure
        noun, rest = ("ratio", f"of {measure.plural}") if measure.ratio else ("difference", "in differences")
        name = f"{noun} {rest}"
        return measure.reworded(name=name, short=name, plural=f"{noun}s {rest}", of_outcome="{measure} for {outcome}")

    @property
    def risk_noun(self) -> str:
        """What a ratio of probabilities is called a ratio of."""
        return self.style.words.prevalence if self.study.design == "cross-sectional" else "risk"

    @property
    def is_clinical_trial(self) -> bool:
        """Its readers speak of a risk ratio and a risk difference even where the event is welcome."""
        return self.study.design == "trial" and self.style.words.trial == "trial" and self.style.tables.of_effects

    def offers(self, *capabilities: Capability) -> bool:
        """Whether the measure offers any of them."""
        return not self.model.measure.offers.isdisjoint(capabilities)

    @property
    def by_class(self) -> bool:
        """Whether each class but the baseline has an equation, and a predictor one test across them."""
        return self.offers(Capability.CLASS_EQUATIONS)

    @property
    def has_classes(self) -> bool:
        return self.offers(Capability.CLASS_PROBABILITIES)

    @property
    def of_means(self) -> bool:
        """Whether effects are in the outcome's own units."""
        return self.offers(Capability.MEAN_DIFFERENCES)

    @property
    def several(self) -> bool:
        return len(self.model.outcomes) > 1

    @property
    def shrunk(self) -> bool:
        return self.model.penalty not in (None, "firth")

    @property
    def outcome(self) -> OutcomeSummary:
        return self.model.outcomes[0]

    @property
    def logarithm(self) -> Logarithm | None:
        """None for an elasticity, which is not to be turned into a percentage."""
        return None if self.elasticity else self.outcome.logarithm

    @property
    def classes(self) -> list[str]:
        order = self.outcome.order
        return order if self.outcome.declared_order or self.offers(Capability.THRESHOLDS) else in_numeric_order(order)

    @cached_property
    def equations(self) -> list[str]:
        """By the name that their records have as `outcome`."""
        if self.by_class:
            return [name for name in self.classes if name != self.model.baseline]
        return [outcome.outcome for outcome in self.model.outcomes]

    @property
    def predictor(self) -> str:
        return self.style.words.predictor

    def spelt(self, word: str) -> str:
        return self.style.words.spelt(word)

    @property
    def unit(self) -> str:
        """What N counts, in the plural."""
        if self.outcome.in_intervals:
            return "intervals"
        return self.study.unit or ("trials" if self.outcome.trials else self._row_unit)

    @property
    def individuals(self) -> str:
        """The plural for the people, where rows are their visits."""
        return self.results.study.get("unit") or "participants"

    @property
    def organs(self) -> str:
        """The plural for the rows, if they are such as eyes or teeth."""
        rows = self.study.row_unit or self.study.unit or ""
        return rows if are_organs(rows) else ""

    @property
    def has_repeats(self) -> bool:
        """Whether the study's unit has several rows each, so that a bare n would be misread."""
        return bool(self.results.study.get("unit")) and not self.study.unit

    @property
    def outcome_people(self) -> int | None:
        """Of recurrent events, whose intervals are only a layout: the people who were followed, if a column says."""
        return self.outcome.people if self.offers(Capability.RECURRENT_EVENTS) else None

    def units(self, count: int) -> str:
        return f"{count:,} {singular(self.unit) if count == 1 else self.unit}"

    @property
    def significance(self) -> float:
        """The p-value that goes with the intervals."""
        return round(1 - self.study.confidence, 6)

    @property
    def ci(self) -> str:
        return f"{self.study.confidence * 100:g}% CI"

    def with_ci(self, title: str, kind: str = "") -> Text:
        """A title with "(95% CI)" after it."""
        left, right = "[]" if self.numbers.bracketed else "()"
        if kind:
            return f"{title} {left}{kind} {self.ci}{right}"
        return (f"{title} ", Tied(tuple(f"{left}{self.ci}{right}".split())))
