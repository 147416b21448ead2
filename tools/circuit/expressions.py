"""Evaluate a netlist's `{expr}` arithmetic without running it as code."""

import ast
import math
import operator
import re
from collections.abc import Callable

from .values import read_spice

_NUMBER = re.compile(r"(?<![\w.])(\d+\.?\d*|\.\d+)(e[+-]?\d+)?\w*")
_OPERATORS = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv,
    ast.Pow: math.pow,
}  # fmt: skip
_FUNCTIONS = {
    "abs": abs, "min": min, "max": max, "ln": math.log, "log": math.log, "pow": math.pow,
} | {name: getattr(math, name) for name in ("sqrt", "exp", "log10", "sin", "cos", "tan", "atan")}  # fmt: skip


def evaluate(text: str, look_up: Callable[[str], float]) -> float:
    """Raises ValueError for what is not arithmetic, and whatever `look_up` raises for an unknown name."""

    def value(node: ast.expr) -> float:
        match node:
            case ast.Constant(value=float() as number):
                return number
            case ast.Name(id=name):
                return math.pi if name == "_pi" else look_up(name[1:])
            case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=operand):
                return value(operand) * (-1 if isinstance(sign, ast.USub) else 1)
            case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
                return _OPERATORS[type(op)](value(left), value(right))
            case ast.Call(func=ast.Name(id=name), args=arguments) if name[1:] in _FUNCTIONS:
                return _FUNCTIONS[name[1:]](*map(value, arguments))
        raise ValueError(text)

    source = _NUMBER.sub(lambda match: repr(read_spice(match[0])), text.lower().strip("{}' ").replace("^", "**"))
    source = re.sub(r"(?<![\w.])(?=[a-z_])", "_", source)  # so that `is` and `lambda` are plain names
    try:
        result = value(ast.parse(source, mode="eval").body)
    except (SyntaxError, ArithmeticError, TypeError, RecursionError, MemoryError) as error:
        raise ValueError(f"{text} cannot be worked out") from error
    if not math.isfinite(result):
        raise ValueError(f"{text} is not a finite number")
    return result
