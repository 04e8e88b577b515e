"""Two groups with a mediator: the main outcome has its d, and no test is told twice."""

import numpy as np
import pandas as pd

import statreport as sr
from statreport.text.document import Heading, Paragraph, plain_text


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


def test_a_null_mediation_is_told_in_a_psychologists_words():
    x = np.repeat([0, 1], 20)
    m, y = np.tile(np.random.default_rng(2).normal(size=(2, 20)), 2)  # the same in both groups
    data = pd.DataFrame({"x": x, "m": m + x / 100, "y": y + x / 50})
    labels = {"x": "Frame", "x=0": "Gain", "x=1": "Loss", "m": "Worry", "y": "Support"}
    options = {"exposure": "x", "mediator": "m", "style": "apa", "design": "trial", "bootstrap": 0}
    document = sr.analyze("y ~ x + m", data, labels=labels, **options)._composed[0]
    prose = " ".join(plain_text(block.text) for block in document.manuscript if isinstance(block, Paragraph))
    assert "The indirect effect of frame (loss vs. gain) on support through worry" in prose
    assert "to test whether worry mediated the effect of frame on support" in prose
    assert "the product of paths a and b" in prose
    assert "Neither the total effect of frame on support" in prose
    assert "exposure" not in prose
    assert Heading("Limitations of the Analysis") in document.manuscript
