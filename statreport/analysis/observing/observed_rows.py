"""The rows that an exhibit describes: their recorded values, their groups, and how they were sampled."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple, Self

import numpy as np
import pandas as pd

from statreport import limits
from statreport.analysis.table_one import MOST_GROUPS, as_shown, classified_columns, recorded_values
from statreport.core.arrays import Array, moments
from statreport.data.design import Design
from statreport.data.designs.groupings import groupings_of
from statreport.data.doubts.column_checks import identified
from statreport.data.samples.people import people_among, person_of_each_row
from statreport.data.samples.sample import Sample
from statreport.data.values import Values, as_category, as_codes, is_missing, kind_of, level_codes, number_or_none
from statreport.data.variables.names import resolve_name
from statreport.errors import StatReportError, counted, listed
from statreport.estimates.absorbing import FEWEST_CLUSTERS
from statreport.estimates.specification import Specification
from statreport.results.capabilities import Capability
from statreport.results.observed_records import Measured, Population
from statreport.sampling import sampling_of
from statreport.sampling.scheme import Sampling
from statreport.study.options import Study
from statreport.study.wording import heeds_words

FEWEST_NAMES = 5
"""Fewer distinct values than this are a category's, however few the rows."""


class CrossedLevels(NamedTuple):
    by: list[str]
    levels: list[list[str]]
    """Of each group that has rows, in order."""
    rows: list[Array]
    orders: list[list[str]]
    """The levels of each column."""


