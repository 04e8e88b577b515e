"""Intervals and tests on independent rows."""

from functools import partial

import numpy as np
import pandas as pd
from scipy import special
from studies import RESAMPLES, levels, model_of, normal_mean, outcome, row_of
from trial import AT_LEAST, COVERS, SIZE, Trial, covers, rejects

import statreport as sr

SLOPE = 0.7


def coefficients(random, *, family, rows, unequal=False, sampled=False, **options):
    """x has an effect, and z and the four levels of g have none."""
    x, z = random.normal(size=(2, rows))
    frame = pd.DataFrame({"x": x, "z": z, "g": levels(random, 4, rows), "y": outcome(random, family, SLOPE * x)})
    if unequal:
        frame["y"] = SLOPE * x + (frame["y"] - SLOPE * x) * np.sqrt(0.5 + x**2 / 2)
    if sampled:
        frame["w"] = random.uniform(1, 4, rows)
        options |= {"weights": "w", "weight_type": "sampling"}
    last = {}
    if family == "multinomial":
        options["baseline"], last = "a", {"outcome": "c"}
    model = model_of("y ~ x + z + g", frame, family=family, **options)
    slope, checks = row_of(model["coefficients"], "x", **last), model["diagnostics"][0]
    return {
        "interval": covers(slope, SLOPE),
        "bootstrap interval": covers(slope, SLOPE, "bootstrap_"),
        "test of a coefficient": rejects(row_of(model["coefficients"], "z", **last)["p_value"]),
        "test of a term": rejects(row_of(model["terms"], "g")["p_value"]),
        "linearity test": rejects(checks["linearity"][0]["p_value"]) if checks["linearity"] else None,
        "constant-variance test": rejects(checks["constant_variance"]),
    }


def risks(random, *, bootstrap):
    x, treated = random.normal(size=300), random.integers(2, size=300)
    frame = pd.DataFrame({"x": x, "treated": treated, "y": outcome(random, "logit", x / 2 + SLOPE * treated - 0.5)})
    row = model_of("y ~ treated + x", frame, exposure="treated", bootstrap=bootstrap)["marginal"][0]
    without, under = (normal_mean(lambda x, shift=shift: special.expit(x / 2 + shift - 0.5)) for shift in (0, SLOPE))
    return {
        "risk": covers(row, under, "risk_"),
        "risk difference": covers(row, under - without, "risk_difference_"),
        "risk ratio": covers(row, under / without, "risk_ratio_"),
    }


def band_covers(curve, place, truth):
    return covers({end: curve[end][place] for end in ("lower", "upper")}, truth)


def response_curve(random):
    x = random.normal(size=200)
    frame = pd.DataFrame({"x": x, "y": outcome(random, "logit", (x - 0.3) / 0.8)})
    model = model_of("y ~ x", frame)
    curve, band = model["curves"][0], model["risk_curves"][0]
    predicted = sr.fit("y ~ x", frame).predict(pd.DataFrame({"x": [1.1]})).iloc[0]
    return {
        "location (Fieller)": covers(curve, 0.3, "location_"),
        "scale": covers(curve, 0.8, "scale_"),
        "band of the risk curve": band_covers(band, 10, special.expit((band["x"][10] - 0.3) / 0.8)),
        "prediction": covers(predicted, special.expit(1)),
    }


def spline(random):
    x, z = random.normal(size=(2, 100))
    frame = pd.DataFrame({"x": x, "z": z, "g": levels(random, 3, 100), "y": outcome(random, "linear", SLOPE * x)})
    model = model_of("y ~ rcs(x, 4) + z * g", frame)
    shape, effect = model["shapes"][0], row_of(model["effects"], "x")
    return {
        "band of the curve": band_covers(shape, 10, SLOPE * (shape["x"][10] - shape["against"])),
        "contrast of centiles": covers(effect, SLOPE * (effect["value"] - effect["against"])),
        "test of non-linearity": rejects(row_of(model["predictors"], "x")["nonlinear_p"]),
        "test of an interaction": rejects(row_of(model["terms"], "z:g")["p_value"]),
    }


