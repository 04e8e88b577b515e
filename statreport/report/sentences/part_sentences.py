"""Sentences about the two parts of a model of counts, and about how many zeros a model of counts expects."""

from collections.abc import Iterator

from statreport.errors import listed
from statreport.report import two_parts
from statreport.report.model_view import ModelView
from statreport.report.prose import capital, sentence
from statreport.report.sentences.performance_text import apparent_text
from statreport.report.stored_values import known
from statreport.report.words import comparison_words
from statreport.report.words.column_names import called
from statreport.results.capabilities import Capability
from statreport.results.estimate_records import Effect
from statreport.text.bibliography import Source
from statreport.text.document import Text, cite

CLOSE_AIC = 2


def of_exposure(view: ModelView, term: str) -> Text:
    """Follows the difference in the overall mean, and says where it arises."""
    counts, zeros = (_only_comparison(part, term) for part in (view, two_parts.zero_view(view)))
    if counts is None:
        return "The estimates of the model's count part and zero part are given separately."
    told: Text = ("the count-part ratio was ", view.quoting.in_sentence(counts))
    if zeros:
        told = (told, f", and the {two_parts.zero_measure(view).name} was ", view.quoting.in_sentence(zeros))
    return sentence("", (told, f" {comparison_words.versus(view.names, counts)}"))


def _only_comparison(view: ModelView, term: str) -> Effect | None:
    effects = [row for row in view.model.effects if row.term == term and row.status != "reference"]
    return effects[0] if len(effects) == 1 and effects[0].estimate is not None else None


def counted_models(view: ModelView) -> list[ModelView]:
    """Those of the same counts as the main one, which all have a rootogram of them."""
    mine = view.model.rootogram
    alike = (other for other in view.in_written_order() if other.equations == view.equations)
    return [
        other for other in alike if mine and other.model.rootogram and other.model.rootogram.observed == mine.observed
    ]


def compared_by_zeros(view: ModelView) -> list[ModelView]:
    """The same, if a model with a zero part is among them."""
    views = counted_models(view)
    return views if any(map(two_parts.has_parts, views)) else []


def _number(view: ModelView, name: str) -> str:
    return apparent_text(view, name, view.outcome.metrics[name])


def zeros(view: ModelView) -> str:
    """Observed against expected."""
    views, observed = compared_by_zeros(view), f"There were {_number(view, 'observed_zeros')} zeros"
    if len(views) == 1:
        reason = ", as it must by construction" if _reproduces_zeros(view) else ""
        return f"{observed}, and the model expected {_number(view, 'expected_zeros')}{reason}."
    by_number: dict[str, list[str]] = {}
    for other in views:
        by_number.setdefault(_number(other, "expected_zeros"), []).append(f"“{other.model.name}”")
    expected = listed((f"{count} under {listed(names)}" for count, names in by_number.items()), len(views))
    return f"{observed}; the number expected was {expected}."


def _reproduces_zeros(view: ModelView) -> bool:
    return view.offers(Capability.HURDLE) and _number(view, "observed_zeros") == _number(view, "expected_zeros")


def preferred(view: ModelView) -> str:
    """By AIC, which unlike the zeros can tell a hurdle from the others. One within 2 of the lowest is as good."""
    views = compared_by_zeros(view)
    if len(views) < 2 or not all("aic" in other.outcome.metrics for other in views):
        return ""
    best, second = sorted(views, key=_aic)[:2]
    told = f"The AIC was lowest for “{best.model.name}” ({_number(best, 'aic')})"
    if _aic(second) - _aic(best) < CLOSE_AIC:
        told += f", and about the same for “{second.model.name}” ({_number(second, 'aic')})"
    hurdle = "A hurdle model reproduces the number of zeros by construction. " * any(map(_reproduces_zeros, views))
    return f"{hurdle}{told}."


def _aic(view: ModelView) -> float:
    return known(view.outcome.metrics["aic"].estimate)


def further_models(view: ModelView) -> Iterator[Text]:
    """For the methods: the kinds of zero part that only the other models have."""
    kinds = {Capability.HURDLE: Source.HURDLE, Capability.EXCESS_ZEROS: Source.ZERO_INFLATION}
    for kind, source in kinds.items():
        if not view.offers(kind) and (other := next((one for one in view.each_model() if one.offers(kind)), None)):
            told = f", whose logistic part is for the {two_parts.zero_measure(other).modelled}."
            subject = capital(called(view.results, view.style, other.model.name))
            yield (f"{subject} was a {other.measure.model}", cite(source), told)
