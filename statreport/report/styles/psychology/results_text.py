"""The sentences of the results: each claim, and after it the statistics that support it."""

import math
from collections.abc import Iterator, Sequence
from itertools import takewhile

from statreport.errors import listed
from statreport.report import two_parts
from statreport.report.model_view import ModelView
from statreport.report.number_format import spoken
from statreport.report.prose import in_series, pointing, sentence, word_count
from statreport.report.sentences import margin_text, model_sentences, part_sentences, statistic_text
from statreport.report.sentences.effect_sentences import predictor_sentences
from statreport.report.styles.psychology import model_fit, moderator_words, variance_table
from statreport.report.styles.psychology.coefficient_table import Quantity
from statreport.report.words import comparison_words
from statreport.results.estimate_records import Effect, PredictorTest, TermTest
from statreport.text.document import Block, Paragraph, Pointer, Text, joined
from statreport.text.english import in_words, is_plural
from statreport.text.label_units import measured

MOST_PREDICTORS = 8
MOST_COMPARISONS = 4
MOST_OUTCOMES = 4
MOST_STRONGEST = 3
MOST_IN_ABSTRACT = 2
"""Predictors whose terms' tests it has room for."""
MOST_WORDS_OF_TESTS = 90


def blocks(view: ModelView) -> Iterator[Block]:
    terms = [view.model.exposure] if view.model.exposure else list(view.predictors)
    if len(terms) > MOST_PREDICTORS:
        terms = []
    for equation in view.equations[: 1 if view.by_class else MOST_OUTCOMES]:
        fit = joined(model_fit.sentences(view, equation))
        # The model's test would be the predictor's.
        repeats = len(view.predictors) == 1 and not view.of_means or bool(model_fit.two_groups(view))
        if (model_fit.is_of_variance(view) or repeats) and len(view.results.models) == 1:
            fit = model_fit.explained(view, equation)
        if view.score:  # the fit of a weighted model of the exposure alone tells nothing
            fit = ""
        tests = joined(_term_sentences(view, equation, terms))
        simple = sorted(_simple_effects(view, terms), key=lambda term: not _has_test_sentence(view, equation, term))
        estimates = joined(_estimates(view, equation, simple, opens=not tests))
        if model_fit.is_hierarchical(view):  # one paragraph for the step that is told, which is named once
            tests, estimates = "", joined([tests, estimates])
        paragraphs = [(fit, "estimates"), (tests, variance_table.KEY), (estimates, "" if fit else "estimates")]
        if model_fit.is_of_variance(view) or model_fit.two_groups(view):  # whose finding stands first
            paragraphs.append(paragraphs.pop(0))
        yield from (pointing(text, key) for text, key in paragraphs if text)
    others = [predictor_sentences(view, term) for term in terms if not _is_quoted(view, term) and view.model.exposure]
    if two_parts.has_parts(view):
        others = [predictor_sentences(view, term, adjusted=len(terms) == 1) for term in terms]
        others += [part_sentences.of_exposure(view, terms[0])] if len(terms) == 1 else []
    others += margin_text.differences_in_differences(view) if margin_text.is_wanted(view, "margins") else ()
    others.append(model_sentences.proportionality(view))
    if told := joined(others):
        yield Paragraph(told)
    if model_fit.is_of_variance(view):
        yield variance_table.table(view)


def findings(view: ModelView) -> list[Text]:
    """For the abstract. A hierarchical regression's steps come first, and are never cut from what they lead to."""
    told = _main_findings(view)
    if not model_fit.is_hierarchical(view) or view.shrunk or view.several or view.model.exposure and not told:
        return told
    told = _strongest(view) or told
    return [joined([*model_fit.sentences(view, view.equations[0]), *told[:1]]), *told[1:]]


def _strongest(view: ModelView) -> list[Text]:
    """The significant predictors with the largest β, where every predictor has just one."""
    betas = {row.term: row.standardized for row in view.model.coefficients if row.standardized is not None}
    simple = (test.df == 1 and not test.modifiers and term in betas for term, test in view.predictors.items())
    if view.model.exposure or not view.of_means or view.model.absorbed or not all(simple):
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
    return [sentence("in that step" if is_last else f"in {model_fit.named(view)}", (strongest, in_series(named)))]


