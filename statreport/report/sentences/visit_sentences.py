"""What is said of people's visits: who was seen, what was observed, and how the groups compared."""

from statreport.errors import listed
from statreport.report.method_sentences import Methods, detail
from statreport.report.model_view import ModelView
from statreport.report.number_format import NOT_ESTIMABLE
from statreport.report.prose import capital, in_series, sentence
from statreport.report.sentences import contrast_text, statistic_text
from statreport.report.stored_values import limits_of
from statreport.report.visit_view import VisitView, all_randomised, people_of
from statreport.report.words import comparison_words
from statreport.results.estimate_records import Compared
from statreport.results.model_records import ModelResults
from statreport.results.record import Value
from statreport.results.visit_records import VisitDifference
from statreport.text.document import Text
from statreport.text.english import in_words, singular
from statreport.text.level_frames import after_counts

MOST_TOLD = 4


def sample(visits: VisitView) -> str:
    """People are counted first, and their visits after them."""
    view, data = visits.view, visits.view.data
    people = sum(group.people for group in visits.schedule.groups)
    in_data = sum(arm.people or 0 for arm in view.model.arms)
    whom = f"{people:,}{f' of {in_data:,}' * (in_data > people)} {visits.people}"
    if all_randomised(view):
        whom = (
            f"{f'{people:,} of' if in_data > people else 'all'} {in_data:,} {view.spelt('randomised')} {visits.people}"
        )
    rows = f"{view.model.n:,}{f' of {data.rows:,}' * (data.rows > view.model.n)} {visits.rows}"
    every = all(group.complete == group.people for group in visits.schedule.groups)
    count = f"{'up to ' * (not every)}{in_words(len(visits.schedule.visits))}"
    return f"We {view.spelt('analysed')} {whom} at {count} {visits.occasion}s ({rows})."


def attrition(visits: VisitView) -> Text:
    view, schedule = visits.view, visits.schedule
    sizes = visits.sizes
    people, complete = sum(sizes.values()), sum(group.complete for group in schedule.groups)
    every = f"{'both' if len(schedule.visits) == 2 else f'all {in_words(len(schedule.visits))}'} {visits.occasion}s"
    if people == complete:
        return f"All {people:,} {visits.people} in the analysis had the outcome recorded at {every}."

    def share(part: int, whole: int, whom: str | None = None) -> str:
        return f"{part:,}{f' of {whole:,}{whom}' * (whom is not None)} ({view.numbers.percent(part / whole)}%)"

    last = schedule.visits[-1]
    seen = [visits.mean(level, last).seen for level in visits.levels]
    at_last = share(sum(seen), people)
    if schedule.term and len(seen) <= MOST_TOLD:
        parts = zip(seen, visits.levels, after_counts(view.names.places(schedule.term, visits.levels), ""), strict=True)
        at_last = listed(share(count, sizes[level], whom) + where for count, level, (whom, where) in parts)
    throughout = f"{share(complete, people)} had the outcome recorded at {every}"
    opening = f"Of the {people:,} {visits.people} in the {'trial' if visits.randomised else 'analysis'}, {throughout}"
    return (opening, ".", f" {capital(visits.at(last))}, it was recorded for {at_last}.")


def observed(visits: VisitView) -> Text:
    """In each group at the last visit; or without groups, at the first visit and the last."""
    view, schedule = visits.view, visits.schedule
    first, last = schedule.visits[0], schedule.visits[-1]
    if schedule.term is None:
        rows, places = [visits.mean(None, visit) for visit in (first, last)], [visits.at(first), visits.at(last)]
        lead_in = ""
    else:
        rows = [visits.mean(level, last) for level in visits.levels]
        lead_in, places = visits.at(last), view.names.places(schedule.term, visits.levels)
    if len(rows) > MOST_TOLD or not all(row.seen for row in rows):
        return ""
    return sentence(lead_in, view.observed.at_visits([row.observed for row in rows], places, visits.people))


def texts(visits: VisitView, row: VisitDifference) -> list[str]:
    """The estimate and any limits."""
    if row.estimate is None:
        return [NOT_ESTIMABLE]
    values = [row.estimate, *limits_of(row.lower, row.upper)]
    if row.scale == "ratio":
        return visits.view.numbers.ratios(*(max(value, 0) for value in values))
    return contrast_text.difference_texts(visits.view, *values)


def measure(visits: VisitView, scale: str) -> str:
    view = visits.view
    if view.of_means:
        return "percentage difference" if view.logarithm else "mean difference"
    return view.absolute.ratio_name if scale == "ratio" else view.absolute.difference_name


def _quoted(visits: VisitView, row: VisitDifference, labelled: bool) -> Text:
    view = visits.view
    unit = "" if row.scale == "ratio" else contrast_text.unit(view, row)
    kind = "bootstrap" * (row.interval == "bootstrap" and labelled)
    return view.numbers.in_sentence(texts(visits, row), view.ci * labelled, unit, kind)


def _compared(row: VisitDifference) -> Compared:
    return Compared(outcome=row.outcome, term=row.term, level=None, kind="level", value=row.level, against=row.against)


def versus(visits: VisitView, row: VisitDifference) -> str:
    return comparison_words.versus(visits.view.names, _compared(row))


