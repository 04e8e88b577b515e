"""One of the study's models, from its fit to its record.

Its answers come in parts, each of which can be kept for a later run: first all that shares the model's resamples, and
then each question that stands `apart`, for one further analysis at a time.
"""

import pickle
import weakref
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain, groupby
from typing import Any, NamedTuple, NoReturn, cast

from statreport.analysis.carrying_out import carry_out
from statreport.analysis.describing import describe
from statreport.analysis.fingerprints import fingerprint
from statreport.analysis.plan import PlannedModel
from statreport.analysis.resampling_troubles import monte_carlo_cautions
from statreport.analysis.shared_resamples import SharedResamples
from statreport.analysis.withholding import Identifiers
from statreport.crosscheck.expected import Tally
from statreport.errors import StatReportError
from statreport.estimates.draws import Resampled
from statreport.estimates.estimates import Estimates
from statreport.estimates.likelihood.tuned import HeldOut
from statreport.estimates.specification import Specification
from statreport.findings.about_specification import UnfittedAnalysis
from statreport.findings.asides import Aside
from statreport.fitting.estimators import estimate, estimator_of
from statreport.fitting.likelihood.problem import Problem, pose
from statreport.fitting.tuning.cross_validation import held_out_predictions
from statreport.questions.analyses import MODEL, Analysed, Analysis, Role
from statreport.questions.checking.verdicts import attempting, disagreement, new_tallies, with_tallies
from statreport.questions.question import Inquiry, Question
from statreport.results.check_records import CrossCheck
from statreport.results.description import FittedModel
from statreport.results.model_records import ModelResults
from statreport.results.record import Record
from statreport.sampling.folds import Splitter
from statreport.storage.memory import Memory, remembered
from statreport.study.options import Study
from statreport.study.wording import WordRead, note_reads, noting_reads
from statreport.system.concurrent_tasks import side_by_side
from statreport.system.deferred import Deferred
from statreport.system.workers import Workers


@dataclass(frozen=True)
class RunPart:
    """What one stretch of work adds. It holds no rows, and none of the author's words."""

    records: Sequence[Record]
    tallies: Mapping[str, Tally]
    own: Aside
    """The findings about the model itself."""
    unfitted: Sequence[Aside]
    further: Sequence[Aside]


class Account(NamedTuple):
    """All the parts together."""

    record: ModelResults
    others: Mapping[type[Record], Record]
    """Those that are stored with the study, and not with the model."""
    own: Aside
    unfitted: Sequence[Aside]
    further: Sequence[Aside]


class _ResamplesWanted(BaseException):
    """No handler of an analysis's failures may take it for one."""


class _Undrawn:
    """Stands for the resamples of a model whose record was recalled. It tells that there are draws, and no more."""

    @property
    def draws(self) -> "_Undrawn":
        return self

    def __bool__(self) -> bool:
        return True

    def _wanted(self, *_: object) -> NoReturn:
        raise _ResamplesWanted

    __getattr__ = __getitem__ = __iter__ = __len__ = __contains__ = __or__ = __ror__ = _wanted