def _main_findings(view: ModelView) -> list[Text]:
    """The exposure's tests, or else its comparisons. Without one, the significant effects."""
    terms = [view.model.exposure] if view.model.exposure else list(view.predictors)
    if view.shrunk or view.several or len(terms) > MOST_PREDICTORS or not all(_is_quoted(view, term) for term in terms):
        return []
    if view.study.design == "trial" and not view.of_means:  # whose finding is the arms' risks
        return []
    equation = view.equations[0]
    tested = [term for term in terms if _has_test_sentence(view, equation, term)]
    if len(_with_moderators(view, tested)) > MOST_IN_ABSTRACT:
        return _of_many_terms(view, equation) if model_fit.is_of_variance(view) and not view.model.exposure else []
    untested = [term for term in terms if term not in tested]
    if model_fit.is_hierarchical(view) and not view.model.exposure:
        tested = [term for term in tested if statistic_text.is_significant(view, view.predictors.test(equation, term))]
    told = [joined(_term_sentences(view, equation, tested, in_abstract=True))]
    if word_count(told[0]) > MOST_WORDS_OF_TESTS and model_fit.is_of_variance(view) and not view.model.exposure:
        return _of_many_terms(view, equation)
    for term in _simple_effects(view, tested):
        if _is_moderated(view, equation, term):
            told.append(joined(_told(view, equation, term, opens=False, brief=True)))
    effects = [effect for term in untested for effect in view.predictors.comparisons(term)]
    if len(terms) > 1:
        effects = [effect for effect in effects if statistic_text.is_significant(view, effect)]
    slopes = [effect for effect in effects if _lone_slope(view, equation, effect.term)]
    if len(slopes) > 1:
        told.append(sentence("" if any(told) else _lead_in(view, terms[0]), _of_several_slopes(view, slopes)))
        effects = [effect for effect in effects if effect not in slopes]
    for effect in effects:
        claim = _of_effect(view, effect, brief=len(terms) > 1)
        told.append(sentence("" if any(told) else _lead_in(view, effect.term), claim))
    if len(terms) > 1 and not tested and len(view.results.models) == 1 and not model_fit.is_of_variance(view):
        told = [joined([*model_fit.sentences(view, equation), *told[:2]]), *told[2:]]
    if view.model.increments and not model_fit.is_hierarchical(view):
        told += model_fit.sentences(view, equation, [view])
    return list(filter(None, told))


def _of_many_terms(view: ModelView, equation: str) -> list[Text]:
    """The significant ones, interactions first, since they qualify the rest."""
    tests = [test for test in variance_table.term_tests(view, equation) if test.p_value is not None]
    clear = [test for test in tests if statistic_text.is_significant(view, test)]
    if not clear:
        return [_none_of(view, "effect", tests)] if tests else []
    clear.sort(key=lambda test: (-len(test.predictors), -(test.partial_eta2 or 0)))
    items: list[Text] = []
    for test in clear[:MOST_COMPARISONS]:
        name = moderator_words.interaction(view, test.predictors) if test.predictors else view.names.words(test.term)
        items.append((f"{name} (", statistic_text.p_clause(view, test), ")"))
    if len(clear) > MOST_COMPARISONS:
        items.append(f"{in_words(len(clear) - MOST_COMPARISONS)} more")
    found = "there were significant effects of " if len(clear) > 1 else "the only significant effect was that of "
    return [sentence("", (found, in_series(items))), model_fit.explained(view, equation)]


def _none_of(view: ModelView, what: str, tests: Sequence[TermTest], shown: Text = "") -> Text:
    least = min(tests, key=lambda test: test.p_value or 0)
    return sentence("", (f"no {what} was significant, smallest ", statistic_text.p_clause(view, least), shown))


