"""A statsmodels result, refitted by our core and written up if the two agree."""

from typing import Any

import numpy as np

from statreport.adopting.model_types import cannot_reproduce, standard_errors
from statreport.adopting.rebuilding import Rebuilt
from statreport.analyzing import analyze
from statreport.data.reading.table import DEFAULT_MISSING
from statreport.errors import StatReportError
from statreport.estimates.estimates import Estimates
from statreport.model import fit
from statreport.result import Result
from statreport.study.options import ModelOptions
from statreport.system.workers import Progress

TOLERANCE = 2e-3
"""In standard errors. statsmodels' quasi-Newton solvers stop about a tenth of that from the optimum."""
OF_THE_MODEL = (
    *(name for name in ModelOptions.model_fields if name not in ("name", "interval")),
    *("as_is", "categorical", "cluster", "event", "exclude", "impute", "imputed", "levels", "missing_values", "strata"),
    *("select", "weight_type", "weights"),
)


def from_statsmodels(fitted: Any, *, progress: Progress | None = None, **options: Any) -> Result:
    """The report of a model that was fitted with statsmodels. It is refitted, and refused if the two fits differ.

    Coefficients and standard errors are then the same; intervals and tests are statreport's own.

    Args:
        fitted: The result of OLS, Logit, MNLogit, Probit, Poisson or GLM, from a formula or from arrays.
        progress: Called with a stage's name, the steps done and their total.
        **options: Those of `analyze` that leave the model as it is, such as `exposure`, `labels` and `bootstrap`.
    """
    if changing := [name for name in options if name in OF_THE_MODEL]:
        raise StatReportError(
            f"from_statsmodels takes {changing[0]} from the fitted model. Leave it out; or to change it, use analyze."
        )
    rebuilt = Rebuilt(fitted)
    adopted = rebuilt.options
    if rebuilt.frame.isin(DEFAULT_MISSING).any(axis=None):
        adopted["missing_values"] = []  # to statsmodels these texts are levels
    adopted["as_is"] = [str(name) for name in rebuilt.frame if str(name).strip()]  # so that no question is asked
    _compare(fitted, fit(rebuilt.formula, rebuilt.frame, interval="wald", **adopted)._first)
    if isinstance(options.get("reference"), dict):
        options["reference"] = adopted.get("reference", {}) | options["reference"]
    return analyze(rebuilt.formula, rebuilt.frame, progress=progress, **adopted | options)


def _compare(fitted: Any, ours: Estimates) -> None:
    """Refuses unless both fits have the same rows, coefficients and standard errors."""
    theirs = fitted.model
    names = list(theirs.exog_names)
    exog = theirs.exog[np.asarray(getattr(theirs, "freq_weights", np.ones(len(theirs.exog)))) > 0]
    if ours.design.sample.table_rows != len(exog):
        raise cannot_reproduce(
            f"the model's {len(exog):,} rows: {ours.design.sample.table_rows:,} can be analysed",
            "If the data have changed since the fit, fit it again.",
        )
    matrix = ours.design.matrix()[:, ours.design.sample.once]
    places: list[int] = []
    for name, values in zip(names, exog.T, strict=True):
        places.append(_place(matrix, name, values, places))
    rows = np.eye(len(matrix))[places]
    refit = ours.contrasts(rows, profiled=False)
    if (wrong := (refit.status != "estimated").any(axis=0)).any():
        status = next(status for status in refit.status[:, wrong.argmax()] if status != "estimated")
        raise cannot_reproduce(
            f"the coefficient of {names[wrong.argmax()]}, which these data do not determine ({status})",
            "statreport.analyze reports the rest of the model, and says why.",
        )
    estimates = np.asarray(fitted.params).reshape(len(names), -1).T
    errors = standard_errors(fitted).reshape(len(names), -1).T
    allowed = TOLERANCE * np.fmin(refit.std_error, errors) + 1e-9 * np.abs(refit.estimate)
    of_estimates = "If its fit did not converge or the data have changed, fit it again."
    of_errors = "Use analyze, whose manual says how its errors are made."
    if ours.family.needs_robust_errors:
        of_errors = 'For risk ratios by Poisson regression, fit with cov_type="HC0".'
    for what, reported, refitted, remedy in (
        ("coefficient", estimates, refit.estimate, of_estimates),
        ("standard error", errors, refit.std_error, of_errors),
    ):
        if (differs := ~(np.abs(reported - refitted) <= allowed) & ~np.isnan(refitted)).any():
            vector, column = np.argwhere(differs)[0]
            raise StatReportError(
                f"The two fits differ: the {what} of {names[column]} is {reported[vector, column]:.6g} in statsmodels "
                f"and {refitted[vector, column]:.6g} when refitted. {remedy}"
            )


def _place(matrix: Any, name: str, values: Any, taken: list[int]) -> int:
    """The place among our design's columns of the one that has statsmodels' `values`."""
    for place, column in enumerate(matrix):
        if place not in taken and np.allclose(column, values, 1e-6, 1e-12 * np.abs(values).max()):
            return place
    raise cannot_reproduce(
        f"the column {name}", "If the data have changed since the fit, fit it again; or else use analyze."
    )
