"""Where to look first: how well the model ranks cases that it has not seen."""

import re
from collections.abc import Iterator
from itertools import pairwise

from statreport.report.briefing.everyday_words import EverydayWords
from statreport.report.briefing.gap_phrases import (
    how_sure,
    may_be_chance,
)
from statreport.report.digits import fixed
from statreport.report.figures.canvas import COLOURS, GREY, GUIDE, Box, Canvas
from statreport.report.figures.charts import figure
from statreport.report.figures.scales import Axis, span
from statreport.report.prose import capital
from statreport.report.stored_values import known
from statreport.results.briefing_records import (
    TOP_SHARE,
    Gains,
    Gap,
)
from statreport.text.document import (
    Column,
    Figure,
    Pointer,
    Row,
    Table,
    Text,
)

COMMON = 0.4
"""Above this share with the event, the top of even a perfect ranking holds few of all the events."""
NARROW = 0.05
"""A range of shares below this width may need a decimal."""
SLIGHT_GAIN = 1.1
"""A ranking that surely finds less than this multiple of a random pick is of little use."""
CHART = (3.4, 1.55)
TOP = f"{TOP_SHARE:.0%}"


def _ranked(words: EverydayWords, gains: Gains) -> str:
    by = f"predicted {re.sub('^(average|typical) (figure for )?', '', words.figure)}"
    if words.is_share:
        by = f"the predicted chance {words.event.chance}"
    if gains.source == "validation":
        return f"To test the model, we ranked {words.counted(gains.n)} from a separate file by {by}."
    complete = " with complete records" * (gains.source != "folds")
    held = words.view.people.plural if words.view.people and words.view.model.clusters else words.unit
    others = held + ("'" if held.endswith("s") else "'s")
    data = f"other {others} data" if " " not in held else "the rest of the data"
    return f"We ranked the {words.unit}{complete} by {by}, scoring each with a model built on {data}."


def _captured(words: EverydayWords, gains: Gains) -> tuple[str, str]:
    """Where the event is common, a fifth of the cases has no room for all that have it, nor the rest for all.

    The second text says so, where the range reaches that limit.
    """
    captured, lower, upper = known(gains.captured), known(gains.lower), known(gains.upper)
    is_cut = False
    if words.is_share and gains.overall > 0:
        lower = max(lower, min(1 - (1 - TOP_SHARE) / gains.overall, captured))
        if upper > (ceiling := max(TOP_SHARE / gains.overall, captured)):
            upper, is_cut = ceiling, True
    texts = [words.view.numbers.percent(share) for share in (captured, lower, upper)]
    if len(set(texts)) < len(texts) and upper - lower < NARROW:
        texts = [fixed(100 * share, 1) for share in (captured, lower, upper)]
    most = f" A perfect ranking would find {texts[2]}%." * is_cut
    return f"{texts[0]}% of {_all_events(words)} (likely range {texts[1]}% to {texts[2]}%)", most


def of_gains(words: EverydayWords, gains: Gains) -> Text:
    tested = _ranked(words, gains)
    top, overall = words.values(gains.top, gains.overall)
    after = ""
    if gains.captured is None:
        found = f"The {words.figure} was {top} in the highest-ranked {TOP} of {words.unit}, against {overall} overall"
        gap = Gap(value=0, against=0, at_value=0, at_against=0, lower=gains.lower, upper=gains.upper)
        size = gains.top - gains.overall
        after = f" That is about {words.difference(size)} {'higher' if size > 0 else 'lower'}{how_sure(words, gap)}"
        if not words.view.logarithm and not may_be_chance(gap):  # a size would not match the rounded figures
            likely = words.likely_range(known(gains.lower), known(gains.upper))
            after = f" Allowing for chance, the gap between the two is probably {likely}."
    else:
        captured, after = _captured(words, gains)
        found = f"The {TOP} with the highest predicted chance included {captured}"
        if not words.is_share:
            found = f"The highest-ranked {TOP}{f', counted in {words.time_watched},' * words.is_rate} "
            found += f"accounted for {captured}"
        found += f"; a random pick of the same size would find {TOP}"
        if words.is_share and gains.overall > COMMON:
            after += f" In the highest-ranked {TOP}, "
            after += f"{top} {words.deed}" if words.deed else f"the {words.figure} was {top}"
            after += f", against {overall} overall."
        if known(gains.upper) < SLIGHT_GAIN * TOP_SHARE:
            after += " The ranking is therefore little better than picking at random."
    return (f"{tested} {found}", Pointer("gains"), f".{after}")


