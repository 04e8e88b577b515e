"""What is said of a difference in differences of two groups and two periods."""

import re
from collections.abc import Iterator
from dataclasses import replace

from statreport.report.model_view import ModelView, as_differenced
from statreport.report.outcomes.linear_probability import probability_of
from statreport.report.prose import sentence
from statreport.report.stored_values import known
from statreport.results.estimate_records import Estimate, Group
from statreport.results.two_period_records import TwoPeriods
from statreport.text.document import Text


def layout(view: ModelView) -> TwoPeriods:
    assert view.model.two_periods
    return view.model.two_periods


def period_titles(view: ModelView) -> list[str]:
    """A code or an answer would not say which period it is."""
    record = layout(view)
    titles = [view.names.level(record.period, value) for value in record.periods]
    coded = any(re.fullmatch(r"\d{1,3}|yes|no|true|false", title.lower()) for title in titles)
    return ["Before", "After"] if coded else titles


def places(view: ModelView) -> list[str]:
    """As in "among high earners", the treated group first."""
    return view.names.places(layout(view).group, layout(view).groups[::-1])


def _subject(view: ModelView) -> str:
    if event := probability_of(view):
        return f"the probability of {event}"
    return view.wording.unlogged if view.logarithm else f"the {view.wording.modelled()}"


def regressors(view: ModelView) -> str:
    record = layout(view)
    group, period = (view.names.words(name) for name in (record.group, record.period))
    if view.names.answer(record.group, record.groups[1]) or not view.names.is_named(record.group):
        group = f"group ({group})"
    return f"{group}, {period if period in ('year', 'time', 'wave') else 'period'} and their interaction"


def method_sentences(view: ModelView) -> Iterator[str]:
    if not view.model.two_periods:
        return
    treated, others = places(view)
    first, second = period_titles(view)
    when = f" from {first} to {second}" if first.isdigit() else ""
    yield (
        f"This is a difference-in-differences design: the interaction compares the change{when} {treated} with that "
        f"{others}. It assumes that the two groups would otherwise have followed parallel trends"
        f"{' on the scale of the model' * view.measure.ratio}, which two periods cannot test."
    )


def cell_texts(view: ModelView, cells: list[Group]) -> list[str]:
    """Means as a sentence has them: a logged outcome's are geometric, and an indicator's are percentages."""
    means = [known(cell.mean) for cell in cells]
    if probability_of(view):
        return [f"{text}%" for text in view.numbers.probabilities(*means)]
    if view.logarithm:
        return [view.numbers.significant(view.logarithm.base**mean) for mean in means]
    return [view.quoting.texts(mean, *_about(view, mean))[0] for mean in means]


def _about(view: ModelView, value: float) -> list[float]:
    """Limits that give a number the decimals of the main estimate."""
    effect = layout(view).effect
    if effect.lower is None or effect.upper is None:
        return []
    return [value + sign * (effect.upper - effect.lower) / 2 for sign in (-1, 1)]


def observed(view: ModelView) -> Text:
    """Each group's mean in both periods; nothing for other outcomes, whose table has their counts."""
    others, treated = layout(view).cells
    if not view.of_means or any(cell.mean is None for cell in (*treated, *others)):
        return ""
    texts, subject = cell_texts(view, [*treated, *others]), _subject(view)
    name = view.logarithm.of if view.logarithm else view.outcome.outcome
    if view.logarithm:
        subject = f"the {view.wording.mean_of(name, 'geometric mean')}"
    if not probability_of(view):
        texts = [view.names.with_unit(text, name, bare=place != 1) for place, text in enumerate(texts)]
    first, second = period_titles(view)
    when = f"between {first} and {second}" if first.isdigit() else "between the two periods"
    here, there = places(view)
    moved = f"from {texts[0]} to {texts[1]} {here}, and from {texts[2]} to {texts[3]} {there}"
    return sentence(when, f"{subject.replace('the ', f'the {view.observed.weighted}', 1)} went {moved}")


def quoted(view: ModelView, estimate: Estimate) -> Text:
    limits = view.quoting.interval(estimate)
    if probability_of(view) and estimate.estimate is not None:
        texts = view.numbers.percentages(estimate.estimate, *limits)
        return view.numbers.in_sentence(texts, view.ci, " percentage points", view.quoting.kind)
    return view.quoting.in_sentence(estimate)


def finding(view: ModelView, lead_in: str = "", test: Text = "", *, is_clear: bool | None = None) -> Text:
    """The direction, if there is evidence of one, and the estimate. `is_clear` overrules the interval."""
    view = as_differenced(view)
    effect, record = layout(view).effect, layout(view)
    if effect.estimate is None:
        return sentence("", f"the {view.quoting.name} for {view.wording.topic} could not be estimated")
    limits = view.quoting.interval(effect)
    here, there = places(view)
    amount = (f"the {view.quoting.name} was ", quoted(view, effect), (", with ", test) if test else "")
    if is_clear is None:
        is_clear = bool(limits) and not limits[0] <= 0 <= limits[1]
    if not is_clear:
        claim = f"there was no clear evidence that {_subject(view)} changed differently {here} than {there}: "
        return sentence(lead_in, (claim if limits else "", amount))
    others = view.names.members(record.group, record.groups[0], again=not here.startswith("where "))
    moved = "rose" if effect.estimate > 0 else "fell"
    return sentence(lead_in, (f"{_subject(view)} {moved} {here} relative to {others}: ", amount))


def lead_in(view: ModelView, most: int = 6) -> str:
    return view.predictors.lead_in(view.model.exposure or "", most)


def unadjusted(view: ModelView) -> Text:
    view = as_differenced(view)
    estimate = layout(view).unadjusted
    if not estimate or estimate.estimate is None or not view.predictors.is_adjusted(view.model.exposure or ""):
        return ""
    by_model = replace(view, study=view.study.changed(show_intervals="model"))
    told = (f"the {view.quoting.name} was ", quoted(by_model, estimate))
    return sentence(f"without {view.style.words.adjustment}", told)
