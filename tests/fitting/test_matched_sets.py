"""Matching within imputed sets, and across clusters."""

import json

import numpy as np
import pandas as pd
import pytest
from support import REFERENCE, analysed, estimates_of, markdown, mentions, refusal

import statreport as sr

FROM_R = json.loads((REFERENCE / "matched_sets.json").read_text(encoding="utf-8"))
COHORT = pd.read_csv(REFERENCE / "confounded.csv")
GAPS = COHORT.assign(x=COHORT["x"].mask(COHORT.index % 5 == 0))
SETS = [GAPS.fillna({"x": pd.Series(fill, COHORT.index[::5])}) for fill in FROM_R["fills"]]
STACKED = pd.concat([part.assign(number=number) for number, part in enumerate([GAPS, *SETS])], ignore_index=True)
MATCHED = {"exposure": "a", "propensity": "x + sex", "matching": 1}
MODELS = {"linear": "score ~ a", "logit": "ill ~ a", "cox": "Surv(time, status == 1) ~ a"}
DESIGNS = {
    "imputed": (STACKED, {"imputed": "number"}),
    "clustered": (COHORT, {"cluster": "site"}),
    "both": (STACKED, {"imputed": "number", "cluster": "site"}),
}
BOTH = MATCHED | DESIGNS["both"][1]
COMPETING = {"competing": "status == 2", "times": [1]}


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("family", MODELS)
def test_estimates_and_errors_are_rs(family, design):
    frame, options = DESIGNS[design]
    options = options | ({"competing": "status == 2"} if family == "cox" else {})
    row = sr.fit(MODELS[family], frame, **MATCHED | options, covariance="model").coefficients.iloc[-1]
    for name, theirs in FROM_R[design][family].items():
        assert row[name] == pytest.approx(theirs, rel=1e-5)


def test_the_crude_estimate_is_of_all_rows_in_every_set():
    model = analysed("score ~ x + a", STACKED, **BOTH)
    crude = {effect["term"]: effect["crude"]["estimate"] for effect in model["effects"] if effect.get("crude")}
    assert crude["a"] == pytest.approx(COHORT.groupby("a")["score"].mean().diff()[1])
    assert model["matched_pairs"] == FROM_R["pairs"]


@pytest.mark.slow
def test_what_is_pooled_over_time_is_the_mean_of_the_sets_analysed_alone():
    options = MATCHED | COMPETING | {"cluster": "site", "periods": [0.5], "subgroups": ["sex"]}
    pooled = analysed(MODELS["cox"], STACKED, **options, imputed="number")
    alone = [analysed(MODELS["cox"], part, **options) for part in SETS]

    def figures(model):
        within = [row for part in model["subgroup_analyses"][0]["over_time"] for row in part["rmst_differences"]]
        rows = [*model["rmst"], *model["period_effects"], *model["subgroups"], *within]
        return [*(row["estimate"] for row in rows), model["marginal"][0]["risk_difference"]]

    assert len(figures(pooled)) == 9
    assert figures(pooled) == pytest.approx(np.mean(list(map(figures, alone)), axis=0), rel=1e-6)
    assert pooled["crosscheck"]["status"] == "agreed"


def test_predicted_incidence_is_near_the_mean_of_the_sets():
    def predicted(frame, **options):
        model = sr.fit(MODELS["cox"], frame, **MATCHED | COMPETING | options)
        return model.predict(pd.DataFrame({"a": [0, 1]}))[["risk_1", "lower_1", "upper_1"]].to_numpy()

    pooled, alone = predicted(STACKED, imputed="number"), np.mean(list(map(predicted, SETS)), axis=0)
    assert pooled[:, 0] == pytest.approx(alone[:, 0], abs=0.005)
    assert pooled[:, 1:] == pytest.approx(alone[:, 1:], abs=0.04)


def test_a_row_is_fitted_by_the_sets_that_matched_it():
    fitted = sr.fit("score ~ a", STACKED, **BOTH).fitted
    alone = pd.concat([sr.fit("score ~ a", part, **MATCHED).fitted for part in SETS], axis=1)
    assert fitted.to_numpy() == pytest.approx(alone[alone.iloc[:, 0].notna()].sort_index().mean(axis=1).to_numpy())


def test_clusters_that_hold_whole_pairs_are_the_only_kind():
    pairs = np.arange(100) // 2
    frame = COHORT[:100].assign(x=pairs, a=np.arange(100) % 2, site=pairs // 2)
    frame = pd.concat([frame, frame[frame["a"] == 0][:10].assign(x=lambda part: -5 - part["x"])], ignore_index=True)
    [fit] = estimates_of("score ~ a", frame, **MATCHED | {"propensity": "x"}, cluster="site")
    assert len(fit.weights) == 100
    assert fit.design.sample.second_clusters is None and fit.units == 25


def test_a_cluster_that_the_study_finds_is_crossed_with_the_pairs(tmp_path):
    shared = 3 * np.sin(COHORT.index // 2 * 2.3)
    frame = COHORT.assign(patient_id=COHORT.index // 2, score=COHORT["score"] + shared)
    result = sr.analyze("score ~ a", frame, **MATCHED)
    assert result.to_dict()["models"][0]["cluster"] == "patient_id"
    mentions(markdown(result, tmp_path), "two-way clustering by", "and by matched pair", "pairs that cut across")


def test_counts_are_said_to_be_the_first_sets(tmp_path):
    mentions(
        markdown(sr.analyze(MODELS["cox"], STACKED, **BOTH | COMPETING), tmp_path),
        "matching gave 74 to 78 pairs; the first set had 74",
        "were matched and analysed in the first imputed set",
        "Characteristics of the 148 matched observations in the first imputed set",
        "the flow diagram are those of the first set's pairs, as are the observed curves and rates and their tests",
    )


def test_a_level_that_one_sets_pairs_lack_is_named():
    rows = [set(sr.fit("score ~ a", part, **MATCHED).fitted.index) for part in SETS]
    rare = np.where(COHORT.index == min(rows[0] - rows[1]), "r", np.where(COHORT.index % 2, "p", "q"))
    told = refusal(sr.fit, "score ~ a + kind", STACKED.assign(kind=np.tile(rare, 4)), **BOTH)
    mentions(told, "matched pairs of imputed set 2", "A level of kind")
