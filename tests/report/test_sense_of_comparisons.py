"""What a reader could take the wrong way round, or could not identify."""

import re

import numpy as np
import pandas as pd
from support import markdown

import statreport as sr
from statreport.report.figures.canvas import Grid
from statreport.report.figures.charts import chart


def test_a_legend_that_wraps_stays_inside_a_narrow_figure():
    labels = ["Biomarker model (AUC 0.857)", "Basic model (AUC 0.660)"]
    figure = chart("key", "", "", Grid([""], 1, 3.4, 4.2), lambda canvas: None, labels)
    heights = [text.get_position()[1] for text in figure.drawing().texts]
    assert len(set(heights)) == 2
    assert min(heights) > 0


def test_a_reversal_is_told_and_the_equation_names_its_levels(tmp_path):
    random = np.random.default_rng(1)
    x, male = random.normal(size=600), random.integers(2, size=600)
    z = x + 0.5 * random.normal(size=600)
    y = random.random(600) < 1 / (1 + np.exp(-(3 * x - 1.5 * z)))
    result = sr.analyze(
        "y ~ x + z + male",
        pd.DataFrame({"y": y.astype(int), "x": x, "z": z, "male": male}),
        bootstrap=0,
        labels={"z": "Weight", "male": "Sex", "male=0": "Female", "male=1": "Male"},
        tables=[{"name": "equation", "show": "equation"}],
    )
    paper = markdown(result, tmp_path)
    assert re.findall(r"association with (\w+) was in the opposite direction", paper) == ["weight"]
    assert "[Sex = Male]" in paper.replace("\\", "")
