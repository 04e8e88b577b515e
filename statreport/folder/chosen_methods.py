"""The methods that statreport chose for a study: recording them, and holding a later run to them.

A resolved study states each as an ordinary option, and lists under [resolved] the keys that the author left open. A key
is a path, such as "covariance", "reference.race", "models.2.family" or "outcomes.1.reference.race".
"""

import copy
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any

from statreport.errors import StatReportError
from statreport.result import Result
from statreport.results.capabilities import Capability
from statreport.results.description import FittedModel
from statreport.results.model_records import ModelResults
from statreport.results.study_records import Results
from statreport.study.options import Study
from statreport.study.variations import OF_THE_MAIN_OUTCOME, UNDONE, VARIABLE

Options = dict[str, Any]

ENTRIES = ("models", "outcomes", "sensitivity")
OF_EVERY_ANALYSIS = ("family", "covariance", "interval")
"""Each entry states its own, since those of the main model may suit another family or other rows."""
OF_EVERY_STUDY = ("confidence", "bootstrap_method", "bootstrap_fraction", "folds", "seed")
OF_SHRINKAGE = ("alpha", "standardize", "penalize_intercept")
LEFT_OPEN = (None, UNDONE, "auto")
IMPLIED = {"cluster": "covariance"}
"""No option says "without clusters"; an explicit covariance does."""


def chosen_for(results: Results) -> Options:
    """By key, what the study left open and the results settle."""
    written = results.study
    study = Study.model_validate(written)
    main = _methods_of(results.models[0]) if results.models else {}
    shared = main | {name: getattr(study, name) for name in _fixed_defaults(results)}
    shared["century"] = results.data.reading.century
    chosen = {name: value for name, value in shared.items() if value is not None and name not in written}
    chosen |= _references(results, study)
    for prefix, entry, analysis in _entries(results, study):
        dropped = OF_THE_MAIN_OUTCOME if prefix.startswith("outcomes") else ()
        for name, value in _methods_of(analysis).items():
            differs = value != (None if name in dropped else main.get(name)) or name in entry
            if entry.get(name) in LEFT_OPEN and (differs or (value and name in OF_EVERY_ANALYSIS)):
                chosen[f"{prefix}.{name}"] = UNDONE if value is None else value
    return chosen


def _methods_of(analysis: FittedModel) -> Options:
    """The methods that an analysis used, as options, each None where it does not apply."""
    events = {outcome.event for outcome in analysis.outcomes if outcome.classes}
    of_classes = Capability.CLASS_PROBABILITIES in analysis.measure.offers
    names_event = len(events) == 1 and not analysis.outcomes[0].trials and not of_classes
    methods: Options = {
        "family": analysis.family,
        "event": events.pop() if names_event else None,
        "baseline": analysis.baseline,
        "covariance": analysis.covariance,
        "cluster": analysis.cluster_option,
        "interval": None if analysis.interval == "t" else analysis.interval,
    }
    if isinstance(analysis, ModelResults):
        methods["competing"] = analysis.time_to_event.competing if analysis.time_to_event else None
        methods["bootstrap"] = analysis.bootstrap.replicates if analysis.bootstrap else 0
    return methods


def _fixed_defaults(results: Results) -> Iterator[str]:
    """The options whose defaults depend on no data, and that bear on these results."""
    yield from OF_EVERY_STUDY if results.models else ["confidence"]
    penalties = {model.penalty for model in results.fitted}
    penalties |= {analysis.model.penalty for analysis in results.sensitivity_analyses}
    if penalties - {None, "firth"}:
        yield from OF_SHRINKAGE
    if "elastic-net" in penalties:
        yield "l1_ratio"


def _references(results: Results, study: Study) -> Options:
    """The reference levels that were chosen: the first for the study, and any other in the entry that has it.

    The study's option reaches every analysis, so it cannot name a column that one of them takes as a number.
    """
    by_column: dict[str, list[str | None]] = defaultdict(list)
    for model in results.fitted:
        for name, level in _references_of(model).items():
            by_column[name].append(level)
    named = {name.casefold() for name in study.reference}
    first = {
        name: levels[0] for name, levels in by_column.items() if None not in levels and name.casefold() not in named
    }
    chosen = {f"reference.{name}": level for name, level in first.items()}
    for prefix, entry, analysis in _entries(results, study):
        written = entry.get("reference", {})
        if not isinstance(analysis, ModelResults) or written == UNDONE:
            continue
        for name, level in _references_of(analysis).items():
            if level != first.get(name, level) and name.casefold() not in map(str.casefold, written):
                chosen[f"{prefix}.reference.{name}"] = level
    return chosen


