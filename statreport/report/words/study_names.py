"""Gathers from a study's results what its names depend on."""

import re
from collections.abc import Iterable

from statreport.report.digits import may_be_years
from statreport.report.words.display_names import Names
from statreport.report.words.variable_words import COLUMN, Centring
from statreport.results.model_records import ModelResults
from statreport.results.study_records import Results
from statreport.study.formula_syntax import parse_expression
from statreport.study.spellings import level_text
from statreport.text import (
    arm_labels,
    english,
)

SMALL_POWER = re.compile(r"I\(([\w.]+|`[^`]+`) ?(?:\*\*|\^) ?[23]\)")
RESCALED = re.compile(r"I\(([\w.]+|`[^`]+`) ?/ ?(\d+)\)")
CALL = re.compile(r"(\w+)\(([\w.]+|`[^`]+`)\)")
CALLS = {
    "sqrt": "the square root of {}",
    "log1p": "the logarithm of one plus {}",
    "exp": "the exponential of {}",
    "abs": "the absolute value of {}",
}
MOST_CONSULTED = 30
"""Levels whose spelling decides how all of a variable's are told."""
SUPERSCRIPTS = str.maketrans("0123456789-.", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻·")
CENTRED = re.compile(r"(?:center|centre|scale|standardize)\(([^()]+)\)")


def names_of(results: Results, model: ModelResults, *, trial: bool) -> Names:
    values = {outcome.outcome: set(outcome.classes) for outcome in model.outcomes}
    outcomes = frozenset(values)
    for effect in model.effects:
        if effect.kind == "level":
            values.setdefault(effect.term, set()).add(level_text(effect.value))
    amounts = set()
    for variable in results.table1.variables:
        values.setdefault(variable.name, {row.level for row in variable.levels})
        span = [value for cell in variable.cells[:1] for value in cell if isinstance(value, int | float)]
        if len(span) == 2:  # the mean and SD
            span = [span[0] - 2 * span[1], span[0] + 2 * span[1]]
        if not may_be_years(*span):
            amounts.add(variable.name)
    if by := results.table1.by:
        values.setdefault(by, set(results.table1.groups))
    indicators = frozenset(name for name, levels in values.items() if levels == {"0", "1"})
    relative = {row.term: row.relative_to for row in model.predictors if row.relative_to}
    arms = model.exposure if trial else None
    computed, rescaled = _computed_terms(results.labels, model)
    labels = {
        term: english.opening(words.removeprefix("the ")) if COLUMN.match(term.removeprefix("I(")) else words
        for term, words in computed.items()
    }
    logarithms = {row.term: Names({}).logarithm(row.term) for row in model.predictors if row.kind == "step"}
    named = results.labels.keys() | results.phrases.keys()
    levels = {factor["name"]: factor["levels"] for factor in model.stored.encoding["factors"] if factor["levels"]}
    conditions = [row.term for row in model.predictors if row.repeated and results.study.get("style") == "apa"]
    for crossover in filter(None, (model.crossover, results.models[0].crossover)):
        conditions += crossover.factors
    return Names(
        labels | results.labels,
        computed | results.phrases,
        arms,
        frozenset(amounts),
        indicators,
        outcomes,
        relative,
        rescaled,
        {term: logged for term, logged in logarithms.items() if logged and term not in named},
        {
            name: sorted(map(str, map(level_text, found)))[:MOST_CONSULTED]
            for name, found in (values | levels).items()
            if found
        },
        results.study.get("unit") or "those",
        frozenset(conditions),
        _condition_noun(results, arms or "", levels.get(arms or "", [])),
        centred={
            term: centring
            for fitted in (*results.fitted, model)
            for term, centring in _centred_terms(fitted)
            if term not in named
        },
        prose=_prose(results),
        versus="vs." if results.study.get("style") in ("apa", "economics") else "v",
    )


def _condition_noun(results: Results, term: str, levels: Iterable[str]) -> str:
    """Only a crossover of patients or of treatments has arms."""
    unit = results.study.get("unit") or ""
    if results.study.get("style") == "apa":
        return "condition"
    if english.are_organs(results.study.get("row_unit") or unit):
        return "group"
    named = [results.labels.get(term, term), *(results.labels.get(f"{term}={level}", level) for level in levels)]
    return "arm" if not term or unit.endswith("patients") or arm_labels.is_clinical(" ".join(named)) else "condition"


def _prose(results: Results) -> str:
    """A title counts only if it is in sentence case."""
    title, *others = (results.study.get(option) or "" for option in ("title", "population", "source"))
    words = re.findall(r"\b[^\W\d_]{4,}", title)
    return "\n".join([title * (2 * sum(map(str.islower, words)) >= len(words)), *others])


def _centred_terms(model: ModelResults) -> Iterable[tuple[str, Centring]]:
    encoding = model.stored.encoding
    for factor in (factor for factor in encoding["factors"] if CENTRED.fullmatch(factor["name"])):
        node = parse_expression(factor["source"], "formula")
        if node.calls("center", "scale") and node.parts[0].kind == "name" and str(node) in encoding["state"]:
            mean, sd = encoding["state"][str(node)]
            yield factor["name"], Centring(node.parts[0].value, mean, (sd or 1) if node.calls("scale") else None)


def _computed_terms(labels: dict[str, str], model: ModelResults) -> tuple[dict[str, str], dict[str, tuple[str, int]]]:
    """The words for each term that is arithmetic on labelled columns; and the terms that only rescale."""
    named = Names(labels)
    made, rescaled = {}, {}
    terms: dict[str, list[str]] = {factor["name"]: factor["levels"] for factor in model.stored.encoding["factors"]}
    terms |= {row.outcome: row.classes for row in model.outcomes if not row.logarithm}
    for term, levels in terms.items():
        call = CALL.fullmatch(term)
        if call and call[1] in CALLS and term not in labels and call[2].strip("`") in labels:
            made[term] = CALLS[call[1]].format(named.words(call[2].strip("`")))
        if call and term not in labels and any(row.outcome == term for row in model.outcomes):
            form = {"center": "deviation in {}", "scale": "{} z score"}.get(call[1])
            made |= {term: form.format(named.words(call[2].strip("`")))} if form else {}
        if term in labels or levels or not term.startswith("I(") or SMALL_POWER.fullmatch(term):
            continue
        if not any((quoted or bare) in labels for quoted, bare in COLUMN.findall(term)):
            continue
        if divided := RESCALED.fullmatch(term):
            rescaled[term] = divided[1].strip("`"), int(divided[2])
            continue
        arithmetic = re.sub(r" ?\* ?", " × ", re.sub(r" ?\*\* ?", "^", term[2:-1])).replace("^-", "^−")
        arithmetic = CENTRED.sub(
            lambda call: f"({call[1]} − mean)" if call[0][0] == "c" else f"z({call[1]})", arithmetic
        )
        words = COLUMN.sub(lambda match: named.words(match[1] or match[2]), arithmetic)
        made[term] = re.sub(
            r"\^(−?\d+(?:\.\d+)?)", lambda power: power[1].replace("−", "-").translate(SUPERSCRIPTS), words
        )
    return made, rescaled
