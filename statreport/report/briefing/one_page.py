"""The page itself: how often, what matters most, by segment, and whom to act on first."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from statreport.errors import listed
from statreport.report.adoption_view import AdoptionView, leading_adoption
from statreport.report.briefing import adoption_page, effect_page, mediation_page
from statreport.report.briefing.cautions import cautions
from statreport.report.briefing.everyday_words import YES_AND_NO, EverydayWords
from statreport.report.digits import fixed
from statreport.report.figures import event_study_plot, visit_plot
from statreport.report.figures.canvas import COLOURS, GREY, GUIDE, Box, Canvas
from statreport.report.figures.charts import figure
from statreport.report.figures.scales import Axis, span
from statreport.report.mediation_view import mediation_in
from statreport.report.model_view import ModelView
from statreport.report.prose import capital
from statreport.report.sections import restricted_means_section
from statreport.report.sentences import adoption_sentences
from statreport.report.visit_view import VisitView, visits_of
from statreport.results.briefing_records import MOST_DRIVERS, TOP_SHARE, Driver, Gains, Gap, Seen, Segment
from statreport.results.capabilities import Capability
from statreport.text.document import (
    Block,
    Bullets,
    Column,
    Figure,
    Item,
    Paragraph,
    Pointer,
    Row,
    Span,
    Table,
    Text,
    joined,
)
from statreport.text.english import in_quotes, in_words

MOST_ROWS = 6
MOST_GAPS = 3
MOST_NAMED = 4
MOST_CLASSES = 5
FEW_CASES = 30
COMMON = 0.4
"""Above this share with the event, the top of even a perfect ranking holds few of all the events."""
PROMISING = 0.25
"""Above this share, a ranking that may be chance is not said to be."""
CHART = (3.4, 1.55)
TOP = f"{TOP_SHARE:.0%}"


def everyday(view: ModelView) -> EverydayWords:
    assert view.model.briefing
    return EverydayWords(view, view.model.briefing)


def title(view: ModelView) -> str:
    subject = capital(everyday(view).outcome.strip("“”"))
    exposure = everyday(view).briefing.exposure_term
    return f"{subject} by {view.names.words(exposure)}" if exposure else f"{subject}: in brief"


def blocks(view: ModelView) -> Iterator[Block]:
    words, visits = everyday(view), visits_of(view)
    if adoption := leading_adoption(view):
        yield from _of_adoption(words, adoption)
        return
    if effect_page.applies(view) and not mediation_in(view):
        yield from _of_an_effect(words)
        return
    if visits:
        yield _led("Who was followed", _followed(visits))
    if visits and visits.leads:
        yield from _by_visit(words, visits)
        return
    yield _led("How often it happens" if words.is_share else "Overall", _overall(words), is_finding=True)
    if mediation := mediation_in(view):
        exposure = capital(view.names.bare(view.model.exposure or ""))
        yield _led(exposure, joined(mediation_page.findings(mediation)), is_finding=True)
        yield _doubts(words, mediation_page.assumption(mediation))
        return
    if term := words.briefing.exposure_term:
        told = filter(None, [*_exposure(words, term), restricted_means_section.in_everyday_words(view)])
        yield _led(capital(view.names.bare(term)), " ".join(told), is_finding=True)
    yield from _drivers(words)
    rows = shown_segments(words.briefing.segments, with_arms=bool(words.briefing.arms))
    if remarks := list(filter(None, [_of_adjustment(words), _of_segments(words, rows) if rows else ""])):
        yield Paragraph(tuple(remarks))
    if rows:
        yield segment_table(words, rows, "segments")
    heading = "How well it can be predicted" if view.of_means else "Where to look first"
    if gains := words.briefing.gains:
        yield _led(heading, _gains(words, gains), is_finding=True)
        yield _gains_chart(words, gains)
    elif words.briefing.no_gains:
        yield _led(heading, "The data were too thin to test a ranking, so none is offered.")
    yield _led("What could change this", " ".join(cautions(words)))


def _led(lead_in: str, text: Text, *, is_finding: bool = False) -> Paragraph:
    return Paragraph((Span(f"{lead_in}.", strong=True), " ", text), "lead" if is_finding else "")


def _followed(visits: VisitView) -> str:
    schedule = visits.schedule
    people, last = sum(group.people for group in schedule.groups), schedule.visits[-1]
    seen = sum(visits.mean(level, last).seen for level in visits.levels)
    told = f"We followed {people:,} {visits.people} over {in_words(len(schedule.visits))} visits"
    return f"{told}; {seen:,} of them were seen {visits.at(last)}." if seen < people else f"{told}."


def _by_visit(words: EverydayWords, visits: VisitView) -> Iterator[Block]:
    """Where the gap between the groups changes over time, an average over the visits would not be it."""
    view, term, last = words.view, visits.schedule.term or "", visits.schedule.visits[-1]
    seen = {level: value for level in visits.levels if (value := visits.mean(level, last).observed_mean) is not None}
    figures = map(" ".join, zip(words.values(*seen.values()), words.places(term, list(seen)), strict=True))
    told = [f"{capital(visits.at(last))}, the {words.figure}{words.per} was {listed(figures)}."]
    for row in visits.differences(last, "difference")[:MOST_GAPS]:
        if row.estimate is not None:
            gap = Gap(value=row.level, against=row.against, at_value=0, at_against=0, lower=row.lower, upper=row.upper)
            size = f"{words.difference(row.estimate)} {'higher' if row.estimate > 0 else 'lower'}"
            places = " than ".join(words.places(term, [row.level, row.against]))
            told.append(f"Using every visit, we estimate that it was then {size} {places}{_how_sure(words, gap)}")
    yield _led(capital(view.names.bare(term)), " ".join(told), is_finding=True)
    if (test := view.model.visit_test) and test.p_value is not None:
        changed = "changed" if test.p_value < view.significance else "did not clearly change"
        yield _led("Over time", (f"The gap {changed} from visit to visit", Pointer("visit-means"), "."))
    yield visit_plot.figure(visits)
    yield _led("What could change this", " ".join(cautions(words)))


def _of_adoption(words: EverydayWords, adoption: AdoptionView) -> Iterator[Block]:
    """A plain comparison of treated and untreated rows would mix the change with time and with who made it."""
    yield _led("Who changed", adoption_sentences.uptake(adoption))
    yield _led("What followed", adoption_page.finding(words, adoption), is_finding=True)
    if adoption.has_course:
        yield _led("Over time", ("The chart shows the gap before and after the change", Pointer("event-study"), "."))
        yield replace(event_study_plot.figure(adoption), caption=adoption_page.caption(adoption))
    yield _doubts(words, *adoption_page.assumptions(adoption))


def _of_an_effect(words: EverydayWords) -> Iterator[Block]:
    """Drivers and gains need predictions, which the model does not give."""
    view = words.view
    yield _led("Overall", f"{_overall(words)} {effect_page.left_out(words)}".rstrip(), is_finding=True)
    for term in effect_page.subjects(view):
        yield _led(capital(view.names.bare(term)), " ".join(effect_page.findings(words, term)), is_finding=True)
    yield _led("How we found this", " ".join(effect_page.method(words)))
    yield _doubts(words, *effect_page.assumptions(words))


def _doubts(words: EverydayWords, *assumptions: str) -> Paragraph:
    """Of a design's own page, which has no drivers and no table of segments."""
    return _led("What could change this", " ".join(filter(None, [*assumptions, *cautions(words, of_drivers=False)])))


