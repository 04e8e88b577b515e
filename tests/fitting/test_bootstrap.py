from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats
from sklearn.linear_model import Ridge
from sklearn.metrics import r2_score
from support import BIRTHS, TERMS, analysed, columns, estimates, every_family, finding, mentions, survey

import statreport as sr
from statreport.estimates.draws import IntervalRule

PEERS = {"score": sm.OLS, "ill": sm.Logit, "mode": sm.MNLogit}


def check_against_refits(model, x, y, peer, replicates, **options):
    boot, errors = model.bootstrap(replicates, **options), model.coefficients["std_error"].to_numpy()
    finite = np.flatnonzero(np.isfinite(boot.draws).all(axis=1))
    assert len(finite) > 0.9 * replicates
    for index in finite:
        rows = np.repeat(np.arange(len(y)), boot.counts(index))
        exact = peer(y[rows], x[rows]).fit(disp=False).params.ravel("F")
        assert np.abs((boot.draws[index] - exact) / errors).max() < 1e-4
    return boot


@pytest.mark.slow
@every_family
@pytest.mark.parametrize(
    "options",
    [{}, {"cluster": "site"}, {"weights": "copies", "weight_type": "frequency"}],
    ids=["rows", "clusters", "cases"],
)
def test_each_replicate_is_an_exact_refit(outcome, options):
    frame = survey()
    model = sr.fit(f"{outcome} ~ {TERMS}", frame, **options | ({"baseline": "bus"} if outcome == "mode" else {}))
    y = frame[outcome].to_numpy() if outcome != "mode" else pd.factorize(frame[outcome], sort=True)[0]
    counts = check_against_refits(model, columns(frame), y, PEERS[outcome], 30).counts(3)
    assert counts.sum() == model.n
    if "cluster" in options:
        assert (pd.Series(counts).groupby(frame["site"]).nunique() == 1).all()


@pytest.mark.parametrize("tail", [1000, 3])
def test_replicates_of_many_rows_are_exact_too(tail):
    random = np.random.default_rng(0)
    x = sm.add_constant(stats.t.rvs(tail, size=(20_000, 4), random_state=random))
    y = (x @ [-1, 1, 0.5, 0, -2] + random.logistic(size=len(x)) > 0) * 1
    model = sr.fit("y ~ .", pd.DataFrame(x[:, 1:]).add_prefix("x").assign(y=y), interval="wald")
    check_against_refits(model, x, y, sm.Logit, 12)


@pytest.mark.slow
@pytest.mark.parametrize("tail", [1000, 6])
def test_replicates_of_a_wide_logit_are_exact_on_any_threads(tail):
    random = np.random.default_rng(0)
    x = sm.add_constant(stats.t.rvs(tail, size=(30_011, 14), random_state=random))
    y = (x @ random.normal(scale=0.3, size=15) + random.logistic(size=len(x)) > 0) * 1
    model = sr.fit("y ~ .", pd.DataFrame(x[:, 1:]).add_prefix("x").assign(y=y), interval="wald")
    buffer = np.getbufsize()
    boot = check_against_refits(model, x, y, sm.Logit, 5, workers=1)
    assert np.getbufsize() == buffer
    assert np.array_equal(model.bootstrap(120, workers=2).draws[:5], boot.draws)


@pytest.mark.slow
def test_firths_replicates_equal_fits_of_the_resampled_rows():
    frame, formula = pd.read_csv(BIRTHS), "low ~ smoke + lwt + ht"
    boot = sr.fit(formula, frame, penalty="firth").bootstrap(10)
    for index, draw in enumerate(boot.draws):
        resample = frame.loc[frame.index.repeat(boot.counts(index))]
        assert draw == pytest.approx(estimates(formula, resample, penalty="firth"), rel=1e-5)


def test_a_fraction_draws_from_all_rows_and_scales_alpha_and_the_limits():
    frame = survey()
    model = sr.fit(f"score ~ {TERMS}", frame, penalty="ridge", alpha=40)
    boot, x = model.bootstrap(400, bootstrap_fraction=0.25), columns(frame)[:, 1:]
    counts = np.array([boot.counts(index) for index in range(60)])
    assert (counts.sum(axis=1) == 90).all() and counts.any(axis=0).all()
    peer = Ridge(10).fit(x / x.std(axis=0), frame["score"], sample_weight=counts[0])
    assert boot.draws[0, 1:] == pytest.approx(peer.coef_ / x.std(axis=0))
    centre = model.coefficients["estimate"].to_numpy()
    expected = centre + (np.quantile(boot.draws, 0.975, axis=0) - centre) / 2
    assert boot.intervals["upper"].to_numpy() == pytest.approx(expected)