def no_better_than_chance(words: EverydayWords, gains: Gains) -> str:
    """A ranking that is not to be used needs neither its method nor a chart."""
    top, overall = words.values(gains.top, gains.overall)
    verdict = "may be" if gains.top > gains.overall else "is"
    return (
        f"The model's ranking of {words.unit} {verdict} no better than chance, so do not rely on it. In a test, "
        f"the {words.figure} was {top}{words.per} in the highest-ranked {TOP}, against {overall} overall."
    )


def _all_events(words: EverydayWords) -> str:
    if not words.is_share:
        if words.outcome.removeprefix("the ").startswith("number of "):
            return f"all {words.outcome.partition('number of ')[2]}"
        return f"all {words.outcome}" if words.counts_things else f"the total {words.outcome.removeprefix('the ')}"
    return words.event.cases + words.by_time


def gains_table(words: EverydayWords) -> Iterator[Table]:
    """A tenth's part of the total is the step in the stored curve; its lift is that part over 0.1."""
    if not (gains := words.briefing.gains):
        return
    stored = {round(share, 6): value for share, value in zip(gains.shares, gains.curve, strict=True)}
    curve = [stored[tenth / 10] for tenth in range(1, 11)]
    titles = ["Tenth", capital(words.figure) + words.per]
    if gains.captured is None:
        totals = [0, *(tenth * mean for tenth, mean in enumerate(curve, 1))]
        columns = [words.values(*(after - before for before, after in pairwise(totals))), words.values(*curve)]
        titles.append("With all higher tenths")
        explained = []
    else:
        lifts = [max(10 * (after - before), 0) for before, after in pairwise([0.0, *curve])]
        columns = [words.values(*(lift * gains.overall for lift in lifts)), [fixed(lift, 2) for lift in lifts]]
        columns.append([f"{fixed(100 * found, 0)}%" for found in curve])
        columns.append([fixed(10 * found / tenth, 2) for tenth, found in enumerate(curve, 1)])
        titles += ["Lift", "Cumulative gain", "Cumulative lift"]
        explained = [
            "Lift is a tenth's figure over the overall one. Cumulative gain is the share of "
            f"{_all_events(words)} in that tenth or a higher one."
        ]
    names = ["1 (highest)", *map(str, range(2, 10)), "10 (lowest)"]
    rows = [Row(list(cells)) for cells in zip(names, *columns, strict=True)]
    heads = [Column(title, numeric=bool(place)) for place, title in enumerate(titles)]
    yield Table("gains", "Gains by tenth of the ranking", heads, rows, [_ranked(words, gains), *explained])


def gains_chart(words: EverydayWords, gains: Gains) -> Figure:
    across = [100 * share for share in gains.shares]
    if gains.captured is None:
        heights = [words.scaled(value) for value in gains.curve]
        chance = [words.scaled(gains.overall)] * 2
        vertical = Axis(span(heights, chance, margin=0.15), "Typical" if words.view.logarithm else "Average")
        what, marked = f"{capital(words.figure)} at the top of the ranking", words.scaled(gains.top)
    else:
        across, heights, chance = [0, *across], [0, *(100 * value for value in gains.curve)], [0, 100]
        vertical = Axis((0, 102), "Found, %")
        what, marked = f"Share of {_all_events(words)} at the top of the ranking", 100 * gains.captured
        what = f"How well the ranking picks out {_all_events(words).removeprefix('all ')}" if words.is_share else what
    ranked = words.time_watched if words.is_rate else words.unit

    def draw(canvas: Canvas) -> None:
        axes = canvas.panel(Box(0, 0, *CHART), Axis((0, 100), f"Top % of {ranked}"), vertical)
        axes.plot([0, 100], chance, **GUIDE)
        axes.plot(across, heights, color=COLOURS[0])
        axes.plot([100 * TOP_SHARE], [marked], "o", color=COLOURS[0], markersize=4)
        below = (62, 50) if gains.captured is not None else (2, chance[0])
        axes.annotate(
            "Random pick", below, (0, 2 if gains.captured is None else -4), textcoords="offset points", color=GREY
        )

    caption = f"{what}. The further the curve is above the line for a random pick, the better the ranking."
    return figure("gains", caption, f"{what}, beside a random pick.", CHART, draw)
