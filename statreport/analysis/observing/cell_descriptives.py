"""The descriptive tables that a style has unasked: the outcome in each cell of the design, and correlations."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from statreport.analysis.observing.observed_exhibits import observed_for
from statreport.analysis.observing.observed_rows import ObservedRows
from statreport.data.design import Design
from statreport.errors import StatReportError
from statreport.estimates.comparisons import groups_of
from statreport.estimates.specification import Specification
from statreport.results.capabilities import Capability
from statreport.results.observed_records import Observed
from statreport.study.exhibit_options import ExhibitOptions
from statreport.study.options import Study

MOST_CELLS = 18
MOST_OUTCOMES = 4
MOST_CORRELATED = 12


def cell_descriptives(study: Study, models: Sequence[Specification]) -> dict[str, Observed]:
    """Of models that share their rows, the main one first. A table that might identify people is left out."""
    taken = {exhibit.name for exhibit in (*study.tables, *study.figures) if not exhibit.show}
    rows, found = ObservedRows.of(models[0], study), {}
    for exhibit in (exhibit for exhibit in _exhibits(rows, models) if exhibit.name not in taken):
        with suppress(StatReportError):
            found[exhibit.name] = observed_for(rows, exhibit)
    return found


def _exhibits(rows: ObservedRows, models: Sequence[Specification]) -> Iterator[ExhibitOptions]:
    design = models[0].design
    # A censored time, a count over person-time and a row of trials have no plain mean.
    plain = [one for one in design.outcomes if one.times is None and design.offset is None and not design.sample.trials]
    outcomes = [outcome.columns[0] for outcome in plain if len(outcome.columns) == 1]
    numeric = [name for name in outcomes if _levels(rows, name) == 0]
    if numeric and Capability.MEAN_DIFFERENCES in models[0].family.measure.offers and (by := _factors(design)):
        yield ExhibitOptions(name="cell-means", describe=numeric[:MOST_OUTCOMES], by=by, summary=["n", "mean", "sd"])
    factors = (factor for model in models for factor in model.design.encoding.factors.values())
    columns = dict.fromkeys([*outcomes, *(name for factor in factors for name in factor.node.names())])
    levels = {name: count for name in columns if (count := _levels(rows, name)) is not None}
    if list(levels.values()).count(0) > 1:
        yield ExhibitOptions(name="correlations", correlate=list(levels)[:MOST_CORRELATED])


def _levels(rows: ObservedRows, name: str) -> int | None:
    """0 for a number, 2 for a column of two levels, and None for one that has no correlations."""
    try:
        return 2 if rows.measured(name, "correlate")[0].level else 0
    except StatReportError:
        return None


def _factors(design: Design) -> list[str]:
    """The exposure, its moderators and then the other categories, while the cells are few."""
    exposure = design.predictors.get(design.exposure or "")
    chosen: list[str] = []
    cells = 1
    for name in dict.fromkeys([*((exposure.name, *exposure.modifiers) if exposure else ()), *design.predictors]):
        count = len(groups_of(design, name) or ())
        if count and name in design.sample.columns and cells * count <= MOST_CELLS and len(chosen) < 3:
            chosen.append(name)
            cells *= count
    return chosen
