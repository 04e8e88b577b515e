"""The marginal effects that a user asks for in Python."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import product
from math import prod
from typing import Any

import pandas as pd

from statreport.data.design import Design
from statreport.data.variables.names import among, resolve_name
from statreport.errors import StatReportError
from statreport.estimates.averaging.settings import Setting
from statreport.estimates.estimates import Estimates
from statreport.questions.given_values import combinations, groups_by, settable, typed_value
from statreport.questions.margins.marginal_effects import changes_of, marginal_effects
from statreport.results.capabilities import Capability

MOST_COMBINATIONS = 1000
NUMBERS = ("estimate", "std_error", "lower", "upper")


def chosen_margins(outcomes: Sequence[Estimates], terms: Any, at: Any, by: Any) -> pd.DataFrame:
    design = outcomes[0].design
    _refuse_model(outcomes[0])
    terms, by = (None if given is None else _listed(given) for given in (terms, by))
    named = among(map(str, [*(terms or ()), *_listed(at), *(by or ())]), design.encoding.factors)
    design = replace(design, named_factors=design.named_factors | named)
    settings = _settings(design, at)
    groups = groups_by(design, by or [])
    if both := settings.keys() & groups.keys():
        raise StatReportError(f"{min(both)} is in both at and by. Set it for every row, or group by it.")
    if (count := prod(map(len, [*settings.values(), *groups.values()]))) > MOST_COMBINATIONS:
        raise StatReportError(
            f"at and by make {count:,} combinations, and the limit is {MOST_COMBINATIONS:,}. For a number with many "
            "values, choose a few with at."
        )
    changes = _changes(design, terms, settings)
    margins = []
    for estimates, group, setting in product(outcomes, combinations(groups), combinations(settings)):
        margins += [(record, setting | group) for record in marginal_effects(estimates, changes, setting, group)]
    order = {change.predictor.name: place for place, change in enumerate(changes)}
    margins.sort(key=lambda pair: order[pair[0].term])

    def column(field: str, dtype: type) -> pd.Series:
        return pd.Series([getattr(record, field) for record, _ in margins], dtype=dtype)

    first = {name: column(name, object) for name in ("outcome", "term", "level")}
    if outcomes[0].study.times:
        first["time"] = column("time", float)
    last = {name: column(name, float) for name in NUMBERS} | {"status": column("status", object)}
    where = {
        f"{name}_value" if name in first | last else name: pd.Series([values[name] for _, values in margins])
        for name in settings | groups
    }
    return pd.DataFrame(first | where | last)


def _refuse_model(estimates: Estimates) -> None:
    if estimates.design.absorbed and estimates.family.link.curved:
        raise StatReportError(
            "margins of a Poisson model depend on its absorbed effects, which have no errors. Use contrast for a "
            'ratio, or write the effects as terms: "+ C(firm)" for "| firm".'
        )
    if Capability.STANDARD_ERRORS not in estimates.offers:
        raise StatReportError(
            "Marginal effects are not offered after shrinkage, which leaves no standard errors. Fit the model without "
            "the penalty, or compare the answers of predict."
        )
    if estimates.study.design == "case-control":
        raise StatReportError(
            "A case-control study has no marginal effects, because its design fixed the share of cases. Use ratios."
        )
    if not estimates.surfaces and Capability.RISKS_BY_TIME in estimates.offers:
        raise StatReportError(
            "A survival model's marginal effects are on the risk by some time. Give the option times, with a time "
            "inside the follow-up of every stratum."
        )
    if not estimates.surfaces:
        raise StatReportError(
            f"A {estimates.family.measure.model} predicts nothing absolute, so it has no marginal effects. Use ratios."
        )


def _listed(given: Any) -> list[Any]:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def _changes(design: Design, terms: Any, settings: Mapping[str, Any]) -> list[Setting]:
    """A column cannot move if the term that is made of it is set."""
    changes = {
        name: change
        for name, change in changes_of(design).items()
        if name in design.predictors or settings.keys().isdisjoint(change.predictor.factors)
    }
    if terms is None:
        return list(changes.values())
    names = [resolve_name(str(term), changes, "terms", "a predictor with a marginal effect") for term in _listed(terms)]
    return [changes[name] for name in dict.fromkeys(names)]


def _settings(design: Design, at: Any) -> dict[str, list[Any]]:
    if at is None:
        return {}
    if not isinstance(at, Mapping):
        raise StatReportError('at is a mapping of predictors to their values, such as {"age": [30, 50]}.')
    settings = {}
    for key, given in at.items():
        name = resolve_name(str(key), settable(design), "at", "a predictor")
        settings[name] = list(dict.fromkeys(typed_value(design, name, value, "at") for value in _listed(given)))
        if not settings[name]:
            raise StatReportError(f"at gives no value of {name}. Give one, or leave it out.")
    return settings
