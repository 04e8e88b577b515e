"""Setting a study up on a pilot: a bounded sample of the rows, with every level and every extreme, on one worker.

The pilot goes through the same planning as a table in memory, and so meets the same questions. Which rows it holds
depends on their values and numbers alone, and not on how they are split.
"""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from statreport import limits
from statreport.analysis.doubts.identifiers import PLACE, is_named_as_identifier
from statreport.analysis.plan import Plan
from statreport.analysis.table_one import table_one
from statreport.core.arrays import Array
from statreport.data.design import Design
from statreport.data.designs.study_labels import LabelKeys
from statreport.data.doubts.missing_codes import PLAINEST
from statreport.data.drawing.deriving import define
from statreport.data.formula.terms import parse_formula
from statreport.data.reading.frames import NumberedRows
from statreport.data.reading.table import SourceTable, Wanted, tidy
from statreport.data.samples.people import person_of_each_row
from statreport.data.samples.row_selection import NoRowsLeftError
from statreport.data.samples.sample import Sample
from statreport.data.values import Values, as_category, category, fold, is_missing, kind_of
from statreport.errors import StatReportError
from statreport.estimates.likelihood.maximum import likelihood_of
from statreport.families.family import Family
from statreport.findings.about_specification import AwkwardUnits
from statreport.findings.asides import FindingContext
from statreport.findings.finding import Finding
from statreport.fitting.estimators import estimate
from statreport.fitting.likelihood.problem import pose
from statreport.partitioned.block_designs import block_rows, builder_of, in_rows
from statreport.partitioned.cluster import Cluster, folded, task
from statreport.partitioned.pieces import Piece, SplitSource, stacked
from statreport.partitioned.refusals import expressions
from statreport.partitioned.sums import scrambled
from statreport.questions.diagnostics.misleading_models import misleading_findings
from statreport.questions.finding_labels import context_of
from statreport.results.data_records import DescribedLevel, DescribedVariable, TableOne
from statreport.study.formula_syntax import BASES
from statreport.study.options import Study
from statreport.system.workers import Workers

PILOT_ROWS = 50_000
RUN = 50
"""Neighbouring rows that are sampled together, so that copies and the rows of one subject show."""
FEW_VALUES = 32
"""Of a number with no more, the pilot holds them all."""
MOST_TEXTS = 2 * limits.LEVELS
HEAP = 5
"""So many rows are kept at each end of a number, and at each plain code for a missing value."""
MOST_UNUSED = 40
OUTLINE_ROWS = 1024
"""A power of two, so that equal weights add up to the cases exactly; and more than any category's levels."""


@dataclass(frozen=True, kw_only=True)
class Outline:
    """What the pilot settles. Its design has made-up rows, which only run through each variable's levels or range."""

    study: Study
    family: Family
    design: Design
    variables: dict[str, Values]
    """The same for the factors that are no columns."""
    table: TableOne
    """Without its numbers."""
    keys: LabelKeys
    context: FindingContext
    findings: list[Finding]
    rows: int
    """The analysed rows of the pilot."""
    centre: Array
    scale: Array
    """The pilot's mean and spread of each raw column."""
    flat: Array
    """Raw coefficients at which the likelihood is finite."""
    rough: Array | None
    """The pilot's own."""


def columns_used(source: SplitSource, study: Study) -> list[str]:
    formula = parse_formula(study.formula or "")
    ruled = [name for _, node in expressions(study) for name in node.names()]
    asked = [*ruled, *study.cluster_columns, *(study.table1.columns if study.table1 else [])]
    asked = list({fold(name): name for name in reversed(asked)}.values())
    derived = define(study, asked)
    names = {fold(name): name for name in derived.sources([*asked, *derived.expressions])}
    header = list(source.numeric)
    wanted = Wanted(list(names.values()), formula.has_dot, list(study.derive))
    return [header[place] for place in wanted.locate([tidy(str(name)) for name in header], source.name).values()]


