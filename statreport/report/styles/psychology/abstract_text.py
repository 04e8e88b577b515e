"""The abstract's findings: the largest first, each with its direction and size."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

from statreport.errors import listed
from statreport.report.model_view import ModelView
from statreport.report.prose import in_series, sentence, word_count
from statreport.report.sentences import statistic_text
from statreport.report.styles.psychology import model_fit, moderator_words, stated_effects, told_terms
from statreport.report.styles.psychology.told_terms import Tested
from statreport.report.words import comparison_words
from statreport.results.estimate_records import Effect, TermTest
from statreport.text.document import Text, joined
from statreport.text.english import in_words

MOST_STRONGEST = 3
MOST_DESCRIBED = 2
MOST_WORDS_OF_GROUPS = 8
MOST_WORDS_TOGETHER = 90
"""Of the findings that are kept or cut as one."""
MOST_WORDS_IN_FULL = 95
"""Beyond these, an interaction's sizes give way to its pattern."""


def aim(view: ModelView) -> str:
    """What was examined. It opens the abstract in place of a grand mean."""
    exposure = view.model.exposure
    if not view.of_means or view.model.mediation or not findings(view):
        return ""
    terms = told_terms.with_moderators(view, [exposure]) if exposure else list(view.predictors)
    terms = [term for term in terms if term == exposure or not _is_a_covariate(view, term)]
    outcome, named = model_fit.as_data(view.wording.topic), listed(map(view.names.words, terms))
    subject = f"{outcome} in relation to {named}"
    if len(terms) > MOST_STRONGEST:
        subject = f"{in_words(len(terms))} predictors of {outcome}"
    elif exposure and not moderator_words.any_nested(view) and (question := _question(view, exposure, outcome)):
        moderators = listed(view.names.words(term) for term in terms if term != exposure)
        subject = question + f" and whether it varied with {moderators}" * bool(moderators)
    return f"We examined {subject}"


def _question(view: ModelView, exposure: str, outcome: str) -> str:
    if view.model.arms:
        return f"the effect of {view.names.words(exposure)} on {outcome}"
    rows = view.predictors.comparisons(exposure)
    if len({row.value for row in rows}) != 1:
        return ""
    if rows[0].kind == "step":
        return f"the association between {view.names.words(exposure)} and {outcome}"
    sides = stated_effects.between(view, rows[0])
    return f"the difference in {outcome} {sides}" if 0 < len(sides.split()) <= MOST_WORDS_OF_GROUPS else ""


def findings(view: ModelView) -> list[Text]:
    """For the abstract. A hierarchical regression's steps come first, and are never cut from what they lead to."""
    told = _main_findings(view)
    if not model_fit.is_hierarchical(view) or view.shrunk or view.several or view.model.exposure and not told:
        return told
    told = _strongest(view) or told
    return [joined([*model_fit.steps_in_brief(view), *told[:1]]), *told[1:]]


def _strongest(view: ModelView) -> list[Text]:
    """The significant predictors with the largest β, where every predictor has just one."""
    betas = model_fit.betas(view, view.equations[0])
    simple = (test.df == 1 and not test.modifiers and term in betas for term, test in view.predictors.items())
    if view.model.exposure or not all(simple):
        return []
    ranked = sorted(view.predictors, key=lambda term: -abs(betas[term]))[:MOST_STRONGEST]
    comparisons = [view.predictors.comparisons(term) for term in ranked]
    if any(len(rows) != 1 or rows[0].kind == "contrast" for rows in comparisons):
        return []
    named: list[Text] = []
    for effect in takewhile(lambda row: statistic_text.is_significant(view, row), (rows[0] for rows in comparisons)):
        beta = view.numbers.equation("β", view.numbers.bounded(betas[effect.term], 2))
        whose = "" if effect.kind == "step" else f" {comparison_words.versus(view.names, effect)}"
        named.append(
            (f"{view.names.words(effect.term)} (", beta, whose, ", ", statistic_text.p_clause(view, effect), ")")
        )
    if not named:
        return []
    strongest = "the strongest predictor was " if len(named) == 1 else "the strongest predictors were "
    is_last = view.model.name == view.in_written_order()[-1].model.name
    return [sentence("in the final model" if is_last else f"in {model_fit.named(view)}", (strongest, in_series(named)))]


