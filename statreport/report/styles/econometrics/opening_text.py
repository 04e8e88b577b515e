"""How an economist opens an abstract, and counts the estimation sample."""

from statreport.report.adoption_view import leading_adoption
from statreport.report.elasticity_view import as_elastic
from statreport.report.model_view import ModelView
from statreport.report.sections import observed_section
from statreport.report.sentences import two_period_sentences
from statreport.report.styles.econometrics.effect_clauses import lone_effect, outcome_words
from statreport.report.styles.econometrics.labelled_scales import in_percentages, logged_in
from statreport.report.styles.econometrics.specification_text import is_one_equation, years_covered
from statreport.report.words.variable_words import ASKED_BY
from statreport.text.document import Text
from statreport.text.english import after_count, is_plural


def _data(view: ModelView) -> str:
    """As in "a panel of 48 states from 1982 to 1988"."""
    population = view.study.population or ""
    size, unit = view.people or (view.model.n, view.unit)
    counted = after_count(population, unit) if population else ""
    whom = f"{size:,} {counted or unit}"
    if view.panel:
        years = None if any(map(str.isdigit, population)) else years_covered(view)
        whom = f"a panel of {whom}{f' from {years[0]} to {years[1]}' if years else ''}"
    elif view.people:
        whom = f"{view.units(view.model.n)} from {whom}"
    else:
        whom = f"a {'cross-section' if view.study.design == 'cross-sectional' else 'sample'} of {whom}"
    return f"{whom}, drawn from {population}" if population and not counted else whom


def _question(view: ModelView) -> str:
    outcome, term = outcome_words(in_percentages(view)), view.model.exposure
    if two := view.model.two_periods:
        here, there = view.names.places(two.group, two.groups[::-1])
        return f"In a difference-in-differences design, we compared the change in {outcome} {here} with that {there}"
    verb = "By two-stage least squares, we estimated" if view.model.instrumentation else "We estimated"
    if not term and len(view.predictors) > 1:
        return (
            f"{verb} a model of {outcome}" if view.model.instrumentation else f"We studied the correlates of {outcome}"
        )
    term = term or next(iter(view.predictors))
    regressor = logged_in(view, term) or view.names.source(term)
    if regressor in ASKED_BY.values() and (effect := lone_effect(view, term)) and effect.kind == "level":
        places = view.names.places(term, [effect.value, effect.against])
        if all(place.startswith("among ") for place in places):
            one, other = (place.removeprefix("among ").split() for place in places)
            if len(one) == len(other) == 2 and one[1] == other[1] and is_plural(one[1]):
                one = one[:1]  # "male and female engineers"
            return f"{verb} the gap in {outcome} between {' '.join([*one, 'and', *other])}"
    pair = (outcome, regressor) if regressor.startswith("whether ") else (regressor, outcome)
    return f"{verb} the relationship between {' and '.join(pair)}"


def _is_plain(view: ModelView) -> bool:
    """Experiments, matched samples and grouped rows have their own counts."""
    own = view.model.arms or view.study.design in ("trial", "case-control") or view.score.matched
    return not own and view.model.n == view.data.analysed and not view.outcome.trials


def opening(view: ModelView) -> list[Text]:
    """The question and the data, and then the outcome's level where the estimate needs it for scale."""
    if not is_one_equation(view) or not _is_plain(view) or leading_adoption(view):
        return []
    told: list[Text] = [f"{_question(view)}, using {_data(view)}."]
    if view.model.two_periods:
        return told if view.logarithm else [*told, two_period_sentences.observed(view)]
    if in_percentages(view).logarithm or as_elastic(view).elasticity:
        return told
    whom = observed_section.whom(view, again=not view.people)
    is_counted = view.of_means and view.outcome.n == view.model.n and not view.model.imputation
    return [*told, observed_section.sentence(view, observed_section.told_groups(view), "" if is_counted else whom)]


def estimation_sample(view: ModelView, *, complete: bool, of_main: bool) -> str:
    """`complete` says that all who were lost had missing values; `of_main`, that other columns have other rows."""
    data = view.data
    if not _is_plain(view) or view.several:
        return ""
    subject = "The main specification used" if of_main else "The estimation sample included"
    if data.analysed == data.rows:
        return f"{subject} all {view.units(data.rows)}{f' from {view.people}' if view.people else ''}."
    whose = f", covering {view.people}" if view.people else ""
    if complete and not of_main:
        kept = f"{data.analysed:,} had no missing values and formed the estimation sample"
        return f"Of the {view.units(data.rows)}, {kept}{whose}."
    return f"{subject} {data.analysed:,} of the {view.units(data.rows)}{whose}."
