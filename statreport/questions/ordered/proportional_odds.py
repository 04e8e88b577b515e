"""Brant's test of proportional odds, in its score form.

Each split of the classes into lower and higher is a logit, and the hypothesis is that their slopes agree. Each logit
takes one Newton step from the ordinal fit, so none can be separated, and the covariance is that under the hypothesis.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
from scipy import special

from statreport.core.arrays import Array
from statreport.core.cumulative_logit import cumulative_log_odds
from statreport.core.linalg import split_space
from statreport.core.losses import Logistic
from statreport.core.row_objective import RowObjective
from statreport.estimates.estimates import Estimates
from statreport.estimates.likelihood.maximum import LikelihoodEstimates, likelihood_of
from statreport.findings.about_assumptions import STRICT
from statreport.findings.about_ordered import FewOnOneSide, NonProportionalOdds
from statreport.findings.finding import Finding
from statreport.questions.assumption import Assumption, Examination, failing_terms
from statreport.results.capabilities import Capability
from statreport.results.model_records import ProportionalityRecord

FEWEST_CASES = 15
"""A class with fewer is tested as one with its neighbour."""
MOST_SPLITS = 6
MOST_PARAMETERS = 1500
FEWEST_EXPECTED = 2.0
FEWEST_EXPECTED_IF_ROBUST = 8.0
"""The effective cases of every class that each tested column needs. Below these the test rejects too often."""


@dataclass(frozen=True)
class OddsTests:
    overall: float = np.nan
    by_term: dict[str, float] = field(default_factory=dict)


def proportional_odds(fit: LikelihoodEstimates) -> OddsTests:
    """NaN, or no entry, where there is no test that can be trusted."""
    matrix = fit.likelihood.matrix
    cuts = _cuts(np.bincount(fit.outcome.values, fit.cases))
    if fit.shrunk or fit.limit or fit.nesting or len(cuts) < 2 or len(cuts) * matrix.width > MOST_PARAMETERS:
        return OddsTests()
    splits = _Splits(fit, cuts)
    encoding = fit.design.encoding
    identity = np.eye(len(encoding.names))
    fewest = FEWEST_EXPECTED_IF_ROBUST if fit.model.robust else FEWEST_EXPECTED
    tested: dict[str, Array] = {}
    for term in encoding.terms:
        rows = identity[encoding.spans[term.name]]
        if term.factors and len(rows := rows[~fit.aliased(rows)]):
            tested[term.name] = fit.basis.working(rows)
    sound = {name: rows for name, rows in tested.items() if splits.support(rows) >= fewest}
    if not sound:
        return OddsTests()
    overall = splits.test(np.vstack(list(sound.values()))) if len(sound) == len(tested) else np.nan
    return OddsTests(overall, {name: splits.test(rows) for name, rows in sound.items()})


def _cuts(counts: Array) -> list[int]:
    """Those that are left when the smallest classes have joined their smaller neighbours."""
    cuts = list(range(len(counts) - 1))
    while cuts:
        sizes = np.add.reduceat(counts, [0, *(cut + 1 for cut in cuts)])
        if sizes.min() >= FEWEST_CASES and len(cuts) <= MOST_SPLITS:
            break
        smallest = int(sizes.argmin())
        beside = [place for place in (smallest - 1, smallest) if 0 <= place < len(cuts)]
        del cuts[min(beside, key=lambda place: sizes[place] + sizes[place + 1])]
    return cuts


class _Splits:
    """The logits of some cuts, at the ordinal fit."""

    def __init__(self, fit: LikelihoodEstimates, cuts: Sequence[int]) -> None:
        self.fit = fit
        matrix = fit.likelihood.matrix
        log_odds = cumulative_log_odds(fit.eta[None])[0, list(cuts)]
        self.above = special.expit(log_odds)
        target = (fit.outcome.values > np.array(cuts)[:, None]).astype(float)
        self.logits = RowObjective(
            row_loss=Logistic(), matrix=matrix, target=target[None], weights=fit.likelihood.weights
        )
        theta = np.repeat(fit.theta[:, : matrix.width], len(cuts), axis=0)
        theta[:, 0] += (log_odds[:, 0] - fit.eta[0, 0]) / matrix.columns[0, 0]
        self.theta = theta.reshape(1, -1)
        places = range(len(cuts))
        upper = {
            (low, high): matrix.plain_grams((fit.weights * self.above[high] * (1 - self.above[low]))[None], slice(None))
            for low in places
            for high in places[low:]
        }
        self.variance = np.block([[upper[min(k, m), max(k, m)][0] for m in places] for k in places])
        self.inverses = [np.linalg.pinv(upper[k, k][0], hermitian=True) for k in places]

    def test(self, functionals: Array) -> float:
        rows = split_space(functionals / np.linalg.norm(functionals, axis=1, keepdims=True), 1e-14)[0]
        count, width = rows.shape
        efficient: Array = np.zeros((len(self.inverses) - 1, count, len(self.inverses), width))
        for place, (lower, higher) in enumerate(pairwise(self.inverses)):
            efficient[place, :, place] = rows @ lower
            efficient[place, :, place + 1] = -rows @ higher
        efficient = efficient.reshape(-1, self.theta.size)
        variance = None if self.fit.model.robust else efficient @ self.variance @ efficient.T
        return self.fit.model.sampling.score_test(self.logits, self.theta, efficient, variance).p_value

    def support(self, functionals: Array) -> float:
        """The fewest cases of a class that in effect inform one of these coefficients.

        For a rare level, that is about how many of its cases are expected in the class.
        """
        fit = self.fit
        chances = -np.diff(self.above, axis=0, prepend=1, append=0) * fit.cases
        fewest = np.inf
        for functional in functionals:
            squares = (functional @ fit.likelihood.matrix.columns * fit.weights / fit.cases) ** 2
            fewest = min(fewest, float(((chances @ squares) ** 2 / (chances @ squares**2)).min()))
        return fewest


class ProportionalOddsQuestion(Assumption):
    record = ProportionalityRecord
    section = "diagnostics"
    needs = frozenset({Capability.LIKELIHOOD, Capability.THRESHOLDS})

    @classmethod
    def examine(cls, estimates: Estimates) -> Examination:
        fit = likelihood_of(estimates)
        tests = proportional_odds(fit)
        findings: list[Finding] = []
        # The rule for a logit's events, at the split where it is best met.
        below = np.cumsum(np.bincount(fit.outcome.values, fit.cases))
        cases, parameters = int(np.minimum(below, below[-1] - below).max()), fit.basis.matrix.width - 1
        if not fit.shrunk and cases < 10 * parameters:
            findings.append(FewOnOneSide(outcome=fit.outcome.name, cases=cases, parameters=parameters))
        if (failing := failing_terms(tests.by_term)) or tests.overall < STRICT:
            findings.append(NonProportionalOdds(outcome=fit.outcome.name, terms=failing))
        return Examination(ProportionalityRecord(proportional_p=tests.overall), findings, proportional_p=tests.by_term)
