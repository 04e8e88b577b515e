"""Who was analysed."""

from collections.abc import Iterator
from typing import Any

from statreport.document import Block, Column, Row, Table
from statreport.report import numbers, phrases
from statreport.report.names import Record
from statreport.report.view import View

TITLE = "Characteristics"


def blocks(view: View) -> Iterator[Block]:
    table, names = view.content["table1"], view.names
    if not table["variables"]:
        return
    by, sizes = table["by"], table["n"]
    columns = [Column("Characteristic", numeric=False), Column(f"All\nN = {sizes[0]:,}")]
    columns += [
        Column(f"{names.level(by, level)}\nN = {n:,}", names.bare(by))
        for level, n in zip(table["groups"], sizes[1:], strict=True)
    ]
    columns += [Column("SMD")] * bool(by)
    rows = [
        Row(row.cells[: len(columns)], row.depth, row.strong)
        for variable in table["variables"]
        for row in _rows(view, variable)
    ]
    notes = [phrases.weighting(view)]
    if by:
        pairs = (
            "the largest absolute standardised mean difference between any two groups"
            if len(sizes) > 3
            else "absolute standardised mean difference"
        )
        notes.append(f"SMD: {pairs}; for a categorical variable, across all its levels.")
    notes.append(
        "Skewed variables are given as median (first to third quartile)."
        * any(v["summary"] == "median" for v in table["variables"])
    )
    notes.append("An outcome's percentages are of the rows where it was recorded." * view.several)
    notes.append(f"{table['omitted']:,} further variables are not shown." * bool(table["omitted"]))
    yield Table(
        "table1",
        f"Characteristics of the {sizes[0]:,} observations{f', by {names.bare(by)}' if by else ''}",
        columns,
        rows,
        notes,
    )


def _rows(view: View, variable: Record) -> Iterator[Row]:
    name, label = variable["name"], view.names.variable(variable["name"])
    difference = "" if variable["difference"] is None else numbers.fixed(variable["difference"], 2)
    if variable["summary"] == "levels":
        levels = variable["levels"]
        cells = [
            [f"{n:,} ({numbers.percent(share)})" for n, share in zip(level["n"], level["share"], strict=True)]
            for level in levels
        ]
        if len(levels) == 2 and name in view.equations and view.several:
            event = [level["level"] for level in levels].index(
                next(o["event"] for o in view.model["outcomes"] if o["outcome"] == name)
            )
            yield Row([f"{view.subject(name)}, n (%)", *cells[event], difference], strong=True)
            return
        yield Row([f"{label}, n (%)", *[""] * len(cells[0]), difference], strong=True)
        yield from (
            Row([view.names.level(name, level["level"]), *own, ""], 1) for level, own in zip(levels, cells, strict=True)
        )
    else:
        kind = "mean (SD)" if variable["summary"] == "mean" else "median (Q1 to Q3)"
        yield Row(
            [f"{label}, {kind}", *(_cell(cell, variable["cells"][0]) for cell in variable["cells"]), difference],
            strong=True,
        )


def _cell(values: list[Any], overall: list[Any]) -> str:
    if values[0] is None:
        return ""
    if isinstance(values[0], str):
        return numbers.with_limits(values)
    if len(values) == 2:
        texts = numbers.alike([value for value in values if value is not None], overall[1] or abs(overall[0]))
        return f"{texts[0]} ({texts[1]})" if len(texts) == 2 else texts[0]
    whole = all(value == round(value) for value in overall) and (
        overall[2] - overall[1] >= 10 or all(value == round(value) for value in values)
    )
    return numbers.with_limits(
        [numbers.fixed(value, 0) for value in values]
        if whole
        else numbers.alike(values, overall[2] - overall[1] or max(map(abs, values)))
    )
