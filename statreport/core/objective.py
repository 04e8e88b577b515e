"""What a solver needs of a model: the objective of a batch, which is one design under many row weightings.

A plain fit is one row of ones, a fold a 0/1 mask, a bootstrap replicate a row of counts. Parameters are
(members, size): each vector of coefficients in turn, and then the extra ones, such as thresholds.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from statreport.core.arrays import Array, Rows, spans
from statreport.core.linalg import apply, diagonal
from statreport.core.matrix import Matrix
from statreport.core.penalties import Penalty, take
from statreport.core.separating_margins import Margins


class Evaluation(NamedTuple):
    """`value` includes the whole penalty, the derivatives only its smooth part. What was not asked for is empty."""

    value: Array
    gradient: Array
    hessian: Array


class Geometry(NamedTuple):
    """How a loss bends along a linear predictor."""

    curvature: float
    """A bound on its second derivative, or where there is none, a typical value."""
    bounded: bool
    certain_move: float
    """A Newton step that moves no linear predictor further than this proves that the optimum is finite."""
    quadratic: bool = False
    convex: bool = True


@dataclass(frozen=True, kw_only=True)
class Objective(ABC):
    """A negative log-likelihood, and any penalty. It need not be a sum over rows."""

    matrix: Matrix
    weights: Array
    """(members or 1, rows)"""
    offset: Array | None = None
    """A known part of every linear predictor of a row."""
    penalty: Penalty | None = None
    unit: float = 1.0
    """The size of a residual, against which convergence is judged."""

    @property
    def vectors(self) -> int:
        """The number of linear predictors of a row."""
        return 1

    @property
    def extras(self) -> int:
        """The number of parameters that multiply no column."""
        return 0

    @property
    @abstractmethod
    def geometry(self) -> Geometry: ...

    def start(self) -> Array:
        """Parameters at which the objective is finite, for each member."""
        return np.zeros((self.members, self.size))

    @abstractmethod
    def loss(self, theta: Array, value: bool, hessian: bool) -> Evaluation:
        """The objective without its penalty."""

    @abstractmethod
    def row_losses(self, eta: Array) -> Array:
        """Each row's share of the loss at unit weight, (members, rows), given `predictor`'s answer."""

    @abstractmethod
    def row_slopes(self, theta: Array) -> Array:
        """For a batch of one, the derivative by each row's linear predictors and the extras, at unit weight.

        The shape is (vectors + extras, rows), or whatever else `parameter_scores` reads with the rows last. The
        weighted sum of the scores is the gradient.
        """

    @abstractmethod
    def information_roots(self, theta: Array) -> Callable[[Rows], Array]:
        """For a batch of one: gives of some rows the Z, (rows, roots, size), whose Z'Z is a row's information.

        It is at unit weight. Where the Hessian is no sum of such parts, they approximate it.
        """

    @abstractmethod
    def margins(self) -> Margins:
        """For a batch of one, what decides whether the optimum is finite."""

    @abstractmethod
    def absent(self, weights: Array) -> Array:
        """(members, vectors): where a weighting leaves a vector nothing to model, as when its class has no case."""

    @abstractmethod
    def on_rows(self, rows: Array) -> Self:
        """The same objective of only these rows."""

    @property
    def size(self) -> int:
        return self.vectors * self.matrix.width + self.extras

    @property
    def redundant(self) -> int:
        """The parameters that the likelihood does not depend on, and that a gauge holds at zero."""
        return 0

    @property
    def members(self) -> int:
        return len(self.weights)

    @property
    def plain(self) -> bool:
        """Whether this is the likelihood alone."""
        return self.penalty is None

    @property
    def has_exact_roots(self) -> bool:
        """Whether the rows' `information_roots` add up to the Hessian."""
        return False

    @property
    def has_safe_step(self) -> bool:
        """Whether the geometry bounds the curvature in every parameter."""
        return self.geometry.bounded and not self.extras

    @cached_property
    def totals(self) -> Array:
        return self.weights.sum(axis=1, dtype=float)

    def take(self, members: Array | slice) -> Self:
        penalty = self.penalty.take(members) if self.penalty else None
        return replace(self, weights=take(self.weights, members), penalty=penalty)

    def _restricted(self, rows: Array, **fields: Any) -> Self:
        """`on_rows`, given a subclass's `fields` on those rows."""
        matrix = Matrix(self.matrix.columns.take(rows, axis=1))
        offset = None if self.offset is None else self.offset[rows]
        return replace(self, matrix=matrix, weights=self.weights[:, rows], offset=offset, **fields)

    def in_single_precision(self) -> Self:
        """A quicker and rougher version, if there is one."""
        return self.in_double_precision()

    def in_double_precision(self) -> Self:
        return replace(self, weights=self.weights.astype(float, copy=False))

    def clear_of_saddles(self, theta: Array) -> Array:
        """The same parameters, moved away from any place where the gradient vanishes whatever the data."""
        return theta

    def symmetric(self) -> Self:
        """The form to penalise, in which no class is special."""
        return self

    def anchored(self, theta: Array) -> Array:
        """This form's parameters as those of the form that it was made `symmetric` from."""
        return theta

    def coefficients(self, theta: Array) -> Array:
        """(members, vectors, columns)"""
        return theta[:, : self.size - self.extras].reshape(len(theta), self.vectors, -1)

    def extra_values(self, theta: Array) -> Array:
        return theta[:, self.size - self.extras :]

    def stated_extras(self, extras: Array) -> Array:
        """Where several values of the extras give the same model, the ones that stand for them all."""
        return extras

    def linear_predictor(self, theta: Array, rows: slice = slice(None)) -> Array:
        """(members, vectors, rows), without the offset."""
        columns = self.matrix.columns[:, rows]
        stacked = self.coefficients(theta).reshape(-1, len(columns)).astype(columns.dtype, copy=False)
        if len(columns) > 256 and 3 * len(used := np.flatnonzero(stacked.any(axis=0))) < len(columns):
            stacked = stacked[:, used]  # as under a lasso
            columns = columns[used]
        return (stacked @ columns).reshape(len(theta), self.vectors, -1)

    def predictor(self, theta: Array, rows: slice = slice(None)) -> Array:
        """All that a prediction depends on, (members, vectors + extras, rows): Xβ + offset, then the extras."""
        eta = self.linear_predictor(theta, rows)
        if self.offset is not None:
            eta += self.offset[rows]
        if not self.extras:
            return eta
        extras = np.broadcast_to(self.extra_values(theta)[:, :, None], (len(theta), self.extras, eta.shape[2]))
        return np.concatenate([eta, extras], axis=1, dtype=eta.dtype)

    def evaluate(self, theta: Array, value: bool = True, hessian: bool = False) -> Evaluation:
        """The loss plus the penalty at `theta`, with the gradient and, if asked, the Hessian."""
        loss = self.loss(theta, value, hessian)
        if self.penalty is None:
            return loss
        if loss.hessian.size:
            diagonal(loss.hessian)[:] += self.penalty.l2
        total = loss.value + self.penalty.value(theta) if loss.value.size else loss.value
        return Evaluation(total, loss.gradient + self.penalty.l2 * theta, loss.hessian)

    def residual(self, theta: Array, gradient: Array) -> Array:
        """The optimality residual: the largest entry of the smallest subgradient, per case and unit."""
        slope = self.penalty.residual(theta, gradient) if self.penalty else gradient
        return np.abs(slope).max(axis=1) / (self.totals * self.unit)

    def scores(self, slopes: Array, rows: Rows = slice(None)) -> Array:
        """Each row's gradient, (size, rows), from `row_slopes`."""
        return np.array(list(self.parameter_scores(slopes, rows)))

    def parameter_scores(self, slopes: Array, rows: Rows = slice(None)) -> Iterator[Array]:
        """`scores` for one parameter at a time: slope times column. An objective with other scores overrides it."""
        for slope in slopes[: self.vectors, rows]:
            for column in self.matrix.columns[:, rows]:
                yield column * slope
        yield from slopes[self.vectors :, rows]

    def leverages(self, theta: Array, inverse: Array) -> Array:
        """s' H⁻¹ s for each row's score s: the share of the information that it would hold at unit weight."""
        slopes = self.row_slopes(theta)
        tiles = (self.scores(slopes, rows) for rows in spans(self.matrix.rows, 4096))
        return np.concatenate([(tile * (inverse @ tile)).sum(axis=0) for tile in tiles])

    def held_out_loss(self, eta: Array, testing: Array) -> Array:
        """What the `testing` weights add to each member's loss: loss(w + testing) - loss(w), both at `eta`."""
        everyone = replace(self, weights=self.weights + testing)
        added = everyone.row_losses(eta) * everyone.weights - self.row_losses(eta) * self.weights
        return added.sum(axis=1)

    def losses_given(self, theta: Array) -> Callable[[Array, Array], Array]:
        """For a batch of one: the losses of some rows if their predictors were others, with all else as at `theta`."""
        return lambda eta, rows: self.on_rows(rows).row_losses(eta)

    def hessian_product(self, theta: Array) -> Callable[[Array], Array]:
        """Multiplies a direction for each member by the loss's Hessian."""
        hessian = self.loss(theta, value=False, hessian=True).hessian
        return lambda direction: apply(hessian, direction)

    def hessian_within(self, theta: Array, columns: Array) -> Array:
        """The loss's Hessian in some columns for each member, (members, chosen), and in the extras."""
        places = self.places(columns)
        hessian = self.loss(theta, value=False, hessian=True).hessian
        return hessian[np.arange(len(theta))[:, None, None], places[:, :, None], places[:, None]]

    def scores_over_roots(self, theta: Array, slopes: Array) -> Array | None:
        """Each row's score as a multiple of its information's root, if it has just one, which the score lies along."""
        return None

    def roots_through(self, by_predictor: Array, rows: Rows) -> Array:
        """`information_roots`, from those by the linear predictors and extras: (rows, roots, vectors + extras)."""
        products = by_predictor[:, :, : self.vectors, None] * self.matrix.columns[:, rows].T[:, None, None]
        products = products.reshape(*by_predictor.shape[:2], -1)
        return np.concatenate([products, by_predictor[:, :, self.vectors :]], axis=2) if self.extras else products

    def places(self, columns: Array) -> Array:
        """Where those columns' coefficients, and then the extras, stand among the parameters."""
        coefficients = (columns[:, None] + self.matrix.width * np.arange(self.vectors)[:, None]).reshape(
            len(columns), -1
        )
        extras = np.broadcast_to(np.arange(self.size - self.extras, self.size), (len(columns), self.extras))
        return np.hstack([coefficients, extras])

    def padded(self, coefficients: Array) -> Array:
        """Arrays over the coefficients, along the last axis, with zeros for the extras."""
        if not self.extras:
            return coefficients
        return np.concatenate([coefficients, np.zeros((*coefficients.shape[:-1], self.extras))], axis=-1)
