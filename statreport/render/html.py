"""One self-contained page."""

import base64
import re

from markupsafe import Markup, escape

from statreport.render.layout import lay_out
from statreport.render.notes_box import lifted
from statreport.render.runs import TextRun
from statreport.render.templating import fill
from statreport.text.document import Document, Figure
from statreport.text.typeset import one_line

# Outside the templates, so that a stranger's cannot make the page run a script or load anything.
OPENING = """<!DOCTYPE html>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
"""


def _content(run: TextRun) -> str:
    if len(run.pieces) == 1:  # a cell that holds nothing else is kept whole by its own style
        return str(escape(run.text))
    return "".join(
        escape(one_line(piece)) if isinstance(piece, str) else f'<span class="whole">{escape(piece.spelt())}</span>'
        for piece in run.pieces
    )


def _inline(runs: list[TextRun]) -> Markup:
    parts = []
    for run in runs:
        html = _content(run)
        for tag, wanted in (("code", run.code), ("em", run.emphasis), ("strong", run.strong)):
            html = f"<{tag}>{html}</{tag}>" if wanted else html
        parts.append(f'<a href="{escape(run.link)}">{html}</a>' if run.link else html)
    return Markup("".join(parts))


def _address(svg: bytes) -> str:
    """A figure is an image, not inline, since the ids of inlined figures collide."""
    return "data:image/svg+xml;base64," + base64.b64encode(svg).decode()


def render(document: Document, name: str, figures: str) -> dict[str, bytes]:
    box, document = lifted(document, _inline)
    laid = lay_out(document, _inline, lambda figure: _address(figure.image("svg")))
    for block, entry in zip(document.blocks, laid["blocks"], strict=True):
        if isinstance(block, Figure):
            entry["narrow_source"] = _address(narrow) if (narrow := block.narrow()) else None
    laid["blocks"][:0] = box
    page = fill("html", laid, document.templates)
    return {name: (OPENING + re.sub(r"(?i)\A\s*<!doctype html>\s*", "", page)).encode()}
