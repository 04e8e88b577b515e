"""The author's exhibits and placeholders beside a plain page take its terms. The methods are left to the supplement."""

import re
from collections.abc import Callable
from dataclasses import replace

from statreport.report.style import Style
from statreport.study.exhibit_options import SUPPLEMENT, ExhibitOptions
from statreport.text.document import Figure, Span, Table, Text, Tied, WithInterval, plain_text

LIKELY_RANGE = "likely range"
INTERVAL = re.compile(r"(?:bootstrap )?([\d.]+%) CI")
OF_METHOD = re.compile(
    r"(Confidence intervals( and p-values)? (were|are) (based on|from|by) |Intervals are (from|by) the (model|delta)|"
    r"Measures of fit are from ).*"
)
TYPICAL = {
    "Geometric mean": "Typical value",
    "geometric mean of ": "typical ",
    "geometric mean": "typical value",
}
IN_LOGARITHMS = re.compile(r"(?<![Pp]ercentage )([Dd]ifference|[Cc]oefficient|Estimate)")
"""In the title of a column that may hold differences of logarithms."""


def is_for_everyone(style: Style, exhibit: ExhibitOptions) -> bool:
    return bool(style.page) and exhibit.place != SUPPLEMENT


def with_likely_ranges(text: Text) -> Text:
    return _reworded(text, lambda words: INTERVAL.sub(LIKELY_RANGE, words))


def in_everyday_terms(block: Table | Figure) -> Table | Figure:
    """Before the author's caption and note are added."""
    titles = [plain_text(column.title) for column in block.columns] if isinstance(block, Table) else []
    level = INTERVAL.search(" ".join([*titles, plain_text(block.caption)]))
    is_unlogged = bool(titles) and not any(map(IN_LOGARITHMS.search, titles))
    is_unlogged &= any(re.search("Percentage difference|Geometric mean", title) for title in titles)

    def everyday(words: str) -> str:
        if level:
            words = words.replace("CI: confidence interval", f"Likely range: {level[1]} confidence interval")
            words = INTERVAL.sub(LIKELY_RANGE, words)
        for term, plain in TYPICAL.items():
            words = words.replace(term, plain)
        return words.replace("Outcome: log ", "Outcome: ") if is_unlogged else words

    def without_method(note: str) -> str:
        return " ".join(part for part in re.split(r"(?<=\.) (?=[A-Z])", note) if not OF_METHOD.fullmatch(part))

    if isinstance(block, Figure):
        return replace(block, caption=_reworded(block.caption, everyday))
    notes = (without_method(note) if isinstance(note, str) else note for note in block.notes)
    return replace(
        block,
        caption=_reworded(block.caption, everyday),
        columns=[replace(column, title=_reworded(column.title, everyday)) for column in block.columns],
        notes=[_reworded(note, everyday) for note in notes if note],
    )


def _reworded(text: Text, change: Callable[[str], str]) -> Text:
    match text:
        case str():
            return change(text)
        case tuple():
            return tuple(_reworded(part, change) for part in text)
        case Tied() if (changed := change(text.spelt())) != text.spelt():
            return Tied(tuple(changed.split(" ")))
        case WithInterval():
            return replace(text, label=change(text.label))
        case Span():
            return replace(text, text=_reworded(text.text, change))
    return text
