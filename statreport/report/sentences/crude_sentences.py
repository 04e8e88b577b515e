"""What is said of an estimate before adjustment."""

from statreport.report.model_view import ModelView
from statreport.report.prose import capital, in_pairs, placed
from statreport.report.sentences.effect_amounts import (
    amount_texts,
    amount_unit,
    direction_of,
    has_sides,
    sided_amount,
)
from statreport.report.stored_values import known
from statreport.report.words import comparison_words
from statreport.results.estimate_records import Effect, Estimate
from statreport.text.document import Text


def crude_sentence(view: ModelView, term: str) -> Text:
    effects = view.predictors.comparisons(term)
    if not view.predictors.is_adjusted(term, effects=False):
        return ""
    if len(effects) != 1:
        return _crude_of_levels(view, effects)
    if is_overturned(view, effects[0]):
        return ""
    crude = effects[0].crude
    if crude is None or not view.quoting.interval(crude):
        return ""
    opening = capital(crude_lead_in(view, f"without {view.style.words.adjustment}"))
    if has_sides(view, effects[0], crude) and direction_of(view, crude) == direction_of(view, effects[0]) == -1:
        size, limits = sided_amount(view, effects[0], crude)  # the adjusted one was told without a sign
        told = f"{opening}, the difference was {size.rpartition(' ')[0]} ({view.ci} "
        return (told, view.numbers.between(limits), ") in the same direction", ".")
    quoted = view.numbers.in_sentence(amount_texts(view, effects[0], crude), view.ci, amount_unit(view, effects[0]))
    return (f"{opening}, the {view.measure.name if view.measure.ratio else 'difference'} was ", quoted, ".")


def crude_lead_in(view: ModelView, ordinarily: str) -> str:
    """What a crude estimate lacks. Under matching it is also of other rows than every count beside it."""
    if view.score:
        return f"before {view.score.method}" + f" and {view.style.words.adjustment}" * (len(view.predictors) > 1)
    if view.model.absorbed and view.is_clinical_trial:
        return f"with adjustment for {view.names.absorbed(view.model.absorbed)} alone"
    return "with the fixed effects alone" if view.model.absorbed else ordinarily


def _crude_of_levels(view: ModelView, effects: list[Effect]) -> Text:
    """Told only where adjustment moved some estimate out of its crude interval."""
    plain = view.measure.ratio and len(view.equations) == 1 and not view.model.absorbed and not view.shrunk
    crudes = [
        effect.crude
        for effect in effects
        if effect.crude and view.quoting.interval(effect.crude) and not effect.stratum
    ]
    if not plain or not 1 < len(crudes) == len(effects) <= 3 or any(effect.estimate is None for effect in effects):
        return ""
    spans = (view.quoting.interval(crude) for crude in crudes)
    if all(low <= known(effect.estimate) <= high for effect, (low, high) in zip(effects, spans, strict=True)):
        return ""

    def quote(crude: Estimate, first: bool) -> Text:
        return view.numbers.in_sentence(amount_texts(view, effects[0], crude), view.ci if first else "")

    told = placed(crudes, quote, comparison_words.values(view.names, effects))
    return in_pairs("without adjustment", f"the {view.measure.name} was ", told)


def is_overturned(view: ModelView, effect: Effect) -> bool:
    """Whether adjustment reverses or removes an association, rather than only widening its interval."""
    side = direction_of(view, effect.crude)
    if not side or effect.estimate is None or not view.predictors.is_adjusted(effect.term, effects=False):
        return False
    limits = view.quoting.interval(effect)
    if not limits or view.quoting.too_extreme(*limits) or direction_of(view, effect) == side:
        return False
    assert effect.crude
    crude = known(effect.crude.estimate)
    return not limits[0] <= crude <= limits[1] and effect.estimate / crude < 0.5
