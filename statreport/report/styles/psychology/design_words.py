"""What psychologists call the analysis: an analysis of variance, or a hierarchical regression."""

from statreport.errors import listed
from statreport.report.method_sentences import Methods, explaining
from statreport.report.model_view import ModelView
from statreport.report.notes import method_notes
from statreport.report.prose import capital
from statreport.report.style import Framing
from statreport.report.styles.psychology import model_fit, variance_table
from statreport.text.english import in_words, with_article

MOST_FACTORS = 4


def framing(view: ModelView) -> Framing | None:
    if view.several or view.shrunk or view.logarithm or view.model.absorbed or view.by_class:
        return None
    return _of_variance(view) if len(view.results.models) == 1 else _of_steps(view)


def _of_variance(view: ModelView) -> Framing | None:
    factors = [term for term, test in view.predictors.items() if test.kind == "level"]
    covariates = [term for term in view.predictors if term not in factors]
    sloped = any(view.predictors[term].modifiers for term in covariates)
    if not variance_table.applies(view) or sloped or len(factors) > MOST_FACTORS:
        return None
    sizes = {term: len({row.value for row in view.effects.of(view.equations[0], term)}) for term in factors}
    crossed = any(set(test.predictors) == set(factors) for test in view.model.terms)
    if len(factors) > 1 and not crossed:
        return None
    outcome, words = view.wording.topic, view.names.words
    analysis = f"analysis of {'covariance' if covariates else 'variance'}"
    by = listed(map(words, factors))
    if len(factors) == 1:
        said = f"We analyzed {outcome} by {by} in a one-way {analysis}"
    else:
        layout = " × ".join(f"{sizes[term]} ({words(term)})" for term in factors)
        said = f"We analyzed {outcome} in a {layout} {analysis} with Type III tests"
    if covariates:
        said += f", controlling for {listed(map(words, covariates), 20)}"
    return Framing(f"{capital(outcome)} by {by}: an {analysis}", f"{said}.")


def _of_steps(view: ModelView) -> Framing | None:
    if not model_fit.is_hierarchical(view):
        return None
    first, *later = view.in_written_order()
    regression = f"hierarchical {method_notes.model_noun(view)}"
    steps = [f"{model_fit.entered(first, None)} in {model_fit.named(first)}"]
    steps += [f"{model_fit.added(other)} in {model_fit.named(other)}" for other in later]
    said = f"We analyzed {view.wording.topic} by {regression} in {in_words(len(steps))} steps."
    title = f"Predictors of {view.wording.topic}: {with_article(regression)}"
    if view.model.exposure:
        title = f"{capital(view.names.words(view.model.exposure))} and {view.wording.topic}: {with_article(regression)}"
    return Framing(title, f"{said} We entered {', then '.join(steps)}.", of_every_model=True)


def methods_of_tests(view: ModelView) -> Methods:
    yield explaining(
        "rao.scott",
        "Where too few cases informed each coefficient for a robust Wald test, we used a Rao-Scott test, "
        "reported as the χ² with the same p-value.",
    )
    numbers = [test.kind != "level" for test in view.predictors.values()]
    ways = ["weight the levels of the other factors equally"] * (numbers.count(False) > 1)
    ways += ["hold numeric variables at their means"] * any(numbers)
    if ways:
        yield explaining("estimated marginal", f"Estimated marginal means {' and '.join(ways)}.")
