"""What a family must decide. A forgotten piece fails at import, not in a sentence.

The members that are not abstract follow from the outcome or the measure's capabilities, or suit any loss that is a sum
over rows. A family knows nothing of estimators or questions: its measure's `offers` say which of them apply.
"""

from abc import ABC, abstractmethod
from typing import Literal

import numpy as np

from statreport.core.arrays import Array, moments
from statreport.core.integrated.densities import Density
from statreport.core.matched_sets import MatchedSets
from statreport.core.matrix import Matrix
from statreport.core.objective import Objective
from statreport.data.design import Design
from statreport.data.outcomes import Outcome, Response
from statreport.errors import StatReportError
from statreport.families.link import Link
from statreport.families.solved import Solved
from statreport.families.stored_equation import Equation, NewRows, with_limits
from statreport.findings.about_estimability import Lack
from statreport.results.capabilities import Capability
from statreport.results.description import OutcomeSummary
from statreport.results.estimate_records import Group
from statreport.results.measure import Measure
from statreport.scoring.scorer import Scorer
from statreport.study.options import Study
from statreport.study.user_input import accepts

Method = Literal["t", "wald", "profile"]
Part = Literal["absorbed", "offset", "random", "strata", "times", "trials"]
"""What a formula can hold beside outcomes and terms."""


