"""Columns after "|" that were meant as instruments, which R's ivreg writes in the same place as absorbed effects."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from statreport.data.answers import as_is_line, meant_as_is
from statreport.data.formula.terms import INSTRUMENTED_FORM, Formula, columns_of
from statreport.data.samples.row_selection import Selection
from statreport.data.values import Values, kind_of, number_or_none
from statreport.errors import StatReportError, listed

NAMED_AS_INSTRUMENT = re.compile(r"(?i)z\d*|iv\d*|(.*_)?(iv|instr|instrument)(_.*|\d*)")
NAMED_AS_PERIOD = re.compile(r"(?i).*(year|quarter|month|time|period|wave|date).*")
PROBED_ROWS = 20_000


def ask_about_instruments(formula: Formula, selection: Selection) -> None:
    signs = [sign for sign in _signs(formula, selection) if not meant_as_is(selection.study, *sign[0])]
    if not signs:
        return
    doubted = dict.fromkeys(name for names, _, _ in signs for name in names)
    _, sign, remedy = signs[0]
    raise StatReportError(
        f'{sign}. But what follows "|" is absorbed as fixed effects, one for each value. {INSTRUMENTED_FORM} '
        f"If fixed effects are meant, {remedy}set {as_is_line(selection.study, *doubted)}."
    )


def _signs(formula: Formula, selection: Selection) -> Iterator[tuple[list[str], str, str]]:
    """Each sign of instruments: its columns, what was seen, and any remedy beside as_is."""
    absorbed = [columns[0] for columns in formula.absorbed if len(columns) == 1]
    if not absorbed:
        return
    crossed = {name for term in formula.terms if len(term) > 1 for name in term}
    repeated = [name for name in absorbed if (name,) in formula.terms and name not in crossed]
    instrumented = [
        term for term in formula.terms if not set(columns_of(formula.factors[name] for name in term)) & {*absorbed}
    ]
    # An event study repeats its period too, but in an interaction. And ivreg needs an instrument for each predictor.
    if repeated and 0 < len(instrumented) <= len(absorbed) - len(repeated) + 1 and len(absorbed) > len(repeated):
        sign = f'The formula has {listed(repeated)} on both sides of "|", as a list of instruments does'
        yield repeated, sign, f'remove {listed(repeated)} from the terms before "|", or '
    for name in absorbed:
        values = selection.columns[name].values[selection.kept][:PROBED_ROWS]
        if _is_measured(values) and not NAMED_AS_PERIOD.match(name):
            yield [name], f'The column {name} stands after "|" and holds measurements, as an instrument might', ""
        elif NAMED_AS_INSTRUMENT.fullmatch(name):
            yield [name], f'The column {name} stands after "|" and is named like an instrument', ""


def _is_measured(values: Values) -> bool:
    """Whether it holds fractions, unless each has about as many rows, as the codes of a panel do."""
    counts = pd.Series(values).value_counts()
    counts = counts[counts > 0]
    if kind_of(values) == "date" or len(counts) < 3:
        return False
    numbers = np.array([number_or_none(str(value)) for value in counts.index], float)
    if not np.isfinite(numbers).all() or not (numbers % 1).any():
        return False
    return bool(counts.mean() < 2 or counts.var() > 0.3 * counts.mean())
