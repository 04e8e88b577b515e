"""Imputed sets that were made elsewhere, stacked in one table."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from statreport.core.arrays import Array
from statreport.data.reading.columns import TypedColumn
from statreport.data.reading.table import SourceTable
from statreport.data.samples.row_selection import fault_in_rows
from statreport.data.values import Values, as_category, blanked, is_missing, number_or_none
from statreport.errors import StatReportError, counted
from statreport.findings.about_imputation import NoOriginalSet

ORDER = "Every set must hold the same rows, in the same order."


def unstack(
    table: SourceTable, columns: dict[str, TypedColumn], name: str, fixed: Collection[str]
) -> tuple[SourceTable, dict[str, TypedColumn], list[dict[str, Values]]]:
    """The incomplete original, as a table and its columns, and the completed sets.

    `name` numbers the sets. Without a set 0, a value was missing if the sets differ in it, which none in `fixed` may.
    """
    numbers = np.asarray(table.row_numbers)
    labels = as_category(columns[name].values)
    if (labels.codes < 0).any():
        raise fault_in_rows(numbers[labels.codes < 0], f"{name} is missing", "Give each row the number of its set.")
    rows = {label: np.flatnonzero(labels.codes == code) for code, label in enumerate(labels.categories)}
    original = next((rows[label] for label in rows if number_or_none(label) == 0), None)
    completed = [places for places in rows.values() if places is not original]
    if len(completed) < 2 or max(map(len, completed)) < 2:
        raise StatReportError(
            f"imputed names {name}, which does not number at least two imputed sets beside a set 0. Name the column "
            "that says which set a row is in; or to impute here, set impute = 20."
        )
    smallest, largest = (choose(rows, key=lambda label: len(rows[label])) for choose in (min, max))
    if len(rows[smallest]) != len(rows[largest]):
        raise StatReportError(
            f"Set {smallest} of {name} has {counted(len(rows[smallest]), 'row')}, and set {largest} has "
            f"{len(rows[largest]):,}. {ORDER}"
        )
    first = completed[0] if original is None else original
    kept = {other: column for other, column in columns.items() if other != name}
    incomplete = {}
    for other, column in kept.items():
        values = column.values[first]
        changed = np.any([_differ(values, column.values[places]) for places in completed], axis=0)
        if original is not None:
            changed &= ~is_missing(values)
        if changed.any() and (original is not None or other in fixed):
            remedy = f"{ORDER} Only values that were missing in a predictor or an outcome may differ."
            raise fault_in_rows(numbers[first][changed], f"{other} differs between the sets", remedy)
        incomplete[other] = replace(column, values=blanked(values, changed))
    sets = [{other: column.values[places] for other, column in kept.items()} for places in completed]
    findings = [*table.findings, NoOriginalSet(column=name)] if original is None else table.findings
    return replace(table, row_numbers=numbers[first], findings=findings), incomplete, sets


def filled_in_all(sets: Sequence[Mapping[str, Values]], name: str) -> Array:
    """The rows that have a value in every set. Without any set, that is all."""
    return np.asarray(np.all([~is_missing(completed[name]) for completed in sets], axis=0))


def _differ(first: Values, second: Values) -> Array:
    """Numbers may have been written with fewer digits in one set."""
    if isinstance(first, pd.Categorical):
        return np.asarray(first.codes != second.codes)
    if first.dtype.kind == "f":
        return np.asarray(~np.isclose(first, second, rtol=1e-6, atol=0, equal_nan=True))
    return np.asarray((first != second) & ~(np.isnat(first) & np.isnat(second)))
