"""The author's own tables and figures, as the study file describes them."""

from typing import Annotated, Literal, get_args

from pydantic import Field

from statreport import limits
from statreport.study.spellings import Count, Levels, Listed, Name, Names, OptionTable, Word, option

Digits = Annotated[int, Count, Field(ge=0, le=10)]
Summary = Literal["n", "mean", "sd", "median", "quartiles", "min", "max", "missing"]
OBSERVED_KINDS = ("describe", "correlate", "scatter")
KINDS = ("rows", "show", *OBSERVED_KINDS)
SUPPLEMENT = "supplement"


class RowOptions(OptionTable):
    """A row of a composed table. With a label alone, it is a heading."""

    row: Name | None = option(None, "a term, a test, a contrast, a metric, n, events or observed")
    label: Name | None = option(None, "its words, in place of the usual ones")
    digits: Digits | None = option(None, "its decimal places, from 0 to 10")
    has: Names = option([], "terms or absorbed effects: the row says whether each column has them")
    text: Levels = option([], "a list with a text for each column")


class ExhibitOptions(OptionTable):
    name: Name = option(..., "its name, for placeholders; that of an automatic table or figure replaces it")
    caption: str | None = option(None, "its caption")
    note: str | None = option(None, "a sentence to add below it")
    place: Annotated[str | None, Word] = option(None, 'the section after which it stands, or "supplement"')
    digits: Digits | None = option(None, "decimal places, from 0 to 10")
    of: Names = option([], "the analyses that it is of, by name", max_length=limits.MODELS)
    rows: Annotated[list[Name | RowOptions], Listed] = option(
        [], "a list of rows, each a name or a table", max_length=limits.EXHIBIT_ROWS
    )
    cells: Annotated[Literal["interval", "error"] | None, Word] = option(
        None, "interval for effects with their limits, or error for coefficients with standard errors"
    )
    transpose: bool = option(False, "true or false: make the analyses rows")
    show: Name | None = option(None, "the name of an automatic table or figure")
    describe: Names = option([], "a list of columns to summarise", max_length=limits.EXHIBIT_ROWS)
    by: Names = option([], "up to three columns whose values make the groups", max_length=3)
    summary: Annotated[list[Annotated[Summary, Word]], Listed] = option(
        [], f"a list from: {', '.join(get_args(Summary))}"
    )
    correlate: Names = option([], f"a list of up to {limits.CORRELATED} columns", max_length=limits.CORRELATED)
    scatter: Names = option([], "two columns, for the horizontal and the vertical axis", max_length=2)
    points: bool = option(False, "true or false: show each row, and so store its two values in the results")

    @property
    def kind(self) -> str:
        """The key that says what it holds."""
        return next(kind for kind in KINDS if getattr(self, kind))

    @property
    def observed(self) -> bool:
        """Whether it is of the data alone."""
        return self.kind in OBSERVED_KINDS

    @property
    def row_options(self) -> list[RowOptions]:
        return [RowOptions(row=row) if isinstance(row, str) else row for row in self.rows]
