"""Mixed models of events and counts against lme4's glmer: speed, memory, and the likelihood reached in hard fits."""

import sys
import tracemalloc
from functools import partial
from time import process_time

import numpy as np
import pandas as pd
from common import Ratio, agree, fastest
from r_peer import has_r, timed_in_r
from scipy import special

import statreport as sr
from statreport.analysis.specifying import specify
from statreport.fitting.estimators import estimate
from statreport.study.user_input import make_study

FORMULA = "y ~ time + arm + (1 | id)"
HARD_TERMS = ("(1 | id)", "(time | id)", "(time || id)", "(1 | id) + (1 | site)", "(1 | id) + (1 | item)")
HARD_FITS = 200
HARD_IN_R = """sapply(split(data, data$case), function(d) tryCatch({
  family <- if (d$counts[1]) poisson else binomial
  control <- glmerControl(tolPwrss = 1e-11, calc.derivs = FALSE, check.nobs.vs.nRE = "ignore")
  formula <- as.formula(paste("y ~ time + arm +", terms[d$terms[1] + 1]))
  fit <- suppressMessages(glmer(formula, d, family, control, nAGQ = if (d$terms[1]) 1 else 100))
  c(logLik(fit)) + if (d$counts[1] && !d$terms[1]) sum(dpois(d$y, d$y, TRUE)) else 0
}, error = function(e) NaN))"""
"""Under quadrature, glmer measures the likelihood of counts from the saturated model's."""


def visits(groups):
    random = np.random.default_rng(0)
    person, time = np.divmod(np.arange(5 * groups), 5)
    eta = -1 + 0.2 * time + 0.5 * (person % 2) + random.normal(size=groups)[person]
    ill = random.random(len(eta)) < special.expit(eta)
    return pd.DataFrame({"id": person, "time": time, "arm": person % 2, "y": ill.astype(int)})


def _coefficients(frame):
    return sr.fit(FORMULA, frame, family="logit", workers=1).coefficients


def _peak(frame):
    tracemalloc.start()
    _coefficients(frame)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def run():
    frame = visits(2000)
    if has_r("lme4"):
        work = "a logit mixed model with errors and tests, 10,000 rows in 2,000 groups"
        ours, table = fastest(partial(_coefficients, frame), clock=process_time)
        call = f"coef(summary(glmer({FORMULA}, data, binomial)))"
        # On so many rows glmer's default errors skip the Hessian, and are a few percent off.
        careful = 'binomial, glmerControl("bobyqa", calc.derivs = TRUE), nAGQ = 11'
        theirs, exact = timed_in_r("lme4", call, frame, call.replace("binomial", careful), repeats=1)
        estimates, errors = exact.reshape(4, -1)[:2]
        agree(work, np.r_[table["estimate"] - estimates, table["std_error"] - errors] / np.tile(errors, 2), 0.01)
        yield Ratio(work, "`glmer`, at its default of one point", ours, theirs, ">= 5")
    large, small = _peak(visits(20_000)), _peak(frame)
    yield Ratio("the memory of that model, 100,000 rows", "10,000 rows", large, small, "<= 11", "MB")


def hard_case(number):
    """Few, small and unequal groups; SDs from 0 to 3; correlations up to 1; rare events; times far from zero."""
    random = np.random.default_rng([1, number])
    groups = random.choice([10, 15, 30, 60])
    sizes = random.integers(1, random.choice([5, 9, 20]), groups)
    person = np.repeat(np.arange(groups), sizes)
    time = np.concatenate([np.arange(size) for size in sizes]) / sizes.max()
    item = random.permutation(len(person)) % 7
    level, slope, site, rater = random.normal(size=(4, groups)) * random.choice([0, 0.2, 1, 3], (4, 1))
    slope = level * random.choice([-1, 1]) if random.random() < 0.3 else slope
    terms, counts = number % len(HARD_TERMS), number % 2
    further = [0, slope[person] * time, slope[person] * time, site[person % 5], rater[item]][terms]
    eta = random.choice([-1.5, 0]) + time + 0.5 * (person % 2) + level[person] + further
    y = random.poisson(np.exp(eta / 1.5)) if counts else random.random(len(eta)) < special.expit(eta)
    columns = {"id": person, "site": person % 5, "item": item, "arm": person % 2, "y": y.astype(int)}
    scaled = time * random.choice([1, 1, 365]) + random.choice([0, 0, 100])
    return pd.DataFrame(columns).assign(time=scaled, terms=terms, counts=counts, case=number)


def _log_likelihood(frame):
    formula = f"y ~ time + arm + {HARD_TERMS[frame['terms'][0]]}"
    study = make_study({"formula": formula, "family": "poisson" if frame["counts"][0] else "logit"})
    try:
        return estimate(specify(frame, study)[0])[0].random_effects.log_likelihood
    except sr.StatReportError as refusal:
        print(f"Hard fit {frame['case'][0]} was refused: {refusal}", file=sys.stderr)
        return np.nan


def hard_fits():
    """Stops if any log-likelihood is below glmer's by more than 0.0001."""
    if not has_r("lme4"):
        return
    cases = list(map(hard_case, range(HARD_FITS)))
    ours, reached = fastest(lambda: np.array(list(map(_log_likelihood, cases))), 1, process_time)
    setup = f"terms <- c{HARD_TERMS}"
    theirs, expected = timed_in_r("lme4", HARD_IN_R, pd.concat(cases), "fit", setup, repeats=1)
    gains = (reached - expected)[np.isfinite(reached - expected)]
    agree("the hard fits", np.minimum(gains, 0), 1e-4)
    work = f"{len(gains)} hard fits, none with a lower likelihood and {(gains > 1e-4).sum()} with a higher one"
    yield Ratio(work, "`glmer`, by the same approximation", ours, theirs)
