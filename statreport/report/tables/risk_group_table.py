"""Risk groups: how they were made, and what was predicted and observed in each."""

from collections.abc import Iterator

from statreport.errors import listed
from statreport.report import digits
from statreport.report.figures import risk_group_curves
from statreport.report.model_view import ModelView
from statreport.report.number_format import NOT_ESTIMABLE
from statreport.report.prose import capital, pointing
from statreport.report.sentences import validation_text as told
from statreport.report.stored_values import limits_of
from statreport.report.tables.table_parts import stub
from statreport.results.capabilities import Capability
from statreport.results.validation_records import Agreement, GroupedCohort, RiskGroup, RiskGroups
from statreport.text.document import Block, Column, Row, Table, Text, joined

KEY = "risk-groups"


def blocks(view: ModelView, groups: RiskGroups) -> Iterator[Block]:
    sentences = joined(tell(view, cohort) for cohort in groups.cohorts for tell in (_extremes, _missed))
    yield pointing(pointing(sentences or "We compared the risk groups.", KEY).text, "risk-group-curves")
    yield _table(view, groups)
    if any(cohort.kaplan_meier or cohort.incidence_curves for cohort in groups.cohorts):
        yield risk_group_curves.curves(view, groups, told.grouping_sentence(view, groups))


def _extremes(view: ModelView, cohort: GroupedCohort) -> Text:
    """The first and last groups, by the last time that both reach."""
    first, last = cohort.groups[0], cohort.groups[-1]
    if first is last:
        return (f"In the {cohort.cohort} data, all {view.unit} were in risk group {first.group}", ".")
    pairs = zip(first.agreement, last.agreement, strict=True)
    seen = [pair for pair in pairs if all(row.observed is not None and row.level is None for row in pair)]
    if not seen:
        return ""
    low, high = (told.agreement_texts(view, row)[1] for row in seen[-1])
    what, unit = ("mean", "") if told.is_amount(view) else (view.wording.risk, "%")
    predicted = listed(told.agreement_texts(view, row)[0] + unit for row in seen[-1])
    return (
        f"In the {cohort.cohort} data, the observed {what}{view.wording.by_time(seen[-1][0].time)} was ",
        view.numbers.in_sentence(low, view.ci, unit),
        " in the lowest risk group and " if first.group == 1 else f" in risk group {first.group} and ",
        view.numbers.in_sentence(high, unit=unit),
        " in the highest" if first.group == 1 and last.group == len(cohort.groups) else f" in group {last.group}",
        f", against predictions of {predicted}" if cohort.cohort == "validation" else "",
        ".",
    )


def _missed(view: ModelView, cohort: GroupedCohort) -> Text:
    """The middle group whose last prediction lay furthest outside the interval of what was observed."""
    misses = [
        (max(row.lower - row.predicted, row.predicted - row.upper), group.group, row)
        for group in cohort.groups[1:-1]
        for row in group.agreement[-1:]
        if row.level is None and row.predicted is not None and row.lower is not None and row.upper is not None
    ]
    if cohort.cohort != "validation" or not misses:
        return ""
    gap, number, row = max(misses, key=lambda miss: miss[0])
    if gap <= 0:
        return ""
    what, unit = ("mean", "") if told.is_amount(view) else (view.wording.risk, "%")
    predicted, observed = told.agreement_texts(view, row)
    subject = f"In risk group {number}, the observed {what}{view.wording.by_time(row.time)} was "
    return (subject, view.numbers.in_sentence(observed, unit=unit), f", against a prediction of {predicted}{unit}", ".")


