"""`validation` as a table: a second file's own columns and rules, risk groups and subgroups."""

import json
import tomllib

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from sklearn.metrics import roc_auc_score
from statsmodels.duration.survfunc import CumIncidenceRight

import statreport as sr
from statreport.folder.verifying import verify
from statreport.text.document import plain_text


def cohort(seed, n=300):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"x": rng.normal(size=n), "age": rng.uniform(30, 80, n), "site": rng.choice(["a", "b"], n)})
    index = frame["x"] + (frame["age"] - 55) / 25
    time, stop = rng.exponential(4 * np.exp(-index)), rng.uniform(2, 9, n)
    return frame.assign(
        ill=(rng.logistic(size=n) < index).astype(int),
        score=index + rng.normal(size=n),
        visits=rng.poisson(np.exp(index / 2)),
        grade=np.digitize(index + rng.logistic(size=n), [-1, 1]),
        time=np.minimum(time, stop),
        died=(time <= stop).astype(int),
        left=((time > stop) & (rng.random(n) < 0.5)).astype(int),
        copies=rng.integers(1, 4, n),
    )


OLD, NEW = cohort(1), cohort(2)
COX = "Surv(time, died) ~ x + age"


def analysed(formula="ill ~ x + age", data=OLD, **options):
    return sr.analyze(formula, data, bootstrap=0, **options)


def main(result):
    return result.to_dict()["models"][0]


def text(result):
    """Paragraphs, captions and cells, without drawing a figure."""
    texts = []
    for block in result._composed[0].blocks:
        texts += [getattr(block, "text", ""), getattr(block, "caption", ""), *getattr(block, "notes", ())]
        texts += [cell for row in getattr(block, "rows", ()) for cell in row.cells]
    return " ".join(map(plain_text, texts))


def test_replaced_columns_carry_on_to_those_derived_from_them():
    derive = {"years": "age + 1", "band": 'ifelse(years > 55, "Old", "Young")', "idle": "score * 2"}
    raw = pd.DataFrame({"months": (NEW["age"] + 1) * 12, "x": NEW["x"] * 100, "status": NEW["ill"] + 1})
    own = {"Years": "months / 12", "x": "x / 100", "ill": "status - 1"}
    found = main(analysed("ill ~ x + band", derive=derive, validation={"data": raw, "derive": own}))["validation"]
    fitted = smf.logit("ill ~ x + I(age > 54)", OLD).fit(disp=0)
    assert found["metrics"]["auc"]["estimate"] == pytest.approx(roc_auc_score(NEW["ill"], fitted.predict(NEW)))


def test_a_column_may_be_of_another_kind_in_the_second_file():
    raw = NEW.assign(site=np.where(NEW["site"] == "a", 5, 50))
    table = {"data": raw, "derive": {"near": 'ifelse(site < 10, "Yes", "No")'}}
    found = main(analysed("ill ~ x + near", derive={"near": 'ifelse(site == "a", "Yes", "No")'}, validation=table))
    shares = {row["level"]: row["n"][1] for row in found["validation"]["case_mix"] if row["term"] == "near"}
    assert shares == {"Yes": (NEW["site"] == "a").sum(), "No": (NEW["site"] == "b").sum()}


@pytest.mark.parametrize(
    ("table", "kept", "words"),
    [
        ({}, "site == 'a' and age <= 70", "the same exclusions"),
        ({"select": "none", "exclude": "none"}, "age > 0", "without the study's exclusions"),
        ({"select": 'site == "b"', "exclude": {"Low": "x < -1"}}, "site == 'b' and age <= 70 and x >= -1", "their own"),
        ({"exclude": {"Old": "none", "Low": "x < -1"}}, "site == 'a' and x >= -1", "their own"),
    ],
)
def test_which_rules_apply(table, kept, words):
    result = analysed(select='site == "a"', exclude={"Old": "age > 70"}, validation={"data": NEW, **table})
    assert main(result)["validation"]["n"] == len(NEW.query(kept))
    assert words in text(result)


