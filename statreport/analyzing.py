"""From data and a study to a Result."""

import os
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Unpack

from statreport.analysis import exhibit_names, text_needs
from statreport.analysis.observing.without_model import results_without_model
from statreport.analysis.plan import Plan
from statreport.analysis.unworded import recalled_results, study_key
from statreport.analysis.whole_study import unworded_results
from statreport.data.reading.codebook import with_codebook_checked, with_codebook_read
from statreport.data.reading.sources import Data
from statreport.errors import StatReportError
from statreport.estimates.estimates import Estimates
from statreport.model import Model
from statreport.result import Result
from statreport.results.study_records import Authored, Results
from statreport.storage.author_files import authored_files, authored_paths
from statreport.storage.memory import Memory
from statreport.study.keywords import takes_options
from statreport.study.option_types import AnalyzeOptions
from statreport.study.options import Study
from statreport.study.user_input import make_study
from statreport.study.validation_options import ValidationOptions
from statreport.system.extras import require
from statreport.system.paths import user_path
from statreport.system.workers import Progress, Workers, one_blas_thread


@takes_options(AnalyzeOptions)
def analyze(
    formula: str | None, data: Data, *, progress: Progress | None = None, **options: Unpack[AnalyzeOptions]
) -> Result:
    """Everything that a report holds.

    Args:
        formula: The model, such as "low ~ smoke + age"; or None, to describe the data alone.
        data: A pandas or polars frame, an Arrow table, a dict of columns, or the path of a data file.
        progress: Called with a stage's name, the steps done and their total.
        **options: Those of a study file. `validation`, or the `data` of its table, may be in any of those forms.
    """
    options["validation"], validation = _without_frame(options.get("validation"))
    study = make_study({"formula": formula, **options})
    authored = authored_files(study, Path(), confined=False)
    inputs = authored_paths(study, Path.cwd(), authored)
    if validation is None and study.validation and study.validation.data:
        validation = user_path(study.validation.data)
    return analyse_study(data, study, authored, progress, inputs, validation)


def _without_frame(validation: Any) -> tuple[Any, Data | None]:
    """The option as a study file could hold it, and any data in memory that it stood for."""
    table = validation if _is_table_of_options(validation) else {"data": validation}
    if table.get("data") is None or isinstance(table["data"], str | os.PathLike):
        return validation, None
    return {**table, "data": "a data frame"}, table["data"]


def _is_table_of_options(value: Any) -> bool:
    """Rather than a dict of columns: it has only the options' names, or holds something that is no column."""
    if not isinstance(value, Mapping):
        return False
    return value.keys() <= ValidationOptions.model_fields.keys() or any(
        isinstance(part, str | os.PathLike | Mapping) or hasattr(part, "columns") for part in value.values()
    )


def analyse_study(
    data: Data,
    study: Study,
    authored: Authored,
    progress: Progress | None = None,
    inputs: Sequence[Path] = (),
    validation: Data | None = None,
    memory: Memory | None = None,
) -> Result:
    """`validation` holds the data that the study's option of that name stands for.

    What the `memory` has of an earlier run is not worked out again, and what it lacks is added to it.
    """
    if study.scheduler:
        require("cluster")
    study = with_codebook_read(study)
    quoted = text_needs.checked(study, authored.text)
    working = study.changed(tables=[*study.tables, *quoted]) if quoted else study
    estimates: Mapping[str, Sequence[Estimates]] = {}
    with one_blas_thread():
        if (results := recalled_results(memory, working, authored) if memory else None) is None:
            workers = Workers(study.workers, study.scheduler, progress)
            results, estimates = _from_rows(data, working, authored, validation, workers, memory)
    if quoted:
        results.study = text_needs.without_quoted(results.study, len(study.tables))
    results.findings += exhibit_names.unmade_exhibits(results, study)
    files = [user_path(source).resolve() for source in (data, validation) if isinstance(source, str | os.PathLike)]
    models: Mapping[str, Model] = {name: Model(fit) for name, fit in estimates.items()}
    if memory and memory.entries and len(estimates) < len(results.fitted):
        models = _FittedAgain(files, study, results)
    result = Result(results, [*inputs, *files], models=models)
    if authored.text:
        result._composed  # noqa: B018 (refuses a wrong placeholder now, not when the report is first shown)
    return result


def _from_rows(
    data: Data, study: Study, authored: Authored, validation: Data | None, workers: Workers, memory: Memory | None
) -> tuple[Results, Mapping[str, Sequence[Estimates]]]:
    workers.announce("Reading the data")
    if study.partitioned:
        from statreport.partitioned.study_run import partitioned_results

        unworded, study = partitioned_results(data, study, workers)
        return unworded.worded(study, authored), {}
    study = with_codebook_checked(study, data)
    if not study.each_model():
        results = results_without_model(data, study, authored)
        workers.announce("Reading the data", 1)
        return results, {}
    exhibit_names.check_as_written(study)
    plan = Plan.of(data, study, validation, workers, memory)
    workers.announce("Reading the data", 1)
    unworded, estimates = unworded_results(plan, workers, memory)
    if memory:
        memory.keep(study_key(study), unworded)
    return unworded.worded(study, authored), estimates


class _FittedAgain(Mapping[str, Model]):
    """A recalled analysis has no rows, and so no model until one is wanted. `files` are the data and any validation."""

    def __init__(self, files: Sequence[Path], study: Study, results: Results) -> None:
        self._files, self._study, self._results = files, study, results

    @cached_property
    def _models(self) -> dict[str, Model]:
        data, validation = [*self._files, None][:2]
        assert data
        result = analyse_study(data, self._study, Authored(text=None, templates={}), validation=validation)
        if result._results.data.sha256 != self._results.data.sha256:
            raise StatReportError(f"{data} has changed since this result was made. Run the study again.")
        return result.models

    def __getitem__(self, name: str) -> Model:
        return self._models[name]

    def __iter__(self) -> Iterator[str]:
        return (model.name for model in self._results.fitted)

    def __len__(self) -> int:
        return len(self._results.fitted)
