"""Sensitivity analyses beside the main one: sentences, a table and a forest plot."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from statreport.errors import counted, listed
from statreport.report import two_parts
from statreport.report.elasticity_view import as_elastic, in_full
from statreport.report.figures.forest import Tree
from statreport.report.method_sentences import Methods
from statreport.report.model_view import ModelView
from statreport.report.notes import adoption_notes, gee_notes, method_notes, random_notes, table_notes, term_notes
from statreport.report.outcomes import group_words
from statreport.report.prose import capital, pointing
from statreport.report.sections import effect_forest
from statreport.report.sensitivity_view import SensitivityView, counterpart, main_view, variations
from statreport.report.sentences import sensitivity_sentences
from statreport.report.tables.table_parts import columns_of, in_blocks, trimmed
from statreport.report.words import condition_words
from statreport.results.data_records import FlowStep
from statreport.results.description import OutcomeSummary
from statreport.results.estimate_records import Effect
from statreport.results.sensitivity_records import SensitivityEstimate
from statreport.study.variations import UNDONE
from statreport.text.document import Block, Figure, Row, Table, Text, joined, plain_text
from statreport.text.english import are_people

MAIN = "Main analysis"
FEWEST_DRAWN = 4
MOST_REPLACED = 3
"""Terms that are listed as dropped, where an analysis keeps none."""
ONE_LEVEL = re.compile(r"""([\w.]+) *== *(?:(\d+)|["']([^"']+)["'])""")
HAS_A_LIMIT = re.compile(r"\d|\b(a|one|first) (year|month|week|day)\b")
"""An author's reason that is as exact as its rule."""
IN_THE_METHOD = ("family", "penalty", "alpha", "interval", "covariance", "weight_type", "exposure")
"""Options whose change shows in the model's name, its method or its rows' heading."""
OF_COLUMNS = {
    "derive": "with {} defined differently",
    "levels": "with the categories of {} coded differently",
    "reference": "with another reference for {}",
    "categorical": "with {} as categories",
    "per": "with another increment of {}",
    "auxiliary": "with {} added to the imputation",
}
OTHER_CHANGES = {
    "event": "with another outcome as the event",
    "baseline": "with another reference category of the outcome",
    "missing_values": "with other values taken as missing",
    "imputed": "with other imputed values",
    "auxiliary": "without auxiliary variables",
    "seed": "with another random seed",
    "folds": "with another number of folds",
    **dict.fromkeys(("l1_ratio", "standardize", "penalize_intercept"), "with another form of the penalty"),
    **dict.fromkeys(("solver", "step", "max_iterations"), "with other settings of the fitting algorithm"),
}
NOT_IMPUTED = "missing outcomes were not imputed"
NOT_IMPUTABLE = "none of the missing values could be imputed"
AFTER_A_VERB = {
    "nothing to impute": "with imputation, though nothing was missing",
    NOT_IMPUTED: "with imputation, which changed nothing because missing outcomes were not imputed",
    NOT_IMPUTABLE: "with imputation, though none of the missing values could be imputed",
    "unweighted": "without weights",
}
OTHER_READING = "with the data read or coded differently"
"""The supplement has each setting as it was typed."""


@dataclass(frozen=True)
class AnalysisRow:
    label: str
    view: ModelView
    estimate: Effect | SensitivityEstimate
    is_main: bool = False

    @property
    def outcome(self) -> OutcomeSummary:
        return self.view.wording.summary(self.estimate.outcome)

    @property
    def n(self) -> int:
        return self.outcome.n if self.view.several else self.view.model.n

    @property
    def events(self) -> int | None:
        return table_notes.events(self.view, self.outcome)

    @property
    def quantity(self) -> str:
        view, names, row = self.view, self.view.names, self.estimate
        if view.elasticity:
            return capital(in_full(view))
        where = f", where {names.stratum(row.stratum)}" if row.stratum else ""
        measure = view.wording.joined_to(view.measure.name, view.wording.words(row.outcome))
        if view.differenced and (two := view.model.two_periods):
            return f"{capital(measure)}, by {names.words(two.period)} ({names.comparison(row)})"
        return f"{capital(measure)}, by {table_notes.grouping(view, row.term)} ({names.comparison(row)}{where})"


Blocks = list[list[AnalysisRow]]
"""Each holds the estimates of one quantity."""


