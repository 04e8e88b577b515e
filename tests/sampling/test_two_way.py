"""Two-way clusters, against R's fixest (reference/two_way_panels.R) and against leaving each cluster out."""

import json

import numpy as np
import pandas as pd
import pytest
from support import REFERENCE, finding, markdown, mentions, refusal

import statreport as sr
from statreport.cli.arguments import parse
from statreport.sampling import two_way

FRAME = pd.read_csv(REFERENCE / "counts_panel.csv")
CASES = json.loads((REFERENCE / "two_way_panels.json").read_text(encoding="utf-8"))["cases"]
BOTH = ["firm", "year"]


@pytest.mark.parametrize("name", CASES)
def test_textbook_errors_are_those_of_fixest(name):
    case = CASES[name]
    model = sr.analyze(case["formula"], FRAME, covariance="model", bootstrap=0, **case["options"]).to_dict()["models"][
        0
    ]
    rows = {row["term"]: row for row in model["coefficients"]}
    assert (model["n"], model["crosscheck"]["status"]) == (case["n"], "agreed")
    for term, estimate, error in zip(case["term"], case["estimate"], case["std_error"], strict=True):
        row = rows[term.removeprefix("fit_").strip("()")]
        assert (row["estimate"], row["std_error"]) == pytest.approx((estimate, error), rel=1e-5)


def jackknife(columns, outcome, codes):
    whole = np.linalg.lstsq(columns, outcome, rcond=None)[0]
    units = np.unique(codes)
    moves = np.array([np.linalg.lstsq(columns[codes != g], outcome[codes != g], rcond=None)[0] - whole for g in units])
    return moves.T @ moves * (1 - 1 / len(units))


def test_the_default_is_the_jackknife_of_each_less_that_of_their_cells():
    frame = FRAME.assign(period=FRAME.year // 2)
    columns = np.column_stack([np.ones(len(frame)), frame.x])
    ways = (frame.firm, frame.period, frame.firm * 10_000 + frame.period)
    first, second, cells = (jackknife(columns, frame.y.to_numpy(), codes.to_numpy()) for codes in ways)
    table = sr.fit("y ~ x", frame, cluster=["firm", "period"]).coefficients
    assert table["std_error"].to_numpy() == pytest.approx(np.sqrt(np.diag(first + second - cells)))
    swapped = sr.fit("y ~ x", frame, cluster=["period", "firm"]).coefficients
    assert swapped["lower"].to_numpy() == pytest.approx(table["lower"].to_numpy())
    assert ((table["upper"] - table["estimate"]) / table["std_error"]).min() >= 2.446  # t on at most 6


@pytest.mark.parametrize("covariance", ["auto", "model"])
def test_a_negative_variance_gives_way_to_that_of_the_cells(covariance):
    firm, year = np.divmod(np.arange(100), 10)
    frame = pd.DataFrame({"firm": firm, "year": year, "y": 3 + (-1.0) ** (firm + year) * 1.5})
    table = sr.fit("y ~ 1", frame, cluster=BOTH, covariance=covariance, family="linear").coefficients
    assert table["std_error"].item() == pytest.approx(frame.y.sem() if covariance == "auto" else 0.15 * (10 / 9) ** 0.5)


@pytest.mark.parametrize("cells", [9, 3])
def test_the_repair_does_not_depend_on_the_coordinates(cells):
    random = np.random.default_rng(1)
    parts = [root @ root.T for root in (random.normal(size=(4, count)) for count in (5, 2, cells))]
    change = random.normal(size=(4, 4))
    repaired = two_way.combined(*parts)
    assert two_way.combined(*(change @ part @ change.T for part in parts)) == pytest.approx(
        change @ repaired @ change.T
    )
    assert np.linalg.eigvalsh(repaired - parts[2]).min() > -1e-9


def test_nested_clusters_reduce_to_the_wider():
    model = sr.fit("y ~ x", FRAME, cluster=["firm", "region"])
    pd.testing.assert_frame_equal(model.coefficients, sr.fit("y ~ x", FRAME, cluster=["region"]).coefficients)
    mentions(finding(model, "one-way-clusters"), "clustering by region")


def test_a_term_of_one_year_has_no_interval():
    model = sr.fit("y ~ x + last | firm", FRAME.assign(last=FRAME.w * (FRAME.year == 2012)), cluster=BOTH)
    assert model.coefficients["std_error"].isna().tolist() == [False, True]


def test_the_report_names_both(tmp_path):
    result = sr.analyze("ill ~ x + w", FRAME, cluster=BOTH, exposure="x")
    mentions(markdown(result, tmp_path), "two-way clustering by firm (30 clusters) and year (12 clusters)", "Gelbach")
    mentions(finding(result, "bootstrap-skipped"), "two-way")
    assert result.to_dict()["models"][0]["crosscheck"]["status"] == "agreed"


def test_the_cross_check_catches_cells_that_are_counted_twice(monkeypatch):
    monkeypatch.setattr(two_way, "combined", lambda first, second, *_, **__: first + second)
    assert sr.analyze("y ~ x", FRAME, cluster=BOTH).to_dict()["models"][0]["crosscheck"]["status"] == "differs"


def test_the_flag_is_given_once_or_twice():
    assert parse(["run", "--cluster", "firm"])[1] == {"cluster": "firm"}
    assert parse(["run", "--cluster", "firm", "--cluster", "year"])[1] == {"cluster": BOTH}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"cluster": [*BOTH, "region"]}, "at most two"),
        ({"cluster": ["firm", "firm"]}, "twice"),
        ({"correlation": "exchangeable"}, "Two-way clusters are not offered with correlation"),
        ({"strata": "region"}, "Two-way clusters are not offered with strata"),
        ({"penalty": "ridge"}, "Two-way clusters are not offered with penalty"),
        ({"bootstrap": 200}, "bootstrap is not offered with two-way"),
    ],
)
def test_refusals(options, words):
    mentions(refusal(sr.analyze, "y ~ x", FRAME, **{"cluster": BOTH, **options}), words)


def test_a_parameter_at_its_bound_has_no_say_in_the_repair():
    random = np.random.default_rng(1)
    roots = [random.normal(size=(4, count)) * [[1], [1], [1], [1e-10]] for count in (5, 2, 9)]
    parts = [root @ root.T for root in roots]
    assert two_way.combined(*parts)[:3, :3] == pytest.approx(two_way.combined(*(part[:3, :3] for part in parts)))


def test_nearly_collinear_parameters_all_have_their_say_in_the_repair():
    random = np.random.default_rng(1)
    parts = [root @ root.T for root in (random.normal(size=(4, count)) for count in (5, 2, 9))]
    change = np.eye(4)
    change[3] = [1, 0, 0, 3e-6]
    repaired = two_way.combined(*(change @ part @ change.T for part in parts))
    assert repaired[:3, :3] == pytest.approx(two_way.combined(*parts)[:3, :3], rel=1e-3)
