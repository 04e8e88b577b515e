"""For each number that enters as a straight line, the score test for adding a spline with four knots.

With U the spline's score at the fit, less its regression on the model's scores, the statistic is U' Var(U)⁻¹ U.
"""

from dataclasses import replace

import numpy as np

from statreport.core.arrays import Array, thinned
from statreport.core.distributions import holm
from statreport.core.matrix import Matrix
from statreport.core.newton_steps import free_inverse
from statreport.core.sweeping import Sweeper
from statreport.data.formula import bases
from statreport.estimates.comparisons import kind_of_effect
from statreport.estimates.likelihood.maximum import LikelihoodEstimates
from statreport.results.check_records import LinearityTest

MOST_ROWS = 50_000
MOST_PREDICTORS = 60
MOST_PARAMETERS = 500


def linearity(fit: LikelihoodEstimates) -> list[LinearityTest]:
    design = fit.design
    names = [name for name, predictor in design.predictors.items() if kind_of_effect(design, predictor) == "step"]
    if not fit.objective.plain or fit.limit or fit.exact or len(names) > MOST_PREDICTORS or fit.rank > MOST_PARAMETERS:
        return []
    if fit.family.held(design).any():  # a curve would enter a part that lacks its straight line
        return []
    recorded = np.flatnonzero(fit.weights)
    rows = recorded[thinned(len(recorded), MOST_ROWS)]
    if design.absorbed and (len(rows) < len(recorded) or (fit.model.robust and not fit.study.cluster)):
        return []  # neither some of the rows nor each row's own score allows for the effects
    base = fit.likelihood.on_rows(rows)
    curves = {name: bent for name in names if len(bent := _bends(design.values(name)[rows], base.weights[0]))}
    if not curves:
        return []
    if design.absorbed:
        curvatures = fit.expected[0] if fit.family.link.curved else 1
        sweeper = Sweeper([effect.codes for effect in design.absorbed], fit.weights * curvatures)
        curves = {name: np.array([sweeper.residuals(column) for column in bent]) for name, bent in curves.items()}
    wider = replace(base, matrix=Matrix(np.vstack([base.matrix.columns, *curves.values()])))
    fitted = wider.places(np.arange(base.matrix.width)[None])[0]
    theta = np.zeros((1, wider.size))
    theta[:, fitted] = fit.theta
    hessian = wider.evaluate(theta, value=False, hessian=True).hessian[0]
    inverse = free_inverse(hessian[np.ix_(fitted, fitted)][None], None, base.totals, 1e-13)[0]
    sampling = fit.model.sampling.on_rows(rows)
    places = wider.coefficients(np.arange(wider.size)[None])[0]
    start = base.matrix.width
    tests = []
    for name, bent in curves.items():
        added = places[:, start : start + len(bent)].ravel()
        start += len(bent)
        efficient = np.eye(wider.size)[added]
        efficient[:, fitted] = -hessian[np.ix_(added, fitted)] @ inverse
        information = efficient @ hessian @ efficient.T
        if np.linalg.eigvalsh(information)[0] > 1e-9 * base.totals[0]:
            variance = None if fit.model.robust else information * fit.dispersion
            p_value = sampling.score_test(wider, theta, efficient, variance).p_value
            sampled = len(rows) if len(rows) < len(recorded) else None
            tests.append(LinearityTest(term=name, df=len(added), p_value=p_value, sampled=sampled))
    for test, adjusted in zip(tests, holm([test.p_value for test in tests]), strict=True):
        test.p_holm = adjusted
    return tests


def _bends(values: Array, weights: Array) -> Array:
    """The spline's columns beyond the straight line; none if there are too few distinct values."""
    knots = bases.quantile_knots(values, weights, 4)
    if len(knots) < 3:
        return np.zeros((0, len(values)))
    bent = bases.spline(values, knots)[1:]
    return bent / np.sqrt((bent**2).mean(axis=1, keepdims=True))
