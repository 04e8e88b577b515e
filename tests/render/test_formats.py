"""What every format must do."""

import csv
import html
import io
import json
import re
import shutil
import subprocess
import sys

import docx
import pandas as pd
import pypdf
import pytest
from markdown_it import MarkdownIt
from support import BIRTHS, SURVEY, contents, mentions, refusal, survey

import statreport as sr

AWKWARD = ["<script>x</script>", "a|b", "{{ x }}", "*_y_*", r"\input{z}", "$5 & 9%", "#[k]", "=1+1", "`t` ~^"]
needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")


def text_of(path):
    """What a reader sees."""
    if path.suffix == ".tex":
        run = subprocess.run(
            ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", path.name], cwd=path.parent, capture_output=True
        )
        assert run.returncode == 0, run.stdout[-2000:]
        path = path.with_suffix(".pdf")
    if path.suffix == ".pdf":
        return " ".join(page.extract_text() for page in pypdf.PdfReader(path).pages)
    if path.suffix == ".docx":
        return " ".join(paragraph.text for paragraph in docx.Document(path).element.xpath("//w:p"))
    source = path.read_text(encoding="utf-8")
    page = MarkdownIt().enable(["table", "strikethrough"]).render(source) if path.suffix == ".md" else source
    assert "<script" not in page
    return html.unescape(re.sub("<[^>]*>", "", page))


def squeezed(text):
    return re.sub(r"[\s\u200b]", "", text)


every_format = pytest.mark.parametrize("suffix", ["html", "md", "docx", "pdf", pytest.param("tex", marks=needs_latex)])


@pytest.fixture(scope="module")
def awkward():
    frame = survey()
    frame["kind"] = [AWKWARD[row % len(AWKWARD)] for row in frame.index]
    options = {"title": " ".join(AWKWARD), "authors": AWKWARD[:2], "labels": {"x": AWKWARD[4], "ill": AWKWARD[5]}}
    return sr.analyze("ill ~ x + kind + `a|b`", frame.rename(columns={"age": "a|b"}), bootstrap=50, **options)


@pytest.fixture(scope="module")
def births():
    return sr.analyze("low ~ smoke + age + lwt + race + preterm + ht + ui", BIRTHS, exposure="smoke", bootstrap=50)


@pytest.mark.slow
@every_format
def test_awkward_labels_stay_text(suffix, awkward, tmp_path):
    for table in (None, "estimates"):
        shown = squeezed(text_of(awkward.save(tmp_path / f"report.{suffix}", table=table)))
        mentions(shown, *map(squeezed, AWKWARD))


@pytest.mark.slow
@every_format
def test_each_format_holds_the_numbers(suffix, births, tmp_path):
    shown = squeezed(text_of(births.save(tmp_path / f"report.{suffix}")))
    mentions(shown, "2.33(1.06to5.29)", "29/115(25)", "15.2percentagepoints", "Table2.", "FigureS1.", "STROBE")


@pytest.mark.parametrize("table", ["estimates", "coefficients"])
def test_csv_holds_no_spreadsheet_formula(table, awkward, tmp_path):
    text = awkward.save(tmp_path / "table.csv", table=table).read_text(encoding="utf-8")
    cells = [cell for row in csv.reader(io.StringIO(text)) for cell in row]
    assert "'=1+1" in cells and not any(cell.startswith("=") for cell in cells)


def test_tidy_tables_keep_every_digit(births, tmp_path):
    saved = pd.read_csv(births.save(tmp_path / "coefficients.csv"), dtype=str)
    assert list(map(float, saved["estimate"])) == [
        row["estimate"] for row in births.to_dict()["models"][0]["coefficients"]
    ]


def test_word_has_real_tables_and_described_pictures(births, tmp_path):
    word = docx.Document(births.save(tmp_path / "report.docx"))
    assert any([cell.text for cell in row.cells][:2] == ["Yes", "30/74 (41)"] for row in word.tables[1].rows)
    assert len(word.inline_shapes) > 2 and all(shape._inline.docPr.get("descr") for shape in word.inline_shapes)


@pytest.mark.parametrize(("suffix", "start"), [("png", b"\x89PNG"), ("svg", b"<svg"), ("pdf", b"%PDF")])
def test_single_figures(suffix, start, awkward, tmp_path):
    assert awkward.save(tmp_path / f"forest.{suffix}", figure="forest").read_bytes().startswith(start)


def test_unknown_names_are_refused(births, tmp_path):
    mentions(refusal(births.save, tmp_path / "report.rtf"), '"docx"')
    mentions(refusal(births.save, tmp_path / "f.png", figure="forrest"), 'Did you mean "forest"')


@pytest.mark.slow
def test_two_processes_in_two_places_write_the_same_bytes(tmp_path):
    formats = [f"--format={suffix}" for suffix in ("docx", "pdf", "tex", "csv")]
    for seed, name in enumerate(("one", "another"), 1):
        (tmp_path / name).mkdir()
        shutil.copy(SURVEY, tmp_path / name)
        command = ["-m", "statreport", "report", tmp_path / name / "survey.csv", "mode ~ x + group", "--bootstrap=300"]
        environment = {"PYTHONHASHSEED": str(seed), "TZ": f"UTC+{5 * seed}", "HOME": str(tmp_path)}
        subprocess.run(
            [sys.executable, *command, f"--workers={seed}", *formats], cwd=tmp_path / name, env=environment, check=True
        )
    first, second = contents(tmp_path / "one/report"), contents(tmp_path / "another/report")
    assert [name for name in first | second if first[name] != second[name]] == []
    assert not any(str(tmp_path).encode() in content for content in first.values())
    json.loads(first["results.json"], parse_constant=pytest.fail)


def test_matplotlib_is_left_as_it_was(births, tmp_path):
    import matplotlib

    before = dict(dict.items(matplotlib.rcParams))
    births.save(tmp_path / "forest.png", figure="forest")
    assert dict(dict.items(matplotlib.rcParams)) == before
