"""A sentence for each table and figure of the manuscript that its text has not cited."""

import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace

from statreport.text.document import (
    Block,
    Bullets,
    Document,
    Figure,
    Heading,
    Paragraph,
    Table,
    Text,
    joined,
    plain_text,
)
from statreport.text.english import in_sentence

LABEL = re.compile(r"(?:Table|Figure) \d+")
BEFORE_A_METHOD = re.compile(r"^[A-Z][a-z]+(?= (Wald|Cox|Poisson|Pearson|Spearman|Kaplan|Schoenfeld|Weibull|Fisher))")
"""In "Joint Wald tests", the second capital is no sign of title case."""
CITATION = re.compile(rf"({LABEL.pattern}) (?:gives|shows) (.+)")
DETAILS = re.compile(
    r"\.$|\. [A-Z].*| \([^()]*CI\)$|, (?:%|(?:with|relative to|averaged|set to|on|unadjusted|percentage points)\b).*"
)
"""What follows the subject of one of our captions."""
IS_A_SENTENCE = re.compile(
    r"\b(is|are|was|were|has|have|had|do|does|did|rose|fell|rises?|falls?|\w+(ced|sed|ved|red))\b|\?"
    r"|^(Who|What|Which|When|Where|Why|How)\b"
)


def with_every_exhibit_cited(
    blocks: Sequence[Block], captioned: Container[str], placed: Container[str], models: Sequence[str] = ()
) -> list[Block]:
    """The blocks are numbered. The author wrote the captions of the keys `captioned`, and the text around `placed`.

    The name of one of the `models` may head a caption of ours.
    """
    manuscript = Document("", [], blocks).manuscript
    cited = {label for text in _prose(manuscript) for label in LABEL.findall(text)}
    result: list[Block] = []
    host = None  # the place of the section's last ordinary paragraph
    for block in manuscript:
        if isinstance(block, Heading):
            host = None
        elif isinstance(block, Paragraph) and not block.role:
            host = len(result)
        elif isinstance(block, Table | Figure) and block.label and block.label not in cited and block.key not in placed:
            cited.add(block.label)
            told = _sentence(block, models, ours=block.key not in captioned)
            if host is not None and isinstance(paragraph := result[host], Paragraph) and _is_closed(paragraph):
                result[host] = replace(paragraph, text=_followed(paragraph.text, told))
            else:
                host = len(result)
                result.append(Paragraph(told))
        result.append(block)
    return [*result, *blocks[len(manuscript) :]]


def _followed(text: Text, told: str) -> Text:
    """A table and a figure of one subject share a sentence."""
    new = CITATION.fullmatch(told)
    last = CITATION.fullmatch(plain_text(text))
    if new and last and last[2] == new[2]:
        return f"{last[1]} and {new[1]} show {new[2]}"
    return joined([text, told])


def _prose(blocks: Sequence[Block]) -> Iterator[str]:
    for block in blocks:
        if isinstance(block, Paragraph):
            yield plain_text(block.text)
        elif isinstance(block, Bullets):
            yield from (plain_text(item.text) for item in block.items)


def _is_closed(paragraph: Paragraph) -> bool:
    """One that leads into a list is not."""
    return plain_text(paragraph.text).endswith(".")


def _sentence(block: Table | Figure, models: Sequence[str], *, ours: bool) -> str:
    """A caption is a noun phrase, unless it has a verb or a heading. Ours take "the"."""
    if isinstance(block, Figure) and block.page_of:
        return f"The plot continues in {block.label}."
    if block.key == "table1" and not ours:  # the author's takes the place of ours
        return f"{block.label} describes the sample."
    subject = DETAILS.sub("", plain_text(block.caption))
    if ours and (model := next((name for name in models if subject.startswith(f"{name}: ")), None)):
        subject = f"{subject.removeprefix(f'{model}: ')}, from the model “{model}”"
    if not subject or re.match(r"[^“]*: ", subject) or not ours and IS_A_SENTENCE.search(subject):
        return f"Further results are given in {block.label}."
    verb = "shows" if isinstance(block, Figure) else "gives"
    subject = BEFORE_A_METHOD.sub(lambda word: in_sentence(word[0], surely=True), subject)
    told = f"the {in_sentence(subject.removeprefix('The '))}" if ours else in_sentence(subject)
    return f"{block.label} {verb} {re.sub('^An? ', lambda article: article[0].lower(), told)}."
