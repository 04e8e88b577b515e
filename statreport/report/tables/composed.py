"""A table of analyses is a list of lines, each with a cell for every analysis. Format comes last."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from statreport.report.model_view import ModelView
from statreport.report.words.term_lookup import ModelTerms
from statreport.results.description import OutcomeSummary
from statreport.results.estimate_records import Effect
from statreport.text.document import Column, Row, Text


@dataclass(frozen=True)
class AnalysisColumn:
    """One equation of an analysis."""

    view: ModelView
    equation: str
    tag: str
    """What the notes call the analysis: its name, or a number such as "(2)"."""
    varied_terms: ModelTerms | None = None
    """Those of a sensitivity analysis, which stores the estimates of its exposure alone."""

    @property
    def outcome(self) -> OutcomeSummary:
        return self.view.wording.summary(self.equation)

    @cached_property
    def terms(self) -> ModelTerms:
        model = self.view.model
        absorbed = (effect.columns for effect in model.absorbed)
        return self.varied_terms or ModelTerms.stored(model.stored.encoding, absorbed)

    def answers_for(self, outcome: str | None) -> bool:
        """Whether a test or contrast stands in this column. One across classes stands in its model's first."""
        return outcome == self.equation if self.view.several else self.equation == self.view.equations[0]

    def to_decimals(self, decimals: int | None) -> Self:
        if decimals is None:
            return self
        return replace(self, view=replace(self.view, style=self.view.style.to_decimals(decimals)))


Chosen = Callable[[AnalysisColumn, str], bool]
"""Whether a table shows that term of that column."""


def every_term(column: AnalysisColumn, term: str) -> bool:
    return True


def analyses_in(columns: Sequence[AnalysisColumn]) -> tuple[list[ModelView], list[str]]:
    """Each analysis once, and their tags."""
    views = {column.tag: column.view for column in columns}
    return list(views.values()), list(views)


@dataclass(frozen=True)
class Plotted:
    """An estimate as a forest plot needs it. Those of a ratio are logarithms."""

    subject: str
    comparison: str
    estimate: float | None
    limits: Sequence[float]
    measure: str
    """As in "risk ratio", or for a difference, what it is in."""
    ratio: bool
    effect: Effect | None = None


@dataclass(frozen=True)
class Cell:
    text: Text = ""
    beneath: Sequence[Text] = ()
    """Each goes in a further row, as a standard error does."""
    plotted: Plotted | None = None


@dataclass(frozen=True)
class Line:
    label: str
    cells: Sequence[Cell] = ()
    """Without any, it is a heading across the table."""
    depth: int = 0
    strong: bool = False
    ruled: bool = False
    overall: str = "All"
    """What its own cells are, if it heads other lines and becomes a column beside them."""

    @classmethod
    def of_texts(cls, label: str, texts: Sequence[Text]) -> Self:
        return cls(label, list(map(Cell, texts)))

    @property
    def filled(self) -> bool:
        return any(cell.text for cell in self.cells)


def rows_from(lines: Sequence[Line]) -> list[Row]:
    return [row for line in lines for row in _rows(line)]


def _rows(line: Line) -> Iterator[Row]:
    texts = [cell.text for cell in line.cells]
    yield Row([line.label, *texts], line.depth, line.strong, banner=not texts, ruled=line.ruled)
    for place in range(max((len(cell.beneath) for cell in line.cells), default=0)):
        texts = [cell.beneath[place] if place < len(cell.beneath) else "" for cell in line.cells]
        if any(texts):
            yield Row(["", *texts], continues=True)


def transposed(lines: Sequence[Line], labels: Sequence[str]) -> tuple[list[Column], list[Line]]:
    """A column for each line, under the headings above it, and a line for each of the labels."""
    columns, kept = [], []
    banner = ""
    above: list[str] = []
    for place, line in enumerate(lines):
        if not line.cells:
            banner = line.label
            continue
        above[line.depth :] = [line.label]
        heads_others = any(other.depth > line.depth for other in lines[place + 1 : place + 2])
        if line.filled or not heads_others:
            *headings, title = [banner, *above, *[line.overall] * heads_others]
            columns.append(Column(title, ": ".join(filter(None, headings))))
            kept.append(line)
    return columns, [Line(label, [line.cells[place] for line in kept]) for place, label in enumerate(labels)]
