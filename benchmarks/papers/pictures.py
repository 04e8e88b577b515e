"""Pictures for the manual's gallery: the page of each paper's PDF that holds its leading exhibit. It needs Poppler.

python benchmarks/papers/pictures.py, after run.py
"""

import re
import subprocess
from pathlib import Path

import statreport as sr

HERE = Path(__file__).resolve().parent
GALLERY = HERE.parent.parent / "docs/gallery"
LEADING = {
    "strep-tb": "grade-bars",
    "licorice": "visit-means",
    "flchain": "dose-response",
    "ebmt2": "incidence",
    "rotterdam": "risk-group-curves",
    "hsb82": "estimates",
    "fatalities": "estimates",
    "castle": "event-study",
    "garcia": "path-diagram",
    "churn": "gains",
}


def page_of(report, name):
    label = next(block.label for block in sr.load(report)._composed[0].manuscript if getattr(block, "key", "") == name)
    text = subprocess.run(["pdftotext", report / "report.pdf", "-"], capture_output=True, text=True, check=True).stdout
    caption = re.compile(rf"^{label}(\. |$)".replace("e ", r"e\s"), re.MULTILINE)
    return next(number for number, page in enumerate(text.split("\f"), 1) if caption.search(page))


if __name__ == "__main__":
    GALLERY.mkdir(exist_ok=True)
    for paper, name in LEADING.items():
        report = HERE / paper / "report"
        page = str(page_of(report, name))
        command = ["pdftoppm", "-png", "-r", "70", "-singlefile", "-f", page, "-l", page, report / "report.pdf"]
        subprocess.run([*command, GALLERY / paper], check=True)