def _overall(words: EverydayWords) -> str:
    view, overall = words.view, words.briefing.overall
    among = f"Among {words.counted(overall.n)}" + ", weighted to stand for the population" * (
        view.study.weight_type == "sampling"
    )
    if overall.value is None:
        return f"{among}, too few were followed for long enough to give the {words.figure}."
    [value] = words.values(overall.value)
    if words.is_share and words.event.startswith(("who ", "that ")):
        return f"{among}, {value} {words.event.partition(' ')[2]}{words.by_time}."
    if words.is_share and words.briefing.classes:
        said = f"{among}, {words.outcome} was {words.classes} for {value}."
    elif words.is_share and not words.event_noun and words.event.startswith("marked "):
        said = f"{among}, {value} were {words.event}{words.by_time}."
    elif words.events is not None and view.study.weight_type != "sampling":
        said = f"The {words.figure} was {value} ({words.events:,} of {words.counted(overall.n)})."
    else:
        said = f"{among}, the {words.figure} was {value}{words.per}."
    if view.offers(Capability.CLASS_EQUATIONS) and len(view.classes) <= MOST_CLASSES:
        shares = dict(zip(view.outcome.classes, view.outcome.shares, strict=True))
        others = [
            f"{view.names.level_words(view.outcome.outcome, name)} ({words.values(shares[name])[0]})"
            for name in view.classes
            if name not in words.briefing.classes
        ]
        said += f" This page follows that share; the others were {listed(others)}."
    return said


