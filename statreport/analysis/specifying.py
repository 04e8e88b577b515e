"""From data and a study to its models, each with a family and a design, on one analysis sample."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from statreport.analysis.balancing import with_further_sets, with_propensity
from statreport.analysis.fingerprints import fingerprint
from statreport.analysis.random_refusals import refuse_groups, refuse_options
from statreport.data.design import Design
from statreport.data.designs.design_builder import DesignBuilder
from statreport.data.designs.score_design import with_score
from statreport.data.doubts.visit_checks import check_visits, check_visits_of_groups
from statreport.data.drawing.study_sample import draw_sample
from statreport.data.formula.terms import Formula, parse_formula
from statreport.data.outcomes import Outcome
from statreport.data.reading.sources import Data
from statreport.data.samples.absorbed_effects import AbsorbedEffect
from statreport.data.samples.sample import Sample
from statreport.errors import StatReportError, listed, quoted
from statreport.estimates.specification import Specification
from statreport.families.choice import FAMILIES, choose_family, reads_classes
from statreport.families.family import Family, Part
from statreport.families.family_advice import family_advice
from statreport.findings.about_absorbed import ClusteredByEffect
from statreport.findings.about_clusters import ClustersWithinClusters
from statreport.findings.about_survival import RecurrentEvents
from statreport.fitting.default_errors import chosen_covariance, default_cluster
from statreport.fitting.estimators import estimator_of
from statreport.fitting.imputation.completing import Recall, complete
from statreport.results.capabilities import Capability
from statreport.sampling.two_way import NO_BOOTSTRAP
from statreport.storage.memory import Memory
from statreport.study.modelless_conflicts import NO_FORMULA
from statreport.study.options import Study
from statreport.system.deferred import made_from
from statreport.system.workers import Workers


def specify(
    data: Data,
    study: Study,
    workers: Workers | None = None,
    others: Sequence[str] = (),
    shown: Sequence[str] = (),
    memory: Memory | None = None,
) -> list[Specification]:
    """On one sample. `others` are the formulas of the study's other analyses, whose predictors its options may name.

    The sample also holds the `shown` columns. If the `memory` knows its imputations, only the first is drawn now.
    """
    if not study.each_model():
        raise StatReportError(NO_FORMULA)
    if study.partitioned:
        raise StatReportError("partitioned = true is for a whole report. Use analyze or run, or leave it out.")
    sample, formulas = draw_sample(data, study, classes=reads_classes(study), shown=shown)
    known = [*formulas, *map(parse_formula, others)]
    if study.times and not any(formula.times for formula in known):
        raise StatReportError('times is for a time to an event, as in "Surv(time, died) ~ x". Leave it out.')
    studies = study.each_model()
    later: Sequence[Sample] = []
    imputation = None
    if study.imputing:

        def build(filled: Sample, formula: Formula) -> Specification:
            return _model(filled, formula, studies[0], known)

        recall = Recall(memory, fingerprint) if memory else None
        sample, later, imputation = complete(sample, formulas, study, build, workers or Workers(), recall)
    models = []
    for formula, options in zip(formulas, studies, strict=True):
        rows = sample if options.cluster == study.cluster else sample.clustered_by(options.cluster_columns)
        whole = _model(rows, formula, options, known)
        settled = options.changed(cluster=whole.study.cluster) if whole.study.cluster != options.cluster else options
        unscored = partial(_model, formula=replace(formula, score=None), study=settled, formulas=known)
        model = with_propensity(whole, formula, unscored)
        if imputation:
            sets = later
            if model.study.cluster != options.cluster:
                sets = made_from(sets, partial(Sample.clustered_by, names=model.study.cluster_columns))
            further = made_from(sets, partial(_like, whole, formula=formula, formulas=known))
            alike = partial(_like, model, formula=replace(formula, score=None), formulas=known)
            by_wald = model.study.changed(interval="wald")
            model = replace(with_further_sets(model, further, alike), study=by_wald, imputation=imputation)
        models.append(model)
    return models


def _model(sample: Sample, formula: Formula, study: Study, formulas: Sequence[Formula]) -> Specification:
    sample = sample.visited_at(study.visit_column)
    check_visits(sample, study)
    builder = DesignBuilder(sample, unscored := replace(formula, score=None), study, formulas)
    responses = builder.responses()
    family = choose_family(responses, study)
    _refuse_other_parts(formula, family)
    unscored.intercept = formula.intercept = formula.intercept or not family.reports_intercept
    outcomes = [family.code_outcome(response) for response in responses]
    family.check_options(study)
    builder.findings += family_advice(responses[0], family)
    if Capability.RECURRENT_EVENTS in family.measure.offers:
        builder.findings.append(RecurrentEvents())
        study = study.changed(times=[])
    design = with_score(builder.design(outcomes), formula, study, formulas)
    if design.random:
        refuse_options(design, study)
        refuse_groups(design, family)
        check_visits_of_groups(design.sample, design.random, study)
    if cluster := default_cluster(design, study):
        study = study.changed(cluster=cluster)
        findings = [*design.findings, ClusteredByEffect(effect=cluster)]
        design = replace(design, sample=design.sample.clustered_by([cluster]), findings=findings)
    if design.sample.second_clusters is not None:
        design, study = _crossed_or_reduced(design, study)
    study = study.changed(covariance=chosen_covariance(design, family, study))
    model = Specification(design, family, _for_absorbed_effects(study, family) if formula.absorbed else study)
    estimator = estimator_of(model)
    if study.correlation and not estimator.takes_correlation:
        raise StatReportError(
            f"correlation is not offered with this {estimator.measure(model).model}. Leave it out, or in an entry set "
            'it to "none".'
        )
    if design.random and Capability.RANDOM_EFFECTS not in estimator.offers(model):
        raise StatReportError(
            f"Random terms are not offered for this {estimator.measure(model).model}. Remove them from the formula; "
            'for dependent rows, use the option "cluster".'
        )
    estimator.check(model)
    return model


def _crossed_or_reduced(design: Design, study: Study) -> tuple[Design, Study]:
    """Of two kinds of cluster that nest, the wider allows for both."""
    ways = list(zip(study.cluster_columns, design.sample.cluster_ways, strict=True))
    for (outer, clusters), (inner, codes) in (ways, ways[::-1]):
        if AbsorbedEffect([inner], codes).nested_in(clusters):
            findings = [*design.findings, ClustersWithinClusters(inner=inner, outer=outer)]
            reduced = replace(design, sample=design.sample.clustered_by([outer]), findings=findings)
            return reduced, study.changed(cluster=outer)
    if study.bootstrap:
        raise StatReportError(NO_BOOTSTRAP)
    return design, study


def _for_absorbed_effects(study: Study, family: Family) -> Study:
    of_counts = family.link.curved
    refusals = [
        (study.penalty, f'penalty = "{study.penalty}"', "Leave it out"),
        (study.step, "step", "Leave it out"),
        (of_counts and study.first_order, f'solver = "{study.solver}"', "Leave it out"),
        (of_counts and study.interval == "profile", 'interval = "profile"', "Leave it out"),
        (study.covariance == "hc3", 'covariance = "hc3"', 'Use "jackknife"'),
    ]
    for asked, option, remedy in refusals:
        if asked:
            raise StatReportError(
                f'{option} is not offered with absorbed effects. {remedy}, or write the effects as terms: "+ C(firm)" '
                'for "| firm".'
            )
    if of_counts:
        study = study.changed(interval="wald")
    robust = study.weight_type == "sampling" or family.needs_robust_errors
    implied = robust and study.covariance == "model" and not (study.cluster or study.strata)
    # HC0, which these otherwise imply, would not allow for the effects' parameters.
    return study.changed(covariance="hc1") if implied else study


def _like(first: Specification, sample: Sample, formula: Formula, formulas: Sequence[Formula]) -> Design:
    """Another imputed set, with the first one's knots, scaling, levels and baseline."""
    sample = sample.visited_at(first.study.visit_column)
    builder = DesignBuilder(sample, replace(formula, score=None), first.study, formulas, first.design.encoding.state)
    outcomes = [first.family.code_outcome(response) for response in builder.responses()]
    design = builder.design([recoded(*pair) for pair in zip(outcomes, first.design.outcomes, strict=True)])
    names = design.encoding.names
    expected = first.design.encoding.names
    if names != expected:
        raise _unlike_sets(listed(dict.fromkeys(term for term, _ in sorted({*names} ^ {*expected}, key=str))))
    return replace(with_score(design, formula, first.study, formulas), findings=())


