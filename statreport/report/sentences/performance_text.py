"""What the summary and the section say about performance. Only a value for new data is given an interval."""

from collections.abc import Mapping

from statreport.errors import listed
from statreport.report.model_view import ModelView
from statreport.report.prose import capital, word_count
from statreport.report.stored_values import limits_of
from statreport.results.performance_records import Metric
from statreport.text.document import Text
from statreport.text.english import in_words

TITLES = {
    "r2": "R²",
    "r2_within": "Within R²",
    "r2_adjusted": "Adjusted R²",
    "r2_uncentered": "Uncentred R²",
    "r2_deviance": "Deviance R²",
    "r2_marginal": "Marginal R²",
    "r2_conditional": "Conditional R²",
    "icc": "Intraclass correlation",
    "rmse": "Root mean squared error",
    "r2_mcfadden": "McFadden's pseudo-R²",
    "r2_nagelkerke": "Nagelkerke's pseudo-R²",
    "r2_tjur": "Tjur's pseudo-R²",
    "auc": "AUC",
    "concordance": "Concordance",
    "brier": "Brier score",
    "ranked_probability_score": "Ranked probability score",
    "calibration_slope": "Calibration slope",
    "calibration_intercept": "Calibration intercept",
    "calibration_ratio": "Observed/expected ratio",
    "dispersion": "Dispersion",
    "theta": "Theta",
    "observed_zeros": "Observed zeros",
    "expected_zeros": "Expected zeros",
}
CRITERIA = {"aic": "AIC", "bic": "BIC"}
HEADLINES = {
    "r2": "R²",
    "r2_uncentered": "the uncentred R²",
    "auc": "the AUC",
    "concordance": "the concordance",
    "r2_deviance": "the deviance R²",
}
IN_FULL = {
    "r2": "an R²",
    "r2_uncentered": "an uncentred R²",
    "auc": "an area under the ROC curve (AUC)",
    "concordance": "a concordance index",
    "r2_deviance": "a deviance R²",
}
SHORT_LIST = 20
"""Words, within which a summary names the model's predictors."""
PSEUDO_R2 = ("r2_mcfadden", "r2_nagelkerke", "r2_tjur", "r2_deviance")
BELOW_MINUS_ONE = "below −1"
"""On new data a pseudo-R² has no lower bound, and its digits there mean nothing."""
IN_A_LINE = {
    "r2": "R²",
    "r2_uncentered": "The uncentred R²",
    "r2_mcfadden": "McFadden's pseudo-R²",
    "r2_deviance": "The deviance R²",
    "r2_nagelkerke": "Nagelkerke's pseudo-R²",
    "concordance": "The concordance",
}


def metric_texts(view: ModelView, name: str, metric: Metric, corrected: bool = False) -> list[str]:
    """The value and its limits; nothing if it has no value."""
    if corrected:
        return _texts(view, name, metric.corrected, limits_of(metric.corrected_lower, metric.corrected_upper))
    return _texts(view, name, metric.estimate, limits_of(metric.lower, metric.upper))


def _texts(view: ModelView, name: str, value: float | None, limits: list[float]) -> list[str]:
    if value is None:
        return []
    if name in ("rmse", "log_likelihood", *CRITERIA):
        return view.numbers.amounts(value, *limits, decimals=None if name == "rmse" else 1)
    if name.endswith("_zeros"):
        return [f"{value:,.0f}"]
    if name in ("dispersion", "theta"):
        return [view.numbers.significant(number) for number in (value, *limits)]
    pseudo = name in PSEUDO_R2
    if pseudo and value < -1:
        return [BELOW_MINUS_ONE]
    decimals = 2 if name.startswith("calibration") else 3
    while (
        not name.startswith("calibration")
        and decimals < 8
        and (round(value, decimals) == 1 > value + 1e-9 or name == "brier" and 0 < value < 10.0 ** (1 - decimals))
    ):
        decimals += 1
    written = view.numbers.index if name.startswith("calibration") else view.numbers.bounded
    texts = ((number, written(number, decimals)) for number in (value, *limits))
    return [BELOW_MINUS_ONE if pseudo and number < -1 else text for number, text in texts]


def has_intervals(view: ModelView) -> bool:
    """Results stored by 0.1.0 hold intervals that cover too rarely to be shown."""
    return view.model.bootstrap is not None and view.model.bootstrap.performance == "out-of-bag"


def apparent_text(view: ModelView, name: str, metric: Metric) -> str:
    return "".join(_texts(view, name, metric.estimate, []))


def corrected_text(view: ModelView, name: str, metric: Metric, label: str = "", kind: str = "") -> Text:
    """The value for new data: for a table's cell, or with a label for a sentence."""
    if metric.corrected is not None and has_intervals(view):
        texts = metric_texts(view, name, metric, corrected=True)
        if BELOW_MINUS_ONE in texts[1:]:
            return f"{texts[0]} (too imprecise for an interval)"
        return view.numbers.in_sentence(texts, label, kind=kind) if label else view.numbers.with_limits(texts)
    return "".join(_texts(view, name, metric.corrected, []))


def metric_words(view: ModelView, name: str) -> str:
    return "the mean one-versus-rest AUC" if name == "auc" and view.by_class else HEADLINES[name]


def headline(metrics: Mapping[str, Metric]) -> str | None:
    return next((name for name in HEADLINES if name in metrics and metrics[name].estimate is not None), None)