@pytest.mark.parametrize("method", ["percentile", "basic", "bca"])
def test_limits_match_scipy_on_the_same_draws(method):
    frame = survey().head(80)
    boot = sr.fit("ill ~ x", frame).bootstrap(1000, bootstrap_method=method, confidence=0.9)

    def slope(x, y):
        return sm.Logit(y, sm.add_constant(x)).fit(disp=False).params[1]

    given = SimpleNamespace(bootstrap_distribution=boot.draws[:, 1])
    data = frame["x"].to_numpy(), frame["ill"].to_numpy()
    peer = stats.bootstrap(
        data, slope, n_resamples=0, paired=True, confidence_level=0.9, method=method, bootstrap_result=given
    )
    assert boot.intervals.loc[1, ["lower", "upper"]].tolist() == pytest.approx(peer.confidence_interval, rel=1e-4)


@pytest.mark.slow
@every_family
def test_a_replicate_depends_on_the_seed_and_its_number_alone(outcome):
    model = sr.fit(f"{outcome} ~ {TERMS}", survey())
    draws = model.bootstrap(2100, workers=1).draws
    assert np.array_equal(model.bootstrap(2100, workers=3).draws, draws)
    assert np.array_equal(model.bootstrap(7).draws, draws[:7])
    assert not np.array_equal(model.bootstrap(7, seed=2).draws, draws[:7])


@pytest.mark.slow
def test_the_monte_carlo_error_matches_the_spread_between_seeds():
    model = sr.fit("score ~ x", survey())
    limits = pd.concat(model.bootstrap(1000, seed=seed).intervals.tail(1) for seed in range(60))
    assert limits["upper_error"].mean() == pytest.approx(limits["upper"].std(), rel=0.3)


def test_separated_resamples_count_as_infinite():
    frame = pd.DataFrame({"x": [0] * 60 + [1] * 30, "y": [0, 1] * 30 + [1] * 29 + [0]})
    boot = sr.fit("y ~ x", frame).bootstrap(200)
    without_the_one = [boot.counts(index)[-1] == 0 for index in range(200)]
    assert (np.isposinf(boot.draws[:, 1]) == without_the_one).all()
    assert np.isfinite(boot.draws[:, 0]).all()
    assert boot.separated == sum(without_the_one)
    assert boot.intervals["upper"][1] == np.inf
    message = finding(sr.analyze("y ~ x", frame, bootstrap=200), "bootstrap-separation")
    mentions(message, f"{boot.separated} of 200", "only events among observations whose x was 1", "unbounded")


def test_an_absent_level_leaves_only_its_own_coefficient_missing():
    frame = survey()
    frame.loc[0, "group"] = "rare"
    boot = sr.fit("score ~ x + group", frame).bootstrap(100)
    absent = [boot.counts(index)[0] == 0 for index in range(100)]
    assert (np.isnan(boot.draws) == np.outer(absent, [0, 0, 0, 0, 1])).all()
    assert boot.lacking == sum(absent)


@pytest.mark.slow
def test_the_report_uses_the_same_resamples_for_r2_and_the_ranking():
    frame, formula = survey(), f"score ~ {TERMS}"
    boot, x, y = sr.fit(formula, frame).bootstrap(100), columns(frame), frame["score"].to_numpy()
    own = [sm.WLS(y, x, boot.counts(index)).fit().rsquared for index in range(100)]
    original = 1 - ((y - boot.draws @ x.T) ** 2).mean(axis=1) / y.var()
    model = analysed(formula, frame, bootstrap=100)
    r2 = model["metrics"]["r2"]
    counts, fitted = [boot.counts(index) for index in range(100)], sm.OLS(y, x).fit().fittedvalues
    held_fixed = [r2_score(y, fitted, sample_weight=count) for count in counts]
    assert [r2["lower"], r2["upper"]] == pytest.approx(np.quantile(held_fixed, [0.025, 0.975]))
    assert r2["corrected"] == pytest.approx(r2["estimate"] - np.mean(own - original))
    unseen = [r2_score(y[count == 0], x[count == 0] @ draw) for count, draw in zip(counts, boot.draws, strict=True)]
    margin = np.ptp(np.quantile(unseen, [0.025, 0.975])) / 2
    centre = (r2["corrected"] + np.median(unseen)) / 2
    assert [r2["corrected_lower"], r2["corrected_upper"]] == pytest.approx([centre - margin, centre + margin])
    first = np.bincount(np.abs(boot.draws * x.std(axis=0)).argmax(axis=1), minlength=6) / 100
    assert [row["ranked_first"] for row in model["coefficients"][1:]] == pytest.approx(first[1:])


