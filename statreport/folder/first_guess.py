"""A first study, guessed from the names and values of a file's columns."""

import re
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from statreport.analysis.doubts.identifiers import FEWEST_LEVELS, PLACE, is_named_as_identifier
from statreport.data.doubts.column_checks import IDENTIFIER
from statreport.data.reading.columns import type_column
from statreport.data.reading.table import SourceTable
from statreport.data.values import as_category, kind_of
from statreport.errors import StatReportError, quoted
from statreport.study.formula_syntax import spelled
from statreport.study.options import Study

MOST_GUESSED = 8
FEWEST_SETS = 10
ARM_NAME = re.compile(r"((study|trial|treatment)_?)?arm|allocat(ion|ed)|randomi[sz](ed|ation)(_?(group|arm|to))?", re.I)
TREATMENT_NAME = re.compile(r"treat(ment)?|trt|rx|group|drug", re.IGNORECASE)
NUMBER_NAME = re.compile(r"nr|no|num|number", re.IGNORECASE)
BASELINE_NAME = re.compile(
    r"(baseline|base|bl|pre(op|treat(ment)?|test)?)[\W_].*|.*[\W_](baseline|bl|pre)|baseline|age|sex|gender", re.I
)
PERIOD_NAME = re.compile(r"year|yr|period|wave|round|quarter|month|week|days?|visit|time", re.IGNORECASE)
OUTCOME_NAME = re.compile(r"y|outcome|response|target|event|case|died|death", re.IGNORECASE)
STATUS_NAME = re.compile(r"status|event|died|dead|death", re.IGNORECASE)
SET_NAME = re.compile(r"(match(ed)?_?)?(set|stratum|strata|pair|match)_?(id|no|number)?", re.IGNORECASE)
INTERVAL_NAMES = (("start", "stop"), ("tstart", "tstop"))
TIME_NAME = re.compile(r"(fu|surv(ival)?|os|follow_?up)_?(time|years|months|weeks|days)|time|follow_?up", re.IGNORECASE)
TIME_UNIT = re.compile(r"years|months|weeks|days", re.IGNORECASE)
COUNT_NAME = re.compile(r"deaths|events|cases|claims|incidents|count", re.IGNORECASE)
AT_RISK_NAME = re.compile(r"(person|p)_?(years|yrs|months|days|time)|population", re.IGNORECASE)


@dataclass(frozen=True)
class ColumnSummary:
    name: str
    description: str
    kind: str = ""
    levels: tuple[str, ...] = ()
    usable: bool = False
    """Whether a guessed formula may name it."""
    median: float | None = None
    lowest: float = 0.0
    whole: bool = False


class Panel(NamedTuple):
    unit: str
    period: str


def summarise_column(table: SourceTable, name: str, study: Study) -> ColumnSummary:
    try:
        values = type_column(table, name, study).values
    except StatReportError as refusal:
        return ColumnSummary(name, f"needs attention before it can be used. {refusal}")
    kind = kind_of(values)
    gaps = np.asarray(pd.isna(values))
    known = values[~gaps]
    missing = f"; {gaps.sum():,} missing" if gaps.any() else ""
    distinct = len(pd.unique(known))
    if not distinct:
        return ColumnSummary(name, "empty")
    levels = tuple(as_category(known).categories) if kind == "category" or distinct == 2 else ()
    if levels:
        description = f"{distinct:,} {'levels' if kind == 'category' else 'values'}: {quoted(levels, 6)}"
    elif kind == "number":
        description = f"number, {known.min():g} to {known.max():g}"
    else:
        description = f"date, {str(known.min())[:10]} to {str(known.max())[:10]}"
    counter = kind == "number" and distinct == len(values) > 10 and (np.diff(known) == 1).all()
    identifies = counter or (distinct != 2 and IDENTIFIER.fullmatch(name))
    fit_to_model = kind != "date" and distinct > 1 and len(levels) <= 8 and gaps.mean() < 0.3
    usable = bool(fit_to_model and not identifies and "`" not in name)
    summary = ColumnSummary(name, description + missing, kind, levels, usable)
    if kind != "number":
        return summary
    whole = bool((known == np.round(known)).all())
    return replace(summary, median=float(np.median(known)), lowest=float(known.min()), whole=whole)


