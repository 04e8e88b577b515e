"""The columns beside a model's own that may say which subject, family or firm a row belongs to."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from statreport.core.arrays import Array
from statreport.data.design import Design
from statreport.data.doubts.column_checks import IDENTIFIER
from statreport.data.reading.columns import type_column
from statreport.data.reading.sources import Data, read_table
from statreport.data.reading.table import Cells, SourceTable, Wanted
from statreport.data.samples.sample import Sample
from statreport.data.values import Values, fold, kind_of
from statreport.errors import StatReportError
from statreport.study.options import Study

UNIT = re.compile(
    r"(subj(ect)?|pat(ient)?|pt|part(icipant)?|person|individual|resp(ondent)?|child|pupil|student|mother|family|"
    r"household|hh|couple|twin|litter|animal|mouse|rat|customer|user|employee|worker|firm|company|school|clinic|"
    r"hospital|practice|ward|village|herd|farm|cluster|pair|(match(ed)?)?set|match|stratum|usubj|[cfhps](?=id))"
    r"(id|no|nr|num|number|code|name)?"
)
"""Without case, spaces or symbols."""
PERIOD = re.compile(
    r"(?i).*(year|month|week|quarter|wave|visit|period|time|date|round|session|occasion).*|(.*[\W_])?(t|yr|day|age)s?"
)
PLACE = re.compile(r"(?i)(state|country|county|province|district|city|town|region)[\W_]?(code|name)?")
FEWEST_LEVELS = 6
FEWEST_UNNAMED_LEVELS = 12
MOSTLY_DISTINCT = 0.9
MOST_ROWS = 20_000


@dataclass(frozen=True)
class Candidate:
    name: str
    codes: Array
    """From 0 up, or -1 where it is missing; for the analysed rows."""
    named: bool
    """Whether it is called what identifiers are."""
    numeric: bool
    """Whether the codes follow the order of numbers, which might be quantities."""

    @property
    def place(self) -> bool:
        return bool(PLACE.fullmatch(self.name))


def is_named_as_identifier(name: str) -> bool:
    return bool(IDENTIFIER.fullmatch(name) or UNIT.fullmatch(re.sub(r"[\W_]", "", name.casefold())))


def candidates(design: Design, study: Study, data: Data) -> Iterator[Candidate]:
    """A long file is judged by its first rows; the others count as missing."""
    sample = design.sample
    used: set[str | None] = {*design.encoding.kinds, *(name for outcome in design.outcomes for name in outcome.columns)}
    used |= {name for outcome in design.outcomes for name in (outcome.time_name, outcome.entry_name)}
    used |= {name for effect in design.absorbed for name in effect.columns} | {study.weights, study.imputed}
    for name in [name for name in sample.columns if name not in used and name not in sample.derived]:
        if candidate := _candidate(name, sample.values(name)):
            yield candidate
    unused = sample.table.glimpse()
    if names := _to_read_whole(design, unused):
        with suppress(StatReportError):  # what the study does not use cannot be its fault
            unused = unused | read_table(data, Wanted(names), study).cells
    table = replace(sample.table, cells=unused)
    places = places_in_table(sample)
    for name, cells in unused.items():
        if _distinct_share(cells) > MOSTLY_DISTINCT:
            continue
        values = typed(table, name, study)
        if candidate := _candidate(name, values[places[places < len(values)]], len(places)):
            yield candidate


def places_in_table(sample: Sample) -> Array:
    """The position of each analysed row in the table, from 0."""
    if sample.numbers is None:
        return np.arange(len(sample)) if sample.rows is None else sample.rows
    return np.asarray(np.searchsorted(sample.table.row_numbers, sample.row_numbers))


def keys_of(cells: Cells) -> Array:
    """A hash of each cell, so that two keys are equal just where the cells are."""
    parts = [pd.util.hash_array(part) for part in (cells.numbers, cells.codes) if part is not None]
    return np.asarray(np.bitwise_xor.reduce(parts))


def _distinct_share(cells: Cells) -> float:
    keys = keys_of(cells)
    return len(pd.unique(keys)) / len(keys)


def typed(table: SourceTable, name: str, study: Study) -> Values:
    for as_levels in (False, True):
        with suppress(StatReportError):
            return type_column(table, name, study, as_levels=as_levels, fitted=False).values
    return np.zeros(0)


def _to_read_whole(design: Design, unused: dict[str, Cells]) -> list[str]:
    """The identifiers of a long file whose first rows cannot tell: it is shuffled, or sorted by wave or by outcome."""
    sample = design.sample
    shares = {name: _distinct_share(cells) for name, cells in unused.items() if is_named_as_identifier(name)}
    if not shares or (seen := len(keys_of(next(iter(unused.values()))))) == len(sample.table.row_numbers):
        return []
    outcome = design.outcomes[0]
    if outcome.times is None and len(pd.unique(outcome.values[places_in_table(sample) < seen])) <= 1:
        return list(shares)
    periods = [keys_of(cells) for name, cells in unused.items() if PERIOD.fullmatch(name)]
    periods += [sample.columns[name].values[:seen] for name in design.encoding.kinds if PERIOD.fullmatch(name)]
    one_wave = any(len(pd.unique(values)) == 1 for values in periods)
    return [name for name, share in shares.items() if share > MOSTLY_DISTINCT and (one_wave or share < 1)]


def _candidate(name: str, values: Values, rows: int = 0) -> Candidate | None:
    kind = kind_of(values)
    named = is_named_as_identifier(name)
    if kind == "date" or (not named and PERIOD.fullmatch(fold(name))):
        return None
    if kind == "number" and (values > np.floor(values)).any():
        return None
    codes, distinct = pd.factorize(values, sort=kind == "number")
    levels = len(distinct)
    if not (FEWEST_LEVELS if named else FEWEST_UNNAMED_LEVELS) <= levels <= MOSTLY_DISTINCT * (codes >= 0).sum():
        return None
    if kind == "number" and not named and not _could_be_serial_numbers(distinct):
        return None
    codes[codes % -(-(codes >= 0).sum() // MOST_ROWS) > 0] = -1  # whole groups, from all over the file
    return Candidate(name, np.pad(codes, (0, max(0, rows - len(codes))), constant_values=-1), named, kind == "number")


def _could_be_serial_numbers(distinct: Array) -> bool:
    """Serial numbers are mostly in equal steps, or long numbers of about one length."""
    steps = np.diff(distinct)
    return bool(distinct[0] >= 0 and ((steps == steps.min()).mean() >= 0.6 or np.quantile(distinct, 0.1) >= 1000))