def blocks(view: ModelView) -> Iterator[Block]:
    view = as_elastic(view)
    analyses = variations(view)
    if not analyses:
        return
    first, *rest = sensitivity_sentences.result_sentences(view, partial(_how, main_view(view)))
    yield pointing(first, "sensitivity", joined(rest))
    view = main_view(view)
    grouped = _grouped(view, analyses)
    yield _table(view, analyses, grouped)
    if sum(map(len, grouped)) >= FEWEST_DRAWN:
        yield from _forest(view, grouped)


def on_request(view: ModelView) -> Iterator[Block]:
    """A plot of so few rows would only repeat the table."""
    view = as_elastic(view)
    if analyses := variations(view):
        grouped = _grouped(main_view(view), analyses)
        if sum(map(len, grouped)) < FEWEST_DRAWN:
            yield from _forest(main_view(view), grouped)


def method_sentences(view: ModelView) -> Methods:
    return sensitivity_sentences.method_sentences(view, partial(_how, main_view(view)))


def summary_sentence(view: ModelView) -> Text:
    view = as_elastic(view)
    return sensitivity_sentences.summary_sentence(view, lambda analysis: _how(main_view(view), analysis))


def _how(main: ModelView, analysis: SensitivityView) -> str:
    """The changes of the table's note, in words that follow "we repeated the main analysis"."""
    if whom := _named_exclusion(analysis):  # the table's note has the rule
        count = _analysed_among(main, analysis, _own_rules(main, analysis)[0]) if _is_one_rule(main, analysis) else None
        if not (count and _are_people(main)):
            return f"excluding {whom}"
        rule = _own_rules(main, analysis)[0].rule or ""
        limit = condition_words.condition(main.names, rule)
        is_vague = re.search("[<>]", rule) and not HAS_A_LIMIT.search(whom) and "(" not in limit  # as "heavy users"
        return f"excluding {whom} ({count:,} of the {main.units(main.model.n)}{f', for whom {limit}' * bool(is_vague)})"
    ways = []
    terms = set(_other_terms(main, analysis)) if "formula" in analysis.record.changes else set()
    for change in map(plain_text, changes_of(main, analysis)):
        way = AFTER_A_VERB.get(change, change)
        if way == "missing values imputed" and (imputation := analysis.view.model.imputation):
            pooled = ", pooled by Rubin's rules" * (not analysis.view.shrunk)
            way = f"with multiple imputation ({imputation.sets:,} imputed sets{pooled})"
        elif way in terms and not way.endswith((" as the outcome", " differently", " terms", " delayed entry")):
            way += " in the model"
        elif way.startswith("clustered by "):
            way = f"with clustering{way.removeprefix('clustered')}"
        ways.append(way if way.startswith(("with ", "without ")) else f"using {way}")
    if {"interval", "covariance"} & set(analysis.record.changes):
        ways.append("with another method for the confidence intervals")
    return listed(dict.fromkeys(ways), 20) if ways else "with other settings"


def _grouped(view: ModelView, analyses: Sequence[SensitivityView]) -> Blocks:
    effects = view.predictors.comparisons()
    alike = [[AnalysisRow(MAIN, view, effect, is_main=True)] for effect in effects]
    others: dict[str, list[AnalysisRow]] = {}
    for analysis in analyses:
        for row in analysis.rows:
            line = AnalysisRow(analysis.record.name, analysis.view, row)
            if row.comparable:
                alike[effects.index(counterpart(view, row))].append(line)
            else:
                others.setdefault(line.quantity, []).append(line)
    return [*alike, *others.values()]


def _caption(view: ModelView, grouped: Blocks) -> str:
    if len(grouped) == 1:
        return f"{grouped[0][0].quantity}, in the main and sensitivity analyses"
    return f"Main and sensitivity analyses of {view.wording.topic}"


def _heading(view: ModelView, lines: Sequence[AnalysisRow]) -> str:
    same = all(line.view.measure.name == view.measure.name for line in lines)
    return capital(view.measure.short) if same else "Estimate"


def _row(line: AnalysisRow) -> Row:
    view, events = line.view, line.events
    counts = [f"{line.n:,}", "" if events is None else f"{events:,}"]
    estimates = [
        view.quoting.cell(line.estimate),
        view.quoting.cell(line.estimate, percent=True) if view.logarithm else "",
    ]
    return Row([line.label, *counts, *estimates, view.numbers.p_value(line.estimate.p_value)], strong=line.is_main)


