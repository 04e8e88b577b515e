"""Which rows were analysed, and why the others were not."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import groupby

from statreport.errors import counted, listed
from statreport.report import digits
from statreport.report.figures import flow_diagram
from statreport.report.model_view import ModelView
from statreport.report.notes import column_notes, random_notes, survey_notes
from statreport.report.prose import in_series
from statreport.report.sections import reading_section
from statreport.report.visit_view import all_randomised, people_of, rows_of_people
from statreport.report.words import condition_words
from statreport.report.words.column_names import as_columns, called
from statreport.report.words.display_names import Names
from statreport.results.data_records import FlowStep, Provenance
from statreport.text.document import Block, Bullets, Item, Paragraph, Pointer, Text, joined
from statreport.text.english import (
    after_count,
    are_people,
    head_noun,
    in_sentence,
    in_words,
    opening,
    relative,
    singular,
)
from statreport.text.label_grammar import amount_had

MOST_GAPS = 12
MOST_IN_A_SENTENCE = 3
LONGEST_REASON = 8
LOPSIDED = 0.03
"""The gap between two arms' shares of missing rows, from which a sentence may call them unequal."""
TO_TABLE_ONE = Pointer("table1", "{label} describes the sample")
LOST = ("missing", "singleton")


def rows(view: ModelView, count: int) -> str:
    """A count of rows, in the study's unit if a row is one of them."""
    one_each = view.model.n == view.data.analysed and not view.outcome.trials
    return view.units(count) if one_each or view.several else counted(count, "row")


def analysed_sentence(view: ModelView) -> str:
    data = view.data
    kinds = {step.kind for step in data.flow if step.removed}
    complete = kinds == {"missing"} and not view.model.imputation and not _described_gaps(view)
    what = f"{'had complete data and ' * complete}were {'matched and ' * view.score.matched}{view.spelt('analysed')}"
    what += view.score.in_first_set
    share = view.numbers.percent(data.analysed / data.rows)
    if view.style.cites_columns and _of_the_main_model(view) and not view.score.matched:
        whose = f", from {view.people}" if view.people else ""
        return f"The main model used {data.analysed:,} of the {rows(view, data.rows)}{whose}."
    allocated = sum(arm.rows for arm in view.model.arms)
    unallocated = data.missing.get(view.model.exposure or "", 0)
    if (
        unallocated
        and data.analysed < allocated == data.rows - unallocated
        and not (view.people or view.model.imputation)
    ):
        share = view.numbers.percent(data.analysed / allocated)  # or those with no arm would seem to have dropped out
        told = f"{allocated:,} had a recorded allocation, of whom {data.analysed:,} ({share}%) {what}"
        told = told if are_people(view.individuals) else told.replace("of whom", "of which")
        return f"Of {rows(view, data.rows)}, {told}{_of_the_main_model(view)}."
    whose = f", from {view.people}," if view.people else ""
    return f"Of {rows(view, data.rows)}, {data.analysed:,} ({share}%){whose} {what}{_of_the_main_model(view)}."


def _of_trial_people(view: ModelView, *, by_arm: bool) -> str:
    """Where a trial has several rows a person, its people are counted first."""
    arms, data = view.model.arms, view.data
    if not (arms and arms[0].people) or view.model.n != data.analysed or view.score.matched:
        return ""
    everyone, analysed = sum(arm.people or 0 for arm in arms), sum(arm.people_analysed or 0 for arm in arms)
    whom = f"{everyone:,} {people_of(view)}{(' ' + view.spelt('randomised')) * all_randomised(view)}"
    if by_arm:
        places = view.names.brief_places(view.model.exposure or "", [arm.level for arm in arms])
        whom += f" ({listed(f'{arm.people:,} {place}' for arm, place in zip(arms, places, strict=True))})"
    subject = f"Of {whom}, {analysed:,}" if analysed < everyone else f"All {whom}"
    used = f"{data.analysed:,}{f' of {data.rows:,}' * (data.analysed < data.rows)} {rows_of_people(view)}"
    return f"{subject} were {view.spelt('analysed')}{_of_the_main_model(view)}, with {used}."


