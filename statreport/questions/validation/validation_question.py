"""The options `validation` and `thresholds`: a frozen model on new rows, or on folds that it was not fitted to."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from statreport.data.design import Design
from statreport.data.designs.companions import CORRECT
from statreport.data.designs.status import endings
from statreport.data.doubts.spreads import ask_about_scales, spreads_of
from statreport.data.drawing.validation_rows import draw_validation_sample, validation_design, validation_subgroups
from statreport.data.formula.open_conditions import with_derived_parts
from statreport.data.formula.terms import Formula, columns_of, parse_formula
from statreport.data.reading.sources import Data, existing_file
from statreport.data.samples.sample import Sample
from statreport.data.values import as_number
from statreport.errors import StatReportError
from statreport.estimates.specification import Specification
from statreport.findings.about_rows import IncompleteRows
from statreport.findings.about_validation import ValidatedOnItsOwnData
from statreport.findings.asides import Aside
from statreport.questions.analyses import Analysis, provenance
from statreport.questions.question import Inquiry, Question, StudyInputs
from statreport.questions.survival.observed_curves import median_follow_up
from statreport.questions.validation.case_mix import case_mix
from statreport.questions.validation.cohort import Cohort, held_out_design, strata_of
from statreport.questions.validation.judging import Judge, Judgement
from statreport.questions.validation.risk_groups import risk_groups
from statreport.questions.validation.within_subgroups import in_subgroups
from statreport.results.capabilities import Capability
from statreport.results.data_records import Provenance
from statreport.results.model_records import ValidationRecord
from statreport.results.validation_records import ValidatedOutcome, Validation
from statreport.study.options import Study
from statreport.text.english import opening

READING = ("sheet", "encoding", "separator", "decimal")
TIME_FACTOR = 6


class ValidationQuestion(Question):
    record = ValidationRecord
    section = "validation"
    needs = frozenset({Capability.LIKELIHOOD})
    options = ("validation", "thresholds")

    def __init__(self, source: StudyInputs) -> None:
        super().__init__(source)
        self.designs: dict[int, Design] = {}
        """Of each model, on the validation rows."""
        self.subgroups: dict[str, pd.Categorical] = {}
        """Of the main model's validation rows."""

    def plan(self, models: Sequence[Specification], place: int) -> Iterable[Analysis]:
        """It has no analysis, but reads its data now, so that a fault in them costs no wait."""
        data = self.source.validation
        if place == 0:
            for model in models:
                _refuse_what_is_not_offered(model, external=data is not None)
            _refuse_groups(models[0])
            if data is not None:
                self._read(data, models)
        return ()

    def _read(self, data: Data, models: Sequence[Specification]) -> None:
        source = "the validation data"
        if isinstance(data, str | os.PathLike):
            source = f"the validation file {existing_file(Path(data), 'validation file').name}"
        by_sample: dict[int, dict[int, Specification]] = {}
        for place, model in enumerate(models):
            by_sample.setdefault(id(model.design.sample.history), {})[place] = model
        try:
            for sharing in by_sample.values():
                self._draw(data, sharing, [name for model in models for name in model.design.sample.columns])
            options = self.source.study.validation
            self.subgroups = validation_subgroups(self.designs[0].sample, options.subgroups if options else [])
        except StatReportError as fault:
            told = str(fault).removeprefix(f"{source.rpartition(' file ')[2]} ")
            message = f"In {source}: {fault}" if told == str(fault) else f"{opening(source)} {told}"
            raise StatReportError(message) from None

    def _draw(self, data: Data, models: Mapping[int, Specification], known: Sequence[str]) -> None:
        """Models that share their rows in the study share them in the validation data."""
        first = next(iter(models.values()))
        derived = first.design.sample.derived.expressions
        formulas = [with_derived_parts(parse_formula(model.study.formula or ""), derived) for model in models.values()]
        study = _reading(self.source.study if 0 in models else first.study, data, first.design.sample)
        study = study.changed(validation=self.source.study.validation)
        sample = draw_validation_sample(data, study, [model.design for model in models.values()], formulas, known)
        for (place, model), formula in zip(models.items(), formulas, strict=True):
            self.designs[place] = validation_design(model.design, formula, sample)
            _ask_about_scales(model, formula, sample)
            _refuse_unusable_rows(model, self.designs[place])

    def depends_on(self, analysis: Analysis, place: int) -> object:
        if (design := self.designs.get(place)) is None:
            return None
        return design, provenance(design.sample, ""), design.sample.history.findings, self.subgroups

    def prepare(self, inquiry: Inquiry) -> None:
        inquiry.validation_rows = self.designs.get(inquiry.place)

    def answer(self, inquiry: Inquiry) -> ValidationRecord:
        record = ValidationRecord()
        cohorts: list[Cohort] = []
        if self.designs:
            design = self.designs[inquiry.place]
            digest = design.sample.table.digest()
            if inquiry.place == 0:
                inquiry.further.append(_remarks(inquiry, design, digest))
            cohorts = [Cohort.of(estimates, [design], place) for place, estimates in enumerate(inquiry.outcomes)]
            record.validation = _on_new_rows(inquiry, design, cohorts, digest)
            if inquiry.place == 0 and len(cohorts[0].rows):
                record.validation.subgroups = list(in_subgroups(cohorts[0], self.subgroups, inquiry.fit))
        elif self.source.study.thresholds:
            record.validation = _on_folds(inquiry)
        options = self.source.study.validation
        if options and options.groups and inquiry.place == 0:
            model = inquiry.main.analysis.model
            development = Cohort.of(inquiry.outcomes[0], [model.design, *model.further_sets], 0)
            record.risk_groups = risk_groups(
                inquiry.outcomes[0], [development, *cohorts], options.centiles, inquiry.fit
            )
        return record


