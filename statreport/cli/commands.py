"""What each command does. Each returns its exit status."""

import io
import os
import sys
from argparse import Namespace
from itertools import product
from pathlib import Path
from typing import Any

from statreport.analysis.withholding import for_new_rows
from statreport.analyzing import analyse_study
from statreport.cli.progress import progress_display
from statreport.data.reading.kept_columns import with_kept_columns
from statreport.errors import StatReportError, counted, listed, nearest
from statreport.estimates.prediction import Predictions
from statreport.estimates.shortlist import shortlist
from statreport.families.choice import FAMILIES
from statreport.folder import output, running, study_file, watching
from statreport.render import spreadsheet, terminal
from statreport.render.console import for_console
from statreport.render.formats import PICTURES
from statreport.result import NO_MODEL, Result, load
from statreport.study.json_schema import schema_file
from statreport.study.options import Study
from statreport.study.user_input import make_study
from statreport.system.writing import check_named, locked, write_named
from statreport.text.typeset import printable
from statreport.version import __version__

Options = dict[str, Any]
OF_NEW_ROWS = ("missing_values", "as_is", "codebook", "derive")
EXAMPLE = Path(__file__).resolve().parent.parent / "example"


def _say(text: str) -> None:
    print(for_console(printable(text)))


def _folder_of(path: Path) -> Path:
    return path if os.path.isdir(path) else path.parent


def _finish(result: Result, folder: Path, formats: list[str]) -> int:
    suffixes = dict.fromkeys(["html", "md", *output.check_formats(formats)])
    reports = [f"report.{suffix}" if suffix != "csv" else "tables/" for suffix in suffixes]
    document = result._composed[0]
    written = listed([*reports, "results.json", "study.toml"])
    _say(f"{terminal.opening(document)}\n\n{terminal.contents(document)}\nWrote {written} to {folder}")
    return any(model.crosscheck.status == "differs" for model in result._results.fitted)


def demo(arguments: Namespace, options: Options) -> int:
    """The data go into the folder too, so that it can be verified and changed."""
    folder = arguments.output or Path("statreport-demo")
    formats = output.check_formats(arguments.format)
    opened = study_file.open_study(EXAMPLE)
    copy = {opened.data.name: opened.data.read_bytes()}
    target = folder / opened.data.name
    inputs = [EXAMPLE / study_file.NAME, opened.data]
    if os.path.isfile(target) and target.read_bytes() != copy[target.name]:
        inputs.append(target)
    output.check_folder(folder, inputs, formats)
    result = analyse_study(opened.data, opened.study, opened.authored())
    output.write_study(result, folder, {"data": target}, formats, inputs, copy)
    return _finish(result, folder, formats)


def report(arguments: Namespace, options: Options) -> int:
    folder = arguments.output or Path("report")
    study = make_study({"formula": arguments.formula, **options})
    with progress_display() as progress:
        result = running.produce(study_file.OpenedStudy(study, arguments.data), folder, arguments.format, progress)
    return _finish(result, folder, arguments.format)


def run(arguments: Namespace, options: Options) -> int:
    if not arguments.watch or not os.path.exists(arguments.study):
        return _run(arguments, options)
    for _ in watching.saves(arguments.study, options):
        try:
            _run(arguments, options)
        except StatReportError as refusal:
            print(for_console(printable(f"Error: {refusal}"), sys.stderr), file=sys.stderr)
        _say("Watching for changes. Press Ctrl-C to stop.")
        sys.stdout.flush()
    return 0


def _run(arguments: Namespace, options: Options) -> int:
    folder = arguments.output or _folder_of(arguments.study) / "report"
    with progress_display() as progress:
        result = running.run(
            arguments.study, folder, formats=arguments.format, progress=progress, reuse=arguments.reuse, **options
        )
    return _finish(result, folder, arguments.format)


def init(arguments: Namespace, options: Options) -> int:
    from statreport.folder import starter

    path = arguments.output or arguments.data.parent / study_file.NAME
    path = path if path.suffix.lower() == ".toml" else path / study_file.NAME
    beside, guessed = starter.write_starter(arguments.data, path, arguments.formula, options)
    _say(f"Wrote {path}, and beside it {listed(beside)}")
    if formula := guessed.pop("formula", None):
        _say(f"Its formula is only a guess, so check it: {formula}")
    if guessed:
        _say(f"Check {listed(guessed)} too." + ' A "trial" must have been randomised.' * ("design" in guessed))
    _say(f"Next: statreport run {path}")
    return 0


def schema(arguments: Namespace, options: Options) -> int:
    if arguments.output:
        write_named(arguments.output, schema_file())
    else:
        sys.stdout.write(schema_file().decode())
    return 0


