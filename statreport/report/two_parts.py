"""The two parts of a hurdle or zero-inflated model, in words that keep their senses apart.

A hurdle's zero part is of any count, so above 1 means more; that of zero inflation is of an excess zero, and above 1
means fewer.
"""

from dataclasses import replace

from statreport.report.model_view import ModelView
from statreport.results.capabilities import Capability
from statreport.results.measure import Measure


def has_parts(view: ModelView) -> bool:
    return view.offers(Capability.ZERO_PART)


def shows_parts(view: ModelView) -> bool:
    """A column without coefficients has ratios of overall means instead."""
    return has_parts(view) and bool(view.model.coefficients)


def zero_measure(view: ModelView) -> Measure:
    assert view.model.zero_measure
    return view.model.zero_measure


def zero_view(view: ModelView) -> ModelView:
    """The zero part as if it were the model, for whatever makes lines of coefficients or effects."""
    model, zero = view.model, zero_measure(view)
    measure = model.measure.reworded(name=zero.name, plural=zero.plural, short=zero.short, of_outcome="{measure}")
    present = {row.term for row in model.zero_effects}
    changes = {"coefficients": model.zero_coefficients, "effects": model.zero_effects, "measure": measure}
    changes["coefficient_statistics"] = model.zero_statistics
    changes["predictors"] = [test for test in model.predictors if test.term in present]
    return replace(view, model=model.model_copy(update=changes))


def parts(view: ModelView) -> list[ModelView]:
    return [view, zero_view(view)] if has_parts(view) else [view]


def heading(part: ModelView) -> str:
    """Of one of the `parts`; nothing if it is the only one."""
    if not has_parts(part):
        return ""
    is_zero = part.model.coefficients is part.model.zero_coefficients
    return f"Zero part: {zero_measure(part).modelled}" if is_zero else "Count part"


def overall_ratios(view: ModelView, rows: str) -> str:
    """The note of a table of further analyses. Each average is over those `rows`."""
    if not has_parts(view):
        return ""
    resampled = any(row.interval == "bootstrap" for row in view.model.marginal)
    return (
        f"A two-part model's ratios are of the overall {view.absolute.noun}, averaged over {rows}. Their "
        f"intervals and tests are by the delta method{', but the main interval is from the bootstrap' * resampled}."
    )


def senses(view: ModelView) -> str:
    """A table's note."""
    if not shows_parts(view):
        return ""
    if view.offers(Capability.HURDLE):
        count, zero = "the size of counts above zero", "fewer zeros"
    else:
        count, zero = "the counts that are not excess zeros", "more zeros"
    return (
        f"The count part describes {count}; a ratio above 1 in the zero part means {zero}. Neither alone gives the "
        f"difference in the overall {view.absolute.noun}."
    )
