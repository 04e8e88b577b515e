"""Entries of `models` that have their own rows, outcome, weights or imputation."""

import json
import pickle
import tomllib

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
import tomli_w
from support import markdown, mentions, refusal

import statreport as sr
from statreport.estimates.likelihood.maximum import LikelihoodEstimates
from statreport.fitting.imputation import completing

MAIN = "y ~ x + group + z"
PLAIN = {"name": "All", "bootstrap": 0, "covariance": "model", "exposure": "x"}
YOUNG = {"name": "Young", "select": "age < 50"}
SMALL = {"name": "Small", "formula": "y ~ x"}
OTHER = {"name": "Other", "formula": "other ~ x"}


@pytest.fixture(scope="module")
def frame():
    random = np.random.default_rng(3)
    rows = 150
    frame = pd.DataFrame({name: random.normal(size=rows).round(3) for name in ("x", "z", "y", "other")})
    frame["y"] += frame["x"]
    frame["age"] = random.integers(20, 80, rows)
    frame["group"] = np.where(frame["age"] > 65, "a", random.choice(["b", "c"], rows))
    frame["w"] = random.integers(1, 4, rows)
    frame["ill"] = (frame["x"] + random.logistic(size=rows) > 0).astype(int)
    frame.loc[:9, "z"] = np.nan
    frame.loc[20:25, "other"] = np.nan
    return frame


def analyse(frame, *models, **options):
    return sr.analyze(MAIN, frame, **PLAIN | options, models=list(models))


def sizes(result):
    return {model["name"]: model["n"] for model in result.to_dict()["models"]}


def study_in(folder, frame, **options):
    frame.to_csv(folder / "data.csv", index=False)
    (folder / "study.toml").write_text(tomli_w.dumps({"data": "data.csv", "formula": MAIN} | PLAIN | options))
    return folder


@pytest.fixture(scope="module")
def varied(frame):
    weighted = {"name": "Weighted", "weights": "w", "weight_type": "frequency"}
    older = {"name": "Older", "exclude": {"Under 30": "age < 30"}}
    return analyse(frame, SMALL, YOUNG, YOUNG | {"name": "Young again"}, OTHER, weighted, older)


def test_each_column_is_the_fit_of_its_rows(frame, varied):
    expected = {
        "All": smf.ols(MAIN, frame),
        "Small": smf.ols("y ~ x", frame.dropna(subset="z")),
        "Young": smf.ols(MAIN, frame[frame["age"] < 50]),
        "Young again": smf.ols(MAIN, frame[frame["age"] < 50]),
        "Other": smf.ols("other ~ x", frame),
        "Weighted": smf.ols(MAIN, frame.loc[frame.index.repeat(frame["w"])].reset_index()),
        "Older": smf.ols(MAIN, frame[frame["age"] >= 30]),
    }
    for model in varied.to_dict()["models"]:
        peer = expected[model["name"]].fit()
        [row] = [row for row in model["coefficients"] if row["term"] == "x"]
        assert (model["n"], row["estimate"], row["std_error"]) == pytest.approx(
            (peer.nobs, peer.params["x"], peer.bse["x"])
        )
    assert {row["name"] for row in varied.to_dict()["comparison"]} == {"All", "Small"}


def test_a_result_gives_its_fitted_models(frame, varied):
    assert list(varied.models) == list(sizes(varied))
    young = frame[frame["age"] < 50].dropna(subset="z")
    predicted = varied.models["Young"].predict(young).iloc[:, 0]
    assert predicted.to_numpy() == pytest.approx(smf.ols(MAIN, young).fit().fittedvalues.to_numpy())
    mentions(refusal(lambda: pickle.loads(pickle.dumps(varied)).models), "no fitted models")


@pytest.mark.parametrize("style", ["medical", "economics"])
def test_the_report_says_whose_rows_differ(frame, style, tmp_path):
    weighted = {"name": "Weighted", "weights": "w", "weight_type": "sampling"}
    third, fourth = ("Column 3", "Column 4") if style == "economics" else ("The model “Young”", "The model “Weighted”")
    result = analyse(frame, SMALL, YOUNG, weighted, style=style)
    text = markdown(result, tmp_path)
    young = frame[frame["age"] < 50]
    mentions(
        text,
        "140 of the 150 observations" if style == "economics" else "140 (93%) had complete data and were analysed in",
        f"{third} used only the records in which age was below 50.",
        f"{fourth} used w as sampling weights.",
        "Only “All” and “Small” were compared",
        f"Of {'the ' * (style == 'economics')}{len(young)} observations, {young['z'].count()} ",
    )
    assert "to the same observations" not in text
    assert "All models use the same" not in text


@pytest.mark.parametrize(
    ("same_rows", "expected"), [(None, [140, 140, 144]), (True, [134, 134, 134]), (False, [140, 150, 144])]
)
def test_same_rows(frame, same_rows, expected):
    assert list(sizes(analyse(frame, SMALL, OTHER, same_rows=same_rows)).values()) == expected


def test_a_file_of_format_1_keeps_all_outcomes_on_the_same_rows(frame, tmp_path):
    assert sizes(sr.run(study_in(tmp_path, frame, format=1, models=[OTHER]))) == {"All": 134, "Other": 134}


