"""The variables and values that a user names for setting or grouping rows, as a design has them."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from statreport.data.design import Design
from statreport.data.values import as_category, kind_of, require_level
from statreport.data.variables.names import resolve_name
from statreport.errors import StatReportError, shortened
from statreport.study.spellings import level_text


def settable(design: Design) -> list[str]:
    """The predictors, and then the columns that they are made of."""
    inputs = [name for factor in design.encoding.factors.values() for name in factor.node.names()]
    return list(dict.fromkeys([*design.predictors, *inputs]))


def typed_value(design: Design, name: str, given: Any, option: str) -> Any:
    if levels := design.levels(name):
        return require_level(str(level_text(given)), levels, design.encoding.aliases.get(name), option, name)
    observed = design.values(name)
    kind = kind_of(observed)
    try:
        value = pd.Timestamp(given).to_datetime64().astype(observed.dtype) if kind == "date" else float(given)
    except (TypeError, ValueError):
        value = np.nan
    if not np.isfinite(value):
        raise StatReportError(f"{option} gives {name} the value {shortened(repr(given))}. Give a {kind}.")
    return value


def groups_by(design: Design, keys: Iterable[Any]) -> dict[str, list[Any]]:
    """The values that each of these variables has."""
    known = dict.fromkeys([*design.predictors, *design.encoding.kinds])
    groups = {}
    for key in keys:
        name = resolve_name(str(key), known, "by", "a variable of the model")
        values = design.values(name)
        if kind_of(values) == "category":
            groups[name] = design.in_shown_order(name, list(as_category(values).categories))
        else:
            groups[name] = list(np.unique(values))
    return groups


def combinations(choices: Mapping[str, Sequence[Any]]) -> list[dict[str, Any]]:
    return [dict(zip(choices, values, strict=True)) for values in product(*choices.values())]
