"""Expected values are from R's ordinal::clm, MASS::polr with sandwich, and survey::svyolr. The data are MASS's."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats
from statsmodels.miscmodels.ordinal_model import OrderedModel
from support import REFERENCE, TEXTBOOK, analysed, finding, mentions, refusal

import statreport as sr

HOUSING = REFERENCE / "housing.csv"
FORMULA = "Sat ~ Infl + Type + Cont"
ORDER = ["Low", "Medium", "High"]
FAMILY = {"family": "ordinal"}
ORDERED = FAMILY | {"levels": {"Sat": ORDER, "Infl": ORDER}}
COUNTED = ORDERED | {"weights": "Freq", "weight_type": "frequency"}
SLOPES = [0.56639373791, 1.28881911037, 0.20616363135, -0.51866465693, 0.57235000204, -0.36028400457]
ERRORS = [0.104652781364, 0.127156144568, 0.138036348912, 0.133426971058, 0.119238008597, 0.095535795002]


def column(rows, name):
    return [row[name] for row in rows]


def tenants():
    housing = pd.read_csv(HOUSING)
    frame = housing.loc[housing.index.repeat(housing["Freq"])].reset_index(drop=True)
    return frame.assign(block=(frame.index + 1) % 40)


def graded(rows=90):
    random = np.random.default_rng(1)
    frame = pd.DataFrame({"x": random.normal(size=rows), "arm": np.resize(["a", "b", "c"], rows)})
    return frame.assign(y=np.digitize(frame["x"] + random.logistic(size=rows), [-1, 0, 1]) + 1)


def peer_fit(frame, columns):
    return OrderedModel(frame["y"], columns.astype(float), distr="logit").fit(method="newton", disp=0)


@pytest.fixture(scope="module")
def housing():
    return analysed(FORMULA, HOUSING, exposure="Cont", **COUNTED)


def test_it_matches_clm(housing):
    assert column(housing["coefficients"], "estimate") == pytest.approx(SLOPES)
    assert column(housing["coefficients"], "std_error") == pytest.approx(ERRORS)
    assert column(housing["thresholds"], "estimate") == pytest.approx([-0.28406914072, 0.90277425674])
    assert column(housing["thresholds"], "std_error") == pytest.approx([0.099918693354, 0.102284988091])
    assert housing["coefficients"][-1]["crude_estimate"] == pytest.approx(-0.16507050558)
    assert housing["metrics"]["log_likelihood"]["estimate"] == pytest.approx(-1739.5746495)
    assert housing["metrics"]["concordance"]["estimate"] == pytest.approx(0.64954882171)
    assert housing["crosscheck"]["status"] == "agreed"


def test_standardised_probabilities_average_the_predictions_of_clm(housing):
    risks = {(row["level"], row["outcome"]): row["risk"] for row in housing["risks"] if row["term"] == "Cont"}
    assert [risks["High", name] for name in ORDER] == pytest.approx([0.30625031765, 0.26212677239, 0.43162290996])
    assert [risks["Low", name] for name in ORDER] == pytest.approx([0.38129022518, 0.26587007340, 0.35283970142])


def test_profile_intervals_and_tests_are_the_likelihood_ratio_ones():
    model = analysed(FORMULA, HOUSING, interval="profile", **COUNTED)
    row = model["coefficients"][1]
    assert (row["lower"], row["upper"]) == pytest.approx((1.040969941778, 1.53958145962), abs=1e-5)
    assert column(model["terms"], "p_value")[1:] == pytest.approx([4.3907e-12, 0.00015535], rel=1e-4, abs=0)


def test_robust_errors_match_sandwich():
    errors = sr.fit(FORMULA, HOUSING, covariance="hc0", **COUNTED).coefficients["std_error"]
    expected = [0.103596918213, 0.128601888604, 0.134335081859, 0.132628075914, 0.120865496124, 0.096256105854]
    np.testing.assert_allclose(errors, expected, rtol=1e-5)


def test_cluster_errors_match_sandwich():
    errors = sr.fit(FORMULA, tenants(), cluster="block", **TEXTBOOK | ORDERED).coefficients["std_error"]
    expected = [0.034005343318, 0.057825547173, 0.083287949689, 0.118527668733, 0.041157003738, 0.079916323721]
    np.testing.assert_allclose(errors, expected, rtol=1e-5)


def test_sampling_weights_match_svyolr():
    table = sr.fit(FORMULA, HOUSING, **TEXTBOOK | COUNTED | {"weight_type": "sampling"}).coefficients
    expected = [0.64234699864, 0.68007044984, 0.66621015014, 0.72498026964, 0.70680700390, 0.54803899484]
    # Without a design, the errors are HC0's, which lack its factor of n / (n - 1).
    np.testing.assert_allclose(table["std_error"] * np.sqrt(72 / 71), expected, rtol=1e-5)


def test_a_contrast_through_an_interaction_matches_clm():
    model = sr.fit("Sat ~ Infl * Cont", HOUSING, **COUNTED)
    found = model.contrast({"Infl": "High", "Cont": "Low"}, {"Infl": "High", "Cont": "High"})
    assert found["ratio"].item() == pytest.approx(np.exp(-0.17630080016 - 0.16103398100))


def test_predictions_and_their_limits_match_clm():
    row = sr.fit(FORMULA, HOUSING, **COUNTED).predict(pd.read_csv(HOUSING).drop(columns="Sat")).iloc[0]
    assert [row[f"p_{name}"] for name in ORDER] == pytest.approx([0.37844935461, 0.28767510942, 0.33387553597])
    assert [row[f"lower_{name}"] for name in ORDER] == pytest.approx([0.32282240169, 0.26522284192, 0.28158182442])


def test_the_test_of_proportional_odds_is_that_of_separate_logits():
    """Brant's Wald statistic, from a logit for each split and the covariance between them."""
    frame = tenants()
    columns = sm.add_constant(pd.get_dummies(frame[["Infl", "Type", "Cont"]], drop_first=True)).to_numpy(float)
    low, high = (sm.Logit(frame["Sat"].isin(ORDER[cut:]), columns).fit(disp=0) for cut in (1, 2))
    shared = (columns.T * high.predict() * (1 - low.predict())) @ columns
    between = low.cov_params().to_numpy() @ shared @ high.cov_params().to_numpy()
    covariance = (np.asarray(low.cov_params() + high.cov_params()) - between - between.T)[1:, 1:]
    gap = np.asarray(low.params - high.params)[1:]
    expected = stats.chi2.sf(gap @ np.linalg.solve(covariance, gap), 6)
    assert analysed(FORMULA, HOUSING, **COUNTED)["proportional_p"] == pytest.approx(expected, abs=0.04)


