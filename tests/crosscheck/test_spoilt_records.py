"""Every kind of number that the cross-check claims is caught when its record is spoilt, and passes when it is not."""

from functools import cache, reduce
from unittest import mock

import numpy as np
import pandas as pd
import pytest

import statreport as sr
from statreport.analysis import one_model
from statreport.analysis.carrying_out import carry_out
from statreport.analysis.one_model import ModelRun
from statreport.questions.checking import average_checks
from statreport.questions.checking.verdicts import attempting, disagreement, new_tallies
from statreport.questions.coefficients.coefficient_question import COLUMNS
from statreport.results.check_records import CrossCheck

SURVIVAL = {"exposure": "arm", "times": [0.5]}
STUDIES = {
    "linear": ("score ~ arm * x + rcs(age, 3) + dose", {}),
    "logit": ("ill ~ arm + x + dose", {"exposure": "arm"}),
    "clustered": ("ill ~ arm + x", {"exposure": "x", "cluster": "site"}),
    "rates": ("visits ~ arm + log(age) + offset(log(time))", {"exposure": "arm", "family": "poisson"}),
    "classes": ("dose ~ arm + x", {"family": "multinomial"}),
    "ordered": ("dose ~ arm + x", {"family": "ordinal"}),
    "far from zero": ("ill ~ far + arm", {"exposure": "far", "per": {"far": 0.1}}),
    "shrunk": ("ill ~ arm + x", {"exposure": "arm", "penalty": "ridge", "alpha": 3}),
    "imputed": ("ill ~ arm + gappy", {"exposure": "arm", "impute": 5}),
    "two arms": ("ill ~ arm", {"exposure": "arm", "design": "trial"}),
    "risk ratio": ("ill ~ arm", {"exposure": "arm", "family": "poisson"}),
    "risk ratio of codes": ("ill ~ coded", {"exposure": "coded", "family": "poisson"}),
    "risk ratio of a step": ("ill ~ coded", {"exposure": "coded", "family": "poisson", "per": {"coded": 2}}),
    "no events": ("rare ~ arm", {"exposure": "arm", "design": "trial"}),
    "cox": ("Surv(time, died) ~ arm + x", SURVIVAL),
    "weighted cox": ("Surv(time, died) ~ arm + x", SURVIVAL | {"weights": "age", "weight_type": "sampling"}),
    "survival trial": ("Surv(time, died) ~ arm", SURVIVAL | {"design": "trial"}),
    "competing": ("Surv(time, status == 1) ~ arm + x", SURVIVAL | {"competing": "status == 2"}),
    "tied groups": ("Surv(whole, status == 1) ~ dose", {"exposure": "dose", "family": "fine-gray"}),
    "weighted by a score": ("ill ~ arm", {"exposure": "arm", "propensity": "far + age + dose", "estimand": "att"}),
    "matched by a score": ("ill ~ arm", {"exposure": "arm", "propensity": "x + dose", "matching": 1}),
    "imputed score": ("ill ~ arm", {"exposure": "arm", "propensity": "gappy + dose", "impute": 5}),
    "imputed pairs": ("ill ~ arm", {"exposure": "arm", "propensity": "gappy + dose", "impute": 5, "matching": 1}),
    "late entry": ("Surv(entry, time, status == 1) ~ arm + x", SURVIVAL | {"competing": "status == 2"}),
}


def cohort(rows=300):
    random = np.random.default_rng(11)
    x = random.normal(size=rows)
    treated = random.random(rows) < 0.5
    time = random.exponential(np.exp(treated / 2 - x / 3)).round(2) + 0.01
    return pd.DataFrame(
        {
            "arm": np.where(treated, "Drug", "Control"),
            "x": x,
            "far": x + 1e12,
            "coded": 2 + 3 * treated,
            "gappy": np.where(random.random(rows) < 0.2, np.nan, x),
            "age": random.uniform(20, 80, rows),
            "dose": pd.Categorical.from_codes(random.integers(0, 3, rows), ["Low", "Mid", "High"], ordered=True),
            "site": random.integers(0, 25, rows),
            "score": x * treated + random.normal(size=rows),
            "ill": x + treated + random.logistic(size=rows) > 1,
            "rare": ~treated & (random.random(rows) < 0.1),
            "visits": random.poisson(3 * time),
            "time": time,
            "whole": np.ceil(3 * time),
            "entry": time * random.random(rows) * (random.random(rows) < 0.4),
            "died": random.random(rows) < 0.8,
            "status": random.choice(3, rows, p=[0.2, 0.5, 0.3]),
        }
    )


