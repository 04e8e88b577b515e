"""One large fit: its time, and its memory."""

import tracemalloc
from functools import partial

import numpy as np
import statsmodels.api as sm
from common import Ratio, agree, fastest, generated, glum_regressor
from sklearn.linear_model import LogisticRegression

import statreport as sr


def _ours(frame, **options):
    return sr.fit("y ~ .", frame, interval="wald", workers=1, **options).coefficients


def _by_statsmodels(family, frame):
    fitted = family(frame["y"], sm.add_constant(frame.drop(columns="y"))).fit(disp=False)
    return np.ravel(fitted.params, "F"), np.ravel(fitted.bse, "F")


def _beside_statsmodels(work, frame, peer, target, **options):
    ours, table = fastest(lambda: _ours(frame, **options))
    theirs, (estimates, errors) = fastest(lambda: _by_statsmodels(peer, frame), 2)
    agree(work, np.r_[(table["estimate"] - estimates) / errors, table["std_error"] / errors - 1], 1e-4)
    return Ratio(work, "statsmodels", ours, theirs, target), table


def _logit():
    frame = generated(1_000_000, 50)
    ratio, table = _beside_statsmodels("one logit with standard errors, 1,000,000 x 50", frame, sm.Logit, ">= 5")
    yield ratio
    unchecked = partial(sm.Logit, check_rank=False)
    yield Ratio(
        "the same",
        "statsmodels without its rank check",
        ratio.ours,
        fastest(lambda: _by_statsmodels(unchecked, frame), 2)[0],
    )
    x, times = frame.drop(columns="y"), {}
    newton = {"scikit-learn newton-cholesky": LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-6)}
    if glum := glum_regressor():
        newton["glum"] = glum(family="binomial", alpha=0, gradient_tol=1e-6)
    for name, model in (
        newton | {"scikit-learn L-BFGS": LogisticRegression(C=np.inf, tol=1e-6, max_iter=1000)}
    ).items():
        times[name], _ = fastest(lambda model=model: model.fit(x, frame["y"]), 2)
        agree(name, (np.r_[model.intercept_, np.ravel(model.coef_)] - table["estimate"]) / table["std_error"], 5e-2)
    best = min(newton, key=times.get)
    yield Ratio(
        "the same", best + ", the faster of the two Newton peers" * (len(newton) > 1), ratio.ours, times[best], ">= 2"
    )
    yield Ratio("the same", "scikit-learn L-BFGS", ratio.ours, times["scikit-learn L-BFGS"])
    tracemalloc.start()
    _ours(frame)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    yield Ratio(
        "its peak memory beyond the input", "one float64 copy of the design", peak / 1e6, 51 * 8.0, "<= 1.5", "MB"
    )


def _linear(columns):
    frame = generated(1_000_000, columns)
    frame["y"] += np.random.default_rng(3).normal(size=len(frame))
    work = f"one linear model with the default errors, 1,000,000 x {columns}"
    ours, table = fastest(lambda: _ours(frame))
    x = frame.drop(columns="y")
    theirs, errors = fastest(lambda: sm.OLS(frame["y"], sm.add_constant(x)).fit(cov_type="HC3").bse)
    agree(work, table["std_error"].to_numpy() / errors.to_numpy() - 1, 1e-8)
    return Ratio(work, "statsmodels with HC3", ours, theirs, ">= 1")


def run():
    yield from _logit()
    yield from map(_linear, (3, 20))
    work = "one multinomial, 200,000 x 20, 5 classes"
    yield _beside_statsmodels(work, generated(200_000, 20, 5), sm.MNLogit, ">= 5", family="multinomial", baseline=0)[0]
