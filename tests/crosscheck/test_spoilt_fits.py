"""A right fit agrees and a spoilt one is caught, whether statsmodels refits it or only evaluates it."""

import tracemalloc
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from support import OUTCOMES, TERMS, analysed, columns, estimates_of, every_family, survey

from statreport.crosscheck import blocks
from statreport.crosscheck.claim import Observations
from statreport.estimates.comparisons import plan_effects
from statreport.questions.checking.verdicts import check_fits

FREQUENCY = {"weights": "copies", "weight_type": "frequency"}
SAMPLING = {"weights": "weight", "weight_type": "sampling"}
every_size = pytest.mark.parametrize("size", ["small", "large", "billion"])


@cache
def data(outcome, size):
    frame = survey()
    if size == "billion":
        return frame.assign(copies=np.round(frame["copies"] * 1e9 / frame["copies"].sum()))
    if size == "large":  # just too large to refit
        rows = 130_000 if outcome == OUTCOMES["multinomial"] else 260_000
        frame = pd.concat([frame] * (rows // len(frame)), ignore_index=True)
        frame["x"] += np.random.default_rng(0).normal(0, 0.3, len(frame))
    return frame


class Reporting:
    """A fit and what would be reported of it."""

    def __init__(self, formula, frame, **options):
        [self.estimates] = estimates_of(formula, frame, **options)
        self.extra = plan_effects(self.estimates.design).extra
        self.known = self.estimates.coefficients(self.extra)

    def check(self, **spoilt):
        return check_fits([(self.estimates, replace(self.known, **spoilt))], self.extra).verdict.model_dump()

    def moved(self, field, by, place=1):
        """One number of the last class, moved by so many standard errors."""
        values = getattr(self.known, field).copy()
        values[-1, place] += by * self.known.std_error[-1, place]
        return self.check(**{field: values})


@pytest.fixture(scope="module")
def reporting():
    @cache
    def fitted(outcome, size, **options):
        return Reporting(
            f"{outcome} ~ {TERMS}", data(outcome, size), **options, **(FREQUENCY if size == "billion" else {})
        )

    return fitted


def faults(verdict):
    found = {
        name for name, size in verdict["differences"].items() if size is None or not size <= verdict["tolerances"][name]
    }
    assert verdict["status"] == ("differs" if found else "agreed")
    return found


@every_family
@every_size
def test_a_right_fit_agrees_on_all_rows(outcome, size, reporting):
    verdict = reporting(outcome, size).check()
    assert faults(verdict) == set()
    assert {"coefficients", "std_errors", "log_likelihood", "predictions"} <= set(verdict["differences"])
    assert verdict["sampled"] is None
    assert size == "billion" or verdict["refitted"] == (size == "small")


@every_family
@every_size
@pytest.mark.parametrize(("field", "quantity"), [("estimate", "coefficients"), ("std_error", "std_errors")])
def test_a_hundredth_of_a_standard_error_is_caught_and_measured(outcome, size, field, quantity, reporting):
    verdict = reporting(outcome, size).moved(field, 0.01)
    assert faults(verdict) == {quantity}
    assert verdict["differences"][quantity] == pytest.approx(0.01, rel=0.01)


@pytest.mark.slow
@every_family
@pytest.mark.parametrize("factor", [2, 1e4])
def test_wild_coefficients_of_a_large_fit_differ_and_are_not_skipped(outcome, factor, reporting):
    large = reporting(outcome, "large")
    assert faults(large.check(estimate=large.known.estimate * factor)) == {"coefficients"}


@pytest.mark.slow
@every_size
@pytest.mark.parametrize(("outcome", "field"), [("ill", "lower"), ("ill", "upper"), ("mode", "upper")])
def test_one_wrong_profile_limit_is_caught(outcome, size, field, reporting):
    options = {"interval": "profile"} if outcome == "mode" else {}
    verdict = reporting(outcome, size, **options).moved(field, 0.01)
    assert faults(verdict) == {"profile_limits"}
    assert verdict["differences"]["profile_limits"] == pytest.approx(0.01, rel=0.15)


def test_limits_that_are_walds_swapped_or_infinite_are_caught(reporting):
    small = reporting("ill", "small")
    known = small.known
    assert small.check()["profile_limits"] == 2 * known.estimate.size
    assert faults(small.check(upper=known.estimate + 1.959964 * known.std_error)) == {"profile_limits"}
    assert faults(small.check(lower=known.upper, upper=known.lower)) == {"profile_limits"}
    assert faults(small.moved("upper", np.inf)) == {"profile_limits"}


def test_a_wrong_contrast_is_caught():
    curved = Reporting("ill ~ rcs(age, 3) + x", survey())
    assert len(curved.extra)
    assert faults(curved.check()) == set()
    assert faults(curved.moved("estimate", 0.01, place=-1)) == {"coefficients"}


@every_family
@every_size
def test_a_wrong_log_likelihood_or_prediction_is_caught(outcome, size, reporting, monkeypatch):
    right = reporting(outcome, size)
    fit = right.estimates
    value = fit.family.log_likelihood(fit)
    monkeypatch.setattr(type(fit.family), "log_likelihood", lambda family, fit: value * 1.0001)
    eta = fit.eta.copy()
    eta[-1, -1] += 0.1
    monkeypatch.setitem(vars(fit), "eta", eta)
    assert faults(right.check()) == {"log_likelihood", "predictions"}


@every_family
@every_size
@pytest.mark.parametrize("penalty", ["ridge", "lasso"])
def test_a_penalised_fit_is_checked_at_every_size(outcome, size, penalty):
    frame = data(outcome, size)
    cases = frame["copies"].sum() if size == "billion" else len(frame)
    options = FREQUENCY if size == "billion" else {}
    shrunk = Reporting(f"{outcome} ~ {TERMS}", frame, penalty=penalty, alpha=cases / 50, **options)
    assert faults(shrunk.check()) == set()
    assert "optimality" in faults(shrunk.check(estimate=shrunk.known.estimate * 1.005))
    shrunk.estimates = replace(shrunk.estimates, alpha=cases / 49)
    assert "optimality" in faults(shrunk.check())


def test_numbers_that_are_not_reported_are_not_compared(reporting):
    small = reporting("ill", "small")
    absent = np.where(np.arange(small.known.estimate.shape[1]) == 1, np.nan, 1)
    fields = {name: getattr(small.known, name) * absent for name in ("std_error", "lower", "upper")}
    assert faults(small.check(**fields)) == set()
    assert faults(small.check(**fields | {"std_error": fields["std_error"] * 1.01})) == {"std_errors"}


@pytest.mark.slow
@every_family
@pytest.mark.parametrize("options", [{}, {"penalty": "ridge", "alpha": 3}], ids=["plain", "ridge"])
@pytest.mark.parametrize("trouble", ["billion", "offset", "scale"])
def test_huge_weights_and_columns_raise_no_false_alarm(outcome, trouble, options):
    frame = data(outcome, "billion")
    if trouble == "billion":
        options = options | FREQUENCY
    else:
        frame = frame.assign(x=frame["x"] + 1e12 if trouble == "offset" else frame["x"] * 1e12)
    verdict = analysed(f"{outcome} ~ {TERMS}", frame, bootstrap=10, **options)["crosscheck"]
    assert verdict["status"] == "agreed"
    assert verdict["resamples"] == 3


@every_family
def test_a_column_near_1e12_does_not_blind_the_check(outcome):
    frame = survey()
    assert "coefficients" in faults(
        Reporting(f"{outcome} ~ {TERMS}", frame.assign(x=frame["x"] + 1e12)).moved("estimate", 0.01)
    )


def test_resamples_leave_out_the_cases_that_an_outcome_lacks():
    frame = survey()
    frame["tired"] = frame["tired"].mask(frame.index % 5 == 0)
    verdict = analysed("ill + tired ~ x", frame, bootstrap=10, **FREQUENCY)["crosscheck"]
    assert (verdict["status"], verdict["outcomes"], verdict["resamples"]) == ("agreed", 2, 3)


def test_a_flat_likelihood_raises_no_false_alarm():
    """The rare level's two rows are so far out on x that they say almost nothing about its coefficient."""
    frame = survey().assign(rare=0)
    frame.loc[:1, ["x", "ill", "rare"]] = [[90, 1, 1], [-70, 0, 1]]
    verdict = analysed("ill ~ x + rare", frame, covariance="hc0")["crosscheck"]
    assert verdict["status"] == "agreed"
    assert "std_errors" not in verdict["differences"]


def test_hc3_with_a_hat_value_near_one_raises_no_false_alarm():
    random = np.random.default_rng(143)
    x = random.lognormal(0, 2, 80)
    frame = pd.DataFrame({"x": x, "y": (x + random.logistic(size=80) > 0).astype(int)})
    leveraged = Reporting("y ~ x + I(x**2)", frame, covariance="hc3")
    assert leveraged.estimates.leverage.max() > 0.9999
    verdict = leveraged.check()
    assert faults(verdict) == set()
    assert "std_errors" in verdict["differences"]


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr("statreport.crosscheck.likelihood.MOST_CELLS", 0)
    monkeypatch.setattr(blocks, "BLOCK_CELLS", 0)
    monkeypatch.setattr(blocks, "FEWEST_ROWS", 7)


@pytest.mark.parametrize(
    ("options", "cov_type"),
    [
        ({"covariance": "hc1"}, "HC1"),
        ({"covariance": "hc3"}, "HC3"),
        ({"cluster": "site", "covariance": "model"}, "cluster"),
    ],
)
def test_errors_summed_over_blocks_are_those_of_statsmodels_on_repeated_rows(options, cov_type, small_blocks):
    frame = survey()
    rows = Reporting(f"score ~ {TERMS}", frame, **FREQUENCY, **options).check()["rows"]
    frame = frame.loc[frame.index.repeat(frame["copies"])]
    groups = {"groups": frame["site"].to_numpy()} if cov_type == "cluster" else None
    expected = sm.OLS(frame["score"].to_numpy(), columns(frame)).fit(cov_type=cov_type, cov_kwds=groups)
    by_term = {row["term"]: row["peer_std_error"] for row in rows}
    assert [by_term["x"], by_term["age"]] == pytest.approx(expected.bse[1:3], rel=1e-8)


@pytest.mark.slow
@every_family
@pytest.mark.parametrize("options", [SAMPLING, SAMPLING | {"cluster": "site"}], ids=["rows", "clusters"])
def test_sampling_weights_are_checked_in_blocks_that_lack_a_class(outcome, options, small_blocks):
    weighted = Reporting(f"{outcome} ~ {TERMS}", survey().sort_values(OUTCOMES["multinomial"]), **options)
    assert faults(weighted.check()) == set()
    assert faults(weighted.moved("std_error", 0.01)) == {"std_errors"}


def test_blocks_hold_each_weighted_row_once_and_keep_strata_whole(small_blocks):
    random = np.random.default_rng(1)
    strata = random.integers(0, 12, 100)
    weights = random.integers(0, 3, 100)
    observations = Observations(
        read_columns=lambda rows: rows[:, None], outcome=strata, weights=weights, strata=strata, offset=np.arange(100)
    )
    found = list(blocks.read_blocks(observations, 1))
    assert len(found) > 3
    assert sorted(np.concatenate([block.offset for block in found])) == np.flatnonzero(weights).tolist()
    assert sum(len(set(block.strata)) for block in found) == 12


@pytest.mark.slow
def test_the_check_never_holds_a_large_design():
    random = np.random.default_rng(2)
    frame = pd.DataFrame(random.normal(size=(200_000, 40))).add_prefix("x")
    large = Reporting("y ~ .", frame.assign(y=frame["x0"] + random.normal(size=len(frame))), covariance="hc1")
    tracemalloc.start()
    verdict = large.check()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert verdict["status"] == "agreed"
    assert peak < frame.to_numpy().nbytes / 2
