"""Writing the text of formulas and conditions, for a further fit or for a message to offer."""

import re
from collections.abc import Mapping, Sequence

from statreport.data.formula.terms import parse_formula
from statreport.study.formula_syntax import Parser, spelled


def split_formula(text: str) -> tuple[str, str, str]:
    """What stands before the first "~", the terms after it, and all the rest from the first "|" on.

    A sign inside brackets, quotes or backticks divides nothing.
    """
    depth = 0
    tilde = None
    for token in (token for token in Parser(text, "formula").tokens if token.kind == "symbol"):
        depth += (token.text in "([{") - (token.text in ")]}")
        if depth == 0 and token.text == "~" and tilde is None:
            tilde = token
        elif depth == 0 and token.text == "|" and tilde:
            return text[: tilde.start], text[tilde.end : token.start], text[token.start :]
    return (text[: tilde.start], text[tilde.end :], "") if tilde else (text, "", "")


def with_terms_added(text: str, terms: Sequence[str]) -> str:
    """The terms join those before any "|", whatever follows it."""
    left, right, rest = split_formula(text)
    return f"{left}~{' + '.join([right.rstrip(), *terms])} {rest}".rstrip()


def with_terms_replaced(text: str, terms: Mapping[str, str | None]) -> str | None:
    """Each key gives way to its value, or is removed. None unless each enters the formula just once, by itself."""
    formula = parse_formula(text)
    left, right, rest = split_formula(text)
    for name, term in terms.items():
        written = formula.factors[name].source if name in formula.factors else spelled(name)
        uses = [factors for factors in formula.terms if name in factors]
        summand = re.compile(rf"(^|\+)\s*(?:{re.escape(written)}|{re.escape(name)})\s*(?=[+-]|$)")
        inside = any(name in other.node.names() for other in formula.used if other.name != name)
        if inside or uses != [(name,)] and (uses or not formula.has_dot):
            return None
        if formula.has_dot:
            right = f"{right.rstrip()} - {spelled(name)}" + (f" + {term}" if term else "")
        elif match := summand.search(right):
            new = f"{match[1]} {term} " if term and term not in map(str.strip, right.split("+")) else ""
            right = (right[: match.start()] + new + right[match.end() :]).strip().removeprefix("+")
        else:
            return None
    return f"{left.strip()} ~ {right.strip()} {rest}".strip()


def among_levels(column: str, levels: Sequence[str], numeric: bool, negated: bool = False) -> str:
    """The condition that a column, as a formula spells it, has one of these levels; or if `negated`, none."""
    literals = [level if numeric else f"'{level}'" if '"' in level else f'"{level}"' for level in levels]
    if len(literals) == 1:
        return f"{column} {'!=' if negated else '=='} {literals[0]}"
    return f"{'not ' if negated else ''}{column} in [{', '.join(literals)}]"
