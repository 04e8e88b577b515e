"""The sentences of the results: each claim, and after it the statistics that support it."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from statreport.report import two_parts, visit_view
from statreport.report.model_view import ModelView
from statreport.report.prose import in_series, pointing, sentence
from statreport.report.sentences import margin_text, model_sentences, part_sentences, statistic_text
from statreport.report.sentences.effect_sentences import predictor_sentences
from statreport.report.styles.psychology import (
    design_words,
    model_fit,
    moderator_words,
    stated_effects,
    told_terms,
    variance_table,
)
from statreport.report.styles.psychology.told_terms import Tested
from statreport.report.words import comparison_words
from statreport.results.estimate_records import Effect, TermTest
from statreport.results.record import Settings
from statreport.text.document import Block, Paragraph, Pointer, Text, joined
from statreport.text.english import in_words, is_plural

MOST_OUTCOMES = 4
MOST_ENTERED = 3
COLLINEAR = 5
"""The variance inflation factor from which a slope that is not significant is not left unexplained."""


def blocks(view: ModelView) -> Iterator[Block]:
    if visit_view.leads(view):
        yield from _beside_visits(view)
        return
    terms = [view.model.exposure] if view.model.exposure else list(view.predictors)
    if len(terms) > told_terms.MOST_PREDICTORS:
        terms = []
    entered = model_fit.last_entered(view)
    if view.model.exposure and view.of_means and view.model.exposure not in entered and len(entered) <= MOST_ENTERED:
        terms += [term for term in entered if told_terms.is_quotable(view, term)]  # what the step was taken for
    contrasts = list(margin_text.differences_in_differences(view)) if margin_text.is_wanted(view, "margins") else []
    for equation in view.equations[: 1 if view.by_class else MOST_OUTCOMES]:
        fit = joined(model_fit.sentences(view, equation))
        # The model's test would be the predictor's.
        repeats = len(view.predictors) == 1
        if (model_fit.is_of_variance(view) or repeats) and not model_fit.has_rivals(view):
            fit = model_fit.explained(view, equation)
        if repeats and model_fit.is_of_variance(view) and not (model_fit.has_rivals(view) or view.model.clusters):
            fit = ""  # R² would be its η²
        if view.model.mixed and design_words.is_an_anova(view):
            fit = ""  # the terms have their own tests
        if view.score:  # the fit of a weighted model of the exposure alone tells nothing
            fit = ""
        tests = joined(term_sentences(view, equation, terms))
        simple = sorted(
            told_terms.simple_effects(view, terms),
            key=lambda term: not told_terms.has_test_sentence(view, equation, term),
        )
        moderated = [term for term in simple if told_terms.is_moderated(view, equation, term)]
        probed = joined(_estimates(view, equation, moderated, opens=not tests))
        if probed:
            probed = joined([probed, *_simple_slopes(view, equation, moderated, simple)])
        if probed and not view.several:  # beside the simple effects that they compare
            probed, contrasts = joined([probed, *contrasts]), []
        rest = [term for term in simple if term not in moderated]
        estimates = joined(_estimates(view, equation, rest, opens=not tests and not probed))
        if model_fit.is_hierarchical(view):  # one paragraph for the step that is told, which is named once
            tests, probed, estimates = "", "", joined([tests, probed, estimates])
        paragraphs = [
            (fit, "" if design_words.is_an_anova(view) else "estimates"),
            (tests, variance_table.KEY),
            (probed, ""),
            (estimates, "" if fit else "estimates"),
        ]
        if model_fit.is_of_variance(view) or model_fit.two_groups(view):  # whose finding stands first
            paragraphs.append(paragraphs.pop(0))
        yield from (pointing(text, key) for text, key in paragraphs if text)
    others = [
        predictor_sentences(view, term)
        for term in terms
        if not told_terms.is_quotable(view, term) and view.model.exposure
    ]
    if two_parts.has_parts(view):
        others = [predictor_sentences(view, term, adjusted=len(terms) == 1) for term in terms]
        others += [part_sentences.of_exposure(view, terms[0])] if len(terms) == 1 else []
    others += contrasts
    others.append(model_sentences.proportionality(view))
    if told := joined(others):
        yield Paragraph(told)
    if model_fit.is_of_variance(view) or design_words.is_an_anova(view):
        yield variance_table.table(view)


def _beside_visits(view: ModelView) -> Iterator[Block]:
    """The main effects, which the account of the visits lacks. That of the groups would count a baseline."""
    model = view.model
    if not (model.exposure and model.schedule and model.main_effects) or model.schedule.baseline:
        return
    if told := joined(term_sentences(view, view.equations[0], [model.exposure], interactions=False)):
        yield Paragraph(told)


def term_sentences(view: ModelView, equation: str, terms: list[str], *, interactions: bool = True) -> Iterator[Text]:
    """The main effects of these predictors and of their moderators, the largest first, and then their interactions."""
    stepped = model_fit.is_hierarchical(view)
    names = [
        name for name in told_terms.with_moderators(view, terms) if told_terms.has_test_sentence(view, equation, name)
    ]
    names = [name for name in names if not (stepped and told_terms.is_moderated(view, equation, name))]
    names = [name for name in names if not told_terms.is_nested(view, name)]
    tests = [test for name in names if (test := told_terms.main_test(view, equation, name)).p_value is not None]
    tests.sort(
        key=lambda test: (
            test.term != view.model.exposure,
            not statistic_text.is_significant(view, test),
            told_terms.weakness(view, equation, test),
        )
    )
    nulls = [
        test
        for test in tests[1:]
        if not statistic_text.is_significant(view, test)
        and isinstance(test, TermTest)
        and view.predictors[test.term].kind == "level"
    ]
    nulls = nulls if len(nulls) > 1 else []
    after_null = False
    for test in (test for test in tests if test not in nulls):
        is_first = test is tests[0]
        lead_in = told_terms.lead_in(view, test.term) if is_first else ""
        is_null = isinstance(test, TermTest) and view.predictors[test.term].kind == "level"
        is_null = is_null and not statistic_text.is_significant(view, test)
        if isinstance(test, TermTest):
            lead_in = stated_effects.with_averaging(view, equation, test.term, lead_in)
        yield sentence(lead_in, _of_main_effect(view, equation, test, naming=is_first, nor=after_null and is_null))
        yield (size := _size_of_tested(view, equation, test))
        after_null = is_null and not size and not after_null
    if nulls:
        each = [(f"{view.names.words(test.term)}, ", statistic_text.clause(view, test)) for test in nulls]
        yield sentence("", ("there was no significant main effect of ", _either(each)))
    if interactions:
        yield from _interaction_sentences(view, equation, terms, opens=not tests, after_null=after_null and not nulls)


def _simple_slopes(view: ModelView, equation: str, moderated: list[str], told: list[str]) -> Iterator[Text]:
    """After groups are compared along a number, that number's slope in each group."""
    for term in (term for term in moderated if view.predictors[term].kind == "level"):
        for other in (name for name in view.predictors[term].modifiers if name in view.predictors and name not in told):
            test = view.predictors[other]
            if test.kind == "step" and test.modifiers == [term] and told_terms.is_quotable(view, other):
                yield from _told(view, equation, other, opens=False)


