"""Whether a test or a contrast is already a row of one of the manuscript's tables of models."""

from statreport.report.model_view import ModelView
from statreport.report.tables import regression_table
from statreport.study.exhibit_options import SUPPLEMENT


def is_a_row(view: ModelView, analysis: str, name: str) -> bool:
    """Of a table that the author composed, or of the regression table, which has them all."""
    tables = view.study.tables
    is_model = any(model.name == analysis for model in view.results.models)
    is_shown = view.study.sections is None or "estimates" in view.study.sections
    is_replaced = any(regression_table.KEY in (table.name, table.show) for table in tables)
    if is_model and is_shown and not is_replaced and not view.style.tables.of_effects:
        return True
    return any(
        (analysis in table.of if table.of else is_model) and any(row.row == name for row in table.row_options)
        for table in tables
        if table.place != SUPPLEMENT
    )
