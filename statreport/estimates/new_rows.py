"""Values that a model was not fitted to: rows to predict, and profiles to compare."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from statreport.core.arrays import Array
from statreport.data.doubts.spreads import ask_about_scales
from statreport.data.encoding import Encoding
from statreport.data.reading.columns import type_column
from statreport.data.reading.sources import Data, read_table
from statreport.data.reading.table import SourceTable, Wanted
from statreport.data.values import Values, as_category, as_number, category, match_level
from statreport.data.variables.derived import Derivations
from statreport.data.variables.level_orders import merged
from statreport.errors import StatReportError, counted, quoted
from statreport.study.options import Study


def read_columns(encoding: Encoding, data: Data, names: Sequence[str], study: Study) -> tuple[dict[str, Values], int]:
    """The columns, typed or derived as the model's own were; and the number of rows."""
    derived = encoding.derived
    sources = derived.sources(names)
    try:
        table = read_table(data, Wanted(sources), study.changed(long=None))
    except StatReportError as refusal:
        made = [name for name in sources if name in study.derive and f'"{name}"' in str(refusal)]
        if not made:
            raise
        raise StatReportError(
            f"The new rows need a column {made[0]}. mean(), first() and lag() are not computed for them, since they "
            "need not hold whole groups."
        ) from None
    computed = derived.lookup(lambda name: _source(derived, table, name, study))
    columns = {}
    for name in names:
        if name not in derived:
            columns[name] = _typed(table, name, study, encoding.kinds[name], encoding.merges)
        elif encoding.kinds.get(name) == "category":
            columns[name] = as_category(computed(name))
        else:
            columns[name] = computed(name)
    spreads = {name: spread for name, spread in encoding.spreads.items() if name in table.cells}
    ask_about_scales(spreads, lambda name: columns[name] if name in columns else computed(name), study, sampled=False)
    return columns, len(table.row_numbers)


def _typed(table: SourceTable, name: str, study: Study, kind: str, merges: Mapping[str, dict[str, str]]) -> Values:
    values = type_column(table, name, study, kind == "category").values
    if kind == "category":
        return merged(as_category(values), merges.get(name, {}))
    return as_number(values, name) if kind == "number" else values


def _source(derived: Derivations, table: SourceTable, name: str, study: Study) -> Values:
    """A category gets the model's own levels, since one that is spelt otherwise would fail every comparison."""
    values = _typed(table, name, study, derived.kinds[name], derived.merges)
    if name not in derived.levels:
        return values
    levels = derived.levels[name]
    matched = [match_level(level, levels, derived.aliases.get(name)) for level in values.categories]
    if unseen := [level for level, match in zip(values.categories, matched, strict=True) if match is None]:
        raise StatReportError(
            f"{name} is {quoted(unseen, last='or')} in {counted(values.isin(unseen).sum(), 'row')}, a level that the "
            f"model has not seen. Its levels are {quoted(levels, 20)}: correct or remove those rows."
        )
    return category(np.array([*map(levels.index, map(str, matched)), -1])[values.codes], levels)


def _profile_columns(encoding: Encoding, frame: pd.DataFrame, given: Sequence[str], study: Study) -> dict[str, Values]:
    """A derived column may be given itself, or by all its sources."""
    derived = encoding.derived.without(given)
    sources = {name: derived.sources([name]) for name in encoding.kinds}
    names = [name for name in encoding.kinds if set(sources[name]) <= set(given)]
    for name in encoding.kinds.keys() - names:
        if any(frame[source].nunique() > 1 for source in sources[name] if source in given):
            absent = next(source for source in sources[name] if source not in given)
            raise StatReportError(f"The contrast depends on {absent}, through {name}. Give it in both profiles.")
    if idle := [name for name in given if not any(name in needed for needed in sources.values())]:
        raise StatReportError(f"The profiles give both {idle[0]} and what is derived from it. Give one of them.")
    return read_columns(replace(encoding, derived=derived, spreads={}), frame, names, study)[0] if names else {}


def profile_difference(encoding: Encoding, study: Study, first: Mapping[str, Any], second: Mapping[str, Any]) -> Array:
    """The difference of two rows of the design. A variable that cancels may be left out of both profiles."""
    known = encoding.derived.behind(encoding.kinds)
    Wanted([*map(str, first), *map(str, second)]).locate(known, "The model")
    if lonely := set(first) ^ set(second):
        raise StatReportError(f"{sorted(lonely)[0]} is in one profile only. Give it in both, or in neither.")
    frame = pd.DataFrame([dict(first), dict(second)])
    spelled = {name: known[place] for name, place in Wanted(list(frame)).locate(known, "The model").items()}
    frame = frame.rename(columns=spelled)
    columns = _profile_columns(encoding, frame, list(spelled.values()), study.changed(missing_values=[]))
    if blank := [name for name, values in columns.items() if pd.isna(values).any()]:
        raise StatReportError(f"{blank[0]} is missing in a profile. Give it a value.")
    changed = {name for name, values in columns.items() if values[0] != values[1]}
    scope = encoding.scope(columns.__getitem__)
    row = np.zeros(len(encoding.names))
    for term in encoding.terms:
        inputs = [name for factor in term.factors for name in encoding.factors[factor].node.names()]
        if (absent := [name for name in inputs if name not in columns]) and changed.intersection(inputs):
            raise StatReportError(
                f"The contrast depends on {absent[0]}, through {term.name}. Give it in both profiles."
            )
        if inputs and not absent:
            values = encoding.columns(lambda factor: scope.factor(factor.node, factor.name), [term])
            row[encoding.spans[term.name]] = [float(column[0]) - float(column[-1]) for column in values]
    return row
