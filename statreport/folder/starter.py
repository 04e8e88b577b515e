"""A commented study file, from a data file's real columns."""

import os
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import tomli_w

from statreport.data.drawing.deriving import define
from statreport.data.drawing.study_sample import draw_sample
from statreport.data.formula.terms import columns_of, parse_formula
from statreport.data.reading.codebook import with_codebook_checked
from statreport.data.reading.sources import read_table
from statreport.data.reading.table import SourceTable, Wanted
from statreport.errors import StatReportError, shortened
from statreport.families.choice import reads_classes
from statreport.folder.first_codebook import first_codebook
from statreport.folder.first_guess import ColumnSummary, guess_study, summarise_column
from statreport.storage.results_file import STUDY_FORMAT
from statreport.study.file_options import paths_in, with_paths
from statreport.study.formula_syntax import spelled
from statreport.study.json_schema import schema_file
from statreport.study.options import Study
from statreport.study.user_input import make_study
from statreport.system.paths import relative, user_path
from statreport.system.writing import check_named, write_named
from statreport.text.typeset import one_line

MOST_LISTED = 300
MOST_ORDERED = 12
SCHEMA = "study.schema.json"
ADVICE = {
    "design": "With trial, the report speaks of effects: use it only if the rows were randomised.",
    "covariance": "The default, auto, suits the model and its rows; model gives the textbook errors of R and Stata.",
    "as_is": "Use it where a run stops with a question, and the column is right as it stands.",
    "keep_levels": "They may identify people, so by default the results hold none.",
}
FORMS = """\
# Other kinds of study are written so:
#   time to an event    Surv(time, died) ~ x + strata(site)
#   events of trials    cbind(cases, total - cases) ~ x
#   a rate              deaths ~ x + offset(log(years))
#   rows within groups  score ~ time + (1 | id), or with slopes (time | id)
#   matched sets        case ~ x + strata(set)
#   ordered classes     rating ~ x, with the options family ("ordinal") and levels"""


def _inline(value: Any) -> str:
    """A value as TOML on one line, so that one "# " turns an option off. tomli_w writes a table over several."""
    if isinstance(value, dict):
        pairs = (tomli_w.dumps({key: 0}).removesuffix("0\n") + _inline(item) for key, item in value.items())
        return f"{{ {', '.join(pairs)} }}"
    return f"[{', '.join(map(_inline, value))}]" if isinstance(value, list) else tomli_w.dumps({"v": value})[4:-1]


def _comment(text: str) -> str:
    return textwrap.fill(one_line(text), 110, initial_indent="# ", subsequent_indent="#     ")


def _examples(columns: list[ColumnSummary], formula: str) -> dict[str, Any]:
    """Values that would work for this file."""
    parsed = parse_formula(formula)
    outcomes = columns_of(parsed.outcomes)
    taken = columns_of([*parsed.outcomes, *parsed.companions])
    used = columns_of(parse_formula(formula, [column.name for column in columns if column.name not in taken]).used)
    predictors = [column for column in columns if column.name in used and column.name not in outcomes]
    examples: dict[str, Any] = {
        "title": "The title of the report",
        "authors": ["First author", "Second author"],
        "population": "adults seen in one clinic",
        "source": "Where the data come from.",
    }
    for column in columns:
        if column.name == parsed.outcomes[0].name and column.levels and not parsed.failures:
            examples["event" if len(column.levels) == 2 else "baseline"] = column.levels[-1]
        if parsed.times and column.name == parsed.times[-1].name and column.median:
            examples["times"] = [float(f"{column.median:.2g}")]
        if parsed.times and column.name == parsed.outcomes[0].name:
            examples["competing"] = "none"
        if column.kind == "date":
            examples["century"] = 1900
    classes = [column for column in columns if column.name in outcomes and not parsed.failures]
    if orderable := [column for column in (*classes, *predictors) if 2 < len(column.levels) <= MOST_ORDERED]:
        examples["levels"] = {orderable[0].name: list(orderable[0].levels)}
    if predictors:
        examples["exposure"] = predictors[0].name
        examples["table1"] = {"variables": [column.name for column in predictors[:4]], "by": "none"}
        examples["labels"] = {column.name: column.name.capitalize() for column in predictors[:2]}
    if groups := [column.name for column in predictors[1:] if column.levels]:
        examples["subgroups"] = groups[:1]
    for column in predictors[::-1]:
        if column.kind == "category":
            examples["reference"] = {column.name: column.levels[-1]}
            examples["phrases"] = {f"{column.name}={column.levels[-1]}": "those who ..."}
        elif not column.levels:
            examples["per"] = {column.name: 10}
            examples["categorical"] = [column.name]
            examples["exclude"] = {"Implausible value": f"{spelled(column.name)} < 0"}
    return examples | {
        "codebook": "codebook.csv",
        "unit": "participants",
        "design": "cohort",
        "missing_values": {outcomes[0]: ["-99"]},
        "penalty": "ridge",
        "alpha": "cv",
        "as_is": [predictors[0].name if predictors else outcomes[0]],
        "covariance": "model",
        "cluster": "a column",
        "keep_levels": True,
        "strata": "a column",
        "weights": "a column",
        "weight_type": "sampling",
        "impute": 20,
        "bootstrap": 2000,
        "show_intervals": "model",
        "style": "economics",
        "seed": 1,
        "text": "text.md",
    }