def in_summary(view: ModelView) -> str:
    """With the author's population, and the reason where one rule left out all the others."""
    if told := _of_trial_people(view, by_arm=False):
        return told
    data, population = view.data, view.study.population
    steps = [step for step in data.flow if step.removed]
    is_plain = not (view.people or view.score.matched) and rows(view, data.rows) == view.units(data.rows)
    everyone = rows(view, data.rows)
    if population:
        countable = after_count(population, view.unit) or _as_people(view, population)
        link = ", drawn from" if re.match(r"(?i)(the|an?|all) |\d", population) else " in a study of"
        everyone = f"{data.rows:,} {countable}" if countable else f"{everyone}{link} {population}"
    if population and is_plain and _of_the_main_model(view):
        return f"The main model used {f'{data.analysed:,} of ' * bool(steps)}{everyone}."
    if view.people or _of_the_main_model(view) or view.score.matched or rows(view, data.rows) != view.units(data.rows):
        return analysed_sentence(view) if steps else ""
    whom = condition_words.whom(view.names, steps[0]) if len(steps) == 1 else ""
    excluding = f", excluding those {whom}" if 0 < len(whom.split()) <= LONGEST_REASON else ""
    if not (population or excluding):
        return analysed_sentence(view) if steps else ""
    return f"We {view.spelt('analysed')} {f'{data.analysed:,} of ' * bool(steps)}{everyone}{excluding}."


def everyone(view: ModelView) -> str:
    """As in "82 patients in hospital", where the author's population can follow the count of rows."""
    population = view.study.population or ""
    countable = after_count(population, view.unit) or _as_people(view, population)
    return f"{view.data.rows:,} {countable}" if countable and view.model.n == view.data.rows else ""


def _as_people(view: ModelView, population: str) -> str:
    """The population as it can follow a count of patients, if it names people by a word of its own."""
    head = head_noun(re.split(" (?:who|with|aged) ", population)[0])
    is_anyone = view.unit in ("patients", "participants", "people", "subjects", "respondents", "individuals")
    return after_count(population, head) if is_anyone and are_people(head) and relative(head) == "who" else ""


def _of_the_main_model(view: ModelView) -> str:
    return "" if column_notes.share_rows(view.each_model()) else " in the main model"


def blocks(view: ModelView) -> Iterator[Block]:
    overview = (_overview(view).removesuffix("."), Pointer("flow"), ".")
    before: list[Text] = [_selected(view), _declared_long(view), overview, _stand_for(view), random_notes.sizes(view)]
    after: list[Text] = [_missing(view), _losses_by_arm(view), _imputed(view), _events_left_out(view), _unmatched(view)]
    after += [*survey_notes.flow(view), _of_other_models(view)]
    yield from exclusions(view.data, view.names, partial(rows, view), before, after, TO_TABLE_ONE)
    if view.model.arms and not view.model.crossover:
        yield flow_diagram.by_arm(view)
    elif view.model.arms or view.style.draws_flow and view.data.analysed < view.data.rows:
        verb = f"{view.spelt('analysed')}{view.score.in_first_set}{_of_the_main_model(view)}"
        yield flow_diagram.of_sample(view.data, view.names, partial(rows, view), str(view.people or ""), verb)


def details(view: ModelView) -> Iterator[Block]:
    yield from reading_section.blocks(view)
    yield from _of_other_analyses(view)


def exclusions(
    data: Provenance,
    names: Names,
    count_of: Callable[[int], str],
    before: Sequence[Text],
    after: Sequence[Text],
    onward: Text = "",
) -> Iterator[Block]:
    """Between the sentences `before` and `after`. A pointer `onward` closes the last paragraph."""
    steps = [step for step in data.flow if (step.removed or step.rule) and step.kind != "unmatched"]
    told = list(before)
    if any(step.kind != "missing" for step in steps):
        if len(steps) <= MOST_IN_A_SENTENCE:
            counts = [count_of(steps[0].removed), *(f"{step.removed:,} more" for step in steps[1:])]
            reasons = (f"{count} {_after_count(names, step)}" for count, step in zip(counts, steps, strict=True))
            told.append(f"We excluded {listed(reasons)}.")
        else:
            yield Paragraph(joined([*told, "The exclusions, in order, were:"]))
            yield Bullets([Item(_step(names, step)) for step in steps])
            told = []
    if rest := joined([*told, *after]):
        yield Paragraph((rest, onward))


def _of_other_analyses(view: ModelView) -> Iterator[Block]:
    """Each model and outcome whose rows are not the main model's. Those of which the same is told share an item."""
    if not any(model.data for model in view.results.fitted):
        return
    main, *others = view.analyses.values()
    names: dict[Text, list[ModelView]] = {}
    for other in others:
        if other.model.data and not main.shares_rows_with(other):
            names.setdefault(_in_brief(other), []).append(other)
    if names:
        yield Paragraph("The numbers in the other analyses were as follows.")
        yield Bullets([Item((f"{column_notes.named(views)}. ", told)) for told, views in names.items()])


