"""Each sensitivity analysis as the report sees it."""

from dataclasses import dataclass, replace

from statreport.report.adoption_view import as_adopted
from statreport.report.model_view import ModelView, as_differenced
from statreport.results.estimate_records import Effect
from statreport.results.sensitivity_records import SensitivityAnalysis, SensitivityEstimate
from statreport.study.options import Study
from statreport.text.english import in_quotes


@dataclass(frozen=True)
class SensitivityView:
    record: SensitivityAnalysis
    view: ModelView
    """The main view with this analysis's measure, outcome and method. Its tables are still the main model's."""
    rows: list[SensitivityEstimate]

    @property
    def name(self) -> str:
        return in_quotes(self.record.name)

    @property
    def judged(self) -> list[SensitivityEstimate]:
        """The estimates of which it can be said whether they agree."""
        return [row for row in self.rows if row.agrees is not None]

    @property
    def agrees(self) -> bool:
        return bool(self.judged) and all(row.agrees for row in self.judged)


def main_view(view: ModelView) -> ModelView:
    """The view with the model's own intervals and the Summary's quantity, as the other analyses have them."""
    view = as_differenced(view)
    return as_adopted(replace(view, study=view.study.changed(show_intervals="model"), model=view.model.as_overall()))


def counterpart(view: ModelView, row: SensitivityEstimate) -> Effect:
    """The main model's effect with which a comparable estimate is compared."""
    return next(effect for effect in main_view(view).predictors.comparisons() if row.compares_as(effect))


def variations(view: ModelView) -> list[SensitivityView]:
    entries = {entry["name"]: entry for entry in view.study.sensitivity}
    analyses = []
    for record in view.results.sensitivity_analyses:
        refit = record.model
        scored = refit.clusters and refit.robust and not refit.survey
        of_groups = {"random": record.random, "mixed": record.mixed, "adoption": record.adoption}
        model = view.model.model_copy(
            update=vars(refit)
            | of_groups
            | {"measure": refit.overall_measure, "bootstrap": None, "cluster_test": "score" if scored else None}
        )
        study = Study.model_validate(view.results.study).varied(entries[record.name])
        study = study.changed(cluster=refit.cluster_option or study.cluster, unit=view.study.unit)
        rows = [_judged(view, row) for row in view.results.sensitivity if row.name == record.name]
        two = model.two_periods
        if two and record.two_periods:
            model.two_periods = two.model_copy(update=vars(record.two_periods))
        differenced = bool(two and (record.two_periods or any(row.comparable for row in rows)))
        varied = replace(view, study=study, model=model, differenced=differenced)
        if view.elasticity and not any(row.comparable for row in rows):
            varied = replace(varied, elasticity=view.style.elasticity(varied, rows[0]) if len(rows) == 1 else None)
        analyses.append(SensitivityView(record, varied, rows))
    return analyses


def _judged(view: ModelView, row: SensitivityEstimate) -> SensitivityEstimate:
    """By the rule that the report states, whichever release stored the results."""
    return row.model_copy(update={"agrees": row.lies_within(counterpart(view, row))}) if row.comparable else row