def recoded(outcome: Outcome, like: Outcome) -> Outcome:
    if outcome.classes == like.classes:
        return outcome
    if set(outcome.classes) != set(like.classes):
        raise _unlike_sets(outcome.name)
    places = np.array([like.classes.index(name) for name in outcome.classes], outcome.values.dtype)
    return replace(outcome, values=places[outcome.values], classes=like.classes, event=like.event)


def _unlike_sets(names: str) -> StatReportError:
    return StatReportError(
        f"A level of {names} occurs in some imputed sets and not in others, so they cannot be pooled. Merge it with "
        "another level, by the option levels."
    )


def _refuse_other_parts(formula: Formula, family: Family) -> None:
    parts: list[tuple[Part, str, object]] = [
        ("times", "Surv()", formula.times),
        ("trials", "cbind()", formula.failures),
        ("strata", "strata()", formula.strata),
        ("offset", "offset()", formula.offsets),
        ("absorbed", 'absorbed effects, after "|"', formula.absorbed),
        ("random", "random terms", formula.random),
    ]
    calls = {part: call for part, call, written in parts if written}
    if refused := [call for part, call in calls.items() if part not in family.accepts]:
        able = [name for name, other in FAMILIES.items() if other.accepts.issuperset(calls)]
        if len(calls) > 1 and not able:
            raise StatReportError(f"No family takes {listed(calls.values())} together. Remove one from the formula.")
        raise StatReportError(
            f"A model fitted by {family.measure.model} does not take {refused[0]}. Remove it from the formula, or set "
            f"family to {quoted(able, last='or')}."
        )
