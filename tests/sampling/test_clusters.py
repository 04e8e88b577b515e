"""Inference under `cluster`. The R reference values cover the linear and logit errors and score tests."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import special, stats
from support import analysed, finding, markdown, mentions, survey

import statreport as sr


def panel(sites=12, rows=15):
    random = np.random.default_rng(3)
    site = np.arange(sites * rows) // rows
    x = random.normal(size=len(site)) + random.normal(size=sites)[site] / 2
    y = x + random.normal(size=len(site)) + random.normal(size=sites)[site] / 3
    frame = pd.DataFrame({"site": [f"s{number:02}" for number in site], "x": x, "y": y, "ill": (y > 0) * 1})
    return frame.assign(number=site, late=np.arange(len(site)) % 2)


def hotelling(scores, groups):
    sums = pd.DataFrame(scores).groupby(np.asarray(groups)).sum().to_numpy()
    (count, width), mean = sums.shape, sums.mean(axis=0)
    statistic = count * mean @ np.linalg.solve(np.cov(sums.T), mean)
    return stats.f.sf(statistic * (count - width) / (width * (count - 1)), width, count - width)


def row(rows, term):
    return next(found for found in rows if found["term"] == term)


def codes(result):
    return {found["code"] for found in result.findings}


def test_a_multinomial_term_gets_the_score_test():
    frame = survey()
    x, y = sm.add_constant(frame[["x", "age"]].to_numpy()), pd.factorize(frame["mode"], sort=True)[0]
    null = np.pad(sm.MNLogit(y, x[:, :2]).fit(disp=False).params, ((0, 1), (0, 0))).ravel("F")
    whole, tested = sm.MNLogit(y, x), np.arange(len(null)) % 3 == 2
    scores, hessian = whole.score_obs(null), whole.hessian(null)
    adjustment = np.linalg.solve(hessian[~tested][:, ~tested], hessian[~tested][:, tested])
    expected = hotelling(scores[:, tested] - scores[:, ~tested] @ adjustment, frame["site"])
    assert row(analysed("mode ~ x + age", frame, cluster="site")["terms"], "age")["p_value"] == pytest.approx(expected)


def test_the_linearity_check_is_the_score_test_of_a_spline():
    frame = panel()
    knots = np.quantile(frame["x"], [0.05, 0.35, 0.65, 0.95])
    cubes = np.maximum(frame[["x"]].to_numpy() - knots, 0) ** 3
    slopes = (cubes[:, :3] - cubes[:, 3:]) / (knots[3] - knots[:3])
    line = sm.add_constant(frame["x"].to_numpy())
    bends = [sm.OLS(slopes[:, k] - slopes[:, 2], line).fit().resid for k in range(2)]
    expected = hotelling((bends * sm.OLS(frame["y"].to_numpy(), line).fit().resid).T, frame["site"])
    found = analysed("y ~ x", frame, cluster="site")["diagnostics"][0]["linearity"][0]
    assert found["p_value"] == pytest.approx(expected)


def test_fiellers_limits_and_predictions_use_t():
    frame = panel(8)
    peer = sm.Logit(frame["ill"], sm.add_constant(frame["x"])).fit(
        disp=False, cov_type="cluster", cov_kwds={"groups": frame["number"], "use_correction": False}
    )
    beta, covariance = peer.params.to_numpy(), peer.cov_params().to_numpy() * 8 / 7

    def margin(x):
        return stats.t.ppf(0.975, 7) * np.sqrt([1, x] @ covariance @ [1, x])

    curve = analysed("ill ~ x", frame, cluster="site", covariance="model")["curves"][0]
    for limit in (curve["location_lower"], curve["location_upper"]):
        assert abs(beta @ [1, limit]) == pytest.approx(margin(limit))
    predicted = sr.fit("ill ~ x", frame, cluster="site", covariance="model").predict(pd.DataFrame({"x": [1.0]}))
    assert predicted["upper"][0] == pytest.approx(special.expit(beta.sum() + margin(1)))


def test_the_bootstrap_is_widened_as_the_errors_are():
    model = sr.fit("y ~ x", panel(8), cluster="site", covariance="model")
    boot, centre = model.bootstrap(200), model.coefficients["estimate"].to_numpy()
    factor = np.sqrt(8 / 7) * 2.364624 / 1.959964
    expected = centre + factor * (np.quantile(boot.draws, 0.975, axis=0) - centre)
    assert boot.intervals["upper"].to_numpy() == pytest.approx(expected, abs=1e-6)


def test_there_is_no_test_without_more_clusters_than_coefficients():
    frame = panel(4).assign(g=list("abcde") * 12)
    result = sr.analyze("y ~ g", frame, cluster="site", bootstrap=0)
    assert row(result.to_dict()["models"][0]["terms"], "g")["p_value"] is None
    mentions(finding(result, "no-cluster-test"), "no overall test of g", "4 clusters of site")


@pytest.mark.slow
@pytest.mark.parametrize("outcome", ["y", "ill"])
def test_dummies_for_the_clusters_keep_only_their_estimates(outcome, tmp_path):
    frame, formula = panel(), f"{outcome} ~ x + site"
    result = sr.analyze(formula, frame, cluster="site", bootstrap=50, covariance="model")
    model = result.to_dict()["models"][0]
    peer = (sm.OLS if outcome == "y" else sm.Logit).from_formula(formula, frame).fit(disp=False)
    dummy = row(model["coefficients"], "site")
    assert dummy["estimate"] == pytest.approx(peer.params["site[T.s01]"])
    for key in ("std_error", "lower", "upper", "p_value", "bootstrap_lower", "bootstrap_upper"):
        assert dummy[key] is None
        assert row(model["coefficients"], "x")[key] is not None
    assert row(model["terms"], "site")["p_value"] is None
    mentions(finding(result, "nested-in-clusters"), "Coefficients of site", "no standard error")
    assert not codes(result) & {"bootstrap-missing", "term-in-few-clusters"}
    mentions(markdown(result, tmp_path), "cluster score tests", "widened by 17%")


def test_one_treated_cluster_gives_no_interval_anywhere():
    frame = panel().eval("treated = (number == 0) * late")
    for bootstrap in (0, 50):
        model = analysed("ill ~ treated + late", frame, cluster="site", exposure="treated", bootstrap=bootstrap)
        assert row(model["effects"][1:], "treated")["p_value"] is None
        assert model["marginal"][0]["risk_difference"] is not None
        assert model["marginal"][0]["risk_difference_lower"] is None
    fitted = sr.fit("y ~ treated + late", frame, cluster="site")
    predicted = fitted.predict(pd.DataFrame({"treated": [0, 1], "late": 1}))
    assert predicted["mean"].notna().all()
    assert predicted["lower"].isna().tolist() == [False, True]


@pytest.mark.parametrize(
    ("formula", "term"),
    [
        ("y ~ x + few", "few"),
        ("y ~ x + arm", "arm"),
        ("y ~ changing + site", "changing"),
        ("y ~ x + late + half", None),
    ],
)
def test_a_term_in_few_clusters_is_named(formula, term):
    frame = panel(24, 6)
    number = frame["number"]
    frame["few"], frame["half"] = (number < 3) * 1, number % 2
    frame["arm"] = np.where(number < 3, "a", np.where(number % 2, "b", "c"))
    frame["changing"] = np.where(number < 3, frame["late"], number % 2)
    result = sr.analyze(formula, frame, cluster="site", bootstrap=0, covariance="model")
    if term:
        mentions(finding(result, "term-in-few-clusters"), f"{term} (3 clusters)", "24 clusters of site")
    else:
        assert not codes(result) & {"term-in-few-clusters", "nested-in-clusters", "no-cluster-test"}
