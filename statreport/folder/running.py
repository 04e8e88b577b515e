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
from statreport.folder.reuse_store import forget, reusing
from statreport.folder.study_file import OpenedStudy, open_study
from statreport.result import Result
from statreport.storage.author_files import authored_paths
from statreport.storage.memory import Memory
from statreport.system.paths import user_path
from statreport.system.workers import Progress


def run(
    study: str | os.PathLike[str],
    output: str | os.PathLike[str] | None = None,
    *,
    formats: Sequence[str] = (),
    progress: Progress | None = None,
    reuse: bool = True,
    **options: Any,
) -> Result:
    """Run a study file.

    Args:
        study: The study file, or the folder that holds study.toml.
        output: A folder to write as the command does. Without it, nothing is written.
        formats: What to write beside HTML and Markdown: any of "docx", "pdf", "tex" and "csv".
        progress: Called with a stage's name, the steps done and their total.
        reuse: Whether the `output` folder keeps the analyses, so that the next run fits only those that changed.
        **options: Options of a study, which replace the file's.
    """
    opened = open_study(user_path(study), options)
    if opened.ignored_scheduler:
        warnings.warn(
            "The study file's scheduler was ignored. To use a cluster, name it when you run the study.", stacklevel=2
        )
    folder = None if output is None else user_path(output)
    if folder and reuse and not opened.study.partitioned:
        with reusing(folder, opened.study, [opened.data, *filter(None, [opened.validation])]) as memory:
            return produce(opened, folder, formats, progress, memory)
    result = produce(opened, folder, formats, progress)
    if folder:
        forget(folder)
    return result


def produce(
    opened: OpenedStudy,
    output: Path | None,
    formats: Sequence[str],
    progress: Progress | None,
    memory: Memory | None = None,
) -> Result:
    """Analyse the data, and write the output folder if there is one. The arguments are those of `run`."""
    data, validation, authored = opened.data, opened.validation, opened.authored()
    formats = check_formats(formats)
    read = [data, validation, opened.path, *authored_paths(opened.study, opened.home, authored)]
    inputs = [Path(os.path.abspath(path)) for path in read if path]
    if output is not None:
        check_folder(output, inputs, formats)
    analyse = partial(
        analyse_study, data, authored=authored, progress=progress, inputs=inputs, validation=validation, memory=memory
    )
    result = analyse_as_recorded(opened.study, opened.methods, analyse)[0]
    if output is not None:
        if progress:
            progress("Writing the report", 0, 1)
        sources = {"data": data, "validation": validation} if validation else {"data": data}
        write_study(result, output, sources, formats, inputs)
        if progress:
            progress("Writing the report", 1, 1)
    return result
