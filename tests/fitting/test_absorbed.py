"""Absorbed effects, against R's fixest (reference/from_fixest.R) and against dummies."""

import json
import shutil
import tracemalloc

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from support import REFERENCE, TEXTBOOK, analysed, finding, markdown, mentions, refusal

import statreport as sr
from statreport import limits

DATA = REFERENCE / "panel.csv"
FROM_R = json.loads((REFERENCE / "from_fixest.json").read_text(encoding="utf-8"))
NEW = pd.DataFrame(FROM_R["new"])
TWO_WAY = "y ~ x + plan | firm + year"


def panel():
    return pd.read_csv(DATA)


def repeated_firms():
    """Without the singletons."""
    return panel().query("firm < 49").reset_index(drop=True)


def codes(source):
    return {found["code"] for found in source.findings}


@pytest.mark.parametrize("name", FROM_R["models"])
def test_a_model_agrees_with_fixest(name):
    case = FROM_R["models"][name]
    model = analysed(case["formula"], DATA, **TEXTBOOK | case["options"])
    slopes = pd.DataFrame(model["coefficients"])
    for field in ("estimate", "std_error", "lower", "p_value"):
        np.testing.assert_allclose(slopes[field], case[field], rtol=1e-6, atol=1e-9)
    for metric in ("r2", "r2_within"):
        assert model["metrics"][metric]["estimate"] == pytest.approx(case[metric])
    assert model["n"] == case["n"]
    assert model["crosscheck"]["status"] == "agreed"


def test_the_test_of_a_term_and_the_crude_estimate_keep_the_effects():
    model = analysed(TWO_WAY, DATA, covariance="model")
    assert model["terms"][1]["p_value"] == pytest.approx(FROM_R["plan_p"])
    assert model["effects"][0]["crude"]["estimate"] == pytest.approx(FROM_R["crude"][0])


def test_a_survey_may_absorb_effects():
    design = {"strata": "zone", "cluster": "region", "weights": "weight", "weight_type": "sampling"}
    model = analysed(TWO_WAY, DATA, **design)
    assert [row["std_error"] for row in model["coefficients"]] == pytest.approx(FROM_R["survey_errors"])
    assert model["crosscheck"]["status"] == "agreed"


def test_singletons_are_dropped_until_none_is_left_and_counted_in_the_flow():
    result = sr.analyze(TWO_WAY, DATA, bootstrap=0)
    [step] = result.to_dict()["data"]["flow"]
    assert (step["kind"], step["removed"]) == ("singleton", 3)
    mentions(finding(result, "singletons"), "3 of 310 rows", "firm or year")
    assert [effect["levels"] for effect in result.to_dict()["models"][0]["absorbed"]] == [48, 8]


def test_a_predictor_that_the_effects_absorb_is_named_and_changes_nothing():
    model = sr.fit("y ~ x + founded + plan | firm + year", DATA, covariance="model")
    mentions(finding(model, "absorbed-predictor"), "founded is absorbed", "firm and year")
    table = model.coefficients
    assert table.query("term == 'founded'")["estimate"].isna().all()
    expected = FROM_R["models"]["two effects"]
    assert list(table.query("term != 'founded'")["std_error"]) == pytest.approx(expected["std_error"])


def test_a_predictor_that_takes_two_effects_to_absorb_is_named():
    frame = panel().eval("age = year - founded")
    mentions(finding(sr.fit("y ~ x + age | firm + year", frame), "absorbed-predictor"), "age is absorbed")
    assert "absorbed-predictor" not in codes(sr.fit("y ~ x + age | firm", frame))


def test_the_interaction_of_absorbed_predictors_is_a_difference_in_differences():
    frame = repeated_firms().eval("treated = (firm > 20) * 1").eval("after = (year > 2004) * 1")
    peer = smf.ols("y ~ treated:after + C(firm) + C(year)", frame).fit()
    model = sr.fit("y ~ treated * after | firm + year", frame, covariance="model")
    [row] = model.coefficients.dropna(subset="estimate").to_dict("records")
    assert row["estimate"] == pytest.approx(peer.params["treated:after"])
    assert row["std_error"] == pytest.approx(peer.bse["treated:after"])
    mentions(finding(model, "absorbed-predictor"), "interaction is still estimated")


