import numpy as np
import pandas as pd
import pytest
from support import mentions, refusal

import statreport as sr
from statreport.cli import main

RANDOM = np.random.default_rng(0)
ROWS = pd.DataFrame({"use": RANDOM.normal(size=200)})
ROWS["left"] = (ROWS["use"] + RANDOM.logistic(size=200) > 0) * 1
ROWS["choice"] = RANDOM.choice(["a", "b", "c"], 200)
NEW = pd.DataFrame({"use": [0.0, 2.0, np.nan, 1.0, 2.0, -1.0]}, index=list("uvwxyz"))


def test_the_top_rows_come_first_and_ties_share_a_rank():
    model = sr.fit("left ~ use", ROWS)
    assert model.predict(NEW, top=3)["rank"].to_dict() == {"v": 1, "y": 1, "x": 3}
    assert list(model.predict(NEW, top="30%").index) == ["v", "y"]
    assert list(model.predict(NEW, top=100).index) == list("vyxuz")


@pytest.mark.parametrize("top", [0, -1, 0.2, "120%", "ten"])
def test_top_is_a_count_or_a_percentage(top):
    mentions(refusal(sr.fit("left ~ use", ROWS).predict, NEW, top=top), "top cannot be")


def test_classes_need_a_column_to_rank_by():
    model = sr.fit("choice ~ use", ROWS)
    mentions(refusal(model.predict, NEW, top=2), "top needs by", "p_a")
    assert model.predict(NEW, by="p_b")["p_b"].is_monotonic_decreasing


def test_the_command_keeps_each_identifier_with_its_row(tmp_path):
    sr.analyze("left ~ use", ROWS, bootstrap=0).save(tmp_path / "results.json")
    NEW.to_csv(tmp_path / "new.csv", index_label="id")
    paths = [str(tmp_path / name) for name in ("results.json", "new.csv", "calls.csv")]
    assert main(["predict", *paths[:2], "--top", "60%", "--keep", "id", "-o", paths[2]]) == 0
    assert list(pd.read_csv(paths[2])["id"]) == ["v", "y", "x"]
