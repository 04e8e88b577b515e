"""The style apa. The Type III tests are those of R's car::Anova, with contr.sum and a centred x."""

import io
import re
import zipfile

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from statsmodels.stats.anova import anova_lm

import statreport as sr
from statreport.report.styles import STYLES
from statreport.text.document import Paragraph, Span, Table, parts_of, plain_text


@pytest.fixture(scope="module")
def data():
    rng = np.random.default_rng(7)
    n = 90
    d = pd.DataFrame({"a": rng.choice(["p", "q", "r"], n, p=[0.5, 0.3, 0.2]), "b": rng.choice(["u", "v"], n)})
    d["x"], d["w"] = rng.normal(5, 2, n), rng.normal(size=n)
    d["y"] = (d.a == "q") * (1 + 1.5 * (d.b == "v")) + 0.3 * d.x + rng.normal(size=n)
    d["e"] = (d.y + rng.normal(size=n) > 2).astype(int)
    return d


def apa(formula, data, **options):
    return sr.analyze(formula, data, style="apa", bootstrap=0, **options)


def prose(result):
    return " ".join(plain_text(block.text) for block in result._composed[0].manuscript if isinstance(block, Paragraph))


def cells(result, key):
    return [list(map(plain_text, row.cells)) for row in result._composed[1][key].rows]


def main_effects(result):
    return {test.term: test for test in result._results.models[0].main_effects}


def bare(value, decimals):
    return f"{value:.{decimals}f}".replace("0.", ".").replace("-", "−")


@pytest.mark.parametrize(
    ("p", "text"),
    [
        (0.0004, "p < .001"),
        (0.057, "p = .057"),
        (0.04996, "p = .04996"),
        (0.5, "p = .500"),
        (1, "p > .999"),
    ],
)
def test_p_values(p, text):
    clause = STYLES["apa"].numbers.p_clause(p)
    assert plain_text(clause) == text
    assert [part.text for part in parts_of(clause) if isinstance(part, Span)] == ["p"]


def test_main_effects_are_of_type_three(data):
    tests = main_effects(apa("y ~ a * b * x", data, covariance="model"))
    expected = {"a": 65.90116, "b": 0.40383, "x": 36.27490, "a:b": 2.21976, "a:x": 1.03768, "b:x": 0.14165}
    assert {term: test.statistic for term, test in tests.items()} == pytest.approx(expected, abs=1e-5)
    assert tests["a"].partial_eta2 == pytest.approx(97.1939 / (97.1939 + 57.5189), rel=1e-5)


def test_a_robust_test_is_named(data):
    result = apa("y ~ a * b", data, covariance="hc3", reference={"a": "r"})
    assert main_effects(result)["a"].statistic == pytest.approx(34.95159)
    assert "significant, robust Wald F(2, 84) = 34.95, p < .001, partial η² = ." in prose(result)
    groups = data.groupby(["a", "b"]).y.agg(["size", "mean", "std"])
    expected = [[*key, f"{n:.0f}", f"{mean:.2f}", f"{sd:.2f}"] for key, (n, mean, sd) in groups.iterrows()]
    assert sorted(cells(result, "cell-means")[:-1]) == expected


def test_a_logistic_model_quotes_its_likelihood_ratios(data):
    result = apa("e ~ a * x", data)
    assert main_effects(result)["x"].statistic == pytest.approx(10.11738, rel=1e-5)
    assert f"likelihood-ratio χ²(5) = {smf.logit('e ~ a * x', data).fit(disp=0).llr:.2f}" in prose(result)


def test_hierarchical_regression(data):
    steps = [{"name": "Step 1", "formula": "y ~ w"}, {"name": "Step 2", "formula": "y ~ w + x"}]
    result = apa("y ~ w + x", data, models=steps, covariance="model")
    first, second = (smf.ols(step["formula"], data).fit() for step in steps)
    change = f"ΔR² = {bare(second.rsquared - first.rsquared, 2)}, F(1, 87) = {anova_lm(first, second).F[1]:.2f}"
    assert change in prose(result)
    assert f"t(87) = {second.tvalues['x']:.2f}" in prose(result)
    assert bare(second.params["x"] * data.x.std() / data.y.std(), 2) in cells(result, "estimates")[-1]
    assert cells(result, "correlations")[1][3].rstrip("*") == bare(data.y.corr(data.w), 2)