def test_a_predictor_of_spread_is_warned_of():
    frame = pd.DataFrame({"y": [1, 2, 3] * 2, "arm": list("aaabbb"), "n": [20, 110, 20, 60, 30, 60]})
    result = sr.analyze("y ~ arm", frame, weights="n", weight_type="frequency", bootstrap=0, **FAMILY)
    mentions(finding(result, "non-proportional-odds"), "arm", "multinomial")


@pytest.mark.parametrize("end", [1, 4])
def test_a_level_wholly_in_an_end_class_is_named_and_the_rest_stands(end):
    frame = graded()
    frame.loc[frame["arm"] == "c", "y"] = end
    model = sr.fit("y ~ x + arm", frame, **FAMILY)
    mentions(finding(model, "separation"), f"no outcomes but “{end}”", "whose arm was c")
    assert model.coefficients["status"].tolist() == ["estimated", "estimated", "separated"]
    rest = frame[frame["arm"] != "c"]
    peer = peer_fit(rest, rest[["x"]].assign(b=rest["arm"] == "b"))
    np.testing.assert_allclose(model.coefficients["estimate"][:2], peer.params[:2], rtol=1e-5)
    np.testing.assert_allclose(model.coefficients["std_error"][:2], peer.bse[:2], rtol=1e-4)


def test_a_level_wholly_in_a_middle_class_has_a_finite_estimate():
    frame = graded()
    frame.loc[frame["arm"] == "c", "y"] = 2
    peer = peer_fit(frame, pd.get_dummies(frame[["x", "arm"]], drop_first=True))
    np.testing.assert_allclose(sr.fit("y ~ x + arm", frame, **FAMILY).coefficients["estimate"], peer.params[:3], 1e-5)


def test_a_predictor_that_sorts_the_classes_is_named():
    frame = graded().assign(y=lambda frame: np.digitize(frame["x"], [-0.5, 0.5]))
    result = sr.analyze("y ~ x", frame, bootstrap=0, **FAMILY)
    mentions(finding(result, "separation"), "show complete separation", "the values of x", "ridge")
    assert column(result.to_dict()["models"][0]["thresholds"], "estimate") == [None, None]


def test_resamples_without_a_class_or_without_overlap_are_what_their_rows_give():
    frame = graded(40).assign(rare=[1] * 3 + [0] * 37)
    frame["y"] = [4, 4, 2, *np.resize([1, 2, 4], 36), 3]
    boot = sr.fit("y ~ x + rare", frame, **FAMILY).bootstrap(40)
    seen = set()
    for index, draw in enumerate(boot.draws):
        counts = boot.counts(index)
        if counts[:2].any() and not counts[2]:
            seen.add("separated")
            assert draw[1] == np.inf
        elif counts[2] and not counts[-1]:
            seen.add("a class fewer")
            rows = frame.loc[frame.index.repeat(counts)]
            np.testing.assert_allclose(draw, peer_fit(rows, rows[["x", "rare"]]).params[:2], atol=1e-3)
    assert len(seen) == 2


def test_a_rare_class_does_not_make_a_large_study_small():
    frame = graded(120).assign(y=lambda frame: 2 * frame["y"])
    frame.loc[0, "y"] = 5
    result = sr.analyze("y ~ x + arm", frame, bootstrap=40, **FAMILY)
    assert not {"few-events", "sparse-cell", "bootstrap-missing"} & {found["code"] for found in result.findings}


def test_a_study_that_is_nearly_all_in_one_class_is_small():
    frame = graded(120).assign(y=np.repeat([1, 2, 3], [108, 7, 5]))
    result = sr.analyze("y ~ x + rcs(z, 3)", frame.assign(z=np.arange(120) % 7), bootstrap=0, **FAMILY)
    mentions(finding(result, "few-events"), "12 observations on its smaller side for 3 parameters, or 4 each")


@pytest.mark.parametrize(
    ("formula", "options", "words"),
    [
        (FORMULA, FAMILY, ["order of Sat", "levels"]),
        ("Cont ~ Type", FAMILY, ["three classes", "logit"]),
        (FORMULA, FAMILY | {"levels": {"Sat": ["Low", "High"]}}, ["Medium"]),
        (FORMULA, ORDERED | {"baseline": "Low"}, ["no baseline", "levels"]),
        (FORMULA, ORDERED | {"penalty": "firth"}, ["irth"]),
        (FORMULA, ORDERED | {"covariance": "hc3"}, ["hc3", "hc1"]),
        ("Sat ~ Infl + strata(Type)", ORDERED, ["strata"]),
        ("Sat ~ Infl + offset(log(Freq))", ORDERED, ["offset"]),
    ],
)
def test_what_it_cannot_fit_is_refused_with_a_remedy(formula, options, words):
    mentions(refusal(sr.fit, formula, HOUSING, **options), *words)
