"""Words for a number on a short scale without a unit, whose values mean little unless its ends are known."""

from collections.abc import Sequence

from statreport.report.model_view import ModelView
from statreport.report.words import comparison_words
from statreport.results.record import Settings


def ends(view: ModelView, term: str) -> list[float]:
    """Nothing for what is measured or counted."""
    names = view.names
    if term not in view.predictors or names.unit(term) or "number of " in names.words(term):
        return []
    return view.predictors[term].scale_ends if names.step_words(term, 1.0).startswith("each one-unit") else []


def span(view: ModelView, term: str) -> str:
    """Follows the variable's name."""
    return " (range {:g} to {:g})".format(*scale) if (scale := ends(view, term)) else ""


def strata(view: ModelView, settings: Sequence[Settings]) -> list[str]:
    """`comparison_words.strata`, which are "the lowest level" and "the highest" if they are a scale's two ends."""
    if len(settings) == 2 and len(settings[0]) == 1:
        [term] = settings[0]
        values, scale = [setting[term] for setting in settings], ends(view, term)
        if scale and set(values) == set(scale):
            first, second = ("lowest", "highest") if values[0] == scale[0] else ("highest", "lowest")
            return [f"at the {first} level of {view.names.words(term)}", f"at the {second}"]
    return comparison_words.strata(view.names, settings)
