"""A frozen model on new rows, against statsmodels and scikit-learn."""

import shutil

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from sklearn.metrics import r2_score, roc_auc_score
from statsmodels.stats.proportion import proportion_confint
from support import ROOT, analysed, finding, markdown, mentions, refusal, survey

import statreport as sr

FRAME = survey()
FIRST, SECOND = FRAME.iloc[:200], FRAME.iloc[200:]


def validated(formula, first=FIRST, second=SECOND, **options):
    return analysed(formula, first, validation=second, **options)["validation"]


def test_a_logit_is_judged_as_by_hand():
    found = validated("ill ~ x + group", thresholds=[0.4])
    risks = smf.logit("ill ~ x + group", FIRST).fit(disp=0).predict(SECOND).to_numpy()
    ill = SECOND["ill"].to_numpy() == 1
    scores = np.log(risks / (1 - risks))
    metrics = {name: own["estimate"] for name, own in found["metrics"].items()}
    assert metrics == pytest.approx(
        {
            "auc": roc_auc_score(ill, risks),
            "brier": np.mean((ill - risks) ** 2),
            "calibration_ratio": ill.mean() / risks.mean(),
            "calibration_slope": sm.Logit(ill, sm.add_constant(scores)).fit(disp=0).params[1],
            "calibration_intercept": sm.Logit(ill, np.ones(160), offset=scores).fit(disp=0).params[0],
        }
    )
    wins = (risks[ill, None] > risks[~ill]) + 0.5 * (risks[ill, None] == risks[~ill])
    delong = np.sqrt(wins.mean(1).var(ddof=1) / ill.sum() + wins.mean(0).var(ddof=1) / (~ill).sum())
    assert found["metrics"]["auc"]["lower"] == pytest.approx(metrics["auc"] - 1.959964 * delong)
    [row] = found["thresholds"]
    true, false = ((risks >= 0.4) & ill).sum(), ((risks >= 0.4) & ~ill).sum()
    assert (row["sensitivity"], row["ppv"]) == pytest.approx((true / ill.sum(), true / (true + false)))
    assert row["sensitivity_lower"] == pytest.approx(proportion_confint(true, ill.sum(), method="wilson")[0])
    assert row["net_benefit"] == pytest.approx((true - false * 0.4 / 0.6) / 160)


def test_knots_bands_and_rules_are_those_of_the_study():
    options = {"derive": {"band": "quantiles(x, 3)"}, "exclude": {"Young": "age < 25"}}
    formula = "score ~ rcs(age, 4) + band"
    kept = SECOND[SECOND["age"] >= 25]
    predicted = sr.fit(formula, FIRST, **options).predict(kept).iloc[:, 0]
    found = validated(formula, **options)
    assert found["n"] == len(kept)
    assert found["metrics"]["r2"]["estimate"] == pytest.approx(r2_score(kept["score"], predicted))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("formula", "options", "metric"),
    [
        ("mode ~ x", {}, "auc"),
        ("copies ~ x", {"family": "ordinal"}, "concordance"),
        ("copies ~ x", {"family": "poisson"}, "r2_deviance"),
        ("ill ~ x + age", {"penalty": "lasso", "alpha": 2}, "auc"),
        ("Surv(age, ill) ~ x", {"times": [50], "thresholds": [0.3]}, "concordance"),
    ],
)
def test_on_its_own_rows_a_model_scores_its_apparent_performance(formula, options, metric, tmp_path):
    result = sr.analyze(formula, FRAME, validation=FRAME, bootstrap=0, **options)
    model = result.to_dict()["models"][0]
    assert model["validation"]["metrics"][metric]["estimate"] == pytest.approx(model["metrics"][metric]["estimate"])
    assert finding(result, "validation-same-data")
    mentions(markdown(result, tmp_path), "The validation data comprised")


def test_without_a_file_thresholds_use_predictions_that_did_not_see_their_row():
    """Thirty columns of noise seem to predict their own rows."""
    random = np.random.default_rng(2)
    frame = pd.DataFrame(random.normal(size=(150, 30))).add_prefix("v").assign(y=random.integers(0, 2, 150))
    model = analysed("y ~ .", frame, thresholds=[0.5])
    [row] = model["validation"]["thresholds"]
    assert model["metrics"]["auc"]["estimate"] > 0.7
    assert row["sensitivity"] + row["specificity"] < 1.15


@pytest.mark.parametrize(
    ("second", "words"),
    [
        (SECOND.drop(columns="x"), ["validation data", 'no column "x"']),
        (SECOND.assign(group="z"), ['"z"', "not seen"]),
        (SECOND.assign(ill=SECOND["ill"] + 1), ["outcome ill", "code the outcome alike"]),
        (SECOND.assign(ill=0), ["the same in every"]),
        ("absent.csv", ["absent.csv does not exist"]),
    ],
)
def test_a_fault_in_the_new_rows_is_found_before_any_fit(second, words):
    stages = []
    message = refusal(sr.analyze, "ill ~ x + group", FIRST, validation=second, progress=lambda s, *_: stages.append(s))
    mentions(message, *words)
    assert set(stages) == {"Reading the data"}


def test_thresholds_need_a_risk():
    mentions(refusal(sr.analyze, "score ~ x", FRAME, thresholds=[0.2]), "needs a predicted risk")


@pytest.mark.slow
def test_a_study_file_finds_its_validation_file_and_verify_sees_it_change(command, tmp_path):
    study = shutil.copytree(ROOT / "reports/pima", tmp_path / "pima", ignore=shutil.ignore_patterns("report"))
    command("run", study, "--bootstrap", "0")
    mentions(command("verify", study / "report"), "Verified")
    path = study / "validation.csv"
    path.write_text(path.read_text().replace("Yes", "No", 1))
    mentions(command("verify", study / "report", status=1), "The validation data changed")


def test_predictions_that_vary_only_between_matched_sets_have_no_slope():
    first = FRAME.assign(block=np.arange(len(FRAME)) // 6)
    second = first.assign(x=first.groupby("block")["x"].transform("first"))
    metrics = validated("ill ~ x + strata(block)", first, second)["metrics"]
    assert metrics["concordance"]["estimate"] == 0.5
    assert metrics["calibration_slope"]["status"] == "undefined"
