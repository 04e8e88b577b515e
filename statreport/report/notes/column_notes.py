"""What is said of a study's models where they differ in their rows, outcome, weights or imputation."""

import re
from collections.abc import Iterator, Sequence

from statreport.errors import listed
from statreport.report.model_view import ModelView
from statreport.report.notes import instrument_notes, method_notes, method_sources, table_notes
from statreport.report.prose import capital, in_series
from statreport.report.words import condition_words
from statreport.report.words.column_names import called
from statreport.report.words.term_lookup import columns_in
from statreport.study.variations import RECODING
from statreport.text.bibliography import Source
from statreport.text.document import Text, cite
from statreport.text.english import are_people, in_quotes, in_words

MOST_NAMED = 20
SOME_YEARS = re.compile(r"(?:the )?year was (\d{4}(?:(?:, | or )\d{4})*)")


def share_rows(views: Sequence[ModelView]) -> bool:
    """Whether they are known to have been fitted on one sample."""
    return all(views[0].shares_rows_with(view) for view in views)


def named(views: Sequence[ModelView]) -> str:
    return listed((in_quotes(view.model.name) for view in views), MOST_NAMED)


def samples(main: ModelView, views: Sequence[ModelView], names: Sequence[str]) -> Iterator[Text]:
    """For a table of several models, whom each is about."""
    if share_rows(views):
        yield method_notes.sample(views[0])
        yield f"All models use the same {views[0].unit}."
    else:
        yield from outcomes_and_sizes(views, names)
    yield from restrictions(main, views, names)


def outcomes_and_sizes(views: Sequence[ModelView], names: Sequence[str]) -> Iterator[str]:
    yield from table_notes.of_each(views, names, lambda view: _sample_parts(view)[0])
    yield from table_notes.of_each(views, names, lambda view: _sample_parts(view)[1])


def _sample_parts(view: ModelView) -> tuple[str, str]:
    """The outcome, which the models of a table mostly share, and then the counts."""
    outcome, start, counts = method_notes.sample(view).rpartition("N = ")
    return outcome.rstrip(), start + counts


def restrictions(main: ModelView, views: Sequence[ModelView], names: Sequence[str]) -> Iterator[Text]:
    """The rules by which any of them chose other rows than the main model."""
    for holders, told in _alike([list(_rules(main, view)) for view in views]):
        subject = listed([names[place] for place in holders], MOST_NAMED)
        if all(re.fullmatch(r"\(\d+\)", names[place]) for place in holders):
            subject = f"Column{'s' * (len(holders) > 1)} {re.sub('[()]', '', subject)}"
        yield (f"{subject} ", in_series(told), ".")


def method_sentences(main: ModelView) -> Iterator[Text]:
    """How each further model departs from the main one, in more than its terms and its standard errors."""
    others = [view for view in main.in_written_order() if view.model.name != main.model.name]
    yield from (_other_exposure(main, view) for view in others if only_swaps_the_exposure(main, view))
    others = [view for view in others if not only_swaps_the_exposure(main, view)]
    for holders, told in _alike([list(_departures(main, view)) for view in others]):
        subject = capital(called(main.results, main.style, *(others[place].model.name for place in holders)))
        yield ("We also " if only_adds_the_other_hazard(main) else f"{subject} ", in_series(told), ".")


def only_swaps_the_exposure(main: ModelView, other: ModelView) -> bool:
    """Whether it is the main model with another exposure, which describes it better than its name."""
    old, new = main.model.exposure, other.model.exposure
    if not old or not new or old == new or not main.style.tables.of_effects or not main.shares_rows_with(other):
        return False
    ours, theirs = (
        ([name for name in view.predictors if name != view.model.exposure], view.model.absorbed, view.model.strata)
        for view in (main, other)
    )
    same = ours == theirs and method_notes.model_name(main) == method_notes.model_name(other)
    return same and not other.predictors[new].modifiers and len(list(_departures(main, other))) == 1


def _other_exposure(main: ModelView, other: ModelView) -> Text:
    old, new = (main.names.words(view.model.exposure or "") for view in (main, other))
    splines = (knots for term, knots in other.model.knots.items() if other.model.exposure in columns_in(term))
    if knots := next(splines, None):
        form = (f"using a restricted cubic spline with {in_words(len(knots))} knots", cite(Source.SPLINES))
        return (f"In a further model, we took {new} as a continuous exposure, ", form, ".")
    return f"In a further model, we replaced {old} with {new}."


