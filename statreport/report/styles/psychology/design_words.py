"""What psychologists call the analysis: an analysis of variance, or a hierarchical regression."""

from collections.abc import Sequence

from statreport.errors import listed
from statreport.report.method_sentences import Methods, explaining
from statreport.report.model_view import ModelView
from statreport.report.notes import method_notes, method_sources
from statreport.report.prose import capital
from statreport.report.style import Framing
from statreport.report.styles.psychology import mediation_paths, model_fit, moderator_words, variance_table
from statreport.results.contrast_records import LevelPair, PlannedContrast
from statreport.text.english import are_people, in_words, with_article
from statreport.text.question_nouns import runs_on

MOST_FACTORS = 4


def framing(view: ModelView) -> Framing | None:
    if view.score:  # an analysis of variance would not say how the groups were made alike
        return None
    if view.several or view.shrunk or view.logarithm or view.model.absorbed or view.by_class:
        return None
    if view.model.mixed:
        return _of_repeated_measures(view)
    if view.model.mediation:  # which is neither an analysis of variance nor a moderation alone
        question = mediation_paths.question(view)
        return Framing("", f"We used {method_notes.model_name(view)} to test {question}.") if question else None
    if groups := model_fit.two_groups(view):
        outcome, by = view.wording.topic, view.names.words(groups[0].term)
        said = f"We compared the {view.wording.modelled(view.equations[0])} by {by} with a t test"
        said += " from a linear regression, and calculated Cohen's d from the pooled standard deviation."
        return Framing(f"{capital(outcome)} by {by}", said)
    if model_fit.has_rivals(view):
        return _of_steps(view) or _of_variance(view)
    return _of_nesting(view) or _of_variance(view) or _of_moderation(view)


def is_an_anova(view: ModelView) -> bool:
    """Whether that is all the paper reports. Dummy-coded coefficients would seem to contradict its main effects."""
    model = view.model
    has_own_account = model.schedule or model.adoption or model.two_periods or model.instrumentation
    is_named = framing(view) is not None if model.mixed else _is_named_for_variance(view)
    return len(view.results.models) == 1 and not has_own_account and is_named


def _is_named_for_variance(view: ModelView) -> bool:
    named = framing(view)
    return named is not None and named == _of_variance(view)


def _levels(view: ModelView, term: str) -> int:
    return len({row.value for row in view.effects.of(view.equations[0], term)})


def _of_repeated_measures(view: ModelView) -> Framing | None:
    """A mixed model of people, whose predictors are fully crossed factors."""
    factors, words = list(view.predictors.fitted), view.names.words
    if not (view.of_means and view.people and are_people(view.people.plural)) or view.model.mediation:
        return None
    if not all(term in view.predictors and view.predictors[term].kind == "level" for term in factors):
        return None
    within = [term for term in factors if view.predictors[term].repeated]
    if not within or len(view.model.terms) != 2 ** len(factors) - 1 or len(factors) > MOST_FACTORS:
        return None
    layout = " × ".join(f"{_levels(view, term)} ({words(term)})" for term in factors)
    if len(factors) == 1:
        design = f", with {words(factors[0])} as a within-subjects factor"
    elif within == factors:
        design = f" in a {layout} within-subjects design"
    else:
        design = f" in a {layout} mixed design, with repeated measures on {listed(map(words, within))}"
    said = f" to analyze {model_fit.as_data(view.wording.topic)}{design}."
    method = (f"We used {method_notes.model_name(view)}", method_sources.of_model(view), said)
    return Framing("", method, of_interactions=True)


def _of_nesting(view: ModelView) -> Framing | None:
    crossed = [test for test in view.model.terms if test.predictors]
    if len(crossed) != 1 or not (nested := moderator_words.nesting(view, crossed[0].predictors)):
        return None
    inner, outer = map(view.names.words, nested)
    association = f"the association between {inner} and {model_fit.with_the(view.wording.topic)}"
    said = f"We used {method_notes.model_name(view)} to estimate {association} within each level of {outer}"
    if others := [view.names.source(name) for name in view.predictors.fitted if name not in nested]:
        controls = sorted(dict.fromkeys(others), key=runs_on)
        said += f", controlling for {listed(controls, 20)}"
    return Framing("", f"{said}.", of_interactions=True)


