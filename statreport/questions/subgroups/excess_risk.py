"""Interaction on the additive scale, between a binary exposure and a binary modifier."""

from typing import Any

import numpy as np

from statreport.estimates import comparisons
from statreport.estimates.estimates import Estimates
from statreport.results.subgroup_records import ExcessRisk
from statreport.study.spellings import level_text

SIGNS = np.array([-1.0, -1.0, 1.0])
"""Of the ratios for the exposure alone, the modifier alone, and both."""


def excess_risk(estimates: Estimates, modifier: str, exposed: Any, unexposed: Any) -> ExcessRisk | None:
    """RERI = R₁₁ - R₁₀ - R₀₁ + 1, from the ratios against those with neither factor.

    Zou's interval (MOVER) allows for the skew of each ratio, where the delta method's covers too rarely: each limit is
    √(d' C d) away, with d the ratios' distances to their own limits on that side, and C their correlations.
    """
    design = estimates.design
    exposure = design.predictors[design.exposure or ""]
    other = design.predictors[modifier]
    against = comparisons.reference_of(design, modifier)
    [level] = (group for group in comparisons.groups_of(design, modifier) if group != against)
    alone, within = (
        comparisons.contrast_rows(design, exposure, [exposed], unexposed, {modifier: group})
        for group in (against, level)
    )
    modifier_alone = comparisons.contrast_rows(design, other, [level], against, {exposure.name: unexposed})
    rows = np.vstack([alone, modifier_alone, modifier_alone + within])
    intervals = estimates.contrasts(rows, profiled=False)
    logarithms = np.vstack([intervals.estimate, intervals.lower, intervals.upper])
    if not (np.abs(logarithms) < 30).all():
        return None
    ratios, lower, upper = np.exp(logarithms)
    functionals = estimates.functionals(rows)
    covariance = functionals @ estimates.covariance @ functionals.T
    spreads = np.sqrt(np.diag(covariance))
    correlation = covariance / np.outer(spreads, spreads)
    downward = SIGNS * np.abs(ratios - np.where(SIGNS > 0, lower, upper))
    upward = SIGNS * np.abs(ratios - np.where(SIGNS > 0, upper, lower))
    estimate = SIGNS @ ratios + 1
    return ExcessRisk(
        outcome=estimates.outcome.name,
        term=modifier,
        level=level_text(level),
        against=level_text(against),
        ratio_exposure=ratios[0],
        ratio_subgroup=ratios[1],
        ratio_both=ratios[2],
        estimate=estimate,
        lower=estimate - np.sqrt(downward @ correlation @ downward),
        upper=estimate + np.sqrt(upward @ correlation @ upward),
    )
