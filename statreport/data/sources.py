"""Opening a data source: the readers by suffix, and DataFrames."""

import datetime
import hashlib
import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from statreport.data.delimited import read_delimited
from statreport.data.grid import filled, table_from_rows
from statreport.data.table import Table, Wanted, cells_of, fold, tidy
from statreport.errors import StatReportError, nearest, note, quoted
from statreport.study import Study

Data: TypeAlias = str | os.PathLike[str] | pd.DataFrame


def read_table(data: Data, wanted: Wanted, study: Study) -> Table:
    """Read the wanted columns alone."""
    if isinstance(data, pd.DataFrame):
        return _from_frame(data, wanted, "The DataFrame", {"format": "DataFrame"})
    if not isinstance(data, str | os.PathLike):
        raise StatReportError(f"The data must be a file's path or a pandas DataFrame, not {type(data).__name__}.")
    path = existing_file(Path(data), "data file")
    reader = READERS.get(path.suffix.lower(), read_delimited)
    try:
        table = reader(path, wanted, study)
    except (StatReportError, MemoryError):
        raise
    except Exception as failure:  # each library has its own errors for a damaged file
        raise StatReportError(
            f"{path.name} cannot be read as a {path.suffix or 'text'} file: {failure}. Check its suffix, or save it "
            "again."
        ) from failure
    table.reading["file"], table.digest = path.name, lambda: file_digest(path)
    return table


def existing_file(path: Path, what: str) -> Path:
    if os.path.isfile(path):
        return path
    if os.path.isdir(path):
        raise StatReportError(f"{path} is a folder. Name the {what} in it.")
    siblings = sorted(os.listdir(path.parent)) if os.path.isdir(path.parent) else []
    alike = [name for name in siblings if Path(name).suffix.lower() == path.suffix.lower()]
    raise StatReportError(
        f"The {what} {path} does not exist. {nearest(path.name, alike) if alike else 'Check the path.'}"
    )


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _from_frame(frame: pd.DataFrame, wanted: Wanted, source: str, reading: dict[str, Any]) -> Table:
    header = [tidy(str(name)) for name in frame.columns]
    # Holding the Series keeps pandas from writing a later edit of the frame into the arrays that are shared with it.
    series = {name: frame.iloc[:, position] for name, position in wanted.locate(header, source).items()}
    if not len(frame):
        raise StatReportError(f"{source} has no rows.")

    def digest() -> str:
        parts = (pd.util.hash_pandas_object(column, index=False).to_numpy().tobytes() for column in series.values())
        return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).hexdigest()

    cells = {name: cells_of(column) for name, column in series.items()}
    return Table(header, cells, range(1, len(frame) + 1), reading, digest=digest)


def _read_workbook(path: Path, wanted: Wanted, study: Study) -> Table:
    from python_calamine import CalamineWorkbook

    with CalamineWorkbook.from_path(str(path)) as workbook:
        names = list(workbook.sheet_names)
        if study.sheet is not None:
            by_key = {str(place): name for place, name in enumerate(names, 1)} | {fold(name): name for name in names}
            if fold(study.sheet) not in by_key:
                raise StatReportError(f'{path.name} has no sheet "{study.sheet}". {nearest(study.sheet, names)}')
            names = [by_key[fold(study.sheet)]]
        sheets = {name: workbook.get_sheet_by_name(name).to_python(skip_empty_area=False) for name in names}
    asked = {fold(name) for name in wanted.names}
    hits = {
        name: max((len(asked & set(map(fold, filled(row)))) + (len(filled(row)) > 1) for row in rows[:100]), default=0)
        for name, rows in sheets.items()
    }
    best = [name for name in names if hits[name] == max(hits.values())]
    if len(best) > 1 and asked and hits[best[0]] > len(asked):
        raise StatReportError(
            f"{path.name} has these columns on the sheets {quoted(best)}. Choose one with the option sheet."
        )
    rows = ([_sheet_cell(cell) for cell in row] for row in sheets[best[0]])
    table = table_from_rows(rows, wanted, path.name, {"format": "workbook", "sheet": best[0], "decimal": study.decimal})
    if len(names) > 1:
        table.findings.append(note("sheet", f'The sheet "{best[0]}" was read; the option sheet chooses another.'))
    return table


def _sheet_cell(cell: Any) -> Any:
    return str(cell) if isinstance(cell, bool | datetime.date | datetime.time | datetime.timedelta) else cell


def _labelled_reader(package: str, function: str) -> Callable[[Path, Wanted, Study], Table]:
    def read(path: Path, wanted: Wanted, study: Study) -> Table:
        import pyreadstat

        options: dict[str, Any] = {"encoding": study.encoding} if study.encoding else {}
        catalogue = path.with_suffix(".sas7bcat")
        if function == "read_sas7bdat" and catalogue.is_file():
            options["catalog_file"] = str(catalogue)
        reader = getattr(pyreadstat, function)
        header = reader(str(path), metadataonly=True, **options)[1].column_names
        stored = {name: header[position] for name, position in wanted.locate(header, path.name).items()}
        frame, meta = reader(str(path), usecols=list(stored.values()), **options)
        for column, labels in meta.variable_value_labels.items():
            if column in frame and frame[column].dtype.kind == "O" and all(isinstance(code, str) for code in labels):
                frame[column] = frame[column].replace(labels)
        table = _from_frame(frame, wanted, path.name, {"format": package})
        for name, column in stored.items():
            codes = meta.variable_value_labels.get(column, {})
            labels = {float(code): tidy(label) for code, label in codes.items() if not isinstance(code, str)}
            table.cells[name] = replace(table.cells[name], value_labels=labels)
            if label := meta.column_names_to_labels.get(column):
                table.labels[name] = label
        table.header = header
        return table

    return read


def _read_parquet(path: Path, wanted: Wanted, study: Study) -> Table:
    try:
        from pyarrow import parquet
    except ImportError:
        raise StatReportError('Parquet needs pyarrow: install statreport with its extra "[parquet]".') from None
    header = [name for name in parquet.read_schema(path).names if not name.startswith("__index_level_")]
    columns = [header[position] for position in wanted.locate(header, path.name).values()]
    frame = parquet.read_table(path, columns=columns).to_pandas(ignore_metadata=True)
    return replace(_from_frame(frame, wanted, path.name, {"format": "Parquet"}), header=header)


READERS: dict[str, Callable[[Path, Wanted, Study], Table]] = {
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), _read_workbook),
    **dict.fromkeys((".sav", ".zsav"), _labelled_reader("SPSS", "read_sav")),
    ".por": _labelled_reader("SPSS", "read_por"),
    ".dta": _labelled_reader("Stata", "read_dta"),
    ".sas7bdat": _labelled_reader("SAS", "read_sas7bdat"),
    ".xpt": _labelled_reader("SAS", "read_xport"),
    **dict.fromkeys((".parquet", ".pq"), _read_parquet),
}