def _of_several_slopes(view: ModelView, slopes: Sequence[Effect]) -> Text:
    """All the significant ones in a sentence, so that a short abstract does not drop the strongest."""
    betas = {row.term: row.standardized for row in view.model.coefficients if row.standardized is not None}
    if not view.of_means or view.model.absorbed or any(row.term not in betas for row in slopes):
        betas = {}

    def item(row: Effect) -> Text:
        size = view.numbers.equation("β", view.numbers.bounded(betas[row.term], 2)) if betas else _size(view, row)
        return (f"{view.names.words(row.term)} (", size, ", ", statistic_text.p_clause(view, row), ")")

    sides: list[Text] = []
    for way, is_positive in (("positively", True), ("negatively", False)):
        rows = [row for row in slopes if ((row.estimate or 0) > 0) == is_positive]
        if rows := sorted(rows, key=lambda row: -abs(betas.get(row.term, 0))):
            sides.append((f"{way} {'associated ' * (not sides)}with ", in_series(map(item, rows))))
    subject = _response(view, slopes[0].outcome)
    return (
        f"{subject} {'were' if is_plural(subject) else 'was'} ",
        joined(sides, ", and "),
    )


def _response(view: ModelView, equation: str) -> str:
    """What a slope is of."""
    return view.wording.words(equation) if view.of_means else f"the {view.wording.modelled(equation)}"


def _is_quoted(view: ModelView, term: str) -> bool:
    """Whether its comparisons can be told one by one. Those of a curve, classes or parts need words of their own."""
    test = view.predictors[term]
    return not (view.by_class or two_parts.has_parts(view)) and test.kind != "contrast" and not test.relative_to


def _simple_effects(view: ModelView, terms: list[str]) -> list[str]:
    """An interaction is told from one side: the exposure, a number's slopes, or the factor with the fewest levels."""
    told: list[str] = []
    quoted = [term for term in _with_moderators(view, terms) if _is_quoted(view, term)]

    def priority(term: str) -> tuple[bool, bool, int]:
        compared = {row.value for row in view.predictors.comparisons(term)}
        leads = term == view.model.exposure and len(view.predictors.comparisons(term)) <= MOST_COMPARISONS
        return not leads, view.predictors[term].kind != "step", len(compared)

    for term in sorted(quoted, key=priority):
        if not set(view.predictors[term].modifiers) & set(told):
            told.append(term)
    return [term for term in quoted if term in told]


def _with_moderators(view: ModelView, terms: list[str]) -> list[str]:
    return list(dict.fromkeys(name for term in terms for name in (term, *view.predictors[term].modifiers)))


def _is_moderated(view: ModelView, equation: str, term: str) -> bool:
    crossed = (test for test in variance_table.term_tests(view, equation) if term in test.predictors)
    return any(statistic_text.is_significant(view, test) for test in crossed)


def _lead_in(view: ModelView, term: str) -> str:
    """Which model, and what it holds constant."""
    which = f"in {model_fit.named(view)}" if len(view.results.models) > 1 else ""
    adjusted = view.predictors.lead_in(term)
    if adjusted and not view.model.exposure:
        adjusted = f"controlling for the other {view.predictor}s"
        numbers = [name for name, test in view.predictors.items() if test.kind != "level"]
        if model_fit.is_of_variance(view) and all(not _has_test_sentence(view, view.equations[0], n) for n in numbers):
            adjusted = f"controlling for {listed(map(view.names.words, numbers))}" if numbers else ""
    return ", ".join(filter(None, [which, adjusted]))


def _has_test_sentence(view: ModelView, equation: str, term: str) -> bool:
    """Otherwise the sentence about its one coefficient has its test."""
    test = view.predictors.test(equation, term)
    in_table = model_fit.is_of_variance(view) and test.kind == "level"
    return in_table or test.df > 1 or bool(test.modifiers) or not _is_quoted(view, term)


