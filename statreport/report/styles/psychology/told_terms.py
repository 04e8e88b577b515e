"""Which of a model's terms are told, and by what: a test, a slope or simple effects."""

import math

from statreport.errors import listed
from statreport.report import two_parts
from statreport.report.model_view import ModelView
from statreport.report.notes import method_notes
from statreport.report.sections import observed_section
from statreport.report.sentences import statistic_text
from statreport.report.styles.psychology import model_fit, moderator_words, variance_table
from statreport.results.estimate_records import Effect, PredictorTest, TermTest

MOST_PREDICTORS = 8
MOST_COMPARISONS = 4
MOST_CONTROLS = 4

Tested = TermTest | PredictorTest


def comparisons(view: ModelView, equation: str, term: str) -> list[Effect]:
    return [row for row in view.predictors.comparisons(term) if row.outcome == equation]


def main_test(view: ModelView, equation: str, term: str) -> Tested:
    """Of a predictor's main effect, or where it has none, of the predictor as a whole."""
    whole = view.predictors.test(equation, term)
    test = next((test for test in variance_table.term_tests(view, equation) if test.term == term), None)
    applies = whole.kind != "contrast" and (whole.modifiers or model_fit.is_of_variance(view))
    return test if test and test.p_value is not None and applies else whole


def interactions(view: ModelView, equation: str, terms: list[str]) -> list[TermTest]:
    return [test for test in variance_table.term_tests(view, equation) if set(test.predictors) & set(terms)]


def weakness(view: ModelView, equation: str, test: Tested) -> tuple[float, float]:
    """Sorts tests from the largest partial η², or without one, from the smallest p-value."""
    sizes = (row.partial_eta2 for row in variance_table.term_tests(view, equation) if row.term == test.term)
    return -(next(sizes, None) or 0), 1 if test.p_value is None else test.p_value


def lead_in(view: ModelView, term: str, *, naming: bool = False) -> str:
    """Which model, and what it holds constant. `naming` is for an abstract, which has not listed the predictors."""
    which = f"in {model_fit.named(view)}" if model_fit.has_rivals(view) else ""
    if view.model.exposure and model_fit.is_hierarchical(view) and view.model is view.in_written_order()[-1].model:
        return with_clustering(view, "in the final model") if naming else "in the final model"  # its steps were told
    adjusted = view.predictors.lead_in(term)
    if adjusted and not view.model.exposure and not (naming and len(view.predictors.others(term)) <= MOST_CONTROLS):
        adjusted = f"controlling for the other {view.predictor}s"
        numbers = [name for name, test in view.predictors.items() if test.kind != "level"]
        if naming:
            adjusted = view.predictors.lead_in(term, MOST_CONTROLS)
        elif model_fit.is_of_variance(view) and not any(has_test_sentence(view, view.equations[0], n) for n in numbers):
            adjusted = f"controlling for {listed(map(view.names.words, numbers))}" if numbers else ""
            if term in numbers:
                adjusted = f"controlling for the other {view.predictor}s"
    elif adjusted and not naming and _has_only_covariates(view, term):
        adjusted = "controlling for the covariates"
    return ", ".join(filter(None, [which, with_clustering(view, adjusted) if naming else adjusted]))


def _has_only_covariates(view: ModelView, term: str) -> bool:
    """Whether it is the factor of a one-way ANCOVA, whose several covariates the method has listed."""
    others = [test for name, test in view.predictors.items() if name != term]
    is_plain = model_fit.is_of_variance(view) and view.predictors.additive and not view.score
    return is_plain and len(others) > 1 and all(test.kind != "level" for test in others)


def are_means_told(view: ModelView) -> bool:
    """Whether the observed means of several groups have just been given, and are the model's."""
    is_plain = len(view.predictors) == 1 and not (view.model.mixed or view.model.imputation or view.score)
    return is_plain and model_fit.is_of_variance(view) and len(observed_section.told_groups(view)) > 2


def with_clustering(view: ModelView, lead_in: str) -> str:
    """An abstract's degrees of freedom would otherwise look like an error."""
    model = view.model
    if not model.cluster or not model.clusters or model.survey or model.crossover:
        return lead_in
    ways = zip(filter(None, (model.cluster, model.second_cluster)), model.cluster_counts, strict=False)
    by = listed(method_notes.cluster_words(view, *way) for way in ways)
    return " and ".join(filter(None, [lead_in, f"allowing for clustering by {by}"]))


def is_quotable(view: ModelView, term: str) -> bool:
    """Whether its comparisons can be told one by one. Those of a curve, classes or parts need words of their own."""
    test = view.predictors[term]
    return not (view.by_class or two_parts.has_parts(view)) and test.kind != "contrast" and not test.relative_to


def simple_effects(view: ModelView, terms: list[str]) -> list[str]:
    """An interaction is told from one side: the exposure, a number's slopes, or the factor with the fewest levels."""
    told: list[str] = []
    quoted = [term for term in with_moderators(view, terms) if is_quotable(view, term)]

    def priority(term: str) -> tuple[bool, bool, int]:
        compared = {row.value for row in view.predictors.comparisons(term)}
        leads = term == view.model.exposure and len(view.predictors.comparisons(term)) <= MOST_COMPARISONS
        return not leads, view.predictors[term].kind != "step", len(compared)

    for term in sorted(quoted, key=priority):
        if not set(view.predictors[term].modifiers) & set(told):
            told.append(term)
    return [term for term in quoted if term in told]


def with_moderators(view: ModelView, terms: list[str]) -> list[str]:
    return list(dict.fromkeys(name for term in terms for name in (term, *view.predictors[term].modifiers)))


def is_moderated(view: ModelView, equation: str, term: str) -> bool:
    crossed = (test for test in variance_table.term_tests(view, equation) if term in test.predictors)
    return any(statistic_text.is_significant(view, test) for test in crossed)


def has_test_sentence(view: ModelView, equation: str, term: str) -> bool:
    """Otherwise the sentence about its one coefficient has its test."""
    test = view.predictors.test(equation, term)
    in_table = model_fit.is_of_variance(view) and test.kind == "level"
    return in_table or test.df > 1 or bool(test.modifiers) or not is_quotable(view, term)


def is_nested(view: ModelView, term: str) -> bool:
    """Whether its effects within another's levels are all that is tested of it."""
    nested = [moderator_words.nesting(view, test.predictors) for test in view.model.terms if term in test.predictors]
    return bool(nested) and all(pair and pair[0] == term for pair in nested)


def lone_effect(view: ModelView, equation: str, term: str) -> Effect | None:
    """A predictor's only effect, if it was estimated and tested."""
    effects = comparisons(view, equation, term)
    if len(effects) != 1 or has_test_sentence(view, equation, term) or view.predictors.test(equation, term).held:
        return None
    [row] = effects
    quotable = row.estimate is not None and row.p_value is not None and not view.quoting.too_extreme(row.estimate)
    return row if quotable else None


def lone_slope(view: ModelView, equation: str, term: str) -> Effect | None:
    row = lone_effect(view, equation, term)
    return row if row and row.kind == "step" else None


def is_the_step(view: ModelView, test: TermTest) -> bool:
    """Whether the last step added this interaction alone, so that its test has been told."""
    return bool(test.predictors) and any(
        step.df == test.df and math.isclose(step.p_value or 0, test.p_value or -1, rel_tol=1e-6)
        for step in view.model.increments
    )
