"""A model from `fit` has the findings that `analyze` gives, and works them out only when asked."""

import numpy as np
import pandas as pd
import pytest

import statreport as sr


def troubled():
    random = np.random.default_rng(3)
    rows = 600
    x = random.normal(size=rows)
    arm = random.integers(0, 2, rows)
    return pd.DataFrame(
        {
            "x": x,
            "twin": x + random.normal(0, 0.25, rows),
            "arm": arm,
            "bent": x**2 + random.normal(size=rows),
            "fanned": random.normal(size=rows) * np.exp(x),
            "rare": np.arange(rows) % 50 == 0,
            "count": random.negative_binomial(1, 0.1, rows),
            "time": np.where(arm, random.weibull(4, rows), random.exponential(1, rows)),
            "died": random.random(rows) < 0.9,
            "far": np.append(x[1:], 60),
        }
    )


@pytest.mark.parametrize(
    ("formula", "options", "code"),
    [
        ("bent ~ x", {}, "non-linear"),
        ("bent ~ x + twin", {}, "high-gvif"),
        ("fanned ~ x", {"covariance": "model"}, "unequal-variance"),
        ("rare ~ x + arm + bent", {}, "few-events"),
        ("count ~ x", {"family": "poisson", "covariance": "model"}, "overdispersion"),
        ("Surv(time, died) ~ arm", {}, "non-proportional-hazards"),
        ("twin ~ far", {}, "influence"),
    ],
)
def test_fit_has_the_findings_of_analyze(formula, options, code):
    findings = sr.fit(formula, troubled(), **options).findings
    assert code in [finding["code"] for finding in findings]
    analysed = sr.analyze(formula, troubled(), bootstrap=0, **options).findings
    assert [(row["severity"], row["message"]) for row in findings] == [
        (row["severity"], row["message"]) for row in analysed
    ]


def test_fitting_and_predicting_run_no_diagnostic(monkeypatch):
    calls = []
    monkeypatch.setattr(
        "statreport.questions.diagnostics.diagnostic_question.linearity", lambda fit: calls.append(fit) or []
    )
    model = sr.fit("bent ~ x", troubled())
    model.predict(troubled())
    assert len(model.coefficients) == 2
    assert not calls
    assert model.findings is model.findings
    assert len(calls) == 1
