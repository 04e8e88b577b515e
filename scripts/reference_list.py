"""The page of references, from the list that reports cite."""

from statreport.report.citation_forms import AUTHOR_YEAR
from statreport.report.references import alphabetical
from statreport.text.bibliography import Source
from statreport.text.document import Span, parts_of, plain_text

OPENING = """<!-- Written by `make generated` from statreport/text/bibliography.py. -->

# References

A report cites these sources for the methods that it used, and lists only those that it cites.
[Styles](styles.md#citations) says how they are written, and [Methods](methods.md) what is computed.

| Cited for | Source |
|---|---|
"""


def _row(source: Source) -> str:
    parts = parts_of(AUTHOR_YEAR.entry(source.value))
    entry = "".join(f"*{plain_text(part)}*" if isinstance(part, Span) else plain_text(part) for part in parts)
    return f"| {source.value.cited_for} | {entry} |\n"


def text() -> str:
    return OPENING + "".join(map(_row, alphabetical(Source)))
