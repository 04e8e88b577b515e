"""Joint tests, contrasts, pairs and rates under the default options, with the model's assumptions met and broken."""

from functools import partial

import numpy as np
import pandas as pd
from scipy import special
from studies import model_of
from trial import AT_LEAST, SAFE, SIZE_AT_MOST, Trial, covers, rejects

RUNS = 300
SCALES = ("difference", "ratio")


def errors(random, spreads, skewed):
    return spreads * (random.exponential(size=len(spreads)) - 1 if skewed else random.normal(size=len(spreads)))


def joint(random, *, sizes, broken=False, counts=False, effect=0.0, missing=0.0):
    """Where `broken`, errors are skewed, and three times as wide in the first half of the levels."""
    firm = np.repeat(np.arange(len(sizes)), sizes)
    x = random.normal(size=len(firm))
    y = x + effect * (firm % 2) + errors(random, 1 + 2 * broken * (firm < len(sizes) / 2), broken)
    if counts:
        y = random.poisson(np.exp(1.5 + 0.3 * x) * random.gamma(4, 1 / 4, len(x)))
    frame = pd.DataFrame({"y": y, "x": np.where(random.random(len(x)) < missing, np.nan, x), "firm": firm})
    options = {"family": "poisson" if counts else "linear", "impute": 5 if missing else 0}
    [test] = model_of("y ~ x + C(firm)", frame, tests={"Firms": ["firm"]}, **options)["tests"]
    return dict.fromkeys(("joint test", "power"), rejects(test["p_value"]))


def pairs(random, *, sizes, broken):
    """Where `broken`, errors are skewed, and widest in the smallest group."""
    level = np.repeat(np.arange(4), sizes)
    x = random.normal(size=len(level))
    y = x + 0.5 * level + errors(random, np.take([3, 2, 1, 1] if broken else [1] * 4, level), broken)
    frame = pd.DataFrame({"y": y, "x": x, "arm": np.take(list("abcd"), level)})
    contrast = {"name": "Halves", "compare": {"arm": [["a", "b"], ["c", "d"]]}}
    model = model_of("y ~ arm + x", frame, pairwise=["arm"], contrasts=[contrast])
    gaps = [(pair, 0.5 * (ord(pair["level"]) - ord(pair["against"]))) for pair in model["pairs"]]
    return {
        "all pairs at once": all(covers(pair, gap, "simultaneous_") for pair, gap in gaps),
        "contrast": covers(model["contrasts"][0], 1.0),
    }


def compared(model, before, after):
    truths = {"difference": after - before, "ratio": after / before}
    return {row["name"]: covers(row, truths[row["name"]]) for row in model["contrasts"]}


def risks_at(random, *, sizes, risks):
    treated = np.repeat([0, 1], sizes)
    x = random.normal(size=len(treated))
    y = 1 * (random.random(len(x)) < special.expit(special.logit(risks)[treated] + 0.5 * x))
    contrasts = [{"name": scale, "scale": scale, "compare": {"treated": [0, 1]}, "at": {"x": 0}} for scale in SCALES]
    frame = pd.DataFrame({"y": y, "x": x, "treated": treated})
    return compared(model_of("y ~ treated + x", frame, contrasts=contrasts), *risks)


def cox_pairs(random):
    level = np.repeat([0, 1, 2], [30, 30, 240])
    x = random.normal(size=len(level))
    hazards = np.outer([0.3, 0.115, 0.03], np.exp(0.5 * x))
    times, ends = random.exponential(1 / hazards[level, np.arange(len(x))]), random.uniform(0.9, 1.3, len(x))
    frame = pd.DataFrame({"t": np.minimum(times, ends), "e": 1 * (times < ends), "x": x})
    frame["arm"] = np.take(list("abc"), level)
    model = model_of("Surv(t, e) ~ arm + x", frame, times=[1], exposure="arm", pairwise=["arm"])
    risks = -np.expm1(-hazards).mean(axis=1)
    return {
        "against the reference": covers(model["pairs"][1], risks[2] - risks[0]),
        "another pair": covers(model["pairs"][2], risks[2] - risks[1]),
    }


def rates(random, *, shape=1.0, frailty=0.0):
    """The truth is the expected events over the expected time, up to a time of 1."""
    site = np.repeat(np.arange(30), 10)

    def followed(scales):
        times = scales * random.weibull(shape, len(scales))
        return np.minimum(times, 1), 1 * (times < 1)

    time, event = followed(4 * np.exp(frailty * random.normal(size=30))[site])
    times, events = followed(4 * np.exp(frailty * random.normal(size=200_000)))
    frame = pd.DataFrame({"t": time, "e": event, "x": random.normal(size=len(site)), "site": site})
    [group] = model_of("Surv(t, e) ~ x", frame, **({"cluster": "site"} if frailty else {}))["survival"]
    return {"rate": covers(group, events.sum() / times.sum(), "rate_")}


def trial(name, setting, run, rows, band, **options):
    return Trial(f"planned-{name}", setting, partial(run, **options), dict.fromkeys(rows, band), RUNS)


size = partial(trial, run=joint, rows=["joint test"], band=SIZE_AT_MOST)
paired = partial(trial, run=pairs, rows=["all pairs at once", "contrast"], band=SAFE)
few = partial(trial, run=risks_at, rows=SCALES, band=AT_LEAST)
rate = partial(trial, run=rates, rows=["rate"], band=AT_LEAST)
TRIALS = [
    size("joint-small", "30 levels of 3 rows", sizes=[3] * 30),
    trial("joint-power", "the same, with half 2 SDs higher", joint, ["power"], (0.8, 1.0), sizes=[3] * 30, effect=2.0),
    size("joint-broken", "10 levels of 3 to 21 rows, skewed and uneven errors", sizes=range(3, 23, 2), broken=True),
    size("joint-large", "4 levels of 50 rows, skewed and uneven errors", sizes=[50] * 4, broken=True),
    size("joint-counts", "15 levels of 4 overdispersed counts", sizes=[4] * 15, counts=True),
    size("joint-imputed", "15 levels of 5 rows, 5 sets", sizes=[5] * 15, missing=0.15),
    paired("pairs", "4 groups of 15", sizes=15, broken=False),
    paired("pairs-broken", "groups of 15 to 60, skewed and uneven errors", sizes=[15, 25, 40, 60], broken=True),
    few("risks", "5% and 15% at a covariate's value, 60 a group", sizes=60, risks=(0.05, 0.15)),
    few("risks-unequal", "12% in 30 and 3% in 240", sizes=(30, 240), risks=(0.12, 0.03)),
    trial(
        "cox",
        "about 8, 4 and 8 events in 30, 30 and 240",
        cox_pairs,
        ["against the reference", "another pair"],
        AT_LEAST,
    ),
    rate("rate", "300 rows, a constant hazard"),
    rate("rate-falling", "300 rows, a falling hazard", shape=0.5),
    rate("rate-clusters", "30 clusters that differ in their hazards", frailty=0.7),
]
