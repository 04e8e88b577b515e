"""Which numbers get curves."""

from collections.abc import Sequence

from statreport.estimates.averaging.settings import standardised_predictors
from statreport.estimates.comparisons import has_chosen_strata, kind_of_effect
from statreport.estimates.estimates import Estimates
from statreport.questions.curves.along_a_number import risk_curves, shapes
from statreport.questions.curves.interaction_lines import interaction_lines
from statreport.questions.curves.location_and_scale import is_response_curve, location_and_scale
from statreport.questions.question import Inquiry, Question
from statreport.questions.risks.standardisation import estimable
from statreport.results.capabilities import Capability
from statreport.results.estimate_records import Coefficient
from statreport.results.model_records import CoefficientsRecord, CurvesRecord

MOST_SHAPES = 12


class CurveQuestion(Question):
    record = CurvesRecord
    section = "estimates"

    def answer(self, inquiry: Inquiry) -> CurvesRecord:
        record = CurvesRecord()
        design = inquiry.main.analysis.model.design
        kinds = {name: kind_of_effect(design, predictor) for name, predictor in design.predictors.items()}
        first = inquiry.outcomes[0]
        # Without curves of predictions, a straight line's shape is what shows the strata that the study chose.
        unpredicted = Capability.AVERAGES not in first.offers or not first.family.link.curved
        curved = [
            predictor
            for name, predictor in design.predictors.items()
            if kinds[name] == "contrast"
            or (kinds[name] == "step" and unpredicted and has_chosen_strata(design, predictor))
        ]
        numbers = [name for name, kind in kinds.items() if kind != "level"]
        for estimates, known in inquiry.main.with_intervals():
            record.shapes += [shape for predictor in curved[:MOST_SHAPES] for shape in shapes(estimates, predictor)]
            record.interaction_lines += interaction_lines(estimates, known)
            name = _leading_number(estimates, numbers, inquiry.record(CoefficientsRecord).coefficients)
            if name in numbers and estimable(estimates, design.predictors[name], known):
                record.risk_curves += risk_curves(estimates, design.predictors[name])
            if Capability.LOGISTIC_CURVE in estimates.offers and is_response_curve(design):
                record.curves += [location_and_scale(estimates, known)]
        return record


def _leading_number(estimates: Estimates, numbers: Sequence[str], coefficients: Sequence[Coefficient]) -> str:
    """The exposure or the only predictor; else the strongest number, if numbers are standardised; else none."""
    design = estimates.design
    if not numbers or not estimates.family.link.curved:
        return ""
    if design.exposure or len(design.predictors) == 1:
        return design.exposure or numbers[0]
    if not standardised_predictors(estimates.model):
        return ""
    ranked = [row for row in coefficients if row.rank and row.outcome in estimates.names and row.term in numbers]
    return min(ranked, key=lambda row: row.rank or 0).term if ranked else numbers[0]