def test_the_risk_differences_interval_standardises_each_resample():
    frame, formula = survey(), f"ill ~ {TERMS}"
    boot = sr.fit(formula, frame).bootstrap(100)
    treated, untreated = (1 / (1 + np.exp(-boot.draws @ columns(frame.assign(treated=t)).T)) for t in ("Yes", "No"))
    differences = [np.average(treated[i] - untreated[i], weights=boot.counts(i)) for i in range(100)]
    row = analysed(formula, frame, exposure="treated", bootstrap=100)["marginal"][0]
    expected = np.quantile(differences, [0.025, 0.975])
    assert [row["risk_difference_lower"], row["risk_difference_upper"]] == pytest.approx(expected)


def test_the_default_bootstrap_gives_way_to_large_data_but_an_explicit_one_runs(monkeypatch):
    monkeypatch.setattr("statreport.limits.DEFAULT_BOOTSTRAP_COST", 100)
    mentions(finding(sr.analyze("ill ~ x", survey()), "bootstrap-skipped"), "360 rows")
    assert analysed("ill ~ x", survey(), bootstrap=50)["bootstrap"]["replicates"] == 50


@pytest.mark.slow
def test_the_default_follows_the_cost_and_says_so(monkeypatch):
    drawn = []
    for budget in np.geomspace(1e9, 1e6, 22):
        monkeypatch.setattr("statreport.limits.DEFAULT_BOOTSTRAP_COST", budget)
        result = sr.analyze("score ~ x", survey())
        summary = result.to_dict()["models"][0]["bootstrap"]
        drawn.append(summary["replicates"] if summary else 0)
        told = [own["code"] for own in result.findings if own["code"] in ("bootstrap-reduced", "bootstrap-skipped")]
        assert told == {2000: [], 500: ["bootstrap-reduced"], 0: ["bootstrap-skipped"]}[drawn[-1]]
    assert list(dict.fromkeys(drawn)) == [2000, 500, 0]
    assert drawn == sorted(drawn, reverse=True)


@pytest.mark.slow
def test_scoring_fewer_resamples_moves_no_metric_by_more_than_its_monte_carlo_error(monkeypatch):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"x": random.normal(size=20_000)})
    frame["y"] = frame["x"] + random.logistic(size=len(frame)) > 0
    few = analysed("y ~ x", frame, bootstrap=400)
    monkeypatch.setattr("statreport.fitting.bootstrap.LEAST_SCORED", 400)
    every = analysed("y ~ x", frame, bootstrap=400)
    assert few["bootstrap"]["scored"] < every["bootstrap"]["scored"] == 400
    assert few["coefficients"] == every["coefficients"]
    for name in ("auc", "brier", "r2_nagelkerke"):
        assert few["metrics"][name]["corrected"] == pytest.approx(every["metrics"][name]["corrected"], abs=2e-3)


@pytest.mark.slow
def test_class_risks_of_many_rows_are_those_of_exact_refits():
    random = np.random.default_rng(1)
    frame = pd.DataFrame({"x": random.normal(size=3000), "group": random.choice(["a", "b"], 3000)})
    frame["y"] = np.array(["p", "q", "r"])[
        (np.outer(frame["x"], [0, 1, -1]) + random.gumbel(size=(3000, 3))).argmax(axis=1)
    ]
    boot = sr.fit("y ~ x + group", frame, baseline="p").bootstrap(20)
    differences = []
    for index in range(20):
        rows = frame.loc[frame.index.repeat(boot.counts(index))]
        refit = sr.fit("y ~ x + group", rows, baseline="p", as_is=["y"])
        risks = [
            refit.predict(rows.assign(**change))["p_q"].mean()
            for change in ({"x": rows["x"] + 1}, {}, {"group": "b"}, {"group": "a"})
        ]
        differences.append([risks[0] - risks[1], risks[2] - risks[3]])
    found = [
        row for row in analysed("y ~ x + group", frame, baseline="p", bootstrap=20)["marginal"] if row["outcome"] == "q"
    ]
    limits = [[row[f"risk_difference_{side}"] for row in found] for side in ("lower", "upper")]
    assert np.array(limits) == pytest.approx(np.quantile(differences, [0.025, 0.975], axis=0), abs=5e-6)


def test_the_default_runs_where_there_was_nothing_to_impute():
    assert analysed("ill ~ x", survey(), impute=3, bootstrap=None)["bootstrap"]["replicates"] == 2000


def test_draws_that_repeat_the_estimate_are_ties_whichever_way_they_are_rounded():
    """Half of the draws are ties and the rest symmetric, so BCa has no bias to correct, and is the percentile."""
    others = np.linspace(-1, 1, 200)
    rule = IntervalRule("bca", 0.9, jackknife_weights=np.ones(2))
    for rounding in (-1e-15, 1e-15):
        draws = 1 + np.append(others, np.full(200, rounding))
        limits = rule.limits(draws, np.array(1.0), jackknife=np.array([0.9, 1.1]))
        assert limits[:2] == pytest.approx(np.quantile(draws, [0.05, 0.95]))