def _term_sentences(view: ModelView, equation: str, terms: list[str], *, in_abstract: bool = False) -> Iterator[Text]:
    """The main effects of these predictors and of their moderators, and then their interactions."""
    tests = {test.term: test for test in variance_table.term_tests(view, equation)}
    stepped = model_fit.is_hierarchical(view)
    claims: list[tuple[str, TermTest | PredictorTest]] = []
    for name in (name for name in _with_moderators(view, terms) if _has_test_sentence(view, equation, name)):
        if (stepped or in_abstract) and _is_moderated(view, equation, name):
            continue  # its interaction is the finding
        if in_abstract and name not in terms:
            continue
        whole, words = view.predictors.test(equation, name), view.names.words(name)
        test = tests.get(name) if whole.kind != "contrast" and (whole.modifiers or not stepped) else None
        if test and test.p_value is not None and (whole.modifiers or model_fit.is_of_variance(view)):
            on = f" on {_outcome(view, equation)}" * (not claims)
            factors = sum(other.kind == "level" for other in view.predictors.values())
            is_main = bool(whole.modifiers) or whole.kind == "level" and factors > 1
            claims.append((f"the {'main ' * is_main}effect of {words}{on}", test))
        else:
            jointly = ", tested together with its interactions," * bool(whole.modifiers)
            claims.append((f"the association of {words} with {_outcome(view, equation)}{jointly}", whole))
    repeated = [test for test in tests.values() if stepped and _is_the_step(view, test)]
    crossed = [test for test in tests.values() if set(test.predictors) & set(terms) and test not in repeated]
    are_unclear = all(test.p_value is not None and not statistic_text.is_significant(view, test) for test in crossed)
    at_once = len(crossed) > 2 and are_unclear and model_fit.is_of_variance(view) and not view.model.exposure
    claims += [] if at_once else [(moderator_words.interaction(view, test.predictors), test) for test in crossed]
    made = [(claim, test) for claim, test in claims if test.p_value is not None]
    for place, (claim, tested) in enumerate(made):
        is_interaction = isinstance(tested, TermTest) and bool(tested.predictors)
        shown = Pointer("interaction") if is_interaction and place == len(made) - 1 and not in_abstract else ""
        clear = statistic_text.is_significant(view, tested)
        slope = _average_slope(view, equation, tested.term) if clear and isinstance(tested, TermTest) else None
        sign = "" if slope is None else "positive and " if slope > 0 else "negative and "
        told = (f"{claim} was {sign}{statistic_text.verdict(view, tested)}, ", statistic_text.clause(view, tested))
        yield sentence("" if place else _lead_in(view, terms[0]), (told, shown))
        if clear and isinstance(tested, TermTest):
            is_lone = in_abstract and len(view.predictors) == 1 and len(view.predictors.comparisons(terms[0])) == 1
            if is_interaction:
                yield _of_slopes(view, equation, tested)
            elif not is_lone:  # or the two means before it have said as much
                yield _direction(view, equation, tested.term, brief=in_abstract and len(made) > 1)
    if at_once:  # the table has each
        yield _none_of(view, "interaction", crossed, Pointer("interaction"))
    for test in repeated:
        if statistic_text.is_significant(view, test):
            yield _of_slopes(view, equation, test)
        if not in_abstract:
            yield Pointer("interaction", "{label} shows the interaction")


def _is_the_step(view: ModelView, test: TermTest) -> bool:
    """Whether the last step added this interaction alone, so that its test has been told."""
    return bool(test.predictors) and any(
        step.df == test.df and math.isclose(step.p_value or 0, test.p_value or -1, rel_tol=1e-6)
        for step in view.model.increments
    )


def _average_slope(view: ModelView, equation: str, term: str) -> float | None:
    slopes = (row.estimate for row in view.model.average_slopes if (row.outcome, row.term) == (equation, term))
    return next(slopes, None)


