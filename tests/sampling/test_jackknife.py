"""The default standard errors, against refits, statsmodels and dense algebra."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats
from support import estimates_of

import statreport as sr


def rows(seed=1, count=120, clusters=14):
    random = np.random.default_rng(seed)
    site = np.sort(np.minimum(random.geometric(2.5 / clusters, count), clusters))
    frame = pd.DataFrame({"site": site, "x": random.normal(size=count), "g": (random.random(count) < 0.2) * 1.0})
    shared = random.normal(size=clusters + 1)[site]
    frame["y"] = frame.x + shared + random.normal(size=count) * (1 + 2 * frame.g)
    frame["count"] = random.negative_binomial(2, 2 / (2 + np.exp(1 + 0.3 * frame.x)))
    frame["ill"] = (random.random(count) < stats.logistic.cdf(frame.x)) * 1
    frame["grade"] = np.digitize(frame.y, [-1, 0.5, 2])
    frame["time"] = random.exponential(np.exp(-frame.x / 2))
    frame["w"] = random.integers(1, 4, count)
    return frame


def table(formula, frame, **options):
    return sr.fit(formula, frame, **options).coefficients.set_index("term")


def design(frame, *names):
    return np.column_stack([np.ones(len(frame)), *(frame[name] for name in names)])


def satterthwaite(x, units, contrast):
    """From the quadratic form itself: the units' sums of a' e, with residuals e = (I - hat) errors."""
    inverse = np.linalg.inv(x.T @ x)
    loads = np.array([(x @ inverse @ contrast) * (units == unit) for unit in np.unique(units)])
    form = loads @ (np.eye(len(x)) - x @ inverse @ x.T) @ loads.T
    return np.trace(form) ** 2 / (form**2).sum()


def fit_of(formula, frame, **options):
    return estimates_of(formula, frame, **options)[0]


def test_a_linear_model_has_hc3_errors_with_degrees_of_their_own():
    frame = rows()
    found = table("y ~ x + g", frame)
    errors = smf.ols("y ~ x + g", frame).fit(cov_type="HC3").bse.to_numpy()
    degrees = np.array([satterthwaite(design(frame, "x", "g"), np.arange(len(frame)), axis) for axis in np.eye(3)])
    assert degrees[2] < 70
    np.testing.assert_allclose(found.std_error, errors, rtol=1e-9)
    np.testing.assert_allclose(found.upper - found.estimate, stats.t.ppf(0.975, degrees) * errors, rtol=1e-8)
    np.testing.assert_allclose(found.p_value, 2 * stats.t.sf(abs(found.estimate) / errors, degrees), rtol=1e-6)


def test_model_gives_the_textbook_errors():
    frame = rows()
    limits = smf.ols("y ~ x + g", frame).fit().conf_int()
    np.testing.assert_allclose(table("y ~ x + g", frame, covariance="model")[["lower", "upper"]], limits, rtol=1e-9)


@pytest.mark.parametrize(("count", "clusters"), [(120, 14), (900, 400)])
def test_clustered_errors_are_those_of_leaving_each_cluster_out(count, clusters):
    frame = rows(2, count, clusters)
    x = design(frame, "x", "g")
    whole = np.linalg.lstsq(x, frame.y)[0]
    sites = frame.site.unique()
    moves = np.array([np.linalg.lstsq(x[frame.site != site], frame.y[frame.site != site])[0] - whole for site in sites])
    errors = np.sqrt((moves**2).sum(axis=0) * (len(sites) - 1) / len(sites))
    degrees = np.array([satterthwaite(x, frame.site.to_numpy(), axis) for axis in np.eye(3)])
    found = table("y ~ x + g", frame, cluster="site")
    np.testing.assert_allclose(found.std_error, errors, rtol=1e-8)
    np.testing.assert_allclose(found.upper - found.estimate, stats.t.ppf(0.975, degrees) * errors, rtol=1e-4)


def test_poisson_counts_have_hc3_errors():
    frame = rows()
    peer = smf.poisson("count ~ x + g", frame).fit(disp=0, tol=1e-12)
    x, mean = design(frame, "x", "g"), peer.predict()
    inverse = np.linalg.inv(x.T * mean @ x)
    scores = x.T * ((frame["count"] - mean) / (1 - mean * (x @ inverse * x).sum(axis=1))).to_numpy()
    expected = np.sqrt(np.diag(inverse @ scores @ scores.T @ inverse))
    np.testing.assert_allclose(table("count ~ x + g", frame, family="poisson").std_error, expected, rtol=1e-6)


def test_rows_of_trials_are_the_units():
    random = np.random.default_rng(3)
    frame = pd.DataFrame({"x": random.normal(size=40), "n": random.integers(20, 60, 40)})
    frame["dead"] = random.binomial(frame.n, stats.logistic.cdf(frame.x + random.normal(size=40)))
    frame["alive"] = frame.n - frame.dead
    found = table("cbind(dead, alive) ~ x", frame)
    x = design(frame, "x")
    chances = stats.logistic.cdf(x @ found.estimate.to_numpy())
    variances = frame.n.to_numpy() * chances * (1 - chances)
    inverse = np.linalg.inv(x.T * variances @ x)
    scores = x.T * ((frame.dead - frame.n * chances) / (1 - variances * (x @ inverse * x).sum(axis=1))).to_numpy()
    np.testing.assert_allclose(found.std_error, np.sqrt(np.diag(inverse @ scores @ scores.T @ inverse)), rtol=1e-6)
    assert sr.analyze("cbind(dead, alive) ~ x", frame, bootstrap=50).to_dict()["models"][0]["bootstrap"]["units"] == 40


@pytest.mark.parametrize("counts", [[31, 52, 95, 70, 160, 151], [30, 42, 59, 82, 115, 160]])
def test_a_small_table_of_counts_has_the_models_errors_scaled_up_and_never_down(counts):
    frame = pd.DataFrame({"cases": counts, "dose": range(6)})
    peer = smf.poisson("cases ~ dose", frame).fit(disp=0, tol=1e-12)
    dispersion = ((frame.cases - peer.predict()) ** 2 / peer.predict()).sum() / 4
    found = table("cases ~ dose", frame, family="poisson")
    np.testing.assert_allclose(found.std_error, peer.bse * np.sqrt(max(dispersion, 1)), rtol=1e-6)


def test_crude_estimates_of_a_small_table_share_the_models_dispersion():
    frame = pd.DataFrame(
        {"cases": [12, 30, 95, 250, 31, 44, 210, 400], "age": [0, 1, 2, 3] * 2, "smokes": [0] * 4 + [1] * 4}
    )
    peer = smf.poisson("cases ~ smokes + age", frame).fit(disp=0, tol=1e-12)
    dispersion = ((frame.cases - peer.predict()) ** 2 / peer.predict()).sum() / 5
    model = sr.analyze("cases ~ smokes + age", frame, family="poisson").to_dict()["models"][0]
    assert model["bootstrap"] is None
    [crude] = [row["crude"] for row in model["effects"] if row["term"] == "smokes" and row["status"] != "reference"]
    assert crude["std_error"] == pytest.approx(np.sqrt(dispersion * (1 / 387 + 1 / 685)))
    assert model["crosscheck"]["status"] == "agreed"


def test_a_row_with_a_hat_value_of_one_has_the_models_variance():
    frame = rows(count=40).assign(alone=np.arange(40) == 7).astype({"alone": float})
    rest = smf.ols("y ~ x", frame.drop(7)).fit(cov_type="HC3")
    point = np.array([1, frame.x[7]])
    model = sr.fit("y ~ x + alone", frame, as_is=["alone"])
    errors = model.coefficients.set_index("term").std_error
    assert errors["x"] == pytest.approx(rest.bse["x"])
    assert errors["alone"] == pytest.approx(np.sqrt(rest.scale + point @ rest.cov_params().to_numpy() @ point))
    assert "lone-rows" in [finding["code"] for finding in sr.analyze("y ~ x + alone", frame, bootstrap=0).findings]


def test_a_coefficient_of_one_cluster_has_no_interval_and_leaves_the_others_theirs():
    frame = rows().assign(first=lambda frame: (frame.site == 1) * 1.0)
    found = table("y ~ x + first", frame, cluster="site")
    assert np.isnan(found.std_error["first"])
    x = design(frame, "x", "first")
    whole = np.linalg.lstsq(x, frame.y)[0][1]
    moves = [
        np.linalg.lstsq(x[frame.site != site], frame.y[frame.site != site])[0][1] - whole for site in set(frame.site)
    ]
    assert found.std_error["x"] == pytest.approx(np.sqrt(np.square(moves).sum() * (len(moves) - 1) / len(moves)))


@pytest.mark.parametrize(("formula", "family"), [("y ~ x + g", "linear"), ("count ~ x + g", "poisson")])
def test_frequency_weights_equal_repeated_rows(formula, family):
    frame = rows()
    weighted = table(formula, frame, family=family, weights="w", weight_type="frequency")
    repeated = table(formula, frame.loc[frame.index.repeat(frame.w)], family=family, covariance="jackknife")
    np.testing.assert_allclose(weighted[["std_error", "lower"]], repeated[["std_error", "lower"]], rtol=1e-6)


@pytest.mark.parametrize(
    ("formula", "family"),
    [("ill ~ x + g", "logit"), ("ill ~ x + g", "probit"), ("grade ~ x", "multinomial"), ("grade ~ x + g", "ordinal")],
)
def test_the_rows_information_adds_up_to_the_hessian(formula, family):
    fit = fit_of(formula, rows(), family=family)
    roots = fit.likelihood.information_roots(fit.theta)(np.arange(120)).reshape(-1, fit.likelihood.size)
    np.testing.assert_allclose(roots.T @ roots, fit.information, atol=1e-5)


@pytest.mark.parametrize(
    ("formula", "family"),
    [
        ("ill ~ x", "logit"),
        ("grade ~ x", "ordinal"),
        ("grade ~ x", "multinomial"),
        ("count ~ x", "negative-binomial"),
        ("Surv(time, ill) ~ x", "cox"),
        ("ill ~ x + strata(pair)", "conditional-logit"),
    ],
)
def test_one_step_is_close_to_refitting_without_each_cluster(formula, family):
    frame = rows(4, 600, 12)
    frame["pair"] = frame.site * 1000 + frame.groupby("site").cumcount() // 5
    options = {"family": family, "baseline": 0} if family == "multinomial" else {"family": family}

    def slope(frame, **more):
        return table(formula, frame, **options, **more).loc[["x"]].iloc[0]

    whole = slope(frame, cluster="site")
    moves = [slope(frame[frame.site != site], covariance="model").estimate - whole.estimate for site in set(frame.site)]
    refitted = np.sqrt(np.square(moves).sum() * (len(moves) - 1) / len(moves))
    assert whole.std_error == pytest.approx(refitted, rel=0.08)


def test_absorbed_effects_are_clustered_by_the_first_with_enough_levels():
    frame = rows(5, 300, 25).assign(wave=lambda frame: frame.index % 3)
    chosen = sr.analyze("y ~ x | wave + site", frame, bootstrap=0).to_dict()["models"][0]
    assert (chosen["cluster"], chosen["covariance"]) == ("site", "jackknife")
    frame = frame[frame.groupby("site").y.transform("size") > 1]
    within = frame[["x", "y"]] - frame.groupby("site")[["x", "y"]].transform("mean")
    slopes = [np.polyfit(*within[frame.site != site].T.to_numpy(), 1)[0] for site in set(frame.site)]
    found = table("y ~ x | site", frame).loc["x"]
    spread = np.square(slopes - found.estimate).sum() * (len(slopes) - 1) / len(slopes)
    assert found.std_error == pytest.approx(np.sqrt(spread), rel=1e-6)


def test_no_cluster_is_chosen_against_the_studys_word():
    frame = rows(5, 300, 25)
    entries = [{"name": "Rows", "cluster": "none"}, {"name": "Textbook", "covariance": "model"}]
    models = sr.analyze("y ~ x | site", frame, bootstrap=0, models=entries).to_dict()["models"]
    assert [model["cluster"] for model in models] == ["site", None, None]


def test_a_small_groups_predicted_mean_has_the_interval_of_its_own_rows():
    frame = rows().head(60)
    small = frame.y[frame.g == 1]
    margin = stats.t.ppf(0.975, len(small) - 1) * small.std() / np.sqrt(len(small) - 1)
    predicted = sr.fit("y ~ g", frame).predict(pd.DataFrame({"g": [1.0]})).iloc[0]
    assert predicted.upper - small.mean() == pytest.approx(margin)


def test_few_degrees_are_warned_of_and_few_clusters_are_not():
    frame = rows(6, 240).assign(site=np.arange(240) // 20)
    frame["treated"] = (frame.site < 2) * 1

    def warnings(formula):
        findings = sr.analyze(formula, frame, cluster="site", bootstrap=0).findings
        return {finding["code"] for finding in findings if finding["severity"] == "warning"}

    assert "few-degrees" in warnings("y ~ treated")
    assert not warnings("y ~ x") & {"few-degrees", "few-clusters"}


def test_scaled_errors_are_refused_where_nothing_is_counted():
    with pytest.raises(sr.StatReportError, match="Poisson counts"):
        sr.fit("y ~ x", rows(), covariance="scaled")
