"""Factors coded as numbers, Cohen's d and mediation's paths under apa, against R's emmeans and lm."""

import json
from pathlib import Path

import pandas as pd
import pytest

import statreport as sr
from statreport.text.document import Paragraph, plain_text

R = json.loads((Path(__file__).parents[1] / "reference" / "coded_factors.json").read_text())


def apa(formula, **options):
    return sr.analyze(formula, pd.DataFrame(R["data"]), style="apa", bootstrap=0, covariance="model", **options)


def prose(result):
    return " ".join(plain_text(block.text) for block in result._composed[0].manuscript if isinstance(block, Paragraph))


@pytest.mark.parametrize("formula", ["m ~ a * b", "m ~ C(a) * C(b)", "m ~ a * center(b)"])
def test_two_values_are_weighted_equally_however_they_are_coded(formula):
    result = apa(formula)
    model = result._results.models[0]
    assert [test.statistic for test in model.main_effects] == pytest.approx([R["t_a"] ** 2, R["t_b"] ** 2])
    means = [row for row in model.marginal_means if row.term == "a"]
    assert [row.estimate for row in means] == pytest.approx(R["means"])
    assert [row.std_error for row in means] == pytest.approx(R["errors"])
    assert "between-subjects analysis of variance" in prose(result)


def test_simple_effects_and_contrasts_have_cohens_d():
    contrast = {"name": "First", "compare": {"a": [0, 1]}, "at": {"b": 1}}
    result = apa("m ~ a * b", exposure="a", contrasts=[contrast])
    assert result._results.models[0].contrasts[0].cohens_d == pytest.approx(R["d"][0])
    assert [prose(result).count(f"d = {size:.2f}") for size in R["d"]] == [2, 1]


def test_mediation_is_told_by_its_paths():
    told = prose(apa("m ~ a * b", models=[{"name": "Inner", "formula": "y ~ a + m", "exposure": "a", "mediator": "m"}]))
    for symbol, df, (estimate, error, t) in zip(["a", "b", "c", "c′"], [58, 57, 58, 57], R["paths"], strict=True):
        assert f"{symbol} = {estimate:.2f}, SE = {error:.2f}, t({df}) = {t:.2f}" in told
    assert "Inner" not in told


def test_a_total_that_is_no_fitted_regression_has_no_t():
    total = prose(apa("y ~ a + m + b", exposure="a", mediator="m")).partition(", c = ")[2].partition(", and the")[0]
    assert "95% CI" in total
    assert "t(" not in total
