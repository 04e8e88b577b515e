"""Columns that go from new rows into their predictions as they were written, such as an identifier."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from statreport.data.reading.sources import Data, read_table
from statreport.data.reading.table import Cells, Wanted
from statreport.errors import StatReportError
from statreport.results.record import plain
from statreport.study.options import Study
from statreport.study.spellings import level_text


def with_kept_columns(predictions: pd.DataFrame, data: Data, names: Sequence[str], study: Study) -> pd.DataFrame:
    if not names:
        return predictions
    if taken := [name for name in names if name in predictions]:
        raise StatReportError(f'The predictions have a column "{taken[0]}" of their own. Rename it in the data.')
    table = read_table(data, Wanted(list(dict.fromkeys(names))), study)
    kept = pd.DataFrame({name: _texts(table.cells[name]) for name in names}, index=predictions.index)
    return pd.concat([kept, predictions], axis=1)


def _texts(cells: Cells) -> list[str]:
    numbers = [] if cells.numbers is None else plain(cells.numbers)
    texts = [
        "" if number in (None, "NaT") else cells.value_labels.get(number, level_text(number)) for number in numbers
    ]
    if cells.codes is None:
        return texts
    written = np.array([*cells.texts, ""], object)[cells.codes]
    return list(np.where(cells.codes < 0, texts or "", written))
