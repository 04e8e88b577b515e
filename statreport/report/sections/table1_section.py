"""Who was analysed."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from statreport.errors import listed
from statreport.report.describing import description_tables
from statreport.report.describing.observed_view import ObservedView
from statreport.report.model_view import ModelView
from statreport.report.notes import method_notes, table_notes
from statreport.report.sections import observed_section
from statreport.report.sentences.validation_text import cohorts_lead
from statreport.report.tables import cohort_table, described_rows, group_order
from statreport.report.tables.table_parts import shared_title, stub
from statreport.report.words.term_lookup import columns_in
from statreport.results.capabilities import Capability
from statreport.results.data_records import DescribedVariable, TableOne
from statreport.results.description import OutcomeSummary
from statreport.text.document import Block, Column, Row, Table, plain_text
from statreport.text.english import in_sentence

ARM_LABELS = ("arm", "group", "treatment", "treatment arm", "treatment group", "trial arm", "study arm", "allocation")


def blocks(view: ModelView) -> Iterator[Block]:
    if cohorts_lead(view):
        yield cohort_table.table(view, "table1")
        return
    if descriptives := list(_descriptives(view)):
        yield from descriptives
        return
    table = _at_baseline(view, view.results.table1)
    if table.variables:
        yield _table(view, table)


def of_development(view: ModelView) -> Iterator[Table]:
    """The usual table, where that of the two data sets has its place."""
    table = _at_baseline(view, view.results.table1)
    if table.variables:
        usual = _table(view, table)
        yield replace(usual, key="development", caption=("Development data: ", in_sentence(plain_text(usual.caption))))


def on_request(view: ModelView) -> Iterator[Block]:
    """Where nothing was recorded at baseline, the table has only the outcome."""
    if cohorts_lead(view):
        yield cohort_table.table(view, "case-mix")
    if view.results.table1.variables and not any(blocks(view)):
        yield _table(view, view.results.table1)


def _table(view: ModelView, table: TableOne) -> Table:
    caption = f"Characteristics of the {view.people if _of_people(view, table) else view.units(table.n[0])}"
    if view.score.matched:
        caption = f"Characteristics of the {table.n[0]:,} matched {view.unit}{view.score.in_first_set}"
    if view.people and not _of_people(view, table):
        caption += f" from {view.people}"
    columns = [stub("Characteristic"), Column(f"All\nN = {table.n[0]:,}")]
    if table.by:
        grouping, by, titles = _headings(view, table.by, table.groups)
        caption += f", by {grouping}"
        is_implied = _are_named(titles) and not _by_followed_event(view, table.by)  # by the caption
        columns += [
            Column(f"{title}\nN = {n:,}", by, unshared="dropped" if is_implied else "leads")
            for title, n in zip(titles, table.n[1:], strict=True)
        ]
        columns += [Column("SMD")] * _compares(view, table)

    order = list(range(len(columns)))
    if group_order.is_reversed(view, table.by, table.groups):
        order[2:4] = 3, 2

    def rows_of(variables: Iterable[DescribedVariable]) -> list[Row]:
        return [
            Row([row.cells[place] for place in order], row.depth, row.strong)
            for variable in variables
            for row in (*_rows(view, variable), *described_rows.missing(variable))
        ]

    outcomes = _set_apart(view, table)
    rows = rows_of(variable for variable in table.variables if variable not in outcomes)
    if outcomes:
        rows += [Row([f"Outcome{'s' * (len(outcomes) > 1)}"], banner=True), *rows_of(outcomes)]
    return Table("table1", caption, [columns[place] for place in order], rows, list(_notes(view, table)))


def _headings(view: ModelView, name: str, levels: Sequence[str]) -> tuple[str, str, list[str]]:
    """What the caption calls the grouping; a heading over the groups, unless their titles suffice; and those titles."""
    titles = [view.observed.group_title(name, level) for level in levels]
    label, words = view.names.bare(name), table_notes.grouping(view, name, "they")
    if _by_followed_event(view, name):
        if view.wording.words() == "death" and "Censored" in titles:
            return "vital status at last follow-up", "", ["Alive" if one == "Censored" else "Died" for one in titles]
        heading = view.wording.subject() if view.names.labelled_equality(name) else label
        return "status at the end of follow-up", heading, titles
    repeated = set(label.lower().split()[-1:]).intersection(*(title.lower().split() for title in titles))
    are_arms = view.study.design == "trial" and name == view.model.exposure and label.lower() in ARM_LABELS
    return words, "" if repeated or are_arms and _are_named(titles) else shared_title(label, titles), titles


def _are_named(titles: Iterable[str]) -> bool:
    return all(title[:1].isalpha() and len(title) > 2 and title.lower() != "yes" for title in titles)


def _by_followed_event(view: ModelView, name: str | None) -> bool:
    return name == view.outcome.outcome and view.offers(Capability.RISKS_BY_TIME) and not view.outcome.in_intervals


def _set_apart(view: ModelView, table: TableOne) -> list[DescribedVariable]:
    """An outcome is no characteristic, so it closes the table under a heading; unless the author chose the order."""
    if view.study.table1 and view.study.table1.variables:
        return []
    names = _outcome_columns(view, view.model.outcomes)
    outcomes = [variable for variable in table.variables if variable.name in names]
    return outcomes if len(outcomes) < len(table.variables) else []


def _compares(view: ModelView, table: TableOne) -> bool:
    """Under a propensity score, the table of balance has the differences."""
    return not (view.model.balance and table.by == view.model.exposure)


def _of_people(view: ModelView, table: TableOne) -> bool:
    return view.people is not None and view.people.number == table.n[0]


def _owners(view: ModelView) -> str:
    return view.people.plural if view.people else "participants"


def _descriptives(view: ModelView) -> Iterator[Table]:
    """A style's own statistics, if they were stored."""
    record = view.results.observed.get("table1")
    if not record or not view.style.descriptives or any(exhibit.name == "table1" for exhibit in view.study.tables):
        return
    if view.study.design == "trial" and not view.study.table1 and _shows_balance(view):
        return
    followed = _of_follow_up(view)
    if variables := [variable for variable in record.variables if variable.name not in followed]:
        described = ObservedView(view.results, record.model_copy(update={"variables": variables}), view.numbers)
        table = description_tables.described(described, "table1", view.style.descriptives)
        known = {*record.by, *followed, *(variable.name for variable in variables)}
        lacking = [view.names.words(row.name) for row in view.results.table1.variables if row.name not in known]
        notes = [*table.notes, f"Not shown: {listed(lacking)}." if lacking else "", *_omitted(view.results.table1)]
        yield replace(table, caption=f"Descriptive statistics{described.by_words}", notes=notes)


