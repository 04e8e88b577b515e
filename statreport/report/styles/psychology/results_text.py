"""The sentences of the results: each claim, and after it the statistics that support it."""

from collections.abc import Iterator
from itertools import takewhile

from statreport.report.model_view import ModelView
from statreport.report.number_format import spoken
from statreport.report.prose import in_series, pointing, sentence
from statreport.report.sentences import margin_text, model_sentences, statistic_text
from statreport.report.sentences.effect_sentences import predictor_sentences
from statreport.report.styles.psychology import model_fit, variance_table
from statreport.report.styles.psychology.coefficient_table import Quantity
from statreport.report.words import comparison_words
from statreport.results.estimate_records import Effect, PredictorTest, TermTest
from statreport.text.document import Block, Paragraph, Pointer, Text, joined
from statreport.text.english import is_plural

MOST_PREDICTORS = 8
MOST_COMPARISONS = 4
MOST_OUTCOMES = 4
MOST_STRONGEST = 3
MOST_IN_ABSTRACT = 2
"""Predictors whose terms' tests it has room for."""


def blocks(view: ModelView) -> Iterator[Block]:
    terms = [view.model.exposure] if view.model.exposure else list(view.predictors)
    if len(terms) > MOST_PREDICTORS:
        terms = []
    for equation in view.equations[: 1 if view.by_class else MOST_OUTCOMES]:
        fit = joined(model_fit.sentences(view, equation))
        if variance_table.applies(view) and len(view.results.models) == 1:
            fit = model_fit.explained(view, equation)
        tests = joined(_term_sentences(view, equation, terms))
        simple = _simple_effects(view, terms)
        estimates = joined(_estimates(view, equation, simple, opens=not tests))
        if model_fit.is_hierarchical(view):  # one paragraph for the step that is told, which is named once
            tests, estimates = "", joined([tests, estimates])
        paragraphs = [(fit, "estimates"), (tests, variance_table.KEY), (estimates, "" if fit else "estimates")]
        if variance_table.applies(view):  # whose table stands first
            paragraphs.append(paragraphs.pop(0))
        yield from (pointing(text, key) for text, key in paragraphs if text)
    others = [predictor_sentences(view, term) for term in terms if not _is_quoted(view, term) and view.model.exposure]
    others += [*margin_text.differences_in_differences(view), model_sentences.proportionality(view)]
    if told := joined(others):
        yield Paragraph(told)
    if variance_table.applies(view):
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
        return []
    untested = [term for term in terms if term not in tested]
    if model_fit.is_hierarchical(view) and not view.model.exposure:
        tested = [term for term in tested if statistic_text.is_significant(view, view.predictors.test(equation, term))]
    told = [joined(_term_sentences(view, equation, tested, in_abstract=True))]
    for term in untested:
        for effect in view.predictors.comparisons(term):
            if len(terms) == 1 or statistic_text.is_significant(view, effect):
                told.append(sentence("" if any(told) else _lead_in(view, term), _of_effect(view, effect)))
    if view.model.increments and not model_fit.is_hierarchical(view):
        told += model_fit.sentences(view, equation, [view])
    return list(filter(None, told))


def _is_quoted(view: ModelView, term: str) -> bool:
    """Whether its comparisons can be told one by one. Those of a curve or of classes need words of their own."""
    test = view.predictors[term]
    return not view.by_class and test.kind != "contrast" and not test.relative_to


def _simple_effects(view: ModelView, terms: list[str]) -> list[str]:
    """An interaction is told from one side: as the slopes of a number if it has one, or else by its first predictor."""
    told: list[str] = []
    quoted = [term for term in _with_moderators(view, terms) if _is_quoted(view, term)]
    for term in sorted(quoted, key=lambda term: view.predictors[term].kind != "step"):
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
    return ", ".join(filter(None, [which, adjusted]))


def _has_test_sentence(view: ModelView, equation: str, term: str) -> bool:
    """Otherwise the sentence about its one coefficient has its test."""
    test = view.predictors.test(equation, term)
    in_table = variance_table.applies(view) and test.kind == "level"
    return in_table or test.df > 1 or bool(test.modifiers) or not _is_quoted(view, term)


def _term_sentences(view: ModelView, equation: str, terms: list[str], *, in_abstract: bool = False) -> Iterator[Text]:
    """The main effects of these predictors and of their moderators, and then their interactions."""
    tests = {test.term: test for test in variance_table.term_tests(view, equation)}
    claims: list[tuple[str, TermTest | PredictorTest]] = []
    for name in (name for name in _with_moderators(view, terms) if _has_test_sentence(view, equation, name)):
        if model_fit.is_hierarchical(view) and _is_moderated(view, equation, name):
            continue  # its interaction is the finding
        whole, words = view.predictors.test(equation, name), view.names.words(name)
        test = tests.get(name) if whole.kind != "contrast" and not model_fit.is_hierarchical(view) else None
        if test and test.p_value is not None and (whole.modifiers or variance_table.applies(view)):
            on = f" on {_outcome(view, equation)}" * (not claims)
            claims.append(
                (f"the {'main ' * (whole.kind == 'level' or bool(whole.modifiers))}effect of {words}{on}", test)
            )
        else:
            jointly = ", tested together with its interactions," * bool(whole.modifiers)
            claims.append((f"the association of {words} with {_outcome(view, equation)}{jointly}", whole))
    for test in tests.values():
        if set(test.predictors) & set(terms):
            claims.append((f"the {view.names.product(test.predictors)} interaction", test))
    made = [(claim, test) for claim, test in claims if test.p_value is not None]
    for place, (claim, tested) in enumerate(made):
        told = (f"{claim} was {statistic_text.verdict(view, tested)}, ", statistic_text.clause(view, tested))
        name = getattr(tested, "term", "")
        is_interaction = isinstance(tested, TermTest) and bool(tested.predictors)
        shown = Pointer("interaction") if is_interaction and place == len(made) - 1 and not in_abstract else ""
        yield sentence("" if place else _lead_in(view, terms[0]), (told, shown))
        if statistic_text.is_significant(view, tested) and isinstance(tested, TermTest):
            yield _of_slopes(view, equation, tested) if is_interaction else _direction(view, equation, name)


