"""One outcome's fitted equation, applied to new rows. It needs none of the training data."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from statreport.core.arrays import Array, spans
from statreport.families.link import Link
from statreport.results.prediction_records import Baseline, StoredEquation, StoredRandom


@dataclass(frozen=True, kw_only=True)
class RandomPart:
    """What the random terms add in new rows."""

    shift: Array
    """The effects of known groups."""
    known: Array
    """Which rows have any. They get no interval, since the covariance leaves out the error of those effects."""
    columns: Array
    """(effects, rows): the columns of the other effects."""
    link: Link | None
    """Averages over those, if the model's link is curved. It takes the `columns` as further vectors."""


@dataclass(frozen=True, kw_only=True)
class NewRows:
    matrix: Array
    """(rows, columns), centred and scaled."""
    incomplete: Array
    offset: Array | None = None
    effects: Array | None = None
    """The part of `offset` that is absorbed effects."""
    strata: Array | None = None
    random: RandomPart | None = None


@dataclass(frozen=True, kw_only=True)
class Equation:
    """One outcome's equation in arrays. `StoredEquation` describes the fields."""

    outcome: str
    several: bool
    """Whether the model has other outcomes."""
    classes: Sequence[str]
    order: Sequence[str]
    coefficients: Array
    extras: Array
    root: Array | None
    undetermined: Array
    nested: Array
    critical: float
    baseline: Sequence[Baseline]
    random: StoredRandom | None = None

    @classmethod
    def from_record(cls, stored: StoredEquation, several: bool) -> Self:
        return cls(
            outcome=stored.outcome,
            several=several,
            classes=stored.classes,
            order=stored.order,
            coefficients=np.array(stored.coefficients),
            extras=np.array(stored.extras),
            root=None if stored.root is None else np.array(stored.root, float),
            undetermined=np.array(stored.undetermined),
            nested=np.array(stored.nested),
            critical=np.nan if stored.critical is None else stored.critical,
            baseline=stored.baseline,
            random=stored.random,
        )

    def to_record(self) -> StoredEquation:
        return StoredEquation(
            outcome=self.outcome,
            classes=list(self.classes),
            order=list(self.order),
            coefficients=self.coefficients.tolist(),
            extras=self.extras.tolist(),
            root=None if self.root is None else self.root.tolist(),
            undetermined=self.undetermined.tolist(),
            nested=self.nested.tolist(),
            critical=self.critical,
            baseline=list(self.baseline),
            random=self.random,
        )

    def values(self, link: Link, rows: NewRows, scale: str) -> Array:
        """(estimate, lower and upper; quantities; rows), with NaN where there is none.

        The limits are g ± critical |∂g/∂θ root|, with g the prediction on the link's unbounded scale.
        """
        offset = np.zeros(len(rows.matrix)) if rows.offset is None else rows.offset
        further = np.zeros((0, len(offset)))
        if random := rows.random:
            offset = offset + random.shift
            link, further = (random.link, random.columns) if random.link else (link, further)
        parts = spans(len(offset), 4096)
        blocks = [self._block(link, rows.matrix[part], offset[part], further[:, part], scale) for part in parts]
        values = np.concatenate(blocks, axis=-1)
        if random:
            values[1:, :, random.known] = np.nan
        values[1:, :, leans_on(rows.matrix, self.nested.reshape(-1, self.coefficients.shape[1]))] = np.nan
        values[..., rows.incomplete | self.cannot_tell(rows)] = np.nan
        return values

    def cannot_tell(self, rows: NewRows) -> Array:
        """Which rows' predictions are not estimable."""
        directions = self.undetermined.reshape(-1, self.coefficients.shape[1])
        sizes = np.linalg.norm(directions, axis=1)
        return leans_on(rows.matrix, directions[sizes > 1e-8 * sizes.max(initial=0)])

    def predictor(self, rows: Array, offset: Array | None) -> Array:
        """As `Objective.predictor` gives it: (vectors + extras, rows)."""
        eta = self.coefficients @ rows.T + (0 if offset is None else offset)
        return np.vstack([eta, np.outer(self.extras, np.ones(len(rows)))])

    def _block(self, link: Link, rows: Array, offset: Array, further: Array, scale: str) -> Array:
        vectors, width = self.coefficients.shape
        eta = self.predictor(rows, link.offsets(offset))
        if scale == "link":
            centre = eta[:vectors]
            slopes = np.broadcast_to(np.eye(vectors, len(eta))[..., None], (vectors, *eta.shape))
        else:
            centre, slopes = link.unbounded(np.vstack([eta[:vectors], further, eta[vectors:]]))
            slopes = np.delete(slopes, range(vectors, vectors + len(further)), axis=1)
        margin = np.full(centre.shape, np.nan)
        if self.root is not None:
            by_rows = rows @ self.root[: vectors * width].reshape(vectors, width, -1)
            spread = np.einsum("qvn,vnr->qnr", slopes[:, :vectors], by_rows)
            spread += np.einsum("qen,er->qnr", slopes[:, vectors:], self.root[vectors * width :])
            margin = self.critical * np.linalg.norm(spread, axis=2)
        values = np.array([centre, centre - margin, centre + margin])
        return values if scale == "link" else link.bounded(values)


def with_limits(name: str, values: Array, suffix: str = "") -> dict[str, Array]:
    """The columns of one quantity, from its estimates, lower limits and upper limits."""
    return {part + suffix: column for part, column in zip((name, "lower", "upper"), values, strict=True)}


def leans_on(rows: Array, directions: Array) -> Array:
    """Whether each row has a component along any of the directions."""
    sizes = np.outer(np.linalg.norm(rows, axis=1), np.linalg.norm(directions, axis=1))
    return (np.abs(rows @ directions.T) > 1e-7 * sizes).any(axis=1)
