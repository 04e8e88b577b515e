"""What is wrong with the author's tables and figures, as far as the options alone can tell."""

from collections import Counter
from collections.abc import Iterator, Sequence

from statreport.errors import listed, nearest, shortened
from statreport.study.exhibit_options import KINDS, SUPPLEMENT, ExhibitOptions, RowOptions
from statreport.study.options import SECTIONS, Study

KINDS_OF_A_KEY = {
    "cells": ("rows",),
    "transpose": ("rows", "describe"),
    "by": ("describe", "scatter"),
    "summary": ("describe",),
    "points": ("scatter",),
}
OF_TABLES = ("cells", "summary")
UNFIT_FOR_A_FILE = '/\\:*?"<>|'


def exhibit_conflicts(study: Study) -> Iterator[str]:
    if not study.tables and not study.figures:
        return
    models = [model.name or f"Model {place}" for place, model in enumerate(study.each_model(), 1)]
    analyses = [*models, *(str(entry.get("name")) for entry in (*study.outcomes, *study.sensitivity))]
    names = Counter(exhibit.name.casefold() for exhibit in (*study.tables, *study.figures))
    for noun, exhibits in (("table", study.tables), ("figure", study.figures)):
        for exhibit in exhibits:
            faults = [*_of_keys(exhibit, noun), *_of_names(exhibit, analyses)]
            if not models and (exhibit.rows or exhibit.show):
                faults.append("rows and show need a model. Give a formula, or use describe.")
            if names[exhibit.name.casefold()] > 1:
                faults.append("another table or figure has the same name. Give each its own.")
            for place, row in enumerate(exhibit.row_options, 1):
                faults += [f"row {place}: {fault}" for fault in _of_row(row, len(exhibit.of or models))]
            yield from (f'{noun} "{shortened(exhibit.name)}": {fault}' for fault in faults)


def _of_keys(exhibit: ExhibitOptions, noun: str) -> Iterator[str]:
    offered = [kind for kind in KINDS if kind != "scatter" or noun == "figure"]
    given = [kind for kind in KINDS if getattr(exhibit, kind)]
    if len(given) != 1 or given[0] not in offered:
        found = f", and has {listed(given)}" if given else ""
        yield f"a {noun} needs exactly one of {listed(offered, last='or')}{found}."
        return
    for key, kinds in KINDS_OF_A_KEY.items():
        if getattr(exhibit, key) and exhibit.kind not in kinds:
            yield f"{key} goes with {listed(kinds, last='or')}, and not with {exhibit.kind}. Leave it out."
        elif getattr(exhibit, key) and key in OF_TABLES and noun == "figure":
            yield f"{key} is for a table. Leave it out."
    if exhibit.transpose and exhibit.describe and (noun == "figure" or exhibit.summary or not exhibit.by):
        yield "transpose turns a describe table that has by and no summary. Leave it out."
    if len(exhibit.scatter) == 1:
        yield "scatter needs two columns, for the horizontal and the vertical axis."
    if len(exhibit.of) > 1 and exhibit.kind != "rows":
        yield f"{exhibit.kind} is of one analysis, and of names {len(exhibit.of)}. Write a {noun} for each."
    if noun == "figure" and any(row.has or row.text for row in exhibit.row_options):
        yield "a forest plot has no rows with has or text. Leave them out, or make it a table."


def _of_names(exhibit: ExhibitOptions, analyses: Sequence[str]) -> Iterator[str]:
    if exhibit.name.startswith(".") or any(mark in UNFIT_FOR_A_FILE or mark < " " for mark in exhibit.name):
        yield f"its name is also that of a file, so it cannot start with a dot or hold any of {UNFIT_FOR_A_FILE}."
    places = [*SECTIONS, SUPPLEMENT]
    if exhibit.place and exhibit.place not in places:
        yield f'there is no section "{shortened(exhibit.place)}". {nearest(exhibit.place, places)}'
    for name, count in Counter(exhibit.of).items():
        if name not in analyses:
            yield f'there is no analysis "{shortened(name)}". {nearest(name, analyses)}'
        elif analyses.count(name) > 1:
            yield f'two analyses are called "{name}". Give each its own name.'
        elif count > 1:
            yield f'of names "{name}" twice. Keep one.'


def _of_row(row: RowOptions, columns: int) -> Iterator[str]:
    given = [key for key in ("row", "has", "text") if getattr(row, key)]
    if len(given) > 1:
        yield f"it has {listed(given)}. Keep one."
    elif not row.row and not row.label:
        yield "it needs row, the name of what it shows, or else a label."
    elif row.digits is not None and not row.row:
        yield "digits goes with row. Leave it out."
    if row.text and len(row.text) != columns:
        yield f'text needs one entry for each of the {columns} analyses, and has {len(row.text)}. Write "" for none.'
