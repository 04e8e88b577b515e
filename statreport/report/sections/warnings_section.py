"""The findings, for two readers: as limitations in the manuscript, and with their advice in the analyst's notes."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any

from statreport.errors import counted, listed
from statreport.findings.about_assumptions import STRICT
from statreport.report.limitations import incomplete_rows
from statreport.report.limitations.by_finding import LIMITATIONS, OF_A_FORMULA
from statreport.report.limitations.case import Case, Limitation, terms_of
from statreport.report.model_view import ModelView
from statreport.report.outcomes.group_words import GROUP_NOUNS
from statreport.report.outcomes.outcome_words import OutcomeWords
from statreport.report.prose import named_or_counted, sentence
from statreport.report.sections import periods_section
from statreport.report.sections.flow_section import has_unequal_losses
from statreport.report.sentences import mediation_sentences
from statreport.report.sentences.model_sentences import NOT_PROPORTIONAL, assumption_failed, with_shared_departures
from statreport.report.sentences.validation_text import develops_a_model, external
from statreport.report.sentences.visit_sentences import allows_dropout
from statreport.report.study_facts import StudyFacts
from statreport.report.words.column_names import as_columns
from statreport.report.words.display_names import Names
from statreport.report.words.outcome_names import name_in_sentence
from statreport.results.capabilities import Capability
from statreport.results.study_records import Results, WordedFinding
from statreport.text.document import Block, Heading, Paragraph, Text, joined
from statreport.text.english import in_quotes, in_words
from statreport.text.word_classes import plural_of

NOTES_TITLE = "Notes for the analyst"
MOST_OF_A_KIND = 5
MOST_IN_SUMMARY = 2
FEW_EVENTS = 5
FEW_CLUSTERS = "term-in-few-clusters"
CLEAR = 0.05


def analysts_notes(results: Results) -> list[Block]:
    """With many outcomes a finding can recur hundreds of times, which would bury the others."""
    totals = Counter((finding.code, finding.severity) for finding in results.findings)
    seen = Counter[tuple[str, str]]()
    notes: list[Block] = []
    for finding in results.findings:
        kind = finding.code, finding.severity
        seen[kind] += 1
        if seen[kind] <= MOST_OF_A_KIND or totals[kind] <= 2 * MOST_OF_A_KIND:
            notes.append(Paragraph(finding.message, finding.severity))
        elif seen[kind] == totals[kind]:
            more = f'{totals[kind] - MOST_OF_A_KIND:,} more of the kind "{finding.code}" are listed in results.json.'
            notes.append(Paragraph(more, finding.severity))
    return [Heading(NOTES_TITLE), *notes] if notes else []


def blocks(view: ModelView, but: Collection[str] = ()) -> Iterator[Block]:
    """`but` has the codes of findings to leave out."""
    further = [*mediation_sentences.limitations(view), _mild_bend(view), _few_in_a_group(view)]
    if not any(finding.code == "missing" and not finding.analyses for finding, _ in _stated(view.results)):
        further.append(incomplete_rows.of_the_excluded(view))
    further.append(incomplete_rows.of_the_imputed(view))
    if develops_a_model(view) and not external(view):
        further.append("The model was not validated in separate data, and may perform less well elsewhere.")
    return limitations(view, view.names, view.unit, joined(further), but, _of_the_excluded(view), view.wording)


def _of_the_excluded(view: ModelView) -> str:
    if differed := incomplete_rows.how_the_excluded_differed(view):
        return differed
    return f"made up unequal shares of the {view.names.arm_noun}s" * has_unequal_losses(view)


def _few_in_a_group(view: ModelView) -> str:
    """However many events there are in all, a comparison rests on the group with the fewest."""
    of_events = view.offers(Capability.EVENT_PROBABILITY, Capability.RISKS_BY_TIME)
    if not of_events or view.several or view.model.imputation or view.outcome.sets or not view.model.exposure:
        return ""
    groups = [row for row in view.effects.of(view.equations[0], view.model.exposure) if row.kind == "level"]
    events = [row.counts[1] if row.counts else row.events or 0 for row in groups]
    if len(groups) != 2 or any(row.stratum for row in groups) or not 0 < min(events) < FEW_EVENTS <= max(events):
        return ""
    fewest = groups[events.index(min(events))]
    count = counted(round(min(events)), view.observed.event_noun)
    return f"With only {count} {view.names.among(fewest.term, fewest.value)}, the comparison is imprecise."


def _mild_bend(view: ModelView) -> Text:
    """The exposure's failed test of linearity, where it is too mild for a finding."""
    tests = (test for checks in view.model.diagnostics for test in checks.linearity if test.term == view.model.exposure)
    p_value = next((test.p_value for test in tests), None)
    if view.several or p_value is None or not STRICT <= p_value < view.significance:
        return ""
    subject = f"The association with {view.names.regressor(view.model.exposure or '')}"
    if any(finding.code == "non-linear" for finding, _ in _stated(view.results)):
        return (f"{subject} also appeared non-linear (", view.numbers.p_clause(p_value), ").")
    told = f"{subject} appeared non-linear ("
    return (told, view.numbers.p_clause(p_value), "), so its estimate is an average over the observed range.")


