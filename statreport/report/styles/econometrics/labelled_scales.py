"""Columns that are already logarithms, as their labels show and the formula does not."""

import math
import re
from dataclasses import replace

from statreport.report.model_view import ModelView
from statreport.results.description import Logarithm
from statreport.results.estimate_records import Compared
from statreport.text import english
from statreport.text.logarithm_labels import logged_amount

CHANGE_IN_LOG = re.compile(r"(?:change|(?:first )?difference) in (?:the )?(?:log|ln|logarithm of) (.+)", re.IGNORECASE)


def logged_in(view: ModelView, name: str) -> str:
    """What a column is the natural logarithm of by its label, as "hourly wage" for "Log hourly wage"; or nothing."""
    if name not in view.results.labels or name in view.results.phrases or name in view.names.levels:
        return ""
    amount = logged_amount(view.names.bare(name), view.results.labels[name])
    return english.in_sentence(english.opening(amount)) if amount else ""


def elasticity(view: ModelView, row: Compared) -> tuple[str, str] | None:
    """The words for both sides, where they are logarithms to one base, or changes in logarithms."""
    names, name = view.names, view.outcome.outcome
    if not view.of_means or view.several or view.model.two_periods or row.kind != "step":
        return None
    changes = [CHANGE_IN_LOG.fullmatch(names.bare(side)) for side in (name, row.term)]
    if changes[0] and changes[1]:
        return changes[0][1], changes[1][1]
    logged = names.logged.get(row.term) or names.logarithm(row.term)
    regressor, base = (names.words(logged[0]), logged[1]) if logged else (logged_in(view, row.term), math.e)
    own = view.outcome.logarithm
    outcome, own_base = (view.wording.unlogged, own.base) if own else (logged_in(view, name), math.e)
    is_shifted = "+" in (own.of if own else "") + (logged[0] if logged else "")
    return (outcome, regressor) if outcome and regressor and math.isclose(base, own_base) and not is_shifted else None


def in_percentages(view: ModelView) -> ModelView:
    """For sentences: the view as it would be had the formula taken the outcome's logarithm."""
    name = view.outcome.outcome
    if not view.of_means or view.several or view.logarithm or not (level := logged_in(view, name)):
        return view
    outcome = view.outcome.model_copy(update={"logarithm": Logarithm(of=f"exp {name}", base=math.e)})
    labels = view.results.labels | {f"exp {name}": english.opening(level)}
    model = view.model.model_copy(update={"outcomes": [outcome]})
    return replace(view, results=view.results.model_copy(update={"labels": labels}), model=model)
