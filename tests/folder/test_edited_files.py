"""What the author changed in an output folder is never lost."""

import shutil
import stat

import pytest
from support import ROOT, contents, mentions

import statreport as sr

MINE = b"\n# My own words\n"


@pytest.fixture
def study(study):
    (study / "study.toml").write_text('data = "birthwt.csv"\nformula = "bwt ~ age"\nbootstrap = 0\ntext = "text.md"\n')
    (study / "text.md").write_text("# Discussion\n\nIt went well.\n")
    return study


def edit(path):
    path.write_bytes(path.read_bytes() + MINE)
    return path.read_bytes()


def kept(folder):
    return {name: content for name, content in contents(folder).items() if ".edited" in name}


@pytest.mark.slow
def test_every_kind_of_edited_file_is_kept_under_another_name(study, command):
    command("run", "--format", "docx", "--format", "tex", "--format", "csv")
    folder = study / "report"
    before = contents(folder)
    figure = next(name for name in before if name.endswith(".svg"))
    reports = [f"report.{suffix}" for suffix in ("docx", "md", "html", "tex")]
    names = [*reports, "results.json", "study.toml", "tables/terms.csv", "authored/text.md", figure]
    edited = {".edited.".join(name.rsplit(".", 1)): edit(folder / name) for name in names}
    mentions(command("run"), "had been edited", "report.docx as report.edited.docx")
    assert contents(folder) == before | edited
    command("verify", "report")

    second = edit(folder / "report.docx")
    mentions(command("render", "report", "--format", "docx"), "report.edited-2.docx")
    assert kept(folder) == edited | {"report.edited-2.docx": second}


@pytest.mark.slow
def test_files_that_nobody_edited_are_just_replaced(study, command):
    command("run")
    command("render", "report", "--format", "docx")
    for name in ("report.md", "study.toml"):  # as Git converts them
        path = study / "report" / name
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert "edited" not in command("run", "--confidence", 0.9)
    assert not kept(study)


def test_a_file_that_was_there_first_is_kept(study):
    (study / "out").mkdir()
    (study / "out/report.md").write_bytes(MINE)
    with pytest.warns(UserWarning, match="report.md as report.edited.md"):
        sr.run(study, "out")
    assert kept(study / "out") == {"report.edited.md": MINE}


def test_rendering_into_another_folder_knows_its_own_files(study, command):
    for level in (0.9, 0.8):
        sr.run(study, confidence=level).save("results.json")
        command("render", "results.json", "--format", "md", "-o", "paper")
    assert not kept(study)
    edited = edit(study / "paper/report.md")
    command("render", "results.json", "--format", "md", "-o", "paper")
    assert kept(study / "paper") == {"report.edited.md": edited}


@pytest.mark.slow
@pytest.mark.parametrize("version", ["1", "2"])
def test_folders_of_earlier_releases(version, tmp_path, command):
    sample = shutil.copytree(ROOT / "tests/formats" / version, tmp_path / "study")
    record = (sample / "report/study.toml").read_text()
    (sample / "report/report.md").write_bytes(MINE)
    template = edit(sample / "report/authored/templates/md/page.j2")
    command("run", sample, "--bootstrap", 0)
    assert kept(sample / "report") == {"report.edited.md": MINE, "authored/templates/md/page.j2.edited": template}

    shutil.copy(ROOT / "tests/formats" / version / "report/results.json", sample / "report")
    (sample / "report/study.toml").write_text(record.replace("seed = 3", "seed = 4"))
    command("render", sample / "report", "--table", "coefficients", "--format", "csv")
    assert "seed = 4" in (sample / "report/study.edited.toml").read_text()


@pytest.mark.slow
def test_permissions_outlast_a_rerun(study, command):
    command("run")
    modes = {"results.json": 0o600, "report.html": 0o444, "report.md": 0o640}
    edit(study / "report/report.md")
    for name, mode in modes.items():
        (study / "report" / name).chmod(mode)
    modes = {name: stat.S_IMODE((study / "report" / name).stat().st_mode) for name in modes}
    command("run", "--confidence", 0.9)
    sr.run(study).save("report/results.json")
    modes["report.edited.md"] = modes["report.md"]
    assert {name: stat.S_IMODE((study / "report" / name).stat().st_mode) for name in modes} == modes
