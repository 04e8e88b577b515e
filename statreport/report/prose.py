"""Putting sentences together."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from typing import TypeVar

from statreport.errors import before_last, listed
from statreport.text.document import Citation, Paragraph, Pointer, Text, joined, parts_of, plain_text
from statreport.text.english import in_words, is_plural, opening
from statreport.text.word_classes import plural_of

Quoted = TypeVar("Quoted")
PLACED = re.compile(r"(.+ (?:in|at|of|on|during) the) ([a-z]+) ((?:[a-z]+ )?[a-z]+)")


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def sentence(lead_in: str, clause: Text) -> Text:
    """A clause that starts with plain words, after any lead-in, with its capital and full stop."""
    if lead_in:
        return (f"{opening(lead_in)}, ", clause, ".")
    first, *rest = (part for part in parts_of(clause) if part)
    return (opening(first) if isinstance(first, str) else first, *rest, ".")


def supported(told: str, citation: Citation) -> Text:
    """A sentence, if there is one, that ends by citing its sources."""
    return (told.removesuffix("."), citation, ".") if told else ""


def word_count(text: Text) -> int:
    return len(plain_text(text).split())


def first_sentence(text: Text) -> Text:
    """A full stop inside a label ends nothing, since it is not a part of its own."""
    parts = list(parts_of(text))
    return tuple(parts[: parts.index(".") + 1]) if "." in parts else text


def in_series(texts: Iterable[Text], most: int = 8) -> Text:
    """As `errors.listed`, for text that holds intervals."""
    items = list(texts)
    if len(items) > most + 1:
        items = [*items[:most], f"{len(items) - most:,} more"]
    return joined([joined(items[:-1], ", "), *items[-1:]], before_last(len(items)))


def named_or_counted(items: Iterable[str], kind: str, most: int = 5, last: str = "and") -> str:
    """A list whose tail is counted, as in "age, sex and three other variables". `kind` is a plural."""
    named = list(items)
    if len(named) > most + 1:
        named[most:] = [f"{in_words(len(named) - most)} other {kind}"]
    return listed(named, len(named), last)


def in_pairs(lead_in: str, subject: str, estimates: Sequence[Text], again: str = "it was ", closing: str = "") -> Text:
    """Sentences of two estimates, or one in the first, which ends with `closing`.

    `subject` and `again` end with their verb and a space.
    """
    first = 2 - len(estimates) % 2
    rest = (sentence("", (again, in_series(estimates[start : start + 2]))) for start in range(first, len(estimates), 2))
    told = in_series(estimates[:first])
    if first == 2 and estimates and re.search(r" where .* −?[\d.,]+$", plain_text(estimates[0])):  # not "0 and 5.3"
        told = joined(estimates[:2], ", and ")
    return joined([sentence(lead_in, (subject, told, closing)), *rest])


def listed_by_head(items: Sequence[str], most: int) -> str:
    """As `errors.listed`, but "ratings of A, B and C" where three in a row would start with the same plural."""

    def head(item: str) -> str:
        found = re.match(r"[a-z]+[^su ]s of (?!.*(,| and | or ))", item)
        return found[0] if found else item

    if len(items) <= most and (merged := _by_place(items)):
        return merged
    runs = [(start, [item.removeprefix(start) for item in run]) for start, run in groupby(items, head)]
    if len(items) > most or all(len(ends) < 3 for _, ends in runs):
        return listed(items, most)
    *others, last = (start + listed(ends, most) for start, ends in runs)
    return f"{', '.join(others)}, and {last}" if others else last


def _by_place(items: Sequence[str]) -> str:
    """As in "season and rainfall in the northern and southern areas"; nothing unless some differ only in that word."""
    alike: dict[tuple[str, str], dict[str, str]] = {}
    for item in items:
        if (found := PLACED.fullmatch(item)) and not is_plural(found[3]):
            alike.setdefault((found[1], found[3]), {})[item] = found[2]
    for (start, place), words in alike.items():
        if len(words) > 1:
            kind, space, noun = place.rpartition(" ")
            last = f"{start} {listed(words.values(), len(items))} {kind}{space}{plural_of(noun)}"
            others = [item for item in items if item not in words]
            return f"{', '.join(others)}{',' * (len(others) > 1)} and {last}" if others else last
    return ""


def pointing(sentences: Text, key: str, rest: Text = "") -> Paragraph:
    """A paragraph whose first sentence ends by pointing to a table or figure."""
    parts = [part for part in parts_of(sentences) if part]
    if "." in parts:
        end = parts.index(".")
        return Paragraph(joined([(*parts[:end], Pointer(key), *parts[end:]), rest]))
    if parts and isinstance(parts[-1], str):
        parts[-1] = parts[-1].removesuffix(".")
    return Paragraph(joined([(*parts, Pointer(key), "."), rest]))


def shown_of(analysis: str, key: str) -> str:
    """For a pointer to an exhibit of a further analysis, which leads somewhere only if the author shows it."""
    return f"{key} of {analysis}"


def with_one_unit(amounts: Iterable[str]) -> list[str]:
    """For a list such as "4 and 8 years"."""
    *others, last = amounts
    unit = last.partition(" ")[2].removesuffix("s")
    if not all(one[:1].isdigit() and one.partition(" ")[2].removesuffix("s") == unit for one in others):
        return [*others, last]
    return [*(one.partition(" ")[0] for one in others), last]


def placed(rows: Sequence[Quoted], quote: Callable[[Quoted, bool], Text], *places: Sequence[str]) -> list[Text]:
    """Each row's number, with the words that set it apart. `quote` is told which is first, to label its interval."""
    return [(quote(row, row is rows[0]), " ", ", ".join(words)) for row, *words in zip(rows, *places, strict=True)]
