"""Studies whose answers are known by construction, for the test of words of direction and strength."""

from functools import cache, partial

import numpy as np
import pandas as pd
from scipy.special import expit

import statreport as sr

ROWS = 400
RANDOM = np.random.default_rng(8)
X = np.repeat(np.linspace(0, 10, ROWS // 8), 8)
GROUP = np.tile(["a", "a", "b", "b"], ROWS // 4)
SITE = np.tile([0, 0, 0, 0, 1, 1, 1, 1], ROWS // 8)
B = (GROUP == "b") * 1.0
NOISE = np.repeat(RANDOM.uniform(0.5, 1.5, ROWS // 2), 2) * np.tile([1, -1], ROWS // 2)
"""It cancels in each pair of like rows, so a linear model recovers its coefficients exactly."""


def analyse(formula, data, **options):
    return sr.analyze(formula, data, **{"bootstrap": 0} | options)


def linear(formula, signal, exposure="x", **options):
    data = pd.DataFrame({"x": X, "group": GROUP, "site": SITE, "half": X > 5, "y": signal + NOISE})
    return analyse(formula, data, exposure=exposure, **options)


def contrasted(signal):
    return linear("y ~ group + x", signal, contrasts=[{"name": "Asked", "compare": {"group": ["a", "b"]}}])


def curve(signal, knots=5):
    return linear(f"y ~ rcs(x, {knots})", signal)


def counts(cells, formula="ill ~ arm", **options):
    """`cells` are the arm, any other columns, the events and the rows."""
    rows = [(*cell, place < events) for *cell, events, size in cells for place in range(size)]
    columns = ["arm", "site"][: len(rows[0]) - 1]
    data = pd.DataFrame(rows, columns=[*columns, "ill"]).astype({"ill": int})
    return analyse(formula, data, exposure="arm", **options)


def two_arms(events, **options):
    """Against 40 events in 200."""
    return counts([("control", 40, 200), ("drug", events, 200)], **options)


def confounded(effect):
    """By itself, group b is higher, since it is mostly at site 1."""
    site = np.repeat(np.where(np.arange(ROWS // 2) % 10 == 0, 1 - B[::2], B[::2]), 2)
    site[2::20], site[3::20] = 0, 0
    data = pd.DataFrame({"group": GROUP, "site": site, "y": 5 * site + effect * B + NOISE})
    return analyse("y ~ group + site", data, exposure="group")


def shifted(by, *others):
    """The second site's difference is 2 + `by`, and the first's is 2."""
    entry = {"name": "First", "exclude": "site == 1"}
    return linear("y ~ group", (2 + by * SITE) * B, "group", sensitivity=[entry, *others])


def thinned():
    return linear("y ~ group", 0.3 * B, "group", sensitivity=[{"name": "Few", "exclude": "x > 1.5"}])


def sharpened():
    return linear("y ~ group", 0.3 * B + X, "group", sensitivity=[{"name": "Adjusted", "formula": "y ~ group + x"}])


def subgroups(difference, names=("site",)):
    return linear("y ~ group", difference * B * SITE, "group", subgroups=list(names))


def event_study(lead, reference=2002, years=5):
    year = np.tile(np.repeat(np.arange(2000, 2000 + years), 2), ROWS // (2 * years))
    firm = np.arange(ROWS) // (2 * years)
    treated = firm % 2
    shocks = np.random.default_rng(4).normal(size=(ROWS // (4 * years), 1, 2 * years)) * np.array([[1], [0.8]])
    y = treated * (np.select([year > 2002, year == 2001], [year - 2000, lead])) + shocks.ravel()
    data = pd.DataFrame({"firm": firm, "year": year, "treated": treated, "y": y})
    options = {"exposure": "treated", "reference": {"year": reference}, "covariance": "model"}
    return analyse("y ~ treated * C(year) | firm + year", data, **options)


def survival(log_ratio, shape=1.0, competing=False):
    """Group b's times are Weibull's, with this shape."""
    share = (np.arange(ROWS) // 4 * 2 + np.arange(ROWS) % 2 + 0.5) / (ROWS // 2)
    time = (-np.log(share) / np.exp(log_ratio * B)) ** np.where(B > 0, 1 / shape, 1)
    data = pd.DataFrame({"group": GROUP, "time": np.minimum(time, 2), "died": (time < 2) * 1})
    if competing:
        data["died"] *= 1 + (np.arange(ROWS) // 4 % 3 == 0)
        return analyse("Surv(time, died == 1) ~ group", data, exposure="group", competing="died == 2")
    return analyse("Surv(time, died) ~ group", data, exposure="group")


def validated(shift, slope, **options):
    """The new rows' log odds are `shift` + `slope` times the old ones'."""
    random = np.random.default_rng(3)
    x = random.normal(size=(2, 3000))
    old, new = (
        pd.DataFrame({"x": values, "ill": (random.uniform(size=3000) < expit(eta)) * 1})
        for values, eta in zip(x, (x[0], shift + slope * x[1]), strict=True)
    )
    return analyse("ill ~ x", old, validation=new, **options)


def validated_amount():
    old = pd.DataFrame({"x": X, "y": X + NOISE})
    return analyse("y ~ x", old, validation=old.assign(y=-old["y"]))


def classes(of_b):
    """Group a has 100 of each."""
    sizes = {("a", name): 100 for name in "pqr"} | {("b", name): n for name, n in zip("pqr", of_b, strict=True)}
    data = pd.DataFrame([cell for cell, n in sizes.items() for _ in range(n)], columns=["group", "mode"])
    return analyse("mode ~ group", data, exposure="group", baseline="p")


def ordered():
    grade = np.digitize(X / 5 + np.random.default_rng(1).logistic(size=ROWS), [0, 1, 2])
    return analyse("grade ~ x", pd.DataFrame({"x": X, "grade": grade}), family="ordinal")


def overdispersed():
    visits = np.random.default_rng(1).negative_binomial(2, 2 / (2 + np.exp(X / 5)))
    return analyse("visits ~ x", pd.DataFrame({"x": X, "visits": visits}), family="negative-binomial")


def ranked(**options):
    data = pd.DataFrame({"x": X, "b": B, "site": SITE, "y": 0.02 * X - 3 * B + SITE + NOISE})
    return analyse("y ~ x + b + site", data, **options)


def several(effect=0.5, **options):
    chance = np.random.default_rng(2).uniform(size=ROWS // 4).repeat(4)
    data = pd.DataFrame({"b": B, "cough": (chance < 0.2 + effect * B) * 1, "rash": (chance < 0.5) * 1})
    return analyse("cough + rash ~ b", data, **options)


STUDIES = {
    "higher mean": partial(linear, "y ~ group", 2 * B, "group"),
    "lower mean": partial(linear, "y ~ group", -2 * B, "group"),
    "equal means": partial(linear, "y ~ group", 0 * B, "group"),
    "logged, up": partial(linear, "log(y) ~ group", 20 + 4 * B, "group"),
    "logged, down": partial(linear, "log(y) ~ group", 20 - 4 * B, "group"),
    "logged, unclear": partial(linear, "log(y) ~ group", 4 + 0.1 * B, "group"),
    "more events": partial(two_arms, 80),
    "fewer events": partial(two_arms, 15),
    "like events": partial(two_arms, 44, family="poisson", covariance="hc0"),
    "trial, more": partial(two_arms, 80, design="trial"),
    "trial, fewer": partial(two_arms, 15, design="trial"),
    "trial, unclear": partial(two_arms, 36, design="trial"),
    "rising": partial(curve, np.sqrt(1 + X) * 3),
    "falling": partial(curve, -np.sqrt(1 + X) * 3),
    "U": partial(linear, "y ~ x + I(x**2)", (X - 4) ** 2),
    "hill": partial(linear, "y ~ x + I(x**2)", -((X - 4) ** 2)),
    "N": partial(linear, "y ~ poly(x, 3)", X**3 / 3 - 5 * X**2 + 21 * X),
    "W": partial(linear, "y ~ poly(x, 4)", ((X - 2) * (X - 8)) ** 2 / 10),
    "waves": partial(linear, "y ~ poly(x, 9)", 5 * np.cos(X * np.pi / 2)),
    "flat, then up": partial(linear, "y ~ x + I(x**2)", (X - 1.6) ** 2 / 60),
    "down, then flat": partial(linear, "y ~ x + I(x**2)", (X - 8.4) ** 2 / 60),
    "straight": partial(curve, X, 3),
    "rising bands": partial(linear, "y ~ quantiles(x, 4)", X),
    "falling bands": partial(linear, "y ~ quantiles(x, 4)", -X),
    "level bands": partial(linear, "y ~ quantiles(x, 4)", 0 * X),
    "steeper": partial(linear, "y ~ x * group", X + X * B),
    "parallel": partial(linear, "y ~ x * group", X + B),
    "difference in differences": partial(linear, "y ~ group * site", B + 2 * B * SITE, "group"),
    "reversed": partial(confounded, -1.5),
    "explained": partial(confounded, 0),
    "agrees": partial(shifted, 0.1),
    "below": partial(shifted, 2),
    "above": partial(shifted, -2),
    "some agree": partial(shifted, 2, {"name": "Same", "exclude": "x > 9"}),
    "fewer rows": thinned,
    "narrower": sharpened,
    "subgroups differ": partial(subgroups, 2),
    "subgroups alike": partial(subgroups, 0),
    "subgroups, weak": partial(subgroups, 0.45, ("site", "half")),
    "subgroups, strong": partial(subgroups, 2, ("site", "half")),
    "excess risk": partial(
        counts,
        [("a", 0, 20, 200), ("b", 0, 40, 200), ("a", 1, 30, 200), ("b", 1, 90, 200)],
        subgroups=["site"],
        tables=[{"name": "additive", "show": "reri"}],
    ),
    "event study": partial(event_study, 0),
    "event study, lead": partial(event_study, 3),
    "event study, one lead": partial(event_study, 0, 2001),
    "event study, long": partial(event_study, 0, 2001, 10),
    "higher hazard": partial(survival, 0.7),
    "lower hazard": partial(survival, -0.7),
    "equal hazards": partial(survival, 0),
    "crossing hazards": partial(survival, 0, 3),
    "too low": partial(validated, 1, 1),
    "too high": partial(validated, -4.5, 1),
    "too extreme": partial(validated, 0, 0.4),
    "too timid": partial(validated, 0, 2.5, thresholds=[0.3]),
    "backwards": partial(validated, 0, -1, thresholds=[0.3]),
    "backwards amount": validated_amount,
    "ratio up, share down": partial(classes, (10, 40, 250)),
    "ratio down, share up": partial(classes, (170, 125, 5)),
    "ordered": ordered,
    "overdispersed": overdispersed,
    "ranked": partial(ranked, bootstrap=20),
    "tuned": partial(ranked, penalty="lasso"),
    "compared": partial(ranked, name="Full", models=[{"name": "Poor", "formula": "y ~ x"}]),
    "outcomes": partial(several, exposure="b"),
    "no outcomes": partial(several, 0, exposure="b"),
    "outcomes predicted": several,
    "both logged": lambda: analyse("log(y) ~ log(x)", pd.DataFrame({"x": X + 5, "y": (X + 5) ** 2 + NOISE})),
    "sparse": partial(two_arms, 3),
    "trial, unclear rise": partial(two_arms, 44, design="trial"),
    "uncertain events": partial(counts, [("a", 6, 40), ("b", 9, 40)]),
    "tenfold": lambda: analyse("y ~ log10(x)", pd.DataFrame({"x": X + 1, "y": X + NOISE})),
    "flat middle": partial(linear, "y ~ poly(x, 3)", ((X - 5) ** 3 - 6 * (X - 5)) / 110),
    "many disagree": partial(
        shifted, 2, *({"name": f"No {k}", "exclude": f"site == 1 or x > {k}"} for k in range(5, 9))
    ),
    "curve disagrees": partial(
        linear, "y ~ rcs(x, 3)", X * SITE, sensitivity=[{"name": "First", "exclude": "site == 1"}]
    ),
    "noise": lambda: analyse("y ~ x + b", pd.DataFrame({"x": X, "b": B, "y": NOISE}), penalty="ridge", alpha=[1, 9]),
    "few non-events": partial(validated, 4.5, 1),
    "falling chance": lambda: analyse("ill ~ x", pd.DataFrame({"x": X, "ill": (3 * NOISE > X - 5) * 1})),
    "lower incidence": partial(survival, -1.5, competing=True),
    "equal incidence": partial(survival, 0, competing=True),
    "contrast, up": partial(contrasted, 2 * B),
    "contrast, down": partial(contrasted, -2 * B),
    "contrast, unclear": partial(contrasted, 0 * B),
    "pairs": lambda: analyse(
        "y ~ g", pd.DataFrame({"g": np.where(SITE, "c", GROUP), "y": 2 * B * (1 - SITE) + NOISE}), pairwise="g"
    ),
    "long lives": partial(survival, -2),
    "gaps": lambda: analyse(
        "y ~ x", pd.DataFrame({"x": X, "y": np.where(X > 9, np.nan, NOISE)}), exclude={"Low dose": "x < 1"}
    ),
}


@cache
def result(name):
    return STUDIES[name]()
