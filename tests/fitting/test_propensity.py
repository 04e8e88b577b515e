import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from support import REFERENCE, analysed, estimates_of, mentions, refusal

import statreport as sr
from statreport.core.nearest_pairs import nearest_pairs
from statreport.estimates import propensity
from statreport.fitting import propensity_score
from statreport.sampling.estimated_weights import EstimatedWeights

FROM_R = json.loads((REFERENCE / "propensity.json").read_text(encoding="utf-8"))
COHORT = pd.read_csv(REFERENCE / "confounded.csv")
SCORE = {"exposure": "a", "propensity": "x + sex"}
MODELS = {
    "linear": ("score ~ a", {}),
    "logit": ("ill ~ a", {}),
    "poisson": ("count ~ a", {"family": "poisson"}),
    "cox": ("Surv(time, status == 1) ~ a", {"competing": "status == 2"}),
}
DESIGNS = {
    **{estimand: {"estimand": estimand} for estimand in ("ate", "att", "overlap")},
    "clustered": {"cluster": "site"},
    "sampled": {"estimand": "att", "weights": "weight", "weight_type": "sampling"},
}


def exposure_row(formula, frame=COHORT, **options):
    table = sr.fit(formula, frame, **SCORE | options).coefficients
    return table[table["term"] == "a"].iloc[0]


def by_hand(frame, counts=None):
    """The difference in means under ate weights."""
    counts = np.ones(len(frame)) if counts is None else counts
    columns = np.column_stack([np.ones(len(frame)), frame["x"], frame["sex"] == "M"]).astype(float)
    exposed = frame["a"].to_numpy()
    chance = sm.GLM(exposed, columns, sm.families.Binomial(), freq_weights=counts).fit().fittedvalues
    treated, others = (
        np.average(frame["score"], weights=counts * w) for w in (exposed / chance, (1 - exposed) / (1 - chance))
    )
    return treated - others


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("family", MODELS)
def test_both_stages_and_their_errors_are_rs(family, design):
    formula, options = MODELS[family]
    theirs = {name: FROM_R[design][name][family] for name in ("estimate", "sandwich", "jackknife")}
    stacked = exposure_row(formula, **options | DESIGNS[design], covariance="model")
    factor = 25 / 24 * (199 / 198 if family == "linear" else 1) if design == "clustered" else 1
    assert stacked["estimate"] == pytest.approx(theirs["estimate"], rel=1e-6)
    assert stacked["std_error"] == pytest.approx(theirs["sandwich"] * np.sqrt(factor), rel=1e-4)
    # Ours takes one step from the estimate, where R refits.
    jackknife = exposure_row(formula, **options | DESIGNS[design])["std_error"]
    assert jackknife == pytest.approx(theirs["jackknife"], rel=0.03)


@pytest.mark.parametrize("design", ["ate", "att", "sampled"])
@pytest.mark.parametrize(("family", "quantity"), [("logit", "risk_difference"), ("cox", "incidence_difference")])
def test_risks_allow_for_the_estimated_weights(family, quantity, design):
    formula, options = MODELS[family]
    options = options | SCORE | DESIGNS[design] | ({"times": [1]} if family == "cox" else {})
    model = analysed(formula, COHORT, **options, covariance="model")
    [risk] = model["marginal"]
    assert risk["risk_difference"] == pytest.approx(FROM_R[design]["estimate"][quantity], rel=1e-6)
    margin = risk["risk_difference_upper"] - risk["risk_difference"]
    assert margin / 1.959964 == pytest.approx(FROM_R[design]["sandwich"][quantity], rel=1e-3)
    assert model["crosscheck"]["status"] == "agreed"


@pytest.mark.parametrize("estimand", ["ate", "att", "overlap"])
def test_predictions_are_averaged_over_the_estimands_population(estimand):
    model = analysed("ill ~ a * x", COHORT, **SCORE, estimand=estimand)
    risk = next(row for row in model["marginal"] if row["term"] == "a")
    assert risk["risk_difference"] == pytest.approx(FROM_R[estimand]["standardised"], rel=1e-6)


