"""What can safely be said of a trial's arms and its event. Not every arm is a treatment, nor every event a harm."""

import re
from collections.abc import Iterator

from statreport.errors import listed
from statreport.report.model_view import ModelView
from statreport.report.outcomes import group_words
from statreport.results.record import Value
from statreport.text import arm_labels
from statreport.text.english import are_people, in_words, is_quoted, singular
from statreport.text.label_grammar import is_noun
from statreport.text.level_labels import is_treatment
from statreport.text.word_classes import plural_of

MOST_LISTED = 6
MOST_DRAWN = 4
MOST_COUNTED = 20
_CARE = re.compile(r"placebo|(usual|standard) (care|treatment|therapy)|no treatment")
_AMOUNT = re.compile(r"[\d.,]+ ?(%|[a-zµ]\S*)")
_ANY_ARM = re.compile(r"(\w+ )?(treatment|arm|group|allocation|assignment|intervention|condition)|rx|trt|treat")
_COLLECTIVE = re.compile(
    r"\b(cluster|litter|cage|pen|tank|herd|farm|school|class|classroom|village|community|district|household|family|"
    r"clinic|practice|hospital|ward|cent(?:re|er)|site|workplace|batch|(?:whole|main) plot)\b"
)
_NOT_ASSIGNED = re.compile(
    r"\b(sex|gender|age|race|ethnicity|site|cent(re|er)|hospital|region|country|baseline|history|status|severity|stage|"
    r"visit|time|wave|occasion|session|period|follow.?up|(minute|hour|day|week|month|year)s?)\b"
)
_HARM = re.compile(
    r"(?:(?:acute|all-cause|any|cardiovascular|early|first|hospital|in-hospital|late|major|neonatal|"
    r"post-?operative|recurrent|respiratory|serious|severe|surgical site|wound|\d+-(?:day|month|year)) )*"
    r"(?:adverse event|bleeding|cancer|complication|cough(?:ing)?|death|delirium|diarrho?ea|disease progression|"
    r"exacerbation|fever|fracture|ha?emorrhage|heart attack|illness|infection|malaria|myocardial infarction|nausea|"
    r"pain|pneumonia|readmission|recurrence|relapse|seizure|sepsis|sore throat|stillbirth|stroke|thrombosis|"
    r"overdose|re-?arrest|return to (?:drinking|drug use|prison|smoking)|self-harm|suicide(?: attempt)?|"
    r"treatment failure|vomiting|[a-z]{3,}itis)s?"
    r"(?P<when> (?:at|after|by|during|from|on|within) (?!.*\b(?:no|not|free|absent|resolved|relieved)\b).+)?"
)


def harm(view: ModelView) -> str:
    """The event without its time or cause, if it is surely one that care seeks to prevent."""
    found = _HARM.fullmatch(view.wording.topic)
    return found[0].removesuffix(found["when"] or "") if found else ""


def _arms(view: ModelView) -> list[str]:
    term = view.model.exposure or ""
    return [view.names.arm(term, arm.level) for arm in view.model.arms]


def are_treatments(view: ModelView) -> bool:
    """Whether something says that the trial is of care, and not, say, of the names on job applications."""
    named = " ".join([view.names.words(view.model.exposure or ""), *_arms(view)]).lower()
    return bool(view.individuals.endswith("patients") or arm_labels.is_clinical(named) or harm(view))


def arm_count(view: ModelView) -> int:
    """Also where they are too many for a flow diagram, and so were not recorded. 0 unless it is a trial."""
    if view.model.arms or view.study.design != "trial" or not view.model.exposure:
        return len(view.model.arms)
    levels = {row.value for row in view.effects.of(view.equations[0], view.model.exposure) if row.kind == "level"}
    return len(levels) if len(levels) > MOST_DRAWN else 0


def allocated_clusters(view: ModelView) -> str:
    """Their plural, if each lies within one arm. One individual's repeated measurements make no cluster trial."""
    if not (view.model.arms and all(arm.clusters for arm in view.model.arms)):
        return ""
    count = sum(arm.clusters or 0 for arm in view.model.arms)
    random = [grouping.columns[-1] for grouping in group_words.groupings(view) if grouping.levels == count]
    column = view.model.cluster or next(iter(random), "")
    kind = _COLLECTIVE.search(view.names.words(column).lower()) if column else None
    return plural_of(kind[1]) if kind and plural_of(kind[1]) != view.study.unit else ""


def trial_noun(view: ModelView) -> str:
    noun = "experiment" if arm_labels.are_specimens(view.individuals) else view.style.words.trial
    within = view.model.crossover.factors if view.model.crossover and view.people else []
    if view.style.states_statistics and {view.model.exposure, *_crossed_factors(view)} <= set(within):
        return f"within-subjects {noun}"  # "randomized" would suggest that each had one condition
    clusters = allocated_clusters(view)
    is_clustered = bool(clusters) and not clusters.endswith(("batches", "plots"))  # whose fields do not say so
    return f"{'cluster-' * is_clustered}{view.spelt('randomised')} {noun}"


