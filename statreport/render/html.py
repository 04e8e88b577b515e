"""One self-contained page."""

import base64
import re

from markupsafe import Markup, escape

from statreport.document import Document, Figure, Span
from statreport.render.layout import UNBREAKABLE, lay_out
from statreport.render.templating import fill

# Outside the templates, so that a stranger's cannot make the page run a script or load anything.
OPENING = """<!DOCTYPE html>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
"""


def _inline(spans: list[Span]) -> Markup:
    parts = []
    for span in spans:
        pieces = UNBREAKABLE.split(span.text)
        if len(pieces) == 3 and not pieces[0] + pieces[2]:
            pieces = [span.text]
        html = "".join(
            f'<span class="whole">{escape(p)}</span>' if place % 2 else str(escape(p)) for place, p in enumerate(pieces)
        )
        for tag, wanted in (("code", span.code), ("em", span.emphasis), ("strong", span.strong)):
            html = f"<{tag}>{html}</{tag}>" if wanted else html
        parts.append(f'<a href="{escape(span.link)}">{html}</a>' if span.link else html)
    return Markup("".join(parts))


def _picture(figure: Figure) -> str:
    """As an image, not inline, since the ids of inlined figures collide."""
    return "data:image/svg+xml;base64," + base64.b64encode(figure.image("svg")).decode()


def render(document: Document, name: str, figures: str) -> dict[str, bytes]:
    page = fill("html", lay_out(document, _inline, _picture), document.templates)
    return {name: (OPENING + re.sub(r"(?i)\A\s*<!doctype html>\s*", "", page)).encode()}
