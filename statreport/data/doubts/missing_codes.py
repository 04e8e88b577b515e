"""Codes for a missing value or a non-answer, in a column that is taken as a quantity or a rank."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from statreport.core.arrays import Array
from statreport.data.answers import as_is_line, as_missing, meant_as_is
from statreport.data.reading.columns import TypedColumn
from statreport.data.values import Values, as_category, kind_of, level_counts, number_or_none
from statreport.errors import StatReportError, counted, listed, quoted
from statreport.findings.about_columns import PartlyLabelled
from statreport.study.options import Study
from statreport.study.spellings import level_text

_NINES = [10**digits - less for digits in range(2, 10) for less in (1, 2, 3, 4)]
_REPEATED = [digit * (10**digits // 9) for digits in range(2, 8) for digit in (7, 8)]
HIGH_CODES = {7, 8, 9, 666, 6666, 9.99, 99.9, 999.9, 9999.9, 99.99, 999.99, *_NINES, *_REPEATED}
LOW_CODES = {*range(-9, 0), -66, *(-code for code in HIGH_CODES)}
CODES = np.array(sorted(LOW_CODES | HIGH_CODES))
PLAINEST = (999, 9999, 99999, 999999, -99, -999, -9999)
NON_ANSWER = re.compile(
    r"(?ix)[\W\d]*(.*\b)?("
    r"(do\s?n[o'’`´]?t|does\s?n[o'’]?t|did\s?n[o'’]?t)\s(know|remember|apply|answer)|can\s?(no|['’])?t\s(choose|say)"
    r"|refus(ed|al)|declined?\sto\s\w+|(prefer|rather)\snot|no\s(answer|response|opinion|reply)|non-?response"
    r"|not\s(applicable|asked|answered|ascertained|stated|known|recorded|reported|available|assessed|in\suniverse)"
    r"|inapplicable|unknown|skipped"
    r")\b.*|[\W\d]*(missing(\s(data|values?))?|dk|dk/\w+|n/?a|iap|nap|niu|nan|null|<na>|\?)\W*"
)


def is_non_answer(text: str) -> bool:
    return bool(NON_ANSWER.fullmatch(text[:200]))


def missing_codes(values: Array) -> list[float]:
    """Customary codes that lie well apart from the other values, or are heaped among them."""
    if not len(values):
        return []
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    heaps = [code for code in PLAINEST if low < code < high and np.count_nonzero(values == code) >= 5]
    if low not in LOW_CODES and high not in HIGH_CODES and not heaps:
        return []
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    codes: list[float] = [code for code in heaps if _is_heaped(code, distinct, counts)]
    for side in (1, -1):
        codes += [side * code for code in _beyond(side * distinct[::side], counts[::side], side)]
    return sorted(set(codes))


def _is_heaped(code: float, distinct: Array, counts: Array) -> bool:
    near = (np.abs(distinct - code) < abs(code) * 0.75) & (distinct != code)
    return bool(counts[distinct == code][0] > 3 * counts[near].max(initial=1))


def _beyond(distinct: Array, counts: Array, side: int) -> list[float]:
    """The most values at the upper end that are all codes and stand apart. With `side` -1, signs are reversed."""
    ordinary = np.flatnonzero(~np.isin(side * distinct, CODES))
    first = max(2, ordinary[-1] + 1 if len(ordinary) else 0)
    for place in range(first, len(distinct)):
        if _stand_apart(distinct, counts, place, side):
            return list(distinct[place:].tolist())
    return []


def _stand_apart(distinct: Array, counts: Array, place: int, side: int) -> bool:
    """Whether the values from `place` on are not just the end of the others."""
    code, edge = distinct[place], distinct[place - 1]
    rest = distinct[:place]
    if side * rest[0] in PLAINEST and place > 2:  # a code at the other end
        rest = rest[1:]
    rows, gap, span = counts[place:].sum(), code - edge, edge - rest[0]
    if code < 0:
        return False
    if side < 0 and edge <= 0:
        # The only negative values. A scale that runs on through zero, as -1, 0, 1, leaves no gap.
        step = np.median(np.diff(rest))
        far = gap > min(3 * step, span / 2) and (rows > 1 or code >= 9)
        lone = place == len(distinct) - 1 and code in (1, 9) and rows > 2 and len(rest) > 2
        lone &= gap > step or (gap == step and len(rest) > 12 and max(counts[place - 1], rows) >= counts.max() / 2)
        return bool(code >= 99 or (far and (len(rest) > 2 or gap > 5)) or (lone and counts.sum() > 30))
    if code < 10:
        # The tail of a count thins out, where the last answer of a scale stays common.
        is_scale = side > 0 and not (rest % 1).any() and span == len(rest) - 1 and rest[0] >= 0
        common = counts[place - 1] >= max(3, (0.03 if gap > 2 else 0.08) * counts.sum())
        is_scale &= distinct[-1] >= 9 or (distinct[-1] == 8 and edge > 1)
        least_gap = 4 if distinct[-1] >= 9 else 6
        if rows >= 3:
            least_gap = 1 if distinct[-1] >= 9 and counts.sum() > 30 else 2
        return bool(is_scale and common and gap > least_gap)
    if gap > 4 and gap >= span * (1 if rows == 1 and code < 666 else 0.5):
        return True
    # Nearer in, as 99 among ages up to 85, a code is a heap beyond an end that thins out.
    last = counts[max(place - 5, 0) : place]
    apart = gap > max(2, 2 * np.median(np.diff(rest[-6:])), span / 10)
    return bool(apart and len(rest) > 10 and counts[place:].max() >= max(3, 1.5 * last.mean()))


class Coded(NamedTuple):
    cells: Sequence[object]
    """As missing_values would list them."""
    seen: str


def _numbers_coded(name: str, values: Array) -> Coded | None:
    if not (codes := missing_codes(values)):
        return None
    coded = np.isin(values, codes)
    rest = values[~coded]
    return Coded(
        [int(code) if code == int(code) else code for code in codes],
        f"{name} holds {listed(map(level_text, codes), last='or')} in {counted(coded.sum(), 'row')}, beside values "
        f"from {np.nanmin(rest):g} to {np.nanmax(rest):g}.",
    )


def non_answers(column: TypedColumn, values: Values) -> dict[str, int]:
    """The rows of each level or label that is no answer: by its words, or by a code apart from the others."""
    if kind_of(values) != "category":
        meanings = [finding.meanings for finding in column.findings if isinstance(finding, PartlyLabelled)]
        rows = {label: int((values == float(code)).sum()) for labels in meanings for code, label in labels.items()}
        return {label: count for label, count in rows.items() if count and is_non_answer(label)}
    rows = level_counts(as_category(values))
    code_of = {label: number_or_none(code) for code, label in column.aliases.items()}
    codes = np.array([code_of.get(level, number_or_none(level)) for level in rows], float)
    apart = np.isin(codes, missing_codes(np.repeat(codes, np.array(list(rows.values()), int))))
    return {level: rows[level] for level, is_apart in zip(rows, apart, strict=True) if is_apart or is_non_answer(level)}


def coded(name: str, column: TypedColumn, values: Values) -> Coded | None:
    if rows := non_answers(column, values):
        return Coded(list(rows), f"{name} holds {quoted(rows, last='or')} in {counted(sum(rows.values()), 'row')}.")
    return _numbers_coded(name, values) if kind_of(values) == "number" else None


def ask_about_codes(
    columns: Mapping[str, TypedColumn], rows: Array | slice, study: Study, use: str = "taken as a number"
) -> None:
    """Asks about all the columns at once, so that one line answers."""
    unsettled = {name: column for name, column in columns.items() if not meant_as_is(study, name)}
    doubted = {name: codes for name, column in unsettled.items() if (codes := coded(name, column, column.values[rows]))}
    if not doubted:
        return
    seen = [codes.seen for codes in doubted.values()]
    if len(seen) > 4:
        seen[3:] = [f"So do {listed(list(doubted)[3:])}."]
    raise StatReportError(
        f"{' '.join(seen)} That looks like a code for a missing value, but would be {use}. If it means missing, "
        f"{as_missing(study, {name: codes.cells for name, codes in doubted.items()})}. If it is a real value, set "
        f"{as_is_line(study, *doubted)}."
    )
