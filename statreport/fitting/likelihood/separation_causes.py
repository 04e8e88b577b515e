"""Which cells and predictors leave a likelihood without a finite optimum."""

from collections.abc import Sequence

import numpy as np

from statreport.core.arrays import Array
from statreport.core.newton import newton
from statreport.core.separation import Limit, solve_to_limit
from statreport.data.encoding import Term
from statreport.estimates.comparisons import cells_of
from statreport.estimates.likelihood.maximum import LikelihoodEstimates
from statreport.estimates.specification import Specification
from statreport.findings.about_estimability import SeparatedCell, SeparatingPattern, Separation, UninformedForOutcome
from statreport.findings.finding import Finding
from statreport.fitting.likelihood.problem import pose
from statreport.results.capabilities import Capability


def separation_findings(fit: LikelihoodEstimates) -> list[Finding]:
    if fit.limit is None:
        return []
    names = fit.design.encoding.names
    status = fit.statuses(np.eye(len(names)))
    findings: list[Finding] = []
    if unknown := [names[column] for column in np.flatnonzero((status == "no data").any(axis=0))]:
        findings.append(UninformedForOutcome(outcome=fit.outcome.name, coefficients=unknown, rows=fit.n))
    if fit.separated:
        findings.append(_separation(fit, fit.limit, status))
    return findings


def _separation(fit: LikelihoodEstimates, limit: Limit, status: Array) -> Separation:
    encoding = fit.design.encoding
    lacks = fit.family.lacks(fit.outcome)
    margins = fit.likelihood.margins()
    unexplained = margins.rows_of(limit.separated).copy()
    standing = margins.rows_of(margins.present & ~limit.separated)
    cells = []
    for cell, rows in cells_of(fit.design):
        rows = rows & (fit.weights > 0)
        for k, (lack, having) in enumerate(lacks):
            if not (having | standing[k])[rows].any() and unexplained[k, rows].any():
                cells.append(SeparatedCell(cell=cell, lack=lack, cases=int(fit.cases[rows].sum())))
                unexplained[k, rows] = False
    pattern = None
    if unexplained.any():
        pattern = SeparatingPattern(
            terms=_separating_terms(fit, limit, unexplained, status),
            lacks=[lacks[k][0] for k in np.flatnonzero(unexplained.any(axis=1))],
            cases=int(fit.cases[unexplained.any(axis=0)].sum()),
        )
    first = int(encoding.intercept)
    infinite = np.flatnonzero((status == "separated").any(axis=0))
    blamed = {name for separated in cells for name in separated.cell}
    predictors = fit.design.predictors
    return Separation(
        outcome=fit.outcome.name,
        cases=fit.n,
        complete=not standing.any(),
        cells=cells,
        pattern=pattern,
        infinite=[encoding.names[column] for column in infinite if column >= first],
        several_equations=Capability.CLASS_EQUATIONS in fit.offers,
        of_times=Capability.RISKS_BY_TIME in fit.offers,
        others_stand=bool((status == "estimated")[:, first:].any()),
        penalty=fit.family.finite_penalty,
        mergeable=len(fit.outcome.classes) > 2 or any(len(fit.design.levels(name)) > 2 for name in blamed),
        subject=next(iter(predictors)) if len(predictors) == 1 else fit.design.exposure,
    )


def _separating_terms(fit: LikelihoodEstimates, limit: Limit, margins: Array, status: Array) -> list[str]:
    """A set of terms that separates these margins, from which none can be spared."""
    encoding = fit.design.encoding
    basis = fit.basis
    terms = [
        term for term in encoding.terms if term.factors and (status[:, encoding.spans[term.name]] == "separated").any()
    ]
    pull = np.abs(basis.raw(fit.likelihood.coefficients(limit.direction[None])[0]) * basis.deviation).max(axis=0)
    index = [outcome.name for outcome in fit.design.outcomes].index(fit.outcome.name)

    def separates(chosen: Sequence[Term]) -> bool:
        smaller = fit.design.restricted([term.factors for term in chosen])
        member = pose(Specification(smaller, fit.family, fit.study)).outcome(index)
        reached = solve_to_limit(member, member.start(), newton)[1].get(0)
        return reached is not None and bool(member.margins().rows_of(reached.separated)[margins].all())

    terms.sort(key=lambda term: -pull[encoding.spans[term.name]].max())
    if alone := next((term for term in terms[:3] if separates([term])), None):
        return [alone.name]
    for term in terms[::-1][:40]:
        if len(terms) > 1 and separates(fewer := [other for other in terms if other is not term]):
            terms = fewer
    return [term.name for term in encoding.terms if term in terms]
