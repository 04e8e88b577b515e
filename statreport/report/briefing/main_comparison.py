"""The page's sentences on the exposure."""

from collections.abc import Iterator

from statreport.errors import listed
from statreport.report.briefing.everyday_words import EverydayWords
from statreport.report.briefing.gap_phrases import (
    MOST_GAPS,
    MOST_NAMED,
    as_observed,
    extrapolation,
    how_sure,
    may_be_chance,
    reversal,
    without_levels,
)
from statreport.report.briefing.per_step import per_step
from statreport.report.prose import capital
from statreport.report.stored_values import known
from statreport.report.subgroup_view import subgroups_of
from statreport.text.english import in_quotes


def of_exposure(words: EverydayWords, term: str) -> Iterator[str]:
    view, briefing = words.view, words.briefing
    arms = [(arm.level, arm.value) for arm in briefing.arms if arm.value is not None]
    if arms:
        arms.sort(key=lambda arm: bool(briefing.exposure) and arm[0] == briefing.exposure[0].against)
        places = words.places(term, [level for level, _ in arms])
        first, *values = words.values(*(value for _, value in arms))
        *others, last = map(" ".join, zip([first + words.per, *values], places, strict=True))
        yield f"The {words.figure} was {f'{listed(others)}, against {last}' if others else last}."
    alike = "All else being equal, " if len(view.model.predictors) > 1 else ""
    if view.score:
        alike = f"With the groups made alike in {view.score.variables(MOST_NAMED)}, "
    for gap in briefing.exposure[:MOST_GAPS]:
        places = words.places(term, [gap.value, gap.against])
        if not arms and not isinstance(gap.value, str):
            places = words.places(term, [gap.value, gap.against], is_number=True, named=True)
        size = gap.at_value - gap.at_against
        if stepped := per_step(words, term, gap):
            yield capital(alike + stepped)
            if gap.reach == "levels" and not gap.misfit:
                yield f"The estimated {words.brief_figure} was {words.against(gap, places)}."
            continue
        if gap.misfit:
            yield as_observed(words, term, gap)
            continue
        if gap.reach == "direction" or gap.reach == "size" and not arms:
            yield capital(alike + without_levels(words, term, gap))
            continue
        if not arms:
            yield capital(f"{alike}the estimated {words.figure} was {words.against(gap, places)}.")
        where = f" {places[0]}" if len(briefing.exposure) > 1 or arms else ""
        if len(briefing.exposure) > 1:
            where = f" {' than '.join(places)}"
        subject = "It was" if gap is not briefing.exposure[0] else "That is"
        if arms and alike:
            subject = f"{alike}we estimate that the {words.brief_figure} was"
        if not arms and len(briefing.exposure) == 1 and not view.logarithm and not may_be_chance(gap):
            yield f"That is a gap of {words.difference(size)}{how_sure(words, gap)}"
            break
        yield f"{subject} {words.difference(size)} {'higher' if size > 0 else 'lower'}{where}{how_sure(words, gap)}"
        alike = ""
    for gap in briefing.exposure[:MOST_GAPS]:
        if gap.confined_in and gap is next(one for one in briefing.exposure if one.confined_in):
            yield extrapolation(words, term, gap)
        if gap.reverses and not gap.misfit and not may_be_chance(gap):
            is_evident = len(arms) == 2  # from the raw figures just given
            yield _why_reversed(words) if is_evident else reversal(words, term, gap)
    if modifiers := next((row.modifiers for row in view.model.predictors if row.term == view.model.exposure), []):
        yield f"That gap is an average, and may vary with {listed(map(view.names.words, modifiers), 3)}."
    yield from _by_subgroup(words)
    if len(briefing.exposure) > MOST_GAPS:
        yield "The supplement has the other groups."
    if not briefing.exposure:
        yield "The data cannot tell how large the gap is, all else being equal."


def _by_subgroup(words: EverydayWords) -> Iterator[str]:
    """Where the test of interaction finds a difference. Only a difference in means is in the page's own terms."""
    view = words.view
    for analysis in subgroups_of(view):
        if not any(p_value < view.significance for p_value in analysis.p_values):
            continue
        term = analysis.term
        noun = None if words.rule(term, "True") else words.noun(term)
        noun = noun or in_quotes(analysis.names.bare(term))
        rows = [row for row in analysis.rows if row.estimate is not None]
        is_one_gap = len(words.briefing.exposure) == 1 and len(rows) > 1 and all(row.kind == "level" for row in rows)
        if not is_one_gap or not view.of_means or view.measure.ratio:
            yield f"The strength of that link varies with {noun}, as the supplement shows."
            continue
        rows.sort(key=lambda row: known(row.estimate))
        ends = sorted((rows[0], rows[-1]), key=lambda row: abs(known(row.estimate)))
        sizes = [known(row.estimate) for row in ends]
        first, second = (f"{words.difference(size)} {'higher' if size > 0 else 'lower'}" for size in sizes)
        here, there = words.places(term, [row.level or "" for row in ends])
        yield f"That estimate varies with {noun}, from {first} {here} to {second} {there}."


def _why_reversed(words: EverydayWords) -> str:
    others = [words.noun(row.term) for row in words.view.model.predictors if row.term != words.view.model.exposure]
    mix = others[0] if len(others) == 1 and others[0] else "other ways that the model allows for"
    return f"The raw figures point the other way because the {words.unit} being compared also differ in {mix}."
