"""How much of a least-squares fit a term accounts for."""

from collections.abc import Callable, Sequence

import numpy as np

from statreport.core.arrays import Array
from statreport.core.distributions import quadratic_form
from statreport.estimates.estimates import Estimates
from statreport.estimates.likelihood.maximum import likelihood_of
from statreport.estimates.term_tests import informed_functionals
from statreport.results.capabilities import Capability


def partial_eta_squared(estimates: Estimates, columns: Sequence[int]) -> float:
    return share_of_squares(estimates, lambda fit: informed_functionals(fit, columns))


def share_of_squares(estimates: Estimates, hypothesis: Callable[[Estimates], Array]) -> float:
    """SS / (SS + RSS), where SS = (L θ)' (L H⁻¹ L')⁻¹ L θ is what the hypothesis L θ = 0 adds to the weighted RSS.

    Those are type II sums of squares, and type III too, for a term in no interaction. They describe the fit, and do
    not depend on the standard errors. Under imputation it is the mean over the sets.
    """
    if estimates.shrunk or Capability.LIKELIHOOD not in estimates.offers or not likelihood_of(estimates).least_squares:
        return np.nan
    shares = []
    for fit in map(likelihood_of, estimates.sets):
        tested = hypothesis(fit)
        squares = quadratic_form(tested @ fit.values, tested @ fit.inverse @ tested.T) if len(tested) else np.nan
        shares.append(np.nan if fit.exact else squares / (squares + fit.squares))
    return float(np.mean(shares))
