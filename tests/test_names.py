"""A name means one thing, and outside a few places no code knows a family by its name or its kind."""

import ast
import re
from collections import Counter

import pytest
from support import ROOT

from statreport.families.choice import FAMILIES

PACKAGE = ROOT / "statreport"
SOURCES = {path.relative_to(PACKAGE).as_posix(): path.read_text(encoding="utf-8") for path in PACKAGE.rglob("*.py")}
ALLOWED = ("families/", "crosscheck/peers/", "study/options.py", "storage/migrations.py", "adopting/", "sklearn.py")
"""The last two translate other libraries' models into ours."""


def mentions_of_families(source):
    """The lines that compare with a family's name or look one up, or that import a family."""
    modules = {type(family).__module__ for family in FAMILIES.values()}
    return [
        node.lineno
        for node in ast.walk(ast.parse(source))
        if any(isinstance(part, ast.Constant) and part.value in list(FAMILIES) for part in _tested(node))
        or (isinstance(node, ast.Attribute) and ast.unparse(node).endswith("measure.kind"))
        or (isinstance(node, ast.ImportFrom) and node.module in modules)
        or (isinstance(node, ast.ImportFrom) and node.module == "statreport.families.choice" and _takes_a_family(node))
    ]


def _tested(node):
    """NumPy and matplotlib take "linear" as an argument too, so only these uses count."""
    match node:
        case ast.Compare() | ast.MatchValue() | ast.Set() | ast.List():
            return ast.walk(node)
        case ast.Dict():
            return node.keys
        case ast.Subscript():
            return [node.slice]
    return []


def _takes_a_family(node):
    return any(alias.name.lower().replace("_", "-") in FAMILIES for alias in node.names)


@pytest.mark.slow
def test_no_code_tests_a_familys_name():
    found = {name: mentions_of_families(source) for name, source in SOURCES.items() if not name.startswith(ALLOWED)}
    assert {name: lines for name, lines in found.items() if lines} == {}


def test_the_search_finds_each_way_to_do_so():
    lines = [
        'if model.family == "logit": pass',
        'words = {"linear": "mean"}',
        "from statreport.families.logit import Logit",
        "from statreport.families.choice import LOGIT",
        "kind = view.measure.kind",
    ]
    assert sorted(mentions_of_families("\n".join(lines))) == [1, 2, 3, 4, 5]


def repeated(names):
    return [name for name, count in Counter(names).items() if count > 1]


def test_no_two_modules_or_public_classes_share_a_name():
    assert repeated(name.rpartition("/")[2] for name in SOURCES) == ["__init__.py"]
    assert repeated(re.findall(r"^class ([A-Z]\w*)", "\n".join(SOURCES.values()), re.MULTILINE)) == []


def test_at_most_ten_modules_are_loose():
    assert len([name for name in SOURCES if "/" not in name]) <= 10
