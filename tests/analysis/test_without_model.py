"""A study that has no formula."""

import json

import numpy as np
import pandas as pd
import pytest

import statreport
from statreport import StatReportError
from statreport.cli import main

RNG = np.random.default_rng(3)
FRAME = pd.DataFrame(
    {
        "row": np.arange(60) + 1,
        "child_id": np.repeat([f"secret{k}" for k in range(20)], 3),
        "surname": RNG.choice(["secretA", "secretB", "secretC"], 60),
        "story": [f"secret text {k}" for k in range(60)],
        "contact": RNG.integers(10**9, 10**10, 60),
        "seen": pd.date_range("2020-01-01", periods=60).astype(str),
        "sex": np.repeat(RNG.choice(["F", "M"], 20), 3),
        "visit": np.tile([1, 2, 3], 20),
        "height": np.where(RNG.random(60) < 0.1, np.nan, RNG.normal(120, 9, 60)),
    }
)
STUDY = """
data = "data.csv"
exposure = "sex"
unit = "children"
cluster = "child_id"
text = "text.md"
exclude = { "Last visit" = "visit == 3" }

[[figures]]
name = "growth"
describe = ["height"]
by = ["visit", "sex"]
"""


def test_table_one_has_every_row_and_no_identifier():
    result = statreport.analyze(None, FRAME, exposure="sex")
    table = result.to_dict()["table1"]
    assert [variable["name"] for variable in table["variables"]] == ["visit", "height"]
    assert table["n"] == [60, *FRAME.sex.value_counts().sort_index()]
    heights = FRAME.height[FRAME.sex == "F"]
    assert table["variables"][1]["cells"][1] == pytest.approx([heights.mean(), heights.std()])
    assert "secret" not in json.dumps(result.to_dict())
    assert "height" in repr(result)
    assert result.table().equals(result.table("table1"))
    assert result.table("coefficients").empty
    with pytest.raises(StatReportError, match="no formula"):
        result.models  # noqa: B018


def test_a_folder_is_written_verified_and_rendered(tmp_path, capsys):
    FRAME.to_csv(tmp_path / "data.csv", index=False)
    (tmp_path / "study.toml").write_text(STUDY)
    (tmp_path / "text.md").write_text('We saw {{ n() }} visits.\n\n{{ figure("growth") }}\n')
    folder = tmp_path / "report"
    assert main(["run", str(tmp_path), "--format", "csv"]) == 0
    report = (folder / "report.md").read_text()
    assert "Characteristics of the 20 children, by sex" in report
    assert "We saw 40 visits." in report
    assert "secret" not in report + (folder / "results.json").read_text()
    assert (folder / "tables" / "table1.csv").exists()
    assert main(["verify", str(tmp_path)]) == 0
    assert main(["render", str(folder), "--format", "docx"]) == 0
    assert statreport.load(folder).to_dict()["models"] == []
    assert main(["predict", str(folder), str(tmp_path / "data.csv")]) != 0
    assert "no formula" in capsys.readouterr().err
    assert main(["report", str(tmp_path / "data.csv"), "-o", str(tmp_path / "plain")]) == 0


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"impute": 5, "family": "logit"}, "family and impute need a model"),
        ({"tables": [{"name": "t", "show": "estimates"}]}, "show needs a model"),
        ({"exposure": "height"}, "height has .* distinct values"),
        ({"table1": {"variables": ["story"]}}, "story has 60 distinct values"),
        ({"exposure": "sx"}, "sex"),
    ],
)
def test_refusals(options, words):
    with pytest.raises(StatReportError, match=words):
        statreport.analyze(None, FRAME, **options)


def test_a_placeholder_that_needs_a_model_says_so(tmp_path):
    (tmp_path / "text.md").write_text('{{ effect("sex") }}')
    with pytest.raises(StatReportError, match="no formula"):
        statreport.analyze(None, FRAME, text=str(tmp_path / "text.md"))


def test_fit_needs_a_formula():
    with pytest.raises(StatReportError, match="formula is missing"):
        statreport.fit(None, FRAME)