@pytest.mark.parametrize(
    ("formula", "table", "words"),
    [
        (COX, {"data": NEW, "grups": 4}, 'validation: "grups" is not an option. Did you mean "groups"'),
        (COX, {"groups": 9}, "validation: groups cannot be 9"),
        (COX, {"groups": [0.5, 0.2]}, "must rise"),
        (COX, {"subgroups": ["site"]}, "subgroups needs data"),
        (COX, {"data": NEW, "derive": {"agee": "age"}}, '"agee", which nothing uses. Did you mean "age"'),
        (COX, {"data": NEW, "derive": {"x": "age", "age": "x"}}, "depend on each other"),
        (COX, {"data": NEW, "derive": {"age": "age * 12"}}, "other units"),
        (COX, {"data": NEW, "derive": {"x": "scale(x)"}}, "depends on the analysed rows"),
        (COX, {"data": NEW, "exclude": {"Old": "none"}}, "no rule of the study"),
        (COX, {"data": NEW, "subgroups": ["sight"]}, 'no column "sight"'),
        (COX, {"data": NEW, "subgroups": ["age"]}, "the limit is 12 subgroups"),
        ("C(grade) ~ x", {"groups": 3}, "groups needs one prognostic index"),
        ("ill + died ~ x", {"groups": 3}, "one outcome"),
    ],
)
def test_mistakes_are_told(formula, table, words):
    with pytest.raises(sr.StatReportError) as refusal:
        analysed(formula, validation=table)
    assert words in str(refusal.value)


def test_a_column_on_its_own_rows_has_its_own_validation_rows():
    column = {"name": "Young", "formula": "ill ~ x + score", "exclude": {"Old": "age > 60"}}
    found = analysed(models=[column], validation=NEW).to_dict()["models"]
    assert [model["validation"]["n"] for model in found] == [300, (NEW["age"] <= 60).sum()]


def test_cox_groups_agree_with_statsmodels():
    found = main(analysed(COX, times=[2], validation={"data": NEW, "groups": [0.2, 0.7]}))["risk_groups"]
    slopes = sm.PHReg(OLD["time"], OLD[["x", "age"]], OLD["died"], ties="efron").fit().params
    cuts = np.quantile(OLD[["x", "age"]] @ slopes, [0.2, 0.7])
    assert found["cuts"] == pytest.approx(cuts, rel=1e-6)
    for frame, stored in zip((OLD, NEW), found["cohorts"], strict=True):
        groups = np.searchsorted(cuts, frame[["x", "age"]] @ slopes)
        ratios = sm.PHReg(frame["time"], np.eye(3)[groups, 1:], frame["died"], ties="efron").fit()
        limits = [[group["hazard_ratio"][side] for side in ("lower", "upper")] for group in stored["groups"][1:]]
        assert limits == pytest.approx(np.exp(ratios.conf_int()), rel=1e-5)
        for place, group in enumerate(stored["groups"]):
            rows = frame[groups == place]
            curve = sm.SurvfuncRight(rows["time"], rows["died"])
            assert (group["n"], group["events"]) == (len(rows), rows["died"].sum())
            assert group["agreement"][0]["observed"] == pytest.approx(1 - curve.surv_prob[curve.surv_times <= 2][-1])


def test_competing_events_give_cumulative_incidences():
    result = analysed(COX, times=[4], competing="left == 1", validation={"data": NEW, "groups": 2})
    found = main(result)["risk_groups"]
    slopes = sm.PHReg(OLD["time"], OLD[["x", "age"]], OLD["died"], ties="efron").fit().params
    rows = NEW[NEW[["x", "age"]] @ slopes <= found["cuts"][0]]
    curve = CumIncidenceRight(rows["time"], rows["died"] + 2 * rows["left"])
    observed = found["cohorts"][1]["groups"][0]["agreement"][0]["observed"]
    assert observed == pytest.approx(curve.cinc[0][curve.times <= 4][-1])
    assert "Aalen-Johansen cumulative incidence of" in text(result) and "Cause-specific" in text(result)
    assert result.figure("risk-group-curves")


@pytest.mark.parametrize(
    ("outcome", "family"),
    [("ill", sm.families.Binomial), ("score", sm.families.Gaussian), ("visits", sm.families.Poisson)],
)
def test_groups_of_the_development_rows_alone(outcome, family):
    options = {"family": "poisson"} if outcome == "visits" else {}
    found = main(analysed(f"{outcome} ~ x + age", validation={"groups": 4}, **options))
    predicted = smf.glm(f"{outcome} ~ x + age", OLD, family=family()).fit().predict()
    expected = OLD.assign(predicted=predicted).groupby(pd.qcut(predicted, 4))[["predicted", outcome]].mean()
    [cohort] = found["risk_groups"]["cohorts"]
    rows = [group["agreement"][0] for group in cohort["groups"]]
    assert [[row["predicted"], row["observed"]] for row in rows] == pytest.approx(expected.to_numpy(), abs=1e-6)
    assert found["validation"] is None


