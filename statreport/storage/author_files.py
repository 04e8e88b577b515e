"""Reading the author's text and templates, which are stored with the results."""

from pathlib import Path

from statreport.errors import StatReportError
from statreport.results.study_records import Authored
from statreport.study.options import Study
from statreport.system.paths import located, read_text, user_path


def authored_files(study: Study, folder: Path, confined: bool = True) -> Authored:
    """The author's text and templates. They go into the report, so a study file may name only its own folder's."""
    text = read_text(located(study.text, "text", folder, confined), "text file") if study.text else None
    templates = {}
    if study.templates:
        root = located(study.templates, "templates", folder, confined)
        for path in sorted(root.glob("*/*.j2")):
            name = path.relative_to(root).as_posix()
            templates[name] = read_text(located(Path(study.templates, name), "templates", folder, confined), "template")
        if not templates:
            raise StatReportError(
                f'templates names "{study.templates}", which holds no template such as html/page.j2. Check the path.'
            )
    return Authored(text=text, templates=templates)


def authored_paths(study: Study, folder: Path, authored: Authored) -> list[Path]:
    templates = [folder / user_path(study.templates or "") / name for name in authored.templates]
    return [folder / user_path(study.text), *templates] if study.text else templates
