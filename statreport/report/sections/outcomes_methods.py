"""What the Methods say of further outcomes."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from statreport.errors import counted, listed
from statreport.report.model_view import ModelView
from statreport.report.notes import column_notes, method_notes, method_sources, risk_notes
from statreport.report.outcome_view import (
    ROLE_NOUNS,
    OutcomeView,
    outcomes_of,
    role_noun,
)
from statreport.report.prose import sentence
from statreport.report.sections import flow_section
from statreport.report.sections.outcomes_text import is_graded_primary, is_unranked, noun_of
from statreport.report.tables.outcomes_table import adjustment_of, families_of_tests
from statreport.report.visit_view import people_of, visit_words
from statreport.report.words import condition_words
from statreport.results.capabilities import Capability
from statreport.text.bibliography import Source
from statreport.text.document import Text, cite, joined, parts_of, plain_text
from statreport.text.english import in_words, is_plural

_WALD = re.compile(r"Confidence intervals and p-values (for [a-z ]+ )?were obtained by the Wald method\.")


def role_sentences(view: ModelView) -> Iterator[str]:
    """They name the outcomes, before any is analysed."""
    outcomes = outcomes_of(view)
    if all(outcome.is_main for outcome in outcomes):
        return
    if is_unranked(view) and all(outcome.is_main or outcome.role == "secondary" for outcome in outcomes):
        main, further = ([one.words for one in outcomes if one.is_main == side] for side in (True, False))
        yield f"Besides {listed(main, 20)}, we examined {listed(further, 20)}."
        return
    for role in ROLE_NOUNS:
        if members := [outcome.words for outcome in outcomes if outcome.role == role]:
            noun = "safety outcome" if role == "harm" else role_noun(view, role)
            if role == "secondary" and len(members) > 2 and outcomes[0].words in members:
                others = [words for words in members if words != outcomes[0].words]
                yield f"We also examined {outcomes[0].words} alongside {listed(others, 20)}, as {noun}s."
                continue
            graded = role == "primary" and is_graded_primary(view)
            scale = f", on an ordinal scale of {in_words(len(view.classes))} categories" if graded else ""
            yield f"The {noun}{'s were' if len(members) > 1 else ' was'} {listed(members, 20)}{scale}."


def method_sentences(view: ModelView) -> Iterator[Text]:
    outcomes = outcomes_of(view)
    further = [outcome for outcome in outcomes if not outcome.is_main]
    if not further:
        return
    main = outcomes[0].view
    by_outcome: dict[str, list[Text]] = {}
    which = "in the main analysis" if len(view.results.models) > 1 else f"for {outcomes[0].words}"
    same = f"We used the same model as {which}."

    def model(other: ModelView) -> Text:
        ours, theirs = (_specification(side) for side in (main, other))
        if ours == theirs:
            return same
        if is_unranked(view) and ours[:-1] == theirs[:-1]:
            return f"We used the same {view.predictor}s{' and fixed effects' * bool(main.model.absorbed)}."
        if other.model.arms and risk_notes.inference_of_counts(other):
            measures = "risk ratio and risk difference" if other.is_clinical_trial else "ratio and absolute difference"
            return f"We calculated the unadjusted {measures}."
        if other.offers(Capability.RECURRENT_EVENTS):
            name = method_notes.model_name(other)
            before, _, after = _model(other, main).partition(name)
            return (before + name, method_sources.of_model(other), after)
        return _model(other, main)

    competing = partial(_competing, [outcome.view for outcome in further if outcome.view.follow_up.competing])
    for told in (model, competing, partial(_rows, main), _weights, _inference):
        for whom, text in _of_each(further, told, "" if told in (model, competing) else told(main)):
            by_outcome.setdefault(whom, []).append(text)
    if list(by_outcome.values()) == [[same]]:
        [whom] = by_outcome
        # The main outcome's comparisons have just been told, and are not repeated for these.
        way = "with the same model" if main.model.pairs or main.model.contrasts else "in the same way"
        yield sentence(
            "",
            f"{whom} {'were' if len(further) == 1 and is_plural(whom) else 'was'} {view.spelt('analysed')} {way}",
        )
    else:
        for whom, (first, *rest) in by_outcome.items():
            if (
                rest
                and isinstance(first, str)
                and first.startswith("We used")
                and _WALD.fullmatch(plain_text(rest[-1]))
            ):
                first, rest = f"{first.removesuffix('.')}, with Wald intervals and tests.", rest[:-1]
            # Without a lead-in of its own, a sentence would seem to hold for the main outcome too.
            those = "those outcomes" if whom not in (outcome.words for outcome in further) else "that outcome"
            again = f"In {'that analysis' if those == 'that outcome' else 'those analyses'}"
            later = (method_notes.led_in(again if place else f"For {those}", text) for place, text in enumerate(rest))
            yield joined([method_notes.led_in(f"For {whom}", first), *later])
    if families := families_of_tests(outcomes):
        is_apa = main.style.states_statistics
        has_intervals = not is_apa or any(row.tested != "overall" for one in further for row in one.rows)
        name = "the Holm–Bonferroni method" if is_apa else "Holm's method"
        intervals = "; the intervals were not adjusted" * has_intervals
        yield (f"P-values were adjusted by {name}", cite(Source.HOLM), f" for {families}{intervals}.")


def _inference(view: ModelView) -> Text:
    """Without the ratio's name, so that a harm and a welcome event share one sentence."""
    name = f"The {view.measure.name} is"
    parts = parts_of(method_notes.cited_inference(view))
    ratio = "The ratio is"
    if risk_notes.inference_of_counts(view):
        name = f"for the {view.measure.name}"
        ratio = "for the risk ratio" if view.is_clinical_trial else "for the ratio of proportions"
    told = tuple(part.replace(name, ratio) if isinstance(part, str) else part for part in parts if part)
    if view.model.arms and risk_notes.inference_of_counts(view):
        scored = " Intervals for absolute differences were obtained by Newcombe's score method"
        return (*told, scored, cite(Source.NEWCOMBE), ".")
    return told