def test_frequencies_count_as_repeated_rows():
    def numbers(**options):
        groups = main(analysed(COX, times=[2], validation={"groups": 3}, **options))["risk_groups"]["cohorts"][0]
        return np.array([[group["n"], *list(group["agreement"][0].values())[2:]] for group in groups["groups"]])

    repeated = OLD.loc[OLD.index.repeat(OLD["copies"])]
    assert numbers(weights="copies", weight_type="frequency") == pytest.approx(
        numbers(data=repeated, as_is=["x"]), 1e-3
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("formula", "options"),
    [
        (COX, {"impute": 2, "times": [1, 2], "data": OLD.assign(x=OLD["x"].mask(OLD.index % 7 == 0))}),
        (COX, {"penalty": "lasso", "alpha": 100, "style": "economics"}),
        (COX + " + strata(site)", {"weights": "copies", "weight_type": "sampling", "times": [2]}),
        ("grade ~ x + age", {"family": "ordinal"}),
    ],
)
def test_groups_and_subgroups_meet_other_options(formula, options):
    result = analysed(formula, validation={"data": NEW, "groups": 3, "subgroups": ["site"]}, **options)
    for stored in main(result)["risk_groups"]["cohorts"]:
        assert sum(group["n"] for group in stored["groups"]) == 300
    assert "by risk group" in text(result) and "in subgroups of the validation data" in text(result)


def test_subgroups_and_one_that_is_too_small():
    new = NEW.assign(site=NEW["site"].mask(NEW.index < 5))
    result = analysed(validation={"data": new, "subgroups": ["site", "age > 78"]})
    found = {row["level"]: row for row in main(result)["validation"]["subgroups"]}
    scores = smf.logit("ill ~ x + age", OLD).fit(disp=0).predict(new, which="linear")
    rows = new.assign(index=scores).query("site == 'b'")
    slope = smf.logit("ill ~ index", rows).fit(disp=0).conf_int().loc["index"]
    assert found["b"]["metrics"]["auc"]["estimate"] == pytest.approx(roc_auc_score(rows["ill"], rows["index"]))
    assert [found["b"]["metrics"]["calibration_slope"][side] for side in ("lower", "upper")] == pytest.approx(
        slope, 1e-5
    )
    assert found["True"]["too_few"] and not found["True"]["metrics"]
    assert "too few" in text(result) and "missing for 5 observations" in text(result)


@pytest.mark.slow
def test_a_folder_keeps_the_table_and_checks_the_second_file(tmp_path):
    OLD.to_csv(tmp_path / "old.csv", index=False)
    NEW.rename(columns={"x": "marker"}).to_csv(tmp_path / "new.csv", index=False)
    study = 'data = "old.csv"\nformula = "ill ~ x"\nbootstrap = 0\n[validation]\ndata = "%s"\nderive = { x = "marker" }'
    (tmp_path / "study.toml").write_text(study % "new.csv")
    sr.run(tmp_path, tmp_path / "report")
    assert json.loads((tmp_path / "report/results.json").read_text())["study"]["validation"] == {
        "derive": {"x": "marker"}
    }
    resolved = tomllib.loads((tmp_path / "report/study.toml").read_text())
    assert resolved["validation"] == {"data": "../new.csv", "derive": {"x": "marker"}}
    assert not verify(tmp_path, {}).changes
    NEW.rename(columns={"x": "marker"})[1:].to_csv(tmp_path / "new.csv", index=False)
    (tmp_path / "study.toml").write_text(study % "absent.csv")
    assert "The validation data changed" in verify(tmp_path / "report", {}).changes[0]
    assert main(sr.run(tmp_path, validation="new.csv"))["validation"]["n"] == 299


def test_transformed_terms_are_told_on_their_own_scale():
    labels = {"age": "Age, years", "copies": "Dose, mg"}
    result = analysed("score ~ I(age**-0.5) + I(copies / 10)", labels=labels)
    slope = smf.ols("score ~ I(age**-0.5) + I(copies / 10)", OLD).fit().params.iloc[1]
    for row in (row for row in main(result)["effects"] if row["term"] == "age" and row["value"] != row["against"]):
        assert row["estimate"] == pytest.approx(slope * (row["value"] ** -0.5 - row["against"] ** -0.5))
    paper = text(result).partition("How the data were read")[0]
    assert "I(" not in paper and "Dose, per 10 mg" in paper and "modelled age as age⁻⁰·⁵" in paper
