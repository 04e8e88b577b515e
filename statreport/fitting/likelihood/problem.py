"""A design in the core's terms: working columns, a likelihood, how its rows were sampled, and a penalty."""

from dataclasses import dataclass, replace

import numpy as np

from statreport.core.arrays import Array, moments, spans
from statreport.core.basis import Basis, build_basis
from statreport.core.matched_sets import MatchedSets
from statreport.core.objective import Objective
from statreport.core.penalties import Penalty
from statreport.data.design import Design
from statreport.errors import StatReportError
from statreport.estimates.absorbing import Swept
from statreport.estimates.specification import Specification
from statreport.study.options import Study


@dataclass(frozen=True)
class Shrinkage:
    """Ridge, lasso or elastic net, before its strength is chosen."""

    l1_share: float
    standardize: bool
    free_intercept: bool
    scale: Array

    def unit(self, likelihood: Objective) -> Penalty:
        """The penalty of strength one. Each member learns its scaling from its own rows, so a fold cannot leak."""
        scales = _deviations(likelihood) if self.standardize else 1 / self.scale[None]
        if self.free_intercept:
            scales[:, 0] = 0
        return Penalty.mixed(likelihood.padded(np.tile(scales, likelihood.symmetric().vectors)), self.l1_share)

    def objective(self, likelihood: Objective, penalty: Penalty) -> Objective:
        objective = likelihood.symmetric()
        if objective.vectors > 1 and self.free_intercept:
            # Shifting every intercept alike changes nothing; this picks the shift and costs nothing at the optimum.
            penalty = Penalty(penalty.l1, penalty.l2 + (np.arange(objective.size) == 0) * objective.totals.max() / 10)
        return replace(objective, penalty=penalty)


def _deviations(likelihood: Objective) -> Array:
    columns = likelihood.matrix.columns
    shares = likelihood.weights / likelihood.totals[:, None]
    squares = sum(shares[:, rows] @ (columns[:, rows] ** 2).T for rows in spans(columns.shape[1], 4096))
    variance = squares - (shares @ columns.T) ** 2
    return np.sqrt(np.where(variance > 1e-13 * squares, variance, 1))


@dataclass(frozen=True)
class Problem:
    model: Specification
    basis: Basis
    likelihood: Objective
    """One member for each outcome."""
    shrinkage: Shrinkage | None
    start: tuple[Array, list[float]] | None = None
    """The optimum and the objective on the way there, if fitting absorbed effects has led to it."""

    @property
    def design(self) -> Design:
        return self.model.design

    @property
    def study(self) -> Study:
        return self.model.study

    def outcome(self, index: int) -> Objective:
        return self.likelihood.take(slice(index, index + 1))


def _informative_columns(model: Specification, swept: Swept | None, centre: Array) -> Array:
    """The raw columns, less what absorbed effects or matching take from them."""
    if swept:
        return np.array(swept.columns)
    columns = model.design.matrix()
    if model.matched_sets:
        columns[1:] = [
            model.matched_sets.within(column) + mean for column, mean in zip(columns[1:], centre[1:], strict=True)
        ]
    return columns


def pose(model: Specification, like: Basis | None = None, swept: Swept | None = None) -> Problem:
    """An imputed set is posed `like` the first, in the same working coordinates, so that they can be pooled."""
    design = model.design
    study = model.study
    weights = design.sample.weights
    shrunk = model.shrunk
    centred = design.encoding.intercept and not (shrunk and study.penalize_intercept)
    if design.absorbed and not swept:
        swept = (Swept.of_counts if model.family.link.curved else Swept.of)(design)
    if like:
        basis = like.applied_to(_informative_columns(model, swept, like.centre))
        _require_the_same_rank(model, basis)
    elif swept:
        basis = swept.basis(weights, study.first_order)
    elif model.matched_sets:
        basis = _basis_within(model.matched_sets, design, study)
    else:
        width = len(design.encoding.names)
        basis = build_basis(design.columns(), width, weights, centred, not shrunk, study.first_order)
    members = weights[None]
    if any(outcome.recorded is not None for outcome in design.outcomes):
        members = np.array(
            [weights * (True if outcome.recorded is None else outcome.recorded) for outcome in design.outcomes]
        )
    shrinkage = None
    if study.l1_share is not None:
        shrinkage = Shrinkage(study.l1_share, study.standardize, centred, basis.scale)
    likelihood = model.family.likelihood(design, basis.matrix, members)
    if swept:
        likelihood = replace(likelihood, offset=swept.explained)
    return Problem(model, basis, likelihood, shrinkage, _start(swept, basis, likelihood) if swept else None)


def _start(swept: Swept, basis: Basis, likelihood: Objective) -> tuple[Array, list[float]] | None:
    if swept.slopes is None or basis.aliases:
        return None
    theta = np.linalg.solve(basis.raw(np.eye(basis.matrix.width)).T, np.append(0.0, swept.slopes))[None]
    return theta, list(np.array(swept.history) - swept.history[-1] + likelihood.evaluate(theta).value[0])


def _require_the_same_rank(model: Specification, basis: Basis) -> None:
    """The basis is the first set's, so it has a column for just what that set can estimate."""
    columns = basis.matrix.columns
    values, directions = np.linalg.eigh(columns @ columns.T)
    unlike = []
    if values[0] < 1e-12 * values[-1] and basis.whitener is not None:
        involved = np.abs(basis.whitener @ directions[:, 0])
        unlike.append(int(np.flatnonzero(involved > 1e-4 * involved.max())[-1]))
    if basis.aliases and not (model.matched_sets or model.design.absorbed):
        scaled = basis.scaled(model.design.matrix().T)
        unlike += [column for column, alias in basis.aliases.items() if np.abs(scaled @ alias).max() > 1e-6]
    if unlike:
        raise StatReportError(
            f"{model.design.encoding.names[unlike[0]][0]} can be estimated in some imputed sets and not in others, as "
            "when a cell holds imputed rows only. Merge its sparse levels with the option levels, or drop the term."
        )


def _basis_within(sets: MatchedSets, design: Design, study: Study) -> Basis:
    """Only what varies within sets is kept of each column, so one that is constant in them all is collinear.

    A penalty is stated for the columns as they are, and so keeps them whole.
    """
    weights = design.sample.weights
    width = len(design.encoding.names)
    if study.l1_share is not None:
        _refuse_constant_terms(sets, design)
        return build_basis(design.columns(), width, weights, centred=True, whitened=False)
    means, deviations = np.array([moments(column, weights) for column in design.columns()]).T
    columns = (sets.within(column) if place else column for place, column in enumerate(design.columns()))
    basis = build_basis(columns, width, weights, centred=True, whitened=True, first_order=True)
    means[0] = 0
    return replace(basis, centre=means, deviation=deviations)


def _refuse_constant_terms(sets: MatchedSets, design: Design) -> None:
    varying = np.array([sets.within(column).any() for column in design.columns()])
    for term in design.encoding.terms:
        if term.factors and not varying[design.encoding.spans[term.name]].any():
            raise StatReportError(
                f"No set with both a case and a control varies in {term.name}, so a penalty would give it an odds "
                "ratio of 1 whatever its effect. The matching already adjusts for it: remove it from the formula."
            )
