"""A study as a list of analyses. All are set up before the long work, and none moves the main one."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Self

from statreport.analysis.doubts.rival_outcomes import ask_about_rivals
from statreport.analysis.doubts.settling import ask_about_terms, with_settled_rows
from statreport.analysis.observing.observed_exhibits import check_columns, shown_columns
from statreport.analysis.shared_rows import StudyOfSample, picks_other_rows, row_groups
from statreport.analysis.specifying import specify
from statreport.analysis.unreached_times import refuse_unreached_times
from statreport.analysis.unused_values import refuse_unused_values
from statreport.data.drawing.study_sample import draw_sample
from statreport.data.formula.terms import parse_formula
from statreport.data.reading.sources import Data
from statreport.data.variables.names import resolve_name
from statreport.errors import StatReportError, listed
from statreport.estimates.comparisons import plan_effects
from statreport.estimates.specification import Specification
from statreport.families.choice import reads_classes
from statreport.fitting.estimators import estimator_of
from statreport.questions.analyses import MODEL, OUTCOME, Analysis, Role, under
from statreport.questions.question import Question, StudyInputs, require_offered
from statreport.questions.registry import QUESTIONS
from statreport.storage.memory import Memory
from statreport.study.conflicts import model_names
from statreport.study.options import Study
from statreport.system.workers import Workers


@dataclass(frozen=True)
class PlannedModel:
    """One of the study's models, the questions that are put to it, and the further analyses that those want."""

    main: Analysis
    questions: Sequence[Question]
    further: Sequence[Analysis]


@dataclass(frozen=True)
class Plan:
    study: Study
    """With any cluster that was found for it."""
    planned: Sequence[PlannedModel]
    """The study's models, the main one first."""
    outcomes: Sequence[PlannedModel]
    on_main_rows: Sequence[int]
    """The places of the models that share the main one's rows."""

    @classmethod
    def of(
        cls, data: Data, study: Study, validation: Data | None, workers: Workers, memory: Memory | None = None
    ) -> Self:
        """What can be refused before any value is imputed, is."""
        formulas = [analysis.formula or "" for analysis in (*study.each_model(), *study.each_outcome())]
        varied = {entry["name"] for entry in study.sensitivity}

        def specify_part(part: Study, others: Sequence[str] = formulas) -> list[Specification]:
            return specify(data, part, workers, others, shown_columns(study, part), memory)

        def specify_main(study: Study) -> list[Specification]:
            return specify_part(row_groups(study)[0].study)

        def specify_further(further: Study) -> Specification:
            [model] = specify_part(further, ())
            if further.name in varied and model.study.formula != shared[0].study.formula:
                ask_about_terms(model)
            return model

        def questions_of(own: Study, validation: Data | None, further: bool = False) -> list[Question]:
            source = StudyInputs(
                data=data,
                study=own,
                validation=validation,
                specify=specify_further,
                of_a_further_outcome=further,
                whole=study,
            )
            return [kind(source) for kind in QUESTIONS]

        def specify_apart(apart: Study, heading: str, examined: bool) -> Sequence[Specification]:
            """Rows are `examined` for repeats where the main model's say nothing of them."""

            def specify_clustered(clustered: Study) -> list[Specification]:
                members = [model.changed(cluster=clustered.cluster) for model in apart.each_model()]
                return specify_part(StudyOfSample.of(members))

            with under(heading):
                models = specify_part(apart)
                for model in models:
                    ask_about_terms(model)
                return with_settled_rows(models, apart, data, specify_clustered)[0] if examined else models

        names = model_names(study)
        _refuse_idle_options(study)
        _try_rows(data, study)
        questions = questions_of(study, validation)
        as_written = specify_main(study)
        for model in as_written:
            ask_about_terms(model)
        shared, study = with_settled_rows(as_written, study, data, specify_main)
        if shared is not as_written:
            questions = questions_of(study, validation)
        first, *others = row_groups(study)
        by_place = dict(zip(first.places, shared, strict=True))
        for places, apart in others:
            fitted = specify_apart(apart, _heading(study, places), picks_other_rows(apart, first.study))
            by_place |= dict(zip(places, fitted, strict=True))
        models = [by_place[place] for place in range(len(names))]
        planned = []
        for place, name in enumerate(names):
            with under(name) if place else nullcontext():
                _require_stated_exposure(models[place], study)
                planned.append(_planned(MODEL, name, models, place, questions))
        outcomes = []
        for outcome in study.each_outcome():
            name = outcome.name or ""
            alone = specify_apart(StudyOfSample.of([outcome]), OUTCOME.heading.format(name), examined=True)
            with under(OUTCOME.heading.format(name)):
                _require_stated_exposure(alone[0], study)
                cluster = outcome.cluster or (None if alone[0].design.absorbed else alone[0].study.cluster)
                asked = questions_of(outcome.changed(cluster=cluster), None, further=True)
                outcomes.append(_planned(OUTCOME, name, alone, 0, asked))
        refuse_unreached_times([*models, *(outcome.main.model for outcome in outcomes)])
        each_outcome = [planned[0].main, *(outcome.main for outcome in outcomes)]
        for analysis in each_outcome:
            with under(analysis.heading) if analysis.role == OUTCOME else nullcontext():
                ask_about_rivals(analysis.model, [other.model for other in each_outcome])
        refuse_unused_values([*models, *(outcome.main.model for outcome in outcomes)])
        return cls(study, planned, outcomes, first.places)

    @property
    def models(self) -> list[Specification]:
        return [planned.main.model for planned in self.planned]

    @property
    def further(self) -> list[Analysis]:
        """Those that the author asked for."""
        return [
            analysis
            for planned in (*self.planned, *self.outcomes)
            for analysis in planned.further
            if analysis.role.asked
        ]


