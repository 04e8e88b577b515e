"""statsmodels is credited with a quantity only where its own routine ran, and reports claim no more than is stored."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from statsmodels.base.model import LikelihoodModel
from statsmodels.duration import survfunc
from statsmodels.genmod.generalized_linear_model import GLM
from statsmodels.regression.linear_model import OLS, RegressionModel
from statsmodels.stats import proportion
from support import ROOT, markdown, mentions

import statreport as sr
from statreport.crosscheck.peers.logit_peer import LogitPeer
from statreport.crosscheck.peers.peer import PeerFit
from statreport.findings.compared import COMPARED
from statreport.questions.checking.second_fit import SecondFit
from statreport.questions.checking.verdicts import FROM_DATA, FROM_FITS
from statreport.questions.coefficients.coefficient_question import COLUMNS
from statreport.questions.coefficients.crude import CRUDE
from statreport.results.estimate_records import Estimate

FITS = [(LikelihoodModel, "fit"), (RegressionModel, "fit"), (GLM, "fit"), (OLS, "fit_regularized")]
ROUTINES = {
    "coefficients": FITS,
    "kaplan_meier": [(survfunc.SurvfuncRight, "__init__")],
    "incidence": [(survfunc.CumIncidenceRight, "__init__")],
    "counted_risks": [(proportion, "confint_proportions_2indep")],
}
SAMPLING = {"weights": "weight", "weight_type": "sampling"}
COMPETING = {"competing": "status == 2"}


def frame(rows=200):
    random = np.random.default_rng(4)
    x = random.normal(size=rows)
    time = random.exponential(np.exp(x / 2))
    return pd.DataFrame(
        {
            "x": x,
            "arm": random.choice(["A", "B"], rows),
            "y": x + random.normal(size=rows),
            "ill": x + random.logistic(size=rows) > 0,
            "grade": np.digitize(x + random.logistic(size=rows), [-1, 1]),
            "count": random.negative_binomial(2, 0.4, rows),
            "time": time,
            "entry": time * random.random(rows) * (random.random(rows) < 0.3),
            "died": random.random(rows) < 0.9,
            "status": random.choice(3, rows),
            "set": np.arange(rows) // 4,
            "weight": random.uniform(1, 3, rows),
        }
    )


@pytest.fixture
def ran(monkeypatch):
    """A count, by quantity, of the calls of statsmodels' routines that returned."""
    calls = dict.fromkeys(ROUTINES, 0)

    def counting(routine, quantity):
        def counted(*arguments, **options):
            result = routine(*arguments, **options)
            calls[quantity] += 1
            return result

        return counted

    for quantity, routines in ROUTINES.items():
        for owner, name in routines:
            monkeypatch.setattr(owner, name, counting(getattr(owner, name), quantity))
    return calls


def methods(result, folder):
    """The cross-check has the last paragraph of the supplementary methods."""
    section = markdown(result, folder).partition("## Supplementary methods")[2].partition("\n## ")[0]
    return section.strip().rpartition("\n")[2]


@pytest.mark.parametrize(
    ("formula", "rows", "options", "credited"),
    [
        ("y ~ x", 200, {}, {"coefficients"}),
        ("y ~ x", 200, {"penalty": "lasso", "alpha": 3}, {"coefficients"}),
        ("y ~ x", 200, {"penalty": "lasso", "alpha": 3} | SAMPLING, set()),
        ("ill ~ x", 200, SAMPLING, {"coefficients"}),
        ("ill ~ x", 200, {"family": "probit"}, {"coefficients"}),
        ("ill ~ arm", 200, {"exposure": "arm"}, {"coefficients", "counted_risks"}),
        ("grade ~ x", 200, {"family": "multinomial"}, {"coefficients"}),
        ("grade ~ x", 200, {"family": "multinomial"} | SAMPLING, set()),
        ("grade ~ x", 200, {"family": "ordinal"}, {"coefficients"}),
        ("grade ~ x", 200, {"family": "ordinal"} | SAMPLING, set()),
        ("count ~ x", 200, {"family": "poisson"}, {"coefficients"}),
        ("count ~ x", 200, {"family": "negative-binomial"}, {"coefficients"}),
        ("ill ~ x + strata(set)", 200, {}, {"coefficients"}),
        ("ill ~ x + strata(set)", 3000, {}, set()),
        ("Surv(time, died) ~ x", 200, {}, {"coefficients", "kaplan_meier"}),
        ("Surv(time, died) ~ x", 200, SAMPLING, {"kaplan_meier"}),
        ("Surv(time, died) ~ x", 1200, {}, {"kaplan_meier"}),
        ("Surv(time, died) ~ x", 200, {"penalty": "ridge", "alpha": 3}, {"kaplan_meier"}),
        ("Surv(time, status == 1) ~ x", 200, COMPETING, {"coefficients", "incidence"}),
        ("Surv(entry, time, status == 1) ~ x", 200, COMPETING, {"coefficients"}),
    ],
)
def test_statsmodels_is_credited_only_with_what_it_ran(formula, rows, options, credited, ran):
    check = sr.analyze(formula, frame(rows), bootstrap=0, **options).to_dict()["models"][0]["crosscheck"]
    assert check["status"] == "agreed"
    assert check["compared"].keys() == check["differences"].keys()
    assert {name for name, coverage in check["compared"].items() if coverage["by"] == "statsmodels"} == credited
    assert all(ran[name] for name in credited)
    assert check["refitted"] == ("coefficients" in credited)


