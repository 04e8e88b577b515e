"""Times in text: recognising dates, durations and times of day, and reading a column of them at once."""

import re
from collections.abc import Sequence
from typing import NoReturn

import numpy as np
import pandas as pd

from statreport.core.arrays import Array
from statreport.data.answers import as_missing
from statreport.data.reading.entries import Entries
from statreport.data.values import fold
from statreport.errors import StatReportError, quoted
from statreport.findings.about_columns import DurationsAsDays
from statreport.findings.cells import USUAL_CENTURY, TimesOfDay, TwoDigitYears
from statreport.findings.remedies import as_categories, in_formula, setting_for
from statreport.study.options import Study
from statreport.study.spellings import level_text
from statreport.study.wording import heeds_words
from statreport.text.label_units import split_unit

SAMPLE = 1000
NEAR_YEARS = 5
"""Years this close across the end of the hundred are more likely neighbours than a century apart."""
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?:{'|'.join(_MONTHS)})[a-z]*\.?"
_DAY = (
    r"\d{4}[-/.]\d{1,2}[-/.]\d{1,2}|\d{1,2}[-/.]\d{1,2}[-/.](?:\d{4}|\d{2})"
    rf"|\d{{1,2}}[-./ ]*{_MONTH}[-,/ ]*(?:\d{{4}}|\d{{2}})|{_MONTH} \d{{1,2}},? \d{{4}}"
)
_DATE = re.compile(rf"({_DAY})(?:[T ,:]+(\d{{1,2}}:\d{{2}}.*))?", re.IGNORECASE)
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d[\d:.+\-Z]*)?")
_PARTS = re.compile(r"\d+|[a-z]+")
_ONES = str.maketrans("023456789", "1" * 9)
_CLOCKS = ("ISO8601", "%Y-%m-%d %I:%M:%S %p", "%Y-%m-%d %I:%M %p", "mixed")
MOST_SLOTS = 10
"""With more distinct values than this, cells such as 12:30 are measurements."""
_DURATION = re.compile(r"(?:-?\d+ days?,? \+?|-)?\d+:[0-5]\d:[0-5]\d(?:\.\d+)?")
_TWO_PARTS = re.compile(r"\d{1,3}:[0-5]\d(?:\.\d+)?")
_OTHER_UNITS = {"year": "/ 365.2425", "month": "/ 30.436875", "week": "/ 7", "hour": "* 24", "minute": "* 1440"}
_OTHER_UNITS |= {"second": "* 86400"}


def are_dates(texts: Sequence[str]) -> bool:
    """Whether most of the first texts are dates."""
    return sum(map(is_date, texts[:SAMPLE])) > len(texts[:SAMPLE]) / 2


def is_date(text: str) -> bool:
    return bool(_DATE.fullmatch(text))


def read_dates(entries: Entries) -> Array:
    """Each row's date. Each way of writing them is examined once, and each distinct day and time is read once."""
    name, texts = entries.name, entries.recorded
    if strays := [text for text in map(level_text, np.unique(entries.stored).tolist()) if text not in entries.stated]:
        raise StatReportError(
            f"{name} holds dates, but also plain numbers: {quoted(strays, 5)}. Format those cells as dates; "
            f"or if they mean missing, {as_missing(entries.study, {name: strays[:5]})}."
        )
    joined = "\0".join(texts).translate(_ONES)
    shape = texts[0].translate(_ONES)
    shapes = [shape] * len(texts) if joined + "\0" == f"{shape}\0" * len(texts) else joined.split("\0")
    distinct = set(shapes)
    if len(shapes) != len(texts):
        _refuse(name, next(text for text in texts if "\0" in text))
    if all(map(_ISO.fullmatch, distinct)):
        dates, short_years = _parsed(texts, "ISO8601"), None
    else:
        ends = {shape: form.end(1) for shape in distinct if (form := _DATE.fullmatch(shape))}
        if len(ends) < len(distinct):
            _refuse(name, next(text for text, shape in zip(texts, shapes, strict=True) if shape not in ends))
        cuts = list(map(ends.__getitem__, shapes))
        day_of, days = pd.factorize(np.array([text[:cut] for text, cut in zip(texts, cuts, strict=True)], object))
        time_of, times = pd.factorize(np.array([text[cut:] for text, cut in zip(texts, cuts, strict=True)], object))
        midnights, short_years = _days(name, days.tolist(), entries.study.century)
        dates = midnights[day_of] + _since_midnight(times.tolist())[time_of]
    if np.isnat(dates).any():
        _refuse(name, texts[int(np.isnat(dates).argmax())])
    if short_years:
        entries.findings.append(short_years)
        entries.table.reading["century"] = short_years.century
    return entries.spread(dates, np.datetime64("NaT"))


