"""Typing a column strictly: numbers, dates or levels, and a refusal where the cells disagree."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal

import numpy as np
import pandas as pd

from statreport.core.arrays import Array
from statreport.data.reading.coded_columns import codebook_row, with_value_labels
from statreport.data.reading.dates import are_dates, is_duration, read_dates, read_durations, refuse_hours_or_minutes
from statreport.data.reading.entries import MISSING_AMONG_NUMBERS, Entries
from statreport.data.reading.notation import holds_ticks, read_numbers
from statreport.data.reading.numerals import are_false_zeros, is_padded, read_number
from statreport.data.reading.table import UNCALCULATED, SourceTable
from statreport.data.values import (
    EXACT_LIMIT,
    TRUTH,
    Values,
    as_category,
    as_number,
    category,
    fold,
    is_long_integer,
    kind_of,
    number_or_none,
)
from statreport.errors import StatReportError, counted, quoted, shortened
from statreport.findings.about_columns import (
    RECALCULATE,
    LeadingZeros,
    MergedLongNumbers,
    PartlyLabelled,
    RoundedCodes,
    SpellingsMerged,
    TextReadAsMissing,
    TextReadAsNumbers,
    TruthsMerged,
    UncalculatedFormulas,
    uncalculated_formulas,
)
from statreport.findings.cells import PeriodsAsDates, ZerosRestored
from statreport.findings.finding import Finding
from statreport.study.options import Study
from statreport.study.spellings import level_text

_OPPOSITES = {"true": "False", "false": "True", "yes": "No", "no": "Yes"}


@dataclass
class TypedColumn:
    values: Values
    aliases: dict[str, str] = field(default_factory=dict)
    """The level that each code of a labelled column stands for."""
    findings: list[Finding] = field(default_factory=list)
    ordered: bool = False
    """Whether the study or the source declares the order of its levels."""
    merges: dict[str, str] = field(default_factory=dict)
    """The level that each of the source's became."""


def type_column(
    table: SourceTable, name: str, study: Study, as_levels: bool = False, fitted: bool = True
) -> TypedColumn:
    """The column as numbers, dates or levels. One that is not `fitted` serves only in rules.

    With `as_levels`, the user has said that the column is a category, so any mixture of cells is accepted.
    """
    as_levels = as_levels or codebook_row(study, name).is_category
    column = _typed(Entries(table, name, study, as_levels=as_levels, fitted=fitted))
    if codebook_row(study, name).values and table.cells[name].value_labels:
        column.ordered = True  # as under the file's labels
    return as_in_codebook(column, name, study, as_levels) if study.codebook else column


def as_in_codebook(column: TypedColumn, name: str, study: Study, as_levels: bool = False) -> TypedColumn:
    """With the type and the value labels that the codebook gives it."""
    row = codebook_row(study, name)
    if row.type == "number" and not as_levels:
        return replace(column, values=as_number(column.values, f"{name}, whose type in the codebook is number,"))
    if not row.is_category:
        return column
    ordered = row.type == "ordered" if row.type else column.ordered
    if row.values:
        values, aliases = with_value_labels(column.values, name, study)
        return replace(column, values=values, aliases=aliases, ordered=ordered)
    has_order = column.ordered or kind_of(column.values) != "category" or fold(name) in map(fold, study.levels)
    if ordered and not has_order:
        raise StatReportError(
            f'The codebook says that {name} is ordered, but not how. List its values in order, as in "Low; High".'
        )
    return replace(column, values=as_category(column.values), ordered=ordered)


def _typed(entries: Entries) -> TypedColumn:
    cells, findings = entries.cells, entries.findings
    name, table, as_levels = entries.name, entries.table, entries.as_levels
    _check_formulas(entries)
    values = _values(entries)
    if kind_of(values) == "category":
        levels = set(values.categories)
        aliases = {code: label for code, label in cells.text_labels.items() if label in levels}
        return TypedColumn(values, aliases, findings, ordered=cells.ordered)
    if kind_of(values) == "date":
        if cells.period:
            findings.append(PeriodsAsDates(column=name, period=cells.period))
        return TypedColumn(values, findings=findings)
    if (zeros := are_false_zeros(values)) is not None and not entries.as_is:
        findings.append(ZerosRestored(column=name, rows=int(zeros.sum())))
        values = np.where(zeros, 0.0, values)
    limit = 1e15 if "sheet" in table.reading else EXACT_LIMIT  # spreadsheets keep 15 digits
    if as_levels and (np.isfinite(values) & (np.abs(values) >= limit)).any():
        findings.append(RoundedCodes(column=name))
    codes = [number for text in entries.stated if (number := read_number(text, ".")) is not None]
    codes += [code for code, label in cells.value_labels.items() if label in entries.stated]
    if codes:
        values = np.where(np.isin(values, codes), np.nan, values)
    return _labelled(entries, values) if cells.value_labels else TypedColumn(values, findings=findings)


