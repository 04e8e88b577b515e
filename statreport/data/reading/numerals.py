"""Numbers as people write them: either decimal mark, grouped thousands, a currency or percent sign."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from statreport.core.arrays import Array

_AFFIX = re.compile(r"^([-+]?)\s*([$€£¥])\s*|\s*([%$€£¥])$")
_SPACES = str.maketrans({"\u2212": "-", "\u2013": "-", "\xa0": " ", "\u202f": " ", "\u2009": " ", "’": " ", "'": " "})
_SPACES |= {ord(wide): chr(ord(wide) - 0xFEE0) for wide in "０１２３４５６７８９．，－％"}
_ONES = str.maketrans("23456789", "1" * 8)
"""Reduces a number to the way it is written, which many numbers share."""
_LATER_ZEROS = re.compile(r"0(?<=[01.,]0)")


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
    # At once, since each call of translate builds its table anew. A zero differs from a one only where it leads.
    joined = "\0".join(text for text in texts if "\0" not in text)
    for text in set(_LATER_ZEROS.sub("1", joined.translate(_ONES)).split("\0")):
        if "." in text or "," in text:
            bare = split_affix(text)[0]
            readable = [mark for mark in ".," if read_number(bare, mark) is not None]
            if len(readable) == 1:
                shown.add(readable[0])
    return shown


def plain_numbers(texts: Sequence[str], mark: str) -> Array | None:
    """Converts all the texts at once, if they hold nothing but digits, signs, exponents and this decimal mark."""
    joined = "\t".join(texts)
    if not joined.isascii() or joined.encode().translate(None, f"0123456789eE+- \t{mark}".encode()):
        return None
    with_points = [text.replace(",", ".") for text in texts] if mark == "," else texts
    try:
        return np.fromiter(map(float, with_points), float, len(texts))
    except ValueError:
        return None


def is_padded(text: str) -> bool:
    """Whether it is a whole number with leading zeros, as codes are written."""
    return len(text) > 1 and text[0] == "0" and text.isdecimal()


def as_typed(singles: Array) -> Array:
    """Single-precision values as the decimals that were typed: 99.9, which is stored as 99.90000153."""
    with np.errstate(all="ignore"):
        magnitude = np.floor(np.log10(np.abs(singles)))
        typed = singles
        for digits in (7, 6):
            scale = 10 ** np.clip(digits - 1 - magnitude, 0, 22)
            rounded = np.round(singles * scale) / scale
            typed = np.where(rounded.astype(np.float32) == singles, rounded, typed)
    return typed


def are_false_zeros(values: Array) -> Array | None:
    """The cells with 16^-65 = 5.4e-79, as pandas reads IBM's zero; none if the column has other tiny numbers."""
    zeros = (values > 5.39e-79) & (values < 5.41e-79)
    if not zeros.any() or ((values != 0) & (np.abs(values) < 1e-40) & ~zeros).any():
        return None
    return zeros


def percent_divisor(percentages: Array, others: Array) -> int | None:
    """What puts percentages on the scale of a column's other numbers: 100, 1, or None if their sizes do not tell."""
    sizes = np.abs(others[others != 0])
    written = np.abs(percentages[percentages != 0])
    if not len(sizes) or not len(written):
        return 1
    as_shares, as_written = (
        int(((sizes.min() / 3 <= values) & (values <= 3 * sizes.max())).sum()) for values in (written / 100, written)
    )
    if as_shares == as_written:
        return None
    return 100 if as_shares > as_written else 1
