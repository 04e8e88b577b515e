"""Probabilities that rest on a rejected assumption are never quoted bare."""

import json

import numpy as np
import pandas as pd
from support import mentions

import statreport as sr
from statreport.text.document import Paragraph, plain_text


def told(blocks):
    return " ".join(plain_text(block.text) for block in blocks if isinstance(block, Paragraph))


def test_probabilities_leave_the_manuscript_when_a_covariate_breaks_proportional_odds():
    rng = np.random.default_rng(1)
    group, site = rng.integers(0, 2, (2, 1200))
    latent = 0.6 * group + rng.logistic(size=1200) * (1 + 2 * site)
    view = pd.cut(latent, [-np.inf, -1, 1, np.inf], labels=["Against", "Unsure", "For"])
    data = pd.DataFrame({"view": view, "group": np.array(["a", "b"])[group], "site": np.array(["x", "y"])[site]})
    document = sr.analyze("view ~ group + site", data, family="ordinal", exposure="group", bootstrap=0)._composed[0]
    manuscript = told(document.manuscript)
    assert "standardised probability" not in manuscript
    mentions(manuscript, "odds of an answer nearer", "assumption did not hold", "the outcome's thresholds")
    mentions(told(document.supplement), "standardised probability", "support the assumption of proportional odds")


def test_risks_say_that_they_rest_on_proportional_hazards():
    rng = np.random.default_rng(2)
    group = rng.integers(0, 2, 400)
    time = rng.weibull(np.where(group, 3.0, 0.7))
    data = pd.DataFrame({"time": time, "died": 1, "group": np.array(["a", "b"])[group], "age": rng.normal(size=400)})
    data.loc[::10, "died"] = 0
    result = sr.analyze("Surv(time, died) ~ group + age", data, exposure="group", times=[0.5], bootstrap=0)
    manuscript = told(result._composed[0].manuscript)
    mentions(manuscript, "stratified by group, assuming proportional hazards for the covariates only")
    assert "each arm" not in manuscript and "estimates are approximate" not in manuscript
    one_baseline = sr.analyze("Surv(time, died) ~ group + age", data, exposure="age", times=[0.5], bootstrap=0)
    manuscript = told(one_baseline._composed[0].manuscript)
    mentions(manuscript, "support the assumption of proportional hazards")
    assert "corresponding risk difference" not in manuscript


def test_tests_of_proportional_hazards_and_of_periods_are_told_together_where_they_disagree(tmp_path):
    rng = np.random.default_rng(2)
    group = rng.integers(0, 2, 400)
    data = pd.DataFrame({"time": rng.weibull(np.where(group, 3.0, 0.7)), "died": 1, "group": group})
    content = sr.analyze("Surv(time, died) ~ group", data, exposure="group", bootstrap=0).to_dict()
    content["models"][0]["periods_p"] = 0.21
    (tmp_path / "results.json").write_text(json.dumps(content), encoding="utf-8")
    mentions(
        told(sr.load(tmp_path)._composed[0].manuscript),
        "Hazards appeared non-proportional (p",
        "so the hazard ratio is an average over follow-up",
        "Although the test of proportional hazards suggested a change over time",
        "did not clearly differ between these periods",
    )
