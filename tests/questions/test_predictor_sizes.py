"""A predictor is ranked as a whole, whatever its coding."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import statreport as sr


@pytest.fixture(scope="module")
def data():
    random = np.random.default_rng(4)
    frame = pd.DataFrame({"x": random.normal(size=240), "z": random.normal(3, 2, 240)})
    frame["g"] = random.choice(list("abc"), 240, p=[0.2, 0.3, 0.5])
    shift = frame.g.map({"a": -1.0, "b": 0.0, "c": 1.0})
    frame["y"] = shift + 0.7 * frame.x + 0.1 * (frame.z - 3) ** 2 + random.normal(size=240)
    frame["band"] = pd.qcut(frame.y + random.normal(size=240), 3, labels=["p", "q", "r"]).astype(str)
    frame["w"] = random.integers(1, 4, 240)
    return frame


def sizes(formula, data, bootstrap=0, **options):
    return sr.analyze(formula, data, bootstrap=bootstrap, **options).table("predictors").set_index("term")


def test_size_is_the_spread_of_predictions_as_one_predictor_varies(data):
    found = sizes("y ~ g * x + z + I(z**2)", data)
    fitted = smf.ols("y ~ g * x + z + I(z**2)", data).fit()
    for name in ("g", "x", "z"):
        pairs = data.drop(columns=name).merge(data[[name]], how="cross")
        variances = fitted.predict(pairs).to_numpy().reshape(240, 240).var(axis=1)
        assert found["size"][name] == pytest.approx(np.sqrt(variances.mean()) / data.y.std(ddof=0))


@pytest.mark.parametrize("formula", ["y ~ g + x + rcs(z, 4)", "y ~ g * x + z", "band ~ g + x"])
def test_the_ranking_does_not_depend_on_the_coding(data, formula):
    baselines = [{"baseline": name} if "band" in formula else {} for name in "pq"]
    first = sizes(formula, data, 40, reference={"g": "a"}, **baselines[0])
    second = sizes(formula, data, 40, reference={"g": "b"}, **baselines[1])
    assert list(first["rank"]) == list(second["rank"])
    assert list(first["size"]) == pytest.approx(list(second["size"]), rel=1e-6)
    assert list(first.ranked_first) == pytest.approx(list(second.ranked_first))
    assert first.ranked_first.sum() == pytest.approx(1)


def test_weights_count_as_repeated_rows(data):
    weighted = sizes("y ~ g + x", data, weights="w", weight_type="frequency")
    repeated = data.loc[data.index.repeat(data.w)]
    params = smf.ols("y ~ g + x", repeated).fit().params
    of_g = repeated.g.map({"a": 0, "b": params["g[T.b]"], "c": params["g[T.c]"]}).std()
    assert list(weighted["size"]) == pytest.approx(np.array([of_g, params["x"] * repeated.x.std()]) / repeated.y.std())


def test_the_table_has_one_row_for_a_category(data, tmp_path):
    tables = []
    for level in "ab":
        result = sr.analyze("y ~ x + g", data, bootstrap=0, reference={"g": level})
        tables.append(result.save(tmp_path / "ranking.csv", table="ranking").read_text())
    assert tables[0] == tables[1]
    assert sorted(line.split(",")[0] for line in tables[0].splitlines()[1:]) == ["g", "x"]


def test_a_separated_predictor_is_named_and_not_ranked(data, tmp_path):
    frame = data.assign(event=((data.y > 1) & (data.g != "a")).astype(int))
    result = sr.analyze("event ~ g + x + z", frame, bootstrap=0)
    assert "for lack of a finite estimate: g." in result.save(tmp_path / "t.md", table="ranking").read_text()
