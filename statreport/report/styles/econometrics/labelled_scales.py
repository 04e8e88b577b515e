"""Columns that are already logarithms, as their labels show and the formula does not."""

import math
import re
from dataclasses import replace

from statreport.report.model_view import ModelView
from statreport.results.description import Logarithm
from statreport.text import english

LOG_OF = re.compile(r"(?:natural )?(?:log|ln|logarithm)(?: of)?(?: (?:the )?([^\W\d].*)| ?\(([^()]+)\))", re.IGNORECASE)
NO_AMOUNT = re.compile(
    r"\b(odds|ratio|likelihood|base|10|2|plus|change|difference|growth|returns?)\b|\+", re.IGNORECASE
)
"""Words that show another base, a shift, or something other than the logarithm of a level."""


def logged_in(view: ModelView, name: str) -> str:
    """What a column is the natural logarithm of by its label, as "hourly wage" for "Log hourly wage"; or nothing."""
    if name not in view.results.labels or name in view.results.phrases or name in view.names.levels:
        return ""
    match = LOG_OF.fullmatch(view.names.bare(name))
    if not match or NO_AMOUNT.search(view.results.labels[name]):
        return ""
    return english.in_sentence(english.opening(match[1] or match[2]))


def in_percentages(view: ModelView) -> ModelView:
    """For sentences: the view as it would be had the formula taken the outcome's logarithm."""
    name = view.outcome.outcome
    if not view.of_means or view.several or view.logarithm or not (level := logged_in(view, name)):
        return view
    outcome = view.outcome.model_copy(update={"logarithm": Logarithm(of=f"exp {name}", base=math.e)})
    labels = view.results.labels | {f"exp {name}": english.opening(level)}
    model = view.model.model_copy(update={"outcomes": [outcome]})
    return replace(view, results=view.results.model_copy(update={"labels": labels}), model=model)
