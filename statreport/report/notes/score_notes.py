"""The methods of a propensity score."""

from statreport.report.method_sentences import Methods, MethodSentence, detail
from statreport.report.model_view import ModelView
from statreport.report.outcomes.score_words import MATCHING_RULE
from statreport.report.prose import sentence
from statreport.report.words.term_lookup import is_written_as
from statreport.results.balance_records import BALANCED
from statreport.text.bibliography import Source
from statreport.text.document import Text, cite
from statreport.text.english import in_quotes


def scored_models(view: ModelView) -> list[ModelView]:
    """The main one first."""
    return [other for other in view.each_model() if other.model.balance]


def method_sentences(main: ModelView) -> Methods:
    if not (scored := scored_models(main)):
        return
    view = scored[0]
    score, exposure = view.score, view.names.words(view.model.exposure or "")
    which = "" if main.score else f"for the model {in_quotes(view.model.name)}"
    fitted = f"the propensity score was estimated by logistic regression of {exposure} on {score.variables(100)}"
    yield sentence(which, (fitted, cite(Source.PROPENSITY_SCORE)))
    written = (view.study.propensity or "").split("+")
    if not all(any(is_written_as(term, [name]) for name in score.terms) for term in written):
        yield "It included transformed variables or interactions, which the supplement lists."
        yield detail(f"The terms of the propensity score were {view.study.propensity}.")
    if view.model.imputation:
        made = ", and pairs were made," * score.matched
        yield (
            f"The score was estimated{made} within each imputed set, and measures of balance were averaged over the "
            "sets."
        )
    yield from _matching(view) if score.matched else _weights(view)
    yield (
        "A causal interpretation assumes no unmeasured confounding, a correctly specified propensity model and "
        "overlap between the groups."
    )
    told = f"We took an absolute {view.spelt('standardised')} difference of up to {BALANCED} to indicate balance"
    yield MethodSentence((told, cite(Source.BALANCE), "."), "balance")


def _matching(view: ModelView) -> Methods:
    yield (f"We matched the two groups 1:1 by {MATCHING_RULE}. Estimates therefore describe {view.score.population}.")
    if view.score.rematched:
        curves = ", as are the observed curves and rates and their tests" * bool(view.model.survival)
        yield f"Sample characteristics, counts and the flow diagram are those of the first set's pairs{curves}."


def _weights(view: ModelView) -> Methods:
    score = view.score
    target: dict[str, Text] = {
        "ate": f"We used inverse-probability weights to estimate the average treatment effect in {score.population}",
        "att": "We used standardised mortality ratio weights to estimate the average treatment effect in the treated "
        f"({score.population})",
        "overlap": f"We used overlap weights, which target {score.population} by giving most weight to scores near 0.5",
    }
    yield (target[score.estimand], cite(Source.BALANCING_WEIGHTS), ".")
    if view.study.weights:
        yield "The score was fitted with the sampling weights, and the two weights were multiplied."
    yield detail(
        f"Counts and the description of the sample were not weighted{' by the score' * bool(view.study.weights)}."
    )
    if view.model.covariance == "jackknife":
        yield detail("The jackknife covered both stages: the score, and the weighted model.")
    else:
        yield detail("The estimating equations of the score and of the weighted model were stacked.")