def _of_columns(views: Sequence[ModelView], *, first: bool) -> str:
    """How many rows some columns of the regression table used, and why a single one lost any."""
    view, data = views[0], views[0].data
    subject = opening(called(view.results, view.style, *(one.model.name for one in views)))
    subject += " of {label}" * first
    if all(one.model.n == one.data.rows == one.results.data.rows for one in views):
        return f"{subject} used all {view.units(view.model.n)}."
    steps = [step for step in data.flow if step.removed]
    if len(views) > 1 or view.model.n != data.analysed or not steps or any(step.kind not in LOST for step in steps):
        return f"{subject} used {view.units(view.model.n)}."
    lost = listed(f"{in_words(step.removed)} {_why_lost(step)}" for step in steps)
    whose = f", from {view.people}" if view.people else ""
    return f"{subject} used {view.model.n:,} of its {view.units(data.rows)}{whose}, omitting {lost}."


def _why_lost(step: FlowStep) -> str:
    if step.kind == "missing":
        return "with missing values"
    return "singleton" if step.removed == 1 else "singletons"


def _of_other_models(view: ModelView) -> Text:
    """Further outcomes have their numbers in their table."""
    others = [other for other in view.each_model() if not view.shares_rows_with(other)]
    if not others:
        return ""
    least, most = min(other.model.n for other in others), max(other.model.n for other in others)
    if len({other.unit for other in others}) > 1:
        return ""
    sizes = list(dict.fromkeys(other.model.n for other in others))
    if len(sizes) > MOST_IN_A_SENTENCE:
        span = f"{least:,} to {others[0].units(most)}"
        return f"In the models {column_notes.named(others)}, the sample ranged from {span}."
    if as_columns(view.results, view.style, [view.model.name]):
        groups = ([other for other in others if other.model.n == size] for size in sizes)
        opener, *rest = (_of_columns(views, first=not place) for place, views in enumerate(groups))
        return joined([Pointer("estimates", opener.removesuffix(".")), *rest])
    if least < most:
        counts = [others[0].units(sizes[0]), *(f"{size:,}" for size in sizes[1:])]
        names = ([other.model.name for other in others if other.model.n == size] for size in sizes)
        told = [f"{n} in {called(view.results, view.style, *some)}" for n, some in zip(counts, names, strict=True)]
        return f"The sample was {', and '.join(told) if len(told) == 2 else listed(told)}."
    return f"The model{'s' * (len(others) > 1)} {column_notes.named(others)} included {others[0].units(most)}."


def _unmatched(view: ModelView) -> str:
    groups = view.model.balanced_groups[::-1]
    if not view.score.matched or not groups:
        return ""
    if view.score.rematched:
        fewest, most = min(view.model.matched_pairs), max(view.model.matched_pairs)
        if fewest == most:
            return f"Matching gave {counted(most, 'pair')} in each imputed set."
        first = view.model.matched_pairs[0]
        return f"Across the imputed sets, matching gave {fewest:,} to {most:,} pairs; the first set had {first:,}."
    pairs = round(groups[0].effective_size)
    told = f"Matching gave {counted(pairs, 'pair')}"
    if not (left := sum(group.n - pairs for group in groups)):
        return f"{told}."
    places = view.names.brief_places(view.model.exposure or "", [group.level for group in groups])
    counts = (f"{group.n - pairs:,}" if group.n > pairs else "none" for group in groups)
    shares = (f"{count} of {group.n:,} {place}" for count, group, place in zip(counts, groups, places, strict=True))
    return f"{told}, and left {view.units(left)} unmatched: {listed(shares)}."


