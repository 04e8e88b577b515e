"""How well the model predicts: as it appears, and corrected."""

from collections.abc import Iterator

from statreport.errors import counted
from statreport.report.figures import goodness_of_fit, nomogram_plot
from statreport.report.model_view import ModelView
from statreport.report.notes import absorbed_notes, method_notes
from statreport.report.prose import pointing
from statreport.report.sentences.performance_text import (
    PSEUDO_R2,
    TITLES,
    apparent_text,
    calibration_sentence,
    corrected_text,
    fit_line,
    has_intervals,
    no_fit_shown,
    performance_sentence,
)
from statreport.report.sentences.validation_text import shares_a_table
from statreport.report.tables.table_parts import columns_of, stub
from statreport.results.description import BootstrapSummary
from statreport.results.performance_records import Metric
from statreport.text.document import Block, Column, Row, Table, Text

NOTES = {
    "r2_deviance": "The deviance R² is the share of the deviance of a model without predictors that this one removes.",
    "concordance": (
        "Concordance is the share of comparable pairs that the model puts in the right order; 0.5 is chance, and 1 is "
        "perfect."
    ),
    "ranked_probability_score": "A lower ranked probability score is better.",
    "dispersion": (
        "Dispersion is Pearson's χ² over its degrees of freedom; near 1, the variance is as the model assumes."
    ),
    "theta": "The smaller theta is, the more the variance exceeds the mean.",
}
NEGLIGIBLE = 0.01
"""The share of resamples that a correction may leave out without a note."""
PER_OUTCOME = ("auc", "brier", "r2_mcfadden")


def blocks(view: ModelView) -> Iterator[Block]:
    """In a prediction study the fit is the result; in others it has a line at most."""
    if not _has_performance(view) or view.score:
        return
    if told := performance_sentence(view) if view.about_prediction else fit_line(view):
        key = "validation" if shares_a_table(view) else "performance"
        yield pointing(told, key, calibration_sentence(view) if view.about_prediction else "")
    if view.about_prediction:
        yield from (block for block in _displays(view) if not (isinstance(block, Table) and shares_a_table(view)))


def details(view: ModelView) -> Iterator[Block]:
    if _has_performance(view) and shares_a_table(view):
        yield _table(view)
    elif _is_audited(view):
        yield from _as_a_check(view)


def on_request(view: ModelView) -> Iterator[Block]:
    yield from () if _is_audited(view) else _as_a_check(view)
    yield from nomogram_plot.exhibits(view)


def _has_performance(view: ModelView) -> bool:
    """A mixed model's measures stand with its variance components."""
    return bool(view.predictors and view.outcome.metrics) and not view.model.mixed


def _is_audited(view: ModelView) -> bool:
    """A trial's answer does not rest on how well its model fits."""
    return view.study.design != "trial" or view.asks_for("performance")


def _as_a_check(view: ModelView) -> Iterator[Block]:
    if _has_performance(view) and not view.about_prediction:
        yield from _displays(view)


def _displays(view: ModelView) -> Iterator[Block]:
    yield _table(view)
    if view.model.classification:
        yield goodness_of_fit.classification(view)


def column_titles(view: ModelView, metrics: list[Metric]) -> list[Text]:
    if all(metric.corrected is None for metric in metrics):
        return ["Apparent"]
    kind = "Nested cross-validation" if view.model.tuning else "Corrected for optimism"
    return ["Apparent", view.with_ci(kind) if has_intervals(view) else kind]