@cache
def handed_over(study):
    """The model's run, with every analysis that it carried out, and its finished records."""
    formula, options = STUDIES[study]
    analysed = []

    def kept(*arguments):
        analysed.append(carry_out(*arguments))
        return analysed[-1]

    with (
        mock.patch.object(one_model, "carry_out", kept),
        mock.patch.object(ModelRun, "cross_check", autospec=True, return_value=CrossCheck(status="agreed")) as spy,
    ):
        sr.analyze(formula, cohort(), bootstrap=0, **options)
    return analysed[1:], *spy.call_args.args


def cross_check(further, run, model):
    run.inquiry.tallies = tallies = new_tallies(0.95)
    vars(run.main.checked).pop("averages", None)
    for analysed in further:
        _, check, tally = COLUMNS[analysed.analysis.role]
        with attempting():
            check(model, run.main.outcomes[0].design, analysed, tallies[tally])
    return run.cross_check(model)


def faults(verdict):
    found = {name for name in verdict.differences if not verdict.agrees_on(name)}
    assert (verdict.status == "differs") == bool(found)
    return found


def spoilt(study, path, change):
    """The verdict, once the number at a path such as "effects.1.crude.lower" has been changed."""
    *fits, model = handed_over(study)
    model = model.model_copy(deep=True)
    *steps, last = (int(step) if step.lstrip("-").isdigit() else step for step in path.split("."))

    def follow(record, step):
        return record[step] if isinstance(step, int) else getattr(record, step)

    holder = reduce(follow, steps, model)
    value = change(follow(holder, last))
    if isinstance(last, int):
        holder[last] = value
    else:
        setattr(holder, last, value)
    return cross_check(*fits, model)


@pytest.mark.parametrize("study", STUDIES)
def test_right_records_agree_and_all_of_a_claimed_kind_are_compared(study):
    verdict = cross_check(*handed_over(study))
    assert faults(verdict) == set()
    assert {name: one.estimates for name, one in verdict.compared.items()} == {
        name: one.reported for name, one in verdict.compared.items()
    }


