"""A citation, or else a sentence, for each table and figure of the manuscript that its text has not cited."""

import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace

from statreport.report.caption_phrases import predicate
from statreport.report.numbering import together, with_label
from statreport.text.document import (
    Block,
    Bullets,
    Document,
    Figure,
    Heading,
    Paragraph,
    Span,
    Table,
    Text,
    joined,
    parts_of,
    plain_text,
)
from statreport.text.english import in_sentence

LABEL = re.compile(r"(?:Table|Figure)(?:s \d+(?:, \d+)*,? and)? \d+")
"""One, or several of a kind."""
BEFORE_A_METHOD = re.compile(r"^[A-Z][a-z]+(?= (Wald|Cox|Poisson|Pearson|Spearman|Kaplan|Schoenfeld|Weibull|Fisher))")
"""In "Joint Wald tests", the second capital is no sign of title case."""
CITATION = re.compile(rf"({LABEL.pattern}) (?:gives|shows) (.+)")
DETAILS = re.compile(
    r"\.$|\. [A-Z].*| \([^()]*CI\)$|, (?:%|(?:with|relative to|averaged|set to|on|unadjusted|percentage points)\b).*"
)
"""What follows the subject of one of our captions."""
FULL_STOP = re.compile(r"(?<!\b[A-Za-z])(?<!\b(?:vs|al|St|Dr|Mr|No))(\.)(?= [A-Z“]| ?$)")
CITED_LAST = re.compile(rf"{LABEL.pattern}(?:(?:,| and) {LABEL.pattern})*\)$")
EMPTY_WORDS = frozenset(
    [
        "the",
        "a",
        "an",
        "of",
        "in",
        "on",
        "at",
        "by",
        "for",
        "to",
        "and",
        "with",
        "between",
        "among",
        "each",
        "their",
        "its",
        "from",
    ]
)
ALSO_CALLED = {"auc": "discrimination", "concordance": "discrimination"}


def with_every_exhibit_cited(
    blocks: Sequence[Block], captioned: Container[str], placed: Container[str], models: Sequence[str] = ()
) -> list[Block]:
    """The blocks are numbered. The author wrote the captions of the keys `captioned`, and the text around `placed`.

    The name of one of the `models` may head a caption of ours.
    """
    manuscript = Document("", [], blocks).manuscript
    cited = {label for text in _prose(manuscript) for label in labels_in(text)}
    result: list[Block] = []
    host = None  # the place of the section's last ordinary paragraph
    start = 0  # and that of its heading
    for block in manuscript:
        if isinstance(block, Heading):
            host, start = None, len(result)
        elif isinstance(block, Paragraph) and not block.role:
            host = None if _has_lead_in(block) else len(result)
        elif isinstance(block, Table | Figure) and block.label and block.label not in cited and block.key not in placed:
            cited.add(block.label)
            told = _sentence(block, models, ours=block.key not in captioned)
            if block.key in captioned and (found := _cited_in_passing(result[start:], block)):
                result[start + found[0]] = found[1]
            elif host is not None and isinstance(paragraph := result[host], Paragraph) and _is_closed(paragraph):
                result[host] = replace(paragraph, text=_followed(paragraph.text, told))
            else:
                host = len(result)
                result.append(Paragraph(told))
        result.append(block)
    return [*result, *blocks[len(manuscript) :]]


def labels_in(text: str) -> list[str]:
    """ "Tables 4 and 5" cites "Table 4" and "Table 5"."""
    return [
        f"{cited.split()[0].removesuffix('s')} {number}"
        for cited in LABEL.findall(text)
        for number in re.findall(r"\d+", cited)
    ]


def _followed(text: Text, told: str) -> Text:
    """A table and a figure of one subject share a sentence."""
    new = CITATION.fullmatch(told)
    last = CITATION.fullmatch(plain_text(text))
    if new and last and last[2] == new[2]:
        return f"{together([last[1], new[1]])} show {new[2]}"
    return joined([text, told])


def _prose(blocks: Sequence[Block]) -> Iterator[str]:
    for block in blocks:
        if isinstance(block, Paragraph):
            yield plain_text(block.text)
        elif isinstance(block, Bullets):
            yield from (plain_text(item.text) for item in block.items)


def _has_lead_in(paragraph: Paragraph) -> bool:
    """One that opens in bold has a subject of its own."""
    first = next(iter(parts_of(paragraph.text)), None)
    return isinstance(first, Span) and first.strong


def _is_closed(paragraph: Paragraph) -> bool:
    """One that leads into a list is not."""
    return plain_text(paragraph.text).endswith((".", "?”"))


def _subject(block: Table | Figure) -> str:
    return DETAILS.sub("", plain_text(block.caption))


def _topics(text: str) -> set[str]:
    words = (word for word in re.findall(r"\w+", text.lower()) if word not in EMPTY_WORDS)
    return {ALSO_CALLED.get(word, word).removesuffix("s") for word in words}


def _cited_in_passing(section: Sequence[Block], block: Table | Figure) -> tuple[int, Paragraph] | None:
    """The place of a paragraph with a result that has every word of the caption, and that paragraph citing it."""
    if len(topics := _topics(_subject(block))) < 2:
        return None
    for place, paragraph in enumerate(section):
        if not isinstance(paragraph, Paragraph) or paragraph.role:
            continue
        pieces = (FULL_STOP.split(part) if isinstance(part, str) else [part] for part in parts_of(paragraph.text))
        parts: list[Text] = [piece for split in pieces for piece in split if piece]
        start = 0
        for end in (end for end, part in enumerate(parts) if part == "."):
            told, start = plain_text(tuple(parts[start:end])).strip(), end + 1
            if topics <= _topics(told) and re.search(r"\d", LABEL.sub("", told)) and not LABEL.match(told):
                parts[end - 1] = _citing(parts[end - 1], block.label)
                return place, replace(paragraph, text=tuple(parts))
    return None


def _citing(last: Text, label: str) -> Text:
    if isinstance(last, str) and (cited := CITED_LAST.search(last)):
        return f"{last[: cited.start()]}{together([*labels_in(cited[0]), label])})"
    return with_label(last, label)


def _sentence(block: Table | Figure, models: Sequence[str], *, ours: bool) -> str:
    """Our own captions are noun phrases that take "the"."""
    if isinstance(block, Figure) and block.page_of:
        return f"The plot continues in {block.label}."
    if block.key == "table1" and not ours:  # the author's takes the place of ours
        return f"{block.label} describes the sample."
    verb = "shows" if isinstance(block, Figure) else "gives"
    subject = BEFORE_A_METHOD.sub(lambda word: in_sentence(word[0], surely=True), _subject(block))
    if not subject:
        return f"{block.label} {verb} further results."
    if not ours:
        return f"{block.label} {predicate(subject, verb)}"
    model = next((name for name in models if subject.startswith(f"{name}: ")), None)
    subject = re.sub(r"^([^“]*?): (.+)", r"\1 (\2)", subject.removeprefix(f"{model}: "))
    if model:
        subject, found = re.subn(r"(?<= of the model) for .+", lambda _: f" “{model}”", subject)
        subject += f", from the model “{model}”" * (not found)
    return f"{block.label} {verb} the {in_sentence(subject.removeprefix('The '))}."
