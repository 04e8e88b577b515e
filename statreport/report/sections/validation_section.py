"""The frozen model on new rows, and what its thresholds would do."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from statreport.errors import counted
from statreport.report.figures import goodness_of_fit
from statreport.report.model_view import ModelView
from statreport.report.notes import table_notes
from statreport.report.number_format import NOT_ESTIMABLE
from statreport.report.prose import capital, pointing
from statreport.report.sections import performance_section, table1_section
from statreport.report.sentences import validation_text as told
from statreport.report.sentences.performance_text import TITLES, apparent_text, corrected_text, metric_texts
from statreport.report.stored_values import known
from statreport.report.tables import cohort_table, risk_group_table
from statreport.report.tables.table_parts import columns_of, stub
from statreport.results.capabilities import Capability
from statreport.results.performance_records import Metric
from statreport.results.validation_records import FEWEST_IN_A_SUBGROUP, Agreement, Decision, Validation
from statreport.text.document import Block, Column, Paragraph, Row, Table, Text, joined
from statreport.text.english import singular

SHARES = {
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "ppv": "Positive predictive value",
    "npv": "Negative predictive value",
}
OF_THE_SCALE = {Capability.LOGISTIC_CURVE, Capability.RISK_RATIOS, Capability.RATES, Capability.COMPETING_EVENTS}
"""Models that differ only in these predict the same thing."""
MOST_ACROSS = 3
"""Thresholds that can stand side by side."""


def blocks(view: ModelView) -> Iterator[Block]:
    validation = view.model.validation
    if validation and validation.data:
        yield from _external(view, validation)
    if view.model.risk_groups:
        yield from risk_group_table.blocks(view, view.model.risk_groups)
    if validation is None:
        return
    if validation.subgroups:
        yield pointing(told.subgroup_sentence(view, validation), "validation-subgroups")
        yield _subgroups(view, validation)
    if validation.thresholds:
        yield pointing(told.threshold_sentences(view, validation), "thresholds")
        yield _thresholds(view, validation)
    if validation.decision_curve:
        yield pointing(told.decision_sentence(view, validation), "decision")
        yield goodness_of_fit.decision(view, validation)


def title(view: ModelView) -> str:
    return "" if view.study.validation else "Classification"


def details(view: ModelView) -> Iterator[Block]:
    validation = told.external(view)
    if told.cohorts_lead(view):
        yield from table1_section.of_development(view)
    elif validation and validation.case_mix:
        yield cohort_table.table(view, "case-mix")


def _external(view: ModelView, validation: Validation) -> Iterator[Block]:
    sample = told.sample_sentence(view, validation)
    if not validation.n:
        yield Paragraph(sample)
        return
    results = told.validation_summary(view) if view.several else joined(told.result_sentences(view, validation))
    cohorts = "table1" if told.cohorts_lead(view) else "case-mix"
    few = "" if view.several else told.few_events_sentence(view, validation)
    measured = pointing(results or "No measure could be estimated.", "validation", few).text
    yield pointing(sample, cohorts, joined([told.gaps_sentence(view, validation), measured]))
    yield _outcomes(view, validation) if view.several else _measures(view, validation)
    if validation.calibration:
        yield goodness_of_fit.validated(view, validation)


def _cell(view: ModelView, name: str, metric: Metric | None) -> Text:
    if metric is None:
        return ""
    texts = metric_texts(view, name, metric)
    return view.numbers.with_limits(texts) if texts else NOT_ESTIMABLE


def _measures(view: ModelView, validation: Validation) -> Table:
    """A column for each model of the same outcome."""
    views = [other for other in view.each_model() if other.model.validation and _alike(other, view)]
    outcomes = [other.model.validation.outcomes[0] for other in views if other.model.validation]
    rows, names = [], []
    for name, title in TITLES.items():
        if any(name in outcome.metrics for outcome in outcomes):
            names.append(name)
            time = outcomes[0].time if name in ("auc", "brier", told.RATIO) else None
            when = "" if time is None else f" at {view.wording.reached(time)}"
            rows.append(Row([title + when, *(_cell(view, name, outcome.metrics.get(name)) for outcome in outcomes)]))
    for first in outcomes[0].agreement:
        matched = [
            next((row for row in outcome.agreement if (row.level, row.time) == (first.level, first.time)), None)
            for outcome in outcomes
        ]
        texts = [told.agreement_texts(view, row) if row else ("", [""]) for row in matched]
        predicted, observed = _agreement_titles(view, first)
        rows.append(Row([predicted, *(mean for mean, _ in texts)]))
        rows.append(Row([observed, *(view.numbers.with_limits(seen) for _, seen in texts)]))
    titles = [other.model.name for other in views] if len(views) > 1 else ["Estimate"]
    columns = [stub("Measure"), *(Column(view.with_ci(title)) for title in titles)]
    caption = f"Performance of the model{'s' * (len(views) > 1)} for {view.wording.topic} in the validation data"
    table = Table("validation", caption, columns, rows, [_sample_note(view, validation), *_notes(view, validation)])
    return _beside_development(view, table, names) if told.shares_a_table(view) else table


def _beside_development(view: ModelView, table: Table, names: list[str]) -> Table:
    """`names` are the metrics of its first rows."""
    internal = {name: view.outcome.metrics[name] for name in names if name in view.outcome.metrics}
    kinds = performance_section.column_titles(view, list(internal.values()))
    rows = []
    has_blanks = len(internal) < len(table.rows)
    for place, row in enumerate(table.rows):
        cells: list[Text] = ["", ""]
        if place < len(names) and (metric := internal.get(names[place])):
            cells = [apparent_text(view, names[place], metric), corrected_text(view, names[place], metric)]
        rows.append(Row([row.cells[0], *cells[: len(kinds)], *row.cells[1:]]))
    columns = [table.columns[0], *(Column(kind, "Development data") for kind in kinds)]
    columns.append(replace(table.columns[1], group="Validation data"))
    count = table_notes.events(view, view.outcome)
    events = "" if count is None else f", with {counted(count, view.observed.event_noun)}"
    notes = [
        f"Development data: N = {view.model.n:,}{events}.",
        *["Measures with blank cells were estimated in the validation data only."] * has_blanks,
        *performance_section.correction_notes(view, list(internal.values())),
        ("Validation data: ", table.notes[0]),
        *table.notes[1:],
    ]
    caption = f"Performance of the model for {view.wording.topic} in the development and validation data"
    return Table(table.key, caption, columns, rows, notes)


def _alike(view: ModelView, main: ModelView) -> bool:
    """Whether both predict the same thing, on the same rows."""
    first, second = (
        (
            model.measure.offers - OF_THE_SCALE,
            model.model.validation and model.model.validation.n,
            model.outcome.outcome,
            model.several,
        )
        for model in (view, main)
    )
    return first == second


def _agreement_titles(view: ModelView, row: Agreement) -> tuple[str, str]:
    if told.is_amount(view):
        return "Mean prediction", "Observed mean"
    if row.level is not None:
        name = capital(view.wording.class_name(row.level))
        return f"{name}: mean predicted, %", f"{name}: observed, %"
    risk = f"{view.wording.risk}{view.wording.by_time(row.time)}, %"
    return f"Mean predicted {risk}", f"Observed {risk}"


def _outcomes(view: ModelView, validation: Validation) -> Table:
    names = [
        name
        for name in ("auc", told.SLOPE, told.INTERCEPT)
        if any(name in outcome.metrics for outcome in validation.outcomes)
    ]
    columns = [stub("Outcome"), Column("Events/N"), *(Column(view.with_ci(TITLES[n])) for n in names)]
    rows = []
    for outcome in validation.outcomes:
        cells = [_cell(view, name, outcome.metrics.get(name)) for name in names]
        rows.append(Row([view.wording.subject(outcome.outcome), f"{outcome.events or 0:,}/{outcome.n:,}", *cells]))
    caption = f"Performance of the model for {view.wording.topic} in the validation data"
    return Table("validation", caption, columns, rows, list(_notes(view, validation)))


def _sample_note(view: ModelView, validation: Validation) -> str:
    events = validation.outcomes[0].events
    if view.several or events is None or table_notes.events(view, view.outcome) is None:
        return f"N = {validation.n:,}."
    return f"N = {validation.n:,}, with {counted(events, view.observed.event_noun)}."


def _notes(view: ModelView, validation: Validation) -> Iterator[str]:
    outcome = validation.outcomes[0]
    yield "Nothing in the model was refitted, and intervals treat it as fixed."
    yield told.design_note(view)
    if "auc" in outcome.metrics:
        averaged = ", averaged over the classes, each against the rest" if view.by_class else ""
        yield f"AUC: area under the ROC curve{averaged}."
    if "r2" in outcome.metrics or "r2_deviance" in outcome.metrics:
        yield "R² compares the predictions with a constant fitted to the validation data, and can be negative."
    if "concordance" in outcome.metrics:
        yield "Concordance is the share of comparable pairs that the model puts in the right order."
    if told.SLOPE in outcome.metrics:
        yield "The calibration slope is ideally 1; below that, predictions are too extreme."
    if told.INTERCEPT in outcome.metrics:
        yield "The intercept, with the slope held at 1, is ideally 0; above that, predictions are too low."
    if told.RATIO in outcome.metrics:
        yield "The observed/expected ratio is ideally 1; its limits are the observed ones over the mean prediction."
    if view.study.design == "case-control":
        yield "Case-control data cannot show whether absolute risks are right."
    if unreached := sorted(set(view.study.times) - {row.time for row in outcome.agreement}):
        if view.outcome.entry_name:
            yield "Risks are not compared, since rows with a start time need not be followed from time zero."
        else:
            yield f"Risks{view.wording.by_time(unreached[0])} are not compared, since follow-up does not reach so far."


def _subgroups(view: ModelView, validation: Validation) -> Table:
    names = [name for name in (told.leading_metric(validation), told.SLOPE) if name]
    # Classes each have their own agreement, and of several times the last stands for all.
    overall = [row for row in validation.outcomes[0].agreement if row.level is None][-1:]
    counted_events = validation.outcomes[0].events is not None
    columns = [stub("Subgroup"), Column("Events/N" if counted_events else "N")]
    names = [name for name in names if name in validation.metrics]
    columns += [Column(view.with_ci(TITLES[name])) for name in names]
    for row in overall:
        heading = risk_group_table.agreement_heading(view, row)
        columns += [Column("Predicted", heading), Column(view.with_ci("Observed"), heading)]
    rows = []
    for term, subgroups in groupby(validation.subgroups, lambda subgroup: subgroup.term):
        named = told.names_in_subgroups(view, validation, term)
        rows.append(Row([named.variable(term), *[""] * (len(columns) - 1)]))
        for subgroup in subgroups:
            cells: list[Text] = [_cell(view, name, subgroup.metrics.get(name)) for name in names]
            for row in overall:
                same = next((other for other in subgroup.agreement if other.time == row.time), None)
                cells += risk_group_table.agreement_cells(view, same)
            if subgroup.too_few:
                cells[0] = f"too few {view.unit if subgroup.too_few == 'cases' else subgroup.too_few}"
            size = f"{subgroup.events:,}/{subgroup.n:,}" if counted_events else f"{subgroup.n:,}"
            level = named.level(term, subgroup.level)
            rows.append(Row([{"True": "Yes", "False": "No"}.get(level, level), size, *cells], depth=1))
    caption = f"Performance of the model for {view.wording.topic} in subgroups of the validation data"
    return Table("validation-subgroups", caption, columns, rows, list(_subgroup_notes(view, validation)))


def _subgroup_notes(view: ModelView, validation: Validation) -> Iterator[str]:
    yield _sample_note(view, validation)
    yield "Nothing in the model was refitted, and intervals treat it as fixed."
    yield told.design_note(view)
    yield f"Discrimination also depends on how much the {view.unit} of a subgroup differ from each other."
    for lacking in dict.fromkeys(filter(None, (subgroup.too_few for subgroup in validation.subgroups))):
        fewest = 2 if lacking == "clusters" else FEWEST_IN_A_SUBGROUP
        yield f"No measure is given for fewer than {fewest} {view.unit if lacking == 'cases' else lacking}."
    time = validation.outcomes[0].time
    if any(subgroup.time != time and not subgroup.too_few for subgroup in validation.subgroups):
        yield f"No {view.wording.risk} is given where a subgroup's follow-up does not reach so far."
    for term, subgroups in groupby(validation.subgroups, lambda subgroup: subgroup.term):
        if lacking_it := validation.n - sum(subgroup.n for subgroup in subgroups):
            named = told.names_in_subgroups(view, validation, term)
            yield f"{capital(named.words(term))} {named.was(term)} missing for {view.units(lacking_it)}."


def _decision_cells(view: ModelView, row: Decision) -> list[Text]:
    shares = [told.share_texts(view, row, name) for name in SHARES]
    return [
        view.numbers.probabilities(known(row.positive))[0],
        *(view.numbers.with_limits(texts) if texts else NOT_ESTIMABLE for texts in shares),
        view.numbers.with_limits(
            told.benefit_texts(view, row.net_benefit, row.net_benefit_lower, row.net_benefit_upper)
        ),
        told.benefit_texts(view, row.net_benefit_all)[0],
    ]


def _thresholds(view: ModelView, validation: Validation) -> Table:
    titles = ["Positive, %", *(f"{title}, %" for title in SHARES.values()), "Net benefit", "Net benefit, all positive"]
    decisions = validation.thresholds
    rows = []
    if len(decisions) <= MOST_ACROSS and not view.several:
        columns = [stub("Measure"), *(Column(told.percent(r.threshold), "Threshold") for r in decisions)]
        rows = [Row(cells) for cells in zip(titles, *(_decision_cells(view, row) for row in decisions), strict=True)]
    else:
        columns = columns_of("Threshold", *titles)
        for outcome in validation.outcomes:
            if view.several:
                rows.append(Row([view.wording.subject(outcome.outcome)], banner=True))
            chosen = [row for row in decisions if row.outcome == outcome.outcome]
            rows += [Row([told.percent(row.threshold), *_decision_cells(view, row)]) for row in chosen]
    when = view.wording.by_time(validation.outcomes[0].time)
    notes = [
        _sample_note(view, validation),
        f"Positive: a predicted {view.wording.risk}{when} at or above the threshold.",
        f"Brackets hold {view.ci}s, which for percentages are Wilson's.",
        told.design_note(view),
        f"Net benefit is true positives per {singular(view.unit)}, less false positives times threshold / "
        "(1 − threshold); it is 0 if none is positive.",
    ]
    source = "in the validation data"
    if not validation.data:
        source = f"by {view.study.folds}-fold cross-validation"
        notes.append("Each prediction is from a fit without its own fold; intervals treat the predictions as fixed.")
    caption = f"Classification at each threshold for the predicted {view.wording.risk} of {view.wording.topic}"
    return Table("thresholds", f"{caption}, {source}", columns, rows, notes)
