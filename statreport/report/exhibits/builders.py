"""What makes each kind of exhibit from the stored results."""

from collections.abc import Callable, Iterable

from statreport.report.describing import correlation_matrix, description_figures, groups_as_rows, scatter_plot
from statreport.report.exhibits import row_forests, row_tables, showing
from statreport.report.style import Style
from statreport.results.study_records import Results
from statreport.study.exhibit_options import ExhibitOptions
from statreport.text.document import Figure, Table

Builder = Callable[[Results, Style, ExhibitOptions], Iterable[Table | Figure]]
"""Its blocks may have any key. If a figure's caption is a tuple, the author's takes the place of its first part."""

BUILDERS: dict[tuple[type, str], Builder] = {
    (Table, "rows"): row_tables.table_of_rows,
    (Figure, "rows"): row_forests.forests_of_rows,
    (Table, "show"): showing.show_table,
    (Figure, "show"): showing.show_figure,
    (Table, "describe"): groups_as_rows.table,
    (Figure, "describe"): description_figures.figures,
    (Table, "correlate"): correlation_matrix.table,
    (Figure, "correlate"): correlation_matrix.heat_map,
    (Figure, "scatter"): scatter_plot.figures,
}
