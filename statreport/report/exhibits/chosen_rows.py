"""The author's rows, as lines across the chosen analyses."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Literal

from statreport.report.tables import fact_lines, instrument_lines, part_lines, random_lines
from statreport.report.tables.adoption_lines import adoption_line
from statreport.report.tables.coefficient_lines import coefficient_lines
from statreport.report.tables.composed import AnalysisColumn, Cell, Line
from statreport.report.tables.effect_lines import effect_lines
from statreport.report.tables.mediation_tables import mediation_lines
from statreport.report.tables.question_lines import question_lines
from statreport.report.words.term_lookup import INTERCEPT, columns_in, is_written_as, means
from statreport.results.mediation_records import PARTS
from statreport.study.exhibit_options import RowOptions
from statreport.study.options import Study

RowKind = Literal["question", "fact", "term"]
MEDIATED = {"mediation": PARTS} | {f"{part}_effect": (part,) for part in PARTS}
FACTS = (*fact_lines.COUNTS, *fact_lines.METRICS, *instrument_lines.ROWS, "random", "groups", "adoption", *MEDIATED)


def asked_in(studies: Iterable[Study]) -> list[str]:
    """The names of their tests and contrasts."""
    return [name for study in studies for name in (*study.tests, *(contrast.name for contrast in study.contrasts))]


def kind_of_row(name: str, asked: Sequence[str]) -> RowKind:
    """Backticks make a term of a name that would mean something else."""
    return "question" if name in asked else "fact" if name in FACTS else "term"


@dataclass(frozen=True)
class ChosenRows:
    rows: Sequence[RowOptions]
    columns: Sequence[AnalysisColumn]
    errors: bool
    """Whether cells hold coefficients with their standard errors, rather than effects with their intervals."""
    percent: bool = True
    """Whether the effects on a logged outcome are percentage differences."""

    @cached_property
    def _asked(self) -> list[str]:
        return asked_in(column.view.study for column in self.columns)

    def named(self, kind: RowKind) -> list[str]:
        return [row.row for row in self.rows if row.row and kind_of_row(row.row, self._asked) == kind]

    @cached_property
    def _terms(self) -> list[str]:
        return self.named("term")

    def shows(self, column: AnalysisColumn, term: str) -> bool:
        """Whether any row has the estimates of that term, or among effects, of that predictor."""
        return any(self._means(name, column, term) for name in self._terms)

    def unmentioned(self, column: AnalysisColumn) -> list[Sequence[str]]:
        """The column's terms and absorbed effects that no row tells of."""
        held = [name for row in self.rows for name in row.has]
        shown = {term for term in column.view.predictors if not self.errors and self.shows(column, term)}

        def has_estimates(factors: Sequence[str]) -> bool:
            if self.errors:
                return not column.varied_terms and self.shows(column, ":".join(factors))
            return any(name in shown for factor in factors for name in (factor, *columns_in(factor)))

        exposure = column.view.model.exposure or ""
        terms = [factors for factors in column.terms.terms if not has_estimates(factors)]
        if column.varied_terms and self.shows(column, exposure):
            terms = [factors for factors in terms if not any(means(exposure, [factor]) for factor in factors)]
        return [
            factors for factors in (*terms, *column.terms.absorbed) if not any(means(name, factors) for name in held)
        ]

    def _means(self, name: str, column: AnalysisColumn, term: str) -> bool:
        if term == INTERCEPT:
            return name == INTERCEPT
        factors = next((factors for factors in column.terms.terms if ":".join(factors) == term), [term])
        if is_written_as(name, factors):
            return True
        if self.errors:  # a column's name stands for those of its terms that have no row of their own
            return means(name, factors) and not any(is_written_as(other, factors) for other in self._terms)
        # The effects of a curve are those of its column.
        curves = (factors[0] for factors in column.terms.terms if len(factors) == 1 and is_written_as(name, factors))
        return means(name, factors) or any(term in columns_in(curve) for curve in curves)

    def lines(self) -> list[tuple[RowOptions, list[Line]]]:
        """The terms of any zero part follow the last of the count part's."""
        made = [(row, self._lines(row)) for row in self.rows]
        if of_terms := [lines for row, lines in made if row.row in self._terms]:
            of_terms[0][:0] = part_lines.count_heading(self.columns)
            lines_of: part_lines.LinesOf = partial(coefficient_lines, chosen=self.shows)
            if not self.errors:
                lines_of = partial(effect_lines, chosen=self.shows, tests=False)
            of_terms[-1] += part_lines.zero_blocks(self.columns, lines_of)
        return made

    def _lines(self, row: RowOptions) -> list[Line]:
        label = row.label or ""
        if row.has:
            return [fact_lines.holding_line(self.columns, label, row.has)]
        if row.text:
            texts = dict(zip(dict.fromkeys(column.tag for column in self.columns), row.text, strict=True))
            return [Line.of_texts(label, [texts[column.tag] for column in self.columns])]
        if not row.row:
            return [Line(label)]
        lines = self._named_lines(row.row, [column.to_decimals(row.digits) for column in self.columns])
        blank = [Cell()] * len(self.columns)
        lines = lines or [Line(self.columns[0].view.names.variable(row.row), blank)]
        if not label:
            return lines
        if sum(line.depth == 0 for line in lines) == 1:
            return [replace(lines[0], label=label), *lines[1:]]
        return [Line(label, blank), *(replace(line, depth=line.depth + 1, strong=False) for line in lines)]

    def _named_lines(self, name: str, columns: Sequence[AnalysisColumn]) -> list[Line]:
        def chosen(column: AnalysisColumn, term: str) -> bool:
            return self._means(name, column, term)

        match kind_of_row(name, self._asked), name:
            case "question", _:
                return question_lines(columns, [name], errors=self.errors)
            case "term", _:
                if self.errors:
                    return coefficient_lines(columns, chosen)
                return list(effect_lines(columns, chosen, percent=self.percent))
            case _, "n":
                return [fact_lines.size_line(columns, "Observations" if self.errors else "N")]
            case _, "events":
                return [Line.of_texts("Events", list(map(fact_lines.events_text, columns)))]
            case _, "random":
                return random_lines.component_lines(columns, variances=not self.errors)
            case _, "adoption":
                return [adoption_line(columns, errors=self.errors)]
            case _ if name in MEDIATED:
                return mediation_lines(columns, MEDIATED[name])
            case _, "first_stage" | "overidentification":
                return [instrument_lines.line(columns, name)]
            case _, "groups":
                return random_lines.group_lines(columns)
            case _, "observed":
                return list(fact_lines.observed_lines(columns))
        return [fact_lines.metric_line(columns, name)]
