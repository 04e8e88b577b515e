"""Whether those with missing values, excluded or imputed, plainly differed from the rest in their outcome."""

import math

from statreport.report.model_view import ModelView

FEWEST = 20
LEAST_KNOWN = 0.5
"""The share of them whose outcome must be known, if those are to stand for them all."""
LEAST_GAP = 0.02


def how_the_excluded_differed(view: ModelView) -> str:
    """A predicate, or nothing."""
    excluded = sum(step.removed for step in view.data.flow if step.kind == "missing")
    shares = _shares(view, view.data.left_out, excluded, are_analysed=False)
    return shares and f"differed from the rest in how often they had the outcome ({shares})"


def of_the_excluded(view: ModelView) -> str:
    """For where they are too few to draw a warning."""
    differed = how_the_excluded_differed(view)
    return differed and f"Those excluded for missing values {differed}, so the estimates may be biased."


def of_the_imputed(view: ModelView) -> str:
    imputation = view.model.imputation
    if not imputation or not (shares := _shares(view, imputation.outcomes, imputation.incomplete, are_analysed=True)):
        return ""
    return (
        f"The frequency of {view.wording.topic} differed between {view.unit} with and without imputed values "
        f"({shares}). Imputation allows for this, but bias may remain if missingness also depended on the unobserved "
        "values."
    )


def _shares(view: ModelView, tallies: dict[str, dict[str, int]], everyone: int, *, are_analysed: bool) -> str:
    """The event's percentages in them and in the rest, if three standard errors apart."""
    outcome = view.outcome
    tally, events = tallies.get(outcome.outcome, {}), view.observed.events(outcome)
    one_each = view.model.n == view.data.analysed and not (outcome.in_intervals or view.study.weights)
    if events is None or not one_each or view.several or outcome.event not in tally:
        return ""
    size, theirs = sum(tally.values()), tally[outcome.event]
    rest, ours = (outcome.n - size, events - theirs) if are_analysed else (outcome.n, events)
    if size < max(FEWEST, LEAST_KNOWN * everyone) or rest < 1:
        return ""
    pooled = (theirs + ours) / (size + rest)
    if abs(theirs / size - ours / rest) <= max(3 * math.sqrt(pooled * (1 - pooled) * (1 / size + 1 / rest)), LEAST_GAP):
        return ""
    those = f"the {size:,}{' whose outcome was known' * (size < everyone)}"
    return (
        f"{view.numbers.percent(theirs / size)}% of {those}, against {view.numbers.percent(ours / rest)}% of the rest"
    )
