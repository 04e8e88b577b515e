"""Table 1: who was analysed, by exposure or by outcome."""

from collections.abc import Collection, Iterable, Sized
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from statreport.core.arrays import Array, moments, quantiles
from statreport.data.design import Design
from statreport.data.formula.terms import parse_formula
from statreport.data.samples.people import person_of_each_row
from statreport.data.samples.sample import Sample
from statreport.data.values import Values, as_category, blanked, fold, is_missing, kind_of
from statreport.data.variables.names import resolve_name
from statreport.errors import StatReportError
from statreport.estimates.comparisons import groups_of
from statreport.results.data_records import DescribedLevel, DescribedVariable, TableOne
from statreport.study.options import Study
from statreport.study.spellings import level_text
from statreport.study.wording import heeds_words
from statreport.text.bands import in_numeric_order
from statreport.text.english import are_organs

MOST_GROUPS = 8
MOST_VARIABLES = 100
Subsets = list[Array | slice]


def as_shown(sample: Sample, name: str, values: Values) -> Values:
    """As a category, with its levels as they were declared, or else with bands in the order of their numbers."""
    levels = as_category(values)
    column = sample.columns.get(name)
    return levels if column and column.ordered else levels.reorder_categories(in_numeric_order(levels.categories))


def _chosen_grouping(sample: Sample, by: str) -> tuple[str, list[str], Array]:
    name = resolve_name(by, sample.columns, "table1", "a column")
    gaps = sample.imputed([name])
    values = sample.values(name)
    if not 0 < len(pd.unique(values[~np.asarray(pd.isna(values))])) <= MOST_GROUPS:
        raise StatReportError(
            f"In table1, by names {name}, which does not divide the analysed rows into 1 to {MOST_GROUPS} groups. Make "
            f'bands of it with derive, such as "quantiles({name}, 3)".'
        )
    groups = as_shown(sample, name, blanked(values, gaps))
    return name, list(groups.categories), groups.codes


def _grouping(sample: Sample, study: Study, design: Design | None) -> tuple[str | None, list[str], Array]:
    """The dividing column, its groups and each row's code: the author's choice, else exposure, else outcome."""
    if study.table1 and study.table1.by:
        return (None, [], np.zeros(0, int)) if study.table1.by == "none" else _chosen_grouping(sample, study.table1.by)
    if design is None:
        return None, [], np.zeros(0, int)
    exposure = design.exposure
    outcome = design.outcomes[0]
    if exposure and study.design != "case-control" and 0 < len(groups_of(design, exposure)) <= MOST_GROUPS:
        values = as_shown(sample, exposure, design.values(exposure))
        return exposure, list(values.categories), np.where(design.imputed([exposure]), -1, values.codes)
    # Where nobody is censored, a survival outcome's status does not vary.
    if len(design.outcomes) == 1 and 0 < len(outcome.classes) <= MOST_GROUPS and np.ptp(outcome.values):
        order = outcome.shown_order
        codes = np.array([*map(order.index, outcome.classes)])[outcome.values]
        return outcome.name, order, np.where(design.imputed_outcomes, -1, codes)
    return None, [], np.zeros(0, int)


