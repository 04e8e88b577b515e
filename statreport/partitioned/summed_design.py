"""The design as this process has it. What depends on a variable's distribution is asked of the workers."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import partial
from typing import Any, Self

import numpy as np

from statreport.core.arrays import Array, quantiles
from statreport.data.design import Design
from statreport.data.formula import bases
from statreport.data.formula.terms import parse_formula
from statreport.data.samples.sample import Sample
from statreport.data.values import Values, kind_of
from statreport.errors import StatReportError, listed
from statreport.estimates import comparisons
from statreport.partitioned.order_statistics import Sketch, sketches
from statreport.partitioned.passes import PartitionedTable
from statreport.partitioned.pilot import OUTLINE_ROWS
from statreport.partitioned.refusals import LEARNT
from statreport.partitioned.sums import Moments
from statreport.questions.risks.standardisation import share_beyond
from statreport.study.formula_syntax import Node

USUAL_SHARES = (0, 0.01, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95, 0.99, 1)
"""Found together, since a pass costs more than a rank."""


class _CountedSample(Sample):
    @property
    def table_rows(self) -> int:
        return int(self.cases.sum())


@dataclass(frozen=True, kw_only=True)
class OutlinedDesign(Design):
    """Its rows are made up. They have each variable's levels or range."""

    variables: Mapping[str, Values]

    @classmethod
    def of(cls, like: Design, variables: Mapping[str, Values], **further: Any) -> Self:
        return cls(**{part.name: getattr(like, part.name) for part in fields(Design)}, variables=variables, **further)

    def values(self, name: str) -> Values:
        return self.variables[name] if name in self.variables else super().values(name)


@dataclass(frozen=True, kw_only=True)
class SummedDesign(OutlinedDesign):
    """Its weights add up to the cases, and a numeric outcome has the mean and deviation of all rows."""

    table: PartitionedTable
    moments: Mapping[str, Moments]
    _sketches: dict[tuple[Any, ...], Sketch] = field(default_factory=dict)

    @classmethod
    def over(cls, table: PartitionedTable, variables: Mapping[str, Values], moments: Mapping[str, Moments]) -> Self:
        like = table.reader.like
        [outcome] = like.outcomes
        own = moments[outcome.name]
        sample = replace(like.sample, weights=np.full(OUTLINE_ROWS, own.n / OUTLINE_ROWS))
        sample = _CountedSample(**{part.name: getattr(sample, part.name) for part in fields(Sample)})
        if not outcome.classes:
            outcome = replace(outcome, values=np.resize(own.as_rows()[0], OUTLINE_ROWS))
        return cls.of(replace(like, sample=sample, outcomes=[outcome]), variables, table=table, moments=moments)

    def typical(self, name: str, shares: Iterable[float], but: Any = None) -> list[Any]:
        shares = list(shares)
        found = tuple(sorted({*USUAL_SHARES, *shares}))
        if (key := (name, but, found)) not in self._sketches:
            numbers = partial(numbers_of, name, but)
            moments = self.moments[name] if but is None else self.table.summed(partial(_moments, numbers))
            [self._sketches[key]] = sketches(self.table, [(numbers, moments)], found)
        sketch, kind = self._sketches[key], self.values(name).dtype
        values = quantiles(sketch.values, sketch.weights, shares, observed=True)
        return list(values.astype(np.int64).astype(kind)) if kind.kind == "M" else list(values.tolist())


def as_floats(values: Values) -> Array:
    """Those that are known. A date counts its units."""
    if kind_of(values) == "date":
        return np.asarray(values[~np.isnat(values)].astype(np.int64), float)
    gaps = np.isnan(values)
    return np.asarray(values[~gaps] if gaps.any() else values)


def numbers_of(name: str, but: Any, block: Design) -> Array:
    values = block.values(name)
    return as_floats(values if but is None else values[values != but])


def _moments(numbers: Any, block: Design) -> Moments:
    return Moments.of(numbers(block))


@comparisons.typical.register
def _typical(design: SummedDesign, name: str, shares: Iterable[float]) -> list[Any]:
    return design.typical(name, shares)


@comparisons.typical_of_others.register
def _typical_of_others(design: SummedDesign, name: str, common: Any, shares: Iterable[float]) -> list[Any]:
    return design.typical(name, shares, common)


@comparisons.moments_of.register
def _moments_of(design: SummedDesign, name: str) -> tuple[float, float]:
    return float(design.moments[name].mean), design.moments[name].deviation


@comparisons.scale_ends.register
def _scale_ends(design: SummedDesign, name: str) -> list[float]:
    """The pilot's, unless it missed an end."""
    ends = comparisons.scale_ends.dispatch(Design)(design, name)
    return ends if ends and ends == [design.moments[name].low, design.moments[name].high] else []


@share_beyond.register
def _share_beyond(design: SummedDesign, name: str, step: float) -> float:
    moments = design.moments[name]
    return float(design.table.summed(partial(_beyond, name, step, moments.high)) / moments.n)


def _beyond(name: str, step: float, largest: float, block: Design) -> float:
    return round(share_beyond(block, name, step, largest) * len(block.sample))


def with_learnt_state(table: PartitionedTable) -> PartitionedTable:
    """With the centres, scales and knots of all analysed rows, where the pilot had its own."""
    formula = parse_formula(table.reader.study.formula or "")
    nodes = [node for written in (*formula.outcomes, *formula.used, *formula.offsets) for node in written.node.walk()]
    learning = {str(node): node for node in nodes if node.calls(*LEARNT, "rcs", "ns", "cr")}
    for key, node in sorted(learning.items(), key=lambda item: len(item[0])):  # the inner ones first
        like = table.reader.like
        if key not in like.encoding.state or any(
            part.kind == "list" for rest in node.parts[1:] for part in rest.walk()
        ):
            continue
        numbers = partial(_argument, node)
        moments = table.summed(partial(_moments, numbers))
        if node.calls(*LEARNT):
            learnt = [float(moments.mean), float(np.sqrt(moments.squares / max(moments.n - 1, 1)))]
        else:
            learnt = _knots(table, node, moments, len(like.encoding.state[key]))
        state = like.encoding.state | {key: learnt}
        table = table.reading(replace(like, encoding=replace(like.encoding, state=state)))
    return table


def _argument(node: Node, block: Design) -> Array:
    values = block.encoding.scope(block.values).numbers(node.parts[0], f"{node.value}()")
    return as_floats(values)


def _knots(table: PartitionedTable, node: Node, moments: Moments, count: int) -> list[float]:
    to_the_edges = not node.calls("rcs")
    shares: Sequence[float] = bases.knot_shares(count, to_the_edges).tolist()
    [sketch] = sketches(table, [(partial(_argument, node), moments)], shares)
    knots = bases.quantile_knots(sketch.values, sketch.weights, count, to_the_edges)
    if len(knots) < count:
        raise StatReportError(
            f"Some of the usual knots of {node.value}() of {listed(node.names())} coincide, since many rows share a "
            "value. Under partitioned = true, choose them yourself, as in rcs(column, [20, 30, 40])."
        )
    return knots
