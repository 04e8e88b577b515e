"""Setting up a model with a propensity score: what is refused, what is asked, and the matched rows."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from statreport.data.formula.terms import Formula
from statreport.data.samples.sample import Sample
from statreport.errors import StatReportError
from statreport.estimates.propensity import Propensity
from statreport.estimates.specification import Specification
from statreport.estimates.survival.risk_plan import first_intervals
from statreport.fitting.propensity_score import fit_score, matched, unmatched_steps

LEAST_EFFECTIVE_SHARE = 0.25
LEAST_OVERLAP = 0.25


def with_propensity(
    model: Specification, formula: Formula, on_sample: Callable[[Sample], Specification]
) -> Specification:
    """Weights are made when the model is fitted. Pairs choose its rows, and so are made here."""
    design, study = model.design, model.study
    if design.score is None:
        return model
    _refuse_other_designs(model, formula)
    if not study.matching:
        propensity = fit_score(design, study.estimand or "ate")
        if study.estimand is None:
            _require_overlap(propensity)
            _ask_about_estimand(propensity)
        return model
    propensity = matched(design, study.scored_within)
    assert propensity.pairs is not None
    pair_of = np.full(len(design.sample), -1)
    pair_of[propensity.pairs] = np.arange(len(propensity.pairs))[:, None]
    rows = np.flatnonzero(pair_of >= 0)
    history = replace(design.sample.history, flow=[*design.sample.history.flow, *unmatched_steps(propensity)])
    try:
        paired = on_sample(replace(design.sample.on_rows(rows), clusters=pair_of[rows], history=history))
    except StatReportError as fault:
        raise StatReportError(f"In the {len(propensity.pairs):,} matched pairs: {fault}") from None
    return replace(paired, propensity=propensity)


def _refuse_other_designs(model: Specification, formula: Formula) -> None:
    design, times = model.design, model.design.outcomes[0].times
    by_cluster = 'For dependent rows, use the option "cluster"'
    for present, what, remedy in (
        (formula.cbind, "cbind()", "Give each trial a row of its own"),
        (design.random, "random terms", by_cluster),
        (design.absorbed, "absorbed effects", "Name their columns in propensity instead"),
        (model.study.matching and model.study.cluster, "matching of clustered rows", 'Use estimand = "overlap"'),
        (design.first_stage, "instruments", "Keep one of them"),
        (model.matched_sets, "matched sets", "Adjust for the confounders in the formula"),
        (
            times is not None and not first_intervals(times, design.sample.cases).all(),
            "several intervals of follow-up to a person",
            "Give each person one row",
        ),
        (
            any(outcome.recorded is not None for outcome in design.outcomes),
            "several outcomes that have missing values",
            "Give each its own [[outcomes]] entry, which is balanced on its own rows",
        ),
    ):
        if present:
            raise StatReportError(f"propensity is not offered with {what}. {remedy}, or leave propensity out.")


def _require_overlap(propensity: Propensity) -> None:
    """Where the groups barely meet, no row is there to take a large weight, so the effective sizes look well."""
    groups = [propensity.logits[propensity.exposed == side] for side in (False, True)]
    inside = [(own >= other.min()) & (own <= other.max()) for own, other in (groups, groups[::-1])]
    if max(rows.mean() for rows in inside) < LEAST_OVERLAP:
        raise StatReportError(
            f"The groups of {propensity.design.exposure} hardly overlap: only {sum(map(np.sum, inside)):,} of the "
            f"{len(propensity.logits):,} rows have a propensity score within the other group's range. Remove from "
            'propensity any variable that follows from the exposure; or set estimand = "overlap" for those who could '
            "have been in either group."
        )


def _ask_about_estimand(propensity: Propensity) -> None:
    """Sampling weights cost a share of their own, whatever the estimand."""
    exposed, sampled = propensity.exposed, propensity.design.sample.weights
    rows, sizes = np.bincount(exposed), propensity.effective_sizes
    shares = sizes / (np.bincount(exposed, sampled) ** 2 / np.bincount(exposed, sampled**2))
    if shares[group := int(shares.argmin())] >= LEAST_EFFECTIVE_SHARE:
        return
    exposure = propensity.score_design.outcomes[0]
    raise StatReportError(
        f"Weighted to stand for everyone, the {rows[group]:,} rows with {exposure.name} = {exposure.classes[group]} "
        f"are worth only {sizes[group]:,.0f}, as the groups overlap poorly and a few rows carry the weight. Whose "
        "effect is wanted? "
        'Set estimand = "overlap" for those who could have been in either group; estimand = "att" for those '
        f'with {exposure.name} = {exposure.classes[1]}; or estimand = "ate" for everyone all the same.'
    )
