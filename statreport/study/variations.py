"""The options of a column, an outcome or a sensitivity analysis: those of the main model, with an entry's changes."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from statreport.errors import nearest, shortened

Options = dict[str, Any]

VARIABLE = (
    *("formula", "family", "exposure", "event", "baseline", "reference", "categorical", "levels", "derive", "per"),
    *("as_is", "zero_part", "correlation", "visit", "propensity", "estimand", "matching"),
    *("select", "exclude", "weights", "weight_type", "cluster", "strata", "impute", "auxiliary", "imputed"),
    *("penalty", "alpha", "l1_ratio", "standardize", "penalize_intercept", "folds", "seed"),
    *("solver", "step", "max_iterations", "interval", "covariance"),
    *("missing_values", "encoding", "separator", "decimal", "century", "sheet"),
)
"""The options that can change the exposure's estimate or its interval."""
OWN_QUESTIONS = ("tests", "joint_test", "contrasts", "pairwise", "at")
OF_A_COLUMN = (
    *(name for name in VARIABLE if name not in ("encoding", "separator", "decimal", "century", "sheet")),
    *("name", "mediator", "competing", "times", "periods"),
    *("bootstrap", "bootstrap_method", "bootstrap_fraction", *OWN_QUESTIONS),
)
"""What an entry of `models` may set. The rest is of the file or of the report, which all analyses share."""
OF_AN_OUTCOME = (*OF_A_COLUMN, "subgroups", "role")
ROLES = ("primary", "secondary", "harm")
RECODING = ("derive", "levels", "categorical", "missing_values")
CHOOSING_ROWS = (
    *("select", "exclude", "weights", "weight_type", "strata", "impute", "auxiliary", "imputed"),
    *(*RECODING, "as_is"),
)
"""Models that differ in one of these, or in their outcome, cannot share a sample."""
OF_THE_MAIN_OUTCOME = (
    *("family", "zero_part", "event", "baseline", "competing", "interval", "table1", "outcomes", "tables", "figures"),
    *("subgroups", "sensitivity", "validation", "thresholds", "tests", "contrasts", "pairwise"),
)
"""What a further outcome does not inherit."""
SHARED = ("codebook", "long", "competing", "confidence", "design", "joint_test", "unit", "workers", "scheduler")
MERGED = ("exclude", "levels", "derive", "missing_values", "reference", "per", "tests", "at")
"""Tables to which an entry adds."""
UNDONE = "none"
"""TOML has no null, so this word stands for an option's default."""
DEPENDENT = {
    "weights": ("weight_type",),
    "cluster": ("correlation", "visit"),
    "propensity": ("estimand", "matching"),
    "impute": ("auxiliary",),
    "penalty": ("alpha", "l1_ratio", "standardize", "penalize_intercept"),
}
"""What goes when an entry turns an option off."""
FOR_ALL = "At the top level, above every [table], it would apply to the main analysis too"
REASONS = {
    "data": "a study has one data file. Put all rows in it, and choose among them with exclude",
    "confidence": f"all the intervals of its table have one level. Leave it out here. {FOR_ALL}",
    **dict.fromkeys(
        ("bootstrap", "bootstrap_method", "bootstrap_fraction"),
        f"it has the model's own interval, and is not resampled. Leave it out here. {FOR_ALL}",
    ),
}


def for_refitting(main: Mapping[str, Any]) -> Options:
    """What shapes a fit. References and increments are taken from the main model's design instead."""
    return {key: main[key] for key in main if key in (*VARIABLE, *SHARED) and key not in ("reference", "per")}


def given(entry: Mapping[str, Any]) -> Options:
    """The options to which an entry gives a value."""
    undone = {key for key, value in entry.items() if value is None or (isinstance(value, str) and value == UNDONE)}
    return {key: value for key, value in entry.items() if key in ("name", "competing") or key not in undone}


def tidied(entry: Mapping[str, Any], values: Mapping[str, Any]) -> Options:
    """An entry as it is stored, with the validated `values` of what it gives."""
    stored = {key: UNDONE if values.get(key) is None else values[key] for key in entry}
    return {key: value for key, value in stored.items() if key != "name" or values.get(key)}


def varied(main: Mapping[str, Any], entry: Mapping[str, Any]) -> Options:
    """Of a sensitivity analysis."""
    return _changed(for_refitting(main), entry)


