"""The text of docs/api.md, from the docstrings of the public names."""

import dataclasses
import functools
import inspect
import re
from collections.abc import Callable, Iterator
from typing import Any

import statreport
import statreport.sklearn

HEAD = """# API reference

These are all the public names. Programs that use them, or the command line, keep working in later releases. Other
submodules, and names that start with an underscore, are private. [Python](python.md) has examples, and the
[study file](study-file.md#options) the options. An argument that functions share is described at the first.
`make generated` writes this page from the docstrings.
"""


def call(function: Callable[..., Any]) -> str:
    """Its parameters as they were written, so with `**options` and not every option."""
    plain = type(function)(function.__code__, {}, None, function.__defaults__, function.__closure__)
    plain.__kwdefaults__ = function.__kwdefaults__
    signature = inspect.signature(plain)
    parameters = [parameter for name, parameter in signature.parameters.items() if name != "self"]
    return str(signature.replace(parameters=parameters))


def prose(docstring: str | None) -> str:
    text = inspect.cleandoc(docstring or "").partition("\n\nOptions:")[0]
    text = re.sub(r"^Args:\n", "", text, flags=re.M)
    text = re.sub(r"^Returns:\n    ", "Returns: ", text, flags=re.M)
    text = re.sub(r"^Attributes:\n", "After `fit`:\n\n", text, flags=re.M)
    text = re.sub(r"^    ([*\w]+): ", r"- `\1`: ", text, flags=re.M)
    return re.sub(r"^ +", "  ", text, flags=re.M)


def entry(name: str, docstring: str | None) -> str:
    """A member as one item of a list, with its arguments under it."""
    lines = [line for line in prose(docstring).splitlines() if line]
    return f"- `{name}`: " + "\n  ".join(lines).replace("\n  Returns: ", "\n\n  Returns: ")


def members(owner: type) -> Iterator[str]:
    if dataclasses.is_dataclass(owner):
        for name, text in re.findall(r'^    ([a-z]\w*): .*\n    """(.*)"""', inspect.getsource(owner), flags=re.M):
            yield entry(f"{owner.__name__}.{name}", text)
    for name, member in vars(owner).items():
        if name.startswith("_"):
            continue
        if isinstance(member, property | functools.cached_property):
            yield entry(f"{owner.__name__}.{name}", member.__doc__)
        elif inspect.isfunction(member) and member.__module__ == owner.__module__:
            yield entry(f"{owner.__name__}.{name}{call(member)}", member.__doc__)


def without_repeats(page: str) -> str:
    """An argument that an earlier function describes in the same words is not described again."""
    kept: list[str] = []
    for line in page.split("\n"):
        if not (line.lstrip().startswith("- `") and line.strip() in map(str.strip, kept)):
            kept.append(line)
    return "\n".join(kept)


def text() -> str:
    public = {name: getattr(statreport, name) for name in statreport.__all__ if not name.startswith("_")}
    public |= {f"sklearn.{name}": getattr(statreport.sklearn, name) for name in statreport.sklearn.__all__}
    parts = [HEAD]
    for name, function in public.items():
        if inspect.isfunction(function):
            parts.append(f"## `{name}{call(function)}`\n\n{prose(function.__doc__)}\n")
    for name, owner in public.items():
        if inspect.isclass(owner):
            parts += [f"## `{name}`\n\n{prose(owner.__doc__)}\n", "\n".join(members(owner)) + "\n"]
    return re.sub(r"\n{3,}", "\n\n", without_repeats("\n".join(parts)))
