"""Options that are refused with a propensity score, or an E-value."""

from collections.abc import Iterator

from statreport.study.options import Study


def propensity_conflicts(model: Study) -> Iterator[str]:
    if model.e_value and model.design == "trial":
        yield "e_value is not offered in a trial, whose arms were randomised and so are not confounded. Leave it out."
    elif model.e_value and not model.exposure:
        yield "e_value needs exposure, the predictor whose association may be confounded. Name it."
    if not model.propensity:
        for option in ("estimand", "matching"):
            if getattr(model, option):
                yield f'{option} needs propensity, the confounders to balance, as in propensity = "age + sex".'
        return
    if not model.exposure:
        yield "propensity needs exposure, the predictor whose two groups it balances. Name it."
    if model.design == "trial":
        yield (
            "propensity is not offered in a trial, whose arms were randomised. Adjust for the covariates in the "
            'formula; or if the exposure was not randomised, set design = "cohort".'
        )
    if model.design == "case-control":
        yield (
            "propensity is not offered in a case-control study, whose rows were chosen by their outcome and so give "
            "no true score. Adjust for the confounders in the formula."
        )
    for present, what, remedy in (
        (model.weight_type == "frequency", "frequency weights", "Give each case a row of its own"),
        (model.penalty, "a penalty", "Leave one of them out"),
        (model.correlation, "correlation", "Leave correlation out: cluster alone allows for dependent rows"),
        (model.validation, "validation", "A weighted or matched model is not one for predicting, so leave one out"),
        (model.covariance in ("hc3", "scaled"), f"covariance {model.covariance}", 'Use "jackknife" or "model"'),
    ):
        if present:
            yield f"propensity is not offered with {what}. {remedy}."
    if not model.matching:
        return
    if model.estimand:
        yield "matching has an estimand of its own, the effect in the matched rows. Leave out estimand or matching."
    if model.weights or model.strata:
        yield (
            "matching is not offered with a survey's weights or strata. For a like population, use "
            'estimand = "overlap" instead.'
        )
