import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from support import TERMS, columns, mentions, refusal, survey

import statreport as sr

NEW = pd.DataFrame({"x": [0.3, -2], "age": [25, 70], "group": ["c", "a"], "treated": ["No", "Yes"]}, index=[7, 3])


def test_the_public_names():
    assert set(dir(sr)) == {
        *("fit", "analyze", "compare", "run", "load", "Model", "Bootstrap", "Result", "StatReportError", "__version__"),
        "from_statsmodels",
    }


@pytest.mark.parametrize(("outcome", "family"), [("score", sm.families.Gaussian()), ("ill", sm.families.Binomial())])
def test_predictions_and_their_intervals_match_statsmodels(outcome, family):
    formula = f"{outcome} ~ np.log(age) + center(x) * treated + group"
    peer = smf.glm(formula, survey(), family=family).fit(tol=1e-13, use_t=outcome == "score")
    expected = peer.get_prediction(NEW).summary_frame()[["mean", "mean_ci_lower", "mean_ci_upper"]]
    found = sr.fit(formula, survey(), covariance="model").predict(NEW)
    assert found.iloc[:, :3].to_numpy() == pytest.approx(expected.to_numpy(), rel=1e-6)
    assert list(found.index) == [7, 3]


def test_class_probabilities_match_statsmodels():
    frame = survey()
    expected = sm.MNLogit(frame["mode"], columns(frame)).fit(disp=False).predict(columns(NEW))
    found = sr.fit(f"mode ~ {TERMS}", frame).predict(NEW)
    assert found[["p_bus", "p_car", "p_walk"]].to_numpy() == pytest.approx(expected)
    assert list(found["predicted"]) == [["bus", "car", "walk"][k] for k in expected.argmax(axis=1)]
    assert (found["lower_car"] < found["p_car"]).all()


def test_a_spline_keeps_its_knots_on_new_rows():
    frame = survey()
    model = sr.fit("score ~ rcs(age, 4) + poly(x, 2)", frame)
    pd.testing.assert_frame_equal(model.predict(frame.head(2)), model.predict(frame).head(2))


def test_rows_that_cannot_be_predicted():
    model = sr.fit(f"ill ~ {TERMS}", survey())
    mentions(refusal(model.predict, NEW.assign(group=["a", "d"])), "group", '"d"', "not seen")
    found = model.predict(NEW.assign(x=[np.nan, 1]))
    assert list(found["probability"].isna()) == [True, False]
    assert "missing" in found["note"].iloc[0]
    mentions(refusal(sr.fit("ill ~ x", survey(), design="case-control").predict, NEW), "absolute risks")


def test_a_contrast_matches_statsmodels():
    frame, (a, b) = survey(), NEW.to_dict("records")
    expected = sm.Logit(frame["ill"], columns(frame)).fit(disp=False).t_test(np.subtract(*columns(NEW)))
    found = sr.fit(f"ill ~ {TERMS}", frame, interval="wald").contrast(a, b).iloc[0]
    assert found["ratio"] == pytest.approx(np.exp(expected.effect[0]))
    assert [found["ratio_lower"], found["ratio_upper"]] == pytest.approx(np.exp(expected.conf_int()[0]))


def test_a_contrast_needs_the_variables_that_do_not_cancel():
    model = sr.fit("ill ~ x * treated + age", survey())
    mentions(refusal(model.contrast, {"x": 1}, {"x": 0}), "treated")


def test_ratios_against_another_baseline_match_statsmodels():
    frame = survey()
    peer = sm.MNLogit(frame["mode"].map({"walk": 0, "bus": 1, "car": 2}).to_numpy(), columns(frame)).fit(disp=False)
    found = sr.fit(f"mode ~ {TERMS}", frame, baseline="bus").ratios("walk")
    assert list(found["outcome"].unique()) == ["bus", "car"]
    assert found["ratio"].to_numpy() == pytest.approx(np.exp(peer.params[1:].ravel("F")))
    assert found["std_error"].to_numpy() == pytest.approx(peer.bse[1:].ravel("F"))


def test_each_of_several_outcomes_keeps_its_own_rows():
    frame = survey()
    frame["tired"] = frame["tired"].where(frame.index % 4 > 0)
    result = sr.analyze("ill + tired ~ x", frame, bootstrap=0).to_dict()["models"][0]
    assert [row["n"] for row in result["outcomes"]] == [360, 270]
    peers = [smf.logit(f"{name} ~ x", frame).fit(disp=False).params for name in ("ill", "tired")]
    assert [row["estimate"] for row in result["coefficients"]] == pytest.approx(np.ravel(peers))


def test_two_hundred_outcomes():
    random = np.random.default_rng(0)
    x = random.normal(size=300)
    frame = pd.DataFrame(x[:, None] + random.logistic(size=(300, 200)) > 0).add_prefix("y")
    found = sr.fit(" + ".join(frame) + " ~ x", frame.assign(x=x), interval="wald").coefficients
    assert found["estimate"][-2:].to_numpy() == pytest.approx(
        sm.Logit(frame["y199"], sm.add_constant(x)).fit(disp=0).params
    )


def test_a_model_prints_its_table_and_escapes_html():
    model = sr.fit("ill ~ `<b>`", survey().rename(columns={"x": "<b>"}))
    mentions(repr(model), "logit model, n = 360, event 1", "Intercept")
    assert "<b>" not in model._repr_html_()