def test_a_hierarchical_regression_leads_with_its_steps(data):
    steps = [{"name": "Step 1", "formula": "y ~ b"}, {"name": "Step 2", "formula": "y ~ b + w + x"}]
    result = apa("y ~ b + w + x", data, models=steps, covariance="model")
    told, fit = prose(result), smf.ols("y ~ b + w + x", data).fit()
    assert (
        told.index("In a hierarchical regression, b ")
        < told.index("dding w and x")
        < told.index("the strongest predictor")
    )
    assert f"(total R² = {bare(fit.rsquared, 2)})" in told
    assert f"(β = {bare(fit.params['x'] * data.x.std() / data.y.std(), 2)}, p" in told
    assert "main effect" not in told and "anova" not in result._composed[1]


def test_models_that_are_not_nested_have_no_change(data):
    steps = [{"name": "One", "formula": "y ~ w"}, {"name": "Two", "formula": "y ~ x + b"}]
    assert "Δ" not in prose(apa("y ~ x + b", data, models=steps))


def test_symbols_are_italic_in_each_format_and_labels_are_not(data, tmp_path):
    result = apa("y ~ x + w", data, labels={"x": "*F* score"}, covariance="model")
    result.save(tmp_path / "results.json")
    stored = sr.load(tmp_path / "results.json")
    assert prose(stored) == prose(result)
    for suffix, italic in (("md", "*t*(87)"), ("html", "<em>t</em>"), ("tex", r"\emph{t}(87)")):
        stored.save(tmp_path / f"estimates.{suffix}", table="estimates")
        assert italic in (tmp_path / f"estimates.{suffix}").read_text()
    assert r"\*F\* score" in (tmp_path / "estimates.md").read_text()
    stored.save(tmp_path / "estimates.docx", table="estimates")
    with zipfile.ZipFile(io.BytesIO((tmp_path / "estimates.docx").read_bytes())) as word:
        assert "<w:i/></w:rPr><w:t>Note.</w:t>" in word.read("word/document.xml").decode()
    assert all(block.label_above for block in stored._composed[0].blocks if isinstance(block, Table))


def test_other_styles_store_none_of_it(data):
    results = sr.analyze("y ~ a * x", data, bootstrap=0)._results
    assert not results.observed
    assert not results.models[0].omnibus


def test_a_main_effect_has_its_marginal_means(data):
    result = apa("y ~ a * b + x", data)
    grid = pd.DataFrame([(a, b, data.x.mean()) for a in "pqr" for b in "uv"], columns=["a", "b", "x"])
    expected = smf.ols("y ~ a * b + x", data).fit().predict(grid).groupby(grid.a).mean()
    means = {row.level: row.estimate for row in result._results.models[0].marginal_means if row.term == "a"}
    assert means == pytest.approx(expected.to_dict())
    assert f"(estimated marginal M = {expected.max():.2f}" in prose(result)


def test_the_p_of_two_groups_is_stated_once(data):
    result = apa("y ~ b + x", data, exposure="b")
    assert prose(result).count(" p = ") + prose(result).count(" p < ") == 2  # the abstract and the results


def test_a_curve_is_tested_once(data):
    told = prose(apa("y ~ rcs(x, 3) + w", data, exposure="x")).partition("The overall model")[2]
    assert "the association of x with y was" in told.replace("“", "").replace("”", "")
    assert "overall association" not in told


def test_it_is_typeset(data, tmp_path):
    pytest.importorskip("typst")
    assert apa("y ~ a * b", data).save(tmp_path / "report.pdf").read_bytes().startswith(b"%PDF")


def test_the_design_has_its_usual_name(data):
    factorial = apa("y ~ a * b", data)
    assert "in a 3 (a) × 2 (b) between-subjects analysis" in prose(factorial).replace("“", "").replace("”", "")
    assert factorial._composed[0].title.endswith(": an analysis of variance")
    steps = [{"name": "Step 1", "formula": "y ~ w"}, {"name": "Step 2", "formula": "y ~ w + x"}]
    assert "by hierarchical linear regression in two steps" in prose(apa("y ~ w + x", data, models=steps))


