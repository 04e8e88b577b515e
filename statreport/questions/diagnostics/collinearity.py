"""Columns that others or absorbed effects determine, wholly or nearly; and errors that such effects put in doubt."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from statreport.core.arrays import Array
from statreport.data.encoding import Term
from statreport.data.samples.absorbed_effects import count_parameters
from statreport.estimates.absorbing import FEWEST_CLUSTERS
from statreport.estimates.comparisons import cells_of
from statreport.estimates.estimates import Estimates, Intervals
from statreport.estimates.level_effects import vanished_rows
from statreport.estimates.likelihood.maximum import likelihood_of
from statreport.findings.about_absorbed import (
    AbsorbedPredictor,
    SeparatedByEffects,
    UnclusteredEffects,
    UncorrectedErrors,
)
from statreport.findings.about_estimability import Collinear, EmptyCells
from statreport.findings.about_matched import ConstantWithinSets
from statreport.findings.finding import Finding
from statreport.results.capabilities import Capability

NOTICEABLE = 0.05


def collinearity_findings(estimates: Estimates, empty: list[dict[str, Any]] | None = None) -> list[Finding]:
    """`empty` has the cells without rows, if the design cannot tell them."""
    encoding = estimates.design.encoding
    aliases = estimates.basis.aliases
    if not aliases:
        return []
    if empty is None:
        empty = [cell for cell, rows in cells_of(estimates.design) if not rows.any()]
    findings: list[Finding] = [EmptyCells(cells=empty)] if empty else []
    crossed = {frozenset(cell) for cell in empty}
    for term in encoding.terms:
        lost = [column for column in encoding.spans[term.name] if column in aliases]
        if not lost or any(names <= set(term.factors) for names in crossed):
            continue
        constant = [column for column in lost if np.count_nonzero(aliases[column]) == 1]
        if estimates.model.matched_sets and constant:
            findings.append(ConstantWithinSets(coefficients=[encoding.names[column] for column in constant]))
            if not (lost := [column for column in lost if column not in constant]):
                continue
        involved = np.any([aliases[column] for column in lost], axis=0)
        others = dict.fromkeys(encoding.names[column][0] for column in np.flatnonzero(involved))
        partners = [name for name in others if name != term.name]
        findings.append(
            _absorbed_term(estimates, term, lost, partners)
            or Collinear(
                coefficients=[encoding.names[column] for column in lost],
                partners=partners,
                rows=estimates.design.sample.table_rows,
                dropped=lost[0] in estimates.dropped,
                matched=estimates.model.matched_sets is not None,
            )
        )
    return findings


def inflation_factors(estimates: Estimates, known: Intervals) -> dict[str, float]:
    """Fox and Monette's generalised VIF of each term, among the coefficients that are estimated.

    It is det(R₁₁) det((R⁻¹)₁₁), where R is their correlation matrix under the model, and ₁₁ the term's block.
    """
    if estimates.shrunk or Capability.DIAGNOSTICS not in estimates.offers:
        return {}
    encoding = estimates.design.encoding
    width = len(encoding.names)
    kept = (known.status[:, :width] == "estimated") & (np.arange(width) >= encoding.intercept)
    fit = likelihood_of(estimates.sets[0].source_of_limit)
    values, vectors = np.linalg.eigh(fit.inverse)
    root = fit.functionals(np.eye(width))[kept.ravel()] @ (vectors * np.sqrt(np.maximum(values, 0)))
    root /= np.linalg.norm(root, axis=1, keepdims=True)
    inverse_root = np.linalg.pinv(root).T
    columns = np.nonzero(kept)[1]
    factors = {}
    for name, span in encoding.spans.items():
        if kept[:, span].all():
            of_term = np.isin(columns, span)
            volumes = (np.linalg.svd(part[of_term], compute_uv=False) for part in (root, inverse_root))
            factors[name] = float(np.exp(2 * sum(np.log(sizes).sum() for sizes in volumes)))
    return factors


def _absorbed_term(estimates: Estimates, term: Term, lost: list[int], partners: list[str]) -> Finding | None:
    """If it is the effects, and not the `partners` alone, that determine the term's `lost` columns."""
    design = estimates.design
    if not design.absorbed or not any(_needs_effects(estimates, estimates.basis.aliases[column]) for column in lost):
        return None
    encoding = design.encoding
    crossings = [other for other in encoding.terms if set(term.factors) < set(other.factors)]
    return AbsorbedPredictor(
        coefficients=[encoding.names[column] for column in lost],
        whole=len(lost) == len(term.columns),
        effects=[effect.name for effect in design.absorbed],
        partners=partners,
        interacts=any(set(encoding.spans[other.name]).isdisjoint(estimates.basis.aliases) for other in crossings),
    )


def _needs_effects(estimates: Estimates, alias: Array) -> bool:
    """Whether a combination that is zero in the swept columns varies in the raw ones."""
    basis = estimates.basis
    multipliers = alias / basis.scale
    raw = sum(factor * column for factor, column in zip(multipliers, estimates.design.columns(), strict=True) if factor)
    return bool(np.std(raw) > 1e-6 * (np.abs(multipliers) @ basis.deviation))


def doubtful_errors(estimates: Estimates) -> Iterator[Finding]:
    design = estimates.design
    if design.absorbed and not estimates.limit and (rows := int(vanished_rows(estimates).sum())):
        effects = [effect.name for effect in design.absorbed]
        yield SeparatedByEffects(outcome=estimates.outcome.name, effects=effects, rows=rows)
    if not design.absorbed or design.sample.clusters is not None:
        return
    largest = max(design.absorbed, key=lambda effect: effect.levels)
    if largest.levels >= FEWEST_CLUSTERS:
        yield UnclusteredEffects(effect=largest.name)
    parameters = count_parameters(design.absorbed)
    cases = int(design.sample.cases.sum())
    uncorrected = estimates.model.robust and estimates.model.covariance not in ("hc1", "jackknife")
    if uncorrected and parameters > NOTICEABLE * cases:
        yield UncorrectedErrors(parameters=parameters, cases=cases)
