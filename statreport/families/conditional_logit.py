"""Conditional logistic regression: cases are compared only with the controls of their own matched sets."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from statreport import limits
from statreport.core.arrays import Array
from statreport.core.conditional import ConditionalObjective
from statreport.core.matched_sets import MatchedSets
from statreport.core.matrix import Matrix
from statreport.core.objective import Objective
from statreport.data.design import Design
from statreport.data.outcomes import Outcome, Response, as_event
from statreport.errors import StatReportError, counted
from statreport.families.family import Family
from statreport.families.link import MonotoneLink
from statreport.families.logit import ODDS_RATIO
from statreport.families.solved import Solved
from statreport.families.stored_equation import Equation, NewRows, with_limits
from statreport.findings.about_estimability import Lack
from statreport.findings.about_matched import NoOverlap, UninformativeSets, WeightsCountMembers
from statreport.findings.finding import Finding
from statreport.results.capabilities import Capability
from statreport.scoring.scorer import MatchedScorer, Scorer
from statreport.study.options import Study

MEASURE = ODDS_RATIO.reworded(
    model="conditional logistic regression",
    kind="matched",
    offers=frozenset({Capability.EVENTS, Capability.MATCHED_SETS}),
    name="matched odds ratio",
    plural="matched odds ratios",
    inverse="exp(z)",
    prediction="relative odds",
    loss="conditional deviance",
    caveat="A matched odds ratio compares members of the same set. It says nothing of how common the outcome is.",
)


class RelativeOdds(MonotoneLink):
    bounds = (0.0, np.inf)
    curved = False

    def bounded(self, values: Array) -> Array:
        with np.errstate(over="ignore"):
            return np.exp(values)

    def density(self, eta: Array) -> Array:
        return self.bounded(eta)


class ConditionalLogit(Family):
    name = "conditional-logit"
    measure = MEASURE
    link = RelativeOdds()
    standardises = "nothing"  # each set's odds are conditioned away
    accepts = frozenset({"strata"})
    reports_intercept = False

    def code_outcome(self, response: Response) -> Outcome:
        if response.strata is None:
            raise StatReportError(
                "A conditional logit needs the matched sets. Add the column that names them to the formula, as in "
                '"case ~ x + strata(set)".'
            )
        outcome = as_event(response, "A conditional logit", multiplicative=True)
        sets = MatchedSets.of(response.strata.codes, outcome.values, response.sample.cases)
        _check_sets(response, sets)
        response.findings.extend(_findings(response, sets))
        return outcome

    def check_options(self, study: Study) -> None:
        super().check_options(study)
        if study.penalize_intercept:
            raise StatReportError("A conditional logit has no intercept. Leave penalize_intercept out.")

    def matched_sets(self, design: Design) -> MatchedSets:
        assert design.strata is not None
        return MatchedSets.of(design.strata.codes, design.outcomes[0].values, design.sample.cases)

    def likelihood(self, design: Design, matrix: Matrix, weights: Array) -> Objective:
        return ConditionalObjective(matrix=matrix, weights=weights, sets=self.matched_sets(design))

    def fitted(self, fit: Solved) -> Array:
        """For each row, the chance that its set's cases are the ones they are."""
        sets = self.matched_sets(fit.design)
        return np.exp(-sets.condition(fit.eta).losses)[:, sets.codes]

    def expected(self, fit: Solved) -> Array:
        """Each row's chance of being a case, given how many its set has."""
        return fit.outcome.values + fit.slopes[:1]

    def predict(self, equation: Equation, rows: NewRows, scale: str) -> dict[str, Array]:
        """Against a member of the same set with the average of every column, so the intercept cancels."""
        matrix = rows.matrix.copy()
        matrix[:, 0] = 0
        return super().predict(equation, replace(rows, matrix=matrix), scale)

    def prediction_columns(self, equation: Equation, values: Array) -> dict[str, Array]:
        return with_limits("relative_odds", values[:, 0])

    def lacks(self, outcome: Outcome) -> list[tuple[Lack, Array]]:
        """No cell is a cause by itself, since only comparisons within sets count: for its controls, or its cases."""
        return [(NoOverlap(), np.ones(len(outcome.values), bool))] * 2

    def scorer(self, fit: Solved) -> Scorer:
        return MatchedScorer(self.matched_sets(fit.design))


def _check_sets(response: Response, sets: MatchedSets) -> None:
    sample = response.sample
    if not sets.informative.any():
        raise StatReportError(
            f"None of the {counted(len(sets.sizes), 'matched set')} has both a case and a control of {response.name} "
            "among the analysed rows, so there is nothing to compare. Check that strata() names the column that a "
            "case shares with its controls."
        )
    steps = sets.sizes * sets.counts.astype(float)
    if steps.max() > limits.MATCHED_SET_STEPS or steps.sum() > limits.MATCHED_STEPS:
        largest = steps.argmax()
        raise StatReportError(
            f"The sets are too large for an exact conditional likelihood: one has {sets.cases[largest]:,} cases among "
            f"{sets.sizes[largest]:,} members. Such sets need no conditioning: take the variable out of strata(), and "
            "add it as a category of an ordinary logit."
        )
    leaders = sets.firsts[sets.codes]
    for clusters, name in zip(sample.cluster_ways, response.study.cluster_columns, strict=False):
        response.refuse_rows(
            clusters != clusters[leaders],
            f"A matched set spans several clusters of {name}",
            "Each set must lie within one cluster. If sets are numbered afresh in each, name both inside strata().",
        )
    if sample.survey and sample.clusters is None:
        raise StatReportError(
            "A survey of matched sets is sampled by whole sets. Name them, or larger units, in cluster."
        )
    if not sample.frequency:
        response.refuse_rows(
            ~np.isclose(sample.weights, sample.weights[leaders], rtol=1e-9, atol=0),
            "A sampling weight differs from that of the first row of its matched set",
            "A conditional likelihood weights whole sets: give all rows of a set the same weight.",
        )


def _findings(response: Response, sets: MatchedSets) -> Iterator[Finding]:
    if not sets.informative.all():
        yield UninformativeSets(
            sets=len(sets.sizes),
            without_cases=int((sets.cases == 0).sum()),
            without_controls=int((sets.cases == sets.sizes).sum()),
        )
    if sets.copies.max() > 1 and (sets.copies == sets.copies[sets.firsts][sets.codes]).all():
        yield WeightsCountMembers(weights=response.study.weights or "")
