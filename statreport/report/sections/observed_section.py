"""What was observed of the outcome, overall and in each of the exposure's groups. It opens the results."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from statreport import limits
from statreport.errors import listed
from statreport.report.describing import description_figures, description_tables
from statreport.report.describing.observed_view import ObservedView
from statreport.report.elasticity_view import as_elastic
from statreport.report.model_view import ModelView
from statreport.report.notes import imputation_notes, method_notes, table_notes
from statreport.report.prose import capital, pointing, shown_of
from statreport.report.sentences import two_period_sentences
from statreport.report.tables import group_order, two_period_table
from statreport.report.tables.table_parts import columns_of, in_blocks
from statreport.report.visit_view import people_of, visit_words
from statreport.report.words import comparison_words
from statreport.results.capabilities import Capability
from statreport.results.data_records import DescribedLevel
from statreport.results.description import OutcomeSummary
from statreport.results.estimate_records import Effect, Group
from statreport.results.observed_records import Observed, Population, SummarisedVariable
from statreport.study.exhibit_options import SUPPLEMENT, ExhibitOptions
from statreport.study.spellings import level_text
from statreport.text.document import Block, Figure, Paragraph, Row, Table, Text, joined
from statreport.text.english import opening

KEY = "observed"
BARS = "observed-bars"
MOST_TOLD = 4
MOST_CELLS = 6
MOST_CLASS_COLUMNS = description_tables.MOST_COLUMNS - 1
MOST_ROWS = 40
CHANGES = ("improvement", "deterioration", "worsening", "progression", "resolution")


def _groups(view: ModelView) -> list[Effect]:
    """Each level of the predictor that the study is about, within any strata, if all were counted."""
    if view.several or not (view.model.exposure or len(view.predictors) == 1):
        return []
    groups = view.effects.of(view.equations[0], next(iter(view.predictors)))
    return groups if len(groups) > 1 and all(row.kind == "level" and row.n is not None for row in groups) else []


def told_groups(view: ModelView) -> list[Effect]:
    """Those of a sentence, if they are few enough; the reference last of two."""
    groups = _groups(view)
    if len(groups) > MOST_TOLD or any(row.stratum or not row.n for row in groups):
        return []
    return sorted(groups, key=lambda row: row.status == "reference") if len(groups) == 2 else groups


def whom(view: ModelView, *, again: bool = False) -> str:
    """Those whose outcome is told. `again` is for when the last sentence counted those analysed."""
    told = view.units(view.outcome.n)
    is_developed = bool(view.model.validation and view.model.validation.data)
    if imputation_notes.imputed_outcomes(view):
        told += " with a recorded outcome"
    elif again and view.outcome.n == view.results.data.analysed > 1:
        return f"these {told}"
    elif is_developed:
        told = f"the {told}"
    return told + " in the development data" * is_developed


def _grade_in_arms(view: ModelView, groups: Sequence[Group], places: Sequence[str], unit: str) -> str:
    """The share of each arm at one end of a long ordinal scale. A trial's arms are not pooled."""
    graded = view.offers(Capability.THRESHOLDS) and len(view.classes) > MOST_TOLD
    if not graded or not groups or view.study.design != "trial" or view.observed.weighted:
        return ""
    told = view.absolute.narrated
    place, grade = view.outcome.classes.index(told), view.wording.class_words(told)
    rank = "lowest" if told == view.classes[0] else "highest"
    state = f"the {rank} category of {view.wording.words()} ({grade}) was recorded for"
    if grade.endswith(CHANGES):
        state = f"{view.wording.words()} showed {grade} in"
    shares = (
        f"{(group.counts or [])[place]:,} of {group.n:,}{f' {unit}' * (group is groups[0])} "
        f"({view.numbers.percent((group.shares or [])[place])}%) {where}"
        for group, where in zip(groups, places, strict=True)
    )
    return f"{state} {listed(shares)}"


def _classes_in_arms(view: ModelView, groups: Sequence[Group], places: Sequence[str], unit: str) -> str:
    """Every class's share in each arm, where they are few."""
    if len(view.classes) > MOST_TOLD or view.observed.weighted:
        return ""
    arms: list[str] = []
    for group, where in zip(groups, places, strict=True):
        share = dict(zip(view.outcome.classes, map(view.numbers.percent, group.shares or []), strict=True))
        spread = listed(f"{view.wording.class_words(name)} in {share[name]}%" for name in view.classes)
        arms.append(f"{spread} of {group.n:,}{f' {unit}' * (not arms)} {where}")
    return f"{view.wording.words()} {view.names.was(view.outcome.outcome)} {'; and '.join(arms)}"