def test_a_sample_is_imputed_once(frame, monkeypatch):
    calls, impute = [], completing._impute
    monkeypatch.setattr(completing, "_impute", lambda *given: calls.append(1) or impute(*given))
    complete = {"name": "Complete", "impute": 0}
    result = analyse(frame, SMALL, {"name": "Z", "formula": "y ~ x + z"}, complete, impute=2, same_rows=False)
    assert len(calls) == 1
    assert sizes(result) == {"All": 150, "Small": 150, "Z": 150, "Complete": 140}


@pytest.mark.parametrize(
    ("entry", "options", "words"),
    [
        ({"select": "age < 50"}, {"reference": {"group": "a"}}, ["Odd:", '"a"']),
        ({"select": 'group == "b"', "exposure": "group"}, {}, ["Odd:", "constant"]),
        ({"formula": "y ~ x", "exposure": "z"}, {}, ["Odd:", "a predictor in its formula"]),
        ({"select": "age > 500"}, {}, ["Odd:"]),
        ({"times": [3]}, {}, ["Odd:", "time to an event"]),
        ({"weights": "w"}, {}, ['model "Odd": weights needs weight_type']),
        ({"imputed": "none"}, {"imputed": "w"}, ['model "Odd"', "stacked"]),
        ({"name": None}, {"outcomes": [OTHER | {"name": "Model 2"}]}, ['called "Model 2"']),
    ],
)
def test_a_refusal_names_the_column(frame, entry, options, words):
    entry = {"name": "Odd", "formula": "y ~ x + group"} | entry
    mentions(refusal(analyse, frame, entry, **options), *words)


def test_a_sensitivity_analysis_may_share_a_name_until_a_table_needs_it(frame):
    options = {"exposure": "x", "sensitivity": [{"name": YOUNG["name"], "covariance": "hc0"}]}
    assert analyse(frame, YOUNG, **options).to_dict()["sensitivity"][0]["name"] == YOUNG["name"]
    table = {"name": "chosen", "of": YOUNG["name"], "rows": ["x"]}
    mentions(refusal(analyse, frame, YOUNG, tables=[table], **options), "two analyses are called")


def test_a_column_is_validated_on_rows_like_its_own(frame):
    new = frame.assign(y=frame["y"] + 1)
    result = analyse(frame, YOUNG, validation=new)
    young = new[new["age"] < 50]
    assert [model["validation"]["n"] for model in result.to_dict()["models"]] == [140, young["z"].count()]


def test_compare_refuses_a_candidate_with_its_own_rows(frame):
    mentions(refusal(sr.compare, ["y ~ x", {"formula": "y ~ z", "select": "age < 50"}], frame), "same rows")


def test_columns_and_outcomes_are_pinned_verified_and_predicted_from(frame, tmp_path, command):
    ill = {"name": "Ill", "formula": "ill ~ x + group"}
    study_in(tmp_path, frame, models=[YOUNG], outcomes=[ill])
    command("run", tmp_path / "study.toml")
    report = tmp_path / "report"
    resolved = tomllib.loads((report / "study.toml").read_text(encoding="utf-8"))
    assert (resolved["reference"], resolved["models"][0]["reference"]) == ({"group": "a"}, {"group": "b"})
    assert resolved["outcomes"][0].items() >= {"family": "logit", "event": "1", "interval": "profile"}.items()
    command("verify", tmp_path)
    command("predict", report, tmp_path / "data.csv", "--model", "Ill", "-o", tmp_path / "risks.csv")
    risks = smf.logit(ill["formula"], frame).fit(disp=0).predict()
    assert pd.read_csv(tmp_path / "risks.csv").iloc[:, 0].to_numpy() == pytest.approx(risks, abs=1e-6)

    stored = json.loads((report / "results.json").read_text(encoding="utf-8"))
    stored["outcome_models"][0]["coefficients"][1]["estimate"] += 0.01
    (report / "results.json").write_text(json.dumps(stored), encoding="utf-8")
    mentions(command("verify", tmp_path, status=1), "outcome_models[Ill].coefficients[x].estimate")


def test_a_disagreement_in_an_outcome_sets_the_exit_status(frame, tmp_path, command, monkeypatch):
    true = LikelihoodEstimates.dispersion

    def wrong_for_a_logit(estimates):
        return 1.01 if estimates.family.name == "logit" else true.fget(estimates)

    monkeypatch.setattr(LikelihoodEstimates, "dispersion", property(wrong_for_a_logit))
    study_in(tmp_path, frame, outcomes=[{"name": "Ill", "formula": "ill ~ x"}])
    mentions(command("run", tmp_path / "study.toml", status=1), "Outcome “Ill”")
    mentions((tmp_path / "report/report.md").read_text(encoding="utf-8"), '"Ill", the cross-check did not agree')


def test_a_column_is_clustered_by_an_identifier_that_repeats_in_its_rows_alone(tmp_path):
    random = np.random.default_rng(1)
    person = np.repeat(np.arange(60), 4)
    visits = pd.DataFrame({"patient_id": [f"P{number:03}" for number in person], "visit": np.tile(range(4), 60)})
    visits["x"] = random.normal(size=240)
    visits["y"] = visits["x"] + 2 * random.normal(size=60)[person] + random.normal(size=240)
    every = {"name": "Every visit", "select": "none"}
    result = sr.analyze("y ~ x", visits, select="visit == 0", unit="patients", bootstrap=0, models=[every])
    assert [model["clusters"] for model in result.to_dict()["models"]] == [None, 60]
    assert "P007" not in json.dumps(result.to_dict())
    assert "240 patients" not in markdown(result, tmp_path)
