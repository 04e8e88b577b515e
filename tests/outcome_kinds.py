"""One table with an outcome of each kind, so that a new family joins the shared suites by being registered."""

import numpy as np
import pandas as pd
import pytest

from statreport.families.choice import FAMILIES

OUTCOME_OF = {
    "quantity": "score",
    "binary": "ill",
    "classes": "mode",
    "count": "visits",
    "ordered": "grade",
    "survival": "Surv(months, died)",
    "subdistribution": "Surv(months, ending == 1)",
    "matched": "ill",
}
FURTHER_TERMS = {"matched": " + strata(set)"}
TERMS = "x + age + group"

each_family = pytest.mark.parametrize("family", FAMILIES)


def formula_of(family, terms=TERMS):
    kind = FAMILIES[family].measure.kind
    return f"{OUTCOME_OF[kind]} ~ {terms}{FURTHER_TERMS.get(kind, '')}"


def table(rows=240, seed=0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "x": random.normal(size=rows),
            "age": random.uniform(20, 80, rows).round(),
            "group": random.choice(["a", "b", "c"], rows),
            "copies": random.integers(1, 4, rows),
            "weight": random.uniform(0.5, 3, rows)[np.arange(rows) // 4],
            "set": np.arange(rows) // 4,
            "site": np.arange(rows) // 8,
        }
    )
    signal = 0.6 * frame["x"] + 0.02 * (frame["age"] - 50) + 0.5 * (frame["group"] == "b")
    utilities = np.outer([0, 1, -0.6], signal) + random.gumbel(size=(3, rows))
    return frame.assign(
        score=10 + signal + random.normal(size=rows),
        ill=(signal > random.logistic(size=rows)).astype(int),
        mode=np.array(["bus", "car", "foot"])[utilities.argmax(axis=0)],
        visits=random.poisson(2 * np.exp(signal / 2) * random.gamma(3, 1 / 3, rows)),
        grade=np.digitize(utilities[1] - utilities[0], [-1, 0.3, 1.5]),
        months=np.ceil(12 * np.exp(-utilities[1])),
        died=(utilities[0] < 1.2).astype(int),
        ending=(utilities[0] < 1.2) * (1 + (utilities[2] > 1)),
    )