def table_one(sample: Sample, study: Study, names: list[str], design: Design | None = None) -> TableOne:
    """Describes `names` for everyone and then for each group. Under sampling weights, only the counts are unweighted.

    Imputed values are not described, and a row whose group was imputed counts towards everyone only. People with
    several rows count once, and what varies within them is described over all their rows. A table that must be of rows,
    such as one by something that changes, still counts people's own traits once in each column.
    """
    by, groups, codes = _grouping(sample, study, design)
    person = person_of_each_row(sample, study)
    if person is None and design and design.outcomes[0].person is not None and len(design.sample) == len(sample):
        person = np.unique(design.outcomes[0].person, return_inverse=True)[1]
    every_row, row_codes, varying = sample, codes, set()
    if person is not None and not sample.frequency:
        first = np.unique(person, return_index=True)[1]
        changes_group = by is not None and _changes(codes, first[person])
        if not (changes_group and study.table1 and study.table1.by):
            by, groups, codes = (None, [], codes[:0]) if changes_group or not by else (by, groups, codes[first])
            # One row does not tell what happened to a person.
            if design and not (study.table1 and study.table1.variables):
                outcomes = {name for outcome in design.outcomes for name in outcome.columns}.intersection(names)
                changing = {name for name in outcomes if _changes(sample.values(name), first[person])}
                # Nor does the time of the first visit, if that is the same for everyone.
                timing = {name for name in names if _is_a_clock(sample.values(name), first, person)}
                names = [name for name in names if name not in changing | timing] or names
            varying = {name for name in names if _varies(sample, name, person)}
            sample = sample.on_rows(first)
    subsets, row_subsets = _subsets(codes, len(groups)), _subsets(row_codes, len(groups))
    owner = _owners(sample, study, codes if by else None, person) if design and sample is every_row else None
    variables = []
    classified = classified_columns(sample, study, design)
    for name in [name for name in names if name != by][:MOST_VARIABLES]:
        source, parts = (every_row, row_subsets) if name in varying else (sample, subsets)
        gaps = source.imputed([name])
        if study.table1:
            gaps = gaps | is_missing(source.values(name))
            if gaps.all():
                raise StatReportError(f"In table1, {name} is missing in every analysed row. Leave it out.")
        is_trait = owner is not None and not _varies(source, name, owner)
        if owner is not None and is_trait:
            parts = [_one_row_each(owner, rows, gaps) for rows in parts]
        variable = describe_variable(name, recorded_values(source, study, name, classified), source, parts, gaps)
        variable.people = [len(source.cases[rows]) for rows in parts if is_trait]
        variable.rows = [int(source.cases[rows].sum()) for rows in parts if name in varying]
        variables.append(variable)
    return TableOne(
        by=by,
        groups=groups,
        n=[int(sample.cases[rows].sum()) for rows in subsets],
        variables=variables,
        omitted=max(0, len(set(names) - {by}) - MOST_VARIABLES),
    )


def _owners(sample: Sample, study: Study, codes: Array | None, person: Array | None) -> Array | None:
    """Whose each row is. Where `unit` does not say, organs have owners, as have the rows of a paired trial."""
    if sample.frequency or study.partitioned:
        return None
    if person is not None:
        return person
    person = person_of_each_row(sample, study.changed(unit="participants"))
    if person is None or _counts_organs(study):
        return person
    first = np.unique(person, return_index=True)[1]
    return person if study.design == "trial" and codes is not None and _changes(codes, first[person]) else None


@heeds_words(reaches_fits=False)
def _counts_organs(study: Study) -> bool:
    return are_organs(study.unit or "")


def _one_row_each(person: Array, rows: Array | slice, gaps: Array) -> Array:
    """Each person's first of these rows that has a value, or else their first."""
    chosen = np.arange(len(person))[rows]
    chosen = chosen[np.argsort(gaps[chosen], kind="stable")]
    return np.asarray(chosen[np.unique(person[chosen], return_index=True)[1]])


def _subsets(codes: Array, groups: int) -> Subsets:
    return [slice(None), *(np.flatnonzero(codes == k) for k in range(groups))]


def _varies(sample: Sample, name: str, person: Array) -> bool:
    """Whether anyone has two different recorded values."""
    values = sample.values(name)
    recorded = ~(sample.imputed([name]) | is_missing(values))
    first, whose = np.unique(person[recorded], return_index=True, return_inverse=True)[1:]
    return _changes(values[recorded], first[whose])


