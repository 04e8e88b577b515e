"""Making a `Study` from what a user wrote, with every mistake explained."""

from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import ValidationError

from statreport.errors import StatReportError, nearest, shortened
from statreport.study import variations
from statreport.study.conflicts import conflicts_in
from statreport.study.exhibit_options import ExhibitOptions, RowOptions
from statreport.study.options import Study
from statreport.study.question_options import ContrastOptions
from statreport.study.spellings import OptionTable
from statreport.study.validation_options import ValidationOptions

LISTS_OF_TABLES: dict[str, type[OptionTable]] = {
    "contrasts": ContrastOptions,
    "tables": ExhibitOptions,
    "figures": ExhibitOptions,
    "rows": RowOptions,
}
ENTRIES = [("models", "model", variations.OF_A_COLUMN), ("outcomes", "outcome", variations.OF_AN_OUTCOME)]


def make_study(options: Mapping[str, Any], where: str = "", others: Sequence[str] = ()) -> Study:
    """Validate options, and list every mistake at once, with any `others` that the caller found."""
    try:
        study, mistakes = _with_checked_entries(Study.model_validate(dict(options)))
        # A faulty entry is left out, so an exhibit of it would seem to name nothing.
        mistakes += [text for text in conflicts_in(study) if not (mistakes and "there is no analysis" in text)]
    except ValidationError as failure:
        mistakes = [_explain(error, options) for error in failure.errors()]
        wrong = {error["loc"][0] for error in failure.errors()}
        study = Study.model_validate({key: value for key, value in options.items() if key not in wrong})
        study, faults = _with_checked_entries(study)
        mistakes += faults + [text for text in conflicts_in(study) if not any(str(key) in text for key in wrong)]
    if study.sensitivity and study.each_model():
        study, faults = _with_checked_sensitivity(study, deep=not mistakes)
        mistakes += faults
    mistakes = list(dict.fromkeys(filter(None, [*others, *mistakes])))
    if len(mistakes) == 1:
        raise StatReportError(f"{where}: {mistakes[0]}" if where else mistakes[0])
    if mistakes:
        raise StatReportError("\n- ".join([f"{len(mistakes)} mistakes in {where or 'the options'}:", *mistakes]))
    return _with_people_named(study)


def _with_people_named(study: Study) -> Study:
    """Rows that are visits belong to people, who are counted as such even if the study has no word for them."""
    one_each = not (study.strata or study.weight_type == "frequency" or "cbind(" in (study.formula or ""))
    return (
        study.changed(unit="participants") if study.visit and study.cluster and one_each and not study.unit else study
    )


def accepts(study: Study, **changes: Any) -> bool:
    """Whether the study, with all its models and further analyses, would be valid with these options too."""
    try:
        make_study(study.choices() | changes)
    except StatReportError:
        return False
    return True


def _tidied(entry: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """The entry as it is stored, and what is wrong with its values."""
    written = variations.given(entry)
    options = {key: value for key, value in written.items() if key != "role"}
    try:
        values = Study.model_validate(options).model_dump(exclude_unset=True)
    except ValidationError as failure:
        return entry, [_explain(error, entry) for error in failure.errors()]
    return variations.tidied(entry, written | values), []


def _with_checked_entries(study: Study) -> tuple[Study, list[str]]:
    """The study with those of its columns and outcomes that are well formed, and what is wrong with the others."""
    mistakes = []
    for key, noun, allowed in ENTRIES:
        entries = []
        for place, entry in enumerate(getattr(study, key), 1):
            faults = list(variations.misplaced_in_analysis(entry, allowed, Study.model_fields))
            entry, wrong_values = _tidied({name: value for name, value in entry.items() if name in allowed})
            mistakes += [f"{noun} {place}: {fault}" for fault in faults + wrong_values]
            entries += [] if faults or wrong_values else [entry]
        study = study.changed(**{key: entries})
    return study, mistakes


def _with_checked_sensitivity(study: Study, deep: bool) -> tuple[Study, list[str]]:
    """Unless `deep`, entries are not tried with the study's own options, whose mistakes they would repeat."""
    main = study.main_choices()
    mistakes = []
    if deep and not study.exposure:
        mistakes.append("sensitivity needs exposure, the predictor whose estimate it compares. Name it.")
    entries: list[dict[str, Any]] = []
    for place, entry in enumerate(study.sensitivity, 1):
        name = entry.get("name")
        faults = list(variations.misplaced(main, entry, Study.model_fields))
        if name and any(name == other.get("name") for other in entries):
            faults.append("another has the same name. Give each its own.")
        if not faults:
            entry, faults = _tidied(entry)
        if deep and not faults:
            varied = study.varied(entry)
            faults = [*conflicts_in(varied), *variations.without_effect(main, entry, varied.tuned)]
            if not study.changes_of(entry):
                faults.append("it changes nothing. Give it an option that differs from the study's.")
        which = f'"{shortened(name)}"' if name and isinstance(name, str) else place
        mistakes += [f"sensitivity {which}: {fault}" for fault in faults]
        entries.append(entry)
    return study.changed(sensitivity=entries), mistakes


def _explain(error: Any, options: Mapping[str, Any]) -> str:
    """One of pydantic's errors, in terms of the option as the user wrote it."""
    path = error["loc"]
    owner: type[OptionTable] = Study
    prefix = ""
    while (inner := LISTS_OF_TABLES.get(path[0])) and len(path) > 2 and isinstance(options[path[0]][path[1]], dict):
        prefix += f"{path[0].removesuffix('s')} {path[1] + 1}: "
        owner, options = inner, options[path[0]][path[1]]
        # Among the rows, which may be names or tables, pydantic also says which of the two it tried.
        path = path[3:] if inner is RowOptions else path[2:]
        if not path:
            return ""
    if path[0] == "validation" and len(path) > 1 and isinstance(options["validation"], Mapping):
        prefix, owner, options, path = "validation: ", ValidationOptions, options["validation"], path[1:]
    key = str(path[0])
    if key not in owner.model_fields:
        hint = f' If "{key}" is meant for the whole study, move it above every [table].' * (key in Study.model_fields)
        return f'{prefix}"{shortened(key)}" is not an option. {nearest(key, owner.model_fields)}{hint}'
    description = owner.model_fields[key].description
    if key not in options:
        return f"{prefix}{key} is missing. It is {description}."
    value = options[key]
    astray = [name for name in value if name in Study.model_fields] if isinstance(value, dict) else []
    hint = ""
    if astray and key != "table1":
        hint = f' If "{astray[0]}" is meant as an option, move it above every [table].'
    return f"{prefix}{key} cannot be {shortened(repr(value))}. It is {description}.{hint}"