@dataclass
class ModelRun:
    """Nothing is fitted until `account` needs it."""

    planned: PlannedModel
    place: int
    workers: Workers
    splitter: Splitter | None = None
    """Deals the folds that several models share."""
    memory: Memory | None = None
    withheld: Collection[str] = ()
    """The columns whose cells may identify people."""
    vet: Callable[[Sequence[Estimates]], None] | None = None
    """May refuse the fit, before anything else is done with it."""
    written: Study | None = None
    """Its options before any was settled, by which `vet` judges."""
    estimates: Sequence[Estimates] | None = None
    """The fit with its resamples, unless its record was recalled."""

    @cached_property
    def problem(self) -> Problem:
        return pose(self.planned.main.model)

    @cached_property
    def held_out(self) -> Sequence[HeldOut]:
        return held_out_predictions(self.problem, self.workers, self.splitter)

    @cached_property
    def key(self) -> str:
        """Of the first part, on which the others build."""
        main, questions = self.planned.main, self._questions(apart=False)
        folds = self.splitter and fingerprint(self.splitter)
        return fingerprint(
            main.model,
            main.effects,
            main.role.heading,
            bool(self.place),
            (self.written, questions[0].source.study),
            [(type(question), question.depends_on(main, self.place)) for question in questions],
            folds if folds and folds != fingerprint(main.model.splitter()) else None,
            self._withheld_of(main),
        )

    def account(self) -> Account:
        record, first = remembered(self.memory, lambda: self.key, self._first_part)
        try:
            later = self._later_parts(first)
        except _ResamplesWanted:
            record, first = self._first_part()
            later = self._later_parts(first)
        return self._joined(record, first, later)

    def _questions(self, *, apart: bool) -> list[Question]:
        return [question for question in self.planned.questions if question.apart == apart]

    def _withheld_of(self, analysis: Analysis) -> set[str]:
        return set(self.withheld) & analysis.model.design.sample.columns.keys()

    def _fitted(self) -> Analysed:
        self.workers.announce(MODEL.stage)
        main = carry_out(self.planned.main, self.workers)
        self.workers.announce(MODEL.stage, 1)
        return main

    def _inquiry(self, main: Analysed, further: Sequence[Analysis], workers: Workers) -> Inquiry:
        unfitted: list[Aside] = []
        run = weakref.proxy(self)  # a circle would keep the design in memory until the collector came by
        inquiry = Inquiry(
            place=self.place,
            main=main,
            refit=partial(_refit, main, further, workers, unfitted),
            fit=estimate,
            refitter=lambda fit, contrasts: estimator_of(fit.model).refitter(fit, contrasts),
            held_out=lambda: run.held_out,
            cross_validate=lambda model: held_out_predictions(pose(model), workers),
            tallies=new_tallies(main.analysis.model.study.confidence),
            unfitted=unfitted,
        )
        for question in self.planned.questions:
            question.prepare(inquiry)
        return inquiry

    def _part(self, inquiry: Inquiry, records: Sequence[Record], own: Aside) -> RunPart:
        further = [aside.without_cells(self.withheld) for aside in inquiry.further]
        return RunPart(records, inquiry.tallies, own.without_cells(self.withheld), inquiry.unfitted, further)

    def _first_part(self) -> tuple[ModelResults, RunPart]:
        questions, workers = self._questions(apart=False), self.workers
        self.main = main = self._fitted()
        if self.vet:
            self.vet(main.outcomes)
        self.inquiry = inquiry = self._inquiry(main, self.planned.further, workers)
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
        specified = main.analysis.model
        if not specified.study.keep_levels:
            model.stored = Identifiers.of([specified]).out_of_model(model.stored, specified.design)
        self.estimates = main.outcomes
        records = [record for kind, record in inquiry.records.items() if issubclass(ModelResults, kind)]
        return model, self._part(inquiry, records, Aside([*findings, *monte_carlo_cautions(model)]))

    def cross_check(self, model: ModelResults) -> CrossCheck:
        """The verdict on the fit, and on each question's record as it stands."""
        for question in self.planned.questions:
            for compare in question.checks(self.inquiry, model):
                with attempting():
                    compare()
        return with_tallies(self.main.checked.verdict.model_copy(deep=True), self.inquiry.tallies)

    def _main_if_needed(self, common: FittedModel) -> Analysed:
        """Of a model whose first part was recalled. A later part that reads its resamples has that one done again."""
        run = weakref.proxy(self)

        def fit() -> list[Analysed]:
            main = run._fitted()
            main.known  # noqa: B018 (as ever, these come before any resamples)
            if SharedResamples(main.outcomes).count:
                for estimates in main.outcomes:
                    estimates.resampled = cast(Resampled, _Undrawn())
            return [main]

        fitted = Deferred(1, fit)
        outcomes = Deferred(len(self.planned.main.model.design.outcomes), lambda: fitted[0].outcomes)
        return Analysed(
            self.planned.main, outcomes, common.measure, lambda: fitted[0].fit_findings(), lambda: fitted[0].cautions()
        )

    def _later_parts(self, first: RunPart) -> list[RunPart]:
        """They depend on the first part, and not on each other."""
        main = self.main if self.estimates else self._main_if_needed(_description(first))
        parts: list[RunPart] = []
        for each, questions in groupby(self._questions(apart=True), lambda question: bool(question.each)):
            if not each:
                parts += [self._later_part(first, main, question, None, self.workers) for question in questions]
                continue
            tasks = [(question, one) for question in questions for one in self._of_role(question.each)]
            cells = max((cells_of(further.model) for _, further in tasks), default=0)
            parts += side_by_side(self.workers, cells, partial(self._further_part, first, main), tasks)
        return parts

    def _of_role(self, role: Role | None) -> list[Analysis]:
        return [analysis for analysis in self.planned.further if analysis.role == role]

    def _further_part(
        self, first: RunPart, main: Analysed, task: tuple[Question, Analysis], workers: Workers
    ) -> RunPart:
        question, further = task
        alike = self._of_role(further.role)
        done = next(place for place, analysis in enumerate(alike) if analysis is further)
        workers.announce(further.role.stage, done, len(alike))
        part = self._later_part(first, main, question, further, workers)
        workers.announce(further.role.stage, done + 1, len(alike))
        return part

    def _later_part(
        self, first: RunPart, main: Analysed, question: Question, further: Analysis | None, workers: Workers
    ) -> RunPart:
        def key() -> str:
            own = further and [
                (further.name, further.model, further.effects, self._withheld_of(further)),
                further.model.design.sample.history.findings,
            ]
            return fingerprint(self.key, type(question), question.depends_on(further or main.analysis, self.place), own)

        def work() -> RunPart:
            part = self._sent(first, question, further, workers) if further and workers.scheduler else None
            return part or self._answered(first, main, question, further, workers)

        return remembered(self.memory, key, work)

    def _answered(
        self, first: RunPart, main: Analysed, question: Question, further: Analysis | None, workers: Workers
    ) -> RunPart:
        inquiry = self._inquiry(main, [further] if further else [], workers)
        inquiry.records |= {type(record): record for record in first.records}
        if further:
            inquiry.refit = lambda role, read, late=(): _carry_out_and_read(main, workers, read, further)
        record = question.answer(inquiry)
        return self._part(inquiry, [record], Aside([finding for _, finding in inquiry.findings]))

    def _sent(self, first: RunPart, question: Question, further: Analysis, workers: Workers) -> RunPart | None:
        """Has a worker of the cluster answer. None if it needs the model's resamples, which are here."""
        bare = copy(question)
        bare.source = replace(question.source, data={}, validation=None, specify=_without_data)
        planned = PlannedModel(self.planned.main, [bare], [further])
        run = ModelRun(planned, self.place, Workers(1), withheld=self.withheld)
        # Packed first, since that draws any imputed sets, on this same cluster.
        job = partial(_on_a_worker, pickle.dumps((run, first)))
        [(answer, reads)] = Workers(1, workers.scheduler).map(further.role.stage, job, [0])
        note_reads(reads)
        if isinstance(answer, str):
            raise StatReportError(answer)
        return answer

    def _joined(self, model: ModelResults, first: RunPart, later: Sequence[RunPart]) -> Account:
        model.name = self.planned.main.name
        others: dict[type[Record], Record] = {}
        for question in self._questions(apart=True):
            kind = question.record
            records = [record for part in later for record in part.records if type(record) is kind]
            record = kind(**dict(_end_to_end(records))) if question.each else records[0]
            if issubclass(ModelResults, kind):
                model = model.model_copy(update=vars(record))
            else:
                others[kind] = record
        parts = [first, *later]
        tallies = {name: Tally.of_all([part.tallies[name] for part in parts]) for name in first.tallies}
        if tallies != first.tallies:
            model.crosscheck = with_tallies(_description(first).crosscheck.model_copy(deep=True), tallies)
        own = [*disagreement(model.crosscheck), *(finding for part in parts for finding in part.own.findings)]
        unfitted = [aside for part in parts for aside in part.unfitted]
        return Account(model, others, Aside(own), unfitted, [aside for part in parts for aside in part.further])


