"""The estimated covariance of a person's visits, for the supplement."""

from collections.abc import Iterator

from statreport.report.model_view import ModelView
from statreport.report.tables.table_parts import columns_of, in_blocks
from statreport.results.visit_records import VisitCovariance
from statreport.text.document import Row, Table

MOST_CORRELATED = 8


def tables(view: ModelView) -> Iterator[Table]:
    stored = view.model.visit_covariance
    if not stored:
        return
    column, numbers = view.study.visit_column or "", view.numbers
    visits = list(dict.fromkeys(row.visit for row in stored))
    earlier = visits[:-1][:MOST_CORRELATED]
    cells = {(row.outcome, row.visit, row.against): row for row in stored}

    def correlation(row: VisitCovariance | None) -> str:
        if row is None or row.visit == row.against:
            return ""
        return "–" if row.correlation is None else numbers.bounded(row.correlation, 2)

    def line(outcome: str, visit: str) -> Row:
        others = (correlation(cells.get((outcome, visit, other))) for other in earlier)
        return Row([view.names.level(column, visit), numbers.significant(cells[outcome, visit, visit].sd), *others])

    rows = in_blocks((view.wording.subject(name), [line(name, visit) for visit in visits]) for name in view.equations)
    titles = (f"Correlation with {view.names.level(column, visit)}" for visit in earlier)
    notes = ["These are of the residuals, by restricted maximum likelihood."]
    if (height := view.model.restricted_log_likelihood) is not None:
        notes.append(f"Restricted log-likelihood: {numbers.amounts(height, decimals=1)[0]}.")
    notes += ["A dash marks visits at which nobody was seen together."] * any(row.covariance is None for row in stored)
    notes += ["Correlations with later visits are not shown."] * (len(visits) - 1 > len(earlier))
    columns = columns_of(view.names.variable(column), "SD", *titles)
    yield Table("visit-covariance", "Standard deviations and correlations of the visits", columns, rows, notes)
