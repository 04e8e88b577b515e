"""Two groups with a mediator: the main outcome has its d, and no test is told twice."""

import numpy as np
import pandas as pd

import statreport as sr
from statreport.text.document import Paragraph, plain_text


def test_the_total_effect_has_d_and_a_mediator_is_tested_once():
    rng = np.random.default_rng(1)
    x = np.repeat([0, 1], 30)
    m = x + rng.normal(size=60)
    y = m + rng.normal(size=60)
    data = pd.DataFrame({"x": np.where(x, "b", "a"), "m": m, "y": y})
    outcomes = [{"name": "M", "formula": "m ~ x"}]
    options = {"exposure": "x", "mediator": "m", "style": "apa", "covariance": "model", "bootstrap": 0}
    document, exhibits = sr.analyze("y ~ x + m", data, outcomes=outcomes, **options)._composed[:2]
    prose = " ".join(plain_text(block.text) for block in document.manuscript if isinstance(block, Paragraph))
    d = (y[30:].mean() - y[:30].mean()) / np.sqrt((y[30:].var(ddof=1) + y[:30].var(ddof=1)) / 2)
    assert f"d = {d:.2f}, and the direct effect" in prose
    assert plain_text(exhibits["outcomes"].rows[0].cells[-1]) == f"{d:.2f}"
    assert prose.count("t(58)") == 2  # a and c
    assert "analysis of covariance" not in prose
