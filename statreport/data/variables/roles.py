"""The columns that a study's formulas and options name, by the part that each plays."""

from collections.abc import Callable, Iterable, Sequence

from statreport.data.formula.terms import Formula, Written, columns_of
from statreport.study.options import Study


class Roles:
    """Each list holds the columns of all the study's models, which share their rows."""

    def __init__(self, formulas: Sequence[Formula], study: Study) -> None:
        self.formulas = list(formulas)
        self.outcomes = self.columns(lambda formula: formula.outcomes)
        self.predictors = self.columns(lambda formula: formula.used)
        self.inputs = self.columns(lambda formula: [*formula.companions, *formula.used])
        self.further_clusters = [
            name for model in study.each_model() for name in model.cluster_columns if name not in study.cluster_columns
        ]
        self.sampling = [
            name for name in (study.weights, *study.cluster_columns, study.strata, *self.further_clusters) if name
        ]
        self.visits = [model.visit_column for model in (study, *study.each_model()) if formulas and model.visit_column]
        self.needed = list(
            dict.fromkeys([*self.outcomes, *self.inputs, *self.sampling, *self.visits, *study.auxiliary])
        )
        """All that a row must have."""
        self.fixed = {
            *self.sampling,
            *self.visits,
            *self.columns(lambda formula: formula.companions),
            *self.columns(lambda formula: formula.outcomes if formula.times or formula.strata else ()),
        }
        """What the design fixed, and is never imputed: weights, follow-up and its end, who is a case in a set."""

    def columns(self, parts: Callable[[Formula], Iterable[Written]]) -> list[str]:
        """The columns in some parts of every formula."""
        return columns_of(written for formula in self.formulas for written in parts(formula))
