"""The columns of a design in arithmetic that a reader can follow by hand."""

import numpy as np

from statreport.data.encoding import ABSENT, Encoding, Factor
from statreport.data.formula.cut_points import banding, is_banded, shown_points
from statreport.data.formula.expressions import is_condition
from statreport.results.prediction_records import WrittenOut
from statreport.study.formula_syntax import BASES, Node

MOST_WRITTEN_OUT = 121
SYMBOLS = {"*": "×", "-": "−", "**": "^", "<=": "≤", ">=": "≥", "==": "=", "!=": "≠", "%": "mod"}


def written_out(encoding: Encoding) -> WrittenOut:
    writer = _Writer(encoding)
    columns = []
    for term in encoding.terms:
        factors = [encoding.factors[name] for name in term.factors]
        for choices in term.columns:
            pairs = zip(factors, choices, strict=True)
            columns.append(" × ".join(writer.column(factor, choice) for factor, choice in pairs if choice != ABSENT))
    offsets = [writer.operand(offset.node) for offset in encoding.offsets]
    return WrittenOut(columns=columns, offsets=offsets, definitions=writer.definitions)


def _number(value: float) -> str:
    return np.format_float_positional(value + 0.0, 12, fractional=False, trim="-").replace("-", "−")


def _less(text: str, value: float) -> str:
    return f"{text} {'+' if value < 0 else '−'} {_number(abs(value))}"


class _Writer:
    def __init__(self, encoding: Encoding) -> None:
        self.derived = encoding.derived
        self.state = {**encoding.derived.state, **encoding.state}
        self.definitions: dict[str, str] = {}
        self.bases: dict[str, Node] = {}

    def column(self, factor: Factor, choice: int) -> str:
        node = factor.node
        if node.calls(*BASES):
            return self._basis(node, choice)
        if not factor.levels:
            return self.operand(node)
        if node.kind == "name" and node.value in self.derived and node.value not in self.derived.merges:
            source = self.derived.nodes[node.value]
            node = source if is_banded(source) or is_condition(source) else node
        level = factor.levels[choice]
        if is_banded(node):
            return f"[{self._band(banding(node), level)}]"
        if is_condition(node):
            return f"[{self.text(node)}]" if level == "True" else f"[not ({self.text(node)})]"
        return f"[{self.text(node)} = {level}]"

    def _band(self, node: Node, level: str) -> str:
        """A band's name holds its limits."""
        value = self.text(node.parts[0])
        low, to, high = level.replace("-", "−").partition(" to <")
        return f"{low} ≤ {value} < {high}" if to else f"{value} {low[0]} {low[1:]}"

    def operand(self, node: Node) -> str:
        """As `text`, in the brackets that it needs beside an operator."""
        while node.calls("I", "C"):
            node = node.parts[0]
        text = self.text(node)
        if is_condition(node):
            return f"[{text}]"
        is_power = node.kind == "chain" and set(node.value) == {"**"}
        is_compound = node.kind in ("chain", "negative") or node.calls("center", "scale")
        return f"({text})" if is_compound and not is_power else text

    def text(self, node: Node) -> str:
        match node.kind:
            case "name":
                if node.value in self.derived and node.value not in self.definitions:
                    self.definitions[node.value] = self.operand(self.derived.nodes[node.value])
                return str(node.value)
            case "number":
                return _number(node.value)
            case "text":
                return f'"{node.value}"'
            case "list":
                return "{" + ", ".join(map(self.text, node.parts)) + "}"
            case "negative":
                return f"−{self.operand(node.parts[0])}"
            case "not":
                return f"not ({self.text(node.parts[0])})"
            case "chain":
                return self._chain(node)
        return self._call(node)

    def _chain(self, node: Node) -> str:
        text = self._inner(node, node.parts[0])
        for symbol, part in zip(node.value, node.parts[1:], strict=True):
            space = "" if symbol == "**" else " "
            text += f"{space}{SYMBOLS.get(symbol, symbol)}{space}{self._inner(node, part)}"
        return text

    def _inner(self, chain: Node, part: Node) -> str:
        text = self.operand(part)
        return f"({text})" if "**" in chain.value and "^" in text and not text.startswith("(") else text

    def _call(self, node: Node) -> str:
        if node.calls("I", "C"):
            return self.text(node.parts[0])
        if node.calls("center", "scale"):
            mean, deviation = self.state[str(node)]
            centred = _less(self.operand(node.parts[0]), mean)
            return f"({centred}) / {_number(deviation or 1)}" if node.calls("scale") else centred
        if is_banded(node):
            points = ", ".join(map(_number, shown_points(node, self.state)))
            return f"the band of {self.text(node.parts[0])}, cut at {points}"
        if node.calls("ifelse"):
            condition, first, second = node.parts
            return f"({self.operand(first)} if {self.text(condition)}, else {self.operand(second)})"
        return f"{node.value}({', '.join(map(self.text, node.parts))})"

    def _basis(self, node: Node, place: int) -> str:
        value = self.operand(node.parts[0])
        constants = self.state.get(str(node))
        if constants is None:  # a raw polynomial
            return f"({value})^{place + 1}" if place else value
        if place == 0 and not node.calls("poly"):
            return value
        name = self._name(node, place)
        if node.calls("poly"):
            self.definitions[name] = self._polynomial(node, value, constants, place)
        else:
            self.definitions[name] = _cubic(value, constants, place - 1)
        return name

    def _name(self, node: Node, place: int) -> str:
        stem = "poly" if node.calls("poly") else "spline"
        argument = self.text(node.parts[0])
        while self.bases.setdefault(stem + argument, node) != node:  # another basis of the same number
            stem += "′"
        return f"{stem}{place + 1}({argument})"

    def _polynomial(self, node: Node, value: str, constants: list[float], place: int) -> str:
        """Each is made from the two before it."""
        size_before, centre, size = constants[2 * place : 2 * place + 3]
        if place == 0:
            return f"({_less(value, centre)}) / {_number(size * constants[0])}"
        first = f"({_less(value, centre)}) × {self._basis(node, place - 1)}"
        second = _number(size_before / constants[0])
        if place > 1:
            second = f"{_number(size_before)} × {self._basis(node, place - 2)}"
        return f"({first} − {second}) / {_number(size)}"


def _cubic(value: str, knots: list[float], place: int) -> str:
    first, *_, before, last = knots
    start, second, third = (f"max({_less(value, knot)}, 0)^3" for knot in (knots[place], before, last))
    shares = [_number((end - knots[place]) / (last - before)) for end in (last, before)]
    return f"({start} − {shares[0]} × {second} + {shares[1]} × {third}) / {_number((last - first) ** 2)}"