def _refuse(column: str, text: str) -> NoReturn:
    raise StatReportError(f'{column} holds dates, but "{text}" is not one. Correct it, or list it in missing_values.')


def _days(column: str, texts: list[str], century: int | None) -> tuple[Array, TwoDigitYears | None]:
    """The days that the texts spell, with NaT for an impossible one, and a finding if some years have two digits."""
    parts = [_PARTS.findall(text.lower()) for text in texts]
    numbers: Array = np.array([[int(p) if p.isdigit() else _MONTHS.index(p[:3]) + 1 for p in three] for three in parts])
    in_figures = np.array([three[0].isdigit() and three[1].isdigit() for three in parts])
    year_first = np.array([len(three[0]) == 4 for three in parts]) & in_figures
    short = np.array([len(three[2]) == 2 for three in parts]) & ~year_first
    if (short & in_figures).any() and _starts_with_years(column, numbers, short & in_figures, texts):
        year_first |= short & in_figures
    month_first = np.array([three[0].isalpha() for three in parts])
    if (doubtful := in_figures & ~year_first).any():
        day_leads, month_leads = numbers[doubtful, :2].max(axis=0) > 12
        if day_leads == month_leads:
            _refuse_order(column, texts[doubtful.argmax()], "the day or the month")
        month_first |= doubtful & month_leads
    first, second, third = (numbers[:, place] for place in range(3))
    years = np.where(year_first, first, third)
    if century is None:
        century = _century(column, years[short]) if short.any() else 0
    years = np.where(short, century + (years - century) % 100, years)
    months = np.where(month_first, first, second)
    days = np.select([year_first, month_first], [third, second], first)
    starts = (12 * (years - 1970) + months - 1).astype("datetime64[M]")
    dates = starts.astype("datetime64[D]") + (days - 1)
    dates[(months < 1) | (months > 12) | (dates.astype("datetime64[M]") != starts)] = np.datetime64("NaT")
    if not short.any():
        return dates.astype("datetime64[ms]"), None
    example, guessed = texts[short.argmax()], dates[short]
    first_day, earliest, latest = map(str, (guessed[0], guessed.min(), guessed.max()))
    return dates.astype("datetime64[ms]"), TwoDigitYears(
        column=column, century=century, example=example, read_as=first_day, earliest=earliest, latest=latest
    )


def _starts_with_years(column: str, numbers: Array, chosen: Array, texts: Sequence[str]) -> bool:
    """Whether dates such as 24-01-31 do. A year is usually last, but a month has more days than a study has years."""
    first, second, third = numbers[chosen].T
    if (first > 31).any() or (first == 0).any():
        return True
    could_be = (second <= 12).all() and ((third >= 1) & (third <= 31)).all()
    if could_be and len(set(third)) > max(12, 2 * len(set(first))):
        _refuse_order(column, texts[int(chosen.argmax())], "the year or the day")
    return False


def _refuse_order(column: str, text: str, choices: str) -> NoReturn:
    raise StatReportError(
        f'The dates in {column} are ambiguous: "{text}" could put {choices} first. Write them as 2024-01-31.'
    )


