"""The page's layout for each kind of study, and its overall figure."""

from collections.abc import Iterator
from dataclasses import replace

from statreport.errors import listed
from statreport.report.adoption_view import AdoptionView, leading_adoption
from statreport.report.briefing import adoption_page, effect_page, mediation_page, two_period_page
from statreport.report.briefing.cautions import cautions, few_left_out, large_shift
from statreport.report.briefing.driver_items import driver_blocks, of_adjustment
from statreport.report.briefing.everyday_words import EverydayWords
from statreport.report.briefing.followed_event import value_of_outcome
from statreport.report.briefing.gap_phrases import MOST_GAPS, how_sure, led
from statreport.report.briefing.main_comparison import of_exposure
from statreport.report.briefing.ranking_gains import gains_chart, no_better_than_chance, of_gains
from statreport.report.briefing.segment_rows import of_segments, segment_table, shown_segments
from statreport.report.everyday_terms import LIKELY_RANGE
from statreport.report.figures import event_study_plot, visit_plot
from statreport.report.mediation_view import mediation_in
from statreport.report.model_view import ModelView
from statreport.report.prose import capital
from statreport.report.sections import restricted_means_section
from statreport.report.sentences import adoption_sentences, two_period_sentences
from statreport.report.visit_view import VisitView, visits_of
from statreport.results.briefing_records import Gap
from statreport.results.capabilities import Capability
from statreport.study.exhibit_options import SUPPLEMENT
from statreport.text.document import (
    Block,
    Bullets,
    Paragraph,
    Pointer,
    joined,
    plain_text,
)
from statreport.text.english import in_words

MOST_CLASSES = 5


def everyday(view: ModelView) -> EverydayWords:
    assert view.model.briefing
    return EverydayWords(view, view.model.briefing)


def title(view: ModelView) -> str:
    subject = capital(everyday(view).outcome.strip("“”"))
    exposure = everyday(view).briefing.exposure_term
    return f"{subject} by {view.names.words(exposure)}" if exposure else f"{subject}: in brief"


def blocks(view: ModelView) -> Iterator[Block]:
    """A likely range is explained where the reader first meets one."""
    times = f"{100 * view.study.confidence:g} times in 100"
    meaning = f"A likely range shows the margin of error, and includes the true value about {times}."
    page = _findings(view)
    for block in page:
        if isinstance(block, Paragraph) and LIKELY_RANGE in plain_text(block.text):
            yield replace(block, text=joined([block.text, meaning]))
            break
        yield block
        if isinstance(block, Bullets) and any(LIKELY_RANGE in plain_text(item.text) for item in block.items):
            yield Paragraph(meaning)
            break
    yield from page


def _findings(view: ModelView) -> Iterator[Block]:
    if source := view.study.source:
        yield led("Source", f"{source.rstrip('.')}.")
    words, visits = everyday(view), visits_of(view)
    if adoption := leading_adoption(view):
        yield from _of_adoption(words, adoption)
        return
    if view.model.two_periods and view.of_means:
        yield led("What happened", two_period_sentences.observed(view), is_finding=True)
        yield led("What the change did", two_period_page.finding(words), is_finding=True)
        yield from _doubts(two_period_page.ASSUMPTION, *cautions(words, of_drivers=False))
        return
    if effect_page.applies(view) and not mediation_in(view):
        yield from _of_an_effect(words)
        return
    if visits:
        yield led("Who was followed", _followed(visits))
    if visits and visits.leads:
        yield from _by_visit(words, visits)
        return
    shift = large_shift(words)
    overall = f"{_overall(words)} {shift or few_left_out(words)}".rstrip()
    yield led("How often it happens" if words.is_share else "Overall", overall, is_finding=True)
    if mediation := mediation_in(view):
        exposure = capital(view.names.bare(view.model.exposure or ""))
        yield led(exposure, joined(mediation_page.findings(mediation)), is_finding=True)
        yield from _doubts(mediation_page.assumption(mediation), *cautions(words, of_drivers=False))
        return
    if term := words.briefing.exposure_term:
        told = filter(None, [*of_exposure(words, term), restricted_means_section.in_everyday_words(view)])
        yield led(capital(view.names.bare(term)), " ".join(told), is_finding=True)
    yield from driver_blocks(words)
    rows = shown_segments(words)
    if remarks := list(filter(None, [of_adjustment(words), of_segments(words, rows) if rows else ""])):
        yield Paragraph(joined(remarks))
    if rows:
        yield segment_table(words, rows, "segments")
    if not ranks_in_supplement(view):
        yield from ranking(words)
    yield from _doubts(*cautions(words, shift_told=bool(shift)))


