"""Everything that a report holds, and the ways to get it out."""

import json
import operator
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property, reduce
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from pydantic import ValidationError

from statreport.errors import StatReportError, nearest, quoted
from statreport.render import notebook, spreadsheet, terminal
from statreport.render.console import for_console
from statreport.render.formats import FORMATS, PICTURES, render
from statreport.report import tidy
from statreport.report.compose import compose
from statreport.results.study_records import Results
from statreport.storage.migrations import RESULTS_FORMAT, migrate
from statreport.storage.results_file import ALWAYS_WRITTEN, check_format, to_json
from statreport.system.paths import read_bytes, user_path
from statreport.system.writing import settle, write_named
from statreport.text.document import Document, Figure, Table

if TYPE_CHECKING:
    import matplotlib.figure
    import pandas as pd

    from statreport.model import Model

PARTS = {"format", "findings", "models", "study", "data"}
"""What tells results from other JSON."""
NO_MODEL = 'This study has no formula, and so no model. Give it one, such as "y ~ x", and run it again.'


class Result:
    """Made by `analyze`, `run` and `load`."""

    def __init__(
        self,
        results: Results,
        inputs: Sequence[Path] = (),
        source: Path | None = None,
        models: Mapping[str, "Model"] | None = None,
    ) -> None:
        """`inputs` are files that saving must not overwrite. `source` is the file that the results were read from."""
        self._results = results
        self._inputs = list(inputs)
        self._source = source
        self._models = models or {}

    @property
    def models(self) -> dict[str, "Model"]:
        """The fitted model of each column and outcome, by name, the main one first.

        They hold the analysed rows, so a result that was loaded or unpickled has none. If `run` reused an
        analysis, they are fitted now.
        """
        if not self._results.models:
            raise StatReportError(NO_MODEL)
        if self._results.study.get("partitioned"):
            raise StatReportError(
                "A partitioned study holds no rows, and so no fitted models. To predict, use statreport predict."
            )
        if not self._models:
            raise StatReportError(
                "Stored results hold no rows, and so no fitted models. Run the study again, or to predict from them, "
                "use statreport predict."
            )
        return dict(self._models)

    def to_dict(self) -> dict[str, Any]:
        """The content of results.json."""
        return self._results.to_dict()

    @property
    def findings(self) -> list[dict[str, str]]:
        """Warnings and notes, each with a code, a severity and a message."""
        return [
            {"code": finding.code, "severity": finding.severity, "message": finding.message}
            for finding in self._results.findings
        ]

    def table(self, name: str | None = None) -> "pd.DataFrame":
        """A tidy table, with numbers as numbers; or else one of the report's own tables, as text.

        Args:
            name: Any that `save` takes, such as "coefficients", "effects", "margins" or "table1". A tidy table that
                does not apply to the model is empty. By default the coefficients, or without a formula, Table 1.
        """
        import pandas as pd

        name = name or self._main_table
        with self._intact():
            if name in tidy.NAMES:
                header, rows = tidy.table(self._results, name)
            else:
                header, rows = spreadsheet.flattened(self._display(name, Table, tidy.NAMES))
            return pd.DataFrame(rows, columns=header)

    def figure(self, name: str) -> "matplotlib.figure.Figure":
        """A new matplotlib figure, to restyle and save. Neither the report nor pyplot knows of it.

        Args:
            name: Any that `save` takes, such as "forest".
        """
        with self._intact():
            return notebook.with_picture(self._display(name, Figure).drawing())

    def save(self, path: str | os.PathLike[str], *, table: str | None = None, figure: str | None = None) -> Path:
        """Write the report, or one table or figure of it, in the format of the path's suffix.

        Args:
            path: The file to write. A report or table may be html, md, docx, pdf, tex or csv, and a figure svg, png
                or pdf; json gives results.json. The figures of Markdown and LaTeX go into a folder beside it.
                An existing file is replaced, and keeps its permissions; a link or a pipe is written through.
            table: The name of the one table to write, such as "estimates".
            figure: The name of the one figure to write, such as "forest".

        Returns:
            The path.
        """
        path = user_path(path)
        folder = "figures" if path.stem == "report" else f"{path.stem}-figures"
        files = self._files(path.name, folder, table, figure)
        write_named(path, files.pop(path.name), self._inputs, files)
        return path

    def _files(
        self, name: str, figures: str = "figures", table: str | None = None, figure: str | None = None
    ) -> dict[str, bytes]:
        suffix = Path(name).suffix.lower().removeprefix(".")
        allowed = [*PICTURES] if figure else [*FORMATS, "csv"]
        if not table and not figure:
            allowed.append("json")
        if table and figure:
            raise StatReportError("A file holds one table or one figure. Save them separately.")
        if suffix not in allowed:
            raise StatReportError(
                f'The suffix of "{name}" chooses the format, and must be {quoted(allowed, last="or")}.'
            )
        with self._intact():
            if suffix == "json":
                return {name: (to_json(self.to_dict()) + "\n").encode(errors="replace")}
            table = table or (self._main_table if suffix == "csv" else None)
            if suffix == "csv" and table and table in tidy.NAMES:
                return {name: spreadsheet.to_csv(*tidy.table(self._results, table))}
            document = self._composed[0]
            if figure:
                return {name: self._display(figure, Figure).image(suffix)}
            if table:
                chosen = self._display(table, Table)
                if suffix == "csv":
                    return {name: spreadsheet.to_csv(*spreadsheet.flattened(chosen))}
                document = Document("", [], [chosen], document.templates)
            return render(document, suffix, name, figures)

    @property
    def _main_table(self) -> str:
        return "coefficients" if self._results.models else "table1"

    @cached_property
    def _composed(self) -> tuple[Document, dict[str, Table | Figure]]:
        return compose(self._results)

    def _display(self, name: str, kind: type, others: Sequence[str] = ()) -> Any:
        known = {key: block for key, block in self._composed[1].items() if isinstance(block, kind)}
        if name not in known:
            hint = nearest(str(name), dict.fromkeys([*known, *others]))
            raise StatReportError(f'This report has no {kind.__name__.lower()} "{name}". {hint}')
        return known[name]

    @contextmanager
    def _intact(self) -> Iterator[None]:
        """A fault in results from a file is the file's; in fresh ones it is ours, and must show."""
        try:
            yield
        except (StatReportError, MemoryError, OSError, ImportError):
            raise
        except Exception as failure:  # a wrong value can surface in any library that draws or typesets it
            if self._source is None:
                raise
            raise _damaged(self._source, "a value in it is missing or of the wrong kind") from failure

    def __getstate__(self) -> dict[str, Any]:
        """The document holds drawing functions, and is composed again when it is needed. The models hold rows."""
        return {name: value for name, value in vars(self).items() if name != "_composed"} | {"_models": {}}

    def __repr__(self) -> str:
        with self._intact():
            document, displays = self._composed
            main = displays.get("estimates") or displays.get("coefficients") or displays.get("table1")
            if not isinstance(main, Table):
                return for_console(terminal.opening(document))
            return for_console(f"{terminal.opening(document)}\n\n{terminal.table(main)}")

    def _repr_html_(self) -> str:
        return notebook.framed(self._files("report.html")["report.html"].decode())