def _direction(view: ModelView, equation: str, term: str, *, brief: bool) -> Text:
    """Of a category's effect, by its marginal means. With no other predictor, those are the means already told."""
    names, outcome = view.names, view.wording.modelled(equation)
    means = [row for row in view.model.marginal_means if (row.outcome, row.term) == (equation, term)]
    if not means or view.wording.summary(equation).logarithm:
        return ""
    means.sort(key=lambda row: -row.estimate)
    is_bare = brief or len(view.predictors) == 1 and not view.several
    are_two = len(means) == 2
    means = [means[0], means[-1]] if is_bare or len(means) > MOST_COMPARISONS else means
    places: list[Text] = list(names.places(term, [row.level for row in means]))
    spread = max(row.std_error for row in means)
    for index, row in enumerate(() if is_bare else means):
        values = view.numbers.alike([row.estimate, row.std_error], spread)
        kind = "estimated marginal " * (not index and len(view.predictors) > 1)
        places[index] = (places[index], f" ({kind}", joined(map(view.numbers.equation, ("M", "SE"), values), ", "), ")")
    first, *middle, last = places
    if are_two:
        return (f"The {outcome} was higher ", first, " than ", last, ".")
    between = (", intermediate ", in_series(middle), ",") if middle else ""
    return (f"The {outcome} was highest ", first, between, " and lowest ", last, ".")


def _of_slopes(view: ModelView, equation: str, test: TermTest) -> str:
    """Which way an interaction of two numbers goes."""
    if len(test.predictors) != 2 or any(name not in view.predictors for name in test.predictors):
        return ""
    term, other = sorted(test.predictors, key=list(view.predictors).index)
    rows = [row for row in view.predictors.comparisons(term) if row.outcome == equation and row.estimate is not None]
    straight = all(view.predictors[name].kind == "step" for name in test.predictors)
    if not straight or len(rows) < 2 or any(list(row.stratum) != [other] for row in rows):
        return ""
    low, *_, high = sorted(rows, key=lambda row: float(row.stratum[other] or 0))
    if (low.estimate or 0) * (high.estimate or 0) > 0:
        between = f"between {view.names.words(term)} and {_outcome(view, equation)}"
        size = "stronger" if abs(high.estimate or 0) > abs(low.estimate or 0) else "weaker"
        return f"The association {between} was {size} at higher values of {view.names.words(other)}."
    moved = "rose" if (high.estimate or 0) > (low.estimate or 0) else "fell"
    return f"The slope of {view.names.words(term)} {moved} as {view.names.words(other)} increased."


def _outcome(view: ModelView, equation: str) -> str:
    return view.wording.topic if view.by_class else view.wording.words(equation)


def _estimates(view: ModelView, equation: str, terms: list[str], *, opens: bool) -> Iterator[Text]:
    """The first sentence names the outcome. Later slopes are told briefly, and more so after one of the same kind."""
    begun, last, run = False, "", 0
    for term in terms:
        slope = _lone_slope(view, equation, term) if begun else None
        if slope is None:
            told = list(_told(view, equation, term, opens=opens and not begun))
            begun, last = begun or bool(told), ""
            yield from told
            continue
        clear, words = statistic_text.is_significant(view, slope), view.names.words(term)
        kind = (
            f"a significant {'positive' if (slope.estimate or 0) > 0 else 'negative'}" if clear else "not a significant"
        )
        run, last = run + 1 if kind == last else 0, kind
        verb = "were" if is_plural(words) else "was"
        frames = [f"{words} {verb} {kind} predictor", f"{'so' if clear else 'nor'} {verb} {words}"]
        claim = frames[run] if run < len(frames) else f"the same was true of {words}"
        yield sentence("", (claim, ", ", joined(_statistics(view, slope), ", ")))


def _lone_slope(view: ModelView, equation: str, term: str) -> Effect | None:
    """A number's only effect, if it was estimated and tested."""
    effects = [row for row in view.predictors.comparisons(term) if row.outcome == equation]
    if len(effects) != 1 or _has_test_sentence(view, equation, term) or view.predictors.test(equation, term).held:
        return None
    [row] = effects
    quotable = row.estimate is not None and row.p_value is not None and not view.quoting.too_extreme(row.estimate)
    return row if quotable and row.kind == "step" else None


