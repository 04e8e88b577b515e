"""The columns that Table 1 shows where a study has no formula to name them."""

import re
from contextlib import suppress

import numpy as np
import pandas as pd

from statreport.analysis.doubts.identifiers import is_named_as_identifier
from statreport.data.doubts.column_doubts import ask_about_readings
from statreport.data.reading.columns import type_column
from statreport.data.reading.sources import Data, read_table
from statreport.data.reading.table import Wanted
from statreport.data.values import Values, fold, is_missing, kind_of
from statreport.errors import StatReportError
from statreport.study.options import Study

MOST_LEVELS = 12
FEWEST_ROWS_A_LEVEL = 3
"""On average, in a column of text."""
LONGEST_LEVEL = 80
PERSONAL = re.compile(
    r"(?i)(.*[\W_])?((sur|first|last|full|given|family|user|row)?names?|initials|e?.?mail|(tele)?phone|mobile|address"
    r"|zip(.?code)?|post(al)?.?code|ssn|mrn|nhs.?(no|number)|dob|comments?|notes?|remarks?)"
)


def candidate_variables(data: Data, study: Study) -> list[str]:
    """Those of the file that may be shown, and the derived ones. The columns of the design are not among them."""
    table = read_table(data, Wanted([], everything=True, derived=list(study.derive)), study)
    declared = set(map(fold, [*study.categorical, *study.levels]))
    names = []
    for name in table.cells:
        with suppress(StatReportError):  # a column that nobody named cannot stop the study
            column = type_column(table, name, study, as_levels=fold(name) in declared)
            ask_about_readings({name: column}, study)
            if fold(name) in declared or may_be_shown(name, column.values):
                names.append(name)
    of_design = {fold(name) for name in (study.weights, *study.cluster_columns, study.strata) if name}
    return [name for name in (*names, *study.derive) if fold(name) not in of_design]


def may_be_shown(name: str, values: Values) -> bool:
    """Whether a column varies, and is no identifier, date or free text, by its name or by its values."""
    known = values[~is_missing(values)]
    distinct = pd.unique(known)
    if len(distinct) < 2 or kind_of(values) == "date" or PERSONAL.fullmatch(name):
        return False
    if is_named_as_identifier(name) and len(distinct) > 2:
        return False
    if kind_of(values) == "category":
        most = min(MOST_LEVELS, max(2, len(known) // FEWEST_ROWS_A_LEVEL))
        return len(distinct) <= most and max(map(len, distinct)) <= LONGEST_LEVEL
    if not np.isfinite(distinct).all():
        return False
    if (distinct % 1).any() or len(distinct) <= MOST_LEVELS:
        return True
    low, high = distinct.min(), distinct.max()
    is_serial = len(distinct) == len(known) == high - low + 1
    is_long_code = low >= 1e6 and len(f"{low:.0f}") == len(f"{high:.0f}")
    return not (is_serial or is_long_code)
