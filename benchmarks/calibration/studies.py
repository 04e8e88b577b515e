"""Simulated data with a known truth, and the product's analysis of them."""

from dataclasses import replace
from unittest import mock

import numpy as np
import pandas as pd
from scipy import special

from statreport.analysis.one_model import ModelRun
from statreport.analysis.plan import Plan
from statreport.questions.analyses import Analysed
from statreport.questions.checking.verdicts import CheckedFits
from statreport.questions.coefficients.crude import CRUDE
from statreport.results.check_records import CrossCheck
from statreport.study.user_input import make_study
from statreport.system.workers import Workers

RESAMPLES = 250


def model_of(formula: str, frame: pd.DataFrame, **options) -> dict:
    """A model's entry in results.json. The cross-check and the crude models are left out to save time."""
    workers = Workers(1, None, None)
    study = make_study({"formula": formula, "bootstrap": 0, "as_is": list(frame)} | options)
    [planned] = Plan.of(frame, study, None, workers).planned
    planned = replace(planned, further=[analysis for analysis in planned.further if analysis.role != CRUDE])
    unchecked = CheckedFits(CrossCheck(status="skipped"), [])
    with (
        mock.patch.multiple(Analysed, checked=unchecked, second_fits=lambda _: ()),
        mock.patch.object(ModelRun, "cross_check", return_value=unchecked.verdict),
    ):
        run = ModelRun(planned, 0, workers)
        return run.account().record.model_dump(by_alias=True)


def row_of(rows: list[dict], term: str, **others) -> dict:
    return next(row for row in rows if row["term"] == term and others.items() <= row.items())


def outcome(random: np.random.Generator, family: str, eta: np.ndarray, classes: int = 3) -> np.ndarray:
    """In a multinomial outcome, `eta` is that of the last class, and the other classes are equally likely."""
    if family == "linear":
        return eta + random.normal(size=len(eta))
    if family == "logit":
        return (random.random(len(eta)) < special.expit(eta)).astype(int)
    utilities = random.gumbel(size=(len(eta), classes))
    utilities[:, -1] += eta
    return np.array(list("abcdef"))[utilities.argmax(axis=1)]


def levels(random: np.random.Generator, count: int, size: int) -> np.ndarray:
    return np.array(list("pqrstuvw"))[random.integers(count, size=size)]


def normal_mean(function) -> float:
    """The mean of a function of one standard normal variable."""
    points, weights = np.polynomial.hermite_e.hermegauss(40)
    return float(function(points) @ weights / weights.sum())