def _main_findings(view: ModelView) -> list[Text]:
    """The exposure's effect and its interactions. Without one, the significant effects, and then the rest by name."""
    exposure, equation = view.model.exposure, view.equations[0]
    terms = [exposure] if exposure else list(view.predictors)
    if view.shrunk or view.several or not 0 < len(terms) <= told_terms.MOST_PREDICTORS:
        return []
    if not all(told_terms.is_quotable(view, term) for term in terms):
        return []
    if view.study.design == "trial" and not view.of_means:  # whose finding is the arms' risks
        return []
    crossed = [test for test in told_terms.interactions(view, equation, terms) if test.p_value is not None]
    clear = [test for test in crossed if statistic_text.is_significant(view, test)]
    tests = {term: told_terms.main_test(view, equation, term) for term in told_terms.with_moderators(view, terms)}
    tests = {term: test for term, test in tests.items() if not told_terms.is_nested(view, term)}
    focal = terms[0] if len(terms) == 1 else None
    found = [term for term, test in tests.items() if term == focal or statistic_text.is_significant(view, test)]
    found.sort(
        key=lambda term: (term != focal, _is_a_covariate(view, term), told_terms.weakness(view, equation, tests[term]))
    )
    sides = [term for term in told_terms.simple_effects(view, terms) if told_terms.is_moderated(view, equation, term)]
    # The simple effects of a slope or of two levels say all that its main effect would.
    probed = [term for term in sides if len({row.value for row in view.predictors.comparisons(term)}) == 1]
    leads = bool(found) and found[0] not in probed
    mains = [tests[term] for term in found if term in probed and not model_fit.is_hierarchical(view)]
    mains = [test for test in mains if isinstance(test, TermTest) and statistic_text.is_significant(view, test)]
    found = [term for term in found if term not in probed and told_terms.is_quotable(view, term)]
    if model_fit.is_hierarchical(view):  # whose results give no main effects inside an interaction
        found = [term for term in found if not told_terms.is_moderated(view, equation, term)]
    leads = leads and bool(found) and not (focal and sides) and not (clear and model_fit.is_hierarchical(view))
    effects = list(_effects(view, found, opens=leads))
    tested, *described = list(_interactions(view, clear, sides, mains, opens=not leads)) or [""]
    if leads and word_count(joined([*effects[:1], tested, *described])) > MOST_WORDS_IN_FULL:
        tested, *described = list(_interactions(view, clear, sides, mains, opens=False, brief=True)) or [""]
        if word_count(joined([*effects[:1], tested, *described])) > MOST_WORDS_IN_FULL:
            effects = list(_effects(view, found, opens=True, bare=True))
    crossing = joined([tested, *described])
    told = [*effects[:1], crossing, *effects[1:]] if leads else [crossing, *effects]
    if focal and not sides:
        told.insert(1, _null_interactions(view, crossed))
    elif leads and crossing:  # a main effect must not outlive what qualifies it
        together = joined(told[:2])
        told[:2] = (
            [together] if word_count(together) <= MOST_WORDS_TOGETHER else [joined([told[0], tested]), *described]
        )
    if not focal and not model_fit.is_hierarchical(view):
        nulls = [term for term, test in tests.items() if _is_null(view, test) and term not in sides]
        told.append(_null_effects(view, nulls, [] if clear else crossed))
        if len(view.results.models) == 1 and view.of_means and any(told) and not view.model.clusters:
            told.append(model_fit.explained(view, equation))
    if view.model.increments and not model_fit.is_hierarchical(view):
        told += model_fit.sentences(view, equation, [view])
    return list(filter(None, told))


def _is_a_covariate(view: ModelView, term: str) -> bool:
    """A factorial design is about its factors, however strong a covariate is."""
    is_factorial = model_fit.is_of_variance(view) and not view.predictors.additive
    return is_factorial and view.predictors[term].kind != "level" and not view.predictors[term].modifiers


def _is_null(view: ModelView, test: Tested) -> bool:
    return test.p_value is not None and not statistic_text.is_significant(view, test)


def _evidence(view: ModelView, test: Tested, *, full: bool) -> Text:
    return statistic_text.clause(view, test if full else test.model_copy(update={"statistic": None}))


def _effects(view: ModelView, terms: Sequence[str], *, opens: bool, bare: bool = False) -> Iterator[Text]:
    """Plain slopes share a sentence, at the place of the largest."""
    equation = view.equations[0]
    slopes = {term: slope for term in terms if (slope := told_terms.lone_slope(view, equation, term))}
    is_roomy = not any(told_terms.is_moderated(view, equation, term) for term in view.predictors)
    for term in terms:
        is_first = opens and term == terms[0]
        lead_in = told_terms.lead_in(view, term, naming=True) if is_first else ""
        if term not in slopes or len(slopes) == 1:
            if claim := _of_term(view, term, full=is_first and is_roomy, bare=bare):
                yield sentence(stated_effects.with_averaging(view, equation, term, lead_in), claim)
        elif term == next(iter(slopes)):
            if is_first:
                lead_in = told_terms.with_clustering(view, _beside(view, list(slopes)))
            yield sentence(lead_in, _of_several_slopes(view, list(slopes.values())))


