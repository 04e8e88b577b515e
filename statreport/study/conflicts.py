"""Options that are each valid, and are refused together."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from statreport.study.exhibit_conflicts import exhibit_conflicts
from statreport.study.modelless_conflicts import NO_FORMULA, conflicts_without_model
from statreport.study.options import WITH_A_ZERO_PART, Study
from statreport.study.propensity_conflicts import propensity_conflicts
from statreport.study.unit_names import column_of_people
from statreport.study.variations import CHOOSING_ROWS
from statreport.text.english import singular

NO_BOOTSTRAP_OF_IMPUTATIONS = (
    "The bootstrap is not offered with imputation, where it would treat imputed values as observed. Leave it out: the "
    "intervals are by Rubin's rules."
)


def _whose_rows(study: Study, columns: list[str]) -> str:
    if not (study.unit and columns):
        return (
            'row_unit needs to know whose rows they are. Give unit, such as "children", and the column that identifies '
            "them as cluster or in a random term."
        )
    label = singular(study.unit).capitalize()
    return (
        f'row_unit needs the column that identifies the {study.unit}, and "{columns[0]}" is not named for them. If it '
        f'is that column, add labels = {{ "{columns[0]}" = "{label}" }}. If not, give that column as cluster or in a '
        "random term."
    )


def _random_groupings(formula: str) -> list[str]:
    """The columns that alone group a random term, such as school in (1 | school/class)."""
    return [quoted or bare for quoted, bare in re.findall(r"\|\s*(?:`([^`]+)`|([\w.]+))\s*[)/]", formula)]


def conflicts_in(study: Study) -> Iterator[str]:
    """A message for each conflict, first among the study's options and then among those of each model."""
    models = study.each_model()
    if study.formula is None and not models:
        yield from _conflicts_of_two_clusters(study)
        yield from conflicts_without_model(study)
    elif not models or not all(model.formula for model in models):
        yield NO_FORMULA
    outcomes = study.each_outcome() if models else []
    names = model_names(study)
    counts = Counter([*names, *(outcome.name or "" for outcome in outcomes)])
    if twice := [name for name, count in counts.items() if count > 1]:
        noun = "analyses" if outcomes else "models"
        yield f'Two {noun} are called "{twice[0]}". Give each its own name.'
    # A lone analysis with a name may be a sensitivity analysis, which inherits the option whatever its family.
    fitted = [] if study.name and len(models) == 1 else [*models, *outcomes]
    if any(one.zero_part for one in fitted) and WITH_A_ZERO_PART.isdisjoint(one.family for one in fitted):
        yield 'zero_part is for family = "hurdle" or "zero-inflated". Set one of those, or leave it out.'
    if study.validation:
        yield from (f"validation: {conflict}" for conflict in study.validation.conflicts(study.exclude))
    yield from exhibit_conflicts(study)
    clusters = [name for model in (study, *models) for name in model.cluster_columns]
    groupings = [name for model in models for name in _random_groupings(model.formula or "")]
    if study.row_unit and not column_of_people(study, [*clusters, *groupings], study.labels):
        yield _whose_rows(study, [*clusters, *groupings])
    if study.visit and not (clusters or study.long or any("|" in (model.formula or "") for model in models)):
        yield "visit needs to know whose visits they are. Give cluster, the column that identifies the people."
    of_all = [*_conflicts_of_options(study, models[:1]), *(_conflicts_of_model(models[0], study) if models else ())]
    yield from of_all
    for name, model in zip(names, models, strict=True):
        conflicts = [*_conflicts_of_options(model.changed(subgroups=[]), []), *_conflicts_of_model(model, study)]
        conflicts += [*_conflicts_of_stacked_sets(model, study), *_conflicts_with_validation(model, study)]
        yield from (f'model "{name}": {conflict}' for conflict in conflicts if conflict not in of_all)
    for outcome in outcomes:
        conflicts = [*_conflicts_of_options(outcome, [outcome]), *_conflicts_of_model(outcome, outcome)]
        conflicts += _conflicts_of_stacked_sets(outcome, study)
        yield from (f'outcome "{outcome.name}": {conflict}' for conflict in conflicts if conflict not in of_all)


def model_names(study: Study) -> list[str]:
    return [model.name or f"Model {place}" for place, model in enumerate(study.each_model(), 1)]


def _conflicts_of_stacked_sets(analysis: Study, study: Study) -> Iterator[str]:
    remedy = "For the complete rows, add a [[sensitivity]] entry with impute = 0."
    if study.imputed and not analysis.imputed:
        yield f"without imputed, every stacked set would count as further rows. {remedy}"
    elif study.imputed and analysis.impute == 0 and study.impute != 0:
        yield f"impute = 0 does not undo imputed here. {remedy}"


def _conflicts_with_validation(model: Study, study: Study) -> Iterator[str]:
    replaced = {name.casefold() for name in study.validation.derive} if study.validation else set()
    for name, expression in model.derive.items():
        if name.casefold() in replaced and study.derive.get(name, expression) != expression:
            yield f"it derives {name} in its own way, which validation would replace. Give its column another name."


