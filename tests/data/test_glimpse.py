"""The first rows of the columns that a study does not use can be looked at, and are not kept with its model."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import statreport as sr
from statreport.data.reading.sources import read_table
from statreport.data.reading.table import Wanted
from statreport.study.options import Study

FRAME = pd.DataFrame({"y": np.sin(np.arange(40)), "x": np.arange(40.0), "patient": [f"P{n // 4}" for n in range(40)]})
IN_MEMORY = {
    "frame": FRAME.assign(lists=[[1]] * 40),
    "index": FRAME.set_index("patient"),
    "polars": pl.from_pandas(FRAME).with_columns(lists=pl.concat_list("x")).lazy(),
    "arrow": pa.table(FRAME),
}


@pytest.mark.parametrize("form", [*IN_MEMORY, "csv", "excel", "parquet", "stata"])
def test_every_source_shows_its_other_columns(form, tmp_path):
    data = IN_MEMORY.get(form)
    if data is None:
        data = tmp_path / f"data.{ {'excel': 'xlsx', 'stata': 'dta'}.get(form, form) }"
        getattr(FRAME, f"to_{form}")(data, **{"write_index" if form == "stata" else "index": False})
    seen = read_table(data, Wanted(["y", "x"]), Study()).glimpse()
    assert list(seen) == ["patient"]
    assert [seen["patient"].texts[code] for code in seen["patient"].codes] == list(FRAME["patient"])
    assert form == "index" or b"P7" not in pickle.dumps(sr.fit("y ~ x", data, as_is=["patient"]))


def test_a_long_file_shows_its_first_rows(tmp_path):
    pd.DataFrame({"y": 1.5, "id": np.arange(9000)}).to_csv(tmp_path / "data.csv", index=False)
    table = read_table(tmp_path / "data.csv", Wanted(["y"]), Study())
    assert list(table.glimpse()["id"].numbers) == list(range(5000))
    assert list(table.row_numbers) == list(range(2, 9002))
