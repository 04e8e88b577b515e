"""Performance intervals, against the fitted model's own value on new data from the same source."""

from functools import partial

import numpy as np
import pandas as pd
from scipy import optimize, special, stats
from studies import RESAMPLES, model_of, outcome
from trial import AT_LEAST, Trial, covers

import statreport as sr

NEW_ROWS = 8000
METRICS = {
    "linear": ("r2", "rmse"),
    "logit": ("auc", "r2_mcfadden", "r2_nagelkerke", "r2_tjur", "brier", "calibration_slope"),
    "multinomial": ("auc", "r2_mcfadden", "r2_nagelkerke", "brier", "calibration_slope"),
}


def simulate(random, family, rows, *, names, signal, cluster_size, coarse):
    cluster = np.arange(rows) // cluster_size
    x, eta = random.normal(size=(rows, len(names))), np.zeros(rows)
    if coarse:
        x = np.sign(x)
    if cluster_size > 1:
        x += 0.5 * random.normal(size=(cluster[-1] + 1, len(names)))[cluster]
        eta += 0.5 * random.normal(size=cluster[-1] + 1)[cluster]
    y = outcome(random, family, eta + signal * (x[:, 0] - x[:, 1] / 2))
    return pd.DataFrame(x, columns=names).assign(y=y, site=cluster)


def true_values(family, eta, y):
    """Each metric from its definition. `eta` is (rows, equations)."""
    if family == "linear":
        error = np.mean((y - eta[:, 0]) ** 2)
        return {"r2": 1 - error / y.var(), "rmse": np.sqrt(error)}
    eta = np.vstack([np.zeros(len(y)), eta.T])
    seen = np.unique(y)[:, None] == y
    risks, shares = special.softmax(eta, axis=0), seen.mean(axis=1)
    fitted, null = -np.log(risks[seen]).mean(), -shares @ np.log(shares)
    scored = [1] if family == "logit" else range(len(seen))

    def area(k):
        events = seen[k].sum()
        return (stats.rankdata(risks[k])[seen[k]].mean() - (events + 1) / 2) / (len(y) - events)

    def recalibration_scores(values):
        errors = special.softmax(values[0] * eta + np.append(0, values[1:])[:, None], axis=0) - seen
        return np.append((errors * eta).sum(axis=0).mean(), errors[1:].mean(axis=1))

    return {
        "auc": np.mean([area(k) for k in scored]),
        "r2_mcfadden": 1 - fitted / null,
        "r2_nagelkerke": np.expm1(2 * (fitted - null)) / np.expm1(-2 * null),
        "r2_tjur": risks[1, seen[1]].mean() - risks[1, seen[0]].mean(),
        "brier": sum(np.mean((risks[k] - seen[k]) ** 2) for k in scored),
        "calibration_slope": optimize.root(recalibration_scores, np.zeros(len(seen))).x[0],
    }


def performance(random, *, family, rows, signal, predictors=6, cluster_size=1, counted=False, **options):
    names = [f"x{number}" for number in range(predictors)]
    source = partial(simulate, random, family, names=names, signal=signal, cluster_size=cluster_size, coarse=counted)
    frame, new = source(rows), source(NEW_ROWS)
    if cluster_size > 1:
        options["cluster"] = "site"
    if counted:
        frame = frame.groupby([*names, "y"]).size().reset_index(name="count")
        options |= {"weights": "count", "weight_type": "frequency"}
    if family == "multinomial":
        options["baseline"] = "a"
    model = model_of(f"y ~ {' + '.join(names)}", frame, family=family, bootstrap=RESAMPLES, **options)
    beta = np.reshape([row["estimate"] for row in model["coefficients"]], (-1, len(names) + 1))
    truth = true_values(family, beta[:, 0] + new[names].to_numpy() @ beta[:, 1:].T, new["y"].to_numpy())
    return {name: covers(model["metrics"][name], truth[name], "corrected_") for name in METRICS[family]}


