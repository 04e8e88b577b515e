"""The page itself: how often, what matters most, by segment, and whom to act on first."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from statreport.errors import listed
from statreport.report.adoption_view import AdoptionView, leading_adoption
from statreport.report.briefing import adoption_page, effect_page, mediation_page
from statreport.report.briefing.cautions import cautions, few_left_out, large_shift
from statreport.report.briefing.everyday_words import EverydayWords
from statreport.report.briefing.followed_event import value_of_outcome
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
from statreport.report.stored_values import known
from statreport.report.visit_view import VisitView, visits_of
from statreport.results.briefing_records import LIKELY_P, MOST_DRIVERS, TOP_SHARE, Driver, Gains, Gap, Seen, Segment
from statreport.results.capabilities import Capability
from statreport.results.record import Value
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
from statreport.text.quantity_labels import as_subject

MOST_ROWS = 6
MOST_GAPS = 3
MOST_NAMED = 4
MOST_CLASSES = 5
FEW_CASES = 30
COMMON = 0.4
"""Above this share with the event, the top of even a perfect ranking holds few of all the events."""
RUNS_ON = re.compile(r"(?<!number)(?<!years) (of|in|for|with|to|at|and|or) ")
"""In a name that would swallow the next of a list, and so comes last."""
NARROW = 0.05
"""A range of shares below this width may need a decimal."""
SLIGHT_GAIN = 1.1
"""A ranking that surely finds less than this multiple of a random pick is of little use."""
CHART = (3.4, 1.55)
TOP = f"{TOP_SHARE:.0%}"
Frame = Callable[[EverydayWords, Driver], str]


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
    shift = large_shift(words)
    overall = f"{_overall(words)} {shift or few_left_out(words)}".rstrip()
    yield _led("How often it happens" if words.is_share else "Overall", overall, is_finding=True)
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
        yield Paragraph(joined(remarks))
    if rows:
        yield segment_table(words, rows, "segments")
    heading = "Picking out the highest" if view.of_means else "Where to look first"
    if (gains := words.briefing.gains) and not gains.beats_chance:
        yield _led(heading, _no_better_than_chance(words, gains), is_finding=True)
    elif gains:
        yield _led(heading, _gains(words, gains), is_finding=True)
        yield _gains_chart(words, gains)
    elif words.briefing.no_gains:
        yield _led(heading, "The data were too thin to test a ranking, so none is offered.")
    yield _led("What could change this", " ".join(cautions(words, shift_told=bool(shift))))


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
    events = words.events if view.study.weight_type != "sampling" else None
    share = value if events is None else f"{events:,} ({value})"
    if not words.is_share:
        said = f"{among}, the {words.figure} was {'about ' * words.is_rounded}{value}{words.per}."
    elif words.event.predicate:
        said = f"{among}, {share} {words.event.predicate}{words.by_time}."
    elif words.event.state:
        share = f"{value} of them" if events is None else f"{events:,} of them ({value})"
        said = f"{among}, {words.event.state} for {share}{words.by_time}."
    elif events is not None:
        said = f"The {words.figure} was {value} ({events:,} of {words.counted(overall.n)})."
    else:
        said = f"{among}, the {words.figure} was {value}."
    if view.offers(Capability.CLASS_EQUATIONS) and len(view.classes) <= MOST_CLASSES:
        shares = dict(zip(view.outcome.classes, view.outcome.shares, strict=True))
        others = [
            f"{value_of_outcome(view, name)} ({words.values(shares[name])[0]})"
            for name in view.classes
            if name not in words.briefing.classes
        ]
        said += f" The rest were {listed(others)}."
    return said


def _exposure(words: EverydayWords, term: str) -> Iterator[str]:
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
        if not arms:
            yield capital(f"{alike}the estimated {words.figure} was {words.against(gap, places)}.")
        where = f" {places[0]}" if len(briefing.exposure) > 1 or arms else ""
        if len(briefing.exposure) > 1:
            where = f" {' than '.join(places)}" if gap is briefing.exposure[0] else where
        subject = "It was" if gap is not briefing.exposure[0] else "That is"
        if arms and alike:
            subject = f"{alike}we estimate that the {words.brief_figure} was"
        if not arms and len(briefing.exposure) == 1 and not view.logarithm and not _may_be_chance(gap):
            yield f"That is a gap of {words.difference(size)}{_how_sure(words, gap)}"
            break
        yield f"{subject} {words.difference(size)} {'higher' if size > 0 else 'lower'}{where}{_how_sure(words, gap)}"
        alike = ""
    for gap in briefing.exposure[:MOST_GAPS]:
        if gap.reverses and not _may_be_chance(gap):
            is_evident = len(arms) == 2  # from the raw figures just given
            yield _why_reversed(words) if is_evident else _reversal(words, term, gap)
    if modifiers := next((row.modifiers for row in view.model.predictors if row.term == view.model.exposure), []):
        yield f"That gap is an average, and may vary with {listed(map(view.names.words, modifiers), 3)}."
    if len(briefing.exposure) > MOST_GAPS:
        yield "The supplement has the other groups."
    if not briefing.exposure:
        yield "The data cannot tell how large the gap is, all else being equal."


def _why_reversed(words: EverydayWords) -> str:
    others = [words.noun(row.term) for row in words.view.model.predictors if row.term != words.view.model.exposure]
    mix = others[0] if len(others) == 1 and others[0] else "other ways that the model allows for"
    return f"The raw figures point the other way because the {words.unit} being compared also differ in {mix}."


def _reversal(words: EverydayWords, term: str, gap: Gap) -> str:
    """Without it, an estimate would seem to be contradicted by the table, or by the reader's own records."""
    first, second = words.values(known(gap.seen_at_value), known(gap.seen_at_against))
    if first == second:
        return "The raw figures, with nothing held equal, show almost no gap."
    told = "The raw figures, with nothing held equal, point the other way"
    if not isinstance(gap.value, str) and term not in words.view.names.levels and not words.is_yes_or_no(term):
        here, there = (words.amount(words.view.names.level(term, end), term) for end in (gap.value, gap.against))
        return f"{told}: {first}{words.per} at values near {here}, against {second} near {there}."
    here, there = words.places(term, [gap.value, gap.against], named=True)
    return f"{told}: {first}{words.per} {here}, against {second} {there}."