def _exposure(words: EverydayWords, term: str) -> Iterator[str]:
    view, briefing = words.view, words.briefing
    arms = [(arm.level, arm.value) for arm in briefing.arms if arm.value is not None]
    if arms:
        arms.sort(key=lambda arm: bool(briefing.exposure) and arm[0] == briefing.exposure[0].against)
        places = words.places(term, [level for level, _ in arms])
        *others, last = map(" ".join, zip(words.values(*(value for _, value in arms)), places, strict=True))
        told = f"{listed(others)}, against {last}" if others else last
        yield f"The {words.figure}{words.per} was {told}."
    alike = "All else being equal, " if len(view.model.predictors) > 1 else ""
    if view.score:
        alike = f"With the groups made alike in {view.score.variables(MOST_NAMED)}, "
    for gap in briefing.exposure[:MOST_GAPS]:
        places = words.places(term, [gap.value, gap.against])
        if not arms and not isinstance(gap.value, str):
            places = words.places(term, [gap.value, gap.against], is_number=True, named=True)
        size = gap.at_value - gap.at_against
        if not arms:
            yield capital(f"{alike}the estimated {words.figure}{words.per} is {words.against(gap, places)}.")
        where = f" {places[0]}" if len(briefing.exposure) > 1 or arms else ""
        subject = capital(
            f"{alike}it was" if arms and alike else "that is" if gap is briefing.exposure[0] else "it was"
        )
        if not arms and len(briefing.exposure) == 1 and not view.logarithm and not _may_be_chance(gap):
            yield f"That is a gap of {words.difference(size)}{_how_sure(words, gap)}"
            break
        yield f"{subject} {words.difference(size)} {'higher' if size > 0 else 'lower'}{where}{_how_sure(words, gap)}"
        alike = ""
    if modifiers := next((row.modifiers for row in view.model.predictors if row.term == view.model.exposure), []):
        yield f"That is an average: the gap may vary with {listed(map(view.names.words, modifiers), 3)}."
    if len(briefing.exposure) > MOST_GAPS:
        yield "The supplement has the other groups."
    if not briefing.exposure:
        yield "The data cannot tell how large the gap is, all else being equal."


def _may_be_chance(gap: Gap) -> bool:
    return gap.lower is None or gap.upper is None or gap.lower < 0 < gap.upper


def _how_sure(words: EverydayWords, gap: Gap) -> str:
    if gap.lower is None or gap.upper is None:
        return ", but the data cannot tell how sure that is."
    likely = words.likely_range(gap.lower, gap.upper)
    return f", which could be chance (likely range {likely})." if _may_be_chance(gap) else f" (likely range {likely})."


def _drivers(words: EverydayWords) -> Iterator[Block]:
    view, measured = words.view, words.briefing.drivers
    if {row.term for row in view.model.predictors} <= {view.model.exposure} or (
        view.model.exposure and not any(driver.clear for driver in measured)
    ):
        return
    lead_in = "What else matters" if view.model.exposure else "What matters most"
    clear = [driver for driver in measured if driver.clear]
    if not clear:
        unmeasured = "The data are too thin to tell the factors apart."
        yield _led(
            lead_in, "No single factor stands out clearly from chance in these data." if measured else unmeasured
        )
        return
    shown = clear[:MOST_DRIVERS]
    which = "one factor is" if len(shown) == 1 else f"{in_words(len(shown))} factors are"
    how = "most strongly" if len(clear) > len(shown) else "clearly"
    adjusted = len(view.model.predictors) > 1
    linked = f"{which} {how} linked to the {'estimated ' * (not adjusted)}{words.figure}{words.per}:"
    yield _led(lead_in, f"All else being equal, {linked}" if adjusted else capital(linked))
    items = []
    told: set[frozenset[str]] = set()
    for place, driver in enumerate(shown, 1):
        pair = frozenset([driver.term, *(name for within in driver.strata for name in within.stratum)])
        again = pair in told and driver.size <= driver.gap.at_value - driver.gap.at_against  # and not reversed
        items.append(Item(_driver(words, driver.model_copy(update={"strata": []}) if again else driver), number=place))
        told.add(pair)
    yield Bullets(items)


