"""Which of a study's models are fitted on one sample."""

from collections.abc import Sequence
from typing import NamedTuple, Self

from pydantic import PrivateAttr

from statreport.data.formula.terms import columns_of, parse_formula
from statreport.data.samples.absorbed_effects import absorbs_counts
from statreport.study.options import Study
from statreport.study.variations import CHOOSING_ROWS


class StudyOfSample(Study):
    """Some models that choose their rows alike, as a study whose top level is the first of them."""

    _members: Sequence[Study] = PrivateAttr(())

    @classmethod
    def of(cls, models: Sequence[Study]) -> Self:
        study = cls.model_construct(**vars(models[0]))
        study._members = models
        return study

    def each_model(self) -> list[Study]:  # type: ignore[override]
        return list(self._members)


class RowGroup(NamedTuple):
    places: list[int]
    """Of its models, among the study's."""
    study: Study
    """One that has just those models."""


def row_groups(study: Study) -> list[RowGroup]:
    """The main model's first, which alone reads the columns of Table 1."""
    models = study.each_model()
    places: dict[str, list[int]] = {}
    for place, model in enumerate(models):
        places.setdefault(repr(_what_decides_rows(model, place)), []).append(place)
    if len(places) == 1 and all(getattr(models[0], key) == getattr(study, key) for key in CHOOSING_ROWS):
        return [RowGroup(list(range(len(models))), study)]
    return [
        RowGroup(group, StudyOfSample.of([models[at].changed(table1=None) if group[0] else models[at] for at in group]))
        for group in places.values()
    ]


def _what_decides_rows(model: Study, place: int) -> list[object]:
    """Models share a sample, and so its imputations, where these are equal."""
    formula = parse_formula(model.formula or "")
    deciding: list[object] = [getattr(model, key) or None for key in CHOOSING_ROWS]
    if not model.same_rows:
        deciding.append(sorted(columns_of([*formula.outcomes, *formula.times, *formula.cbind])))
    if not model.same_rows and absorbs_counts(formula, model):
        deciding.append(sorted(formula.absorbed))  # a level with only zeros does inform other models
    if model.imputing or model.strata:
        deciding.append(model.cluster)
    if model.matching:
        deciding.append([model.propensity, model.exposure])
    if model.impute:
        deciding.append(model.seed)
    if model.same_rows is False:
        # Imputation fills every predictor, so only what it leaves alone can cost one model rows that another keeps.
        deciding.append([sorted(columns_of(formula.companions)), formula.absorbed] if model.impute else place)
    return deciding


def picks_other_rows(model: Study, main: Study) -> bool:
    return (model.select, model.exclude) != (main.select, main.exclude)
