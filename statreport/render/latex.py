"""LaTeX with booktabs, for pdfLaTeX, XeLaTeX and LuaLaTeX alike."""

import re
import unicodedata
import warnings
from pathlib import PurePath
from urllib.parse import quote

from statreport.errors import quoted
from statreport.render.layout import all_text, lay_out
from statreport.render.runs import TextRun
from statreport.render.templating import fill
from statreport.text.document import Document, Figure, Table

GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi chi psi "
    "omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"
)
MATH = {
    "−": "-",
    "×": r"\times",
    "∞": r"\infty",
    "≤": r"\leq",
    "≥": r"\geq",
    "≠": r"\neq",
    "≈": r"\approx",
    "→": r"\rightarrow",
    "←": r"\leftarrow",
}
MATH |= dict(zip("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ", (f"\\{name}" for name in GREEK.split()), strict=True))
ESCAPES = {character: f"\\{character}" for character in "#$%&_{}"} | {
    character: f"\\ensuremath{{{code}}}" for character, code in MATH.items()
}
ESCAPES |= {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\textquotedbl{}",
    "`": r"\textasciigrave{}",
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    "\u00a0": "~",
}
RAISED = dict(zip("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", (r"\ensuremath{-}", *"0123456789"), strict=True))
UNSET = set("ĦħĸĿŀŉŦŧſ")
"""Latin letters that the T1 encoding lacks."""


def _known(character: str) -> bool:
    latin = ord(character) < 0x180 and character not in UNSET
    return latin or character in ESCAPES or character in RAISED or character in "–—‘’‚“”„…•€‰†‡"


def _character(character: str) -> str:
    if character in RAISED:
        return f"\\textsuperscript{{{RAISED[character]}}}"
    if _known(character):
        return ESCAPES.get(character, character)
    return f"\\beyondlatin{{{ord(character):04X}}}{{{character}}}"


def escape(text: str) -> str:
    text = unicodedata.normalize("NFC", text)
    words = [
        (r"\allowbreak{}" if len(word) > 22 and "\u00a0" not in word else "").join(map(_character, word))
        for word in text.split(" ")
    ]
    return " ".join(words).replace("--", "-{}-").replace("--", "-{}-")


def _inline(runs: list[TextRun]) -> str:
    parts = []
    for run in runs:
        text = escape(run.tied)
        for command, wanted in (("texttt", run.code), ("emph", run.emphasis), ("textbf", run.strong)):
            text = f"\\{command}{{{text}}}" if wanted else text
        target = re.sub("[%#&]", r"\\\g<0>", quote(run.link, safe=":/?&=%#@+"))
        parts.append(f"\\href{{{target}}}{{{text}}}" if run.link else text)
    return "".join(parts)


def render(document: Document, name: str, figures: str) -> dict[str, bytes]:
    files = {}
    figures = re.sub(r"[^\w.-]", "-", figures, flags=re.ASCII)

    def picture(figure: Figure) -> str:
        files[f"{figures}/{figure.key}.pdf"] = figure.image("pdf")
        return f"{figures}/{figure.key}.pdf"

    if foreign := sorted({c for c in unicodedata.normalize("NFC", all_text(document)) if not _known(c)}):
        warnings.warn(
            f"pdfLaTeX will show {quoted(foreign, 5)} as code points. Compile {name} with XeLaTeX, and name a font "
            "that has them in \\setmainfont.",
            stacklevel=2,
        )
    lone_table = not document.title and len(document.blocks) == 1 and isinstance(document.blocks[0], Table)
    restyled = {"tex/page.j2", "tex/blocks.j2"} & set(document.templates) and "tex/table.j2" not in document.templates
    page = "table" if lone_table and not restyled else "page"
    laid = lay_out(document, _inline, picture) | {"stem": re.sub(r"[^A-Za-z0-9]+", "-", PurePath(name).stem)}
    return {name: fill("tex", laid, document.templates, page).encode()} | files