def _of_adjustment(words: EverydayWords) -> Text:
    view, shown = words.view, [driver.term for driver in words.briefing.drivers if driver.clear][:MOST_DRIVERS]
    if not shown or len(view.model.predictors) < 2:
        return ""
    others = [row.term for row in view.model.predictors if row.term not in shown]
    nouns = dict.fromkeys(words.noun(term) for term in others)
    named = list(filter(None, nouns))[:MOST_NAMED]
    if unnamed := sum(words.noun(term) not in named for term in others):
        [first, *_] = (term for term in others if words.noun(term) not in named)
        named.append("other factors" if unnamed > 1 else in_quotes(view.names.bare(first)))
    allowed = f", which also allows for {listed(named)}" if named else ""
    return f"These figures are estimates from a statistical model{allowed}."


def _yes_first(words: EverydayWords, driver: Driver) -> Driver:
    """A stored gap starts from the higher figure, so a list of them would flip between yes and no."""
    term, gap = driver.term, driver.gap
    answers = [words.view.names.answer(term, value) for value in (gap.value, gap.against)]
    if answers != [False, True] and (gap.value, gap.against) != ("False", "True"):
        return driver
    turned, *strata = (
        Gap(value=row.against, against=row.value, at_value=row.at_against, at_against=row.at_value, stratum=row.stratum)
        for row in (gap, *driver.strata)
    )
    return driver.model_copy(update={"gap": turned, "strata": strata})


def _driver(words: EverydayWords, driver: Driver) -> Text:
    driver = _yes_first(words, driver)
    names, gap = words.view.names, driver.gap
    places = words.places(driver.term, [gap.value, gap.against], driver.is_number, named=True)
    rule = words.rule(driver.term, gap.value)
    said = f"{words.against(gap, list(YES_AND_NO) if rule else places)}."
    if driver.strata:
        [modifier] = driver.strata[0].stratum
        wide, narrow = words.places(modifier, [within.stratum[modifier] for within in driver.strata])
        shown = words.values(*(value for row in driver.strata for value in (row.at_value, row.at_against)))
        said += f" This varies: it is {shown[0]} against {shown[1]} {wide}, but {shown[2]} against {shown[3]} {narrow}."
    elif end := driver.far_end:
        [place] = words.places(driver.term, [end.value], True, named=True)
        turn = "rises" if end.at_value > end.at_against else "falls"
        said += f" It {turn} again to {words.values(end.at_value, end.at_against)[0]} {place}."
    return Span(f"{capital(rule or names.bare(driver.term))}:", strong=True), " ", said


def _of_segments(words: EverydayWords, segments: Sequence[Segment]) -> Text:
    """A segment that is also a driver has two sets of figures, and the reader is told why."""
    terms = list(dict.fromkeys(segment.term for segment in segments))
    drivers = [driver.term for driver in words.briefing.drivers if driver.clear][:MOST_DRIVERS]
    told = f"{{label}} shows the actual figures {_by(words, terms)}"
    if set(terms) & set(drivers) and len(words.view.model.predictors) > 1:
        told += ", which can differ from these estimates"
    return Pointer("segments", told)


def _by(words: EverydayWords, terms: Sequence[str]) -> str:
    """The table's own headings name a yes or no, or several variables, better than a phrase can."""
    if len(terms) > 1 or words.rule(terms[0], "True") or not (noun := words.noun(terms[0])):
        return "in each group"
    return f"with and without {words.thing(terms[0])}" if words.is_yes_or_no(terms[0]) else f"by {noun}"


def shown_segments(segments: Sequence[Segment], *, with_arms: bool) -> list[Segment]:
    """Whole variables while they fit; or if the first does not, its largest segments."""
    shown: list[Segment] = []
    most = MOST_ROWS - with_arms
    for term in dict.fromkeys(segment.term for segment in segments):
        rows = [segment for segment in segments if segment.term == term]
        if len(shown) + len(rows) > most:
            largest = sorted(rows, key=lambda segment: -segment.n)[:most]
            return shown or [segment for segment in rows if segment in largest]
        shown += rows
    return shown


