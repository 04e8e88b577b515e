"""The names in the author's tables and figures, checked before the long work."""

from collections.abc import Iterator, Mapping

from statreport.data.formula.terms import parse_formula
from statreport.errors import StatReportError, nearest, shortened
from statreport.findings.about_exhibits import UnmadeExhibit
from statreport.findings.naming import Labels
from statreport.report import tidy
from statreport.report.exhibits.automatic_names import (
    FIGURES,
    FIGURES_AS_TABLES,
    NEEDED_OPTIONS,
    TABLES,
    first_of_series,
)
from statreport.report.exhibits.building import build_exhibits
from statreport.report.exhibits.chosen_rows import FACTS, asked_in, kind_of_row
from statreport.report.exhibits.row_tables import has_errors
from statreport.report.styles import STYLES
from statreport.report.words.term_lookup import INTERCEPT, ModelTerms, means
from statreport.results.study_records import Results, WordedFinding
from statreport.study.conflicts import model_names
from statreport.study.exhibit_options import ExhibitOptions
from statreport.study.options import Study

TermsByAnalysis = Mapping[str, ModelTerms | None]
"""None where they are not known yet."""


def check_as_written(study: Study) -> None:
    """Planning imputes, which is slow, so then the formulas are read first. Otherwise the plan's errors come first."""
    if not study.tables and not study.figures:
        return
    studies = _studies(study)
    imputing = any(analysis.impute for analysis in studies.values())
    _check(study, {name: _written_terms(analysis) if imputing else None for name, analysis in studies.items()})


def check_as_planned(study: Study, terms: TermsByAnalysis) -> None:
    if study.tables or study.figures:
        _check(study, terms)


def unmade_exhibits(results: Results, study: Study) -> list[WordedFinding]:
    """What only the results can show to be lacking is a warning, so that no finished analysis is lost to it."""
    return [
        UnmadeExhibit(kind=exhibit.noun, name=exhibit.options.name, reason=exhibit.failure).worded(Labels())
        for exhibit in build_exhibits(results, STYLES[study.style], study)
        if exhibit.failure
    ]


def _studies(study: Study) -> dict[str, Study]:
    studies = dict(zip(model_names(study), study.each_model(), strict=True))
    studies |= {outcome.name or "": outcome for outcome in study.each_outcome()}
    return {entry["name"]: study.varied(entry) for entry in study.sensitivity} | studies


def _written_terms(study: Study) -> ModelTerms | None:
    formula = parse_formula(study.formula or "")
    strata = [[stratum.name] for stratum in formula.strata]
    return None if formula.has_dot else ModelTerms(formula.terms, [*formula.absorbed, *strata])


def _check(study: Study, terms: TermsByAnalysis) -> None:
    mistakes = []
    for noun, exhibits in (("table", study.tables), ("figure", study.figures)):
        for exhibit in exhibits:
            faults = list(_of_rows(exhibit, noun, study, terms)) if exhibit.rows else []
            faults += _of_show(exhibit, noun, study) if exhibit.show else ()
            mistakes += [f'{noun} "{shortened(exhibit.name)}": {fault}' for fault in faults]
    if len(mistakes) > 1:
        raise StatReportError("\n- ".join([f"{len(mistakes)} mistakes in the tables and figures:", *mistakes]))
    if mistakes:
        raise StatReportError(mistakes[0])


def _of_show(exhibit: ExhibitOptions, noun: str, study: Study) -> Iterator[str]:
    name = exhibit.show or ""
    choices = dict.fromkeys((*TABLES, *FIGURES_AS_TABLES, *tidy.NAMES) if noun == "table" else FIGURES)
    main = model_names(study)[0]
    [of] = exhibit.of or [main]
    if first_of_series(name) not in choices:
        other = "figure" if noun == "table" else "table"
        elsewhere = f"It is a {other}. " * (name in (*TABLES, *FIGURES, *tidy.NAMES))
        yield f'there is no automatic {noun} "{shortened(name)}". {elsewhere}{nearest(name, choices)}'
    elif any(entry["name"] == of for entry in study.sensitivity):
        yield "a sensitivity analysis has no tables or figures of its own. Use rows, or make it one of the models."
    elif (option := NEEDED_OPTIONS.get(name)) and not getattr(study if of == main else _studies(study)[of], option):
        yield f'the analysis "{of}" has no {noun} "{name}", which needs the option {option}.'


def _of_rows(exhibit: ExhibitOptions, noun: str, study: Study, terms: TermsByAnalysis) -> Iterator[str]:
    studies = _studies(study)
    names = exhibit.of or model_names(study)
    models = [model for name in names if (model := terms[name])]
    if len(models) < len(names):
        return
    asked = asked_in(studies[name] for name in names)
    constant = [INTERCEPT] * (noun == "table" and has_errors(exhibit, STYLES[study.style]))
    for row in exhibit.row_options:
        name = row.row
        if name and kind_of_row(name, asked) == "term" and name not in constant:
            if any(means(name, factors) for model in models for factors in model.terms):
                pass
            elif any(model.holds(name) for model in models):
                yield f'"{name}" has no estimates, being absorbed or strata. Write {{ label = "...", has = "{name}" }}.'
            else:
                known = [term for model in models for term in model.names(absorbed=False)]
                choices = dict.fromkeys([*asked, *FACTS[:3], *known, *constant, *FACTS[3:]])
                yield f'none of its analyses has a row "{shortened(name)}". {nearest(name, choices)}'
        # A row of "No" is true of these analyses, so any of the study's may vouch for the name.
        every = [model for model in terms.values() if model]
        for held in row.has if len(every) == len(terms) else ():
            if not any(model.holds(held) for model in every):
                choices = dict.fromkeys(term for model in every for term in model.names(absorbed=True))
                yield f'no analysis has a term or an absorbed effect "{shortened(held)}". {nearest(held, choices)}'
