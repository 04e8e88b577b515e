"""How a column's cells were read, and what they may mean instead. Cells are quoted as the file spells them."""

from collections.abc import Sequence

from statreport.errors import counted, listed, quoted
from statreport.findings.finding import AlwaysNote, AlwaysWarning, Finding, Labels, QuotesCells
from statreport.findings.remedies import as_categories, in_formula, setting_for

RECALCULATE = "Open the workbook in a spreadsheet program, recalculate it and save it."


def _if_codes(column: str) -> str:
    return f"If they are codes, set {as_categories(column)}."


def uncalculated_formulas(name: str, rows: int, first_row: int) -> str:
    """The cause, for the finding and for the refusal of a column that holds nothing else."""
    return (
        f"{name} holds formulas that were saved without their results, in {counted(rows, 'row')} "
        f"(first in row {first_row})"
    )


def mixed_percentages(name: str, span: tuple[float, float], example: str, row: int) -> str:
    """The cause, for the finding and for the refusal where the scale cannot be told."""
    low, high = span
    return (
        f'{name} mixes numbers ({low:g} to {high:g}) with percentages typed as text, such as "{example}" in row {row}'
    )


class UncalculatedFormulas(AlwaysWarning):
    code = "uncalculated"
    column: str
    rows: int
    first_row: int

    def message(self, labels: Labels) -> str:
        cause = uncalculated_formulas(labels.column(self.column), self.rows, self.first_row)
        return f"{cause}; they were read as missing. {RECALCULATE}"

    def question(self) -> str:
        """What is said before anything is read, where the study has not accepted the gaps."""
        cause = uncalculated_formulas(Labels().column(self.column), self.rows, self.first_row)
        return f"{cause}; they would be read as missing. {RECALCULATE}"


class RoundedCodes(AlwaysWarning):
    code = "long-number"
    column: str

    def message(self, labels: Labels) -> str:
        return (
            f"{labels.column(self.column)} holds codes of 16 digits or more that were saved as numbers, which loses "
            "their last digits, so different codes may have become one. Export the column again as text."
        )


class MergedLongNumbers(AlwaysWarning):
    code = "long-number"
    column: str
    written: int
    distinct: int

    def message(self, labels: Labels) -> str:
        return (
            f"{labels.column(self.column)} was read as numbers, which keep about 16 digits, so its {self.written:,} "
            f"longer values became {self.distinct:,}. {_if_codes(self.column)}"
        )


class LeadingZeros(QuotesCells, AlwaysWarning):
    code = "text-codes"
    example: str

    def message(self, labels: Labels) -> str:
        return (
            f'{labels.column(self.column)} holds text with leading zeros, such as "{self.cell(self.example, labels)}", '
            f"but was read as numbers. {_if_codes(self.column)}"
        )


class TextReadAsNumbers(QuotesCells, AlwaysNote):
    code = "number-format"
    example: str

    def message(self, labels: Labels) -> str:
        return (
            f'{labels.column(self.column)} holds text, such as "{self.cell(self.example, labels)}", but was read as '
            f"numbers. {_if_codes(self.column)}"
        )


class DurationsAsDays(AlwaysNote):
    code = "number-format"
    column: str

    def message(self, labels: Labels) -> str:
        return f"The durations in {labels.variable(self.column)} were read as days."


class SignDropped(QuotesCells, AlwaysNote):
    code = "number-format"
    sign: str

    def message(self, labels: Labels) -> str:
        return (
            f'The numbers in {labels.variable(self.column)} were read without their "{self.cell(self.sign, labels)}".'
        )


class ThousandsMark(QuotesCells, AlwaysNote):
    code = "number-format"
    example: str

    def message(self, labels: Labels) -> str:
        example = self.cell(self.example, labels)
        return f'In {labels.variable(self.column)}, the mark in "{example}" was read as separating thousands.'


class MixedPercentages(QuotesCells, AlwaysWarning):
    code = "number-format"
    span: tuple[float, float]
    """Of the cells that are numbers."""
    example: str
    row: int
    read_as: float

    def message(self, labels: Labels) -> str:
        cause = mixed_percentages(labels.column(self.column), self.span, self.cell(self.example, labels), self.row)
        read_as = self.cell(f"{self.read_as:g}", labels)
        return f"{cause}. To match the numbers, that was read as {read_as}. Write them alike to confirm."


class TruthsMerged(QuotesCells, AlwaysNote):
    code = "true-false"
    spellings: Sequence[str]
    levels: Sequence[str]

    def message(self, labels: Labels) -> str:
        spellings = quoted(self.cell(text, labels) for text in self.spellings)
        levels = quoted(self.cell(level, labels) for level in self.levels)
        return (
            f"{labels.column(self.column)} says true and false in several ways ({spellings}), which were merged into "
            f"{levels}, with 1 as true. If that is wrong, write them alike."
        )


class SpellingsMerged(QuotesCells, AlwaysNote):
    code = "level-case"
    read_as: dict[str, str]

    def message(self, labels: Labels) -> str:
        merged = listed(
            f'"{self.cell(text, labels)}" as "{self.cell(level, labels)}"' for text, level in self.read_as.items()
        )
        return f"In {labels.variable(self.column)}, spellings that differ only by case were merged: {merged}."


class TextReadAsMissing(Finding):
    code = "missing-text"
    column: str
    text: str
    rows: int
    among_codes: bool
    """Whether the levels are abbreviations, of which the text could be one."""

    def warns(self) -> bool:
        return self.among_codes

    def message(self, labels: Labels) -> str:
        return (
            f'"{self.text}" in {labels.variable(self.column)} ({counted(self.rows, "row")}) was read as missing. If it '
            'is a real level, set missing_values = [""] so that only empty cells are missing.'
        )


class TextKeptAsLevel(AlwaysNote):
    code = "missing-text"
    column: str
    text: str
    rows: int

    def message(self, labels: Labels) -> str:
        return (
            f"{quoted([self.text])} in {labels.variable(self.column)} ({counted(self.rows, 'row')}) was kept as a "
            f"level. If it means missing, set {setting_for('missing_values', self.column, [self.text])}."
        )


class PartlyLabelled(QuotesCells, AlwaysNote):
    code = "partly-labelled"
    rows: int
    meanings: dict[str, str]
    """The label that the file gives each code."""

    def message(self, labels: Labels) -> str:
        meanings = listed(
            f'{self.cell(code, labels)} = "{self.cell(meaning, labels)}"' for code, meaning in self.meanings.items()
        )
        return (
            f"{labels.column(self.column)} was read as numbers, though it has labelled codes in "
            f"{counted(self.rows, 'row')}: {meanings}. If all its values are "
            f"categories, set {as_categories(self.column)}."
        )


class IdentifierAsQuantity(AlwaysWarning):
    code = "identifier"
    column: str
    distinct: int
    rows: int

    def message(self, labels: Labels) -> str:
        return (
            f"{labels.column(self.column)} looks like an identifier ({self.distinct:,} distinct whole numbers in "
            f"{counted(self.rows, 'row')}), but was fitted as a quantity, as the formula asks. If that was not meant, "
            f"remove {in_formula(self.column)} from it."
        )


class IntegerCodes(AlwaysNote):
    code = "integer-codes"
    column: str
    distinct: int
    span: tuple[float, float]

    def message(self, labels: Labels) -> str:
        low, high = self.span
        return (
            f"{labels.subject(self.column)} took only {self.distinct} whole values ({low:.0f} to {high:.0f}), which "
            f"were fitted as numbers with equal steps. If they are codes for categories, set "
            f"{as_categories(self.column)}."
        )
