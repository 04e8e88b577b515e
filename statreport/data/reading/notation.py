"""How a column as a whole writes its numbers: which sign, which decimal mark, or whether "1,3" is two answers."""

import re
from collections.abc import Iterable, Sequence
from typing import Literal

import numpy as np

from statreport.data.reading.entries import MISSING_AMONG_NUMBERS, Entries
from statreport.data.reading.numerals import marks_shown, percent_divisor, plain_numbers, read_number, split_affix
from statreport.errors import StatReportError, quoted
from statreport.findings.about_columns import MixedPercentages, SignDropped, ThousandsMark, mixed_percentages
from statreport.findings.cells import SeveralAnswers
from statreport.findings.remedies import setting

HIGHEST_CHOICE = 30
_CHOICES = re.compile(r"[1-9][0-9]?(?:, ?[1-9][0-9]?)*")


def read_numbers(entries: Entries) -> Sequence[float | None]:
    """Each recorded text's number, or None for a word."""
    texts = entries.recorded
    file_mark = entries.study.decimal or entries.table.reading.get("decimal")
    if (quick := plain_numbers(texts, file_mark or "")) is not None:
        return list(quick)
    parts = [split_affix(text) for text in texts]
    bare = [number for number, _ in parts]
    readings = {mark: [read_number(text, mark) for text in bare] for mark in ".,"}
    numeric = [point is not None or comma is not None for point, comma in zip(*readings.values(), strict=True)]
    if sum(numeric) < len(texts) / 2 or (entries.as_levels and not all(numeric)):
        return readings["."]
    signs = {sign for (_, sign), flag in zip(parts, numeric, strict=True) if flag}
    if len(signs) > 1:
        raise StatReportError(
            f"{entries.name} mixes numbers with different signs ({quoted(sign or 'none' for sign in sorted(signs))}), "
            "so their units may differ. Write them all alike."
        )
    numbers = readings[entries.study.decimal or _decimal_mark(entries, bare, readings, file_mark)]
    if signs == {"%"} and len(entries.stored):
        return _percentages_among_numbers(entries, texts, numbers)
    if sign := "".join(signs):
        entries.findings.append(SignDropped(column=entries.name, sign=sign))
    return numbers


def _percentages_among_numbers(entries: Entries, texts: list[str], numbers: list[float | None]) -> list[float | None]:
    """A cell formatted as a percentage shows 15% and holds 0.15; one typed as text holds "15%"."""
    place, first = next((place, number) for place, number in enumerate(numbers) if number is not None)
    span = (float(entries.stored.min()), float(entries.stored.max()))
    row = entries.row_of(place)
    divisor = percent_divisor(np.array([number for number in numbers if number is not None]), entries.stored)
    if divisor is None:
        cause = mixed_percentages(entries.name, span, texts[place], row)
        raise StatReportError(f"{cause}, which could be {first:g} or {first / 100:g}. Write them all alike.")
    entries.findings.append(
        MixedPercentages(column=entries.name, span=span, example=texts[place], row=row, read_as=first / divisor)
    )
    # Rounded, so that "7%" is the very float that 0.07 is.
    return [None if number is None else float(f"{number / divisor:.15g}") for number in numbers]


def _decimal_mark(
    entries: Entries, bare: list[str], readings: dict[str, list[float | None]], file_mark: str | None
) -> str:
    shown = marks_shown(bare)
    pairs = zip(bare, *readings.values(), strict=True)
    doubtful = [text for text, point, comma in pairs if None not in (point, comma) and point != comma]
    if len(shown) == 2:
        examples = [next(text for text in bare if marks_shown([text]) == {mark}) for mark in ".,"]
        raise StatReportError(
            f"{entries.name} mixes decimal points and decimal commas, as in {quoted(examples)}. Write them all alike."
        )
    mark = "".join(shown) or file_mark
    grouped = [text for text in doubtful if ("." if mark == "," else ",") in text]
    proved = any(len(re.findall("[.,]", text)) > 1 for text in bare if marks_shown([text]))
    commas_separate = entries.table.reading.get("separator") == ","
    if grouped and not proved and (mark == "," or not (mark or commas_separate)):
        row = entries.row_of(bare.index(grouped[0]))
        beside = ", in a file with decimal commas" if mark else ""
        raise StatReportError(
            f'"{grouped[0]}" in {entries.name} (row {row}) is ambiguous{beside}: its mark could be a decimal mark or '
            'separate thousands. Set the option decimal to "," or ".", whichever is the decimal mark.'
        )
    if grouped:
        entries.findings.append(ThousandsMark(column=entries.name, example=grouped[0]))
    return mark or "."


def holds_ticks(entries: Entries) -> bool:
    """Whether a comma parts the answers to a question that allows several, rather than being a decimal mark."""
    texts, reading, decimal = entries.recorded, entries.table.reading, entries.study.decimal
    likelihood = are_ticks(text for text in texts if text.casefold() not in MISSING_AMONG_NUMBERS)
    if likelihood == "no" or not np.isin(entries.stored, np.arange(1, 100)).all():
        return False
    commas_are_usual = reading.get("decimal") == "," or reading.get("separator") == ";"
    if likelihood != "certain" and decimal == "," and not (entries.as_levels and likelihood == "likely"):
        return False
    if likelihood == "possible" and commas_are_usual and not decimal:
        return False
    place = max(range(len(texts)), key=lambda place: texts[place].count(","))
    if likelihood == "certain" or entries.as_levels or decimal or entries.as_is:
        if not entries.as_levels:
            entries.findings.append(SeveralAnswers(column=entries.name, example=texts[place]))
        return True
    # The option holds for every column, so it would spoil those with decimal points.
    remedy = "write them with points, as the file's others" if reading.get("decimal") == "." else 'set decimal = ","'
    raise StatReportError(
        f'"{texts[place]}" in {entries.name} (row {entries.row_of(place)}) could be several answers in '
        "one cell, or a number with a decimal comma. If each combination of answers is a category, set "
        f"{setting('categorical', [*entries.study.categorical, entries.name])}; if they are numbers, {remedy}."
    )


def are_ticks(texts: Iterable[str]) -> Literal["no", "possible", "likely", "certain"]:
    """Whether cells list answers: possible for distinct small numbers, likely if they rise, certain for "1,2,3"."""
    lists = set()
    certain = False
    for text in texts:
        if not _CHOICES.fullmatch(text):
            return "no"
        if "," in text:
            choices = tuple(map(int, text.split(",")))
            if len(set(choices)) < len(choices):
                return "no"
            lists.add(choices)
            certain |= len(choices) > 2 or " " in text
    if certain:
        return "certain"
    # A high code, such as 99 for "other", may end a list.
    if not lists or any(HIGHEST_CHOICE < choice < 96 for choices in lists for choice in choices):
        return "no"
    firsts, seconds = map(set, zip(*lists, strict=True))
    is_varied = len(lists) > 2 and len(firsts) > 1 and len(seconds) > 1
    return "likely" if is_varied and all(first < second and second != 25 for first, second in lists) else "possible"
