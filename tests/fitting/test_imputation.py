"""Our own imputations. Their bias and coverage are simulated in benchmarks/calibration."""

import numpy as np
import pandas as pd
import pytest
from outcome_kinds import each_family, formula_of, table
from support import analysed, finding, markdown, mentions, refusal

import statreport as sr


def with_gaps(frame, *names, share=0.2, seed=1):
    random = np.random.default_rng(seed)
    return frame.assign(**{name: frame[name].mask(random.random(len(frame)) < share) for name in names})


def coefficient(model, term):
    return model.coefficients.query("term == @term").iloc[0]


@pytest.mark.slow
@each_family
@pytest.mark.parametrize("terms", ["x + age + group", "x * group + age"])
def test_every_family_stays_near_its_full_data(family, terms, tmp_path):
    full = table(400)
    formula = formula_of(family, terms)
    result = sr.analyze(formula, with_gaps(full, "x", "group", share=0.15), family=family, impute=4)
    model = result.to_dict()["models"][0]
    assert model["n"] == 400
    assert model["crosscheck"]["status"] == "agreed"
    assert model["bootstrap"] is None
    ours = result.table("coefficients")
    whole = sr.fit(formula, full, family=family).coefficients
    assert (abs(ours["estimate"] - whole["estimate"]) < 2 * ours["std_error"]).all()
    assert ours["fmi"].between(0, 1).all()
    assert (ours["std_error"] / whole["std_error"]).mean() > 1
    if terms.startswith("x +"):
        text = markdown(result, tmp_path)
        mentions(text, "Rubin's rules", "imputed 4 times", "Observed and imputed values", "Complete data", "chains")
        assert "complete-case" not in text


def test_it_removes_the_bias_of_complete_rows():
    frame = table(3000)
    gaps = frame.assign(x=frame["x"].mask(np.random.default_rng(100).random(3000) < 0.8 * (frame["score"] > 10.3)))
    full = coefficient(sr.fit("score ~ x + age", frame), "x")["estimate"]
    assert abs(coefficient(sr.fit("score ~ x + age", gaps), "x")["estimate"] - full) > 0.07
    assert coefficient(sr.fit("score ~ x + age", gaps, impute=10), "x")["estimate"] == pytest.approx(full, abs=0.03)


def test_a_curve_keeps_its_shape():
    frame = table(1500)
    frame["y"] = frame["x"] ** 2 + np.random.default_rng(5).normal(size=1500)
    model = sr.fit("y ~ x + I(x**2)", with_gaps(frame, "x", share=0.4), impute=5)
    assert model.coefficients["estimate"].iloc[2] == pytest.approx(1, abs=0.1)


def test_imputation_i_depends_on_the_seed_and_i_alone():
    def traces(**options):
        return analysed("ill ~ x + group", with_gaps(table(), "x", "group"), **options)["imputation"]["variables"][0][
            "traces"
        ]

    assert traces(impute=2, workers=1) == traces(impute=4, workers=2)[:2]
    assert traces(impute=2) != traces(impute=2, seed=7)


