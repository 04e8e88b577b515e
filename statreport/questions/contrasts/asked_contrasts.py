"""A contrast as the study file has it, in the terms of one model."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import prod
from typing import Any, Self, TypeVar

from statreport import limits
from statreport.data.design import Design
from statreport.data.values import kind_of
from statreport.data.variables.names import resolve_name
from statreport.errors import StatReportError
from statreport.estimates.averaging.scenarios import Scenario
from statreport.estimates.comparisons import rows_in
from statreport.questions.contrasts.compared_means import Side
from statreport.questions.given_values import combinations, groups_by, settable, typed_value
from statreport.study.question_options import ContrastOptions

MOST_GROUPING_VALUES = 12
"""Of a number in `by`. With more, the groups would be single rows, whose values the results must not hold."""
Given = TypeVar("Given")


def name_in(design: Design, key: str) -> str | None:
    """The predictor that a key means, or else the column that one is made of."""
    for choices in (design.predictors, settable(design)):
        try:
            return resolve_name(key, choices, "", "")
        except StatReportError:
            continue
    return None


def require_somewhere(keys: Iterable[str], designs: Sequence[Design], option: str) -> None:
    what = "a predictor" if len(designs) == 1 else "a predictor of any model"
    for key in keys:
        if not any(name_in(design, key) for design in designs):
            resolve_name(key, [name for design in designs for name in settable(design)], option, what)


def columns_set_by(options: ContrastOptions) -> list[str]:
    return [*options.compare, *(() if options.at == "means" else options.at)]


def has_columns(design: Design, options: ContrastOptions) -> bool:
    """A model without a column of `at` predicts the same at any value of it, and so needs none of those."""
    return all(name_in(design, key) for key in (*options.compare, *options.by))


@dataclass(frozen=True)
class AskedContrast:
    options: ContrastOptions
    before: dict[str, list[Any]]
    after: dict[str, list[Any]]
    at: dict[str, Any]
    groups: list[dict[str, Any]]

    @classmethod
    def of(cls, design: Design, options: ContrastOptions) -> Self:
        """Refuses what makes no comparison in this design, which `has_columns`."""

        def typed(given: Mapping[str, Given], read: Callable[[str, Given], Any]) -> dict[str, Any]:
            return {name: read(name, value) for key, value in given.items() if (name := name_in(design, key))}

        def side(end: int) -> dict[str, list[Any]]:
            return typed(
                options.compare,
                lambda name, ends: list(dict.fromkeys(typed_value(design, name, one, "compare") for one in ends[end])),
            )

        held = {} if options.at == "means" else options.at
        at = typed(held, lambda name, value: typed_value(design, name, value, "at"))
        before, after = side(0), side(1)
        groups = groups_by(design, [name_in(design, key) for key in options.by])
        if twice := at.keys() & {*before, *groups}:
            raise StatReportError(f"{min(twice)} is held by at, so it cannot be in compare or by too. Keep one.")
        if all(set(before[name]) == set(after[name]) for name in before):
            raise StatReportError("compare goes from and to the same values. Give column = [from, to].")
        for name, values in groups.items():
            if not design.levels(name) and len(values) > MOST_GROUPING_VALUES:
                raise StatReportError(
                    f"by names {name}, a number with {len(values):,} values, and the limit is {MOST_GROUPING_VALUES}. "
                    "Choose one value with at."
                )
        count = prod(map(len, groups.values())) * sum(prod(map(len, ends.values())) for ends in (before, after))
        if count > limits.CONTRAST_MEANS:
            raise StatReportError(
                f"compare and by need {count:,} means, and the limit is {limits.CONTRAST_MEANS}. Use fewer groups."
            )
        asked = cls(options, before, after, at, combinations(groups))
        first_row = design.on_rows(design.sample.weights.argmax(0, keepdims=True))
        for scenario in (scenario for end in asked.sides({}) for scenario in end):
            design.encoding.matrix(first_row.setting(scenario.at), 1)  # refuses a value outside a function's domain
        return asked

    def sides(self, group: Mapping[str, Any]) -> list[Side]:
        return [
            [Scenario(self.at | values, group, self.options.at == "means") for values in combinations(end)]
            for end in (self.before, self.after)
        ]

    def outside(self, design: Design, group: Mapping[str, Any]) -> list[str]:
        """The columns that it gives a value beyond those of the group's rows, or a level that none of them has."""
        given = {name: [*self.before[name], *self.after[name]] for name in self.before}
        given |= {name: [value] for name, value in self.at.items()}
        rows = (design.sample.weights > 0) & rows_in(design, group)

        def covers(name: str, value: Any) -> bool:
            seen = design.values(name)[rows]
            return bool((seen == value).any() if kind_of(seen) == "category" else seen.min() <= value <= seen.max())

        return [name for name in given if name not in group and not all(covers(name, one) for one in given[name])]