def _damaged(path: Path, fault: str) -> StatReportError:
    return StatReportError(f"{path} is damaged: {fault}. Restore it from a copy, or run the study again.")


def load(path: str | os.PathLike[str]) -> Result:
    """Open results.json, or the folder that holds it.

    Args:
        path: The file or the folder, written by this release or an earlier one. The data are not needed.
    """
    path = user_path(path)
    path = path / "results.json" if os.path.isdir(path) else path
    settle(path.parent)
    remedy = "Name a results.json that statreport wrote. If this was one, it is damaged: run the study again."
    try:
        content = json.loads(read_bytes(path, "results file"))
    except (ValueError, RecursionError) as failure:
        where = f" (at line {failure.lineno})" if isinstance(failure, json.JSONDecodeError) else ""
        raise StatReportError(f"{path} is not JSON{where}. {remedy}") from None
    if isinstance(content, dict) and "format" in content:
        check_format(content["format"], RESULTS_FORMAT, str(path))
    if not isinstance(content, dict) or not set(content) >= PARTS:
        raise StatReportError(f"{path} does not hold statreport's results. {remedy}")
    return Result(_typed(content, path), [path.resolve()], path)


def _typed(content: dict[str, Any], path: Path) -> Results:
    from statreport.data.designs.written_out import written_out
    from statreport.data.encoding import Encoding
    from statreport.families.choice import FAMILIES

    try:
        content = migrate(
            content, lambda name: FAMILIES[name].measure, lambda stored: written_out(Encoding.from_dict(stored))
        )
        lost = [key for model in content["models"] for key in sorted(ALWAYS_WRITTEN - model.keys())]
    except (LookupError, TypeError, AttributeError, ValueError, StatReportError):
        raise _damaged(path, "a value in it is missing or of the wrong kind") from None
    if lost:
        raise _damaged(path, f'a model lacks "{lost[0]}"')
    try:
        return Results.model_validate(content)
    except ValidationError as failure:
        errors = failure.errors()
    for error in errors:
        if error["type"] != "extra_forbidden":
            raise _damaged(path, f'"{".".join(map(str, error["loc"]))}" is not as statreport wrote it')
        # A later release may add keys without raising the format's version.
        *parents, key = error["loc"]
        del reduce(operator.getitem, parents, cast(Any, content))[key]
    return Results.model_validate(content)
