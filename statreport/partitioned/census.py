"""Counting the rows: the flow, each variable's moments, the outcome in each cell, and Table 1."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np

from statreport.analysis.table_one import Subsets, describe_levels, described_numbers
from statreport.core.arrays import Array, quantiles
from statreport.data.design import Design
from statreport.data.outcomes import Outcome
from statreport.data.values import as_category, category, is_missing, kind_of, level_counts
from statreport.estimates.comparisons import cells_of, rows_in
from statreport.findings.about_columns import TextKeptAsLevel
from statreport.findings.about_rows import IncompleteRows, LostLevels, UndecidedRule
from statreport.findings.about_specification import ConstantPredictor
from statreport.findings.finding import Finding
from statreport.partitioned.block_designs import with_levels
from statreport.partitioned.order_statistics import sketches
from statreport.partitioned.passes import PartitionedTable, together
from statreport.partitioned.pilot import Outline
from statreport.partitioned.summed_design import OutlinedDesign, as_floats, numbers_of
from statreport.partitioned.sums import Moments, added
from statreport.results.data_records import FlowStep, Provenance, Reading, TableOne
from statreport.study.formula_syntax import parse_expression

Cell = frozenset[tuple[str, Any]]
QUARTILES = [0.5, 0.25, 0.75]


@dataclass(frozen=True)
class OutcomeSums:
    """The outcome in some rows."""

    moments: Moments
    counts: Array
    time: float

    @classmethod
    def of(cls, outcome: Outcome, rows: Array | slice) -> Self:
        values = outcome.values[rows]
        counts = np.bincount(values, minlength=len(outcome.classes)) if outcome.classes else np.zeros(0)
        time = 0.0 if outcome.times is None else float(outcome.times[0, rows].sum())
        return cls(Moments.of(values.astype(float)), counts, time)

    def __add__(self, other: Self) -> "OutcomeSums":
        return OutcomeSums(self.moments + other.moments, self.counts + other.counts, self.time + other.time)

    def as_rows(self, like: Outcome) -> tuple[Outcome, Array]:
        """An outcome and its frequencies, of which a family would say the same."""
        if like.classes:
            return replace(like, values=np.arange(len(like.classes))), self.counts.astype(float)
        values, weights = self.moments.as_rows()
        times = None if like.times is None else np.full((1, 2), self.time / self.moments.n)
        return replace(like, values=values, times=times), weights


def observed_in_cells(cells: Sequence[Cell], block: Design) -> dict[Cell, OutcomeSums]:
    [outcome] = block.outcomes
    return {cell: OutcomeSums.of(outcome, rows_in(block, dict(cell)) if cell else slice(None)) for cell in cells}


@dataclass(frozen=True, kw_only=True)
class Census:
    data: Provenance
    table: TableOne
    moments: dict[str, Moments]
    cells: dict[Cell, OutcomeSums]
    """The empty one has all rows."""
    findings: list[Finding]
    of_the_design: list[Finding]


def take_census(table: PartitionedTable, outline: Outline, also: Any) -> tuple[Census, Any]:
    """And the sum of the job `also`, from the same pass."""
    like = table.reader.like
    names = dict.fromkeys([*like.sample.columns, *outline.variables])
    numbers = [name for name in names if name in outline.variables or kind_of(like.values(name)) != "category"]
    cells = [
        frozenset(),
        *(frozenset(cell.items()) for cell, _ in cells_of(OutlinedDesign.of(like, outline.variables))),
    ]
    lost = [(one.column, tuple(one.levels)) for one in like.findings if isinstance(one, LostLevels)]
    tally = partial(_tally, lost)
    jobs = [
        partial(_moments, [name for name in numbers if name not in like.categories]),
        partial(observed_in_cells, cells),
        partial(_table_sums, outline.table),
        also,
    ]
    tallied, (moments, observed, described, further) = table.summed(partial(_count, tally, jobs), empty_too=True)
    witnessed = table.of_witnesses(tally)
    blocks = tallied.pop("blocks")
    counts = {key: count - blocks * witnessed.get(key, 0) for key, count in tallied.items()}
    data = _provenance(table, counts)
    census = Census(
        data=data,
        table=_table_one(table, outline.table, described),
        moments=moments | {like.outcomes[0].name: observed[frozenset()].moments},
        cells=observed,
        findings=list(_of_rows(like, data, counts)),
        of_the_design=[_recounted(finding, data, counts, observed) for finding in like.findings],
    )
    return census, further


def _count(tally: Any, jobs: Sequence[Any], block: Design) -> list[Any]:
    return [tally(block), together(jobs, block) if len(block.sample) else None]


def _moments(names: Sequence[str], block: Design) -> dict[str, Moments]:
    return {name: Moments.of(numbers_of(name, None, block)) for name in names}


def _tally(lost: Sequence[tuple[str, Sequence[str]]], block: Design) -> dict[Any, int]:
    history = block.sample.history
    counts: dict[Any, int] = {"blocks": 1, "selected": history.selected}
    counts |= {(step.kind, step.reason): step.removed for step in history.flow}
    counts |= {("gaps", name): count for name, count in history.missing.items()}
    counts |= {("left out", name, level): n for name, by in history.left_out.items() for level, n in by.items()}
    counts |= {("undecided", one.reason): one.rows for one in history.findings if isinstance(one, UndecidedRule)}
    for name, levels in lost:
        present = level_counts(as_category(block.sample.columns[name].values))
        counts["lost", name] = sum(present.get(level, 0) for level in levels)
    return counts


def _provenance(table: PartitionedTable, counts: Mapping[Any, int]) -> Provenance:
    left, flow = counts["selected"], []
    exclude = table.reader.study.exclude
    for reason, rule in (*exclude.items(), ("Missing values", None)):
        kind: Any = "rule" if rule else "missing"
        left -= (removed := counts.get((kind, reason), 0))
        if rule or removed:
            flow.append(FlowStep(reason=reason, kind=kind, removed=removed, left=left, rule=rule))
    left_out: dict[str, dict[str, int]] = {}
    for key, count in counts.items():
        if key[0] == "left out":
            left_out.setdefault(key[1], {})[key[2]] = count
    return Provenance(
        sha256=table.source.digest,
        reading=Reading(**table.source.reading),
        rows=counts["selected"],
        analysed=left,
        flow=flow,
        missing={key[1]: count for key, count in counts.items() if key[0] == "gaps"},
        left_out={name: by for name, by in left_out.items() if any(by.values())},
    )


def _of_rows(like: Design, data: Provenance, counts: Mapping[Any, int]) -> Iterator[Finding]:
    """The pilot's findings about reading, and those about rows with the counts of all."""
    findings = like.sample.history.findings
    yield from (finding for finding in findings if not isinstance(finding, UndecidedRule | IncompleteRows))
    for step in data.flow:
        if undecided := step.rule and counts.get(("undecided", step.reason)):
            columns = parse_expression(step.rule or "", step.reason).names()
            yield UndecidedRule(reason=step.reason, columns=columns, rows=undecided)
        if step.kind == "missing":
            missing = {name: count for name, count in data.missing.items() if count}
            structures = [gap for one in findings if isinstance(one, IncompleteRows) for gap in one.structures]
            whole = like.sample.history.selected == data.rows
            yield IncompleteRows(
                left_out=step.removed,
                eligible=step.removed + step.left,
                missing=missing,
                recoverable=None,
                structures=structures if whole else (),
            )


