"""Labels that say a column is already a natural logarithm."""

import re

from statreport.text.patterns import lazy_pattern

_LOG_OF = lazy_pattern(
    r"(?:natural )?(?:log|ln|logarithm)(?: of)?(?: (?:the )?([^\W\d].*)| ?\(([^()]+)\))", re.IGNORECASE
)
_NO_AMOUNT = lazy_pattern(
    r"\b(odds|ratio|likelihood|base|10|2|plus|change|difference|growth|returns?)\b|\+", re.IGNORECASE
)
"""Words that show another base, a shift, or something other than the logarithm of a level."""


def logged_amount(bare: str, label: str) -> str:
    """ "hourly wage" for "Log hourly wage", or nothing. `bare` is the label without its unit."""
    match = _LOG_OF.fullmatch(bare)
    return "" if not match or _NO_AMOUNT.search(label) else match[1] or match[2]
