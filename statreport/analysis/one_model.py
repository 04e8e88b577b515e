"""One of the study's models, from its fit to its record."""

import weakref
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain
from typing import Any

from statreport.analysis.carrying_out import carry_out
from statreport.analysis.describing import describe
from statreport.analysis.plan import PlannedModel
from statreport.analysis.resampling_troubles import monte_carlo_cautions
from statreport.analysis.shared_resamples import SharedResamples
from statreport.errors import StatReportError
from statreport.estimates.likelihood.tuned import HeldOut
from statreport.findings.about_specification import UnfittedAnalysis
from statreport.findings.finding import Finding, Labels
from statreport.findings.telling import Remarks
from statreport.fitting.estimators import estimate, estimator_of
from statreport.fitting.likelihood.problem import Problem, pose
from statreport.fitting.tuning.cross_validation import held_out_predictions
from statreport.questions.analyses import MODEL, Analysed, Analysis, Role
from statreport.questions.checking.verdicts import attempting, disagreement, new_tallies, with_tallies
from statreport.questions.question import Inquiry
from statreport.results.check_records import CrossCheck
from statreport.results.description import FittedModel
from statreport.results.model_records import ModelResults
from statreport.sampling.folds import Splitter
from statreport.system.workers import Workers


class ModelRun:
    """Fits one of the study's models when it is made. `results` then resamples it and puts the questions to it."""

    def __init__(self, planned: PlannedModel, place: int, labels: Labels, workers: Workers, splitter: Splitter | None):
        """A `splitter` deals the folds that several models share."""
        self.planned, self.workers, self.splitter = planned, workers, splitter
        self.unfitted: list[Remarks] = []
        workers.announce(MODEL.stage)
        self.main = carry_out(planned.main, workers)
        workers.announce(MODEL.stage, 1)
        run = weakref.proxy(self)  # a circle would keep the design in memory until the collector came by
        self.inquiry = Inquiry(
            place=place,
            main=self.main,
            labels=labels,
            refit=lambda role, read, late=(): run._refit(role, read, late),
            fit=estimate,
            refitter=lambda fit, contrasts: estimator_of(fit.model).refitter(fit, contrasts),
            held_out=lambda: run.held_out,
            cross_validate=lambda model: held_out_predictions(pose(model), workers),
            tallies=new_tallies(planned.main.model.study.confidence),
        )

    @cached_property
    def problem(self) -> Problem:
        return pose(self.planned.main.model)

    @cached_property
    def held_out(self) -> Sequence[HeldOut]:
        return held_out_predictions(self.problem, self.workers, self.splitter)

    def results(self) -> tuple[ModelResults, list[Finding]]:
        main, inquiry, questions, workers = self.main, self.inquiry, self.planned.questions, self.workers
        findings = main.fit_findings()
        workers.announce("Intervals")
        known = main.known
        workers.announce("Intervals", 1)
        bootstrap = SharedResamples(main.outcomes)
        if bootstrap.count:
            pairs = zip(main.outcomes, known, strict=True)
            statistics = [list(chain(*(question.statistics(*pair) for question in questions))) for pair in pairs]
            statistics[0] += chain(*(question.further_statistics(inquiry) for question in questions))
            held_out = self.held_out if main.analysis.model.study.tuned else None
            bootstrap.draw(main.analysis.effects.extra, statistics, held_out, workers)
        workers.announce("Cross-check")
        inquiry.records[FittedModel] = common = main.description()
        workers.announce("Cross-check", 1)
        fields: dict[str, Any] = {}
        for done, question in enumerate(questions):
            workers.announce("Diagnostics and effects", done, len(questions))
            inquiry.records[question.record] = record = question.answer(inquiry)
            if issubclass(ModelResults, question.record):
                fields |= vars(record)
        workers.announce("Diagnostics and effects", len(questions), len(questions))
        model = ModelResults(**vars(describe(main.analysis.name, main, common)), **fields)
        model.crosscheck = self.cross_check(model)
        findings += bootstrap.about_count
        for place, estimates in enumerate(main.outcomes):
            findings += [finding for about, finding in inquiry.findings if about is estimates]
            findings += bootstrap.troubles(place, main, model)
        return model, [*disagreement(model.crosscheck), *findings, *monte_carlo_cautions(model)]

    def cross_check(self, model: ModelResults) -> CrossCheck:
        """The verdict on the fit, and on each question's record as it stands."""
        for question in self.planned.questions:
            for compare in question.checks(self.inquiry, model):
                with attempting():
                    compare()
        return with_tallies(self.main.checked.verdict.model_copy(deep=True), self.inquiry.tallies)

    def _refit(self, role: Role, read: Callable[[Analysed], None], late: Sequence[Analysis]) -> None:
        first = self.main.outcomes[0]

        def carried_out(analysis: Analysis) -> Remarks | None:
            try:
                read(carry_out(analysis, self.workers if role.asked else Workers(1), first))
            except StatReportError as refusal:
                if role.asked:
                    raise StatReportError(f"{analysis.heading}: {refusal}") from None
                heading = role.heading.format(self.inquiry.labels.variable(analysis.name))
                return Remarks([UnfittedAnalysis(reason=str(refusal))], self.inquiry.labels, heading, further=True)
            return None

        # An analysis that was asked for shares out its own work. The others are small, and run side by side.
        workers = self.workers.local().sized(first.basis.matrix.columns.size)
        workers = replace(workers, threads=1) if role.asked else workers
        if analyses := [analysis for analysis in (*self.planned.further, *late) if analysis.role == role]:
            self.unfitted += filter(None, workers.map(role.stage, carried_out, analyses))
