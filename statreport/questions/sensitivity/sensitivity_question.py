"""Sensitivity analyses: the exposure's estimate under each change, on that analysis's own rows."""

from collections.abc import Iterable, Iterator, Sequence

from statreport.data.drawing.study_sample import draw_sample
from statreport.data.variables.names import resolve_name
from statreport.errors import StatReportError
from statreport.estimates.exposure_effects import plan_exposure
from statreport.estimates.specification import Specification
from statreport.estimates.two_periods import layout_of, plan_differences
from statreport.families.choice import reads_classes
from statreport.findings.about_rows import IncompleteRows
from statreport.findings.about_sensitivity import NothingExcluded
from statreport.findings.asides import Aside
from statreport.questions.adoption.further_analyses import of_variation
from statreport.questions.analyses import Analysed, Analysis, Role, under, with_baseline_of
from statreport.questions.checking.verdicts import disagreement
from statreport.questions.coefficients.complete_rows import complete_rows, on_complete_rows
from statreport.questions.finding_labels import context_of
from statreport.questions.mixed.random_question import random_record
from statreport.questions.question import Inquiry, Question, StudyInputs
from statreport.questions.reported_values import level_of, naming, ratio_of
from statreport.questions.risks.overall_ratios import exposure_estimates
from statreport.results.adoption_records import Adoption, AdoptionRecord
from statreport.results.capabilities import Capability
from statreport.results.description import FittedModel, OutcomeSummary
from statreport.results.model_records import CoefficientsRecord, RisksRecord, overall_effect
from statreport.results.sensitivity_records import SensitivityAnalysis, SensitivityEstimate, SensitivityRecord
from statreport.results.two_period_records import TwoPeriodLayout, TwoPeriodsRecord

SENSITIVITY = Role("Sensitivity analyses", "Sensitivity analysis “{}”", asked=True)


class SensitivityQuestion(Question):
    record = SensitivityRecord
    section = "sensitivity"
    apart = True
    each = SENSITIVITY

    def __init__(self, source: StudyInputs) -> None:
        """Imputation is slow, so where there is any, each entry's columns and rules are tried before it."""
        super().__init__(source)
        varied = [source.study.varied(entry) for entry in source.study.sensitivity]
        for study in varied if any(study.impute for study in (source.study, *varied)) else []:
            with under(SENSITIVITY.heading.format(study.name)):
                [formula] = draw_sample(source.data, study, classes=reads_classes(study))[1]
                known = [name for written in formula.used for name in (written.name, *written.node.names())]
                resolve_name(study.exposure or "", dict.fromkeys(known), "exposure", "a predictor in the formula")

    def plan(self, models: Sequence[Specification], place: int) -> Iterable[Analysis]:
        main, whole = models[0], self.source.study
        if whole.sensitivity and main.design.exposure is None:
            raise StatReportError(f"sensitivity needs the exposure, {whole.exposure}, in the main model. Add it there.")
        for entry in [] if place else whole.sensitivity:
            study = with_baseline_of(main, whole.varied(entry))
            with under(SENSITIVITY.heading.format(study.name)):
                model = self.source.specify(study)
                if study.imputed and study.impute == 0:
                    model = _without_imputed_rows(model)
                layout = self._layout(model, main)
                effects = plan_differences(model.design, layout) if layout else plan_exposure(model.design, main.design)
            yield Analysis(SENSITIVITY, entry["name"], model, effects)

    def _layout(self, model: Specification, main: Specification) -> TwoPeriodLayout | None:
        words = self.source.words
        return layout_of(model, words) if layout_of(main, words) else None

    def depends_on(self, analysis: Analysis, place: int) -> object:
        return self._changes(analysis)

    def _changes(self, analysis: Analysis) -> list[str]:
        study = self.source.study
        return study.changes_of(next(entry for entry in study.sensitivity if entry["name"] == analysis.name))

    def answer(self, inquiry: Inquiry) -> SensitivityRecord:
        record = SensitivityRecord()

        def read(analysed: Analysed) -> None:
            analysis, changes = analysed.analysis, self._changes(analysed.analysis)
            model = analysed.description()
            model.crosscheck = analysed.checked.of_further_analysis(analysis.effects.extra)
            design = analysis.model.design
            main = inquiry.record(AdoptionRecord).adoption
            adoption = of_variation(analysed.outcomes[0], main, inquiry.tallies["adoption"])
            layout = self._layout(analysis.model, inquiry.main.analysis.model)
            summary = SensitivityAnalysis(
                name=analysis.name,
                changes=changes,
                flow=list(design.sample.history.flow),
                model=model,
                terms=[list(term.factors) for term in design.encoding.terms if term.factors],
                absorbed=[list(effect.columns) for effect in design.absorbed],
                strata=[factor.name for factor in design.encoding.strata],
                adoption=adoption,
                two_periods=layout,
                **vars(random_record(analysed.outcomes)),
            )
            record.sensitivity_analyses += [summary]
            record.sensitivity += list(_estimates(analysed, model, inquiry, adoption, layout))
            findings = [*disagreement(model.crosscheck), *analysed.findings(), *analysed.cautions()]
            if "impute" in changes:  # to leave out the incomplete rows is then its point
                findings = [told for told in findings if not isinstance(told, IncompleteRows) or told.imputing]
            if changes == ["exclude"] and model.n == inquiry.record(FittedModel).n:
                findings.append(NothingExcluded())
            own = context_of(analysis.model, {}).circumstances
            inquiry.further.append(Aside(findings, analysis.heading, further=True, own=own))

        inquiry.refit(SENSITIVITY, read)
        return record


