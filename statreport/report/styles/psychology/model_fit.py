"""A model as a whole: its R², its omnibus test, and what it adds to the model before it."""

import math
import re
from collections.abc import Iterator, Sequence

from statreport.errors import listed
from statreport.report.model_view import ModelView
from statreport.report.prose import sentence
from statreport.report.sentences import statistic_text
from statreport.report.stored_values import known
from statreport.report.styles.psychology import moderator_words
from statreport.report.words.variable_words import TAKES_THE
from statreport.results.estimate_records import Effect
from statreport.results.statistic_records import ModelTest
from statreport.text.document import Text, joined
from statreport.text.english import head_noun
from statreport.text.word_classes import plural_of

KINDS = {"r2": "", "r2_uncentered": "uncentered ", "r2_nagelkerke": "Nagelkerke ", "r2_deviance": "deviance "}
"""In order of preference."""
NUMBERED = re.compile(r"(step|model|block) \d+", re.IGNORECASE)
ONE_DATUM = re.compile("score|rating|estimate|judgment|grade|count|level|latency|sentence|attitude|response|evaluation")


def is_hierarchical(view: ModelView) -> bool:
    """Whether there are several models, and each only adds terms to the one before it."""
    first, *later = view.in_written_order()
    return bool(later and first.predictors) and all(other.model.increments for other in later)


def has_rivals(view: ModelView) -> bool:
    """Whether there is another model to tell it from. One that only examines a mediator has its own paragraphs."""
    others = [model for model in view.results.models if model.name != view.model.name]
    return is_hierarchical(view) or not all(model.mediation for model in others)


def is_of_variance(view: ModelView) -> bool:
    """Whether it is told as an analysis of variance, with that table."""
    has_categories = any(test.kind == "level" for test in view.predictors.values())
    has_sizes = any(test.partial_eta2 is not None for test in view.model.terms)
    # Unbalanced clusters leave the tests without their sizes.
    plain_fit = not (view.model.mixed or view.model.absorbed or view.shrunk or view.study.correlation)
    plain_fit = plain_fit and _metric(view, view.equations[0], "r2") is not None
    has_sizes = has_sizes or bool(view.model.clusters and view.of_means and plain_fit)
    return has_categories and has_sizes and not (is_hierarchical(view) or two_groups(view) or _is_of_slopes(view))


def _is_of_slopes(view: ModelView) -> bool:
    """Whether numbers are the question, and categories only controls."""
    tests = dict(view.predictors.items())
    if any(test.modifiers for test in tests.values()):
        return False
    if view.model.exposure in tests:
        return tests[view.model.exposure].kind != "level"
    numbers = sum(test.kind != "level" for test in tests.values())
    return 2 * numbers > len(tests) and all(test.df == 1 for test in tests.values())


def two_groups(view: ModelView) -> list[Effect]:
    """The reference and the other, where the model is no more than a t test of independent groups."""
    is_alone = len(view.predictors) == 1 and not has_rivals(view)
    return independent_groups(view, next(iter(view.predictors))) if is_alone else []


def independent_groups(view: ModelView, term: str) -> list[Effect]:
    """A predictor's two levels, where their observed SDs can be pooled."""
    model, alone = view.model, not (view.several or view.shrunk)
    dependent = model.clusters or model.mixed or model.absorbed or model.imputation or view.study.weights
    if not alone or dependent or view.score or not view.of_means or view.logarithm or view.outcome.event is not None:
        return []
    groups = view.effects.of(view.equations[0], term)
    return groups if len(groups) == 2 and all(group.kind == "level" and group.sd for group in groups) else []


def cohens_d(groups: Sequence[Effect], difference: float) -> float:
    """d = difference / √(Σ (n − 1) SD² / Σ (n − 1))."""
    degrees = [known(group.n) - 1 for group in groups]
    squares = sum(df * known(group.sd) ** 2 for df, group in zip(degrees, groups, strict=True))
    return difference / math.sqrt(squares / sum(degrees))