def ranks_in_supplement(view: ModelView) -> bool:
    """The paragraph follows its figure. A study of one exposure picks nobody out, unless it tests its predictions."""
    if places := [figure.place for figure in view.study.figures if figure.show == "gains"]:
        return SUPPLEMENT in places
    return bool(view.model.exposure) and not view.study.validation


def ranking(words: EverydayWords) -> Iterator[Block]:
    heading = "Picking out the likeliest" if words.is_share else "Picking out the highest values"
    if (gains := words.briefing.gains) and not gains.beats_chance:
        yield led(heading, no_better_than_chance(words, gains), is_finding=True)
    elif gains:
        yield led(heading, of_gains(words, gains), is_finding=True)
        yield gains_chart(words, gains)
    elif words.briefing.no_gains:
        yield led(heading, "The data were too thin to test a ranking, so none is offered.")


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
            told.append(f"Using every visit, we estimate that it was then {size} {places}{how_sure(words, gap)}")
    yield led(capital(view.names.bare(term)), " ".join(told), is_finding=True)
    if (test := view.model.visit_test) and test.p_value is not None:
        changed = "changed" if test.p_value < view.significance else "did not clearly change"
        yield led("Over time", (f"The gap {changed} from visit to visit", Pointer("visit-means"), "."))
    yield visit_plot.figure(visits)
    yield from _doubts(*cautions(words, of_drivers=False))


def _of_adoption(words: EverydayWords, adoption: AdoptionView) -> Iterator[Block]:
    """A plain comparison of treated and untreated rows would mix the change with time and with who made it."""
    yield led("Who changed", adoption_sentences.uptake(adoption))
    yield led("What followed", adoption_page.finding(words, adoption), is_finding=True)
    if adoption.has_course:
        yield led("Over time", ("The chart shows the gap before and after the change", Pointer("event-study"), "."))
        caption = joined([adoption_page.caption(adoption), event_study_plot.not_drawn(adoption)])
        yield replace(event_study_plot.figure(adoption), caption=caption)
    yield from _doubts(*adoption_page.assumptions(adoption), *cautions(words, of_drivers=False))


def _of_an_effect(words: EverydayWords) -> Iterator[Block]:
    """Drivers and gains need predictions, which the model does not give."""
    view = words.view
    yield led("Overall", f"{_overall(words)} {effect_page.left_out(words)}".rstrip(), is_finding=True)
    for term in effect_page.subjects(view):
        yield led(capital(view.names.bare(term)), " ".join(effect_page.findings(words, term)), is_finding=True)
    yield led("How we found this", " ".join(effect_page.method(words)))
    yield from _doubts(*effect_page.assumptions(words), *cautions(words, of_drivers=False))


def _doubts(*sentences: str) -> Iterator[Paragraph]:
    if told := " ".join(filter(None, sentences)):
        yield led("What could change this", told)


def _overall(words: EverydayWords) -> str:
    view, overall = words.view, words.briefing.overall
    over = "Over" if words.unit in ("hours", "days", "nights", "weeks", "months", "quarters", "years") else "Among"
    among = f"{over} {words.counted(overall.n)}"
    if view.people and not view.model.schedule and view.people.plural != words.unit:  # visits have a paragraph
        among += f" from {view.people}"
    among += ", weighted to stand for the population" * (view.study.weight_type == "sampling")
    if overall.value is None:
        return f"{among}, too few were followed for long enough to give the {words.figure}."
    [value] = words.values(overall.value)
    events = words.events if view.study.weight_type != "sampling" else None
    share = value if events is None else f"{events:,} ({value})"
    if not words.is_share:
        said = f"{among}, {words.figure_was} {'about ' * words.is_rounded}{value}{words.per}."
        said += " “Typical” is an average that gives high values less weight than usual." * bool(view.logarithm)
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
