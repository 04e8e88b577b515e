"""Expected values are from R's survival::clogit, or are worked by hand. The data are R's infert."""

import tomllib
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats
from support import REFERENCE, TEXTBOOK, analysed, finding, mentions, refusal

import statreport as sr
from statreport.core.matched_sets import MatchedSets

INFERT = REFERENCE / "infert.csv"
FORMULA = "case ~ spontaneous + induced + strata(stratum)"
SLOPES = [1.9858755167, 1.4090116319]


def infert():
    frame = pd.read_csv(INFERT)
    return frame.assign(weight=1 + frame["stratum"] % 4, site=frame["stratum"] % 25, row=frame.index + 1)


def column(rows, name):
    return [row[name] for row in rows]


def pairs(case_only, control_only, both=4, neither=5):
    """By who in each pair was exposed."""
    exposed = np.repeat([[1, 0], [0, 1], [1, 1], [0, 0]], [case_only, control_only, both, neither], axis=0).ravel()
    places = np.arange(len(exposed))
    return pd.DataFrame({"case": 1 - places % 2, "x": exposed, "pair": places // 2})


def test_strata_imply_it_and_it_matches_clogit():
    model = analysed(FORMULA, INFERT)
    assert model["family"] == "conditional-logit"
    assert column(model["coefficients"], "estimate") == pytest.approx(SLOPES)
    assert column(model["coefficients"], "std_error") == pytest.approx([0.35244353981, 0.36071243625])
    assert model["coefficients"][0]["crude_estimate"] == pytest.approx(1.1768320569)
    metrics = {"log_likelihood": -64.202236924, "concordance": 0.77575757576, "r2_mcfadden": 0.29276610272}
    assert {name: model["metrics"][name]["estimate"] for name in metrics} == pytest.approx(metrics)
    assert not model["risks"]
    assert model["crosscheck"]["status"] == "agreed"


def test_sets_of_several_cases_have_the_exact_likelihood():
    model = analysed("case ~ spontaneous + induced + strata(education, parity)", INFERT)
    assert column(model["coefficients"], "estimate") == pytest.approx([2.0966855345, 1.3973892075])
    assert column(model["coefficients"], "std_error") == pytest.approx([0.32150425237, 0.32038623504])
    assert model["metrics"]["log_likelihood"]["estimate"] == pytest.approx(-109.5655925)
    assert model["crosscheck"]["status"] == "agreed"


@pytest.mark.parametrize("spread", [1, 400])
@pytest.mark.parametrize("cases", [1, 3, 6])
def test_a_set_s_loss_is_that_of_listing_every_subset(cases, spread):
    eta = np.random.default_rng(cases).normal(0, spread, 8)
    sets = MatchedSets.of(np.zeros(8), np.arange(8) < cases, np.ones(8))
    expected = special.logsumexp([sum(subset) for subset in combinations(eta, cases)]) - eta[:cases].sum()
    assert sets.condition(eta[None]).losses.item() == pytest.approx(expected)


def test_one_large_set_of_counts_is_fisher_s_conditional_estimate():
    frame = pd.DataFrame({"case": [1, 1, 0, 0], "x": [1, 0, 1, 0], "n": [150, 250, 120, 480], "set": 1})
    model = sr.fit("case ~ x + strata(set)", frame, weights="n", weight_type="frequency")
    assert model.ratios()["ratio"].item() == pytest.approx(
        stats.contingency.odds_ratio([[150, 250], [120, 480]]).statistic
    )


def test_pairs_give_the_ratio_of_the_discordant_ones():
    row = sr.fit("case ~ x + strata(pair)", pairs(15, 6)).coefficients.iloc[0]
    assert (row["estimate"], row["std_error"]) == pytest.approx((np.log(15 / 6), np.sqrt(1 / 15 + 1 / 6)))


def test_profile_limits_match_r():
    row = sr.fit(FORMULA, INFERT, interval="profile").coefficients.iloc[0]
    assert (row["lower"], row["upper"]) == pytest.approx((1.3527702848, 2.7473287180), abs=1e-5)


@pytest.mark.parametrize(
    ("options", "units", "expected"),
    [
        ({"covariance": "hc0"}, 83, [0.40197146119, 0.38461505476]),
        ({"cluster": "site"}, 25, [0.38356698397, 0.33671752207]),
        ({"weights": "weight", "weight_type": "sampling"}, 83, [0.50892233608, 0.44998289966]),
    ],
)
def test_robust_errors_are_r_s_with_the_factor_for_few_clusters(options, units, expected):
    model = analysed(FORMULA, infert(), **TEXTBOOK | options)
    factor = np.sqrt(units / (units - 1))
    assert column(model["coefficients"], "std_error") == pytest.approx(factor * np.array(expected))
    assert model["crosscheck"]["status"] == "agreed"


def test_a_matching_variable_has_no_effect_of_its_own_but_can_modify_one():
    model = sr.fit("case ~ spontaneous * age + induced + strata(stratum)", INFERT)
    mentions(finding(model, "constant-within-sets"), "age")
    table = model.coefficients.set_index("term")
    assert np.isnan(table["estimate"]["age"])
    assert table["estimate"]["spontaneous:age"] == pytest.approx(0.05696510511)
    found = model.contrast({"spontaneous": 1, "age": 30}, {"spontaneous": 0, "age": 30})
    assert found["estimate"].item() == pytest.approx(0.23126074117 + 30 * 0.05696510511)


def test_columns_that_differ_by_a_matching_variable_are_collinear_within_sets():
    frame = infert().assign(older=lambda frame: frame["age"] + frame["induced"])
    mentions(
        finding(sr.fit(f"{FORMULA} + older", frame), "collinear"),
        "older",
        "Within each informative matched set",
        "induced",
    )


def test_a_spline_matches_r():
    frame = infert().assign(z=lambda frame: frame["row"] * 37 % 101)
    model = analysed("case ~ spontaneous + rcs(z, [10, 50, 90]) + strata(stratum)", frame)
    assert model["metrics"]["log_likelihood"]["estimate"] == pytest.approx(-73.535691965)


def test_predictions_are_odds_against_the_average_member_and_need_no_set():
    frame = infert()
    new = pd.DataFrame({"spontaneous": [0, 2], "induced": [1, 0]})
    found = sr.fit(FORMULA, frame, design="case-control").predict(new)
    np.testing.assert_allclose(found["relative_odds"], np.exp((new - frame[list(new)].mean()) @ SLOPES), rtol=1e-6)


def test_sets_without_a_case_or_a_control_are_counted_and_change_nothing():
    extra = pd.DataFrame({"case": [0, 0, 1], "spontaneous": [0, 2, 1], "induced": [1, 0, 2], "stratum": [90, 90, 91]})
    result = sr.analyze(FORMULA, pd.concat([infert(), extra], ignore_index=True), bootstrap=0)
    mentions(finding(result, "uninformative-sets"), "85 matched sets", "1 had no case and 1 had no control")
    model = result.to_dict()["models"][0]
    assert (model["outcomes"][0]["sets"], model["outcomes"][0]["uninformative_sets"]) == (85, 2)
    assert column(model["coefficients"], "estimate") == pytest.approx(SLOPES)


def test_an_exposure_that_no_control_alone_has_is_named_and_the_rest_stands():
    others = pairs(15, 6).assign(z=lambda frame: frame["x"], x=0, pair=lambda frame: frame["pair"] + 100)
    model = sr.fit("case ~ x + z + strata(pair)", pd.concat([pairs(7, 0).assign(z=0), others], ignore_index=True))
    mentions(finding(model, "separation"), "the values of x", "14 of 92 observations", "ridge")
    assert model.coefficients["status"].tolist() == ["separated", "estimated"]
    assert model.coefficients["estimate"][1] == pytest.approx(np.log(15 / 6))


def test_resamples_are_of_whole_sets_and_may_be_infinite():
    boot = sr.fit("case ~ x + strata(pair)", pairs(10, 2)).bootstrap(60)
    counts = np.array([boot.counts(index) for index in range(60)])
    assert (counts[:, ::2] == counts[:, 1::2]).all()
    with np.errstate(divide="ignore"):
        expected = np.log(counts[:, :20].sum(axis=1) / counts[:, 20:24].sum(axis=1))
    assert np.isinf(expected).any()
    np.testing.assert_allclose(boot.draws[:, 0], expected, atol=1e-3)


def test_frequency_weights_that_look_like_counts_of_sets_are_warned_of():
    model = sr.fit(FORMULA, infert(), weights="weight", weight_type="frequency")
    mentions(finding(model, "weights-within-sets"), "weight", "own rows")


@pytest.mark.parametrize(
    ("formula", "options", "words"),
    [
        ("case ~ induced", {"family": "conditional-logit"}, ["strata(set)"]),
        ("case ~ induced + strata(row)", {}, ["248 matched sets", "both a case and a control"]),
        ("education ~ induced + strata(stratum)", {"family": "conditional-logit"}, ["education", "two"]),
        (FORMULA, {"cluster": "induced"}, ["spans several clusters", "row"]),
        (FORMULA, {"weights": "row", "weight_type": "sampling"}, ["same weight", "row"]),
        ("case + I(age > 30) ~ induced + strata(stratum)", {}, ["Several outcomes", "of its own"]),
        (FORMULA, {"penalty": "firth"}, ["irth"]),
        (FORMULA, {"covariance": "hc3"}, ["hc3", "hc1"]),
        (FORMULA, {"family": "logit"}, ["strata", "conditional-logit"]),
        (f"{FORMULA} + age", {"penalty": "ridge", "alpha": 1}, ["age", "remove it"]),
    ],
)
def test_what_it_cannot_fit_is_refused_with_a_remedy(formula, options, words):
    mentions(refusal(sr.fit, formula, infert(), **options), *words)


def test_models_are_ranked_only_on_the_same_sets():
    def compared(sets):
        models = [{"formula": FORMULA}, {"formula": f"case ~ induced + strata({sets})"}]
        frame = infert().assign(
            renamed=lambda frame: 100 - frame["stratum"], merged=lambda frame: frame["stratum"] // 2
        )
        return sr.analyze(FORMULA, frame, models=models, folds=3, bootstrap=0)

    assert len(compared("renamed").to_dict()["comparison"]) == 2
    mentions(finding(compared("merged"), "not-compared"), "strata()")


def test_sets_too_large_to_condition_on_are_refused():
    frame = pd.DataFrame({"case": [1, 1, 0, 0], "x": [1, 0, 1, 0], "n": [2000, 3000, 1000, 4000], "set": 1})
    message = refusal(sr.fit, "case ~ x + strata(set)", frame, weights="n", weight_type="frequency")
    mentions(message, "5,000 cases among 10,000", "ordinary logit")


@pytest.mark.parametrize(("shift", "matched"), [(0, True), (40, False)])
def test_init_guesses_matched_sets_only_where_each_has_its_case(shift, matched, command, tmp_path):
    frame = pd.read_csv(INFERT).drop(columns="pooled")
    frame["stratum"] = np.roll(frame["stratum"].sort_values(), shift) if shift else frame["stratum"]
    frame.to_csv(tmp_path / "data.csv", index=False)
    command("init", str(tmp_path / "data.csv"))
    formula = tomllib.loads((tmp_path / "study.toml").read_text())["formula"]
    assert (formula == "case ~ induced + spontaneous + strata(stratum)") is matched
    assert ("strata(" in formula) is matched