def _check_formulas(entries: Entries) -> None:
    if UNCALCULATED in entries.texts:
        index = entries.texts.index(UNCALCULATED)
        rows, first_row = int(entries.counts[index]), entries.first_row([index])
        if not entries.real and not len(entries.stored):
            raise StatReportError(f"{uncalculated_formulas(entries.name, rows, first_row)}. {RECALCULATE}")
        entries.findings.append(UncalculatedFormulas(column=entries.name, rows=rows, first_row=first_row))


def _values(entries: Entries) -> Values:
    if entries.cells.codes is None:
        return entries.cells.numbers
    texts = entries.recorded
    if entries.cells.declared or (entries.as_levels and any(map(is_padded, texts))):
        return _levels(entries)
    may_be_codes = (entries.as_levels or not entries.fitted) and any(map(is_long_integer, texts))
    if may_be_codes and all(re.fullmatch(r"[-+]?[0-9]+", text) for text in texts):
        return _levels(entries, numerals=True)
    if (truths := _mixed_truths(entries, texts)) is not None:
        return truths
    if texts and not entries.as_levels and all(map(is_duration, texts)):
        return read_durations(entries)
    if not entries.as_levels and are_dates(texts):
        return read_dates(entries)
    if holds_ticks(entries):
        return _levels(entries)
    numbers = read_numbers(entries)
    words = [
        index
        for index, number in zip(entries.real, numbers, strict=True)
        if number is None and not (entries.by_default and entries.texts[index].casefold() in MISSING_AMONG_NUMBERS)
    ]
    if not words:
        if entries.fitted and not entries.as_levels:
            _check_codes_as_numbers(entries, texts, numbers)
        return entries.spread(np.array(numbers, float))
    if not entries.as_levels:
        if entries.fitted and not entries.as_is:
            refuse_hours_or_minutes(texts, entries.name)
        _refuse_mixture(entries, words, sum(number is not None for number in numbers))
    return _levels(entries)


def _check_codes_as_numbers(entries: Entries, texts: list[str], numbers: Sequence[float | None]) -> None:
    stored_as_text = "header_row" not in entries.table.reading and entries.cells.numbers is None
    long = {text: number for text, number in zip(texts, numbers, strict=True) if is_long_integer(text)}
    if padded := next(filter(is_padded, texts), None):
        entries.findings.append(LeadingZeros(column=entries.name, example=padded))
    elif stored_as_text and len(texts) > 2 and not long and all(map(str.isdecimal, texts)):
        entries.findings.append(TextReadAsNumbers(column=entries.name, example=texts[0]))
    distinct = len(set(long.values()))
    if distinct < len(long):
        entries.findings.append(MergedLongNumbers(column=entries.name, written=len(long), distinct=distinct))


def _mixed_truths(entries: Entries, texts: list[str]) -> pd.Categorical | None:
    """Two levels, if the column says true and false in several ways, as TRUE, yes and 1 in stacked files."""
    meanings = []
    for text in texts:
        meanings.append(TRUTH.get(text.casefold(), number_or_none(text)))
        if meanings[-1] not in (0, 1):
            return None
    if not (words := _truths_by_count(entries)):
        return None
    stored = np.unique(entries.stored).tolist()
    others = [text for text in texts if text not in words] + [level_text(number) for number in stored]
    usual = {TRUTH[word.casefold()]: word for word in words}
    if not set(stored) <= {0, 1} or (not others and len({word.casefold() for word in words}) == len(usual)):
        return None
    levels = [usual.get(meaning, _OPPOSITES[words[-1].casefold()]) for meaning in (0, 1)]
    entries.findings.append(TruthsMerged(column=entries.name, spellings=sorted({*words, *others}), levels=levels))
    _explain_missing(entries, levels)
    values = entries.spread(np.array(meanings, float))
    return category(np.nan_to_num(values, nan=-1).astype(int), levels)


