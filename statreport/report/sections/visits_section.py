"""People's visits open the results: who was seen, what was observed at each, and how the groups compared."""

from collections.abc import Iterator

from statreport.report.figures import visit_plot
from statreport.report.model_view import ModelView
from statreport.report.notes import method_notes
from statreport.report.prose import capital, pointing
from statreport.report.sentences import contrast_text, visit_sentences
from statreport.report.stored_values import limits_of
from statreport.report.tables.table_parts import in_blocks, stub
from statreport.report.visit_view import VisitView, visits_of
from statreport.results.record import Value
from statreport.results.visit_records import VisitDifference
from statreport.text.document import Block, Column, Paragraph, Row, Table, Text, joined


def opening(visits: VisitView) -> Iterator[Block]:
    told = visit_sentences.attrition(visits)
    if _lost_some(visits):
        yield pointing(told, "attrition")
        yield _attrition(visits)
        told = ""
    observed = visit_sentences.observed(visits) or "The outcome was summarised at each visit."
    yield Paragraph(joined([told, pointing(observed, "visits").text]))
    if visits.leads:
        yield from _comparisons(visits)
    yield _table(visits)
    yield visit_plot.figure(visits)


def closing(visits: VisitView) -> Iterator[Block]:
    """After the model's own estimates, where those are the main result."""
    return iter(()) if visits.leads else _comparisons(visits)


def on_request(view: ModelView) -> Iterator[Block]:
    if (visits := visits_of(view)) and not _lost_some(visits):
        yield _attrition(visits)


def _lost_some(visits: VisitView) -> bool:
    return any(group.complete < visits.sizes[group.level] for group in visits.schedule.groups)


def _comparisons(visits: VisitView) -> Iterator[Block]:
    last = visit_sentences.comparison(visits, visits.schedule.visits[-1])
    averaged = visits.leads or (visits.schedule.crossing == "added" and visits.schedule.baseline)
    overall = visit_sentences.comparison(visits, None, again=bool(last)) if averaged else ""
    test = visit_sentences.interaction(visits)
    if told := joined([last, overall, test] if visits.leads else [test, last, overall]):
        yield pointing(told, "visit-means" if visits.leads else "visits")


def _attrition(visits: VisitView) -> Table:
    view, schedule = visits.view, visits.schedule
    sizes = visits.sizes
    complete = {group.level: group.complete for group in schedule.groups}
    columns = [visits.levels, *([level] for level in visits.levels if schedule.term)]

    def line(label: str, counts: dict[Value, int]) -> Row:
        totals = [[sum(of[level] for level in levels) for of in (counts, sizes)] for levels in columns]
        return Row([label, *(f"{part:,} ({view.numbers.percent(part / whole)})" for part, whole in totals)])

    rows = [
        line(visits.title(visit), {level: visits.mean(level, visit).seen for level in visits.levels})
        for visit in schedule.visits
    ]
    titles = [stub("Visit"), Column(f"All\nN = {sum(sizes.values()):,}")]
    if term := schedule.term:
        by = view.names.bare(term)
        titles += [Column(f"{view.names.level(term, level)}\nN = {sizes[level]:,}", by) for level in visits.levels]
    whom = "in the trial" if visits.randomised else "who had at least one visit in the analysis"
    note = f"Values are n (%) of the {visits.people} {whom}."
    caption = f"{capital(visits.people)} with the outcome recorded at each visit"
    return Table("attrition", caption, titles, [*rows, line("Every visit", complete)], [note])


def _table(visits: VisitView) -> Table:
    view, schedule = visits.view, visits.schedule
    by = f"{view.names.words(schedule.term)} and " if schedule.term else ""
    outcome = view.wording.unlogged if view.logarithm else view.wording.bare_topic
    columns, rows = (_side_by_side if len(schedule.groups) == 2 and schedule.crossing else _stacked)(visits)
    return Table("visits", capital(f"{outcome}, by {by}visit"), columns, rows, list(filter(None, _notes(visits))))


def _scales(visits: VisitView) -> list[str]:
    made = {row.scale for row in visits.view.model.visit_differences}
    return [scale for scale in ("ratio", "difference") if scale in made]


def _compared_columns(visits: VisitView) -> list[Column]:
    view = visits.view

    def title(scale: str) -> Text:
        unit = contrast_text.unit(view, view.model.visit_differences[0]).strip() * (scale == "difference")
        return view.with_ci(capital(visit_sentences.measure(visits, scale)) + f", {unit}" * (unit not in ("", "%")))

    return [*(Column(title(scale)) for scale in _scales(visits)), Column("p")] if _scales(visits) else []


