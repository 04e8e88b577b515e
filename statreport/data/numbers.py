"""Numbers as people write them: either decimal mark, grouped thousands, a currency or percent sign."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from statreport.core.arrays import Array

_AFFIX = re.compile(r"^([-+]?)\s*([$€£¥])\s*|\s*([%$€£¥])$")
_SPACES = str.maketrans({"\u2212": "-", "\u2013": "-", "\xa0": " ", "\u202f": " ", "\u2009": " ", "’": " ", "'": " "})


def _grammar(mark: str, group: str) -> re.Pattern[str]:
    thousands = rf"[1-9][0-9]{{0,2}}(?:[{group} ][0-9]{{3}})+"
    lakhs = rf"[1-9][0-9]?(?:[{group}][0-9]{{2}})+[{group}][0-9]{{3}}"
    whole = f"[0-9]+|{thousands}|{lakhs}"
    return re.compile(rf"[-+]?(?:(?:{whole})(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][-+]?[0-9]+)?")


_GRAMMARS = {".": _grammar(".", ","), ",": _grammar(",", ".")}
_INFINITE = re.compile(r"[-+]?(inf|infinity)", re.IGNORECASE)


def split_affix(text: str) -> tuple[str, str]:
    """The bare number, and the currency or percent sign that it carried."""
    text = text.translate(_SPACES).strip()
    if text.startswith("(") and text.endswith(")"):
        text = "-" + text[1:-1]
    if match := _AFFIX.search(text):
        return (match[1] or "") + text[: match.start()] + text[match.end() :], match[2] or match[3]
    return text, ""


def read_number(bare: str, mark: str) -> float | None:
    if _GRAMMARS[mark].fullmatch(bare):
        return float(bare.replace(" ", "").replace("," if mark == "." else ".", "").replace(",", "."))
    return float(bare) if _INFINITE.fullmatch(bare) else None


def is_number(text: str) -> bool:
    bare = split_affix(text)[0]
    return read_number(bare, ".") is not None or read_number(bare, ",") is not None


def marks_shown(texts: Iterable[str]) -> set[str]:
    """The decimal marks of the texts that can be read with one mark only."""
    shown = set()
    for text in texts:
        if "." in text or "," in text:
            bare = split_affix(text)[0]
            readable = [mark for mark in ".," if read_number(bare, mark) is not None]
            if len(readable) == 1:
                shown.add(readable[0])
    return shown


def plain_numbers(texts: Sequence[str], mark: str) -> Array | None:
    """The quick way, for texts that all hold nothing but digits, signs, exponents and this mark."""
    joined = "\t".join(texts)
    if not joined.isascii() or joined.encode().translate(None, f"0123456789eE+- \t{mark}".encode()):
        return None
    try:
        return np.fromiter(
            map(float, [text.replace(",", ".") for text in texts] if mark == "," else texts), float, len(texts)
        )
    except ValueError:
        return None