def pooled_trials(view: ModelView) -> str:
    """As in "four randomised trials", where a factor says which trial each row is of. A task's trials repeat."""
    if not view.is_clinical_trial or view.has_repeats or view.model.crossover or not are_people(view.individuals):
        return ""
    for term, levels in view.names.levels.items():
        is_factor = term in view.predictors and view.predictors[term].kind == "level" or term in view.model.strata
        if is_factor and term != view.model.exposure and view.names.bare(term).lower() in ("trial", "study"):
            return f"{in_words(len(levels)) if len(levels) <= MOST_COUNTED else 'several'} {trial_noun(view)}s"
    return ""


def _as_pooled(view: ModelView, design: str) -> str:
    if not (trials := pooled_trials(view)):
        return design
    design = design.replace(f"This {trial_noun(view)} compared", f"We pooled {trials} that compared", 1)
    return design.replace(f"This was a {trial_noun(view)}", f"We pooled {trials}", 1)


def _with_population(view: ModelView, design: str) -> str:
    if not (whom := view.study.population):
        return design
    among = f"{'involving' if not are_people(whom) else 'in' if view.style.words.trial == 'trial' else 'among'} {whom}"
    if not design.startswith("This was "):
        compared, _, arms = design.removesuffix(".").partition(": ")
        among = re.sub("^involving", "in", among)
        return f"{compared}{f' ({arms})' * bool(arms)} {among}."
    head, trial, rest = design.partition(trial_noun(view))
    if rest.startswith(" of "):
        varied, _, arms = rest.partition(", with ")
        return f"{head}{trial}{varied} {among}, with {arms}"
    return f"{head}{trial}{',' * rest.startswith(' that ')} {among},{rest}"


def design_sentences(view: ModelView) -> Iterator[str]:
    crossed = _crossed_factors(view)
    if arm_count(view):
        alone = _of_one_factor(view)
        counts_arms = alone.startswith("This was ") or ": " in alone
        design = _factorial(view, crossed) if crossed and counts_arms else alone
        yield _as_pooled(view, _with_population(view, design))
        if clusters := allocated_clusters(view):
            arms = view.model.arms
            places = view.names.brief_places(view.model.exposure or "", [arm.level for arm in arms])
            counts = listed(f"{arm.clusters} {place}" for arm, place in zip(arms, places, strict=True))
            yield f"The analysis included {sum(arm.clusters or 0 for arm in arms):,} {clusters}: {counts}."
    if not (crossover := view.model.crossover):
        return
    every = "both" if crossover.conditions == 2 else f"all {in_words(crossover.conditions)}"
    noun = view.names.condition_noun
    seen, under = "observed", f"under {every} conditions"
    if noun != "condition" or view.organs:
        seen, under = "represented", f"in {every} {noun}s"
    if set(crossover.factors) != {view.model.exposure, *crossed} or not arm_count(view):
        kind = "combinations" if len(crossover.factors) > 1 else "levels"
        seen = "observed"
        under = f"at {every} {kind} of {listed(map(view.names.words, crossover.factors))}"
    one = singular(crossover.who)
    is_complete = crossover.complete == crossover.people
    if noun == "arm" and seen == "represented" and not view.organs:
        seen, under = "assessed", f"under {every} treatments"
    if is_complete and view.organs and seen != "observed" and view.model.n == crossover.people * crossover.conditions:
        yield f"Each {one} contributed one {singular(view.organs)} to each {noun}."
    elif is_complete:
        yield f"Each {one} was {seen} {under}."
    elif crossover.complete:
        were = "was" if crossover.complete == 1 else "were"
        whom = f"{crossover.people:,} {crossover.who} {view.spelt('analysed')}"
        yield f"Of the {whom}, {crossover.complete:,} {were} {seen} {under}."
    else:
        yield f"No {one} was {seen} {under}."


def _crossed_factors(view: ModelView) -> list[str]:
    """Those that may have been assigned too, so that the exposure's levels may not be all the arms."""
    term, within = view.model.exposure or "", view.model.crossover.factors if view.model.crossover else []
    return [
        name
        for name in (view.predictors[term].modifiers if term in view.predictors else [])
        if name in view.predictors and view.predictors[name].kind == "level"
        if name != view.study.visit_column and name != view.study.mediator
        if name in within or not _NOT_ASSIGNED.search(f"{name} {view.names.words(name)}".lower())
    ]


def _factorial(view: ModelView, crossed: list[str]) -> str:
    """The study does not tell whether a factor that varies between people was assigned, so neither does this."""
    names = view.names

    def with_levels(term: str) -> str:
        levels = list(dict.fromkeys(row.value for row in view.effects.of(view.equations[0], term)))
        if not 2 <= len(levels) <= MOST_LISTED:
            return names.words(term)
        return f"{names.words(term)} ({listed((names.level_words(term, level) for level in levels), last='or')})"

    trial = trial_noun(view)
    exposure, others = with_levels(view.model.exposure or ""), listed(map(with_levels, crossed))
    if view.model.crossover and set(crossed) <= set(view.model.crossover.factors):
        return f"This was a {trial} that crossed {exposure} with {others}."
    return f"This was a {trial} that examined {exposure} in combination with {others}."


