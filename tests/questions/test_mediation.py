"""Direct and indirect effects, against R (tests/reference/mediation.R) and least squares in NumPy."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import statreport as sr
from statreport.estimates.natural_effects import NaturalEffects
from statreport.families.choice import LOGIT
from statreport.text.document import Figure, Paragraph, Table, plain_text

FROM_R = json.loads((Path(__file__).parents[1] / "reference" / "mediation.json").read_text(encoding="utf-8"))
DATA, CASES = pd.DataFrame(FROM_R["data"]), FROM_R["cases"]
PARTS = ("indirect", "direct", "total")
LABELS = {"a": "Coaching", "m": "Confidence", "x": "Age", "y": "Score"}


def analysed(formula="y ~ a + m + x", data=DATA, **options):
    return sr.analyze(formula, data, **{"exposure": "a", "mediator": "m", "bootstrap": 0} | options)


def model_of(*arguments, **options):
    return analysed(*arguments, **options)._results.models[0]


def estimates(row):
    return [getattr(row, part).estimate for part in PARTS]


def slopes(frame, outcome, columns, weights):
    matrix = np.column_stack([np.ones(len(frame)), frame[columns]]) * np.sqrt(weights)[:, None]
    return np.linalg.lstsq(matrix, frame[outcome] * np.sqrt(weights), rcond=None)[0][1:]


def product(frame, weights):
    return slopes(frame, "m", ["a", "x"], weights)[0] * slopes(frame, "y", ["m", "a", "x"], weights)[0]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("case", "formula", "options"),
    [
        ("linear", "y ~ a + m + x", {}),
        ("crossed", "y ~ a * m + x", {}),
        ("levels", "y ~ arm + m", {"exposure": "arm", "reference": {"arm": "p"}}),
        ("weighted", "y ~ a + m + x", {"weights": "w", "weight_type": "sampling"}),
        ("logit", "e ~ a * m + x", {}),
        ("step", "e ~ a + m + x", {"exposure": "x", "family": "probit"}),
        ("rate", "k ~ a + m + x + offset(log(w))", {}),
        ("answers", "e ~ a * b + x", {"mediator": "b"}),
    ],
)
def test_effects_are_those_of_r(case, formula, options):
    model = model_of(formula, **options)
    assert estimates(model.mediation) == pytest.approx([CASES[case][part] for part in PARTS], abs=1e-6)
    coverage = model.crosscheck.compared["mediation"]
    assert model.crosscheck.status == "agreed"
    assert coverage.estimates == coverage.reported


def test_negative_binomial_effects_are_cross_checked():
    check = model_of("k ~ a + m", family="negative-binomial").crosscheck
    assert check.agrees_on("mediation")
    assert check.compared["mediation"].estimates == check.compared["mediation"].reported


def test_a_moderator_has_its_values_and_its_index():
    record = model_of("y ~ a * x + m", at={"x": [-1, 1]}).mediation
    assert [row.stratum for row in record.conditional] == [{"x": -1}, {"x": 1}]
    assert estimates(record.conditional[1]) == pytest.approx([CASES["at"][part] for part in PARTS], abs=1e-6)
    assert record.indices[0].per_unit
    assert record.indices[0].estimate == pytest.approx(CASES["index"])
    assert not model_of("e ~ a * x + m").mediation.indices[0].per_unit


@pytest.mark.parametrize("resamples", [0, 1000])
def test_limits_are_near_those_of_r(resamples):
    indirect = model_of(bootstrap=resamples).mediation.indirect
    assert indirect.interval == ("bootstrap" if resamples else "Monte Carlo")
    assert [indirect.lower, indirect.upper] == pytest.approx(CASES["linear"]["limits"], abs=0.06)


def test_both_models_are_refitted_in_each_resample():
    drawn = sr.fit("y ~ a + m + x", DATA, bootstrap=125).bootstrap()
    expected = np.quantile([product(DATA, drawn.counts(place)) for place in range(125)], [0.025, 0.975])
    indirect = model_of(bootstrap=125).mediation.indirect
    assert [indirect.bootstrap_lower, indirect.bootstrap_upper] == pytest.approx(expected, abs=1e-4)


def test_imputed_sets_are_averaged_and_widen_the_interval():
    random, gaps = np.random.default_rng(1), np.arange(len(DATA)) % 2 == 0
    sets = [DATA.assign(m=DATA.m + gaps * random.normal(size=len(DATA)), draw=draw) for draw in range(1, 6)]
    indirect = model_of(data=pd.concat(sets), imputed="draw").mediation.indirect
    assert indirect.estimate == pytest.approx(np.mean([product(one, np.ones(len(DATA))) for one in sets]))
    assert indirect.std_error > np.mean([model_of(data=one).mediation.indirect.std_error for one in sets])


@pytest.mark.parametrize("scale", [-0.01, 300])
def test_the_mediators_units_change_nothing(scale):
    record = model_of("e ~ a * m + x", DATA.assign(m=scale * DATA.m + 7)).mediation
    assert estimates(record) == pytest.approx([CASES["logit"][part] for part in PARTS], abs=1e-6)


def test_a_total_near_zero_has_no_proportion():
    whole = CASES["linear"]
    assert model_of().mediation.proportion.estimate == pytest.approx(whole["indirect"] / whole["total"])
    assert model_of(data=DATA.assign(y=DATA.y - 0.95 * whole["direct"] * DATA.a)).mediation.proportion is None


def test_a_wrong_effect_is_caught(monkeypatch):
    right = NaturalEffects.__call__
    monkeypatch.setattr(NaturalEffects, "__call__", lambda *arguments: 1.01 * right(*arguments))
    check = model_of().crosscheck
    assert check.status == "differs"
    assert not check.agrees_on("mediation")


def test_a_wrong_fit_of_the_mediator_is_caught(monkeypatch):
    right = type(LOGIT).likelihood

    def tilted(family, design, matrix, weights):
        return right(family, design, matrix, weights * np.linspace(0.8, 1.2, len(DATA)))

    monkeypatch.setattr(type(LOGIT), "likelihood", tilted)
    check = model_of("y ~ a + b + x", mediator="b").crosscheck
    assert check.agrees_on("coefficients")
    assert not check.agrees_on("mediation")


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("Surv(w, e) ~ a + m", {}, "mediator is not offered with this Cox"),
        ("arm ~ a + m", {"family": "ordinal", "levels": {"arm": ["p", "q", "r"]}}, "mediator is not offered with this"),
        ("y ~ a + m", {"penalty": "ridge"}, "mediator is not offered with a penalty"),
        ("y ~ a + m | arm", {}, "mediator is not offered with absorbed effects"),
        ("y ~ a + arm", {"mediator": "arm"}, "a number or have two levels"),
        ("y ~ a + rcs(m, 3)", {}, "not offered for a curve"),
        ("y ~ a + x", {}, "mediator"),
        ("y ~ a + m", {"mediator": "a"}, "both the exposure and the mediator"),
        ("y ~ a + m", {"exposure": None}, "mediator needs exposure"),
    ],
)
def test_what_is_not_offered_is_refused(formula, options, message):
    with pytest.raises(sr.StatReportError, match=message):
        analysed(formula, **options)


@pytest.mark.parametrize("style", ["medical", "economics", "apa", "plain"])
def test_the_report_leads_with_the_indirect_effect(style):
    blocks = analysed(style=style, design="trial", labels=LABELS)._composed[0].manuscript
    paragraphs = [plain_text(block.text) for block in blocks if isinstance(block, Paragraph)]
    lead = " ".join(plain_text(block.text) for block in blocks if isinstance(block, Paragraph) and block.role == "lead")
    assert re.search(f"indirect.*?{CASES['linear']['indirect']:.2f}", lead)
    assert not re.search(r"(adjust\w+|controlling) for (age and )?confidence", " ".join(paragraphs))
    assert "does not ensure" in " ".join(paragraphs)
    if style != "plain":
        keys = {block.key for block in blocks if isinstance(block, Table | Figure)}
        assert {"paths", "path-diagram"} <= keys
        assert ("mediation" in keys) == (style != "apa")  # whose table of paths has the effects


def test_it_stands_beside_a_model_without_the_mediator():
    tables = [{"name": "own", "rows": ["a", "indirect_effect"]}]
    result = analysed(models=[{"name": "Total", "formula": "y ~ a + x"}], tables=tables)
    assert result._results.models[1].mediation is None
    [table] = (block for block in result._composed[0].manuscript if isinstance(block, Table) and block.key == "own")
    label, ours, other = map(plain_text, table.rows[-1].cells)
    assert (label, ours.split()[0], other) == ("Indirect effect", f"{CASES['linear']['indirect']:.2f}", "")
    assert list(result.table("mediation")["effect"][:3]) == list(PARTS)
