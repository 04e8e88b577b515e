"""The one page of a model that predicts for nobody, because it has instruments or absorbed effects."""

from collections.abc import Iterator
from dataclasses import replace

from statreport.errors import listed
from statreport.report.briefing.everyday_words import EverydayWords
from statreport.report.model_view import ModelView
from statreport.report.notes import instrument_notes
from statreport.report.prose import capital
from statreport.report.words import comparison_words
from statreport.results.estimate_records import Effect

MOST_TOLD = 3
MOST_NAMED = 4


def applies(view: ModelView) -> bool:
    return bool(view.model.instrumentation or view.model.absorbed)


def subjects(view: ModelView) -> list[str]:
    """The exposure, or without one the predictors that are instrumented."""
    if view.model.exposure:
        return [view.model.exposure]
    instrumented = view.model.instrumentation.predictors if view.model.instrumentation else []
    return (instrumented or list(view.predictors))[:MOST_TOLD]


def is_instrumented(view: ModelView) -> bool:
    """Whether the page's subject is, since an exposure may be only a control."""
    return bool(view.model.instrumentation and subjects(view)[0] in view.model.instrumentation.predictors)


def findings(words: EverydayWords, term: str) -> Iterator[str]:
    view = words.view
    words = replace(words, in_percent=view.measure.ratio)
    rows = [row for row in view.predictors.comparisons(term) if row.estimate is not None]
    if not rows:
        yield f"The data cannot tell how the {words.figure} differs with it, all else being equal."
    is_long_curve = len(rows) > MOST_TOLD and rows[0].kind == "contrast"
    for row in [rows[0], rows[-1]] if is_long_curve else rows[:MOST_TOLD]:
        yield _finding(words, row)
    if len(rows) > MOST_TOLD:
        yield "The supplement has the other comparisons."


def _finding(words: EverydayWords, row: Effect) -> str:
    view = words.view
    assert row.estimate is not None
    compared = comparison_words.versus(view.names, row)
    if row.kind == "contrast":
        compared = comparison_words.after_measure(view.names, row)
    place = comparison_words.stratum(view.names, row.stratum) if row.stratum else ""
    if view.quoting.too_extreme(row.estimate):
        return capital(f"{place} the data cannot tell the size of the gap {compared}.".lstrip())
    size = _signed(words, row.estimate)
    told = f"{place}{', ' * bool(place)}we estimate that the {words.figure} is {size} {compared}"
    if other := view.predictors[row.term].relative_to:
        beyond = comparison_words.stratum(view.names, other)
        told += f", beyond any such gap {beyond}"
    limits = view.quoting.interval(row)
    if not limits or view.quoting.too_extreme(*limits):
        return capital(f"{told}, but {_without_a_range(words, row)}.")
    chance = ", but this could be chance" * (limits[0] <= 0 <= limits[1])
    return capital(f"{told}{chance} (likely range {words.likely_range(*limits)}).")


def _signed(words: EverydayWords, value: float) -> str:
    return f"{words.difference(value)} {'higher' if value > 0 else 'lower'}"


def _without_a_range(words: EverydayWords, row: Effect) -> str:
    """Anderson and Rubin's set is of a coefficient, so it speaks only for an effect that is a multiple of one."""
    view, key = words.view, (row.term, row.level)
    found = next((one for one in view.model.anderson_rubin if (one.term, one.level) == key), None)
    slope = next((one.estimate for one in view.model.coefficients if (one.term, one.level) == key), None)
    if not (found and slope and row.estimate) or row.stratum or row.kind == "contrast" or found.lower is not None:
        return "the data cannot tell how sure that is"
    distrust = "do not rely on that figure"
    if found.shape == "whole line":
        return f"{distrust}: its likely range has no limits, so the data rule out no value, higher or lower"
    if found.shape == "two rays":
        ends = sorted(end * row.estimate / slope for piece in found.pieces for end in piece if end is not None)
        told = f"{distrust}: its likely range has no limits, so the truth could be far higher or far lower"
        if len(ends) != 2 or view.quoting.too_extreme(*ends):
            return told
        return f"{told}. The data rule out only values from {_signed(words, ends[0])} to {_signed(words, ends[1])}"
    if found.shape == "empty":
        return f"{distrust}: no value agrees with all of {instrument_notes.instruments(view, MOST_NAMED)}"
    return f"{distrust}: the values that fit the data do not form one range around it"


def method(words: EverydayWords) -> Iterator[str]:
    view = words.view
    if view.model.instrumentation:
        doubted = instrument_notes.instrumented(view)
        yield (
            f"Hidden factors could drive {words.outcome} as well as {doubted}, so we used only the differences in "
            f"{doubted} that go with {instrument_notes.instruments(view, MOST_NAMED)}."
        )
    if view.model.absorbed:
        each = listed(f"each {view.names.product(effect.columns)}" for effect in view.model.absorbed)
        yield f"We allowed for the usual level of {each}, so a difference in those levels does not count."
    told = set(map(view.names.source, subjects(view)))
    if others := [name for name in view.predictors.others(subjects(view)[0]) if name not in told]:
        named = listed(others) if len(others) <= MOST_NAMED else "other factors"
        yield f"We also allowed for {named}."


def left_out(words: EverydayWords) -> str:
    """The overall figure is of the rest, and without rows of zeros it is higher than that of the whole file."""
    flow = words.view.data.flow
    reasons = {"zeros": "from groups whose outcome was always zero", "singleton": "with no other in their group"}
    counts = {why: sum(step.removed for step in flow if step.kind == kind) for kind, why in reasons.items()}
    told = [f"{count:,} {'record' if count == 1 else 'records'} {why}" for why, count in counts.items() if count]
    return f"That leaves out {listed(told)}, which allow no comparison." if told else ""


def assumptions(words: EverydayWords) -> Iterator[str]:
    view = words.view
    if view.model.instrumentation:
        doubted, instruments = instrument_notes.instrumented(view), instrument_notes.instruments(view, MOST_NAMED)
        yield (
            f"This assumes that the only link from {instruments} to {words.outcome} is through {doubted}, "
            "which the data cannot prove."
        )
        if is_instrumented(view):
            yield "If there is another, this is a pattern and not a cause."
            yield f"The estimate is for those {words.unit} in which {doubted} would shift with {instruments}."