@pytest.fixture(scope="module")
def moderated(data):
    return data.assign(y=data.y + 0.5 * data.x * data.w)


def test_simple_slopes_are_one_sd_either_side_of_the_mean(moderated):
    result = apa("y ~ x * w", moderated, exposure="x", covariance="model")
    told, fit = prose(result).partition("The overall model")[2], smf.ols("y ~ x * w", moderated).fit()
    values = moderated.w.mean() + moderated.w.std() * np.array([-1, 0, 1])
    slopes = [row.estimate for row in result._results.models[0].effects if row.term == "x"]
    assert slopes == pytest.approx(fit.params["x"] + fit.params["x:w"] * values)
    assert "1 SD below the mean of w" in told and f"1 SD above the mean ({values[2]:.2f})" in told
    assert told.count("association between x and y") == 1
    assert "Each predictor in an interaction was tested at the mean of the other" in prose(result)


def test_a_skewed_moderator_is_probed_at_named_quartiles(moderated):
    skewed = moderated.assign(w=np.exp(1.5 * moderated.w))
    assert skewed.w.mean() - skewed.w.std() < skewed.w.min()
    told = prose(apa("y ~ x * w", skewed, exposure="x", covariance="model"))
    assert "lower quartile of w" in told and "SD below" not in told


@pytest.mark.parametrize(("sign", "word"), [(1, "stronger"), (-1, "weaker")])
@pytest.mark.parametrize("slope", [3, -3])
def test_a_slope_that_keeps_its_sign_is_stronger_or_weaker(data, slope, sign, word):
    frame = data.assign(y=data.y + slope * data.x * (1 + sign * data.w / 4))
    assert f"was {word} at higher values of w" in prose(apa("y ~ x * w", frame, exposure="x", covariance="model"))


def test_the_test_of_a_last_step_is_not_told_again_as_its_interaction(moderated):
    steps = [{"name": "Step 1", "formula": "y ~ x + w"}, {"name": "Step 2", "formula": "y ~ x * w"}]
    told = prose(apa("y ~ x * w", moderated, models=steps, covariance="model"))
    statistic = smf.ols("y ~ x * w", moderated).fit().tvalues["x:w"] ** 2
    assert told.count(f"F(1, 86) = {statistic:.2f}") == 1


def test_probabilities_wait_to_be_asked_for_and_spelling_is_american(data):
    def keys(result):
        return {block.key for block in result._composed[0].manuscript if isinstance(block, Table)}

    options = {"exposure": "b", "labels": {"x": "Standardised score"}}
    usual = apa("e ~ b * x", data, **options)
    assert keys(usual).isdisjoint({"risks", "margins"})
    assert "were analyzed" in prose(usual) and "analysed" not in prose(usual) and "tandardised score" in prose(usual)
    assert "margins" in keys(apa("e ~ b * x", data, sections=["estimates", "margins"], **options))


def test_a_three_way_design_is_summed_up(data):
    frame = data.assign(c=np.where(data.x > 5, "near", "far"), y=data.w + 2 * (data.b == "v"))
    table = anova_lm(smf.ols("y ~ C(a, Sum) * C(b, Sum) * C(c, Sum)", frame).fit(), typ=3)["PR(>F)"]
    least = table[[":" in name for name in table.index]].min()
    told = prose(apa("y ~ a * b * c", frame, covariance="model"))
    assert f"No interaction was significant, smallest p = {bare(least, 3)}" in told
    assert re.search(r"main effects of .?a.? and .?c.? were not significant, nor was any interaction", told)
    assert "difference in differences" not in prose(apa("y ~ b * c", frame))


def test_many_groups_are_told_by_their_ends_and_a_lone_test_once(data):
    frame = data.assign(cell=data.a + data.b)
    means = frame.groupby("cell").y.mean()
    ends = re.search(r"was highest (.+?) and lowest (.+?)\.", prose(apa("y ~ cell", frame)))
    assert means.idxmax() in ends[1] and means.idxmin() in ends[2]
    assert "overall model" not in prose(apa("e ~ x", data))


