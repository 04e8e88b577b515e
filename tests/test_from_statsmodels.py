"""Models that were fitted with statsmodels. Its own numbers are the expected ones."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from support import BIRTHS, mentions

import statreport as sr

pytestmark = pytest.mark.filterwarnings("ignore")

DATA = pd.read_csv(BIRTHS)
DATA = DATA.assign(
    y=1 * (DATA["low"] == "Yes"),
    site=np.arange(len(DATA)) % 25,
    kind=DATA["race"].factorize()[0] + 1,
    visits=np.random.default_rng(1).poisson(DATA["lwt"] / 60),
)
DATA["mother's weight"] = DATA["lwt"]
GAPS = DATA.assign(age=DATA["age"].mask(DATA.index % 30 == 0)).set_axis(DATA.index // 2)
BANDED = DATA.assign(band=pd.cut(DATA["age"], [10, 20, 25, 50]), half=pd.qcut(DATA["lwt"], 2))
ARRAYS = sm.add_constant(DATA[["age", "lwt"]])
CLUSTERS = {"cov_type": "cluster", "cov_kwds": {"groups": DATA["site"]}}
BINOMIAL = sm.families.Binomial
calls = []


def halved(values):
    calls.append(1)
    return values / 2


MODELS = {
    "ols": lambda: smf.ols("np.log(lwt) ~ C(race, Treatment('White')) * smoke + age + I(age**2)", DATA).fit(),
    "hc1": lambda: smf.ols("lwt ~ age + C(kind) + I(age > 25)", DATA).fit(cov_type="HC1"),
    "hc3 afterwards": lambda: smf.ols("lwt ~ age + smoke", DATA).fit().get_robustcov_results("HC3"),
    "ols clusters": lambda: smf.ols("lwt ~ age + smoke", DATA).fit(**CLUSTERS),
    "no intercept": lambda: smf.ols("lwt ~ 0 + race + age", DATA).fit(),
    "missing rows": lambda: smf.logit("y ~ age + race", GAPS).fit(disp=False),
    "subset": lambda: smf.logit("y ~ age", DATA, subset=DATA["race"] != "Black").fit(disp=False),
    "quoted": lambda: smf.logit("""y ~ Q("mother's weight") + halved(age) + smoke""", DATA).fit(disp=False),
    "logit clusters": lambda: smf.logit("y ~ age + smoke", DATA).fit(disp=False, **CLUSTERS),
    "logit hc1": lambda: smf.logit("y ~ age + smoke", DATA).fit(disp=False, cov_type="HC1"),
    "bfgs": lambda: smf.logit("y ~ age + smoke", DATA).fit(disp=False, method="bfgs"),
    "probit": lambda: smf.probit("y ~ age + smoke", DATA).fit(disp=False),
    "classes": lambda: smf.mnlogit("kind ~ age + smoke", DATA).fit(disp=False),
    "classes of text": lambda: sm.MNLogit(DATA["race"], ARRAYS).fit(disp=False),
    "exposure": lambda: smf.poisson("visits ~ smoke", DATA, exposure=DATA["lwt"]).fit(disp=False),
    "offset": lambda: smf.glm("visits ~ smoke", DATA, family=sm.families.Poisson(), offset=np.log(DATA["lwt"])).fit(),
    "risk ratio": lambda: smf.glm("y ~ smoke", DATA, family=sm.families.Poisson()).fit(cov_type="HC0"),
    "glm of text": lambda: smf.glm("low ~ smoke + age", DATA, family=BINOMIAL()).fit(),
    "glm of trials": lambda: smf.glm("visits + kind ~ smoke + age", DATA, family=BINOMIAL()).fit(),
    "glm weights": lambda: smf.glm("y ~ smoke", DATA, family=BINOMIAL(), freq_weights=DATA["kind"]).fit(),
    "zero weights": lambda: smf.glm("y ~ smoke", DATA, family=BINOMIAL(), freq_weights=DATA["kind"] - 1).fit(),
    "a level called n/a": lambda: smf.ols("lwt ~ race", DATA.replace("Other", "n/a")).fit(),
    "a column of intervals": lambda: smf.ols("lwt ~ C(band, Treatment(1)) * smoke", BANDED).fit(),
    "intervals as the outcome": lambda: smf.glm("half ~ smoke", BANDED, family=BINOMIAL()).fit(),
    "pd.cut": lambda: smf.logit("y ~ pd.cut(age, [15, 20, 25, 50], right=False) + smoke", GAPS).fit(disp=False),
    "pd.qcut": lambda: smf.ols("lwt ~ smoke * pd.qcut(age, 3, labels=['young', 'middle', 'old'])", DATA).fit(),
    "what analyze would ask about": lambda: smf.ols("lwt ~ age", DATA.replace({"age": {20: 999}})).fit(),
    "gaussian": lambda: smf.glm("lwt ~ smoke + age", DATA).fit(**CLUSTERS),
    "frame": lambda: sm.Logit(DATA["y"], ARRAYS).fit(disp=False, **CLUSTERS),
    "arrays": lambda: sm.OLS(DATA["visits"].to_numpy(), ARRAYS.to_numpy()[:, ::-1]).fit(),
}


@pytest.mark.parametrize("name", MODELS)
def test_coefficients_and_errors_are_those_of_statsmodels(name):
    fitted = MODELS[name]()
    calls.clear()
    table = sr.from_statsmodels(fitted, bootstrap=0).table().sort_values("estimate")
    order = np.argsort(np.ravel(fitted.params))
    assert list(table["estimate"]) == pytest.approx(np.ravel(fitted.params)[order], rel=1e-3)
    assert list(table["std_error"]) == pytest.approx(np.ravel(fitted.bse)[order], rel=1e-3)
    assert not calls


def test_the_report_knows_categories_clusters_and_incomplete_rows():
    complete = GAPS["age"].notna()
    groups = {"groups": GAPS["site"][complete]}
    fitted = smf.logit("y ~ age + C(race, Treatment('White'))", GAPS).fit(
        disp=False, cov_type="cluster", cov_kwds=groups
    )
    stored = sr.from_statsmodels(fitted, exposure="race", bootstrap=0).to_dict()
    assert stored["study"]["formula"] == "y ~ race + age"
    assert stored["study"]["reference"] == {"race": "White"}
    assert stored["study"]["cluster"] == "site"
    assert (stored["data"]["rows"], stored["data"]["analysed"]) == (189, complete.sum())


def test_a_probit_glm_gets_the_errors_of_the_observed_information():
    fitted = smf.glm("y ~ age + smoke", DATA, family=BINOMIAL(sm.families.links.Probit())).fit()
    errors = sr.from_statsmodels(fitted, bootstrap=0).table()["std_error"]
    assert sorted(errors) == pytest.approx(sorted(MODELS["probit"]().bse))


def edited():
    data = DATA.copy()
    fitted = smf.ols("lwt ~ age", data).fit()
    data["lwt"] *= 2
    return fitted


REFUSED = {
    "WLS": lambda: smf.wls("lwt ~ age", DATA, weights=DATA["kind"]).fit(),
    "Gamma": lambda: smf.glm("lwt ~ age", DATA, family=sm.families.Gamma(sm.families.links.Log())).fit(),
    "CLogLog": lambda: smf.glm("y ~ age", DATA, family=BINOMIAL(sm.families.links.CLogLog())).fit(),
    "HC2": lambda: smf.ols("lwt ~ age", DATA).fit(cov_type="HC2"),
    "HAC": lambda: smf.ols("lwt ~ age", DATA).fit(cov_type="HAC", cov_kwds={"maxlags": 2}),
    "two-way": lambda: smf.ols("lwt ~ age", DATA).fit(
        cov_type="cluster", cov_kwds={"groups": DATA[["site", "kind"]].to_numpy()}
    ),
    "fit_regularized": lambda: smf.logit("y ~ age", DATA).fit_regularized(alpha=1, disp=False),
    "var_weights": lambda: smf.glm("lwt ~ age", DATA, var_weights=DATA["kind"]).fit(),
    "free scale": lambda: smf.glm("visits ~ age", DATA, family=sm.families.Poisson()).fit(scale="X2"),
    "contrasts of C(race, Sum)": lambda: smf.ols("lwt ~ C(race, Sum)", DATA).fit(),
    "bs(age, df=4)": lambda: smf.ols("lwt ~ bs(age, df=4)", DATA).fit(),
    "np.sin(age)": lambda: smf.ols("lwt ~ age + np.sin(age)", DATA).fit(),
    "The two fits differ: the coefficient": lambda: smf.logit("y ~ age + lwt", DATA).fit(maxiter=1, disp=False),
    "data have changed": edited,
    "collinear": lambda: smf.ols("lwt ~ age + I(2 * age)", DATA).fit(),
    "separated": lambda: smf.logit("y ~ age + sure", DATA.assign(sure=DATA["y"] * (DATA["site"] < 5))).fit(
        disp=False, maxiter=15
    ),
    "fit() returns, not OLS": lambda: smf.ols("lwt ~ age", DATA),
}


@pytest.mark.parametrize("words", REFUSED)
def test_what_cannot_be_reproduced_is_named(words):
    fitted = REFUSED[words]()
    with pytest.raises(sr.StatReportError) as refusal:
        sr.from_statsmodels(fitted, bootstrap=0)
    mentions(str(refusal.value), words)


def test_options_may_not_change_the_model():
    with pytest.raises(sr.StatReportError, match="takes penalty from the fitted model"):
        sr.from_statsmodels(MODELS["probit"](), penalty="ridge")
    with pytest.raises(sr.StatReportError, match="takes select from the fitted model"):
        sr.from_statsmodels(MODELS["probit"](), select="age > 20")


def test_a_column_named_like_a_constant_stays_a_column():
    random = np.random.default_rng(1)
    frame = pd.DataFrame({"y": random.normal(size=60), "TRUE": random.normal(size=60)})
    fitted = smf.ols("y ~ I(TRUE * 2)", frame).fit()
    table = sr.from_statsmodels(fitted, bootstrap=0).table()
    assert table["estimate"].to_numpy(float) == pytest.approx(fitted.params.to_numpy())
