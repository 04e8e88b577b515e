"""How well the model predicts: as it appears, and corrected."""

from collections.abc import Iterator

from statreport.document import Block, Column, Row, Table
from statreport.errors import counted
from statreport.report import numbers, phrases, sentences
from statreport.report.figures import fit
from statreport.report.names import Record
from statreport.report.view import View, limits_of, pointing

TITLE = "Performance"
PER_OUTCOME = ("auc", "brier", "r2_mcfadden")


def _cell(name: str, record: Record, corrected: bool = False) -> str:
    texts = sentences.metric_texts(name, record, corrected)
    return numbers.with_limits(texts) if texts else ""


def blocks(view: View) -> Iterator[Block]:
    if not view.predictors:
        return
    if told := sentences.performance_sentence(view):
        yield pointing(told, "performance")
    shown = [name for name in (PER_OUTCOME if view.several else phrases.METRICS) if name in view.outcome["metrics"]]
    records = [outcome["metrics"][name] for outcome in view.model["outcomes"] for name in shown]
    corrected = any(record["corrected"] is not None for record in records)
    kinds = ["Apparent", "On outer folds" if view.model["tuning"] else "Corrected for optimism"][: 1 + corrected]
    ci = f" ({view.ci})" * bool(view.model["bootstrap"])
    if view.several:
        pairs = [(name, bool(second)) for name in shown for second in range(len(kinds))]
        columns = [
            Column("Outcome", numeric=False),
            *(Column(kinds[second] + ci * (not second), phrases.METRICS[name]) for name, second in pairs),
        ]
        rows = [
            Row(
                [
                    view.subject(o["outcome"]),
                    *(
                        _cell(name, o["metrics"][name], second).partition(" (")[0]
                        if second
                        else _cell(name, o["metrics"][name])
                        for name, second in pairs
                    ),
                ]
            )
            for o in view.model["outcomes"]
        ]
    else:
        metrics = view.model["metrics"]
        columns = [Column("Measure", numeric=False), *(Column(kind + ci) for kind in kinds)]
        rows = [
            Row([title, *(_cell(name, metrics[name], bool(second)) for second in range(len(kinds)))])
            for name, title in phrases.METRICS.items()
            if name in metrics
        ]
    yield Table(
        "performance",
        f"Performance of the model for {view.topic}",
        columns,
        [row for row in rows if any(row.cells[1:])],
        list(_notes(view, records)),
    )
    if view.model["classification"]:
        yield fit.classification(view)


def _notes(view: View, records: list[Record]) -> Iterator[str]:
    metrics, corrections = view.outcome["metrics"], {record["correction"] for record in records}
    yield phrases.sample(view)
    yield "Apparent values are from the data that the model was fitted to, which flatter it."
    if view.model["bootstrap"] and view.study.bootstrap_method == "percentile":
        yield "Their intervals score each resample's own fit, and so lean further that way."
    if "optimism" in corrections:
        yield (
            "Optimism is the mean excess of a resample's fit on that resample over its fit on the original rows; a "
            "corrected interval is the resampled spread, centred on the corrected value."
        )
        if left_out := max(record.get("left_out", 0) for record in records):
            yield (
                f"A correction leaves out at most {counted(left_out, 'resample')} in which the fit was separated or "
                "incomplete, or the measure had no value."
            )
    if "too few resamples" in corrections:
        yield "No correction is given where most resamples were separated or incomplete."
    if "outer folds" in corrections:
        yield (
            "Outer folds took no part in choosing alpha or in the fit that predicts them; their intervals resample "
            "those predictions."
        )
        yield "For a model that predicts nothing, pooling the folds can put the AUC below 0.5." * (
            sentences.no_fit_shown(view) and not view.linear
        )
    if any(
        (limits := limits_of(record))
        and record["estimate"] is not None
        and not limits[0] <= record["estimate"] <= limits[1]
        for record in records
    ):
        yield (
            "An interval can miss its apparent value, because a model fits a resample's repeated rows better than it "
            "fits the data."
        )
    yield (
        "The uncentred R² of a model without an intercept is measured from zero, and cannot be compared with an "
        "ordinary R²." * ("r2_uncentered" in metrics)
    )
    if not view.linear:
        yield "AUC: area under the ROC curve" + (
            ", averaged over the classes, each against the rest." if view.family == "multinomial" else "."
        )
        yield "A lower Brier score is better." * ("brier" in metrics)
        yield "A calibration slope below 1 means that predictions are too extreme." * (not view.several)
        yield "A pseudo-R² is not a share of variance explained."
    yield phrases.bootstrap(view)
