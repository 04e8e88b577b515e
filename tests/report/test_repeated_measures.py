"""Effect sizes and words under clustering. The sizes are those of tests/reference/error_strata.R."""

import numpy as np
import pandas as pd
import pytest

import statreport as sr
from statreport.text.document import Paragraph, plain_text

SIZES = {"g": 0.30690247, "a": 0.92321021, "a:g": 0.15060544}
WITH_B = {"b": 0.193731256, "b:g": 0.056132516, "a:b": 0.024398718, "a:b:g": 0.025238570}


def analysed(formula, rows=slice(None)):
    i = np.arange(72)
    a, b, person = i % 2, i // 2 % 3, i // 6
    y = np.sin(i**2) + 2 * np.cos(person**2) + a + 0.3 * b + person % 2 * (1 + 0.5 * a)
    frame = pd.DataFrame({"y": y, "id": person, "a": np.array(["auditory", "visual"])[a]})
    frame["b"], frame["g"] = np.array(["p", "q", "r"])[b], np.array(["control", "trained"])[person % 2]
    options = {"unit": "participants", "cluster": "id", "labels": {"a": "Stimulus type", "g": "Training"}}
    result = sr.analyze(formula, frame[rows], style="apa", bootstrap=0, **options)
    model = result._results.models[0]
    told = " ".join(plain_text(one.text) for one in result._composed[0].manuscript if isinstance(one, Paragraph))
    return {test.term: test.partial_eta2 for test in (*model.terms, *model.main_effects)}, told


@pytest.mark.parametrize(("formula", "expected"), [("y ~ a * g", SIZES), ("y ~ a * b * g", SIZES | WITH_B)])
def test_each_size_is_against_the_error_of_its_own_stratum(formula, expected):
    assert analysed(formula)[0] == pytest.approx(expected, abs=1e-7)


def test_unbalanced_clusters_have_no_sizes_and_a_within_factor_has_conditions():
    sizes, told = analysed("y ~ a * g", slice(1, None))
    assert set(sizes.values()) == {None} and "η²" not in told
    assert "visual condition" in told and "visual group" not in told
    assert "2 (stimulus type, within participants) × 2 (training, between participants)" in told
