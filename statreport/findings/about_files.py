"""Which parts of a file were taken for data, and which were not."""

from collections.abc import Sequence
from typing import Literal

from statreport.errors import listed, quoted
from statreport.findings.finding import AlwaysNote, AlwaysWarning, Finding, Labels


class SheetChosen(AlwaysNote):
    code = "sheet"
    sheet: str
    hidden: bool

    def message(self, labels: Labels) -> str:
        kind = "hidden sheet" if self.hidden else "sheet"
        return f'The {kind} "{self.sheet}" was read; the option sheet chooses another.'


class SheetByNumber(AlwaysNote):
    code = "sheet"
    number: str
    sheet: str

    def message(self, labels: Labels) -> str:
        return f'Sheet {self.number} is "{self.sheet}": hidden sheets and charts do not count.'


class MergedCells(AlwaysNote):
    code = "sheet"
    columns: Sequence[str]

    def message(self, labels: Labels) -> str:
        names = listed(labels.variable(column) for column in self.columns)
        return f"In {names}, the value of a merged cell was given to each of the rows that it spans."


class AboutFileRows(Finding):
    source: str
    row_numbers: Sequence[int]

    def rows(self) -> str:
        noun = "row" if len(self.row_numbers) == 1 else "rows"
        return f"{noun} {listed(sorted(self.row_numbers), 5)} of {self.source}"


class TotalsLeftOut(AboutFileRows, AlwaysNote):
    code = "totals-row"
    captions: Sequence[str]

    def message(self, labels: Labels) -> str:
        return (
            f"The totals or summary in {self.rows()} ({quoted(self.captions)}) was left "
            "out. Delete it from the file to confirm, or change its label if it holds data."
        )


class TotalsReadAsData(AboutFileRows, AlwaysWarning):
    code = "totals-row"
    captions: Sequence[str]

    def message(self, labels: Labels) -> str:
        return (
            f"{quoted(self.captions)} labels {self.rows()}, read as data. "
            "If these are totals of other rows, delete them or use the option exclude."
        )


class ShortRows(AboutFileRows, AlwaysWarning):
    code = "short-rows"

    def message(self, labels: Labels) -> str:
        return (
            f"There are fewer cells than headers in {self.rows()}; the last cells were "
            "read as missing. Check that no cell was lost further left."
        )


class SkippedRows(AboutFileRows, AlwaysNote):
    code = "skipped-rows"
    kind: Literal["header", "headings", "footnote", "stray"]

    def message(self, labels: Labels) -> str:
        subjects = {
            "header": "A repeat of the header",
            "headings": "More of the header, such as questions or units",
            "footnote": "A note below the data",
            "stray": "A cell outside the table",
        }
        return f"{subjects[self.kind]}, in {self.rows()}, was skipped."
