"""Running one study, and saying what is wrong with how it ended."""

import json
import re
import tempfile
import traceback
import warnings
from contextlib import chdir
from dataclasses import dataclass, field, replace
from pathlib import Path

import statreport as sr
from statreport.render.formats import render
from statreport.text.document import Figure
from sweep import reading

NOT_A_NUMBER = re.compile(r"(?<![\w.])(?:nan|NaN|inf|None)(?!\w)")


@dataclass
class Ending:
    results: dict | None = None
    refusal: str | None = None
    markdown: str = ""
    faults: list = field(default_factory=list)


def attempt(study, draw=True):
    ending = Ending()
    # In its own folder, so that no temporary path gets into a message.
    with tempfile.TemporaryDirectory() as folder, chdir(folder), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            _carry_out(study, draw, ending)
        except Exception:
            ending.faults.append(traceback.format_exc(limit=-8))
    numerical = [warning for warning in caught if issubclass(warning.category, RuntimeWarning)]
    ending.faults += dict.fromkeys(f"RuntimeWarning at {w.filename}:{w.lineno}: {w.message}" for w in numerical)
    messages = [found["message"] for found in ending.results["findings"]] if ending.results else []
    lines = [*messages, *(ending.refusal or "").splitlines(), *ending.markdown.splitlines()]
    own_words = set(NOT_A_NUMBER.findall(study.frame.to_csv()))
    ending.faults += [f"Unfit to print: {line}" for line in unfit_lines(lines, own_words)]
    return ending


def laid_out(study):
    """Writes the study's files to the working directory, and gives its data."""
    if "validation" in study.options:
        study.frame.iloc[len(study.frame) // 3 :].to_csv(study.options["validation"], index=False)
    if not study.from_file:
        return study.frame
    study.frame.to_csv("data.csv", index=False)
    return "data.csv"


def _carry_out(study, draw, ending):
    try:
        fresh = sr.analyze(study.formula, laid_out(study), workers=1, **study.options)
    except sr.StatReportError as refusal:
        ending.refusal = str(refusal)
        return
    stored = fresh.save("results.json")
    ending.results = json.loads(stored.read_text(encoding="utf-8"), parse_constant=_not_strict)
    # A report is made from this content alone, so rendering the loaded copy stands for both.
    loaded = sr.load(stored)
    if loaded.to_dict() != fresh.to_dict():
        ending.faults.append("results.json does not load as it was saved.")
    ending.faults += reading.faults(loaded._composed[0], ending.results)
    if not draw:
        ending.markdown = _undrawn_markdown(loaded)
        return
    repr(loaded)
    for suffix in study.formats:
        loaded.save(f"report.{suffix}")
    ending.markdown = Path("report.md").read_text(encoding="utf-8")


def _not_strict(constant):
    raise ValueError(f"results.json holds {constant}, which is not JSON.")


def _undrawn_markdown(result):
    document = result._composed[0]
    blocks = [replace(b, image=lambda suffix: b"") if isinstance(b, Figure) else b for b in document.blocks]
    return render(replace(document, blocks=blocks), "md", "report.md")["report.md"].decode()


def unfit_lines(lines, own_words=frozenset()):
    """A table's cell may hold an infinite limit, and so may a figure's alternative text, which repeats the cells.
    An F statistic may have infinite degrees of freedom.

    `own_words` are those that the data hold, such as a level called None.
    """
    return [
        line
        for line in dict.fromkeys(lines)
        if set(NOT_A_NUMBER.findall(line)) - own_words
        or ("∞" in line.replace(", ∞) =", "") and not line.startswith(("|", "![")))
    ]