@dataclass(frozen=True)
class ObservedRows:
    sample: Sample
    study: Study
    design: Design | None = None
    held_by: Literal["clusters", "sets", "trials"] = "clusters"
    """What the sample's clusters are."""

    @classmethod
    def of(cls, model: Specification, whole: Study) -> Self:
        """Cases that share a matched set, a row of trials or the effect of a group are not independent here."""
        design, study = model.design, model.study.changed(labels=whole.labels)
        sample = design.sample
        if sample.clusters is not None or sample.survey:
            return cls(sample, study, design)
        if Capability.MATCHED_SETS in model.family.measure.offers and design.strata is not None:
            return cls(replace(sample, clusters=level_codes(design.strata)), study, design, "sets")
        if sample.trials and not design.random:
            return cls(replace(sample, clusters=level_codes(sample.row_numbers)), study, design, "trials")
        columns = [grouping.columns[0] for grouping in groupings_of(design)]
        if design.absorbed:  # a few industries or regions are controls, and not a sample of clusters
            many = (effect.columns[0] for effect in design.absorbed if effect.levels >= FEWEST_CLUSTERS)
            people = people_among(sample, study, columns, whole.labels)
            columns = [] if model.study.declines_clusters else [people] if people else list(many)
        cluster = next(iter(columns), None)
        return cls(sample.clustered_by([cluster] if cluster else []), study.changed(cluster=cluster), design)

    @cached_property
    def sampling(self) -> Sampling:
        return sampling_of(self.sample, self.study.changed(covariance="model"))

    @cached_property
    def _person(self) -> Array | None:
        return person_of_each_row(self.sample, self.study, self.study.labels)

    @cached_property
    def _classified(self) -> set[str]:
        return classified_columns(self.sample, self.study, self.design)

    def population(self) -> Population:
        sample, study = self.sample, self.study
        unit = _unit_of_rows(study, bool(sample.trials), self._person is None)
        intervals = self.design and any(outcome.in_intervals for outcome in self.design.outcomes)
        clusters = None if sample.clusters is None else self.held_by
        return Population(
            n=self.count(slice(None)),
            unit="intervals" if intervals else unit,
            people=None if self._person is None else int(self._person.max()) + 1,
            weighting="trials" if sample.trials else study.weight_type,
            dependence="survey" if sample.survey else clusters,
            cluster=study.cluster,
            imputed=bool(sample.gaps),
        )

    def count(self, rows: Array | slice) -> int:
        return int(self.sample.cases[rows].sum())

    def individuals(self, rows: Array) -> int:
        """Among the rows at these places."""
        return self.count(rows) if self._person is None else len(np.unique(self._person[rows]))

    def recorded(self, written: str, option: str) -> tuple[str, Values]:
        """A column's name, and its values without the imputed ones. One that may name people is refused."""
        name = resolve_name(written, self.sample.columns, option, "a column")
        values = recorded_values(self.sample, self.study, name, self._classified)
        if is_missing(values).all():
            raise StatReportError(f"{name} is missing in every analysed row. Leave it out of {option}.")
        if kind_of(values) == "number":
            self.sample.refuse_rows(np.isinf(values), f"{name} is infinite", "Correct it, or leave those rows out.")
        self._refuse_identifier(name, values, option)
        return name, values

    def _refuse_identifier(self, name: str, values: Values, option: str) -> None:
        known = np.flatnonzero(~is_missing(values))
        has_levels = option == "by" or kind_of(values) == "category"
        distinct = len(pd.unique(values[known]))
        is_secret = distinct > MOST_GROUPS or self._person is not None
        if name in self.study.cluster_columns and is_secret and not self.study.keep_levels:
            raise StatReportError(
                f"{name} identifies the clusters, whose names stay out of the results. Leave it out of {option}; or if "
                "they are no secret, set keep_levels = true."
            )
        sparse = distinct >= FEWEST_NAMES and 2 * distinct > self.count(known) and not self.sample.columns[name].ordered
        if has_levels and (sparse or distinct > limits.DESCRIBED_LEVELS):
            limit = f" (the limit is {limits.DESCRIBED_LEVELS})" if distinct > limits.DESCRIBED_LEVELS else ""
            remedy = f'make bands of it with derive, such as "quantiles({name}, 3)"'
            raise StatReportError(
                f"{name} has {distinct:,} distinct values in {counted(self.count(known), 'row')}{limit}, so they may "
                f"identify people. Leave it out of {option}, or "
                f"{'merge some with the option levels' if kind_of(values) == 'category' else remedy}."
            )
        whole = kind_of(values) != "number" or not (values[known] % 1).any()
        if whole and identified(name, values[known]) and name not in self.study.as_is and not self.study.keep_levels:
            raise StatReportError(
                f"{name} looks like an identifier, which stays out of the results. Leave it out of {option}; or if it "
                "is none, list it in as_is."
            )

    def groups(self, by: Sequence[str]) -> CrossedLevels:
        """The combinations that occur. A row that lacks one of the columns is in none."""
        if not by:
            return CrossedLevels([], [], [], [])
        columns = {
            name: as_shown(self.sample, name, values) for name, values in (self.recorded(name, "by") for name in by)
        }
        codes = np.array([values.codes for values in columns.values()], int)
        shape = [len(values.categories) for values in columns.values()]
        keys = np.where((codes < 0).any(axis=0), -1, np.ravel_multi_index(tuple(codes), shape, mode="clip"))
        present = np.unique(keys[keys >= 0])
        if not 0 < len(present) <= limits.DESCRIBED_GROUPS:
            raise StatReportError(
                f"Crossing {listed(columns)} makes {len(present):,} groups, and there must be from 1 to "
                f"{limits.DESCRIBED_GROUPS}. Use fewer columns in by, or merge levels."
            )
        if len(columns) > 1 and len(present) > MOST_GROUPS and 2 * len(present) > self.count(keys >= 0):
            raise StatReportError(
                f"Crossing {listed(columns)} makes {len(present):,} groups of {counted(self.count(keys >= 0), 'row')}, "
                "so they may identify people. Use fewer columns in by, or merge levels."
            )
        rows = [np.flatnonzero(keys == key) for key in present]
        levels = [[values[part[0]] for values in columns.values()] for part in rows]
        orders = [list(as_category(values[keys >= 0]).categories) for values in columns.values()]
        return CrossedLevels(list(columns), levels, rows, orders)

    def measured(self, written: str, option: str) -> tuple[Measured, Array]:
        """A column as numbers, with NaN for its gaps. Two levels count as 0 and 1, and ordered ones as their codes."""
        name, values = self.recorded(written, option)
        if kind_of(values) == "date":
            raise StatReportError(f'{option} needs numbers, and {name} holds dates. Derive one: "years({name})".')
        level, coded = None, False
        if kind_of(values) == "category":
            values = as_category(values)
            column = self.sample.columns[name]
            levels = list(values.categories)
            codes = [number_or_none(code) for code in as_codes(values, column.aliases).categories]
            stored = self.sample.values(name)
            is_amount = kind_of(stored) == "number" and (len(levels) <= 2 or name not in self._classified)
            if len(levels) == 2 and (kind_of(stored) == "category" or option == "correlate"):
                level, scores = levels[1], [0.0, 1.0]
            elif None not in codes and (column.ordered or is_amount):
                scores = np.array(codes, float).tolist()
                coded = kind_of(stored) == "category"
            else:
                raise StatReportError(
                    f"{option} needs numbers, and {name} is a category of {counted(len(levels), 'level')}. Derive a "
                    "number from it, or leave it out."
                )
            values = np.array([*scores, np.nan])[values.codes]
        known = ~np.isnan(values)
        mean, deviation = moments(values[known], self.sample.weights[known])
        n = self.count(known)
        if n < 2 or np.ptp(values[known]) == 0:
            raise StatReportError(f"{name} has one value in the analysed rows. Leave it out of {option}.")
        sd = deviation * np.sqrt(n / (n - 1))
        return Measured(name=name, level=level, coded=coded, n=n, mean=mean, sd=sd), values


@heeds_words(reaches_fits=False)
def _unit_of_rows(study: Study, trials: bool, one_each: bool) -> str:
    return (study.unit if one_each else None) or ("trials" if trials else study.row_unit or "observations")