def _table(view: ModelView, analyses: Sequence[SensitivityView], grouped: Blocks) -> Table:
    lines = [line for block in grouped for line in block]
    titles = [
        "N",
        capital(f"{view.observed.event_noun}s"),
        view.with_ci(_heading(view, lines)),
        view.with_ci("As a percentage" if view.differenced else "Percentage difference"),
        "p",
    ]
    rows = in_blocks((block[0].quantity, map(_row, block)) for block in grouped)
    notes = list(_notes(view, analyses, lines))
    return trimmed(Table("sensitivity", _caption(view, grouped), columns_of("Analysis", *titles), rows, notes))


def _inference(view: ModelView) -> str:
    return adoption_notes.inference(view) or method_notes.inference(view)


def _notes(view: ModelView, analyses: Sequence[SensitivityView], lines: Sequence[AnalysisRow]) -> Iterator[Text]:
    adjusted = f", {allowance}" if (allowance := view.predictors.allowance(view.model.exposure or "")) else ""
    yield f"{MAIN}: {method_notes.model_name(view)}{adjusted}. {_inference(view)}"
    if view.shrunk and view.model.bootstrap:
        yield "Its interval is the bootstrap's."
    yield "The other analyses differ from it as follows." if len(analyses) > 1 else ""
    yield from (_change_note(view, analysis) for analysis in analyses)
    in_parts = next((line.view for line in lines if two_parts.has_parts(line.view)), view)
    yield two_parts.overall_ratios(in_parts, f"the {view.unit} in each analysis")
    if len(analyses) == 1 and analyses[0].judged and not sensitivity_sentences.only_estimate(view, analyses):
        yield sensitivity_sentences.criterion(view)
    if not all(row.comparable for analysis in analyses for row in analysis.rows):
        yield "Estimates under different headings are of different quantities, and their sizes are not comparable."
    with_events = (line for line in lines if line.events is not None)
    if any(line.view.model.imputation and line.outcome.n < line.n for line in with_events):
        yield "Events are those observed, not imputed."
    if any(line.estimate.estimate is None for line in lines):
        yield "Not estimable: no finite, unique estimate exists."
    spelt_out = f"; {view.measure.short}: {view.measure.name}" if _heading(view, lines).isupper() else ""
    yield f"CI: confidence interval{spelt_out}."


def _shares_the_axis(view: ModelView, line: AnalysisRow) -> bool:
    """Ratios have no unit. A difference has that of its outcome."""
    if view.measure.ratio:
        return line.view.measure.ratio
    return line.view.measure.name == view.measure.name and line.estimate.outcome in view.equations


def _forest(view: ModelView, grouped: Blocks) -> Iterator[Figure]:
    drawn = [block for block in grouped if _shares_the_axis(view, block[0])]
    lines = [line for block in drawn for line in block]
    if len(lines) < 2:
        return
    trees = []
    for block in drawn:
        if len(drawn) > 1:
            trees.append(Tree(block[0].quantity, banner=True))
        for line in block:
            trees.append(effect_forest.with_effect(line.view, Tree(line.label, strong=line.is_main), line.estimate))
    caption = f"{_caption(view, drawn)}, with {view.ci}s."
    if len(drawn) < len(grouped):
        caption += " Estimates on another scale are in the table only."
    heading = _heading(view, lines)
    ratio = "ratio" if heading == "Estimate" else ""
    yield from effect_forest.figures(view, "sensitivity-forest", caption, trees, f"{heading} ({view.ci})", ratio)


def _change_note(main: ModelView, analysis: SensitivityView) -> Text:
    changes = joined(changes_of(main, analysis), "; ")
    is_exact = HAS_A_LIMIT.search(_named_exclusion(analysis)) and _is_one_rule(main, analysis) and _are_people(main)
    if is_exact and (count := _analysed_among(main, analysis, _own_rules(main, analysis)[0])):
        changes = f"{main.units(count)} left out"  # the name has the rule
    method = _inference(analysis.view)
    check, name = analysis.record.model.crosscheck, analysis.record.name
    says_more = plain_text(changes).removeprefix("with ").lower() not in ("", name.lower())
    told = joined(
        [
            (changes, ".") if says_more else "",
            method if method != _inference(main) else "",
            f"Not cross-checked: {check.reason}." if check.status == "skipped" else "",
        ]
    )
    return joined([f"{name}:", told]) if told else ""


