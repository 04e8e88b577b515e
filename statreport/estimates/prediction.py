"""Using a fitted model on new rows. It needs only what results.json stores, and none of the training data."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy.linalg import block_diag

from statreport.core.arrays import Array
from statreport.core.distributions import critical_value
from statreport.data.designs.written_out import MOST_WRITTEN_OUT, written_out
from statreport.data.encoding import Encoding
from statreport.data.reading.sources import Data
from statreport.errors import StatReportError, nearest
from statreport.estimates.estimates import Estimates
from statreport.estimates.group_effects import group_places, new_group_notes, random_part, stored_random
from statreport.estimates.level_effects import effects_in, estimate_effects
from statreport.estimates.new_rows import read_columns
from statreport.families.family import Family
from statreport.families.stored_equation import Equation, NewRows
from statreport.results.capabilities import Capability
from statreport.results.prediction_records import StoredEffects, StoredModel
from statreport.study.options import Study

SCALES = ("response", "link")
FREE_OF_PREVALENCE = (Capability.MEAN_DIFFERENCES, Capability.MATCHED_SETS)
STORED_COVARIANCE = 500
"""Coefficients up to which results.json keeps what intervals need."""


@dataclass(frozen=True, kw_only=True)
class Predictions:
    """A model as prediction needs it."""

    family: Family
    design: str | None
    encoding: Encoding
    centre: Array
    scale: Array
    equations: Sequence[Equation]
    absorbed: StoredEffects | None = None

    @classmethod
    def of(cls, outcomes: Sequence[Estimates], whole: bool = False) -> Self:
        """Unless `whole`, a large model is kept without its covariance."""
        first = outcomes[0]
        encoding = first.design.encoding
        # The covariance leaves out the uncertainty of absorbed effects.
        with_errors = (whole or len(first.values) <= STORED_COVARIANCE) and not first.design.absorbed
        return cls(
            family=first.family,
            design=first.study.design,
            # Nothing is known of any one matched set, so new rows need not name theirs.
            encoding=replace(encoding, strata=[]) if first.model.matched_sets else encoding,
            centre=first.basis.centre,
            scale=first.basis.scale,
            equations=[equation_of(estimates, with_errors) for estimates in outcomes],
            absorbed=estimate_effects(first, whole),
        )

    @classmethod
    def from_record(cls, stored: StoredModel, family: Family) -> Self:
        return cls(
            family=family,
            design=stored.design,
            encoding=Encoding.from_dict(stored.encoding),
            centre=np.array(stored.centre),
            scale=np.array(stored.scale),
            equations=[Equation.from_record(equation, len(stored.equations) > 1) for equation in stored.equations],
            absorbed=stored.absorbed,
        )

    def to_record(self) -> StoredModel:
        return StoredModel(
            family=self.family.name,
            design=self.design,
            encoding=self.encoding.to_dict(),
            centre=self.centre.tolist(),
            scale=self.scale.tolist(),
            equations=[equation.to_record() for equation in self.equations],
            absorbed=self.absorbed,
            written_out=written_out(self.encoding) if len(self.centre) <= MOST_WRITTEN_OUT else None,
        )

    def predict(self, data: Data, study: Study, scale: str = "response") -> pd.DataFrame:
        if scale not in SCALES:
            raise StatReportError(f'There is no scale "{scale}". {nearest(str(scale), SCALES)}')
        if self.design == "case-control" and self.family.measure.offers.isdisjoint(FREE_OF_PREVALENCE):
            raise StatReportError(
                "Case-control data cannot give absolute risks, because the share of cases was set by the design. "
                "Compare two profiles with contrast instead."
            )
        rows, random_columns = self._rows(data, study)
        notes = np.where(rows.incomplete, "a predictor is missing", "").astype(object)
        if self.absorbed:
            effects, faults = effects_in(self.absorbed, self.encoding, data, study, rows.matrix)
            notes = np.where(rows.incomplete, notes, faults)
            rows = replace(rows, offset=effects if rows.offset is None else rows.offset + effects, effects=effects)
        columns: dict[str, Array] = {}
        first = self.equations[0].random
        places = group_places(first, self.encoding, data, study, len(notes)) if first else []
        for equation in self.equations:
            if equation.random:
                rows = replace(rows, random=random_part(equation.random, self.family, random_columns, places))
            notes[equation.cannot_tell(rows) & ~rows.incomplete] = "not estimable"
            columns |= self.family.predict(equation, rows, scale)
            notes = np.where(notes == "", columns.pop("note", notes), notes)
        if places:
            notes = np.where(notes == "", new_group_notes(self.encoding, places), notes)
        if notes.any():
            columns["note"] = notes
        frame = pd.DataFrame(columns)
        return frame.set_axis(data.index) if isinstance(data, pd.DataFrame) else frame

    def at_the_solution(self, data: Data, study: Study) -> Array:
        """The first outcome's predictions, (quantities, rows), even where the data do not determine them."""
        rows = self._rows(data, study)[0]
        if rows.incomplete.any():
            raise StatReportError(f"A predictor is undefined in row {rows.incomplete.argmax() + 1}.")
        link = self.family.link
        return link.mean(self.equations[0].predictor(rows.matrix, link.offsets(rows.offset))[None])[0]

    def _rows(self, data: Data, study: Study) -> tuple[NewRows, list[Array]]:
        """With the columns of each random term."""
        encoding = self.encoding
        columns, count = read_columns(encoding, data, encoding.columns_needed, study)
        scope = encoding.scope(columns.__getitem__)
        rows = encoding.matrix(lambda factor: scope.factor(factor.node, factor.name), count).T
        incomplete = np.asarray(~np.isfinite(rows).all(axis=1))
        random = encoding.random_columns(lambda factor: scope.factor(factor.node, factor.name), count)
        for values in random:
            incomplete |= ~np.isfinite(values).all(axis=0)
        offset = encoding.offset_of(scope, count)
        if offset is not None:
            incomplete |= np.isnan(offset)
        strata = encoding.strata_of(scope, count)
        if strata is not None:
            incomplete |= pd.isna(strata)
        rows[incomplete] = 0
        matrix = (rows - rows[:, :1] * self.centre) / self.scale
        random = [np.where(incomplete, 0, values) for values in random]
        return NewRows(matrix=matrix, incomplete=incomplete, offset=offset, strata=strata), random


