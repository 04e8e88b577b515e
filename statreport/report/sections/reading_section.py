"""How the data file was read."""

from collections.abc import Iterator

from statreport.errors import counted, listed
from statreport.report.study_facts import StudyFacts
from statreport.results.data_records import Reading
from statreport.text.document import Block, Paragraph, Span, Text

SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "vertical bars", " ": "spaces"}


def blocks(view: StudyFacts) -> Iterator[Block]:
    told: Text = f"{_reading(view.results.data.reading)}."
    if view.study.select:
        told = (told, " The study's rows were those where ", Span(view.study.select, code=True), ".")
    yield Paragraph(told)


def _reading(reading: Reading) -> str:
    if reading.format == "DataFrame":
        return "The data were supplied as a data frame"
    if reading.files:
        told = f"The folder {reading.file} was read as one table, from {counted(reading.files, 'Parquet file')}"
        if keys := reading.folder_columns:
            told += f". The names of its subfolders gave the column{'s' * (len(keys) > 1)} {listed(keys)}"
        return told
    if reading.format == "text":
        separator = SEPARATORS.get(reading.separator or "", f'"{reading.separator}"')
        encoding = (reading.encoding or "").upper().replace("_", "-").removesuffix("-SIG")
        how = f"{encoding} text separated by {separator}"
    elif reading.sheet is not None:
        how = f'a workbook, from the sheet "{reading.sheet}"'
    else:
        how = f"a {reading.format} file"
    if reading.decimal == ",":
        how += ", with decimal commas"
    if reading.header_row is not None and reading.header_row > 1:
        how += f", with the header in row {reading.header_row}"
    return f"The file {reading.file} was read as {how}"
