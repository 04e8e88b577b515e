"""The default intervals on data that break the model's assumptions, and what they cost on data that meet them."""

from functools import partial

import numpy as np
import pandas as pd
from scipy import special, stats
from studies import RESAMPLES, model_of, row_of
from trial import SAFE, SIZE_AT_MOST, Trial, covers, rejects

import statreport as sr

EFFECT = 0.5


def both_intervals(formula, frame, truth=EFFECT, term="x", **options):
    model = model_of(formula, frame, bootstrap=RESAMPLES, **options)
    row = row_of(model["coefficients"], term)
    return {"interval": covers(row, truth), "bootstrap interval": covers(row, truth, "bootstrap_")}, model


def noisy_group(random, *, rows, group, spread):
    x = (np.arange(rows) < group) * 1.0
    z = random.normal(size=rows)
    y = EFFECT * x + z + random.normal(size=rows) * np.where(x, spread, 1)
    frame = pd.DataFrame({"x": x, "z": z, "y": y})
    found, _ = both_intervals("y ~ x + z", frame)
    predicted = sr.fit("y ~ x + z", frame).predict(pd.DataFrame({"x": [1.0], "z": [0.0]})).iloc[0]
    return found | {"prediction": covers(predicted, EFFECT)}


def noisy_levels(random, *, sizes, spreads):
    level = np.repeat(np.arange(len(sizes)), sizes)
    frame = pd.DataFrame({"g": level, "y": random.normal(size=len(level)) * np.array(spreads)[level]})
    return {"test of a term": rejects(model_of("y ~ C(g)", frame)["terms"][0]["p_value"])}


def overdispersed(random, *, rows, theta, level=1.5):
    x = np.arange(rows) % 2
    z = random.normal(size=rows)
    mean = np.exp(level + EFFECT * x + 0.3 * z)
    frame = pd.DataFrame({"x": x, "z": z, "y": random.poisson(mean * random.gamma(theta, 1 / theta, rows))})
    return both_intervals("y ~ x + z", frame, family="poisson")[0]


def litters(random, *, rows):
    x = np.arange(rows) % 2
    chance = special.expit(-0.5 + EFFECT * x)
    size = random.integers(10, 60, rows)
    dead = random.binomial(size, random.beta(8 * chance, 8 * (1 - chance)))
    return both_intervals("cbind(dead, alive) ~ x", pd.DataFrame({"x": x, "dead": dead, "alive": size - dead}))[0]


def clustered(random, *, clusters, treated, size, unevenness=0.0, family="linear"):
    """A whole cluster is treated or not. The outcome is alike within it through a copula, whose margins are true."""
    sizes = np.maximum(size * random.lognormal(-(unevenness**2) / 2, unevenness, clusters), 2).round().astype(int)
    site = np.repeat(np.arange(clusters), sizes)
    x = (site < treated) * 1
    noise = np.sqrt(0.2) * random.normal(size=clusters)[site] + np.sqrt(0.8) * random.normal(size=len(site))
    frame = pd.DataFrame({"x": x, "site": site, "y": EFFECT * x + noise})
    if family == "linear":
        return both_intervals("y ~ x", frame, cluster="site")[0]
    if family == "cox":
        frame = frame.assign(time=-stats.norm.logcdf(noise) / np.exp(EFFECT * x), end=random.uniform(0, 3, len(x)))
        frame = frame.assign(died=(frame.time < frame.end) * 1, time=np.minimum(frame.time, frame.end))
        return both_intervals("Surv(time, died) ~ x", frame, cluster="site")[0]
    frame["y"] = (stats.norm.cdf(noise) < special.expit(EFFECT * x - 0.5)) * 1
    found, model = both_intervals("y ~ x", frame, cluster="site", exposure="x")
    return found | {"risk difference": covers(model["marginal"][0], 0.5 - special.expit(-0.5), "risk_difference_")}


def visits(random):
    """The study does not name the patient."""
    patient = np.repeat(np.arange(60), 4)
    x = patient % 2
    frame = pd.DataFrame({"patient": patient, "x": x})
    frame["y"] = EFFECT * x + 0.8 * random.normal(size=60)[patient] + random.normal(size=len(x))
    row = row_of(sr.analyze("y ~ x", frame, bootstrap=RESAMPLES).to_dict()["models"][0]["coefficients"], "x")
    return {"interval": covers(row, EFFECT), "bootstrap interval": covers(row, EFFECT, "bootstrap_")}