def abstract(result):
    return next(plain_text(block.text) for block in result._composed[0].manuscript if isinstance(block, Paragraph))


def test_the_abstract_leads_with_the_largest_finding_in_its_unit(data):
    frame = data.assign(y=data.w + 0.4 * data.x + 5 * (data.b == "v"))
    labels = {"y": "Wage, $1000s", "x": "Age, years", "b": "Site"}
    result = apa("y ~ x + b", frame, labels=labels)
    fit = smf.ols("y ~ x + b", frame).fit()
    highest = fit.predict(pd.DataFrame({"x": [frame.x.mean()], "b": ["v"]}))[0]
    told = abstract(result).replace("\xa0", " ")
    assert told.index(f"M = ${round(1000 * highest, -1):,.0f}") < told.index("positively")
    assert f"b = ${round(1000 * fit.params['x'], -1):,.0f} per year" in told


def test_a_slope_inside_an_interaction_is_given_as_it_was_tested(data):
    fit = smf.ols("y ~ x * C(b, Sum)", data).fit()
    told = abstract(apa("y ~ x * b", data, exposure="x")).replace("\xa0", " ")
    assert f"Averaging over b, x was positively associated with y, b = {fit.params['x']:.2f}" in told


def test_an_interaction_is_told_by_its_furthest_simple_effects(data):
    frame = data.assign(y=data.w + 4 * (data.b == "v") * data.a.map({"p": 1, "q": 0.5, "r": 2}))
    means = frame.groupby(["b", "a"]).y.mean()
    gaps = means["v"] - means["u"]
    assert re.search(
        f"differences from {gaps.min():.2f} .* to {gaps.max():.2f} ", abstract(apa("y ~ a * b", frame, exposure="b"))
    )


@pytest.mark.parametrize(("sign", "word"), [(1, "higher"), (-1, "lower")])
def test_a_difference_has_the_sign_of_its_sentence(data, sign, word):
    told = prose(apa("y ~ b + x", data.assign(y=data.w + 3 * sign * (data.b == "v")), exposure="b"))
    assert re.search(rf"was {word} where [^;]*?\), difference = {'−' * (sign < 0)}\d", told.replace("\xa0", " "))


def test_a_main_effect_on_the_odds_has_a_direction_only_if_its_simple_effects_agree(data):
    agreeing = data.assign(e=(data.w + 1.5 * (data.b == "v") > 0.7).astype(int))
    assert re.search(
        r"were higher (overall )?where .?b.? was v than", abstract(apa("e ~ b * x", agreeing, exposure="b"))
    )
    crossing = data.assign(e=(data.w + (data.x - 5) * (data.b == "v") > 0).astype(int))
    assert "overall where" not in prose(apa("e ~ b * x", crossing, exposure="b"))


def test_nested_slopes_are_not_called_an_interaction(data):
    text = prose(apa("y ~ b + b:x", data))
    assert "effect of x within levels of b was significant" in text
    assert "interaction between" not in text
    assert "within levels" not in prose(apa("y ~ x + b:x", data))


def test_a_numeric_exposure_is_told_as_a_regression(data):
    text = prose(apa("y ~ x + a", data, exposure="x"))
    assert "linear regression" in text and "analysis of" not in text


def test_a_level_is_intermediate_only_if_it_is_apart_from_both(data):
    assert "intermediate" not in prose(apa("y ~ a + b", data))
    graded = data.assign(y=data.y + 8 * (data.a == "r"))
    assert "intermediate" in prose(apa("y ~ a + b", graded))


def test_the_abstract_has_each_significant_main_effect_and_the_clustering(data):
    strong = data.assign(y=data.y + 2 * (data.b == "v"), g=np.arange(len(data)) % 30)
    abstract = prose(apa("y ~ a * b", strong, cluster="g")).partition("We analyzed")[0]
    assert re.search("main effect of b|b had a main effect", abstract, re.IGNORECASE)
    assert "llowing for clustering by g" in abstract


