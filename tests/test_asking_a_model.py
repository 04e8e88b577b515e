"""What a Model tells of itself, against statsmodels."""

import inspect
import pickle
import pydoc
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from statsmodels.stats.anova import anova_lm
from support import BIRTHS, ROOT

import statreport as sr
from statreport.study.options import Study

DATA = pd.read_csv(BIRTHS)
DATA = DATA.assign(y=1 * (DATA["low"] == "Yes"), site=DATA.index % 25, kind=DATA["race"].factorize()[0])
DATA.index = [f"birth {number}" for number in DATA.index]
GAPS = DATA.assign(age=DATA["age"].mask(np.arange(len(DATA)) % 20 == 3))


def test_a_linear_model():
    model = sr.fit("lwt ~ race + age", GAPS, covariance="model")
    peer = smf.ols("lwt ~ race + age", GAPS).fit()
    assert model.metrics["r2"] == pytest.approx(peer.rsquared)
    assert model.metrics["aic"] == pytest.approx(peer.aic + 2)  # statsmodels does not count the variance; R does
    assert model.metrics["bic"] == pytest.approx(peer.bic + np.log(peer.nobs))
    assert list(model.covariance) == ["Intercept", "race[Other]", "race[White]", "age"]
    assert model.covariance.to_numpy() == pytest.approx(peer.cov_params().to_numpy())
    pd.testing.assert_series_equal(model.fitted, peer.fittedvalues, check_names=False)
    pd.testing.assert_series_equal(model.residuals, peer.resid, check_names=False)
    for term in ("race", "age"):
        expected = anova_lm(peer, typ=2).loc[term]
        found = model.test(term)
        assert [found.statistic, found.df, found.p_value] == pytest.approx(list(expected[["F", "df", "PR(>F)"]]))
        assert (found.method, found.df_denominator) == ("Wald F", peer.df_resid)


def test_a_logit_is_tested_by_its_likelihood_and_with_robust_errors_by_wald():
    model = sr.fit("low ~ race + age + smoke", DATA)
    peer = smf.logit("y ~ race + age + smoke", DATA).fit(disp=False)
    assert [model.metrics["aic"], model.metrics["bic"]] == pytest.approx([peer.aic, peer.bic])
    assert model.residuals.to_numpy() == pytest.approx(peer.resid_response.to_numpy())
    smaller = smf.logit("y ~ age", DATA).fit(disp=False)
    found = model.test(["race", "smoke"])
    assert (found.statistic, found.df) == pytest.approx((2 * (peer.llf - smaller.llf), 3))
    robust = peer.model.fit(disp=False, cov_type="HC0").wald_test_terms(scalar=True).table.loc["race"]
    found = sr.fit("low ~ race + age + smoke", DATA, covariance="hc0").test("race")
    assert (found.statistic, found.p_value) == pytest.approx((robust["statistic"], robust["pvalue"]))


def test_classes():
    model = sr.fit("kind ~ age + smoke", DATA, family="multinomial", baseline=0)
    peer = smf.mnlogit("kind ~ age + smoke", DATA).fit(disp=False)
    assert model.metrics["aic"] == pytest.approx(peer.aic)
    assert model.fitted.to_numpy() == pytest.approx(peer.predict())
    assert model.residuals.to_numpy() == pytest.approx(pd.get_dummies(DATA["kind"]).to_numpy() - peer.predict())
    expected = peer.cov_params().loc[("1", "age"), ("2", "smoke[T.Yes]")]
    assert model.covariance.loc[("1", "age"), ("2", "smoke[Yes]")] == pytest.approx(expected)


def test_a_cox_model_has_martingale_residuals():
    times = np.random.default_rng(0).exponential(size=len(DATA))
    model = sr.fit("Surv(time, y) ~ age", DATA.assign(time=times))
    hazards = np.exp(DATA["age"].to_numpy() * model.coefficients["estimate"].item())
    jumps = DATA["y"].to_numpy() / ((times >= times[:, None]) @ hazards)
    assert model.fitted.to_numpy() == pytest.approx(hazards * ((times <= times[:, None]) @ jumps))


def test_a_matched_model_shares_out_each_sets_cases():
    model = sr.fit("y ~ age + strata(site)", DATA, family="conditional-logit")
    assert model.residuals.groupby(DATA["site"]).sum().abs().max() < 1e-9
    assert model.fitted.between(-1e-12, 1 + 1e-12).all()
    assert model.residuals @ DATA["age"] == pytest.approx(0, abs=1e-6)


