"""Giving a study an exposure with two groups, and a propensity score for it."""

import numpy as np

from sweep import columns, formulas
from sweep.families import quoted


def allows_score(formula, options):
    unsuited = "|" in formula or "cbind(" in formula or options.get("family") == "conditional-logit"
    return not unsuited and not {"penalty", "correlation", "visit"} & options.keys()


def with_score(dice, frame, predictors, outcome, formula, options):
    """The exposure follows one of the numbers, weakly or so strongly that the groups hardly overlap."""
    numbers = [name for name in predictors if columns.is_measurement(predictors[name])]
    ranks = predictors[dice.pick(numbers)].rank(pct=True).fillna(0.5).to_numpy() if numbers else 0.5
    logits = dice.pick([0, 2, 2, 8]) * (ranks - 0.5) + dice.pick([-1.5, 0, 0, 1])
    groups = dice.pick([[0, 1], [1, 2], ["usual care", "surgery"]])
    frame = frame.assign(therapy=np.array(groups)[(logits > dice.logistic(size=len(frame))).astype(int)])
    further = quoted(dice.pick(predictors))
    right = dice.weighted({"therapy": 5, f"therapy + {further}": 2, f"therapy * {further}": 1})
    terms = formulas.right_side(dice, predictors) if dice.chance(0.5) else ""
    if not terms or " - " in terms or terms.startswith((".", "0", "1")):
        terms = " + ".join(map(quoted, dice.some(predictors, 4)))
    unsuited = ["design", "per", "reference", "models", "covariance", "interval"]
    unsuited += ["weights", "weight_type"] if options.get("weight_type") == "frequency" else []
    options = {name: value for name, value in options.items() if name not in unsuited}
    options |= {"exposure": "therapy", "propensity": terms}
    if not {"weights", "strata"} & options.keys() and dice.chance(0.35):
        options["matching"] = 1
        if "cluster" in options:  # pairs that cut across clusters have no bootstrap
            options["bootstrap"] = 0
    elif dice.chance(0.7):
        options["estimand"] = dice.pick(["ate", "att", "overlap"])
    if dice.chance(0.2):
        options["covariance"] = "model"
    if dice.chance(0.2):
        options["models"] = [{"name": "Adjusted", "formula": f"{formula} + therapy", "propensity": "none"}]
    return frame, outcome.formula(right), options
