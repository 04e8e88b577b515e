"""An identifier that the model does not use, and whose rows are alike."""

import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from answering import answer
from support import mentions, refusal

import statreport as sr
from statreport.analysis.doubts.repeated_rows import Likeness
from statreport.data.reading.table import GLIMPSED_ROWS


def visits(subjects=80, each=4, spread=1.5, seed=0):
    random = np.random.default_rng(seed)
    subject = np.repeat(np.arange(subjects), each)
    rows = len(subject)
    level = 0.3 * (subject % 2) + spread * random.normal(size=subjects)[subject]
    latent = level + random.logistic(size=rows)
    until = random.exponential(np.exp(-level))
    return pd.DataFrame(
        {
            "subject": subject + 1000,
            "visit": np.tile(np.arange(each), subjects),
            "arm": np.where(subject % 2, "Drug", "Control"),
            "x": random.normal(size=rows).round(2),
            "score": latent.round(2),
            "ill": (latent > 0) * 1,
            "grade": np.digitize(latent, [-1, 1]),
            "count": random.poisson(np.exp(level / 2 + 1)),
            "hits": random.binomial(10, 1 / (1 + np.exp(-level))),
            "months": np.minimum(until, 2),
            "failed": (until < 2) * 1,
            "weight": random.integers(1, 4, rows),
        }
    )


def clustered_by(source):
    """The column that was chosen unasked."""
    notes = (found["message"] for found in source.findings if found["code"] == "clustered-by-identifier")
    return next((re.search("clustered by (.*?), because", note)[1] for note in notes), None)


def noticed(formula, data):
    """The column that was chosen, or asked about."""
    try:
        return clustered_by(sr.fit(formula, data))
    except sr.StatReportError as question:
        return answer(str(question), "cluster")["cluster"]


MODELS = [
    ("score", {}),
    ("score", {"penalty": "lasso", "alpha": 1}),
    ("score", {"weights": "weight", "weight_type": "sampling"}),
    ("score", {"weights": "weight", "weight_type": "frequency"}),
    ("score", {"exclude": {"Withdrew": "subject == 1003"}}),
    ("ill", {}),
    ("ill", {"family": "probit"}),
    ("ill + failed", {}),
    ("grade", {"family": "ordinal"}),
    ("grade", {"family": "multinomial"}),
    ("count", {"family": "poisson"}),
    ("count", {"family": "negative-binomial"}),
    ("cbind(hits, 10 - hits)", {}),
    ("Surv(months, failed)", {}),
]


@pytest.mark.parametrize(("outcome", "options"), MODELS)
def test_alike_rows_are_clustered_unless_the_study_says_otherwise(outcome, options):
    formula = f"{outcome} ~ arm + x"
    model = sr.fit(formula, visits(), **options)
    assert clustered_by(model) == "subject"
    named = sr.fit(formula, visits(), **options, cluster="subject")
    pd.testing.assert_frame_equal(model.coefficients, named.coefficients)
    for given in ({"as_is": "subject"}, {"covariance": "hc1"}):
        assert clustered_by(sr.fit(formula, visits(), **options, **given)) is None


def test_the_errors_are_those_of_the_subjects_means():
    means = visits().groupby(["subject", "arm"], as_index=False)["score"].mean()
    expected = smf.ols("score ~ arm", means).fit(cov_type="HC3").bse * np.sqrt(79 / 80)
    np.testing.assert_allclose(sr.fit("score ~ arm", visits()).coefficients["std_error"], expected)


