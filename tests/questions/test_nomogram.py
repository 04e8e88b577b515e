"""Nomograms, and the other exhibits of a paper on a prediction model."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from statsmodels.stats.proportion import proportion_confint

import statreport as sr
from statreport.text.document import Table, plain_text

NOMOGRAM = [{"name": "chart", "show": "nomogram"}]


def cohort(seed, n=400):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"age": rng.integers(6, 180, n) / 12, "size": rng.lognormal(3, 0.4, n)})
    frame["site"] = rng.choice(["a", "b", "c"], n)
    index = (frame["age"] - 6) ** 2 / 30 + np.log(frame["size"]) - 4 + (frame["site"] == "b")
    time = rng.exponential(5 * np.exp(-index))
    return frame.assign(
        ill=(rng.logistic(size=n) < index).astype(int),
        score=index + rng.normal(size=n),
        visits=rng.poisson(2, n),
        time=np.minimum(time, 4),
        died=(time <= 4).astype(int),
    )


OLD, NEW = cohort(1), cohort(2)
TERMS = "rcs(age, 4) + log(size) + site"


@pytest.mark.parametrize(
    ("outcome", "options"),
    [("ill", {}), ("ill", {"family": "probit"}), ("score", {}), ("Surv(time, died)", {"times": [1, 3]})],
)
def test_points_give_the_predictions_of_predict(outcome, options):
    result = sr.analyze(f"{outcome} ~ {TERMS}", OLD, bootstrap=0, figures=NOMOGRAM, **options)
    nomogram = result.to_dict()["models"][0]["nomogram"]
    rng = np.random.default_rng(0)
    chosen = [(scale, rng.integers(len(scale["values"]), size=500)) for scale in nomogram["predictors"]]
    people = pd.DataFrame({scale["term"]: np.array(scale["values"])[places] for scale, places in chosen})
    totals = sum(np.array(scale["points"])[places] for scale, places in chosen)
    [model] = result.models.values()
    predicted = model.predict(people)
    assert max(max(scale["points"]) for scale in nomogram["predictors"]) == pytest.approx(100)
    assert len(nomogram["predictions"]) == len(options.get("times", [0]))
    order = np.argsort(totals)
    for scale in nomogram["predictions"]:
        column = predicted[f"risk_{scale['time']:g}"] if scale["time"] else predicted.iloc[:, 0]
        values = column.to_numpy()[order]
        assert (np.diff(values) > -1e-12).all()
        inside = (np.array(scale["points"]) > totals.min()) & (np.array(scale["points"]) < totals.max())
        assert inside.sum() >= 4
        read = np.interp(scale["points"], totals[order], values)
        assert read[inside] == pytest.approx(np.array(scale["values"])[inside], abs=1e-3)


@pytest.mark.parametrize(
    ("formula", "told"),
    [
        ("ill ~ age * site", "age and site interact"),
        ("visits ~ age", "a logit, probit, linear or Cox model"),
        ("Surv(time, died) ~ age", "the times by which"),
        ("Surv(time, died) ~ age + strata(site)", "without strata"),
    ],
)
def test_other_models_are_refused_by_name(formula, told):
    family = {"family": "poisson"} if "visits" in formula else {}
    with pytest.raises(sr.StatReportError, match=f'"nomogram" needs .*{told}'):
        sr.analyze(formula, OLD, bootstrap=0, figures=NOMOGRAM, **family)


def test_a_further_outcome_is_refused():
    options = {"outcomes": [{"name": "Score", "formula": "score ~ age"}], "figures": [NOMOGRAM[0] | {"of": "Score"}]}
    with pytest.raises(sr.StatReportError, match="not offered for a further outcome"):
        sr.analyze("ill ~ age", OLD, bootstrap=0, **options)


def test_a_validated_model_has_the_usual_tables():
    validation = {"data": NEW, "groups": 2, "group_names": ["Low", "High"], "population": "later patients"}
    tables = [{"name": "terms", "show": "coefficients", "place": "estimates"}, {"name": "sum", "show": "equation"}]
    result = sr.analyze("ill ~ size + site", OLD, bootstrap=0, validation=validation, tables=tables)
    model = result.to_dict()["models"][0]
    fitted = smf.logit("ill ~ size + site", OLD).fit(disp=0)
    expected = fitted.predict(NEW).mean()
    limits = proportion_confint(NEW["ill"].sum(), len(NEW), method="wilson")
    ratio = model["validation"]["metrics"]["calibration_ratio"]
    found = [ratio[name] * expected for name in ("estimate", "lower", "upper")]
    assert found == pytest.approx([NEW["ill"].mean(), *limits])
    assert model["risk_groups"]["cut_risks"] == pytest.approx([fitted.predict(OLD).median()], abs=1e-3)
    manuscript = result._composed[0].manuscript
    shown = {block.key: block for block in manuscript if isinstance(block, Table)}
    assert "performance" not in shown and "case-mix" not in shown
    assert [plain_text(column.title)[:5] for column in shown["table1"].columns[1:]] == ["Devel", "Valid"]
    assert [column.group for column in shown["validation"].columns[1:]] == ["Development data", "Validation data"]
    assert shown["risk-groups"].rows[1].cells[0] == "Low"
    text = " ".join(plain_text(getattr(block, "text", "")) for block in manuscript)
    assert f"{shown['terms'].label} gives the model's coefficients" in text and "supplement gives" not in text
    assert "which were from later patients" in text