def equation_of(estimates: Estimates, with_errors: bool) -> Equation:
    """The fitted equation for centred and scaled columns, in which no digits are lost to cancellation."""
    basis = estimates.basis
    width = len(basis.scale)
    count = estimates.vectors * width
    scaled = estimates.values
    undetermined = np.kron(np.eye(estimates.vectors), estimates.undetermined)
    if estimates.design.absorbed:
        undetermined = undetermined[:0]  # these directions involve the effects, whose probe covers them
    nested = np.zeros((0, width))
    root = None
    if basis.whitener is not None:
        whitener = block_diag(*[basis.whitener] * estimates.vectors, np.eye(estimates.extras))
        scaled = whitener @ scaled
        if estimates.limit:
            null = (estimates.limit.null @ whitener.T)[:, :count]
            null[:, len(estimates.names) * width :] = 0  # a zero part at its limit still gives the mean
            undetermined = np.vstack([undetermined, null])
        if estimates.nesting:
            nested = estimates.nesting.directions @ basis.whitener.T
        if with_errors:
            root = whitener @ symmetric_root(estimates.interval_covariance())
    return Equation(
        outcome=estimates.outcome.name,
        several=len(estimates.design.outcomes) > 1,
        classes=estimates.outcome.classes,
        order=estimates.outcome.order,
        coefficients=scaled[:count].reshape(-1, width),
        extras=scaled[count:],
        root=root,
        undetermined=undetermined,
        nested=nested,
        critical=np.nan
        if estimates.weak
        else critical_value(estimates.study.confidence, np.inf if estimates.shrunk else estimates.degrees),
        baseline=estimates.baselines(estimates.sets),
        random=stored_random(estimates),
    )


def symmetric_root(covariance: Array) -> Array:
    """R with R R' = the covariance, which is the same whatever the signs of its eigenvectors."""
    values, directions = np.linalg.eigh(covariance)
    return np.asarray((directions * np.sqrt(np.maximum(values, 0))) @ directions.T)