def test_every_resample_fits_the_score_again():
    resampled = sr.fit("score ~ a", COHORT, **SCORE).bootstrap(20)
    for replicate in range(3):
        assert resampled.draws[replicate, 1] == pytest.approx(by_hand(COHORT, resampled.counts(replicate)), abs=1e-4)


@pytest.mark.parametrize("options", [{}, {"matching": 1}])
def test_the_crude_estimate_is_of_all_rows_unweighted(options):
    model = analysed("score ~ a", COHORT, **SCORE, **options)
    [crude] = [effect["crude"]["estimate"] for effect in model["effects"] if effect.get("crude")]
    assert crude == pytest.approx(COHORT.groupby("a")["score"].mean().diff()[1])


def test_each_subgroup_has_a_score_of_its_own():
    model = analysed("score ~ a", COHORT, **SCORE, subgroups=["site > 12"])
    expected = [by_hand(part) for _, part in COHORT.groupby(COHORT["site"] > 12)]
    assert [row["estimate"] for row in model["subgroups"]] == pytest.approx(expected)


def test_each_imputed_set_has_a_score_of_its_own():
    frame = COHORT.assign(x=COHORT["x"].mask(COHORT.index % 7 == 0))
    [pooled] = estimates_of("score ~ a", frame, **SCORE, impute=3)
    completed = [frame.assign(x=member.design.sample.values("x")) for member in pooled.sets]
    assert not completed[0].equals(completed[1])
    assert pooled.beta[0, 1] == pytest.approx(np.mean([by_hand(part) for part in completed]))


def test_columns_share_the_rows_that_have_the_scores_variables():
    frame = COHORT.assign(x=COHORT["x"].mask(COHORT.index % 10 == 0))
    columns = [{"name": "Crude", "propensity": "none"}, {"name": "Matched", "matching": 1}]
    results = sr.analyze("score ~ a", frame, **SCORE, estimand="ate", models=columns, bootstrap=0).to_dict()
    weighted, crude, matched = results["models"]
    assert [step["removed"] for step in results["data"]["flow"] if step["kind"] == "missing"] == [20]
    assert weighted["coefficients"][1]["estimate"] == pytest.approx(by_hand(frame.dropna()))
    assert crude["coefficients"][1]["estimate"] == pytest.approx(frame.dropna().groupby("a")["score"].mean().diff()[1])
    assert matched["n"] < crude["n"] == 180


def test_the_exposed_are_those_without_the_reference_level():
    frame = COHORT.assign(a=COHORT["a"].map({0: "usual", 1: "new"}))
    row = exposure_row("score ~ a", frame, estimand="att", reference={"a": "usual"})
    assert row["estimate"] == pytest.approx(FROM_R["att"]["estimate"]["linear"])


def test_pairs_and_their_errors_are_matchits():
    theirs = FROM_R["matching"]
    [fit] = estimates_of("score ~ a", COHORT, **SCORE, matching=1)
    assert sorted((fit.model.propensity.pairs + 1).tolist()) == sorted(theirs["pairs"])
    results = sr.analyze("score ~ a", COHORT, **SCORE, matching=1, covariance="model", bootstrap=100).to_dict()
    model, pairs = results["models"][0], len(theirs["pairs"])
    assert model["coefficients"][1]["estimate"] == pytest.approx(theirs["estimate"])
    assert model["coefficients"][1]["std_error"] == pytest.approx(theirs["std_error"])
    assert (model["bootstrap"]["unit"], model["bootstrap"]["units"]) == ("matched pair", pairs)
    unmatched = [step["removed"] for step in results["data"]["flow"] if step["kind"] == "unmatched"]
    assert unmatched == [(COHORT["a"] == group).sum() - pairs for group in (1, 0)]


@pytest.mark.parametrize("seed", range(10))
def test_the_closest_pair_is_always_taken_first(seed):
    random = np.random.default_rng(seed)
    scores, exposed = random.normal(size=60), random.random(60) < random.uniform(0.1, 0.9)
    apart = np.where(exposed[:, None] & ~exposed, np.abs(scores[:, None] - scores), np.inf)
    expected = []
    while apart.min() <= 0.3:
        expected.append(list(np.unravel_index(apart.argmin(), apart.shape)))
        apart[expected[-1][0]] = apart[:, expected[-1][1]] = np.inf
    assert nearest_pairs(scores, exposed, 0.3, random.permutation(60)).tolist() == expected


