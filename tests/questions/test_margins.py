"""Marginal effects. The expected values are those of R's marginaleffects."""

import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from support import REFERENCE, ROOT, SURVEY, TEXTBOOK, analysed, markdown, mentions, refusal, survey

import statreport as sr

EXPECTED = json.loads((REFERENCE / "from_marginaleffects.json").read_bytes())
STRATIFIED = pd.read_csv(REFERENCE / "stratified.csv").rename(columns={"group": "kind"})
LOGIT = "ill ~ x * treated + age + I(age**2) + kind"
FRAME = survey().rename(columns={"group": "kind"})
DESIGN = {"strata": "stratum", "cluster": "psu", "weights": "weight", "weight_type": "sampling"}
CASES = {
    "logit": (LOGIT, FRAME, {}, {}),
    "by": (LOGIT, FRAME, {}, {"terms": ["x", "kind"], "by": "treated"}),
    "at": (LOGIT, FRAME, {}, {"terms": ["age", "treated"], "at": {"age": [30, 60]}}),
    "probit": ("ill ~ x * age + tired + kind", FRAME, {"family": "probit"}, {}),
    "linear": ("score ~ poly(age, 3) * treated + x * kind + I(x * age)", FRAME, {}, {}),
    "ordinal": ("grade ~ x * kind + town", STRATIFIED, {"family": "ordinal"}, {}),
    "classes": ("mode ~ x * treated + kind + age", FRAME, {}, {}),
    "survey": ("ill ~ x * kind", STRATIFIED, DESIGN, {}),
    "clustered": ("ill ~ log(age) + x + kind", FRAME, {"cluster": "site"}, {"terms": ["age", "x", "kind"]}),
}


@pytest.mark.parametrize("case", CASES)
def test_effects_and_their_errors_match_r(case):
    formula, data, options, asked = CASES[case]
    found = sr.fit(formula, data, **TEXTBOOK | options).margins(**asked)
    assert len(found) == len(EXPECTED[case])
    for row in EXPECTED[case]:
        own = found[(found["term"] == row["term"]) & (found["level"].fillna("") == (row.get("level") or ""))]
        for theirs, ours in (("group", "outcome"), ("treated", "treated"), ("age", "age")):
            own = own[own[ours] == row[theirs]] if theirs in row else own
        assert own["estimate"].item() == pytest.approx(row["estimate"], rel=2e-4, abs=1e-7), row
        assert own["std_error"].item() == pytest.approx(row["std.error"], rel=3e-3), row


def test_a_rate_models_are_the_change_in_a_rows_expected_count():
    ships = pd.read_csv(REFERENCE / "ships.csv")
    found = (
        sr.fit("incidents ~ type + year + offset(log(service))", ships, covariance="model").margins().set_index("level")
    )
    peer = smf.poisson("incidents ~ type + year", ships, exposure=ships["service"]).fit(disp=False, tol=1e-12)
    change = 0
    gradient = 0
    for sign, dummies in ((1, [1, 0, 0, 0]), (-1, [0, 0, 0, 0])):
        rows = peer.model.exog.copy()
        rows[:, 1:5] = dummies
        counts = np.exp(rows @ peer.params) * ships["service"].to_numpy()
        change += sign * counts.mean()
        gradient += sign * counts @ rows / len(rows)
    assert found.loc["B", "estimate"] == pytest.approx(change)
    assert found.loc["B", "std_error"] == pytest.approx(np.sqrt(gradient @ peer.cov_params() @ gradient))


def test_a_survival_models_are_those_of_its_predictions():
    colon = pd.read_csv(ROOT / "reports/colon/colon.csv")
    model = sr.fit("Surv(years, died) ~ age + nodes", colon, times=[5])
    risk = lambda **changes: model.predict(colon.assign(**changes))["risk_5"].mean()  # noqa: E731
    expected = [risk(age=colon["age"] + 0.5) - risk(age=colon["age"] - 0.5), risk(nodes="Yes") - risk(nodes="No")]
    assert list(model.margins()["estimate"]) == pytest.approx(expected, rel=1e-4)


def test_imputed_sets_are_pooled_by_rubins_rules():
    sets = [FRAME.assign(set=number, x=FRAME["x"].mask(FRAME.index < 60, number / 3)) for number in (1, 2, 3)]
    each = [smf.logit("ill ~ x + age", own).fit(disp=0).get_margeff() for own in sets]
    values = np.array([own.margeff for own in each])
    variance = np.mean([own.margeff_se**2 for own in each], axis=0) + 4 / 3 * values.var(axis=0, ddof=1)
    found = sr.fit("ill ~ x + age", pd.concat(sets), imputed="set").margins()
    assert list(found["estimate"]) == pytest.approx(values.mean(axis=0))
    assert list(found["std_error"]) == pytest.approx(np.sqrt(variance), rel=1e-5)


def test_an_interaction_is_shown_by_stratum(tmp_path):
    result = sr.analyze("ill ~ x * treated", SURVEY, exposure="x", bootstrap=0)
    peers = [smf.logit("ill ~ x", own).fit(disp=0).get_margeff().margeff[0] for _, own in FRAME.groupby("treated")]
    assert list(result.table("margins_by_stratum").query("term == 'x'")["estimate"]) == pytest.approx(peers)
    assert {curve["stratum"]["treated"] for curve in result.to_dict()["models"][0]["curves_by_stratum"]} == {
        "No",
        "Yes",
    }
    mentions(result._composed[1]["probabilities"].image("svg").decode(), "treated: No", "treated: Yes")
    mentions(markdown(result, tmp_path).partition("# Supplement")[0], "## Marginal effects")


def test_the_difference_in_differences_is_stated(tmp_path):
    result = sr.analyze("score ~ treated * tired + x", SURVEY, exposure="treated", bootstrap=0, covariance="model")
    peer = smf.ols("score ~ treated * tired + x", FRAME).fit()
    name = "treated[T.Yes]:tired"
    expected = [peer.params[name], *peer.conf_int().loc[name]]
    assert list(result.table("differences_in_differences").loc[0, ["estimate", "lower", "upper"]]) == pytest.approx(
        expected
    )
    mentions(
        markdown(result, tmp_path).partition("## Methods")[0], "difference in differences", f"{abs(expected[0]):.2f}"
    )


@pytest.mark.parametrize("options", [{"penalty": "ridge", "alpha": 1}, {"design": "case-control"}])
def test_there_are_none_after_shrinkage_or_sampling_by_outcome(options):
    assert analysed("ill ~ x", SURVEY, **options)["margins"] == []
    mentions(refusal(sr.fit("ill ~ x", SURVEY, **options).margins), "arginal effects")


@pytest.mark.parametrize(
    ("asked", "words"),
    [({"terms": "ag"}, '"age"'), ({"at": {"kind": "z"}}, '"z"'), ({"at": {"age": "old"}}, "Give a number")],
)
def test_mistakes(asked, words):
    mentions(refusal(sr.fit("ill ~ age + kind", FRAME).margins, **asked), words)
