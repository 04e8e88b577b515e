"""The commands' arguments. The flags for options are made from Study, so they cannot drift from it."""

import argparse
import difflib
import re
import tomllib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NoReturn

from statreport.errors import StatReportError, nearest
from statreport.study.options import Study
from statreport.system.paths import user_path
from statreport.version import __version__

PURPOSES = {
    "demo": "write the report of a packaged example",
    "report": "write a report from a data file and a formula",
    "validate": "show a fit beside the cross-check's; without arguments, a built-in battery of models",
    "init": "write a commented study.toml and a codebook for a data file",
    "schema": "write the JSON Schema with which an editor completes a study file",
    "run": "write the report of a study file",
    "verify": "run a study again, and say what differs from its output",
    "predict": "predict new rows from stored results",
    "render": "make other formats from stored results",
}
PAIRS = {
    "derive": "COLUMN=EXPRESSION",
    "reference": "COLUMN=LEVEL",
    "levels": "COLUMN=LEVEL,LEVEL",
    "labels": "COLUMN=LABEL",
    "phrases": "COLUMN=WORDS",
    "per": "COLUMN=STEP",
    "exclude": "[REASON=]RULE",
    "missing_values": "[COLUMN=]TEXT",
    "table1": "variables=COLUMN,COLUMN or by=COLUMN",
}
LISTS = (
    "as_is",
    "authors",
    "auxiliary",
    "categorical",
    "cluster",
    "pairwise",
    "periods",
    "sections",
    "subgroups",
    "thresholds",
    "times",
)
SWITCHES = ("standardize", "penalize_intercept", "keep_levels", "same_rows", "partitioned")
IN_A_FILE = ("long", "models", "outcomes", "sensitivity", "contrasts", "tables", "figures", "tests", "at")
"""Options that have no flag."""
OPTIONS = [name for name in Study.model_fields if name not in ("data", "formula", *IN_A_FILE)]
READING = ("missing_values", "encoding", "separator", "decimal", "century", "sheet")
RUNNING = ("workers", "scheduler")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise StatReportError(f"{message[0].upper()}{message[1:]}. See {self.prog} --help.")


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _add_options(parser: argparse.ArgumentParser, names: Sequence[str]) -> None:
    group = parser.add_argument_group("study options")
    for name in names:
        text = str(Study.model_fields[name].description).replace("%", "%%")
        if name in SWITCHES:
            group.add_argument(_flag(name), action=argparse.BooleanOptionalAction, help=text.partition(": ")[2])
        elif name in PAIRS or name in LISTS:
            form = PAIRS.get(name, "NUMBER" if name in ("times", "periods", "thresholds") else "NAME")
            group.add_argument(_flag(name), action="append", metavar=form, help=f"{text}; repeat the flag for each")
        else:
            group.add_argument(_flag(name), metavar="VALUE", help=text)


def _commands() -> tuple[_Parser, dict[str, _Parser]]:
    summary = "A data file and a formula in; a checked, journal-ready write-up out."
    parser = _Parser("statreport", description=summary, allow_abbrev=False)
    parser.add_argument("--version", action="version", version=f"statreport {__version__}")
    chooser = parser.add_subparsers(dest="command", metavar="COMMAND")

    def command(name: str, options: Sequence[str] = (), output: str = "", formats: str = "") -> Callable[..., object]:
        """Adds a command, and returns the function that adds an argument to it."""
        subparser = chooser.add_parser(name, help=PURPOSES[name], description=PURPOSES[name], allow_abbrev=False)
        if output:
            subparser.add_argument("-o", "--output", type=user_path, metavar="PATH", help=output)
        if formats:
            subparser.add_argument("--format", action="append", default=[], help=f"{formats}; can be repeated")
        _add_options(subparser, options)
        return subparser.add_argument

    further = "also write docx, pdf, tex or csv, beside html and md"
    command("demo", (), "the output folder (default: statreport-demo)", further)
    for name, add in {
        "report": command("report", OPTIONS, "the output folder (default: report)", further),
        "validate": command("validate", OPTIONS),
        "init": command("init", OPTIONS, "the study file (default: study.toml, beside the data)"),
    }.items():
        readable = "CSV, TSV, xlsx, ods, Stata, SPSS, SAS or Parquet"
        add("data", type=user_path, nargs="?" if name == "validate" else None, help=readable)
        add("formula", nargs="?", help='such as "low ~ smoke + age"')

    command("schema", (), "the file (default: standard output)")
    add = command("run", OPTIONS, "the output folder (default: report, beside the study)", further)
    add("study", type=user_path, nargs="?", default=Path("study.toml"), help="the study file, or its folder")
    add("--watch", action="store_true", help="write the report again whenever one of the study's files is saved")
    add("--no-reuse", dest="reuse", action="store_false", help="fit every analysis, and keep none for the next run")

    add = command("verify", RUNNING)
    add("folder", type=user_path, help="an output folder, or a study's folder that holds report/")
    add("--data", type=user_path, help="where the data file is now, if it moved by itself")

    add = command("predict", (*READING, "as_is"), "the CSV file (default: standard output)")
    add("folder", type=user_path, help="an output folder, or its results.json")
    add("data", type=user_path, help="the new rows")
    add("--model", help="the model's name, where the study has several (default: the main one)")
    keeping = "a column of the new rows to copy into the output, such as an identifier; can be repeated"
    add("--keep", action="append", default=[], metavar="COLUMN", help=keeping)
    add("--top", metavar="COUNT", help="keep the rows that rank highest: a number, or a percentage such as 20%%")
    add("--by", metavar="COLUMN", help="the predicted column to rank by (default: the risk, rate or mean)")
    add("--scale", default="response", help="response, or link for the linear predictor")

    formats = "html, md, docx, pdf, tex or csv; for a figure svg, png or pdf"
    add = command("render", (), "the folder to write to (default: that of the results)", formats)
    add("folder", type=user_path, help="an output folder, or its results.json")
    add("--table", action="append", default=[], metavar="NAME", help="this table alone, such as estimates")
    add("--figure", action="append", default=[], metavar="NAME", help="this figure alone, such as forest")
    return parser, chooser.choices


