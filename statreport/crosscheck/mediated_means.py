"""The mean outcome with the exposure at one value, and the mediator as it would be at another."""

from collections.abc import Callable

import numpy as np
from statsmodels.genmod.families import links

from statreport.crosscheck.claim import Array

LINKS = {"linear": links.Identity, "logit": links.Logit, "probit": links.Probit}
"""Any other family is of counts."""


def mediated_mean(
    family: str,
    predictor: Callable[[Array], Array],
    expected: Array,
    residuals: Array | None,
    weights: Array,
    offset: Array | None,
) -> float:
    """Σ w E f(η(M) + offset) / Σ w e^offset, where `predictor` gives η for the rows' values of the mediator M.

    M is `expected` plus the residual; or without residuals it is 0 or 1, with `expected` as the log odds.
    """
    inverse, shift = LINKS.get(family, links.Log)().inverse, 0.0 if offset is None else offset
    if residuals is None:
        chance = links.Logit().inverse(expected)
        outcomes = [(1 - chance, np.zeros(len(chance))), (chance, np.ones(len(chance)))]
    else:
        outcomes = [(np.ones(len(expected)), expected + residuals)]
    total = sum(weights @ (share * inverse(predictor(values) + shift)) for share, values in outcomes)
    return float(total / np.sum(weights * np.exp(shift)))
