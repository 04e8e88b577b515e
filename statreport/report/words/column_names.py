"""How a sentence refers to some of a study's models: by name, or by their columns in the regression table."""

from collections.abc import Collection, Sequence

from statreport.errors import listed
from statreport.report.style import Style
from statreport.results.study_records import Results
from statreport.study.options import Study
from statreport.text.english import in_quotes

MOST_NAMED = 20
FEWEST_NUMBERED = 4
"""Fewer models are described in words, so the methods have no need to introduce their columns."""
SHORTEST_RUN = 3


def numbers_columns(study: Study) -> bool:
    """Whether the regression table has a numbered column of coefficients for each model, in the written order."""
    authors = next((exhibit for exhibit in study.tables if exhibit.name == "estimates"), None)
    return not authors or bool(authors.rows and not (authors.of or authors.transpose or authors.cells == "interval"))


def is_run(numbers: Sequence[int]) -> bool:
    return len(numbers) >= SHORTEST_RUN and list(numbers) == list(range(numbers[0], numbers[-1] + 1))


def as_columns(results: Results, style: Style, names: Collection[str]) -> str:
    """As in "column 4" or "columns 1 to 3"; nothing where models go by their names."""
    if not style.cites_columns or len(results.models) < FEWEST_NUMBERED:
        return ""
    study = Study.model_validate(results.study)
    numbers = [number for number, place in enumerate(study.written_order(), 1) if results.models[place].name in names]
    if not numbers or not numbers_columns(study):
        return ""
    which = f"{numbers[0]} to {numbers[-1]}" if is_run(numbers) else listed(map(str, numbers), MOST_NAMED)
    return f"column{'s' * (len(numbers) > 1)} {which}"


def called(results: Results, style: Style, *names: str) -> str:
    by_name = f"the model{'s' * (len(names) > 1)} {listed(map(in_quotes, names), MOST_NAMED)}"
    return as_columns(results, style, names) or by_name