def segment_table(words: EverydayWords, segments: Sequence[Segment], key: str) -> Table:
    names, arms = words.view.names, words.briefing.arms
    terms = list(dict.fromkeys(segment.term for segment in segments))

    def cell(seen: Seen) -> str:
        if seen.value is None:
            return "not known"
        return words.values(seen.value, with_unit=False)[0] + " (few cases)" * (
            seen.n < FEW_CASES and not words.is_rate
        )

    def row(segment: Segment) -> Row:
        level = capital(names.level(segment.term, segment.level))
        name = level if len(terms) == 1 else f"{capital(names.bare(segment.term))}: {level}"
        name = capital(words.rule(segment.term, segment.level) or name)
        return Row([name, f"{segment.n:,}", *map(cell, segment.arms or [segment])])

    unit = names.unit(words.view.logarithm.of if words.view.logarithm else words.view.outcome.outcome)
    titles = [capital(names.level(arm.term, arm.level)) for arm in arms] or [
        "Share" if words.is_share else "Rate" if words.is_rate else "Typical" if words.view.logarithm else "Average"
    ]
    if words.event_noun and not arms:
        titles = [capital(f"{words.event_noun} rate")]
    stub = capital(names.variable(terms[0])) if len(terms) == 1 and not words.rule(terms[0], "True") else "Group"
    measured = f" ({unit})" * bool(unit and words.view.of_means)
    caption = f"{capital(words.figure)}{words.per}{measured} {_by(words, terms)}"
    caption += " (the supplement has more groups)" * (len(segments) < len(words.briefing.segments))
    over = capital(names.bare(arms[0].term)) if arms else ""
    columns = [Column(stub, numeric=False), Column(capital(words.unit)), *(Column(title, over) for title in titles)]
    return Table(key, caption, columns, list(map(row, segments)))


def _gains(words: EverydayWords, gains: Gains) -> Text:
    percent = words.view.numbers.percent
    tested = f"We tested our predictions by ranking {words.counted(gains.n)} from a separate file."
    if gains.source != "validation":
        whose = " with complete records" * (gains.source != "folds")
        tested = f"We ranked the {words.unit}{whose} by their predictions, each made from the others' data."
    top, overall = words.values(gains.top, gains.overall)
    compared = f"{top} in the top {TOP}, against {overall} overall"
    after = ""
    if gains.captured is None:
        found = f"The {words.figure} was {compared}"
        if gains.lower is not None and gains.upper is not None:
            after = f" The likely range of that gap is {words.likely_range(gains.lower, gains.upper)}."
    else:
        assert gains.lower is not None and gains.upper is not None
        limits = [percent(gains.lower), percent(gains.upper)]
        captured = percent(gains.captured)
        if limits[0] == limits[1]:
            captured, *limits = (fixed(100 * share, 1) for share in (gains.captured, gains.lower, gains.upper))
        found = (
            f"The top {TOP}{f', counted in {words.time_watched},' * words.is_rate} accounted for "
            f"{captured}% of {_all_events(words)} (likely range {limits[0]}% to {limits[1]}%), "
            f"against {TOP} for a random pick"
        )
        if words.is_share and gains.overall > COMMON:
            after = f" The {words.figure} was {compared}."
    said = (f"{tested} {found}", Pointer("gains"), f".{after}")
    if gains.beats_chance:
        return said
    promising = gains.top > gains.overall if gains.captured is None else gains.captured > PROMISING
    verdict = "The model may do no better than chance" if promising else "The model does no better than chance here"
    return (said, f" {verdict}, so do not rely on its ranking.")


def _all_events(words: EverydayWords) -> str:
    if not words.is_share:
        if words.outcome.removeprefix("the ").startswith("number of "):
            return f"all {words.outcome.partition('number of ')[2]}"
        return f"all {words.outcome}" if words.counts_things else f"the total {words.outcome.removeprefix('the ')}"
    if words.event_noun:
        return f"all {words.event_noun} cases{words.by_time}"
    return f"those {words.event}{words.by_time}"


def _gains_chart(words: EverydayWords, gains: Gains) -> Figure:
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

    return figure("gains", what, f"{what}, beside a random pick.", CHART, draw)