def _selected(view: ModelView) -> str:
    """Nothing where the author's population has named the levels that were kept."""
    select, population = view.study.select, view.study.population or ""
    if not select:
        return ""
    levels = [view.names.level(*level) for level in condition_words.chosen_levels(select)]
    if levels and all(len(one) > 3 and re.search(rf"(?<![\w-]){re.escape(one)}\b", population) for one in levels):
        return ""
    if len(levels) == 1 and len(levels[0]) == 1 and levels[0].isdigit():  # as "study == 3" of "the third study"
        column = re.escape(view.names.bare(condition_words.chosen_levels(select)[0][0]))
        ordinals = ("zeroth", "first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth")
        ordinal = ordinals[int(levels[0])]
        if re.search(rf"(?i)\b({ordinal} (\S+ ){{0,4}}{column}|{column} {levels[0]})\b", population):
            return ""
    selection = column_notes.selection(view, select)
    if view.data.a_row_each and not selection.startswith("the data for"):
        condition = condition_words.condition(view.names, select)
        return f"We used one record for each {singular(view.individuals)}, that in which {condition}."
    return f"The sample was restricted to {selection}."


def _in_brief(view: ModelView) -> Text:
    steps = [step for step in view.data.flow if step.removed or step.rule]
    excluded: Text = ""
    if any(step.kind != "missing" for step in steps):
        excluded = (
            "We excluded ",
            in_series([(rows(view, step.removed), " (", _reason(view.names, step), ")") for step in steps]),
            ".",
        )
    return joined([_selected(view), _overview(view), _stand_for(view), excluded, _missing(view), _imputed(view)])


def _declared_long(view: ModelView) -> str:
    if not (long := view.study.long) or view.model.schedule:  # whose own sentences count the visits
        return ""
    whom = singular(view.people.plural) if view.people else view.names.words(long.id)
    time = view.names.words(long.time)
    times = listed(map(in_sentence, long.at), 12)
    return f"Each {whom} could contribute up to {in_words(len(long.at))} {view.unit} ({time}: {times})."


def _described_gaps(view: ModelView) -> bool:
    """Whether Table 1 shows missing values among the analysed rows, in a variable that no model needs."""
    return any(any(variable.missing) for variable in view.results.table1.variables)


def _overview(view: ModelView) -> str:
    if told := _of_trial_people(view, by_arm=True):
        return told
    data = view.data
    only_gaps = {step.kind for step in data.flow if step.removed} == {"missing"} and not view.model.imputation
    is_complete = only_gaps and not _described_gaps(view)
    if told := view.style.counts_sample(view, complete=is_complete, of_main=bool(_of_the_main_model(view))):
        return told
    if data.analysed < data.rows:
        return analysed_sentence(view)
    complete = "" if any(data.missing.values()) or _described_gaps(view) else "had complete data and "
    whose = f", from {view.people}," if view.people else ""
    if view.people and view.style.states_statistics and not _of_the_main_model(view):
        gaps = ", with no missing values" * bool(complete)
        return f"We {view.spelt('analysed')} all {rows(view, data.rows)} from {view.people}{gaps}."
    return f"All {rows(view, data.rows)}{whose} {complete}were {view.spelt('analysed')}{_of_the_main_model(view)}."


def _stand_for(view: ModelView) -> str:
    count = view.data.analysed
    return "" if rows(view, count) == view.units(count) else f"They represent {view.units(view.model.n)}."


def _imputed(view: ModelView) -> str:
    imputation = view.model.imputation
    if not imputation:
        return ""
    if [count for count in view.data.missing.values() if count] == [imputation.incomplete]:
        return "These values were imputed."
    return f"At least one value was imputed for {rows(view, imputation.incomplete)}."


def _events_left_out(view: ModelView) -> str:
    """So that a reader can judge whether those who had missing values fared like the rest."""
    outcome = view.outcome
    tally = view.data.left_out.get(outcome.outcome, {})
    one_each = view.model.n == view.data.analysed and not outcome.in_intervals
    if not tally or not one_each or view.several or outcome.event not in tally:
        return ""
    recorded = sum(tally.values())
    all_of_them = recorded == sum(step.removed for step in view.data.flow if step.kind == "missing")
    events = tally[outcome.event]
    if recorded == 1:  # one record says nothing of how the excluded fared
        return ""
    those = f"the {view.units(recorded)}{' with a known outcome among those' * (not all_of_them)}"
    those += " excluded for missing values"
    if view.study.design == "case-control" or outcome.sets:
        return f"{opening(those)} included {counted(events, 'case')}."
    return view.observed.events_among(events, those)


def _lost_by_arm(view: ModelView) -> list[int]:
    """The rows that each arm lost to missing values, unless they are very few."""
    arms, flow = view.model.arms, view.data.flow
    if len(arms) < 2 or arms[0].people or view.model.n != view.data.analysed or not all(arm.rows for arm in arms):
        return []
    lost = [sum(n for n, step in zip(arm.removed, flow, strict=False) if step.kind == "missing") for arm in arms]
    return lost if max(lost) >= 5 else []