def only_adds_the_other_hazard(main: ModelView) -> bool:
    """Whether the one further model treats competing events the other way, which describes it better than its name."""
    others = [view for view in main.in_written_order() if view.model.name != main.model.name]
    alone = len(others) == 1 and is_the_other_hazard(main, others[0])
    return alone and len(list(_departures(main, others[0]))) == 1


def is_the_other_hazard(main: ModelView, other: ModelView) -> bool:
    """Whether one is cause-specific and one of the subdistribution, with the same event, terms, score and rows."""
    if not (main.follow_up.competing and other.follow_up.competing):
        return False
    alike = (other.outcome.outcome, other.model.exposure) == (main.outcome.outcome, main.model.exposure)
    alike = alike and list(other.predictors) == list(main.predictors) and not other.score.departure(main.score)
    return alike and main.shares_rows_with(other) and other.follow_up.subdistribution != main.follow_up.subdistribution


def _alike(told: Sequence[list[Text]]) -> Iterator[tuple[list[int], list[Text]]]:
    """Each distinct list but an empty one, after the places that have it."""
    for place, texts in enumerate(told):
        if texts and texts not in told[:place]:
            yield [other for other in range(len(told)) if told[other] == texts], texts


def selection(view: ModelView, select: str) -> str:
    """As in "claims in Kentucky", or "patients for whom age was below 50"."""
    condition = condition_words.condition(view.names, select)
    if years := SOME_YEARS.fullmatch(condition):
        return f"the data for {years[1].replace(' or ', ' and ')}"
    one_each = view.study.unit and not (view.people or view.outcome.in_intervals or view.outcome.trials)
    rows = view.unit if one_each else "records"
    if members := condition_words.members(view.names, select, rows):
        return members
    return (
        f"{rows} for {'whom' if are_people(rows) else 'which'} {condition}"
        if one_each
        else f"the records in which {condition}"
    )


def _rules(main: ModelView, view: ModelView) -> Iterator[Text]:
    study = view.study
    if study.select and study.select != main.study.select:
        yield f"used only {selection(view, study.select)}"
    elif main.study.select and not study.select:
        yield f"did not require that {condition_words.condition(view.names, main.study.select)}"
    if added := [rule for rule in study.exclude.items() if rule not in main.study.exclude.items()]:
        yield (
            "excluded further records (",
            in_series([condition_words.reason(view.names, *rule) for rule in added]),
            ")",
        )
    if lifted := [rule for rule in main.study.exclude.items() if rule not in study.exclude.items()]:
        yield (
            "did not apply the main model's exclusions (",
            in_series([condition_words.reason(view.names, *rule) for rule in lifted]),
            ")",
        )


def _departures(main: ModelView, view: ModelView) -> Iterator[Text]:
    study, model = view.study, view.model
    if view.follow_up.competing and view.follow_up.subdistribution != main.follow_up.subdistribution:
        how = view.follow_up.treatment_of_competing
        estimated = f"{view.measure.plural} for {view.wording.topic}{f', {how}' * bool(how)}"
        weighted = "propensity-weighted " * view.score.weighted
        name = f"{weighted}{method_notes.model_name(view)}"
        yield (f"used {name}", method_sources.of_model(view), f" to estimate {estimated}")
    elif model.data and not main.estimates_the_same(view) and not model.mediation:
        framing = main.style.framing(main)
        if not (framing and framing.further and framing.of_every_model):
            yield f"used {method_notes.model_name(view)} to model {table_notes.outcome_words(view)}"
    if instrument_notes.is_reduced_form(view):
        if not ((framing := main.style.framing(main)) and framing.of_reduced_form):
            yield "estimated the reduced form"
    elif model.exposure and study.exposure != main.study.exposure and not model.mediation:
        yield f"took {view.names.words(model.exposure)} as the exposure"
    yield from _rules(main, view)
    if any(getattr(study, key) != getattr(main.study, key) for key in RECODING):
        yield "derived or coded some variables differently"
    if (study.weights, study.weight_type) != (main.study.weights, main.study.weight_type):
        weights = view.names.words(study.weights or "")
        yield f"used {weights} as {study.weight_type} weights" if study.weights else "used no weights"
    if departure := view.score.departure(main.score):
        yield f"was fitted {departure}"
    if model.data and model.imputation:
        yield f"pooled {model.imputation.sets:,} separately imputed data sets by Rubin's rules"
    elif main.model.imputation and not model.imputation:
        yield "used no imputed values"