def guess_study(table: SourceTable, columns: list[ColumnSummary], study: Study) -> dict[str, Any]:
    """The formula; and for a trial or a panel, the options that go with it."""
    usable = [column for column in columns if column.usable]
    if not usable:
        raise StatReportError('No column looks like an outcome. Give the formula: statreport init DATA "y ~ x".')
    timed = len(_guess_outcome(usable)) > 1 or _guess_rate(usable)
    panel = None if timed else _guess_panel(table, columns, study)
    others = [column for column in usable if column.name not in (panel or ())]
    if (arm := _guess_arm(others, study)) and (trial := _of_a_trial(arm, others, panel)):
        return trial
    treatment = next((column for column in others if column.levels and TREATMENT_NAME.fullmatch(column.name)), None)
    if treatment and not (panel or study.exposure) and "table1" in (arms := _of_a_trial(treatment, others, None)):
        # Baseline columns show a comparison of treatments, but not that it was randomised.
        formula = " + ".join([arms["formula"], *map(spelled, arms["table1"]["variables"][: _most_predictors(table)])])
        return {"formula": formula, "exposure": treatment.name}
    if panel and others:
        return _of_a_panel(table, others, panel, study)
    return {"formula": _guess_formula(table, columns, usable, study)}


def _guess_arm(columns: list[ColumnSummary], study: Study) -> ColumnSummary | None:
    """Told that it is a trial, the exposure or any treatment will do."""
    if study.design != "trial":
        return None if study.exposure or study.design else next(filter(_is_arm, columns), None)
    if study.exposure:
        return next((column for column in columns if column.name == study.exposure), None)
    treatments = (column for column in columns if column.levels and TREATMENT_NAME.fullmatch(column.name))
    return next(iter([*filter(_is_arm, columns), *treatments]), None)


def _is_arm(column: ColumnSummary) -> bool:
    """A treatment need not have been randomised, unless one of its levels is a placebo."""
    placebo = any("placebo" in level.casefold() for level in column.levels)
    return bool(
        column.levels and (ARM_NAME.fullmatch(column.name) or (placebo and TREATMENT_NAME.fullmatch(column.name)))
    )


def _names_units(name: str) -> bool:
    return bool(is_named_as_identifier(name) or PLACE.fullmatch(name) or NUMBER_NAME.fullmatch(name))


def _left_side(outcome: list[ColumnSummary]) -> str:
    names = ", ".join(spelled(column.name) for column in outcome)
    return f"Surv({names})" if len(outcome) > 1 else names