def _either(claims: Sequence[Text], word: str = "or") -> Text:
    """Of claims that have commas of their own."""
    if len(claims) == 1:
        return claims[0]
    return (joined(claims[:-1], "; "), f"{';' if len(claims) > 2 else ','} {word} ", claims[-1])


def _of_main_effect(view: ModelView, equation: str, test: Tested, *, naming: bool, nor: bool) -> Text:
    words, outcome = view.names.words(test.term), stated_effects.outcome(view, equation)
    whole, evidence = view.predictors.test(equation, test.term), statistic_text.clause(view, test)
    if not isinstance(test, TermTest):
        jointly = ", tested together with its interactions," * bool(whole.modifiers)
        claim = f"the association of {words} with {outcome}{jointly}"
    elif (mean := stated_effects.average(view, equation, test.term)) and mean.kind == "step":
        return (stated_effects.of_average_slope(view, mean), ", ", evidence)
    else:
        factors = sum(other.kind == "level" for other in view.predictors.values())
        is_main = bool(whole.modifiers) or whole.kind == "level" and factors > 1
        claim = f"the {'main ' * is_main}effect of {words}{f' on {outcome}' * naming}"
    return (_verdict(view, claim, test, nor=nor), evidence)


def _verdict(view: ModelView, subject: str, test: Tested, *, nor: bool) -> str:
    """`nor` says that the last sentence was of a test that was not significant."""
    if nor and not statistic_text.is_significant(view, test):
        return f"nor was {subject} significant, "
    return f"{subject} was {statistic_text.verdict(view, test)}, "


