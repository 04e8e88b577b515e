"""Expressions that can be known where a column in them is missing, as "died == 1 and cause == 2" is for a survivor.

A formula's rows must have every column that it names. So such a part of a formula becomes a derived column, of the
same name, and a row needs only that.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from statreport.data.formula.terms import Formula, Written, bare_column
from statreport.errors import StatReportError
from statreport.study.formula_syntax import BASES, COMPARISONS, FILLING, GROUPED, SKIPPING, Node


def asks_for_gaps(node: Node) -> bool:
    return any(part.calls("missing", "fill_down", *GROUPED, *SKIPPING) for part in node.walk())


def tolerates_gaps(node: Node) -> bool:
    joined = any(part.kind == "chain" and _joins(part) for part in node.walk())
    return joined or any(part.calls("missing", *FILLING) for part in node.walk())


def _joins(chain: Node) -> bool:
    first = chain.value[0]
    several = first in ("and", "or", "in") or (first in COMPARISONS and len(chain.value) > 1)
    return several and len(chain.names()) > 1


def refuse_filling(formulas: Sequence[Formula]) -> None:
    for written in (written for formula in formulas for written in formula.parts):
        if call := next((node.value for node in written.node.walk() if node.calls(*FILLING)), None):
            raise StatReportError(
                f"In {written.name}, {call}() cannot stand in a formula. Make it a column with the option derive, "
                "and name that."
            )


def open_conditions(formulas: Sequence[Formula], has_gaps: Callable[[Sequence[str]], bool]) -> dict[str, str]:
    """The expression of each such part whose columns have gaps, by its name."""
    return {
        written.name: written.source
        for formula in formulas
        for written in formula.parts
        if tolerates_gaps(written.node) and not written.node.calls(*BASES) and has_gaps(written.node.names())
    }


def with_derived_parts(formula: Formula, derived: Collection[str]) -> Formula:
    """The formula, in which a part that has a derived column's name is that column."""

    def named(written: Written) -> Written:
        return bare_column(written.name) if written.name in derived else written

    return replace(
        formula,
        outcomes=list(map(named, formula.outcomes)),
        factors={name: named(written) for name, written in formula.factors.items()},
        times=list(map(named, formula.times)),
        failures=formula.failures and named(formula.failures),
        offsets=list(map(named, formula.offsets)),
        strata=list(map(named, formula.strata)),
        score=formula.score and with_derived_parts(formula.score, derived),
    )