@pytest.mark.parametrize(
    "change",
    [
        lambda frame: frame.assign(subject=frame["subject"].mask(frame.index == 5)),
        lambda frame: frame.assign(school=frame["subject"] // 4, score=frame["score"] + frame["subject"] // 4 % 5),
    ],
    ids=["a gap", "a rival"],
)
def test_a_doubtful_identifier_is_asked_about_and_each_answer_settles_it(change):
    frame = change(visits())
    message = refusal(sr.fit, "score ~ arm", frame)
    for option in ("cluster", "as_is"):
        assert clustered_by(sr.fit("score ~ arm", frame, **answer(message, option))) is None


def test_a_place_is_clustered_on_though_its_traits_are_alike_too():
    frame = visits().rename(columns={"subject": "state"})
    frame["size"] = frame.groupby("state")["score"].transform("mean").rank(method="dense").astype(int) // 2 * 37 % 41
    assert clustered_by(sr.fit("score ~ arm", frame)) == "state"


def test_the_chosen_cluster_serves_the_whole_study_and_is_stored(tmp_path, command):
    visits().to_csv(tmp_path / "data.csv", index=False)
    (tmp_path / "study.toml").write_text(
        'data = "data.csv"\nformula = "score ~ arm + x"\nexposure = "arm"\nunit = "patients"\nbootstrap = 50\n'
        'subgroups = ["visit > 1"]\n[[sensitivity]]\nname = "Crude"\nformula = "score ~ arm"\n'
    )
    command("run", tmp_path / "study.toml")
    results = sr.load(tmp_path / "report").to_dict()
    assert results["models"][0]["clusters"] == results["sensitivity_analyses"][0]["model"]["clusters"] == 80
    mentions(
        (tmp_path / "report/report.md").read_text(encoding="utf-8"),
        "80 patients",
        "clustering by patient (80 clusters)",
    )
    mentions((tmp_path / "report/study.toml").read_text(), 'cluster = "subject"')
    command("verify", tmp_path / "report")


@pytest.mark.parametrize(("outcome", "options"), MODELS)
def test_an_identifier_whose_rows_are_not_alike_is_left_alone(outcome, options):
    for seed in range(3):
        assert clustered_by(sr.fit(f"{outcome} ~ arm + x", visits(spread=0, seed=seed), **options)) is None


def test_the_likeness_is_that_of_an_analysis_of_variance():
    frame = visits(30)
    peer = smf.ols("score ~ C(subject)", frame).fit()
    found = Likeness.of(frame["score"].to_numpy(), frame["subject"].to_numpy() - 1000)
    assert found.p_value == pytest.approx(peer.f_pvalue)
    assert found.correlation == pytest.approx((peer.fvalue - 1) / (peer.fvalue + 3))
    assert found.design_effect == pytest.approx(1 + 3 * found.correlation)


@pytest.mark.parametrize("name", ["Proband", "n°", "PatientID"])
@pytest.mark.parametrize("coded", [lambda ids: ids * 7, lambda ids: "P-" + ids.astype(str)])
@pytest.mark.parametrize("kept", [1.0, 0.7])
def test_any_name_codes_and_order_will_do(name, coded, kept):
    frame = visits(120).sample(frac=kept, random_state=0)
    frame[name] = coded(frame.pop("subject"))
    assert noticed("score ~ arm", frame) == name


@pytest.mark.parametrize(
    ("suffix", "save"),
    [("csv", "to_csv"), ("xlsx", "to_excel"), ("parquet", "to_parquet"), ("dta", "to_stata")],
)
def test_any_file_will_do(suffix, save, tmp_path):
    frame = visits().assign(x=lambda f: f["x"].mask(f.index % 9 == 0))
    getattr(frame.set_index("subject") if suffix != "parquet" else frame, save)(tmp_path / f"data.{suffix}")
    assert noticed("score ~ arm + x", tmp_path / f"data.{suffix}") == "subject"


@pytest.mark.slow
@pytest.mark.parametrize("order", ["subject", "visit", "ill", "x"])
def test_a_long_file_is_seen_through_in_any_order(order, tmp_path):
    visits(4 * GLIMPSED_ROWS, 2, spread=3).sort_values(order, kind="stable").to_csv(tmp_path / "long.csv")
    assert noticed("ill ~ arm", tmp_path / "long.csv") == "subject"


def test_it_is_found_beside_imputation_other_effects_and_in_compare():
    frame = visits().assign(x=lambda f: f["x"].mask(f.index % 9 == 0))
    assert clustered_by(sr.analyze("score ~ arm + x", frame, impute=2)) == "subject"
    counted = {"weights": "weight", "weight_type": "frequency"}
    assert clustered_by(sr.fit("score ~ arm + x", frame, impute=2, **counted)) == "subject"
    assert noticed("score ~ arm | visit", frame) == "subject"
    candidates = ["score ~ arm", "score ~ x"]
    pd.testing.assert_frame_equal(sr.compare(candidates, frame), sr.compare(candidates, frame, cluster="subject"))


def test_a_model_that_allows_for_the_subjects_is_left_alone():
    for formula in ("score ~ x | subject", "score ~ x + C(subject)", "ill ~ x + strata(subject)"):
        assert clustered_by(sr.fit(formula, visits())) is None
    sr.analyze("score ~ arm", visits(), bootstrap=0, models=[{"name": "Clustered", "cluster": "subject"}])
    unclustered = [{"name": "As if independent", "cluster": "none"}]
    sr.analyze("score ~ arm", visits(), bootstrap=0, exposure="arm", cluster="subject", sensitivity=unclustered)


@pytest.mark.parametrize("order", ["dose", "x"])
def test_a_predictor_that_was_left_out_is_no_identifier(order):
    random = np.random.default_rng(1)
    frame = pd.DataFrame({"dose": random.integers(20, 70, 600), "job": random.integers(0, 25, 600)})
    frame["x"] = random.normal(size=600)
    frame["y"] = frame["dose"] / 10 + random.normal(size=25)[frame["job"]] + random.normal(size=600)
    assert noticed("y ~ x", frame.assign(job="J" + frame["job"].astype(str)).sort_values(order)) is None


def test_a_scale_that_the_outcome_recodes_is_no_identifier():
    random = np.random.default_rng(1)
    frame = pd.DataFrame({"PID": random.integers(7, size=300), "x": random.normal(size=300)})
    assert noticed("left ~ x", frame.assign(left=(frame["PID"] < 3) * 1)) is None


def test_intervals_of_follow_up_with_one_event_a_subject_are_left_alone():
    frame = visits(200, 1, spread=2).assign(start=0.0)
    halves = [frame.assign(months=frame["months"] / 2, failed=0), frame.assign(start=frame["months"] / 2)]
    assert noticed("Surv(start, months, failed) ~ arm", pd.concat(halves)) is None


@pytest.mark.parametrize("options", [{"cluster": "match"}, {"family": "logit"}, {"design": "case-control"}])
def test_matched_sets_are_asked_about(options):
    frame = pd.DataFrame({"y": [1, 0, 0] * 40, "x": np.sin(np.arange(120)), "match": np.arange(120) // 3})
    mentions(refusal(sr.fit, "y ~ x", frame, **options), 'formula = "y ~ x + strata(match)"', 'as_is = ["match"]')
    assert sr.fit("y ~ x + strata(match)", frame).family == "conditional-logit"
    assert sr.fit("y ~ x", frame, as_is="match", **options).family == "logit"
