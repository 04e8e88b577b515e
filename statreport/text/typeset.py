"""How wide text is, and which fonts can show it. Tables and figures share both."""

import re
import unicodedata
import warnings
from functools import cache
from pathlib import Path

from statreport.errors import quoted
from statreport.text.patterns import lazy_pattern

UNPRINTABLE = lazy_pattern("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    return UNPRINTABLE.sub("\ufffd", text)


def one_line(text: str) -> str:
    return re.sub(r"[\t\n\r\x0b\x0c\x85\u2028\u2029]+", " ", printable(text))


@cache
def _advance(character: str) -> float:
    if unicodedata.east_asian_width(character) in "WF":
        return 2.0
    if character in " .,:;()[]/|!'iljtfrI-":
        return 0.6
    return 1.7 if character in "mwMW%@—" else 1.4 if character.isupper() or character in "−+<>=×∞" else 1.0


def width(text: str) -> float:
    """The width in digits. It errs on the wide side for the usual fonts, so that no font has to be loaded."""
    return sum(map(_advance, text))


def pieces(word: str, room: float) -> list[str]:
    """A word cut into parts that fit."""
    parts = [""]
    used = 0.0
    for character in word:
        if parts[-1] and used + _advance(character) > room + 1e-6:
            parts.append("")
            used = 0.0
        parts[-1] += character
        used += _advance(character)
    return parts


def wrapped(text: str, room: float, most: int = 4) -> list[str]:
    """Lines of at most `room` digit widths. Beyond `most` lines, an ellipsis stands for those before the last."""
    lines: list[str] = []
    for part in (part for word in one_line(text).split() for part in pieces(word, room)):
        if lines and width(f"{lines[-1]} {part}") <= room:
            lines[-1] += f" {part}"
        else:
            lines.append(part)
    return [*lines[: most - 1], "…" + lines[-1]] if len(lines) > most else lines or [""]


def bundled_fonts() -> Path:
    import matplotlib

    return Path(matplotlib.get_data_path(), "fonts", "ttf")


def extra_fonts(text: str) -> list[str]:
    """Installed font files for the characters that the bundled font lacks. Warns of those that none has."""
    from matplotlib import font_manager, ft2font

    def lacking(path: str, characters: set[str]) -> set[str]:
        try:
            font = ft2font.FT2Font(path)
        except (RuntimeError, OSError):
            return characters
        return {character for character in characters if not font.get_char_index(ord(character))}

    missing = lacking(str(bundled_fonts() / "DejaVuSans.ttf"), {c for c in text if c.isprintable()})
    paths = []
    for path in sorted(font_manager.findSystemFonts(), key=lambda p: ("Regular" not in p, p)) if missing else []:
        if missing and (left := lacking(path, missing)) != missing:
            paths.append(path)
            missing = left
    if missing:
        warnings.warn(
            f"No installed font has {quoted(sorted(missing), 5)}, which will show as boxes in PDF and in figures "
            "outside HTML and Markdown. Install a font that has them, such as Noto Sans CJK.",
            stacklevel=2,
        )
    return paths