def parse(argv: Sequence[str]) -> tuple[argparse.Namespace, dict[str, Any]]:
    """The command's own arguments, and the study options among them."""
    parser, commands = _commands()
    if not argv:
        raise StatReportError(f"Name a command.\n\n{parser.format_help()}")
    if not argv[0].startswith("-") and argv[0] not in commands:
        raise StatReportError(f'There is no command "{argv[0]}". {nearest(argv[0], commands)}')
    arguments, unknown = parser.parse_known_args(_with_plain_switches(argv))
    if flags := [word.partition("=")[0] for word in unknown if word.startswith("-")]:
        known = re.findall(r"--[a-z0-9-]+", commands.get(arguments.command, parser).format_usage())
        close = difflib.get_close_matches(flags[0].replace("_", "-"), known, 1)
        hint = f"Did you mean {close[0]}? " if close else ""
        raise StatReportError(
            f"{flags[0]} is not an option here. {hint}See statreport {arguments.command or 'COMMAND'} --help."
        )
    if unknown or not arguments.command:
        raise StatReportError(
            f'"{" ".join(unknown)}" was not expected. Put the formula, and any value with spaces, in quotes.'
        )
    given = {name: getattr(arguments, name, None) for name in OPTIONS}
    return arguments, {name: _value(name, value) for name, value in given.items() if value is not None}


def _with_plain_switches(argv: Sequence[str]) -> list[str]:
    """A switch may also be spelled as in a study file, as in --standardize false."""
    line = "\0".join(argv)
    switches = "|".join(_flag(name)[2:] for name in SWITCHES)
    return re.sub(
        rf"(?<=\0)--({switches})[=\0](?i:(true)|false)(?=\0|$)", lambda m: f"--{'' if m[2] else 'no-'}{m[1]}", line
    ).split("\0")


def _value(name: str, given: Any) -> Any:
    """An option's value as a study file would give it, from the text of its flags."""
    if name in LISTS and name not in ("authors", "cluster", "subgroups"):  # whose items may hold commas
        return [part.strip() for text in given for part in text.split(",")]
    if name == "cluster" and len(given) == 1:
        return given[0]
    if name not in PAIRS:
        return "\t" if name == "separator" and given.lower() in ("\\t", "tab") else given
    if name == "missing_values" and not any("=" in text for text in given):
        return given
    pairs: dict[str, Any] = {}
    for text in given:
        if text.startswith("{"):
            try:
                pairs |= tomllib.loads(f"table = {text}")["table"]
                continue
            except tomllib.TOMLDecodeError as failure:
                raise StatReportError(f"{_flag(name)} cannot be {text} ({failure}). Write {PAIRS[name]}.") from None
        key, equals, value = text.rpartition("=") if name in ("labels", "phrases") else text.partition("=")
        if name == "exclude" and (not equals or value.startswith("=") or key.endswith(("<", ">", "!"))):
            key = value = text
        elif not equals:
            form = PAIRS[name].replace("[", "").replace("]", "")
            raise StatReportError(f'{_flag(name)} cannot be "{text}". Write {form}.')
        key = key.strip()
        if name == "missing_values":
            pairs[key] = [*pairs.get(key, []), value]
        elif name == "levels" or (name, key) == ("table1", "variables"):
            pairs[key] = [*pairs.get(key, []), *(level.strip() for level in value.split(","))]
        else:
            pairs[key] = value.strip()
    return pairs
