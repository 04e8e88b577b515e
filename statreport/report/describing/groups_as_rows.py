"""A describe table, turned if the author asks for a row for each group."""

from collections.abc import Iterator
from dataclasses import replace

from statreport.report.describing import description_tables
from statreport.report.describing.observed_view import ObservedView
from statreport.report.style import Style
from statreport.results.study_records import Results
from statreport.study.exhibit_options import ExhibitOptions
from statreport.text.document import Column, Row, Table, plain_text


def table(results: Results, style: Style, exhibit: ExhibitOptions) -> Iterator[Table]:
    [upright] = description_tables.table(results, style, exhibit)
    view = ObservedView.of(results, style, exhibit)
    record = view.record
    if not exhibit.transpose or len(record.n) > description_tables.MOST_COLUMNS:  # so many are rows already
        yield upright
        return
    columns = [Column(", ".join(map(view.names.variable, record.by)), numeric=False), Column("N")]
    lines, heading = [], ""
    for row in upright.rows:
        heading = heading if row.depth else plain_text(row.cells[0])
        if any(row.cells[1 : len(record.n) + 1]):
            columns.append(Column(row.cells[0], heading if row.depth else ""))
            lines.append(row.cells[1:])
    labels = ["All", *(", ".join(map(view.names.level, record.by, levels)) for levels in record.groups)]
    everyone, *rows = (
        Row([label, f"{record.n[place]:,}", *(line[place] for line in lines)]) for place, label in enumerate(labels)
    )
    yield replace(upright, columns=columns, rows=[*rows, replace(everyone, ruled=True)])