@pytest.mark.parametrize("terms", ["sex + C(band)", "age"])
def test_ties_depend_neither_on_the_order_of_rows_nor_on_the_outcome(terms):
    random = np.random.default_rng(1)
    frame = pd.DataFrame({"sex": random.choice(["F", "M"], 3000), "age": random.integers(40, 80, 3000)})
    frame = frame.assign(band=frame["age"] // 20, ill=random.integers(2, size=3000))
    frame["a"] = (random.random(3000) < ((frame["age"] - 35) / 50) ** 2).astype(int)
    orders = frame, frame.sort_values("ill"), frame.sample(frac=1, random_state=2)
    first, *others = (exposure_row("ill ~ a", rows, propensity=terms, matching=1) for rows in orders)
    assert [row["estimate"] for row in others] == pytest.approx([first["estimate"]] * 2)
    assert [row["std_error"] for row in others] == pytest.approx([first["std_error"]] * 2)
    assert abs(first["estimate"]) < 3 * first["std_error"] < 0.4


def test_poor_overlap_is_asked_about_unless_an_estimand_is_named():
    frame = COHORT.assign(a=((COHORT["x"] > 0) ^ (COHORT["x"] == COHORT["x"].nsmallest(30).iloc[-1])).astype(int))
    mentions(refusal(exposure_row, "score ~ a", frame), 'estimand = "overlap"', 'estimand = "att"', "a = 1")
    assert exposure_row("score ~ a", frame, estimand="ate")["estimate"] == pytest.approx(by_hand(frame), rel=1e-5)


@pytest.mark.parametrize(
    ("formula", "options", "words"),
    [
        ("score ~ a", {"exposure": None}, "needs exposure"),
        ("score ~ a", {"propensity": None, "estimand": "att"}, "estimand needs propensity"),
        ("score ~ count", {"exposure": "count"}, "two groups"),
        ("score ~ a", {"propensity": "x + score"}, "holds the outcome"),
        ("score ~ a", {"propensity": "x + high", "derive": {"high": "score > 0"}}, "holds the outcome, through high"),
        ("Surv(time, status > 0) ~ a", {"propensity": "x + time"}, "holds the outcome"),
        ("score ~ a", {"propensity": "x * a"}, "holds the exposure"),
        ("score ~ a", {"propensity": "x + dose"}, "do not overlap"),
        ("score ~ a", {"propensity": "x + rare"}, "separated by rare = yes"),
        ("score ~ a", {"propensity": "x + (1 | site)"}, "plain terms"),
        ("score ~ a", {"propensity": "x + sx"}, "sx"),
        ("score ~ a", {"design": "trial"}, "randomised"),
        ("ill ~ a", {"design": "case-control"}, "case-control"),
        ("score ~ a + (1 | site)", {}, "random terms"),
        ("score ~ a", {"weights": "site", "weight_type": "frequency"}, "frequency weights"),
        ("score ~ a", {"matching": 1, "cluster": "site", "bootstrap": 200}, "cut across the clusters"),
        ("score ~ a", {"matching": 1, "estimand": "ate"}, "estimand of its own"),
        (
            "Surv(begun, begun + 1, status > 0) ~ a",
            {"derive": {"begun": "ifelse(site > 20, 1, 0)"}},
            "several intervals",
        ),
        ("score ~ a", {"matching": 2}, "matching"),
    ],
)
def test_refusals(formula, options, words):
    rare = np.where((COHORT["a"] == 1) & (COHORT["site"] < 4), "yes", "no")
    frame = COHORT.assign(dose=COHORT["a"] * 5 + COHORT["weight"], rare=rare)
    mentions(refusal(sr.fit, formula, frame, **SCORE | options), words)


def shifted_score(design, estimand, fit_score=propensity_score.fit_score):
    fitted = fit_score(design, estimand)
    return replace(fitted, logits=fitted.logits * 1.01)


def others_weights(logits, exposed, estimand, weights=propensity.balancing_weights):
    return weights(logits, exposed, "overlap")


def far_pairs(*arguments):
    pairs = nearest_pairs(*arguments)
    return np.column_stack([pairs[:, 0], np.roll(pairs[:, 1], 1)])


@pytest.mark.parametrize(
    ("owner", "name", "fault", "options", "quantity"),
    [
        (propensity_score, "fit_score", shifted_score, {}, "propensity"),
        (propensity, "balancing_weights", others_weights, {}, "coefficients"),
        (EstimatedWeights, "left_out", lambda self, parts: parts.T, {}, "std_errors"),
        (EstimatedWeights, "stacked", lambda self, parts: parts, {"covariance": "model"}, "std_errors"),
        (propensity_score, "balancing_weights", others_weights, {"bootstrap": 50}, "resamples"),
        (propensity_score, "nearest_pairs", far_pairs, {"matching": 1}, "propensity"),
    ],
)
def test_the_cross_check_catches_a_fault_in_either_stage(monkeypatch, owner, name, fault, options, quantity):
    monkeypatch.setattr(owner, name, fault)
    verdict = analysed("score ~ a", COHORT, **SCORE, **options)["crosscheck"]
    assert verdict["status"] == "differs"
    assert (
        verdict["differences"][quantity] is None or verdict["differences"][quantity] > verdict["tolerances"][quantity]
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("formula", "options"),
    [
        ("ill ~ a + x", {"family": "probit", "cluster": "site"}),
        ("count ~ a", {"family": "negative-binomial", "estimand": "att"}),
        ("status ~ a", {"family": "ordinal", "estimand": "overlap"}),
        ("status ~ a", {"family": "multinomial", "weights": "weight", "weight_type": "sampling", "strata": "sex"}),
        ("Surv(site, status > 0) ~ a", {}),
        ("Surv(time, status == 1) ~ a", {"family": "fine-gray", "competing": "status == 2", "times": [1]}),
        ("score ~ a", {"covariance": "hc1"}),
        ("ill ~ a", {"matching": 1}),
    ],
)
def test_statsmodels_agrees_in_every_family(formula, options):
    verdict = analysed(formula, COHORT, **SCORE, **options, bootstrap=30)["crosscheck"]
    assert verdict["status"] == "agreed"
    assert {"propensity", "std_errors", "resamples"} <= verdict["differences"].keys()


def test_a_level_in_one_group_of_a_subgroup_shares_its_coefficient(tmp_path):
    random = np.random.default_rng(3)
    frame = pd.DataFrame(
        {"a": random.integers(2, size=200), "x": random.normal(size=200), "y": random.normal(size=200)}
    )
    frame = frame.assign(side=np.resize(["left", "right"], 200), stage=random.choice(["early", "late"], 200))
    frame.loc[(frame["side"] == "left") & (frame["a"] == 0), "stage"] = "early"
    options = {"exposure": "a", "propensity": "x + stage", "estimand": "ate", "subgroups": ["side"], "bootstrap": 0}
    result = sr.analyze("y ~ a", frame, **options)
    score = smf.logit("a ~ x * side + stage", frame).fit(disp=0).predict()
    frame["w"] = np.where(frame["a"], 1 / score, 1 / (1 - score))
    expected = [smf.wls("y ~ a", rows, weights=rows["w"]).fit().params["a"] for _, rows in frame.groupby("side")]
    assert result.table("subgroups")["estimate"].tolist() == pytest.approx(expected, rel=1e-5)
    result.save(tmp_path / "report.md")
    assert "share the propensity score's coefficients for stage" in (tmp_path / "report.md").read_text()


def test_groups_that_barely_meet_are_refused():
    frame = pd.DataFrame({"a": np.repeat([0, 1], 50), "x": np.r_[0:50, 46:96] + 0.5, "y": np.sin(np.arange(100))})
    frame.loc[50:, "x"] += 0.5
    with pytest.raises(sr.StatReportError, match="hardly overlap: only 6 of the 100 rows"):
        sr.analyze("y ~ a", frame, exposure="a", propensity="x", as_is=["x"], bootstrap=0)
