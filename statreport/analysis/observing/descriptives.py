"""The descriptive statistics that a style shows in place of Table 1."""

from collections.abc import Sequence
from contextlib import suppress

from statreport.analysis.observing.group_summaries import summarised
from statreport.analysis.observing.observed_rows import ObservedRows
from statreport.errors import StatReportError
from statreport.report.styles import STYLES
from statreport.results.observed_records import Observed
from statreport.study.exhibit_options import ExhibitOptions
from statreport.study.options import Study

KEY = "table1"


def descriptives(study: Study, rows: ObservedRows, names: Sequence[str]) -> dict[str, Observed]:
    """Of all the rows, and of any groups that the author chose. Nothing, if the author composed Table 1.

    A column that the option describe would refuse, such as a date, is left out; the table's note names it.
    """
    summary = STYLES[study.style].descriptives
    if not summary or any(exhibit.name == KEY for exhibit in (*study.tables, *study.figures)):
        return {}
    by = study.table1.by if study.table1 else None
    try:
        groups = rows.groups([by] if by and by != "none" else [])
    except StatReportError:  # Table 1's own layout takes any groups that the author chose
        return {}
    variables = []
    for name in (name for name in names if name not in groups.by):
        exhibit = ExhibitOptions.model_construct(name=KEY, describe=[name], summary=list(summary))  # type: ignore[arg-type]
        with suppress(StatReportError):
            variables += summarised(rows, exhibit, groups, is_figure=False)
    record = Observed(
        analysis=None,
        population=rows.population(),
        by=groups.by,
        levels=groups.orders,
        groups=groups.levels,
        n=[rows.count(slice(None)), *map(rows.count, groups.rows)],
        variables=variables,
    )
    return {KEY: record} if variables else {}