def comparison(visits: VisitView, visit: Value, *, again: bool = False) -> Text:
    """At a visit, or for None, over those after baseline. `again` is for when the groups have just been named."""
    view = visits.view
    differences, ratios = (visits.differences(visit, scale) for scale in ("difference", "ratio"))
    if not differences or len(differences) >= MOST_TOLD:
        return ""
    lead_in = visits.at(visit) if visit is not None else f"averaged over {averaged(visits)}"
    line = ", assuming straight-line trends" * (visits.schedule.course == "line" and not again)
    if not again:
        added = "in the model with that interaction" * (visits.schedule.crossing == "added")
        lead_in = ", ".join(filter(None, [added, lead_in, adjustment(visits)]))
    if len(differences) > 1:
        rows = ratios or differences
        places = zip(rows, comparison_words.values(view.names, list(map(_compared, rows))), strict=True)
        each = ((_quoted(visits, row, row is rows[0] and not again), f" {place}") for row, place in places)
        against = "" if again else f", {comparison_words.reference(view.names, _compared(rows[0]))}"
        return sentence(lead_in, (f"the {measure(visits, rows[0].scale)} was ", in_series(each), against, line))
    first, *second = [*ratios, *differences]
    named = "" if again else f" {versus(visits, first)}"
    told: list[Text] = [f"the {measure(visits, first.scale)}{named} was ", _quoted(visits, first, not again)]
    if view.style.states_statistics and first.p_value is not None:
        statistic = statistic_text.of_means(view, first)
        told += [(", ", statistic) if statistic else "", ", ", view.numbers.p_clause(first.p_value)]
    told += [(f", and the {measure(visits, row.scale)} was ", _quoted(visits, row, False)) for row in second]
    return sentence(lead_in, (*told, line))


def adjustment(visits: VisitView, most: int = 3) -> str:
    view, schedule = visits.view, visits.schedule
    others = (name for name in view.predictors.fitted if name != schedule.term and name not in schedule.timing)
    named = list(dict.fromkeys(map(view.names.source, others)))
    words = listed(named, most + 1) if len(named) <= most else f"{in_words(len(named))} other variables"
    return f"{view.style.words.after_adjusting_for} {words}" if named else ""


def averaged(visits: VisitView) -> str:
    count = len(visits.schedule.visits) - visits.schedule.baseline
    return f"the {in_words(count)} {visits.occasion}s" + " after baseline" * bool(visits.schedule.baseline)


def interaction(visits: VisitView) -> Text:
    """The test is on the model's own scale, so it is of the model's own measure."""
    view, schedule, test = visits.view, visits.schedule, visits.view.model.visit_test
    if test is None or test.p_value is None:
        return ""
    if view.style.states_statistics and schedule.term:
        crossed = f"the interaction between {view.names.words(schedule.term)} and time"
        told = f"{crossed}{', baseline included,' * bool(schedule.baseline)} was {statistic_text.verdict(view, test)}, "
        return sentence("", (told, statistic_text.clause(view, test)))
    evidence = "evidence" if test.p_value < view.significance else "no clear evidence"
    compared = view.names.arm_noun if view.model.arms else "group"
    what = f"difference between the {compared}s" if view.of_means else view.measure.name
    p_value = view.numbers.p_clause(test.p_value)
    since = ", baseline included" * bool(schedule.baseline)
    if visits.leads and view.model.arms and not view.of_means:  # the methods name the scale
        what = "treatment effect"
    return (f"There was {evidence} that the {what} changed over time{since} (", p_value, " for interaction).")


def course(visits: VisitView) -> str:
    """Where the comparison at a visit does not rest on that visit alone."""
    view, shape = visits.view, visits.schedule.course
    if shape is None:
        return ""
    scale = "" if view.of_means else f" on the scale of the {view.measure.standardised_unit}"
    path = "a straight line" if shape == "line" else "a set form"
    return (
        f"The difference between the groups was taken to follow {path} over time{scale}, so the comparison at each "
        f"{visits.occasion} draws on all the {visits.occasion}s, and may differ from that observed."
    )


def allows_dropout(model: ModelResults) -> bool:
    """Whether it is a likelihood of people's visits, which stays valid if some are missing at random."""
    return bool(model.schedule and (model.mixed or model.visit_covariance))


def covariance_methods(view: ModelView) -> Methods:
    if view.model.visit_covariance:
        yield (
            f"The covariance between each {singular(people_of(view))}'s visits was unstructured, and was estimated by "
            "restricted maximum likelihood (REML)."
        )
    groups = view.model.schedule.groups if view.model.schedule and allows_dropout(view.model) else []
    if any(group.complete < group.people for group in groups):
        yield (
            f"{capital(people_of(view))} with incomplete follow-up were included, on the assumption that the outcome "
            "was missing at random."
        )


def method_sentences(visits: VisitView) -> Methods:
    view, schedule = visits.view, visits.schedule
    if schedule.term is None or schedule.crossing is None:
        return
    group = view.names.words(schedule.term)
    if schedule.crossing == "added":
        time = "time" if schedule.course else "visit"
        yield f"To compare the groups at each visit, a further model added the interaction of {group} with {time}."
    yield course(visits)
    if not view.of_means:
        yield detail(f"The {view.absolute.noun} in each group at each visit was the model's average prediction.")
    if visits.leads and not view.of_means and (rows := view.model.visit_differences):
        made = contrast_text.intervals(rows, "where events were few")
        yield f"Intervals for the comparisons between groups were obtained {made}."
        if view.model.arms and view.model.visit_test:
            yield f"A change in the treatment effect over time was tested on the scale of the {view.measure.name}."
    yield f"Comparisons at individual {visits.occasion}s were not adjusted for multiple testing."
    if schedule.baseline:
        visit = visits.at(schedule.visits[schedule.baseline - 1])
        if schedule.crossing == "added":
            yield f"The main model's one effect includes the measurement {visit}, which came before treatment."
        else:
            yield f"The measurement {visit} preceded treatment and was not counted towards the treatment effect."
