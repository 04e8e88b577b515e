"""A linear model of an indicator, whose differences are in a probability."""

import math

from statreport.report.model_facts import ModelFacts
from statreport.report.outcomes.outcome_words import OutcomeWords
from statreport.text import event_labels


def probability_of(view: ModelFacts) -> str:
    """The event of a linear probability model. With mean m, a column of 0 and 1 has variance m (1 - m) n / (n - 1)."""
    outcome, names = view.outcome, view.names
    mean, deviation, name = outcome.mean, outcome.sd, outcome.outcome
    if not view.of_means or view.several or outcome.logarithm or mean is None or not deviation or outcome.n < 2:
        return ""
    if not math.isclose(deviation**2, mean * (1 - mean) * outcome.n / (outcome.n - 1), rel_tol=1e-9):
        return ""
    if any(label.startswith(f"{name}=") for label in view.results.labels):  # its label may name no event
        return ""
    if event := OutcomeWords(view).indicated(name):
        return event
    deed = event_labels.deed(names.bare(name)) if name not in view.results.phrases else None
    return deed.noun if deed else names.words(name)
