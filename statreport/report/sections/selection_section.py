"""The choice of alpha, and the comparison of models."""

from collections.abc import Iterator

from statreport.errors import counted, listed, quoted
from statreport.report import digits
from statreport.report.figures import estimation, goodness_of_fit
from statreport.report.model_view import ModelView
from statreport.report.notes import column_notes, method_notes, term_notes
from statreport.report.prose import capital, pointing
from statreport.report.sentences import discrimination_text
from statreport.report.stored_values import known
from statreport.report.tables.table_parts import columns_of, stub
from statreport.results.performance_records import RankedModel, Tuning
from statreport.text.document import Block, Column, Row, Table, Text
from statreport.text.english import singular

MOST_TERMS = 20


def blocks(view: ModelView) -> Iterator[Block]:
    if view.model.tuning:
        yield from _tuning(view, view.model.tuning)
    if compared := discrimination_text.compared(view):
        yield from _discrimination(view, compared)
    if view.results.comparison and not _discrimination_leads(view):
        yield from _comparison(view, view.results.comparison)


def details(view: ModelView) -> Iterator[Block]:
    if _discrimination_leads(view):
        yield from _comparison(view, view.results.comparison)


def title(view: ModelView) -> str:
    return "" if view.model.tuning else "Comparison of models"


def _discrimination_leads(view: ModelView) -> bool:
    return view.about_prediction and bool(discrimination_text.compared(view))


def _discrimination(view: ModelView, compared: list[RankedModel]) -> Iterator[Block]:
    measure = discrimination_text.measure(view)
    yield pointing(discrimination_text.sentences(view), "discrimination")
    titles = view.with_ci(capital(measure)), view.with_ci("Difference")
    rows = []
    for row in compared:
        concordance = view.numbers.with_limits(discrimination_text.concordance_texts(view, row))
        is_baseline = row.name == discrimination_text.baseline(view).name
        gain = "reference" if is_baseline else view.numbers.with_limits(discrimination_text.gain_texts(view, row))
        rows.append(Row([row.name, concordance, gain]))
    notes = [
        method_notes.sample(view),
        f"All models were judged on the same {view.study.folds} folds, by the pairs of {view.unit} within each fold.",
        "Intervals treat the held-out predictions as fixed.",
        "AUC: area under the ROC curve." * (measure == "AUC"),
    ]
    caption = f"Cross-validated discrimination of the models for {view.wording.topic}"
    yield Table("discrimination", caption, columns_of("Model", *titles), rows, notes)
    if compared[0].roc:
        yield goodness_of_fit.overlaid(view, compared)


def is_incidental(view: ModelView) -> bool:
    return not view.about_prediction


def _tuning(view: ModelView, tuning: Tuning) -> Iterator[Block]:
    kept = [bool(row.estimate) for row in view.model.coefficients if row.standardized is not None]
    selected = f"At the chosen alpha, {sum(kept):,} of {len(kept):,} coefficients were not zero."
    yield pointing(
        f"Of the {counted(len(tuning.alphas), 'value')} of alpha tried, {digits.plain(known(view.model.alpha), 3)} "
        f"minimised the cross-validated {tuning.measure}; the one-standard-error rule gave "
        f"{digits.plain(tuning.alpha_one_se, 3)}.",
        "tuning",
        selected if view.model.l1_ratio else "",
    )
    if sum(alpha > 0 for alpha in tuning.alphas) > 1:
        yield estimation.tuning(view, tuning)


def _comparison(view: ModelView, ranked: list[RankedModel]) -> Iterator[Block]:
    best = ranked[0]
    close = [row.name for row in ranked[1:] if known(row.lower) <= 0]
    among = "The" if len(ranked) == len(view.results.models) else "Among the models of the main sample, the"

    def named(name: str) -> str:
        return "the main model" if name == view.model.name else f"the model “{name}”"

    told = f"{among} cross-validated {best.measure} was lowest for {named(best.name)}"
    if close:
        others = listed(map(named, close))
        told += f", but its advantage over {others} was within sampling error"
    yield pointing(f"{told}.", "comparison")
    titles = f"{capital(best.measure)} (SE)", view.with_ci("Difference from the best")
    columns = [stub("Model"), *columns_of("Terms", *titles)]
    mixed = best.misclassification is not None
    if mixed:
        columns.append(Column("Misclassified, %"))
    specified = {other.model.name: _specification(other) for other in view.each_model()}
    rows = []
    for row in ranked:
        loss, error = view.numbers.alike([known(row.loss), known(row.std_error)], known(best.std_error))
        cells: list[Text] = [row.name, specified[row.name], f"{loss} ({error})"]
        if row is best:
            cells.append("best")
        else:
            cells.append(
                view.numbers.with_limits(view.numbers.amounts(*map(known, (row.difference, row.lower, row.upper))))
            )
        if mixed:
            cells += view.numbers.probabilities(known(row.misclassification))
        rows.append(Row(cells))
    yield Table("comparison", "Models ranked by cross-validation", columns, rows, list(_notes(view, mixed)))


def _specification(view: ModelView) -> str:
    return f"{capital(listed(term_notes.every_term(view), MOST_TERMS)) or 'None'} ({method_notes.model_name(view)})"


def _notes(view: ModelView, mixed: bool) -> Iterator[str]:
    yield method_notes.sample(view)
    ranked = {row.name for row in view.results.comparison}
    if unranked := [other for other in view.in_written_order() if other.model.name not in ranked]:
        yield f"Not ranked, since only models of one sample can be compared: {column_notes.named(unranked)}."
    unit = singular(view.unit)
    yield f"Loss per {unit} in {view.study.folds}-fold cross-validation on the same folds; lower is better."
    yield (
        f"Differences are paired by {unit}. Their intervals are approximate: they ignore the overlap of "
        "training folds, and that the best was picked."
    )
    if any(model.tuning for model in view.results.models if model.name in ranked):
        yield "A tuned model's alpha was chosen inside each fold."
    if mixed:
        yield (
            "The error is that of the predicted probability. A prediction is a misclassification if the observed class "
            "was given less than one half."
        )
    elif separated := [row.name for row in view.results.comparison if row.separated_folds]:
        yield (
            f"Some training folds of {quoted(separated)} were separated; a prediction there counts as a probability of "
            "at least 0.00001."
        )
