"""The test that all coefficients of some columns are zero, in every vector, by the method of the intervals."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from statreport.core.arrays import Array
from statreport.core.distributions import Significance, significance
from statreport.core.linalg import split_space
from statreport.core.newton import newton
from statreport.core.newton_steps import free_inverse
from statreport.core.separation import Fate
from statreport.core.solution import Status
from statreport.estimates.estimates import Estimates, Intervals
from statreport.estimates.few_rows import has_no_test, rao_scott_test
from statreport.estimates.likelihood.maximum import LikelihoodEstimates, likelihood_of
from statreport.estimates.likelihood.profile import likelihood_ratios
from statreport.results.capabilities import Capability
from statreport.results.estimate_records import SignificanceKind

SMALLEST_P = 1e-300
"""Below it, a p-value no longer tells its statistic."""


class TermSignificance(NamedTuple):
    significance: Significance = Significance()
    df: int = 0
    """The number of coefficients that it tests."""
    kind: SignificanceKind | None = None

    @property
    def p_value(self) -> float:
        return self.significance.p_value

    def fields(self) -> dict[str, Any]:
        """As a record has them. A Wald F is χ² / df, even on infinite degrees of freedom."""
        statistic, degrees, p_value = self.significance
        if np.isnan(p_value):
            return {"p_value": None}
        if self.kind == "Wald F" and np.isinf(degrees):
            statistic /= self.df
        return {"statistic": statistic, "df_denominator": degrees, "p_value": p_value, "method": self.kind}


def term_tests(
    estimates: Estimates, groups: Sequence[Sequence[int]], known: Intervals | None = None
) -> list[TermSignificance]:
    """A test for each group of columns. That of one coefficient agrees with its interval, which may be `known`."""
    tests = []
    profiled: dict[int, Array] = {}
    for place, group in enumerate(groups):
        columns = [column for column in group if column not in estimates.basis.aliases]
        count = len(columns) * estimates.vectors
        test = TermSignificance(df=count)
        if estimates.shrunk or not columns:
            tests.append(test)
            continue
        rows = np.equal.outer(columns, np.arange(estimates.width)).astype(float)
        intervals = known.take(columns) if known else estimates.contrasts(rows, profiled=False)
        by_ratio = _by_ratio(estimates, count)
        if np.isin(intervals.status, ("no data", "collinear", *["separated"] * (not by_ratio))).any():
            test = _reduced_test(estimates, group)
            test = test._replace(df=test.df or count)
        elif by_ratio and known and count == 1 and (_tells_its_statistic(intervals) or not estimates.refits_freely):
            p_value = intervals.p_value.item()
            test = TermSignificance(Significance(special.chdtri(1, p_value), np.inf, p_value), 1, _ratio(estimates))
        elif by_ratio:
            profiled[place] = estimates.functionals(rows)
        elif count == 1:
            test = _single(estimates, intervals, estimates.functionals(rows))
        elif np.isfinite(intervals.std_error).all():
            test = _joint(estimates, _orthonormal(estimates.functionals(rows)))
        tests.append(test)
    ratios = likelihood_ratios(likelihood_of(estimates).peak, list(profiled.values())) if profiled else np.zeros(0)
    for place, statistic in zip(profiled, ratios, strict=True):
        tests[place] = TermSignificance(significance(statistic, tests[place].df), tests[place].df, _ratio(estimates))
    return tests


def contrast_test(estimates: Estimates, rows: Array) -> TermSignificance:
    """That independent contrasts of the raw columns are all zero. There is none unless each can be estimated."""
    count = len(rows) * estimates.vectors
    intervals = estimates.contrasts(rows, profiled=False)
    if (intervals.status != "estimated").any() or not np.isfinite(intervals.std_error).all():
        return TermSignificance(df=count)
    tested = estimates.functionals(rows)
    if _by_ratio(estimates, count):
        [statistic] = likelihood_ratios(likelihood_of(estimates).peak, [tested])
        return TermSignificance(significance(statistic, count), count, _ratio(estimates))
    return _single(estimates, intervals, tested) if count == 1 else _joint(estimates, _orthonormal(tested))


def _tells_its_statistic(intervals: Intervals) -> bool:
    return intervals.status.item() != "separated" and not intervals.p_value.item() < SMALLEST_P


def _wald_is_asked(estimates: Estimates) -> bool:
    """The pooled test of imputed sets is a Wald F already."""
    return estimates.study.joint_test == "wald" and len(estimates.sets) == 1


def _by_ratio(estimates: Estimates, count: int) -> bool:
    return estimates.method == "profile" and not (count > 1 and _wald_is_asked(estimates))


def _ratio(estimates: Estimates) -> SignificanceKind:
    return "penalised likelihood-ratio" if estimates.study.penalty == "firth" else "likelihood-ratio"


def _wald_kind(estimates: Estimates) -> SignificanceKind:
    if len(estimates.sets) > 1:
        return "pooled Wald"
    if _wald_is_asked(estimates):
        return "Wald F"
    exact = estimates.method == "t" and Capability.LIKELIHOOD in estimates.offers and not estimates.model.robust
    return "F" if exact or estimates.joint_kind == "F" else "Wald"


def _joint(estimates: Estimates, tested: Array) -> TermSignificance:
    if estimates.weak and estimates.weakly_identified(tested).any():
        return TermSignificance(Significance(p_value=estimates.weak.p_value(tested)), len(tested), "Anderson-Rubin")
    if has_no_test(estimates, tested):
        return TermSignificance(df=len(tested))
    if len(tested) > 1 and (test := rao_scott_test(estimates, tested)):
        return TermSignificance(test, len(tested), "Rao-Scott")
    if _wald_is_asked(estimates):
        return TermSignificance(estimates.wald_test(tested), len(tested), "Wald F")
    kind = _wald_kind(estimates) if estimates.joint_kind == "Wald" else estimates.joint_kind
    return TermSignificance(estimates.joint_test(tested), len(tested), kind)


def _single(estimates: Estimates, intervals: Intervals, functional: Array) -> TermSignificance:
    """The square of the coefficient's t or z."""
    if not (error := intervals.std_error.item()) > 0:
        return TermSignificance(df=1)
    if estimates.weakly_identified(functional).any():
        return TermSignificance(Significance(p_value=intervals.p_value.item()), 1, "Anderson-Rubin")
    statistic = (intervals.estimate.item() / error) ** 2
    test = Significance(statistic, estimates.degrees_of(functional).item(), intervals.p_value.item())
    return TermSignificance(test, 1, _wald_kind(estimates))