def classified_columns(sample: Sample, study: Study, design: Design | None) -> set[str]:
    """Those whose numbers are levels: by the author's word, or as the classes or the status of an outcome."""
    classified = _declared(study, sample.columns)
    if design is None:
        return classified
    statuses = {name for outcome in design.outcomes if outcome.times is not None for name in outcome.columns}
    classified |= {name for name in statuses if len(pd.unique(sample.values(name))) <= MOST_GROUPS}
    return classified | {*design.categories, *(outcome.name for outcome in design.outcomes if outcome.classes)}


def recorded_values(sample: Sample, study: Study, name: str, classified: Collection[str]) -> Values:
    """A column without its imputed values. Numbers are levels if `classified`, labelled, or of two values."""
    values = sample.values(name)
    imputed = sample.imputed([name])
    gaps = imputed | is_missing(values)
    coded = kind_of(values) == "number" and (_is_indicator(values[~gaps]) or _is_labelled(study, name, values))
    if kind_of(values) == "category" or name in classified or coded:
        values = as_shown(sample, name, blanked(values, gaps) if coded and not gaps.all() else values)
    return blanked(values, imputed) if imputed.any() else values


def describe_variable(name: str, values: Values, sample: Sample, subsets: Subsets, gaps: Array) -> DescribedVariable:
    """For each of the `subsets`: everyone, and then the groups. The `gaps` are counted as missing."""
    describe = describe_levels if kind_of(values) == "category" else _describe_numbers
    variable = describe(name, values, sample.weights, sample.cases, subsets)
    if gaps.any():
        variable.missing = [int(sample.cases[rows] @ gaps[rows]) for rows in subsets]
    return variable


def _compared(subsets: Sized) -> Iterable[tuple[int, int]]:
    """The places of each two groups; none where they are more than a table with differences has."""
    return combinations(range(1, len(subsets)), 2) if len(subsets) <= MOST_GROUPS + 1 else ()


def _changes(values: Values, firsts: Array) -> bool:
    """Whether any row differs from the first of its person."""
    return bool((values[firsts] != values).any())


def _declared(study: Study, columns: Iterable[str]) -> set[str]:
    """The columns that the study, or any of its formulas, takes as categories."""
    in_formulas = (name for model in study.each_model() for name in parse_formula(model.formula or "").categorical)
    names = {fold(name.replace("`", "")) for name in (*study.categorical, *in_formulas)}
    return {name for name in columns if fold(name) in names}


def _is_labelled(study: Study, name: str, values: Array) -> bool:
    """Whether the study gives each value a label, which a quantity's would not have."""
    labelled = _labelled_levels(study, name)
    keys = (f"{name}={level_text(value)}" for value in pd.unique(values) if not np.isnan(value))
    return bool(labelled) and all(fold(key.replace(" ", "")) in labelled for key in keys)


@heeds_words(reaches_fits=False)
def _labelled_levels(study: Study, name: str) -> set[str]:
    keys = {fold(key.replace(" ", "")) for key in study.labels if "=" in key}
    return {key for key in keys if key.startswith(fold(f"{name}=".replace(" ", "")))}


def _is_indicator(values: Array) -> bool:
    return 0 < len(np.unique(values[:50])) <= 2 and bool(np.isin(values, (values.min(), values.max())).all())


def describe_levels(name: str, values: Values, weights: Array, cases: Array, subsets: Subsets) -> DescribedVariable:
    """Each level's count and weighted share of the recorded values, and the largest difference of two groups."""
    counts, shares = (
        np.array([np.bincount(values.codes[rows] + 1, by[rows], len(values.categories) + 1)[1:] for rows in subsets])
        for by in (cases, weights)
    )
    shares = shares / np.maximum(shares.sum(axis=1, keepdims=True), 1e-300)
    distances = [_difference_of_shares(shares[a], shares[b]) for a, b in _compared(subsets)]
    levels = [
        DescribedLevel(level=level, n=counts[:, k].astype(int).tolist(), share=shares[:, k].tolist())
        for k, level in enumerate(values.categories)
    ]
    return DescribedVariable(name=name, summary="levels", levels=levels, difference=max(distances, default=None))