def _may_be_chance(gap: Gap) -> bool:
    return gap.lower is None or gap.upper is None or gap.lower < 0 < gap.upper


def _how_sure(words: EverydayWords, gap: Gap) -> str:
    if gap.lower is None or gap.upper is None:
        return ", but the data cannot tell how sure that is."
    likely = words.likely_range(gap.lower, gap.upper)
    return (
        f", but this could be chance (likely range {likely})." if _may_be_chance(gap) else f" (likely range {likely})."
    )


def _drivers(words: EverydayWords) -> Iterator[Block]:
    view, measured = words.view, words.briefing.drivers
    clear = [driver for driver in measured if driver.clear]
    unsized = [driver.term for driver in measured if driver.passes and not driver.clear]
    likely = [driver for driver in measured if driver.is_likely]
    if {row.term for row in view.model.predictors} <= {view.model.exposure} or (
        view.model.exposure and not (clear or unsized or likely)
    ):
        return
    lead_in = "What else matters" if view.model.exposure else "What matters most"
    if likely and not clear:
        yield _led(lead_in, " ".join([*([_unsized(words, unsized)] if unsized else []), _probably(words, likely)]))
        if sized := [_yes_first(words, driver) for driver in likely if not _may_be_chance(driver.gap)][:MOST_DRIVERS]:
            frames = (_as_a_comparison, _in_brief, _as_a_comparison)
            yield Bullets([Item(_driver(words, driver, frame)) for driver, frame in zip(sized, frames, strict=False)])
        return
    if not clear:
        said = "No single factor stands out clearly from chance in these data."
        if words.briefing.joint_p is not None and words.briefing.joint_p < LIKELY_P:
            said = "Taken together the factors matter, but these data cannot tell their parts apart."
        said = said if measured else "The data are too thin to tell the factors apart."
        yield _led(lead_in, _unsized(words, unsized) if unsized else said)
        return
    shown = clear[:MOST_DRIVERS]
    factors = f"{in_words(len(shown))} {'other ' * bool(view.model.exposure)}factor{'s' * (len(shown) > 1)}"
    found = f"{factors} {'stand' if len(shown) > 1 else 'stands'} out"
    if unsized:
        found += " most clearly"
    elif len(clear) > len(shown):
        counted = f"the {in_words(len(clear))} {'other ' * bool(view.model.exposure)}factors"
        found = f"of {counted} that stand out, these {in_words(len(shown))} make the most difference"
    alike = ", with all else held equal" * (len(view.model.predictors) > 1)
    if view.model.exposure and len(view.model.predictors) == 2 and (noun := words.noun(view.model.exposure)):
        alike = f" that allows for {noun}"
    yield _led(lead_in, f"{capital(found)}. The figures below are estimates from a statistical model{alike}.")
    frame = None
    items = []
    told: set[frozenset[str]] = set()
    for place, driver in enumerate(shown, 1):
        pair = frozenset([driver.term, *(name for within in driver.strata for name in within.stratum)])
        again = pair in told and driver.size <= driver.gap.at_value - driver.gap.at_against  # and not reversed
        driver = _yes_first(words, driver.model_copy(update={"strata": []}) if again else driver)
        frame = _frame_after(frame, driver)
        text = _driver(words, driver, frame)
        items.append(Item(text, number=place) if len(shown) > 1 else Item(text))
        told.add(pair)
    yield Bullets(items)
    if unsized and len(shown) < MOST_DRIVERS:
        yield Paragraph(_unsized(words, unsized))
    if likely and len(shown) < MOST_DRIVERS:
        yield Paragraph(_probably(words, likely, also=True))


