"""What each column of a design is called in a regression table."""

import math
import re
from collections.abc import Iterator, Mapping
from typing import Any

from statreport.report.words.display_names import Names
from statreport.results.estimate_records import Coefficient, TermTest
from statreport.results.model_records import ModelResults

POWER = re.compile(r"I\((?P<name>\w+|`[^`]+`) ?(?:\*\*|\^) ?(?P<power>[23])\)")
BASIS = re.compile(r"(?P<basis>rcs|ns|cr|bs|poly)\((?P<name>\w+|`[^`]+`)[,)].*")
Factor = Mapping[str, Any]
"""A factor of the stored encoding."""


def term_label(names: Names, term: str) -> str:
    """A power or a logarithm is named after its variable, unless it has a label of its own."""
    if term not in names.labels and (power := POWER.fullmatch(term)):
        return f"{names.bare(power['name'].strip('`'))} {'squared' if power['power'] == '2' else 'cubed'}"
    return names.variable(term)


def in_equation(names: Names, name: str) -> str:
    """As in "log income", where `Names.regressor` has "the logarithm of income"."""
    logged = names.logged.get(name) or (None if names.is_named(name) else names.logarithm(name))
    if not logged or not names.is_named(logged[0]):
        return names.regressor(name)
    words = names.words(name if name in names.logged else logged[0])
    return names.regressor(name) if re.match("the .* .* ", words) else f"log {words.removeprefix('the ')}"


def interaction_label(names: Names, model: ModelResults, test: TermTest) -> str:
    """By the variables that it crosses; or by its own factors, if one is a power or those would name another too."""
    twins = {other.term for other in model.terms if set(other.predictors) == set(test.predictors)}
    every = (term["factors"] for term in model.stored.encoding["terms"])
    factors: list[str] = next((factors for factors in every if ":".join(factors) == test.term), [])
    if not factors or (len(twins) < 2 and not any(map(POWER.fullmatch, factors))):
        return names.crossed(test.predictors)
    return " × ".join(names.bare(name) if name in test.predictors else term_label(names, name) for name in factors)


def _column_labels(names: Names, model: ModelResults) -> list[str]:
    encoding = model.stored.encoding
    factors = {factor["name"]: factor for factor in encoding["factors"]}
    labels = []
    present = {row.term for row in model.coefficients}
    for term in encoding["terms"]:
        if model.zero_coefficients and term["factors"] and ":".join(term["factors"]) not in present:
            continue  # a zero part may lack it
        for choices in term["columns"]:
            chosen = [(factors[name], choice) for name, choice in zip(term["factors"], choices, strict=True)]
            parts = [_part(names, factor, choice, alone=len(chosen) == 1) for factor, choice in chosen if choice >= 0]
            labels.append(" × ".join(parts) or "Constant")
    return labels


def _part(names: Names, factor: Factor, choice: int, *, alone: bool) -> str:
    name = factor["name"]
    if levels := factor["levels"]:
        if len(levels) == 2 and names.answer(name, levels[choice]):
            return names.bare(name)
        return f"{names.bare(name)}: {names.level(name, levels[choice])}"
    if factor["width"]:
        basis = BASIS.fullmatch(name)
        if basis is None or name in names.labels:
            return f"{names.bare(name)}, term {choice + 1}"
        kind = "polynomial" if basis["basis"] == "poly" else "spline"
        return f"{names.bare(basis['name'].strip('`'))}, {kind} term {choice + 1}"
    if name in names.indicators and f"{name}=1" in names.labels and names.answer(name, "1") is None:
        return f"{names.bare(name)}: {names.level(name, '1')}"
    if (higher := _higher_code(names, name)) and names.answer(name, higher) is None:
        return f"{names.bare(name)}: {names.level(name, higher)}"
    return (
        names.bare(name) if (name in names.labels or name in names.centred) and not alone else term_label(names, name)
    )


def _higher_code(names: Names, name: str) -> str:
    """Of a number with two labelled values one apart, such as 1 for men and 2 for women; or nothing."""
    codes = list(names.levels.get(name, ()))
    if len(codes) != 2 or not all(code.isdecimal() and f"{name}={code}" in names.labels for code in codes):
        return ""
    low, high = sorted(codes, key=int)
    return high if int(high) - int(low) == 1 else ""


def omitted_levels(names: Names, model: ModelResults) -> dict[str, list[str]]:
    """Of each factor, as in "White for race". The other side of a yes needs no mention."""
    encoding = model.stored.encoding
    omitted: dict[str, list[str]] = {}
    for factor in encoding["factors"]:
        name = factor["name"]
        levels = factor["levels"]
        shown = {
            column[term["factors"].index(name)]
            for term in encoding["terms"]
            if name in term["factors"]
            for column in term["columns"]
        }
        omitted[name] = [
            f"{names.level_words(name, level)} for {names.words(name)}"
            for place, level in enumerate(levels)
            if place not in shown and not (len(levels) == 2 and names.answer(name, levels[1 - place]))
        ]
    return omitted


def with_increment(names: Names, model: ModelResults, label: str, row: Coefficient) -> str:
    """A coefficient's label where it is shown for its `per`."""
    if row.per == 1:
        return label
    encoding = model.stored.encoding
    factors: list[str] = next(
        (term["factors"] for term in encoding["terms"] if ":".join(term["factors"]) == row.term), []
    )
    if len(factors) < 2:
        subject = label if POWER.fullmatch(row.term) else names.bare(row.term)
        return f"{subject}, {names.increment(row.term, row.per)}"
    plain = {factor["name"] for factor in encoding["factors"] if not (factor["levels"] or factor["width"])}
    numbers = [name for name in factors if name in plain]
    if len(numbers) == 1:
        return f"{label}, {names.increment(numbers[0], row.per)}"
    steps = {other.term: other.per for other in model.coefficients if other.term in numbers and other.per != 1}
    if not math.isclose(math.prod(steps.values()), row.per):
        return f"{label}, per {row.per:g} units of the product"
    return f"{label}, " + " and ".join(f"{names.increment(*step)} of {names.words(step[0])}" for step in steps.items())


def labelled_coefficients(names: Names, model: ModelResults, equation: str) -> Iterator[tuple[str, Coefficient]]:
    """A model that does not report its intercept still has that first column."""
    labels, rows = _column_labels(names, model), [row for row in model.coefficients if row.outcome == equation]
    return zip(labels[len(labels) - len(rows) :], rows, strict=True)
