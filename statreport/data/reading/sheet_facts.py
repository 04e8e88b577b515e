"""What calamine cannot tell about a sheet, read from the XML of an .xlsx or .ods file before its cells are."""

import io
import posixpath
import re
import zipfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree

from statreport import limits
from statreport.data.reading.unpacking import too_large, workbook_limit
from statreport.errors import StatReportError

Merge = tuple[tuple[int, int], tuple[int, int]]
"""The row and column of its first cell and of its last, from 0."""
SMALL_RANGE = 1_000_000
_LAST_CELL = re.compile(rb'dimension ref="\w+:([A-Z]+\d+)"')
_REFERENCE = re.compile(rb' r="[A-Z]*(\d+)"')
_FAR_COLUMN = re.compile(rb' r="([A-Z]{2,3})\d')
_MERGE = re.compile(rb'mergeCell ref="([A-Z]+\d+):([A-Z]+\d+)"')
_SHARED = re.compile(rb't="s"[^<]*<(?:\w+:)?v>(\d+)<')
_NO_RESULT = re.compile(rb"(?:f>|<f [^>]*/>)\s*(?:</(?:\w+:)?c>|<(?:\w+:)?v ?(?:/>|><))")
_ZERO_RESULT = re.compile(rb"(?:f>|<f [^>]*/>)\s*<(?:\w+:)?v>0<")
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_KIND = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"


@dataclass(frozen=True)
class SheetFacts:
    sparse: bool = False
    """The cells span a huge, nearly empty range, all of which calamine would hold in memory."""
    uncalculated: dict[int, list[int]] = field(default_factory=dict)
    """By row, the columns of the formulas that were saved without a result; both count from 0."""
    merges: Sequence[Merge] = ()


def inspect_xlsx(path: Path, name: str) -> SheetFacts:
    with zipfile.ZipFile(path) as archive:
        parts = {part.lower(): part for part in archive.namelist()}
        if "xl/workbook.xml" not in parts:
            return SheetFacts()
        book = ElementTree.fromstring(archive.read(parts["xl/workbook.xml"]))
        links = ElementTree.fromstring(archive.read(parts["xl/_rels/workbook.xml.rels"]))
        part = parts.get(_sheet_part(book, links, name).lower())
        xml = archive.read(part) if part else b""
        shared = archive.read(parts["xl/sharedstrings.xml"]) if "xl/sharedstrings.xml" in parts else b""
    _refuse_repeated_text(xml, shared, path)
    stale = any(element.get("fullCalcOnLoad") in ("1", "true") for element in book.iterfind("{*}calcPr"))
    has_gaps = _NO_RESULT.search(xml) or (stale and _ZERO_RESULT.search(xml))
    merged = _MERGE.findall(xml, max(xml.rfind(b"sheetData>"), 0))
    return SheetFacts(
        sparse=_range_cells(xml) > max(SMALL_RANGE, len(xml)),
        uncalculated=_uncalculated(xml, stale) if has_gaps else {},
        merges=[(_place(first.decode()), _place(last.decode())) for first, last in merged],
    )


def _range_cells(xml: bytes) -> int:
    """How many cells lie from A1 to the furthest row and column. Some programs state no range, or that of one cell."""
    if last := _LAST_CELL.search(xml[:4096]):
        row, column = _place(last[1].decode())
        return (row + 1) * (column + 1)
    final = _REFERENCE.match(xml, max(xml.rfind(b' r="'), 0))
    letters = {b"Z", *_FAR_COLUMN.findall(xml)}
    return (int(final[1]) if final else 0) * (1 + max(_place(f"{name.decode()}1")[1] for name in letters))


def _refuse_repeated_text(xml: bytes, shared: bytes, path: Path) -> None:
    """A text is stored once however many cells show it, but calamine makes a copy for each."""
    lengths = [len(text) for text in re.split(rb"</(?:\w+:)?si>", shared)]
    limit = workbook_limit(path)
    if max(lengths) * xml.count(b't="s"') > limit:
        uses = Counter(int(match[1]) for match in _SHARED.finditer(xml))
        if sum(length * uses[place] for place, length in enumerate(lengths)) > limit:
            raise too_large(path, limit)


def _sheet_part(book: ElementTree.Element, links: ElementTree.Element, name: str) -> str:
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    for sheet in book.iterfind("{*}sheets/{*}sheet"):
        for key, link in sheet.items():
            if sheet.get("name") == name and key.endswith("}id"):
                return posixpath.normpath(posixpath.join("/xl", targets[link])).lstrip("/")
    return ""


def _place(reference: str) -> tuple[int, int]:
    """The row and column of a reference such as AB12, from 0."""
    letters = reference.rstrip("0123456789")
    column = sum((ord(letter) - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters)))
    return int(reference[len(letters) :]) - 1, column - 1


def _uncalculated(xml: bytes, stale: bool) -> dict[int, list[int]]:
    """The formulas without a result. In a `stale` workbook, which asks to be recalculated, every result may be 0."""
    results = {}
    for _, element in ElementTree.iterparse(io.BytesIO(xml)):
        if element.tag.endswith("}row"):
            for cell in element.iterfind("{*}c[@r]"):
                is_text = cell.get("t") in ("str", "inlineStr") and len(cell) > 1  # such a result may be empty
                if cell.find("{*}f") is not None and not is_text:
                    results[cell.attrib["r"]] = cell.findtext("{*}v", "")
            element.clear()
    placeholders = stale and set(results.values()) <= {"", "0"}
    columns: dict[int, list[int]] = {}
    for reference, result in results.items():
        if placeholders or not result:
            row, column = _place(reference)
            columns.setdefault(row, []).append(column)
    return columns


def inspect_ods(path: Path) -> dict[str, SheetFacts]:
    """The facts of all sheets, since calamine lays each out on opening. One element may stand for many cells."""
    with zipfile.ZipFile(path) as archive:
        xml = archive.read("content.xml")
    if not re.search(rb"number-(?:rows-spanned|(?:rows|columns)-repeated)", xml):
        return {}
    limit = workbook_limit(path)
    facts = {}
    merges: list[Merge] = []
    row = height = width = earlier_cells = letters = 0
    for _, element in ElementTree.iterparse(io.BytesIO(xml)):
        if element.tag == f"{_TABLE}table":
            facts[element.get(f"{_TABLE}name", "")] = SheetFacts(merges=merges)
            earlier_cells += height * width
            merges, row, height, width = [], 0, 0, 0
        elif element.tag == f"{_TABLE}table-row":
            rows = _count(element, "rows-repeated")
            column = 0
            for cell in element:
                columns = _count(cell, "columns-repeated")
                if (span := _count(cell, "rows-spanned")) > 1:
                    merges.append(((row, column), (row + span - 1, column)))
                column += columns
                if cell.get(_KIND):
                    height, width = row + rows, max(width, column)
                    letters += rows * columns * sum(map(len, cell.itertext()))
            row += rows
            element.clear()
            if earlier_cells + height * width > max(limits.SHEET_CELLS, len(xml)):
                raise StatReportError(
                    f"The cells of {path.name} reach row {height:,} and column {width:,}, past the limit of "
                    f"{limits.SHEET_CELLS:,} cells. Delete what lies outside the table, or save the data as CSV."
                )
            if letters > limit:
                raise too_large(path, limit)
    return facts


def _count(element: ElementTree.Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))
