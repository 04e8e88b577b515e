"""Risks, their differences and their ratios where a group has few events, or none."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint
from support import analysed, finding, markdown, mentions

import statreport as sr
from statreport.core.proportions import koopman, newcombe, wilson

TRIAL = {"design": "trial", "exposure": "arm", "reference": {"arm": "Control"}, "bootstrap": 0}
Z = stats.norm.isf(0.025)
TABLES = [(0, 40, 7, 40), (7, 40, 0, 40), (3, 500, 12, 500), (20, 20, 13, 25), (0, 10, 15, 15), (36, 40, 16, 80)]


def arms(**counts):
    rows = [(arm, int(place < events)) for arm, (events, size) in counts.items() for place in range(size)]
    frame = pd.DataFrame(rows, columns=["arm", "ill"])
    return frame.assign(age=np.random.default_rng(2).normal(size=len(frame)))


def limits(row, measure):
    upper = row[f"{measure}_upper"]
    return [row[f"{measure}_lower"], np.inf if upper is None else upper]


def difference_limits(*table):
    return list(confint_proportions_2indep(*table, method="newcomb"))


def ratio_limits(x1, n1, x0, n0):
    """Where Pearson's statistic, at the likeliest risks with that ratio, reaches its critical value."""

    def excess(log_ratio):
        ratio = np.exp(log_ratio)
        top = min(1, 1 / ratio)
        fitted = optimize.minimize_scalar(
            lambda share: -stats.binom.logpmf([x1, x0], [n1, n0], [min(ratio * top * share, 1), top * share]).sum(),
            bounds=(0, 1),
            options={"xatol": 1e-13},
        )
        risks = np.array([ratio, 1]) * top * fitted.x
        sizes = np.array([n1, n0])
        return (([x1, x0] - sizes * risks) ** 2 / (sizes * risks * (1 - risks))).sum() - Z**2

    centre = np.log(max(x1, 0.01) / n1 / (max(x0, 0.01) / n0))
    lower = np.exp(optimize.brentq(excess, centre - 8, centre)) if x1 else 0
    return [lower, np.exp(optimize.brentq(excess, centre, centre + 8)) if x0 else np.inf]


def summary(result, folder):
    return re.search(r"## Summary\s+(.*)", markdown(result, folder))[1].replace("\xa0", " ")


@pytest.mark.slow
@pytest.mark.parametrize("family", ["logit", "probit", "poisson"])
@pytest.mark.parametrize("table", TABLES, ids=str)
def test_two_arms_have_score_intervals(table, family):
    model = analysed("ill ~ arm", arms(Drug=table[:2], Control=table[2:]), family=family, **TRIAL)
    [row] = model["marginal"]
    assert limits(row, "risk") == pytest.approx(proportion_confint(*table[:2], method="wilson"))
    assert limits(row, "risk_difference") == pytest.approx(difference_limits(*table))
    assert limits(row, "risk_ratio") == pytest.approx(ratio_limits(*table), rel=1e-5)
    assert row["nnt"] == pytest.approx(1 / abs(table[0] / table[1] - table[2] / table[3]))
    assert model["crosscheck"]["status"] != "differs"
    [margin] = model["margins"]
    assert [margin["lower"], margin["upper"]] == pytest.approx(difference_limits(*table))


@pytest.mark.parametrize(
    ("formula", "options"),
    [
        ("cbind(events, others) ~ arm", {}),
        ("ill ~ arm", {"weights": "cases", "weight_type": "frequency"}),
    ],
)
@pytest.mark.parametrize("events", [0, 2])
def test_grouped_data_are_their_cases(formula, options, events):
    frame = pd.DataFrame({"arm": ["Drug", "Control"], "events": [events, 7], "others": [40 - events, 33]})
    if options:
        frame = frame.melt("arm", value_name="cases").assign(ill=[1, 1, 0, 0]).query("cases > 0")
    [row] = analysed(formula, frame, **TRIAL, **options)["marginal"]
    assert limits(row, "risk_difference") == pytest.approx(difference_limits(events, 40, 7, 40))
    assert limits(row, "risk_ratio") == pytest.approx(ratio_limits(events, 40, 7, 40), rel=1e-5)


def test_rows_of_counts_that_differ_widely_are_not_pooled():
    frame = pd.DataFrame({"arm": ["Drug", "Control"] * 10, "events": [1, 2, 30, 45] * 5, "size": 50})
    [row] = analysed("cbind(events, size - events) ~ arm", frame, **TRIAL)["marginal"]
    assert np.ptp(limits(row, "risk_difference")) > 3 * np.ptp(difference_limits(155, 500, 235, 500))


