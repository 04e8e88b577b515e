"""Which derived columns are a mean or a sum of items."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from statreport.data.formula.expressions import items_of_mean
from statreport.results.scale_records import ScoreForm
from statreport.study.formula_syntax import Node

FEWEST_ITEMS = 3
CONSTANT = ""
Weights = dict[str, float]
"""Of each column in a linear expression, and of the `CONSTANT`."""


class ItemScore(NamedTuple):
    form: ScoreForm
    items: list[Node]
    reversed: int
    at_least: int


def item_score(node: Node, derived: Mapping[str, Node]) -> ItemScore | None:
    """Items count equally. One that is subtracted needs a constant beside it, or the score is a difference."""
    used = [part for part in node.parts if part.names()]
    is_rescaled = node.kind == "chain" and set(node.value) <= {"*", "/"} and len(used) == 1
    if (mean := used[0] if is_rescaled else node).calls("row_mean"):
        items, at_least = items_of_mean(mean, "derive")
        flipped = sum(_is_reversed(item, derived) for item in items)
        found = ItemScore("rescaled mean" if is_rescaled else "mean", items, flipped, at_least)
        return found if len(items) >= FEWEST_ITEMS else None
    weights = _weights(node) or {}
    constant = weights.pop(CONSTANT, 0.0)
    sizes = {round(abs(weight), 12) for weight in weights.values()}
    if len(weights) < FEWEST_ITEMS or len(sizes) > 1 or min(weights.values()) < 0 >= constant:
        return None
    items = [Node("name", name) for name in weights]
    items = [Node("negative", None, (item,)) if weights[item.value] < 0 else item for item in items]
    size = sizes.pop()
    form: ScoreForm = "sum" if size == 1 else "mean" if math.isclose(size * len(items), 1) else "rescaled mean"
    if constant and min(weights.values()) > 0:
        form = "rescaled mean"
    return ItemScore(form, items, sum(_is_reversed(item, derived) for item in items), len(items))


def _is_reversed(item: Node, derived: Mapping[str, Node]) -> bool:
    """Also where a derived column of its own reverses it."""
    weights = {name: weight for name, weight in (_weights(item) or {}).items() if name != CONSTANT}
    if len(weights) != 1:
        return False
    [(name, weight)] = weights.items()
    return (weight < 0) != (name in derived and _is_reversed(derived[name], derived))


def _weights(node: Node) -> Weights | None:
    """None unless the expression is linear."""
    if node.kind == "name":
        return {node.value: 1.0}
    if node.constant is not None:
        return {CONSTANT: node.constant}
    if node.kind not in ("negative", "chain"):
        return None
    symbols = ("-",) if node.kind == "negative" else node.value
    total = {} if node.kind == "negative" else _weights(node.parts[0])
    for symbol, part in zip(symbols, node.parts[-len(symbols) :], strict=True):
        total = _combined(total, symbol, _weights(part))
    return total


def _combined(left: Weights | None, symbol: str, right: Weights | None) -> Weights | None:
    if left is None or right is None:
        return None
    if symbol in ("+", "-"):
        sign = 1 if symbol == "+" else -1
        return {name: left.get(name, 0) + sign * right.get(name, 0) for name in left | right}
    if symbol == "*" and set(left) == {CONSTANT}:
        left, right = right, left
    if symbol not in ("*", "/") or set(right) != {CONSTANT} or not right[CONSTANT]:
        return None
    factor = right[CONSTANT] if symbol == "*" else 1 / right[CONSTANT]
    return {name: weight * factor for name, weight in left.items()}
