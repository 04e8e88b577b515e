"""Ordinal logistic regression: one odds ratio, common to every split of ordered classes into lower and higher."""

import numpy as np
from scipy import special

from statreport.core.arrays import Array
from statreport.core.cumulative_logit import OrderedObjective, cumulative_log_odds
from statreport.core.matrix import Matrix
from statreport.core.objective import Objective
from statreport.data.design import Design
from statreport.data.outcomes import Outcome, Response, as_classes, ask_about_ranked_codes
from statreport.errors import StatReportError, quoted
from statreport.families.categorical import class_columns
from statreport.families.family import Family
from statreport.families.link import Link
from statreport.families.logit import ODDS_RATIO
from statreport.families.solved import Solved
from statreport.families.stored_equation import Equation
from statreport.findings.about_estimability import Lack
from statreport.findings.about_ordered import OneSide, OnlyOneClass
from statreport.results.capabilities import Capability
from statreport.scoring.scorer import OrderedScorer, Scorer
from statreport.study.options import Study

MEASURE = ODDS_RATIO.reworded(
    model="ordinal logistic regression",
    kind="ordered",
    offers=frozenset({Capability.PREDICTIONS, Capability.CLASS_PROBABILITIES, Capability.THRESHOLDS}),
    name="common odds ratio",
    plural="common odds ratios",
    of_outcome="{measure} for a higher category of {outcome}",
    modelled="odds of a higher class",
    equation="log odds({outcome} > k)",
    caveat=(
        "A common odds ratio compares the odds of being above a category rather than in or below it, and is taken to "
        "be the same for every category. It is not a ratio of probabilities."
    ),
)


class OrderedProbabilities(Link):
    """The probability of every class, the lowest first: P(y > k - 1) - P(y > k), each an expit."""

    bounds = (0.0, 1.0)

    def mean(self, eta: Array) -> Array:
        above, below = _tails(cumulative_log_odds(eta))
        # As a product, a probability keeps its digits in either tail.
        chances = above[:, :-1] * below[:, 1:]
        chances[:, 1:-1] *= -np.expm1(-np.diff(eta[:, 1:], axis=1, prepend=0))
        return chances

    def average(self, eta: Array, shares: Array) -> Array:
        above = (special.expit(cumulative_log_odds(eta)) @ shares)[..., 0]
        return np.maximum(-np.diff(above, axis=1, prepend=1, append=0), 0)

    def summed_slopes(self, eta: Array, shares: Array, columns: Array) -> tuple[Array, Array]:
        tail = special.expit(-np.abs(cumulative_log_odds(eta)))
        densities = tail * (1 - tail) * shares
        by_coefficients = -np.diff(densities @ columns.T, axis=1, prepend=0, append=0)
        by_cuts = densities.sum(axis=2)[:, :, None] * np.eye(eta.shape[1])[:, 1:]
        return by_coefficients[:, :, None], np.diff(by_cuts, axis=1, prepend=0, append=0)

    def unbounded(self, eta: Array) -> tuple[Array, Array]:
        """Each class's log odds against all the others. Its probability is the difference of two upper tails."""
        above, below = (tail[0] for tail in _tails(cumulative_log_odds(eta[None])))
        inside = np.maximum(self.mean(eta[None])[0], 1e-300)
        others = np.maximum(below[:-1] + above[1:], 1e-300)
        moves = np.zeros((len(above), len(eta)))
        moves[:, 0] = 1
        moves[2:-1, 1:] = -np.eye(len(eta) - 1)
        slopes = -np.diff(moves[:, :, None] * (above * below)[:, None], axis=0)
        return np.log(inside / others), slopes / (inside * others)[:, None]

    def bounded(self, values: Array) -> Array:
        return special.expit(values)


def _tails(log_odds: Array) -> tuple[Array, Array]:
    """The probabilities above and below each cut, with one more cut at either infinity."""
    endless = np.full_like(log_odds[:, :1], np.inf)
    padded = np.concatenate([endless, log_odds, -endless], axis=1)
    return special.expit(padded), special.expit(-padded)


class Ordinal(Family):
    name = "ordinal"
    measure = MEASURE
    link = OrderedProbabilities()
    standardises = "all"
    reports_intercept = False

    def code_outcome(self, response: Response) -> Outcome:
        name = response.name
        ask_about_ranked_codes(response)
        if len(response.order) < 3:
            raise StatReportError(
                f"An ordinal model needs three classes or more, and {name} has only {quoted(response.order)}. Set "
                'family = "logit", which is the same model for two.'
            )
        if not response.declared_order:
            raise StatReportError(
                f"An ordinal model needs the order of {name}, whose classes are {quoted(response.order)}. List them "
                f'from lowest to highest, as in levels = {{ "{name}" = ["lowest", "next", "highest"] }}.'
            )
        return as_classes(response, response.order[0], multiplicative=True)

    def check_options(self, study: Study) -> None:
        super().check_options(study)
        for option in ("event", "baseline"):
            if getattr(study, option) is not None:
                raise StatReportError(
                    f"An ordinal model has no {option}: its odds are those of a higher class. Leave {option} out, "
                    "and give the order in levels."
                )
        if study.penalize_intercept:
            raise StatReportError("An ordinal model's thresholds are never penalised. Leave penalize_intercept out.")

    def likelihood(self, design: Design, matrix: Matrix, weights: Array) -> Objective:
        [outcome] = design.outcomes
        ranks = outcome.values.astype(np.intp)
        return OrderedObjective(matrix=matrix, weights=weights, ranks=ranks, classes=len(outcome.classes))

    def log_likelihood(self, fit: Solved) -> float:
        return -float(fit.likelihood.evaluate(fit.theta).value[0])

    def fitted(self, fit: Solved) -> Array:
        return self.link.mean(fit.eta[None])[0]

    def prediction_columns(self, equation: Equation, values: Array) -> dict[str, Array]:
        return class_columns(equation, values)

    def lacks(self, outcome: Outcome) -> list[tuple[Lack, Array]]:
        """Only a cell that lies wholly in an end class is a cause by itself."""
        ends = [(OnlyOneClass(only=outcome.classes[k]), outcome.values != k) for k in (len(outcome.classes) - 1, 0)]
        everyone = np.ones(len(outcome.values), bool)
        return [*ends, (OneSide(), everyone), (OneSide(), everyone)]

    def limiting_classes(self, outcome: Outcome) -> tuple[str, ...]:
        """None: all classes share the coefficients, so a rare one costs only its own threshold."""
        return ()

    def scorer(self, fit: Solved) -> Scorer:
        return OrderedScorer.of(fit.outcome.values.astype(np.intp), len(fit.outcome.classes), fit.weights)