def _at_last_visit(view: ModelView, groups: Sequence[Effect]) -> Text:
    """There each person counts once, as in no total over the visits."""
    if not (last := view.model.last_visit) or not groups:
        return ""
    seen = [last.observed.get(level_text(group.value), Group()) for group in groups]
    if not all(group.n for group in seen):
        return ""
    term, levels, people = groups[0].term, [group.value for group in groups], people_of(view)
    told: Text
    if view.has_classes:
        places = view.names.brief_places(term, levels)
        told = _grade_in_arms(view, seen, places, people) or _classes_in_arms(view, seen, places, people)
    else:
        told = view.observed.at_visits(seen, view.names.places(term, levels), people)
    return told and (f"{opening(visit_words(view.names, last.column, last.visit))}, ", told, ".")


def sentence(view: ModelView, groups: Sequence[Effect], whom: str) -> Text:
    """What was observed, and why the groups do not add up, if they do not."""
    if at_last := _at_last_visit(view, groups):
        return at_last
    places = view.names.brief_places(groups[0].term, [group.value for group in groups]) if groups else []
    graded = _grade_in_arms(view, groups, places, view.unit)
    told = f"{opening(graded)}." if graded else view.observed.sentence(groups, whom)
    rest = view.outcome.n - sum(group.n or 0 for group in groups)
    if not groups or not view.model.imputation or rest <= 0:
        return told
    return (told, f" The other {view.units(rest)} had no data on {view.names.words(groups[0].term)}.")


def _in_cells(view: ModelView) -> Text:
    """A small factorial experiment's arms at each level of the other factor, since it has no use for one mean."""
    cells, model = _groups(view), view.model
    is_plain = not (view.has_classes or model.survival or model.imputation or model.last_visit or view.has_repeats)
    if not (view.is_clinical_trial and is_plain) or view.outcome.time or not 0 < len(cells) <= MOST_CELLS:
        return ""
    if not all(row.n and len(row.stratum) == 1 for row in cells) or sum(row.n or 0 for row in cells) != view.outcome.n:
        return ""
    strata: dict[str, list[Effect]] = {}
    for row in sorted(cells, key=lambda row: row.status == "reference"):
        strata.setdefault(comparison_words.stratum(view.names, row.stratum), []).append(row)
    told: list[Text] = []
    for where, rows in strata.items():
        places = view.names.places(rows[0].term, [row.value for row in rows])
        told.append((f"{opening(where)}, ", view.observed.at_visits(rows, places, view.unit), "."))
    return joined(told)


def blocks(view: ModelView) -> Iterator[Block]:
    if view.several or view.logarithm and as_elastic(view).elasticity:
        return
    if view.model.two_periods:
        opening_words = two_period_sentences.observed(view) or sentence(view, [], whom(view))
        yield pointing(opening_words, two_period_table.KEY, two_period_sentences.unadjusted(view))
        yield two_period_table.table(view)
        return
    displays = [block for block in _displays(view) if _is_called_for(view, block)]
    # The section on survival gives each group's events with its time at risk.
    groups = [] if view.model.survival else told_groups(view)
    is_tabulated = view.style.describes_cells and {"cell-means", "correlations"} & set(view.results.observed)
    if is_tabulated and view.of_means and not (groups or displays or view.logarithm or view.model.imputation):
        return  # the abstract has the overall mean, and the descriptive tables have just been given
    # The sample's size has just been given, and no group's count depends on it.
    is_counted = view.style.descriptives and view.of_means and whom(view) == view.units(view.data.analysed)
    if is_counted and not (groups or displays or view.model.imputation) and _has_its_mean_tabulated(view):
        return  # the table of descriptive statistics has just given the mean
    told = _in_cells(view) or sentence(view, groups, "" if is_counted else whom(view))
    composed = _composed(view, [*view.study.tables, *view.study.figures]) if groups else []
    cited = displays[:1]
    if view.model.last_visit and _at_last_visit(view, groups):  # the others pool the visits
        composed, cited = [exhibit for exhibit in composed if view.model.last_visit.column in exhibit.by], []
    keys = [shown_of(exhibit.name, "description") for exhibit in composed if len(exhibit.describe) == 1]
    for key in (*keys, *(display.key for display in cited)):
        told = pointing(told, key).text
    yield Paragraph(told)
    yield from displays


