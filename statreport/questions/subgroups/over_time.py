"""Restricted means and ratios by period within subgroups.

Hazards that are not proportional need not change alike in all subgroups, so each is fitted on its own rows.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np
from scipy import special

from statreport.core.arrays import Array
from statreport.errors import StatReportError
from statreport.estimates.comparisons import groups_of, rows_in
from statreport.estimates.exposure_effects import plan_exposure
from statreport.estimates.specification import Specification
from statreport.estimates.survival.periods import split
from statreport.questions.analyses import Analysis
from statreport.questions.checking.verdicts import attempting
from statreport.questions.question import Inquiry
from statreport.questions.survival.period_question import periods_record
from statreport.questions.survival.restricted_means import GroupMeans
from statreport.results.over_time_records import (
    PeriodEffect,
    PeriodsRecord,
    RestrictedMean,
    RestrictedMeansRecord,
    SubgroupOverTime,
)
from statreport.study.spellings import level_text


def over_time(crossed: Analysis, inquiry: Inquiry) -> list[SubgroupOverTime]:
    """Subgroups that may share a cluster or a survey's unit are not independent, and are not tested."""
    records = list(_each_subgroup(crossed, inquiry))
    alike: dict[tuple[object, ...], list[RestrictedMean | PeriodEffect]] = defaultdict(list)
    for record in records:
        for adjusted, means in enumerate((record.rmst_differences, record.adjusted_rmst_differences)):
            for mean in means:
                alike[adjusted, mean.start, mean.time, mean.value].append(mean)
        for effect in record.period_effects:
            alike[effect.start, effect.value].append(effect)
    if not (crossed.model.study.cluster or crossed.model.design.sample.survey):
        for rows in alike.values():
            if len(rows) == len(records) > 1 and all(row.estimate is not None and row.std_error for row in rows):
                p_value = _homogeneity(*np.array([(row.estimate, row.std_error) for row in rows]).T)
                for row in rows:
                    row.interaction_p = p_value
    return records


def _homogeneity(estimates: Array, errors: Array) -> float:
    """Wald's test: Σ (b - m)² / s² against χ² on one less than their number, with m their mean weighted by 1 / s²."""
    gaps = (estimates - np.average(estimates, weights=errors**-2)) / errors
    return float(special.chdtrc(len(gaps) - 1, gaps @ gaps))


def _each_subgroup(crossed: Analysis, inquiry: Inquiry) -> Iterator[SubgroupOverTime]:
    """Whichever the main model has. A subgroup that is too small for one of them goes without it."""
    if PeriodsRecord not in inquiry.records:
        return
    differences = inquiry.record(RestrictedMeansRecord).rmst_differences
    horizons = list(dict.fromkeys(row.time for row in differences))
    cuts = sorted({row.end for row in inquiry.record(PeriodsRecord).period_effects if row.end is not None})
    if not (horizons or cuts):
        return
    model, name = crossed.model, crossed.name
    terms = [term.factors for term in model.design.encoding.terms if term.factors and name not in term.factors]
    sets = (model.design, *model.further_sets)
    designs = [design.restricted(terms) for design in sets]
    effects = plan_exposure(designs[0], inquiry.main.analysis.model.design)
    for level in groups_of(model.design, name):
        rows = (np.flatnonzero(rows_in(of_set, {name: level}) & ~of_set.imputed([name])) for of_set in sets)
        first, *further = (design.on_rows(own) for design, own in zip(designs, rows, strict=True))
        part = Specification(first, model.family, model.study.changed(times=horizons), further_sets=further)
        record = SubgroupOverTime(level=str(level_text(level)), n=int(first.sample.cases.sum()))
        if horizons and first.outcomes[0].values.any():
            with suppress(StatReportError):
                against = str(level_text(differences[0].against))
                means = GroupMeans(inquiry.fit(part)[0], differences[0].start or None, against)
                means.fill(record, horizons if means.values else [])
                for compare in means.checks(record, inquiry.tallies):
                    with attempting():
                        compare()
        if cuts and first.outcomes[0].values.any():
            with suppress(StatReportError):
                [fit] = inquiry.fit(split(part, cuts))
                whole = replace(crossed, model=part, effects=effects)
                found = periods_record(whole, cuts, fit, inquiry.tallies["periods"])
                record.period_effects, record.periods_p = found.period_effects, found.periods_p
        yield record