def _reduced_test(estimates: Estimates, columns: Sequence[int]) -> TermSignificance:
    """Where a cell is empty or separated. The hypothesis is still the model without these columns, as in an analysis
    of deviance, and the degrees of freedom are the combinations of them that the data speak of.

    The model's joint test needs finite estimates, so under separation the likelihood ratio stands in. Where errors are
    robust, the p-value is then the larger of that and a robust score test's: the first trusts the model, and the
    second sees too little variance in a cell without events.
    """
    rows = _unaliased(estimates, columns)
    if not len(rows) or estimates.sets[0].nested(rows).any():
        return TermSignificance()
    tested = informed_functionals(estimates, columns)
    separated = estimates.limit is not None and (estimates.limit.fates(tested) != Fate.FINITE).any()
    if not len(tested) or (separated and (len(estimates.sets) > 1 or Capability.LIKELIHOOD not in estimates.offers)):
        return TermSignificance()
    if not (separated or _by_ratio(estimates, len(tested))):
        return _joint(estimates, tested)
    fit = likelihood_of(estimates)
    test = significance(likelihood_ratios(fit.peak, [tested])[0], len(tested))
    if not fit.model.robust:
        return TermSignificance(test, len(tested), _ratio(estimates))
    if not (score := _robust_score_test(fit, tested)).p_value <= test.p_value:
        test = score
    return TermSignificance(test, len(tested), "likelihood-ratio or robust score")


def informed_functionals(estimates: Estimates, columns: Sequence[int]) -> Array:
    """Orthonormal functionals that span all that the data say of these columns alone."""
    if not len(rows := _unaliased(estimates, columns)):
        return np.zeros((0, len(estimates.values)))
    tested = _orthonormal(estimates.functionals(rows))
    if (held := estimates.family.held(estimates.design)).any():
        tested = _orthonormal(estimates.functionals(rows)[(~held @ (rows != 0).T).ravel()])
    if limit := estimates.limit:
        uninformed = split_space(limit.cone)[1] @ limit.null if len(limit.cone) else limit.null
        tested = _orthogonal_combinations(tested, uninformed) @ tested
    return tested


def _orthonormal(functionals: Array) -> Array:
    return split_space(functionals / np.linalg.norm(functionals, axis=1, keepdims=True), 1e-14)[0]


def _unaliased(estimates: Estimates, columns: Sequence[int]) -> Array:
    """Contrasts of the raw columns that span all that can be estimated of these alone."""
    kept = [column for column in columns if column not in estimates.dropped]
    rows = np.equal.outer(kept, np.arange(estimates.width)).astype(float)
    directions = estimates.undetermined / np.linalg.norm(estimates.undetermined, axis=1, keepdims=True)
    return _orthogonal_combinations(rows, directions) @ rows * estimates.basis.scale


def _orthogonal_combinations(rows: Array, directions: Array) -> Array:
    """Orthonormal mixtures of the `rows` with no part along any of the `directions`. Both are of unit length."""
    if not len(rows) or not len(directions):
        return np.eye(len(rows))
    _, sizes, mixtures = np.linalg.svd(directions @ rows.T)
    return mixtures[np.count_nonzero(sizes > 1e-6) :]


def _robust_score_test(fit: LikelihoodEstimates, tested: Array) -> Significance:
    """At the fit under the hypothesis, on the efficient scores; without those that its own separation takes away."""
    likelihood = fit.likelihood
    pinned = (tested.T @ tested)[None]
    start = likelihood.start()
    null = newton(likelihood, start - start @ pinned[0], pinned, patient=True)
    if null.status[0] != Status.CONVERGED:
        return Significance()
    hessian = likelihood.evaluate(null.theta, value=False, hessian=True).hessian
    efficient = tested - tested @ hessian[0] @ free_inverse(hessian, pinned, likelihood.totals, 1e-13)[0]
    sizes, directions = np.linalg.eigh(efficient @ hessian[0] @ efficient.T)
    informed = directions.T[sizes > 1e-7 * np.trace(hessian[0])]
    if not len(informed):
        return Significance()
    return fit.model.sampling.score_test(likelihood, null.theta, informed @ efficient, None)