def _conflicts_of_options(study: Study, models: Sequence[Study]) -> Iterator[str]:
    """`models` holds the main one, if there is one."""
    if study.weights and not study.weight_type:
        yield (
            'weights needs weight_type: "frequency" if a row stands for that many identical cases, "sampling" if '
            "the weights undo unequal chances of selection."
        )
    if study.weight_type and not study.weights:
        yield "weight_type needs weights, the column that holds them."
    if study.strata and study.weight_type == "frequency":
        yield 'strata describes a survey, whose weights are not frequencies. Set weight_type = "sampling".'
    if study.strata and study.bootstrap_method == "bca":
        yield 'bootstrap_method bca is not offered with strata. Use "percentile" or "basic".'
    if study.strata and study.bootstrap_fraction < 1:
        yield "bootstrap_fraction does not apply with strata, where the design sets a resample's size. Leave it out."
    if study.subgroups and not study.exposure and study.style != "plain":
        yield "subgroups needs exposure, the predictor whose estimate it compares. Name it."
    if len(set(study.subgroups)) < len(study.subgroups):
        yield "subgroups names one variable twice. Keep one."
    if study.subgroups and study.exposure and models and models[0].l1_share is not None:
        yield (
            "subgroups is not offered after shrinkage, which leaves no intervals or tests. Leave out one of subgroups "
            "and penalty."
        )
    if study.impute == 1:
        yield "One imputation would treat its values as observed. Set impute to at least 2, such as 20."
    if study.impute and study.imputed:
        yield "impute makes imputations, and imputed takes ready ones. Keep one of them."
    if study.imputed in study.derive:
        yield "imputed names a derived column. Name the data's own column of sets."
    if study.auxiliary and not study.impute:
        yield "auxiliary needs impute. Set impute = 20, or leave auxiliary out."
    if study.show_intervals == "bootstrap" and study.imputing:
        yield 'show_intervals = "bootstrap" is not offered with imputation, which draws no resamples. Leave it out.'
    if study.show_intervals == "bootstrap" and study.bootstrap == 0 and not study.imputing:
        yield 'show_intervals = "bootstrap" needs resamples, and bootstrap is 0. Leave one of them out.'


def _conflicts_of_model(model: Study, study: Study) -> Iterator[str]:
    yield from _conflicts_of_two_clusters(model)
    yield from propensity_conflicts(model)
    if model.alpha != "cv" and model.penalty in (None, "firth") and not study.models:
        yield "alpha needs a penalty of ridge, lasso or elastic-net. Add one, or leave alpha out."
    if model.l1_ratio != 0.5 and model.penalty != "elastic-net" and not study.models:
        yield 'l1_ratio applies to penalty = "elastic-net" alone. Choose that, or leave l1_ratio out.'
    if model.solver == "gd" and model.l1_share:
        yield f'solver gd needs a smooth objective, and the penalty {model.penalty} is not. Use "proximal" or "auto".'
    if model.penalty == "firth" and model.first_order:
        yield 'The penalty firth is fitted by Newton\'s method alone. Use solver = "auto", without step.'
    if model.step and model.solver == "newton":
        yield 'step is for the solvers "gd" and "proximal". Choose one of them, or leave step out.'
    if model.strata and model.covariance not in ("auto", "model"):
        yield "covariance does not apply with strata, where the standard errors follow the design. Leave it out."
    if model.imputing and (model.l1_share is not None or model.penalty == "firth"):
        yield (
            f"The penalty {model.penalty} is not offered with imputation, since Rubin's rules need a likelihood's "
            "own standard errors. Leave one of them out."
        )
    if model.imputing and model.interval == "profile":
        yield (
            "Profile intervals are not offered with imputation, whose intervals are by Rubin's rules. Leave "
            "interval out."
        )
    shares_rows = study.same_rows is not False and all(
        getattr(model, key) == getattr(study, key) for key in CHOOSING_ROWS
    )
    if shares_rows and model.cluster != study.cluster and (study.strata or study.imputing):
        yield (
            f"A model's own cluster is not offered with {'strata' if study.strata else 'imputation'}, where all "
            "models share one design. Set cluster at the top level alone."
        )
    if model.mediator and not model.exposure:
        yield "mediator needs exposure, the predictor whose effect may pass through it. Name it."
    if model.correlation and not model.cluster:
        yield "correlation needs cluster, the column that says which rows belong together. Name it."
    if model.correlation in ("ar1", "unstructured") and not model.visit_column:
        yield (
            f'correlation = "{model.correlation}" needs visit, the column that says on which occasion a row was '
            'measured. Name it; or if the rows have no order, use "exchangeable".'
        )
    if model.correlation and model.strata:
        yield "correlation is not offered with strata, where the standard errors follow the design. Leave it out."
    if model.imputing and model.bootstrap:
        yield NO_BOOTSTRAP_OF_IMPUTATIONS
    if model.cluster and not model.strata and model.covariance in ("hc3", "scaled"):
        yield f'covariance {model.covariance} is not defined for a cluster. Use "jackknife", or leave it out.'


def _conflicts_of_two_clusters(model: Study) -> Iterator[str]:
    columns = model.cluster_columns
    if len(columns) > 2:
        yield f"cluster names {len(columns)} columns, and at most two are offered. Keep the two with fewest clusters."
    elif len(set(columns)) < len(columns):
        yield f"cluster names {columns[0]} twice. Name it once."
    elif len(columns) == 2:
        others = {name: getattr(model, name) for name in ("strata", "correlation", "propensity", "mediator")}
        others[f'penalty = "{model.penalty}"'] = model.l1_share is not None
        for name in filter(others.get, others):
            yield f"Two-way clusters are not offered with {name}. Leave it out, or give cluster one column."
