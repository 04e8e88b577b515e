"""What the families whose outcome is a class have in common."""

from abc import abstractmethod
from typing import Literal

import numpy as np

from statreport.core.arrays import Array
from statreport.core.losses import RowLoss
from statreport.core.matrix import Matrix
from statreport.core.objective import Objective
from statreport.core.row_objective import RowObjective
from statreport.data.design import Design
from statreport.data.outcomes import Outcome
from statreport.families.dispersion import pearson_of_trials
from statreport.families.family import Family
from statreport.families.solved import Solved
from statreport.families.stored_equation import Equation, with_limits
from statreport.findings.about_estimability import Lack
from statreport.results.capabilities import Capability
from statreport.scoring.scorer import ClassScorer, Scorer

OF_AN_EVENT = frozenset(
    {
        Capability.PREDICTIONS,
        Capability.EVENTS,
        Capability.RISKS,
        Capability.EVENT_PROBABILITY,
        Capability.CLASSIFICATION,
    }
)


class CategoricalFamily(Family):
    reports_intercept = True

    @property
    @abstractmethod
    def loss(self) -> RowLoss: ...

    def likelihood(self, design: Design, matrix: Matrix, weights: Array) -> Objective:
        target = np.array([_indicators(outcome) for outcome in design.outcomes])
        return RowObjective(row_loss=self.loss, matrix=matrix, target=target, weights=weights)

    def fold_strata(self, outcome: Outcome) -> Array:
        """In the classes' own order, so that the folds do not depend on the baseline."""
        return np.array([outcome.order.index(name) for name in outcome.classes])[outcome.values]

    def scorer(self, fit: Solved) -> Scorer:
        return ClassScorer(self.loss, _indicators(fit.outcome))


class BinaryFamily(CategoricalFamily):
    """An event, or several that are each modelled by themselves."""

    def prediction_columns(self, equation: Equation, values: Array) -> dict[str, Array]:
        chances = values[0, 0]
        predicted = likeliest(equation, np.array([1 - chances, chances]))
        if not equation.several:
            return with_limits("probability", values[:, 0]) | {"predicted": predicted}
        suffix = f"_{equation.outcome}"
        return with_limits("p", values[:, 0], suffix) | {f"predicted{suffix}": predicted}

    def assumed_spread(self, design: Design) -> Literal["counts"] | None:
        trials = design.sample.trials
        if trials is None:
            return None
        several = trials.counts.max() > 1 or design.sample.table_rows < len(design.sample)
        return "counts" if several else None

    def pearson_dispersion(self, fit: Solved) -> tuple[float, float]:
        if fit.design.sample.trials is None:
            return super().pearson_dispersion(fit)
        return pearson_of_trials(fit, self.expected(fit)[0])[:2]

    def lacks(self, outcome: Outcome) -> list[tuple[Lack, Array]]:
        return [(Lack(only_events=True), outcome.values == 0), (Lack(), outcome.values == 1)]


def _indicators(outcome: Outcome) -> Array:
    """Whether each row is in each class but the baseline, (vectors, rows)."""
    return (outcome.values == np.arange(1, len(outcome.classes))[:, None]).astype(float)


def likeliest(equation: Equation, chances: Array) -> Array:
    """Each row's most probable class, or None, from probabilities of the shape (classes, rows)."""
    names = np.array(equation.classes, object)[np.nan_to_num(chances).argmax(axis=0)]
    names[np.isnan(chances[0])] = None
    return names


def class_columns(equation: Equation, values: Array) -> dict[str, Array]:
    """Every class's probability, then their lower and upper limits, and the most probable."""
    columns = {
        f"{part}_{name}": values[place, equation.classes.index(name)]
        for place, part in enumerate(("p", "lower", "upper"))
        for name in equation.order
    }
    return columns | {"predicted": likeliest(equation, values[0])}