def _shows_balance(view: ModelView) -> bool:
    table = _at_baseline(view, view.results.table1)
    return bool(table.variables) and table.by is not None and table.by == view.model.exposure


def _of_follow_up(view: ModelView) -> set[str]:
    """The status and the time of each time to an event, unless the author chose the variables.

    Their plain summaries ignore censoring, and the results have the right ones.
    """
    if view.study.table1 and view.study.table1.variables:
        return set()
    timed = [model for model in view.results.fitted if Capability.RISKS_BY_TIME in model.measure.offers]
    return _outcome_columns(view, [outcome for model in timed for outcome in model.outcomes])


def _outcome_columns(view: ModelView, outcomes: Iterable[OutcomeSummary]) -> set[str]:
    written = [name for outcome in outcomes for name in (outcome.outcome, outcome.time_name) if name]
    columns = {column for name in written for column in (name, *columns_in(f"({name})"))}
    return columns.difference(test.term for model in view.results.models for test in model.predictors)


def _at_baseline(view: ModelView, table: TableOne) -> TableOne:
    """Without the outcomes of a trial, or those that the results tabulate; unless the author chose the variables."""
    if view.study.table1 and view.study.table1.variables:
        return table
    later = _of_follow_up(view)
    if table.by == view.model.exposure and (view.study.design == "trial" or observed_section.tabulates_classes(view)):
        later |= _outcome_columns(view, view.model.outcomes)
    if crossover := view.model.crossover:  # whose conditions are no characteristics of anyone
        later |= {*crossover.factors, *_outcome_columns(view, view.model.outcomes)}
    return table.model_copy(update={"variables": [row for row in table.variables if row.name not in later]})


def _omitted(table: TableOne) -> Iterator[str]:
    if table.omitted:
        yield f"{table.omitted:,} further variables are not shown."


def _notes(view: ModelView, table: TableOne) -> Iterator[str]:
    yield method_notes.given_weights(view)
    yield "The groups are shown before propensity-score weighting." * view.score.weighted
    yield from described_rows.notes(table.variables, len(table.groups) * _compares(view, table), view.style.words)
    yield described_rows.traits_once(table.variables, _owners(view))
    if view.people and _of_people(view, table):
        yield described_rows.counted_once(table.variables, view.people.plural)
    elif _by_followed_event(view, table.by):
        yield "The groups take no account of the length of follow-up."
    elif not view.offers(Capability.RISKS_BY_TIME) or view.outcome.in_intervals or _has_outcome(view, table):
        yield view.observed.table_one_note
    if view.model.imputation:
        yield "Only observed values are described."
    if table.by and (ungrouped := table.n[0] - sum(table.n[1:])):
        yield f"The {ungrouped:,} with no recorded {view.names.words(table.by)} count towards All only."
    if view.several:
        yield f"An outcome's percentages are of the {view.unit} with that outcome recorded."
    yield from _omitted(table)


def _has_outcome(view: ModelView, table: TableOne) -> bool:
    return view.outcome.outcome in (table.by, *(variable.name for variable in table.variables))


def _rows(view: ModelView, variable: DescribedVariable) -> list[Row]:
    """Of several binary outcomes, each has one row: that of its event."""
    name = variable.name
    rows = list(described_rows.of_variable(view.names, view.numbers, variable, _owners(view)))
    event = next((outcome.event for outcome in view.model.outcomes if outcome.outcome == name), None)
    if view.several and len(variable.levels) == 2 and event is not None:
        counts = rows[1 + [row.level for row in variable.levels].index(event)].cells[1:-1]
        return [Row([f"{view.wording.subject(name)}, n (%)", *counts, rows[0].cells[-1]], strong=True)]
    return rows