def betas(view: ModelView, equation: str) -> dict[str, float]:
    """The standardized coefficients of a linear model, by term."""
    rows = view.model.coefficients if view.of_means and not view.model.absorbed else []
    return {row.term: row.standardized for row in rows if row.standardized is not None and row.outcome == equation}


def _test(tests: Sequence[ModelTest], equation: str) -> ModelTest | None:
    return next((test for test in tests if test.outcome in (None, equation) and test.p_value is not None), None)


def _metric(view: ModelView, equation: str, name: str) -> float | None:
    metric = view.wording.summary(equation).metrics.get(name)
    return metric.estimate if metric else None


def _r_squared(view: ModelView, equation: str) -> Text:
    """With absorbed effects, the test is of what they leave, and so is the R² beside it. A trial has no pseudo-R²."""
    if view.study.design == "trial" and not view.of_means:
        return ""
    for name, kind in ({"r2_within": "within "} if view.model.absorbed else KINDS).items():
        if (value := _metric(view, equation, name)) is not None:
            return (kind, statistic_text.share_clause(view, "R²", value))
    return ""


def _earlier(view: ModelView) -> ModelView:
    views = view.in_written_order()
    return views[[other.model.name for other in views].index(view.model.name) - 1]


def _change(view: ModelView, equation: str, test: ModelTest) -> Text:
    name, kind = ("r2_within", "within ") if view.model.absorbed else ("r2", "")
    after, before = (_metric(other, equation, name) for other in (view, _earlier(view)))
    gain: Text = ""
    if after is not None and before is not None:
        gain = (kind, statistic_text.share_clause(view, "ΔR²", after - before))
    return joined([gain, statistic_text.clause(view, test)], ", ")


def _whole(view: ModelView, equation: str) -> Text:
    test = _test(view.model.omnibus, equation)
    return joined([_r_squared(view, equation), statistic_text.clause(view, test) if test else ""], ", ")


def summary(view: ModelView, equation: str) -> Text:
    """For a table's note."""
    if is_of_variance(view) and len(view.results.models) == 1:  # whose terms have their own tests
        return _r_squared(view, equation)
    step = _test(view.model.increments, equation)
    change = (f"change from {_earlier(view).model.name}: ", _change(view, equation, step)) if step else ""
    return joined([_whole(view, equation), change], "; ")


def explained(view: ModelView, equation: str) -> Text:
    """After an analysis of variance, whose terms' tests leave no need for one of the whole."""
    fit, share = _r_squared(view, equation), _metric(view, equation, "r2")
    if share is None or share < 0.005 or view.model.absorbed:
        return sentence("", (f"the model of {with_the(view.wording.words(equation))} had ", fit)) if fit else ""
    outcome = as_data(view.wording.words(equation))
    return sentence("", f"the model accounted for {view.numbers.percent(share)}% of the variance in {outcome}")


def with_the(outcome: str) -> str:
    """An outcome's words come without the article that "number of" needs after a verb or a preposition."""
    return f"the {outcome}" if TAKES_THE.match(outcome) else outcome


def as_data(outcome: str) -> str:
    """What is analyzed or described: "test scores", but "anxiety"."""
    *start, last = outcome.split(" ")
    is_one_datum = ONE_DATUM.fullmatch(last) and head_noun(outcome) == last and " per " not in outcome
    return " ".join([*start, plural_of(last)]) if is_one_datum and not TAKES_THE.match(outcome) else with_the(outcome)


def named(view: ModelView) -> str:
    name, names = view.model.name, [other.model.name for other in view.in_written_order()]
    if is_hierarchical(view) and not all(map(NUMBERED.fullmatch, names)):
        return f"Step {names.index(name) + 1}"
    return name if NUMBERED.fullmatch(name) else f"the model “{name}”"


