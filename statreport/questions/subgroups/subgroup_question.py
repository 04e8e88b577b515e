"""Subgroup analyses: for each in turn, the model with its main effect and its interaction with the exposure."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from statreport.data.drawing.subgrouping import subgrouping
from statreport.data.encoding import written_term
from statreport.data.samples.people import person_of_each_row
from statreport.errors import NoOverlapError, StatReportError, listed
from statreport.estimates import comparisons
from statreport.estimates.estimates import Estimates, Intervals
from statreport.estimates.exposure_effects import plan_exposure
from statreport.estimates.observed import observed_in
from statreport.estimates.occasions import Occasions
from statreport.estimates.specification import Specification
from statreport.estimates.term_tests import contrast_test, term_tests
from statreport.estimates.two_periods import factors_of_exposure, layout_of, plan_differences
from statreport.families.choice import reads_classes
from statreport.findings.asides import Aside
from statreport.questions.adoption.further_analyses import in_subgroups
from statreport.questions.analyses import Analysed, Analysis, Role, under, with_baseline_of
from statreport.questions.checking.verdicts import disagreement
from statreport.questions.question import Inquiry, Question, StudyInputs
from statreport.questions.reported_values import ratio_of
from statreport.questions.risks.overall_ratios import OverallRatios, exposure_estimates
from statreport.questions.subgroups.excess_risk import excess_risk
from statreport.questions.subgroups.over_time import over_time
from statreport.results.adoption_records import AdoptionRecord
from statreport.results.capabilities import Capability
from statreport.results.model_records import SubgroupsRecord
from statreport.results.subgroup_records import ExcessRisk, SubgroupAnalysis, SubgroupEstimate
from statreport.results.two_period_records import TwoPeriodsRecord
from statreport.study.options import Study
from statreport.study.spellings import level_text

SUBGROUP = Role("Subgroups", "Subgroups by “{}”", asked=True)
ABOUT_THE_MAIN_EFFECT = ("collinear", "absorbed-predictor", "constant-within-sets", "missing")
"""Findings that say nothing of the estimates within subgroups. The table's N shows any missing values."""


class SubgroupQuestion(Question):
    record = SubgroupsRecord
    section = "subgroups"
    apart = True
    each = SUBGROUP

    def __init__(self, source: StudyInputs) -> None:
        super().__init__(source)
        self.entries = []
        # Without an exposure, they are only the segments of a briefing.
        for entry in source.study.subgroups if source.study.exposure else ():
            with under(SUBGROUP.heading.format(entry)):
                self.entries.append(subgrouping(source.data, source.study, entry, classes=reads_classes(source.study)))

    def plan(self, models: Sequence[Specification], place: int) -> Iterable[Analysis]:
        main = models[0]
        last = _last_visit(main)[1] if self.entries else {}
        layout = layout_of(main, self.source.words) if self.entries else None
        for entry in [] if place else self.entries:
            with under(SUBGROUP.heading.format(entry.name)):
                if layout or (cell := factors_of_exposure(main.design)):
                    sources = _cell_sources(main, entry.name, [layout.group, layout.period] if layout else list(cell))
                else:
                    sources = _exposure_sources(main, entry.name, list(last))
                study = entry.crossed_with(sources)
                model = self._specify(with_baseline_of(main, study), entry.name)
                if entry.name not in model.design.predictors:
                    raise StatReportError("It is constant in the analysed rows, or part of a curve. Write a condition.")
                strata = [{entry.name: level} | last for level in comparisons.groups_of(model.design, entry.name)]
                if layout:
                    effects = plan_differences(model.design, layout, strata)
                else:
                    effects = plan_exposure(model.design, main.design, strata)
            yield Analysis(SUBGROUP, entry.name, model, effects)

    def _specify(self, study: Study, name: str, shared: tuple[str, ...] = ()) -> Specification:
        """Each subgroup has its own propensity score, but for the variables that separate the groups within one."""
        try:
            return self.source.specify(study.with_score_within(name, shared))
        except NoOverlapError as refusal:
            if further := [factor for factor in refusal.factors if factor not in (name, *shared)]:
                return self._specify(study, name, (*shared, *further))
            raise

    def answer(self, inquiry: Inquiry) -> SubgroupsRecord:
        record = SubgroupsRecord()
        adoption = inquiry.record(AdoptionRecord).adoption
        staggered = bool(adoption and adoption.staggered)
        untold = (*ABOUT_THE_MAIN_EFFECT, *["staggered-adoption"] * staggered)

        def read(analysed: Analysed) -> None:
            analysis = analysed.analysis
            rows = [row for pair in analysed.with_intervals() for row in _estimates(analysed, inquiry, *pair)]
            record.subgroups += in_subgroups(analysed, rows, inquiry.tallies["adoption"]) if staggered else rows
            verdict = analysed.checked.of_further_analysis(analysis.effects.extra)
            reri = [row for estimates in analysed.outcomes if (row := _excess_risk(analysis, estimates))]
            cases = int(analysis.model.design.sample.cases.sum())
            visit = _last_visit(inquiry.main.analysis.model)[0]
            summary = SubgroupAnalysis(term=analysis.name, n=cases, crosscheck=verdict, reri=reri, visit=visit)
            summary.over_time = over_time(analysis, inquiry)
            summary.people = _people(analysis) if visit is None else {}
            summary.shared_score = list(analysis.model.study.shared_score)
            record.subgroup_analyses.append(summary)
            told = [finding for finding in analysed.findings() if finding.code not in untold]
            findings, name = [*disagreement(verdict), *told], analysis.name
            inquiry.further.append(Aside(findings, "Subgroups by {}", further=True, variable=name, subgroup=name))

        inquiry.refit(SUBGROUP, read)
        return record