def _probably(words: EverydayWords, likely: Sequence[Driver], *, also: bool = False) -> str:
    named = listed([words.noun(row.term) or in_quotes(words.view.names.bare(row.term)) for row in likely], MOST_NAMED)
    alike = "With all else held equal, " * (len(words.view.model.predictors) > 1 and not also)
    varies = f"probably {'also ' * also}varies"
    return capital(f"{alike}the {words.figure} {varies} with {named}, though the evidence is not conclusive.")


def _unsized(words: EverydayWords, terms: Sequence[str]) -> str:
    named = listed([words.noun(term) or in_quotes(words.view.names.bare(term)) for term in terms], MOST_NAMED)
    return f"The {words.figure} clearly varied with {named}, but the data cannot tell by how much."


def _of_adjustment(words: EverydayWords) -> Text:
    view, shown = words.view, [driver.term for driver in words.briefing.drivers if driver.clear][:MOST_DRIVERS]
    told = {*shown, view.model.exposure, words.briefing.exposure_term}
    terms = [row.term for row in view.model.predictors if row.term not in told]
    named = {view.names.source(term) for term in told if term}
    others = {source: term for term in terms if (source := view.names.source(term)) not in named}
    if not others or not (shown or words.briefing.exposure) or view.score:
        return ""
    allows = "The model also allows for" if shown else "The estimate allows for"
    counted = f"{in_words(len(others))} other factor{'s' * (len(others) > 1)}"
    if len(others) > MOST_NAMED:
        return f"{allows} {counted}, which the supplement lists."
    labels = sorted(map(as_subject, others), key=lambda label: bool(RUNS_ON.search(label)))
    if len(labels) > 1 and any(re.search(",| and ", label) for label in labels):
        return f"{allows} {counted}, which the supplement lists."
    return f"{allows} {listed(labels)}."


def _yes_first(words: EverydayWords, driver: Driver) -> Driver:
    """A stored gap starts from the higher figure, so a list of them would flip between yes and no."""
    term, gap = driver.term, driver.gap
    answers = [words.view.names.answer(term, value) for value in (gap.value, gap.against)]
    if answers != [False, True] and (gap.value, gap.against) != ("False", "True"):
        return driver
    turned, *strata = (
        Gap(
            value=row.against,
            against=row.value,
            at_value=row.at_against,
            at_against=row.at_value,
            seen_at_value=row.seen_at_against,
            seen_at_against=row.seen_at_value,
            stratum=row.stratum,
        )
        for row in (gap, *driver.strata)
    )
    return driver.model_copy(update={"gap": turned, "strata": strata})


def _frame_after(last: Frame | None, driver: Driver) -> Frame:
    """Only the first item names the outcome, and no item has the frame of the one before."""
    if last is None:
        return _in_full
    own = _as_a_trend if driver.is_number else _as_a_comparison
    return _in_brief if own is last or driver.strata or driver.far_end else own


def _places_of(words: EverydayWords, driver: Driver, values: list[Value]) -> list[str]:
    if words.rule(driver.term, driver.gap.value):
        return ["where this held", "elsewhere"]
    return words.places(driver.term, values, driver.is_number, named=True)