def test_two_of_three_arms_without_events(tmp_path):
    result = sr.analyze("ill ~ arm", arms(Control=(0, 40), Low=(0, 30), High=(6, 35)), **TRIAL)
    rows = {row["level"]: row for row in result.to_dict()["models"][0]["marginal"]}
    assert limits(rows["Low"], "risk_difference") == pytest.approx(difference_limits(0, 30, 0, 40))
    assert [rows["Low"]["risk_ratio"], *limits(rows["Low"], "risk_ratio")] == [None, 0, np.inf]
    assert limits(rows["High"], "risk_ratio") == pytest.approx(ratio_limits(6, 35, 0, 40), rel=1e-5)
    mentions(summary(result, tmp_path), "17.1 percentage points")


@pytest.mark.parametrize(
    ("reference", "told"),
    [
        ("Control", ["was 0 (95% CI 0 to 0.52)", "−17.5 percentage points (−31.9 to −5.1)", "one fewer"]),
        ("Drug", ["was infinite (95% CI 1.94 to infinity)", " 17.5 percentage points (5.1 to 31.9)", "one more"]),
    ],
)
@pytest.mark.parametrize("formula", ["ill ~ arm", "ill ~ arm + age"])
def test_the_summary_of_an_arm_without_events(formula, reference, told, tmp_path):
    result = sr.analyze(formula, arms(Drug=(0, 40), Control=(7, 40)), **TRIAL | {"reference": {"arm": reference}})
    text = summary(result, tmp_path)
    mentions(text, *told, "was 6 (95% CI 4 to 20)")
    assert ("Without adjustment" in text) == ("age" in formula)
    assert "After adjustment" not in text
    assert not re.search("remove|merge", finding(result, "separation"))
    mentions(markdown(result, tmp_path), "Newcombe", "Koopman")


def test_a_cohort_is_not_compared_without_its_confounders():
    model = analysed("ill ~ arm + age", arms(Drug=(0, 40), Control=(7, 40)), **TRIAL | {"design": "cohort"})
    assert not [row for row in model["marginal"] if row["term"] == "arm"]


def test_a_modelled_risk_ratio_has_one_interval_and_its_test():
    """Wald's interval, 0.04 to 1.03, includes 1."""
    model = analysed("ill ~ arm", arms(Drug=(2, 100), Control=(9, 100)), family="poisson", **TRIAL)
    p_value = stats.chi2_contingency([[2, 98], [9, 91]], correction=False).pvalue
    for table in ("effects", "coefficients"):
        [row] = [row for row in model[table] if row["level"] == "Drug"]
        assert np.exp([row["lower"], row["upper"]]) == pytest.approx(ratio_limits(2, 100, 9, 100), rel=1e-5)
        assert row["p_value"] == pytest.approx(p_value)
    assert model["terms"][0]["p_value"] == pytest.approx(p_value)


def test_intervals_on_either_side_of_no_effect_are_called_borderline(tmp_path):
    table = (0, 40, 4, 40)
    assert difference_limits(*table)[1] > 0 > np.log(ratio_limits(*table)[1])
    text = summary(sr.analyze("ill ~ arm", arms(Drug=table[:2], Control=table[2:]), **TRIAL), tmp_path)
    assert "borderline" in text
    assert "compatible with either" not in text


@pytest.mark.parametrize("events", [0, 3])
def test_copies_of_each_patient_add_nothing_when_clustered(events):
    patients = arms(Drug=(events, 150), Control=(9, 150)).reset_index(names="patient")
    [row] = analysed("ill ~ arm", pd.concat([patients] * 5), cluster="patient", **TRIAL)["marginal"]
    assert row["interval"] == "effective score"
    assert limits(row, "risk_difference") == pytest.approx(difference_limits(events, 150, 9, 150), abs=0.002)
    assert limits(row, "risk_ratio") == pytest.approx(ratio_limits(events, 150, 9, 150), rel=0.05)


def test_unequal_weights_leave_fewer_cases_in_an_arm_without_events():
    frame = arms(Drug=(0, 100), Control=(20, 100)).assign(weight=[1, 9] * 100)
    [row] = analysed("ill ~ arm", frame, weights="weight", weight_type="sampling", **TRIAL)["marginal"]
    kish = 500**2 / (50 + 50 * 81)
    assert row["risk_upper"] == pytest.approx(proportion_confint(0, kish, method="wilson")[1], rel=0.04)


def test_an_idle_covariate_leaves_the_score_intervals_as_they_were():
    frame = arms(Drug=(2, 100), Control=(8, 100)).assign(side=[0, 1] * 100)
    row = analysed("ill ~ arm + side", frame, **TRIAL)["marginal"][0]
    assert limits(row, "risk_difference") == pytest.approx(difference_limits(2, 100, 8, 100))
    assert limits(row, "risk_ratio") == pytest.approx(ratio_limits(2, 100, 8, 100), rel=1e-5)