def _table(view: ModelView, groups: RiskGroups) -> Table:
    """The groups are rows, unless so many times or classes are compared that they fit better as columns."""
    everyone = [group for cohort in groups.cohorts for group in cohort.groups]
    compared = {(row.time, row.level): row for group in everyone for row in group.agreement}
    counted = everyone[0].events is not None
    timed = view.offers(Capability.RISKS_BY_TIME)
    headings = [agreement_heading(view, row) for row in compared.values()]
    across = len(compared) <= 2
    columns = [stub("Risk group"), Column("N"), *([Column(f"{view.observed.event_noun.title()}s")] if counted else [])]
    for heading in headings if across else [agreement_heading(view, None)]:
        columns += [Column("Predicted", heading), Column(view.with_ci("Observed"), heading)]
    columns += (
        [Column(view.with_ci("Subdistribution hazard ratio" if view.follow_up.subdistribution else "Hazard ratio"))]
        if timed
        else []
    )
    rows = []
    for cohort in groups.cohorts:
        rows.append(Row([risk_group_curves.cohort_title(cohort)], banner=True))
        for group in cohort.groups:
            found = {(row.time, row.level): row for row in group.agreement}
            pairs = [agreement_cells(view, found.get(key)) for key in compared]
            counts = [f"{count:,}" for count in (group.n, group.events) if count is not None]
            middle = [cell for pair in pairs for cell in pair] if across else ["", ""]
            ratio = [_hazard_ratio(view, group, cohort)] if timed else []
            rows.append(Row([told.group_name(view, group.group), *counts, *middle, *ratio]))
            for row, pair in zip(compared.values(), pairs, strict=True) if not across else ():
                label = view.wording.class_name(row.level) if row.level else view.wording.by_time(row.time).strip()
                rows.append(Row([capital(label), *[""] * len(counts), *pair, *[""] * len(ratio)], depth=1))
    caption = f"Predictions and observations for {view.wording.topic}, by risk group"
    return Table(KEY, caption, columns, rows, list(_notes(view, groups)))


def agreement_heading(view: ModelView, row: Agreement | None) -> str:
    if told.is_amount(view):
        return "Mean"
    if view.has_classes:
        return f"{capital(view.wording.class_name(row.level)) if row and row.level else 'Share'}, %"
    return f"{capital(view.wording.risk)}{view.wording.by_time(row.time) if row else ''}, %"


def agreement_cells(view: ModelView, row: Agreement | None) -> list[Text]:
    """What was predicted, and what was observed."""
    if row is None or row.predicted is None:
        return ["", ""]
    if row.observed is None:
        return [view.numbers.probabilities(row.predicted)[0], ""]
    predicted, observed = told.agreement_texts(view, row)
    return [predicted, view.numbers.with_limits(observed)]


def _hazard_ratio(view: ModelView, group: RiskGroup, cohort: GroupedCohort) -> Text:
    if group is cohort.groups[0]:
        return "1 (reference)"
    ratio = group.hazard_ratio
    if ratio is None or ratio.estimate is None:
        return NOT_ESTIMABLE
    return view.numbers.with_limits(view.numbers.ratios(ratio.estimate, *limits_of(ratio.lower, ratio.upper)))


def _notes(view: ModelView, groups: RiskGroups) -> Iterator[str]:
    yield told.grouping_sentence(view, groups)
    offset = ", without its offset" if view.offers(Capability.COUNTS) and view.model.offsets else ""
    cuts = listed(digits.fixed(cut, 3) for cut in groups.cuts)
    yield f"The index is the model's linear predictor{offset}, and was cut at {cuts}."
    if groups.cut_risks:
        risks = listed(f"{text}%" for text in view.numbers.probabilities(*groups.cut_risks))
        yield f"That corresponds to a predicted {view.wording.risk}{view.wording.by_time(groups.cut_time)} of {risks}."
    if any(len(cohort.groups) <= len(groups.cuts) for cohort in groups.cohorts):
        yield f"A group with no {view.unit} is not shown."
    yield "Agreement in the development data tends to be optimistic, since the model was fitted to them."
    if view.model.imputation:
        yield "There, the index and the predictions are averaged over the imputations."
    rows = [row for cohort in groups.cohorts for group in cohort.groups for row in group.agreement]
    if rows:
        yield "Predictions are the means of each group."
    if view.offers(Capability.RISKS_BY_TIME):
        competing = view.follow_up.competing
        if rows:
            method = "Aalen-Johansen" if competing else "Kaplan-Meier"
            yield f"Observed {view.wording.risks} are {method} estimates, with log-log intervals."
        expected = len(set(view.study.times)) * sum(len(cohort.groups) for cohort in groups.cohorts)
        if sum(row.observed is not None for row in rows) < expected:
            yield f"No {view.wording.risk} is given for a time that follow-up does not reach."
        kind = "Cause-specific hazard ratios" if competing else "Hazard ratios"
        strata = ", with the model's strata" if view.model.stored.encoding.get("strata") else ""
        kind, model = (
            ("Subdistribution hazard ratios", "Fine-Gray") if view.follow_up.subdistribution else (kind, "Cox")
        )
        yield f"{kind} are from a {model} model of the groups alone in each data set{strata}."
    yield told.design_note(view)
