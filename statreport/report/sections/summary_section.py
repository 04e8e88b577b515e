"""An abstract's results: who was studied, what happened in each group, and the main estimate."""

import math
from collections.abc import Iterator
from enum import IntEnum
from itertools import pairwise, takewhile

from statreport.errors import listed
from statreport.report.adoption_view import AdoptionView, leading_adoption
from statreport.report.elasticity_view import as_elastic
from statreport.report.mediation_view import MediationView, mediation_in, mediations
from statreport.report.model_view import ModelView
from statreport.report.notes import method_notes, random_notes
from statreport.report.outcomes.group_words import counted_groups
from statreport.report.prose import first_sentence, word_count
from statreport.report.ranked import Ranked, ranking_of
from statreport.report.sections import (
    balance_section,
    flow_section,
    observed_section,
    outcomes_text,
    periods_section,
    random_section,
    restricted_means_section,
    sensitivity_section,
    warnings_section,
)
from statreport.report.sensitivity_view import variations
from statreport.report.sentences import (
    adoption_sentences,
    arm_words,
    discrimination_text,
    instrument_sentences,
    margin_text,
    mediation_sentences,
    model_sentences,
    risk_sentences,
    subgroup_sentences,
    trial_sentences,
    two_period_sentences,
    visit_sentences,
)
from statreport.report.sentences.effect_sentences import predictor_sentences
from statreport.report.sentences.performance_text import (
    calibration_sentence,
    no_fit_shown,
    performance_in_summary,
    performance_sentence,
)
from statreport.report.sentences.validation_text import threshold_summary, validation_summary
from statreport.report.visit_view import VisitView, visits_of
from statreport.results.capabilities import Capability
from statreport.results.estimate_records import Effect
from statreport.text.document import Block, Paragraph, Text, joined, plain_text

MOST_WORDS = 120
MOST_GROUPS = 4
MOST_LARGEST = 3
NEAR_TIE = 1.05
"""The ratio of two predictors' sizes, within which neither is ranked before the other."""
TOO_LONG = "The estimates are given in the results."
"""Where the labels alone would fill a summary."""


class Need(IntEnum):
    """Sentences are left out from the bottom up, until the summary is short enough."""

    CAVEAT = -1
    ESSENTIAL = 0
    HIGH = 1
    MEDIUM = 2
    LOW = 3


Sentences = list[tuple[Need, Text]]


def leading_predictor(view: ModelView) -> str | None:
    """The predictor to narrate: the author's, the only one, an event study's, or that with the largest association."""
    if view.model.exposure or len(view.predictors) == 1:
        return next(iter(view.predictors))
    return next(iter(_instrumented(view) or view.names.relative_to or _largest(view)), None)


def _instrumented(view: ModelView) -> list[str]:
    record = view.model.instrumentation
    return [term for term in record.predictors if term in view.predictors] if record else []


def _largest(view: ModelView) -> list[str]:
    ranking = ranking_of(view)
    if view.several or not (ranking.of_predictors or view.predictors.additive):
        return []
    return [term for term in ranking.terms if term in view.predictors]


def blocks(view: ModelView) -> Iterator[Block]:
    sentences = next((draft for draft in _drafts(view) if _length(draft) <= MOST_WORDS), [(Need.ESSENTIAL, TOO_LONG)])
    yield Paragraph(joined(text for _, text in sentences), "lead")