@pytest.mark.parametrize(
    ("study", "path", "quantity"),
    [
        ("linear", "coefficients.1.estimate", "effects"),
        ("linear", "effects.-1.upper", "effects"),
        ("linear", "effects.-1.p_value", "effects"),
        ("logit", "effects.1.lower", "effects"),
        ("risk ratio", "effects.1.upper", "effects"),
        ("risk ratio of codes", "coefficients.1.upper", "effects"),
        ("shrunk", "effects.1.estimate", "effects"),
        ("linear", "effects.-1.crude.lower", "crude"),
        ("logit", "effects.1.crude.estimate", "crude"),
        ("logit", "effects.1.crude.std_error", "crude"),
        ("logit", "effects.1.crude.upper", "crude"),
        ("logit", "coefficients.2.crude_estimate", "crude"),
        ("clustered", "effects.2.crude.std_error", "crude"),
        ("weighted cox", "effects.1.crude.estimate", "crude"),
        ("imputed", "effects.2.crude.std_error", "crude"),
        ("imputed", "coefficients.2.estimate", "pooled"),
        ("imputed", "effects.2.std_error", "pooled"),
        ("imputed", "effects.2.upper", "pooled"),
        ("imputed", "effects.2.complete_rows.estimate", "complete_rows"),
        ("linear", "terms.-1.trend.slope", "trends"),
        ("linear", "terms.-1.trend_p", "trends"),
        ("logit", "terms.-1.trend_p", "trends"),
        ("logit", "risks.0.risk", "risks"),
        ("logit", "risks.0.risk_upper", "risks"),
        ("logit", "marginal.0.reference_risk", "risks"),
        ("logit", "marginal.0.risk_difference", "risks"),
        ("logit", "marginal.0.risk_difference_lower", "risks"),
        ("logit", "marginal.0.risk_ratio", "risks"),
        ("logit", "marginal.0.risk_ratio_upper", "risks"),
        ("clustered", "marginal.0.risk_difference_upper", "risks"),
        ("rates", "risks.1.risk_lower", "risks"),
        ("classes", "marginal.-1.risk_ratio", "risks"),
        ("ordered", "risks.-1.risk_upper", "risks"),
        ("shrunk", "risks.0.risk", "risks"),
        ("imputed", "marginal.0.risk_difference_upper", "risks"),
        ("cox", "marginal.0.risk_difference_upper", "risks"),
        ("weighted cox", "risks.0.risk", "risks"),
        ("linear", "margins_by_stratum.0.estimate", "margins"),
        ("linear", "margins.2.std_error", "margins"),
        ("logit", "margins.1.estimate", "margins"),
        ("rates", "margins.-1.upper", "margins"),
        ("ordered", "margins.-1.std_error", "margins"),
        ("imputed", "margins.1.std_error", "margins"),
        ("cox", "margins.1.std_error", "margins"),
        ("two arms", "risks.0.risk_lower", "counted_risks"),
        ("two arms", "marginal.0.risk_difference_upper", "counted_risks"),
        ("two arms", "marginal.0.risk_ratio_lower", "counted_risks"),
        ("no events", "marginal.0.risk_difference", "counted_risks"),
        ("no events", "marginal.0.risk_ratio_upper", "counted_risks"),
        ("cox", "kaplan_meier.1.survival.9", "kaplan_meier"),
        ("weighted cox", "kaplan_meier.0.survival.9", "kaplan_meier"),
        ("cox", "kaplan_meier.1.lower.9", "medians"),
        ("cox", "survival.0.median", "medians"),
        ("cox", "survival.0.median_upper", "medians"),
        ("survival trial", "marginal.0.risk_difference", "product_limit_risks"),
        ("competing", "incidence.0.estimate", "incidence"),
        ("competing", "incidence.-1.std_error", "incidence"),
        ("competing", "incidence_curves.-1.estimate.9", "incidence"),
        ("competing", "gray_p", "gray_test"),
        ("tied groups", "gray_p", "gray_test"),
        ("weighted by a score", "balance.1.before", "balance"),
        ("weighted by a score", "balance.-1.after", "balance"),
        ("matched by a score", "balance.0.after", "balance"),
        ("matched by a score", "balance.-1.exposed_after", "balance"),
        ("imputed score", "balance.0.before", "balance"),
        ("late entry", "incidence.0.estimate", "incidence"),
    ],
)
def test_a_number_that_is_two_percent_off_is_caught(study, path, quantity):
    verdict = spoilt(study, path, lambda value: value * 0.98)
    assert faults(verdict) == {quantity}
    assert disagreement(verdict)[0].quantity == quantity


def test_a_median_that_is_withheld_is_caught():
    assert faults(spoilt("cox", "survival.0.median", lambda value: None)) == {"medians"}


def test_risks_that_the_check_cannot_work_out_are_not_claimed():
    *fits, model = handed_over("competing")
    assert model.risks
    assert not {"risks", "margins"} & set(cross_check(*fits, model).differences)


def test_where_all_averages_would_cost_too_much_the_exposures_are_checked_and_the_rest_counted_out(monkeypatch):
    monkeypatch.setattr(average_checks, "AVERAGED_CELLS", 1)
    compared = cross_check(*handed_over("clustered")).compared
    assert (compared["crude"].estimates, compared["crude"].reported) == (4, 4)
    assert (compared["margins"].estimates, compared["margins"].reported) == (1, 2)
    assert faults(spoilt("clustered", "effects.2.crude.estimate", lambda value: value * 0.98)) == {"crude"}


def test_robust_limits_of_a_curve_are_not_claimed():
    medians = cross_check(*handed_over("weighted cox")).compared["medians"]
    assert (medians.estimates, medians.limits) == (2, 0)
