"""The exhibits `nomogram` and `score-chart`: an additive model as points.

With f[j] the part of the linear predictor that predictor j gives, a value x has 100 (f[j](x) - min f[j]) / R points,
where R is the widest range of any f[j]. A total T then stands for the linear predictor η + T R / 100, where η is that
of the row with no points.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from scipy.optimize import brentq

from statreport.core.arrays import Array
from statreport.data.design import Design
from statreport.data.predictors import Predictor
from statreport.data.values import kind_of
from statreport.errors import StatReportError, listed
from statreport.estimates.comparisons import columns_of, groups_of, predictor_columns, short_scale, typical
from statreport.estimates.estimates import Estimates
from statreport.estimates.prediction import equation_of
from statreport.estimates.specification import Specification
from statreport.families.stored_equation import Equation, NewRows
from statreport.questions.analyses import Analysis
from statreport.questions.question import Inquiry, Question
from statreport.results.capabilities import Capability
from statreport.results.nomogram_records import (
    NOMOGRAM,
    SCORE_CHART,
    Nomogram,
    NomogramRecord,
    PointScale,
    PredictionScale,
)
from statreport.study.conflicts import model_names

RISKS = (0.001, 0.005, 0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
MOST_PREDICTORS = 20


class NomogramQuestion(Question):
    record = NomogramRecord
    section = "performance"

    def _asked(self, place: int) -> str:
        """The name of the exhibit that is asked of the model at that place, or nothing."""
        study = self.source.study
        is_main = place == 0 and not self.source.of_a_further_outcome
        for exhibit in (*study.figures, *study.tables):
            if exhibit.show in (NOMOGRAM, SCORE_CHART) and (
                model_names(study)[place] in exhibit.of if exhibit.of else is_main
            ):
                return exhibit.show or ""
        return ""

    def plan(self, models: Sequence[Specification], place: int) -> Iterable[Analysis]:
        study = self.source.study
        further = {outcome.name for outcome in study.each_outcome()} if place == 0 else set()
        for exhibit in (*study.figures, *study.tables):
            if exhibit.show in (NOMOGRAM, SCORE_CHART) and further.intersection(exhibit.of):
                raise StatReportError(
                    f'show = "{exhibit.show}" is not offered for a further outcome. Give it a study of its own.'
                )
        if (asked := self._asked(place)) and (lack := next(_lacks(models[place]), "")):
            raise StatReportError(f'show = "{asked}" needs {lack}')
        return ()

    def depends_on(self, analysis: Analysis, place: int) -> object:
        return bool(self._asked(place))

    def answer(self, inquiry: Inquiry) -> NomogramRecord:
        return NomogramRecord(nomogram=_nomogram(inquiry.outcomes[0]) if self._asked(inquiry.place) else None)


def _lacks(model: Specification) -> Iterator[str]:
    design, measure = model.design, model.family.measure
    timed = Capability.RISKS_BY_TIME in measure.offers
    if not timed and measure.offers.isdisjoint({Capability.EVENT_PROBABILITY, Capability.MEAN_DIFFERENCES}):
        yield f"a logit, probit, linear or Cox model, which this {measure.model} is not. Leave it out."
    if len(design.outcomes) > 1 or not 0 < len(design.predictors) <= MOST_PREDICTORS:
        yield f"one outcome, and from 1 to {MOST_PREDICTORS} predictors. Leave it out, or change the formula."
    if crossed := [name for name, predictor in design.predictors.items() if predictor.modifiers]:
        yield f"predictors whose points add up, but {listed(crossed)} interact. Leave it out, or drop the interaction."
    parts = {
        "strata": design.strata is not None,
        "an offset": design.offset is not None,
        "absorbed effects": bool(design.absorbed),
        "random terms": bool(design.random),
        "instruments": design.first_stage is not None,
        "a start time": bool(design.outcomes[0].entry_name),
        "a date as a predictor": any(kind_of(design.values(name)) == "date" for name in design.predictors),
    }
    yield from (f"a model without {part}. Leave it out, or change the formula." for part, has in parts.items() if has)
    if model.study.design == "case-control" and Capability.MEAN_DIFFERENCES not in measure.offers:
        yield "absolute risks, which case-control data cannot give. Leave it out."
    if design.outcomes[0].competing and Capability.SUBDISTRIBUTION not in measure.offers:
        yield "risks that follow from one equation. With competing events, use a Fine-Gray model."
    if timed and not model.study.times:
        yield "the times by which to give risks, such as times = [5]."


def _nomogram(estimates: Estimates) -> Nomogram | None:
    """None where a coefficient is infinite or undetermined, or all are zero."""
    design, basis = estimates.design, estimates.basis
    equation = equation_of(estimates, with_errors=False)
    slopes = equation.coefficients[0] / basis.scale
    lowest = np.eye(1, len(slopes))
    scales, blocks = [], []
    for predictor in design.predictors.values():
        name = _read_as(design, predictor)
        values, round_values = _values(design, name)
        places = columns_of(design, predictor)
        columns = predictor_columns(design, predictor, {name: values})
        part = slopes[places] @ columns
        lowest[0, places] = columns[:, part.argmin()]
        blocks.append((places, columns))
        points = (part - part.min()).tolist()
        scales.append(PointScale(term=name, values=values, points=points, round_values=round_values))
    for places, columns in blocks:
        rows = np.repeat(lowest, columns.shape[1], axis=0)
        rows[:, places] = columns.T
        if equation.cannot_tell(NewRows(matrix=basis.scaled(rows), incomplete=np.zeros(len(rows), bool))).any():
            return None
    per_point = max(max(scale.points) for scale in scales) / 100
    if not 0 < per_point < math.inf:
        return None
    for scale in scales:
        scale.points = [part / per_point for part in scale.points]
    most = sum(max(scale.points) for scale in scales)
    predictions = list(_predictions(estimates, equation, basis.scaled(lowest), per_point, most))
    return Nomogram(predictors=scales, predictions=predictions) if predictions else None


def _read_as(design: Design, predictor: Predictor) -> str:
    """A reader knows a patient's age, and not its logarithm or its z-score."""
    factor = design.encoding.factors.get(predictor.name)
    sources = list(factor.node.names()) if factor and not factor.levels else []
    return sources[0] if len(sources) == 1 and kind_of(design.values(sources[0])) == "number" else predictor.name


