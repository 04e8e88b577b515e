"""GitHub's Markdown, with figures in a folder beside it."""

import html
import re
from dataclasses import replace
from urllib.parse import quote

from statreport.render.layout import lay_out
from statreport.render.notes_box import lifted
from statreport.render.runs import TextRun
from statreport.render.templating import fill
from statreport.text.document import Block, Column, Document, Figure, Table

TAG = re.compile(r"<(?![\d\s=⁻.])")
SPECIAL = re.compile(r"[\\`*\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])|(?<=\{)[{%]")


def escape(text: str) -> str:
    return SPECIAL.sub(r"\\\g<0>", TAG.sub("&lt;", re.sub(r"&(?=#?\w+;)", "&amp;", text)))


def _inline(runs: list[TextRun]) -> str:
    parts = []
    for run in runs:
        lead, core, trail = re.fullmatch(r"(\s*)(.*?)(\s*)", run.text).groups()  # type: ignore[union-attr]
        text = escape(core)
        if run.code:
            text = f"<code>{text}</code>" if re.search("[`|]", core) or TAG.search(core) else f"`{core}`"
        if core and run.emphasis:
            text = f"*{text}*"
        if core and run.strong:
            text = f"**{text}**"
        parts.append(lead + (f"[{text}]({quote(run.link, safe=':/?&=%#@+')})" if run.link else text) + trail)
    # What would open a list or a quotation at the start of a line.
    return re.sub(r"^(\d+(?=[.)](?:\s|$))|(?=[-+=](?:[-=\s]|$)|>(?![\d.]+(?: |$))))", r"\1\\", "".join(parts).strip())


def _fenced(source: str) -> str:
    if "```" in source or TAG.search(source):
        return f"<pre>{html.escape(source, quote=False)}</pre>"
    return f"```text\n{source}\n```"


def _unshared(column: Column) -> Column:
    group = column.group
    if not group or column.unshared == "leads":
        return column
    statistic = group[0].lower() + group[1:] if group[1:2].islower() else group
    return replace(column, group="", title=(column.title, f"\n{statistic}" * (column.unshared == "follows")))


def _with_one_heading(block: Block) -> Block:
    return replace(block, columns=list(map(_unshared, block.columns))) if isinstance(block, Table) else block


def render(document: Document, name: str, figures: str) -> dict[str, bytes]:
    files = {}

    def picture(figure: Figure) -> str:
        files[f"{figures}/{figure.key}.svg"] = figure.image("svg")
        return quote(f"{figures}/{figure.key}.svg")

    box, document = lifted(document, _inline)
    document = replace(document, blocks=list(map(_with_one_heading, document.blocks)))
    laid = lay_out(document, _inline, picture, stack=False)
    for block in laid["blocks"]:
        if block["kind"] == "code":
            block["fenced"] = _fenced(block["source"])
    laid["blocks"][:0] = box
    return {name: fill("md", laid, document.templates).encode()} | files
