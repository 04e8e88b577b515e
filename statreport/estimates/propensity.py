"""A fitted propensity score e, and the weights or the pairs that follow from it.

An estimand's population has the density of the rows times h(e). An exposed row weighs h / e, and another h / (1 - e):
h is 1 for ate, e for att, and e (1 - e) for overlap.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from statreport.core.arrays import Array
from statreport.data.design import Design
from statreport.sampling.estimated_weights import EstimatedWeights
from statreport.study.options import Estimand

CALIPER = 0.2
"""In standard deviations of the score's logit."""
FARTHEST_LOGIT = 30.0
"""A resample may be separated. Its weights have then reached their limits."""
TRACE = 1e-12
"""The share of the unexposed in an average over the exposed. It leaves an average among the unexposed defined."""


def balancing_weights(logits: Array, exposed: Array, estimand: Estimand) -> Array:
    """h / e for the exposed, and h / (1 - e) for the others."""
    against = np.where(exposed, -1, 1) * logits.clip(-FARTHEST_LOGIT, FARTHEST_LOGIT)  # the log odds of the other group
    if estimand == "overlap":
        return np.asarray(special.expit(against))
    return 1 + np.exp(against) if estimand == "ate" else np.where(exposed, 1, np.exp(against))


@dataclass(frozen=True, kw_only=True)
class Propensity:
    """Its arrays have an entry for each row of `design`: under matching, that is before any was left out."""

    design: Design
    """The study's model, neither weighted nor matched."""
    logits: Array
    columns: Array
    """The score's working columns, (parameters, rows)."""
    estimand: Estimand | None
    """None under matching."""
    pairs: Array | None = None
    """(pairs, 2): the exposed row, and its match."""

    @property
    def score_design(self) -> Design:
        """The score's terms. Its outcome is the exposure."""
        assert self.design.score
        return self.design.score

    @cached_property
    def exposed(self) -> Array:
        return np.asarray(self.score_design.outcomes[0].values == 1)

    @cached_property
    def scores(self) -> Array:
        return np.asarray(special.expit(self.logits))

    @property
    def caliper(self) -> float:
        return CALIPER * float(self.logits.std(ddof=1))

    @cached_property
    def scale(self) -> float:
        """The factor that gives the `weights` a mean of one."""
        assert self.estimand
        return float(
            1 / (self.design.sample.weights * balancing_weights(self.logits, self.exposed, self.estimand)).mean()
        )

    @cached_property
    def weights(self) -> Array:
        """Times any sampling weights, with a mean of one. Under matching, 1 for a matched row and 0 for another."""
        if self.estimand is None:
            assert self.pairs is not None
            return np.bincount(self.pairs.ravel(), minlength=len(self.logits)).astype(float)
        return self.design.sample.weights * balancing_weights(self.logits, self.exposed, self.estimand) * self.scale

    @cached_property
    def pair_codes(self) -> Array:
        """The pair of each matched row, in the order of those rows."""
        assert self.pairs is not None
        return np.argsort(self.pairs.ravel()) // 2

    @property
    def effective_sizes(self) -> Array:
        """(Σ w)² / Σ w², of the unexposed and of the exposed."""
        return np.bincount(self.exposed, self.weights) ** 2 / np.bincount(self.exposed, self.weights**2)

    @property
    def population(self) -> Array:
        """What turns the `weights` into those of the estimand's population: all rows, the exposed, or the weighted."""
        if self.estimand == "ate":
            return np.where(self.exposed, self.scores, 1 - self.scores)
        return np.where(self.exposed | (self.estimand != "att"), 1.0, TRACE)

    def estimated_weights(self, units: Array | None) -> EstimatedWeights:
        scores, sampled = self.scores, self.design.sample.weights
        curvatures = sampled * scores * (1 - scores)
        sizes, axes = np.linalg.eigh((self.columns * curvatures) @ self.columns.T)
        tilt = {"ate": 0.0, "att": 1 - scores, "overlap": 1 - 2 * scores}[self.estimand or ""]  # log h by the logit
        return EstimatedWeights(
            columns=(axes / np.sqrt(sizes)).T @ self.columns,
            residuals=sampled * (self.exposed - scores),
            curvatures=curvatures,
            log_slopes=tilt - (self.exposed - scores),
            units=units,
        )
