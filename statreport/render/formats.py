"""The formats of a report, by suffix."""

from importlib import import_module

from statreport.text.document import Document

FORMATS = {"html": "html", "md": "markdown", "docx": "word", "pdf": "pdf", "tex": "latex"}
PICTURES = ("svg", "png", "pdf")


def render(document: Document, suffix: str, name: str, figures: str = "figures") -> dict[str, bytes]:
    """The file `name`, and any pictures that it needs in the folder `figures`, by relative path."""
    return import_module(f"statreport.render.{FORMATS[suffix]}").render(document, name, figures)
