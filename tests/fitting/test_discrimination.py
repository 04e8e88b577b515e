"""The cross-validated concordance of several models, against a count of the pairs."""

import numpy as np
import pandas as pd
import pytest
from support import markdown, mentions

import statreport as sr
from statreport.analysis.specifying import specify
from statreport.study.user_input import make_study

RANDOM = np.random.default_rng(3)
DATA = pd.DataFrame({"x": RANDOM.normal(size=150), "z": RANDOM.integers(0, 2, 150)})
DATA["t"] = RANDOM.exponential(np.exp(-DATA.x - 1.5 * DATA.z))
DATA["y"] = (RANDOM.random(150) < 1 / (1 + np.exp(1 - 1.5 * DATA.x - 2 * DATA.z))).astype(int)


@pytest.mark.parametrize("left", ["y", "Surv(t, y)"])
def test_a_difference_is_of_the_pairs_within_folds(left):
    """A lone predictor with a clear effect orders the rows alike in every fold's fit."""
    [model] = specify(DATA, make_study({"formula": f"{left} ~ x"}))
    fold = model.splitter().split(10).argmax(axis=0)
    y, t = DATA.y.to_numpy(), DATA.t.to_numpy()
    pairs = (fold[:, None] == fold) & (y[:, None] == 1) & (y == 0 if left == "y" else t[:, None] < t)
    x, z = (0.5 + np.sign(values[:, None] - values) / 2 for values in (DATA.x.to_numpy(), DATA.z.to_numpy()))
    gain = (z - x)[pairs].mean()
    deviations = (z - x - gain) * pairs / pairs.sum()
    error = np.sqrt(np.sum((deviations.sum(axis=0) + deviations.sum(axis=1)) ** 2) * 150 / 149)
    found = sr.compare({"x": f"{left} ~ x", "z": f"{left} ~ z"}, DATA).set_index("name")
    assert found.loc["x", "concordance"] == pytest.approx(x[pairs].mean())
    assert [*found.loc["z", ["gain", "gain_upper"]]] == pytest.approx([gain, gain + 1.959964 * error], abs=1e-6)


def test_the_paper_tells_the_difference_and_draws_curves_of_those_areas(tmp_path):
    result = sr.analyze("y ~ x + z", DATA, bootstrap=0, models=[{"name": "Simple", "formula": "y ~ z"}])
    for row in result.to_dict()["comparison"]:
        x, y = np.array(row["roc"]["x"]), np.array(row["roc"]["y"])
        assert np.diff(x) @ (y[1:] + y[:-1]) / 2 == pytest.approx(row["concordance"], abs=0.005)
    paper = markdown(result, tmp_path).split("Supplement\n")[0]
    mentions(paper, "for the full model and", "only (difference 0.", "ROC curves of the models")
    assert "deviance" not in paper
