"""Terms that too few clusters, or rows, inform."""

from collections.abc import Iterator, Mapping

import numpy as np

from statreport.core.arrays import Array
from statreport.estimates.equations import EquationEstimates
from statreport.estimates.estimates import Estimates
from statreport.estimates.few_rows import has_no_test
from statreport.estimates.term_tests import informed_functionals
from statreport.findings.about_clusters import (
    FewClusters,
    FewDegrees,
    LoneRows,
    NestedInClusters,
    NoClusterTest,
    NoRobustTest,
    TermInFewClusters,
)
from statreport.findings.about_surveys import NoSurveyTest
from statreport.findings.finding import Finding
from statreport.sampling.jackknife import Jackknife
from statreport.sampling.two_way import TwoWayJackknife

FEW_IN_ALL = 20
FEW = 7
"""A term is on few clusters if they are at most so many, and at most a third of all."""
FEW_DEGREES = 4
"""Below this, a t interval is over 40% wider than a normal one, and rests on Satterthwaite's approximation."""


def cluster_findings(fit: Estimates) -> Iterator[Finding]:
    columns = fit.study.cluster_columns
    counts_by_way = [way.count_units(fit.cases) for way in fit.model.sampling.ways[: len(columns)]]  # not matched pairs
    name = columns[int(np.argmin(counts_by_way))] if columns else None
    if fit.shrunk or not fit.model.robust:
        return
    encoding = fit.design.encoding
    outcome = fit.outcome.name if len(fit.design.outcomes) > 1 else None
    aliased = fit.aliased(np.eye(len(encoding.names)))
    nested = fit.nested(np.eye(len(encoding.names))) & ~aliased
    terms = {term.name: encoding.spans[term.name] for term in encoding.terms if term.factors}
    if isinstance(fit.correction, Jackknife | TwoWayJackknife):
        jackknives = fit.correction.ways if isinstance(fit.correction, TwoWayJackknife) else [fit.correction]
        for jackknife, column in zip(jackknives[: len(columns) or 1], [*columns, None], strict=False):
            yield from _thin_terms(fit, jackknife, column, terms, ~nested, outcome)
    if name is None:
        wide = {term: span for term, span in terms.items() if len(span) * fit.vectors > 1}
        if untested := [term for term, span in wide.items() if has_no_test(fit, informed_functionals(fit, span))]:
            yield NoRobustTest(outcome=outcome, terms=untested)
        return
    alone = [term for term, span in terms.items() if nested[span].any()]
    for way, (column, count) in enumerate(zip(columns, counts_by_way, strict=True)):
        if named := _nested_by(fit, way, alone) if len(columns) > 1 else alone:
            yield NestedInClusters(cluster=column, clusters=count, outcome=outcome, terms=named)
    if not (fit.correction or fit.study.strata) and fit.units < FEW_IN_ALL:
        yield FewClusters(cluster=name, clusters=fit.units)
    for way, (column, units) in enumerate(zip(columns, counts_by_way, strict=True)):
        support = {} if fit.correction or not fit.design.sample.cluster_ways else _support(fit, way, ~nested & ~aliased)
        if few := {term: count for term, count in support.items() if 0 < count <= min(FEW, units / 3)}:
            yield TermInFewClusters(cluster=column, clusters=units, outcome=outcome, support=few)
    counts = {term: int((~aliased[span]).sum()) * len(fit.names) for term, span in terms.items() if term not in alone}
    degrees = int(fit.degrees)
    untested = [term for term, count in counts.items() if count > max(degrees, 1)]
    if untested and fit.study.strata:
        yield NoSurveyTest(degrees=degrees, outcome=outcome, terms=untested)
    elif untested:
        yield NoClusterTest(cluster=name, clusters=fit.units, outcome=outcome, terms=untested)


def _nested_by(fit: Estimates, way: int, terms: list[str]) -> list[str]:
    """Those of the terms that rest on one cluster of this kind."""
    first = fit.sets[0]
    nesting = first.nesting_by(way) if terms and isinstance(first, EquationEstimates) else None
    if nesting is None:
        return []
    shares = nesting.shares(fit.basis.working(np.eye(fit.width)))
    return [term for term in terms if shares[fit.design.encoding.spans[term]].max() > 1e-10]


def _thin_terms(
    fit: Estimates,
    jackknife: Jackknife,
    cluster: str | None,
    terms: Mapping[str, range],
    usable: Array,
    outcome: str | None,
) -> Iterator[Finding]:
    """Those with few degrees of freedom, and those that lean on a row which has no residual to show its variance."""
    columns = np.eye(len(usable))
    functionals = fit.functionals(columns)
    estimated = (fit.statuses(columns) == "estimated") & usable
    degrees = np.where(estimated, jackknife.degrees(functionals).reshape(estimated.shape), np.inf).min(axis=0)
    if few := {term: float(degrees[span].min()) for term, span in terms.items() if degrees[span].min() < FEW_DEGREES}:
        yield FewDegrees(cluster=cluster, outcome=outcome, degrees=few)
    leaning = (estimated & (jackknife.lone_shares(functionals).reshape(estimated.shape) > 0.01)).any(axis=0)
    if lone := [term for term, span in terms.items() if leaning[span].any()]:
        yield LoneRows(outcome=outcome, rows=len(jackknife.lone), terms=lone)


def _support(fit: Estimates, way: int, usable: Array) -> dict[str, int]:
    """For each term, the fewest clusters that set one of its usable columns, or its reference level, apart."""
    clusters = fit.design.sample.cluster_ways[way]
    encoding = fit.design.encoding
    rows = np.flatnonzero(fit.weights)
    rows = rows[np.argsort(clusters[rows], kind="stable")]
    starts = np.flatnonzero(np.diff(clusters[rows], prepend=-1))
    # Beside a dummy for every cluster, only what varies within a cluster counts.
    within = fit.nesting is not None and fit.nesting.owners == len(starts)
    within |= any(effect.nested_in(clusters) for effect in fit.design.absorbed)

    def apart(column: Array) -> int:
        low, high = np.minimum.reduceat(column[rows], starts), np.maximum.reduceat(column[rows], starts)
        constants = low[low == high]
        alike = len(constants) if within else np.unique(constants, return_counts=True)[1].max(initial=0)
        return int(len(starts) - alike)

    support = {}
    columns = iter(fit.design.columns())
    for term in encoding.terms:
        span = encoding.spans[term.name]
        total = np.zeros(len(clusters))
        counts = []
        for place in span:
            column = np.broadcast_to(next(columns), total.shape)
            total += column
            if usable[place]:
                counts.append(apart(column))
        if len(span) > 1 and usable[span].all():
            counts.append(apart(total))
        if term.factors:
            support[term.name] = min((count for count in counts if count), default=0)
    return support
