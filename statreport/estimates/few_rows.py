"""Joint tests by robust errors, where few independent rows inform each of the tested coefficients.

Wald's statistic divides by each direction's estimated variance. Where those rest on few rows some are far too small,
and with 30 levels of 3 rows it rejects most true hypotheses.
"""

import numpy as np
from scipy import special

from statreport.core.arrays import Array
from statreport.core.distributions import Significance, tail_probability
from statreport.core.linalg import square_root
from statreport.estimates.equations import EquationEstimates
from statreport.estimates.estimates import Estimates
from statreport.sampling.correction import Correction
from statreport.sampling.jackknife import Jackknife
from statreport.sampling.rows import IndependentRows

MOST_DRIFT = 0.2
"""Up to this `_drift`, the jackknife's Wald test rejects at most about 7% of true hypotheses."""
FEWEST_ROWS = 20
"""In a level, on average, for a test by the Wald statistic or the errors that the author chose."""


def _robust_fits(estimates: Estimates) -> list[EquationEstimates]:
    """Those of each imputed set, if their errors come from the residuals of independent rows."""
    model = estimates.model
    if not (model.robust and isinstance(model.sampling, IndependentRows)) or model.covariance == "scaled":
        return []
    return [fit for fit in estimates.sets if isinstance(fit, EquationEstimates)]


def _drift(jackknife: Correction, tested: Array) -> float:
    """How far Wald's mean lies above χ²'s, in its SDs: about q (q + 1) / d over √(2 q), for d joint degrees."""
    count = len(tested)
    return float(count * (count + 1) / jackknife.joint_degrees(tested) / np.sqrt(2 * count))


def _chosen_by_author(estimates: Estimates) -> bool:
    return estimates.study.joint_test == "wald" or estimates.model.covariance != "jackknife"


def has_no_test(estimates: Estimates, tested: Array) -> bool:
    """Whether the test that the author chose would mislead. No other is given in its place."""
    fits = _robust_fits(estimates)
    if not (fits and _chosen_by_author(estimates) and len(tested) > 1):
        return False
    if estimates.units >= FEWEST_ROWS * (len(tested) / estimates.vectors + 1):
        return False
    return _drift(estimates.model.sampling.jackknife(fits[0], 1.0), tested) > MOST_DRIFT


def rao_scott_test(estimates: Estimates, tested: Array) -> Significance | None:
    """Rao and Scott's test of A θ = 0, which divides by the variances' mean alone; None where Wald's test serves.

    With M = (A H⁻¹ A')⁻¹ and λ the eigenvalues of M A V A', F = (A θ)' M (A θ) / Σ λ has (Σ λ)² / Σ λ² and the
    jackknife's joint degrees of freedom. V is halfway between the jackknife's covariance and the sandwich, whose
    biases are opposite. The statistic is given as the χ², on the rows of A, that has the same p-value.
    """
    fits = [] if _chosen_by_author(estimates) else _robust_fits(estimates)
    jackknife = fits[0].correction if fits else None
    if not isinstance(jackknife, Jackknife) or _drift(jackknife, tested) <= MOST_DRIFT:
        return None
    if fits[0].exact:
        return Significance()
    covariance = estimates.covariance - np.mean([_excess(fit) for fit in fits], axis=0)
    whitened = square_root(np.linalg.pinv(tested @ fits[0].inverse @ tested.T, hermitian=True)) @ tested
    spread, distance = whitened @ covariance @ whitened.T, whitened @ estimates.values
    if not (total := np.trace(spread)) > 0:
        return Significance()
    count = total**2 / (spread**2).sum()
    p_value = float(tail_probability(count * distance @ distance / total, count, jackknife.joint_degrees(tested)))
    return Significance(float(special.chdtri(len(tested), max(p_value, 1e-300))), np.inf, p_value)


def _excess(fit: EquationEstimates) -> Array:
    """Half the jackknife's covariance less the sandwich, which lacks lone rows and the absorbed effects' factor."""
    assert isinstance(fit.correction, Jackknife)
    lone = fit.correction.lone @ fit.correction.projection.T
    absorbed = 1 + fit.effects_rank / max(fit.n - fit.rank, 1)
    return np.asarray(fit.covariance - absorbed * (fit.sandwich + lone.T @ lone)) / 2
