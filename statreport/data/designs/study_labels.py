"""The labels of a study, keyed by the names that its results use."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from statreport.data.design import Design
from statreport.data.samples.sample import Sample
from statreport.data.values import kind_of, require_level
from statreport.data.variables.names import resolve_name, with_other_names
from statreport.errors import StatReportError


class UnknownLevelsError(LookupError):
    """A key names a level of a column whose levels were not kept."""


@dataclass(frozen=True)
class LabelKeys:
    """What the keys of the options labels and phrases may name."""

    known: Sequence[str]
    levels: Mapping[str, Sequence[str] | None]
    """Of the categories that are in use. None where they were not kept."""
    aliases: Mapping[str, Mapping[str, str]]
    has_every_row: bool
    settled: Mapping[str, str] = field(default_factory=dict)
    """Keys that have been resolved before."""

    @classmethod
    def of(cls, sample: Sample, designs: Sequence[Design] = (), others: Sequence[str] = ()) -> Self:
        """`others` are further names that keys may have."""
        used = [*sample.columns, *(name for design in designs for name in design.sample.columns)]
        columns = {name: column.values for name, column in sample.columns.items()}
        levels = {name: list(values.categories) for name, values in columns.items() if kind_of(values) == "category"}
        levels |= {name: design.levels(name) for design in designs for name in design.categories}
        for design in designs:
            used += [*design.encoding.factors, *(outcome.name for outcome in design.outcomes)]
            levels |= {outcome.name: list(outcome.order) for outcome in design.outcomes}
        return cls(
            known=list(with_other_names(with_other_names(used, sample.table.header), others)),
            levels={name: found for name, found in levels.items() if found and name in used},
            aliases=sample.aliases,
            has_every_row=sample.table_rows == len(sample.table.row_numbers),
        )

    def resolved(self, given: Mapping[str, str], option: str = "labels") -> dict[str, str]:
        return {self.settled.get(key) or self._resolved(key, option): label for key, label in given.items()}

    def with_levels_of(self, columns: Collection[str], keys: Iterable[str]) -> Self:
        """Without the other columns' levels. The `keys` can be resolved all the same."""
        return replace(
            self,
            levels={name: levels if name in columns else None for name, levels in self.levels.items()},
            aliases={name: aliases for name, aliases in self.aliases.items() if name in columns},
            settled={key: self._resolved(key, "labels") for key in keys},
        )

    def _resolved(self, key: str, option: str) -> str:
        column, equals, level = _split(key, self.known)
        name = resolve_name(column.strip(), self.known, option, "a column or a term")
        if equals and name in self.levels:
            if (levels := self.levels[name]) is None:
                raise UnknownLevelsError(name)
            try:
                level = require_level(level.strip(), levels, self.aliases.get(name), option, name)
            except StatReportError:
                # The level may be among rows that were left out.
                if self.has_every_row:
                    raise
        return name + equals + level.strip()


def resolve_labels(designs: Sequence[Design], given: Mapping[str, str], option: str = "labels") -> dict[str, str]:
    """Resolves the keys of the option labels, or of phrases."""
    return LabelKeys.of(designs[0].sample, designs).resolved(given, option) if given else {}


def labels_of_sample(sample: Sample, given: Mapping[str, str], option: str = "labels") -> dict[str, str]:
    """The same, where there is no design."""
    return LabelKeys.of(sample).resolved(given, option)


def _split(key: str, known: Sequence[str]) -> tuple[str, str, str]:
    """A name may hold an equals sign itself, as the subgroup "age >= 65" does."""
    if key in known:
        return key, "", ""
    return key.rpartition("=") if key.rpartition("=")[0] in known else key.partition("=")
