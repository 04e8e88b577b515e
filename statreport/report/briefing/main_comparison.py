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
from statreport.results.briefing_records import Gap
from statreport.text.english import in_quotes, in_words


def of_exposure(words: EverydayWords, term: str) -> Iterator[str]:
    view, briefing = words.view, words.briefing
    arms = [(arm.level, arm.value) for arm in briefing.arms if arm.value is not None]
    if arms:
        arms.sort(key=lambda arm: bool(briefing.exposure) and arm[0] == briefing.exposure[0].against)
        places = words.places(term, [level for level, _ in arms])
        first, *values = words.values(*(value for _, value in arms))
        *others, last = map(" ".join, zip([first + words.per, *values], places, strict=True))
        raw = "in the raw data, " * (len(arms) > 2 and len(view.model.predictors) > 1)
        yield capital(f"{raw}{words.figure_was} {f'{listed(others)}, against {last}' if others else last}.")
    alike = "All else being equal, " if len(view.model.predictors) > 1 else ""
    if view.score:
        alike = f"With the groups made alike in {view.score.variables(MOST_NAMED)}, "
    told = briefing.exposure[:MOST_GAPS]
    if not arms and len(briefing.exposure) > 1:
        told = sorted((gap for gap in briefing.exposure if not may_be_chance(gap)), key=_size)[::-1][:MOST_GAPS]
        yield from _of_many_groups(words, term, told, alike)
    else:
        yield from _of_each_gap(words, term, alike, after_arms=bool(arms))
    yield from _remarks(words, term, told, len(arms))


def _size(gap: Gap) -> float:
    return abs(gap.at_value - gap.at_against)


def _of_many_groups(words: EverydayWords, term: str, told: list[Gap], alike: str) -> Iterator[str]:
    """The highest and the lowest of them, and then those that clearly differ from the reference."""
    gaps = words.briefing.exposure
    reference, has_levels = gaps[0].against, all(gap.reach == "levels" for gap in gaps)
    means = {reference: gaps[0].at_against} | {gap.value: gap.at_value for gap in gaps}
    low, *_, high = sorted(means, key=means.__getitem__)
    here, there = words.places(term, [high, low])
    first, second, usual = words.values(means[high], means[low], means[reference])
    if has_levels:
        here, there = f"{here} ({first}{words.per})", f"{there} ({second})"
    some = f", of the {in_words(len(means))} groups compared" * (
        len(means) < len(words.view.names.levels.get(term, []))
    )
    yield capital(f"{alike}the estimated {words.figure} was highest {here} and lowest {there}{some}.")
    for gap in told:
        size, places = gap.at_value - gap.at_against, " than ".join(words.places(term, [gap.value, reference]))
        if gap.reach == "direction":
            yield capital(without_levels(words, term, gap))
        else:
            yield f"It was {words.difference(size)} {'higher' if size > 0 else 'lower'} {places}{how_sure(words, gap)}"
    if len(told) < sum(not may_be_chance(gap) for gap in gaps):
        yield "The supplement has the smaller gaps."
    elif len(told) < len(gaps):
        figure = f"{words.places(term, [reference, gaps[0].value])[0]}{f' ({usual})' * has_levels}"
        yield f"Every {'other ' * bool(told)}difference from the estimate {figure} could be chance."


def _of_each_gap(words: EverydayWords, term: str, alike: str, *, after_arms: bool) -> Iterator[str]:
    view, briefing = words.view, words.briefing
    for gap in briefing.exposure:
        places = words.places(term, [gap.value, gap.against])
        if not after_arms and not isinstance(gap.value, str):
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
        if gap.reach == "direction" or gap.reach == "size" and not after_arms:
            yield capital(alike + without_levels(words, term, gap))
            continue
        if not after_arms:
            yield capital(f"{alike}the estimated {words.figure} was {words.against(gap, places)}.")
        where = f" {places[0]}" if after_arms else ""
        if len(briefing.exposure) > 1:
            where = f" {' than '.join(places)}"
        subject = "It was" if gap is not briefing.exposure[0] else "That is"
        if after_arms and alike:
            figure = words.figure if view.logarithm else words.brief_figure
            subject = f"{alike}we estimate that the {figure} was"
        if not after_arms and not view.logarithm and not may_be_chance(gap):
            yield f"That is a gap of {words.difference(size)}{how_sure(words, gap)}"
            break
        yield f"{subject} {words.difference(size)} {'higher' if size > 0 else 'lower'}{where}{how_sure(words, gap)}"
        alike = ""


def _remarks(words: EverydayWords, term: str, told: list[Gap], arms: int) -> Iterator[str]:
    view, briefing = words.view, words.briefing
    if confined := next((gap for gap in told if gap.confined_in), None):
        yield extrapolation(words, term, confined)
    reversed_gaps = [gap for gap in told if gap.reverses and not gap.misfit and not may_be_chance(gap)]
    if reversed_gaps and arms:  # whose raw figures have just been given
        where = f"{listed(words.places(term, [gap.value for gap in reversed_gaps]))}, " if arms > 2 else ""
        yield capital(where + _why_reversed(words))
    else:
        yield from (reversal(words, term, gap) for gap in reversed_gaps)
    if modifiers := next((row.modifiers for row in view.model.predictors if row.term == view.model.exposure), []):
        yield f"That gap is an average, and may vary with {listed(map(view.names.words, modifiers), 3)}."
    yield from _by_subgroup(words)
    if not briefing.exposure:
        yield "The data cannot tell how large the gap is, all else being equal."


def _by_subgroup(words: EverydayWords) -> Iterator[str]:
    """What the tests of interaction find. Only a difference in means is in the page's own terms."""
    view, steady = words.view, []
    for analysis in subgroups_of(view):
        term = analysis.term
        noun = None if words.rule(term, "True") else words.noun(term)
        if not any(p_value < view.significance for p_value in analysis.p_values):
            steady += [noun] if noun and analysis.p_values else []
            continue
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
    if steady:
        subject = "the gap" if words.briefing.arms else "this link"
        yield f"We found no clear sign that {subject} varies with {listed(steady, last='or')}."


def _why_reversed(words: EverydayWords) -> str:
    others = [words.noun(row.term) for row in words.view.model.predictors if row.term != words.view.model.exposure]
    mix = others[0] if len(others) == 1 and others[0] else "other ways that the model allows for"
    return f"the raw figures point the other way because the {words.unit} being compared also differ in {mix}."
