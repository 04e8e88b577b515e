"""On a screen, the analyst's notes leave the supplement for a box at the top."""

from dataclasses import replace

from statreport.render.layout import Inline, Laid
from statreport.render.runs import runs
from statreport.text.document import Document, Heading


def lifted(document: Document, inline: Inline) -> tuple[list[Laid], Document]:
    """The box, if there are notes, and the document without them."""
    notes = document.notes
    if not notes:
        return [], document
    blocks = list(document.blocks)
    start = next(place for place, block in enumerate(blocks) if block is notes[0]) - 1
    heading = blocks[start]
    assert isinstance(heading, Heading)
    del blocks[start : start + len(notes) + 1]
    if len(blocks) == len(document.manuscript) + 1:  # the supplement held nothing else
        blocks.pop()
    entries = [{"text": inline(runs(note.text)), "role": note.role} for note in notes]
    return [{"kind": "box", "title": heading.text, "entries": entries}], replace(document, blocks=blocks)
