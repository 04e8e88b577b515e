"""Which of several models discriminates better in cross-validation."""

from statreport.report.model_view import ModelView
from statreport.report.sentences.model_sentences import described
from statreport.report.stored_values import known, limits_of
from statreport.results.performance_records import RankedModel
from statreport.text.document import Text, joined

MOST_TOLD = 3
DECIMALS = 3


def compared(view: ModelView) -> list[RankedModel]:
    """The main model and then the others, as written; none unless they have a concordance."""
    ranked = {row.name: row for row in view.results.comparison if row.concordance is not None}
    return [ranked[model.name] for model in view.results.models if model.name in ranked]


def measure(view: ModelView) -> str:
    return "AUC" if compared(view)[0].roc else "concordance"


def concordance_texts(view: ModelView, row: RankedModel) -> list[str]:
    values = (known(row.concordance), *limits_of(row.concordance_lower, row.concordance_upper))
    return [view.numbers.bounded(value, DECIMALS) for value in values]


def gain_texts(view: ModelView, row: RankedModel) -> list[str]:
    """With a further decimal where a limit would round to zero."""
    limits = limits_of(row.gain_lower, row.gain_upper)
    decimals = DECIMALS + any(not round(limit, DECIMALS) for limit in limits)
    return [view.numbers.bounded(value, decimals) for value in (known(row.gain), *limits)]


def sentences(view: ModelView) -> Text:
    main, *others = compared(view)
    opening = f"In cross-validation, the {measure(view)} was {concordance_texts(view, main)[0]} for {_main(view)}"
    if len(others) == 1:
        return (f"{opening} and ", _against(view, others[0], view.ci), ".")
    if len(others) > MOST_TOLD:
        ordered = sorted(others, key=lambda row: known(row.concordance))
        least, most = (concordance_texts(view, row)[0] for row in (ordered[0], ordered[-1]))
        return (f"{opening}, and ranged from {least} to {most} for the others", ".")
    told = (("It was ", _against(view, row, view.ci if row is others[0] else ""), ".") for row in others)
    return joined([(opening, "."), *told])


def in_summary(view: ModelView) -> Text:
    """Only a comparison of two is short enough."""
    return sentences(view) if view.about_prediction and len(compared(view)) == 2 else ""


def _main(view: ModelView) -> str:
    main, *others = ({row.term for row in model.terms} for model in view.results.models)
    return "the full model" if all(terms < main for terms in others) else "the main model"


def _against(view: ModelView, row: RankedModel, label: str) -> Text:
    other = next(other for other in view.each_model() if other.model.name == row.name)
    which = described(view, other) or f"model “{row.name}”"
    gain, *limits = gain_texts(view, row)
    interval = (f", {label} " if label else ", ", view.numbers.interval(*limits)) if limits else ""
    return (f"{concordance_texts(view, row)[0]} for the {which} (difference {gain}", interval, ")")
