"""One order for the levels of a category, where each part of a table has its own."""

from collections.abc import Iterable, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import Any

from statreport.data.reading.table import tidy
from statreport.data.values import fold
from statreport.errors import StatReportError, quoted
from statreport.study.options import Study


def merged_order(name: str, orders: Iterable[Sequence[Any]], ordered: bool, study: Study) -> list[Any]:
    """The only order that keeps those of all parts. Failing that the levels are sorted, unless their order matters."""
    before: dict[Any, list[Any]] = {}
    for order in dict.fromkeys(map(tuple, orders)):
        for level in order:
            before.setdefault(level, [])
        for earlier, later in pairwise(order):
            before[later].append(earlier)
    sorter, merged = TopologicalSorter(before), list[Any]()
    try:
        sorter.prepare()
        while len(ready := sorter.get_ready()) == 1:
            merged += ready
            sorter.done(*ready)
        if not ready:
            return merged
        fault = f"none of them says which of {quoted(ready[:2])} comes first"
    except CycleError as cycle:
        fault = f"they disagree on the order of {quoted(cycle.args[1][1:])}"
    if ordered and fold(tidy(name)) not in map(fold, (*study.levels, *study.cluster_columns)):
        raise StatReportError(
            f"{name} is an ordered category whose levels differ between the parts of the table, and {fault}. List its "
            f"levels ({quoted(before)}) in their order with the option levels, or store them all in every part."
        )
    return sorted(before, key=lambda level: (isinstance(level, str), level))
