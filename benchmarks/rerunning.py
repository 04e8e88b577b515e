"""`statreport run` after an edit, beside `statreport render` of the same folder. Both start cold."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from common import REPORTS, Ratio

TURNS = int(os.environ.get("TURNS", 3))
TABLE = '\n[[tables]]\nname = "own"\nrows = ["{}"]\n'
SENSITIVITY = '\n[[sensitivity]]\nname = "Fewer"\nexclude = "{}"\n'
STUDIES = {
    "colon": ("the colon example", "treatment", "Local spread", "age > 80"),
    "nhanes2": ("nhanes2, 20 imputations", "zinc", "Serum zinc", "zinc > 150"),
}


def _seconds(*arguments, env):
    before = os.times()
    subprocess.run([sys.executable, "-m", "statreport", *map(str, arguments)], check=True, capture_output=True, env=env)
    return sum(os.times()[2:4]) - sum(before[2:4])


def _after(edited, first, scratch, env):
    """The shortest rerun of the `first` folder with that study file, the shortest render, and a run without reuse."""
    folder, reruns, renders = scratch / "edited", [], []
    for _ in range(TURNS):
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(first, folder)
        (folder / "study.toml").write_text(edited)
        reruns.append(_seconds("run", folder, env=env))
        renders.append(_seconds("render", folder / "report", env=env))
    fresh = _seconds("run", folder, "--no-reuse", "-o", folder / "fresh", env=env)
    for name in ("results.json", "report.html", "report.md"):
        if (folder / "report" / name).read_bytes() != (folder / "fresh" / name).read_bytes():
            raise SystemExit(f"A rerun's {name} differs from a fresh one.")
    return min(reruns), min(renders), fresh


def run(names=tuple(STUDIES)):
    for name in names:
        called, exposure, label, rule = STUDIES[name]
        with tempfile.TemporaryDirectory() as temporary:
            scratch = Path(temporary)
            env = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": f"{scratch}/bytecode"}
            first = shutil.copytree(REPORTS / name, scratch / name, ignore=shutil.ignore_patterns("report"))
            _seconds("run", first, env=env)
            study = (first / "study.toml").read_text()
            reworded = study.replace(f'"{label}', f'"Recorded {label.lower()}') + TABLE.format(exposure)
            edits = {f"a rerun of {called}, with a new label and table": reworded}
            edits |= {
                f"the same, in the style {style}": f'style = "{style}"\n{study}'
                for style in ("economics", "apa", "plain")
            }
            for work, edited in edits.items():
                rerun, render, _ = _after(edited, first, scratch, env)
                yield Ratio(work, "`statreport render`", rerun, render, "<= 1.3")
            rerun, _, fresh = _after(study + SENSITIVITY.format(rule), first, scratch, env)
            yield Ratio("the same, with a further sensitivity analysis", "`run --no-reuse`", rerun, fresh, ">=")