def panel(random, *, firms):
    """The errors and the predictor persist from year to year, and the study names no cluster."""
    x, noise = random.normal(size=(2, firms, 10)).cumsum(axis=2).reshape(2, -1)
    firm, year = np.divmod(np.arange(firms * 10), 10)
    frame = pd.DataFrame({"firm": firm, "year": year, "x": x, "y": EFFECT * x + noise})
    return both_intervals("y ~ x | firm + year", frame)[0]


def skewed_weights(random):
    x = random.normal(size=200)
    time, end = random.exponential(np.exp(-EFFECT * x)), random.uniform(0, 3, 200)
    frame = pd.DataFrame({"x": x, "time": np.minimum(time, end), "died": (time < end) * 1})
    frame["w"] = random.lognormal(0, 1, 200)
    return both_intervals("Surv(time, died) ~ x", frame, weights="w", weight_type="sampling")[0]


def width(random, *, clusters=None):
    """Two balanced arms of independent, normal rows with one variance."""
    rows = np.arange(50 if clusters is None else 10 * clusters)
    unit = rows if clusters is None else rows // 10
    frame = pd.DataFrame({"x": unit % 2, "site": unit, "y": random.normal(size=len(rows))})
    options = {} if clusters is None else {"cluster": "site"}
    default, textbook = (
        row_of(model_of("y ~ x", frame, covariance=kind, **options)["coefficients"], "x") for kind in ("auto", "model")
    )
    ratio = (default["upper"] - default["lower"]) / (textbook["upper"] - textbook["lower"])
    return {"interval": covers(default, 0.0), "width over the textbook's": ratio}


BOTH = {"interval": SAFE, "bootstrap interval": SAFE}
RISKS = BOTH | {"risk difference": SAFE}
NO_WIDER = {"width over the textbook's": (0.9, 1.1)}
TRIALS = [
    Trial(f"default-{name}", setting, run, rows)
    for name, setting, run, rows in [
        (
            "noisy-group",
            "20 of 200 rows with twice the spread",
            partial(noisy_group, rows=200, group=20, spread=2),
            BOTH | {"prediction": SAFE},
        ),
        (
            "noisy-few",
            "6 of 60 rows with three times the spread",
            partial(noisy_group, rows=60, group=6, spread=3),
            BOTH | {"prediction": SAFE},
        ),
        (
            "noisy-levels",
            "levels of 8, 15, 40 and 80 rows, the smaller noisier",
            partial(noisy_levels, sizes=[8, 15, 40, 80], spreads=[3, 2, 1, 1]),
            {"test of a term": SIZE_AT_MOST},
        ),
        ("overdispersed", "Poisson, 150 rows, theta 2", partial(overdispersed, rows=150, theta=2), BOTH),
        ("overdispersed-30", "Poisson, 30 rows, theta 2", partial(overdispersed, rows=30, theta=2), BOTH),
        ("count-table", "Poisson, 10 rows, theta 20", partial(overdispersed, rows=10, theta=20, level=4), BOTH),
        ("true-poisson", "150 rows", partial(overdispersed, rows=150, theta=1e9), BOTH),
        ("litters", "40 beta-binomial rows", partial(litters, rows=40), BOTH),
        ("litters-few", "12 beta-binomial rows", partial(litters, rows=12), BOTH),
        (
            "unequal-clusters",
            "linear, 12 of 24 treated, lognormal sizes",
            partial(clustered, clusters=24, treated=12, size=20, unevenness=1.0),
            BOTH,
        ),
        (
            "unequal-logit",
            "12 of 24 treated, lognormal sizes",
            partial(clustered, clusters=24, treated=12, size=30, unevenness=1.0, family="logit"),
            RISKS,
        ),
        (
            "unequal-cox",
            "12 of 24 treated, lognormal sizes",
            partial(clustered, clusters=24, treated=12, size=20, unevenness=1.0, family="cox"),
            BOTH,
        ),
        (
            "few-treated",
            "linear, 10 of 50 treated, lognormal sizes",
            partial(clustered, clusters=50, treated=10, size=15, unevenness=1.0),
            BOTH,
        ),
        ("visits", "60 patients, four rows each, no cluster named", visits, BOTH),
        ("panel", "20 absorbed firms, random walks, no cluster named", partial(panel, firms=20), BOTH),
        ("skewed-weights", "Cox, 200 rows, lognormal weights", skewed_weights, BOTH),
    ]
] + [
    Trial("default-width-rows", "two arms of 25 rows", width, {"interval": SAFE}, means=NO_WIDER),
    Trial(
        "default-width-clusters",
        "two arms of 15 clusters",
        partial(width, clusters=30),
        {"interval": SAFE},
        means=NO_WIDER,
    ),
]