def _recounted(
    finding: Finding, data: Provenance, counts: Mapping[Any, int], cells: Mapping[Cell, OutcomeSums]
) -> Finding:
    if isinstance(finding, LostLevels):
        return replace(finding, rows=counts["lost", finding.column])
    if isinstance(finding, ConstantPredictor):
        return replace(finding, rows=data.analysed, left_out=data.rows - data.analysed)
    if isinstance(finding, TextKeptAsLevel) and (cell := cells.get(frozenset({(finding.column, finding.text)}))):
        return replace(finding, rows=cell.moments.n)
    return finding


def _groups(table: TableOne, block: Design) -> Array:
    """Each row's place among everyone and the groups: 0 if it is in none."""
    [outcome] = block.outcomes
    if table.by is None:
        return np.zeros(len(block.sample), int)
    by_outcome = table.by == outcome.name and outcome.classes
    values = category(outcome.values, outcome.classes) if by_outcome else block.values(table.by)
    return np.asarray(with_levels(values, table.groups, table.by).codes.astype(int) + 1)


def _table_sums(table: TableOne, block: Design) -> list[Any]:
    groups = _groups(table, block)
    count = len(table.groups) + 1
    members = [np.flatnonzero(groups == place) for place in range(count)]
    sums: list[Any] = [np.bincount(groups, minlength=count)]
    for variable in table.variables:
        values = block.sample.values(variable.name)
        gaps = np.bincount(groups[is_missing(values)], minlength=count)
        if levels := [row.level for row in variable.levels]:
            codes = with_levels(values, levels, variable.name).codes.astype(int)
            known = codes >= 0
            sums.append([gaps, np.bincount((groups * len(levels) + codes)[known], minlength=count * len(levels))])
        else:
            sums.append([gaps, [Moments.of(as_floats(values[rows])) for rows in members]])
    return sums


