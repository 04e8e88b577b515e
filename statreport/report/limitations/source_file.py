"""Where the file may have been misread."""

from statreport.report.limitations.case import Case, Limitation, of_a_column
from statreport.text.english import in_words


def _of_file_rows(one: str, several: str) -> Limitation:
    def specific(case: Case) -> str:
        count = len(case["row_numbers"])
        return (
            f"one row of the source file {one}"
            if count == 1
            else f"{in_words(count)} rows of the source file {several}"
        )

    return Limitation(f"some rows of the source file {several}", specific)


def _of_some_values(reason: str) -> Limitation:
    def specific(case: Case) -> str:
        values = "one value" if case["rows"] == 1 else f"{in_words(case['rows'])} values"
        return f"we treated {values} of {case.words('column')} as missing, {reason}"

    return Limitation(f"we treated some values as missing, {reason}", specific)


LIMITATIONS = {
    "uncalculated": _of_some_values("because the source file held formulas without results"),
    "long-number": of_a_column("long codes in {} lost their last digits, so different codes may have been merged"),
    "text-codes": of_a_column("the values of {} may be codes, but were treated as numbers"),
    "number-format": of_a_column(
        "the values of {} mixed percentages with plain numbers, and we assumed a common scale"
    ),
    "missing-text": _of_some_values("although the entry may denote a real category"),
    "two-digit-year": of_a_column("the years in {} had two digits, so their century was assumed"),
    "totals-row": _of_file_rows("may be a total, but was treated as data", "may be totals, but were treated as data"),
    "short-rows": _of_file_rows(
        "was incomplete, so its values may be misaligned", "were incomplete, so their values may be misaligned"
    ),
}