def _told(view: ModelView, equation: str, term: str, *, opens: bool, brief: bool = False) -> Iterator[Text]:
    """Only a significant test is followed up, and a category's comparisons are left to any pairs."""
    effects = [row for row in view.predictors.comparisons(term) if row.outcome == equation]
    test = view.predictors.test(equation, term)
    if test.modifiers and not _is_moderated(view, equation, term):
        return
    paired = len(effects) > 1 and not test.modifiers and any(pair.term == term for pair in view.model.pairs)
    unclear = len(effects) > 1 and not test.modifiers and not statistic_text.is_significant(view, test)
    if paired or unclear or len(effects) > MOST_COMPARISONS:
        if test.modifiers and not brief:
            yield (f"The supplement gives the simple effects of {view.names.words(term)}", Pointer("effects"), ".")
        return
    if len(effects) == 1 and not test.modifiers and _has_test_sentence(view, equation, term):
        if view.model.exposure or len(view.predictors) == 1 or statistic_text.is_significant(view, test):
            yield _of_a_tested_difference(view, effects[0])
        return
    values = [row.value for row in effects]
    effects.sort(key=lambda row: values.index(row.value))
    before: Effect | None = None
    for index, effect in enumerate(effects):
        where = moderator_words.place(view, effect.stratum | test.held, again=before is not None)
        if before and where and (before.value, before.against) == (effect.value, effect.against):
            alike = [row for row in effects[: index + 1] if row.value == effect.value]
            yield _in_turn(view, alike, where, brief=brief)
        elif before and not where and (follows := _after_another(view, before, effect)):
            yield sentence("", (follows, ", ", joined(_statistics(view, effect, brief=brief), ", ")))
        else:
            lead_in = ", ".join(filter(None, [_lead_in(view, term) if opens and not index else "", where]))
            yield sentence(lead_in, _of_effect(view, effect, brief=brief))
        before = effect


def _of_a_tested_difference(view: ModelView, effect: Effect) -> Text:
    if effect.estimate is None or view.quoting.too_extreme(effect.estimate):
        return ""
    size, *rest = _statistics(view, effect, tested=False)
    adjusted = "adjusted " * (len(view.predictors) > 1 or bool(view.score))
    sides = comparison_words.minus(view.names, effect).removeprefix("the ").replace(" minus the ", " minus ")
    subject = f"The {adjusted}difference {f'({sides})' if sides else comparison_words.versus(view.names, effect)}"
    if view.several:
        subject = f"For {view.wording.words(effect.outcome)}, the{subject.removeprefix('The')}"
    if view.of_means and not view.wording.summary(effect.outcome).logarithm:
        size = measured(Quantity.of(view, effect).texts(view)[0], view.names.difference_unit(effect.outcome))
    return (f"{subject} was ", joined([size, *rest], ", "), ".")


def _sign(view: ModelView, effect: Effect) -> int | None:
    """Zero if it is not significant, and None if it has no test."""
    if effect.estimate is None or effect.p_value is None or view.quoting.too_extreme(effect.estimate):
        return None
    return (1 if effect.estimate > 0 else -1) * statistic_text.is_significant(view, effect)


def _after_another(view: ModelView, before: Effect, effect: Effect) -> str:
    """A further level's comparison with the reference, without naming the outcome again; or nothing."""
    it, was = ("they", "were") if is_plural(view.wording.modelled(effect.outcome)) else ("it", "was")
    last, now, between = _sign(view, before), _sign(view, effect), _between(view, effect)
    if now:
        than = comparison_words.than(view.names, effect)
        return f"{it} {was} {'also ' * (now == last)}significantly {'higher' if now > 0 else 'lower'} {than}"
    if now is None or last is None or not between:
        return ""
    return f"{it} did not differ significantly {between}" if last else f"nor did {it} differ significantly {between}"


def _between(view: ModelView, effect: Effect) -> str:
    sides = comparison_words.minus(view.names, effect)
    return sides and f"between {sides.replace(' minus ', ' and ')}"


