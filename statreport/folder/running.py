"""Running a study file."""

import os
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from statreport.analysis.whole_study import analyse_study
from statreport.folder.output import check_folder, check_formats, write_study
from statreport.folder.study_file import open_study
from statreport.inference.workers import Progress
from statreport.result import Result
from statreport.stored import authored_files, authored_paths
from statreport.study import Study


def run(
    study: str | os.PathLike[str],
    output: str | os.PathLike[str] | None = None,
    *,
    formats: Sequence[str] = (),
    progress: Progress | None = None,
    **options: Any,
) -> Result:
    """Run a study file. With `output`, write that folder as the command does. Options replace the file's."""
    opened = open_study(Path(study), options)
    if opened.named_scheduler:
        warnings.warn(
            "The study file's scheduler was ignored. To use a cluster, name it when you run the study.", stacklevel=2
        )
    authored = authored_files(opened.study, opened.path.parent)
    inputs = [opened.path, *authored_paths(opened.study, opened.path.parent, authored)]
    return produce(
        opened.data, opened.study, authored, inputs, None if output is None else Path(output), formats, progress
    )


def produce(
    data: Path,
    study: Study,
    authored: dict[str, Any],
    inputs: list[Path],
    output: Path | None,
    formats: Sequence[str],
    progress: Progress | None,
) -> Result:
    formats, inputs = check_formats(formats), [Path(os.path.abspath(path)) for path in (data, *inputs)]
    if output is not None:
        check_folder(output, inputs)
    result = analyse_study(data, study, authored, progress, inputs)
    if output is not None:
        write_study(result, output, data, formats, inputs)
    return result
