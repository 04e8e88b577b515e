"""A further outcome goes by the name of its entry, where its column would say less."""

from statreport.results.study_records import Results
from statreport.text import english, label_grammar


def name_in_sentence(name: str) -> str:
    words = english.in_sentence(name)
    return (
        english.in_quotes(words)
        if label_grammar.is_clause(words) and not label_grammar.is_condition(words) or ": " in words
        else words
    )


def with_outcome_named(results: Results) -> Results:
    """For the results of one further outcome. A measurement keeps its label, which has its unit."""
    [model] = results.models
    outcome = model.outcomes[0]
    column = outcome.outcome
    if len(model.outcomes) > 1 or outcome.logarithm or (outcome.event is None and column in results.labels):
        return results
    keys = [column] if outcome.event is None else [column, f"{column}={outcome.event}"]
    phrases = dict.fromkeys(keys, name_in_sentence(model.name)) if outcome.event is not None else {}
    return results.model_copy(
        update={"labels": results.labels | {column: model.name}, "phrases": results.phrases | phrases}
    )