@pytest.mark.parametrize(
    "options",
    [
        {"cluster": "site"},
        {"weights": "weight", "weight_type": "sampling"},
        {"weights": "weight", "weight_type": "sampling", "strata": "stratum", "cluster": "site"},
        {"covariance": "hc3"},
    ],
)
def test_with_each_way_of_sampling(options):
    full = table().assign(stratum=lambda frame: frame["site"] // 5)
    ours = coefficient(sr.fit("ill ~ x + age", with_gaps(full, "age", share=0.05), impute=5, **options), "x")
    whole = coefficient(sr.fit("ill ~ x + age", full, **options), "x")
    for field in ("estimate", "std_error", "lower"):
        assert ours[field] == pytest.approx(whole[field], abs=0.02)


def test_frequency_weights_equal_repeated_rows():
    frame = with_gaps(table(), "x")
    weighted = sr.fit("score ~ x", frame, weights="copies", weight_type="frequency", impute=3)
    repeated = sr.fit("score ~ x", frame.loc[frame.index.repeat(frame["copies"])], impute=3, as_is=list(frame))
    assert weighted.coefficients["std_error"].tolist() == pytest.approx(repeated.coefficients["std_error"].tolist())


def test_rows_without_the_outcome_stay_only_with_auxiliary_variables(tmp_path):
    frame = with_gaps(table(), "ill", "x")
    assert analysed("ill ~ x", frame, impute=3)["n"] == frame["ill"].count()
    result = sr.analyze("ill ~ x", frame, impute=3, auxiliary=["score"])
    model = result.to_dict()["models"][0]
    assert model["n"] == len(frame)
    assert model["outcomes"][0]["counts"] == [(frame["ill"] == 0).sum(), frame["ill"].sum()]
    mentions(markdown(result, tmp_path), "auxiliary variable score", "had to be imputed")


def test_exclusions_run_first():
    frame = with_gaps(table(), "x")
    excluded = sr.fit("score ~ x", frame, impute=3, exclude="age > 60")
    assert excluded.coefficients.equals(sr.fit("score ~ x", frame.query("age <= 60"), impute=3).coefficients)


def test_a_sparse_category_and_a_separated_imputation_model():
    frame = table()
    frame["group"] = np.where(frame["age"] > 50, "old", "young")
    frame.loc[:1, "group"] = "rare"
    frame.loc[200:, "group"] = None
    model = analysed("score ~ x + group", frame, impute=5, auxiliary=["age"])
    [variable] = model["imputation"]["variables"]
    shares = dict(zip(variable["levels"], variable["imputed"], strict=True))
    assert shares["old"] == pytest.approx((frame["age"][200:] > 50).mean(), abs=0.1)
    assert shares["rare"] < 0.1


def test_collinear_columns_in_an_imputation_model():
    frame = with_gaps(table(), "x").assign(months_old=lambda frame: 12 * frame["age"])
    plain = coefficient(sr.fit("score ~ x + age", frame, impute=20), "x")
    doubled = coefficient(sr.fit("score ~ x + age", frame, impute=20, auxiliary=["months_old"]), "x")
    assert doubled["estimate"] == pytest.approx(plain["estimate"], abs=plain["std_error"] / 2)


def test_a_column_that_is_almost_all_missing():
    model = sr.fit("score ~ x + age", with_gaps(table(), "x", share=0.9), impute=3)
    mentions(finding(model, "mostly-missing"), "x was missing")
    mentions(finding(model, "few-imputations"), "Use at least")
    mentions(refusal(sr.fit, "score ~ x", with_gaps(table(), "x", share=0.99), impute=3), "x is observed in only")


def test_a_column_that_was_derived_from_another():
    frame = with_gaps(table(), "age").assign(decade=lambda frame: frame["age"] // 10)
    model = sr.fit("score ~ x + age", frame, impute=5, auxiliary=["decade"])
    mentions(finding(model, "imputed-twice"), "age", "decade")
    assert coefficient(model, "age")["estimate"] == pytest.approx(0.02, abs=0.008)


def test_nothing_to_impute():
    model = sr.fit("score ~ x", table(), impute=5)
    assert finding(model, "nothing-to-impute")
    assert model.coefficients.equals(sr.fit("score ~ x", table()).coefficients)


def test_the_missing_finding_names_impute():
    assert "impute" in finding(sr.fit("score ~ x", with_gaps(table(), "x")), "missing")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"impute": 1}, "at least 2"),
        ({"auxiliary": ["age"]}, "needs impute"),
        ({"impute": 5, "auxiliary": ["aeg"]}, "age"),
        ({"impute": 5, "bootstrap": 100}, "bootstrap is not offered"),
        ({"impute": 5, "penalty": "lasso"}, "lasso"),
        ({"impute": 5, "interval": "profile"}, "Profile intervals"),
    ],
)
def test_what_is_refused(options, words):
    assert words in refusal(sr.analyze, "ill ~ x", with_gaps(table(), "x"), **options)


def test_a_pooled_model_is_not_resampled():
    assert "Rubin" in refusal(sr.fit("ill ~ x", with_gaps(table(), "x"), impute=3).bootstrap)


def test_a_cluster_that_lacks_most_values_starts_and_stays_at_its_own_level():
    random = np.random.default_rng(0)
    site = np.repeat(np.arange(10), 200)
    frame = pd.DataFrame({"site": site, "x": site + random.normal(size=2000), "y": random.normal(size=2000)})
    frame.loc[(site == 8) & (np.arange(2000) % 200 >= 20), "x"] = np.nan
    own_level = frame.loc[site == 8, "x"].mean()
    model = analysed("y ~ x", frame, cluster="site", impute=5)
    traces = np.mean(model["imputation"]["variables"][0]["traces"], axis=0)
    assert traces == pytest.approx(own_level, abs=0.25)
    _, lower, upper = model["imputation"]["variables"][0]["imputed"]
    assert upper - lower == pytest.approx(1.35, abs=0.25)  # of a standard normal


def test_a_variable_with_few_imputed_values_has_no_trace(tmp_path):
    frame = with_gaps(table(200), "x")
    frame.loc[:1, "age"] = np.nan
    result = sr.analyze("score ~ age + x", frame, impute=3)
    mentions(markdown(result, tmp_path), "fewer imputed values than these are not shown")