def limitations(
    study: StudyFacts,
    names: Names,
    unit: str,
    further: Text = "",
    but: Collection[str] = (),
    shares: str = "",
    wording: OutcomeWords | None = None,
) -> Iterator[Block]:
    """Each once, after the analyses that it holds for."""
    results = study.results
    allowed = all(map(allows_dropout, results.fitted))
    dropping_out = {outcome.outcome for model in results.fitted for outcome in model.outcomes if allowed}
    holders: dict[tuple[str, str], list[WordedFinding]] = {}
    for finding, limitation in _stated(results, with_shared_departures(results)):
        if finding.code in but:
            continue
        clause = ""
        if finding.code == FEW_CLUSTERS and (by_term := _few_clusters_by_term(study, names)):
            holders[finding.code, by_term] = [finding.model_copy(update={"analyses": []})]
            continue
        if limitation.specific and finding.facts and finding.analyses is not None:
            own = "" if finding.analyses else shares  # they are of the main sample
            case = Case(finding.facts, names, unit, study.style.words.spelt, dropping_out, own)
            if not finding.analyses or results.models and results.models[0].name in finding.analyses:
                case = replace(case, wording=wording)
            for model in results.models[1:]:
                if list(finding.analyses) == [model.name]:
                    case = replace(case, modifiers={row.term: row.modifiers for row in model.predictors})
            clause = limitation.specific(_with_coefficients(case, results, finding))
        holders.setdefault((finding.code, clause or limitation.general), []).append(finding)
    main = [model.name for model in results.models[:1]]
    drifting = [key for key in holders if key[0] == "non-proportional-hazards"]
    of_main = [key for key in drifting if any(set(main) & set(one.analyses or main) for one in holders[key])]
    if of_main and len(of_main) < len(drifting) and not results.outcome_models:
        # Refits of the same outcome would repeat the main model's sentence under their own names.
        others = [key for key in drifting if key not in of_main]
        holders = {key: findings for key, findings in holders.items() if key not in others}
        code, clause = of_main[-1]
        also = "another analysis" if len(others) == 1 else "other analyses"
        holders = {
            (code, f"{clause}; the assumption also failed in {also}") if key == of_main[-1] else key: findings
            for key, findings in holders.items()
        }
    totals = Counter(code for code, _ in holders)
    told: dict[Text, None] = {}
    before = ""
    codes = list(totals)
    for (code, clause), findings in sorted(holders.items(), key=lambda held: codes.index(held[0][0])):
        if totals[code] > MOST_OF_A_KIND:
            told[sentence("in several analyses", LIMITATIONS[code].general)] = None
        else:
            again = code == before == "non-linear"
            said = clause.partition(", so ")[0].replace(" appeared ", " also appeared ") if again else clause
            told[sentence(_where(study, names, findings), said)] = None
        before = code
    if told or further:
        yield Paragraph(joined([*told, further]))