def changes_of(main: ModelView, analysis: SensitivityView) -> Iterator[Text]:
    name = method_notes.model_name(analysis.view)
    if name != method_notes.model_name(main):
        yield name
    if analysis.view.model.exposure != main.model.exposure:
        new, old = (main.names.words(side.model.exposure or "") for side in (analysis.view, main))
        yield f"with {new} in place of {old}"
    if departure := analysis.view.score.departure(main.score):
        yield departure
    for key in analysis.record.changes:
        if key not in (*IN_THE_METHOD, "propensity", "estimand", "matching"):
            yield from _change(main, analysis, key)


def _are_people(view: ModelView) -> bool:
    """Whether each row is a person."""
    return not view.people and not view.outcome.in_intervals and are_people(view.unit)


def _named_exclusion(analysis: SensitivityView) -> str:
    """As in "daily smokers", where the author's name says whom it left out, and nothing else was changed."""
    named = re.fullmatch(r"(?:excluding|without|omitting) ([^(),]+)", analysis.record.name, re.IGNORECASE)
    return named[1] if named and list(analysis.record.changes) == ["exclude"] and are_people(named[1]) else ""


def _own_rules(main: ModelView, analysis: SensitivityView) -> list[FlowStep]:
    return [step for step in analysis.record.flow if step.kind == "rule" and step.reason not in main.study.exclude]


def _is_one_rule(main: ModelView, analysis: SensitivityView) -> bool:
    """Whether one more rule is all that sets its rows apart from those of the main analysis."""
    flow = analysis.record.flow
    kept = set(main.study.exclude) <= {step.reason for step in flow}
    plain = all(step.kind in ("rule", "missing") for step in (*flow, *main.data.flow) if step.removed)
    return kept and plain and list(analysis.record.changes) == ["exclude"] and len(_own_rules(main, analysis)) == 1


def _analysed_among(main: ModelView, analysis: SensitivityView, step: FlowStep) -> int | None:
    """How many rows of the main analysis a rule removes, if known. Its own count includes rows never analysed."""
    flow = analysis.record.flow
    if _is_one_rule(main, analysis):
        return main.data.analysed - flow[-1].left
    before = {earlier.reason for earlier in flow[: flow.index(step)]}
    return step.removed if all(own.reason in before for own in main.data.flow if own.removed) else None


def _excluded(view: ModelView, step: FlowStep, count: int | None) -> str:
    """As in "12 mothers with hypertension", where the rule picks one level and a row is one of the unit."""
    rule = step.rule or ""
    if count is None:
        rows, where = (view.unit, "for whom") if _are_people(view) else ("records", "in which")
        return f"{rows} {where} {condition_words.condition(view.names, rule)}"
    if not view.people and count > 1 and (match := ONE_LEVEL.fullmatch(rule)):
        members = view.names.natural_members(match[1], match[2] or match[3]) or ""
        if not members and match[2] == "1" and view.names.is_condition(match[1]):
            members = f"{view.unit} with {view.names.words(match[1])}"
        if members.startswith(f"{view.unit} "):
            return f"{count:,} {members}"
    if count > 1 and _are_people(view):
        whom = condition_words.whom(view.names, step)
        is_a_code = (coded := ONE_LEVEL.fullmatch(rule)) and coded[2] and not view.names.is_named(coded[1])
        if not (is_a_code or HAS_A_LIMIT.search(whom)):
            whom = f"for whom {condition_words.condition(view.names, rule)}"
        return f"{view.units(count)} {whom}"
    return f"{counted(count, 'record')} in which {condition_words.condition(view.names, rule)}"


