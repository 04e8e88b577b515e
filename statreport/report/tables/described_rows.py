"""The rows of a table in Table 1's layout. Each has its label, a cell for everyone and each group, and the SMD."""

from collections.abc import Iterator, Sequence

from statreport.report.number_format import NumberFormat
from statreport.report.stored_values import known
from statreport.report.words.display_names import Names
from statreport.results.data_records import DescribedVariable
from statreport.results.record import Value
from statreport.text.document import Row, Text
from statreport.text.vocabulary import Vocabulary


def counted_once(variables: Sequence[DescribedVariable], people: str) -> str:
    """The note of a table of people who have several rows."""
    told = f"Each of the {people} is counted once"
    if rows := next((variable.rows[0] for variable in variables if variable.rows), 0):
        return f"{told}, except that what varied within {people} is described over all {rows:,} observations."
    return f"{told}."


def traits_once(variables: Sequence[DescribedVariable], people: str) -> str:
    """The note of a table of rows, some of whose variables are their people's."""
    count = next((variable.people[0] for variable in variables if variable.people), 0)
    return f"What did not vary within the {count:,} {people} counts each of them once in a column." if count else ""


def of_variable(names: Names, numbers: NumberFormat, variable: DescribedVariable, people: str = "") -> Iterator[Row]:
    label = names.variable(variable.name)
    difference = "" if variable.difference is None else numbers.index(variable.difference, 2)
    over = f" of {people}" if variable.people else " over observations" * bool(variable.rows)
    if variable.summary != "levels":
        kind = "mean (SD)" if variable.summary == "mean" else "median (Q1 to Q3)"
        summaries = [summary_cell(numbers, cell, variable.cells) for cell in variable.cells]
        yield Row([f"{label}, {kind}{over}", *summaries, difference], strong=True)
        return
    yield Row([f"{label}, n (%){over}", *("" for _ in variable.levels[0].n), difference], strong=True)
    has_values = list(map(any, zip(*(level.n for level in variable.levels), strict=True)))
    for level in variable.levels:
        cells = zip(level.n, level.share, has_values, strict=True)
        counts = [f"{n:,} ({percent(numbers, share)})" if shown else "" for n, share, shown in cells]
        yield Row([names.level(variable.name, level.level), *counts, ""], 1)


def percent(numbers: NumberFormat, share: float) -> str:
    """Whole, unless the author chose the digits."""
    return numbers.percent(share) if numbers.decimals is None else numbers.probabilities(share)[0]


def missing(variable: DescribedVariable) -> Iterator[Row]:
    if variable.missing:
        yield Row(["Missing, n", *(f"{n:,}" for n in variable.missing), ""], 1)


def notes(variables: Sequence[DescribedVariable], compared: int, words: Vocabulary) -> Iterator[str]:
    """`compared` counts the groups behind the SMD, if it is shown."""
    if compared:
        difference = f"absolute {words.spelt('standardised')} mean difference"
        if compared > 2:
            difference = f"the largest {difference} between any two groups"
        several = any(len(variable.levels) > 2 for variable in variables)
        yield f"SMD: {difference}{'; for a categorical variable, across all its levels' * several}."
    if any(variable.summary == "median" for variable in variables):
        yield "Skewed variables are given as median (first to third quartile)."


def summary_cell(numbers: NumberFormat, group: list[Value], cells: list[list[Value]]) -> Text:
    """One of a row's `cells`, which share a precision. The first is everyone's."""
    if group[0] is None:
        return ""
    if isinstance(group[0], str):
        return numbers.with_limits([str(date) for date in group])
    values = [known(value) for value in group if value is not None]
    overall = [known(value or 0) for value in cells[0]]
    if len(group) == 2:
        texts = numbers.alike(values, overall[1] or abs(overall[0]))
        return f"{texts[0]} ({texts[1]})" if len(texts) == 2 else texts[0]
    spread = overall[2] - overall[1]
    if _whole(overall) and (spread >= 10 or _whole([known(value or 0) for cell in cells for value in cell])):
        return numbers.with_limits(numbers.alike(values, spread, 0))
    return numbers.with_limits(numbers.alike(values, spread or max(map(abs, values))))


def _whole(values: list[float]) -> bool:
    return all(value == round(value) for value in values)
