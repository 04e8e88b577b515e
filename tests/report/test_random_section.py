"""What a mixed model reports of its variances, also where each row has an effect of its own."""

import json

import numpy as np
import pandas as pd
import pytest
from support import REFERENCE, mentions

import statreport as sr
from statreport.text.document import Paragraph, plain_text

R = json.loads((REFERENCE / "row_effects.json").read_text())
OF_ROWS = "days ~ time + arm + (1 | id) + (1 | row)"


def numbered(file="grouped_events.csv"):
    return pd.read_csv(REFERENCE / file).assign(row=lambda frame: np.arange(len(frame)))


def manuscript(result):
    return "\n".join(str(block) for block in result._composed[0].manuscript)


def paragraphs(result):
    return [plain_text(block.text) for block in result._composed[0].manuscript if isinstance(block, Paragraph)]


def agreeing(result, expected):
    model = result.to_dict()["models"][0]
    for name in ("estimate", "std_error"):
        assert [row[name] for row in model["coefficients"]] == pytest.approx(expected[name], rel=2e-3)
    assert [row["sd"] for row in model["random"]] == pytest.approx(expected["sd"], abs=2e-3)
    return model


def test_counts_may_have_an_intercept_a_row_which_is_no_part_of_the_groups_share():
    rows = numbered()
    result = sr.analyze(OF_ROWS, rows, family="poisson", bootstrap=0)
    model = agreeing(result, R["poisson"])
    between, of_rows = np.square(R["poisson"]["sd"])
    share = between / (between + of_rows + np.log1p(1 / rows.days.mean()))
    assert model["metrics"]["icc"]["estimate"] == pytest.approx(share, rel=5e-3)
    assert "allows for overdispersion" in manuscript(result) and "groups of row" not in manuscript(result)


def test_proportions_may_have_an_intercept_a_row():
    formula = "cbind(incidence, size - incidence) ~ period + (1 | herd) + (1 | row)"
    agreeing(sr.analyze(formula, numbered("cbpp.csv"), bootstrap=0), R["trials"])


@pytest.mark.parametrize(
    ("outcome", "family", "reason"), [("days", "negative-binomial", "already"), ("ill", "logit", "cannot be told")]
)
def test_an_intercept_a_row_is_refused_where_nothing_identifies_it(outcome, family, reason):
    with pytest.raises(sr.StatReportError, match=reason):
        sr.analyze(OF_ROWS.replace("days", outcome), numbered(), family=family)


def test_theta_is_told_and_tabulated_and_no_degrees_of_freedom_exceed_the_rows():
    theta = 1 / json.loads((REFERENCE / "generalised_mixed.json").read_text())["negative-binomial"]["alpha"]
    rows = numbered()
    text = manuscript(sr.analyze("days ~ time + arm + (1 | id)", rows, family="negative-binomial", bootstrap=0))
    assert f"(theta) was {theta:.2f}" in text and "mean + mean²/theta" in text
    model = sr.analyze("ill ~ time + arm + (1 | id)", rows, bootstrap=0).to_dict()["models"][0]
    assert max(row["df"] for row in model["coefficients"]) == len(rows) - 3


def test_the_summary_of_an_empty_model_gives_the_analysis_of_variance():
    """In a balanced design, REML's components are those of the mean squares."""
    random = np.random.default_rng(4)
    y = random.normal(size=(8, 1, 1)) * 3 + random.normal(size=(8, 3, 1)) * 2 + random.normal(size=(8, 3, 2))
    batch, cask, _ = np.indices(y.shape).reshape(3, -1)
    rows = pd.DataFrame({"y": y.ravel(), "batch": batch, "cask": cask})
    summary = paragraphs(sr.analyze("y ~ 1 + (1 | batch/cask)", rows, bootstrap=0))[0]
    residual, casks = y.var(2, ddof=1).mean(), y.mean(2).var(1, ddof=1).mean()
    batches, casks = y.mean((1, 2)).var(ddof=1) - casks / 3, casks - residual / 2
    assert f"{batches**0.5:.2f} between batches and {casks**0.5:.2f} between casks" in summary
    assert f"{batches / (batches + casks + residual):.0%} lay between batches" in summary


def test_litters_that_lie_within_one_dose_are_what_was_allocated():
    random = np.random.default_rng(2)
    weights = 6 + random.normal(size=(9, 1)) + random.normal(size=(9, 4)) / 2
    litter = np.repeat(np.arange(9), 4)
    rows = pd.DataFrame({"y": weights.ravel(), "litter": litter, "copper": np.array(["a", "b", "c"])[litter % 3]})
    labels = {"y": "Weight, g", "copper": "Copper supplement", "copper=a": "None", "copper=b": "35 mg/kg"}
    options = {"design": "trial", "exposure": "copper", "unit": "pups", "labels": labels | {"copper=c": "175 mg/kg"}}
    result = sr.analyze("y ~ copper + (1 | litter)", rows, bootstrap=0, **options)
    mentions(
        " ".join(paragraphs(result)),
        "cluster-randomised experiment compared three levels of copper supplement: none, 35 mg/kg and 175 mg/kg.",
        "9 litters: 3 in the no-supplement group, 3 in the 35 mg/kg group and 3 in the 175 mg/kg group.",
        f"g between litters and {weights.var(1, ddof=1).mean() ** 0.5:.3f} g within them",
    )
    assert "from the allocation of their litters to analysis" in manuscript(result)
