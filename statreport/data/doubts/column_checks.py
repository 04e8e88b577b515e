"""Warnings and refusals for columns that probably do not mean what they would be taken to mean."""

import re
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from statreport import limits
from statreport.core.arrays import Array
from statreport.data.reading.table import SourceTable
from statreport.data.values import Values, kind_of
from statreport.errors import StatReportError, counted, listed
from statreport.findings.about_columns import IdentifierAsQuantity, IntegerCodes, TextKeptAsLevel
from statreport.findings.finding import Finding
from statreport.study.formula_syntax import spelled

IDENTIFIER = re.compile(
    r"(.*[\W_])?(?i:id|uid|key|index|identifier)|.*[a-z]I[Dd]|(?i:(patient|subject|participant|case|record|row|person)"
    r"[\W_]?(id|no|nr|num|number|names)?|serial|seqn|unnamed: 0)"
)


def refuse_unlabelled_total(columns: Mapping[str, Values], table: SourceTable) -> None:
    totals = []
    for name, values in columns.items():
        if kind_of(values) == "number" and len(values) > 5 and abs(last := values[-1]) > 1.5 * abs(values[-2]):
            with np.errstate(all="ignore"):
                if abs(last) <= 3 * np.nan_to_num(np.abs(values[:-1][:200])).max():
                    continue
                rest = np.nan_to_num(values[:-1])
                if abs(last) > 3 * np.abs(rest).max() and abs(rest.sum() - last) <= 1e-4 * abs(last):
                    totals.append(name)
    numeric = sum(kind_of(values) == "number" for values in columns.values())
    if totals and len(totals) >= min(2, numeric):
        raise StatReportError(
            f"The last row (row {table.row_numbers[-1]}) looks like a totals row: its {listed(totals)} equal the sums "
            "of the rows above. Delete it; if it is a real case, move it up."
        )


def identified(name: str, values: Array) -> int:
    """How many things a column of whole numbers identifies, or 0 if it is no identifier."""
    distinct = len(pd.unique(values)) if IDENTIFIER.fullmatch(name) else 0
    return distinct if distinct > max(10, len(values) / 20) else 0


def numeric_predictor(name: str, values: Array, said_numeric: bool) -> Iterator[Finding]:
    """Numbers that may be labels. `said_numeric` is whether the user gave the column an increment."""
    if said_numeric or (values[:200] % 1 != 0).any() or (values % 1 != 0).any():
        return
    distinct = pd.unique(values)
    low, high = distinct.min(), distinct.max()
    if len(values) < 3 * identified(name, values):
        yield IdentifierAsQuantity(column=name, distinct=len(distinct), rows=len(values))
    elif 3 <= len(distinct) <= 8 and low >= 0 and high <= 12 and len(values) >= 3 * len(distinct):
        yield IntegerCodes(column=name, distinct=len(distinct), span=(low, high))


def check_level_count(name: str, levels: int, rows: int, declared: bool) -> None:
    if levels > limits.LEVELS or (not declared and levels > 10 and levels > rows / 2):
        limit = f", more than the limit of {limits.LEVELS:,} levels" if levels > limits.LEVELS else ""
        raise StatReportError(
            f"{name} has {levels:,} distinct values in {counted(rows, 'row')}{limit}, like an identifier or free text. "
            "Remove it, group its levels, or name it in the option cluster. To adjust a linear model for it, absorb "
            f'it, as in "y ~ x | {spelled(name)}".'
        )


def doubtful_levels(name: str, levels: Sequence[str], counts: Array) -> Iterator[Finding]:
    """Words that are usually meant as a level, and sometimes as none."""
    for level, count in zip(levels, counts, strict=True):
        if level == "None" or level.casefold() == "missing":
            yield TextKeptAsLevel(column=name, text=level, rows=int(count))