def _in_full(words: EverydayWords, driver: Driver) -> str:
    gap = driver.gap
    places = _places_of(words, driver, [gap.value, gap.against])
    if words.is_share and words.event.predicate and not driver.is_number:
        whole = words.view.names.places(driver.term, [gap.value, gap.against])
        if all(place.startswith("among ") and "“" not in place for place in whole):
            first, second = words.values(gap.at_value, gap.at_against)
            these, those = (place.removeprefix("among ") for place in whole)
            return (
                f"An estimated {first} of {these} {words.event.predicate}{words.by_time}, against {second} of {those}."
            )
    return f"The estimated {words.figure} was {words.against(gap, places)}."


def _in_brief(words: EverydayWords, driver: Driver) -> str:
    gap = driver.gap
    first, second = words.values(gap.at_value, gap.at_against)
    here, there = _places_of(words, driver, [gap.value, gap.against])
    against = "versus" if there.startswith("with") else "compared with"
    return f"The model puts the {words.brief_figure} at {first}{words.per} {here}, {against} {second} {there}."


def _as_a_comparison(words: EverydayWords, driver: Driver) -> str:
    gap = driver.gap
    first, second = words.values(gap.at_value, gap.at_against)
    here, there = _places_of(words, driver, [gap.value, gap.against])
    way = "higher" if gap.at_value > gap.at_against else "lower"
    return f"We estimate a {way} {words.brief_figure} {here} ({first}{words.per}) than {there} ({second})."


def _as_a_trend(words: EverydayWords, driver: Driver) -> str:
    gap = driver.gap
    (start, before), (end, after) = sorted([(gap.value, gap.at_value), (gap.against, gap.at_against)])
    first, second = words.values(before, after)
    here, there = _places_of(words, driver, [start, end])
    return f"The estimated {words.brief_figure} was {first}{words.per} {here} and {second} {there}."


def _driver(words: EverydayWords, driver: Driver, frame: Frame) -> Text:
    names, rule = words.view.names, words.rule(driver.term, driver.gap.value)
    said = frame(words, driver)
    if driver.uncertain:
        places = _places_of(words, driver, [driver.gap.value, *driver.uncertain])[1:]
        said += f" The gap may be wider {' or '.join(places)}, but the data there are less certain."
    if driver.strata:
        [modifier] = driver.strata[0].stratum
        settings = [within.stratum[modifier] for within in driver.strata]
        is_number = modifier not in names.levels and not isinstance(settings[0], str)
        wide, narrow = words.places(modifier, settings, is_number)
        shown = words.values(*(value for row in driver.strata for value in (row.at_value, row.at_against)))
        said += (
            f" The gap varied: these two estimates were {shown[0]} and {shown[1]} {wide}, "
            f"but {shown[2]} and {shown[3]} {narrow}."
        )
    elif end := driver.far_end:
        [place] = words.places(driver.term, [end.value], True, named=True)
        turn = "higher" if end.at_value > end.at_against else "lower"
        said += f" It is {turn} again {place} ({words.values(end.at_value, end.at_against)[0]})."
    if driver.gap.reverses:
        said += f" {_reversal(words, driver.term, driver.gap)}"
    return Span(f"{capital(rule or names.bare(driver.term))}:", strong=True), " ", said


def _of_segments(words: EverydayWords, segments: Sequence[Segment]) -> Text:
    """What the table shows of its first variable. Its figures are observed, so they may differ from a driver's."""
    term, arms = segments[0].term, words.briefing.arms
    rows = [segment for segment in segments if segment.term == term]
    is_whole = len(rows) == sum(segment.term == term for segment in words.briefing.segments)
    if arms:
        return _of_arms_by_segment(words, rows, is_whole=is_whole)
    seen = sorted((row.value, place) for place, row in enumerate(rows) if row.value is not None)
    if len(seen) < 2:
        return Pointer("segments", f"{{label}} shows the raw figures {_by(words, [term])}")
    ends = [seen[0], seen[-1]]
    if len(rows) == 2 and words.view.names.answer(term, rows[seen[-1][1]].level) is not False:
        ends.reverse()
    first, second = words.values(*(value for value, _ in ends))
    here, there = words.places(term, [rows[place].level for _, place in ends], named=len(rows) > 2)
    told = f"was {first}{words.per} {here}, against {second} {there}"
    if len(rows) > 2:
        by = f" by {noun}" if (noun := words.noun(term)) else ""
        told = f"varied{by} from {first}{words.per} {here} to {second} {there}"
    drivers = [driver.term for driver in words.briefing.drivers if driver.clear][:MOST_DRIVERS]
    if term in drivers:  # a second pair of figures would only repeat the item, or seem to contradict it
        by = _by(words, [term])
        if by == "in each group":
            by = f"behind item {drivers.index(term) + 1}" if len(drivers) > 1 else "behind this estimate"
        return Pointer("segments", f"{{label}} gives the raw figures {by}")
    return f"In the raw data, the {words.figure} {told}", Pointer("segments"), "."


