"""Mixed models, apart from their solvers: formulas, refusals, variance components, the report and prediction."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import special, stats
from support import finding, markdown, mentions, refusal

import statreport as sr
from statreport.data.formula.terms import parse_formula

R = json.loads((Path(__file__).parents[1] / "reference" / "random_terms.json").read_text(encoding="utf-8"))
DATA = pd.DataFrame(R["data"])
NEW = pd.DataFrame({"id": [3, 8], "time": [1, 4], "arm": ["active", "control"]})
SLOPES = "y ~ time + arm + (time | id)"


def analysed(formula, data, **options):
    return sr.analyze(formula, data, bootstrap=0, **options)


@pytest.mark.parametrize(
    ("written", "terms"),
    [
        ("1 + (1 | g)", [("g", "1")]),
        ("x + (x | g)", [("g", "1 x")]),
        ("(0 + x | g) + x", [("g", "x")]),
        ("x + (x + z || g)", [("g", "1"), ("g", "x"), ("g", "z")]),
        ("x + (1 | a/b/c)", [("a", "1"), ("a:b", "1"), ("a:b:c", "1")]),
        ("x + (1 | a:b) + (x - 1 | c)", [("a:b", "1"), ("c", "x")]),
    ],
)
def test_terms_expand_as_in_lme4(written, terms):
    formula = parse_formula(f"y ~ {written}")
    found = [
        (":".join(term.grouping), " ".join(["1"] * term.intercept + [":".join(slope) for slope in term.terms]))
        for term in formula.random
    ]
    assert found == terms
    assert formula.intercept


@pytest.mark.parametrize(
    ("formula", "options", "words"),
    [
        ("y ~ time + (1 | arm)", {}, ["2 groups", "C(arm)"]),
        ("y ~ time + (1 | id:time)", {}, ["has one row"]),
        ("y ~ arm + (arm | id)", {}, ["does not vary within", "id"]),
        ("y ~ time + (1 | id) + (time | id)", {}, ["intercept twice"]),
        ("y ~ time + (1 | ib)", {}, ["ib", "id"]),
        ("y ~ time + (0 | id)", {}, ["neither"]),
        ("y ~ time + (1 | log(id))", {}, ["columns of the groups"]),
        ("y ~ arm + (1 | id) | time", {}, ["absorbed", "C(year)"]),
        ("y ~ time + (1 | id)", {"penalty": "ridge"}, ["ridge", "Leave it out"]),
        ("y ~ time + (1 | id)", {"cluster": "id"}, ["cluster"]),
        ("y ~ arm + (1 | id)", {"weights": "w", "weight_type": "sampling"}, ["survey"]),
        ("time ~ arm + (1 | id)", {"family": "ordinal"}, ["random terms", '"logit"']),
    ],
)
def test_what_is_not_offered_is_refused_with_a_remedy(formula, options, words):
    mentions(refusal(sr.fit, formula, DATA.assign(w=1 + DATA.time), **options), *words)


def test_rows_without_a_group_are_left_out_and_counted():
    data = DATA.assign(id=DATA.id.mask(DATA.index < 2))
    stored = analysed(SLOPES, data).to_dict()
    assert stored["data"]["missing"]["id"] == 2
    assert stored["models"][0]["mixed"]["groupings"][0] | {"median": 5} == {
        "group": "id",
        "columns": ["id"],
        "levels": 30,
        "smallest": 1,
        "median": 5,
        "largest": 7,
        "within": None,
    }


def test_components_and_shares_are_lme4s():
    model, expected = sr.fit(SLOPES, DATA), R["slopes"]
    assert list(model.random.sd) == pytest.approx([*expected["sd"], expected["residual"]], rel=1e-4)
    assert model.random.correlation_Intercept[1] == pytest.approx(expected["correlation"], abs=1e-4)
    assert {name: model.metrics[name] for name in expected["metrics"]} == pytest.approx(expected["metrics"], rel=1e-4)


@pytest.mark.parametrize(("family", "outcome"), [("logit", "event"), ("poisson", "count")])
def test_shares_on_the_scale_of_a_link(family, outcome):
    metrics, expected = sr.fit(f"{outcome} ~ time + (1 | id)", DATA, family=family).metrics, R[family]["metrics"]
    assert {name: metrics[name] for name in expected} == pytest.approx(expected, rel=2e-3)


def test_only_models_with_the_same_fixed_terms_are_compared(tmp_path):
    models = [
        {"name": "Empty", "formula": "y ~ 1 + (1 | id)"},
        {"name": "Intercepts", "formula": "y ~ time + arm + (1 | id)"},
        {"name": "Slopes", "formula": SLOPES},
    ]
    result = analysed(None, DATA, models=models)
    tests = [model["mixed"]["test"] for model in result.to_dict()["models"]]
    gain = R["slopes"]["gain"]
    assert tests[:2] == [None, None]
    assert tests[2]["statistic"] == pytest.approx(gain, rel=1e-5)
    assert tests[2]["p_value"] == pytest.approx(stats.chi2.sf(gain, [1, 2]).mean(), rel=1e-3)
    assert "AIC" not in markdown(result, tmp_path)


def test_a_crude_model_drops_the_slope_with_its_fixed_term():
    effects = analysed(SLOPES, DATA).table("effects")
    assert effects.query("level == 'control'").crude_estimate.item() == pytest.approx(R["crude_arm"], rel=1e-5)


@pytest.mark.slow
@pytest.mark.parametrize("style", ["medical", "economics", "apa"])
def test_the_report_counts_groups_and_shows_components(style, tmp_path):
    text = markdown(analysed(SLOPES, DATA, style=style, unit="patients", exposure="arm"), tmp_path)
    mentions(text, "30 patients", "restricted maximum likelihood", "Satterthwaite", "Random effects", "Conditional R²")
    assert "150 patients" not in text


def test_a_variance_of_zero_is_said_plainly(tmp_path):
    data = DATA.assign(y=DATA.y - DATA.groupby("id").y.transform("mean"))
    result = analysed("y ~ arm + (1 | id)", data)
    mentions(finding(result, "singular-fit"), "zero", "valid")
    mentions(markdown(result, tmp_path), "estimated as zero (a singular fit")


def test_ratios_are_said_to_be_conditional(tmp_path):
    text = markdown(analysed("event ~ time + arm + (1 | id)", DATA, exposure="arm"), tmp_path)
    mentions(text, "conditional on the random effects", "quadrature")


def test_a_new_group_is_averaged_over_and_a_known_one_has_its_effects():
    for formula, expected, column in [
        (SLOPES, R["slopes"], "mean"),
        ("event ~ time + (1 | id)", R["logit"], "probability"),
    ]:
        unknown = sr.fit(formula, DATA).predict(NEW)
        assert list(unknown[column]) == pytest.approx(expected["new"], rel=1e-3)
        assert set(unknown.note) == {"for a new id"}
        kept = sr.fit(formula, DATA, keep_levels=True)
        assert list(kept.predict(NEW)[column]) == pytest.approx(expected["known"], rel=1e-3)
        assert kept.predict(NEW).lower.isna().all()
        for other in (NEW.assign(id=99), NEW.drop(columns="id")):
            pd.testing.assert_frame_equal(kept.predict(other), unknown)
    half_width = np.diff(special.logit(unknown.loc[1, ["lower", "upper"]].astype(float))).item() / 2
    assert 1.95 < half_width / R["logit"]["logit_error"] < 2.15  # between z, and t on about 15 degrees of freedom


def test_a_folder_verifies(command, tmp_path):
    DATA.to_csv(tmp_path / "visits.csv", index=False)
    (tmp_path / "study.toml").write_text(
        f'data = "visits.csv"\nformula = "{SLOPES}"\nbootstrap = 20\n', encoding="utf-8"
    )
    sr.run(tmp_path, tmp_path / "report")
    command("verify", str(tmp_path / "report"))


def test_no_group_is_named_unless_it_is_kept():
    data = DATA.assign(id="person-" + DATA.id.astype(str))
    assert "person-" not in json.dumps(analysed(SLOPES, data).to_dict())
    assert "person-7" in json.dumps(analysed(SLOPES, data, keep_levels=True).to_dict())


def test_a_mixed_model_of_statsmodels_is_refused_by_name():
    fitted = smf.mixedlm("y ~ time", DATA, groups="id").fit()
    mentions(refusal(sr.from_statsmodels, fitted), "MixedLM", "analyze")


def test_a_sensitivity_analysis_names_the_random_terms_that_it_changes(tmp_path):
    varied = [{"name": "Intercepts", "formula": "y ~ time + arm + (1 | id)"}]
    text = markdown(analysed(SLOPES, DATA, exposure="arm", unit="patients", sensitivity=varied), tmp_path)
    mentions(text, "without a random slope of time for patients")
