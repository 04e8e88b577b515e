"""A trial's risks by a time, which assume no proportional hazards. tests/reference/competing.R wrote R's values."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.proportion import confint_proportions_2indep
from support import REFERENCE, analysed, markdown, mentions

import statreport as sr

R = json.loads((REFERENCE / "competing.json").read_text(encoding="utf-8"))
TRIAL = {"exposure": "arm", "design": "trial", "times": [8]}
TIED = TRIAL | {"times": [4]}
ANY = "Surv(years, status > 0) ~ arm"


@pytest.fixture
def frame():
    return pd.read_csv(REFERENCE / "competing.csv").drop(columns="site")


def close(ours, theirs, rtol=1e-6):
    np.testing.assert_allclose(np.array(ours, float), np.array(theirs, float), rtol=rtol)


def risks(model):
    return [row["risk"] for row in model["risks"]]


def error(model, degrees=np.inf):
    [contrast] = model["marginal"]
    return (contrast["risk_difference_upper"] - contrast["risk_difference"]) / stats.t.ppf(0.975, degrees)


def late_effect(rows, seed):
    """The arms are alike for a year, and then the drug cuts the hazard to a fifth."""
    random = np.random.default_rng(seed)
    arm = np.arange(rows) % 2
    x = random.normal(size=rows)
    years = random.exponential(3 * np.exp(-x / 2))
    years = np.where((arm == 1) & (years > 1), 1 + 5 * (years - 1), years)
    return pd.DataFrame({"arm": arm, "x": x, "years": np.minimum(years, 6), "died": (years < 6) * 1})


def test_two_unadjusted_arms_have_kaplan_meier_risks(frame):
    model = analysed("Surv(whole, status > 0) ~ arm", frame, **TIED)
    close(risks(model), R["trial"]["risk"])
    close(error(model), np.hypot(*R["trial"]["std_error"]))
    close(model["margins"][0]["estimate"], np.diff(R["trial"]["risk"])[0])


def test_where_events_compete_they_are_aalen_johansens(frame):
    model = analysed("Surv(whole, status == 1) ~ arm", frame, **TIED)
    close(risks(model), R["tied"]["estimate"][:2])
    close(error(model), np.hypot(*R["tied"]["std_error"][:2]))


def test_strata_are_averaged_over(frame):
    model = analysed("Surv(whole, status > 0) ~ arm + strata(centre)", frame, **TIED)
    shares = frame["centre"].value_counts(normalize=True).sort_index().to_numpy()
    close(risks(model), np.reshape(R["trial_strata"]["risk"], (2, 2)) @ shares)
    close(error(model), np.linalg.norm(np.reshape(R["trial_strata"]["std_error"], (2, 2)) * shares))


def test_strata_too_small_for_both_arms_are_taken_together(frame):
    model = analysed("Surv(whole, status > 0) ~ arm + strata(block)", frame.assign(block=frame.index // 8), **TIED)
    assert model["time_to_event"]["merged_strata"]
    close(risks(model), R["trial"]["risk"])


@pytest.mark.parametrize(
    ("case", "formula", "options"),
    [
        ("within_arms", f"{ANY} + x", {}),
        ("within_cells", f"{ANY} + x + strata(centre)", {}),
        ("with_a_modifier", f"{ANY} * x", {}),
        ("weighted_within_arms", f"{ANY} + x", {"weights": "weight", "weight_type": "sampling"}),
        ("competing_within_arms", "Surv(years, status == 1) ~ arm + x", {}),
    ],
)
def test_with_covariates_each_arm_has_a_baseline(case, formula, options, frame):
    model = analysed(formula, frame, **TRIAL, **options)
    close(risks(model), R[case])
    close(next(row["estimate"] for row in model["margins"] if row["term"] == "arm"), np.diff(R[case])[0])


def test_clustered_errors_are_the_jackknifes():
    """Margins keep the error; with so few survivors, the risks have score limits."""
    model = analysed(f"{ANY} + x", REFERENCE / "competing.csv", **TRIAL, cluster="site", covariance="model")
    close(next(row["std_error"] for row in model["margins"] if row["term"] == "arm"), R["within_arms_errors"][2], 1e-4)


@pytest.mark.slow
@pytest.mark.parametrize("terms", ["arm", "arm + x"])
def test_a_late_effect_leaves_no_early_difference(terms):
    frame = late_effect(1200, 2)
    options = TRIAL | {"times": [1]}
    [delta] = analysed(f"Surv(years, died) ~ {terms}", frame, **options)["marginal"]
    assert delta["risk_difference_lower"] < 0 < delta["risk_difference_upper"]
    [drawn] = sr.analyze(f"Surv(years, died) ~ {terms}", frame, bootstrap=300, **options).to_dict()["models"][0][
        "marginal"
    ]
    for limit in ("risk_difference_lower", "risk_difference_upper"):
        assert drawn[limit] == pytest.approx(delta[limit], abs=0.012)


def test_imputed_sets_each_have_their_baselines():
    frame = late_effect(600, 4)
    frame.loc[::5, "x"] = np.nan
    [contrast] = analysed("Surv(years, died) ~ arm + x", frame, **TRIAL | {"times": [1]}, impute=4)["marginal"]
    early = (frame["years"] <= 1).groupby(frame["arm"]).mean()
    assert contrast["risk_difference"] == pytest.approx(early[1] - early[0], abs=0.03)


def test_the_report_names_the_method(frame, tmp_path):
    text = markdown(sr.analyze(ANY, frame, **TRIAL, bootstrap=0), tmp_path)
    mentions(text, "Kaplan-Meier estimates in each arm", "without assuming proportional hazards")
    assert "derived from the Cox model" not in text


@pytest.mark.parametrize("terms", ["arm", "arm + x"])
def test_an_arm_without_events_has_a_risk_and_a_difference(terms):
    """Nobody is censored early, so the limits are those of 7 of 40 against 0 of 40, by statsmodels."""
    years = np.r_[np.linspace(0.1, 0.9, 7), np.full(73, 2.0)]
    frame = pd.DataFrame(
        {"arm": ["a"] * 40 + ["b"] * 40, "years": years, "died": (years < 1) * 1, "x": np.arange(80) % 2}
    )
    [contrast] = analysed(f"Surv(years, died) ~ {terms}", frame, **TRIAL | {"times": [1]})["marginal"]
    limits = [contrast[f"risk_difference{end}"] for end in ("", "_lower", "_upper")]
    expected = [-7 / 40, *confint_proportions_2indep(0, 40, 7, 40, method="newcomb")]
    assert limits == pytest.approx(expected, abs=1e-9 if terms == "arm" else 0.005)


def test_the_table_names_the_method_of_each_times_intervals(frame, tmp_path):
    result = sr.analyze(ANY, frame, **TRIAL | {"times": [0.05, 4]}, bootstrap=0)
    assert [row["interval"] for row in result.to_dict()["models"][0]["marginal"]] == ["effective score", "delta"]
    text = result.save(tmp_path / "report.md").read_text(encoding="utf-8")
    assert (
        "At 0.05 years, when some groups had few events" in text
        and "The other intervals are by the delta method." in text
    )