def has_unequal_losses(view: ModelView) -> bool:
    shares = [count / arm.rows for count, arm in zip(_lost_by_arm(view), view.model.arms, strict=False)]
    return bool(shares) and max(shares) - min(shares) >= LOPSIDED and max(shares) >= 2 * min(shares)


def _losses_by_arm(view: ModelView) -> str:
    if not (lost := _lost_by_arm(view)):
        return ""
    arms = view.model.arms
    shares = [count / arm.rows for count, arm in zip(lost, arms, strict=True)]
    places = view.names.brief_places(view.model.exposure or "", [arm.level for arm in arms])
    told = listed(
        f"{count:,} of {arm.rows:,}{f' ({_percent(share)}%)' * bool(count)} {place}"
        for count, share, arm, place in zip(lost, shares, arms, places, strict=True)
    )
    if not has_unequal_losses(view):
        return f"Missing data led to the exclusion of {told}."
    return f"Losses to missing data were unequal: {told}."


def _missing(view: ModelView) -> str:
    return missing(view.data, view.names, partial(rows, view))


def missing(data: Provenance, names: Names, count_of: Callable[[int], str]) -> str:
    gaps = sorted(((name, n) for name, n in data.missing.items() if n), key=lambda gap: -gap[1])
    if not gaps:
        return ""
    eligible = data.rows - sum(step.removed for step in data.flow if step.kind == "rule")
    among = f"Among the remaining {count_of(eligible)}, data" if eligible < data.rows else "Data"
    if among == "Data" and any(step.removed and step.kind == "outcome" for step in data.flow):
        among = f"Among all {count_of(eligible)}, data"  # and not only those whom the sentence before has left
    if len(gaps) == 1:
        name, n = gaps[0]
        lacking = count_of(n) if among == "Data" else f"{n:,}"
        return f"{among} on {_topic(names, name)} were missing for {lacking} ({_percent(n / eligible)}%)."
    shown = gaps if len(gaps) <= MOST_GAPS + 1 else gaps[:MOST_GAPS]
    has_clause = any(_topic(names, name).startswith("whether ") for name, _ in shown)  # not "voted for 251"
    told: list[str] = []
    for n, tied in groupby(shown, key=lambda gap: gap[1]):
        columns = [name for name, _ in tied]
        amount = f"{n:,}" if told or among != "Data" else count_of(n)
        each = " each" * (len(columns) > 1)
        subject = listed((_topic(names, name) for name in columns), MOST_GAPS + 1)
        lacking = f"for {amount} ({_percent(n / eligible)}%){each}"
        told.append(f"{lacking} on {subject}" if has_clause else f"on {subject} {lacking}")
    last = ", and " if any(" and " in item for item in told) else " and "
    text = last.join(filter(None, [", ".join(told[:-1]), told[-1]]))
    rest = f" Another {len(gaps) - len(shown):,} variables had missing values." * (len(shown) < len(gaps))
    return f"{among} were missing {text}.{rest}"


def _topic(names: Names, name: str) -> str:
    """What was not recorded: "sleep", and not "at least 7 hours of sleep"."""
    return name not in names.phrases and amount_had(names.bare(name)) or names.words(name)


def _percent(share: float) -> str:
    return "<0.1" if share < 0.0005 else ">99.9" if 0.9995 <= share < 1 else digits.fixed(100 * share, 1)


def _step(names: Names, step: FlowStep) -> str:
    return f"{_reason(names, step)}: {step.removed:,} (leaving {step.left:,})"


def _after_count(names: Names, step: FlowStep) -> str:
    """The reason as part of the sentence where it surely can be, with the rule that stands behind it."""
    if step.kind == "outcome":
        return "with no recorded outcome"
    if not (reason := condition_words.whom(names, step)):
        return f"({_reason(names, step)})"
    is_vague = (
        reason == _reason(names, step)
        and step.rule
        and any(map(str.isdigit, step.rule))
        and not any(map(str.isdigit, reason))
    )
    if not is_vague:
        return reason
    rule = condition_words.condition(names, step.rule or "")
    return f"{reason} ({re.sub(' (was|were) (?=above|below|at least|at most)', ' ', rule)})"


def _reason(names: Names, step: FlowStep) -> str:
    return condition_words.reason(names, step.reason, step.rule)
