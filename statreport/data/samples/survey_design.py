"""A survey's strata and primary sampling units. Rows that are left out of the analysis stay in the design."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from statreport.core.arrays import Array
from statreport.data.samples.row_selection import Selection
from statreport.data.values import as_category, is_missing
from statreport.errors import StatReportError
from statreport.findings.about_surveys import FewDesignDegrees, LonelyUnits
from statreport.findings.finding import Finding
from statreport.limits import FEWEST_NAMED_ROWS
from statreport.study.options import Study

AMPLE_DEGREES = 19


@dataclass(frozen=True, kw_only=True)
class SurveyDesign:
    units: Array
    """Each row's unit, as a place in `strata`."""
    strata: Array
    """The stratum of every unit that the survey drew, whether or not any of its rows is here."""
    names: Sequence[str]
    """The name of each stratum."""

    def on_rows(self, rows: Array) -> Self:
        return replace(self, units=self.units[rows])

    @property
    def sizes(self) -> Array:
        """How many units were drawn in each stratum."""
        return np.bincount(self.strata)

    @property
    def present(self) -> Array:
        """How many of them have rows here."""
        return np.bincount(self.strata[np.unique(self.units)], minlength=len(self.names))

    @property
    def degrees(self) -> int:
        """The design's degrees of freedom: units less strata, counting only those with rows here."""
        present = self.present
        return int(present.sum() - np.count_nonzero(present))


def read_survey_design(selection: Selection) -> SurveyDesign | None:
    """The design of all rows of the table. Only a row that a rule has excluded may lack its place in it."""
    study = selection.study
    if study.strata is None:
        return None
    remedy = (
        "A survey's errors need the design of every row. Fill in the gaps, or if those rows are not part of the "
        "sample, leave them out with exclude."
    )
    for role, name in (
        ("stratum", study.strata),
        *(("unit", name) for name in study.cluster_columns),
        ("weight", study.weights),
    ):
        if name:
            gaps = is_missing(selection.columns[name].values)
            selection.refuse_rows(gaps, f"The {role} {name} is missing", remedy)
    strata = as_category(selection.columns[study.strata].values)
    numbers = np.arange(len(strata))
    if study.cluster:
        numbers = as_category(selection.columns[study.cluster_columns[0]].values).codes
    placed = (strata.codes >= 0) & (numbers >= 0)
    # A unit's number may repeat in another stratum.
    pairs = strata.codes[placed].astype(np.int64) * len(strata) + numbers[placed]
    distinct, codes = np.unique(pairs, return_inverse=True)
    units = np.full(len(strata), -1)
    units[placed] = codes
    used, of_units = np.unique(distinct // len(strata), return_inverse=True)
    return SurveyDesign(units=units, strata=of_units, names=list(strata.categories[used]))


def check_survey_design(design: SurveyDesign, study: Study) -> Iterator[Finding]:
    """`design` is on the analysed rows."""
    name = study.strata or ""
    present = design.present
    if design.degrees < 1:
        unit = f"unit of {study.cluster}" if study.cluster else "row"
        raise StatReportError(
            f"No stratum of {name} has more than one analysed {unit}, so the design has no degrees of freedom. Check "
            "that strata names the strata and cluster the units drawn within them, or merge strata."
        )
    if len(lonely := np.flatnonzero((design.sizes == 1) & (present > 0))):
        rows = np.bincount(design.strata[design.units])
        named = lonely if study.keep_levels else lonely[rows[lonely] >= FEWEST_NAMED_ROWS]
        names = [design.names[stratum] for stratum in named.tolist()]
        yield LonelyUnits(strata=name, lonely=names, unnamed=len(lonely) - len(named))
    if study.cluster and design.degrees < AMPLE_DEGREES:
        yield FewDesignDegrees(units=int(present.sum()), strata=int(np.count_nonzero(present)))
