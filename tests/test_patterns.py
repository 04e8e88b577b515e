"""A pattern that is compiled late would otherwise show a typing mistake only on the label that reaches it."""

import pkgutil
import re
from importlib import import_module

import pytest

from statreport import text
from statreport.text.patterns import lazy_pattern


def test_a_pattern_is_compiled_on_first_use_with_its_flags():
    broken = lazy_pattern("(")
    with pytest.raises(re.error):
        broken.search("")
    assert lazy_pattern("a(b)", re.IGNORECASE).fullmatch("AB")[1] == "B"


def test_every_pattern_compiles():
    modules = [import_module(f"{text.__name__}.{module.name}") for module in pkgutil.iter_modules(text.__path__)]
    patterns = [one for module in modules for one in vars(module).values() if type(one) is type(lazy_pattern(""))]
    assert patterns and all(one.pattern for one in patterns)