def draw_pilot(source: SplitSource, study: Study, cluster: Cluster) -> tuple[Outline, object]:
    """The outline, and a task that holds the witnesses."""
    used = columns_used(source, study)
    unused = [name for name in source.numeric if name not in used]
    unused.sort(key=lambda name: not (is_named_as_identifier(str(name)) or PLACE.fullmatch(str(name))))
    named = {fold(name) for name in (*study.levels, *study.categorical, *study.as_is)}
    named |= {fold(name) for name in study.missing_values} if isinstance(study.missing_values, dict) else set()
    shown = [name for name in source.numeric if name in (*used, *unused[:MOST_UNUSED]) or fold(str(name)) in named]
    coded = {fold(name) for name in (*study.levels, *study.categorical, *(study.codebook or ()))}
    spelt = [name for name in used if not source.numeric[name] or fold(name) in coded]
    literals = {part.value for _, node in expressions(study) for part in node.walk() if part.kind == "text"}
    chooser = Chooser(study, shown, spelt, frozenset(literals), frozenset(study.cluster_columns))
    each = [[piece] for piece in source.pieces]
    spellings = None
    if spelt:
        [spellings] = cluster.keep(
            [folded(Chooser.joined_spellings, cluster.calls(chooser.spellings, each), cluster.shared(chooser))]
        )
    samples = cluster.calls(chooser.sample, [[spellings, piece] for piece in source.pieces])
    [pilot] = cluster.keep([folded(Chooser.joined_samples, samples, cluster.shared(chooser), spellings)])
    [outline] = cluster.compute(cluster.calls(partial(_outline, chooser, source.rows), [[spellings, pilot]]))
    return outline, cluster.keep([task(Chooser.witnesses, cluster.shared(chooser), spellings, pilot)])[0]