def _people(analysis: Analysis) -> dict[str, dict[str, int]]:
    design, study, exposure = analysis.model.design, analysis.model.study, analysis.model.design.exposure
    person = person_of_each_row(design.sample, study) if study.design == "trial" else None
    if person is None or exposure not in design.predictors:
        return {}

    def count(cell: dict[str, Any]) -> int:
        return len(np.unique(person[comparisons.rows_in(design, cell) & ~design.imputed(list(cell))]))

    return {
        level_text(level): {
            level_text(arm): count({analysis.name: level, exposure or "": arm})
            for arm in comparisons.groups_of(design, exposure or "")
        }
        for level in comparisons.groups_of(design, analysis.name)
    }


def _last_visit(main: Specification) -> tuple[Any, dict[str, Any]]:
    """Where the exposure interacts with time, the last visit and its predictors' values; otherwise neither."""
    exposure, occasions = main.design.exposure, Occasions.of(main.design, main.study)
    if exposure and occasions and exposure not in occasions.changing and occasions.crosses_time(exposure):
        return occasions.values[-1], occasions.settings[-1]
    return None, {}


def _exposure_sources(model: Specification, subgroup: str, timing: Sequence[str]) -> list[str]:
    """What the subgroup is to interact with: the exposure, and any terms of it and time."""
    main = model.design
    if main.exposure is None:
        raise StatReportError("The main model lacks the exposure. Add it there.")
    exposure = main.predictors[main.exposure]
    factors = [main.encoding.factors[name] for name in exposure.factors]
    if any(subgroup in (factor.name, *factor.node.names()) for factor in factors):
        raise StatReportError("That is the exposure itself. Name another variable.")
    if others := [name for name in exposure.modifiers if name != subgroup and name not in timing]:
        raise StatReportError(
            f"The exposure already interacts with {listed(others)}, so it has no one estimate in a subgroup. Take "
            "that interaction out of the formula, and list its variable in subgroups."
        )
    timed = (term for name in timing for term in main.predictors[name].terms if subgroup not in term.factors)
    own = {factor for name in (main.exposure, *timing) for factor in main.predictors[name].factors}
    terms = [*((name,) for name in exposure.factors), *(term.factors for term in timed if own >= {*term.factors})]
    return list(
        dict.fromkeys(
            written_term(model.study.formula or "", [main.encoding.factors[name] for name in term]) for term in terms
        )
    )