def several_outcomes(random):
    frame = pd.DataFrame(random.integers(2, size=(150, 4)), columns=list("abcd")).assign(x=random.normal(size=150))
    rows = model_of("a + b + c + d ~ x", frame)["predictors"]
    return {"any Holm p": rejects(min(row["p_holm"] for row in rows))}


def comparison(random, *, rows=200, cluster_size=1):
    """Two wrong models of y = x + z / 2 + noise. The truth is the difference in their fits' errors on new data."""
    site = np.arange(rows) // cluster_size
    x, z, noise = (random.normal(size=(3, rows)) + random.normal(size=(3, site[-1] + 1))[:, site] / 2) / np.sqrt(1.25)
    frame = pd.DataFrame({"x": x, "z": z, "y": x + z / 2 + noise, "site": site})
    options = {"cluster": "site"} if cluster_size > 1 else {}
    formulas, errors = ["y ~ x", "y ~ z"], {}
    for formula in formulas:
        intercept, slope = sr.fit(formula, frame, **options).coefficients["estimate"]
        missed = [1 - slope, 0.5] if formula == "y ~ x" else [1, 0.5 - slope]
        errors[formula] = intercept**2 + np.sum(np.square(missed))
    best, other = sr.compare(formulas, frame, **options).to_dict("records")
    return {"difference in loss": covers(other, errors[other["formula"]] - errors[best["formula"]])}


USUAL = {"interval": COVERS, "test of a coefficient": SIZE, "test of a term": SIZE}
CHECKED = USUAL | {"linearity test": SIZE}
RESAMPLED = {"bootstrap interval": COVERS}
RISKS = dict.fromkeys(("risk", "risk difference", "risk ratio"), COVERS)
CURVE = dict.fromkeys(("location (Fieller)", "scale", "band of the risk curve", "prediction"), COVERS)
SPLINE = dict.fromkeys(("band of the curve", "contrast of centiles"), COVERS)
SPLINE |= dict.fromkeys(("test of non-linearity", "test of an interaction"), SIZE)


def _trial(name, setting, bands, **arguments):
    return Trial(name, setting, partial(coefficients, **arguments), bands)


def _resampled(method, **arguments):
    options = {"family": "linear", "rows": 150, "bootstrap": 2 * RESAMPLES} | arguments
    return _trial(f"bootstrap-{method}", f"{options['family']}, {options['rows']} rows", RESAMPLED, **options)


TRIALS = [
    _trial(
        "linear-t", "60 rows", CHECKED | {"constant-variance test": SIZE}, family="linear", rows=60, covariance="model"
    ),
    _trial("linear-default", "60 rows", CHECKED, family="linear", rows=60),
    _trial(
        "linear-hc3", "150 rows, unequal variance", CHECKED, family="linear", rows=150, unequal=True, covariance="hc3"
    ),
    _trial("logit-profile", "200 rows", CHECKED, family="logit", rows=200),
    _trial("logit-firth", "80 rows", USUAL, family="logit", rows=80, penalty="firth"),
    _trial("logit-sampling-weights", "400 rows, Wald", CHECKED, family="logit", rows=400, sampled=True),
    _trial("multinomial-wald", "400 rows", CHECKED, family="multinomial", rows=400),
    _resampled("percentile", family="logit", rows=300, bootstrap=RESAMPLES),
    _resampled("basic", bootstrap_method="basic"),
    _resampled("bca", bootstrap_method="bca"),
    _resampled("fraction", bootstrap_fraction=0.5),
    Trial("risks-delta", "300 rows", partial(risks, bootstrap=0), RISKS),
    Trial("risks-bootstrap", "300 rows", partial(risks, bootstrap=RESAMPLES), RISKS),
    Trial("response-curve", "200 rows", response_curve, CURVE),
    Trial("spline", "linear, 100 rows", spline, SPLINE),
    Trial("several-outcomes", "4 outcomes, 150 rows", several_outcomes, {"any Holm p": SIZE}),
    Trial("comparison", "linear, 200 rows", comparison, {"difference in loss": AT_LEAST}),
]
