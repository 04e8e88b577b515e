"""The author's text, read before the data: its evident mistakes, and the observed numbers that it asks for."""

import re
from collections.abc import Mapping
from typing import Any

from statreport.errors import StatReportError, nearest, shortened
from statreport.report.authored import filled_blocks
from statreport.report.exhibits.automatic_names import FIGURES, TABLES, first_of_series
from statreport.report.observed_numbers import record_name, settings_of
from statreport.report.placeholders import parsed
from statreport.results.study_records import Results
from statreport.study.exhibit_options import ExhibitOptions
from statreport.study.options import Study

OF_A_COLUMN = ("mean", "median", "share")
OF_A_PREDICTOR = ("effect", "crude", "p", "risk", "risk_difference", "risk_ratio", "margin", "trend")


def checked(study: Study, text: str | None) -> list[ExhibitOptions]:
    """The descriptions that its placeholders quote. They are worked out like the author's tables, but not shown."""
    wanted: dict[str, ExhibitOptions] = {}

    def check(source: str) -> str:
        name, arguments = parsed(source)
        if name in OF_A_COLUMN:
            column, where = str(arguments["column"]), arguments.get("where")
            if not column.strip():
                raise StatReportError("It needs the name of a column.")
            key, by = record_name(column, where), list(settings_of(where))
            wanted[key] = ExhibitOptions(name=key, describe=[column], by=by, summary=["mean", "sd", "median"])
        elif name in OF_A_PREDICTOR:
            _check_term(study, str(arguments["term"]))
        elif name in ("table", "figure"):
            _check_exhibit(study, name, str(arguments["name"]))
        elif (
            name == "number"
            and (step := str(arguments["path"]).strip("/ ").partition("/")[0]) not in Results.model_fields
        ):
            raise StatReportError(f'There is no "{shortened(step)}". {nearest(step, Results.model_fields)}')
        return ""

    if text and "{{" in text:
        filled_blocks(text, check)
    return [] if study.partitioned else list(wanted.values())


def without_quoted(options: Mapping[str, Any], own: int) -> dict[str, Any]:
    """The stored options, with only the author's `own` number of tables."""
    return {key: value[:own] if key == "tables" else value for key, value in options.items() if own or key != "tables"}


def _check_term(study: Study, term: str) -> None:
    """Only a word that no formula has is surely wrong."""
    formulas = " ".join(model.formula or "" for model in study.each_model())
    if not formulas or re.search(r"(?<![\w.])\.(?![\w.])", formulas):
        return
    written = set(re.findall(r"\w+", f"{formulas} {study.exposure or ''}".casefold()))
    if not written.issuperset(re.findall(r"[^\W\d]\w*", term.casefold())):
        names = re.findall(r"`([^`]+)`|([^\W\d][\w.]*)(?![\w.(])", formulas.partition("~")[2])
        raise StatReportError(f'There is no predictor "{shortened(term)}". {nearest(term, map("".join, names))}')


def _check_exhibit(study: Study, noun: str, name: str) -> None:
    own, automatic = (study.tables, TABLES) if noun == "table" else (study.figures, FIGURES)
    choices = [*(exhibit.name for exhibit in own), *automatic]
    stem = first_of_series(name.casefold().removesuffix(f"-{noun}"))
    if {name.casefold(), stem}.isdisjoint(
        form for one in choices for form in (one.casefold(), first_of_series(one.casefold()))
    ):
        raise StatReportError(f'There is no {noun} "{shortened(name)}". {nearest(name, choices)}')