def test_a_marginal_effect_has_its_risk_differences_bootstrap_limits():
    model = analysed("ill ~ arm + age", arms(Drug=(30, 100), Control=(45, 100)), **TRIAL | {"bootstrap": 125})
    margin = next(row for row in model["margins"] if row["term"] == "arm")
    assert margin["interval"] == "bootstrap"
    assert [margin["lower"], margin["upper"]] == limits(model["marginal"][0], "risk_difference")


@pytest.mark.slow
@pytest.mark.parametrize("family", ["logit", "poisson"])
@pytest.mark.parametrize("reference", ["Control", "Drug"])
def test_no_limit_is_left_where_it_ran_off(family, reference, tmp_path):
    frame = arms(Drug=(3, 500), Control=(12, 500))
    options = TRIAL | {"reference": {"arm": reference}, "bootstrap": 500, "show_intervals": "bootstrap"}
    result = sr.analyze("ill ~ arm", frame, family=family, **options)
    model = result.to_dict()["models"][0]
    assert model["crosscheck"]["status"] == "agreed"
    assert [row["bootstrap_status"] for row in model["effects"] if row["level"] != reference] == ["unbounded"]
    assert not re.search("×10⁻?[⁰¹²³⁴⁵⁶⁷⁸⁹]{2}|too wide|compatible with", markdown(result, tmp_path))


def test_a_ratio_of_rates_that_ran_off_is_zero():
    frame = arms(Drug=(2, 300), Control=(40, 300))
    frame.loc[frame.index[-5:], "ill"] = 2
    [row] = analysed("ill ~ arm", frame, family="poisson", **TRIAL | {"bootstrap": 250})["marginal"]
    assert row["risk_ratio_lower"] == 0


def test_a_bootstrap_runs_or_says_why_not_when_the_reference_is_separated():
    frame = arms(Drug=(7, 40), Control=(0, 40))
    assert analysed("ill ~ arm", frame, bootstrap=125)["bootstrap"]["replicates"] == 125
    mentions(finding(sr.analyze("ill ~ arm", frame), "bootstrap-skipped"), "no coefficient has a finite estimate")


@pytest.mark.parametrize(
    ("sizes", "risks"), [((40, 40), (0.02, 0.18)), ((15, 60), (0.9, 0.7)), ((200, 200), (0.01, 0.03))]
)
def test_exact_coverage_over_every_table(sizes, risks):
    events = np.array(np.meshgrid(*(np.arange(size + 1) for size in sizes))).reshape(2, -1)
    totals = np.broadcast_to(np.array(sizes)[:, None], events.shape)
    chances = stats.binom.pmf(events, totals, np.array(risks)[:, None]).prod(axis=0)
    for method, truth in ((newcombe, risks[0] - risks[1]), (koopman, risks[0] / risks[1])):
        lower, upper = method(events / totals, totals, Z)
        assert 0.93 < chances @ ((lower <= truth) & (truth <= upper)) < 0.99
    lower, upper = wilson(events / totals, totals, Z)
    assert ((lower >= 0) & (lower <= events / totals) & (events / totals <= upper) & (upper <= 1)).all()


def vaccine_trial():
    """None of 120 against 7 of 118."""
    place = np.arange(238)
    return pd.DataFrame({"arm": (place < 120) * 1, "ill": (place >= 231) * 1, "sex": place % 2, "x": np.sin(place)})


def test_a_separated_coefficient_under_firths_penalty_has_no_bootstrap_limits():
    result = sr.analyze("ill ~ arm + x", vaccine_trial(), penalty="firth", bootstrap=40)
    limits = result.table("coefficients").set_index("term")["bootstrap_upper"]
    assert pd.isna(limits["arm"]) and np.isfinite(limits["x"])
    assert "bootstrap-separated-data" in {found["code"] for found in result.findings}
    intervals = sr.fit("ill ~ arm + x", vaccine_trial(), penalty="firth").bootstrap(40).intervals
    assert intervals["upper"].isna().tolist() == [False, True, False]


def test_subgroups_without_any_estimate_are_not_tested():
    result = sr.analyze("ill ~ arm", vaccine_trial(), exposure="arm", subgroups=["sex"], bootstrap=0)
    assert result.table("subgroups")["interaction_p"].isna().all()


def test_a_ridge_gives_no_interval_to_an_arm_without_events():
    options = {"exposure": "arm", "design": "trial", "penalty": "ridge", "alpha": 0.01, "bootstrap": 40}
    result = sr.analyze("ill ~ arm + x", vaccine_trial(), **options)
    assert result.table("marginal")["risk_ratio_upper"].isna().all()
    assert {found["code"]: found["severity"] for found in result.findings}["bootstrap-separated-data"] == "warning"
