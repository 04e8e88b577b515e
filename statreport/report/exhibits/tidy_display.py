"""A tidy table as a table of the report: with labels, and with its numbers rounded."""

from collections.abc import Sequence
from typing import Any

from statreport.report.digits import plain
from statreport.report.model_view import ModelView
from statreport.report.notes import method_notes, table_notes
from statreport.report.prose import capital
from statreport.report.stored_numbers import number_text
from statreport.report.tables.fact_lines import METRICS
from statreport.study.spellings import level_text
from statreport.text.document import Column, Row, Table

FIRST = ("name", "term", "against", "metric")
MONTE_CARLO = ("lower_error", "upper_error")
SILENT_IF_ALIKE = ("outcome", "status", "kind", "interval", "per", "correction", "bootstrap_status", "measure")
NAMING_VALUES = ("time", "threshold", "per")
ON_THE_LINK_SCALE = ("coefficients", "effects", "subgroups", "sensitivity", "outcomes")
TITLES = {
    "p_value": "p",
    "p_holm": "Holm p",
    "p_adjusted": "Adjusted p",
    "std_error": "Standard error",
    "lower": "Lower limit",
    "upper": "Upper limit",
    "df": "df",
    "df_denominator": "Denominator df",
    "gvif": "GVIF",
    "fmi": "Fraction of missing information",
    "partial_eta2": "Partial η²",
    "cohens_d": "Cohen's d",
    "sd": "SD",
}
CAPTIONS = {"terms": "Tests of the terms", "predictors": "Tests of the predictors", "tests": "Joint tests"}


def displayed(view: ModelView, name: str, header: Sequence[str], rows: Sequence[Sequence[Any]]) -> Table:
    """Without Monte Carlo errors, and the columns that are empty or only repeat one word."""
    records = [_labelled(view, dict(zip(header, row, strict=True))) for row in rows]
    header = [key for key in header if not key.endswith(MONTE_CARLO)]
    values = {key: {record[key] for record in records} for key in header}
    keys = [key for key in header if values[key] - {None, ""} and (key not in SILENT_IF_ALIKE or len(values[key]) > 1)]
    keys.sort(key=lambda key: FIRST.index(key) if key in FIRST else len(FIRST))
    columns = [
        Column(TITLES.get(key) or _words(key), numeric=not any(isinstance(value, str) for value in values[key]))
        for key in keys
    ]
    body = [Row([_text(view, record, key) for key in keys]) for record in records]
    notes = [method_notes.sample(view)]
    if name in ON_THE_LINK_SCALE:
        notes.append("Where the measure is a ratio, an estimate and its limits are its logarithms.")
    if "lower" in keys:
        notes.append(f"Limits are those of {view.ci}s (confidence intervals).")
    if name in ("coefficients", "effects", "terms", "predictors"):
        notes.append(
            table_notes.inference(view) if view.quoting.bootstrap and view.shrunk else method_notes.inference(view)
        )
    return Table("", CAPTIONS.get(name) or _words(name), columns, body, notes)


def _words(key: str) -> str:
    return capital(key.replace("_", " "))


def _labelled(view: ModelView, record: dict[str, Any]) -> dict[str, Any]:
    """A level joins its term, since a table that is split repeats its first column alone."""
    names, labelled = view.names, dict(record)
    if term := record.get("term"):
        labelled["term"] = names.variable(term)
        if (level := record.get("level")) is not None:
            labelled |= {"term": f"{names.bare(term)}: {names.level(term, level)}", "level": None}
            labelled["value"] = None if level_text(record.get("value")) == level else record.get("value")
        labelled |= {
            key: names.level(term, value) for key in ("value", "against") if (value := labelled.get(key)) is not None
        }
    if outcome := record.get("outcome"):
        is_class = view.has_classes and outcome in view.classes
        labelled["outcome"] = view.wording.class_name(outcome) if is_class else names.variable(outcome)
    if metric := record.get("metric"):
        labelled["metric"] = METRICS.get(metric, metric)
    return labelled


def _text(view: ModelView, record: dict[str, Any], key: str) -> str:
    value = record[key]
    if value is None or isinstance(value, bool):
        return {None: "", True: "Yes", False: "No"}[value]
    if isinstance(value, str):
        return value
    return plain(value, 4) if key in NAMING_VALUES else number_text(view.numbers, key, value)