def _drafts(view: ModelView) -> Iterator[Sentences]:
    """From the fullest to the briefest. Each keeps every caveat."""
    groups = [] if view.model.schedule else observed_section.told_groups(view)
    sample, named = _sample(view, groups), bool(groups) and not view.style.opening(view)
    terse = _shortened([*sample, *_answer(view, named=named)])
    for roomy, both_risks in ((True, True), (False, True), (True, False)):  # more words are worth no whole sentence
        fuller = _shortened([*sample, *_answer(view, named=named, roomy=roomy, both_risks=both_risks)])
        if sum(bool(text) for _, text in fuller) >= sum(bool(text) for _, text in terse):
            yield fuller
    yield terse
    sample, answer = _sample(view, []), _answer(view, named=False)
    yield _shortened([*sample, *answer])
    over_time = list(filter(None, _over_time(view)))
    answer = [(Need.HIGH if text in over_time else need, text) for need, text in answer]
    yield _shortened([*sample, *answer])
    size = (Need.ESSENTIAL, f"We {view.spelt('analysed')} {view.units(view.model.n)}.")
    yield _shortened([size, *answer])
    # Of an interaction this leaves the evidence alone: some of its strata would be a biased choice.
    answer = [(need, text if need == Need.CAVEAT else first_sentence(text)) for need, text in answer]
    yield _shortened([*sample, *answer])
    yield _shortened([size, *answer])
    yield [size, (Need.ESSENTIAL, TOO_LONG), *(told for told in answer if told[0] == Need.CAVEAT)]


def _length(sentences: Sentences) -> int:
    return sum(word_count(text) for _, text in sentences)


def _shortened(sentences: Sentences) -> Sentences:
    kept = list(sentences)
    while _length(kept) > MOST_WORDS:
        place = max(range(len(kept)), key=lambda place: (kept[place][0], place))
        if kept[place][0] <= Need.ESSENTIAL:
            break
        del kept[place]
    return kept


def _sample(view: ModelView, groups: list[Effect]) -> Sentences:
    sentences: Sentences = []
    if analysed := flow_section.in_summary(view):
        sentences.append((Need.ESSENTIAL, analysed))
    elif view.people:
        sentences.append((Need.ESSENTIAL, f"We {view.spelt('analysed')} {view.people} ({view.units(view.model.n)})."))
    elif view.model.mixed:
        told = f"We {view.spelt('analysed')} {view.units(view.model.n)} in {counted_groups(view)}."
        sentences.append((Need.ESSENTIAL, told))
    if opening := view.style.opening(view):
        sentences = [(Need.HIGH if place else Need.ESSENTIAL, told) for place, told in enumerate(opening)]
    elif view.several:
        sentences.append((Need.ESSENTIAL, _of_several(view)))
    elif adoption := leading_adoption(view):
        lost = sentences if view.results.data.analysed < view.results.data.rows else []
        sentences = [*((Need.MEDIUM, told) for _, told in lost), (Need.ESSENTIAL, adoption_sentences.uptake(adoption))]
    elif view.model.two_periods:
        sentences = sentences or [(Need.ESSENTIAL, f"We {view.spelt('analysed')} {view.units(view.model.n)}.")]
        sentences.append((Need.HIGH, two_period_sentences.observed(view)))
    elif as_elastic(view).elasticity:  # which has no unit for a mean to put in context
        sentences = sentences or [(Need.ESSENTIAL, f"We {view.spelt('analysed')} {view.units(view.model.n)}.")]
    elif visits := visits_of(view):
        sentences = [(Need.ESSENTIAL, visit_sentences.sample(visits)), (Need.HIGH, visit_sentences.observed(visits))]
    elif not groups and (aim := view.style.aim(view)):
        if len(sentences) == 1 and view.people and view.data.analysed == view.data.rows:
            sentences = []
        whom = "" if sentences else f" in a sample of {view.people or view.units(view.model.n)}"
        if len(sentences) == 1 and view.data.analysed == view.data.rows and (everyone := flow_section.everyone(view)):
            sentences, whom = [], f" in a sample of {everyone}"
        sentences.insert(0, (Need.ESSENTIAL, f"{aim}{whom}."))
    else:
        whom = observed_section.whom(view, again=bool(sentences))
        observed = observed_section.sentence(view, groups, whom)
        is_graded_trial = view.offers(Capability.THRESHOLDS) and arm_words.arm_count(view)
        if is_graded_trial and groups and not sentences and not plain_text(observed).startswith(("Among ", "In ")):
            trial = arm_words.pooled_trials(view) or f"this {view.spelt('randomised')} trial"
            observed = method_notes.led_in(f"In {trial}", observed)
        sentences.append((Need.ESSENTIAL, observed))
    if imputation := view.model.imputation:
        share = view.numbers.percent(imputation.incomplete / view.results.data.analysed)
        incomplete = flow_section.rows(view, imputation.incomplete)
        sentences.append((Need.MEDIUM, f"Missing values were multiply imputed for {incomplete} ({share}%)."))
    return sentences