def _cell_sources(model: Specification, subgroup: str, pair: Sequence[str]) -> list[str]:
    """Where the estimate is an interaction of this pair, each subgroup needs all four cells of its own."""
    design = model.design
    product = [] if design.exposure in pair else _exposure_sources(model, subgroup, [])
    factors = [design.encoding.factors[name] for name in pair]
    if any(subgroup in (factor.name, *factor.node.names()) for factor in factors):
        raise StatReportError("That is one of the two variables whose interaction is estimated. Name another.")
    terms = [factors[:1], factors[1:], *([] if product else [factors])]
    return [*(written_term(model.study.formula or "", term) for term in terms), *product]


def _interaction_p(analysis: Analysis, estimates: Estimates, known: Intervals, differenced: bool) -> float:
    design = estimates.design
    compared = [effect.column for effect in analysis.effects.effects if effect.column is not None]
    if np.isnan(known.estimate[:, compared]).all():
        return np.nan  # the likelihoods can be compared, but say nothing
    if differenced or len(analysis.effects.effects[0].stratum) > 1:  # not all the exposure's terms are then tested
        rows = np.vstack([np.eye(estimates.width), analysis.effects.extra])[compared]
        by_subgroup = rows.reshape(len(comparisons.groups_of(design, analysis.name)), -1, estimates.width)
        return contrast_test(estimates, np.concatenate(by_subgroup[1:] - by_subgroup[0])).p_value
    crossed = [term for term in design.predictors[design.exposure or ""].terms if analysis.name in term.factors]
    columns = [column for term in crossed for column in design.encoding.spans[term.name]]
    return term_tests(estimates, [columns], known)[0].p_value


def _estimates(
    analysed: Analysed, inquiry: Inquiry, estimates: Estimates, known: Intervals
) -> Iterator[SubgroupEstimate]:
    analysis, differenced = analysed.analysis, bool(inquiry.record(TwoPeriodsRecord).two_periods)
    if Capability.ZERO_PART in estimates.offers:
        p_value = OverallRatios.of(analysed, inquiry.outcomes[0].design, analysis.name).interaction_p()
    else:
        p_value = _interaction_p(analysis, estimates, known, differenced)
    for vector, outcome in enumerate(estimates.names):
        for effect, estimate in exposure_estimates(analysed, inquiry, known, vector, analysis.name):
            observed = observed_in(estimates, effect.stratum)
            row = SubgroupEstimate(
                outcome=outcome,
                term=analysis.name,
                level=level_text(effect.stratum[analysis.name]),
                kind=effect.kind,
                value=effect.value,
                against=effect.against,
                n=observed.n or 0,
                interaction_p=p_value,
                observed=observed,
                **vars(estimate),
            )
            if effect.kind == "level" and not differenced:
                row.exposed = observed_in(estimates, effect.stratum | {effect.predictor: effect.value})
                row.reference = observed_in(estimates, effect.stratum | {effect.predictor: effect.against})
            row.ratio = ratio_of(row.estimate, estimates.family.measure)
            yield row


def _excess_risk(analysis: Analysis, estimates: Estimates) -> ExcessRisk | None:
    """Not where the model also adjusts for the subgroup's source: its own ratio is then only a jump at the limit."""
    design = estimates.design
    measure = estimates.family.measure
    effects = analysis.effects.effects
    if not measure.ratio or {Capability.CLASS_PROBABILITIES, Capability.ZERO_PART} & measure.offers:
        return None
    if len(effects) != 2 or effects[0].kind != "level":
        return None
    if len(design.predictors[analysis.name].modifiers) > 1:  # its own ratio then differs with a third variable
        return None
    sources = design.sample.derived.sources
    others = [name for name in design.encoding.columns_needed if name != analysis.name]
    if not set(sources([analysis.name])).isdisjoint(sources(others)):
        return None
    return excess_risk(estimates, analysis.name, effects[0].value, effects[0].against)
