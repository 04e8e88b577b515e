"""What a model can give. Code asks for one of these, and never for a family's name or its kind of outcome."""

from enum import StrEnum


class Capability(StrEnum):
    """A value is stored in results.json, and completes the refusal "thresholds needs ..."."""

    PREDICTIONS = "absolute predictions"
    """A row's mean, probability or expected count follows from its predictors, with no time and no matched set."""
    MEAN_DIFFERENCES = "differences in mean"
    """Coefficients are in the outcome's own units."""
    EVENTS = "events"
    """The outcome's total is a number of events."""
    RISKS = "risks of an event"
    """Either of the next two."""
    EVENT_PROBABILITY = "the probability of an event"
    RISKS_BY_TIME = "risks by a time"
    RISK_RATIOS = "risk ratios"
    """The coefficients are their logarithms."""
    LOGISTIC_CURVE = "a logistic curve"
    CLASSIFICATION = "probabilities of unordered classes"
    """Of two classes or more, each of which has a ROC curve against the rest."""
    CLASS_PROBABILITIES = "a probability for each class"
    """Of three or more, none of which is the event."""
    CLASS_EQUATIONS = "an equation for each class"
    """But for the baseline."""
    THRESHOLDS = "thresholds between ordered classes"
    COUNTS = "expected counts"
    RATES = "rates"
    """Counts per unit of person-time."""
    COMPETING_EVENTS = "competing events"
    MATCHED_SETS = "comparisons within matched sets"

    # The rest depend on the estimator, and so are not in a `Measure`.
    LIKELIHOOD = "a likelihood"
    """The estimates minimise a loss of the outcome at the model's own predictions, with or without a penalty."""
    AVERAGES = "predictions to average"
    """A case-control design leaves none, and a time to an event has them only with `times`."""
    SUBMODELS = "estimates from other terms"
    """Its estimates keep their meaning where terms are dropped or recoded, as in a crude model or a test for trend."""
    STANDARD_ERRORS = "standard errors"
    """Shrinkage leaves none."""
