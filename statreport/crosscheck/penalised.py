"""Ridge, lasso and elastic net by statsmodels' fit_regularized."""

import numpy as np

from statreport.crosscheck.claim import Answer, Array, Claim, NoAnswerError
from statreport.crosscheck.unpenalised import MOST_EXPANDED

MOST_COLUMNS = 60


def solve(claim: Claim, tolerance: float) -> Answer:
    from statsmodels.genmod.families import Binomial
    from statsmodels.genmod.generalized_linear_model import GLM
    from statsmodels.regression.linear_model import OLS

    assert claim.penalty
    penalty, linear = claim.penalty, claim.family == "linear"
    if claim.family == "multinomial":
        raise NoAnswerError("statsmodels cannot penalise the coefficients of all classes alike")
    if claim.matrix.shape[1] > MOST_COLUMNS:
        raise NoAnswerError(f"statsmodels' penalised fit is too slow for more than {MOST_COLUMNS} columns")
    if not (claim.frequency or (claim.weights == 1).all()) or claim.weights.sum() > MOST_EXPANDED:
        raise NoAnswerError("statsmodels' penalised fit cannot take these weights")
    rows = np.repeat(np.arange(len(claim.weights)), claim.weights.astype(int))
    matrix, outcome = claim.matrix[rows], claim.outcome[rows].astype(float)
    free = (np.arange(matrix.shape[1]) == 0) & claim.intercept & (not penalty.penalize_intercept)
    centre, spread = (
        matrix.mean(axis=0) * free.any() * ~free,
        np.where(np.ptp(matrix, axis=0) > 0, matrix.std(axis=0), 1),
    )
    scale = spread if penalty.standardize else np.ones(len(spread))
    columns, strength = (matrix - centre) / scale, penalty.alpha * ~free
    model = OLS(outcome, columns) if linear else GLM(outcome, columns, Binomial())
    unit = (outcome.std() if linear else 2) / np.sqrt(len(rows)) * scale / spread
    options = {"alpha": strength / len(rows), "L1_wt": penalty.l1_ratio, "maxiter": 200, "cnvrg_tol": unit.min() * 1e-5}
    if not linear and penalty.l1_ratio == 0:
        options["L1_wt"] = 1e-12  # at exactly 0, GLM turns to BFGS, which stops early
    theirs = np.asarray(model.fit_regularized(**options).params)
    for _ in range(3):  # it never revisits a coefficient that was zero after two sweeps, unless restarted
        theirs = (
            np.asarray(model.fit_regularized(start_params=theirs, **options).params) if (theirs == 0).any() else theirs
        )

    def objective(values: Array) -> float:
        loss = ((outcome - model.predict(values)) ** 2).sum() / 2 if linear else -model.loglike(values)
        return float(loss + strength @ (penalty.l1_ratio * np.abs(values) + (1 - penalty.l1_ratio) * values**2 / 2))

    ours = claim.coefficients[0] * scale + free * (claim.coefficients[0] @ centre)
    if not (np.abs(ours - theirs) <= tolerance * unit).all() and not objective(theirs) < objective(ours):
        raise NoAnswerError("statsmodels stopped short of the optimum: its own objective is lower at our solution")
    raw = theirs / scale - free * (theirs / scale @ centre)
    yardstick = unit / scale + free * np.linalg.norm(unit / scale * centre)
    predictions = model.predict(theirs, (claim.matrix - centre) / scale)[None]
    return Answer(f"{type(model).__name__}.fit_regularized", raw[None], yardstick[None], predictions)
