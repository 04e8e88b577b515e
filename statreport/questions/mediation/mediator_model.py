"""The mediator's own model, and the models that cannot have one."""

from dataclasses import replace

import numpy as np

from statreport.data.design import Design
from statreport.data.outcomes import Outcome
from statreport.data.values import kind_of
from statreport.data.variables.names import resolve_name
from statreport.errors import StatReportError
from statreport.estimates.natural_effects import mediator_ends
from statreport.estimates.specification import Specification
from statreport.families.choice import family_of_mediator
from statreport.results.capabilities import Capability
from statreport.study.formula_syntax import spelled
from statreport.study.spellings import level_text

UNDO = 'leave mediator out; in an entry, set it to "none"'
OFFERED = frozenset({Capability.MEAN_DIFFERENCES, Capability.EVENT_PROBABILITY, Capability.COUNTS})


def mediator_model(model: Specification) -> Specification:
    """On the same rows, with every term that does not hold the mediator: linear of a number, and else a logit."""
    _refuse_other_models(model)
    design, study = model.design, model.study
    name = _mediator(design, study.mediator or "")
    own = {term.name for term in design.predictors[name].terms}
    terms = [term.factors for term in design.encoding.terms if term.factors and term.name not in own]
    ends = mediator_ends(design, name)

    def of_set(whole: Design) -> Design:
        outcome = Outcome(name=name, values=np.empty(0), multiplicative=bool(ends), columns=_sources(design, name))
        if ends:
            classes = tuple(str(level_text(end)) for end in ends)
            values = np.asarray(whole.values(name) == ends[1]).astype(np.int64)
            outcome = replace(outcome, values=values, classes=classes, order=classes, event=classes[1])
        else:
            outcome = replace(outcome, values=np.asarray(whole.values(name), float))
        smaller = whole.restricted(terms)
        return replace(smaller, encoding=replace(smaller.encoding, offsets=()), outcomes=[outcome], offset=None)

    first = of_set(design)
    if design.exposure not in first.predictors:
        raise StatReportError(f"mediator needs a term for {design.exposure} by itself. Add it to the formula.")
    written = " + ".join(":".join(design.encoding.factors[factor].source for factor in term) for term in terms)
    covariance = study.covariance
    # A logit's own errors are a default, which says nothing of how a number's residuals spread.
    by_default = covariance == "model" and model.family.link.curved and not (ends or study.strata)
    if by_default or covariance == "scaled" or (ends and covariance == "hc3"):
        covariance = "jackknife"
    options = study.changed(formula=f"{spelled(name)} ~ {written}", covariance=covariance, interval="wald")
    options = options.changed(family=None, event=None, mediator=None, solver="auto", step=None, max_iterations=None)
    return Specification(
        first, family_of_mediator(bool(ends)), options, further_sets=list(map(of_set, model.further_sets))
    )


def _sources(design: Design, name: str) -> list[str]:
    return list(design.encoding.factors[name].node.names())


def _mediator(design: Design, asked: str) -> str:
    """A column names its one transformation too, as crp does log(crp)."""
    made = [name for name, one in design.predictors.items() if one.direct and _sources(design, name) == [asked]]
    name = made[0] if made else resolve_name(asked, design.predictors, "mediator", "a predictor in the formula")
    if design.exposure is None:
        raise StatReportError(f"mediator needs the exposure in the formula. Add it there, or {UNDO}.")
    if name == design.exposure:
        raise StatReportError(f"{name} cannot be both the exposure and the mediator. Name another predictor.")
    if not design.predictors[name].direct:
        raise StatReportError(
            f"mediator is not offered for a curve, or a column that is in several expressions. Enter {name} once, as "
            "itself or transformed; it may be in interactions."
        )
    if len(design.levels(name)) > 2 or kind_of(design.values(name)) == "date":
        raise StatReportError(
            f"mediator must be a number or have two levels, and {name} is neither. Merge its levels into two with the "
            "option levels, or give it numbers."
        )
    return name


def _refuse_other_models(model: Specification) -> None:
    design, study, measure = model.design, model.study, model.family.measure
    by_cluster = 'For dependent rows, use the option "cluster" alone'
    has_mean = Capability.PREDICTIONS in measure.offers and OFFERED & measure.offers and model.family.parts == 1
    for present, what, remedy in (
        (not has_mean, f"this {measure.model}", "Use a linear, logit, probit, Poisson or negative binomial model"),
        (len(design.outcomes) > 1, "several outcomes in one formula", "Give each an [[outcomes]] entry"),
        (design.sample.trials is not None, "cbind()", "Give each trial a row of its own"),
        (design.random, "random terms", by_cluster),
        (study.correlation, "correlation", by_cluster),
        (design.absorbed, "absorbed effects", 'Write them as terms, "+ C(firm)" for "| firm"'),
        (design.first_stage, "instruments", "Remove them"),
        (study.propensity, "propensity", "Adjust for the confounders in the formula"),
        (study.penalty, "a penalty", "Remove it"),
        (study.e_value, "e_value, which would be of the direct effect alone", "Remove it"),
        (study.design == "case-control", "a case-control design, which gives no risks", "Use a cohort"),
        (not design.encoding.intercept, "a model that has no intercept", "Keep the intercept"),
    ):
        if present:
            raise StatReportError(f"mediator is not offered with {what}. {remedy}, or {UNDO}.")
