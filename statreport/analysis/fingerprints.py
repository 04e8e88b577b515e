"""Keys for reuse: digests of what an analysis is given. A field or an option is in them unless it is named here."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from enum import Enum
from typing import Any

import numpy as np
import pandas as pd
from pydantic import BaseModel

from statreport.analysis.stamping import portable
from statreport.data.design import Design
from statreport.data.encoding import Encoding
from statreport.data.samples.row_selection import Allocation, History
from statreport.data.samples.sample import Sample
from statreport.estimates.specification import Specification
from statreport.study.options import Study
from statreport.study.wording import WORDING
from statreport.system.deferred import Deferred

OF_OTHER_ANALYSES = ("name", "models", "outcomes", "sensitivity", "subgroups", "table1", "tables", "figures")
"""A question that reads one of these says so in `depends_on`."""
LEFT_OUT: dict[type, tuple[str, ...]] = {
    # These grow with the study's other models and tables. The data's hash and the design's own columns stand for them.
    Sample: ("table", "columns", "described", "derived", "recomputed", "imputable", "supplied"),
    Encoding: ("aliases",),
    Allocation: ("columns",),
    History: ("missing", "findings", "left_out"),
    # It follows from the style, and is noted as a read of that wherever it matters.
    Design: ("probes_at_one_sd",),
}


def fingerprint(*values: object) -> str:
    hashed = hashlib.sha256()
    for piece in _pieces(values):
        hashed.update(b"%d:" % len(piece))
        hashed.update(piece)
    return hashed.hexdigest()


def _pieces(value: Any) -> Iterator[bytes]:
    yield type(value).__name__.encode() if not isinstance(value, Study) else b"Study"
    if value is None or isinstance(value, str | bytes | int | float | np.generic | Enum | range | slice | type):
        yield repr(value).encode(errors="backslashreplace")
    elif isinstance(value, np.ndarray) and value.dtype.kind != "O":
        yield f"{value.dtype}{value.shape}".encode()
        yield value.tobytes()
    else:
        parts = _parts(value)
        yield b"%d" % len(parts)
        for part in parts:
            yield from _pieces(part)


def _parts(value: Any) -> list[Any]:
    if isinstance(value, Deferred):
        return list(value) if value.key is None else [len(value), value.key]
    left_out = LEFT_OUT.get(type(value), ())
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return [getattr(value, name) for name in value._fields if name not in left_out]
    if isinstance(value, list | tuple):
        return list(value)
    if isinstance(value, Mapping):
        return list(value.items())
    if isinstance(value, set | frozenset):
        return sorted(map(fingerprint, value))
    if isinstance(value, np.ndarray):
        return [value.shape, *value.ravel()]
    if isinstance(value, pd.Categorical):
        return [value.codes, list(value.categories), value.ordered]
    if isinstance(value, Study):
        options = {name: one for name, one in portable(value).items() if name not in (*WORDING, *OF_OTHER_ANALYSES)}
        if isinstance(options.get("codebook"), dict):
            rows = options.pop("codebook").items()
            coding = {name: {key: row[key] for key in row if key not in ("label", "unit")} for name, row in rows}
            options["codebook"] = {name: row for name, row in coding.items() if row}
        return [options, value.declines_clusters, value.scored_within, value.shared_score]
    if isinstance(value, BaseModel):
        return list(vars(value).items())
    if is_dataclass(value):
        parts = [getattr(value, field.name) for field in fields(value) if field.name not in left_out]
        if isinstance(value, Specification) and value.study.keep_levels:  # the codes of every column are then stored
            parts.append(value.design.encoding.aliases)
        return [*parts, *_own_columns(value)] if isinstance(value, Design) else parts
    # What cannot be looked into is told apart by its address, and so is never taken for another run's.
    return list(vars(value).items()) if hasattr(value, "__dict__") and not callable(value) else [repr(value)]


def _own_columns(design: Design) -> list[Any]:
    sample = design.sample
    encodings = filter(None, (design.encoding, design.first_stage))
    names = [name for encoding in encodings for name in encoding.columns_needed]
    names += [name for outcome in design.outcomes for name in outcome.columns]
    return [(name, sample.columns.get(name)) for name in sample.derived.behind(names)]