def _of_moderation(view: ModelView) -> Framing | None:
    term = view.model.exposure
    if (
        not term
        or term not in view.predictors
        or len(modifiers := view.predictors[term].modifiers) != 1
        or (view.model.arms and not view.of_means)
        or moderator_words.any_nested(view)
    ):
        return None
    words, moderator = view.names.words(term), view.names.words(modifiers[0])
    association = f"the association between {words} and {model_fit.with_the(view.wording.topic)}"
    if view.model.arms:
        association = f"the effect of {words} on {model_fit.with_the(view.wording.topic)}"
    said = f"We used {method_notes.model_name(view)} to test whether {moderator} moderated {association}"
    if others := view.predictors.adjustment(term, 20):
        said += f", controlling for {others}"
    is_lone = sum(bool(test.predictors) for test in view.model.terms) == 1
    return Framing(f"{capital(moderator)} as a moderator of {association}", f"{said}.", of_interactions=is_lone)


def _of_variance(view: ModelView) -> Framing | None:
    factors = [term for term, test in view.predictors.items() if test.kind == "level"]
    covariates = [term for term in view.predictors if term not in factors]
    sloped = any(view.predictors[term].modifiers for term in covariates)
    if not model_fit.is_of_variance(view) or sloped or len(factors) > MOST_FACTORS:
        return None
    if view.model.exposure in covariates or moderator_words.any_nested(view):
        return None
    crossed = any(set(test.predictors) == set(factors) for test in view.model.terms)
    if len(factors) > 1 and not crossed and (view.model.exposure or covariates or not view.predictors.additive):
        return None
    outcome, words = view.wording.topic, view.names.words
    analysis = f"analysis of {'covariance' if covariates else 'variance'}"
    by = listed(map(words, factors))
    roles = dict.fromkeys(factors, "")
    if any(view.predictors[term].repeated for term in factors):
        who = view.people.plural if view.people else "clusters"
        roles = {term: f", {'within' if view.predictors[term].repeated else 'between'} {who}" for term in factors}
    design = analysis
    if not (any(roles.values()) or view.model.clusters or view.study.correlation):
        design = f"between-subjects {analysis} ({'ANCOVA' if covariates else 'ANOVA'})"
    if len(factors) == 1:
        factor = f"a factor that varied{roles[factors[0]][1:]}" if roles[factors[0]] else "the factor"
        said = f"We analyzed {model_fit.as_data(outcome)} in a one-way {design}, with {by} as {factor}"
    else:
        layout = " × ".join(f"{_levels(view, term)} ({words(term)}{roles[term]})" for term in factors)
        said = f"We analyzed {model_fit.as_data(outcome)} in a {layout} {design}"
        said += " with main effects only" * (not crossed)
    if len(covariates) > 1:
        controls = sorted(map(words, covariates), key=runs_on)
        said += f". The covariates were {listed(controls, 20)}"
    elif covariates:
        said += f"{' and' if len(factors) == 1 else ', with'} {words(covariates[0])} as a covariate"
    return Framing(f"{capital(outcome)} by {by}: an {analysis}", f"{said}.", of_interactions=True)


def _of_steps(view: ModelView) -> Framing | None:
    if not model_fit.is_hierarchical(view):
        return None
    first, *later = view.in_written_order()
    regression = f"hierarchical {method_notes.model_noun(view)}"
    steps = [f"{model_fit.entered(first, None)} in {model_fit.introduced(first)}"]
    steps += [f"{model_fit.added(other)} in {model_fit.introduced(other)}" for other in later]
    said = f"We analyzed {model_fit.as_data(view.wording.topic)} by {regression} in {in_words(len(steps))} steps."
    title = f"Predictors of {view.wording.topic}: {with_article(regression)}"
    if view.model.exposure:
        title = f"{capital(view.names.words(view.model.exposure))} and {view.wording.topic}: {with_article(regression)}"
    return Framing(
        title, f"{said} We entered {', then added '.join(steps)}.", of_every_model=True, of_interactions=True
    )