def _few_clusters_by_term(study: StudyFacts, names: Names) -> str:
    """Each term that drew a warning, with every model in which few clusters inform it; nothing for one finding.

    A model left out because its own finding is only a note would seem to be free of the problem.
    """
    found = [finding for finding in study.results.findings if finding.code == FEW_CLUSTERS]
    if len(found) < 2 or not all(one.analyses is not None and one.facts.get("support") for one in found):
        return ""
    warned = dict.fromkeys(term for one in found if one.severity == "warning" for term in one.facts["support"])
    by_place: dict[str, list[str]] = {}
    for term in warned:
        place = _where(study, names, [finding for finding in found if term in finding.facts["support"]])
        counts = [sum(row.term == term for row in model.coefficients) for model in study.results.models]
        part = "some categories of " if term in names.levels else "some terms in "
        words = part * (max(counts, default=0) > 1) + names.words(term)
        by_place.setdefault(place.removeprefix("in ").removeprefix("for "), []).append(words)
    told = [listed(words) + f" ({place})" * bool(place) for place, words in by_place.items()]
    sizes = [count for one in found for term, count in one.facts["support"].items() if term in warned]
    if not sizes:
        return ""
    few = (" or " if max(sizes) - min(sizes) == 1 else " to ").join(map(in_words, sorted({min(sizes), max(sizes)})))
    nouns = {names.words(one.facts.get("cluster") or "").lower() for one in found}
    noun = nouns.pop() if len(nouns) == 1 and nouns <= GROUP_NOUNS else "cluster"
    whom = f"only {few} {plural_of(noun) if max(sizes) > 1 else noun}"
    return f"the coefficients on {' and on '.join(told)} rested on {whom}, so their standard errors may be too small"


def summary_caveats(view: ModelView) -> Text:
    """What puts the main model's own answer in doubt."""
    kind = {"subdistribution": view.offers(Capability.RISKS_BY_TIME) and view.follow_up.subdistribution}
    bare = Case(kind, view.names, view.unit, view.spelt)
    clauses = dict.fromkeys(
        limitation.summarised(
            _with_coefficients(replace(bare, facts=_of_the_exposure(view, finding) | kind), view.results, finding)
        )
        for finding, limitation in sorted(_stated(view.results), key=lambda stated: not stated[1].leads_summary)
        if limitation.in_summary and not view.several and _is_of_the_main_estimate(view.results, finding, limitation)
    )
    reworded: dict[str, Text] = {}
    if view.offers(Capability.THRESHOLDS) and assumption_failed(view):  # even at a p too mild for a finding
        failed = LIMITATIONS["non-proportional-odds"].summarised(bare)
        clauses.setdefault(failed)
        alone = failed.replace("each ratio", f"the {view.measure.name}") if _has_one_ratio(view) else failed
        reworded[failed] = _spared_exposure(view) or alone
    if view.model.exposure_drifts:
        failed = LIMITATIONS["non-proportional-hazards"].summarised(bare)
        clauses.setdefault(failed)
        reworded[failed] = _drifting_exposure(view)
    told = list(filter(None, clauses))[:MOST_IN_SUMMARY]
    return joined(sentence("", reworded.get(clause) or clause) for clause in told)


def _has_one_ratio(view: ModelView) -> bool:
    exposure = view.model.exposure
    return exposure is not None and len(view.predictors.comparisons(exposure)) == 1


def _drifting_exposure(view: ModelView) -> Text:
    """Hedged, and with its p-value, where the periods that follow do not clearly differ."""
    hazards = f"{'subdistribution ' * view.follow_up.subdistribution}hazards"
    ratios = f"the {view.measure.name} is an average" if _has_one_ratio(view) else f"{view.measure.plural} are averages"
    own = periods_section.dissenting_p(view)
    if own is not None and own < view.significance:
        return (f"{hazards} appeared non-proportional (", view.numbers.p_clause(own), f"), so {ratios} over follow-up")
    return f"{hazards} were not proportional, so {ratios} over follow-up"


def _of_the_exposure(view: ModelView, finding: WordedFinding) -> dict[str, Any]:
    """A finding's facts without the bends of covariates, which the Summary has not introduced."""
    own = [term for term in finding.facts.get("terms", ()) if term == view.model.exposure]
    return finding.facts | {"terms": own} if own and finding.code == "non-linear" else finding.facts


def _spared_exposure(view: ModelView) -> str:
    """The caveat where proportional odds failed for the model, and not by the exposure's own test."""
    own = next((row.proportional_p for row in view.model.terms if row.term == view.model.exposure), None)
    if own is None or own < view.significance:
        return ""
    exposure = view.names.words(view.model.exposure or "")
    subject = "treatment" if view.study.design == "trial" and view.names.arms not in view.names.conditions else exposure
    return f"there was evidence against proportional odds for the model as a whole, but not for {subject}"


