"""The interval that the Summary quotes, and the test of over-identification, under strong confounding."""

from dataclasses import dataclass, fields, replace
from functools import cache, partial

import numpy as np
import pandas as pd
from trial import SAFE, SIZE_AT_MOST, Trial, rejects

from statreport.analysis.plan import Plan
from statreport.data.design import Design
from statreport.fitting.estimators import estimate
from statreport.questions.instruments.instrument_findings import overidentification
from statreport.study.user_input import make_study
from statreport.system.workers import Workers

ROWS, FIRMS, SLOPE, CONFOUNDING = 200, 25, 1.0, 0.95


@dataclass(frozen=True)
class Redrawn(Design):
    """A design with new values. Reading and questioning each table would take longer than all the rest."""

    columns_drawn: dict | None = None

    def values(self, name):
        return self.columns_drawn[name]


@cache
def _planned(formula, names, clustered):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(ROWS, len(names))), columns=list(names))
    frame["firm"] = np.arange(ROWS) % FIRMS
    options = {"formula": formula, "bootstrap": 0, "as_is": list(frame)} | ({"cluster": "firm"} if clustered else {})
    return Plan.of(frame, make_study(options), None, Workers(1, None, None)).planned[0].main.model


def study(random, *, f, count=1, uneven=False, clustered=False, second=False):
    """The first-stage F is about `f`. With `second`, a further instrumented term shares the instruments."""
    firm = np.arange(ROWS) % FIRMS

    def drawn(width):
        own = random.normal(size=(ROWS, width))
        return (own + random.normal(size=(FIRMS, width))[firm]) / np.sqrt(2) if clustered else own

    z, (hidden, noise, other) = drawn(count), drawn(3).T
    spread = np.sqrt((1 + z[:, 0] ** 2) / 2) if uneven else 1.0
    inflation = 2 if uneven else 1 + (ROWS / FIRMS - 1) / 4 if clustered else 1
    strength = np.sqrt((f - 1) * (count - second) / count * inflation / ROWS)
    columns = {f"z{place}": column for place, column in enumerate(z.T.copy())}
    formula = f"y ~ w | x{' + v' * second} ~ {' + '.join(columns)}"
    columns["w"] = random.normal(size=ROWS)
    columns["x"] = strength * z.sum(axis=1) + columns["w"] + hidden * spread
    columns["y"] = SLOPE * columns["x"] + (CONFOUNDING * hidden + np.sqrt(1 - CONFOUNDING**2) * noise) * spread
    columns["v"] = strength * (z[:, 0] - z[:, -1]) + (hidden + other) / np.sqrt(2)
    model = _planned(formula, tuple(columns), clustered)
    outcome = replace(model.design.outcomes[0], values=columns["y"])
    shared = {part.name: getattr(model.design, part.name) for part in fields(Design)}
    [fit] = estimate(replace(model, design=Redrawn(**shared | {"outcomes": [outcome]}, columns_drawn=columns)))
    row = np.eye(fit.width)[[fit.design.encoding.spans["x"][0]]]
    quoted = fit.contrasts(row).at(0, 0)
    pieces = [(quoted.lower, quoted.upper)]
    if quoted.lower is None:  # the Summary then gives the set in words
        pieces = fit.weak.inverted(fit.functionals(row)[0], quoted.estimate, quoted.std_error).pieces
    return {
        "quoted interval": any(low <= SLOPE <= high for low, high in pieces),
        "over-identification": rejects(overidentification(fit).p_value),
        "first-stage F": fit.reduced_form.conditional_f[0],
    }


def _trial(name, setting, f, tested=False, **design):
    rows = {"quoted interval": SAFE} | ({"over-identification": SIZE_AT_MOST} if tested else {})
    means = {"first-stage F": (round(0.6 * f, 1), 1.5 * f)}
    return Trial(f"instruments-{name}", setting, partial(study, f=f, **design), rows, means=means)


TRIALS = [
    _trial("5", "200 rows, errors correlated 0.95, F near 5", 5),
    _trial("12", "F near 12", 12),
    _trial("50", "F near 50", 50),
    _trial("105", "F near 105, where the method changes", 105),
    _trial("uneven", "F near 5, unequal variances", 5, uneven=True),
    _trial("clusters", "F near 5, 25 clusters", 5, clustered=True),
    _trial("three", "three instruments, F near 12", 12, True, count=3),
    _trial("three-clusters", "three instruments, F near 50, 25 clusters", 50, True, count=3, clustered=True),
    _trial("two-terms", "two instrumented terms, conditional F near 12", 11.5, count=3, second=True),
]
