"""A Word document as LibreOffice lays it out, in a font much wider than the one it asks for."""

import re
import shutil
import subprocess

import docx
import pypdf
import pytest
from support import survey

import statreport as sr

pytestmark = pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")


@pytest.mark.slow
def test_seven_models_fit_one_page_and_nothing_breaks_in_a_wide_font(tmp_path):
    frame = survey()
    frame["y"] = -0.0634 * frame["x"] - 0.00123 * frame["age"] + (frame.index % 7) / 100
    terms = ["x", "x + age", "x + group", "x + treated", "x + age + group", "x + age + treated", "x + group + treated"]
    models = [{"name": f"Model {place}", "formula": f"y ~ {right}"} for place, right in enumerate(terms, 1)]
    labels = {"x": "Electroencephalographic score"}
    options = {"style": "economics", "labels": labels, "sections": ["estimates"], "bootstrap": 0}
    path = sr.analyze("y ~ x", frame, models=models, exposure="x", **options).save(tmp_path / "report.docx")
    word = docx.Document(path)
    for style in word.styles:
        if getattr(style, "font", None) and style.font.name == "Times New Roman":
            style.font.name = "DejaVu Serif"
    word.save(path)
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", "--headless", profile, "--convert-to", "pdf", "--outdir", tmp_path, path]
    subprocess.run(command, check=True, capture_output=True, timeout=120)
    pages = [page.extract_text().replace("\u00a0", " ") for page in pypdf.PdfReader(tmp_path / "report.pdf").pages]

    def unbreakable(table):
        cells = (cell.text for row in table.rows for cell in row.cells)
        return {piece.replace("\u00a0", " ") for text in cells for piece in re.split(r"[ \n-]", text)}

    [regressions] = [table for table in word.tables if any(piece.endswith("***") for piece in unbreakable(table))]
    assert len(regressions.columns) == 8
    assert any(all(piece in page for piece in unbreakable(regressions)) for page in pages)
    for table in word.tables:
        assert [piece for piece in unbreakable(table) if not any(piece in page for page in pages)] == []
