"""Poisson models with absorbed effects, against fixest (reference/two_way_panels.R) and statsmodels with dummies.

Their coefficients and textbook errors are among the cases of sampling/test_two_way.py.
"""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats
from support import REFERENCE, finding, markdown, mentions, refusal

import statreport as sr
from statreport.crosscheck import dummy_regression
from statreport.estimates import absorbing

FRAME = pd.read_csv(REFERENCE / "counts_panel.csv")
FROM_R = json.loads((REFERENCE / "two_way_panels.json").read_text(encoding="utf-8"))
RATES = "count ~ x + w + offset(log(pop)) | firm + year"


def with_dummies(frame):
    frame = frame[frame.groupby("firm")["count"].transform("sum") > 0]
    fit = smf.poisson("count ~ x + w + C(firm) + C(year)", frame, exposure=frame["pop"]).fit(disp=False)
    return fit.params[["x", "w"]].to_numpy(), fit.bse[["x", "w"]].to_numpy()


def test_levels_with_only_zeros_are_counted_in_the_flow(tmp_path):
    result = sr.analyze(RATES, FRAME, bootstrap=0, exposure="x")
    stored = result.to_dict()
    [step] = [step for step in stored["data"]["flow"] if step["kind"] == "zeros"]
    assert step["removed"] == (FRAME.firm <= 2).sum()
    mentions(finding(result, "zero-levels"), "2 levels of firm")
    mentions(markdown(result, tmp_path), "jackknife standard errors robust to clustering by firm (28 clusters)")
    assert stored["models"][0]["metrics"]["log_likelihood"]["estimate"] == pytest.approx(FROM_R["log_likelihood"])


def test_a_linear_column_keeps_those_levels():
    models = [{"name": "Linear", "formula": "count ~ x + w | firm + year"}]
    poisson, linear = sr.analyze(RATES, FRAME, bootstrap=0, models=models).to_dict()["models"]
    assert (poisson["n"], linear["n"]) == ((FRAME.firm > 2).sum(), len(FRAME))


def test_model_errors_are_those_with_dummies():
    table = sr.fit(RATES, FRAME, covariance="model").coefficients
    assert table["std_error"].to_numpy() == pytest.approx(with_dummies(FRAME)[1], rel=1e-6)


def test_overdispersion_in_large_firms_costs_degrees_of_freedom():
    rows = FRAME[FRAME.firm > 2]
    fit = smf.poisson("count ~ x + C(firm)", rows).fit(disp=False)
    rows = rows.assign(mean=fit.predict(), squared=fit.predict() ** 2, product=fit.predict() * rows.x)
    sums = rows.groupby("firm").sum()
    within = rows.x - (sums["product"] / sums["mean"])[rows.firm].to_numpy()
    shares = (rows["mean"] * within**2).groupby(rows.firm).sum()
    shares /= shares.sum()
    form = np.diag(shares) - np.outer(shares, shares)
    alpha = (fit.resid**2 - rows["mean"]).sum() / rows.squared.sum()
    spread = shares * (1 + alpha * sums.squared / sums["mean"])
    degrees = np.trace(form) ** 2 / (form**2).sum() * spread.sum() ** 2 / (spread @ spread) * (shares @ shares)
    row = sr.fit("count ~ x | firm", FRAME, family="poisson").coefficients.iloc[0]
    assert (row["upper"] - row["estimate"]) / row["std_error"] == pytest.approx(stats.t.ppf(0.975, degrees), rel=1e-4)


def test_predictions_include_the_effects_and_the_offset():
    model, new = sr.fit(RATES, FRAME), FRAME.tail(5)
    predicted = model.predict(new)
    assert predicted["count"].to_numpy() == pytest.approx(FROM_R["predicted"], rel=1e-6)
    assert (predicted["rate"] * new["pop"]).to_numpy() == pytest.approx(FROM_R["predicted"], rel=1e-6)
    mentions(model.predict(FRAME.head(1))["note"].item(), "no effect was fitted")


def test_each_resample_has_effects_of_its_own():
    frame = FRAME[FRAME.firm > 2].reset_index(drop=True)
    bootstrap = sr.fit(RATES, frame).bootstrap(3)
    drawn = frame.loc[frame.index.repeat(bootstrap.counts(1))]
    assert bootstrap.draws[1] == pytest.approx(with_dummies(drawn)[0], abs=1e-6)


def test_the_unit_of_an_amount_changes_nothing():
    tables = [
        sr.fit("trade ~ x + w | firm + year", FRAME.assign(trade=FRAME.trade * unit), family="poisson").coefficients
        for unit in (1, 1e-6, 1e7 / 3)
    ]
    for table in tables[1:]:
        assert table["lower"].to_numpy() == pytest.approx(tables[0]["lower"].to_numpy(), rel=1e-5)


def test_a_separating_predictor_is_named_and_the_others_keep_their_limits():
    frame = FRAME.assign(ban=((FRAME["count"] == 0) & (FRAME.index % 3 == 0)) * 1)
    model = sr.fit(RATES.replace("x + w", "x + w + ban"), frame)
    mentions(finding(model, "separation"), "ban")
    assert model.coefficients["estimate"].to_numpy()[:2] == pytest.approx(with_dummies(frame[frame.ban == 0])[0])


def test_rows_that_two_effects_separate_are_named():
    frame = FRAME[(FRAME.firm > 2) & ((FRAME.firm <= 15) == (FRAME.year <= 2006))]
    linked = pd.concat([frame, pd.DataFrame([{"firm": 3, "year": 2012, "count": 0, "x": 1, "w": 0, "pop": 2}])])
    model = sr.fit(RATES, linked)
    mentions(finding(model, "separated-by-effects"), "separate 1 ")
    assert model.coefficients["estimate"].to_numpy() == pytest.approx(sr.fit(RATES, frame).coefficients["estimate"])


@pytest.mark.slow
@pytest.mark.parametrize("most", [500, 10], ids=["dummies", "lsmr"])
def test_the_cross_check_agrees_and_catches_effects_that_are_off(monkeypatch, most):
    def verdict(**options):
        return sr.analyze(RATES, FRAME, **options).to_dict()["models"][0]["crosscheck"]

    def spoilt(*arguments):
        summit = climb(*arguments)
        return replace(summit, eta=summit.eta + 0.01 * np.sin(arguments[3][1]))

    monkeypatch.setattr(dummy_regression, "MOST_DUMMIES", most)
    agreed = verdict(bootstrap=5)
    assert (agreed["status"], agreed["resamples"]) == ("agreed", 3)
    climb = absorbing.climb_with_effects
    monkeypatch.setattr(absorbing, "climb_with_effects", spoilt)
    assert verdict(bootstrap=0)["status"] == "differs"


def test_staggered_adoption_does_not_pass_in_silence():
    frame = FRAME.assign(law=(FRAME.year > 2003 + FRAME.firm % 12) * 1)
    model = sr.fit("count ~ law | firm + year", frame, family="poisson", exposure="law")
    assert finding(model, "staggered-adoption")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"interval": "profile", "covariance": "model"}, "not offered with absorbed"),
        ({"pairwise": ["x"]}, "pairwise needs"),
    ],
)
def test_refusals(options, words):
    mentions(refusal(sr.analyze, RATES, FRAME, **options), words)


def test_absolute_effects_are_refused():
    mentions(refusal(sr.fit(RATES, FRAME).margins), "absorbed effects", "C(firm)")
