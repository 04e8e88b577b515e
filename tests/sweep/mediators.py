"""Giving a study a mediator, which follows its exposure."""

import numpy as np

from sweep.families import quoted

FAMILIES = ("linear", "logit", "probit", "poisson", "negative-binomial")


def allows_mediator(family, formula, options):
    unsuited = "|" in formula or "cbind(" in formula or options.get("design") == "case-control"
    return (
        family in FAMILIES and not unsuited and not {"penalty", "correlation", "visit", "propensity"} & options.keys()
    )


def with_mediator(dice, frame, predictors, outcome, options):
    """A number or an answer, sometimes crossed with the exposure or with a moderator."""
    exposure, *others = dice.some(predictors, 3)
    column = frame[exposure]
    ranks = column.astype(float if column.dtype.kind in "if" else str).rank(pct=True).fillna(0.5).to_numpy()
    latent = dice.pick([0, 2, 4]) * (ranks - 0.5) + dice.logistic(size=len(frame))
    frame = frame.assign(uptake=dice.pick([latent.round(2), np.where(latent > 0, "yes", "no"), (latent > 1) * 1]))
    terms = [quoted(exposure), "uptake", *map(quoted, others)]
    crossings = [(0, 1), *([(0, 2), (1, 2)] if others else [])]
    terms += [f"{terms[first]}:{terms[second]}" for first, second in crossings if dice.chance(0.25)]
    options = {name: value for name, value in options.items() if name not in ("per", "reference", "models")}
    if dice.chance(0.2):
        options["models"] = [{"name": "Without the mediator", "formula": outcome.formula(quoted(exposure))}]
    return frame, outcome.formula(" + ".join(terms)), options | {"exposure": exposure, "mediator": "uptake"}
