"""Running a study file."""

import os
import warnings
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from statreport.analyzing import analyse_study
from statreport.folder.chosen_methods import analyse_as_recorded
from statreport.folder.output import check_folder, check_formats, write_study
from statreport.folder.study_file import OpenedStudy, open_study
from statreport.result import Result
from statreport.storage.author_files import authored_paths
from statreport.system.paths import user_path
from statreport.system.workers import Progress


def run(
    study: str | os.PathLike[str],
    output: str | os.PathLike[str] | None = None,
    *,
    formats: Sequence[str] = (),
    progress: Progress | None = None,
    **options: Any,
) -> Result:
    """Run a study file.

    Args:
        study: The study file, or the folder that holds study.toml.
        output: A folder to write as the command does. Without it, nothing is written.
        formats: What to write beside HTML and Markdown: any of "docx", "pdf", "tex" and "csv".
        progress: Called with a stage's name, the steps done and their total.
        **options: Options of a study, which replace the file's.
    """
    opened = open_study(user_path(study), options)
    if opened.ignored_scheduler:
        warnings.warn(
            "The study file's scheduler was ignored. To use a cluster, name it when you run the study.", stacklevel=2
        )
    return produce(opened, None if output is None else user_path(output), formats, progress)


def produce(opened: OpenedStudy, output: Path | None, formats: Sequence[str], progress: Progress | None) -> Result:
    """Analyse the data, and write the output folder if there is one. The arguments are those of `run`."""
    data, validation, authored = opened.data, opened.validation, opened.authored()
    formats = check_formats(formats)
    read = [data, validation, opened.path, *authored_paths(opened.study, opened.home, authored)]
    inputs = [Path(os.path.abspath(path)) for path in read if path]
    if output is not None:
        check_folder(output, inputs, formats)
    analyse = partial(analyse_study, data, authored=authored, progress=progress, inputs=inputs, validation=validation)
    result = analyse_as_recorded(opened.study, opened.methods, analyse)[0]
    if output is not None:
        if progress:
            progress("Writing the report", 0, 1)
        sources = {"data": data, "validation": validation} if validation else {"data": data}
        write_study(result, output, sources, formats, inputs)
        if progress:
            progress("Writing the report", 1, 1)
    return result