@dataclass(frozen=True)
class Chooser:
    """Each choice gives the same of the rows that it chose in parts as of all rows."""

    study: Study
    names: Sequence[str]
    spelt: Sequence[str]
    """The columns whose values must be known before any block can be read."""
    literals: Collection[str]
    clusters: Collection[str]

    def spellings(self, piece: Piece) -> pd.DataFrame | None:
        chosen = None
        for frame in piece.frames(self.names, block_rows(len(self.names))):
            chosen = self.joined_spellings(chosen, frame)
        return chosen

    def joined_spellings(self, *frames: pd.DataFrame | None) -> pd.DataFrame:
        frame = stacked(*frames)
        places = []
        for name in self.spelt:
            codes, distinct = pd.factorize(frame[name])
            firsts = _firsts(codes, len(distinct))
            places += [firsts[: FEW_VALUES if name in self.clusters else MOST_TEXTS]]
            places += [firsts[pd.Index(distinct).isin(list(self.literals))]] if self.literals else []
        return _thinned(frame, np.unique(np.concatenate(places)))

    def sample(self, spellings: pd.DataFrame | None, piece: Piece) -> pd.DataFrame:
        chosen = []
        for frame in piece.frames(self.names, block_rows(len(self.names))):
            with in_rows(piece, frame):
                chosen.append(self._chosen(spellings, frame, PILOT_ROWS))
            chosen = [self.joined_samples(spellings, *chosen)] if len(chosen) > 4 else chosen
        return self.joined_samples(spellings, *chosen) if len(chosen) > 1 else chosen[0]

    def joined_samples(self, spellings: pd.DataFrame | None, *frames: pd.DataFrame) -> pd.DataFrame:
        return self._chosen(spellings, stacked(*frames), PILOT_ROWS)

    def witnesses(self, spellings: pd.DataFrame | None, pilot: pd.DataFrame) -> pd.DataFrame:
        return _together(spellings, self._chosen(spellings, pilot, RUN))

    def _chosen(self, spellings: pd.DataFrame | None, frame: pd.DataFrame, count: int) -> pd.DataFrame:
        """`count` analysed rows, the others of their runs, and the analysed rows that show a level or an extreme."""
        above = 0 if spellings is None else len(spellings)
        analysed, places = np.zeros(0, int), []
        with suppress(NoRowsLeftError):
            builder = builder_of(stacked(spellings, frame), self.study)
            rows = np.arange(len(builder.sample)) if builder.sample.rows is None else builder.sample.rows
            own = slice(int(np.searchsorted(rows, above)), None)
            analysed = rows[own] - above
            variables = {
                one.name: builder.scope.factor(one.node.parts[0] if one.node.calls(*BASES) else one.node, one.name)
                for one in (*builder.formula.outcomes, *builder.formula.used)
                if one.node.kind != "name"
            }
            variables |= {name: builder.categories.get(name) for name in builder.sample.columns}
            for name, values in variables.items():
                values = builder.sample.values(name) if values is None else values
                most = FEW_VALUES if name in self.clusters and name not in builder.columns else limits.LEVELS
                places += [analysed[telling] for telling in _telling(values[own], most)]
        numbers = frame.index.to_numpy()
        turns = (scrambled(numbers // RUN) >> np.uint64(8) << np.uint64(8)) + (numbers % RUN).astype(np.uint64)
        left_out = np.ones(len(frame), bool)
        left_out[analysed] = False
        sampled = _least(turns, analysed, count)
        if len(sampled) == count:
            left_out &= turns < turns[sampled].max()
        places += [sampled, _least(turns, np.flatnonzero(left_out), 2 * count)]
        return _thinned(frame, np.unique(np.concatenate(places)))


def _thinned(frame: pd.DataFrame, places: Array) -> pd.DataFrame:
    """Without the levels of an identifier that these rows lack, which would add up over the table."""
    frame = frame.take(places)
    for name, kind in frame.dtypes.items():
        if isinstance(kind, pd.CategoricalDtype) and len(kind.categories) > MOST_TEXTS:
            frame[name] = frame[name].cat.remove_unused_categories()
    return frame


def _together(spellings: pd.DataFrame | None, frame: pd.DataFrame) -> pd.DataFrame:
    frame = stacked(spellings, frame)
    return frame[~frame.index.duplicated()].sort_index()


def _least(turns: Array, places: Array, count: int) -> Array:
    return places if len(places) <= count else places[np.argpartition(turns[places], count)[:count]]


def _firsts(codes: Array, count: int) -> Array:
    """The first place of each code that `factorize` gave."""
    return np.searchsorted(np.maximum.accumulate(codes), np.arange(count))


def _telling(values: Values, most_levels: int) -> Iterator[Array]:
    if not len(values):
        return
    if kind_of(values) == "category":
        codes, distinct = pd.factorize(values.codes)
        yield _firsts(codes, min(len(distinct), most_levels + 2))
        return
    missing = is_missing(values)
    yield np.flatnonzero(missing)[:1]
    if missing.all():
        return
    codes, distinct = pd.factorize(values[:200])
    if len(distinct) <= FEW_VALUES:
        codes, distinct = pd.factorize(values)
    yield _firsts(codes, min(len(distinct), FEW_VALUES + 1))
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    plain = [code for code in PLAINEST if low < code < high] if kind_of(values) == "number" else []
    yield from (np.flatnonzero(values == value)[:HEAP] for value in (low, high, *plain))


def _outline(chooser: Chooser, rows: int, spellings: pd.DataFrame | None, sampled: pd.DataFrame) -> Outline:
    frame = _together(spellings, sampled)
    try:
        return _planned(frame, chooser.study)
    except StatReportError as refusal:
        if len(frame) == rows:
            raise
        raise StatReportError(f"{refusal} Any counts here are of {len(frame):,} of the {rows:,} rows.") from None


def _planned(frame: pd.DataFrame, as_written: Study) -> Outline:
    plan = Plan.of(NumberedRows(frame), as_written, None, Workers(1))
    [model] = plan.models
    design, study, sample = model.design, model.study, model.design.sample
    if person_of_each_row(sample, study, study.labels) is not None:
        raise StatReportError(
            f'Under partitioned = true, Table 1 counts rows, and unit = "{study.unit}" has several rows each. Name '
            "what the rows are in unit, and leave row_unit out."
        )
    stored = {fold(str(name)): kind.kind for name, kind in frame.dtypes.items()}
    for name, column in sample.columns.items():
        if kind_of(column.values) == "date" and stored.get(fold(name), "M") != "M":
            raise StatReportError(
                f"{name} holds dates as text, which partitions could read in different ways. Store it as dates."
            )
    problem = pose(model)
    flat = problem.basis.raw(problem.likelihood.coefficients(problem.likelihood.start())[0])
    rough = None
    with suppress(StatReportError):
        fit = likelihood_of(estimate(model)[0])
        rough = None if fit.limit else fit.beta
    keys = LabelKeys.of(sample, [design])
    labels = keys.resolved(study.labels)
    keys.resolved(study.phrases, "phrases")
    table = table_one(sample, study, list(sample.described), design)
    misleading = [finding for finding in misleading_findings(design, study) if not isinstance(finding, AwkwardUnits)]
    shown = [*sample.described, *design.encoding.kinds, *filter(None, [table.by])]
    context = context_of(model, labels, plan.study)
    variables = {*design.encoding.factors, *design.predictors} - {*sample.columns, *design.categories}
    return Outline(
        study=study,
        family=model.family,
        design=_without_rows(design, shown),
        variables={name: _made_up(values) for name in variables if (values := design.values(name)).ndim == 1},
        table=table.model_copy(update={"n": [], "variables": list(map(_without_numbers, table.variables))}),
        keys=keys.with_levels_of({*shown, *design.categories}, [*study.labels, *study.phrases]),
        context=context,
        findings=misleading,
        rows=len(sample),
        centre=np.array([column.mean() for column in design.columns()]),
        scale=problem.basis.scale,
        flat=flat,
        rough=rough,
    )


def _without_numbers(variable: DescribedVariable) -> DescribedVariable:
    levels = [DescribedLevel(level=row.level, n=[], share=[]) for row in variable.levels]
    return DescribedVariable(name=variable.name, summary=variable.summary, levels=levels, difference=None)


def _made_up(values: Values) -> Values:
    if kind_of(values) == "category":
        levels = list(as_category(values).categories)
        return category(np.arange(OUTLINE_ROWS) % len(levels), levels)
    distinct = np.unique(values[~is_missing(values)])
    if len(distinct) > FEW_VALUES:
        low, high = distinct[[0, -1]]
        distinct = np.append(low + (high - low) * np.linspace(0, 1, FEW_VALUES, endpoint=False), high)
    return np.resize(distinct, OUTLINE_ROWS)


def _without_rows(design: Design, names: Sequence[str]) -> Design:
    sample, [outcome] = design.sample, design.outcomes
    columns = {name: sample.columns[name] for name in names if name in sample.columns}
    outlined = Sample(
        table=SourceTable(sample.table.header, {}, range(1, OUTLINE_ROWS + 1), {}, sample.table.labels),
        columns={name: replace(column, values=_made_up(sample.values(name))) for name, column in columns.items()},
        rows=None,
        weights=np.ones(OUTLINE_ROWS),
        frequency=True,
        history=sample.history,
        described=sample.described,
        derived=sample.derived,
    )
    times = None if outcome.times is None else np.ones((1, OUTLINE_ROWS))
    values = np.resize(np.arange(len(outcome.classes) or 2), OUTLINE_ROWS).astype(outcome.values.dtype)
    return replace(
        design,
        sample=outlined,
        outcomes=[replace(outcome, values=values, times=times)],
        categories={name: _made_up(values) for name, values in design.categories.items()},
        offset=None if design.offset is None else np.zeros(OUTLINE_ROWS),
    )
