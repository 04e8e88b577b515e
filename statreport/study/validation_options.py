"""The option `validation`: a second data file, how its rows and columns are made, and what is asked of them."""

import os
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from statreport import limits
from statreport.errors import nearest, shortened
from statreport.study.spellings import Count, FromArray, Name, Names, OptionTable, named_rules, option, path_as_text
from statreport.study.variations import UNDONE

MOST_RISK_GROUPS = 8
GroupCount = Annotated[int, Count, Field(ge=2, le=MOST_RISK_GROUPS)]
Centiles = Annotated[
    list[Annotated[float, Field(gt=0, lt=1)]], Field(min_length=1, max_length=MOST_RISK_GROUPS - 1), FromArray
]


def as_table(value: Any) -> Any:
    """A path is a table that has only `data`."""
    return {"data": value} if isinstance(value, str | os.PathLike) else value


class ValidationOptions(OptionTable):
    data: Annotated[Name | None, BeforeValidator(path_as_text)] = option(None, "the second data file")
    derive: dict[Name, str] = option({}, "a table of column = expression, which replace the study's of the same name")
    select: Name | None = option(None, 'a condition that replaces the study\'s select, or "none"')
    exclude: Annotated[dict[str, str], BeforeValidator(named_rules)] = option(
        {}, 'a table of reason = rule, which add to the study\'s; or "none"'
    )
    groups: GroupCount | Centiles | None = option(
        None,
        f"a number of equal risk groups, from 2 to {MOST_RISK_GROUPS}, or a list of the centiles between them, such "
        "as [0.16, 0.5, 0.84]",
    )
    group_names: Names = option([], "a list with a name for each risk group, from the lowest risk")
    population: Name | None = option(None, "who the validation data are from, in words")
    subgroups: Names = option([], f"a list of up to {limits.MODELS} columns or conditions", max_length=limits.MODELS)

    @property
    def centiles(self) -> list[float]:
        if isinstance(self.groups, int):
            return [place / self.groups for place in range(1, self.groups)]
        return self.groups or []

    def selection(self, of_the_study: str | None) -> str | None:
        return None if self.select == UNDONE else self.select or of_the_study

    def exclusions(self, of_the_study: Mapping[str, str]) -> dict[str, str]:
        """The study's rules and these. The word "none" drops one of the study's, or standing alone, all of them."""
        rules = self.exclude if UNDONE in self.exclude else {**of_the_study, **self.exclude}
        return {reason: rule for reason, rule in rules.items() if rule != UNDONE}

    def conflicts(self, reasons: Mapping[str, str]) -> Iterator[str]:
        """`reasons` are those of the study's own exclusions."""
        of_a_file = [key for key in ("derive", "select", "exclude", "subgroups", "population") if getattr(self, key)]
        if not self.data and (of_a_file or not self.groups):
            asking = f"{of_a_file[0]} needs data" if of_a_file else "data is missing"
            yield f'{asking}. Name the second file, such as data = "other.csv".'
        if any(lower >= upper for lower, upper in pairwise(self.centiles)):
            yield "the centiles of groups must rise, as in [0.16, 0.5, 0.84]."
        if self.group_names and (not self.groups or len(self.group_names) != len(self.centiles) + 1):
            yield "group_names needs groups, and one name for each of them."
        if len(set(self.subgroups)) < len(self.subgroups):
            yield "subgroups names one variable twice. Keep one."
        for reason, rule in self.exclude.items():
            if rule == UNDONE != reason and reason not in reasons:
                hint = nearest(reason, reasons) if reasons else "Leave it out."
                yield f'exclude drops "{shortened(reason)}", which is no rule of the study. {hint}'
