"""The mean outcome with the exposure at one value, and the mediator as it would be at another."""

from collections.abc import Callable

import numpy as np
from scipy import special

from statreport.crosscheck.claim import Array
from statreport.crosscheck.peers import PEERS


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
    means, shift = PEERS[family].means, 0.0 if offset is None else offset
    if residuals is None:
        chance = special.expit(expected)
        outcomes = [(1 - chance, np.zeros(len(chance))), (chance, np.ones(len(chance)))]
    else:
        outcomes = [(np.ones(len(expected)), expected + residuals)]
    total = sum(weights @ (share * means((predictor(values) + shift)[None])[0][0]) for share, values in outcomes)
    return float(total / np.sum(weights * np.exp(shift)))
