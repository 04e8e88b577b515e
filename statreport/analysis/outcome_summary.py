"""The rows of the table of outcomes, and their adjustment for multiple testing."""

import math
from collections.abc import Iterator, Sequence

from statreport.core.distributions import holm
from statreport.report.styles import STYLES
from statreport.results.capabilities import Capability
from statreport.results.estimate_records import Compared, Estimate
from statreport.results.model_records import ModelResults
from statreport.results.outcome_records import OutcomeEstimate, OutcomeRole
from statreport.study.options import Study
from statreport.study.variations import ROLES
from statreport.study.wording import heeds_words

LARGEST_LOGARITHM = 700
Test = list[OutcomeEstimate]
"""The rows that one p-value covers."""


@heeds_words(reaches_fits=False)
def _states_statistics(study: Study) -> bool:
    return STYLES[study.style].states_statistics


def outcome_estimates(main: ModelResults, outcomes: Sequence[ModelResults], study: Study) -> list[OutcomeEstimate]:
    """The exposure's effects, or without one, every predictor's. The main outcome is primary."""
    if not outcomes:
        return []
    roles: list[OutcomeRole] = ["primary", *(entry.get("role", "secondary") for entry in study.outcomes)]
    models = [model.as_differenced().as_adopted().as_overall() for model in (main, *outcomes)]
    by_f = _states_statistics(study) and study.design != "trial"
    tests = [test for role, model in zip(roles, models, strict=True) for test in _tests(model, role, by_f)]
    for role in ROLES:
        family = [test for test in tests if test[0].role == role]
        p_values = [test[0].p_overall if test[0].tested == "overall" else test[0].p_value for test in family]
        count = sum(p_value is not None for p_value in p_values)
        for test, p_value in zip(family, holm(p_values), strict=True):
            for row in test:
                row.p_holm, row.tests = p_value, count
    return [row for test in tests for row in test]


def _tests(model: ModelResults, role: OutcomeRole, by_f: bool) -> Iterator[Test]:
    """Each level against its reference is a test. A curve, an interaction or a model of classes has one in all,
    since its rows are a choice of display: of values, of strata or of a baseline. So have levels of which one
    is separated, or the strongest association would go untested. An exposure that interacts with time alone
    is judged at the last visit. With `by_f`, several means have one test, as in an analysis of variance.
    """
    for predictor in model.predictors:
        if model.exposure not in (None, predictor.term):
            continue
        effects = [
            effect
            for effect in model.effects
            if effect.term == predictor.term and predictor.outcome in (None, effect.outcome)
            if effect.status != "reference"
        ]
        visit = None
        if (schedule := model.schedule) and predictor.modifiers and set(predictor.modifiers) <= set(schedule.timing):
            last = [effect for effect in effects if effect.stratum.items() <= schedule.last.items()]
            effects, visit = (last, schedule.visits[-1]) if last and model.exposure else (effects, None)
        modified = bool(predictor.modifiers) and visit is None
        untested = len(effects) > 1 and any(effect.status == "separated" for effect in effects)
        overall = predictor.kind == "contrast" or modified or predictor.outcome is None or untested
        overall |= by_f and len(effects) > 1 and visit is None and Capability.MEAN_DIFFERENCES in model.measure.offers
        rows = [
            OutcomeEstimate(
                **{name: getattr(effect, name) for name in (*Estimate.model_fields, *Compared.model_fields, "stratum")},
                name=model.name,
                role=role,
                n=next((row.n for row in model.outcomes if row.outcome == effect.outcome), model.n)
                if len(model.outcomes) > 1
                else model.n,
                measure=model.measure.name,
                ratio=math.exp(effect.estimate)
                if model.measure.ratio and effect.estimate is not None and effect.estimate < LARGEST_LOGARITHM
                else None,
                tested="overall" if overall else "comparison",
                p_overall=predictor.p_value,
                visit=visit,
            )
            for effect in effects
        ]
        if len(rows) == 1 and visit is None:  # the same test, which also exists under separation
            rows[0].p_value = predictor.p_value
        yield from [rows] if overall and rows else ([row] for row in rows)