def _at_means(view: ModelView, numbers: Sequence[str]) -> str:
    if len(numbers) == 1:
        return f"at the mean of {view.names.words(numbers[0])}"
    return f"at the means of the {'covariates' if _is_named_for_variance(view) else 'continuous predictors'}"


def _type_three(view: ModelView) -> str:
    """They differ from the tests of the coefficients, which hold at zero or at a reference."""
    crossed = [term for term, test in view.predictors.items() if test.modifiers]
    factors = [term for term in crossed if view.predictors[term].kind == "level"]
    numbers = [term for term in crossed if term not in factors]
    if not numbers:
        weighted = "with the levels of interacting factors weighted equally"
        return f"We used Type III tests, which evaluate each main effect {weighted}."
    if not factors:
        others = "the mean of the other" if len(numbers) == 2 else "the means of the others"
        return f"Each predictor in an interaction was tested at {others}."
    groups = listed(map(view.names.words, factors))
    if len(crossed) == 2:
        slope = f"the slope of {view.names.words(numbers[0])} was averaged equally over the levels of {groups}"
        return f"The main effect of {groups} was tested {_at_means(view, numbers)}, and {slope}."
    return f"Main effects were tested {_at_means(view, numbers)}, with the levels of {groups} weighted equally."


def _rao_scott(view: ModelView) -> str:
    model = view.model
    wholes = [test for test in model.predictors if not (test.modifiers and model.main_effects)]
    terms = (*model.terms, *wholes, *model.increments, *model.main_effects)
    if any(test.method == "Rao-Scott" for test in terms):
        return "Joint tests with too little data for a reliable Wald test were made by the Rao-Scott method."
    is_used = any(test.method == "Rao-Scott" for test in model.omnibus)
    return "Because the sample was small, we tested the overall model with a Rao-Scott χ² test." * is_used


def methods_of_tests(view: ModelView) -> Methods:
    model = view.model
    yield explaining("rao.scott χ", _rao_scott(view))
    if model.main_effects:
        yield explaining(r"main effect(?!s\.)|averag(ed|ing) over|at the means? of", _type_three(view))
    elif model_fit.is_of_variance(view) and not (_is_named_for_variance(view) or model.mediation):
        yield f"We tested each term in an analysis of {variance_table.kind(view)}."
    yield explaining("partial η²", variance_table.error_terms(view))
    yield from moderator_words.methods(view)
    numbers = [term for term, test in view.predictors.items() if test.kind != "level"]
    ways = [_at_means(view, numbers)] if numbers else []
    ways += ["with the levels of the other factors weighted equally"] * (len(view.predictors) - len(numbers) > 1)
    are_crossed = all(test.kind == "level" and test.modifiers for test in view.predictors.values())
    if ways and are_crossed and model.main_effects:
        yield explaining("estimated marginal", "Estimated marginal means were weighted in the same way.")
    elif ways:
        yield explaining("estimated marginal", f"Estimated marginal means were computed {', '.join(ways)}.")
    if mediation_paths.total_of_two_groups(view):
        if not view.results.outcome_models:  # whose paragraph says so
            yield "Cohen's d used the groups' pooled standard deviation."
    elif not model_fit.two_groups(view):
        scale = "the model's residual standard deviation"
        if model.mixed:
            scale = "the square root of the summed random-effect and residual variances"
        spread = f"Cohen's d was computed by dividing each mean difference by {scale}."
        compared: list[PlannedContrast | LevelPair] = [*model.contrasts, *model.pairs]
        is_sized = any(size is not None for size in (*model.effect_sizes, *(row.cohens_d for row in compared)))
        # A d after Holm's p is a further outcome's, which has its own definition.
        yield from [explaining(r"(?<!holm-adjusted.p.[<=].\.\d{3}), d = ", spread)] * is_sized
