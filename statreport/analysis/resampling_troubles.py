"""The findings about resamples: why some were separated or lacked something, and whether there were enough."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from statreport.core.arrays import Array
from statreport.estimates.comparisons import cells_of
from statreport.estimates.draws import Draws, Refits, State
from statreport.estimates.estimates import Estimates
from statreport.findings.about_resampling import (
    Causes,
    FailedResamples,
    LackingResamples,
    MonteCarloDoubt,
    ResampleGap,
    SeparatedResamples,
)
from statreport.findings.finding import Finding
from statreport.results.estimate_records import Coefficient, Effect
from statreport.results.model_records import ModelResults

FRAGILE = 25
"""A cell with more units than this is empty in fewer than one resample in 10^10."""


@dataclass(frozen=True)
class _Fragile:
    gap: ResampleGap
    rows: Array
    within: int | None
    """For an outcome within a level, that level's own place, if it is small too."""


@dataclass(frozen=True)
class FragileCells:
    """A bootstrap statistic: which small cells are empty in the resamples that are separated or lack something."""

    cells: Sequence[_Fragile]

    @classmethod
    def of(cls, fit: Estimates, share: float) -> Self:
        cells: list[_Fragile] = []

        def add(gap: ResampleGap, rows: Array, within: int | None = None) -> int | None:
            if not 0 < fit.model.sampling.count_units(fit.cases * rows) * share <= FRAGILE:
                return None
            cells.append(_Fragile(gap, np.flatnonzero(rows & (fit.weights > 0)), within))
            return len(cells) - 1

        for label in fit.family.limiting_classes(fit.outcome):
            add(ResampleGap({fit.outcome.name: label}), fit.outcome.values == fit.outcome.classes.index(label))
        lacks = fit.family.lacks(fit.outcome)
        for cell, rows in [] if fit.shrunk else cells_of(fit.design):
            whole = add(ResampleGap(cell), rows)
            for lack, members in lacks:
                add(ResampleGap(cell, lack), rows & members, whole)
        return cls(cells)

    def chance(self, fit: Estimates) -> float:
        """Roughly, that a resample leaves some cell empty."""
        cases = np.array([fit.cases[cell.rows].sum() for cell in self.cells])
        return float(-np.expm1(-np.exp(-cases * fit.study.bootstrap_fraction).sum()))

    def __call__(self, refits: Refits, weights: Array) -> Draws:
        empty = np.zeros((len(weights), len(self.cells)), bool)
        troubled = np.flatnonzero(refits.state != State.ORDINARY)
        if not len(troubled):
            return {"empty": empty}
        for place, cell in enumerate(self.cells):
            empty[troubled, place] = ~weights[np.ix_(troubled, cell.rows)].any(axis=1)
        blamed = empty.copy()
        for place, cell in enumerate(self.cells):
            if cell.gap.lack:
                blamed[:, place] &= refits.state == State.SEPARATED
            if cell.within is not None:
                blamed[:, place] &= ~empty[:, cell.within]
        return {"empty": blamed}

    def findings(self, fit: Estimates, draws: Draws, unbounded: bool) -> list[Finding]:
        state = draws["state"]
        separating = np.array([cell.gap.lack is not None for cell in self.cells], bool)
        about: dict[str, Any] = {
            "outcome": fit.outcome.name,
            "several_outcomes": len(fit.design.outcomes) > 1,
            "replicates": len(state),
        }
        findings: list[Finding] = []
        if (separated := state == State.SEPARATED).any():
            causes = self._causes(fit, draws, separated, separating, np.isinf(draws["values"]))
            findings.append(
                SeparatedResamples(
                    count=int(separated.sum()),
                    causes=None if fit.separated else causes,
                    mergeable=self._mergeable(fit, draws, separated),
                    unbounded=unbounded,
                    penalty=fit.family.finite_penalty,
                    **about,
                )
            )
        if (lacking := (state == State.LACKING) | draws["empty"][:, ~separating].any(axis=1)).any():
            causes = self._causes(fit, draws, lacking, ~separating, np.isnan(draws["values"]))
            mergeable = self._mergeable(fit, draws, lacking)
            findings.append(LackingResamples(count=int(lacking.sum()), causes=causes, mergeable=mergeable, **about))
        if failed := int((state == State.FAILED).sum()):
            findings.append(FailedResamples(count=failed, **about))
        return findings

    def _mergeable(self, fit: Estimates, draws: Draws, members: Array) -> bool:
        blamed = np.flatnonzero(draws["empty"][members].any(axis=0)).tolist()
        names = {name for place in blamed for name in self.cells[place].gap.cell}
        return len(fit.outcome.classes) > 2 or any(len(fit.design.levels(name)) > 2 for name in names)

    def _causes(self, fit: Estimates, draws: Draws, members: Array, kind: Array, affected: Array) -> Causes:
        encoding = fit.design.encoding
        counts = draws["empty"][members].sum(axis=0) * kind
        others = members & ~draws["empty"][:, kind].any(axis=1)
        hits = affected[others].any(axis=1).sum(axis=0)[: len(encoding.names)]
        hits[: int(encoding.intercept)] = 0
        return Causes(
            gaps=[(self.cells[place].gap, int(counts[place])) for place in _commonest_first(counts)],
            unexplained=int(others.sum()),
            affected=[encoding.names[column] for column in _commonest_first(hits)],
        )