def _size_of_tested(view: ModelView, equation: str, test: Tested) -> Text:
    """What follows a category's test: where the outcome was higher, and of two levels, by how much."""
    term, modelled = test.term, view.wording.modelled(equation)
    effects = told_terms.comparisons(view, equation, term) if told_terms.is_quotable(view, term) else []
    lone = effects[0] if len(effects) == 1 and stated_effects.is_estimated(view, effects[0]) else None
    if not statistic_text.is_significant(view, test):
        if not lone or view.model.exposure != term and len(view.predictors) > 1:
            return ""
        adjusted = "adjusted " * (len(view.predictors) > 1 or bool(view.score))
        told = f"the {adjusted}{stated_effects.difference(view, lone)} was {stated_effects.amount(view, lone)}"
        lead_in = f"for {stated_effects.outcome(view, equation)}" * view.several
        return sentence(lead_in, joined([told, stated_effects.interval(view, lone)], ", "))
    if told_terms.are_means_told(view):
        return ""
    if not effects or not isinstance(test, TermTest) or not (ends := stated_effects.direction(view, equation, term)):
        return ""
    size: list[Text] = [stated_effects.size(view, lone), stated_effects.interval(view, lone)] if lone else []
    where = ""
    if mean := stated_effects.average(view, equation, term):
        where, size = stated_effects.where_averaged(view, mean), stated_effects.size_of_average(view, mean)
    return sentence(where, joined([(f"the {modelled} {stated_effects.was(modelled)} ", ends), *size], ", "))


def _interaction_sentences(
    view: ModelView, equation: str, terms: list[str], *, opens: bool, after_null: bool
) -> Iterator[Text]:
    tests = told_terms.interactions(view, equation, terms)
    repeated = [test for test in tests if model_fit.is_hierarchical(view) and told_terms.is_the_step(view, test)]
    made = [test for test in tests if test not in repeated and test.p_value is not None]
    are_unclear = len(made) == len(tests) and not any(statistic_text.is_significant(view, test) for test in made)
    is_nested = moderator_words.any_nested(view)
    are_unclear = are_unclear and not is_nested
    if len(made) > 2 and are_unclear and model_fit.is_of_variance(view) and not view.model.exposure:
        least = statistic_text.p_clause(view, min(made, key=lambda test: test.p_value or 0))
        yield sentence("", ("no interaction was significant, smallest ", least, Pointer("interaction")))
        return  # the table has each
    nulls = [test for test in made if len(test.predictors) == 2 and not statistic_text.is_significant(view, test)]
    if len(nulls) > 1 and not is_nested:
        each = [(f"{view.names.product(test.predictors)}, ", statistic_text.clause(view, test)) for test in nulls]
        made = [test for test in made if test not in nulls]
        lead_in, opens = told_terms.lead_in(view, terms[0]) * opens, False
        figure = "" if made else Pointer("interaction")
        yield sentence(lead_in, ("there was no significant interaction for ", _either(each), figure))
    for test in made:
        nor = after_null and test is made[0] and len(nulls) < 2
        claim = _verdict(view, moderator_words.interaction(view, test.predictors), test, nor=nor)
        lead_in = told_terms.lead_in(view, terms[0]) if opens and test is made[0] else ""
        shown = Pointer("interaction") if test is made[-1] else ""
        yield sentence(lead_in, (claim, statistic_text.clause(view, test), shown))
        if statistic_text.is_significant(view, test):
            yield _of_slopes(view, equation, test)
    for test in repeated:
        if statistic_text.is_significant(view, test):
            yield _of_slopes(view, equation, test)
        yield Pointer("interaction", "{label} shows the interaction")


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
    between = f"between {view.names.words(term)} and {stated_effects.outcome(view, equation)}"
    rises = (high.estimate or 0) > (low.estimate or 0)
    if (low.estimate or 0) * (high.estimate or 0) > 0:
        size = "stronger" if abs(high.estimate or 0) > abs(low.estimate or 0) else "weaker"
    elif stated_effects.sign(view, high):
        size = "more positive" if rises else "more negative"
    else:
        size = "less negative" if rises else "less positive"
    return f"The association {between} was {size} at higher values of {view.names.words(other)}."


