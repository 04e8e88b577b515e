"""Python expressions from a statsmodels formula, in our own language. They are parsed, and never evaluated."""

import ast
import json
from collections.abc import Collection

from statreport.study.formula_syntax import spelled

FUNCTIONS = ("log", "log2", "log10", "log1p", "exp", "sqrt", "abs")
ARITHMETIC: dict[type, str] = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "**"}
OPERATORS = ARITHMETIC | {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="}


class UntranslatableError(Exception):
    """The expression has no counterpart in our formulas."""


def parsed(text: str) -> ast.expr:
    try:
        return ast.parse(text.strip(), mode="eval").body
    except (SyntaxError, ValueError):
        return ast.Name(text)  # a name that was written in backticks


def function_of(node: ast.expr) -> str:
    """The name that it calls, if it is a call."""
    return ast.unparse(node.func).removeprefix("np.").removeprefix("numpy.") if isinstance(node, ast.Call) else ""


def column_of(node: ast.AST) -> str | None:
    match node:
        case ast.Name(id=name) | ast.Call(func=ast.Name(id="Q"), args=[ast.Constant(value=str(name))]):
            return name
    return None


def columns_in(node: ast.expr, columns: Collection[str]) -> set[str]:
    return {name for part in ast.walk(node) if (name := column_of(part)) and name in columns}


def translated(node: ast.expr, columns: Collection[str]) -> str:
    """Raises UntranslatableError at anything but columns, constants, arithmetic and the functions that we have too."""

    def operand(part: ast.expr) -> str:
        text = translated(part, columns)
        return f"({text})" if isinstance(part, ast.BinOp | ast.Compare | ast.UnaryOp) else text

    if (name := column_of(node)) and name in columns:
        return spelled(name)
    match node:
        case ast.Constant(value=str(text)):
            return json.dumps(text, ensure_ascii=False)
        case ast.Constant(value=int() | float()):
            return ast.unparse(node)
        case ast.UnaryOp(op=ast.USub()):
            return f"-{operand(node.operand)}"
        case ast.BinOp(left=left, op=sign, right=right) if type(sign) in OPERATORS:
            return f"{operand(left)} {OPERATORS[type(sign)]} {operand(right)}"
        case ast.Compare(left=left, ops=[comparison], comparators=[right]) if type(comparison) in OPERATORS:
            return f"{operand(left)} {OPERATORS[type(comparison)]} {operand(right)}"
        case ast.Call(args=[argument], keywords=[]) if function_of(node) in (*FUNCTIONS, "I"):
            return f"{function_of(node)}({translated(argument, columns)})"
    raise UntranslatableError
