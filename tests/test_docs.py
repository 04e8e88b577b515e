"""The manual's examples run, and its lists match the code."""

import importlib
import pkgutil
import re
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest
from support import BIRTHS, ROOT, mentions

import statreport as sr
from statreport import findings, limits
from statreport.findings.finding import Finding
from statreport.report.placeholders import NAMES
from statreport.study.options import SECTIONS, Study

PAGES = {path.name: path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
TEXTS = {name: path.read_text(encoding="utf-8") for name, path in PAGES.items()}
BLOCK = re.compile(r"^```(\w+)(?: file=(\S+))?\n(.*?)^```", re.MULTILINE | re.DOTALL)
TABLE = re.compile(r"<!-- table: (\S+) -->\s+((?:\|.*\n)+)")
FOR_DEVELOPERS = ("performance.md", "calibration.md", "development.md")


@pytest.mark.slow
@pytest.mark.parametrize(
    "page", [name for name, text in TEXTS.items() if BLOCK.search(text) and name not in FOR_DEVELOPERS]
)
def test_examples_run(page, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "reports", "reports", ignore=shutil.ignore_patterns("report"))
    pd.read_csv(shutil.copy(BIRTHS, ".")).to_excel("births.xlsx", index=False)
    names, ran = {}, 0
    for language, file, source in BLOCK.findall(TEXTS[page]):
        if file:
            Path(file).parent.mkdir(parents=True, exist_ok=True)
            Path(file).write_text(source, encoding="utf-8")
        elif language == "python":
            exec(source, names)
            ran += 1
        else:
            for line in re.findall("^statreport (.*)", source.replace("\\\n", ""), re.MULTILINE):
                command(*shlex.split(line, comments=True))
                ran += 1
    assert ran
    for name, shown in TABLE.findall(TEXTS[page]):
        assert shown in sr.load("report").save("table.md", table=name).read_text(encoding="utf-8"), name


def finding_codes():
    for module in pkgutil.iter_modules(findings.__path__, "statreport.findings."):
        for member in vars(importlib.import_module(module.name)).values():
            if isinstance(member, type) and issubclass(member, Finding) and hasattr(member, "code"):
                yield member.code


def test_every_finding_is_explained():
    codes = set(finding_codes())
    first_cells = re.findall(r"^\| (`.*?`) \|", TEXTS["findings.md"], re.MULTILINE)
    assert codes == set(re.findall("`(.*?)`", " ".join(first_cells)))


def test_every_option_section_placeholder_and_limit_is_documented():
    mentions(TEXTS["study-file.md"], *(f"`{name}`" for name in Study.model_fields))
    mentions(TEXTS["authoring.md"], *(f"`{name}`" for name in SECTIONS), *("{{ " + name for name in NAMES))
    mentions(TEXTS["limits.md"], *(f" {value:,} " for name, value in vars(limits).items() if name.isupper()))


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", TEXTS[page]):
        path = PAGES[page].parent / target if target else PAGES[page]
        assert path.exists(), target
        if anchor:
            headings = re.findall("^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings], anchor