def _estimates(view: ModelView, equation: str, terms: list[str], *, opens: bool) -> Iterator[Text]:
    """Several plain slopes come last, and together."""
    slopes = [slope for term in terms if (slope := told_terms.lone_slope(view, equation, term))]
    slopes = slopes if len(slopes) > 1 else []
    before: Effect | None = None
    for term in (term for term in terms if all(slope.term != term for slope in slopes)):
        told = list(_told(view, equation, term, opens=opens))
        lone = told_terms.lone_effect(view, equation, term)
        lone = lone if lone and lone.kind == "level" else None
        if before and lone and (follows := _after_another(view, before, lone)):
            told = [sentence("", (follows, ", ", stated_effects.statistics(view, lone)))]
        opens, before = opens and not told, lone if told else before
        yield from told
    if slopes:
        yield from _of_slopes_by_sign(view, slopes, told_terms.lead_in(view, slopes[0].term) * opens)


def _of_slopes_by_sign(view: ModelView, slopes: list[Effect], lead_in: str) -> Iterator[Text]:
    """Two to a sentence, and the sign of the strongest first."""
    equation = slopes[0].outcome
    tests = {row.term: view.predictors.test(equation, row.term) for row in slopes}
    slopes = sorted(slopes, key=lambda row: told_terms.weakness(view, equation, tests[row.term]))
    sides = [stated_effects.sign(view, row) for row in slopes]
    slopes.sort(key=lambda row: (not (side := stated_effects.sign(view, row)), sides.index(side)))
    subject = stated_effects.response(view, equation)
    was = stated_effects.was(subject)
    for side, run in groupby(slopes, key=lambda row: stated_effects.sign(view, row)):
        each = [(f"with {view.names.words(row.term)}, ", _with_beta(view, row)) for row in run]
        for start in range(0, len(each), 2):
            claim = f"{subject} {was} {'also ' * bool(start)}{stated_effects.associated(side)} "
            if start and not side:
                claim = f"nor {was} {subject} significantly associated "
            yield sentence(lead_in, (claim, joined(each[start : start + 2], ", and " if side else ", or ")))
            subject, lead_in = "they" if was == "were" else "it", ""
    yield _collinearity(view, [row.term for row in slopes if not stated_effects.sign(view, row)])


def _with_beta(view: ModelView, slope: Effect) -> Text:
    beta = model_fit.betas(view, slope.outcome).get(slope.term)
    size = "" if beta is None else view.numbers.equation("β", view.numbers.bounded(beta, 2))
    return joined([stated_effects.statistics(view, slope), size], ", ")


def _collinearity(view: ModelView, terms: Sequence[str]) -> Text:
    factors = {row.term: row.gvif for row in view.model.terms if row.term in terms and row.gvif and row.df == 1}
    each = [
        f"{view.names.words(term)} (VIF = {view.numbers.index(factor, 2)})"
        for term, factor in factors.items()
        if factor >= COLLINEAR
    ]
    if not each or view.several:
        return ""
    return (f"Collinearity reduced the precision of the estimate{'s' * (len(each) > 1)} for ", in_series(each), ".")


