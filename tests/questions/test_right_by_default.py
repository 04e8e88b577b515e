"""Tests, contrasts and terms in the cases where the usual method misleads, and programs written for 0.2.0."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.proportion import confint_proportions_2indep
from support import mentions

import statreport as sr
from statreport.folder.differences import ResultsComparer


def firms(seed, levels=30, rows=3):
    random = np.random.default_rng(seed)
    firm = np.repeat(np.arange(levels), rows)
    return pd.DataFrame({"y": random.normal(size=len(firm)), "x": random.uniform(1, 9, len(firm)), "firm": firm})


def analysed(formula, frame, **options):
    return sr.analyze(formula, frame, bootstrap=0, as_is=list(frame), workers=1, **options)


def model_of(formula, frame, **options):
    return analysed(formula, frame, **options).to_dict()["models"][0]


def test_a_test_of_many_small_levels_keeps_its_size():
    fits = (sr.fit("y ~ x + C(firm)", firms(seed), as_is=["firm"], workers=1) for seed in range(60))
    assert sum(fit.test("firm")["p_value"] < 0.05 for fit in fits) <= 5


def test_rao_and_scotts_test_of_a_one_way_layout():
    frame = firms(0)
    groups = frame.groupby("firm")["y"]
    centring = np.eye(30) - 1 / 30
    spread = centring @ np.diag(groups.var() * (2 / 3 + 3 / 2) / 2) @ centring
    ratio = 3 * groups.mean().var() * 29 / np.trace(spread)
    degrees = np.trace(spread) ** 2 / (spread**2).sum(), 29 * 30 / (2 * 90 * (29 / 90) ** 2)
    [test] = model_of("y ~ C(firm)", frame, tests={"Firms": ["firm"]})["tests"]
    assert (test["method"], test["df"]) == ("Rao-Scott", 29)
    assert test["p_value"] == pytest.approx(stats.f.sf(ratio, *degrees))
    assert stats.chi2.sf(test["statistic"], 29) == pytest.approx(test["p_value"])


@pytest.mark.parametrize("options", [{"joint_test": "wald"}, {"covariance": "hc1"}])
def test_a_chosen_wald_test_of_small_levels_is_withheld(options):
    result = analysed("y ~ x + C(firm)", firms(0), **options)
    assert result.to_dict()["models"][0]["terms"][1]["p_value"] is None
    assert "no-robust-test" in [finding["code"] for finding in result.findings]
    with pytest.raises(sr.StatReportError) as refusal:
        analysed("y ~ x + C(firm)", firms(0), tests={"Firms": ["firm"]}, **options)
    mentions(str(refusal.value), '"Firms" has 29 restrictions', "Leave out covariance and joint_test")


def test_few_events_within_a_group_get_newcombes_interval():
    cells = {("a", "p"): (4, 30), ("b", "p"): (7, 240), ("a", "q"): (20, 50), ("b", "q"): (30, 60)}
    rows = [(*cell, 1 * (row < events)) for cell, (events, size) in cells.items() for row in range(size)]
    frame = pd.DataFrame(rows, columns=["arm", "site", "y"])
    contrast = {"name": "Arms", "compare": {"arm": ["a", "b"]}, "by": ["site"]}
    few, many = model_of("y ~ arm * site", frame, contrasts=[contrast])["contrasts"]
    assert (few["interval"], many["interval"]) == ("effective score", "delta")
    expected = confint_proportions_2indep(7, 240, 4, 30, method="newcomb")
    assert (few["lower"], few["upper"]) == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize(
    "asked",
    [{}, {"pairwise": ["g"]}, {"tests": {"G": ["g"]}}, {"contrasts": [{"name": "G", "compare": {"g": ["a", "b"]}}]}],
)
def test_a_term_that_is_asked_about_keeps_its_warnings(asked):
    frame = firms(1, 40, 5).assign(g=np.tile(list("aabbc"), 40))
    frame["y"] = 1 * ((frame["y"] > 0) & (frame["g"] != "c"))
    findings = analysed("y ~ x + g", frame, exposure="x", **asked).findings
    [severity] = [finding["severity"] for finding in findings if finding["code"] == "separation"]
    assert severity == ("warning" if asked else "note")


@pytest.mark.parametrize("options", [{"exposure": "sqrt(x)"}, {"per": {"sqrt(x)": 2}}, {"labels": {"sqrt(x)": "Root"}}])
def test_a_root_that_the_study_names_is_told_as_itself(options):
    frame = firms(2)
    slope = np.polyfit(np.sqrt(frame["x"]), frame["y"], 1)[0]
    [effect] = model_of("y ~ sqrt(x)", frame, **options)["effects"]
    assert (effect["term"], effect["estimate"]) == ("sqrt(x)", pytest.approx(slope * (2 if "per" in options else 1)))


def test_a_root_can_be_asked_for_by_its_name(tmp_path):
    frame = firms(2).assign(y=lambda frame: frame["y"] + 3 * np.sqrt(frame["x"]))
    slope = np.polyfit(np.sqrt(frame["x"]), frame["y"], 1)[0]
    assert sr.fit("y ~ sqrt(x)", frame).margins("sqrt(x)")["estimate"].item() == pytest.approx(slope)
    (text := tmp_path / "text.md").write_text('# Discussion\n\nRoot: {{ effect("sqrt(x)") }}, {{ p("sqrt(x)") }}.\n')
    analysed("y ~ sqrt(x)", frame, text=str(text)).save(tmp_path / "report.md")
    mentions((tmp_path / "report.md").read_text(encoding="utf-8"), f"Root: {slope:.2f} (95% CI")


@pytest.mark.parametrize(("last", "differences"), [(0.25, 0), (0.3, 3)])
def test_curves_at_the_rows_own_times_are_compared_at_round_ones(last, differences):
    def results(time, survival):
        curve = {"time": time} | dict.fromkeys(("survival", "lower", "upper"), survival)
        return {"models": [{"kaplan_meier": [curve]}]}

    comparer = ResultsComparer(same_release=False)
    stored, fresh = results([0, 0.31, 0.38, 1.7], [1, 0.75, 0.5, 0.25]), results([0, 0.5, 2], [1, 0.5, last])
    assert len(comparer.differences(stored, fresh)) == differences
    assert comparer.curves_regridded