def _reading(study: Study, data: Data, sampled: Sample) -> Study:
    """How the study's file is read holds only for another of its kind."""
    file = Path(sampled.table.reading.get("file", ""))
    if not isinstance(data, str | os.PathLike) or not file.name or file.suffix.lower() == Path(data).suffix.lower():
        return study
    return study.changed(**dict.fromkeys(READING))


def _remarks(inquiry: Inquiry, design: Design, digest: str) -> Aside:
    """The study's own file may hold other rows, which another select picks."""
    fitted = inquiry.outcomes[0].design.sample
    if digest == fitted.table.digest() and np.isin(design.sample.row_numbers, fitted.row_numbers).any():
        return Aside([ValidatedOnItsOwnData()])
    told = [finding for finding in design.sample.history.findings if not isinstance(finding, IncompleteRows)]
    return Aside(told, "Validation data")


def _refuse_groups(model: Specification) -> None:
    options = model.study.validation
    if options is None:
        return
    outcomes = model.design.outcomes
    for key in ("groups", "subgroups"):
        if getattr(options, key) and len(outcomes) > 1:
            raise StatReportError(f"In validation, {key} needs a model of one outcome. Leave it out, or keep one.")
    if not options.groups:
        return
    measure = model.family.measure
    lacks = {
        f"one prognostic index, and this {measure.model} has an equation for each class": (
            Capability.CLASS_EQUATIONS in measure.offers
        ),
        "absolute predictions, which matched sets do not give": Capability.MATCHED_SETS in measure.offers,
        "absolute predictions, which case-control data do not give": model.study.design == "case-control",
        "a prognostic index that can be carried to other rows, which absorbed effects cannot": model.design.absorbed,
        "rows that are followed from time zero, as in Surv(time, event) without a start": outcomes[0].entry_name,
    }
    for needed, lacking in lacks.items():
        if lacking:
            raise StatReportError(f"In validation, groups needs {needed}. Leave it out.")


def _refuse_what_is_not_offered(model: Specification, external: bool) -> None:
    study = model.study
    offers = model.family.measure.offers
    if external and model.design.absorbed:
        raise StatReportError(
            "validation is not offered with absorbed effects, which belong to the groups of the study's own rows. "
            'Leave it out, or write the effects as terms: "+ C(firm)" for "| firm".'
        )
    if not study.thresholds:
        return
    if Capability.RISKS not in offers:
        raise StatReportError(
            f"thresholds needs a predicted risk of an event, which this {model.family.measure.model} does not give. "
            "Leave it out, or model an outcome with two values."
        )
    if study.design == "case-control":
        raise StatReportError(
            "thresholds needs absolute risks, which case-control data cannot give, because the share of cases was set "
            "by the design. Leave it out."
        )
    from_time_zero = external and study.times and model.design.outcomes[0].entry_name is None
    if Capability.RISKS_BY_TIME in offers and not from_time_zero:
        raise StatReportError(
            "For a time to an event, thresholds needs validation, times and an outcome Surv(time, event) without a "
            "start. The thresholds are then of the risk by the last of the times."
        )
    if study.imputing and not external:
        raise StatReportError(
            "With imputation, thresholds needs validation: values imputed from the outcome would flatter out-of-fold "
            "predictions. Name a validation file, or leave one of them out."
        )