def _of_several(view: ModelView) -> str:
    whom = view.units(view.model.n)
    if not view.predictors or len(view.predictors) > MOST_LARGEST:
        return f"We studied {view.wording.topic} in {whom}."
    return f"We related {listed(map(view.names.words, view.predictors))} to {view.wording.topic} in {whom}."


def _answer(view: ModelView, *, named: bool, roomy: bool = False, both_risks: bool = False) -> Sentences:
    """`named` says that the sentence before has named the exposure and its groups."""
    sentences: Sentences = []
    visits = visits_of(view)
    if view.shrunk and view.predictors and not any(row.standardized for row in view.model.coefficients):
        sentences.append((Need.ESSENTIAL, "The penalty shrank every coefficient to zero."))
        sentences.append((Need.HIGH, performance_sentence(view)))
    elif adoption := leading_adoption(view):
        sentences += _of_adoption(adoption)
    elif view.model.two_periods:
        stated = view.style.findings(view) or [two_period_sentences.finding(view, two_period_sentences.lead_in(view))]
        sentences.append((Need.ESSENTIAL, stated[0]))
    elif mediation := mediation_in(view):
        sentences += _of_mediation(mediation)
    elif visits and visits.leads:
        sentences += _by_visit(visits)
    elif not (_instrumented(view) and view.style.states_statistics) and (stated := view.style.findings(view)):
        sentences += [(Need.MEDIUM if place else Need.ESSENTIAL, told) for place, told in enumerate(stated)]
        sentences.append((Need.HIGH, validation_summary(view)))
    elif view.model.exposure or len(view.predictors) == 1:
        sentences += _of_exposure(view, next(iter(view.predictors)), named=named, roomy=roomy, both_risks=both_risks)
        if not view.model.exposure or view.model.tuning:
            sentences.append((Need.MEDIUM, performance_sentence(view)))
        sentences.append((Need.HIGH, validation_summary(view)))
    elif instrumented := _instrumented(view):
        sentences += _of_exposure(view, instrumented[0])
        sentences += [(Need.HIGH, predictor_sentences(view, term, brief=True)) for term in instrumented[1:]]
    elif view.names.relative_to:
        sentences += _of_exposure(view, next(iter(view.names.relative_to)))
    else:
        differences = list(margin_text.differences_in_differences(view))
        sentences += _of_prediction(view, roomy=roomy)
        sentences += [(Need.ESSENTIAL, told) for told in differences if len(differences) == 1]
    if visits and not visits.leads and visits.schedule.crossing == "added":
        sentences.append((Need.MEDIUM, visit_sentences.interaction(visits)))
    for mediation in [] if view.model.mediation else mediations(view)[:1]:
        sentences += _of_mediation(mediation)
    sentences.append((Need.ESSENTIAL, view.score.applies_to))
    sentences.append((Need.CAVEAT, instrument_sentences.in_summary(view)))
    sentences.append((Need.HIGH, instrument_sentences.assumption(view)))
    sentences.append((Need.HIGH, random_section.in_summary(view)))
    if any(view.measure.name in plain_text(text).lower() for _, text in sentences):
        sentences.append((Need.HIGH, random_notes.in_summary(view)))
    sentences.append((Need.CAVEAT, warnings_section.summary_caveats(view)))
    sentences += [(Need.ESSENTIAL if view.model.exposure_drifts else Need.HIGH, told) for told in _over_time(view)]
    sentences.append((Need.CAVEAT, outcomes_text.summary_caveats(view)))
    if not any(model.mediation for model in (view.model, *view.results.outcome_models)):
        sentences.append((Need.HIGH, outcomes_text.summary_sentence(view, roomy=roomy)))
    sentences.append((Need.LOW, balance_section.summary_sentence(view)))
    if not view.model.mediation:  # whose subgroups and variations are of the direct effect alone
        sentences.append((Need.MEDIUM, subgroup_sentences.summary_sentence(view)))
        differs = any(one.judged and not one.agrees for one in variations(view))
        sentences.append((Need.HIGH if differs else Need.MEDIUM, sensitivity_section.summary_sentence(view)))
    if view.model.crosscheck.status == "differs":
        sentences.append((Need.CAVEAT, "An independent check did not confirm these estimates."))
    return sentences