def discrimination(random, *, timed, rows):
    """The main model, one without a real predictor, and one with a useless one, against their fits on new data."""

    def drawn(rows):
        frame = pd.DataFrame(random.normal(size=(rows, 3)), columns=["x", "z", "noise"])
        eta = (frame["x"] + 0.6 * frame["z"] - 0.8).to_numpy()
        if not timed:
            return frame.assign(y=outcome(random, "logit", eta))
        event, censoring = random.exponential(np.exp(-eta)), random.exponential(3, rows)
        return frame.assign(t=np.minimum(event, censoring), y=(event < censoring).astype(int))

    frame, new = drawn(rows), drawn(400_000 if timed else 40_000)
    left = "Surv(t, y)" if timed else "y"
    terms = {"main": ["x", "z"], "smaller": ["x"], "larger": ["x", "z", "noise"]}
    formulas = {name: f"{left} ~ {' + '.join(columns)}" for name, columns in terms.items()}
    truths = {}
    for name, columns in terms.items():
        slopes = sr.fit(formulas[name], frame, interval="wald").coefficients["estimate"].to_numpy()[-len(columns) :]
        score, events = new[columns].to_numpy() @ slopes, new["y"].to_numpy() == 1
        if timed:  # each row with its neighbour, which is a random pair
            times = new["t"].to_numpy()
            pairs = [(events & (times < np.roll(times, step)), score > np.roll(score, step)) for step in (1, -1)]
            truths[name] = np.concatenate([ordered[usable] for usable, ordered in pairs]).mean()
        else:
            truths[name] = (stats.rankdata(score)[events].mean() - (events.sum() + 1) / 2) / (~events).sum()
    ranked = {row["name"]: row for row in sr.compare(formulas, frame, as_is=list(frame)).to_dict("records")}
    return {
        "concordance": covers(ranked["main"], truths["main"], "concordance_"),
        "difference, real predictor": covers(ranked["smaller"], truths["smaller"] - truths["main"], "gain_"),
        "difference, useless predictor": covers(ranked["larger"], truths["larger"] - truths["main"], "gain_"),
    }


def _trial(name, setting, runs=200, **arguments):
    rows = dict.fromkeys(METRICS[arguments["family"]], AT_LEAST)
    return Trial(f"performance-{name}", setting, partial(performance, **arguments), rows, runs)


TUNED = {"alpha": "cv", "folds": 5, "runs": 100}
GAINS = dict.fromkeys(("concordance", "difference, real predictor", "difference, useless predictor"), AT_LEAST)
TRIALS = [
    Trial("discrimination-logit", "300 rows", partial(discrimination, timed=False, rows=300), GAINS, 100),
    Trial("discrimination-cox", "200 rows", partial(discrimination, timed=True, rows=200), GAINS, 100),
    _trial("linear-noise", "80 rows", family="linear", rows=80, signal=0),
    _trial("linear", "80 rows", family="linear", rows=80, signal=1),
    _trial("linear-wide", "60 rows, 20 predictors", family="linear", rows=60, signal=1, predictors=20),
    _trial("linear-clusters", "12 clusters of 15", family="linear", rows=180, signal=0.7, cluster_size=15),
    _trial("logit-noise", "120 rows", family="logit", rows=120, signal=0),
    _trial("logit-wide-noise", "120 rows, 15 predictors", family="logit", rows=120, signal=0, predictors=15),
    _trial("logit", "120 rows", family="logit", rows=120, signal=1.2),
    _trial("logit-counts", "600 cases as frequency weights", family="logit", rows=600, signal=0.8, counted=True),
    _trial("multinomial", "200 rows", family="multinomial", rows=200, signal=1),
    _trial("lasso-noise", "80 rows, outer folds", family="linear", rows=80, signal=0, penalty="lasso", **TUNED),
    _trial("ridge-logit", "120 rows, outer folds", family="logit", rows=120, signal=1, penalty="ridge", **TUNED),
    _trial("ridge-logit-noise", "120 rows, outer folds", family="logit", rows=120, signal=0, penalty="ridge", **TUNED),
]
