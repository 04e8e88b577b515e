"""A Word document, with real tables and styles that an author can change."""

import io
import zipfile
from dataclasses import dataclass, replace
from typing import Any

import docx
from docx.enum.section import WD_ORIENT
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH as Align
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Cm, Inches, Pt, RGBColor
from docx.table import _Cell

from statreport.render.layout import Laid, lay_out
from statreport.render.runs import TextRun
from statreport.text.document import Document
from statreport.text.typeset import one_line

TEXT_WIDTH = 17.0
TURNED_WIDTH = 25.7
WIDEST_DIGIT = 0.64
"""In ems, as in Verdana and DejaVu. A reader who lacks Times New Roman, whose digit is 0.5, may be given either."""
SHEETS = {
    Cm(width).pt / (WIDEST_DIGIT * size): (width, size)
    for width in (TEXT_WIDTH, TURNED_WIDTH)
    for size in (8.5, 8, 7.5, 7)
}
"""A table's width in centimetres and its type in points, by how many of those digits then fit across it."""
# Size, space before and space after, in points.
STYLES = {
    "Normal": (11, 0, 7),
    "Title": (19, 0, 8),
    "Heading 1": (13.5, 16, 5),
    "Heading 2": (11.5, 12, 4),
    "Heading 3": (11, 10, 3),
    "Caption": (10, 10, 4),
    "Table Text": (8.5, 1.5, 1.5),
    "Table Note": (8, 3, 10),
    "Code": (8.5, 0, 7),
    "Warning": (10.5, 0, 7),
    "List Entry": (11, 0, 3),
}


def _element(tag: str, **attributes: Any) -> Any:
    return OxmlElement(f"w:{tag}", {qn(f"w:{name}"): str(value) for name, value in attributes.items()})


def _blank() -> Any:
    word = docx.Document()
    page = word.sections[0]
    page.page_width, page.page_height = Cm(21), Cm(29.7)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Cm(2)
    for name, (size, before, after) in STYLES.items():
        style = word.styles[name] if name in word.styles else word.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        for themed in style.element.xpath(".//w:rFonts | .//w:pBdr"):
            themed.getparent().remove(themed)
        style.font.name = "Courier New" if name == "Code" else "Times New Roman"
        style.font.size = Pt(size)
        style.font.color.rgb = RGBColor(0, 0, 0)
        style.paragraph_format.space_before = Pt(before)
        style.paragraph_format.space_after = Pt(after)
        style.paragraph_format.line_spacing = 1.1 if name == "Normal" else 1.0
    word.styles["Caption"].font.bold = False
    word.styles["Warning"].paragraph_format.left_indent = Cm(0.3)
    border = _element("pBdr")
    border.append(_element("left", val="single", sz=18, space=6, color="C85200"))
    word.styles["Warning"].element.pPr.insert(0, border)
    footer = page.footer.paragraphs[0]
    footer.alignment = Align.CENTER
    footer._p.append(_element("fldSimple", instr="PAGE"))
    return word


def _write(paragraph: Any, runs: list[TextRun], strong: bool = False, emphasis: bool = False) -> Any:
    for run in runs:
        written = paragraph.add_run(run.tied if run.link in ("", run.text) else f"{run.tied} ({run.link})")
        if run.strong or strong:
            written.bold = True
        if run.emphasis or emphasis:
            written.italic = True
        if run.code:
            written.font.name = "Courier New"
            written.font.size = Pt(9.5)
    return paragraph


def _caption(word: Any, block: Laid) -> Any:
    paragraph = word.add_paragraph(style="Caption")
    if block["label"]:
        paragraph.add_run(block["label"] + ("\n" if block["label_above"] else ". ")).bold = True
    return _write(paragraph, block["caption"])


@dataclass(frozen=True)
class _Content:
    lines: list[list[TextRun]]
    align: Align | None = None
    underlined: bool = False
    span: int = 1
    depth: int = 0
    strong: bool = False
    emphasis: bool = False
    merged: str = ""
    """It is "restart" for a cell that takes in the one below, and "continue" for that."""


def _table_style(word: Any, size: float) -> str:
    """The smaller sizes are based on Table Text, so that a change of its font reaches them."""
    name = "Table Text" if size == STYLES["Table Text"][0] else f"Table Text {size:g} pt"
    if name not in word.styles:
        style = word.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        style.base_style, style.font.size = word.styles["Table Text"], Pt(size)
    return str(word.styles[name].style_id)


