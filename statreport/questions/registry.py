"""Every question, in the order in which they are answered. Each may read the records of those before it."""

from statreport.estimates.estimates import Estimates
from statreport.findings.finding import Finding
from statreport.questions.adoption.adoption_question import AdoptionQuestion
from statreport.questions.assumption import Assumption
from statreport.questions.briefing.briefing_question import BriefingQuestion
from statreport.questions.coefficients.coefficient_question import CoefficientQuestion
from statreport.questions.confounding.balance_question import BalanceQuestion
from statreport.questions.confounding.e_value_question import EValueQuestion
from statreport.questions.contrasts.contrast_question import ContrastQuestion
from statreport.questions.contrasts.pairwise_question import PairwiseQuestion
from statreport.questions.curves.curve_question import CurveQuestion
from statreport.questions.diagnostics.diagnostic_question import DiagnosticQuestion
from statreport.questions.instruments.instrument_question import InstrumentQuestion
from statreport.questions.joint_tests.joint_test_question import JointTestQuestion
from statreport.questions.joint_tests.statistics_question import StatisticsQuestion
from statreport.questions.margins.margin_question import MarginQuestion
from statreport.questions.mediation.mediation_question import MediationQuestion
from statreport.questions.mixed.random_question import ExplainedVarianceQuestion, RandomQuestion
from statreport.questions.nomogram import NomogramQuestion
from statreport.questions.ordered.proportional_odds import ProportionalOddsQuestion
from statreport.questions.ordered.thresholds import ThresholdQuestion
from statreport.questions.performance.performance_question import PerformanceQuestion
from statreport.questions.question import Question
from statreport.questions.risks.risk_question import RiskQuestion
from statreport.questions.risks.trial_arms import ArmsQuestion
from statreport.questions.sensitivity.sensitivity_question import SensitivityQuestion
from statreport.questions.spread import CountSpread, EventSpread, ResidualSpread, SpreadInGroups
from statreport.questions.subgroups.subgroup_question import SubgroupQuestion
from statreport.questions.survival.period_question import PeriodQuestion
from statreport.questions.survival.proportional_hazards import ProportionalHazardsQuestion
from statreport.questions.survival.restricted_means import RestrictedMeanQuestion
from statreport.questions.survival.survival_question import SurvivalQuestion
from statreport.questions.two_period_question import TwoPeriodQuestion
from statreport.questions.validation.validation_question import ValidationQuestion
from statreport.questions.visits.covariance_question import VisitCovarianceQuestion
from statreport.questions.visits.visit_question import VisitQuestion

QUESTIONS: list[type[Question]] = [
    CoefficientQuestion,
    BalanceQuestion,
    EValueQuestion,
    MediationQuestion,
    RandomQuestion,
    JointTestQuestion,
    RiskQuestion,
    ArmsQuestion,
    CurveQuestion,
    MarginQuestion,
    ContrastQuestion,
    PairwiseQuestion,
    VisitQuestion,
    VisitCovarianceQuestion,
    AdoptionQuestion,
    TwoPeriodQuestion,
    InstrumentQuestion,
    DiagnosticQuestion,
    ResidualSpread,
    CountSpread,
    EventSpread,
    SpreadInGroups,
    ThresholdQuestion,
    ProportionalOddsQuestion,
    SurvivalQuestion,
    ProportionalHazardsQuestion,
    RestrictedMeanQuestion,
    PeriodQuestion,
    PerformanceQuestion,
    ExplainedVarianceQuestion,
    ValidationQuestion,
    NomogramQuestion,
    SubgroupQuestion,
    SensitivityQuestion,
    BriefingQuestion,
    StatisticsQuestion,
]


def cautions(estimates: Estimates) -> list[Finding]:
    """What is wrong with the model's assumptions."""
    assumptions = [kind for kind in QUESTIONS if issubclass(kind, Assumption) and kind.needs <= estimates.offers]
    return [finding for kind in assumptions for finding in kind.examine(estimates).findings]
