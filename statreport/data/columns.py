"""Typing a column strictly: numbers, dates or levels, and a refusal where the cells disagree."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from statreport.core.arrays import Array
from statreport.data.dates import is_date, read_dates
from statreport.data.numbers import marks_shown, plain_numbers, read_number, split_affix
from statreport.data.table import Cells, Table, fold, tidy
from statreport.data.values import TRUTH, Values, as_category, category, kind_of
from statreport.errors import Finding, StatReportError, counted, listed, note, quoted, shortened, warning
from statreport.study import Study, level_text

DEFAULT_MISSING = frozenset(
    ["", "NA", "N/A", "n/a", "NaN", "NULL", ".", "#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"]
)
_MISSING_AMONG_NUMBERS = {text.casefold() for text in DEFAULT_MISSING} | {"<na>"}


@dataclass
class Column:
    values: Values
    aliases: dict[str, str] = field(default_factory=dict)
    """The level that each code of a labelled column stands for."""
    findings: list[Finding] = field(default_factory=list)


def type_column(table: Table, name: str, study: Study, as_levels: bool = False) -> Column:
    """With `as_levels`, the user has said that the column is a category, so any mixture of cells is accepted."""
    return _Typist(table, name, study, as_levels).column()


class _Typist:
    def __init__(self, table: Table, name: str, study: Study, as_levels: bool) -> None:
        self.table, self.name, self.study, self.as_levels = table, name, study, as_levels
        self.cells: Cells = table.cells[name]
        self.findings: list[Finding] = []
        given = study.missing_values
        self.by_default = not isinstance(given, list)
        further = (
            [text for key, texts in given.items() if fold(key) == fold(name) for text in texts]
            if isinstance(given, dict)
            else []
        )
        self.stated = {tidy(text) for text in (given if isinstance(given, list) else further)}
        self.missing = {""} | self.stated | (DEFAULT_MISSING if self.by_default and not self.cells.declared else set())
        self.texts = [text.strip() if text.isascii() else tidy(text) for text in self.cells.texts]
        self.codes = np.zeros(0, int) if self.cells.codes is None else self.cells.codes
        self.counts = np.bincount(self.codes + 1, minlength=len(self.texts) + 1)[1:]
        self.real = [index for index, text in enumerate(self.texts) if text not in self.missing and self.counts[index]]

    def column(self) -> Column:
        values = self._values()
        if kind_of(values) != "number":
            return Column(values, findings=self.findings)
        codes = [number for text in self.stated if (number := read_number(text, ".")) is not None]
        codes += [code for code, label in self.cells.value_labels.items() if label in self.stated]
        if codes:
            values = np.where(np.isin(values, codes), np.nan, values)
        return self._labelled(values) if self.cells.value_labels else Column(values, findings=self.findings)

    def _values(self) -> Values:
        if self.cells.codes is None:
            return self.cells.numbers
        texts = [self.texts[index] for index in self.real]
        if self.cells.declared or (self.as_levels and any(re.fullmatch(r"0\d+", text) for text in texts)):
            return self._levels()
        numbers = self._numbers(texts)
        words = [
            index
            for index, number in zip(self.real, numbers, strict=True)
            if number is None and not (self.by_default and self.texts[index].casefold() in _MISSING_AMONG_NUMBERS)
        ]
        if not words:
            return self._spread(np.array(numbers, float), np.nan)
        dates = sum(map(is_date, texts[:1000]))
        if dates > len(texts[:1000]) / 2 and not self.as_levels:
            return self._spread(read_dates(texts, self.name), np.datetime64("NaT"))
        if not self.as_levels:
            self._refuse_mixture(words, sum(number is not None for number in numbers))
        return self._levels()

    def _spread(self, distinct: Array, blank: object) -> Array:
        """Each row's value, from those of the distinct real texts."""
        lookup = np.full(len(self.texts) + 1, blank, distinct.dtype)
        lookup[self.real] = distinct
        values, numbers = lookup[self.codes], self.cells.numbers
        return values if numbers is None or kind_of(values) == "date" else np.where(self.codes < 0, numbers, values)

    def _numbers(self, texts: list[str]) -> Sequence[float | None]:
        file_mark = self.study.decimal or self.table.reading.get("decimal")
        if (quick := plain_numbers(texts, file_mark or "")) is not None:
            return list(quick)
        parts = [split_affix(text) for text in texts]
        bare = [number for number, _ in parts]
        readings = {mark: [read_number(text, mark) for text in bare] for mark in ".,"}
        numeric = [point is not None or comma is not None for point, comma in zip(*readings.values(), strict=True)]
        if sum(numeric) < len(texts) / 2 or (self.as_levels and not all(numeric)):
            return readings["."]
        signs = {sign for (_, sign), flag in zip(parts, numeric, strict=True) if flag}
        if len(signs) > 1:
            raise StatReportError(
                f"{self.name} mixes numbers with different signs ({quoted(sign or 'none' for sign in sorted(signs))}), "
                "so their units may differ. Write them all alike."
            )
        if sign := "".join(signs):
            self.findings.append(note("number-format", f'The numbers in {self.name} were read without their "{sign}".'))
        return readings[self.study.decimal or self._decimal_mark(bare, readings, file_mark)]

    def _decimal_mark(self, bare: list[str], readings: dict[str, list[float | None]], file_mark: str | None) -> str:
        shown = marks_shown(bare)
        pairs = zip(bare, *readings.values(), strict=True)
        doubtful = [text for text, point, comma in pairs if None not in (point, comma) and point != comma]
        if len(shown) == 2:
            examples = [next(text for text in bare if marks_shown([text]) == {mark}) for mark in ".,"]
            raise StatReportError(
                f"{self.name} mixes decimal points and decimal commas, as in {quoted(examples)}. Write them all alike."
            )
        mark = "".join(shown) or file_mark
        grouped = [text for text in doubtful if ("." if mark == "," else ",") in text]
        proved = any(len(re.findall("[.,]", text)) > 1 for text in bare if marks_shown([text]))
        commas_separate = self.table.reading.get("separator") == ","
        if grouped and not proved and (mark == "," or not (mark or commas_separate)):
            row = self._first_row([self.real[bare.index(grouped[0])]])
            beside = ", in a file with decimal commas" if mark else ""
            raise StatReportError(
                f'"{grouped[0]}" in {self.name} (row {row}) is ambiguous{beside}: its mark could be a decimal mark or '
                'separate thousands. Set the option decimal to "," or ".", whichever is the decimal mark.'
            )
        if grouped:
            self.findings.append(
                note("number-format", f'In {self.name}, the mark in "{grouped[0]}" was read as separating thousands.')
            )
        return mark or "."

    def _first_row(self, indices: list[int]) -> int:
        return int(self.table.row_numbers[int(np.isin(self.codes, indices).argmax())])

    def _refuse_mixture(self, words: list[int], distinct: int) -> None:
        stored = np.zeros(0) if self.cells.numbers is None else self.cells.numbers[~np.isnan(self.cells.numbers)]
        distinct += len(np.unique(stored))
        wordy = int(self.counts[words].sum())
        numeric = int(self.counts[self.real].sum()) - wordy + len(stored)
        if distinct > len(words) and (numeric >= wordy or distinct > 10):
            texts = list(dict.fromkeys(self.texts[index] for index in words))
            raise StatReportError(
                f"{self.name} holds {counted(numeric, 'number')}, but also text in {counted(wordy, 'cell')}: "
                f"{quoted(texts, 5)} (first in row {self._first_row(words)}). Correct the text; or if it means "
                f'missing, set missing_values = {{"{self.name}" = ["{shortened(texts[0])}"]}}; or if these are '
                "categories, list the column in categorical."
            )

    def _levels(self) -> pd.Categorical:
        spelled = self._spellings()
        levels = list(dict.fromkeys(spelled.values()))
        stored = None if self.cells.numbers is None else as_category(self.cells.numbers)
        levels += [] if stored is None else [level for level in stored.categories if level not in levels]
        if not self.cells.declared:
            levels.sort(key=lambda level: (level.casefold(), level))
        place = {level: index for index, level in enumerate(levels)}
        lookup = np.full(len(self.texts) + 1, -1)
        lookup[list(spelled)] = [place[level] for level in spelled.values()]
        codes = lookup[self.codes]
        if stored is not None:
            codes = np.where(self.codes < 0, np.array([*map(place.get, stored.categories), -1])[stored.codes], codes)
        self._explain_missing(levels)
        return category(codes, levels)

    def _spellings(self) -> dict[int, str]:
        """Each text's level. Yes, no, true and false mean the same in any case, and take their commonest spelling."""
        spelled = {index: self.texts[index] for index in self.real}
        if not all(text.casefold() in TRUTH for text in spelled.values()):
            return spelled
        usual = {
            self.texts[index].casefold(): self.texts[index] for index in sorted(self.real, key=lambda i: self.counts[i])
        }
        if others := sorted(set(spelled.values()) - set(usual.values())):
            merged = listed(f'"{text}" as "{usual[text.casefold()]}"' for text in others)
            self.findings.append(
                note("level-case", f"In {self.name}, spellings that differ only by case were merged: {merged}.")
            )
        return {index: usual[text.casefold()] for index, text in spelled.items()}

    def _explain_missing(self, levels: list[str]) -> None:
        if not self.by_default:
            return
        for text, count in zip(self.texts, self.counts, strict=True):
            if count and text in ("NA", "N/A", "n/a", "NULL") and text in self.missing - self.stated:
                among_codes = text == "NA" and all(re.fullmatch("[A-Z]{2,5}", level) for level in levels)
                among_codes &= not any(level.casefold() in TRUTH for level in levels)
                self.findings.append((warning if among_codes else note)("missing-text", (
                    f'"{text}" in {self.name} ({counted(count, "row")}) was read as missing. If it is a real level, '
                    'set missing_values = [""] so that only empty cells are missing.'
                )))  # fmt: skip

    def _labelled(self, values: Array) -> Column:
        labels = self.cells.value_labels
        codes, present = pd.factorize(values, sort=True)
        named = [code for code in present.tolist() if code in labels]
        if len(named) == len(present) or self.as_levels:
            names = [labels.get(code) or level_text(code) for code in present.tolist()]
            names = [f"{n} ({level_text(c)})" if names.count(n) > 1 else n for n, c in zip(names, present, strict=True)]
            return Column(
                category(codes, names), dict(zip(map(level_text, present), names, strict=True)), self.findings
            )
        if named:
            meanings = listed(f'{level_text(code)} = "{labels[code]}"' for code in named)
            self.findings.append(warning("partly-labelled", (
                f"{self.name} was read as numbers, though {counted(np.isin(values, named).sum(), 'row')} have labelled "
                f"codes: {meanings}. If a code means missing, list it in missing_values; if all are categories, list "
                "the column in categorical."
            )))  # fmt: skip
        return Column(values, findings=self.findings)
