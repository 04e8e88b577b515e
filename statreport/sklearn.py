"""Estimators for scikit-learn, on statreport's own core."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from statreport.analysis.carrying_out import fit_findings

try:
    from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
    from sklearn.utils import check_array, check_consistent_length, column_or_1d
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as failure:
    raise ImportError(
        'statreport.sklearn needs scikit-learn. Install it: pip install "statreport[sklearn]"'
    ) from failure

from statreport.core.arrays import Array
from statreport.data.reading.other_frames import as_pandas_frame
from statreport.errors import StatReportError
from statreport.estimates.prediction import Predictions
from statreport.families.choice import FAMILIES
from statreport.model import Model, fit
from statreport.results.capabilities import Capability

__all__ = ["Classifier", "Regressor"]

LAST_RESORT = 0.001
"""scikit-learn expects a fit of any data. A ridge this weak gives nearly the shortest of the perfect ones."""


class RefusalError(StatReportError, ValueError):
    """scikit-learn's tools expect bad input to raise a ValueError."""


@dataclass(kw_only=True, eq=False, repr=False)
class _Estimator(BaseEstimator):  # type: ignore[misc]
    """scikit-learn reads an estimator's parameters from the `__init__` that these fields make."""

    formula: str | None = None
    family: str | None = None
    penalty: str | None = None
    alpha: float | Sequence[float] | str = "cv"
    l1_ratio: float = 0.5
    standardize: bool = True
    penalize_intercept: bool = False
    solver: str = "auto"
    step: float | None = None
    max_iterations: int | None = None
    reference: Mapping[str, Any] | None = None
    folds: int = 10
    seed: int = 1
    workers: int | None = None

    def _frame(self, X: Any, reset: bool) -> pd.DataFrame:
        """A frame with categories keeps them. Anything else must be numbers."""
        X = as_pandas_frame(X)
        if isinstance(X, pd.DataFrame) and X.select_dtypes(["number", "bool"]).shape != X.shape:
            validate_data(self, X, reset=reset, skip_check_array=True)
            if X.isna().any(axis=None) or X.isin([""]).any(axis=None):
                raise RefusalError("X holds NaN or empty text. Impute missing values first, in a step of the pipeline.")
            frame = X.reset_index(drop=True)
        else:
            frame = pd.DataFrame(validate_data(self, X, reset=reset, dtype=np.float64, ensure_min_samples=1 + reset))
        names = getattr(self, "feature_names_in_", [f"x{place}" for place in range(frame.shape[1])])
        return frame.set_axis(list(names), axis=1)

    def _fit(self, frame: pd.DataFrame, outcome: Any, weights: Array, **options: Any) -> None:
        predictors = self.formula or " + ".join(f"`{name}`" for name in frame)
        name = _unused("y", frame)
        columns = {name: outcome}
        options["missing_values"] = []  # "NA" is a level here
        if (weights != 1).any():
            whole = _are_frequencies(weights)
            options |= {"weights": _unused("weight", frame), "weight_type": "frequency" if whole else "sampling"}
            columns[options["weights"]] = weights
        options["as_is"] = [*frame, *columns]  # a pipeline cannot answer a question
        given = {key: value for key, value in self.get_params().items() if value is not None and key != "formula"}
        # A grid may pair any penalty with any strength, so one that does not apply is passed over.
        if self.penalty != "elastic-net":
            given.pop("l1_ratio", None)
        if self.penalty in (None, "none", "firth"):
            given.pop("alpha", None)
        if self.penalty is None and not self.formula and frame.shape[1] + 1 >= _cases(weights):
            message = f"X has too many columns for its rows, so a ridge penalty of {LAST_RESORT} was used. Set penalty."
            warnings.warn(message, UserWarning, stacklevel=3)
            given |= {"penalty": "ridge", "alpha": LAST_RESORT}
        try:
            self.model_: Model = fit(f"{name} ~ {predictors}", frame.assign(**columns), **options | given)
        except StatReportError as refusal:
            raise RefusalError(str(refusal)) from None
        self.alpha_ = self.model_.alpha
        self._predictions = Predictions.of(self.model_._outcomes)
        for finding in fit_findings(self.model_._outcomes):
            if finding.code in ("separation", "not-converged"):
                message = next(told["message"] for told in self.model_.findings if told["code"] == finding.code)
                warnings.warn(message, UserWarning, stacklevel=3)

    def _predicted(self, X: Any) -> Array:
        """(the link's quantities, rows). Rows that the data do not determine get the values where the solver ended."""
        check_is_fitted(self)
        try:
            return self._predictions.at_the_solution(self._frame(X, reset=False), self.model_._study)
        except StatReportError as refusal:
            raise RefusalError(str(refusal)) from None


