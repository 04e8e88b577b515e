"""One model of a study as the sections see it: its facts, and a collaborator for each job."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from statreport.errors import StatReportError, nearest, shortened
from statreport.report.model_facts import Index, ModelFacts
from statreport.report.outcomes.absolute_scale import AbsoluteScale, scale_of
from statreport.report.outcomes.follow_up_words import FollowUpWords
from statreport.report.outcomes.group_words import groupings
from statreport.report.outcomes.model_traits import ModelTraits, traits_of
from statreport.report.outcomes.observations import observations_of
from statreport.report.outcomes.observed_outcome import ObservedOutcome
from statreport.report.outcomes.outcome_words import OutcomeWords
from statreport.report.outcomes.score_words import ScoreWords
from statreport.report.predictor_set import PredictorSet
from statreport.report.quoting import Quoting
from statreport.report.style import Style
from statreport.report.words.outcome_names import with_outcome_named
from statreport.results.description import Absorbed
from statreport.results.estimate_records import Effect, Risk, RiskContrast
from statreport.results.model_records import ModelResults
from statreport.results.random_records import Grouping
from statreport.results.study_records import Results
from statreport.study.options import Study
from statreport.study.unit_names import column_of_people, names_the_unit
from statreport.study.variations import CHOOSING_ROWS, OF_A_COLUMN


class People(NamedTuple):
    """Those to whom the rows belong, where they have several each."""

    number: int
    plural: str

    def __str__(self) -> str:
        return f"{self.number:,} {self.plural}"


def _people(views: Sequence["ModelView"]) -> People | None:
    """As any of these models counts them."""
    counts: dict[str, int] = {}
    for view in views:
        for name, count in zip(view.study.cluster_columns, view.model.cluster_counts, strict=False):
            counts.setdefault(name, count)
        effects: list[Absorbed | Grouping] = [*view.model.absorbed, *groupings(view)]
        for effect in effects:
            if len(effect.columns) == 1:
                counts.setdefault(effect.columns[0], effect.levels)
    study = views[0].study
    column = column_of_people(study, counts, views[0].results.labels)
    if column and counts[column] < views[0].model.n:
        return People(counts[column], study.unit or "")
    if followed := next((view.outcome.people for view in views if view.outcome.people), None):
        are_persons = names_the_unit(study.unit, "id", individual=True, grouped=False)
        return People(followed, study.unit if study.unit and are_persons else "subjects")
    return None


def views_of(results: Results, style: Style) -> list["ModelView"]:
    """The main one first. Each has the whole study with its entry's options, and no unit that N does not count."""
    study = Study.model_validate(results.study)
    if study.sections is None and style.sections:
        study = study.changed(sections=style.sections)
    views = []
    for options, model in zip(study.each_model(), results.models, strict=True):
        changes = {key: getattr(options, key) for key in OF_A_COLUMN if key not in ("name", "formula")}
        views.append(
            ModelView(
                results, study.changed(**changes | {"cluster": model.cluster_option or options.cluster}), model, style
            )
        )
    if not study.unit and not any(view.outcome.people for view in views):
        return views
    people = [_people(list(filter(view.shares_rows_with, views))) for view in views]
    if not any(people):
        return views
    return [
        replace(view, study=view.study.changed(unit=None), people=whose)
        for view, whose in zip(views, people, strict=True)
    ]


def _as_a_study(results: Results, options: Study, model: ModelResults) -> Results:
    """The results that one analysis would have as a study by itself. Table 1 and the findings stay the study's."""
    alone = options.changed(models=[], outcomes=[], sensitivity=[], tables=[], figures=[])
    others = ("outcomes", "outcome_models", "comparison", "sensitivity", "sensitivity_analyses")
    fields = {"models": [model], "study": alone.choices(), "data": model.data or results.data}
    lone = results.model_copy(update=fields | {name: [] for name in others})
    return with_outcome_named(lone) if any(model is other for other in results.outcome_models) else lone


