import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from support import analysed, markdown, mentions, survey

import statreport as sr
from statreport.sampling.frequencies import FrequencyWeights


def test_the_headline_on_noise_covers_chance(tmp_path):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(120, 10))).add_prefix("x").assign(y=random.integers(2, size=120))
    result = sr.analyze("y ~ .", frame, bootstrap=200)
    auc = result.to_dict()["models"][0]["metrics"]["auc"]
    assert auc["corrected_lower"] < 0.5 < auc["corrected_upper"]
    text = markdown(result, tmp_path).replace("\N{NO-BREAK SPACE}", " ")
    interval = f"{auc['corrected_lower']:.3f} to {auc['corrected_upper']:.3f}"
    mentions(
        text, f" {auc['corrected']:.3f} (bootstrap 95% CI {interval}) after correction", "left out of its resample"
    )
    assert f"{auc['lower']:.3f} to {auc['upper']:.3f}" not in text


@pytest.mark.parametrize("copies", [1, 15], ids=["sorted", "binned"])
def test_the_apparent_interval_holds_the_fit_fixed(copies):
    frame = pd.concat([survey()] * copies, ignore_index=True)
    model = sr.fit("ill ~ x + age", frame)
    boot, risks = model.bootstrap(25), model.predict(frame)["probability"]
    areas = [roc_auc_score(frame["ill"], risks, sample_weight=boot.counts(index)) for index in range(25)]
    auc = analysed("ill ~ x + age", frame, bootstrap=25)["metrics"]["auc"]
    assert [auc["lower"], auc["upper"]] == pytest.approx(np.quantile(areas, [0.025, 0.975]), abs=1e-4)


def test_undrawn_cases_vary_as_if_each_case_were_a_row():
    frequencies = np.array([0, 1, 2, 3, 10, 200])
    each = np.random.default_rng(0).multinomial(216, np.full(216, 1 / 216), 4000)
    member = np.repeat(np.arange(6), frequencies)[:, None] == np.arange(6)
    found = FrequencyWeights(cases=frequencies, unequal=False).undrawn(each @ member * 1.0, frequencies * 1.0)
    expected = (each == 0) * 1 @ member
    assert (found[:, :2] == expected[:, :2]).all()
    assert found.mean(axis=0) == pytest.approx(expected.mean(axis=0), rel=0.05)
    assert found.std(axis=0) == pytest.approx(expected.std(axis=0), rel=0.1)


def test_results_of_the_first_release_claim_none_of_the_new_methods(tmp_path):
    content = sr.analyze("ill ~ x", survey(), cluster="site", bootstrap=50, covariance="model").to_dict()
    model = content["models"][0]
    del model["cluster_test"], model["bootstrap"]["widening"], model["bootstrap"]["performance"]
    (tmp_path / "results.json").write_text(json.dumps(content))
    text = markdown(sr.load(tmp_path), tmp_path)
    mentions(text, f"{model['metrics']['auc']['corrected']:.3f} after correction", "are not shown", "the Wald method")
    assert not any(claim in text for claim in ("out-of-bag", "left out of each", "score test of the", "widened"))
