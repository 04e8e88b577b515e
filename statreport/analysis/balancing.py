"""Setting up a model with a propensity score: what is refused, what is asked, and the matched rows."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from statreport.data.design import Design
from statreport.data.formula.terms import Formula
from statreport.data.samples.absorbed_effects import AbsorbedEffect
from statreport.data.samples.sample import Sample
from statreport.errors import StatReportError
from statreport.estimates.propensity import Propensity
from statreport.estimates.specification import Specification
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
    with _in_pairs(propensity):
        paired = on_sample(_matched_sample(propensity))
    design = _clustered_by_pair(paired.design, propensity)
    if study.bootstrap and design.sample.second_clusters is not None:
        raise StatReportError(
            f"The bootstrap is not offered where matched pairs cut across the clusters of {study.cluster}, since "
            'resampling either breaks up the other. Set bootstrap = 0, or use estimand = "overlap" for matching.'
        )
    return replace(paired, design=design, propensity=propensity)


def with_further_sets(
    model: Specification, sets: Sequence[Design], on_sample: Callable[[Sample], Design]
) -> Specification:
    """Under matching, each imputed set has a score, pairs and so rows of its own."""
    if not model.propensity:
        return replace(model, further_sets=sets)
    scores = [matched(design, model.study.scored_within) for design in sets]
    paired = []
    for number, propensity in enumerate(scores, 2):
        with _in_pairs(propensity, f" of imputed set {number}"):
            paired.append(_clustered_by_pair(on_sample(_matched_sample(propensity)), propensity))
            if model.study.times and _strata(paired[-1]) != _strata(model.design):
                raise StatReportError(
                    "The strata are not those of the first set's pairs, so risks by a time cannot be pooled. Merge the "
                    "small strata, by the option levels, or leave times out."
                )
    return replace(model, further_sets=paired, further_propensities=scores)


def _strata(design: Design) -> set[str]:
    return set() if design.strata is None else set(design.strata.unique())


@contextmanager
def _in_pairs(propensity: Propensity, where: str = "") -> Iterator[None]:
    try:
        yield
    except StatReportError as fault:
        raise StatReportError(f"In the {len(propensity.pair_codes) // 2:,} matched pairs{where}: {fault}") from None


def _matched_sample(propensity: Propensity) -> Sample:
    whole = propensity.design.sample
    history = replace(whole.history, flow=[*whole.history.flow, *unmatched_steps(propensity)])
    sample = replace(whole.on_rows(np.flatnonzero(propensity.weights)), history=history)
    return replace(sample, clusters=propensity.pair_codes) if sample.clusters is None else sample


def _clustered_by_pair(design: Design, propensity: Propensity) -> Design:
    """Clusters that hold whole pairs allow for them. Otherwise the pairs are a second kind of cluster."""
    pairs, clusters = propensity.pair_codes, design.sample.clusters
    assert clusters is not None
    if AbsorbedEffect(["pair"], pairs).nested_in(clusters):
        return design
    return replace(design, sample=replace(design.sample, second_clusters=pairs))


def _refuse_other_designs(model: Specification, formula: Formula) -> None:
    design = model.design
    by_cluster = 'For dependent rows, use the option "cluster"'
    for present, what, remedy in (
        (formula.cbind, "cbind()", "Give each trial a row of its own"),
        (design.random, "random terms", by_cluster),
        (design.absorbed, "absorbed effects", "Name their columns in propensity instead"),
        (
            model.study.matching and design.sample.second_clusters is not None,
            "matching under two-way clusters, as the pairs would be a third kind",
            'Cluster by one column, use estimand = "overlap" for matching',
        ),
        (design.first_stage, "instruments", "Keep one of them"),
        (model.matched_sets, "matched sets", "Adjust for the confounders in the formula"),
        (
            design.outcomes[0].in_intervals,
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
