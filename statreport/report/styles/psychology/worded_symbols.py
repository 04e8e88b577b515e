"""The symbols that stand among words, as in "Cohen's d" and "p values"."""

import re
from collections.abc import Collection

from statreport.report.number_format import NumberFormat
from statreport.text.document import Text

SYMBOL = re.compile(
    r"(\bp(?= values?\b)|\bt(?= and F distributions\b)|\b[tF](?= (?:distribution|test)s?\b)|(?<=Cohen's )d\b"
    r"|(?<=\b1 )SD(?= above| below)|\bR(?=²))"
)


def with_symbols(text: Text, numbers: NumberFormat, authors_words: Collection[str]) -> Text:
    if isinstance(text, tuple):
        return tuple(with_symbols(part, numbers, authors_words) for part in text)
    if not isinstance(text, str) or text in authors_words:
        return text
    parts = SYMBOL.split(re.sub(r"\bp-(?=value)", "p ", re.sub(r"\bP-(?=value)", "The p-", text)))
    if len(parts) == 1:
        return text
    return tuple(numbers.symbol(part) if place % 2 else part for place, part in enumerate(parts))