def _heading(study: Study, places: Sequence[int]) -> str:
    names = model_names(study)
    return listed(names[place] for place in places)


def _refuse_idle_options(study: Study) -> None:
    """The study's are for whichever analyses can take them. An entry's are for that entry."""

    def timed(analyses: Sequence[Study]) -> bool:
        return any(parse_formula(analysis.formula or "").times for analysis in analyses)

    refusal = '{} is for a time to an event, as in "Surv(time, died) ~ x". Leave it out.'
    models, outcomes = study.each_model(), study.each_outcome()
    for option in ("times", "periods"):
        if getattr(study, option) and not timed([*models, *outcomes]):
            raise StatReportError(refusal.format(option))
        for name, model in zip(model_names(study), models, strict=True):
            if getattr(model, option) not in ([], getattr(study, option)) and not timed([model]):
                raise StatReportError(f"{name}: {refusal.format(option)}")
    if study.competing and not timed(models):
        raise StatReportError(refusal.format("competing"))
    for outcome in outcomes:
        for option in ("times", "periods", "competing"):
            if getattr(outcome, option) and not timed([outcome]):
                raise StatReportError(f"{OUTCOME.heading.format(outcome.name)}: {refusal.format(option)}")


def _require_stated_exposure(model: Specification, study: Study) -> None:
    """The study's exposure may be absent from a model. One that its entry names may not."""
    if model.study.exposure not in (None, study.exposure) and model.design.exposure is None:
        resolve_name(model.study.exposure or "", model.design.predictors, "exposure", "a predictor in its formula")


def _try_rows(data: Data, study: Study) -> None:
    """The study's own mistakes are not an entry's; and imputation is slow, so no other sample's fault waits for it."""
    main, *others = row_groups(study)
    apart = [(_heading(study, places), group) for places, group in others]
    apart += [(OUTCOME.heading.format(outcome.name), outcome) for outcome in study.each_outcome()]
    varied = [study.varied(entry) for entry in study.sensitivity]
    imputing = any(analysis.imputing for analysis in (main.study, *varied, *(group for _, group in apart)))
    if study.subgroups or (imputing and (varied or apart)):
        draw_sample(data, main.study, classes=reads_classes(main.study))
    for heading, group in apart if imputing else []:
        with under(heading):
            draw_sample(data, group, classes=reads_classes(group))
    for part in (main.study, *(group for _, group in apart), *varied) if imputing else ():
        check_columns(data, study, part)


def _planned(
    role: Role, name: str, models: Sequence[Specification], place: int, questions: Sequence[Question]
) -> PlannedModel:
    model = models[place]
    estimator = estimator_of(model)
    offers = estimator.offers(model)
    for question in questions:
        for option in question.options:
            if getattr(model.study, option):
                require_offered(question.needs, offers, option, estimator.measure(model), in_entry=place > 0)
    put = [question for question in questions if question.needs <= offers]
    further = [
        analysis for question in put for analysis in question.plan(models, place) if analysis.role.needs <= offers
    ]
    return PlannedModel(Analysis(role, name, model, plan_effects(model.design)), put, further)