def test_absorbed_effects_and_trials():
    peer = smf.ols("lwt ~ age + C(site)", DATA).fit()
    model = sr.fit("lwt ~ age | site", DATA)
    assert model.fitted.to_numpy() == pytest.approx(peer.fittedvalues.to_numpy())
    assert model.metrics["aic"] == pytest.approx(peer.aic + 2)
    table = pd.DataFrame({"ill": [0, 3, 6, 5], "well": [5, 7, 2, 0], "dose": [0, 1, 2, 3]}, index=list("abcd"))
    model = sr.fit("cbind(ill, well) ~ dose", table)
    chances = model.predict(table)["probability"]
    pd.testing.assert_series_equal(
        model.residuals, table["ill"] / (table["ill"] + table["well"]) - chances, check_names=False
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("formula", "options"),
    [
        ("low ~ race + rcs(age, 3)", {}),
        ("low ~ race + age", {"cluster": "site"}),
        ("low ~ race + age", {"impute": 5}),
        ("low ~ race + age", {"penalty": "firth"}),
        ("low ~ race + age", {"strata": "smoke", "weights": "lwt", "weight_type": "sampling"}),
        ("kind ~ age + smoke", {"family": "ordinal"}),
        ("Surv(lwt, y) ~ race + age + strata(smoke)", {}),
        ("lwt ~ race + age", {"family": "negative-binomial"}),
    ],
)
def test_a_model_agrees_with_its_report_and_pickles(formula, options):
    model = sr.fit(formula, GAPS, **options)
    result = sr.analyze(formula, GAPS, bootstrap=0, **options)
    repr(result)
    model, result = pickle.loads(pickle.dumps((model, result)))
    for row in result.table("terms").itertuples():
        assert model.test(row.term).p_value == pytest.approx(row.p_value)
    assert np.sqrt(np.diag(model.covariance)) == pytest.approx(result.table()["std_error"].to_numpy())
    assert model.fitted.index.equals(GAPS.index if "impute" in options else GAPS.dropna(subset="age").index)
    assert np.isnan(model.metrics["aic"]) == bool({"impute", "penalty", "weights"} & set(options))
    assert len(pickle.loads(pickle.dumps(model)).predict(DATA)) == len(DATA)
    assert "age" in repr(result)


def test_rows_of_a_file_are_numbered_as_pandas_does():
    model = pickle.loads(pickle.dumps(sr.fit("lwt ~ age", BIRTHS, exclude="age < 20")))
    assert list(model.fitted.index) == list(np.flatnonzero(DATA["age"] >= 20))


def test_a_test_says_what_it_cannot_mean():
    assert "smoke:age" in sr.fit("low ~ smoke * age", DATA).test("smoke")["note"]
    assert "note" not in sr.fit("low ~ smoke * age", DATA).test(["smoke", "age:smoke"])
    with pytest.raises(sr.StatReportError, match='Did you mean "smoke"'):
        sr.fit("low ~ smoke", DATA).test("smok")
    with pytest.raises(sr.StatReportError, match="no tests"):
        sr.fit("low ~ smoke", DATA, penalty="ridge", alpha=1).test("smoke")


def test_every_table_and_figure_that_can_be_saved_can_be_had(tmp_path):
    result = sr.analyze("low ~ smoke + age", DATA, exposure="smoke", bootstrap=50)
    saved = pd.read_csv(result.save(tmp_path / "table.csv", table="table1"), dtype=str, keep_default_na=False)
    assert result.table("table1").to_numpy().tolist() == saved.to_numpy().tolist()
    with pytest.raises(sr.StatReportError, match='Did you mean "table1"'):
        result.table("tabel1")
    before = result.save(tmp_path / "forest.svg", figure="forest").read_bytes()
    figure = result.figure("forest")
    assert figure.axes[0].get_xscale() == "log"
    figure.axes[0].set_xlabel("Restyled")
    figure.savefig(tmp_path / "own.svg")
    assert "Restyled" in (tmp_path / "own.svg").read_text(encoding="utf-8")
    assert result.figure("forest").axes[0].get_xlabel() != "Restyled"
    assert result.save(tmp_path / "forest.svg", figure="forest").read_bytes() == before


def test_help_lists_every_option():
    assert set(inspect.signature(sr.analyze).parameters) == {*Study.model_fields, "progress"}
    assert "l1_ratio: the lasso's share" in pydoc.render_doc(sr.fit)


@pytest.mark.slow
def test_a_type_checker_knows_the_options(tmp_path):
    pytest.importorskip("mypy")
    program = """import statreport as sr
sr.fit("y ~ x", {"y": [1]}, family="logit", event=1, categorical="x", alpha=[0.1], reference={"x": 2})
sr.analyze("y ~ x", "data.csv", penalti="ridge")
sr.fit("y ~ x", "data.csv", folds="ten")
"""
    command = [sys.executable, "-m", "mypy", "--follow-imports=silent", "--no-site-packages", tmp_path / "program.py"]
    (tmp_path / "program.py").write_text(program, encoding="utf-8")
    checked = subprocess.run([*command, "--cache-dir", tmp_path], cwd=ROOT, capture_output=True, text=True)
    assert [line.split(":")[1] for line in checked.stdout.splitlines() if ": error" in line] == ["3", "4"]


def test_aic_counts_infinite_coefficients_and_binomial_coefficients():
    separated = DATA.assign(sure=DATA["y"] * (DATA["site"] < 5))
    rest = smf.logit("y ~ age", separated[separated["sure"] == 0]).fit(disp=False)
    assert sr.fit("y ~ age + sure", separated).metrics["aic"] == pytest.approx(rest.aic + 2)
    table = pd.DataFrame({"ill": [0, 3, 6, 5], "well": [5, 7, 2, 0], "dose": [0, 1, 2, 3]})
    peer = smf.glm("ill + well ~ dose", table, family=sm.families.Binomial()).fit()
    assert sr.fit("cbind(ill, well) ~ dose", table).metrics["aic"] == pytest.approx(peer.aic)
