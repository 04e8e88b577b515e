"""A study's options, in combinations that the documentation allows."""

import re

from sweep import columns, formulas
from sweep.families import SHRINKING, quoted


def fitting(dice, family):
    options = {}
    penalty = dice.pick(family.penalties) if family.penalties and dice.chance(0.25) else None
    if penalty:
        options["penalty"] = penalty
    if penalty in SHRINKING:
        if dice.chance(0.6):
            options["alpha"] = dice.pick([0.001, 0.05, 1, 30])
        if dice.chance(0.15):
            options["standardize"] = False
        if dice.chance(0.1):
            options["penalize_intercept"] = True
    if penalty == "elastic-net":
        options["l1_ratio"] = dice.pick([0.1, 0.5, 0.9])
    if penalty != "firth" and dice.chance(0.1):
        smooth = penalty in (None, "ridge")
        options["solver"] = dice.pick(["newton", "proximal", "gd"] if smooth else ["newton", "proximal"])
    return options


def uncertainty(dice, family, clustered, penalised):
    # Resamples are fitted in whole blocks of up to 1,000, however few are asked for, and penalised ones are slow.
    replicates = dice.weighted({0: 15 if penalised else 5, 40: 3, 100: 2})
    options = {"bootstrap": replicates, "folds": dice.pick([3, 3, 5])}
    if options["bootstrap"]:
        options["bootstrap_method"] = dice.pick(["percentile", "percentile", "bca", "basic"])
        if dice.chance(0.1):
            options["bootstrap_fraction"] = 0.7
    if dice.chance(0.15):
        options["covariance"] = dice.pick(["hc0", "hc1"] if clustered else ["hc0", "hc1", "hc3"])
    elif dice.chance(0.2):
        options["interval"] = dice.pick(family.intervals)
    if dice.chance(0.15):
        options["confidence"] = dice.pick([0.8, 0.9, 0.99])
    return options


def wording(dice, predictors, right):
    """What the study asks, and how it names things."""
    options = {}
    if dice.chance(0.55):
        options["exposure"] = dice.pick(predictors)
    if dice.chance(0.4):
        options["design"] = dice.pick(["cohort", "cross-sectional", "case-control", "trial"])
    bare = [name for name in predictors if quoted(name) in re.split(r" [-+*/] |:", right)]
    numbers = [name for name in bare if columns.is_measurement(predictors[name])]
    if numbers and dice.chance(0.3):
        name = dice.pick(numbers)
        options["per"] = {name: float(f"{predictors[name].std():.1g}")}
    categories = [name for name in predictors if columns.is_category(predictors[name])]
    if categories and dice.chance(0.3):
        name = dice.pick(categories)
        options["reference"] = {name: str(dice.pick(predictors[name].dropna()))}
    if dice.chance(0.3):
        endings = [" at entry", ", kg", " (%)", " [self-reported]", ", µg/m³"]
        options["labels"] = {name: name.capitalize() + dice.pick(endings) for name in dice.some(predictors, 2)}
    return options


def exclusion(dice, predictors):
    if not dice.chance(0.15):
        return {}
    column = predictors[dice.pick(predictors)]
    name = quoted(column.name)
    if columns.is_measurement(column):
        rule = f"{name} > {column.quantile(0.9):.6g}"
    elif columns.is_category(column) and column.nunique() > 2:
        rule = f'{name} == "{dice.pick(column.dropna())}"'
    else:
        rule = f"missing({name})"
    return {"exclude": {"Not eligible": rule}}


def further_models(dice, family, outcome, predictors):
    if not dice.chance(0.12):
        return {}
    fewer = predictors[dice.some(predictors, max(1, predictors.shape[1] - 1))]
    models = [{"name": "Other terms", "formula": outcome.formula(formulas.right_side(dice, fewer))}]
    if family.penalties and dice.chance(0.4):
        models.append({"name": "Penalised", "penalty": dice.pick(family.penalties), "solver": "auto", "alpha": 0.1})
    return {"models": models}