def cells_of(model: Specification) -> int:
    """The size of its design."""
    return len(model.design.sample) * len(model.design.encoding.names)


def _on_a_worker(packed: bytes, _: int) -> tuple[RunPart | str | None, set[WordRead]]:
    """A refusal comes back as its words, lest it be taken for a failure of the cluster."""
    run, first = pickle.loads(packed)
    [question], [further] = run.planned.questions, run.planned.further
    with noting_reads() as reads:
        try:
            main = run._main_if_needed(_description(first))
            return run._answered(first, main, question, further, run.workers), reads
        except StatReportError as refusal:
            return str(refusal), reads
        except _ResamplesWanted:
            return None, reads


def _without_data(study: Study) -> NoReturn:
    raise AssertionError("A worker has the rows of its analysis alone.")


def _description(part: RunPart) -> FittedModel:
    return next(record for record in part.records if isinstance(record, FittedModel))


def _end_to_end(records: Sequence[Record]) -> Iterator[tuple[str, list[Any]]]:
    for name in vars(records[0]) if records else ():
        yield name, [row for record in records for row in getattr(record, name)]


def _carry_out_and_read(main: Analysed, workers: Workers, read: Callable[[Analysed], None], analysis: Analysis) -> None:
    try:
        read(carry_out(analysis, workers, main.outcomes[0] if analysis.borrows_errors else None))
    except StatReportError as refusal:
        if analysis.role.asked:
            raise StatReportError(f"{analysis.heading}: {refusal}") from None
        raise


def _refit(
    main: Analysed,
    planned: Sequence[Analysis],
    workers: Workers,
    unfitted: list[Aside],
    role: Role,
    read: Callable[[Analysed], None],
    late: Sequence[Analysis] = (),
) -> None:
    def carried_out(analysis: Analysis) -> Aside | None:
        try:
            _carry_out_and_read(main, workers if role.asked else Workers(1), read, analysis)
        except StatReportError as refusal:
            if role.asked:
                raise
            reason = UnfittedAnalysis(reason=str(refusal))
            return Aside([reason], role.heading, further=True, variable=analysis.name)
        return None

    if analyses := [analysis for analysis in (*planned, *late) if analysis.role == role]:
        # An analysis that was asked for shares out its own work. The others are small, and run side by side.
        local = workers.local().sized(main.outcomes[0].basis.matrix.columns.size)
        local = replace(local, threads=1) if role.asked else local
        unfitted += filter(None, local.map(role.stage, carried_out, analyses))
