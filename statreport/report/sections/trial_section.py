"""A trial's first table: the events in each arm, and their risks against the reference arm's."""

from collections.abc import Iterator

from statreport.report.model_view import ModelView
from statreport.report.notes import imputation_notes, method_notes, risk_notes
from statreport.report.prose import capital, pointing
from statreport.report.sentences import number_needed, risk_sentences, trial_sentences
from statreport.report.tables.table_parts import stub
from statreport.results.estimate_records import RiskContrast
from statreport.text.document import Block, Column, Row, Table, Text


def blocks(view: ModelView) -> Iterator[Block]:
    if not trial_sentences.compares_risks(view):
        return
    if told := trial_sentences.results(view):
        yield pointing(told, "trial")
    yield _table(view)


def _table(view: ModelView) -> Table:
    arm = view.model.exposure or ""
    outcome = view.outcome.outcome
    scale = view.absolute
    risk, difference, ratio = scale.titles()
    contrasts = view.marginal.of(outcome, arm)
    modelled = trial_sentences.models_risks(view)
    counted = contrasts[0].time is None  # events of the whole follow-up would be read as those by each time
    columns = [stub(view.names.variable(arm)), *[Column(view.observed.title)] * counted]
    columns += [Column(view.with_ci(risk))] if modelled else []
    columns += [Column(view.with_ci(title)) for title in (ratio, difference, capital(number_needed.column_title(view)))]
    times = list(dict.fromkeys(row.time for row in contrasts))
    rows = []
    for time in times:
        if time is not None:
            rows.append(Row([view.wording.time_title(time)], banner=True))
        for effect in view.effects.of(outcome, arm):
            contrast = next((row for row in contrasts if (row.value, row.time) == (effect.value, time)), None)
            counts = [view.observed.cell(effect) if effect.n else ""] * counted
            of_arm = [row for row in view.risks.of(outcome, arm) if (row.value, row.time) == (effect.value, time)]
            risks = [scale.cell(of_arm[0]) if of_arm else ""] if modelled else []
            rows.append(Row([view.names.level(arm, effect.value), *counts, *risks, *_cells(view, contrast)]))
    caption = f"{capital(view.wording.risk)} of {view.wording.topic} in each {view.names.arm_noun}"
    return Table("trial", caption, columns, rows, list(_notes(view, contrasts, modelled)))


def _cells(view: ModelView, contrast: RiskContrast | None) -> list[Text]:
    if contrast is None:
        return ["1 (reference)", "0 (reference)", ""]
    difference = view.absolute.difference_cell(contrast)
    return [risk_sentences.ratio_cell(view, contrast), difference, number_needed.nnt_cell(view, contrast)]


def _notes(view: ModelView, contrasts: list[RiskContrast], with_risks: bool) -> Iterator[str]:
    first = contrasts[0]
    yield method_notes.sample(view)
    yield from view.follow_up.risk_notes()
    yield view.follow_up.risk_gaps(first.term)
    if first.unadjusted:
        yield risk_notes.unadjusted(view, contrasts)
    elif others := view.predictors.adjustment(first.term, 20):
        yield f"{capital(view.wording.risks)} are {view.spelt('standardised')} for {others}."
    yield imputation_notes.uncounted(view, first.term) if first.time is None else ""
    method = "by the delta method"
    unscored = [row for row in contrasts if row.interval not in risk_notes.SCORES]
    if any(row.interval == "bootstrap" for row in unscored) and view.model.bootstrap:
        method = f"from {view.model.bootstrap.replicates:,} bootstrap resamples"
    if len(unscored) < len(contrasts):
        yield risk_notes.score_intervals(view, contrasts, of_risks=with_risks)
        yield "The ratio's interval is the model's own." if risk_notes.takes_model_ratio(view, contrasts) else ""
        yield f"The other intervals are {method}." if unscored else ""
    elif risk_notes.takes_model_ratio(view, contrasts):
        yield f"The ratio's interval is the model's own, and the difference's is {method}."
    else:
        yield f"Intervals are {method}."
    yield f"{number_needed.note(view, contrasts)} CI: confidence interval."
