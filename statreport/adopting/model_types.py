"""Which of our models, and which of our standard errors, a statsmodels result has."""

from typing import Any

import numpy as np

from statreport.errors import StatReportError, listed

FAMILIES = {"OLS": "linear", "Logit": "logit", "MNLogit": "multinomial", "Probit": "probit", "Poisson": "poisson"}
GLM_FAMILIES = {
    ("Gaussian", "Identity"): "linear",
    ("Binomial", "Logit"): "logit",
    ("Binomial", "Probit"): "probit",
    ("Poisson", "Log"): "poisson",
}


def cannot_reproduce(what: str, remedy: str = "Fit the model with statreport.analyze instead.") -> StatReportError:
    return StatReportError(f"from_statsmodels cannot reproduce {what}. {remedy}")


def family_of(fitted: Any) -> str:
    if not hasattr(fitted, "params") or not type(getattr(fitted, "model", None)).__module__.startswith("statsmodels"):
        raise StatReportError(
            f"from_statsmodels takes what a statsmodels model's fit() returns, not {type(fitted).__name__}."
        )
    model = fitted.model
    kind = type(model).__name__
    if kind not in (*FAMILIES, "GLM"):
        raise cannot_reproduce(f"{kind} models", f"It takes {listed([*FAMILIES, 'GLM'])}. For others, use analyze.")
    if type(fitted).__name__.startswith(("Regularized", "L1")):
        raise cannot_reproduce("fit_regularized", "Use statreport.analyze with the option penalty.")
    if hasattr(fitted, "constraints"):
        raise cannot_reproduce("fit_constrained")
    if model.exog is None:
        raise cannot_reproduce("a result after remove_data()", "Fit the model again.")
    if kind != "GLM":
        return FAMILIES[kind]
    distribution = type(model.family).__name__
    link = type(model.family.link).__name__
    if (distribution, link.capitalize()) not in GLM_FAMILIES:
        offered = listed(" with ".join(pair) for pair in GLM_FAMILIES)
        raise cannot_reproduce(f"a GLM of the family {distribution} with the link {link}", f"It takes {offered}.")
    if (np.asarray(model.var_weights) != 1).any():
        raise cannot_reproduce("var_weights", 'Use analyze with weights, or for shares "cbind(events, failures) ~ x".')
    if distribution != "Gaussian" and fitted.scale != 1:
        raise cannot_reproduce("a free scale, as in a quasi-likelihood", 'Fit with cov_type="HC0" instead.')
    return GLM_FAMILIES[distribution, link.capitalize()]


def covariance_of(fitted: Any) -> tuple[str, Any]:
    """Our option `covariance`, and the clusters of the fitted rows if there are any."""
    kind = str(fitted.cov_type).lower()
    is_ols = type(fitted.model).__name__ == "OLS"
    if kind == "nonrobust":
        return "model", None
    if kind in ("hc0", "hc1", "hc3") and is_ols:
        return kind, None
    if kind in ("hc0", "hc1", "hc2", "hc3") and not is_ols:
        return "hc0", None  # which is what statsmodels computes under all four names
    if kind != "cluster":
        raise cannot_reproduce(f'cov_type="{fitted.cov_type}"', "Fit with HC0, HC1, HC3 or cluster.")
    groups = np.squeeze(np.asarray(fitted.cov_kwds["groups"]))
    if groups.ndim > 1:
        raise cannot_reproduce("two-way clusters", "Cluster by one variable.")
    if not fitted.cov_kwds.get("use_correction", True):
        raise cannot_reproduce("cluster errors with use_correction=False", "Leave that option out.")
    return "model" if is_ols else "hc1", groups


def standard_errors(fitted: Any) -> Any:
    """From the observed information, as ours are. A probit GLM reports the expected one."""
    is_glm = type(fitted.model).__name__ == "GLM"
    if is_glm and type(fitted.model.family.link).__name__.lower() == "probit" and fitted.cov_type == "nonrobust":
        hessian = fitted.model.hessian(np.asarray(fitted.params), observed=True)
        return np.sqrt(np.diag(np.linalg.inv(-hessian)))
    return np.asarray(fitted.bse)
