"""For a medical journal: crude and adjusted effects with their intervals, and a forest plot."""

from collections.abc import Iterator

from statreport.report.model_view import ModelView
from statreport.report.style import Style
from statreport.report.tables import exposure_table, main_table, side_by_side
from statreport.text.document import Table
from statreport.text.vocabulary import VOCABULARIES


class EffectTables:
    """Where several models share an exposure, the paper shows it alone, and the supplement has the rest."""

    stub = "Characteristic"
    of_effects = True

    def main(self, view: ModelView) -> Table:
        return exposure_table.table(view) if exposure_table.applies(view) else main_table.table(view)

    def further(self, view: ModelView) -> Iterator[Table]:
        if not exposure_table.applies(view):
            yield from side_by_side.together(view)
        yield from side_by_side.apart(view)

    def in_supplement(self, view: ModelView) -> Iterator[Table]:
        if exposure_table.applies(view):
            yield main_table.table(view, named=True)
            yield from side_by_side.together(view)

    def effects_key(self, view: ModelView) -> str:
        return exposure_table.KEY if exposure_table.applies(view) else "estimates"

    def introduction(self, view: ModelView, term: str) -> str:
        return ""


STYLE = Style(words=VOCABULARIES["medical"], tables=EffectTables())