def test_a_step_tells_what_it_adds_and_a_coded_row_names_its_level(data):
    coded = data.assign(sex=1 + (data.b == "v"))
    steps = [{"name": "Step 1", "formula": "y ~ x + sex"}, {"name": "Step 2"}]
    labels = {"sex": "Sex", "sex=1": "Male", "sex=2": "Female"}
    result = apa("y ~ x + sex + w", coded, exposure="x", name="Step 2", models=steps, labels=labels)
    assert "associated with w, b = " in prose(result)
    assert "Sex: Female" in [row[0] for row in cells(result, "estimates")]


def test_opposite_simple_effects_are_told_by_their_directions(data):
    crossed = data.assign(y=data.w + 3 * ((data.b == "v") == (data.a == "p")), a=data.a.where(data.a == "p", "q"))
    told = prose(apa("y ~ a * b", crossed, exposure="b", labels={"y": "Weight, kg"}))
    means = crossed.groupby(["a", "b"]).y.mean()
    assert f"{means['p', 'v'] - means['p', 'u']:.2f} kg higher" in told
    assert f"it was {means['q', 'u'] - means['q', 'v']:.2f} kg lower" in told


def test_an_interaction_among_classes_is_told_at_its_ends(data):
    result = sr.analyze("a ~ x * w", data, exposure="x", at={"w": [-1, 1]}, bootstrap=0)
    told = re.search(r"of “(\w)” was ([\d.]+)% with x at \S+ \(10th centile\) and ([\d.]+)% at", prose(result))
    fit = smf.mnlogit("code ~ x * w", data.assign(code=data.a.map("pqr".index))).fit(disp=0)
    values = [row.value for row in result._results.models[0].risks_by_stratum]
    expected = np.asarray(fit.predict(pd.DataFrame({"x": [min(values), max(values)], "w": -1})))
    assert [float(told[2]), float(told[3])] == pytest.approx(100 * expected[:, "pqr".index(told[1])], abs=0.06)


def test_a_reversal_without_a_unit_is_not_hidden_in_a_range(data):
    crossed = data.assign(y=data.w + 3 * ((data.b == "v") == (data.a == "p")))
    told = abstract(apa("y ~ a * b", crossed, exposure="b")).replace("\xa0", " ")
    gaps = crossed.groupby(["b", "a"]).y.mean().pipe(lambda means: means["v"] - means["u"])
    assert f"it was higher (difference = {gaps.max():.2f}, p" in told and "ranged" not in told


def test_an_anova_leaves_its_coefficients_to_the_supplement_and_sets_its_symbols(data):
    document = apa("y ~ a * b + x", data, covariance="model")._composed[0]
    assert "estimates" not in {block.key for block in document.manuscript if isinstance(block, Table)}
    assert "estimates" in {block.key for block in document.supplement if isinstance(block, Table)}
    texts = [block.text for block in document.manuscript if isinstance(block, Paragraph)]
    method = next(text for text in texts if "p values were based on the t and F" in plain_text(text))
    assert [part.text for part in parts_of(method) if isinstance(part, Span)][:3] == ["p", "t", "F"]


def test_collinearity_is_named_beside_the_slopes_that_it_blurs(data):
    frame = data.assign(y=data.w, twin=data.x + 0.2 * np.sin(np.arange(len(data))))
    factor = 1 / (1 - frame.x.corr(frame.twin) ** 2)
    assert f"x (VIF = {factor:.2f})" in prose(apa("y ~ x + twin", frame))


