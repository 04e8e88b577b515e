"""Noticing an outcome that another family was made for. Naming the family confirms it, except for a proportion."""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction

import numpy as np

from statreport.core.arrays import Array, moments
from statreport.data.outcomes import Response
from statreport.data.values import fold, kind_of
from statreport.families.family import Family
from statreport.findings.about_families import CountAsQuantity, OrderUnused, ProportionAsQuantity
from statreport.findings.finding import Finding
from statreport.results.capabilities import Capability
from statreport.study.formula_syntax import Node, spelled

PROPORTION_WORDS = {"prop", "proportion", "share", "fraction", "frac", "rate", "prevalence", "incidence", "risk"}
COUNT_WORDS = {"count", "counts", "n", "num", "number", "visits", "events", "cases", "deaths", "incidents", "episodes"}
SCALES = (
    {"none", "low", "lower", "lowest", "medium", "med", "mid", "middle", "moderate", "normal"}
    | {"high", "higher", "highest"},
    {"none", "absent", "minimal", "mild", "some", "moderate", "marked", "severe", "critical"},
    {"disagree", "neutral", "undecided", "agree"},
    {"dissatisfied", "unsatisfied", "neutral", "satisfied"},
    {"unlikely", "neutral", "likely"},
    {"never", "rarely", "seldom", "occasionally", "sometimes", "often", "frequently", "usually", "always"},
    {"bad", "poor", "fair", "average", "good", "excellent"},
    {"worse", "same", "unchanged", "better", "improved"},
    {"small", "medium", "large"},
)
QUALIFIERS = {"very", "strongly", "somewhat", "slightly", "fairly", "extremely", "much", "neither", "nor", "or", "not"}
LARGEST_DENOMINATOR = 5000
LARGEST_USUAL_COUNT = 30


def family_advice(response: Response, family: Family) -> Iterator[Finding]:
    of_means = Capability.MEAN_DIFFERENCES in family.measure.offers
    if not (of_means or Capability.CLASS_EQUATIONS in family.measure.offers) or len(response.distinct) < 3:
        return
    numeric = of_means and kind_of(response.values) == "number"
    if numeric and (proportion := _proportion(response)):
        yield proportion
    elif response.study.family is not None:
        return
    elif (declared := _ordered(response)) is not None:
        yield OrderUnused(outcome=response.name, fitted_as=family.name, declared=declared)
    elif numeric and _is_count(response):
        values = response.values
        yield CountAsQuantity(outcome=response.name, lowest=int(values.min()), highest=int(values.max()))


def _words(text: str) -> set[str]:
    return {word.casefold() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", text)}


def _inner(response: Response) -> Node:
    node = response.written.node
    return node.parts[0] if node.calls("I") else node


def _are_whole(values: Array) -> bool:
    return kind_of(values) == "number" and not (values[:100] % 1).any() and not (values % 1).any()


def _proportion(response: Response) -> Finding | None:
    values = response.values
    if values.min() < 0 or values.max() > 1:
        return None
    node = _inner(response)
    if node.kind == "chain" and node.value == ("/",) and all(part.kind == "name" for part in node.parts):
        events, trials = (part.value for part in node.parts)
        if _are_whole(response.sample.values(events)) and _are_whole(response.sample.values(trials)):
            return ProportionAsQuantity(outcome=response.name, events=spelled(events), trials=spelled(trials))
    if node.kind != "name":
        return None
    at_the_ends = np.isin(values, (0, 1)).sum() > 2  # a score that was rescaled has one row at each end
    if at_the_ends or _words(response.name) & PROPORTION_WORDS or _are_ratios(response.distinct[:20].tolist()):
        return ProportionAsQuantity(outcome=response.name)
    return None


def _are_ratios(values: Sequence[float]) -> bool:
    """Whether all are ratios of small whole numbers, and not just rounded decimals."""
    exact = all(abs(Fraction(value).limit_denominator(LARGEST_DENOMINATOR) - value) < 1e-13 for value in values)
    return exact and any(round(value, 6) != value for value in values)


def _is_count(response: Response) -> bool:
    """Ages, scores and areas are whole numbers too, but seldom start at zero, stay small and trail off upwards."""
    values = response.values
    if response.written.node.kind != "name" or values.min() < 0 or not _are_whole(values):
        return False
    if _words(response.name) & COUNT_WORDS:
        return True
    if values.min() > 0 or np.median(values) > LARGEST_USUAL_COUNT:
        return False
    weights = response.sample.weights
    mean, deviation = moments(values, weights)
    return bool(np.average(((values - mean) / deviation) ** 3, weights=weights) > 0.5)


def _ordered(response: Response) -> bool | None:
    """Whether the order of ordered classes is declared; None if they do not seem ordered."""
    node = _inner(response)
    if node.kind != "name":
        return None
    column = response.sample.columns[node.value]
    if kind_of(column.values) != "category":
        return None
    # Value labels have an order whether or not it means anything.
    listed = fold(node.value) in map(fold, response.study.levels)
    if listed or (column.ordered and not column.aliases):
        return True
    levels = [_words(level) - QUALIFIERS for level in column.values.categories[:20]]
    if all(levels) and any(set().union(*levels) <= scale for scale in SCALES):
        return column.ordered
    return None
