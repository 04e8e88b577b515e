"""Values in the option `at` that no analysis would show."""

from collections.abc import Iterator, Sequence

from statreport.errors import StatReportError, nearest
from statreport.estimates.averaging.settings import standardised_predictors
from statreport.estimates.comparisons import kind_of_effect
from statreport.estimates.specification import Specification
from statreport.fitting.estimators import estimator_of
from statreport.results.capabilities import Capability


def refuse_unused_values(models: Sequence[Specification]) -> None:
    """Columns and outcomes inherit them, so it is enough that one shows each."""
    given = dict.fromkeys(name for model in models for name in model.design.shown_values)
    for name in given:
        if not any(name in model.design.shown_values and name in _shown_at_values(model) for model in models):
            raise StatReportError(
                f"at names {name}, which is in no interaction and is no curve, so it has one effect at every value. "
                f"Leave it out of at. {nearest('', (other for model in models for other in _shown_at_values(model)))}"
            )


def _shown_at_values(model: Specification) -> Iterator[str]:
    """Moderators, curves, and the numbers that get absolute effects."""
    design = model.design
    averaged = standardised_predictors(model) if Capability.AVERAGES in estimator_of(model).offers(model) else []
    for name, predictor in design.predictors.items():
        kind = kind_of_effect(design, predictor)
        if predictor.modifiers or kind == "contrast" or (kind == "step" and predictor in averaged):
            yield name