def _of_each(
    further: Sequence[OutcomeView], told: Callable[[ModelView], Text], as_main: Text
) -> Iterator[tuple[str, Text]]:
    """Each method that differs from the main outcome's, with the outcomes that it holds for."""
    holders: dict[Text, list[str]] = {}
    for outcome in further:
        holders.setdefault(told(outcome.view), []).append(outcome.words)
    for text, words in holders.items():
        if text and text != as_main:
            whom = f"each {noun_of(further)}" if len(words) == len(further) > 1 else listed(words, 20)
            yield whom, text


def _model(view: ModelView, main: ModelView) -> str:
    adjustment = adjustment_of(view)
    exposure = view.model.exposure
    of = f" on {view.names.words(exposure)}" if exposure and exposure != main.model.exposure else ""
    how = f", {adjustment}" if adjustment else f" without {view.style.words.adjustment}"
    if view.score and view.score.note != main.score.note:
        how += f" ({view.score.design}, from {view.score.variables()})"
    return f"We used {method_notes.model_name(view)}{of}{how}."


def _specification(view: ModelView) -> tuple[object, ...]:
    model = view.model
    terms = {row.term for row in model.coefficients}
    absorbed = [effect.columns for effect in model.absorbed]
    return _model(view, view), model.exposure, terms, model.strata, absorbed, view.score.note, bool(view.logarithm)


def _competing(views: Sequence[ModelView], view: ModelView) -> str:
    """Causes of death that compete with each other, among the `views`, share one sentence."""
    if not view.follow_up.competing:
        return ""
    if view.follow_up.subdistribution:
        return "Those with a competing event stayed in the risk set, weighted by their chance of remaining uncensored."
    if len(views) > 1 and all(one.follow_up.only_deaths_compete for one in views):
        return "Deaths from any cause but the one under study were censored, so hazard ratios are cause-specific."
    if cause := view.follow_up.rival_cause:
        return f"Deaths {cause} were censored."
    at = f"a competing event{view.follow_up.which_compete}"
    return f"Follow-up was censored at {at}, so hazard ratios are cause-specific."


def _criteria(view: ModelView) -> tuple[str | None, list[str], bool]:
    return view.study.select, [step.rule for step in view.data.flow if step.rule], bool(view.model.imputation)


def _rows(main: ModelView, view: ModelView) -> str:
    """Nothing where only missing values set it apart from the main outcome: the table has each N."""
    if _criteria(view) == _criteria(main):
        return ""
    data = view.results.data
    steps = [step for step in data.flow if step.removed]
    last, chosen = main.model.last_visit, re.fullmatch(r"""(\w+) *== *["']?([\w. ]+)["']?""", view.study.select or "")
    is_plain = not view.model.imputation and all(step.kind == "missing" for step in steps)
    if last and chosen and chosen[1] == last.column and is_plain:
        whom = f"the {data.analysed:,} {people_of(main)} with {'complete ' * bool(steps)}data"
        return f"We {view.spelt('analysed')} {whom} {visit_words(main.names, last.column, chosen[2])}."
    reasons = listed(
        (f"{step.removed:,} ({condition_words.reason(view.names, step.reason, step.rule)})" for step in steps), 8
    )
    analysed = f"{flow_section.rows(view, data.analysed)}, after leaving out {reasons}"
    if people := view.outcome_people:
        followed = f"{counted(round(view.outcome.events or 0), 'event')} in {people:,} {view.individuals}"
        if not (steps or view.study.select or view.model.imputation):
            return f"We {view.spelt('analysed')} all {followed}."
    imputed = f", with missing values imputed {view.model.imputation.sets:,} times" if view.model.imputation else ""
    select = view.study.select
    among = f"Of {column_notes.selection(view, select)}, we" if select else "We"
    whom = analysed if steps else f"all {flow_section.rows(view, data.rows)}"
    return f"{among} {view.spelt('analysed')} {whom}{imputed}."


def _weights(view: ModelView) -> str:
    if not view.study.weights:
        return "No weights were used."
    return f"The {view.study.weight_type} weights were those of {view.names.words(view.study.weights)}."