def _in_group(table: TableOne, name: str, place: int, block: Design) -> Array:
    values = block.sample.values(name)
    return as_floats(values[_groups(table, block) == place] if place else values)


def _with_everyone(by_group: Any) -> list[Any]:
    return [added(*by_group), *by_group[1:]]


def _table_one(source: PartitionedTable, table: TableOne, sums: Sequence[Any]) -> TableOne:
    sizes, *of_variables = sums
    like = source.reader.like.sample
    moments = {
        variable.name: _with_everyone(parts)
        for variable, (_, parts) in zip(table.variables, of_variables, strict=True)
        if not variable.levels
    }
    skewed = [name for name, parts in moments.items() if kind_of(like.values(name)) == "date" or _is_skewed(parts[0])]
    wanted = [(name, place) for name in skewed for place, part in enumerate(moments[name]) if part.n]
    found = sketches(source, [(partial(_in_group, table, *one), moments[one[0]][one[1]]) for one in wanted], QUARTILES)
    quartiles = {one: quantiles(s.values, s.weights, QUARTILES) for one, s in zip(wanted, found, strict=True)}
    variables = []
    for variable, (gaps, parts) in zip(table.variables, of_variables, strict=True):
        name = variable.name
        if levels := [row.level for row in variable.levels]:
            groups, codes = np.divmod(np.arange(len(parts)), len(levels))
            subsets: Subsets = [slice(None), *(np.flatnonzero(groups == place) for place in range(1, len(sizes)))]
            described = describe_levels(name, category(codes, levels), parts, parts, subsets)
        else:
            means = [part.mean if part.n else np.nan for part in moments[name]]
            variances = [part.squares / (part.n - 1) if part.n > 1 else np.nan for part in moments[name]]
            cells = [quartiles.get((name, place), np.full(3, np.nan)) for place in range(len(sizes))]
            kind = like.values(name).dtype
            described = described_numbers(name, kind, means, variances, np.array(cells) if name in skewed else None)
        described.missing = list(map(int, _with_everyone(gaps))) if gaps.any() else []
        variables.append(described)
    return table.model_copy(update={"n": list(map(int, _with_everyone(sizes))), "variables": variables})


def _is_skewed(moments: Moments) -> bool:
    return moments.n > 1 and abs(moments.cubes / moments.n) > (moments.squares / (moments.n - 1) or 1) ** 1.5
