"""Columns that are already logarithms, as their labels show and the formula does not."""

import math
from dataclasses import replace

from statreport.report.model_view import ModelView
from statreport.results.description import Logarithm
from statreport.text import english
from statreport.text.logarithm_labels import logged_amount


def logged_in(view: ModelView, name: str) -> str:
    """What a column is the natural logarithm of by its label, as "hourly wage" for "Log hourly wage"; or nothing."""
    if name not in view.results.labels or name in view.results.phrases or name in view.names.levels:
        return ""
    amount = logged_amount(view.names.bare(name), view.results.labels[name])
    return english.in_sentence(english.opening(amount)) if amount else ""


def in_percentages(view: ModelView) -> ModelView:
    """For sentences: the view as it would be had the formula taken the outcome's logarithm."""
    name = view.outcome.outcome
    if not view.of_means or view.several or view.logarithm or not (level := logged_in(view, name)):
        return view
    outcome = view.outcome.model_copy(update={"logarithm": Logarithm(of=f"exp {name}", base=math.e)})
    labels = view.results.labels | {f"exp {name}": english.opening(level)}
    model = view.model.model_copy(update={"outcomes": [outcome]})
    return replace(view, results=view.results.model_copy(update={"labels": labels}), model=model)