def _of_mediation(mediation: MediationView) -> Sentences:
    told = [(Need.ESSENTIAL if leads else Need.HIGH, text) for leads, text in mediation_sentences.in_summary(mediation)]
    return [*told, (Need.CAVEAT, mediation_sentences.caveat(mediation))]


def _of_adoption(adoption: AdoptionView) -> Sentences:
    return [
        (Need.ESSENTIAL, adoption_sentences.average(adoption)),
        (Need.ESSENTIAL, adoption_sentences.regression(adoption)),
        (Need.MEDIUM, adoption_sentences.uncompared(adoption)),
        (Need.ESSENTIAL, adoption_sentences.assumptions(adoption)),
    ]


def _over_time(view: ModelView) -> list[Text]:
    """Where hazards are not proportional, these matter more than the counts in each group."""
    return [periods_section.in_summary(view), restricted_means_section.in_summary(view)]


def _by_visit(visits: VisitView) -> Sentences:
    last = visit_sentences.comparison(visits, visits.schedule.visits[-1])
    overall = visit_sentences.comparison(visits, None, again=bool(last))
    test = visit_sentences.interaction(visits)
    return [(Need.ESSENTIAL, last), (Need.MEDIUM, overall), (Need.HIGH if last else Need.ESSENTIAL, test)]


def _of_exposure(
    view: ModelView, term: str, *, named: bool = False, roomy: bool = False, both_risks: bool = False
) -> Sentences:
    if told := trial_sentences.main_result(view):
        lacks_differences = view.absolute.difference_unit not in plain_text(told)
        return [(Need.ESSENTIAL, told), (Need.MEDIUM, _absolute(view, term, both_risks) if lacks_differences else "")]
    sentences: Sentences = [(Need.ESSENTIAL, predictor_sentences(view, term, brief=True, named=named, roomy=roomy))]
    if view.model.exposure_drifts and len(view.predictors.comparisons(term)) == 1:  # an average merits no gloss
        sentences = [(Need.ESSENTIAL, first_sentence(sentences[0][1]))]
    if differences := list(margin_text.differences_in_differences(view, term)):
        # Where there is room for only one of them, it is the difference in differences that the design is about.
        sentences = [(Need.HIGH, sentences[0][1]), (Need.ESSENTIAL, differences[0])]
        sentences += [(Need.HIGH, told) for told in differences[1:]]
    if not risk_sentences.leads(view, term):
        sentences.append((Need.HIGH if view.by_class or view.score else Need.MEDIUM, _absolute(view, term, both_risks)))
    else:
        sentences.append((Need.CAVEAT, model_sentences.failed_basis(view)))
    return sentences