def test_repeated_measures_have_their_design_and_main_effects():
    i = np.arange(36)
    frame = pd.DataFrame({"id": i // 3, "month": i % 3 + 1, "g": np.array(["diet", "usual"])[i // 3 % 2]})
    frame["y"] = np.sin(i**2) + 2 * np.cos(frame.id**2) + frame.month
    told = prose(apa("y ~ g * C(month) + (1 | id)", frame, exposure="g", unit="participants")).replace("\xa0", " ")
    change = frame.y - frame.groupby("id").y.transform("mean")  # which leaves 20 of the residual's 30 degrees
    within = anova_lm(smf.ols("change ~ C(month) * g", frame.assign(change=change)).fit()).F["C(month)"] * 20 / 30
    assert "2 (g) × 3 (month) mixed design, with repeated measures on month" in told
    assert f"main effect of month was significant, F(2, 20) = {within:.2f}" in told


def test_a_within_subjects_design_has_a_table_of_its_effects():
    i = np.arange(36)
    frame = pd.DataFrame({"id": i // 3, "cue": np.array(["calm", "loud", "none"])[i % 3]})
    frame["y"] = np.sin(i**2) + 2 * np.cos(frame.id**2) + i % 3
    result = apa("y ~ cue + (1 | id)", frame, exposure="cue", unit="participants")
    within = anova_lm(smf.ols("y ~ C(id) + cue", frame).fit()).F["cue"]
    assert "within-subjects experiment" in prose(
        apa("y ~ cue + (1 | id)", frame, exposure="cue", unit="participants", design="trial")
    )
    assert cells(result, "anova")[0][1:4] == [f"{within:.2f}", "2", "22"]
    assert "estimates" in {block.key for block in result._composed[0].supplement if isinstance(block, Table)}


def test_an_experiment_without_losses_or_traits_shows_only_its_cells(data):
    result = apa("y ~ a * b", data[["y", "a", "b"]], exposure="b", design="trial")
    keys = {getattr(block, "key", "") for block in result._composed[0].manuscript}
    assert "cell-means" in keys and keys.isdisjoint({"table1", "flow"})
    assert "describes the sample" not in prose(result)


def test_a_third_mean_is_given_even_if_it_is_in_no_clear_order(data):
    frame = data.assign(y=data.w - data.groupby("a").w.transform("mean") + data.a.map({"p": 0, "q": 0.4, "r": 0.85}))
    assert re.search(
        r"highest [^()]* r \(.*next highest [^()]* q \(.*lowest [^()]* p \(", prose(apa("y ~ a + b", frame))
    )


def test_several_slopes_are_not_given_the_controls_of_one(data):
    frame = data.assign(y=data.y + 2 * data.w + data.x)
    steps = [{"name": "Step 1", "formula": "y ~ a"}, {"name": "Step 2", "formula": "y ~ a + w + x"}]
    told = abstract(apa("y ~ a + w + x", frame, models=steps))
    assert "controlling for the other predictors, y was positively associated with" in told


def test_null_comparisons_with_a_reference_share_a_sentence(data):
    frame = data.assign(g=data.a + data.b)
    frame["y"] = data.w - frame.groupby("g").w.transform("mean") + 3 * (frame.g == "qu")
    told = prose(apa("y ~ g + x", frame[frame.a != "r"], exposure="g", reference={"g": "pu"}))
    assert re.search("Neither of the other two comparisons with .*pu.* was significant", told)


def test_a_correlation_is_coded_as_the_model_is(data):
    for reference, level in ("uv", "vu"):
        row = cells(apa("y ~ b + x", data, reference={"b": reference}), "correlations")[1]
        assert row[0].endswith(level) and row[3].rstrip("*") == bare(data.y.corr(data.b == level), 2)


def test_an_averaged_slope_is_in_the_table(data):
    notes = apa("y ~ x * b", data, exposure="x")._composed[1]["estimates"].notes
    slope = smf.ols("y ~ x * C(b, Sum)", data).fit().params["x"]
    assert f"averaged over b, b = {slope:.2f}" in " ".join(map(plain_text, notes)).replace("\xa0", " ")


@pytest.mark.parametrize(
    ("label", "words"),
    [
        ("Mean rating", "the mean rating"),
        ("Depressive symptoms", "the mean level of depressive symptoms"),
        ("Exercise, hours per week", "the mean amount of exercise"),
        ("Reading score", "We analyzed reading scores in"),
    ],
)
def test_an_outcome_is_named_as_its_field_would(data, label, words):
    told = prose(apa("y ~ a + b", data, labels={"y": label}))
    assert words.lower() in told.lower() and "mean mean" not in told


def test_only_this_style_has_serial_commas(data):
    assert "x, w, and b" in prose(apa("e ~ x + w + b", data))
    assert "x, w and b" in prose(sr.analyze("e ~ x + w + b", data, bootstrap=0))


def test_the_abstract_opens_with_its_question(data):
    assert abstract(apa("y ~ x * w", data, unit="adults")).startswith(
        "We examined y in relation to x and w in a sample of 90 adults."
    )
