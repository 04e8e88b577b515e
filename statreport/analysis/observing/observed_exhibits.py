"""The numbers of a study's exhibits of observed data, each on the rows of its analysis."""

from collections.abc import Collection, Iterator, Mapping

from statreport.analysis.observing.correlating import correlations
from statreport.analysis.observing.group_summaries import summarised
from statreport.analysis.observing.observed_rows import ObservedRows
from statreport.analysis.observing.scatter_lines import fitted_lines
from statreport.data.drawing.study_sample import draw_sample
from statreport.data.reading.sources import Data
from statreport.errors import StatReportError
from statreport.families.choice import reads_classes
from statreport.questions.analyses import under
from statreport.results.observed_records import Observed
from statreport.study.exhibit_options import ExhibitOptions
from statreport.study.options import Study

Analyses = Collection[str | None]
"""By their names. None also stands for the main one."""


def _exhibits(study: Study, analyses: Analyses) -> Iterator[tuple[str, ExhibitOptions, str | None]]:
    """Each one of these analyses' rows, with its kind and its analysis."""
    for kind, exhibits in (("table", study.tables), ("figure", study.figures)):
        for exhibit in exhibits:
            analysis = next(iter(exhibit.of), None)
            if exhibit.observed and analysis in analyses:
                yield kind, exhibit, analysis


def _heading(kind: str, exhibit: ExhibitOptions) -> str:
    if exhibit.name.startswith("{{"):
        return f"The placeholder {exhibit.name}"
    return f'{kind.capitalize()} "{exhibit.name}"'


def _analyses_in(study: Study, part: Study) -> Analyses:
    """Those of a `part` of the study: some models that share their rows, an outcome or a sensitivity analysis."""
    names = [model.name for model in study.each_model()]
    given = {model.name for model in part.each_model()}
    unnamed = {f"Model {place}" for place, name in enumerate(names, 1) if name is None and None in given}
    return {*given, *unnamed} | ({None} if not names or names[0] in given else set())


def shown_columns(study: Study, part: Study) -> list[str]:
    """Those that the sample of a `part` of the study must hold. They choose no rows."""
    exhibits = _exhibits(study, _analyses_in(study, part)) if study.tables or study.figures else ()
    return [
        name
        for _, exhibit, _ in exhibits
        for name in (*exhibit.describe, *exhibit.correlate, *exhibit.scatter, *exhibit.by)
    ]


def check_columns(data: Data, study: Study, part: Study) -> None:
    """Refuses what it can of the exhibits of a `part` of the study, before its values are imputed."""
    if not (shown := shown_columns(study, part)):
        return
    rows = ObservedRows(draw_sample(data, part, classes=reads_classes(part), shown=shown)[0], part)
    for kind, exhibit, _ in _exhibits(study, _analyses_in(study, part)):
        with under(_heading(kind, exhibit)):
            rows.groups(exhibit.by)
            for name in exhibit.describe:
                rows.recorded(name, "describe")
            for name in (*exhibit.correlate, *exhibit.scatter):
                rows.measured(name, exhibit.kind)


def observe(study: Study, rows: Mapping[str | None, ObservedRows]) -> dict[str, Observed]:
    """The exhibits of the analyses whose `rows` are given."""
    found = {}
    for kind, exhibit, analysis in _exhibits(study, rows):
        with under(_heading(kind, exhibit)):
            elsewhere = None if rows[analysis] is rows.get(None) else analysis
            found[exhibit.name] = observed_for(rows[analysis], exhibit, elsewhere, kind == "figure")
    return found


def observed_for(
    observed: ObservedRows, exhibit: ExhibitOptions, analysis: str | None = None, is_figure: bool = False
) -> Observed:
    groups = observed.groups(exhibit.by)
    record = Observed(
        analysis=analysis,
        population=observed.population(),
        by=groups.by,
        levels=groups.orders,
        groups=groups.levels,
        n=[observed.count(slice(None)), *map(observed.count, groups.rows)],
    )
    if exhibit.describe:
        record.variables = summarised(observed, exhibit, groups, is_figure)
        return record
    option = "correlate" if exhibit.correlate else "scatter"
    measured = [observed.measured(name, option) for name in exhibit.correlate or exhibit.scatter]
    columns = {column.name: values for column, values in measured}
    if len(columns) < max(len(measured), 2):
        raise StatReportError(f"{option} needs {'two' if exhibit.scatter else 'two or more'} columns, each named once.")
    record.columns = [column for column, _ in measured]
    if exhibit.correlate:
        record.correlations = correlations(observed, columns)
    else:
        x, y = columns.values()
        record.lines = fitted_lines(observed, x, y, groups, exhibit.points)
    return record
