"""What a study says of its file: a codebook's rows, and the layout of a wide one."""

import re
from typing import Annotated, Literal

from pydantic import Field

from statreport import limits
from statreport.errors import StatReportError, shortened
from statreport.study.spellings import FromArray, Level, Name, OptionTable, Word, option

_LABELLED_CODE = re.compile(r"(.+?)(?<![<>])=(.*)", re.DOTALL)
"""The first "=" parts code from label, unless it is that of a code such as "<=20"."""


class VariableOptions(OptionTable):
    """One row of a codebook."""

    label: str = option("", "its words in the report")
    unit: str = option("", "its unit, such as years")
    type: Annotated[Literal["number", "category", "ordered"] | None, Word] = option(None, "number, category or ordered")
    values: str = option("", 'its codes and their labels in order, such as "1=Low; 2=High"')
    missing: Level = option("", 'the codes that mean missing, such as "98; 99"')

    @property
    def is_category(self) -> bool:
        return self.type != "number" and bool(self.type or self.values)

    def value_labels(self) -> dict[str, str]:
        """By code, in the order written. Codes that are all without labels stand for themselves."""
        items = _items(self.values, r"[;\n]")
        matches = [_LABELLED_CODE.fullmatch(item) for item in items]
        if any(matches) and not all(matches):
            raise StatReportError(
                f'values has "{shortened(items[matches.index(None)])}", which is no code=label. Write them as '
                '"1=Low; 2=High"; a label cannot hold ";".'
            )
        codes = [match[1].strip() if match else item for match, item in zip(matches, items, strict=True)]
        labels = [(match and match[2].strip()) or code for match, code in zip(matches, codes, strict=True)]
        for what, texts in (("code", codes), ("label", labels)):
            if len(set(texts)) < len(texts):
                twice = next(text for place, text in enumerate(texts) if text in texts[:place])
                raise StatReportError(
                    f'values has the {what} "{shortened(twice)}" twice. Give each once; the option levels merges codes.'
                )
        return dict(zip(codes, labels, strict=True))

    def missing_codes(self) -> list[str]:
        """Each may be written as its code, its label or both."""
        code_of = {label: code for code, label in self.value_labels().items()}
        items = [item for part in _items(self.missing, r"[;\n]") for item in _items(part, r", (?=-?\d)")]
        codes = [match[1].strip() if (match := _LABELLED_CODE.fullmatch(item)) else item for item in items]
        codes = [code if code in code_of.values() else code_of.get(code, code) for code in codes]
        for code in codes:
            if code not in code_of.values() and re.fullmatch(
                r"[<>]=? ?-?[\d.]+|-?\d+(( *(,|-|to|thru) *| +)-?\d+)+", code
            ):
                raise StatReportError(f'missing has "{shortened(code)}". List each code by itself, as in "97; 98; 99".')
        return codes


def _items(text: str, separator: str) -> list[str]:
    return [item.strip() for item in re.split(separator, text) if item.strip()]


class LongOptions(OptionTable):
    id: Name = option(..., "the column that identifies a row of the wide file")
    time: Name = option(..., "a name for the new column that says which occasion a row is")
    at: Annotated[list[Annotated[Level, Field(min_length=1)]], FromArray] = option(
        ..., f"a list of 2 to {limits.LEVELS:,} occasions, as numbers or texts", min_length=2, max_length=limits.LEVELS
    )
    columns: dict[Name, Annotated[list[Name], FromArray]] = option(
        ..., "a table of new column = the wide file's columns, one for each occasion", min_length=1
    )