def _change(main: ModelView, analysis: SensitivityView, key: str) -> Iterator[Text]:
    study = analysis.view.study
    value = getattr(study, key)
    words = analysis.view.names.words
    match key:
        case "formula":
            yield from _other_terms(main, analysis)
        case "select":
            rows, where = (main.unit, "for whom") if _are_people(main) else ("records", "in which")
            yield f"the {rows} {where} {condition_words.condition(main.names, value)}" if value else f"all {rows}"
        case "exclude":
            for step in _own_rules(main, analysis):
                yield f"without the {_excluded(main, step, _analysed_among(main, analysis, step))}"
        case "impute":
            if analysis.record.model.imputation:
                yield "missing values imputed"
            elif value:
                lost = {step.kind for step in analysis.record.flow if step.removed}
                yield NOT_IMPUTED if "outcome" in lost else NOT_IMPUTABLE if "missing" in lost else "nothing to impute"
            else:
                yield f"only the {main.unit} with complete data"
        case "weights":
            yield f"{study.weight_type} weights from {words(value)}" if value else "unweighted"
        case "cluster":
            yield (
                f"clustered by {' and '.join(map(words, study.cluster_columns))}"
                if value
                else "without allowance for clustering"
            )
        case "correlation":
            working = gee_notes.structure(analysis.view)
            yield f"with {working or 'an unstructured covariance'}" if value else "without a working correlation"
        case "visit":
            yield f"with visits by {words(value)}" if value else "without regard to the visits"
        case "strata":
            yield f"survey strata from {words(value)}" if value else "without the survey's strata"
        case _:
            [entry] = (entry for entry in main.study.sensitivity if entry["name"] == analysis.record.name)
            columns = (
                listed(map(words, entry[key])) if key in OF_COLUMNS and entry[key] and entry[key] != UNDONE else ""
            )
            yield OF_COLUMNS[key].format(columns) if columns else OTHER_CHANGES.get(key, OTHER_READING)


def _other_terms(main: ModelView, analysis: SensitivityView) -> Iterator[str]:
    """How its formula differs from the main one. Older results did not store its terms."""
    view, record = analysis.view, analysis.record
    changes = []
    if view.wording.topic != main.wording.topic or view.outcome.logarithm != main.outcome.logarithm:
        outcome = view.wording.words() if view.outcome.logarithm else table_notes.outcome_words(view)
        changes.append(f"with {outcome} as the outcome")
    if main.outcome.late_entry and not view.outcome.entry_name:
        changes.append("without allowance for delayed entry")
    elif view.outcome.late_entry and not main.outcome.entry_name:
        changes.append("with allowance for delayed entry")
    if record.terms:
        terms = dict.fromkeys(row.term for row in main.model.coefficients if row.term != "Intercept")
        effects = [effect.columns for effect in main.model.absorbed]
        before = _parts(main, [term.split(":") for term in terms], effects, main.model.strata)
        after = _parts(main, [":".join(term).split(":") for term in record.terms], record.absorbed, record.strata)
        before, after = before | _random_parts(main), after | _random_parts(view)
        added = [words for part, words in after.items() if part not in before]
        dropped = [words for part, words in before.items() if part not in after]
        if len(terms) > MOST_REPLACED and not any(kind == "{}" for kind, _ in before.keys() & after.keys()):
            dropped = [words for part, words in before.items() if part not in after and part[0] != "{}"]
            changes.append(f"with {listed(added)} in place of the main model's terms" if added else "without its terms")
        elif gained := [f"another form of {words}" if words in dropped else words for words in added]:
            changes.append(f"with {listed(gained)}")
        if lost := [words for words in dropped if words not in added]:
            changes.append(f"without {listed(lost, last='or')}")
    if random_notes.in_summary(main) and not view.model.mixed:
        changes.append(f"with population-averaged {view.measure.plural} (which lie nearer 1 than conditional ones)")
    yield from changes or ["with the model specified differently"]


def _random_parts(view: ModelView) -> dict[tuple[str, frozenset[str]], str]:
    parts = {}
    for row in view.model.random:
        whose = group_words.groups(view, group_words.grouping_named(view, row.group))
        words = f"a random {group_words.effect_words(view, row.term)} for {whose}"
        parts[f"random {row.group}", frozenset([row.term])] = words
    return parts


def _parts(
    view: ModelView, terms: Sequence[Sequence[str]], effects: Sequence[Sequence[str]], strata: Sequence[str]
) -> dict[tuple[str, frozenset[str]], str]:
    """The words for each part of a formula, by its kind and its factors."""
    kinds = {"{}": terms, "fixed effects of {}": effects, "stratification by {}": [[name] for name in strata]}
    return {
        (kind, frozenset(factors)): kind.format(" × ".join(term_notes.in_words_of(view, name) for name in factors))
        for kind, parts in kinds.items()
        for factors in parts
    }
