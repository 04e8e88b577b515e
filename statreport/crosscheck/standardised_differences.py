"""The balance of a variable, under weights that the check makes from the scores or the pairs."""

import numpy as np

from statreport.crosscheck.claim import Array, StatedScore
from statreport.crosscheck.stacked_equations import estimand_weights


def balance_of(score: StatedScore, values: Array, *, is_level: bool) -> tuple[Array, Array, float]:
    """The means of the unexposed and the exposed, before and then after; the two differences; and their unit.

    That is the root of the groups' mean variance before, which for a level has no correction for degrees of freedom.
    """
    if score.pairs is None:
        balanced = estimand_weights(score, score.logits)
    else:
        balanced = score.sampled * np.bincount(score.pairs.ravel(), minlength=len(values))
    sides = (~score.exposed, score.exposed)
    means = [np.average(values[side], weights=weights[side]) for weights in (score.sampled, balanced) for side in sides]
    variances = [np.cov(values[side], aweights=score.sampled[side], bias=is_level) for side in sides]
    unit = float(np.sqrt(sum(variances) / 2))
    return np.array(means), np.diff(np.reshape(means, (2, 2))).ravel() / unit, unit