def _commonest_first(counts: Array) -> list[int]:
    return [place for place in np.argsort(-counts, kind="stable").tolist() if counts[place]]


def monte_carlo_cautions(model: ModelResults) -> list[Finding]:
    """A limit within two Monte Carlo errors of the null could fall on its other side with another seed."""
    effects = [row for row in model.effects if row.status != "reference" and model.exposure in (None, row.term)]
    several = len({effect.outcome for effect in effects}) > 1
    doubtful = [
        (effect.term, effect.level, effect.outcome if several else None)
        for effect in effects
        if _near_null(effect.bootstrap_lower, effect.bootstrap_lower_error)
        or _near_null(effect.bootstrap_upper, effect.bootstrap_upper_error)
    ]
    if not model.bootstrap:
        return []
    replicates = model.bootstrap.replicates
    for row in model.mediation.comparisons if model.mediation else ():  # which matters more than the direct effect
        part = row.indirect
        if _near_null(part.lower, part.bootstrap_lower_error) or _near_null(part.upper, part.bootstrap_upper_error):
            return [
                MonteCarloDoubt(effects=[(row.term, None, None)], ratio=False, replicates=replicates, indirect=True)
            ]
    if not doubtful:
        return []
    return [MonteCarloDoubt(effects=list(dict.fromkeys(doubtful)), ratio=model.measure.ratio, replicates=replicates)]


def _near_null(limit: float | None, error: float | None) -> bool:
    return limit is not None and error is not None and 0 < abs(limit) < 2 * error


def with_harmed_terms(finding: Finding, coefficients: Sequence[Coefficient], effects: Sequence[Effect]) -> Finding:
    """A finding about resamples, with the terms whose limits suffer."""
    if isinstance(finding, SeparatedResamples):
        terms = [row.term for row in effects if row.bootstrap_status == "unbounded"]
        terms += [row.term for row in coefficients if row.bootstrap_status == "unbounded"]
    elif isinstance(finding, LackingResamples):
        terms = [row.term for row in coefficients if row.resamples_missing]
    else:
        return finding
    return replace(finding, terms=[term for term in dict.fromkeys(terms) if term != "Intercept"])


def count_troubled(outcomes: Sequence[Draws]) -> list[int]:
    """How many resamples were separated, lacked something, and failed, in any of the outcomes."""
    states = np.array([draws["state"] for draws in outcomes])
    return [int((states == state).any(axis=0).sum()) for state in (State.SEPARATED, State.LACKING, State.FAILED)]
