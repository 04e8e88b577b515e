"""Finding the column or term that an option names, whatever its case, spacing or backticks."""

from collections.abc import Iterable
from contextlib import suppress

from statreport.data.values import fold
from statreport.errors import StatReportError, nearest


def resolve_name(name: str, choices: Iterable[str], option: str, what: str) -> str:
    """The choice that an option's key means. `what` says what the choices are, as in "a column"."""
    known = list(choices)
    plain = fold(name.replace("`", "")).replace(" ", "")
    close = [choice for choice in known if plain in (fold(choice).replace(" ", ""), f"c({fold(choice)})")]
    if name in known or len(close) == 1:
        return name if name in known else close[0]
    raise StatReportError(f'{option} names "{name}", which is not {what}. {nearest(name, known)}')


def among(names: Iterable[str], choices: Iterable[str]) -> frozenset[str]:
    """The choices that any of these keys mean."""
    known, found = list(choices), set()
    for name in names:
        with suppress(StatReportError):
            found.add(resolve_name(name, known, "", ""))
    return frozenset(found)


def with_other_names(names: Iterable[str], others: Iterable[str]) -> list[str]:
    """The names, and then those of `others` that are no other spelling of one of them."""
    known = dict.fromkeys(names)
    folded = set(map(fold, known))
    return list(known | dict.fromkeys(name for name in others if name and fold(name) not in folded))
