"""Data that are not a plain pandas frame give the same model as one that is."""

import datetime

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import statsmodels.formula.api as smf
from support import BIRTHS

import statreport as sr

PLAIN = pd.read_csv(BIRTHS)[["low", "age", "race", "lwt"]]
COLUMNS = PLAIN.to_dict("list")
COLUMNS["age"][3] = COLUMNS["race"][5] = None
COLUMNS["heavy"] = [None, *(weight > 120 for weight in COLUMNS["lwt"][1:])]
COLUMNS["born"] = [datetime.date(2020, 1, 1) + datetime.timedelta(weight) for weight in COLUMNS["lwt"]]
FORMULA = "low ~ age + race + heavy + days(born)"
FORMS = {
    "dict": dict,
    "polars": pl.DataFrame,
    "lazy": pl.LazyFrame,
    "categorical": lambda columns: pl.DataFrame(columns).cast({"race": pl.Categorical}),
    "polars columns": lambda columns: pl.DataFrame(columns).to_dict(),
    "arrow": pa.table,
    "index": lambda columns: pd.DataFrame(columns).set_index(["race", "age"]),
}


@pytest.mark.parametrize("form", FORMS)
def test_the_same_model_and_predictions(form):
    expected = sr.fit(FORMULA, pd.DataFrame(COLUMNS))
    data = FORMS[form](COLUMNS)
    model = sr.fit(FORMULA, data)
    assert model.n == 186
    pd.testing.assert_frame_equal(model.coefficients, expected.coefficients)
    pd.testing.assert_frame_equal(model.predict(data).reset_index(drop=True), expected.predict(pd.DataFrame(COLUMNS)))


def test_a_declared_order_is_kept():
    order = ["White", "Other", "Black"]
    declared = pa.Table.from_pandas(PLAIN.assign(race=pd.Categorical(PLAIN["race"], order)))
    for data in (declared, pl.DataFrame(COLUMNS).cast({"race": pl.Enum(order)})):
        assert list(sr.fit("low ~ race", data).coefficients["level"]) == [None, "Other", "Black"]


def test_a_dot_leaves_the_index_out_and_a_column_hides_a_level():
    indexed = PLAIN.set_index("lwt")
    assert "lwt" not in set(sr.fit("low ~ .", indexed).coefficients["term"])
    both = indexed.assign(lwt=2 * indexed.index)
    assert sr.fit("age ~ lwt", both).coefficients["estimate"][1] == pytest.approx(
        sr.fit("age ~ lwt", PLAIN).coefficients["estimate"][1] / 2
    )


def test_single_values_make_a_row_and_uneven_columns_are_named():
    assert len(sr.fit("low ~ age + race", PLAIN).predict({"age": 20, "race": "White"})) == 1
    with pytest.raises(sr.StatReportError, match='"y" has 3 values, and "x" has 2'):
        sr.fit("y ~ x", {"y": [1, 2, 3], "x": [1, 2]})
    with pytest.raises(sr.StatReportError, match="not list"):
        sr.fit("y ~ x", [[1, 2]])


def test_an_unordered_dictionary_does_not_choose_the_reference(tmp_path):
    race = ["White", *COLUMNS["race"][1:]]
    coded = pa.table({"low": COLUMNS["low"], "race": pa.array(race).dictionary_encode()})
    pq.write_table(coded, tmp_path / "arrow.parquet")
    pl.from_arrow(coded).write_parquet(tmp_path / "polars.parquet")
    arrow_backed = coded.to_pandas(types_mapper=pd.ArrowDtype)
    for data in (coded, pl.from_arrow(coded), arrow_backed, *tmp_path.iterdir()):
        assert list(sr.fit("low ~ race", data).coefficients["level"]) == [None, "Other", "White"]


def test_numerals_in_a_dictionary_are_categories_in_their_order():
    sites = [["10", "2", "1"][row % 3] for row in range(len(PLAIN))]
    for site in (pa.array(sites).dictionary_encode(), pl.Series(sites, dtype=pl.Categorical)):
        data = (pa.table if isinstance(site, pa.Array) else pl.DataFrame)({"age": PLAIN["age"], "site": site})
        assert list(sr.fit("age ~ site", data).coefficients["level"]) == [None, "2", "10"]


def test_parquet_keeps_a_declared_order(tmp_path):
    order = ["White", "Other", "Black"]
    PLAIN.assign(race=pd.Categorical(PLAIN["race"], order)).to_parquet(tmp_path / "pandas.parquet")
    pl.DataFrame(COLUMNS).cast({"race": pl.Enum(order)}).write_parquet(tmp_path / "polars.parquet")
    for path in tmp_path.iterdir():
        assert list(sr.fit("low ~ race", path).coefficients["level"]) == [None, "Other", "Black"], path


def test_partitions_keep_their_spelling(tmp_path):
    frame = PLAIN.assign(site=[["01", "1", "2"][row % 3] for row in range(len(PLAIN))])
    frame.to_parquet(tmp_path / "parts", partition_cols=["site"])
    means = frame.groupby("site")["age"].mean()
    table = sr.fit("age ~ 0 + site", tmp_path / "parts").coefficients
    assert dict(zip(table["level"], table["estimate"], strict=True)) == pytest.approx(dict(means))


def test_sparse_and_very_wide_integers():
    frame = PLAIN.assign(heavy=PLAIN["lwt"] > 120, age=PLAIN["age"].mask(PLAIN.index == 3))
    expected = smf.ols("lwt ~ race + heavy + age", frame).fit().params.to_numpy()
    kinds = {"lwt": "Sparse[int]", "age": "Sparse[float]", "heavy": "Sparse[bool]", "race": pd.SparseDtype(object)}
    wide = pl.from_pandas(frame).cast({"lwt": pl.Int128, "age": pl.Int128})
    for data in (frame.astype(kinds), wide, wide.to_dict()):
        result = sr.analyze("lwt ~ race + heavy + age", data, bootstrap=0)
        assert result.table()["estimate"].to_numpy() == pytest.approx(expected)
