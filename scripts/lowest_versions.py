"""Print constraints that hold each dependency of the package and its tests at its lowest declared version."""

import re
import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parent.parent / "pyproject.toml").read_text(encoding="utf-8"))["project"]
extras = [extra for name, extra in project["optional-dependencies"].items() if name not in ("dev", "bench")]
for requirements in (project["dependencies"], *extras):
    for requirement in requirements:
        if bounded := re.fullmatch(r"([\w-]+)(?:\[.*\])?>=(.+)", requirement):
            print(f"{bounded[1]}=={bounded[2]}")