def _beside(view: ModelView, terms: Sequence[str]) -> str:
    """What several slopes of one sentence are adjusted for."""
    others = [view.names.source(term) for term in view.predictors.fitted if term not in terms]
    if view.model.absorbed or len(view.results.models) > 1 or len(others) > told_terms.MOST_CONTROLS:
        return told_terms.lead_in(view, terms[0])
    if others:
        return f"in a model that also included {listed(others)}"
    return "in a multiple regression" if view.of_means and not view.model.mixed else "in a multivariable model"


def _of_term(view: ModelView, term: str, *, full: bool, bare: bool) -> Text:
    equation, words = view.equations[0], view.names.words(term)
    effects, test = told_terms.comparisons(view, equation, term), told_terms.main_test(view, equation, term)
    if not told_terms.has_test_sentence(view, equation, term):
        return stated_effects.of_effect(view, effects[0], brief=not model_fit.two_groups(view)) if effects else ""
    if test.p_value is None:
        return ""
    full = full or not isinstance(test, TermTest) or test.partial_eta2 is None  # a bare p would say too little
    full = full or any(row.repeated for row in view.model.predictors)  # each stratum has its own error
    evidence, modelled = _evidence(view, test, full=full), view.wording.modelled(equation)
    mean = stated_effects.average(view, equation, term)
    if mean and mean.kind == "step":
        return (stated_effects.of_average_slope(view, mean), ", ", evidence)
    lone = effects[0] if len(effects) == 1 and stated_effects.is_estimated(view, effects[0]) else None
    size = joined([stated_effects.size(view, lone), stated_effects.interval(view, lone)], ", ") if lone else ""
    if view.predictors[term].modifiers and not isinstance(test, TermTest):
        claim = f"the association of {words} with {stated_effects.outcome(view, equation)}"
        return (f"{claim}, tested together with its interactions, was {statistic_text.verdict(view, test)}, ", evidence)
    if not statistic_text.is_significant(view, test):
        if lone:
            claim = f"the {stated_effects.difference(view, lone)} of {stated_effects.amount(view, lone)}"
            return joined([f"{claim} was not significant", stated_effects.interval(view, lone), evidence], ", ")
        return (f"the {modelled} did not differ significantly by {words}, ", evidence)
    bare = bare and len({row.value for row in effects}) > 1  # two means are the effect's only size
    direction, was = stated_effects.direction(view, equation, term, brief=True, bare=bare), stated_effects.was(modelled)
    if direction and len({row.value for row in effects}) == 1:
        has_means = any(row.term == term for row in view.model.marginal_means) and len(view.predictors) > 1
        if mean and not has_means:
            direction, size = (direction, " ", stated_effects.averaged_size(view, mean)), ""
        return joined([(f"the {modelled} {was} ", direction), "" if has_means else size, evidence], ", ")
    direction = "" if told_terms.are_means_told(view) else direction
    ends: Text = (f"; {'they were' if was == 'were' else 'it was'} ", direction) if direction else ""
    return (f"the {modelled} differed by {words}, ", evidence, ends)


def _main_effect(view: ModelView, test: Tested) -> str:
    kind = "main effect" if view.predictors[test.term].kind == "level" else "average slope"
    return f"the {kind} of {view.names.words(test.term)}"


