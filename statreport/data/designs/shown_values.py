"""The option `at`: the values at which a moderator or a curve is shown."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from statreport import limits
from statreport.data.design import Design
from statreport.data.values import Values, kind_of, number_or_none, require_level
from statreport.errors import StatReportError, listed, shortened
from statreport.results.record import plain


def value_like(values: Values, text: str) -> Any:
    """The number or date that a text spells, or None."""
    if kind_of(values) == "date":
        date = pd.to_datetime(text, format="ISO8601", errors="coerce")
        return None if pd.isna(date) else date.to_datetime64().astype(values.dtype)
    number = number_or_none(text)
    return number if number is not None and np.isfinite(number) else None


def read_shown_values(design: Design, given: Mapping[str, Sequence[str]]) -> dict[str, list[Any]]:
    """By predictor: levels as they were written, and numbers in order. Other models' variables are passed over."""
    shown = {}
    for key, texts in given.items():
        centred = {name: found for name in design.predictors if (found := design.centring(name)) and found[0] == key}
        for name, (_, mean, divisor) in centred.items():
            shown[name] = [(value - mean) / divisor for value in _numbers(design, key, texts)]
        if not centred and (name := _predictor_named(design, key) or ""):
            shown[name] = _levels(design, name, texts) if design.levels(name) else _numbers(design, name, texts)
    for predictor in design.predictors.values():
        chosen = [name for name in predictor.modifiers if name in shown]
        if (count := math.prod(len(shown[name]) for name in chosen)) > limits.SHOWN_STRATA:
            raise StatReportError(
                f"at asks for {predictor.name} in {count:,} combinations of {listed(chosen)}, and the limit is "
                f"{limits.SHOWN_STRATA}. Give fewer values."
            )
    return shown


def _predictor_named(design: Design, key: str) -> str | None:
    """A curve may also be named by its term, as rcs(age, 4)."""
    if key in design.predictors:
        return key
    holding = [predictor.name for predictor in design.predictors.values() if key in predictor.factors]
    if len(holding) == 1:
        return holding[0]
    for factor in design.encoding.factors.values():
        if key in factor.node.names():
            raise StatReportError(
                f'at names {key}, but the model has {factor.name}. Use "{factor.name}" as the key, with its own values.'
            )
    return None


def _levels(design: Design, name: str, texts: Sequence[str]) -> list[str]:
    aliases = design.encoding.aliases.get(name)
    return list(dict.fromkeys(require_level(text, design.levels(name), aliases, "at", name) for text in texts))


def _numbers(design: Design, name: str, texts: Sequence[str]) -> list[Any]:
    values = design.values(name)
    ends = [values.min(), values.max()]
    low, high = (end if isinstance(end, str) else f"{end:.10g}" for end in plain(ends))
    two_valued = name not in design.increments and np.isin(values, ends).all()
    chosen = set()
    for text in texts:
        value = value_like(values, text)
        if two_valued and value not in ends:
            raise StatReportError(f'at: {name} is only {low} or {high}, and never "{shortened(text)}". Give those.')
        if value is None or not ends[0] <= value <= ends[1]:
            raise StatReportError(
                f'at: "{shortened(text)}" is not among the values of {name}, which runs from {low} to {high} in the '
                "analysed rows. Give values in that range."
            )
        chosen.add(value)
    return sorted(chosen)