def test_levels_that_are_weakly_linked_are_solved_to_full_precision():
    """Each worker spends time at two neighbouring firms, so the firms form one long chain."""
    random = np.random.default_rng(0)
    worker = np.arange(2800) // 4
    frame = pd.DataFrame({"worker": worker, "firm": worker + np.arange(2800) % 2})
    frame["x"] = random.normal(size=2800) + frame["firm"] / 10
    frame["y"] = frame["x"] + np.sqrt(frame["firm"]) + random.normal(size=2800)
    # In a chain, the two effects fit the mean of every pair of worker and firm exactly.
    within = frame[["x", "y"]] - frame.groupby(["worker", "firm"])[["x", "y"]].transform("mean")
    peer = smf.ols("y ~ x - 1", within).fit()
    [row] = sr.fit("y ~ x | worker + firm", frame, covariance="model").coefficients.to_dict("records")
    assert row["estimate"] == pytest.approx(peer.params["x"], rel=1e-9)
    assert row["std_error"] == pytest.approx(peer.bse["x"] * np.sqrt(2799 / 1399))


def test_many_levels_build_no_dummies():
    random = np.random.default_rng(0)
    rows = np.arange(60_000)
    frame = pd.DataFrame({"firm": rows // 3, "year": rows % 20, "x": random.normal(size=len(rows))})
    frame["y"] = frame["x"] + random.normal(size=len(rows))
    sr.fit("y ~ x | firm + year", frame.head(600))
    tracemalloc.start()
    sr.fit("y ~ x | firm + year", frame)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100 * 8 * len(rows)


def test_a_predictor_with_too_many_levels_gets_advice_that_works():
    random = np.random.default_rng(0)
    names = [f"F{row // 3}" for row in range(3 * limits.LEVELS + 3)]
    frame = pd.DataFrame({"firm id": names, "x": random.normal(size=len(names)), "y": random.normal(size=len(names))})
    mentions(refusal(sr.fit, "y ~ x + `firm id`", frame), "absorb", '"y ~ x | `firm id`"')
    assert list(sr.fit("y ~ x | `firm id`", frame).coefficients["term"]) == ["x"]


@pytest.mark.parametrize(
    ("effects", "options"),
    [
        (["firm"], {"cluster": "firm"}),
        (["firm", "year"], {"cluster": "firm"}),
        (["firm", "year"], {"cluster": "firm", "weights": "weight", "weight_type": "sampling"}),
        (["firm", "year"], {}),
    ],
)
def test_a_resample_equals_its_refit_with_dummies(effects, options):
    frame = repeated_firms()
    boot = sr.fit(f"y ~ x + plan | {' + '.join(effects)}", frame, **options).bootstrap(20)
    dummies = " + ".join(f"C({effect})" for effect in effects)
    for index in (0, 19):
        drawn = frame.iloc[frame.index.repeat(boot.counts(index).astype(int))].reset_index()
        weights = drawn["weight"] if "weights" in options else 1.0
        peer = smf.wls(f"y ~ x + plan + {dummies}", drawn, weights=weights).fit()
        assert boot.draws[index] == pytest.approx(peer.params[["x", "plan[T.b]", "plan[T.c]"]].to_numpy(), abs=1e-5)


def test_resampling_the_rows_of_small_levels_is_left_out_or_warned_of():
    default = sr.analyze(TWO_WAY, DATA, covariance="model")
    assert default.to_dict()["models"][0]["bootstrap"] is None
    mentions(finding(default, "absorbed-bootstrap"), "left out", "cluster")
    mentions(finding(sr.analyze(TWO_WAY, DATA, bootstrap=40, covariance="model"), "absorbed-bootstrap"), "unreliable")
    assert "absorbed-bootstrap" not in codes(
        sr.analyze(TWO_WAY, DATA, cluster="firm", bootstrap=40, covariance="model")
    )


def test_doubtful_standard_errors_get_findings():
    assert {"absorbed-unclustered", "absorbed-robust"} <= codes(sr.fit(TWO_WAY, DATA, covariance="hc0"))
    assert "absorbed-robust" not in codes(sr.fit(TWO_WAY, DATA, covariance="hc1"))
    assert "absorbed-unclustered" not in codes(sr.fit(TWO_WAY, DATA, cluster="firm"))


def test_predictions_include_the_effects_and_need_a_fitted_level():
    unseen = NEW.head(1).assign(firm=99)
    predicted = sr.fit(TWO_WAY, DATA).predict(pd.concat([NEW, unseen], ignore_index=True))
    assert list(predicted["mean"][:3]) == pytest.approx(FROM_R["predicted"])
    assert np.isnan(predicted["mean"][3])
    mentions(predicted["note"][3], "no effect was fitted", "firm")


def test_levels_that_no_row_links_have_no_prediction():
    frame = repeated_firms().query("(firm <= 24) == (year <= 2004)")
    new = pd.DataFrame({"firm": frame["firm"].mode()[0], "year": [2002, 2007], "x": 0})
    assert sr.fit("y ~ x | firm + year", frame).predict(new)["mean"].isna().sum() == 1


def test_a_contrast_holds_the_effects_fixed():
    model = sr.fit(TWO_WAY, DATA)
    mentions(refusal(model.contrast, {"firm": 1}, {"firm": 2}), "firm is absorbed")


@pytest.mark.parametrize(
    ("formula", "options", "words"),
    [
        (TWO_WAY, {"penalty": "ridge"}, 'penalty = "ridge" is not offered with absorbed effects'),
        (TWO_WAY, {"covariance": "hc3"}, '"hc3" is not offered with absorbed effects'),
        (TWO_WAY, {"solver": "gd", "step": 0.01}, "step is not offered with absorbed effects"),
        ("plan ~ x | firm", {}, "multinomial logistic regression does not take absorbed effects"),
        ("copies ~ x | firm", {"family": "negative-binomial"}, "binomial regression does not take absorbed effects"),
        ("y ~ x + offset(x) | firm", {}, "negative"),
        ("y ~ x | log(firm)", {}, "only the columns"),
        ("y ~ x | firm:year", {}, "No rows are left"),
        ("founded ~ x | firm", {}, "all the variation in founded"),
    ],
)
def test_what_is_not_offered_is_refused_by_name(formula, options, words):
    mentions(refusal(sr.fit, formula, DATA, **options), words)


def test_models_stand_side_by_side_but_are_not_ranked(tmp_path):
    result = sr.analyze(TWO_WAY, DATA, bootstrap=0, models=[{"name": "Pooled", "formula": "y ~ x + plan"}])
    mentions(finding(result, "not-compared"), "absorbed effects")
    mentions(markdown(result, tmp_path), "**firm fixed effects** | Yes | No")
    mentions(refusal(sr.compare, [TWO_WAY, "y ~ x | firm + year"], DATA), "not offered with absorbed effects")


def test_the_report_says_what_ran(tmp_path):
    text = markdown(sr.analyze(TWO_WAY, DATA, exposure="x", cluster="firm", bootstrap=40, covariance="model"), tmp_path)
    mentions(
        text,
        "adjustment for plan and for firm and year fixed effects",
        "Fixed effects of firm (48 levels) and year (8 levels) were absorbed",
        "3 observations (alone in a level of an absorbed effect)",
        "The firm fixed effects were nested within the clusters",
        "Within R²",
        "a regression on their indicators",
        "absorbed fixed effects",
    )
    assert "Intercept" not in text


@pytest.mark.slow
def test_a_panel_goes_from_init_to_verify_and_predict(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(DATA, "panel.csv")
    command("init", "panel.csv", TWO_WAY, "--cluster", "firm", "--bootstrap", "40", "--keep-levels")
    command("run")
    command("verify", "report")
    NEW.to_csv("new.csv", index=False)
    command("predict", "report", "new.csv", "-o", "predicted.csv")
    assert list(pd.read_csv("predicted.csv")["mean"]) == pytest.approx(FROM_R["predicted"])
