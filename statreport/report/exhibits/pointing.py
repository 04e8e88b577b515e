"""Where the report's sentences point once the author's exhibits have replaced or moved the automatic ones."""

from collections.abc import Sequence

from statreport.report.exhibits.building import Exhibit
from statreport.report.exhibits.chosen_columns import analysis_columns
from statreport.report.exhibits.chosen_rows import ChosenRows
from statreport.report.exhibits.row_tables import has_errors
from statreport.report.model_view import ModelView
from statreport.report.prose import shown_of
from statreport.report.tables import regression_table
from statreport.study.exhibit_options import ExhibitOptions


def redirections(main: ModelView, exhibits: Sequence[Exhibit]) -> dict[str, str | None]:
    """A pointer follows an exhibit that was moved, and is dropped where its successor may lack what it points to."""
    made = [exhibit for exhibit in exhibits if exhibit.blocks]
    dropped = [exhibit.options.name for exhibit in made if not _has_what_is_quoted(main, exhibit.options)]
    moved = {exhibit.moves: exhibit.options.name for exhibit in made if exhibit.moves}
    asked = (exhibit.options for exhibit in made)
    further = {shown_of(one.of[0], one.show): one.name for one in asked if one.show and one.of}
    described = {shown_of(one.options.name, "description"): one.options.name for one in made}
    return dict.fromkeys(dropped) | moved | further | described


def _has_what_is_quoted(main: ModelView, exhibit: ExhibitOptions) -> bool:
    """Whether it has the main model's estimates that sentences quote from the table of its name, on their scale."""
    if exhibit.name == "table1" and exhibit.show == "case-mix":
        return True
    of_effects = exhibit.name == main.style.tables.effects_key(main)
    if not exhibit.rows or not (of_effects or exhibit.name == regression_table.KEY):
        return False
    errors = has_errors(exhibit, main.style)
    if errors != (not of_effects and not main.style.tables.of_effects):
        return False
    chosen = ChosenRows(exhibit.row_options, analysis_columns(main, exhibit, numbered=False), errors)
    column = next((column for column in chosen.columns if column.tag == main.model.name), None)
    quoted = [main.model.exposure] if main.model.exposure else main.predictors
    return column is not None and all(chosen.shows(column, term) for term in quoted)
