"""Scale scores, further outcomes and centred predictors, as a psychologist's paper has them."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats
from statsmodels.stats.anova import anova_lm
from support import finding, mentions

import statreport as sr
from statreport.text.document import Paragraph, plain_text

LABELS = {"age": "Age, years", "sex": "Sex", "y": "Mood", "z": "Sleep", "score": "Worry"}


@pytest.fixture(scope="module")
def data():
    rng = np.random.default_rng(3)
    n = 120
    d = pd.DataFrame({"sex": rng.choice(["Men", "Women"], n), "arm": rng.choice(["p", "q", "r"], n)})
    d["age"], trait = rng.uniform(20, 60, n), rng.normal(size=n)
    for item, sign in (("q1", 1), ("q2", -1), ("q3", 1), ("q4", 1)):
        d[item] = np.clip(np.round(3 + sign * trait + rng.normal(0, 0.8, n)), 1, 5)
    d.loc[:4, "q1"] = np.nan
    d["y"] = (d.sex == "Women") * (d.age - 30) / 10 + rng.normal(size=n)
    d["z"] = (d.sex == "Women") + (d.arm == "q") + rng.normal(size=n)
    return d


def written(formula, data, **options):
    labels = {name: label for name, label in LABELS.items() if name in f"{formula} {options}".replace("style", "")}
    result = sr.analyze(
        formula, data, **{"style": "apa", "bootstrap": 0, "covariance": "model", "labels": labels} | options
    )
    paragraphs = (block for block in result._composed[0].manuscript if isinstance(block, Paragraph))
    return result, " ".join(plain_text(block.text) for block in paragraphs).replace("\xa0", " ")


@pytest.mark.parametrize(
    "score", ["row_mean(q1, 6 - q2, q3, q4)", "(q1 + 6 - q2 + q3 + q4) / 4", "q1 + flip + q3 + q4"]
)
def test_alpha_is_that_of_the_analysis_of_variance(data, score):
    """Hoyt's form: one less the residual mean square over that between people."""
    items = data[["q1", "q2", "q3", "q4"]].dropna().assign(q2=lambda d: 6 - d.q2).to_numpy()
    residuals = items - items.mean(0) - items.mean(1)[:, None] + items.mean()
    alpha = 1 - (residuals**2).sum() / ((len(items) - 1) * 3) / (4 * items.mean(1).var(ddof=1))
    result, text = written("score ~ sex", data, derive={"score": score, "flip": "6 - q2"})
    assert result.to_dict()["scales"][0]["alpha"] == pytest.approx(alpha)
    mentions(text, f"worry (four items, one reversed; α = {f'{alpha:.2f}'[1:]})")


def test_the_sexes_are_adjectives(data):
    frame, women = data.assign(sex=data.sex.map({"Men": "Male", "Women": "Female"})), (data.sex == "Women").sum()
    mentions(written("y ~ sex + age", frame, unit="students")[1], f"{women} female (", "%) students, with a mean age")


def test_a_forgotten_reversal_is_noted_and_a_total_of_amounts_is_no_scale(data):
    result, _ = written("score ~ sex", data, derive={"score": "row_mean(q1, q2, q3, q4)"})
    mentions(finding(result, "opposed-items"), "q2 correlated negatively")
    total = sr.analyze("total ~ sex", data, derive={"total": "y + z + age"}, bootstrap=0)
    assert not total.to_dict()["scales"]


def test_a_further_outcome_has_its_t_and_d(data):
    women, men = (data.z[data.sex == sex] for sex in ("Women", "Men"))
    t = stats.ttest_ind(women, men).statistic
    _, text = written("y ~ sex", data, exposure="sex", outcomes=[{"name": "Sleep", "formula": "z ~ sex"}])
    mentions(text, f"t(118) = {t:.2f}, p < .001, d = {t * np.sqrt(1 / len(women) + 1 / len(men)):.2f}")


@pytest.mark.parametrize("terms", ["arm", "arm + age", "arm * sex"])
def test_a_further_outcome_of_three_groups_has_its_f(data, terms):
    result, text = written(
        f"y ~ {terms}", data, exposure="arm", outcomes=[{"name": "Sleep", "formula": f"z ~ {terms}"}]
    )
    fit = smf.ols(f"z ~ {terms}".replace("sex", "C(sex, Sum)"), data).fit()
    f = f"{anova_lm(fit, typ=3).F['arm']:.2f}"
    mentions(text, f"F(2, {fit.df_resid:.0f}) = {f}")
    assert any(f in map(plain_text, row.cells) for row in result._composed[1]["outcomes"].rows)


def test_the_abstract_says_by_what_further_outcomes_differed(data):
    assert stats.f_oneway(*(z for _, z in data.groupby("arm").z)).pvalue < 0.05
    _, text = written("y ~ arm", data, exposure="arm", outcomes=[{"name": "Sleep", "formula": "z ~ arm"}])
    mentions(text, "were significant differences by arm in sleep")


@pytest.mark.parametrize("function", ["center", "scale"])
def test_a_centred_moderator_is_told_on_its_own_scale(data, function):
    result, text = written(f"y ~ sex * {function}(age)", data, exposure="sex", at={"age": [30, 50]})
    b = smf.ols("y ~ sex * age", data).fit().params
    mentions(text, "50 years", f"difference = {b['sex[T.Women]'] + 50 * b['sex[T.Women]:age']:.2f}")
    mentions(text, f"a mean age of {data.age.mean():.2f} years (SD = {data.age.std():.2f})")
    assert f"{function}(" not in text