def strongest_sentence(view: ModelView, most: int = MOST_LARGEST) -> str:
    """Nothing where the fit may be chance. The weakest predictor is not named, nor an unclear runner-up."""
    ranked = _largest(view)
    if not ranked or no_fit_shown(view):
        return ""
    ranking = ranking_of(view)
    rows = {row.term: row for row in reversed(ranking.rows)}
    ahead = {term for term, following in pairwise(ranked) if _is_ahead(rows[term], rows[following])}
    followers = takewhile(lambda term: term in ahead and _is_clear(view, term), ranked[1:most])
    first, *rest = map(view.names.words, [ranked[0], *followers])
    if (share := rows[ranked[0]].ranked_first) is not None and share < 0.5:
        largest = f"The largest {'finite ' * bool(ranking.unranked)}{ranking.scale} was that of {first}"
        return f"{largest}, but it ranked first in only {view.numbers.percent(share)}% of the resamples."
    among = " with a finite estimate" * bool(ranking.unranked)
    degree = "stronger" if len(ranked) == 2 else "strongest"
    return f"The {degree} {view.predictor}{among} was {first}{f', followed by {listed(rest)}' * bool(rest)}."


def _is_ahead(row: Ranked, following: Ranked) -> bool:
    """By more than a near tie, and with an interval, if it has one, that stays above the other's size."""
    size = abs(following.value)
    return abs(row.value) > NEAR_TIE * size and all(math.copysign(1, row.value) * end > size for end in row.limits)


def _is_clear(view: ModelView, term: str) -> bool:
    p_value = view.predictors[term].p_value
    return view.shrunk or (p_value is not None and p_value < view.significance)


def _of_prediction(view: ModelView, *, roomy: bool) -> Sentences:
    sentences: Sentences = [(Need.ESSENTIAL, performance_in_summary(view, named=roomy))]
    sentences.append((Need.ESSENTIAL, validation_summary(view)))
    if view.study.thresholds and not (view.model.validation and view.model.validation.data):
        sentences.append((Need.HIGH, calibration_sentence(view)))
    sentences.append((Need.HIGH, discrimination_text.in_summary(view)))
    sentences.append((Need.MEDIUM, threshold_summary(view)))
    largest = _largest(view)[:MOST_LARGEST]
    if not largest or no_fit_shown(view):
        return sentences
    sentences.append((Need.HIGH, strongest_sentence(view, 1)))
    others = f"{view.style.words.after_adjusting_for} the other {view.predictor}{'s' * (len(view.predictors) > 2)}"
    plain = not (view.model.absorbed or view.model.strata or view.predictors[largest[0]].modifiers)
    sentences.append((Need.MEDIUM, predictor_sentences(view, largest[0], brief=True, lead=others * plain)))
    if view.by_class:
        sentences.append((Need.HIGH, _absolute(view, largest[0])))  # the ratios would mislead without it
    return sentences


def _absolute(view: ModelView, term: str, both_risks: bool = False) -> Text:
    """What the measure means in absolute terms."""
    if model_sentences.assumption_failed(view) and not view.follow_up.risk_source:
        return ""
    by_stratum = margin_text.by_stratum(view, term)
    if view.by_class:
        if by_stratum:  # strata are told by probabilities
            return ""
        return risk_sentences.classes_sentence(view, term, both=False)
    if view.predictors[term].modifiers:
        return by_stratum
    if view.style.prefers_margins and term == view.model.exposure and (told := margin_text.exposure_sentence(view)):
        return told  # as the results have it
    contrasts = risk_sentences.latest(view.marginal.of(view.absolute.narrated, term))
    # Risks of intervals mislead without their table's footnote.
    if view.several or not 0 < len(contrasts) < MOST_GROUPS or view.outcome.entry_name:
        return ""
    if len(contrasts) > 1:
        unadjusted = len(view.predictors) == 1 and view.offers(Capability.EVENT_PROBABILITY)
        if unadjusted and not view.model.imputation and observed_section.told_groups(view):
            return ""  # they are the shares that were observed
        risks = risk_sentences.latest(view.risks.of(view.absolute.narrated, term))
        return risk_sentences.levels_sentence(view, risks, named=True)
    if view.has_classes or len(view.predictors.comparisons(term)) > 1:
        return risk_sentences.contrast_sentence(view, contrasts[0])
    return (risk_sentences.with_both_risks if both_risks else risk_sentences.correspondence)(view, contrasts[0])