def _kinds(view: ModelView, levels: list[Value]) -> tuple[str, str] | None:
    """What the arms are, in the plural, and their list: "levels of copper supplement", or "injection techniques"."""
    names, term = view.names, view.model.exposure or ""
    variable = names.words(term).removeprefix("the ")
    if view.style.words.trial != "trial" or not names.is_named(term) or is_quoted(variable):
        return None
    if _ANY_ARM.fullmatch(variable) or any(names.answer(term, level) is not None for level in levels):
        return None
    told = [re.sub("^None$", "none", names.value_words(term, level).strip("“”")) for level in levels]
    if any(" and " in arm or "," in arm for arm in told):
        return None
    if plural := arm_labels.in_plural(variable, told):
        arms = zip(told, levels, strict=True)
        return plural, listed(arm.lower() if arm_labels.is_a_grade(arm) else names.arm(term, at) for arm, at in arms)
    amounts = [arm_labels.is_a_grade(arm) or bool(_AMOUNT.fullmatch(arm)) for arm in told]
    if all(amounts) and not variable.endswith(("level", "dose")) and " of " not in variable:
        in_order = dict.fromkeys(row.value for row in view.effects.of(view.equations[0], term))
        return f"levels of {variable}", listed(told[levels.index(level)] for level in in_order)
    return None


def _of_one_factor(view: ModelView) -> str:
    """Names the arms, with the reference last unless they are amounts or letters."""
    names, term = view.names, view.model.exposure or ""
    effects = view.effects.of(view.equations[0], term)
    if all(names.arm(term, row.value)[:1].isalpha() or names.answer(term, row.value) is not None for row in effects):
        effects = sorted(effects, key=lambda row: row.status == "reference")
    levels = list(dict.fromkeys(row.value for row in effects))
    if all(len(names.arm(term, level)) == 1 for level in levels):
        levels.sort(key=lambda level: names.arm(term, level))
    arms = [names.arm(term, level) for level in levels]
    trial, variable = trial_noun(view), names.words(term)
    noun = f"{names.arm_noun}s" if term in names.conditions or names.arm_noun != "arm" else view.style.words.arms
    within = ""
    size = f"with {in_words(arm_count(view))} {noun}"
    opening = f"This was a {trial} {size}"
    if term in names.conditions and view.style.words.trial == "trial":
        whom = view.model.crossover.who if view.model.crossover else view.individuals if view.people else "clusters"
        compared, within = "treatments" if are_treatments(view) else "conditions", f" within {whom}"
        opening = f"This was a {trial} that compared {in_words(arm_count(view))} {compared}{within}"
    if len(arms) != arm_count(view) or len(arms) > MOST_LISTED:
        return f"{opening}."
    if kinds := _kinds(view, levels):
        return f"This {trial} compared {in_words(len(arms))} {kinds[0]}{within}: {kinds[1]}."
    is_evident = _ANY_ARM.fullmatch(variable.strip("“”")) or variable.split()[0] in " ".join(arms).split()
    defined = f"This was a {trial} {'of' if view.style.words.trial == 'trial' else 'that varied'} {variable}, {size}"
    is_tried = (are_treatments(view) or is_treatment(variable)) and not arm_labels.are_specimens(view.individuals)
    if view.style.words.trial == "trial" and not is_tried:
        defined = f"{opening} that differed in {variable}"
    if is_evident or is_quoted(variable) or term in names.conditions and view.style.words.trial == "trial":
        defined = opening
    if any(names.answer(term, level) is not None for level in levels):
        if term in names.conditions and len(levels) == 2 and names.level_words(term, levels[0]) not in ("0", "1"):
            return f"{opening}: with and without {variable}."
        groups = [names.natural_members(term, level, again=level != levels[0]) or "" for level in levels]
        is_plain = (
            all(groups)
            and not view.model.crossover
            and not any(" coded " in group or group.startswith("other ") for group in groups)
        )
        return f"{opening}: {listed(groups)}." if is_plain else f"{defined if is_noun(variable) else opening}."
    is_of_care = len(arms) == 2 and _CARE.fullmatch(arms[1]) and term not in names.conditions
    if is_of_care and (is_treatment(arms[0]) or arms[0].endswith("treatment")):
        return f"This {trial} compared {arms[0]} with {arms[1]}."
    if not all(arm[:1].isalpha() for arm in arms):
        if defined == opening:
            return f"{opening}."
        arms = [names.value_words(term, level).strip("“”") for level in levels]
    last = ", and " if any(" and " in arm for arm in arms) else " and "
    return f"{defined}: {', '.join(arms[:-1])}{last}{arms[-1]}."