def _table(view: ModelView) -> Table:
    titles = dict(TITLES)
    if not (view.about_prediction and view.model.validation) or shares_a_table(view):  # no measure of prediction
        titles["log_likelihood"] = method_notes.log_likelihood(view)
    shown = [name for name in (PER_OUTCOME if view.several else titles) if name in view.outcome.metrics]
    if view.about_prediction and {"auc", "concordance"} & set(shown):
        shown.sort(key=lambda name: name in (*PSEUDO_R2, "log_likelihood"))
    metrics = [outcome.metrics[name] for outcome in view.model.outcomes for name in shown]
    corrected = any(metric.corrected is not None for metric in metrics)
    kinds = column_titles(view, metrics)

    def cells(name: str, metric: Metric) -> Iterator[Text]:
        yield apparent_text(view, name, metric)
        if corrected:
            yield corrected_text(view, name, metric)

    if view.several:
        columns = [stub("Outcome"), *(Column(kind, titles[name]) for name in shown for kind in kinds)]
        rows = []
        for outcome in view.model.outcomes:
            values = [cell for name in shown for cell in cells(name, outcome.metrics[name])]
            rows.append(Row([view.wording.subject(outcome.outcome), *values]))
    else:
        columns = columns_of("Measure", *kinds)
        rows = [Row([titles[name], *cells(name, view.model.metrics[name])]) for name in shown]
    rows = [row for row in rows if any(row.cells[1:])]
    notes = [method_notes.sample(view), *correction_notes(view, metrics), *_metric_notes(view)]
    return Table("performance", f"Performance of the model for {view.wording.bare_topic}", columns, rows, notes)


def correction_notes(view: ModelView, metrics: list[Metric]) -> Iterator[str]:
    corrections = {metric.correction for metric in metrics}
    yield "Apparent values are from the data that the model was fitted to, and tend to be optimistic."
    if view.model.imputation:
        yield "Each is the mean over the imputed sets. Values imputed from the outcome can add to the optimism."
    if "optimism" in corrections:
        yield "Optimism is how much better, on average, a bootstrap model did in its resample than in the full sample."
        left_out = max(metric.left_out or 0 for metric in metrics)
        if left_out > NEGLIGIBLE * (view.model.bootstrap.replicates if view.model.bootstrap else 0):
            yield (
                f"The correction omits up to {counted(left_out, 'resample')} in which the model or the measure could "
                "not be estimated."
            )
    if "too few resamples" in corrections:
        yield "No correction is given where the model could not be estimated in most resamples."
    if "outer folds" in corrections:
        yield "Outer folds took no part in choosing alpha or in the fit that predicts them."
        if no_fit_shown(view) and "auc" in view.outcome.metrics:
            yield "For a model that predicts nothing, pooling the folds can put the AUC below 0.5."
    if view.model.bootstrap and corrections & {"optimism", "outer folds"}:
        yield _intervals(view, view.model.bootstrap)


def _metric_notes(view: ModelView) -> Iterator[str]:
    metrics = view.outcome.metrics
    yield absorbed_notes.performance_note(view)
    if "r2_uncentered" in metrics:
        yield (
            "The uncentred R² of a model without an intercept is measured from zero, and cannot be compared with an "
            "ordinary R²."
        )
    if "auc" in metrics:
        averaged = ", averaged over the classes, each against the rest" if view.has_classes else ""
        yield f"AUC: area under the ROC curve{averaged}."
    yield from (note for name, note in NOTES.items() if name in metrics and not view.several)
    if "concordance" in metrics and view.traits.comparable_pair:
        yield f"A comparable pair consists of {view.traits.comparable_pair}."
    if "theta" in metrics and "r2_deviance" in metrics:
        yield "The deviance is the negative binomial's, with the null model at the fitted θ."
    if "brier" in metrics:
        yield "A lower Brier score is better."
    if "calibration_slope" in metrics and not view.several:
        yield "A calibration slope below 1 means that predictions are too extreme."
    if "r2_mcfadden" in metrics:
        yield "A pseudo-R² is not a share of variance explained."


def _intervals(view: ModelView, facts: BootstrapSummary) -> str:
    if not has_intervals(view):
        return (
            "The intervals stored with these results are not shown, because the release that computed them made them "
            "too narrow. Run the study again to get them."
        )
    text = (
        "An interval is for this model's performance on new data. Its width comes from scoring the refits of "
        f"{counted(facts.scored or facts.replicates, 'bootstrap resample')} on the "
        f"{method_notes.resampled(view, facts)} left out of each"
    )
    if view.model.tuning:
        text += ", or from resampling the outer folds' predictions if that is wider"
    return text + "; it errs on the wide side."
