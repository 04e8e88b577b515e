"""The sections of a study that has no formula."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from statreport.errors import counted
from statreport.report.describing import description_tables
from statreport.report.describing.observed_view import WEIGHTING, ObservedView, counted_rows
from statreport.report.figures import flow_diagram
from statreport.report.notes import scale_notes
from statreport.report.sections import appendix_section, flow_section, methods_section, warnings_section
from statreport.report.style import Style
from statreport.report.tables.described_rows import counted_once
from statreport.results.observed_records import Observed, Population, SummarisedVariable
from statreport.results.study_records import Results
from statreport.study.options import Study
from statreport.text.document import Block, Heading, Paragraph, Text, joined


@dataclass(frozen=True)
class DescriptiveReport:
    results: Results
    study: Study
    style: Style
    population: Population

    @cached_property
    def _table_one(self) -> ObservedView:
        """As any other description. It may have one row a person."""
        table, population = self.results.table1, self.population
        if population.people == table.n[0]:
            population = population.model_copy(update={"n": table.n[0], "unit": self.study.unit, "people": None})
        variables = [
            SummarisedVariable(
                **vars(row), n=[n - (row.missing or [0] * len(table.n))[k] for k, n in enumerate(row.rows or table.n)]
            )
            for row in table.variables
        ]
        record = Observed(
            analysis=None,
            population=population,
            by=[table.by] if table.by else [],
            groups=[[level] for level in table.groups],
            n=table.n,
            variables=variables,
        )
        return ObservedView(self.results, record, self.style.numbers)

    @property
    def _whom(self) -> str:
        population = self.population
        whose = f" from {population.people:,} {self.study.unit}" if population.people else ""
        return counted_rows(population, population.n) + whose

    @property
    def title(self) -> str:
        return f"A description of {self._whom}{self._table_one.by_words}"

    def parts(self) -> dict[str, list[Block]]:
        """By the section's name, without its heading."""
        return {
            "warnings": list(warnings_section.limitations(self, self._table_one.names, self.population.unit)),
            "methods": [Paragraph(joined(self._methods()))],
            "flow": list(self._flow()),
            "table1": list(self._characteristics()),
            "appendix": [Heading("Reproducing this report", 2), *appendix_section.provenance(self)],
        }

    def _methods(self) -> Iterator[Text]:
        study, view = self.study, self._table_one
        records = self.results.observed.values()
        yield from methods_section.origin(study)
        yield from (told.text for told in scale_notes.method_sentences(self, view.names))
        yield "The analysis was descriptive, and no estimate was adjusted for other variables."
        if view.record.variables and not any(table.name == "table1" for table in study.tables):
            yield (
                "We summarised categories by counts and percentages, and numbers by the mean and standard deviation "
                "or, if skewed, by the median and quartiles."
            )
            if view.record.by:
                yield "Groups were compared by standardised mean differences."
        yield "Each summary used the values that were recorded; none was imputed."
        yield WEIGHTING[self.population.weighting]
        if any(record.correlations for record in records):
            yield "Correlations were Pearson's."
        if any(record.lines for record in records):
            yield "Straight lines were fitted by least squares."
        yield f"The data were {self.style.words.spelt('analysed')} in statreport {self.results.versions['statreport']}."

    def _flow(self) -> Iterator[Block]:
        data, population = self.results.data, self.population

        def rows(count: int) -> str:
            return counted_rows(population, count) if population.n == data.analysed else counted(count, "row")

        people = f"{population.people:,} {self.study.unit}" if population.people else ""
        whose = f", from {people}," if people else ""
        share = self.style.numbers.percent(data.analysed / data.rows)
        told = [
            f"All {rows(data.rows)}{whose} were described."
            if data.analysed == data.rows
            else f"Of {rows(data.rows)}, {data.analysed:,} ({share}%){whose} were described."
        ]
        if population.n != data.analysed:
            told.append(f"They represent {counted_rows(population, population.n)}.")
        yield from flow_section.exclusions(
            data, self._table_one.names, rows, told, [flow_section.missing(data, self._table_one.names, rows)]
        )
        if self.style.draws_flow and data.analysed < data.rows:
            yield flow_diagram.of_sample(data, self._table_one.names, rows, people, "described")

    def _characteristics(self) -> Iterator[Block]:
        view = self._table_one
        if not view.record.variables:
            return
        table = description_tables.described(view, "table1", [])
        population = view.record.population
        once = counted_once(view.record.variables, self.study.unit or "participants")
        notes = [*table.notes, *[once] * (population != self.population)]
        if omitted := self.results.table1.omitted:
            notes.append(f"{omitted:,} further variables are not shown.")
        caption = f"Characteristics of the {counted_rows(population, population.n)}{view.by_words}"
        yield replace(table, caption=caption, notes=notes)