def _of_arms_by_segment(words: EverydayWords, rows: Sequence[Segment], *, is_whole: bool) -> Text:
    arms, by = words.briefing.arms, _by(words, [rows[0].term])
    doubt = "Each of those comparisons rests on less data, and so is less certain."
    pairs = [[arm.value for arm in row.arms] for row in rows]
    if len(arms) != 2 or len(rows) < 2 or not is_whole or any(None in pair or len(set(pair)) < 2 for pair in pairs):
        return joined([Pointer("segments", f"{{label}} gives the raw figures for the main comparison {by}"), doubt])
    lead = int(words.briefing.exposure[0].value == arms[1].level) if words.briefing.exposure else 1
    solid = [row for row in rows if words.is_rate or all(arm.n >= FEW_CASES for arm in row.arms)] or rows
    higher = sum(known(row.arms[lead].value) > known(row.arms[1 - lead].value) for row in solid)
    count = max(higher, len(solid) - higher)
    place, _ = words.places(arms[0].term, [arms[lead].level, arms[1 - lead].level])
    groups = f"in {in_words(count)} of the {in_words(len(solid))} groups"
    if count == len(solid):
        groups = {1: "in the only group", 2: "in both groups"}.get(count, f"in all {in_words(count)} groups")
    if count == len(solid) == len(rows):
        groups = "in both cases" if count == 2 else "in every case"
    if len(solid) < len(rows):
        groups, doubt = f"{groups} with enough {words.unit} to compare", ""
    split = words.noun(rows[0].term) or in_quotes(words.view.names.bare(rows[0].term))
    way = "higher" if count == higher else "lower"
    told = f"When we split the raw data by {split}, the {words.figure} was {way} {place} {groups}"
    return told, Pointer("segments"), f". {doubt}".rstrip()


def _by(words: EverydayWords, terms: Sequence[str]) -> str:
    """The table's own headings name a yes or no, or several variables, better than a phrase can."""
    if len(terms) > 1 or words.rule(terms[0], "True") or not (noun := words.noun(terms[0])):
        return "in each group"
    return f"with and without {words.thing(terms[0])}" if words.is_yes_or_no(terms[0]) else f"by {noun}"


def shown_segments(segments: Sequence[Segment], *, with_arms: bool) -> list[Segment]:
    """Whole variables while they fit; or if the first does not, its highest, lowest and largest segments."""
    shown: list[Segment] = []
    most = MOST_ROWS - with_arms
    for term in dict.fromkeys(segment.term for segment in segments):
        rows = [segment for segment in segments if segment.term == term]
        if len(shown) + len(rows) > most:
            seen = sorted((row for row in rows if row.value is not None), key=lambda row: known(row.value))
            ends = [] if with_arms else seen[:1] + seen[-1:]
            largest = sorted(rows, key=lambda segment: (segment not in ends, -segment.n))[:most]
            return shown or [segment for segment in rows if segment in largest]
        shown += rows
    return shown


def segment_table(words: EverydayWords, segments: Sequence[Segment], key: str) -> Table:
    names, arms = words.view.names, words.briefing.arms
    terms = list(dict.fromkeys(segment.term for segment in segments))

    values = [seen.value for segment in segments for seen in segment.arms or [segment] if seen.value is not None]
    texts = dict(zip(values, words.values(*values, with_unit=False), strict=True)) if values else {}

    def cell(seen: Seen) -> str:
        if seen.value is None:
            return "not known"
        return texts[seen.value] + " (few cases)" * (seen.n < FEW_CASES and not words.is_rate)

    def row(segment: Segment) -> Row:
        level = capital(names.level(segment.term, segment.level))
        name = level if len(terms) == 1 else f"{capital(names.bare(segment.term))}: {level}"
        name = capital(words.rule(segment.term, segment.level) or name)
        return Row([name, f"{segment.n:,}", *map(cell, segment.arms or [segment])])

    unit = names.unit(words.view.logarithm.of if words.view.logarithm else words.view.outcome.outcome)
    titles = [capital(names.level(arm.term, arm.level)) for arm in arms] or [
        "Share" if words.is_share else "Rate" if words.is_rate else "Typical" if words.view.logarithm else "Average"
    ]
    if words.is_share and words.event.figure.endswith(" rate") and not arms:
        titles = [capital(words.event.figure)]
    stub = capital(names.variable(terms[0])) if len(terms) == 1 and not words.rule(terms[0], "True") else "Group"
    measured = f" ({unit})" * bool(unit and words.is_amount)
    caption = f"{capital(words.figure)}{words.per}{measured} {_by(words, terms)}"
    caption += " (the supplement has more groups)" * (len(segments) < len(words.briefing.segments))
    over = capital(names.bare(arms[0].term)) if arms else ""
    columns = [Column(stub, numeric=False), Column(capital(words.unit)), *(Column(title, over) for title in titles)]
    return Table(key, caption, columns, list(map(row, segments)))


