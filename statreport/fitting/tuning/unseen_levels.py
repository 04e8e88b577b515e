"""Predicting held-out rows about which a training fold says nothing."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from statreport.core.arrays import Array
from statreport.core.basis import Basis
from statreport.data.encoding import ABSENT, Factor, Term
from statreport.fitting.likelihood.problem import Problem

RARE = 60
"""A level with more units than this is in every training fold, but for a chance below 10^-7."""


@dataclass(frozen=True)
class _RareLevels:
    """One category that has rare levels. Each of its columns is a level's indicator times a cofactor."""

    codes: Array
    rows: Array
    """The rows that have a rare level."""
    columns: Array
    levels: Array
    """The level that each column indicates."""
    cofactors: Array
    """(columns, rare rows)"""


@dataclass(frozen=True)
class UnseenLevels:
    """Holds arrays only, so that it can be sent to a cluster."""

    basis: Basis
    intercept: bool
    categories: Sequence[_RareLevels]

    @classmethod
    def of(cls, problem: Problem) -> Self:
        design = problem.design
        categories = [_rare_levels(problem, factor) for factor in design.encoding.factors.values() if factor.levels]
        return cls(problem.basis, design.encoding.intercept, [rare for rare in categories if rare])

    def stand_ins(self, training: Array) -> tuple[Array, Array]:
        """The rows of levels without training weight, and what turns them into the average of the other levels.

        The change is to the working columns, (columns, rows).
        """
        changes: dict[int, Array] = {}
        for rare in self.categories:
            shares = np.bincount(rare.codes, training) / training.sum()
            for place in np.flatnonzero(shares[rare.codes[rare.rows]] == 0):
                row = int(rare.rows[place])
                change = changes.setdefault(row, np.zeros(len(self.basis.scale)))
                indicators = rare.levels == rare.codes[row]
                change[rare.columns] += (shares[rare.levels] - indicators) * rare.cofactors[:, place]
        raw = np.reshape(list(changes.values()), (-1, len(self.basis.scale)))
        return np.array(list(changes), int), self.basis.working(raw).T

    def settled(self, theta: Array, training: Array) -> Array:
        """Of the coefficients that fit the training rows alike, those with the smallest standardised slopes.

        An empty cell of an interaction is then predicted from the other terms, rather than as zero.
        """
        assert self.basis.whitener is not None
        sizes, directions = np.linalg.eigh(self.basis.matrix.plain_grams(training, slice(None))[0])
        open_ended = directions[:, sizes < 1e-11 * sizes[-1]]
        if not open_ended.size:
            return theta
        slopes = self.basis.whitener[int(self.intercept) :]
        moves = np.linalg.lstsq(slopes @ open_ended, slopes @ theta.T)[0]
        return theta - (open_ended @ moves).T


def _rare_levels(problem: Problem, factor: Factor) -> _RareLevels | None:
    design = problem.design
    codes = np.asarray(design.categories[factor.name].codes, np.intp)
    rare = np.zeros(len(factor.levels), bool)
    for outcome in design.outcomes:
        cases = design.sample.cases if outcome.recorded is None else design.sample.cases * outcome.recorded
        rare |= problem.model.sampling.count_units_by(codes, cases) <= RARE
    rows = np.flatnonzero(rare[codes])
    if not len(rows):
        return None
    part = design.on_rows(rows)
    columns = []
    levels = []
    cofactors = []
    for term in design.encoding.terms:
        if factor.name not in term.factors:
            continue
        place = term.factors.index(factor.name)
        without = [[ABSENT if k == place else choice for k, choice in enumerate(choices)] for choices in term.columns]
        values = design.encoding.columns(lambda other: part.values(other.name), [Term(term.factors, without)])
        for column, choices, cofactor in zip(design.encoding.spans[term.name], term.columns, values, strict=True):
            if choices[place] != ABSENT:
                columns.append(column)
                levels.append(choices[place])
                cofactors.append(np.broadcast_to(cofactor, len(rows)))
    return _RareLevels(codes, rows, np.array(columns), np.array(levels), np.array(cofactors, float))
