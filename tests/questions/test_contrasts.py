"""Contrasts and pairs, against R's emmeans, SciPy, and statsmodels' predictions with numerical derivatives."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import confint_proportions_2indep
from statsmodels.tools.numdiff import approx_fprime
from support import BIRTHS, REFERENCE, TEXTBOOK, analysed, refusal, survey

import statreport as sr
from statreport.core.studentised_range import StudentisedRange

TREATED = {"treated": ["No", "Yes"]}


def asked(compare=TREATED, **options):
    return [{"name": "Asked", "compare": compare, **options}]


def column(rows, field):
    return [row[field] for row in rows]


def by_delta(fit, quantity):
    gradient = np.ravel(approx_fprime(fit.params.to_numpy(), quantity, centered=True))
    return quantity(fit.params.to_numpy()), np.sqrt(gradient @ fit.cov_params().to_numpy() @ gradient)


def columns_at(frame, **values):
    """The design of "treated * x + group", coded by hand."""
    frame = frame.assign(**values)
    treated = frame["treated"] == "Yes"
    parts = [np.ones(len(frame)), treated, frame["x"], treated * frame["x"], *(frame["group"] == g for g in "bc")]
    return np.column_stack(parts).astype(float)


@pytest.mark.parametrize(("means", "degrees"), [(2, 3.5), (3, 1), (3, 182), (7, 12), (20, 40), (5, np.inf)])
def test_the_studentised_range_is_scipys(means, degrees):
    ranges, t = StudentisedRange(means), np.array([0, 0.7, 2.5, 4.5])
    exact = stats.studentized_range(means, degrees)
    assert ranges.tail(t, np.full(4, degrees)) == pytest.approx(exact.sf(t * np.sqrt(2)), rel=1e-4)
    assert exact.sf(ranges.critical(0.95, np.array([degrees])) * np.sqrt(2)) == pytest.approx(0.05, rel=1e-4)


def test_pairs_are_those_of_emmeans():
    """emmeans(lm(bwt ~ race * smoke + age), "race", weights = "proportional"), its pairs and eff_size."""
    options = {"pairwise": "race", "levels": {"race": ["Black", "Other", "White"]}}
    model = analysed("bwt ~ race * smoke + age", BIRTHS, **TEXTBOOK, **options)
    means, pairs = model["means"], model["pairs"]
    assert column(means, "estimate") == pytest.approx([2715.47249465, 2791.95003254, 3194.73098512])
    assert column(means, "lower") == pytest.approx([2448.14719198, 2602.35179141, 3047.41532190])
    assert column(means, "n") == [26, 67, 96]
    assert [(row["level"], row["against"]) for row in pairs[:2]] == [("Other", "Black"), ("White", "Black")]
    assert column(pairs, "std_error") == pytest.approx([165.274789003, 156.344154002, 122.719621745])
    assert column(pairs, "simultaneous_upper") == pytest.approx([467.029734, 848.707171, 692.773262], rel=1e-5)
    assert column(pairs, "p_adjusted") == pytest.approx([0.8888, 0.0070, 0.0035], abs=5e-5)
    assert column(pairs, "cohens_d") == pytest.approx([0.111564305239, 0.699135223144, 0.587570917905])
    assert model["crosscheck"]["status"] == "agreed"
    assert model["crosscheck"]["compared"]["contrasts"]["estimates"] == 6
    pairs = analysed("bwt ~ race * smoke + age", BIRTHS, covariance="hc1", **options)["pairs"]
    assert column(pairs, "simultaneous_upper") == pytest.approx([457.399830, 830.302886, 721.633534], rel=1e-5)
    assert column(pairs, "p_adjusted") == pytest.approx([0.8834, 0.0042, 0.0090], abs=5e-5)


def test_tukeys_intervals_cover_together_under_unequal_variances():
    random, sizes, spreads = np.random.default_rng(1), np.array([8, 15, 30]), np.array([3, 1, 0.5])
    draws = [random.normal(0, spread, (4000, size)) for size, spread in zip(sizes, spreads, strict=True)]
    means = np.array([draw.mean(axis=1) for draw in draws])
    variances = np.array([draw.var(axis=1, ddof=1) / draw.shape[1] for draw in draws])
    covered = np.ones(4000, bool)
    for one, other in ((0, 1), (0, 2), (1, 2)):
        total = variances[one] + variances[other]
        degrees = total**2 / (variances[one] ** 2 / (sizes[one] - 1) + variances[other] ** 2 / (sizes[other] - 1))
        covered &= StudentisedRange(3).tail((means[one] - means[other]) / np.sqrt(total), degrees) > 0.05
    assert 0.935 < covered.mean() < 0.97


@pytest.mark.parametrize(("outcome", "model"), [("ill", sm.Logit), ("score", sm.OLS)])
def test_each_kind_of_contrast_is_statsmodels_prediction(outcome, model):
    frame = survey()
    fit = model(frame[outcome], columns_at(frame)).fit(**({"disp": 0} if model is sm.Logit else {}))

    def mean(beta, rows=frame, at_means=False, **values):
        matrix = columns_at(rows, **values)
        return fit.model.predict(beta, matrix.mean(axis=0, keepdims=True) if at_means else matrix).mean()

    def treating(beta, **given):
        return mean(beta, treated="Yes", **given) - mean(beta, treated="No", **given)

    cases = [
        ({"at": "means"}, lambda b: treating(b, at_means=True)),
        ({"at": {"x": 0.5}, "by": "group"}, lambda b: treating(b, rows=frame[frame["group"] == "a"], x=0.5)),
        ({"scale": "ratio"}, lambda b: np.log(mean(b, treated="Yes") / mean(b, treated="No"))),
        (
            {"compare": {"group": ["a", ["b", "c"]], "x": [0, 1]}},
            lambda b: (mean(b, group="b", x=1) + mean(b, group="c", x=1)) / 2 - mean(b, group="a", x=0),
        ),
    ]
    contrasts = [{"name": str(place), "compare": TREATED} | options for place, (options, _) in enumerate(cases)]
    ours = analysed(f"{outcome} ~ treated * x + group", frame, contrasts=contrasts, **TEXTBOOK)
    for place, (options, quantity) in enumerate(cases):
        row = next(row for row in ours["contrasts"] if row["name"] == str(place))
        scale = np.log if "scale" in options else float
        value, error = by_delta(fit, quantity)
        critical = stats.t.ppf(0.975, fit.df_resid) if model is sm.OLS else stats.norm.ppf(0.975)
        expected = [value, error, value + critical * error]
        assert [scale(row["estimate"]), row["std_error"], scale(row["upper"])] == pytest.approx(expected, rel=1e-5)
        assert scale(row["mean_after"]) - scale(row["mean_before"]) == pytest.approx(value, rel=1e-5)
    assert ours["crosscheck"]["status"] == "agreed"


def with_gaps(frame):
    return frame.assign(x=frame["x"].mask(np.arange(len(frame)) % 9 == 0))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("formula", "file", "term", "options"),
    [
        ("mode ~ group + x", "survey", "group", {"weights": "weight", "weight_type": "sampling", "cluster": "site"}),
        ("ill ~ group + x", "gaps", "group", {"impute": 3}),
        ("Sat ~ Infl + Cont", "housing", "Infl", {"family": "ordinal", "levels": {"Sat": ["Low", "Medium", "High"]}}),
        ("incidents ~ type + period + offset(log(service))", "ships", "type", {"family": "poisson"}),
        ("Surv(months, died) ~ arm + x", "follow_up", "arm", {"times": [10, 20], **TEXTBOOK}),
        ("y ~ plan + x | firm + year", "panel", "plan", {}),
        ("y ~ sex + w | x ~ z", "instruments", "sex", {}),
    ],
)
def test_every_model_agrees_with_the_cross_check(formula, file, term, options):
    data = with_gaps(survey()) if file == "gaps" else pd.read_csv(REFERENCE / f"{file}.csv")
    data = data[data["service"] > 0] if file == "ships" else data
    options |= {"weights": "Freq", "weight_type": "frequency"} if file == "housing" else {}
    contrasts = asked({term: sorted(data[term].unique())[:2]})
    model = analysed(formula, data, pairwise=term, contrasts=contrasts, **options)
    check = model["crosscheck"]
    assert check["status"] == "agreed"
    assert check["compared"]["contrasts"]["errors"] >= len(model["contrasts"]) + len(model["pairs"]) > 1
    assert all(row["lower"] < row["estimate"] < row["upper"] for row in model["contrasts"] + model["pairs"])
    assert all((row["lower"] is None) == (file == "panel") for row in model["means"])


def test_means_with_absorbed_effects_are_those_with_dummies():
    frame = pd.read_csv(REFERENCE / "panel.csv").groupby("firm").filter(lambda rows: len(rows) > 1)
    fit = smf.ols("y ~ plan + x + C(firm)", frame).fit()
    for row in analysed("y ~ plan + x | firm", frame, pairwise="plan")["means"]:
        assert row["estimate"] == pytest.approx(fit.predict(frame.assign(plan=row["level"])).mean())


def test_other_pairs_have_holms_adjustment():
    pairs = analysed("ill ~ group + x", survey(), pairwise="group")["pairs"]
    assert column(pairs, "p_adjusted") == pytest.approx(multipletests(column(pairs, "p_value"), method="holm")[1])


def test_a_risk_difference_has_one_interval_either_way_round():
    contrasts = [*asked(), {"name": "Back", "compare": {"treated": ["Yes", "No"]}, "scale": "ratio"}]
    model = analysed("ill ~ treated + x", survey(), exposure="treated", bootstrap=200, contrasts=contrasts)
    [risk], (difference, ratio) = model["marginal"], model["contrasts"]
    assert (difference["interval"], difference["lower"]) == ("bootstrap", risk["risk_difference_lower"])
    assert ratio["lower"] == pytest.approx(1 / risk["risk_ratio_upper"])


def test_a_rate_ratio_has_the_models_interval():
    ships = pd.read_csv(REFERENCE / "ships.csv").query("service > 0")
    contrasts = asked({"period": ["p60", "p75"]}, scale="ratio")
    model = analysed("incidents ~ period + type + offset(log(service))", ships, family="poisson", contrasts=contrasts)
    effect = next(row for row in model["effects"] if row["level"] == "p75")
    assert np.log(model["contrasts"][0]["upper"]) == pytest.approx(effect["upper"])


def test_what_the_data_cannot_tell_has_no_estimate():
    frame = survey().assign(twice=lambda frame: 2 * frame["x"])
    [row] = analysed("score ~ x + twice", frame, contrasts=asked({"twice": [0, 1]}))["contrasts"]
    assert (row["status"], row["estimate"]) == ("collinear", None)
    frame["ill"] *= frame["group"] != "c"
    rows = analysed("ill ~ treated + group", frame, contrasts=asked(by="group"))["contrasts"]
    assert column(rows, "status") == ["estimated", "estimated", "separated"]


def test_a_column_without_the_variable_stores_no_row_and_an_extrapolation_is_marked():
    options = {"models": [{"name": "Short", "formula": "score ~ age"}], "contrasts": asked({"x": [0, 50]})}
    full, short = sr.analyze("score ~ x + age", survey(), bootstrap=0, **options).to_dict()["models"]
    assert (column(full["contrasts"], "outside"), short["contrasts"]) == ([["x"]], [])


@pytest.mark.parametrize(
    ("formula", "options", "words"),
    [
        ("ill ~ treated + x", {"contrasts": asked({"treatd": ["No", "Yes"]})}, 'Choose from "treated" or "x"'),
        ("ill ~ treated", {"contrasts": asked({"treated": ["No", "Yse"]})}, 'Choose from "No" or "Yes"'),
        ("ill ~ treated", {"contrasts": asked({"treated": ["No", "No"]})}, "from and to the same values"),
        ("ill ~ treated", {"contrasts": asked(at={"age": 3})}, 'at names "age"'),
        ("ill ~ treated", {"contrasts": asked(at={"treated": "No"})}, "held by at"),
        ("ill ~ treated", {"contrasts": asked() * 2}, "Asked"),
        ("ill ~ treated + x", {"contrasts": asked(by="x")}, "the limit is 12"),
        ("ill ~ x", {"contrasts": asked({"x": [0, list(range(200))]})}, "the limit is 200"),
        ("ill ~ treated + x + x2", {"contrasts": asked({"x": [0, 1]}), "exposure": "treated"}, "would be artefacts"),
        ("ill ~ log(age)", {"contrasts": asked({"age": [0, 30]})}, 'The contrast "Asked"'),
        ("ill ~ treated", {"contrasts": asked(), "design": "case-control"}, "contrasts needs predictions"),
        ("Surv(age, ill) ~ treated", {"contrasts": asked()}, "Give times"),
        ("I(score - 50) ~ treated", {"contrasts": asked(scale="ratio")}, "two positive means"),
        ("score ~ treated | site", {"contrasts": asked(scale="ratio")}, "absorbed effects"),
        ("score ~ x", {"pairwise": "x"}, "x is a number"),
        ("score ~ C(age)", {"pairwise": "age"}, "the limit is 20"),
    ],
)
def test_what_makes_no_comparison_is_refused(formula, options, words):
    assert words in refusal(analysed, formula, survey().eval("x2 = x * x"), **options)


def test_the_report_gives_each_comparison_and_tells_of_extrapolation(tmp_path):
    contrasts = [*asked({"age": [40, 400]}), {"name": "Groups", "compare": TREATED, "by": "group", "scale": "ratio"}]
    options = {"contrasts": contrasts, "pairwise": "group", "bootstrap": 0}
    column = {"name": "Lasso", "penalty": "lasso", "alpha": 1, "contrasts": "none", "pairwise": "none"}
    result = sr.analyze("score ~ treated + group + age", survey(), models=[column], **options)
    result.save(tmp_path / "report.html")
    text = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert all(words in text for words in ("is an extrapolation", "Tukey", "Predicted mean of score by group"))
    assert "extrapolated-contrast" in list(result.table("findings")["code"])
    assert [len(result.table(name)) for name in ("contrasts", "means", "pairs")] == [4, 3, 3]


def test_every_pair_of_counted_risks_has_newcombes_interval():
    frame = survey()
    frame["ill"] *= frame["group"] != "c"
    counts = frame.groupby("group")["ill"].agg(["sum", "size"])
    for pair in analysed("ill ~ group", frame, pairwise="group")["pairs"]:
        limits = confint_proportions_2indep(*counts.loc[pair["level"]], *counts.loc[pair["against"]], method="newcomb")
        assert (pair["lower"], pair["upper"]) == pytest.approx(limits)