def no_fit_shown(view: ModelView) -> bool:
    """Whether outer folds leave it open that a constant predicts as well."""
    name = headline(view.model.metrics)
    if name is None:
        return False
    metric = view.model.metrics[name]
    if metric.correction != "outer folds" or metric.corrected is None:
        return False
    lowest = metric.corrected if metric.corrected_lower is None else metric.corrected_lower
    if lowest <= (0.5 if name in ("auc", "concordance") else 0):
        return True
    pseudo = view.model.metrics.get("r2_mcfadden")
    return pseudo is not None and pseudo.corrected is not None and pseudo.corrected <= 0


def _across_outcomes(view: ModelView) -> str:
    areas = [outcome.metrics["auc"] for outcome in view.model.outcomes if "auc" in outcome.metrics]
    corrected = all(area.corrected is not None for area in areas)
    values = [value for area in areas if (value := area.corrected if corrected else area.estimate) is not None]
    if len(values) < 2:
        return ""
    lowest, highest = (_texts(view, "auc", value, [])[0] for value in (min(values), max(values)))
    how = "on the data that the models were fitted to"
    if corrected:
        how = "in nested cross-validation" if view.model.tuning else "after correction for optimism"
    return f"Across the outcomes, the AUC ranged from {lowest} to {highest} {how}."


def performance_sentence(view: ModelView) -> Text:
    if view.several and view.predictors:
        return _across_outcomes(view)
    name = headline(view.model.metrics)
    if name is None or not view.predictors:
        return ""
    metric = view.model.metrics[name]
    title = metric_words(view, name)
    apparent = f"{apparent_text(view, name, metric)} on the data that the model was fitted to"
    if within := view.model.metrics.get("r2_within"):
        alone = apparent_text(view, "r2_within", within)
        return f"With the fixed effects, {title} was {apparent}; the within R², for the predictors alone, was {alone}."
    if metric.corrected is None:
        return f"{capital(title)} was {apparent}."
    if metric.correction != "outer folds":
        corrected = corrected_text(view, name, metric, view.ci, "bootstrap")
        before = apparent_text(view, name, metric)
        return (f"{capital(title)} was {before} before and ", corrected, " after correction for optimism.")
    ending = "."
    if no_fit_shown(view):
        ending += " The data do not show that the model predicts new observations better than a constant does."
    opening = f"In nested cross-validation, {title} was "
    return (opening, corrected_text(view, name, metric, view.ci), ending)


def performance_in_summary(view: ModelView, *, named: bool) -> Text:
    """It introduces the model: if `named`, by its predictors."""
    name = None if view.several else headline(view.model.metrics)
    if name is None or not view.predictors or "r2_within" in view.model.metrics:
        return performance_sentence(view)
    metric = view.model.metrics[name]
    if no_fit_shown(view):
        return performance_sentence(view)
    names = listed(map(view.names.words, view.predictors), len(view.predictors))
    if not named or word_count(names) > SHORT_LIST:
        names = f"{in_words(len(view.predictors))} {view.predictor}s"
    measure = "a mean one-versus-rest area under the ROC curve" if name == "auc" and view.by_class else IN_FULL[name]
    kind = f"{view.spelt('penalised')} " if view.shrunk else ""
    opening = f"A {kind}model based on {names} had {measure} of "
    if metric.corrected is None:
        return f"{opening}{apparent_text(view, name, metric)}, without correction for optimism."
    if metric.correction == "outer folds":
        return (opening, corrected_text(view, name, metric, view.ci), " in nested cross-validation.")
    return (opening, corrected_text(view, name, metric, view.ci, "bootstrap"), " after correction for optimism.")


def calibration_sentence(view: ModelView) -> Text:
    """Follows `performance_sentence`, for a model of probabilities."""
    slope = None if view.several or view.of_means else view.model.metrics.get("calibration_slope")
    if slope is None or slope.corrected is None or slope.correction != "optimism":
        return ""
    return f"The corrected calibration slope was {metric_texts(view, 'calibration_slope', slope, corrected=True)[0]}."


def fit_line(view: ModelView) -> Text:
    """The one line on the model's fit that a paper about a predictor's effect needs, where it is of interest.

    That is R² of a measured outcome, outside a trial, unless the table of estimates has it; or any, if asked for.
    """
    of_interest = view.of_means and view.study.design != "trial" and view.style.tables.of_effects
    if not (of_interest or view.asks_for("performance")):
        return ""
    metrics = view.model.metrics
    name = next((name for name in IN_A_LINE if name in metrics and metrics[name].estimate is not None), None)
    if name is None or view.several:
        return ""
    metric = metrics[name]
    apparent = f"{IN_A_LINE[name]} was {apparent_text(view, name, metric)}"
    if within := metrics.get("r2_within"):
        return f"{apparent} with the fixed effects, and the within R² was {apparent_text(view, 'r2_within', within)}."
    if metric.corrected is None or not (view.about_prediction or view.model.tuning or view.asks_for("performance")):
        if name == "r2" and not view.about_prediction and 0.01 <= (share := metric.estimate or 0) < 0.99:
            return f"The model explained {share:.0%} of the variance in {view.wording.topic}."
        if name == "r2" and not view.about_prediction and 0.01 <= (share := metric.estimate or 0) <= 0.99:
            outcome = f"the logarithm of {view.wording.unlogged}" if view.logarithm else view.wording.topic
            return f"The model explained {view.numbers.percent(share)}% of the variance in {outcome}."
        return f"{apparent}, without correction for optimism." if view.about_prediction else f"{apparent}."
    if metric.correction == "outer folds":
        return (
            f"{apparent} in the fitted data and ",
            corrected_text(view, name, metric, view.ci),
            " in nested cross-validation.",
        )
    corrected = corrected_text(view, name, metric, view.ci, "bootstrap")
    return (f"{apparent} before and ", corrected, " after correction for optimism.")
