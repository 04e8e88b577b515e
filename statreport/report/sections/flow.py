"""Which rows were analysed, and why the others were not."""

from collections.abc import Iterator

from statreport.document import Block, Bullets, Item, Paragraph, Span
from statreport.errors import counted
from statreport.report import numbers
from statreport.report.names import Record
from statreport.report.sections.warnings import messages
from statreport.report.view import View

TITLE = "Rows analysed"
DATA_NOTES = (
    "totals-row",
    "short-rows",
    "skipped-rows",
    "sheet",
    "number-format",
    "level-case",
    "missing-text",
    "partly-labelled",
    "exclusion-unknown",
    "level-lost",
    "missing-code",
    "integer-codes",
    "missing",
)
SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "vertical bars", " ": "spaces"}


def reading(facts: Record) -> str:
    if facts["format"] == "DataFrame":
        return "The data were a DataFrame"
    if facts["format"] == "text":
        separator = SEPARATORS.get(facts["separator"], f'"{facts["separator"]}"')
        encoding = facts["encoding"].upper().replace("_", "-").removesuffix("-SIG")
        how = f"{encoding} text separated by {separator}"
    else:
        how = f'a workbook, from the sheet "{facts["sheet"]}"' if "sheet" in facts else f"a {facts['format']} file"
    how += ", with decimal commas" * (facts.get("decimal") == ",")
    how += f", with the header in row {facts['header_row']}" if facts.get("header_row", 1) > 1 else ""
    return f"{facts['file']} was read as {how}"


def blocks(view: View) -> Iterator[Block]:
    data, cases = view.content["data"], view.model["n"]
    weighted = f", which stand for {counted(cases, 'observation')}" if cases != data["analysed"] else ""
    if not data["flow"]:
        complete = ", and none had a missing value in the model's variables" * (not any(data["missing"].values()))
        yield Paragraph(
            f"{reading(data['reading'])}. All {counted(data['rows'], 'row')}{weighted}{',' * bool(weighted)} were "
            f"analysed{complete}."
        )
    else:
        yield Paragraph(f"{reading(data['reading'])}.")
        yield Bullets(
            [
                Item(f"{counted(data['rows'], 'row')} read"),
                *map(_step, data["flow"]),
                Item(f"{counted(data['analysed'], 'row')} analysed{weighted}"),
            ]
        )
    if gaps := sorted(((n, name) for name, n in data["missing"].items() if n), key=lambda gap: -gap[0]):
        eligible = data["rows"] - sum(step["removed"] for step in data["flow"] if step["kind"] == "rule")
        rest = "; the other variables were complete" * (len(gaps) < len(data["missing"]))
        yield Paragraph(f"Missing values among {counted(eligible, 'eligible row')} (a row can lack several){rest}:")
        yield Bullets(
            [Item(f"{view.names.bare(name)}: {n:,} ({numbers.probabilities(n / eligible)[0]}%)") for n, name in gaps]
        )
    notes = [
        f
        for f in view.content["findings"]
        if f["severity"] == "note" and f["code"] in DATA_NOTES and f["code"] != "missing"
    ]
    yield from map(Paragraph, messages(notes))


def _step(step: Record) -> Item:
    start, end = f"{step['removed']:,} left out: ", f" ({step['left']:,} remain)"
    if step["kind"] != "rule":
        return Item(start + step["reason"].lower() + end, 1)
    return Item(
        (start, f"{step['reason']}, " * (step["reason"] != step["rule"]), Span(step["rule"], code=True), end), 1
    )