def _lines(table: SourceTable, columns: list[ColumnSummary], chosen: dict[str, Any], guessed: bool) -> Iterator[str]:
    yield f"#:schema ./{SCHEMA}"
    yield "# A statreport study. Edit it, then: statreport run study.toml"
    yield '# To use an option, remove the "# " before it.'
    yield f"format = {STUDY_FORMAT}\ndata = {_inline(chosen.pop('data'))}\n"
    yield _comment(f"The data have {len(table.row_numbers):,} rows and these columns:")
    for column in columns[:MOST_LISTED]:
        yield _comment(f"  {shortened(spelled(column.name))}: {column.description}")
    if len(columns) > MOST_LISTED:
        yield f"#   and {len(columns) - MOST_LISTED:,} more"
    yield "\n# outcome ~ predictors" + (". This one is only a guess from the columns: check it." if guessed else "")
    formula = chosen.pop("formula")
    yield f"formula = {_inline(formula)}"
    yield FORMS
    for name, value in (_examples(columns, formula) | chosen).items():
        description = str(Study.model_fields[name].description)
        yield "\n" + _comment(f"{description[0].upper()}{description[1:]}. {ADVICE.get(name, '')}")
        yield ("" if name in chosen else "# ") + f"{name} = {_inline(value)}"
    yield "\n# Further models are shown side by side, and compared by cross-validation. They go last."
    yield '# [[models]]\n# name = "Ridge"\n# penalty = "ridge"\n'


def write_starter(
    data: Path, path: Path, formula: str | None, options: dict[str, Any]
) -> tuple[list[str], dict[str, Any]]:
    """Returns the names of the files that it wrote beside the study, and without a formula, what it guessed."""
    if os.path.lexists(path):
        raise StatReportError(f"{path} exists already, and would be overwritten. Name another file with -o.")
    check_named(path)
    study = make_study({"formula": formula or "y ~ 1", **options})
    chosen = study.choices()
    study = with_codebook_checked(study, data)
    named = list(draw_sample(data, study, classes=reads_classes(study))[0].columns) if formula else []
    named = define(study, named).sources(named)
    table = read_table(data, Wanted(named, everything=True), study)
    columns = [summarise_column(table, name, study) for name in table.cells]
    guessed = {} if formula else guess_study(table, columns, study)
    guessed = {key: value for key, value in guessed.items() if key not in options}
    chosen |= guessed
    chosen = with_paths(chosen, {key: relative(user_path(file), path.parent) for key, file in paths_in(chosen).items()})
    chosen["data"] = relative(data, path.parent)
    beside = {SCHEMA: schema_file()}
    codebook = "codebook.csv" if path.stem == "study" else f"{path.stem}-codebook.csv"
    if "codebook" in chosen:
        chosen["codebook"] = relative(user_path(chosen["codebook"]), path.parent)
    elif not os.path.lexists(path.parent / codebook):
        chosen["codebook"] = codebook
        beside[codebook] = first_codebook(table, study)
    text = "\n".join(_lines(table, columns, chosen, bool(guessed)))
    write_named(path, text.encode(errors="replace"), [data], beside)
    return list(beside), guessed
