"""A column's observed mean, median or share, overall or in a group, for the author's text."""

import re
from typing import Any

from statreport.errors import StatReportError, nearest, quoted, shortened
from statreport.report.describing.observed_view import ObservedView
from statreport.report.style import Style
from statreport.results.study_records import Results
from statreport.study.spellings import level_text


def settings_of(where: Any) -> dict[str, str]:
    """The level of each column, from "day=Sat, late=Yes"."""
    parts = [] if where is None else [part.partition("=") for part in re.split(r",(?=[^,=]+=)", str(where))]
    if len(parts) > 3 or not all(name.strip() and level.strip("= ") for name, _, level in parts):
        raise StatReportError('where gives a level of up to three columns, as in where="day=Sat, late=Yes".')
    return {name.strip(): level.removeprefix("=").strip() for name, _, level in parts}


def record_name(column: Any, where: Any) -> str:
    """Under which the results hold what the text quotes of a column."""
    by = ", ".join(settings_of(where))
    return f"{{{{ {column} by {by} }}}}" if by else f"{{{{ {column} }}}}"


def _found(results: Results, style: Style, column: Any, where: Any) -> tuple[ObservedView, int]:
    """With the place of the group in the record's lists."""
    if (record := results.observed.get(record_name(column, where))) is None:
        raise StatReportError("The results lack it. Run the study again, without partitioned.")
    view = ObservedView(results, record, style.numbers)
    asked = zip(record.by, record.levels, settings_of(where).values(), strict=False)
    group = [_level(view, name, levels, level) for name, levels, level in asked]
    place = record.groups.index(group) + 1 if group in record.groups else 0
    if group and not (place and record.variables[0].n[place]):
        raise StatReportError("No analysed row of that group has a value. Choose another.")
    return view, place


def _level(view: ObservedView, name: str, levels: list[str], given: Any) -> str:
    """As the data spell it, or as tables print it."""
    known = {view.names.level(name, level).casefold(): level for level in levels}
    known |= {level.casefold(): level for level in levels} | {level: level for level in levels}
    text = str(level_text(given))
    if (level := known.get(text, known.get(text.casefold()))) is None:
        raise StatReportError(f'{name} has no level "{shortened(text)}". {nearest(text, levels)}')
    return level


def observed_statistic(results: Results, style: Style, statistic: str, column: Any, where: Any) -> str:
    view, place = _found(results, style, column, where)
    [variable] = view.record.variables
    if variable.levels:
        raise StatReportError(f"{variable.name} is a category, or has only two values. Use share.")
    if (value := variable.statistics[statistic][place]) is None:
        raise StatReportError("No summary is given of one individual's values.")
    return style.numbers.alike([value], variable.statistics["sd"][0] or abs(value) or 1)[0]


def observed_share(results: Results, style: Style, column: Any, level: Any, where: Any) -> str:
    view, place = _found(results, style, column, where)
    [variable] = view.record.variables
    name, shares = variable.name, {row.level: row.share[place] for row in variable.levels}
    if not shares:
        raise StatReportError(f'{name} is a number. Use mean, or derive a condition such as "{name} > 30".')
    if level is None and (level := next((one for one in shares if view.names.answer(name, one)), None)) is None:
        raise StatReportError(f"Add the level, one of {quoted(shares, 20, 'or')}.")
    share, numbers = shares[_level(view, name, list(shares), level)], style.numbers
    return f"{numbers.percent(share) if style.page and numbers.decimals is None else numbers.probabilities(share)[0]}%"