def of_a_column(main: Mapping[str, Any], entry: Mapping[str, Any]) -> Options:
    """An entry may give a penalty to a study that has only stated its `l1_ratio`, so that stays."""
    kept = {key: main[key] for key in ("l1_ratio",) if key in main and key not in entry}
    return _changed({key: value for key, value in main.items() if key != "name"}, entry) | kept


def of_an_outcome(main: Mapping[str, Any], entry: Mapping[str, Any]) -> Options:
    """The study's `times` and `periods` are for those that are times to an event."""
    dropped = OF_THE_MAIN_OUTCOME if "Surv" in str(entry.get("formula")) else (*OF_THE_MAIN_OUTCOME, "times", "periods")
    inherited = {key: value for key, value in main.items() if key not in dropped}
    return _changed(inherited, {key: value for key, value in entry.items() if key != "role"})


def _changed(main: Mapping[str, Any], entry: Mapping[str, Any]) -> Options:
    """The main model's options with an entry's changes. Both hold only what was written or is no default."""
    written = given(entry)
    options = {key: value for key, value in main.items() if key in written or key not in entry}
    for key in _no_longer_applying(entry):
        options.pop(key, None)
    for key, value in written.items():
        adds = key in MERGED and isinstance(value, dict) and isinstance(options.get(key), dict)
        options[key] = options[key] | value if adds else value
    return options


def _no_longer_applying(entry: Mapping[str, Any]) -> Iterator[str]:
    """The main model's options that would conflict with the entry's."""
    written = given(entry)
    for key, dependents in DEPENDENT.items():
        if key in entry and written.get(key, 0) in (0, "firth"):
            yield from dependents
    if "penalty" in written:
        yield "l1_ratio"
    if written.get("impute") or written.get("imputed"):
        yield "interval"
    if written.get("matching"):
        yield "estimand"
    if written.get("estimand"):
        yield "matching"
    if written.get("strata"):
        yield "covariance"


def misplaced(main: Mapping[str, Any], entry: Mapping[str, Any], known: Collection[str]) -> Iterator[str]:
    """What is wrong with an entry's keys. `known` are all the options of a study."""
    if not isinstance(entry.get("name"), str) or not entry["name"].strip():
        yield 'name is missing. Give one that the table can show, such as name = "Complete cases".'
    for key in entry:
        if key not in known:
            yield f'"{shortened(key)}" is not an option. {nearest(key, VARIABLE)}'
        elif key in REASONS:
            yield f"{key} is not offered in a sensitivity analysis: {REASONS[key]}."
        elif key not in ("name", *VARIABLE):
            yield f"{key} cannot change the exposure's estimate. Leave it out here. {FOR_ALL}."
    for key in ("formula", "exposure"):
        if key in entry and key not in given(entry):
            yield f'{key} cannot be "{UNDONE}". Leave it out, to keep that of the study.'
    if main.get("imputed") and "imputed" in entry and "imputed" not in given(entry):
        yield "without imputed, every stacked set would count as further rows. For the complete rows, set impute = 0."


def misplaced_in_analysis(entry: Mapping[str, Any], allowed: Collection[str], known: Collection[str]) -> Iterator[str]:
    """What is wrong with the keys of a column or an outcome."""
    for key in entry:
        if key in known and key not in allowed:
            yield f'"{key}" cannot differ between the analyses of a study. Leave it out here. {FOR_ALL}.'
        elif key not in allowed:
            yield f'"{shortened(key)}" is not an option. {nearest(key, allowed)}'
    if "role" in allowed:
        if not isinstance(entry.get("name"), str) or not entry["name"].strip():
            yield 'name is missing. Give one that the table can show, such as name = "Death within a year".'
        if "formula" not in given(entry):
            yield 'formula is missing. Give one, such as "died ~ arm".'
        if (role := entry.get("role", ROLES[1])) not in ROLES:
            yield f"role cannot be {shortened(repr(role))}. It is primary, secondary or harm."


def without_effect(main: Mapping[str, Any], entry: Mapping[str, Any], tuned: bool) -> Iterator[str]:
    """Changes that would leave the main analysis as it is. `tuned` says whether the entry cross-validates."""
    options = varied(main, entry)
    for reason in given(entry).get("exclude", {}).keys() & main.get("exclude", {}).keys():
        yield f'exclude adds to the study\'s rules, and one of them is called "{reason}" already. Give another reason.'
    if "folds" in entry and not tuned:
        yield "folds matters only where cross-validation chooses alpha. Leave it out."
    if "seed" in entry and not (tuned or options.get("impute")):
        yield "seed matters only with impute, or where cross-validation chooses alpha. Leave it out."