class Classifier(ClassifierMixin, _Estimator):  # type: ignore[misc]
    """Logit for two classes and multinomial for more; or by `family`, probit or ordinal.

    It takes the options `family`, `penalty`, `alpha`, `l1_ratio`, `standardize`, `penalize_intercept`, `solver`,
    `step`, `max_iterations`, `reference`, `folds`, `seed` and `workers`. `formula` is the predictors' side alone, such
    as "rcs(age, 4) + smoke"; an array's columns are x0, x1 and so on. A DataFrame may hold categories.
    `alpha` multiplies the penalty beside a sum of losses, not their mean. Separation gives a warning; so do more
    columns than rows without a penalty, which are then fitted with a very weak ridge.

    Attributes:
        model_: The `Model`.
        alpha_: The strength of the penalty, if there is one.
        classes_: The classes, in the order of `predict_proba`.
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Whole-number weights are frequencies, and others sampling weights."""
        frame = self._frame(X, reset=True)
        labels = _target(y, None)
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        weights = _weights(sample_weight, frame, labels)
        if len(np.unique(codes[weights > 0])) < 2:
            raise RefusalError("y has one class, and at least two are needed.")
        if self.family not in (None, "logit", "probit", "multinomial", "ordinal"):
            raise RefusalError(f'family cannot be "{self.family}". It is logit, probit, multinomial or ordinal.')
        names = [str(label) for label in self.classes_]
        family = self.family or ("logit" if len(names) == 2 else "multinomial")
        event = {"event": names[-1]} if Capability.EVENT_PROBABILITY in FAMILIES[family].measure.offers else {}
        outcome = pd.Categorical.from_codes(codes, names, ordered=family == "ordinal")
        self._fit(frame, outcome, weights, family=family, **event)
        self._places = [names.index(name) for name in self.model_._first.outcome.classes]
        return self

    def predict_proba(self, X: Any) -> Array:
        """Each class's probability, (rows, classes)."""
        chances = self._predicted(X)
        probabilities = np.zeros((chances.shape[1], len(self.classes_)))
        probabilities[:, self._places] = (np.vstack([1 - chances, chances]) if len(chances) == 1 else chances).T
        return probabilities

    def predict(self, X: Any) -> Array:
        """The most probable class."""
        places = self.predict_proba(X).argmax(axis=1)
        return self.classes_[places]


class Regressor(RegressorMixin, _Estimator):  # type: ignore[misc]
    """Linear; or by `family`, poisson or negative-binomial. Its options, `model_` and `alpha_` are `Classifier`'s."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Whole-number weights are frequencies, and others sampling weights."""
        if self.family not in (None, "linear", "poisson", "negative-binomial"):
            raise RefusalError(f'family cannot be "{self.family}". It is linear, poisson or negative-binomial.')
        frame = self._frame(X, reset=True)
        outcome = _target(y, np.float64)
        self._fit(frame, outcome, _weights(sample_weight, frame, outcome), family="linear")
        return self

    def predict(self, X: Any) -> Array:
        """The expected value."""
        return self._predicted(X)[0]


def _target(y: Any, dtype: Any) -> Array:
    if y is None:
        raise RefusalError("The estimator requires y to be passed, but the target y is None.")
    return column_or_1d(check_array(y, ensure_2d=False, dtype=dtype, input_name="y"), warn=True)


def _weights(sample_weight: Any, frame: pd.DataFrame, outcome: Array) -> Array:
    weights = np.ones(len(frame))
    if sample_weight is not None:
        weights = column_or_1d(check_array(sample_weight, ensure_2d=False, dtype=np.float64))
    check_consistent_length(frame, outcome, weights)
    if not weights.any():
        raise RefusalError("Every sample weight is zero.")
    return weights


def _are_frequencies(weights: Array) -> bool:
    return bool((weights == weights.round()).all())


def _cases(weights: Array) -> int:
    return int(weights.sum() if _are_frequencies(weights) else np.count_nonzero(weights))


def _unused(name: str, frame: pd.DataFrame) -> str:
    while name in frame.columns.str.casefold():
        name += "_"
    return name
