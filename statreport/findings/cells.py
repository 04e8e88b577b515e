"""Cells that were read as what they stand for, rather than as they are stored."""

from statreport.errors import counted
from statreport.findings.finding import AlwaysNote, Labels, QuotesCells
from statreport.findings.remedies import as_categories, setting

USUAL_CENTURY = 1930
"""Years of two digits lie in the hundred from this one on, as in a spreadsheet, unless the study says otherwise."""


class TwoDigitYears(QuotesCells):
    code = "two-digit-year"
    century: int
    example: str
    read_as: str
    earliest: str
    latest: str

    def warns(self) -> bool:
        return self.century == USUAL_CENTURY

    def message(self, labels: Labels) -> str:
        example, read_as, earliest, latest = (
            self.cell(date, labels) for date in (self.example, self.read_as, self.earliest, self.latest)
        )
        return (
            f"{labels.column(self.column)} has two-digit years, which were placed in {self.century} to "
            f'{self.century + 99}, so "{example}" is {read_as} and they run from {earliest} to {latest}. If that is '
            "wrong, set century to the first of the right hundred years, or write four digits."
        )


class PeriodsAsDates(AlwaysNote):
    code = "number-format"
    column: str
    period: str

    def message(self, labels: Labels) -> str:
        return (
            f"The {self.period} in {labels.variable(self.column)} were read as the dates on which they begin. For "
            f"Stata's count of {self.period} since 1960, set {setting('as_is', [self.column])}."
        )


class TimesOfDay(AlwaysNote):
    code = "number-format"
    column: str

    def message(self, labels: Labels) -> str:
        return (
            f"The times in {labels.variable(self.column)} were read as days, so 6:00:00 is 0.25. If each is a "
            f"category, set {as_categories(self.column)}."
        )


class ZerosRestored(AlwaysNote):
    code = "number-format"
    column: str
    rows: int

    def message(self, labels: Labels) -> str:
        return (
            f"In {labels.variable(self.column)}, 5.4e-79 ({counted(self.rows, 'row')}) was read as zero: it is what "
            "pandas makes of a zero in a SAS transport file."
        )


class SeveralAnswers(QuotesCells, AlwaysNote):
    code = "number-format"
    example: str

    def message(self, labels: Labels) -> str:
        return (
            f"{labels.subject(self.column)} has cells with several answers, such as "
            f'"{self.cell(self.example, labels)}", so each combination of answers is a category.'
        )