def _has_its_mean_tabulated(view: ModelView) -> bool:
    authors = next((exhibit for exhibit in view.study.tables if exhibit.name == "table1"), None)
    is_shown = not view.study.sections or "table1" in view.study.sections
    return is_shown and (not authors or view.outcome.outcome in authors.describe)


def on_request(view: ModelView) -> Iterator[Block]:
    return (block for block in _displays(view) if view.model.two_periods or not _is_called_for(view, block))


def tabulates_classes(view: ModelView) -> bool:
    groups = _groups(view)
    plain = all(row.n and row.counts and not row.stratum for row in groups)
    return view.has_classes and plain and 0 < len(groups) <= MOST_CLASS_COLUMNS


def _displays(view: ModelView) -> Iterator[Table | Figure]:
    groups = _groups(view)
    if tabulates_classes(view):
        classes = _classes(view, groups)
        table = description_tables.described(classes, KEY, [])
        yield replace(table, caption=_caption(view, groups))
        if len(view.classes) <= limits.STACKED_LEVELS:
            yield description_figures.figure_of(classes, BARS)
    elif 0 < len(groups) <= MOST_ROWS and not view.by_class:
        yield _table(view, groups)


def _is_called_for(view: ModelView, display: Table | Figure) -> bool:
    """Whether the design needs it, and neither a sentence nor another exhibit has what it shows."""
    if isinstance(display, Figure):
        graded_trial = view.offers(Capability.THRESHOLDS) and view.study.design == "trial"
        return graded_trial and not _composed(view, view.study.figures)
    if _composed(view, view.study.tables) or view.model.survival:
        return False
    if view.has_classes:
        return True
    if view.style.describes_cells and "cell-means" in view.results.observed:
        return False
    is_told = bool(told_groups(view)) and view.outcome.time is None  # a sentence has rates without their counts
    return not is_told and (view.of_means or not view.style.tables.of_effects)


def _composed(view: ModelView, exhibits: Sequence[ExhibitOptions]) -> list[ExhibitOptions]:
    """Those of the author's, in the manuscript, that describe the outcome by the exposure."""
    term = next(iter(view.predictors))
    return [
        exhibit
        for exhibit in exhibits
        if view.outcome.outcome in exhibit.describe
        and term in exhibit.by
        and exhibit.of in ([], [view.model.name])
        and exhibit.place != SUPPLEMENT
    ]


def _caption(view: ModelView, groups: Sequence[Effect]) -> str:
    by = listed(table_notes.grouping(view, name) for name in (groups[0].term, *groups[0].stratum))
    outcome = view.wording.unlogged if view.logarithm else view.wording.bare_topic
    return capital(f"{outcome} as observed{' over all visits' * bool(view.model.last_visit)}, by {by}")


def _classes(view: ModelView, groups: Sequence[Effect]) -> ObservedView:
    """As the option describe would store them."""
    if group_order.is_reversed(view, groups[0].term, [level_text(group.value) for group in groups]):
        groups = groups[::-1]
    outcome = view.outcome
    everyone: list[OutcomeSummary | Effect] = [outcome, *groups]
    sizes = [group.n or 0 for group in everyone]
    levels = [
        DescribedLevel(
            level=name,
            n=[(group.counts or [])[outcome.classes.index(name)] for group in everyone],
            share=[(group.shares or [])[outcome.classes.index(name)] for group in everyone],
        )
        for name in view.classes
    ]
    population = Population(
        n=outcome.n, unit=view.unit, weighting=view.study.weight_type, imputed=bool(view.model.imputation)
    )
    record = Observed(
        analysis=None,
        population=population,
        by=[groups[0].term],
        groups=[[group.level or str(level_text(group.value))] for group in groups],
        n=sizes,
        variables=[SummarisedVariable(name=outcome.outcome, summary="levels", levels=levels, difference=None, n=sizes)],
    )
    return ObservedView(view.results, record, view.numbers)


def _table(view: ModelView, groups: Sequence[Effect]) -> Table:
    term, observed = groups[0].term, view.observed
    strata: dict[str, list[Row]] = {}
    for group in groups:
        digest = observed.digest(group, view.equations[0], sized=False) if group.n else ""
        row = Row([view.names.level(term, group.value), f"{group.n:,}", digest])
        strata.setdefault(view.names.stratum_title(group.stratum), []).append(row)
    notes = [method_notes.sample(view), observed.digest_note, observed.note, method_notes.given_weights(view)]
    notes += ["Only observed values are described."] * bool(view.model.imputation)
    columns = columns_of(view.names.variable(term), "N", capital(observed.digest_title))
    return Table(KEY, _caption(view, groups), columns, in_blocks(strata.items()), notes)