def _direction(view: ModelView, equation: str, term: str) -> Text:
    """Of a main effect: a category's marginal means, or the sign of a number's average slope."""
    names, outcome = view.names, view.wording.modelled(equation)
    for slope in view.model.average_slopes:
        if (slope.outcome, slope.term) == (equation, term):
            moved = "rose" if slope.estimate > 0 else "fell"
            return f"On average, the {outcome} {moved} as {names.words(term)} increased."
    means = [row for row in view.model.marginal_means if (row.outcome, row.term) == (equation, term)]
    if not means or view.wording.summary(equation).logarithm:
        return ""
    means.sort(key=lambda row: -row.estimate)
    places = names.places(term, [row.level for row in means])
    spread = max(row.std_error for row in means)
    values = [
        joined(map(view.numbers.equation, ("M", "SE"), view.numbers.alike([row.estimate, row.std_error], spread)), ", ")
        for row in means
    ]
    kind = "estimated marginal " * (len(view.predictors) > 1)
    first = (f"{places[0]} ({kind}", values[0], ")")
    rest = [(f"{place} (", value, ")") for place, value in zip(places[1:], values[1:], strict=True)]
    if len(means) == 2:
        return (f"The {outcome} was higher ", first, " than ", rest[0], ".")
    return (f"The {outcome} was highest ", first, ", and lower ", in_series(rest), ".")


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


def _told(view: ModelView, equation: str, term: str, *, opens: bool) -> Iterator[Text]:
    """Only a significant test is followed up, and a category's comparisons are left to any pairs."""
    effects = [row for row in view.predictors.comparisons(term) if row.outcome == equation]
    test = view.predictors.test(equation, term)
    paired = len(effects) > 1 and not test.modifiers and any(pair.term == term for pair in view.model.pairs)
    unclear = len(effects) > 1 and not test.modifiers and not statistic_text.is_significant(view, test)
    if (
        paired
        or unclear
        or len(effects) > MOST_COMPARISONS
        or test.modifiers
        and not _is_moderated(view, equation, term)
    ):
        if test.modifiers:
            yield (f"The supplement gives the simple effects of {view.names.words(term)}", Pointer("effects"), ".")
        return
    if len(effects) == 1 and not test.modifiers and _has_test_sentence(view, equation, term):
        [effect] = effects  # whose test has been told
        if effect.estimate is not None and not view.quoting.too_extreme(effect.estimate):
            size = joined(_statistics(view, effect, tested=False), ", ")
            versus = comparison_words.versus(view.names, effect)
            yield (f"The difference in the {view.wording.modelled(equation)} {versus} was ", size, ".")
        return
    for effect in effects:
        settings = effect.stratum | test.held
        where = comparison_words.stratum(view.names, settings) if settings else ""
        lead_in = ", ".join(filter(None, [_lead_in(view, term) if opens and effect is effects[0] else "", where]))
        yield sentence(lead_in, _of_effect(view, effect, again=effect is not effects[0]))


def _of_effect(view: ModelView, effect: Effect, *, again: bool = False) -> Text:
    names, outcome = view.names, view.wording.modelled(effect.outcome)
    if effect.kind == "step":
        what = view.wording.words(effect.outcome) if view.of_means else f"the {outcome}"
        subject = "association" + f" between {names.words(effect.term)} and {what}" * (not again)
    else:
        subject = f"difference in the {outcome} {comparison_words.versus(names, effect)}"
    if effect.estimate is None or view.quoting.too_extreme(effect.estimate):
        return f"the {subject} could not be estimated"
    if effect.p_value is None:
        claim = f"the {subject} could not be tested"
    elif not statistic_text.is_significant(view, effect):
        claim = f"the {subject} was not significant"
    elif effect.kind == "step":
        claim = f"there was a significant {'positive' if effect.estimate > 0 else 'negative'} {subject}"
    else:
        direction, verb = "higher" if effect.estimate > 0 else "lower", "were" if is_plural(outcome) else "was"
        claim = f"the {outcome} {verb} significantly {direction} {comparison_words.than(names, effect)}"
    return (claim, ", ", joined(_statistics(view, effect), ", "))


def _statistics(view: ModelView, effect: Effect, *, tested: bool = True) -> Iterator[Text]:
    numbers, quantity = view.numbers, Quantity.of(view, effect)
    per = f" {view.names.increment(effect.term, effect.value)}" if effect.kind == "step" else ""
    estimate, error, limits = quantity.texts(view)
    if view.measure.ratio:
        estimate, *limits = view.quoting.texts(*quantity.values(view))
        short = view.measure.short
        yield (numbers.equation(short, estimate) if short.isupper() else f"{view.measure.name} = {estimate}", per)
    else:
        scale = " on the log scale" * bool(view.wording.summary(effect.outcome).logarithm)
        yield (numbers.equation("b", estimate), scale, per * (effect.value != 1))
        yield (statistic_text.robustness(view), numbers.equation("SE", error)) if error else ""
    if limits:
        yield (f"{view.quoting.ci} ", numbers.between(spoken(limits)))
    if not tested:
        return
    if statistic := statistic_text.of_one(quantity.test, effect.estimate or 0):
        yield statistic.written(view)
    yield statistic_text.p_clause(view, effect)
