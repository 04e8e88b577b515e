"""The one page of a change that reached one of two groups, both seen before and after it."""

from statreport.report.briefing.everyday_words import EverydayWords
from statreport.report.sentences import two_period_sentences
from statreport.results.sensitivity_records import side_of

ASSUMPTION = "This assumes that, without the change, both groups would have followed the same trend."


def finding(words: EverydayWords) -> str:
    view = words.view
    effect = two_period_sentences.layout(view).effect
    if effect.estimate is None:
        return "The data cannot tell whether the two groups changed differently."
    here, there = two_period_sentences.places(view)
    size = f"{words.difference(effect.estimate)} {'higher' if effect.estimate > 0 else 'lower'}"
    allowed = ", allowing for other factors" * view.predictors.is_adjusted(effect.term)
    told = f"Afterwards, the {words.figure} {here} was {size} than we would expect from the trend {there}{allowed}"
    if effect.lower is None or effect.upper is None:
        return f"{told}, but the data cannot tell how sure that is."
    chance = "" if side_of(effect) else ", but this could be chance"
    return f"{told}{chance} (likely range {words.likely_range(effect.lower, effect.upper)})."