def _references_of(model: ModelResults) -> dict[str, str | None]:
    """None for a number."""
    encoding = model.stored.encoding
    references = {name: None for name, kind in encoding["kinds"].items() if kind != "category"}
    return references | {factor["name"]: factor["reference"] for factor in encoding["factors"]}


def _entries(results: Results, study: Study) -> Iterator[tuple[str, Options, FittedModel]]:
    """Each column, outcome and sensitivity analysis: the start of its keys, its written options, and its results."""
    entries = results.study.get("models", [])
    # The main model comes first in that order, unless an entry names it.
    places = ([0] * len(entries) + study.written_order())[len(study.written_order()) :]
    for number, (entry, place) in enumerate(zip(entries, places, strict=True), 1):
        yield f"models.{number}", entry, results.models[place]
    for number, (entry, outcome) in enumerate(zip(study.outcomes, results.outcome_models, strict=True), 1):
        yield f"outcomes.{number}", entry, outcome
    for number, (entry, analysis) in enumerate(zip(study.sensitivity, results.sensitivity_analyses, strict=True), 1):
        yield f"sensitivity.{number}", entry, analysis.model


def _option_of(key: str) -> str:
    parts = key.split(".")
    return parts[2] if parts[0] in ENTRIES else parts[0]


def _place_of(key: str, options: Options) -> tuple[Options, str]:
    """The table that holds a key's value, and its name there."""
    first, _, rest = key.partition(".")
    if first in ENTRIES:
        number, _, rest = rest.partition(".")
        return _place_of(rest, options[first][int(number) - 1])
    return (options.setdefault(first, {}), rest) if rest else (options, first)


def _with_methods(options: Options, methods: Mapping[str, Any]) -> Options:
    options = copy.deepcopy(options)
    for key, value in methods.items():
        table, name = _place_of(key, options)
        table[name] = value
    return options


def stated(results: Results) -> tuple[Options, Options]:
    """The options of the resolved study, and what its [resolved] needs to tell them from the author's."""
    chosen = chosen_for(results)
    written = copy.deepcopy(results.study)
    places = {key: _place_of(key, written) for key in chosen}
    replaced = {key: table[name] for key, (table, name) in places.items() if name in table}
    return _with_methods(results.study, chosen), {"chosen": list(chosen)} | ({"asked": replaced} if replaced else {})


def unstated(options: Options, resolved: Mapping[str, Any], overrides: Collection[str] = ()) -> tuple[Options, Options]:
    """The reverse of `stated`: the author's options, and the chosen methods that hold despite `overrides`."""
    written = copy.deepcopy(options)
    chosen = {}
    for key in resolved["chosen"]:
        table, name = _place_of(key, written)
        chosen[key] = table.pop(name)
    for entry in (entry for key in ENTRIES for entry in written.get(key, ()) if entry.get("reference") == {}):
        del entry["reference"]
    another_analysis = any(name in (*VARIABLE, *ENTRIES) and name != "seed" for name in overrides)
    chosen = {key: value for key, value in chosen.items() if not another_analysis and _option_of(key) not in overrides}
    return _with_methods(written, resolved.get("asked", {})), chosen


def analyse_as_recorded(study: Study, chosen: Options, analyse: Callable[[Study], Result]) -> tuple[Result, set[str]]:
    """The result under the `chosen` methods, and the options that had to be set because a default has moved.

    The others stay open, so that the report still says which methods were chosen for the author, and why.
    """
    held: set[str] = set()
    recorded = set(map(_option_of, chosen))
    while True:
        try:
            result = analyse(_holding(study, chosen, held) if held else study)
        except StatReportError:
            if held >= recorded:
                raise
            held |= recorded  # they may answer a question that the earlier release did not ask
            continue
        today = chosen_for(result._results) if chosen else {}
        moved = {_option_of(key) for key in chosen | today if chosen.get(key) != today.get(key)}
        moved |= {IMPLIED[name] for name in moved if name in IMPLIED}
        if not (moved := (moved & recorded) - held):
            return result, held
        held |= moved


def _holding(study: Study, chosen: Options, held: Collection[str]) -> Study:
    """The study with the `held` options set. An entry may then change nothing, which `make_study` would refuse."""
    methods = {key: value for key, value in chosen.items() if _option_of(key) in held}
    running = {"workers": study.workers, "scheduler": study.scheduler}
    return Study.model_validate(_with_methods(study.choices(), methods) | running)