def _with_coefficients(case: Case, results: Results, finding: WordedFinding) -> Case:
    """The case with what the finding's own model says of its terms, where it is of one model."""
    models = [model for model in results.models if not finding.analyses or model.name in finding.analyses]
    if not models or len(finding.analyses or ()) > len(models):
        return case
    counts = [Counter(row.term for row in model.coefficients) for model in models]
    lone = {term for term in counts[0] if all(count[term] == 1 for count in counts)}
    adoption, adopter = models[0].adoption, {}
    if adoption and adoption.adopters == 1 and not (adoption.always_treated or adoption.switched_back):
        unit = case.names.product(adoption.unit)
        adopter = {adoption.term: unit.lower() if unit.lower() in GROUP_NOUNS | {"firm"} else "unit"}
    tests = [(row.proportional_p, row.term) for row in models[0].terms if row.proportional_p is not None]
    clearest = min(tests)[1] if len(models) == 1 and len(tests) > 1 and min(tests)[0] < CLEAR else ""
    return replace(case, lone=lone, adopter=adopter, least_proportional=clearest)


def _stated(results: Results, findings: Sequence[WordedFinding] = ()) -> Iterator[tuple[WordedFinding, Limitation]]:
    # To tell one model's departure, and not the main one's, would contradict the results.
    departures = {one.code for one in results.findings if one.code in NOT_PROPORTIONAL and one.severity == "warning"}
    for finding in findings or results.findings:
        if (limitation := LIMITATIONS.get(finding.code)) is None:
            continue
        main = [model.name for model in results.models[:1]]
        also = finding.code in departures and any(name in (finding.analyses or main) for name in main)
        touches = limitation.even_as_note and _is_of_the_main_estimate(results, finding, limitation)
        if finding.severity == "warning" or touches or also:
            yield finding, limitation


def _is_of_the_main_estimate(results: Results, finding: WordedFinding, limitation: Limitation) -> bool:
    if not results.models or finding.analyses is None:
        return False
    main = results.models[0]
    if finding.analyses and main.name not in finding.analyses:
        return False
    terms = terms_of(finding.facts.get(limitation.about, ()))
    if not terms:
        return True
    subjects = [main.exposure] if main.exposure else [row.term for row in main.predictors]
    return len(set(subjects)) == 1 and any(subjects[0] in term.split(":") for term in terms)


def _where(study: StudyFacts, names: Names, findings: Sequence[WordedFinding]) -> str:
    """The lead-in that names the analyses, and the outcomes of a model that has several; none for the whole study."""
    results = study.results
    if any(finding.analyses is None for finding in findings):
        several = len(results.fitted) > 1 or results.sensitivity or any(model.subgroups for model in results.models)
        return "in at least one analysis" if several else ""
    places = []
    if results.models and len(results.models[0].outcomes) > 1:
        outcomes = [finding.facts.get("outcome") for finding in findings]
        if all(outcomes):
            places.append(f"for {named_or_counted(dict.fromkeys(map(names.words, map(str, outcomes))), 'outcomes')}")
    headings = list(dict.fromkeys(heading for finding in findings for heading in finding.analyses or ()))
    if all(finding.analyses for finding in findings):
        models = [in_quotes(model.name) for model in results.models if model.name in headings]
        others = [heading for heading in headings if all(heading != model.name for model in results.models)]
        named = [f"the {'models' if len(models) > 1 else 'model'} {listed(models, 5)}"] if models else []
        if columns := as_columns(results, study.style, headings):
            named = [columns]
        elif len(models) == 1 and results.models[0].name in headings:
            named = ["the main model"]
        elif len(models) == 1 and models[0].strip("“”").lower().removesuffix(" model") in ("crude", "unadjusted"):
            named = ["the unadjusted model"]
        further = {f"Outcome {in_quotes(model.name)}": name_in_sentence(model.name) for model in results.outcome_models}
        named += [further.get(heading, f"the {heading[0].lower()}{heading[1:]}") for heading in others]
        places.append(f"{'for' if others else 'in'} {listed(named, 5)}")
    elif len(results.models) > 1 and findings[0].code in OF_A_FORMULA:
        places.append("in at least one model")
    elif results.outcome_models and not headings and not places and all("outcome" in one.facts for one in findings):
        places.append(f"for {names.words(results.models[0].outcomes[0].outcome)}")
    return " ".join(places)
