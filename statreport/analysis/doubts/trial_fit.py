"""A quick fit that only serves to decide whether to ask."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from statreport.core.arrays import Array
from statreport.data.design import Design
from statreport.errors import StatReportError
from statreport.estimates.equations import EquationEstimates
from statreport.estimates.estimates import Estimates
from statreport.estimates.fitted_rows import fitted_rows
from statreport.estimates.specification import Specification
from statreport.fitting.estimators import estimate
from statreport.results.capabilities import Capability

WEAK_RIDGE = 1.0


def trial_fit(model: Specification, design: Design) -> Sequence[Estimates]:
    """Of each outcome, with a weak ridge in place of any shrinkage; none if these rows cannot be fitted."""
    shrunk = model.study.l1_share is not None
    study = model.study.changed(
        penalty="ridge" if shrunk else None, alpha=WEAK_RIDGE, solver="auto", step=None, max_iterations=None
    )
    try:
        return estimate(replace(model, design=design, study=study, further_sets=()))
    except StatReportError:  # the model's own fit will say why, if it fails too
        return []


def trial_residuals(model: Specification, design: Design) -> Iterator[Array]:
    """Observed less expected, once a row of the table: of each outcome or class, or of the rank of ordered classes."""
    fitted = trial_fit(model, design)
    if not fitted or (isinstance(fitted[0], EquationEstimates) and fitted[0].exact):
        return
    residuals = pd.DataFrame(fitted_rows(fitted).residuals).to_numpy().T
    if Capability.THRESHOLDS in fitted[0].offers:
        residuals = np.arange(len(residuals))[None] @ residuals
    sample = design.sample
    if sample.frequency:  # the cells of a table of counts offset each other only in proportion to their cases
        rows = np.unique(sample.row_numbers, return_inverse=True)[1]
        residuals = residuals * np.sqrt(np.bincount(rows, sample.cases))
    in_units = Capability.MEAN_DIFFERENCES in fitted[0].offers
    yield from (values for values in residuals if in_units or np.nanmax(np.abs(values), initial=0) > 1e-8)