def _in_turn(view: ModelView, effects: Sequence[Effect], where: str, *, brief: bool) -> Text:
    """The last of these simple effects, told by how it stands to the one before."""
    *earlier, before, now = (_sign(view, effect) for effect in effects)
    effect = effects[-1]
    if now is None or before is None or now and not before and effect.kind != "step":
        return sentence(where, _of_effect(view, effect, brief=brief))
    noun = (
        "slope" if effect.kind == "step" and view.of_means else "association" if effect.kind == "step" else "difference"
    )
    if now == before and earlier[-1:] == [now]:
        claim = f"the same was true {where}"
    elif not now:
        claim = f"the {noun} was {'also ' * (not before)}not significant {where}"
    elif effect.kind == "step":
        claim = (
            f"the {noun} was {'also ' * (now == before)}{'positive' if now > 0 else 'negative'} and significant {where}"
        )
    else:
        claim = f"there was a significant difference in the {'same' if now == before else 'opposite'} direction {where}"
    return sentence("", (claim, ", ", joined(_statistics(view, effect, brief=brief), ", ")))


def _of_effect(view: ModelView, effect: Effect, *, brief: bool = False) -> Text:
    names, outcome = view.names, view.wording.modelled(effect.outcome)
    verb = "were" if is_plural(outcome) else "was"
    versus = "" if effect.kind == "step" else comparison_words.versus(names, effect)
    if versus:
        subject = f"difference in the {outcome} {versus}"
    else:
        subject = f"association between {names.words(effect.term)} and {_response(view, effect.outcome)}"
    if effect.estimate is None or view.quoting.too_extreme(effect.estimate):
        return f"the {subject} could not be estimated"
    if effect.p_value is None:
        claim = f"the {subject} could not be tested"
    elif not statistic_text.is_significant(view, effect):
        claim = f"the {subject} was not significant"
        if between := _between(view, effect):
            claim = f"the {outcome} did not differ significantly {between}"
    elif effect.kind == "step":
        claim = f"there was a significant {'positive' if effect.estimate > 0 else 'negative'} {subject}"
    else:
        direction = "higher" if effect.estimate > 0 else "lower"
        claim = f"the {outcome} {verb} significantly {direction} {comparison_words.than(names, effect)}"
    return (claim, ", ", joined(_statistics(view, effect, brief=brief), ", "))


def _size(view: ModelView, effect: Effect) -> Text:
    quantity = Quantity.of(view, effect)
    per = f" {view.names.increment(effect.term, effect.value)}" if effect.kind == "step" else ""
    if view.measure.ratio:
        estimate, short = view.quoting.texts(*quantity.values(view))[0], view.measure.short
        return (view.numbers.equation(short, estimate) if short.isupper() else f"{view.measure.name} = {estimate}", per)
    if model_fit.two_groups(view):
        return f"difference = {measured(quantity.texts(view)[0], view.names.difference_unit(effect.outcome))}"
    scale = " on the log scale" * bool(view.wording.summary(effect.outcome).logarithm)
    return (view.numbers.equation("b", quantity.texts(view)[0]), scale, per * (effect.value != 1))


def _statistics(view: ModelView, effect: Effect, *, tested: bool = True, brief: bool = False) -> Iterator[Text]:
    """`brief` keeps the estimate and its p-value."""
    numbers, quantity = view.numbers, Quantity.of(view, effect)
    yield _size(view, effect)
    _, error, limits = quantity.texts(view)
    if view.measure.ratio:
        _, *limits = view.quoting.texts(*quantity.values(view))
    elif error and not brief:
        yield (statistic_text.robustness(view), numbers.equation("SE", error))
    if limits and not brief:
        yield (f"{view.quoting.ci} ", numbers.between(spoken(limits)))
    if not tested:
        return
    if not brief and (statistic := statistic_text.of_one(quantity.test, effect.estimate or 0)):
        yield statistic.written(view)
    yield statistic_text.p_clause(view, effect)
    if groups := model_fit.two_groups(view):
        yield numbers.equation("d", numbers.index(model_fit.cohens_d(groups, effect.estimate or 0), 2))
