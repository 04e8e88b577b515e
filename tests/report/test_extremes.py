"""Numbers too large to mean anything are put in words."""

import numpy as np
import pytest
from support import BIRTHS, SURVEY, finding, mentions, survey

import statreport as sr
from statreport.render.layout import all_text
from statreport.text.document import Bullets, Paragraph, plain_text


def prose(result):
    blocks = result._composed[0].blocks
    texts = [block.text for block in blocks if isinstance(block, Paragraph)]
    texts += [item.text for block in blocks if isinstance(block, Bullets) for item in block.items]
    return " ".join(map(plain_text, texts))


def with_effects(formula, data, changes, **options):
    """A study in which each comparison of the exposure has these values."""
    results = sr.analyze(formula, data, **{"bootstrap": 0} | options)._results
    model = results.models[0]
    for effect in model.effects:
        if effect.term == model.exposure and effect.status != "reference":
            for name, value in changes.items():
                setattr(effect, name, value)
    return sr.Result(results)


@pytest.mark.parametrize("estimate", [750.0, -503.0])
@pytest.mark.parametrize(
    ("formula", "data", "exposure"),
    [("low ~ smoke + age", BIRTHS, "smoke"), ("low ~ race", BIRTHS, "race"), ("mode ~ x + age", SURVEY, "x")],
)
def test_an_extreme_ratio_is_not_quoted(formula, data, exposure, estimate):
    changes = {"estimate": estimate, "lower": estimate - 900, "upper": estimate + 900}
    text = prose(with_effects(formula, data, changes, exposure=exposure))
    mentions(text, "too extreme to state")
    assert "∞" not in text and "10⁻²¹⁹" not in text


def test_an_overflowing_limit_leaves_the_estimate():
    changes = {"estimate": np.log(2), "lower": -800.0, "upper": 800.0}
    text = prose(with_effects("low ~ smoke + age", BIRTHS, changes, exposure="smoke"))
    mentions(text, "was 2.00 (95% CI too wide to state)")
    assert "∞" not in text


def test_an_unbounded_bootstrap_limit_is_put_in_words():
    changes = {"bootstrap_upper": None, "bootstrap_status": "unbounded"}
    options = {"exposure": "smoke", "penalty": "ridge", "alpha": 1, "bootstrap": 50}
    results = with_effects("low ~ smoke + age", BIRTHS, changes, **options)._results
    results.models[0].marginal[0].risk_ratio_upper = None
    text = prose(sr.Result(results))
    assert text.count("to infinity)") >= 2
    assert "too wide" not in text
    assert "∞" not in text


@pytest.mark.parametrize(("estimate", "words"), [(0.1, "was 10.5% (95% CI too wide"), (800.0, "too extreme to state")])
def test_a_logged_outcome_has_no_infinite_percentage(estimate, words):
    changes = {"estimate": estimate, "lower": 0.05, "upper": 900.0}
    text = prose(with_effects("log(lwt) ~ smoke + age", BIRTHS, changes, exposure="smoke"))
    mentions(text, words)
    assert "∞" not in text


def test_a_huge_inflation_factor_is_capped():
    frame = survey()
    frame["twin"] = frame["x"] + 1e-5 * np.random.default_rng(0).normal(size=len(frame))
    result = sr.analyze("score ~ x + twin + age", frame, as_is=["twin"], bootstrap=0)
    mentions(finding(result, "high-gvif"), "x (GVIF over 1,000,000)")
    assert result._composed[1]["diagnostics"].rows[0].cells[2] == "over 1,000,000"


def test_a_pseudo_r2_far_below_zero_is_capped():
    results = sr.analyze("low ~ smoke + age", BIRTHS, bootstrap=50)._results
    for metrics in (results.models[0].metrics, results.models[0].outcomes[0].metrics):
        metrics["r2_nagelkerke"].corrected = -9e53
        metrics["r2_mcfadden"].corrected_lower = -4e9
    document, displays = sr.Result(results)._composed
    cells = {row.cells[0]: plain_text(row.cells[-1]) for row in displays["performance"].rows}
    assert cells["Nagelkerke's pseudo-R²"] == "below −1"
    mentions(cells["McFadden's pseudo-R²"], "(too imprecise for an interval)")
    assert "000,000" not in all_text(document)