def _most_predictors(table: SourceTable) -> int:
    return min(MOST_GUESSED, max(1, len(table.row_numbers) // 30))


def _of_a_trial(arm: ColumnSummary, usable: list[ColumnSummary], panel: Panel | None) -> dict[str, Any]:
    """Nothing is adjusted for, since any column may have been measured after randomisation. Outcomes come last."""
    baseline = [column.name for column in usable if BASELINE_NAME.fullmatch(column.name)]
    later = [column for column in usable[::-1] if column is not arm and column.name not in baseline]
    if not later:
        return {}
    rate = None if len(_guess_outcome(later)) > 1 else _guess_rate(later)
    terms = [spelled(arm.name)]
    terms += [f"offset(log({spelled(rate[1].name)}))"] if rate else [f"C({spelled(panel.period)})"] if panel else []
    left = _left_side([rate[0]] if rate else _guess_outcome(later))
    options: dict[str, Any] = {"formula": f"{left} ~ {' + '.join(terms)}", "exposure": arm.name, "design": "trial"}
    options |= {"table1": {"variables": baseline[:MOST_GUESSED]}} if baseline else {}
    return options | ({"cluster": panel.unit} if panel else {})


def _guess_panel(table: SourceTable, columns: list[ColumnSummary], study: Study) -> Panel | None:
    """A unit that is seen in several periods, and once in each."""
    readable = [column for column in columns if column.kind and "`" not in column.name]
    named = [column for column in readable if _names_units(column.name)]
    for period in (column.name for column in readable if PERIOD_NAME.fullmatch(column.name)):
        for unit in (column.name for column in (*named, *(other for other in readable if other.kind == "category"))):
            periods = _values_within(table, period, unit, study)
            sizes = periods.size()
            if len(sizes) >= FEWEST_LEVELS and sizes.mean() >= 1.5 and (periods.nunique() == sizes).all():
                return Panel(unit, period)
    return None


def _of_a_panel(table: SourceTable, usable: list[ColumnSummary], panel: Panel, study: Study) -> dict[str, Any]:
    """Only a linear model absorbs the effects of units and periods, and its columns must vary within both."""

    def varies(column: ColumnSummary) -> bool:
        return all((_values_within(table, column.name, name, study).nunique() > 1).any() for name in panel)

    varying = list(islice(filter(varies, usable), MOST_GUESSED + 1))
    outcome = _guess_outcome([*filter(lambda column: OUTCOME_NAME.fullmatch(column.name), usable), *varying, *usable])[
        0
    ]
    unit, period = map(spelled, panel)
    absorbs = outcome in varying and len(varying) > 1 and not outcome.levels
    predictors = [spelled(column.name) for column in (varying if absorbs else usable) if column is not outcome]
    terms = predictors[: _most_predictors(table)]
    right = f"{' + '.join(terms)} | {unit} + {period}" if absorbs else " + ".join([*terms, f"C({period})"])
    return {"formula": f"{spelled(outcome.name)} ~ {right}", "cluster": panel.unit}


def _guess_formula(table: SourceTable, columns: list[ColumnSummary], usable: list[ColumnSummary], study: Study) -> str:
    outcome = _guess_outcome(usable)
    predictors = [column.name for column in usable if column not in outcome]
    calls = []
    if len(outcome) == 1 and (rate := _guess_rate(usable)):
        events, at_risk = rate
        outcome = [events]
        predictors = [column.name for column in usable if column not in rate]
        calls = [f"offset(log({spelled(at_risk.name)}))"]
    elif sets := _guess_sets(table, columns, outcome, study):
        calls = [f"strata({spelled(sets)})"]
        predictors = [name for name in predictors if (_values_within(table, name, sets, study).nunique() > 1).any()]
    others = [spelled(name) for name in predictors[: _most_predictors(table)]] + calls
    return f"{_left_side(outcome)} ~ {' + '.join(others) or 1}"


def _guess_outcome(columns: list[ColumnSummary]) -> list[ColumnSummary]:
    """One column; or a time and a status; or a start, a stop and a status."""
    numbers = {column.name.casefold(): column for column in columns if column.kind == "number" and not column.levels}
    statuses = [column for column in columns if STATUS_NAME.fullmatch(column.name) and len(column.levels) == 2]
    for names in INTERVAL_NAMES:
        if statuses and all(name in numbers for name in names):
            return [*(numbers[name] for name in names), statuses[0]]
    times = [column for column in _numbers_named(columns, TIME_NAME, TIME_UNIT) if column.lowest >= 0]
    if statuses and times:
        return [times[0], statuses[0]]
    return [next((column for column in columns if OUTCOME_NAME.fullmatch(column.name)), columns[0])]


def _numbers_named(columns: list[ColumnSummary], *patterns: re.Pattern[str]) -> list[ColumnSummary]:
    """The numeric columns whose names match, in the order of the patterns."""
    numbers = [column for column in columns if column.kind == "number" and not column.levels]
    return [column for pattern in patterns for column in numbers if pattern.fullmatch(column.name)]


def _guess_rate(columns: list[ColumnSummary]) -> tuple[ColumnSummary, ColumnSummary] | None:
    """A count of events, and the time or the population at risk."""
    counts = [column for column in _numbers_named(columns, COUNT_NAME) if column.whole and column.lowest >= 0]
    at_risk = [column for column in _numbers_named(columns, AT_RISK_NAME, TIME_NAME, TIME_UNIT) if column.lowest > 0]
    return (counts[0], at_risk[0]) if counts and at_risk else None


def _guess_sets(
    table: SourceTable, columns: list[ColumnSummary], outcome: list[ColumnSummary], study: Study
) -> str | None:
    """A column named like matched sets, nearly all of which have one row of the same class of the outcome."""
    if len(outcome) > 1 or len(outcome[0].levels) != 2:
        return None
    for column in columns:
        if column.kind and SET_NAME.fullmatch(column.name):
            counts = _values_within(table, outcome[0].name, column.name, study).value_counts().unstack(fill_value=0)
            if len(counts) >= FEWEST_SETS and ((counts == 1).mean() >= 0.9).any():
                return column.name
    return None


def _values_within(table: SourceTable, name: str, sets: str, study: Study) -> Any:
    values, labels = (np.asarray(type_column(table, column, study).values) for column in (name, sets))
    return pd.Series(values).groupby(labels)
