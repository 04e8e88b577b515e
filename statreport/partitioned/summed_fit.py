"""The estimates of a partitioned table. Questions are put to them as to any others, and their sums are passes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from statreport.core.arrays import Array
from statreport.core.basis import Basis
from statreport.core.newton import newton
from statreport.core.solution import Status
from statreport.data.design import Design
from statreport.data.predictors import Predictor
from statreport.errors import StatReportError, listed
from statreport.estimates.averaging.engine import NOTHING, average, rows_of
from statreport.estimates.averaging.linearised import Linearised
from statreport.estimates.averaging.settings import Setting
from statreport.estimates.comparisons import columns_of, rows_in
from statreport.estimates.likelihood.maximum import LikelihoodEstimates
from statreport.estimates.likelihood.profile import NEGLIGIBLE, Peak, cumulant_sums
from statreport.estimates.observed import observed_in, observed_summary
from statreport.estimates.specification import Specification
from statreport.estimates.surface import Surface
from statreport.fitting.independent_fit import likelihood_offers
from statreport.fitting.likelihood.solving import require_convergence
from statreport.partitioned.census import Cell, OutcomeSums, observed_in_cells
from statreport.partitioned.passes import PartitionedTable
from statreport.partitioned.pilot import Outline
from statreport.partitioned.summed_design import SummedDesign
from statreport.partitioned.summed_errors import Fitted, SummedClusters, SummedRows
from statreport.partitioned.summed_objective import SharedTerms, SummedObjective
from statreport.questions.coefficients.predictor_sizes import parts_of, spread_of
from statreport.questions.risks.group_risks import GroupRisks, cases_in_groups, observed_risks
from statreport.results.description import OutcomeSummary
from statreport.results.estimate_records import Group
from statreport.sampling.scheme import Sampling
from statreport.study.spellings import level_text


@dataclass(frozen=True)
class SummedModel(Specification):
    scheme: Sampling = field(kw_only=True)

    @property
    def sampling(self) -> Sampling:  # type: ignore[override]
        return self.scheme


@dataclass(frozen=True)
class Chosen:
    """Stands for some rows."""

    count: int
    time: float

    def __len__(self) -> int:
        return self.count


@dataclass(frozen=True, kw_only=True)
class SummedSurface(Surface):
    fitted: Fitted
    table: PartitionedTable
    cells: "CellSums"

    def per_exposure(self, rows: Any) -> float:
        return 1.0 if self.design.offset is None else rows.count / rows.time


@dataclass(frozen=True)
class CellSums:
    """The outcome among the rows that have some levels. Those that the census lacks take a pass."""

    table: PartitionedTable
    known: dict[Cell, OutcomeSums]

    def __getitem__(self, levels: Mapping[str, Any]) -> OutcomeSums:
        if (cell := frozenset(levels.items())) not in self.known:
            self.known.update(self.table.summed(partial(observed_in_cells, [cell])))
        return self.known[cell]


@dataclass(kw_only=True, eq=False)
class SummedEstimates(LikelihoodEstimates):
    equations: SummedObjective
    cells: CellSums
    covariances: Array
    """Of the raw columns, over the analysed rows."""

    @property
    def table(self) -> PartitionedTable:
        return self.equations.table

    @property
    def refits_freely(self) -> bool:
        return bool(self.table.kept)

    @cached_property
    def fitted(self) -> Fitted:
        whole = {name: getattr(self, name) for name in ("information", "inverse", "n", "squares")}
        return Fitted(self.equations.coordinates, self.family, self.offers, self.theta, whole)

    @cached_property
    def _refined(self) -> None:
        return None

    @cached_property
    def squares(self) -> float:
        return 2 * float(self.solution.value[0]) if self.least_squares else np.nan

    @cached_property
    def covariance(self) -> Array:
        """The workers refuse a leverage of 1 under hc3."""
        correction = self.correction
        return correction.covariance if correction else self.model.sampling.covariance(self, self.model.covariance)

    @cached_property
    def pearson(self) -> float:
        return float(self.table.summed(partial(_pearson, self.fitted)))

    @property
    def pearson_dispersion(self) -> tuple[float, float]:
        if self.family.assumed_spread(self.design) != "counts" or self.n <= self.rank:
            return 1.0, np.inf
        return self.pearson / (self.n - self.rank), self.n - self.rank

    @cached_property
    def peak(self) -> Peak:
        return super().peak._replace(cumulants=self._cumulants)

    def _cumulants(self, directions: Array) -> tuple[Array, Array]:
        if not self.equations.coordinates.whole.logistic or self.n < 4 / NEGLIGIBLE:
            return np.zeros(len(directions)), np.full(len(directions), np.inf)
        return self.table.summed(partial(_cumulants, self.equations.coordinates, self.theta, directions))

    @cached_property
    def surfaces(self) -> Sequence[Surface]:
        return [
            SummedSurface(
                design=self.design,
                basis=self.basis,
                link=self.family.link,
                beta=self.beta,
                eta=np.zeros((self.vectors, 0)),
                weights=np.zeros(0),
                quantities=self.family.predicted(self.outcome),
                differentiable=True,
                fitted=self.fitted,
                table=self.table,
                cells=self.cells,
            )
        ]


def _pearson(fitted: Fitted, block: Design) -> float:
    fit = fitted.on(block)
    return float((fit.slopes[0] ** 2 / np.maximum(fit.expected[0], 1e-100)).sum())


def _cumulants(coordinates: SharedTerms, theta: Array, directions: Array, block: Design) -> tuple[Array, Array]:
    return cumulant_sums(coordinates.of(block).matrix.columns, block.sample.weights, theta, directions, np.float64)


def fit_summed(design: SummedDesign, outline: Outline, basis: Basis, raw: Array, cells: CellSums) -> SummedEstimates:
    """`raw` has the made-up rows of the basis."""

    def working(beta: Array) -> Array:
        return np.linalg.lstsq(basis.matrix.columns.T, (beta @ raw).T, rcond=None)[0].T.reshape(1, -1)

    study, family, [outcome] = outline.study, outline.family, design.outcomes
    objective = SummedObjective.of(design.table, design, family, basis, working(outline.flat))
    solution = newton(objective, objective.origin if outline.rough is None else working(outline.rough))
    if solution.status[0] == Status.UNCERTIFIED:
        raise _separated(design, outline, cells)
    require_convergence(solution, outcome.name, study)
    sample = design.sample
    scheme: Sampling = SummedRows(cases=sample.cases, unequal=False)
    if study.cluster:
        scheme = SummedClusters(
            cases=sample.cases, unequal=False, clusters=np.zeros(0, int), objective=objective, theta=solution.theta
        )
    model = SummedModel(design, family, study, scheme=scheme)
    return SummedEstimates(
        model=model,
        outcome=outcome,
        basis=basis,
        offers=likelihood_offers(model),
        equations=objective,
        theta=solution.theta,
        objective=objective,
        solution=solution,
        cells=cells,
        covariances=np.atleast_2d(np.cov(raw, bias=True)),
    )


def _separated(design: Design, outline: Outline, cells: CellSums) -> StatReportError:
    [outcome] = design.outcomes
    lacking = []
    for cell, observed in cells.known.items():
        absent = [f'"{name}"' for name, count in zip(outcome.classes, observed.counts, strict=True) if not count]
        if len(outline.family.lacks(outcome)) == 1:  # only a want of events separates
            absent = [] if observed.moments.high else ["event"]
        if cell and observed.moments.n and absent:
            levels = listed(f"{name} = {level_text(value)}" for name, value in sorted(cell))
            lacking.append(f"no {listed(absent, last='or')} where {levels}")
    cause = f"there is {listed(lacking, 3)}" if lacking else "some predictors together decide the outcome in some rows"
    return StatReportError(
        f"The fit of {outcome.name} has no finite estimates (separation): {cause}. Under partitioned = true that is "
        "not worked around. Merge such levels with the option levels, exclude their rows, or drop the term."
    )


@rows_of.register
def _rows_of(surface: SummedSurface, by: Mapping[str, Any] = NOTHING, most: int | None = None) -> Any:
    observed = surface.cells[by]
    return Chosen(observed.moments.n, observed.time)


@average.register
def _average(
    surface: SummedSurface,
    settings: Sequence[Setting],
    by: Mapping[str, Any] = NOTHING,
    at: Mapping[str, Any] = NOTHING,
    most: int | None = None,
) -> list[Linearised]:
    count, sums = surface.table.summed(partial(_summed_averages, surface.fitted, settings, dict(by), dict(at)))
    return [Linearised(*(part / count for part in parts)) for parts in sums]


def _summed_averages(
    fitted: Fitted, settings: Sequence[Setting], by: Mapping[str, Any], at: Mapping[str, Any], block: Design
) -> list[Any] | None:
    if not (count := int(rows_in(block, by).sum()) if by else len(block.sample)):
        return None
    with np.errstate(all="ignore"):
        averages = average(fitted.on(block).surfaces[0], settings, by, at)
        return [count, [[count * part for part in vars(one).values()] for one in averages]]


@observed_in.register
def _observed_in(estimates: SummedEstimates, cell: Mapping[str, Any]) -> Group:
    if not (observed := estimates.cells[cell]).moments.n:
        return Group(n=0)
    outcome, weights = observed.as_rows(estimates.outcome)
    return _with_whole_events(estimates.family.describe(outcome, weights, weights, slice(None)))


@observed_summary.register
def _observed_summary(estimates: SummedEstimates) -> OutcomeSummary:
    outcome, weights = estimates.cells[{}].as_rows(estimates.outcome)
    return _with_whole_events(estimates.family.summarise(outcome, weights, weights))


def _with_whole_events(record: Any) -> Any:
    return record if record.events is None else record.model_copy(update={"events": float(round(record.events))})


@cases_in_groups.register
def _cases_in_groups(estimates: SummedEstimates, group: Setting) -> Array:
    return np.array([estimates.cells[{group.name: value}].moments.n for value in group.values], float)


@observed_risks.register
def _observed_risks(estimates: SummedEstimates, group: Setting) -> GroupRisks:
    """Only independent rows come here, since a separated fit is refused."""
    counts = np.array([estimates.cells[{group.name: value}].counts for value in group.values], float)
    sizes = counts.sum(axis=1)
    return GroupRisks(counts[:, 1] / sizes, sizes, group.reference, estimates.study.confidence, "score")


@spread_of.register
def _spread_of(estimates: SummedEstimates, predictor: Predictor) -> Array:
    unit = estimates.family.outcome_spread(estimates.outcome, estimates.weights)
    columns = columns_of(estimates.design, predictor)
    if not predictor.modifiers:
        return estimates.covariances[np.ix_(columns, columns)] / unit**2
    origin = parts_of(estimates.design, predictor, its_part=True).mean(axis=1, keepdims=True)
    total, own, others = (
        part / estimates.n for part in estimates.table.summed(partial(_products_of_parts, predictor, origin))
    )
    return (own - np.outer(total, total)) * others / unit**2


def _products_of_parts(predictor: Predictor, origin: Array, block: Design) -> list[Array]:
    own, others = parts_of(block, predictor, its_part=True) - origin, parts_of(block, predictor, its_part=False)
    return [own.sum(axis=1), own @ own.T, others @ others.T]


def with_commonest_baseline(table: PartitionedTable) -> PartitionedTable:
    """The default baseline of classes is the most frequent, which the pilot's need not be."""
    like = table.reader.like
    [outcome] = like.outcomes
    counts = table.summed(partial(observed_in_cells, [frozenset()]))[frozenset()].counts
    baseline = max(outcome.order, key=lambda name: counts[outcome.classes.index(name)])
    if baseline == outcome.classes[0]:
        return table
    classes = (baseline, *(name for name in outcome.order if name != baseline))
    return table.reading(replace(like, outcomes=[replace(outcome, classes=classes)]))
