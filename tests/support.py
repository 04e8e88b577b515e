"""Data and helpers that the tests share."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import statreport as sr
from statreport.analysis.specifying import specify
from statreport.fitting.estimators import estimate
from statreport.study.user_input import make_study

ROOT = Path(__file__).resolve().parent.parent
REFERENCE = ROOT / "tests/reference"
BIRTHS = ROOT / "reports/birthwt/birthwt.csv"
SURVEY = REFERENCE / "survey.csv"
OUTCOMES = {"linear": "score", "logit": "ill", "multinomial": "mode"}
TEXTBOOK = {"covariance": "model"}
"""The standard errors that R and statsmodels give."""
TERMS = "x + age + group + treated"

every_family = pytest.mark.parametrize("outcome", OUTCOMES.values(), ids=OUTCOMES)


def survey():
    return pd.read_csv(SURVEY)


def columns(frame):
    """The design of TERMS, coded by hand."""
    parts = [frame["x"], frame["age"], frame["group"] == "b", frame["group"] == "c", frame["treated"] == "Yes"]
    return np.column_stack([np.ones(len(frame)), *parts]).astype(float)


def estimates(formula, data, field="estimate", **options):
    return sr.fit(formula, data, **options).coefficients[field].to_numpy(float)


def analysed(formula, data, **options):
    """The first model's results, without a bootstrap unless one is asked for."""
    return sr.analyze(formula, data, **{"bootstrap": 0} | options).to_dict()["models"][0]


def refusal(work, *arguments, **options):
    with pytest.raises(sr.StatReportError) as caught:
        work(*arguments, **options)
    return str(caught.value)


def finding(source, code):
    """The message of a model's or a result's first finding with this code."""
    messages = [found["message"] for found in source.findings if found["code"] == code]
    assert messages, f"no {code} among {source.findings}"
    return messages[0]


def mentions(text, *words):
    missing = [word for word in words if word not in text]
    assert not missing, f"{missing} not in: {text[:2000]}"


def markdown(result, folder):
    return result.save(folder / "report.md").read_text(encoding="utf-8")


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def estimates_of(formula, frame, **options):
    """Of each outcome, as an estimator gives them."""
    return estimate(specify(frame, make_study({"formula": formula, **options}))[0])
