"""The analyses that an exhibit is of, as columns."""

from dataclasses import replace
from itertools import groupby
from typing import Any

from statreport.report.model_view import ModelView
from statreport.report.sensitivity_view import SensitivityView, variations
from statreport.report.tables.composed import AnalysisColumn
from statreport.report.two_parts import has_parts
from statreport.report.words.term_lookup import ModelTerms
from statreport.results.estimate_records import Compared, Effect, Estimate, PredictorTest
from statreport.study.exhibit_options import ExhibitOptions


def analysis_columns(main: ModelView, exhibit: ExhibitOptions, *, numbered: bool) -> list[AnalysisColumn]:
    """One for each equation of each. Notes call them by their names, unless they are `numbered`."""
    models = {view.model.name: view for view in main.in_written_order()}
    varied = {analysis.record.name: analysis for analysis in variations(main)} if exhibit.of else {}
    columns = []
    for number, name in enumerate(exhibit.of or models, 1):
        if name in varied:
            record = varied[name].record
            terms = ModelTerms(record.terms, [*record.absorbed, *([stratum] for stratum in record.strata)])
            view = _with_its_estimates(main, varied[name])
        else:
            view, terms = models.get(name) or main.alone(name), None
            if has_parts(view) and varied.keys() & set(exhibit.of):  # which never give one part's ratio
                view = replace(view, model=view.model.as_overall().model_copy(update={"coefficients": []}))
        tag = f"({number})" if numbered else name
        columns += [AnalysisColumn(view, equation, tag, terms) for equation in view.equations]
    return columns


def _with_its_estimates(main: ModelView, analysis: SensitivityView) -> ModelView:
    """The view of a sensitivity analysis, whose tables hold the exposure's comparisons and none of the main model's."""
    record, view = analysis.record, analysis.view
    effects = []
    for _, members in groupby(analysis.rows, lambda row: (row.outcome, row.stratum)):
        fields = {*Compared.model_fields, *Estimate.model_fields, "stratum"}
        compared = [Effect(**row.model_dump(include=fields)) for row in members]
        if adoption := record.adoption:  # which has a row of its own
            compared = [row.model_copy(update=adoption.as_of(row, adoption.regression)) for row in compared]
        if (first := compared[0]).kind != "step":
            naming = first.model_dump(include={"outcome", "term", "kind", "against", "stratum"})
            effects.append(Effect(value=first.against, level=None, status="reference", **naming))
        effects += compared
    first_row = analysis.rows[0]
    alike: dict[str, Any] = {"held": {}}
    if all(row.comparable for row in analysis.rows) or not {"formula", "exposure"} & set(record.changes):
        alike = main.predictors[first_row.term].model_dump(include={"held", "relative_to"})
    tests = [
        PredictorTest(
            outcome=outcome,
            term=first_row.term,
            kind=first_row.kind,
            modifiers=list(first_row.stratum),
            nonlinear_p=None,
            p_value=None,
            df=0,
            **alike,
        )
        for outcome in ([None] if view.by_class else view.equations)
    ]
    data = main.data.model_copy(update={"flow": record.flow})
    emptied = ("coefficients", "terms", "thresholds", "tests", "contrasts", "risks", "marginal")
    update = {"name": record.name, "data": data, "effects": effects, "predictors": tests} | {key: [] for key in emptied}
    if "formula" in record.changes:
        update |= {"absorbed": [], "offsets": [], "strata": record.strata}
    return replace(view, model=view.model.model_copy(update=update))