def _without_imputed_rows(model: Specification) -> Specification:
    """Of sets that were imputed elsewhere."""
    if complete := on_complete_rows(model):
        return complete
    raise StatReportError(
        f"The {len(complete_rows(model.design)):,} complete rows are too few to fit the model. Leave this entry out."
    )


def _estimates(
    analysed: Analysed, model: FittedModel, inquiry: Inquiry, adoption: Adoption | None, layout: TwoPeriodLayout | None
) -> Iterator[SensitivityEstimate]:
    main, tables = inquiry.record(FittedModel), inquiry.record(CoefficientsRecord)
    relative_to = next(test.relative_to for test in tables.predictors if test.term == main.exposure)
    measure, leading, effects = model.overall_measure, inquiry.record(AdoptionRecord).adoption, tables.effects
    if Capability.ZERO_PART in main.measure.offers:
        effects = [overall_effect(row, []) for row in inquiry.record(RisksRecord).marginal if row.log_ratio]
        relative_to = {}
    if two := inquiry.record(TwoPeriodsRecord).two_periods:
        # Beside fixed effects, the product needs no terms for its group and period.
        absorbed = two.product and not layout and analysed.analysis.model.design.absorbed
        same = layout and all(getattr(two, name) == value for name, value in layout)
        effects, relative_to = [two.effect] if same or absorbed else [], {}
    for (estimates, known), summary in zip(analysed.with_intervals(), model.outcomes, strict=True):
        same_scale = measure.name == main.overall_measure.name and _same_outcome(summary, main)
        for vector, outcome in enumerate(estimates.names):
            for effect, estimate in exposure_estimates(analysed, inquiry, known, vector):
                row = SensitivityEstimate(
                    name=analysed.analysis.name,
                    outcome=outcome,
                    level=level_of(effect.value),
                    n=estimates.n,
                    measure=measure.name,
                    ratio=ratio_of(estimate.estimate, measure),
                    comparable=False,
                    **naming(effect) | vars(estimate),
                )
                if adoption:
                    row = row.model_copy(update=adoption.as_of(row, adoption))
                counterpart = next((other for other in effects if row.compares_as(other)), None)
                alike = same_scale and effect.relative_to == relative_to
                if alike and counterpart and counterpart.term == main.exposure:
                    row.comparable = True
                    if leading and leading.staggered:
                        counterpart = counterpart.model_copy(update=leading.as_of(counterpart, leading))
                    row.agrees = row.lies_within(counterpart)
                yield row


def _same_outcome(summary: OutcomeSummary, main: FittedModel) -> bool:
    """With the same event, baseline class or order of classes."""
    for other in main.outcomes:
        if (other.outcome, other.event, other.classes[:1]) == (summary.outcome, summary.event, summary.classes[:1]):
            return Capability.THRESHOLDS not in main.measure.offers or summary.order == other.order
    return False