class Family(ABC):
    accepts: frozenset[Part] = frozenset()
    """A formula with any other part is refused."""
    special_options: frozenset[Literal["firth", "hc3"]] = frozenset()
    """Those that it offers, of the two that most families cannot."""
    needs_robust_errors = False
    """Whether its likelihood is only a way to estimate, and not the outcome's distribution."""
    parts = 1
    """The vectors of coefficients for each thing that is modelled. `coefficients` reports the first."""
    zero_measure: Measure | None = None
    """The words for a second part, of the zeros."""
    finite_penalty = "ridge"
    """The penalty to suggest when estimates are infinite."""
    density: Density | None = None
    """What normal random effects are integrated over, if that takes more than least squares."""

    @property
    @abstractmethod
    def name(self) -> str:
        """As the option `family` spells it."""

    @property
    @abstractmethod
    def measure(self) -> Measure: ...

    @property
    @abstractmethod
    def link(self) -> Link: ...

    @property
    @abstractmethod
    def reports_intercept(self) -> bool:
        """If not, as where thresholds or a baseline take its place, the design still has that column."""

    @property
    @abstractmethod
    def standardises(self) -> Literal["nothing", "the exposure", "the exposure, or else all", "all"]:
        """The predictors whose absolute effects are reported."""

    @abstractmethod
    def code_outcome(self, response: Response) -> Outcome:
        """Refuses values that the family cannot model."""

    @abstractmethod
    def likelihood(self, design: Design, matrix: Matrix, weights: Array) -> Objective:
        """With one member for each of the design's outcomes."""

    @abstractmethod
    def prediction_columns(self, equation: Equation, values: Array) -> dict[str, Array]:
        """Names predictions of the shape (estimate, lower and upper; the link's quantities; rows)."""

    @abstractmethod
    def lacks(self, outcome: Outcome) -> list[tuple[Lack, Array]]:
        """For each kind of the likelihood's margins: what a cell lacks if they separate, and the rows that have it."""

    @abstractmethod
    def scorer(self, fit: Solved) -> Scorer: ...

    def check_options(self, study: Study) -> None:
        """Refuses, by name, the options that the family does not offer."""
        model = self.measure.model
        if study.penalty == "firth" and "firth" not in self.special_options:
            remedy = 'Use penalty = "ridge"' if accepts(study, penalty="ridge") else "Leave penalty out"
            raise StatReportError(f"Firth's method is for binary logistic regression, not {model}. {remedy}.")
        if study.covariance == "hc3" and "hc3" not in self.special_options:
            raise StatReportError(f'There are no hc3 standard errors for {model}. Use covariance = "hc1".')

    def summarise(self, outcome: Outcome, weights: Array, cases: Array) -> OutcomeSummary:
        """What `describe` says of all rows, with the outcome's coding."""
        everyone = self.describe(outcome, weights, cases, slice(None))
        coding = ("event", "logarithm", "classes", "order", "declared_order", "trials", "time_name", "entry_name")
        return OutcomeSummary(
            outcome=outcome.name,
            late_entry=bool(outcome.entry_name) and not outcome.in_intervals,
            people=None if outcome.person is None or cases.max() > 1 else len(np.unique(outcome.person)),
            **{name: getattr(outcome, name) for name in coding},
            **everyone.model_dump(exclude_none=True),
        )

    def describe(self, outcome: Outcome, weights: Array, cases: Array, rows: Array | slice) -> Group:
        """What was observed in some rows, of which at least one has weight: a mean and SD, or counts and shares."""
        values = outcome.values[rows]
        if not outcome.classes:
            n, (mean, spread) = int(cases[rows].sum()), moments(values, weights[rows])
            return Group(n=n, mean=mean, sd=spread * np.sqrt(n / (n - 1)) if n > 1 else None)
        counts = np.bincount(values, cases[rows], len(outcome.classes))
        shares = np.bincount(values, weights[rows], len(outcome.classes)) / weights[rows].sum()
        return Group(n=int(counts.sum()), counts=counts.astype(int).tolist(), shares=shares.tolist())

    def fold_strata(self, outcome: Outcome) -> Array:
        """Codes of the rows that each fold should have its share of: their classes, if they have any."""
        return outcome.values if outcome.classes else np.zeros(len(outcome.values), int)

    def variant(self, response: Response) -> "Family":
        """The form of this family that an outcome calls for, where it has several with a measure each."""
        return self

    def stored(self, measure: Measure) -> "Family":
        """The variant that stored results were made by."""
        return self

    def method(self, study: Study, parameters: int) -> Method:
        """How intervals and p-values are made while the likelihood's own errors hold."""
        return study.interval or "wald"

    def modelled(self, outcome: Outcome) -> list[str]:
        """What each vector of coefficients models."""
        return list(outcome.classes[1:]) if Capability.CLASS_EQUATIONS in self.measure.offers else [outcome.name]

    def held(self, design: Design) -> Array:
        """(parts, raw columns): the coefficients that are held at zero, because a part lacks their term."""
        return np.zeros((self.parts, len(design.encoding.names)), bool)

    def predicted(self, outcome: Outcome) -> list[str]:
        """What each of the link's quantities is of."""
        return list(outcome.classes) if Capability.CLASS_PROBABILITIES in self.measure.offers else [outcome.name]

    def outcome_spread(self, outcome: Outcome, weights: Array) -> float:
        """The unit of a standardised coefficient: the outcome's SD if coefficients are in its units, and else 1."""
        return moments(outcome.values, weights)[1] if Capability.MEAN_DIFFERENCES in self.measure.offers else 1.0

    def limiting_classes(self, outcome: Outcome) -> tuple[str, ...]:
        """The classes that the coefficients need cases of, in the data and in each resample."""
        return outcome.limiting_classes

    def assumed_spread(self, design: Design) -> Literal["constant", "counts"] | None:
        """What the likelihood assumes of independent rows' variance, if that is something that data often break."""
        return None

    def matched_sets(self, design: Design) -> MatchedSets | None:
        """The sets that the likelihood conditions on. Only differences within them inform it."""
        return None

    def log_likelihood(self, fit: Solved) -> float:
        """Minus the weighted sum of the rows' losses."""
        return -float(fit.likelihood.row_losses(fit.eta[None])[0] @ fit.weights)

    def pearson_dispersion(self, fit: Solved) -> tuple[float, float]:
        """Pearson's X² over its degrees of freedom, and those degrees; 1 and infinity unless rows are counts."""
        return 1.0, float("inf")

    def fitted(self, fit: Solved) -> Array:
        """What the cross-check compares of each row: the modelled quantities, (quantities, rows)."""
        return self.expected(fit)[-fit.likelihood.vectors :]

    def expected(self, fit: Solved) -> Array:
        """What each row's outcome was expected to be, (the link's quantities, rows)."""
        return self.link.mean(fit.eta[None].copy())[0]

    def hat_values(self, fit: Solved) -> Array | None:
        """The leverage of one case of each row, if the family has one though its objective is no `RowObjective`."""
        return None

    def score_columns(self, equation: Equation, values: Array) -> dict[str, Array]:
        """Names linear predictors, as `prediction_columns` does predictions."""
        return with_limits("score", values[:, 0], f"_{equation.outcome}" if equation.several else "")

    def predict(self, equation: Equation, rows: NewRows, scale: str) -> dict[str, Array]:
        """The columns of a prediction, on the scale "response" or "link". One named "note" may explain its gaps."""
        name_columns = self.score_columns if scale == "link" else self.prediction_columns
        return name_columns(equation, equation.values(self.link, rows, scale))
