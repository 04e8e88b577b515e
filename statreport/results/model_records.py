"""Everything about one model: its description, and the record of each question."""

from typing import Self

from statreport.results.adoption_records import AdoptionRecord
from statreport.results.balance_records import BalanceRecord, EValuesRecord
from statreport.results.briefing_records import Briefing
from statreport.results.check_records import Diagnostics
from statreport.results.contrast_records import LevelMean, LevelPair, PlannedContrast
from statreport.results.data_records import Arm, Crossover
from statreport.results.description import ModelDescription
from statreport.results.estimate_records import (
    BootstrapLimits,
    Coefficient,
    Compared,
    Effect,
    Estimate,
    Group,
    Histogram,
    PredictorTest,
    ResponseCurve,
    Risk,
    RiskContrast,
    RiskCurve,
    Shape,
    TermTest,
    Threshold,
)
from statreport.results.instrument_records import InstrumentsRecord
from statreport.results.joint_test_records import JointTestsRecord
from statreport.results.margin_records import (
    DifferenceInDifferences,
    InteractionLine,
    Margin,
    StratumCurve,
    StratumRisk,
)
from statreport.results.measure import Measure
from statreport.results.mediation_records import MediationRecord
from statreport.results.nomogram_records import NomogramRecord
from statreport.results.over_time_records import PeriodsRecord, RestrictedMeansRecord
from statreport.results.performance_records import Classification, Metric, ResidualPlots, Rootogram, Tuning
from statreport.results.random_records import MixedSummary, RandomComponent
from statreport.results.record import Number, Record
from statreport.results.statistic_records import StatisticsRecord
from statreport.results.subgroup_records import SubgroupAnalysis, SubgroupEstimate
from statreport.results.survival_records import (
    Incidence,
    IncidenceCurve,
    KaplanMeier,
    SchoenfeldResiduals,
    SurvivalAt,
    SurvivalGroup,
    TimeToEvent,
)
from statreport.results.two_period_records import TwoPeriodsRecord
from statreport.results.validation_records import RiskGroups, Validation
from statreport.results.visit_records import LastVisit, VisitCovarianceRecord, VisitsRecord


class CoefficientsRecord(Record):
    coefficients: list[Coefficient]
    effects: list[Effect]
    predictors: list[PredictorTest]
    terms: list[TermTest]
    histograms: list[Histogram]
    zero_coefficients: list[Coefficient] = []
    zero_effects: list[Effect] = []
    """Of a zero part: log odds of any count for a hurdle, and of an excess zero under zero inflation."""
    zero_measure: Measure | None = None
    complete_n: int | None = None
    """Under imputation, the cases that needed none."""


class RandomRecord(Record):
    random: list[RandomComponent] = []
    mixed: MixedSummary | None = None


class RisksRecord(Record):
    risks: list[Risk] = []
    marginal: list[RiskContrast] = []


class ArmsRecord(Record):
    arms: list[Arm] = []
    crossover: Crossover | None = None
    last_visit: LastVisit | None = None


class CurvesRecord(Record):
    risk_curves: list[RiskCurve] = []
    shapes: list[Shape] = []
    interaction_lines: list[InteractionLine] = []
    curves: list[ResponseCurve] = []


class MarginsRecord(Record):
    margins: list[Margin] = []
    margins_by_stratum: list[Margin] = []
    curves_by_stratum: list[StratumCurve] = []
    risks_by_stratum: list[StratumRisk] = []
    differences_in_differences: list[DifferenceInDifferences] = []


class ContrastsRecord(Record):
    contrasts: list[PlannedContrast] = []


class PairsRecord(Record):
    means: list[LevelMean] = []
    pairs: list[LevelPair] = []


class PerformanceRecord(Record):
    metrics: dict[str, Metric] = {}
    """Of the only outcome; empty where there are several."""
    classification: list[Classification] = []
    tuning: Tuning | None = None


class ValidationRecord(Record):
    validation: Validation | None = None
    risk_groups: RiskGroups | None = None


class DiagnosticsRecord(Record):
    diagnostics: list[Diagnostics] = []


class SpreadRecord(Record):
    residuals: ResidualPlots | None = None
    rootogram: Rootogram | None = None


class ThresholdsRecord(Record):
    thresholds: list[Threshold] = []


class SurvivalRecord(Record):
    survival: list[SurvivalGroup] = []
    survival_at: list[SurvivalAt] = []
    kaplan_meier: list[KaplanMeier] = []
    incidence: list[Incidence] = []
    incidence_curves: list[IncidenceCurve] = []
    time_to_event: TimeToEvent | None = None
    logrank_p: Number = None
    gray_p: Number = None
    """That the exposure's groups have the same cumulative incidence of the event."""


