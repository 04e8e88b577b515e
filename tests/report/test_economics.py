"""The economists' table. The numbers are Wooldridge's, Introductory Econometrics, table 14.2."""

import re
import shutil
import subprocess

import pytest
from pypdf import PdfReader
from support import BIRTHS, ROOT, markdown, mentions

import statreport as sr
from statreport.text.document import plain_text


@pytest.fixture(scope="module")
def wages():
    return sr.run(ROOT / "reports/wages")


def test_models_are_columns_in_the_authors_order(wages):
    table = wages._composed[1]["estimates"]
    assert [column.title.split("\n")[1] for column in table.columns[1:]] == [
        "OLS",
        "Controls",
        "Year effects",
        "Worker effects",
    ]
    rows = {plain_text(row.cells[0]): list(map(plain_text, row.cells[1:])) for row in table.rows}
    assert rows["Union member"][2:] == ["0.182***", "0.080***"]
    assert rows["Married"][2:] == ["0.108***", "0.047**"]
    assert rows["Observations"] == ["4,360"] * 4
    assert rows["Worker fixed effects"] == ["No", "No", "No", "Yes"]
    assert [kind.removesuffix(" (jackknife)") for kind in rows["Standard errors"]] == [
        "Robust (HC1)",
        *["Clustered"] * 3,
    ]
    errors = [float(plain_text(cell).strip("()")) for cell in table.rows[1].cells[3:]]
    assert errors == pytest.approx([0.027, 0.023], abs=0.0011)  # the plain sandwich's, which the jackknife just exceeds


@pytest.mark.parametrize("options", [{"style": "economics", "exposure": "smoke"}, {"style": "economics"}, {}])
@pytest.mark.parametrize("formula", ["low ~ smoke + age", "race ~ smoke + age", "Surv(age, low) ~ smoke + lwt"])
def test_each_reader_gets_their_own_words(formula, options, tmp_path):
    text = markdown(sr.analyze(formula, BIRTHS, bootstrap=0, **options), tmp_path)
    assert not re.search(r"(?i)exposure|\brisks?\b" if options else r"(?i)exposure", text)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_a_saved_table_can_be_input_into_a_paper(wages, tmp_path):
    table = wages.save(tmp_path / "table.tex", table="estimates").read_text(encoding="utf-8")
    mentions(table, "0.080")
    for place, use in enumerate((r"\input{table}", r"\begin{table}\input{table}\end{table}")):
        body = rf"See Table~\ref{{tab:table}}. {use} Afterwards."
        (tmp_path / f"paper{place}.tex").write_text(
            rf"\documentclass{{article}}\begin{{document}}{body}\end{{document}}"
        )
    for name in ("paper0", "paper1", "table"):
        subprocess.run(["pdflatex", "-halt-on-error", name], cwd=tmp_path, check=True, capture_output=True, timeout=120)
        text = "".join(page.extract_text() for page in PdfReader(tmp_path / f"{name}.pdf").pages)
        mentions(text, "Table 1", "0.080", *(["Afterwards"] if name != "table" else []))
