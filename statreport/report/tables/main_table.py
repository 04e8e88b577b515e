"""The main table: counts, crude and adjusted estimates, bootstrap intervals and tests."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

from statreport.errors import counted, listed
from statreport.report import two_parts
from statreport.report.model_view import ModelView
from statreport.report.notes import absorbed_notes, imputation_notes, method_notes, random_notes, table_notes
from statreport.report.notes.table_notes import separated_tests
from statreport.report.prose import capital
from statreport.report.stored_values import bootstrap_limits
from statreport.report.tables.table_parts import stub
from statreport.report.tables.table_rows import EffectRow, rows_of, single_effect, stacked_rows
from statreport.report.words import comparison_words
from statreport.results.capabilities import Capability
from statreport.results.description import OutcomeSummary
from statreport.results.estimate_records import Effect
from statreport.text import english
from statreport.text.document import Column, Row, Table, Text, plain_text

SPARSE = 5
"""Rows for each count, beyond which a wide table spares no column for counts."""
Filler = tuple[Column, Callable[[EffectRow], Text]]


def caption(view: ModelView) -> str:
    text = view.wording.joined_to(view.measure.plural, table_notes.outcome_words(view))
    if view.shrunk:
        text = f"shrunken {text}"
    elif _adjusted(view):
        text = f"{kind(view)} {text}"
    if view.several and (only := single_effect(view)):
        text += f", by {view.names.words(only.term)} ({_comparison(view, only)})"
    return capital(text)


def _comparison(view: ModelView, effect: Effect) -> str:
    names = view.names
    if effect.kind == "step":
        return names.increment_of_row(effect.term, effect.value)
    compared, reference = (names.level_words(effect.term, value) for value in (effect.value, effect.against))
    return f"{compared}, compared with {reference}"


def _adjusted(view: ModelView) -> bool:
    return any(map(view.predictors.is_adjusted, list(view.predictors)[:20]))


def kind(view: ModelView) -> str:
    return view.score.of_curves if view.score and len(view.predictors) == 1 else "adjusted"


def _counts(view: ModelView, outcomes: dict[str, OutcomeSummary], row_per_outcome: bool) -> Filler:
    def cell(row: EffectRow) -> str:
        group = outcomes[row.term] if row_per_outcome else row.effect
        return "" if group is None or group.n is None else view.observed.cell(group)

    return Column(view.observed.title + ", matched" * view.score.matched), cell


def _has_crude(view: ModelView) -> bool:
    return _adjusted(view) and not two_parts.has_parts(view) and any(effect.crude for effect in view.model.effects)


def _bootstrap_alone(view: ModelView) -> bool:
    """Whether the bootstrap's intervals take the place of the model's."""
    return view.quoting.bootstrap and not view.shrunk


def _shows_bootstrap(view: ModelView) -> bool:
    return view.model.bootstrap is not None and (view.study.show_intervals != "model" or view.shrunk)


def _estimates(view: ModelView) -> Iterator[Filler]:
    cell = view.quoting.cell if _bootstrap_alone(view) else view.quoting.model_cell

    with_crude = {effect.term for effect in view.model.effects if effect.crude}

    def crude(row: EffectRow) -> Text:
        if row.effect is None or row.effect.term not in with_crude:
            return ""
        return cell(row.effect if row.effect.status == "reference" else row.effect.crude)

    short = view.measure.short
    if _has_crude(view):
        name = f"Crude {short}{' before matching' * view.score.matched}"
        yield Column(name if _bootstrap_alone(view) else view.with_ci(name)), crude
    name = f"{capital(kind(view))} {short}" if _adjusted(view) else capital(short)
    title = f"Shrunken {short}" if view.shrunk else view.with_ci(name, view.quoting.kind)
    yield Column(title), lambda row: cell(row.effect)
    if _shows_bootstrap(view) and not _bootstrap_alone(view):  # beside the estimate whose scale it has
        yield Column(f"Bootstrap {view.ci}"), lambda row: view.quoting.bootstrap_cell(row.effect)
    if view.logarithm:
        title = "Percentage difference"
        if view.model.bootstrap or not view.shrunk:
            title = view.with_ci("Percentage difference", view.quoting.kind)
        yield Column(title), lambda row: view.quoting.cell(row.effect, percent=True)
    if two_parts.has_parts(view):
        zeros = {_identity(effect): effect for effect in view.model.zero_effects}
        name = ("adjusted " * _adjusted(view) + two_parts.zero_measure(view).name).capitalize()
        title = view.with_ci(name, view.quoting.kind)
        yield Column(title), lambda row: cell(row.effect and zeros.get(_identity(row.effect)))


def _identity(effect: Effect) -> str:
    return repr((effect.term, effect.value, effect.against, effect.stratum))


def _tests(view: ModelView) -> Iterator[Filler]:
    # A wide table is split by class, and each part repeats this column.
    title = "Joint p, all categories" if view.by_class else "Joint p, both parts" if two_parts.has_parts(view) else "p"
    yield Column(title), lambda row: view.numbers.p_value(row.test.p_value) if row.test else ""
    if view.several:
        yield Column("Holm p"), lambda row: view.numbers.p_value(row.test.p_holm) if row.test else ""


def table(view: ModelView, key: str = "estimates", *, named: bool = False) -> Table:
    """A model of classes has a block of columns for each contrast; several outcomes have a block of rows each."""
    wide = view.by_class
    blocks = {name: rows_of(view, name) for name in view.equations} if wide else {"": stacked_rows(view)}
    first = next(iter(blocks.values()))
    row_per_outcome = view.several and single_effect(view) is not None
    outcomes = {outcome.outcome: outcome for outcome in view.model.outcomes}
    counts, count = _counts(view, outcomes, row_per_outcome)
    is_sparse = wide and SPARSE * sum(bool(count(row)) for row in first) < len(first)
    filled = [] if is_sparse else [((counts, count), first)]
    filled += [
        ((replace(column, group=view.wording.subject(name) if wide else ""), fill), rows)
        for name, rows in blocks.items()
        for column, fill in _estimates(view)
    ]
    filled += [(filler, first) for filler in _tests(view)]
    cells = [(column, ["" if row.banner else fill(row) for row in rows]) for (column, fill), rows in filled]
    cells = [(column, texts) for column, texts in cells if any(texts)]
    body = []
    for place, row in enumerate(first):
        if row.banner:
            body.append(_banner(view, outcomes[row.term]))
        else:
            strong = row.depth == 0 and not row_per_outcome
            body.append(Row([row.label, *(texts[place] for _, texts in cells)], row.depth, strong))
    columns = [stub("Outcome" if row_per_outcome else view.style.tables.stub), *(column for column, _ in cells)]
    notes = list(_notes(view, has_counts=counts in columns))
    title = caption(view)
    if title.startswith("Adjusted ") and any(plain_text(column.title).startswith("Crude ") for column in columns):
        title = f"Crude and a{title[1:]}"
    if two_parts.has_parts(view):
        title = f"The two parts of the model of {table_notes.outcome_words(view)}"
    title = (
        f"{view.model.name}: {english.in_sentence(title)}" if named and view.model.name.lower() not in title else title
    )
    return Table(key, title, columns, body, notes)


def _banner(view: ModelView, outcome: OutcomeSummary) -> Row:
    events = table_notes.events(view, outcome)
    size = f"N = {outcome.n:,}" if events is None else f"{counted(events, view.observed.event_noun)} in {outcome.n:,}"
    return Row([f"{view.wording.subject(outcome.outcome)} ({size})"], banner=True)


def _notes(view: ModelView, *, has_counts: bool) -> Iterator[str]:
    """`has_counts` says whether the table has a column of what was observed."""
    crossed = any(test.modifiers for test in view.predictors.values())
    yield method_notes.sample(view)
    yield two_parts.senses(view)
    if has_counts or view.traits.conditioning:
        yield view.observed.note
    yield imputation_notes.uncounted(view) if has_counts else ""
    yield table_notes.adjustment(view)
    yield absorbed_notes.footnote(view)
    yield random_notes.footnote(view)
    if view.logarithm:
        yield f"A percentage difference is in the geometric mean of {view.names.words(view.logarithm.of)}."
    yield method_notes.weighting(view, percentages=has_counts)
    yield view.score.crude_note if _has_crude(view) else ""
    yield table_notes.inference(view)
    if not view.shrunk:
        yield _tests_note(view, crossed=crossed)
        yield separated_tests(
            view, ((row, view.predictors.test(row.outcome, row.term).p_value) for row in view.model.effects)
        )
    if _shows_bootstrap(view):
        yield method_notes.bootstrap(view)
        if any(math.isinf(limit) for effect in view.model.effects for limit in bootstrap_limits(effect)):
            limit = "A bootstrap limit of zero or infinity" if view.measure.ratio else "An infinite bootstrap limit"
            yield f"{limit} means that too many resamples had no finite estimate."
    if _bootstrap_alone(view) and _has_crude(view):
        yield "Crude estimates were not resampled, and so have no interval."
    yield table_notes.unmet_choice(view)
    if curved := [term for term in view.predictors.with_rows if view.predictors[term].is_at_centiles]:
        which = listed(map(view.names.words, curved), 20)
        yield f"Estimates for {which} ({view.spelt('modelled')} non-linearly) are given at selected centiles."
    if crossed and _has_crude(view) and not view.shrunk:
        yield "Under an interaction, a crude estimate allows only for the variables that interact."
        if not {effect.term for effect in view.model.effects if effect.crude}.issuperset(view.predictors.with_rows):
            yield f"None is given for a {view.predictor} whose interactions would adjust it."
    for term, stratum in view.names.relative_to.items():
        yield (
            f"The fixed effects absorb {view.names.words(term)} itself, so its estimates are differences in "
            f"differences: each is less the same comparison {comparison_words.stratum(view.names, stratum)}."
        )
    shown = [effect for effect in view.model.effects if effect.term in view.predictors.with_rows]
    if any(effect.status not in ("estimated", "shrunk", "reference") for effect in shown):
        yield "Not estimable: no finite, unique estimate exists."
    if not view.offers(Capability.EVENT_PROBABILITY):  # otherwise the table of risks has it
        yield view.wording.caveat
    intervals = not view.shrunk or _has_crude(view) or _shows_bootstrap(view)
    yield table_notes.abbreviations(view, intervals=intervals, measure=not view.by_class)  # whose caveat spells it


def _tests_note(view: ModelView, *, crossed: bool) -> str:
    clauses = []
    if crossed or any(test.df > 1 for test in view.predictors.values()):
        clauses.append(f"Each p-value tests a {view.predictor} as a whole")
        if view.by_class:
            clauses[0] += ", in all outcome categories jointly"
        if crossed:
            clauses[0] += ", with its interactions"
    if view.several:
        clauses.append("Holm p is adjusted for the number of outcomes")
    return f"{'; '.join(clauses)}." if clauses else ""
