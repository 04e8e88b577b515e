"""PDF through typst. The text travels as JSON, so none of it can become markup."""

import json
import re
import shutil
import tempfile
from pathlib import Path
from typing import Any

from statreport.render.layout import all_text, lay_out
from statreport.render.runs import TextRun
from statreport.render.templating import FOLDER
from statreport.system.extras import require
from statreport.text import typeset
from statreport.text.document import Document, Figure


def _inline(runs: list[TextRun]) -> list[dict[str, Any]]:
    def breakable(text: str) -> str:
        return re.sub(r"\S{23,}", lambda word: "\u200b".join(typeset.pieces(word[0], 8)), text)

    styles = ("strong", "emphasis", "code", "link")
    return [{"text": breakable(run.tied)} | {style: getattr(run, style) for style in styles} for run in runs]


def render(document: Document, name: str, figures: str) -> dict[str, bytes]:
    typst = require("pdf")
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)

        def picture(figure: Figure) -> str:
            (folder / f"{figure.key}.svg").write_bytes(figure.image("svg"))
            return f"{figure.key}.svg"

        (folder / "document.json").write_text(json.dumps(lay_out(document, _inline, picture)))
        shutil.copyfile(FOLDER / "pdf" / "page.typ", folder / "page.typ")
        # Only fonts that the text needs are offered, so that other installed fonts cannot change the bytes.
        (folder / "fonts").mkdir()
        styles = ("", "-Bold", "-Oblique", "-BoldOblique")
        fonts = [typeset.bundled_fonts() / f"DejaVuSans{style}.ttf" for style in styles]
        for path in fonts + list(map(Path, typeset.extra_fonts(all_text(document)))):
            shutil.copyfile(path, folder / "fonts" / path.name)
        content = typst.compile(
            str(folder / "page.typ"), root=temporary, font_paths=[str(folder / "fonts")], ignore_system_fonts=True
        )
    assert isinstance(content, bytes)
    return {name: content}
