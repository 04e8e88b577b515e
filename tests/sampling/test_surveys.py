"""Inference under `strata`, against R's survey package (reference/from_survey.R) and by hand."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats
from support import REFERENCE, analysed, finding, markdown, mentions, refusal

import statreport as sr
from statreport.analysis.specifying import specify
from statreport.study.user_input import make_study

DATA = REFERENCE / "stratified.csv"
FROM_R = json.loads((REFERENCE / "from_survey.json").read_text(encoding="utf-8"))
DESIGN = {"strata": "stratum", "cluster": "psu", "weights": "weight", "weight_type": "sampling"}
TOWNS = DESIGN | {"exclude": "town == 0"}


def people():
    return pd.read_csv(DATA)


def specified(formula, **options):
    return specify(DATA, make_study({"formula": formula, **options}))[0]


@pytest.mark.parametrize("name", FROM_R["models"])
def test_a_model_agrees_with_r(name):
    case = FROM_R["models"][name]
    model = analysed(case["formula"], DATA, **DESIGN | case["options"])
    slopes = pd.DataFrame(model["coefficients"]).query("term != 'Intercept'")
    for field in ("estimate", "std_error", "lower", "p_value"):
        np.testing.assert_allclose(slopes[field], case[field], rtol=1e-4, atol=1e-6)
    assert model["terms"][-1]["p_value"] == pytest.approx(case["group_p"], rel=1e-4)
    assert model["survey"]["degrees"] == case["degrees"]
    assert model["crosscheck"]["status"] == "agreed"


def test_crude_estimates_predictions_and_table_1_keep_the_design():
    expected = FROM_R["towns"]
    results = sr.analyze("ill ~ x + group", DATA, bootstrap=0, **TOWNS).to_dict()
    crude = results["models"][0]["effects"][0]["crude"]
    assert [crude["lower"], crude["upper"]] == pytest.approx(expected["crude"])
    predicted = sr.fit("ill ~ x", DATA, **TOWNS).predict(pd.DataFrame({"x": [1]}))
    assert list(predicted.loc[0, ["lower", "upper"]]) == pytest.approx(expected["predicted"])
    described = {variable["name"]: variable for variable in results["table1"]["variables"]}
    assert set(described) == {"x", "group"}
    assert [level["n"][0] for level in described["group"]["levels"]] == expected["counts"]
    assert [level["share"][0] for level in described["group"]["levels"]] == pytest.approx(expected["shares"])


def test_kaplan_meier_limits_and_the_log_rank_test_keep_the_design():
    model = analysed("Surv(months, died) ~ group", DATA, exposure="group", **DESIGN)
    curve = model["kaplan_meier"][1]
    step = np.searchsorted(curve["time"], 12, "right") - 1
    found = [curve[field][step] for field in ("survival", "lower", "upper")]
    assert found == pytest.approx(FROM_R["survival"]["curve"], abs=1e-4)
    assert model["logrank_p"] == pytest.approx(FROM_R["survival"]["logrank_p"])


def test_the_error_of_a_mean_is_the_same_however_its_rows_were_chosen():
    frame = people()
    towns = np.flatnonzero(frame["town"])
    score, weights = frame.loc[towns, ["score", "weight"]].to_numpy().T
    deviations = score - np.average(score, weights=weights)
    whole = specified("score ~ 1", **DESIGN)
    narrowed = type(whole)(whole.design.on_rows(towns), whole.family, whole.study)
    for sampling in (specified("score ~ 1", **TOWNS).sampling, narrowed.sampling, whole.sampling.on_rows(towns)):
        error = sampling.mean_error(deviations, np.arange(len(towns)), weights)
        assert error == pytest.approx(FROM_R["towns"]["mean_error"])


def test_each_of_several_outcomes_is_a_subpopulation():
    frame = people()
    frame["asked"] = frame["died"].mask(frame["gappy"].isna())
    both = sr.fit("ill + asked ~ group", frame, **DESIGN).coefficients.query("outcome == 'asked'")
    alone = sr.fit("asked ~ group", frame, **DESIGN).coefficients
    np.testing.assert_allclose(both[["std_error", "lower"]], alone[["std_error", "lower"]])


def test_the_linearity_check_is_a_score_test_within_strata():
    frame = people().query("stratum != 107")
    knots = np.quantile(frame["x"], [0.05, 0.35, 0.65, 0.95])
    cubes = np.maximum(frame[["x"]].to_numpy() - knots, 0) ** 3
    beyond = (cubes[:, :3] - cubes[:, 3:]) / (knots[3] - knots[:3])
    line = sm.add_constant(frame["x"].to_numpy())
    bends = sm.OLS(beyond[:, :2] - beyond[:, 2:], line).fit().resid
    scores = pd.DataFrame(bends * sm.OLS(frame["score"].to_numpy(), line).fit().resid[:, None], frame.index)
    totals = scores.groupby([frame["stratum"], frame["psu"]]).sum()
    variance = sum(len(units) * units.cov().to_numpy() for _, units in totals.groupby("stratum"))
    statistic = totals.sum() @ np.linalg.solve(variance, totals.sum())
    [test] = analysed("score ~ x", frame, strata="stratum", cluster="psu")["diagnostics"][0]["linearity"]
    assert test["p_value"] == pytest.approx(stats.f.sf(statistic * 13 / (2 * 14), 2, 13))


@pytest.mark.parametrize(("levels", "tested"), [(15, True), (16, False)])
def test_a_term_is_tested_up_to_the_degrees_of_freedom(levels, tested):
    frame = people().assign(many=np.random.default_rng(0).integers(levels, size=480))
    result = sr.analyze("score ~ C(many)", frame, bootstrap=0, **DESIGN)
    assert (result.to_dict()["models"][0]["terms"][0]["p_value"] is not None) == tested
    assert ("no-survey-test" in {found["code"] for found in result.findings}) != tested


def test_what_one_unit_shows_has_no_error():
    frame = people().eval("special = (stratum == 103) & (psu == 1)")
    model = sr.fit("score ~ x + special", frame, **DESIGN)
    assert model.coefficients["std_error"].isna().tolist() == [False, False, True]
    mentions(finding(model, "nested-in-clusters"), "special")


def test_a_stratum_may_be_a_predictor_too():
    results = sr.analyze("score ~ stratum", DATA, bootstrap=0, **DESIGN).to_dict()
    assert [row["term"] for row in results["models"][0]["coefficients"]] == ["Intercept", "stratum"]
    assert "stratum" in [variable["name"] for variable in results["table1"]["variables"]]


def test_a_resample_draws_one_unit_fewer_than_each_stratum_has():
    frame = people()
    boot = sr.fit("score ~ x", frame, **DESIGN).bootstrap(30)
    for index in range(30):
        factors = pd.Series(boot.counts(index)).groupby([frame["stratum"], frame["psu"]])
        assert (factors.nunique() == 1).all()
        for _, units in factors.first().groupby("stratum"):
            if len(units) == 1:
                assert units.item() in (0, 2)
            else:
                picks = units * (len(units) - 1) / len(units)
                np.testing.assert_allclose(picks, picks.round())
                assert picks.sum() == pytest.approx(len(units) - 1)


def test_resamples_of_a_subpopulation_have_the_designs_variance():
    frame = people().query("town == 1")
    deviations = frame["score"] - np.average(frame["score"], weights=frame["weight"])
    draws = specified("score ~ 1", **TOWNS).sampling.draw(np.random.SFC64(1), 10_000, 0)
    means = draws @ (deviations * frame["weight"]) / frame["weight"].sum()
    assert means.std() == pytest.approx(FROM_R["towns"]["mean_error"], rel=0.025)
    np.testing.assert_allclose(draws.mean(axis=0), 1, atol=0.04)


def test_out_of_bag_weights_keep_each_stratums_share():
    sampling = specified("score ~ 1", **DESIGN).sampling
    draws = sampling.draw(np.random.SFC64(1), 10_000, 0)
    undrawn = sampling.undrawn(draws, np.ones(480))
    assert not (undrawn * draws).any()
    np.testing.assert_allclose(undrawn.mean(axis=0), 1, atol=0.05)


def test_folds_hold_whole_units():
    frame = people()
    held = pd.DataFrame(specified("ill ~ x", **DESIGN).splitter().split(5).T)
    assert (held.sum(axis=1) == 1).all()
    assert (held.groupby([frame["stratum"], frame["psu"]]).nunique() == 1).all(axis=None)


@pytest.mark.parametrize("column", ["stratum", "psu", "weight"])
def test_a_gap_in_the_design_is_an_error_unless_the_row_is_excluded(column, tmp_path):
    frame = people()
    frame.loc[[3, 40], column] = np.nan
    frame.to_csv(tmp_path / "gaps.csv", index=False)
    message = refusal(sr.fit, "score ~ x", tmp_path / "gaps.csv", **DESIGN)
    mentions(message, f"{column} is missing in 2 rows (row 5 and 42)", "exclude")
    excluded = sr.fit("score ~ x", frame, exclude=f"missing({column})", **DESIGN).coefficients
    deleted = sr.fit("score ~ x", frame.drop([3, 40]), **DESIGN).coefficients
    np.testing.assert_allclose(excluded["std_error"], deleted["std_error"])


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"weight_type": "frequency"}, 'weight_type = "sampling"'),
        ({"covariance": "hc1"}, "covariance does not apply"),
        ({"bootstrap_method": "bca"}, "bca is not offered"),
        ({"bootstrap_fraction": 0.5}, "bootstrap_fraction does not apply"),
        ({"cluster": "stratum"}, "no degrees of freedom"),
        ({"strata": "stratun"}, "stratum"),
    ],
)
def test_what_a_survey_cannot_take_is_refused(options, words):
    mentions(refusal(sr.fit, "score ~ x", DATA, **DESIGN | options), words)


def test_a_models_bootstrap_refuses_bca_too():
    mentions(refusal(sr.fit("score ~ x", DATA, **DESIGN).bootstrap, 20, bootstrap_method="bca"), "bca", "strata")


def test_few_degrees_of_freedom_are_a_note_and_then_a_warning():
    for rule, severity in (("stratum > 110", "note"), ("stratum > 104", "warning")):
        found = {row["code"]: row for row in sr.fit("score ~ x", DATA, exclude=rule, **DESIGN).findings}
        assert found["few-design-degrees"]["severity"] == severity
        assert ("lonely-unit" in found) == (severity == "note")
        assert "few-clusters" not in found


def test_the_report_says_what_ran(tmp_path):
    result = sr.analyze("ill ~ x + group", DATA, exposure="group", bootstrap=50, **TOWNS)
    text = markdown(result, tmp_path)
    mentions(
        text,
        "design-based standard errors (19 primary sampling units in 9 strata)",
        "10 degrees of freedom",
        "adjusted Wald F",
        "Rao and Wu",
        "a subpopulation analysis",
        "24 primary sampling units in 10 strata",
        "centred on the grand mean",
        "allowing for the survey's design",
    )
    assert "robust to clustering" not in text
    mentions(finding(result, "lonely-unit"), "one stratum", "keep_levels = true")
    mentions(finding(sr.fit("ill ~ x", DATA, **TOWNS, keep_levels=True), "lonely-unit"), "107")


def test_a_survey_goes_from_init_to_verify_and_predict(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(DATA, "people.csv")
    flags = [word for name, value in TOWNS.items() for word in (f"--{name.replace('_', '-')}", value)]
    command("init", "people.csv", "ill ~ x", "--bootstrap", "40", *flags)
    command("run")
    command("verify", "report")
    pd.DataFrame({"x": [1]}).to_csv("new.csv", index=False)
    command("predict", "report", "new.csv", "-o", "predicted.csv")
    assert list(pd.read_csv("predicted.csv").loc[0, ["lower", "upper"]]) == pytest.approx(FROM_R["towns"]["predicted"])
