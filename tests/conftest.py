import shutil

import pytest
from support import BIRTHS

from statreport.analysis.doubts import repeated_rows
from statreport.cli import main

STUDY = """\
data = "birthwt.csv"
formula = "low ~ smoke + age + lwt"
exposure = "smoke"
bootstrap = 200
"""


@pytest.fixture(autouse=True)
def sites_as_they_are(monkeypatch):
    """The reference tables are clustered by site on purpose, and also fitted without it, as R fitted them."""
    find = repeated_rows.candidates
    monkeypatch.setattr(
        repeated_rows, "candidates", lambda *given: (found for found in find(*given) if found.name != "site")
    )


@pytest.fixture
def study(tmp_path, monkeypatch):
    """A study's folder, as the working directory."""
    folder = tmp_path / "study"
    folder.mkdir()
    shutil.copy(BIRTHS, folder)
    (folder / "study.toml").write_text(STUDY)
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def command(capsys):
    """Runs a command, checks its exit status, and gives what it printed."""

    def run(*arguments, status=0):
        code = main([str(argument) for argument in arguments])
        printed = "".join(capsys.readouterr())
        assert code == status, printed
        return printed

    return run