@dataclass(frozen=True)
class ModelView(ModelFacts):
    people: People | None = None

    def each_model(self) -> list["ModelView"]:
        return views_of(self.results, self.style)

    @cached_property
    def analyses(self) -> dict[str, "ModelView"]:
        """Each model, the main one first, and then each further outcome, as the only analysis of a study.

        Such a view has its analysis's options and rows, so any section or table can be made of it.
        """
        study = Study.model_validate(self.results.study)
        records = self.results.fitted
        views = {
            model.name: views_of(_as_a_study(self.results, options, model), self.style)[0]
            for options, model in zip((*study.each_model(), *study.each_outcome()), records, strict=True)
        }
        if self.study.unit == study.unit:
            return views
        # A row is not one of the study's unit, though only some of the analyses can tell.
        return {name: replace(view, study=view.study.changed(unit=None)) for name, view in views.items()}

    def alone(self, name: str) -> "ModelView":
        if name not in self.analyses:
            raise StatReportError(f'There is no analysis "{shortened(name)}". {nearest(name, self.analyses)}')
        return self.analyses[name]

    @property
    def table_key(self) -> str:
        """Of its table, where it stands apart from the main model's."""
        return f"estimates-{[model.name for model in self.results.models].index(self.model.name) + 1}"

    def in_written_order(self) -> list["ModelView"]:
        views = self.each_model()
        return [views[place] for place in Study.model_validate(self.results.study).written_order()]

    def estimates_the_same(self, other: "ModelView") -> bool:
        ours, theirs = ([(row.event, row.time) for row in view.model.outcomes] for view in (self, other))
        measure = other.measure
        if self.model.instrumentation or other.model.instrumentation:  # these stand beside least squares
            measure = measure.reworded(model=self.measure.model)
        return measure == self.measure and other.equations == self.equations and ours == theirs

    def shares_rows_with(self, other: "ModelView") -> bool:
        """Whether one sample was drawn for both, or they lost the same rows to the same rules and gaps."""
        if self.model.data is other.model.data:
            return True
        ours, theirs = (
            [view.data.flow, {name: count for name, count in view.data.missing.items() if count}]
            + [getattr(view.study, key) or None for key in CHOOSING_ROWS]
            for view in (self, other)
        )
        return ours == theirs and not any(step.kind in ("singleton", "zeros") for step in self.data.flow)

    def comparable_models(self) -> list["ModelView"]:
        return list(filter(self.estimates_the_same, self.in_written_order()))

    def asks_for(self, section: str) -> bool:
        """Whether the author named it in the option sections."""
        return section in (self.results.study.get("sections") or ())

    @property
    def compared_group(self) -> str:
        """The title beside "Reference" of a column that holds a different group in each block."""
        return "Intervention" if self.study.design == "trial" else "Compared group"

    @property
    def about_prediction(self) -> bool:
        """Whether how well the model predicts is a result, rather than a check."""
        return not self.model.exposure and self.style.reports_prediction

    @cached_property
    def wording(self) -> OutcomeWords:
        return OutcomeWords(self)

    @property
    def risk_noun(self) -> str:
        if self.wording.is_welcome and self.wording.risk == "probability":
            return "risk" if self.is_clinical_trial else "probability"
        return super().risk_noun if self.wording.risk == self.style.words.prevalence else "risk"

    @cached_property
    def observed(self) -> ObservedOutcome:
        return observations_of(self.wording)

    @cached_property
    def absolute(self) -> AbsoluteScale:
        return scale_of(self.wording)

    @cached_property
    def traits(self) -> ModelTraits:
        return traits_of(self.wording)

    @cached_property
    def follow_up(self) -> FollowUpWords:
        return FollowUpWords(self.wording)

    @cached_property
    def score(self) -> ScoreWords:
        return ScoreWords(self)

    @cached_property
    def quoting(self) -> Quoting:
        return Quoting(self)

    @cached_property
    def predictors(self) -> PredictorSet:
        return PredictorSet(self, self.effects)

    @cached_property
    def effects(self) -> Index[Effect]:
        return Index(self.model.effects)

    @cached_property
    def risks(self) -> Index[Risk]:
        return Index(self.model.risks)

    @cached_property
    def marginal(self) -> Index[RiskContrast]:
        return Index(self.model.marginal)


def as_differenced(view: ModelView) -> ModelView:
    """The view whose exposure has one effect, the difference in differences, if the model is of that design."""
    return replace(view, model=view.model.as_differenced(), differenced=True) if view.model.two_periods else view
