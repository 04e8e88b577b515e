"""What stands around the sum in a model's equation: its left side, the way to a prediction, and the notes."""

import math
from collections.abc import Iterator

from statreport.errors import counted
from statreport.report.digits import in_equation, plain
from statreport.report.model_view import ModelView
from statreport.results.capabilities import Capability

MOST_BASELINES = 30


def left_side(view: ModelView, equation: str) -> str:
    """The equation's left side, in the data's own names."""
    template = view.measure.equation
    if view.offers(Capability.RISKS_BY_TIME):
        return f"log({'subdistribution ' * view.follow_up.subdistribution}hazard / baseline hazard)"
    if view.offers(Capability.THRESHOLDS):
        return "linear predictor"
    if view.offers(Capability.ZERO_PART):
        return "log(μ)"
    if view.offers(Capability.COUNTS):
        return f"log(expected {equation})"
    if view.by_class:
        return template.format(outcome=view.outcome.outcome, event=equation, baseline=view.model.baseline)
    if view.outcome.trials:  # the outcome counts events, and has no level that is one
        template = template.replace(" = {event}", "")
    return template.format(outcome=equation, event=view.wording.summary(equation).event)


def further_lines(view: ModelView, figures: int) -> Iterator[str]:
    """The lines that lead from the linear predictor to a prediction."""
    if view.offers(Capability.MATCHED_SETS):
        yield "  + the constant of the set"
    for threshold in view.model.thresholds:
        if threshold.estimate is not None:
            value = in_equation(threshold.estimate, figures)
            yield f"logit P({view.outcome.outcome} ≤ {threshold.below}) = {value} − linear predictor"
    yield from _baseline_lines(view, figures)


def _baseline_lines(view: ModelView, figures: int) -> Iterator[str]:
    baselines = view.model.stored.equations[0].baseline
    if not 0 < len(baselines) <= MOST_BASELINES or _needs_other_causes(view):
        return
    # Baselines are stored for the row at the centre of every column, of which the first is constant.
    pairs = zip(view.model.coefficients, view.model.stored.centre[1:], strict=True)
    centre = sum((row.estimate or 0) * mean for row, mean in pairs)
    shift = f"{'+' if centre < 0 else '−'} {in_equation(abs(centre), figures)}"
    yield f"{view.wording.risk} by time t = 1 − exp(−H(t) × exp(the sum above {shift}))"
    for baseline in baselines:
        if baseline.hazard is not None:
            where = "" if baseline.stratum is None else f" in the stratum {baseline.stratum}"
            time, survival = plain(baseline.time), in_equation(math.exp(-baseline.hazard), figures)
            so = "" if view.follow_up.subdistribution else f", so S({time}) = {survival}"
            yield f"  H({time}) = {in_equation(baseline.hazard, figures)}{where}{so}"


def is_whole(view: ModelView) -> bool:
    """Whether what is printed is all that a prediction needs."""
    if not view.offers(Capability.RISKS_BY_TIME):
        return True
    return 0 < len(view.model.stored.equations[0].baseline) <= MOST_BASELINES and not _needs_other_causes(view)


def _needs_other_causes(view: ModelView) -> bool:
    return bool(view.follow_up.competing) and not view.follow_up.subdistribution


def sentences(view: ModelView) -> Iterator[str]:
    sampled = view.study.design == "case-control"
    if view.offers(Capability.RISKS_BY_TIME):
        yield from _baseline_notes(view)
    elif view.offers(Capability.MATCHED_SETS):
        yield (
            "Each set has a constant of its own, which is not estimated. So the equation compares members of one set, "
            "and gives no probability."
        )
    elif view.offers(Capability.THRESHOLDS):
        yield (
            "A logit of z is a probability of 1 / (1 + exp(−z)). The probability of one class is the difference "
            "between two neighbouring lines."
        )
    elif view.offers(Capability.ZERO_PART):
        mean = "p μ / (1 − (1 + μ/θ)^−θ)" if view.offers(Capability.HURDLE) else "(1 − p) μ"
        yield f"With p = 1 / (1 + exp(−z)), where z is the zero part's line, the expected count is {mean}."
    elif view.outcome.time is not None:
        yield "Without the offset, the sum is the logarithm of the rate for one unit of its denominator."
    elif view.by_class and not sampled:
        yield f"With z for each sum, and 0 for the baseline, a class's probability is {view.measure.inverse}."
    elif view.offers(Capability.EVENT_PROBABILITY) and not sampled:
        yield f"With z for the sum, the probability is {view.measure.inverse}."


def _baseline_notes(view: ModelView) -> Iterator[str]:
    baselines = view.model.stored.equations[0].baseline
    risk, risks = view.wording.risk, view.wording.risks
    if view.study.times and (withheld := view.model.stored.encoding.get("withheld_strata", 0)):
        yield (
            f"The baseline hazards of {counted(withheld, 'stratum', 'strata')} are left out, since they may "
            "identify people. The option keep_levels keeps them."
        )
        if not baselines:
            return
    if view.follow_up.decided.calendar or view.offers(Capability.RECURRENT_EVENTS):
        yield "The equation gives a relative hazard."
    elif not baselines:
        yield f"The equation gives a relative hazard. The option times adds the baseline for absolute {risks}."
    elif _needs_other_causes(view):
        yield f"An absolute {risk} also needs the models of the competing events, which are in results.json."
    elif len(baselines) > MOST_BASELINES:
        yield f"The baseline hazards, which an absolute {risk} needs, are in results.json."
    else:
        offset = ", and an offset of zero" if view.model.offsets else ""
        hazard = view.measure.modelled
        yield f"H is the cumulative {hazard} of a row with the mean of every column{offset}."
        unit = view.names.time_unit(view.outcome.time_name)
        meaning = "S = exp(−H) is that row's survival, the baseline survival"
        if view.follow_up.subdistribution:
            meaning = "1 − exp(−H) is that row's cumulative incidence"
        yield f"{meaning}{f'; t is in {unit}' if unit else ''}."
        if view.follow_up.decided.risk_method != "model":
            yield f"Unlike the {risks} of the {view.names.arm_noun}s, this equation assumes proportional hazards."
