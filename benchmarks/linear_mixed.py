"""Linear mixed models against R's lme4 and lmerTest: time, memory, and the likelihood that each reaches."""

import tracemalloc
from time import process_time

import numpy as np
import pandas as pd
from common import Ratio, agree, fastest
from r_peer import has_r, timed_in_r

import statreport as sr

SLOPES = "y ~ time + arm + x + (time | id)"
HARD = [
    "y ~ time + arm + (1 | id)",
    "y ~ time + arm + (time | id)",
    "y ~ time + arm + (time || id)",
    "y ~ time + x + (time + x | id)",
    "y ~ time + arm + (1 | id) + (time | site)",
    "y ~ time + arm + (time | id) + (1 | item)",
]


def visits(groups):
    random = np.random.default_rng(4)
    person, time = np.divmod(np.arange(5 * groups), 5)
    time = time + random.uniform(-0.4, 0.4, len(time))
    level, slope = (random.normal(size=(groups, 2)) @ [[1, 0.1], [0, 0.3]])[person].T
    x, noise = random.normal(size=(2, len(time)))
    y = level + (0.5 + slope) * time + 0.3 * (person % 2) + x + noise
    return pd.DataFrame({"id": person, "time": time, "arm": person % 2, "x": x, "y": y})


def of_lme4(name, columns):
    """One of its data sets, as numbers."""
    answer = f"data.matrix({name}[c({', '.join(map(repr, columns))})])"
    numbers = timed_in_r("lme4", "0", pd.DataFrame({"none": [0]}), answer)[1]
    return pd.DataFrame(numbers.reshape(len(columns), -1).T, columns=columns)


def _beside(work, package, formula, frame, target, repeats):
    ours, table = fastest(lambda: sr.fit(formula, frame, workers=1).coefficients, repeats + 1, process_time)
    call = f"coef(summary(lmer({formula}, data)))"
    theirs, answer = timed_in_r(package, call, frame, "fit[, 1:2]", repeats=repeats)
    estimates, errors = answer.reshape(2, -1)
    agree(work, np.r_[table["estimate"] - estimates, table["std_error"] - errors] / np.tile(errors, 2), 2e-3)
    return Ratio(work, f"R's `{package}`", ours, theirs, target)


def _bootstrap(replicates=2000, in_r=200):
    formula, frame = "Reaction ~ Days + (Days | Subject)", of_lme4("sleepstudy", ["Reaction", "Days", "Subject"])
    model = sr.fit(formula, frame, workers=1, bootstrap=replicates)
    ours, found = fastest(lambda: sr.fit(formula, frame, workers=1, bootstrap=replicates).bootstrap(), 3, process_time)
    call, setup = f"bootMer(model, fixef, {in_r}, seed = 1)", f"model <- lmer({formula}, data)"
    theirs, spread = timed_in_r("lme4", call, frame, "apply(fit$t, 2, sd)", setup, 1)
    agree("the spread of the draws", (found.draws.std(axis=0) - spread) / model.coefficients["std_error"], 0.2)
    against = f"R's `bootMer`, scaled from {in_r}"
    return Ratio(f"bootstrap: sleepstudy ({replicates:,})", against, ours, theirs * replicates / in_r, ">= 20")


def _peak_memory(frame):
    tracemalloc.start()
    sr.fit(SLOPES, frame, workers=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def run():
    if has_r("lmerTest"):
        work = "random slopes with Satterthwaite's tests, 100,000 rows in 20,000 groups"
        yield _beside(work, "lmerTest", SLOPES, visits(20_000), ">= 5", 2)
        ratings = of_lme4("InstEval", ["y", "service", "s", "d", "dept"])
        formula = "y ~ service + (1 | s) + (1 | d) + (1 | dept)"
        yield _beside("crossed effects, InstEval; only ours has tests", "lme4", formula, ratings, ">= 1", 1)
        yield _bootstrap()
    small, large = (_peak_memory(visits(groups)) for groups in (20_000, 80_000))
    yield Ratio("peak memory of random slopes, 400,000 rows", "100,000 rows", large, small, "<= 4.4", "MB")


def hard_rows(seed):
    """Few groups of unequal size, some of one row; variances from none to huge; correlations of ±1; times far off."""
    random = np.random.default_rng([7, seed])
    groups = random.choice([10, 12, 20, 40])
    sizes = np.where(random.random(groups) < 0.2, 1, random.integers(3, 9, groups))
    sizes[:5] = 8
    person = np.repeat(np.arange(groups), sizes)
    time, x, noise = random.normal(size=(3, len(person)))
    item = random.permutation(len(person)) % 6

    def effects(codes, columns):
        root = random.normal(size=(len(columns), random.integers(1, len(columns) + 1)))
        root *= random.choice([0, 0.05, 0.3, 1, 3, 30], (len(columns), 1))
        return ((root @ random.normal(size=(root.shape[1], codes.max() + 1)))[:, codes] * columns).sum(axis=0)

    columns, formula = np.array([np.ones(len(time)), time, x]), HARD[seed % len(HARD)]
    y = time + noise + effects(person, columns[: random.integers(1, 4)])
    y += ("site" in formula) * effects(person % 5, columns[:2]) + ("item" in formula) * effects(item, columns[:1])
    time = (time + random.choice([0, 0, 3, 200])) * random.choice([1e-3, 1, 1, 365])
    return pd.DataFrame(
        {"y": y, "time": time, "x": x, "arm": person % 2, "id": person, "site": person % 5, "item": item}
    )


def optima(count=360):
    """Our restricted log-likelihood less lme4's, on the same random hard data."""
    if not has_r("lme4"):
        return
    frames = [hard_rows(seed).assign(seed=seed) for seed in range(count)]
    ours = []
    for seed, frame in enumerate(frames):
        result = sr.analyze(HARD[seed % len(HARD)], frame.drop(columns="seed"), bootstrap=0, as_is=list(frame)[:-1])
        model = result.to_dict()["models"][0]
        agree(f"the cross-check of hard fit {seed}", model["crosscheck"]["status"] != "agreed", 0)
        ours.append(model["metrics"]["log_likelihood"]["estimate"])
    setup = f"""formulas <- c({", ".join(map(repr, HARD))})
    control <- lmerControl(check.nobs.vs.nRE = "ignore", calc.derivs = FALSE)
    formula_of <- function(rows) formulas[rows$seed[1] %% length(formulas) + 1]
    one <- function(rows) logLik(suppressMessages(lmer(formula_of(rows), rows, control = control)))
    """
    call = "sapply(split(data, data$seed), one)"
    gains = ours - timed_in_r("lme4", call, pd.concat(frames), "fit", setup, 1)[1]
    agree(f"hard fit {gains.argmin()}", np.minimum(gains, 0), 1e-4)
    better = f"ours is higher by over 1e-4 in {(gains > 1e-4).sum()}, and lower by at most {max(-gains.min(), 0):.0e}"
    yield f"| the likelihood of {count} random hard mixed models | R's `lme4`: {better} | | | | never 1e-4 lower |"