def _ranked(words: EverydayWords, gains: Gains) -> str:
    by = f"predicted {re.sub('^(average|typical) (of |value of )?', '', words.figure)}"
    if words.is_share:
        by = f"the predicted chance {words.event.chance}"
    if gains.source == "validation":
        return f"To test the model, we ranked {words.counted(gains.n)} from a separate file by {by}."
    complete = " with complete records" * (gains.source != "folds")
    others = words.unit + ("'" if words.unit.endswith("s") else "'s")
    data = f"other {others} data" if " " not in words.unit else "the rest of the data"
    return f"We ranked the {words.unit}{complete} by {by}, scoring each with a model built on {data}."


def _captured(words: EverydayWords, gains: Gains) -> str:
    """Where the event is common, a fifth of the cases has no room for all that have it, nor the rest for all."""
    captured, lower, upper = known(gains.captured), known(gains.lower), known(gains.upper)
    most = ""
    if words.is_share and gains.overall > 0:
        lower = max(lower, min(1 - (1 - TOP_SHARE) / gains.overall, captured))
        if upper > (ceiling := max(TOP_SHARE / gains.overall, captured)):
            upper, most = ceiling, ", which is all that a perfect ranking could reach"
    texts = [words.view.numbers.percent(share) for share in (captured, lower, upper)]
    if len(set(texts)) < len(texts) and upper - lower < NARROW:
        texts = [fixed(100 * share, 1) for share in (captured, lower, upper)]
    return f"{texts[0]}% of {_all_events(words)} (likely range {texts[1]}% to {texts[2]}%{most})"


def _gains(words: EverydayWords, gains: Gains) -> Text:
    tested = _ranked(words, gains)
    top, overall = words.values(gains.top, gains.overall)
    after = ""
    if gains.captured is None:
        found = f"The {words.figure} turned out to be {top} in the top {TOP}, against {overall} overall"
        gap = Gap(value=0, against=0, at_value=0, at_against=0, lower=gains.lower, upper=gains.upper)
        size = gains.top - gains.overall
        after = f" That is about {words.difference(size)} {'higher' if size > 0 else 'lower'}{_how_sure(words, gap)}"
    else:
        found = (
            f"The top {TOP}{f', counted in {words.time_watched},' * words.is_rate} accounted for "
            f"{_captured(words, gains)}, against {TOP} for a random pick"
        )
        if words.is_share and gains.overall > COMMON:
            after = f" In that top group the {words.figure} was {top}, against {overall} overall."
        if known(gains.upper) < SLIGHT_GAIN * TOP_SHARE:
            after += " The ranking is therefore little better than picking at random."
    return (f"{tested} {found}", Pointer("gains"), f".{after}")


def _no_better_than_chance(words: EverydayWords, gains: Gains) -> str:
    """A ranking that is not to be used needs neither its method nor a chart."""
    top, overall = words.values(gains.top, gains.overall)
    verdict = "may be" if gains.top > gains.overall else "is"
    return (
        f"The model's ranking of {words.unit} {verdict} no better than chance, so do not rely on it. In a test, "
        f"the {words.figure} was {top}{words.per} in its top {TOP}, against {overall} overall."
    )


def _all_events(words: EverydayWords) -> str:
    if not words.is_share:
        if words.outcome.removeprefix("the ").startswith("number of "):
            return f"all {words.outcome.partition('number of ')[2]}"
        return f"all {words.outcome}" if words.counts_things else f"the total {words.outcome.removeprefix('the ')}"
    return words.event.cases + words.by_time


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