def _interactions(
    view: ModelView,
    tests: Sequence[TermTest],
    sides: Sequence[str],
    mains: Sequence[Tested],
    *,
    opens: bool,
    brief: bool = False,
) -> Iterator[Text]:
    """Each significant one, with the significant main effects that no other sentence has; then what they look like."""
    equation = view.equations[0]
    untold = [test for test in tests if not (model_fit.is_hierarchical(view) and told_terms.is_the_step(view, test))]
    lead_in = told_terms.lead_in(view, sides[0], naming=True) if opens and sides else ""
    others = [name for test in untold for name in test.predictors if name not in (main.term for main in mains)]
    is_nested = moderator_words.any_nested(view)
    if len(untold) == len(mains) == len(others) == 1 and not is_nested:
        main = (f"{_main_effect(view, mains[0])} was significant, ", _evidence(view, mains[0], full=opens))
        crossing = f", as was its interaction with {view.names.words(others[0])}, "
        told: Text = (main, crossing, _evidence(view, untold[0], full=opens))
        if (mean := stated_effects.average(view, equation, mains[0].term)) and mean.kind == "step":
            way = stated_effects.associated(stated_effects.sign(view, mean))
            slope = f"{view.names.words(mean.term)} {view.names.was(mean.term)}, on average, {way}"
            slope += f" with {stated_effects.response(view, equation)}"
            varied = f", and this association varied with {view.names.words(others[0])}, "
            told = (slope, _p(view, mains[0]), varied, _evidence(view, untold[0], full=opens))
        if brief:
            term, other = map(view.names.words, (mains[0].term, others[0]))
            told = (
                f"{term} had a main effect",
                _p(view, mains[0]),
                f" and interacted with {other}",
                _p(view, untold[0]),
            )
        yield sentence(lead_in, told)
        mains = []
    elif len(untold) == 1:
        claim = f"{moderator_words.interaction(view, untold[0].predictors)} was significant, "
        yield sentence(lead_in, (claim, _evidence(view, untold[0], full=opens)))
    elif untold and is_nested:
        each = ((moderator_words.interaction(view, one.predictors), _p(view, one)) for one in untold)
        yield sentence(lead_in, (in_series(each), " were significant"))
    elif untold:
        named = ((view.names.product(one.predictors), _p(view, one)) for one in untold)
        yield sentence(lead_in, ("there were significant interactions of ", in_series(named)))
    patterns = (stated_effects.pattern(view, equation, term) for term in sides if len(sides) <= MOST_DESCRIBED)
    yield from (sentence("", pattern) for pattern in patterns if pattern)
    if mains:
        named = ((_main_effect(view, test), _p(view, test)) for test in mains)
        yield sentence("", (in_series(named), f" {'were' if len(mains) > 1 else 'was'} also significant"))


def _p(view: ModelView, test: Tested) -> Text:
    return (" (", statistic_text.p_clause(view, test), ")")


def _null_effects(view: ModelView, terms: Sequence[str], crossed: Sequence[TermTest]) -> Text:
    if not terms:
        return _null_interactions(view, crossed)
    names = in_series(map(view.names.words, terms))
    if crossed or any(view.predictors[term].modifiers for term in terms):
        many, main = len(terms) > 1, "main " * any(view.predictors[term].modifiers for term in terms)
        which = moderator_words.interaction(view, crossed[0].predictors) if len(crossed) == 1 else "any interaction"
        verdict = f" {'were' if many else 'was'} not significant" + f", nor was {which}" * bool(crossed)
        return sentence("", (f"the {main}effect{'s' * many} of ", names, verdict))
    verb = "were" if len(terms) > 1 else view.names.was(terms[0])
    outcome = stated_effects.outcome(view, view.equations[0])
    return sentence("", (names, f" {verb} not significantly associated with {outcome}"))


def _null_interactions(view: ModelView, tests: Sequence[TermTest]) -> Text:
    if len(tests) > 1 and moderator_words.any_nested(view):
        return "No interaction or nested effect was significant."
    if len(tests) != 1:
        return "No interaction was significant." * bool(tests)
    claim = f"{moderator_words.interaction(view, tests[0].predictors)} was not significant, "
    return sentence("", (claim, _evidence(view, tests[0], full=True)))


def _of_several_slopes(view: ModelView, slopes: Sequence[Effect]) -> Text:
    """All the significant ones in a sentence, so that a short abstract does not drop the strongest."""
    betas = model_fit.betas(view, view.equations[0])
    if any(row.term not in betas for row in slopes):
        betas = {}

    def item(row: Effect) -> Text:
        size = (
            view.numbers.equation("β", view.numbers.bounded(betas[row.term], 2))
            if betas
            else stated_effects.size(view, row)
        )
        return (f"{view.names.words(row.term)} (", size, ", ", statistic_text.p_clause(view, row), ")")

    sides: list[Text] = []
    for way, is_positive in (("positively", True), ("negatively", False)):
        rows = [row for row in slopes if ((row.estimate or 0) > 0) == is_positive]
        if rows := sorted(rows, key=lambda row: -abs(betas.get(row.term, 0))):
            sides.append((f"{way} {'associated ' * (not sides)}with ", in_series(map(item, rows))))
    subject = stated_effects.response(view, slopes[0].outcome)
    return (
        f"{subject} {stated_effects.was(subject)} ",
        joined(sides, ", and "),
    )
