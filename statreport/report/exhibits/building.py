"""Each of the author's exhibits, under its name and with its caption, note and digits."""

from dataclasses import dataclass, replace
from itertools import chain, count

from statreport.errors import StatReportError
from statreport.report.everyday_terms import in_everyday_terms, is_for_everyone
from statreport.report.exhibits.automatic_names import FIGURES_AS_TABLES
from statreport.report.exhibits.builders import BUILDERS
from statreport.report.exhibits.showing import automatic_key
from statreport.report.style import Style
from statreport.results.study_records import Results
from statreport.study.exhibit_options import ExhibitOptions
from statreport.study.options import Study
from statreport.text.document import Figure, Table, Text, joined


@dataclass(frozen=True)
class Exhibit:
    options: ExhibitOptions
    noun: str
    blocks: list[Table | Figure]
    """Several, for a figure that needs several pages."""
    moves: str | None = None
    """The key of the automatic exhibit that it shows, and so takes from its place."""
    failure: str = ""
    """Why the results cannot make it."""


def build_exhibits(results: Results, style: Style, study: Study) -> list[Exhibit]:
    """The tables, then the figures."""
    names = {exhibit.name for exhibit in (*study.tables, *study.figures)}
    tables = [_built(results, style, Table, table, names) for table in study.tables]
    return tables + [_built(results, style, Figure, figure, names) for figure in study.figures]


def _built(results: Results, style: Style, block_type: type, options: ExhibitOptions, names: set[str]) -> Exhibit:
    noun = block_type.__name__.lower()
    try:
        blocks = list(BUILDERS[block_type, options.kind](results, style.to_decimals(options.digits), options))
    except StatReportError as refusal:
        return Exhibit(options, noun, [], failure=str(refusal))
    if is_for_everyone(style, options):
        blocks = [in_everyday_terms(block) for block in blocks]
    leaves_figure = block_type is Table and options.show in FIGURES_AS_TABLES
    moves = automatic_key(options, results, blocks[0].key) if options.show and not leaves_figure else None
    further = (key for page in count(2) if (key := f"{options.name}-{page}") not in names)
    keyed = zip(blocks, chain([options.name], further), strict=False)
    return Exhibit(options, noun, [_dressed(block, options, key) for block, key in keyed], moves)


def _dressed(block: Table | Figure, options: ExhibitOptions, key: str) -> Table | Figure:
    if isinstance(block, Table):
        notes = [*block.notes, *filter(None, [options.note])]
        return replace(block, key=key, caption=options.caption or block.caption, notes=notes)
    caption: Text = block.caption
    if options.caption:
        title = options.caption if options.caption.endswith((".", "?", "!")) else f"{options.caption}."
        caption = (title, *caption[1:]) if isinstance(caption, tuple) else title
    page_of = options.name if key != options.name else ""
    return replace(block, key=key, caption=joined([caption, options.note or ""]), page_of=page_of)