def _told(view: ModelView, equation: str, term: str, *, opens: bool) -> Iterator[Text]:
    """Only a significant test is followed up, and a category's comparisons are left to any pairs."""
    effects = told_terms.comparisons(view, equation, term)
    test = view.predictors.test(equation, term)
    if test.modifiers and not told_terms.is_moderated(view, equation, term):
        return
    paired = len(effects) > 1 and not test.modifiers and any(pair.term == term for pair in view.model.pairs)
    unclear = len(effects) > 1 and not test.modifiers and not statistic_text.is_significant(view, test)
    if paired or unclear or len(effects) > told_terms.MOST_COMPARISONS:
        if pattern := test.modifiers and stated_effects.pattern(view, equation, term):
            yield sentence("", (pattern, Pointer("effects")))
        elif test.modifiers:
            yield (f"The supplement gives the simple effects of {view.names.words(term)}", Pointer("effects"), ".")
        return
    if len(effects) == 1 and not test.modifiers and told_terms.has_test_sentence(view, equation, term):
        return  # its test was followed by its size
    effects = [row for row in effects if not _is_the_average(view, row)]
    nulls = [row for row in effects if row.kind == "level" and stated_effects.sign(view, row) == 0]
    nulls = nulls if len(nulls) > 1 and not test.modifiers else []
    effects = [row for row in effects if row not in nulls]
    values = [row.value for row in effects]
    by = {name for row in effects for name in row.stratum}
    if all(name in view.predictors and view.predictors[name].kind == "level" for name in by) and len(set(values)) == 1:
        effects.sort(key=lambda row: not stated_effects.sign(view, row))
    effects.sort(key=lambda row: values.index(row.value))
    before: Effect | None = None
    for _, alike in groupby(effects, key=lambda row: (row.value, row.against)):
        first, *rest = alike
        where = moderator_words.place(view, first.stratum | test.held, again=before is not None)
        if before and not where and (follows := _after_another(view, before, first)):
            yield sentence("", (follows, ", ", stated_effects.statistics(view, first)))
        else:
            lead_in = ", ".join(filter(None, [told_terms.lead_in(view, term) if opens and not before else "", where]))
            yield sentence(lead_in, stated_effects.of_effect(view, first))
        yield from _in_turn(view, first, rest, test.held)
        before = first
    if nulls:
        which = f"the {'other ' * bool(effects)}{in_words(len(nulls))} comparisons"
        claim = (
            f"{'neither' if len(nulls) == 2 else 'none'} of {which} with {view.names.members(term, nulls[0].against)}"
        )
        yield sentence("", (f"{claim} was significant", Pointer("estimates")))


def _is_the_average(view: ModelView, effect: Effect) -> bool:
    """Whether it is the slope at its moderator's mean, which has been told as the main effect."""
    means = [{probe.term: probe.values[1]} for probe in view.model.probes if probe.at == "one sd"]
    if effect.kind != "step" or effect.stratum not in means or model_fit.is_hierarchical(view):
        return False
    return stated_effects.average(view, effect.outcome, effect.term) is not None


def _after_another(view: ModelView, before: Effect, effect: Effect) -> str:
    """A further level's comparison with the reference, without naming the outcome again; or nothing."""
    it, was = ("they", "were") if is_plural(view.wording.modelled(effect.outcome)) else ("it", "was")
    last, now, between = (
        stated_effects.sign(view, before),
        stated_effects.sign(view, effect),
        stated_effects.between(view, effect),
    )
    if now:
        than = comparison_words.than(view.names, effect)
        return f"{it} {was} {'also ' * (now == last)}significantly {'higher' if now > 0 else 'lower'} {than}"
    if now is None or last is None or not between:
        return ""
    return f"{it} did not differ significantly {between}" if last else f"nor did {it} differ significantly {between}"


def _in_turn(view: ModelView, first: Effect, rest: Sequence[Effect], held: Settings) -> Iterator[Text]:
    """The further simple effects of one comparison. Those that agree share a sentence."""
    noun = "difference" if first.kind != "step" else "slope" if view.of_means else "association"
    before = stated_effects.sign(view, first)
    for now, run in groupby(rest, key=lambda row: stated_effects.sign(view, row)):
        each = [(moderator_words.place(view, row.stratum | held, again=True), row) for row in run]
        if now is None or now and not before and first.kind != "step":  # its direction has yet to be told
            yield sentence(each[0][0], stated_effects.of_effect(view, each[0][1]))
            yield from _in_turn(view, each[0][1], [row for _, row in each[1:]], held)
        else:
            if not now:
                claim = f"nor was the {noun} significant" if before == 0 else f"the {noun} was not significant"
            elif first.kind == "step":
                claim = f"the {noun} was {'also ' * (now == before)}{'positive' if now > 0 else 'negative'}"
            else:
                claim = "the difference was " + ("also significant" if now == before else "reversed")
            told = [(f"{where}, ", stated_effects.statistics(view, row)) for where, row in each]
            yield sentence("", (f"{claim} ", _either(told, "and" if now else "or")))
        before = now
