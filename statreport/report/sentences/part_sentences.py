"""Sentences about the two parts of a model of counts, and about how many zeros a model of counts expects."""

from statreport.errors import listed
from statreport.report import two_parts
from statreport.report.model_view import ModelView
from statreport.report.prose import sentence
from statreport.report.sentences.performance_text import apparent_text
from statreport.report.words import comparison_words
from statreport.results.estimate_records import Effect
from statreport.text.document import Text, joined


def of_exposure(view: ModelView, term: str) -> Text:
    """Follows the difference in the overall mean, and says where it arises."""
    counts, zeros = (_only_comparison(part, term) for part in (view, two_parts.zero_view(view)))
    if counts is None:
        return "The estimates of the model's count part and zero part are given separately."
    told: Text = ("the count-part ratio was ", view.quoting.in_sentence(counts))
    if zeros:
        told = (told, f", and the odds ratio of {two_parts.odds_of(view)} was ", view.quoting.in_sentence(zeros))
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


def zeros(view: ModelView) -> Text:
    """Observed against expected, and among several models the one that AIC prefers."""
    views = compared_by_zeros(view)

    def number(other: ModelView, name: str) -> str:
        return apparent_text(other, name, other.outcome.metrics[name])

    observed = f"There were {number(view, 'observed_zeros')} zeros"
    if len(views) == 1:
        return f"{observed}, and the model expected {number(view, 'expected_zeros')}."
    by_number: dict[str, list[str]] = {}
    for other in views:
        by_number.setdefault(number(other, "expected_zeros"), []).append(f"“{other.model.name}”")
    expected = listed((f"{count} ({', '.join(names)})" for count, names in by_number.items()), len(views))
    criteria = [metric.estimate if (metric := other.outcome.metrics.get("aic")) else None for other in views]
    best = ""
    if None not in criteria:
        lowest = views[criteria.index(min(value for value in criteria if value is not None))]
        best = f"The AIC was lowest for “{lowest.model.name}” ({number(lowest, 'aic')})."
    return joined([f"{observed}; the models expected {expected}.", best])
