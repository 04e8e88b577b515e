"""An exhibit of observed data as its table or figure sees it. It needs no model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from statreport.errors import listed
from statreport.report.number_format import NumberFormat
from statreport.report.style import Style
from statreport.report.words.display_names import Names
from statreport.report.words.study_names import MOST_CONSULTED
from statreport.results.observed_records import Measured, Observed, Population
from statreport.results.study_records import Results
from statreport.study.exhibit_options import ExhibitOptions
from statreport.study.options import Study
from statreport.study.spellings import level_text
from statreport.text.document import Text
from statreport.text.english import in_quotes, singular
from statreport.text.vocabulary import VOCABULARIES, Vocabulary

MOST_NAMED = 3
WEIGHTING = {
    "sampling": "All summaries were weighted by the sampling weights; counts were not.",
    "frequency": "The data were grouped, and each row counts as often as its frequency.",
    "trials": "Each row of the data counts once for each of its trials.",
    None: "",
}


def counted_rows(population: Population, count: int) -> str:
    return f"{count:,} {singular(population.unit) if count == 1 else population.unit}"


@dataclass(frozen=True)
class ObservedView:
    results: Results
    record: Observed
    numbers: NumberFormat
    everyday: bool = False
    """Whether its reader is no statistician."""
    words: Vocabulary = VOCABULARIES["medical"]

    @classmethod
    def of(cls, results: Results, style: Style, exhibit: ExhibitOptions) -> Self:
        return cls(results, results.observed[exhibit.name], style.numbers, everyday=bool(style.page), words=style.words)

    @cached_property
    def _study(self) -> Study:
        return Study.model_validate(self.results.study)

    @cached_property
    def names(self) -> Names:
        record = self.record
        levels = {variable.name: {row.level for row in variable.levels} for variable in record.variables}
        levels |= {name: {group[place] for group in record.groups} for place, name in enumerate(record.by)}
        levels |= {column.name: {"0", column.level} for column in record.columns if column.level}
        indicators = frozenset(name for name, values in levels.items() if values == {"0", "1"})
        spelt = {name: sorted(map(level_text, values))[:MOST_CONSULTED] for name, values in levels.items() if values}
        return Names(self.results.labels, self.results.phrases, indicators=indicators, levels=spelt)

    @property
    def confidence(self) -> str:
        return f"{self._study.confidence * 100:g}%"

    def subjects(self, names: Sequence[str]) -> str:
        """Some variables, inside a caption."""
        if len(names) > MOST_NAMED:
            return f"characteristics of the {counted_rows(self.record.population, self.record.n[0])}"
        return listed(map(self.names.words, names))

    @property
    def by_words(self) -> str:
        return f", by {listed(map(self.names.words, self.record.by))}" if self.record.by else ""

    def group_label(self, levels: Sequence[str], skip: int = 0) -> str:
        """Of the columns of `by` after the first `skip`. A level that would not tell its column has its name."""
        parts = []
        for name, level in zip(self.record.by[skip:], levels[skip:], strict=False):
            is_answer = self.names.answer(name, level) is not None
            parts.append(self.names.setting(name, level) if is_answer else self.names.group(name, level))
        return ", ".join(parts)

    def share_label(self, name: str, level: str) -> str:
        """Of a variable that one of its two levels stands for."""
        return self.names.variable(name) if self.names.answer(name, level) else self.names.coefficient(name, level)

    def column_label(self, column: Measured) -> str:
        return self.share_label(column.name, column.level) if column.level else self.names.variable(column.name)

    def scoring(self) -> Iterator[str]:
        """How categories became numbers."""
        columns = self.record.columns
        binary = [column for column in columns if column.level is not None]
        if any(column.level != "1" for column in binary):
            ones = {"yes" if self.names.answer(column.name, column.level) else "the level named" for column in binary}
            yield f"Variables with two levels are coded 1 for {' or for '.join(sorted(ones))}, and 0 otherwise."
        if scored := [self.names.words(column.name) for column in columns if column.coded]:
            yield f"The ordered levels of {listed(scored, len(scored))} count as their codes."

    def allowance(self, what: str) -> str:
        """`what` is in the plural, as "Tests" is."""
        population = self.record.population
        if population.dependence is None:
            return f"{what} treat the {population.unit} as independent."
        allowed = {
            "survey": "the survey's design",
            "sets": "the matching",
            "trials": "the trials that share a row of the data",
            "clusters": f"clustering by {' and '.join(map(self.names.words, population.cluster_columns))}",
        }
        return f"{what} allow for {allowed[population.dependence]}."

    def rows_notes(self) -> Iterator[Text]:
        """Which rows these are, so that the exhibit stands alone."""
        record, population = self.record, self.record.population
        whose = f" from {population.people:,} {self._study.unit}" if population.people else ""
        which = f", those of the analysis {in_quotes(record.analysis)}" if record.analysis else ""
        yield (self.numbers.symbol("N"), f" = {counted_rows(population, population.n)}{whose}{which}.")
        if population.weighting:
            yield WEIGHTING[population.weighting]
        if population.imputed:
            yield "Only observed values are described; imputed ones count as missing."

    def ungrouped(self, fate: str) -> Iterator[str]:
        record = self.record
        if record.by and (count := record.n[0] - sum(record.n[1:])):
            yield f"The {count:,} with no recorded {listed(map(self.names.words, record.by), last='or')} {fate}."