def test_resamples_are_credited_to_statsmodels_only_if_it_fitted_each(ran):
    def checker(**options):
        result = sr.analyze("grade ~ x", frame(), family="multinomial", bootstrap=10, **options)
        return result.to_dict()["models"][0]["crosscheck"]["compared"]["resamples"]["by"]

    assert (checker(**SAMPLING), ran["coefficients"]) == ("statreport", 0)
    assert (checker(), ran["coefficients"]) == ("statsmodels", 4)


def test_a_fit_by_statsmodels_that_stopped_short_confirms_nothing(monkeypatch, tmp_path):
    monkeypatch.setattr(LogitPeer, "fit", lambda peer, block: PeerFit("Logit", np.zeros(2)))
    assert "statsmodels" not in methods(sr.analyze("ill ~ x", frame(), bootstrap=0), tmp_path)


def test_methods_names_who_confirmed_what_in_a_weighted_cox_model(tmp_path):
    text = methods(sr.analyze("Surv(time, died) ~ arm + x", frame(), bootstrap=0, **SAMPLING), tmp_path)
    assert re.search(r"statsmodels [\d.]+ \S+ confirmed the Kaplan-Meier estimates\.", text)
    mentions(text, "in statreport confirmed the coefficients, the standard errors and the crude estimates.")


def test_methods_says_when_only_some_were_compared(monkeypatch, tmp_path):
    solved = SecondFit.of
    monkeypatch.setattr(
        SecondFit, "of", lambda fit, *more: None if list(fit.design.predictors) == ["x"] else solved(fit, *more)
    )
    result = sr.analyze("y ~ arm + x", frame(), bootstrap=0)
    mentions(methods(result, tmp_path), "some of the crude estimates")
    mentions(markdown(result, tmp_path), "Crude estimates: 2 of 4 values")


def test_a_spoilt_crude_estimate_is_told_as_that_and_not_put_down_to_statsmodels(monkeypatch, tmp_path):
    def add_adjusted(tables, whole, analysed):
        for effect in tables.effects:
            effect.crude = Estimate(**{name: getattr(effect, name) for name in Estimate.model_fields})

    monkeypatch.setitem(COLUMNS, CRUDE, (add_adjusted, *COLUMNS[CRUDE][1:]))
    result = sr.analyze("y ~ arm + x", frame(), bootstrap=0)
    mentions(result.findings[0]["message"], "second implementation in statreport disagrees", "crude estimates")
    assert "validate" not in result.findings[0]["message"]
    assert methods(result, tmp_path).endswith("in statreport did not confirm the crude estimates.")


def stored(number, folder, **changes):
    content = json.loads((ROOT / f"tests/formats/{number}/report/results.json").read_text(encoding="utf-8"))
    content["models"][0]["crosscheck"] |= changes
    (folder / "results.json").write_text(json.dumps(content), encoding="utf-8")
    return sr.load(folder / "results.json")


@pytest.mark.parametrize("number", [1, 2])
def test_older_results_claim_only_the_refitted_coefficients(number, tmp_path):
    assert re.search(
        r"statsmodels [\d.]+ \S+ confirmed the coefficients[^.]*\.$", methods(stored(number, tmp_path), tmp_path)
    )


def test_older_results_without_a_refit_do_not_credit_statsmodels(tmp_path):
    result = stored(2, tmp_path, refitted=False, peer="PHReg, restated for weights and large data")
    assert "statsmodels" not in methods(result, tmp_path)
    assert "PHReg" not in markdown(result, tmp_path)


def test_every_quantity_has_words_and_is_documented():
    manual = (ROOT / "docs/cross-check.md").read_text(encoding="utf-8")
    assert {*FROM_FITS, *FROM_DATA} < COMPARED.keys()
    keys = " ".join(line.split("|")[1] for line in manual.splitlines() if line.startswith("|"))
    assert [name for name in COMPARED if f"`{name}`" not in keys] == []