def _ask_about_scales(model: Specification, formula: Formula, new: Sample) -> None:
    """Times and counts grow with the length of follow-up, which may rightly differ, but hardly as days from years."""
    design = model.design
    sources = new.derived.sources
    predictors = sources(name for factor in design.encoding.factors.values() for name in factor.node.names())
    numbers = [name for name in predictors if not design.levels(name)]
    spreads = {name: spread for name, spread in design.encoding.spreads.items() if name in predictors}
    spreads |= spreads_of((name for name in numbers if name in design.sample.derived), design.sample.values)
    if Capability.MEAN_DIFFERENCES in model.family.measure.offers:
        spreads |= spreads_of(sources(columns_of(formula.outcomes)), design.sample.values)
    times = spreads_of(sources(columns_of([*formula.times[-1:], *formula.offsets])), design.sample.values)
    spreads |= {name: spread for name, spread in times.items() if spread.factor(new.values(name)) >= TIME_FACTOR}
    ask_about_scales(spreads, lambda name: as_number(new.values(name), name), model.study, sampled=True)


def _refuse_unusable_rows(model: Specification, new: Design) -> None:
    offers = model.family.measure.offers
    sample = new.sample
    for outcome in new.outcomes:
        values = outcome.values if outcome.recorded is None else outcome.values[outcome.recorded]
        if Capability.COUNTS in offers:
            wrong = (values < 0) | (np.abs(values - values.round()) > 1e-9 * np.maximum(values, 1))
            sample.refuse_rows(wrong, f"The count {outcome.name} is negative or not whole", CORRECT)
        if len(new.outcomes) == 1 and (not values.any() if Capability.RISKS_BY_TIME in offers else np.ptp(values) == 0):
            raise StatReportError(
                f"The outcome {outcome.name} is the same in every analysed row, so predictions cannot be judged. "
                "Check the column, and which rows are left out."
            )
    model.family.matched_sets(new)
    if not model.study.times:
        return
    strata_of(new)
    follow_ups = [design.outcomes[0].times for design in (model.design, new)]
    longest = min(float(times.max()) for times in follow_ups if times is not None)
    if model.study.thresholds and max(model.study.times) > longest:
        raise StatReportError(
            f"thresholds are of the risk by the last of the times, {max(model.study.times):g}, but follow-up in both "
            f"data sets reaches only {longest:g}. Choose earlier times."
        )


def _on_new_rows(inquiry: Inquiry, design: Design, cohorts: Sequence[Cohort], digest: str) -> Validation:
    model = inquiry.main.analysis.model
    judged = []
    sample = design.sample
    used = np.zeros(len(sample), bool)
    for cohort, outcome in zip(cohorts, design.outcomes, strict=True):
        used[cohort.rows] = True
        unjudged = Judgement(ValidatedOutcome(outcome=outcome.name, n=0))
        judged.append(cohort.judge(inquiry.fit).judgement() if len(cohort.rows) else unjudged)
    robust = Specification(design, model.family, model.study).sampling.robust
    record = _record(judged, provenance(sample, digest, used), int(sample.cases[used].sum()), robust)
    if used.any():
        analysed = design.on_rows(np.flatnonzero(used))
        record.case_mix = list(case_mix(model.design, analysed))
        if (times := analysed.outcomes[0].times) is not None and not analysed.outcomes[0].in_intervals:
            record.follow_up = median_follow_up(times, endings(analysed).codes, analysed.sample.weights)
    return record


def _on_folds(inquiry: Inquiry) -> Validation:
    model = inquiry.main.analysis.model
    judged = []
    for outcome, held in zip(model.design.outcomes, inquiry.held_out(), strict=True):
        design = held_out_design(model.design, outcome, held)
        judged.append(Judge(Specification(design, model.family, model.study), held.eta, {}, inquiry.fit).judgement())
        # Folds share their training rows, which the intervals of these measures do not allow for.
        for metric in judged[-1].summary.metrics.values():
            metric.lower = metric.upper = None
    return _record(judged, None, int(model.design.sample.cases.sum()), model.sampling.robust)


def _record(judged: Sequence[Judgement], data: Provenance | None, n: int, robust: bool) -> Validation:
    first, single = judged[0], len(judged) == 1
    return Validation(
        data=data,
        n=n,
        robust=robust,
        metrics=first.summary.metrics if single else {},
        outcomes=[judgement.summary for judgement in judged],
        thresholds=[row for judgement in judged for row in judgement.thresholds],
        calibration=first.calibration if single else [],
        decision_curve=first.decision_curve if single else None,
    )
