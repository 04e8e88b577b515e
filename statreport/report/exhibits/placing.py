"""Where the author's exhibits stand among the sections."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from statreport.report.exhibits.building import Exhibit
from statreport.study.exhibit_options import SUPPLEMENT
from statreport.text.document import Block, Figure, Heading, Table

UNPLACED = "Tables and figures"
SUPPLEMENTARY = "Further tables and figures"
RUNS_ON = (("flow", "table1"), ("estimates", "margins"))


def _is_part_of(block: Block, key: str) -> bool:
    """Whether it is the table or figure of that key, or a further page of the figure."""
    return isinstance(block, Table | Figure) and block.key == key or isinstance(block, Figure) and block.page_of == key


def step_aside(sections: Sequence[list[Block]], exhibits: Sequence[Exhibit]) -> dict[str, str]:
    """A figure replaces no table: if it takes one's name, the table's gains "-table"; and the reverse.

    Gives the new names by the old.
    """
    taken = {block.key: type(block) for exhibit in exhibits for block in exhibit.blocks}
    renamed = {}
    for blocks in sections:
        for place, block in enumerate(blocks):
            if isinstance(block, Table | Figure) and taken.get(block.key, type(block)) is not type(block):
                renamed[block.key] = f"{block.key}-{type(block).__name__.lower()}"
                blocks[place] = replace(block, key=renamed[block.key])
    return renamed


@dataclass
class Layout:
    """The blocks of each section that is shown, by its name, in order. A section with nothing to say has none."""

    manuscript: dict[str, list[Block]]
    supplement: dict[str, list[Block]]
    titles: Mapping[str, str]
    is_one_page: bool = False
    """If so, the usual sections are the supplement's, and the author's exhibits follow the page instead."""
    _placed: list[Block] = field(default_factory=list)

    def blocks(self) -> list[Block]:
        manuscript, supplement = list(_in_order(self.manuscript)), list(_in_order(self.supplement))
        if not manuscript or not supplement:
            return manuscript + supplement
        return [*manuscript, Heading("Supplement", opens_supplement=True), *supplement]

    def place(self, exhibits: Sequence[Exhibit]) -> None:
        self._placed += [block for exhibit in exhibits for block in exhibit.blocks]
        for exhibit in exhibits:
            if exhibit.blocks:
                self._place(exhibit)

    def _place(self, exhibit: Exhibit) -> None:
        """Where the text cites it; or at its `place`; or else where the automatic one that it succeeds stood."""
        options = exhibit.options
        stands = self._follow_citations(exhibit)
        waiting = [] if stands or options.place else exhibit.blocks
        if self.is_one_page and options.show:
            self._take_out(options.name, [], self.supplement)
        if self._take_out(options.name, waiting, self.manuscript, self.supplement) and waiting:
            stands, waiting = True, []
        if shown := exhibit.moves:
            stands |= self._take_out(shown, waiting, self.manuscript) and bool(waiting)
            self._take_out(shown, [], self.supplement)
        if not stands:
            usual = UNPLACED if self.is_one_page else "table1" if options.observed else "estimates"
            self._section(options.place or usual).extend(exhibit.blocks)

    def show_once(self, homes: Mapping[str, str]) -> None:
        """An exhibit stands only where the author's text first calls for it. `homes` has that section, by its key."""
        sections = self.supplement | self.manuscript
        for key, home in homes.items():
            if not key or home not in sections:
                continue
            for name, blocks in sections.items():
                copies = [at for at, one in enumerate(blocks) if isinstance(one, Table | Figure) and one.key == key]
                for place in reversed(copies[name == home :]):
                    del blocks[place]

    def _follow_citations(self, exhibit: Exhibit) -> bool:
        """Whether the author's text cites it. If so, any further pages follow it there."""
        cited = False
        for blocks in (*self.manuscript.values(), *self.supplement.values()):
            for place in reversed(range(len(blocks))):
                if blocks[place] is exhibit.blocks[0]:
                    blocks[place : place + 1] = exhibit.blocks
                    cited = True
        return cited

    def _take_out(self, key: str, successors: Sequence[Block], *halves: dict[str, list[Block]]) -> bool:
        """Whether an automatic exhibit of that key was there. The successors take its place."""
        found = False
        for blocks in (blocks for half in halves for blocks in half.values()):
            kept: list[Block] = []
            for block in blocks:
                if not _is_part_of(block, key) or any(block is placed for placed in self._placed):
                    kept.append(block)
                elif not found:
                    kept += successors
                    found = True
            blocks[:] = kept
        return found

    def _section(self, name: str) -> list[Block]:
        """With its heading. The exhibits of a section that is not shown close the manuscript."""
        if name == SUPPLEMENT:
            self.supplement = {name: []} | self.supplement
            blocks, title = self.supplement[name], SUPPLEMENTARY
        elif name in self.titles and name in self.supplement | self.manuscript:
            blocks, title = (self.supplement | self.manuscript)[name], self.titles[name]
        else:
            blocks, title = self.manuscript.setdefault(UNPLACED, []), UNPLACED
        if not blocks:
            blocks.append(Heading(title))
        return blocks


def _in_order(sections: Mapping[str, list[Block]]) -> Iterator[Block]:
    """A table has no heading of its own where its only text is a sentence of the section before."""
    previous = ""
    for name, blocks in sections.items():
        if _has_content(blocks):
            is_bare = isinstance(blocks[0], Heading) and all(isinstance(one, Table | Figure) for one in blocks[1:])
            yield from blocks[is_bare and (previous, name) in RUNS_ON :]
            previous = name


def _has_content(blocks: Sequence[Block]) -> bool:
    return len(blocks) > 1 or any(not isinstance(block, Heading) for block in blocks)