def _century(column: str, short_years: Array) -> int:
    """The usual hundred years, unless their end falls inside a run of the column's years."""
    years = np.unique(USUAL_CENTURY + (short_years - USUAL_CENTURY) % 100)
    if years[0] + 100 - years[-1] > NEAR_YEARS:
        return USUAL_CENTURY
    after_gap = int(years[np.diff(years).argmax() + 1]) - 100
    raise StatReportError(
        f"{column} has two-digit years, and their century is unclear: in {USUAL_CENTURY} to "
        f"{USUAL_CENTURY + 99}, {years[0] % 100:02} would be {years[0]} but {years[-1] % 100:02} would be "
        f"{years[-1]}. Set century to the first of their hundred years: century = {after_gap} if they begin then, "
        f"or century = {USUAL_CENTURY}. It holds for all columns; if they need different ones, write four digits."
    )


def _parsed(texts: Sequence[str], form: str) -> Array:
    moments = pd.to_datetime(np.array(texts, object), format=form, errors="coerce", utc=True, cache=False)
    return moments.tz_localize(None).to_numpy("datetime64[ms]", copy=True)


def _since_midnight(times: Sequence[str]) -> Array:
    """Each form is tried on what the earlier ones left. The last takes any, one at a time."""
    texts = np.array([f"1970-01-01 {time.lstrip('Tt ,:') or '00:00'}" for time in times], object)
    moments = np.full(len(texts), np.datetime64("NaT", "ms"))
    for form in _CLOCKS:
        if (left := np.isnat(moments)).any():
            moments[left] = _parsed(texts[left].tolist(), form)
    return moments - np.datetime64("1970-01-01")


def is_duration(text: str) -> bool:
    """Whether it is written as 30:00:00 or as pandas writes that. A plain "3 days" more likely names a group."""
    return bool(_DURATION.fullmatch(text))


def read_durations(entries: Entries) -> Array:
    """Each row's duration in days, which the column's label is made to say."""
    column, durations, labels = entries.name, entries.recorded, entries.table.labels
    days = (pd.to_timedelta(durations, errors="coerce") / pd.Timedelta(days=1)).to_numpy(float)
    if np.isnan(days).any():
        raise StatReportError(
            f'"{durations[np.isnan(days).argmax()]}" in {column} is too long for a duration. Correct it, or list it in '
            "missing_values."
        )
    could_be_clock = days.max() < 1 and "day" not in durations[0]
    entries.findings.append((TimesOfDay if could_be_clock else DurationsAsDays)(column=column))
    if entries.fitted:
        labels[column] = _label_in_days(column, labels.get(column), _labelled_unit(entries.study, column))
    return entries.spread(days)


@heeds_words(reaches_fits=False)
def _labelled_unit(study: Study, column: str) -> str:
    return split_unit(next((label for key, label in study.labels.items() if fold(key) == fold(column)), ""))[1]


def _label_in_days(column: str, from_file: str | None, unit: str) -> str:
    """The file's label may name the unit in which it shows the durations. The study's own must not."""
    if conversion := _OTHER_UNITS.get(unit.removesuffix("s")):
        line = setting_for("derive", f"{column}_{unit}", f"{in_formula(column)} {conversion}")
        raise StatReportError(
            f"{column} holds durations, which are read as days, but its label says {unit}. Correct the label; or set "
            f"{line}, and model and label that column instead."
        )
    stem = split_unit(from_file or column)[0]
    shown_as = r",? *(\(|\[|\bin )((hour|hr|min|sec)\w*|[hms]+(:[ms]+)*)[)\]]?$"
    return f"{re.sub(shown_as, '', stem, flags=re.IGNORECASE) or column} (days)"


def refuse_hours_or_minutes(texts: Sequence[str], column: str) -> None:
    if len(texts) > MOST_SLOTS and all(_TWO_PARTS.fullmatch(text) or is_duration(text) for text in texts):
        for text in filter(_TWO_PARTS.fullmatch, texts):
            raise StatReportError(
                f'"{text}" in {column} could be hours and minutes, or minutes and seconds. Write the times with all '
                f"three, as 12:30:00 or 0:12:30; or if they are categories, set {as_categories(column)}."
            )