class ProportionalityRecord(Record):
    proportional_p: Number = None
    """Of all terms together."""
    schoenfeld: list[SchoenfeldResiduals] = []


class SubgroupsRecord(Record):
    subgroups: list[SubgroupEstimate] = []
    subgroup_analyses: list[SubgroupAnalysis] = []


class BriefingRecord(Record):
    briefing: Briefing | None = None


def overall_effect(row: RiskContrast, effects: list[Effect]) -> Effect:
    """With what was observed in its group, if one of the count part's `effects` has that."""
    alike = next((effect for effect in effects if effect.value == row.value and not effect.stratum), None)
    fields = {name: getattr(alike, name) for name in Group.model_fields if alike}
    fields |= {name: getattr(row, name) for name in Compared.model_fields} | dict(row.log_ratio or ())
    if row.interval == "bootstrap":
        fields |= {"bootstrap_lower": fields["lower"], "bootstrap_upper": fields["upper"]}
        fields["bootstrap_status"] = alike.bootstrap_status if alike else "not run"
    return Effect(stratum={}, **fields)


class ModelResults(
    BriefingRecord,
    StatisticsRecord,
    SubgroupsRecord,
    MediationRecord,
    PeriodsRecord,
    RestrictedMeansRecord,
    ProportionalityRecord,
    SurvivalRecord,
    ThresholdsRecord,
    SpreadRecord,
    DiagnosticsRecord,
    NomogramRecord,
    ValidationRecord,
    PerformanceRecord,
    InstrumentsRecord,
    TwoPeriodsRecord,
    AdoptionRecord,
    VisitCovarianceRecord,
    VisitsRecord,
    PairsRecord,
    ContrastsRecord,
    MarginsRecord,
    CurvesRecord,
    ArmsRecord,
    RisksRecord,
    JointTestsRecord,
    RandomRecord,
    EValuesRecord,
    BalanceRecord,
    CoefficientsRecord,
    ModelDescription,
):
    """In results.json their fields stand side by side, those of the last of them first."""

    def as_overall(self) -> Self:
        """Of a model with a zero part, a copy whose effects are ratios of overall means, and not one part's."""
        if not self.zero_coefficients:
            return self
        effects, tests = [], []
        for test in self.predictors:
            own = [row for row in self.effects if row.term == test.term]
            ratios = [overall_effect(row, own) for row in self.marginal if row.term == test.term and row.log_ratio]
            if not ratios:
                unknown = vars(Estimate(status="separated")) | vars(BootstrapLimits())
                effects += [row if row.status == "reference" else row.model_copy(update=unknown) for row in own]
                tests.append(test)
                continue
            effects += [*(row for row in own if row.status == "reference" and not row.stratum), *ratios]
            p_value = ratios[0].p_value if len(ratios) == 1 else test.p_value
            tests.append(test.model_copy(update={"modifiers": [], "p_value": p_value}))
        return self.model_copy(update={"effects": effects, "predictors": tests, "measure": self.overall_measure})

    def as_differenced(self) -> Self:
        """Of two groups in two periods, a copy in which the exposure's one effect is the difference in differences."""
        if not self.two_periods:
            return self
        effect = self.two_periods.effect
        alone: dict[str, object] = {"modifiers": [], "held": {}, "relative_to": {}, "p_value": effect.p_value, "df": 1}
        tests = [row.model_copy(update=alone) if row.term == effect.term else row for row in self.predictors]
        reference = effect.model_copy(update=vars(Estimate(status="reference")) | {"value": effect.against})
        effects = [reference, effect, *(row for row in self.effects if row.term != effect.term)]
        return self.model_copy(update={"effects": effects, "predictors": tests})

    def as_adopted(self) -> Self:
        """Under staggered adoption, a copy in which the exposure's effect and test are those of the imputation."""
        adoption = self.adoption
        if not adoption or not adoption.staggered:
            return self
        effects = [
            row.model_copy(update=adoption.as_of(row, adoption) | {"crude": None, "complete_rows": None})
            if row.term == adoption.term and row.status != "reference"
            else row
            for row in self.effects
        ]
        tests = [
            row.model_copy(update={"p_value": adoption.p_value}) if row.term == adoption.term else row
            for row in self.predictors
        ]
        return self.model_copy(update={"effects": effects, "predictors": tests})