def _values(design: Design, name: str) -> tuple[list[Any], list[float] | None]:
    """Every level, or round numbers from the 1st to the 99th centile, with the roundest of those."""
    if levels := groups_of(design, name) or short_scale(design, name):
        return levels, None
    low, high = typical(design, name, (0.01, 0.99))
    if low == high:
        low, high = typical(design, name, (0, 1))
    values = design.values(name)
    least = 1.0 if (values == np.round(values)).all() else 0.0
    step = max(_round_step(high - low), least)
    fine = max(step / (4 if f"{step:e}"[0] == "2" else 5), least)
    return _multiples(fine, low, high), _multiples(step, low, high)


def _round_step(length: float) -> float:
    """The least of 1, 2, 5, 10, ... that cuts it into at most ten."""
    power = 10.0 ** math.floor(math.log10(length / 10))
    return next(digit * power for digit in (1, 2, 5, 10, 20) if length <= 10 * digit * power)


def _multiples(step: float, low: float, high: float) -> list[float]:
    counts = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    return [float(f"{count * step:.12g}") for count in counts]


def _predictions(
    estimates: Estimates, equation: Equation, lowest: Array, per_point: float, most: float
) -> Iterator[PredictionScale]:
    """`lowest` is the centred and scaled row that has no points."""
    offers = estimates.family.measure.offers

    def scale(predicted: Callable[[float], float], time: float | None = None) -> PredictionScale:
        low, high = predicted(0), predicted(most)
        values = [risk for risk in RISKS if low <= risk <= high]
        if Capability.MEAN_DIFFERENCES in offers or len(values) < 4:
            top = high if Capability.MEAN_DIFFERENCES in offers else min(high, 1)
            values = [value for value in _multiples(_round_step(top - low), low, top) if low <= value <= top]
        points = [brentq(lambda total, aim: predicted(total) - aim, 0, most, args=(value,)) for value in values]
        return PredictionScale(time=time, values=values, points=points)

    if Capability.RISKS_BY_TIME not in offers:
        start = float(equation.predictor(lowest, None)[0, 0])
        yield scale(lambda total: float(estimates.family.link.bounded(np.array([start + total * per_point]))[0]))
        return
    against_centre = float(equation.coefficients[0, 1:] @ lowest[0, 1:])
    for baseline in equation.baseline:
        if baseline.hazard and not baseline.unfollowed:
            yield scale(_risk_by(math.log(baseline.hazard) + against_centre, per_point), baseline.time)


def _risk_by(log_hazard: float, per_point: float) -> Callable[[float], float]:
    return lambda total: -math.expm1(-math.exp(min(log_hazard + total * per_point, 50)))
