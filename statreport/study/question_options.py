"""The author's own questions, as the study file asks them."""

from typing import Annotated, Literal

from pydantic import Field

from statreport.study.spellings import Level, Listed, Name, Names, OptionTable, Word, option

Side = Annotated[list[Level], Listed, Field(min_length=1)]


class ContrastOptions(OptionTable):
    name: Name = option(..., "its name, for tables and sentences")
    compare: dict[Name, Annotated[list[Side], Field(min_length=2, max_length=2)]] = option(
        ..., "a table of column = [from, to]; a side that is a list of levels is their mean", min_length=1
    )
    at: dict[Name, Level] | Literal["means"] = option({}, 'a table of column = value for every row, or "means"')
    by: Names = option([], "columns within whose groups it is made", max_length=3)
    scale: Annotated[Literal["difference", "ratio"], Word] = option("difference", "difference or ratio")