def _difference_of_shares(first: Array, second: Array) -> float:
    """Yang and Dalton's standardised difference of two sets of proportions p and q: √((p - q)' S⁻ (p - q)).

    S = (diag(p) - pp' + diag(q) - qq') / 2. It is infinite if the groups share no level.
    """
    pooled = (np.diag(first + second) - np.outer(first, first) - np.outer(second, second)) / 2
    solution = np.linalg.lstsq(pooled, first - second, rcond=1e-12)[0]
    disjoint = np.abs(pooled @ solution - (first - second)).max() > 1e-8
    return np.inf if disjoint else float(np.sqrt(abs(solution @ (first - second))))


def quartiles(numbers: Array, weights: Array, cases: Array) -> Array:
    """The median and the two quartiles, with weights scaled to sum to the cases; NaN if no value is recorded."""
    if not weights.any():
        return np.full(3, np.nan)
    return quantiles(numbers, weights * (cases.sum() / weights.sum()), [0.5, 0.25, 0.75])


def _describe_numbers(name: str, values: Values, weights: Array, cases: Array, subsets: Subsets) -> DescribedVariable:
    """Weighted means m and SDs s, with s² = Σ w (x - m)² / Σ w · n / (n - 1) for n cases.

    Dates, and numbers with |Σ w ((x - m) / s)³ / Σ w| > 1 over everyone, get quartiles instead. The difference is the
    largest |m₁ - m₂| / √((s₁² + s₂²) / 2) of two groups.
    """
    dates = kind_of(values) == "date"
    known = ~np.isnan(values)
    numbers = np.where(known, values.astype(np.int64) if dates else values, 0).astype(float)
    weights, cases = weights * known, cases * known
    means, variances = [], []
    for rows in subsets:
        mean, deviation = moments(numbers[rows], weights[rows]) if weights[rows].any() else (np.nan, np.nan)
        count = cases[rows].sum()
        means.append(mean)
        variances.append(deviation**2 * count / (count - 1) if count > 1 else np.nan)
    everyone = subsets[0]
    centred = (numbers[everyone] - means[0]) / np.sqrt(variances[0] or 1)
    skewed = dates or abs((centred * centred * centred) @ weights[everyone] / weights[everyone].sum()) > 1
    cells = np.array([quartiles(numbers[rows], weights[rows], cases[rows]) for rows in subsets]) if skewed else None
    return described_numbers(name, values.dtype, means, variances, cells)


def described_numbers(
    name: str, kind: np.dtype[Any], means: list[float], variances: list[float], medians: Array | None
) -> DescribedVariable:
    """For everyone and then each group. `medians` has their `quartiles`, if those are to be shown."""
    cells = np.column_stack([means, np.sqrt(variances)]) if medians is None else medians
    with np.errstate(all="ignore"):
        pairs = _compared(means)
        distances = np.array([abs(means[a] - means[b]) / np.sqrt((variances[a] + variances[b]) / 2) for a, b in pairs])
    if kind.kind == "M":
        moments_in_time = np.nan_to_num(cells).astype(np.int64).astype(kind).astype("datetime64[D]")
        cells = np.where(np.isnan(cells), np.datetime64("NaT"), moments_in_time)
    return DescribedVariable(
        name=name,
        summary="mean" if medians is None else "median",
        cells=[[None if pd.isna(value) else value for value in row] for row in cells],
        moments=[] if medians is None or kind.kind == "M" else [means[0], np.sqrt(variances[0])],
        difference=np.fmax.reduce(distances, initial=np.nan),
    )


def _is_a_clock(values: Values, first: Array, person: Array) -> bool:
    """Whether it changes within people, from a value that is the same for all."""
    return _changes(values, first[person]) and not _changes(values[first], np.zeros(len(first), int))
