"""The author's joint tests, and the statistics of terms, against statsmodels."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats

import statreport
from statreport.errors import StatReportError


@pytest.fixture(scope="module")
def panel():
    rng = np.random.default_rng(5)
    rows = pd.DataFrame({"firm": np.repeat(np.arange(30), 5), "year": np.tile(np.arange(5), 30)})
    count = len(rows)
    rows = rows.assign(x=rng.normal(size=count), z=rng.lognormal(0, 0.4, count), g=rng.choice(list("abc"), count))
    rows["y"] = rows.x / 3 + rows.year / 8 + rng.normal(size=30)[rows.firm] + rng.normal(size=count)
    return rows.assign(
        event=(rows.y > 0.3).astype(int),
        w=rng.uniform(1, 3, count),
        tool=rows.x + rng.normal(size=count) / 2,
        region=rows.firm % 4,
        gappy=rows.x.mask(rng.random(count) < 0.15),
    )


def run(data, formula, **options):
    if "firm" not in f"{formula} {options}":  # or it would be found, and made the cluster
        data = data.drop(columns="firm")
    return statreport.analyze(formula, data, bootstrap=0, **options)


def first(result):
    return result._results.models[0]


def restrictions(fit, *parts):
    return np.eye(len(fit.params))[[any(part in name for part in parts) for name in fit.params.index]]


def assert_same(test, peer):
    assert (test.statistic, test.p_value) == pytest.approx((float(np.squeeze(peer.statistic)), peer.pvalue), rel=1e-5)
    assert (test.df, test.df_denominator) == (peer.df_num, peer.df_denom)


@pytest.mark.parametrize(("covariance", "theirs"), [("model", "nonrobust"), ("hc1", "HC1")])
def test_names_however_spelt(panel, covariance, theirs):
    tests = {"A": ["X:G", "log( z )"], "B": ["z", "`g`:x"], "Alone": ["g"]}
    result = run(panel, "y ~ g * x + log(z)", tests=tests, covariance=covariance, joint_test="wald")
    fit = smf.ols("y ~ g * x + np.log(z)", panel).fit(cov_type=theirs, use_t=True)
    *same, alone = first(result).tests
    for test in same:
        assert_same(test, fit.f_test(restrictions(fit, ":", "log")))
    assert (alone.df, alone.untested_interactions) == (2, ["g:x"])
    assert list(result.table("tests")["name"]) == list(tests)


def test_absorbed_effects_with_clusters(panel):
    options = {"cluster": "firm", "covariance": "model", "tests": {"Years": ["year"]}}
    [test] = first(run(panel, "y ~ x | firm + year", joint_test="wald", **options)).tests
    fit = smf.ols("y ~ x + C(firm) + C(year)", panel).fit(
        cov_type="cluster", cov_kwds={"groups": panel.firm, "use_correction": False}
    )
    # As in fixest, the effects that are nested in the clusters do not count as parameters.
    statistic = float(fit.f_test(restrictions(fit, "year")).statistic) / (30 / 29 * 149 / (150 - 6))
    assert (test.statistic, test.df, test.df_denominator) == pytest.approx((statistic, 4, 29))
    assert test.p_value == pytest.approx(stats.f.sf(statistic, 4, 29))
    absorbed, written = (
        first(run(panel, f"y ~ x {part}", **options)).tests[0] for part in ("| firm + year", "+ C(year) | firm")
    )
    assert absorbed.method == "score"
    assert absorbed.statistic == pytest.approx(written.statistic)


def test_absorbed_effects_by_analysis_of_variance(panel):
    options = {"covariance": "model", "tests": {"Both": ["year", "firm"]}}
    [test] = first(run(panel, "y ~ x | firm + year", **options)).tests
    fit = smf.ols("y ~ x + C(firm) + C(year)", panel).fit()
    assert_same(test, fit.f_test(restrictions(fit, "year", "firm")))


def test_wald_replaces_the_likelihood_ratio(panel):
    fit, without = (smf.logit(formula, panel).fit(disp=0) for formula in ("event ~ x + g", "event ~ x"))
    auto, wald = (first(run(panel, "event ~ x + g", tests={"G": ["g"]}, joint_test=kind)) for kind in ("auto", "wald"))
    chi_squared = float(fit.wald_test(restrictions(fit, "g["), scalar=True).statistic)
    for test in (auto.tests[0], auto.terms[1]):
        assert (test.statistic, test.is_f) == (pytest.approx(2 * (fit.llf - without.llf)), False)
    for test in (wald.tests[0], wald.terms[1]):
        assert (test.statistic, test.is_f) == (pytest.approx(chi_squared / 2), True)
        assert test.p_value == pytest.approx(stats.chi2.sf(chi_squared, 2))
    assert wald.terms[0].p_value == wald.coefficients[1].p_value
    assert wald.terms[0].statistic == pytest.approx(2 * (fit.llf - smf.logit("event ~ g", panel).fit(disp=0).llf))


@pytest.mark.parametrize(
    ("formula", "options", "method"),
    [
        ("y ~ gappy + g | year", {"impute": 3}, "pooled Wald"),
        ("y ~ g | year | x ~ tool", {}, "Wald"),
        ("y ~ x + g | year", {"strata": "region", "cluster": "firm"}, "adjusted Wald"),
    ],
)
def test_other_estimators_and_samples(panel, formula, options, method):
    model = first(run(panel, formula, tests={"G": ["g"], "Years": ["year"]}, **options))
    assert [(test.df, test.method) for test in model.tests] == [(2, method), (4, method)]
    assert model.tests[0].p_value == pytest.approx(next(term.p_value for term in model.terms if term.term == "g"))
    assert (model.terms[0].partial_eta2 is None) == ("tool" in formula)


def test_a_model_with_only_some_of_the_terms_has_no_row(panel):
    result = run(panel, "y ~ x * z", tests={"X": ["x", "z:x"]}, models=[{"name": "Plain", "formula": "y ~ x + z"}])
    assert [len(model.tests) for model in result._results.models] == [1, 0]


def test_a_term_that_the_effects_absorb_leaves_no_test(panel):
    [test] = first(run(panel, "y ~ x + region | firm", tests={"Both": ["x", "region"]})).tests
    assert (test.statistic, test.p_value) == (None, None)


@pytest.mark.parametrize(
    ("formula", "terms", "options", "message"),
    [
        ("y ~ x + log(z) | year", ["yeer"], {}, 'Did you mean "year".*"log\\(z\\)"'),
        ("y ~ gappy", ["gapy"], {"impute": 1000}, 'Did you mean "gappy"'),
        ("y ~ x", ["x", "z"], {"models": [{"formula": "y ~ z"}]}, "no one model has them all"),
        ("y ~ x | firm", ["firm"], {}, "within one cluster of firm"),
        ("y ~ x | year", ["year"], {"cluster": "region"}, "4 restrictions, and 4 clusters can carry at most 3"),
        ("y ~ x | firm", ["firm"], {"covariance": "hc1"}, "under 20 rows each"),
        ("y ~ x + z", ["x"], {"penalty": "ridge"}, "tests needs standard errors"),
    ],
)
def test_refusals(panel, formula, terms, options, message):
    with pytest.raises(StatReportError, match=message):
        run(panel, formula, tests={"T": terms}, **options)


@pytest.mark.parametrize("options", [{"covariance": "model"}, {}, {"weights": "w", "weight_type": "sampling"}])
def test_partial_eta_squared_is_of_type_two_sums_of_squares(panel, options):
    weights = panel.w if "weights" in options else 1.0
    table = sm.stats.anova_lm(smf.wls("y ~ g * z + x", panel, weights=weights).fit(), typ=2)
    terms = {term.term: term for term in first(run(panel, "y ~ g * z + x", **options)).terms}
    for name in ("g:z", "x"):
        assert terms[name].partial_eta2 == pytest.approx(table.sum_sq[name] / table.sum_sq[[name, "Residual"]].sum())
        assert (terms[name].statistic == pytest.approx(table.F[name])) == ("covariance" in options)
    assert (terms["g"].statistic, terms["g"].partial_eta2) == (None, None)


def test_the_report_tells_the_test_that_was_made(panel, tmp_path):
    options = {"cluster": "firm", "tests": {"Years": ["year"]}, "joint_test": "wald"}
    result = run(panel, "y ~ x + g | firm + year", **options)
    report = result.save(tmp_path / "report.md").read_text("utf-8").replace("\xa0", " ")
    assert f"of the fixed effects of year, gave F(4, 29) = {first(result).tests[0].statistic:.2f}, p" in report
    assert "We assessed the joint significance of groups of coefficients with Wald F tests." in report
    assert "Tests of the terms" in report
    assert "score tests" not in report.replace("score tests against splines", "")  # those check linearity
