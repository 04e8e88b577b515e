"""Showing a function's options to help() and to a notebook's completion."""

import inspect
import textwrap
from collections.abc import Callable
from typing import Any, TypeVar

from statreport.study.options import Study

Function = TypeVar("Function", bound=Callable[..., Any])


def takes_options(options: type) -> Callable[[Function], Function]:
    """`options` is the TypedDict that the function's `**options` are annotated with."""

    def described(function: Function) -> Function:
        signature = inspect.signature(function)
        named = [parameter for parameter in signature.parameters.values() if parameter.kind != parameter.VAR_KEYWORD]
        fields = {name: Study.model_fields[name] for name in options.__annotations__}
        keywords = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=field.default)
            for name, field in fields.items()
        ]
        function.__signature__ = signature.replace(parameters=[*named, *keywords])  # type: ignore[attr-defined]
        lines = [
            textwrap.fill(f"{name}: {field.description}", 110, initial_indent=" " * 4, subsequent_indent=" " * 8)
            for name, field in fields.items()
        ]
        function.__doc__ = "\n".join([inspect.cleandoc(function.__doc__ or ""), "", "Options:", *lines])
        return function

    return described
