"""A trend has a direction only where the bands' estimates bear it out."""

import numpy as np
import pandas as pd
import pytest

import statreport as sr
from statreport.render.layout import all_text
from statreport.report.compose import compose
from statreport.results.study_records import Results


@pytest.mark.parametrize("family", ["linear", "logit"])
@pytest.mark.parametrize(
    ("events", "words"),
    [
        ([20, 35, 50, 80], "a rising trend"),
        ([50, 20, 50, 90], "not monotonic but U-shaped"),
        ([10, 50, 90, 50], "not monotonic but peaked"),
        ([20, 50, 48, 80], "did not change steadily"),
        ([50, 49, 53, 15], "did not change steadily"),
    ],
)
def test_the_words_follow_the_bands(family, events, words):
    frame = pd.DataFrame({"x": np.repeat([1, 2, 3, 4], 100), "y": [int(at < n) for n in events for at in range(100)]})
    options = {"derive": {"band": "cut(x, [2, 3, 4])"}, "exposure": "band", "family": family, "bootstrap": 0}
    results = Results.model_validate(sr.analyze("y ~ band", frame, **options).to_dict())
    told = "".join(all_text(compose(results)[0]))
    assert words in told
    assert ("rising trend" in told) == ("rising" in words)
