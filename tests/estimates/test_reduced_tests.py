"""Terms with an empty or separated cell are tested as by an analysis of deviance."""

import warnings

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from patsy import dmatrix
from scipy.stats import chi2, f
from support import analysed, mentions

import statreport as sr
from statreport.render.layout import all_text


def cells(seed=1, rows=360):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({"arm": random.choice(list("abc"), rows), "site": random.choice(list("pqr"), rows)})
    frame["age"] = random.normal(50, 10, rows)
    return frame.assign(y=random.normal(size=rows), ill=random.integers(0, 2, rows), n=random.poisson(1.0, rows))


def fitted(outcome, terms, frame, family):
    """On a basis of the columns, which statsmodels then need not find."""
    columns, sizes, _ = np.linalg.svd(np.asarray(dmatrix(terms, frame)), full_matrices=False)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return sm.GLM(frame[outcome].to_numpy(), columns[:, sizes > 1e-8], family).fit()


def nested(outcome, frame, family):
    small, large = (fitted(outcome, f"arm {sign} site + age", frame, family) for sign in "+*")
    return small, large, round(small.df_resid - large.df_resid)


@pytest.mark.parametrize("empty", [("a", "p"), ("c", "r"), ("a", "q"), ("b", "p")])
def test_an_interaction_with_an_empty_cell(empty):
    frame = cells().query("arm != @empty[0] or site != @empty[1]")
    small, large, degrees = nested("y", frame, sm.families.Gaussian())
    expected = f.sf((small.deviance - large.deviance) / degrees / large.scale, degrees, large.df_resid)
    term = analysed("y ~ age + arm * site", frame, covariance="model")["terms"][-1]
    assert (term["df"], term["p_value"]) == (3, pytest.approx(expected))
    chosen = sr.fit("y ~ age + arm * site", frame, covariance="model").test("arm:site")
    assert (chosen["df"], chosen["p_value"]) == (3, pytest.approx(expected))
    small, large, degrees = nested("ill", frame, sm.families.Binomial())
    row = analysed("ill ~ arm + age", frame, exposure="arm", subgroups=["site"])["subgroups"][0]
    assert row["interaction_p"] == pytest.approx(chi2.sf(small.deviance - large.deviance, degrees), rel=1e-4)


@pytest.mark.parametrize(
    ("outcome", "options", "family"),
    [
        ("n", {"family": "poisson"}, sm.families.Poisson()),
        ("ill", {"family": "probit"}, sm.families.Binomial(sm.families.links.Probit())),
        ("ill", {"interval": "wald"}, sm.families.Binomial()),
    ],
)
def test_subgroups_with_a_cell_without_events(outcome, options, family):
    frame = cells()
    frame.loc[(frame["arm"] == "b") & (frame["site"] == "q"), outcome] = 0
    small, large, degrees = nested(outcome, frame, family)
    options = {"exposure": "arm", "subgroups": ["site"], "covariance": "model", "bootstrap": 0} | options
    result = sr.analyze(f"{outcome} ~ arm + age", frame, **options)
    expected = chi2.sf(small.deviance - large.deviance, degrees)
    assert result.table("subgroups")["interaction_p"][0] == pytest.approx(expected, rel=1e-3)
    mentions(all_text(result._composed[0]), "Under separation, p is from a likelihood-ratio test.")


def robust_score_test(frame):
    small, _, degrees = nested("n", frame, sm.families.Poisson())
    crossed = np.asarray(dmatrix("arm * site", frame))[:, -degrees:]
    efficient = crossed - small.model.exog @ sm.WLS(crossed, small.model.exog, small.mu).fit().params
    scores = efficient * (frame["n"].to_numpy() - small.mu)[:, None]
    total = scores.sum(axis=0)
    return chi2.sf(total @ np.linalg.solve(scores.T @ scores, total), degrees)


def test_robust_errors_never_make_a_separated_test_more_eager():
    frame = cells()
    frame.loc[(frame["arm"] == "b") & (frame["site"] == "q"), "n"] = 0
    frame["n"] *= 10  # so the counts are overdispersed, and the likelihood ratio far too large
    small, large, degrees = nested("n", frame, sm.families.Poisson())
    found = analysed("n ~ age + arm * site", frame, family="poisson", covariance="hc0")["terms"][-1]["p_value"]
    assert found == pytest.approx(robust_score_test(frame), rel=1e-3)
    assert found > chi2.sf(small.deviance - large.deviance, degrees)


def test_a_subgroup_without_any_events_leaves_the_others_to_compare():
    frame = cells()
    frame["n"] *= 10 * (frame["site"] != "q")
    options = {"family": "poisson", "exposure": "arm", "subgroups": ["site"], "covariance": "hc0"}
    found = analysed("n ~ arm + age", frame, **options)["subgroups"][0]["interaction_p"]
    assert found == pytest.approx(robust_score_test(frame[frame["site"] != "q"]), rel=1e-3)


def test_no_test_where_nothing_is_left_to_compare():
    frame = cells().query("arm != 'c' and site != 'r' and (arm == 'a' or site == 'p')")
    assert analysed("y ~ arm * site", frame)["terms"][-1]["p_value"] is None