def introduced(view: ModelView) -> str:
    """A step with the name that the tables give it."""
    step = named(view)
    return step if step == view.model.name else f"{step} (“{view.model.name}”)"


def sentences(view: ModelView, equation: str, only: Sequence[ModelView] = ()) -> Iterator[Text]:
    """Of each model in turn: the step that it takes, or else its whole fit."""
    views = view.in_written_order() if has_rivals(view) else [view]
    for other in only or views:
        modelled = equation if equation in other.equations else other.equations[0]
        of = f" for {other.wording.words(modelled)}" * other.several
        lead_in = f"in {named(other)}{of}" if len(views) > 1 else ""
        model = "the regression" if lead_in else f"the overall model{of}"
        step = _test(other.model.increments, modelled)
        if is_hierarchical(view):
            model = f"the {'regression' if 'model' in lead_in.lower() else 'model'} with {entered(other, None)}"
        elif lead_in and not step:
            terms = f", with {entered(other, None)}," if other.model.mixed and other.predictors else ""
            lead_in, model = "", f"{named(other)}{of}{terms}"
        if step:
            verb = (
                "significantly improved"
                if statistic_text.is_significant(other, step)
                else "did not significantly improve"
            )
            total: Text = (" (total ", fit, ")") if (fit := _r_squared(other, modelled)) else ""
            yield sentence(lead_in, (f"adding {added(other)} {verb} the fit, ", _change(other, modelled, step), total))
        elif test := _test(other.model.omnibus, modelled):
            yield sentence(lead_in, (f"{model} was {statistic_text.verdict(other, test)}, ", _whole(other, modelled)))
        elif fit := _r_squared(other, modelled):
            yield sentence(lead_in, (f"{model} had ", fit))


def steps_in_brief(view: ModelView) -> Iterator[Text]:
    """For the abstract, which names the outcome and leaves the statistics to the results."""
    equation = view.equations[0]
    first, *later = view.in_written_order()
    test, fit = _test(first.model.omnibus, equation), _r_squared(first, equation)
    steps = [_test(other.model.increments, equation) for other in later]
    if not (test and view.of_means and fit and all(steps)) or view.model.absorbed:
        yield from sentences(view, equation)
        return
    verb = "predicted" if statistic_text.is_significant(first, test) else "did not significantly predict"
    if len(first.model.terms) > 1:  # the test is joint, and says nothing of any one of them
        verb = f"together {verb}"
    claim = f"{entered(first, None)} {verb} {with_the(view.wording.words(equation))} ("
    yield sentence("in a hierarchical regression", (claim, fit, ", ", statistic_text.p_clause(first, test), ")"))
    before = None
    for other, step in zip(later, filter(None, steps), strict=True):
        improves = statistic_text.is_significant(other, step)
        claim = f"adding {added(other)} {'improved' if improves else 'did not significantly improve'} the fit"
        if improves == before:
            claim = f"{'so' if improves else 'nor'} did adding {added(other)}"
        change = _change(other, equation, step.model_copy(update={"statistic": None}))
        yield sentence("", (f"{claim} (", change, ")"))
        before = improves if improves != before else None


def added(view: ModelView) -> str:
    return entered(view, _earlier(view))


def last_entered(view: ModelView) -> list[str]:
    """The predictors that this step of a hierarchical regression adds, apart from any in an interaction."""
    if not is_hierarchical(view) or not view.model.increments:
        return []
    before = _earlier(view).predictors
    return [term for term, test in view.predictors.items() if term not in before and not test.modifiers]


def entered(view: ModelView, earlier: ModelView | None) -> str:
    before = {frozenset(row.predictors or [row.term]) for row in (earlier.model.terms if earlier else ())}
    new = [row for row in view.model.terms if frozenset(row.predictors or [row.term]) not in before]
    words = (
        moderator_words.interaction(view, row.predictors) if row.predictors else view.names.words(row.term)
        for row in new
    )
    return listed(dict.fromkeys(words)) or "further terms"
