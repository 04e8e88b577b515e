"""The labels of a study, keyed by the names that its results use."""

from collections.abc import Mapping, Sequence

from statreport.data.design import Design
from statreport.data.samples.sample import Sample
from statreport.data.values import kind_of, require_level
from statreport.data.variables.names import resolve_name, with_other_names
from statreport.errors import StatReportError


def resolve_labels(
    designs: Sequence[Design], given: Mapping[str, str], option: str = "labels", others: Sequence[str] = ()
) -> dict[str, str]:
    """Resolves the keys of the option labels, or of phrases. `others` are further names that keys may have."""
    if not given:
        return {}
    sample = designs[0].sample
    used = [name for design in designs for name in design.sample.columns]
    levels = _levels_of(sample) | {name: design.levels(name) for design in designs for name in design.categories}
    for design in designs:
        used += [*design.encoding.factors, *(outcome.name for outcome in design.outcomes)]
        levels |= {outcome.name: list(outcome.order) for outcome in design.outcomes}
    return _resolved(sample, used, levels, given, option, others)


def labels_of_sample(sample: Sample, given: Mapping[str, str], option: str = "labels") -> dict[str, str]:
    """The same, where there is no design."""
    return _resolved(sample, list(sample.columns), _levels_of(sample), given, option, ())


def _levels_of(sample: Sample) -> dict[str, list[str]]:
    columns = {name: column.values for name, column in sample.columns.items()}
    return {name: list(values.categories) for name, values in columns.items() if kind_of(values) == "category"}


def _resolved(
    sample: Sample,
    used: Sequence[str],
    levels: Mapping[str, Sequence[str]],
    given: Mapping[str, str],
    option: str,
    others: Sequence[str],
) -> dict[str, str]:
    known = with_other_names(with_other_names(used, sample.table.header), others)
    labels = {}
    for key, label in given.items():
        column, equals, level = _split(key, known)
        name = resolve_name(column.strip(), known, option, "a column or a term")
        if equals and levels.get(name) and name in used:
            try:
                level = require_level(level.strip(), levels[name], sample.aliases.get(name), option, name)
            except StatReportError:
                # The level may be among rows that were left out.
                if sample.table_rows == len(sample.table.row_numbers):
                    raise
        labels[name + equals + level.strip()] = label
    return labels


def _split(key: str, known: Sequence[str]) -> tuple[str, str, str]:
    """A name may hold an equals sign itself, as the subgroup "age >= 65" does."""
    if key in known:
        return key, "", ""
    return key.rpartition("=") if key.rpartition("=")[0] in known else key.partition("=")
