"""The rows of the main table, which its forest plot shares."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from statreport.report.names import Record
from statreport.report.view import View


@dataclass(frozen=True)
class Line:
    term: str
    label: str
    depth: int = 0
    effect: Record | None = None
    test: Record | None = None
    banner: bool = False
    within: Any = None
    """With the term and label, what identifies the line across models."""


def lines_of(view: View, equation: str) -> list[Line]:
    lines = [line for term in view.predictors for line in _predictor(view, equation, term)]
    for row in view.model["terms"]:
        if row["predictors"] and row["status"] != "in an interaction" and row["outcome"] in (None, equation):
            label = " × ".join(map(view.names.bare, row["predictors"]))
            lines += [Line(row["term"], f"Interaction: {label}", test=row)] * (not view.shrunk)
    return lines


def _predictor(view: View, equation: str, term: str) -> Iterator[Line]:
    names, test, effects = view.names, view.test(equation, term), view.rows("effects", equation, term)
    step = test["kind"] == "step"
    label = f"{names.bare(term)}, {names.increment(term, effects[0]['value'])}" if step else names.variable(term)
    label += f", at {names.stratum(test['held'])}" if test["held"] else ""
    if step and not effects[0]["stratum"]:
        yield Line(term, label, 0, effects[0], test)
        return
    yield Line(term, label, 0, None, test)
    for stratum, members in groupby(effects, lambda effect: effect["stratum"]):
        where = f"Where {names.stratum(stratum)}" if stratum else None
        if where:
            yield Line(term, where, 1, next(members) if step else None)
        for effect in _reference_first(list(members)):
            yield Line(term, names.level(term, effect["value"]), 1 + bool(stratum), effect, within=where)
    if test["nonlinear_p"] is not None:
        yield Line(term, "Test of non-linearity", 1, test={"p_value": test["nonlinear_p"], "p_holm": None})


def _reference_first(effects: list[Record]) -> list[Record]:
    """Unless the levels' order means something, as that of numbers or a declared one does."""
    levels = [effect["level"] or "0" for effect in effects]
    alphabetical = levels == sorted(levels, key=str.casefold) and not any(
        c.isdigit() for level in levels for c in level
    )
    return sorted(effects, key=lambda effect: alphabetical and effect["status"] != "reference")


def stacked_lines(view: View) -> list[Line]:
    """Every equation's lines, one block below another. With one estimate each, an outcome is a single line."""
    blocks = {equation: lines_of(view, equation) for equation in view.equations}
    if len(blocks) == 1:
        return blocks[view.equations[0]]
    if view.several and single_effect(view):
        return [
            Line(equation, view.subject(equation), 0, next(x.effect for x in lines if _estimated(x)), lines[0].test)
            for equation, lines in blocks.items()
        ]
    return [line for name, lines in blocks.items() for line in (Line(name, view.subject(name), banner=True), *lines)]


def _estimated(line: Line) -> bool:
    return line.effect is not None and line.effect["status"] != "reference"


def single_effect(view: View) -> Record | None:
    """The first equation's only comparison, if it has no other."""
    effects = [line.effect for line in lines_of(view, view.equations[0]) if _estimated(line)]
    return effects[0] if len(effects) == 1 else None
