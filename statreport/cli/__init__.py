"""The command line. Exit status: 0 done, 1 a check disagreed, 2 bad input, 130 interrupted."""

import io
import os
import sys
import warnings
from collections.abc import Sequence

from statreport.cli.arguments import parse
from statreport.errors import StatReportError
from statreport.render.console import for_console
from statreport.system.process import lighten_imports
from statreport.text.typeset import printable


def _say(text: str) -> None:
    print(for_console(printable(text), sys.stderr), file=sys.stderr)


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        arguments, options = parse(sys.argv[1:] if argv is None else argv)
        if argv is None:  # the process is ours
            lighten_imports()
        from statreport.cli import commands

        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: _say(f"Warning: {message}")
            return int(getattr(commands, arguments.command)(arguments, options))
    except StatReportError as refusal:
        _say(f"Error: {refusal}")
    except MemoryError:
        _say("Error: The memory ran out. Use fewer rows, terms or workers.")
    except KeyboardInterrupt:
        _say("Interrupted.")
        return 130
    except BrokenPipeError:  # the reader, such as head, has what it wanted
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    return 2