def _part(word: Any, part: Laid, width: float, size: float) -> None:
    columns, groups, rows = part["columns"], part["groups"], part["rows"]
    style = _table_style(word, size)
    table = word.add_table(0, len(columns))
    table.autofit = False
    for column, laid in zip(table.columns, columns, strict=True):
        column.width = Cm(width * laid["share"])
    margins = _element("tblCellMar")
    margins.extend(_element(side, w=60, type="dxa") for side in ("left", "right"))
    table._tbl.tblPr.find(qn("w:tblLayout")).addnext(margins)

    def add(cells: list[_Content], header: bool = False, kept: bool = True, top: bool = False) -> None:
        row = table._tbl.add_tr()
        row.get_or_add_trPr().extend(map(_element, ["cantSplit", "tblHeader"] if header else ["cantSplit"]))
        start = 0
        for content in cells:
            cell = _Cell(row.add_tc(), table)
            cell.width = Cm(width * sum(column["share"] for column in columns[start : start + content.span]))
            cell._tc.grid_span = content.span
            start += content.span
            if content.merged:
                cell._tc.vMerge = content.merged
            if rules := [side for side, wanted in (("top", top), ("bottom", content.underlined)) if wanted]:
                cell._tc.get_or_add_tcPr().append(borders := _element("tcBorders"))
                borders.extend(_element(side, val="single", sz=6, color="000000") for side in rules)
            if header:
                cell._tc.get_or_add_tcPr().append(_element("vAlign", val="bottom"))
            paragraph = cell.paragraphs[0]
            paragraph._p.style = style
            paragraph.alignment = content.align
            paragraph.paragraph_format.keep_with_next = kept or None
            paragraph.paragraph_format.left_indent = Pt(size * content.depth) if content.depth else None
            for place, line in enumerate(content.lines):
                if place:
                    paragraph.add_run(" \n")
                _write(paragraph, line, header or content.strong, content.emphasis)

    aligned = [Align.CENTER if column["centred"] else Align.RIGHT if column["numeric"] else None for column in columns]
    if groups:
        cells = [
            _Content([group["title"] or []], Align.CENTER, bool(group["title"]), group["span"]) for group in groups
        ]
        add(cells, header=True, top=True)
    cells = [_Content(column["lines"], align, underlined=True) for column, align in zip(columns, aligned, strict=True)]
    add(cells, header=True, top=not groups)
    for place, row in enumerate(rows, 1):
        last = place == len(rows)
        cells = [_Content(lines, align, underlined=last) for lines, align in zip(row["cells"], aligned, strict=False)]
        merged = "continue" if row["shares_label"] else "restart" if not last and rows[place]["shares_label"] else ""
        cells[0] = replace(cells[0], depth=row["depth"], strong=row["strong"], merged=merged)
        if row["banner"]:
            cells[0] = replace(cells[0], span=len(columns), strong=True, emphasis=True)
        leads = last or rows[place]["depth"] > row["depth"] or rows[place]["continues"]
        add(cells, kept=part["whole"] or row["banner"] or leads, top=row["ruled"])


def _turn_page(word: Any) -> None:
    """Starts a landscape section after a portrait one, or the reverse."""
    page = word.add_section()
    page.page_width, page.page_height = page.page_height, page.page_width
    page.orientation = WD_ORIENT.LANDSCAPE if page.page_width > page.page_height else WD_ORIENT.PORTRAIT


def _add(word: Any, block: Laid) -> None:
    match block["kind"]:
        case "heading" if block["opens_supplement"]:
            _write(word.add_paragraph(style="Title"), block["text"]).paragraph_format.page_break_before = True
        case "heading":
            _write(word.add_heading(level=block["level"]), block["text"])
        case "paragraph":
            _write(word.add_paragraph(style={"warning": "Warning", "quote": "Quote"}.get(block["role"])), block["text"])
        case "bullets":
            for entry in block["entries"]:
                mark = "•" if entry["number"] is None else f"{entry['number']}."
                paragraph = _write(word.add_paragraph(f"{mark}\t", style="List Entry"), entry["text"])
                paragraph.paragraph_format.left_indent = Cm(0.7 * (entry["depth"] + 1))
                paragraph.paragraph_format.first_line_indent = Cm(-0.7)
        case "code":
            word.add_paragraph(block["source"], style="Code")
        case "figure":
            paragraph = word.add_paragraph()
            paragraph.paragraph_format.keep_with_next = True
            picture = paragraph.add_run().add_picture(io.BytesIO(block["source"]), width=Inches(block["width"]))
            picture._inline.docPr.set("descr", "".join(run.text for run in block["alt"]))
            _caption(word, block).paragraph_format.space_after = Pt(12)
        case "table":
            width, size = SHEETS[block["page"]]
            if width == TURNED_WIDTH:
                _turn_page(word)
            _caption(word, block).paragraph_format.keep_with_next = True
            for place, part in enumerate(block["parts"]):
                if place:
                    word.add_paragraph("Continued", style="Table Note").paragraph_format.keep_with_next = True
                _part(word, part, width, size)
            _write(word.add_paragraph(style="Table Note"), block["notes"] or [])
            if width == TURNED_WIDTH:
                _turn_page(word)


def render(document: Document, name: str, figures: str) -> dict[str, bytes]:
    word = _blank()
    laid = lay_out(document, list, lambda figure: figure.image("png"), pages=list(SHEETS))
    if laid["title"]:
        _write(word.add_paragraph(style="Title"), laid["title"])
    if document.authors:
        word.add_paragraph(one_line(", ".join(document.authors)))
    for block in laid["blocks"]:
        _add(word, block)
    properties = word.core_properties
    properties._element.clear()  # the template's author and dates
    properties.title = one_line(document.title)[:255]
    properties.author = one_line(", ".join(document.authors))[:255]
    saved = io.BytesIO()
    undated = io.BytesIO()
    word.save(saved)
    with zipfile.ZipFile(saved) as source, zipfile.ZipFile(undated, "w") as target:
        for member in source.namelist():
            target.writestr(zipfile.ZipInfo(member), source.read(member), zipfile.ZIP_DEFLATED)
    return {name: undated.getvalue()}
