"""Which of several models discriminates better in cross-validation."""

from statreport.report.model_view import ModelView
from statreport.report.sentences.model_sentences import described
from statreport.report.stored_values import known, limits_of
from statreport.results.performance_records import RankedModel
from statreport.text.document import Text, joined
from statreport.text.english import in_sentence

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


def baseline(view: ModelView) -> RankedModel:
    """What differences are measured from. Of two models it is the further one, unless that extends the main one."""
    main, *others = compared(view)
    terms = {model.name: {row.term for row in model.terms} for model in view.results.models}
    return others[0] if len(others) == 1 and not terms[main.name] < terms[others[0].name] else main


def gain_texts(view: ModelView, row: RankedModel) -> list[str]:
    """Over the `baseline`, with a further decimal where a limit would round to zero."""
    sign, stored = (-1, baseline(view)) if row.gain is None else (1, row)
    limits = sorted(sign * limit for limit in limits_of(stored.gain_lower, stored.gain_upper))
    decimals = DECIMALS + any(not round(limit, DECIMALS) for limit in limits)
    return [view.numbers.bounded(value, decimals) for value in (sign * known(stored.gain), *limits)]


def sentences(view: ModelView) -> Text:
    main, *others = compared(view)
    lead = f"In cross-validation, the {measure(view)} was"
    if len(others) == 1:
        first, second = (others[0], main) if baseline(view).name == main.name else (main, others[0])
        return (f"{lead} {_scored(view, first)} and {_scored(view, second)}", _difference(view, first, view.ci), ".")
    opening = f"{lead} {_scored(view, main)}"
    if len(others) > MOST_TOLD:
        ordered = sorted(others, key=lambda row: known(row.concordance))
        least, most = (concordance_texts(view, row)[0] for row in (ordered[0], ordered[-1]))
        return (f"{opening}, and ranged from {least} to {most} for the others", ".")
    told = (
        (f"It was {_scored(view, row)}", _difference(view, row, view.ci * (row is others[0])), ".") for row in others
    )
    return joined([(opening, "."), *told])


def in_summary(view: ModelView) -> Text:
    """Only a comparison of two is short enough."""
    return sentences(view) if view.about_prediction and len(compared(view)) == 2 else ""


def _main(view: ModelView) -> str:
    main, *others = ({row.term for row in model.terms} for model in view.results.models)
    return "the full model" if all(terms < main for terms in others) else "the main model"


def _scored(view: ModelView, row: RankedModel) -> str:
    if row.name == view.model.name:
        which = f"the {in_sentence(row.name)}" if row.name.endswith(" model") else _main(view)
    else:
        other = next(other for other in view.each_model() if other.model.name == row.name)
        which = "the " + (described(view, other) or f"model “{row.name}”")
    return f"{concordance_texts(view, row)[0]} for {which}"


def _difference(view: ModelView, row: RankedModel, label: str) -> Text:
    gain, *limits = gain_texts(view, row)
    interval = (f", {label} " if label else ", ", view.numbers.interval(*limits)) if limits else ""
    return (f" (difference {gain}", interval, ")")