def _refuse_mixture(entries: Entries, words: list[int], distinct: int) -> None:
    stored = entries.stored
    distinct += len(np.unique(stored))
    wordy = int(entries.counts[words].sum())
    numeric = int(entries.counts[entries.real].sum()) - wordy + len(stored)
    # As in "<0.5" or "1.5-", however many there are.
    is_signed = distinct > 10 and all(re.fullmatch(r"\W*[\d.,]+\W*", entries.texts[index]) for index in words)
    if is_signed or (distinct > len(words) and (numeric >= wordy or distinct > 10)):
        texts = list(dict.fromkeys(entries.texts[index] for index in words))
        raise StatReportError(
            f"{entries.name} holds {counted(numeric, 'number')}, but also text in {counted(wordy, 'cell')}: "
            f"{quoted(texts, 5)} (first in row {entries.first_row(words)}). Correct the text; or if it means "
            f'missing, set missing_values = {{"{entries.name}" = ["{shortened(texts[0])}"]}}; or if these are '
            "categories, list the column in categorical."
        )


def _levels(entries: Entries, numerals: bool = False) -> pd.Categorical:
    spelled = _spellings(entries)
    levels = list(dict.fromkeys(spelled))
    stored = None if entries.cells.numbers is None else as_category(entries.cells.numbers)
    if stored is not None:
        levels += [level for level in stored.categories if level not in levels]
    if numerals:
        levels.sort(key=Decimal)
    elif not entries.cells.declared:
        levels.sort(key=lambda level: (level.casefold(), level))
    place = {level: index for index, level in enumerate(levels)}
    lookup = np.full(len(entries.texts) + 1, -1)
    lookup[entries.real] = [place[level] for level in spelled]
    codes = lookup[entries.codes]
    if stored is not None:
        codes = np.where(entries.codes < 0, np.array([*map(place.get, stored.categories), -1])[stored.codes], codes)
    _explain_missing(entries, levels)
    return category(codes, levels)


def _spellings(entries: Entries) -> list[str]:
    """Each recorded text's level. Yes, no, true and false mean the same in any case."""
    if not all(text.casefold() in TRUTH for text in entries.recorded):
        return entries.recorded
    usual = {word.casefold(): word for word in _truths_by_count(entries)}
    if others := sorted(set(entries.recorded) - set(usual.values())):
        read_as = {text: usual[text.casefold()] for text in others}
        entries.findings.append(SpellingsMerged(column=entries.name, read_as=read_as))
    return [usual[text.casefold()] for text in entries.recorded]


def _truths_by_count(entries: Entries) -> list[str]:
    """The column's words for true and false, with the commonest spelling last."""
    by_count = sorted(entries.real, key=lambda index: entries.counts[index])
    return [entries.texts[index] for index in by_count if entries.texts[index].casefold() in TRUTH]


def _explain_missing(entries: Entries, levels: list[str]) -> None:
    if not entries.by_default:
        return
    rows: Counter[str] = Counter()
    for text, count in zip(entries.texts, entries.counts, strict=True):
        if text in ("NA", "N/A", "n/a", "NULL"):
            rows[text] += count
    for text, count in rows.items():
        if count and text in entries.missing - entries.stated:
            among_codes = text == "NA" and all(re.fullmatch("[A-Z]{2,5}", level) for level in levels)
            among_codes &= not any(level.casefold() in TRUTH for level in levels)
            finding = TextReadAsMissing(column=entries.name, text=text, rows=int(count), among_codes=among_codes)
            entries.findings.append(finding)


def _labelled(entries: Entries, values: Array) -> TypedColumn:
    labels = entries.cells.value_labels
    codes, present = pd.factorize(values, sort=True)
    named = [code for code in present.tolist() if code in labels]
    if len(named) == len(present) or entries.as_levels:
        names = [labels.get(code) or level_text(code) for code in present.tolist()]
        names = [f"{n} ({level_text(c)})" if names.count(n) > 1 else n for n, c in zip(names, present, strict=True)]
        aliases = dict(zip(map(level_text, present), names, strict=True))
        return TypedColumn(category(codes, names), aliases, entries.findings, ordered=True)
    if named:
        meanings = {level_text(code): labels[code] for code in named}
        rows = int(np.isin(values, named).sum())
        entries.findings.append(PartlyLabelled(column=entries.name, rows=rows, meanings=meanings))
    return TypedColumn(values, findings=entries.findings)
