"""What a table's notes say of an exposure that units adopt and keep."""

from statreport.report.adoption_view import AdoptionView, leading_adoption
from statreport.report.model_view import ModelView
from statreport.text import english


def errors(adoption: AdoptionView) -> str:
    record = adoption.record
    each = english.singular(adoption.plural)
    if record.cluster != record.unit:
        each = f"cluster ({adoption.view.names.product(record.cluster)})"
    return f"jackknife standard errors, with both stages refitted without each {each} in turn"


def inference(view: ModelView) -> str:
    """For a table whose estimates of the exposure are by imputation; nothing if they are the regression's."""
    adoption = leading_adoption(view)
    if not adoption:
        return ""
    pooled = ", pooled over the imputed sets by Rubin's rules" * bool(view.model.imputation)
    return f"Imputation estimates are average gaps among treated {view.unit}{pooled}; they have {errors(adoption)}."


def caution(view: ModelView) -> str:
    """For a table of the regression's own estimates."""
    if not (adoption := leading_adoption(view)):
        return ""
    term = view.names.words(adoption.record.term)
    return f"The coefficient on {term} can be biased, because it uses treated {adoption.plural} as controls."
