"""How a publication is named in the text, and written in a list of references."""

from collections.abc import Callable
from dataclasses import dataclass

from statreport.text.bibliography import Publication
from statreport.text.document import Span, Text


@dataclass(frozen=True)
class CitationForm:
    entry: Callable[[Publication], Text]
    mention: Callable[[Publication], str] | None = None
    """Its authors and year, as the text gives them. None where the text gives its number."""


def _numbered_entry(work: Publication) -> Text:
    opening = f"{work.byline}. {work.title}. "
    if work.is_book:
        return f"{opening}{work.outlet}; {work.year}."
    where = f";{work.volume}:{work.pages}" if work.volume else ""
    return (opening, Span(work.outlet, emphasis=True), f" {work.year}{where}.")


def _surnames(work: Publication, conjunction: str) -> str:
    first, *others = (surname for surname, _ in work.authors)
    return f"{first} et al." if len(others) > 1 else f" {conjunction} ".join([first, *others])


def _authors(work: Publication, conjunction: str) -> str:
    names = [f"{surname}, {'. '.join(initials)}." for surname, initials in work.authors]
    if work.has_more_authors:
        names.append("et al.")
    elif len(names) > 1:
        names[-1] = f"{conjunction} {names[-1]}"
    return ", ".join(names)


def _dated_entry(work: Publication, conjunction: str) -> Text:
    opening = f"{_authors(work, conjunction)} ({work.year}). "
    if work.is_book:
        return (opening, Span(work.title, emphasis=True), f". {work.outlet}.")
    outlet = f"{work.outlet}, {work.volume}" if work.volume else work.outlet
    return (f"{opening}{work.title}. ", Span(outlet, emphasis=True), f", {work.pages}." if work.pages else ".")


def _author_and_year(conjunction: str, before_year: str) -> CitationForm:
    return CitationForm(
        entry=lambda work: _dated_entry(work, conjunction),
        mention=lambda work: f"{_surnames(work, conjunction)}{before_year}{work.year}",
    )


NUMBERED = CitationForm(_numbered_entry)
AUTHOR_YEAR = _author_and_year("and", " ")
APA_AUTHOR_YEAR = _author_and_year("&", ", ")
