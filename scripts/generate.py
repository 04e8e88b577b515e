"""Write the files that are made from the code; or with --check, fail if one is out of date."""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import option_stubs

ROOT = Path(__file__).parent.parent


def contents() -> Iterator[tuple[Path, str]]:
    path = ROOT / "statreport/study/option_types.py"
    formatter = [sys.executable, "-m", "ruff", "format", "--stdin-filename", str(path)]
    yield path, subprocess.check_output(formatter, input=option_stubs.source(), encoding="utf-8")
    import api_reference  # only now, since the public functions import the file above
    import reference_list

    yield ROOT / "docs/api.md", api_reference.text()
    yield ROOT / "docs/references.md", reference_list.text()


if __name__ == "__main__":
    for path, content in contents():
        if "--check" not in sys.argv:
            path.write_text(content, encoding="utf-8")
        elif path.read_text(encoding="utf-8") != content:
            sys.exit(f"{path.relative_to(ROOT)} is out of date. Run make generated.")
