"""Opening a data source: the readers by suffix, and DataFrames."""

import hashlib
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, Protocol, TypeAlias

import pandas as pd

from statreport.data.reading import parquet
from statreport.data.reading.coded_columns import codebook_labels
from statreport.data.reading.delimited import read_delimited
from statreport.data.reading.frames import NumberedRows, table_from_frame
from statreport.data.reading.labelled_files import read_labelled
from statreport.data.reading.past_memory import refuse_large_file
from statreport.data.reading.table import SourceTable, Wanted
from statreport.data.reading.top_rows import refuse_headings
from statreport.data.reading.unpacking import ARCHIVES, OPENERS
from statreport.data.reading.wide_files import read_long
from statreport.data.reading.workbooks import read_workbook
from statreport.errors import StatReportError, nearest
from statreport.study.options import Study
from statreport.system.paths import user_path

GLANCED_FILES = 1000
"""So many tell whether a folder was meant as a Parquet table."""


class Frame(Protocol):
    """Any data frame, such as a polars frame or an Arrow table."""

    @property
    def columns(self) -> Any: ...


Data: TypeAlias = str | os.PathLike[str] | pd.DataFrame | Mapping[str, Any] | Frame


def read_table(data: Data, wanted: Wanted, study: Study) -> SourceTable:
    """Read the wanted columns alone."""
    read = partial(_read_as_it_stands, data, study=study)
    table = read_long(read, wanted, study.long, study) if study.long else read(wanted)
    if study.codebook:
        table.labels |= codebook_labels(study, [*table.cells, *wanted.derived], table.labels)
    return table


def _read_as_it_stands(data: Data, wanted: Wanted, study: Study) -> SourceTable:
    table = _read(data, wanted, study)
    if "header_row" not in table.reading:
        refuse_headings(table, study)
    return table


def _read(data: Data, wanted: Wanted, study: Study) -> SourceTable:
    if isinstance(data, pd.DataFrame):
        return table_from_frame(data, wanted)
    if isinstance(data, NumberedRows):
        return replace(table_from_frame(data.frame, wanted), row_numbers=data.frame.index.to_numpy(), index=None)
    if not isinstance(data, str | os.PathLike):
        from statreport.data.reading.other_frames import table_from_dict, table_from_native

        return table_from_dict(data, wanted) if isinstance(data, Mapping) else table_from_native(data, wanted)
    path = existing_file(user_path(data), "data file")
    suffix = ".parquet" if path.is_dir() or parquet.is_parquet(path) else path.suffix
    inner = Path(path.stem).suffix.lower() if suffix.lower() in OPENERS else ""
    if suffix.lower() in ARCHIVES or inner in (*READERS, *ARCHIVES):
        raise StatReportError(f"{path.name} is packed in a way that cannot be read. Unpack it, and name the data file.")
    reader = READERS.get(suffix.lower(), read_delimited)
    try:
        if reader is not parquet.read_parquet:
            refuse_large_file(path, None if wanted.everything or reader is not read_delimited else len(wanted.names))
        table = reader(path, wanted, study)
    except (StatReportError, MemoryError):
        raise
    except Exception as failure:  # each library has its own errors for a damaged file
        raise StatReportError(
            f"{path.name} cannot be read as a {suffix or 'text'} file: {failure}. Check its suffix, or save it again."
        ) from failure
    table.reading["file"] = path.name
    table.digest = partial(file_digest, path)
    return table


def existing_file(path: Path, what: str) -> Path:
    """The path, if it names a file or a folder of Parquet parts."""
    if os.path.isfile(path) or (os.path.isdir(path) and parquet.parts_of(path)):
        return path
    if os.path.isdir(path):
        if (stray := parquet.stray_in(path)) and any(map(parquet.is_parquet, islice(path.rglob("*"), GLANCED_FILES))):
            raise StatReportError(
                f"{path} is a folder, and {parquet.name_in(path, stray)} in it is not a Parquet file. Move that out, "
                f"if the other files are the parts of one table; or name the {what} in the folder."
            )
        raise StatReportError(f"{path} is a folder. Name the {what} in it.")
    siblings = sorted(os.listdir(path.parent)) if os.path.isdir(path.parent) else []
    alike = [name for name in siblings if Path(name).suffix.lower() == path.suffix.lower()]
    raise StatReportError(
        f"The {what} {path} does not exist. {nearest(path.name, alike) if alike else 'Check the path.'}"
    )


def file_digest(path: Path) -> str:
    """The SHA-256. For a folder of Parquet parts it covers their names too, which may hold a column's values."""
    if path.is_dir():
        return folder_digest(path, map(file_digest, parquet.parts_of(path)))
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def folder_digest(folder: Path, digests: Iterable[str]) -> str:
    """From those of its parts."""
    names = (part.relative_to(folder).as_posix() for part in parquet.parts_of(folder))
    lines = (f"{digest}  {name}\n" for digest, name in zip(digests, names, strict=True))
    return hashlib.sha256("".join(lines).encode()).hexdigest()


READERS: dict[str, Callable[[Path, Wanted, Study], SourceTable]] = {
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), read_workbook),
    **dict.fromkeys((".sav", ".zsav"), partial(read_labelled, "SPSS", "read_sav")),
    ".por": partial(read_labelled, "SPSS", "read_por"),
    ".dta": partial(read_labelled, "Stata", "read_dta"),
    ".sas7bdat": partial(read_labelled, "SAS", "read_sas7bdat"),
    ".xpt": partial(read_labelled, "SAS", "read_xport"),
    **dict.fromkeys(parquet.SUFFIXES, parquet.read_parquet),
}