def _compared(visits: VisitView, visit: Value, level: Value) -> list[Text]:
    """The p-value is that of the first measure. A trial's arms are not tested at baseline."""
    numbers = visits.view.numbers
    rows: list[VisitDifference] = [
        row for scale in _scales(visits) for row in visits.differences(visit, scale) if row.level == level
    ]
    if not rows or rows[0].std_error == 0:
        return [""] * len(_compared_columns(visits))
    p_value = "" if visits.is_baseline(visit) else numbers.p_value(rows[0].p_value)
    return [*(numbers.with_limits(visit_sentences.texts(visits, row)) for row in rows), p_value]


def _digest(visits: VisitView, level: Value, visit: Value) -> str:
    view, row = visits.view, visits.mean(level, visit)
    return view.observed.digest(row.observed, view.equations[0]) if row.seen else ""


def _overall(visits: VisitView) -> str:
    """The title of the row that averages the visits; nothing where the model's own estimate stands for it."""
    if not (
        visits.differences(None, "difference") and (visits.schedule.baseline or visits.schedule.crossing == "written")
    ):
        return ""
    return "After baseline, averaged" if visits.schedule.baseline else "All visits, averaged"


def _side_by_side(visits: VisitView) -> tuple[list[Column], list[Row]]:
    view, schedule = visits.view, visits.schedule
    level, observed = view.model.visit_differences[0].level, f"Observed, {view.observed.digest_title}"
    titles = (view.names.group(schedule.term or "", one) for one in visits.levels)
    columns = [stub("Visit"), *(Column(title, observed, unshared="follows") for title in titles)]
    rows = [
        Row([visits.title(at), *(_digest(visits, one, at) for one in visits.levels), *_compared(visits, at, level)])
        for at in schedule.visits
    ]
    if title := _overall(visits):
        rows.append(Row([title, "", "", *_compared(visits, None, level)], ruled=True))
    return [*columns, *_compared_columns(visits)], rows


def _stacked(visits: VisitView) -> tuple[list[Column], list[Row]]:
    view, term = visits.view, visits.schedule.term

    def line(label: str, level: Value, visit: Value) -> Row:
        if visit is None:
            return Row([label, "", "", *_compared(visits, None, level)])
        row = visits.mean(level, visit)
        fitted = (
            []
            if row.estimate is None
            else contrast_text.mean_texts(view, row.estimate, *limits_of(row.lower, row.upper))
        )
        cell = view.numbers.with_limits(fitted) if fitted else ""
        return Row([label, _digest(visits, level, visit), cell, *_compared(visits, visit, level)])

    unit = contrast_text.mean_unit(view)
    fitted = view.with_ci(f"Fitted {contrast_text.mean_noun(view)}" + f", {unit}" * bool(unit))
    columns = [
        stub("Visit"),
        Column(f"Observed, {view.observed.digest_title}"),
        Column(fitted),
        *_compared_columns(visits),
    ]
    if term is None:
        return columns, [line(visits.title(visit), None, visit) for visit in visits.schedule.visits]
    blocks = [
        (visits.title(visit), [line(view.names.group(term, level), level, visit) for level in visits.levels])
        for visit in visits.schedule.visits
    ]
    if title := _overall(visits):
        compared = [row.level for row in visits.differences(None, "difference")]
        blocks.append((title, [line(view.names.group(term, level), level, None) for level in compared]))
    return columns, in_blocks(blocks)


def _notes(visits: VisitView) -> Iterator[Text]:
    view, schedule, test = visits.view, visits.schedule, visits.view.model.visit_test
    differences = view.model.visit_differences
    people = sum(group.people for group in schedule.groups)
    yield f"{people:,} {visits.people}, with {view.model.n:,} {visits.rows}."
    yield view.observed.digest_note
    yield method_notes.weighting(view)
    yield "Only observed values are described." * bool(view.model.imputation)
    if differences and schedule.term:
        first = differences[0]
        added = f", with the interaction of {view.names.words(schedule.term)} and time added" * (
            schedule.crossing == "added"
        )
        adjusted = f", {words}" if (words := visit_sentences.adjustment(visits, 20)) else ""
        against = view.names.members(first.term, first.against)
        yield f"Comparisons are with {against}, and come from the model{added}{adjusted}."
        yield visit_sentences.course(visits)
    if not schedule.standardised:
        yield f"Predictions are averaged over the {visits.people} seen at that visit."
    if test and test.p_value is not None:
        yield ("Test of group by time: ", view.numbers.p_clause(test.p_value), ".")
    if schedule.baseline and differences:
        yield f"A {'fitted ' * bool(schedule.course)}difference at baseline is not an effect of treatment."
    made = contrast_text.intervals(differences or view.model.visits, "with few events")
    yield f"Intervals are {made}. CI: confidence interval."
