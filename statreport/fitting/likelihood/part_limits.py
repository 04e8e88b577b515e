"""Why a hurdle or zero-inflated model has no single finite optimum."""

import numpy as np

from statreport.estimates.two_part_estimates import TwoPartEstimates
from statreport.findings.about_zeros import LogarithmicSeries, NoExcessZeros, PartAtItsLimit, SeveralOptima
from statreport.findings.finding import Finding


def part_findings(fit: TwoPartEstimates) -> list[Finding]:
    name, summit = fit.outcome.name, fit.summit
    findings: list[Finding] = [SeveralOptima(outcome=name, gap=summit.rivals[0])] if summit.rivals else []
    findings += [NoExcessZeros(outcome=name)] * summit.uninflated
    findings += [LogarithmicSeries(outcome=name)] * fit.logarithmic_series
    if fit.limit is None:
        return findings
    lost = np.isin(fit.statuses(np.eye(fit.width)), ("separated", "no data")) & ~fit.family.held(fit.design)
    lost[0, 0] &= not fit.logarithmic_series
    names, columns = fit.design.encoding.names, fit.basis.matrix.columns
    for vector, part in enumerate(["count"] if summit.uninflated else ["count", "zero"]):
        if lost[vector].any():
            terms = dict.fromkeys(names[column][0] for column in np.flatnonzero(lost[vector]) if column)
            moved = np.abs(fit.likelihood.coefficients(fit.limit.null)[:, vector] @ columns).max(axis=0) > 1e-6
            cases, hurdle = int(fit.cases[moved].sum()), fit.equations.mixing.truncated
            findings.append(PartAtItsLimit(outcome=name, part=part, terms=list(terms), cases=cases, hurdle=hurdle))
    return findings
