"""Which rows share a curve of censoring, in a model of the subdistribution."""

import numpy as np

from statreport.core.arrays import Array
from statreport.core.distributions import tail_probability
from statreport.core.follow_up import Competition, FollowUp
from statreport.core.matrix import Matrix
from statreport.core.partial_likelihood import PartialLikelihood
from statreport.data.design import Design
from statreport.data.designs.status import endings
from statreport.data.values import as_category, kind_of

MOST_CENSORING_GROUPS = 12
UNEVEN = 0.05
"""The p-value under which groups get censoring curves of their own."""


def censoring_predictor(design: Design) -> str | None:
    """The exposure, or a lone predictor, if censoring differs by it. One curve for all would then bias its ratio."""
    names = list(design.predictors)
    name = design.exposure if design.exposure in names else names[0] if len(names) == 1 else None
    return name if name and censoring_p(design, name) < UNEVEN else None


def competition_of(design: Design) -> Competition:
    if settled := design.outcomes[0].competition:
        return settled
    name, codes = censoring_predictor(design), endings(design).codes
    return Competition(codes > 1, _groups_by(design, name) if name else np.zeros(len(codes), np.int64), codes == 0)


def _groups_by(design: Design, name: str) -> Array:
    """Codes of a predictor's values, of which the rarest may share one; or of its quarters, if it is a measurement."""
    values = design.values(name)
    if kind_of(values) == "category":
        codes = as_category(values).codes.astype(np.int64)
        ranks = np.argsort(np.argsort(-np.bincount(codes, design.sample.cases), kind="stable"))
        return np.asarray(np.minimum(ranks, MOST_CENSORING_GROUPS - 1)[codes])
    distinct, codes = np.unique(values, return_inverse=True)
    if len(distinct) <= 4:
        return codes
    counts = np.bincount(codes, design.sample.cases)
    quarters = (4 * (np.cumsum(counts) - counts / 2) / counts.sum()).astype(int)
    return np.asarray(np.unique(quarters, return_inverse=True)[1][codes])


def censoring_p(design: Design, name: str) -> float:
    """The score test U' V⁻ U that censoring has the same hazard in a predictor's groups, within any strata."""
    times = design.outcomes[0].times
    assert times is not None
    groups, censored = _groups_by(design, name), endings(design).codes == 0
    if not (censored.any() and groups.any()):
        return 1.0
    columns = (groups == np.arange(groups.max() + 1)[:, None]).astype(float)
    columns[0] = 1
    null = PartialLikelihood(
        matrix=Matrix(columns),
        weights=design.sample.cases[None].astype(float),
        follow_up=FollowUp.of(times, censored, None if design.strata is None else design.strata.codes),
    )
    at_zero = null.evaluate(null.start(), value=False, hessian=True)
    values, directions = np.linalg.eigh(at_zero.hessian[0, 1:, 1:])
    compared = values > 1e-8 * null.totals[0]
    scores = at_zero.gradient[0, 1:] @ directions[:, compared]
    return float(tail_probability((scores**2 / values[compared]).sum(), len(scores))) if len(scores) else 1.0
