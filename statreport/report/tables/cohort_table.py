"""The development and the validation data, side by side."""

from collections.abc import Iterator
from itertools import groupby

from statreport.report.model_view import ModelView
from statreport.report.prose import capital
from statreport.report.stored_values import known
from statreport.report.tables.described_rows import summary_cell
from statreport.report.tables.table_parts import columns_of
from statreport.results.capabilities import Capability
from statreport.results.record import Value
from statreport.results.validation_records import CaseMix, Validation
from statreport.text.document import Row, Table, Text

SHARE = "n (%)"
MEDIAN = "median (Q1 to Q3)"


def _mix_cells(view: ModelView, row: CaseMix, summary: str) -> list[Text]:
    means = list(map(known, row.mean))
    if summary == SHARE:
        shares = [view.numbers.probabilities(share)[0] for share in means]
        return [f"{n:,} ({share})" for n, share in zip(row.n, shares, strict=True)] if row.n else list(shares)
    if summary == MEDIAN:
        cells: list[list[Value]] = [[*quartiles] for quartiles in row.quartiles]
        return [summary_cell(view.numbers, cell, cells) for cell in cells]
    spreads = list(map(known, row.sd))
    return ["{} ({})".format(*view.numbers.alike(pair, max(spreads))) for pair in zip(means, spreads, strict=True)]


def table(view: ModelView, key: str) -> Table:
    """A number is summarised as in the usual Table 1."""
    validation = view.model.validation
    assert validation
    skewed = {variable.name for variable in view.results.table1.variables if variable.summary == "median"}
    rows = []
    for term, levels in groupby(validation.case_mix, lambda row: row.term):
        first, *others = levels
        label = view.names.variable(term)
        if first.level is None:
            one = view.names.level(term, 1.0)
            label += f": {one}" if first.n and one not in ("1", "Yes") else ""
            summary = SHARE if first.n else MEDIAN if term in skewed and first.quartiles else "mean (SD)"
            rows.append(Row([f"{label}, {summary}", *_mix_cells(view, first, summary)], strong=True))
            continue
        rows.append(Row([f"{label}, {SHARE if first.n else '%'}", "", ""], strong=True))
        rows += [
            Row([view.names.level(term, row.level), *_mix_cells(view, row, SHARE)], depth=1) for row in (first, *others)
        ]
    rows += _outcome_rows(view, validation)
    titles = f"Development (N = {view.model.n:,})", f"Validation (N = {validation.n:,})"
    notes = []
    if any(row.level is None and row.n and view.names.level(row.term, 1.0) == "1" for row in validation.case_mix):
        notes.append("For a variable that is 0 or 1, those at 1 are counted.")
    if validation.follow_up is not None:
        notes.append("Median follow-up is by the reverse Kaplan-Meier method.")
    if view.study.weight_type == "sampling":
        notes.append("Values are weighted, but counts are not.")
    if view.model.imputation:
        notes.append("Imputed values are left out.")
    columns = columns_of("Characteristic", *titles)
    return Table(key, "Characteristics of the development and validation data", columns, rows, notes)


def _outcome_rows(view: ModelView, validation: Validation) -> Iterator[Row]:
    for fitted, judged in zip(view.model.outcomes, validation.outcomes, strict=True):
        if fitted.events is not None and judged.events is not None:
            pairs = (round(fitted.events), fitted.n), (judged.events, judged.n)
            cells, summary = [f"{events:,}" for events, _ in pairs], "number of events"
            if view.offers(Capability.RISKS) and not fitted.entry_name and view.study.weight_type != "sampling":
                shares = view.numbers.probabilities(*(events / max(n, 1) for events, n in pairs))
                cells, summary = [f"{cell} ({share})" for cell, share in zip(cells, shares, strict=True)], SHARE
            yield Row([f"{capital(view.wording.subject(fitted.outcome))}, {summary}", *cells], strong=True)
    if view.outcome.follow_up is not None and validation.follow_up is not None:
        unit = view.names.time_unit(view.outcome.time_name)
        medians = view.numbers.alike([view.outcome.follow_up, validation.follow_up], validation.follow_up)
        yield Row([", ".join(filter(None, ["Median follow-up", unit])), *medians], strong=True)