def validate(arguments: Namespace, options: Options) -> int:
    from statreport.cli import battery
    from statreport.cli.check_tables import battery_table, model_tables

    if arguments.data is not None:
        with progress_display() as progress:
            check = battery.check_model(arguments.data, make_study({"formula": arguments.formula, **options}), progress)
        _say(model_tables(check, pseudo=options.get("weight_type") == "sampling"))
        return check.status == "differs"
    if options:
        raise StatReportError("Options need a data file and a formula; the built-in battery takes none.")
    with progress_display() as progress:
        checks = battery.run_battery(progress)
    _say(battery_table(checks))
    return any(check.status != "agreed" for check in checks.values())


def verify(arguments: Namespace, options: Options) -> int:
    from statreport.folder import differences, verifying

    moved = {"data": str(arguments.data)} if arguments.data else {}
    with progress_display() as progress:
        verdict = verifying.verify(arguments.folder, options | moved, progress)
    for note in verdict.notes:
        _say(f"Note: {note}")
    if verdict.changes:
        _say("\n- ".join([f"{verdict.folder} is not verified:", *verdict.changes]))
    else:
        _say(
            f"Verified {verdict.folder}: the data and {counted(verdict.files, 'file')} are unchanged, and "
            f"{verdict.agreeing:,} numbers agree with a fresh run (relative tolerance {differences.TOLERANCE:g}; "
            f"{differences.RESAMPLED_TOLERANCE:g} for resampled ones)."
        )
    if verdict.release != __version__:
        _say(
            f"statreport {verdict.release} wrote this folder, and this is {__version__}. statreport's CHANGELOG.md "
            "says what changed between them, and how to upgrade."
        )
    return bool(verdict.changes)


def predict(arguments: Namespace, options: Options) -> int:
    result = load(arguments.folder)
    inputs = [arguments.data, *output.study_inputs(result)]
    if arguments.output:
        check_named(arguments.output, inputs)
    with result._intact():
        if not (models := {model.name: model for model in result._results.fitted}):
            raise StatReportError(NO_MODEL)
        if (name := arguments.model or next(iter(models))) not in models:
            raise StatReportError(f'There is no model "{name}". {nearest(name, models)}')
        # The new file has its own encoding and separator, but the same codes for missing and the same answers.
        whole = Study.model_validate(result._results.study)
        fitted_by = dict(zip(models, [*whole.each_model(), *whole.each_outcome()], strict=True))[name]
        kept = {key: value for key, value in fitted_by.choices().items() if key in OF_NEW_ROWS}
        study = make_study({"formula": models[name].formula} | kept | options)
        model = Predictions.from_record(models[name].stored, FAMILIES[models[name].family].stored(models[name].measure))
        model = for_new_rows(model, models[name].stored, arguments.data, study, arguments.scale)
        frame = model.predict(arguments.data, study, arguments.scale)
    frame = shortlist(with_kept_columns(frame, arguments.data, arguments.keep, study), arguments.top, arguments.by)
    text = spreadsheet.to_csv(frame.columns, frame.itertuples(index=False))
    if arguments.output:
        write_named(arguments.output, text, inputs)
    else:
        if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
            sys.stdout.reconfigure(encoding="utf-8")  # as with -o, so that a redirected table keeps its labels
        sys.stdout.write(text.decode().replace("\r\n", "\n"))
    return 0


def render(arguments: Namespace, options: Options) -> int:
    """The lock keeps another run from replacing the results between their reading and the writing of their report."""
    folder = arguments.output or _folder_of(arguments.folder)
    with locked(folder, reading=True):
        return _render(arguments, folder)


def _render(arguments: Namespace, folder: Path) -> int:
    result = load(arguments.folder)
    singles = arguments.table + arguments.figure
    choices = [*output.CHOICES, *PICTURES] if arguments.figure else output.CHOICES
    formats = output.check_formats(arguments.format, list(dict.fromkeys(choices)))
    if singles and not formats:
        raise StatReportError("Name a format too, such as --format docx for a table or --format png for a figure.")
    files = {} if singles else output.report_files(result, formats or ["html", "md"])
    for kind, names, suffixes in (("table", arguments.table, output.CHOICES), ("figure", arguments.figure, PICTURES)):
        for name, suffix in product(names, [asked for asked in formats if asked in suffixes] or formats):
            files |= result._files(f"{kind}s/{name}.{suffix}", **{kind: name})
    at_home = os.path.realpath(folder) == os.path.realpath(result._inputs[0].parent)
    output.add_files(folder, files, output.study_inputs(result), record=at_home)
    _say(f"Wrote {listed([name for name in files if singles or not name.startswith('figures/')], 12)} to {folder}")
    return 0
