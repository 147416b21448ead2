"""Read a netlist's arithmetic without running it as code.

What can be worked out becomes a float. What cannot, because it follows a voltage or a current, is written afresh
for ngspice from the templates here, so that none of the text that was read is passed on.
"""

import math
import operator
import re
from collections.abc import Callable
from itertools import pairwise

from .values import read_spice

Term = float | str
_LONGEST = 20_000  # characters: nested functions that repeat an argument would grow without bound
_TOKEN = re.compile(
    r"(?i)(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?\w*|[vi]\s*\((?:[^()]|\([^()]*\))*\)|\w+|\*\*|[<>=!]=|&&|\|\||[^\s']"
)
_SPELLINGS = {"{": "(", "}": ")", "^": "**", "&": "&&", "|": "||", "log": "ln", "arctan": "atan"}
_LEVELS = ("||", "&&", "== !=", "< > <= >=", "+ -", "* /", "sign", "**")
_BINDING = {symbol: level for level, symbols in enumerate(_LEVELS) for symbol in symbols.split() if symbol != "sign"}
_INFIX = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv, "<": operator.lt,
    ">": operator.gt, "<=": operator.le, ">=": operator.ge, "==": operator.eq, "!=": operator.ne,
    "&&": lambda a, b: bool(a and b), "||": lambda a, b: bool(a or b),
}  # fmt: skip
_OF_ONE = {name: getattr(math, name) for name in "sqrt exp log10 sin cos tan atan sinh cosh tanh floor ceil".split()}
_OF_ONE |= {"abs": abs, "ln": math.log, "sgn": lambda x: (x > 0) - (x < 0), "uramp": lambda x: max(x, 0)}
_OF_TWO = {"min": min, "max": max, "pow": math.pow, "pwr": lambda x, y: math.copysign(math.pow(abs(x), y), x)}
_OPERATIONS: dict[tuple[str, int], tuple[Callable[..., float], str]] = {
    **{(symbol, 2): (work, f"({{}}{symbol}{{}})") for symbol, work in _INFIX.items()},
    **{(name, 1): (work, name + "({})") for name, work in _OF_ONE.items()},
    **{(name, 2): (work, name + "({},{})") for name, work in _OF_TWO.items()},
    ("?", 3): (lambda test, yes, no: yes if test else no, "({} ? {} : {})"),
}
_FUNCTIONS = {*_OF_ONE, *_OF_TWO, "if", "u", "limit", "table"}


def _written(term: Term) -> str:
    if isinstance(term, str):
        return term
    if not math.isfinite(term):
        raise ValueError("part of it has no finite value")
    return f"({term!r})" if math.copysign(1, term) < 0 else repr(term)


def _table(x: Term, *points: Term) -> Term:
    """Straight between the points, and level beyond them."""
    total = points[1]
    for (x1, y1), (x2, y2) in pairwise(zip(points[::2], points[1::2], strict=True)):
        slope = _apply("/", _apply("-", y2, y1), _apply("-", x2, x1))
        total = _apply("+", total, _apply("*", slope, _apply("-", _apply("limit", x, x1, x2), x1)))
    return total


def _apply(name: str, *terms: Term) -> Term:
    match name, terms:
        case "if", (test, yes, no):
            return _apply("?", _apply(">", test, 0.5), yes, no)
        case "u", (x,):
            return _apply(">", x, 0.0)
        case "limit", (x, a, b):
            return _apply("min", _apply("max", x, _apply("min", a, b)), _apply("max", a, b))
        case "table", (_, _, _, *_):
            return _table(*terms)
        case "**", _:
            return _apply("pow", *terms)
        case "pow", (str(), float() as power) if power % 2 == 1:
            return _apply("pwr", *terms)  # ngspice's pow drops the sign
    if (name, len(terms)) not in _OPERATIONS:
        raise ValueError(f"{name} does not take {len(terms)} arguments")
    work, template = _OPERATIONS[name, len(terms)]
    if any(isinstance(term, str) for term in terms):
        if len(text := template.format(*map(_written, terms))) > _LONGEST:
            raise ValueError("it is too long")
        return text
    try:
        return float(work(*terms))
    except (ArithmeticError, ValueError):
        return math.nan  # no fault yet: it may be in a branch that is not taken


class _Parser:
    def __init__(self, text: str, look_up: Callable[[str], Term]) -> None:
        self.look_up = look_up
        self.tokens = ["", *(_SPELLINGS.get(token.lower(), token) for token in reversed(_TOKEN.findall(text)))]

    def takes(self, token: str) -> bool:
        if found := self.tokens[-1] == token:
            self.tokens.pop()
        return found

    def up_to(self, end: str) -> Term:
        term = self.choice()
        if not self.takes(end):
            raise ValueError(f"{self.tokens[-1] or 'its end'} is out of place")
        return term

    def choice(self) -> Term:
        test = self.binary(0)
        return _apply("?", test, self.up_to(":"), self.choice()) if self.takes("?") else test

    def binary(self, loosest: int) -> Term:
        term = self.operand()
        while (level := _BINDING.get(self.tokens[-1], -1)) >= loosest:
            symbol = self.tokens.pop()
            term = _apply(symbol, term, self.binary(level + (symbol != "**")))
        return term

    def operand(self) -> Term:
        token = self.tokens.pop()
        if token in ("+", "-", "!"):
            return _apply("==" if token == "!" else token, 0.0, self.binary(_BINDING["**"]))
        if token == "(":
            return self.up_to(")")
        if (number := read_spice(token)) is not None:
            return number
        if not re.match(r"\w", token):
            raise ValueError(f"{token or 'its end'} is out of place")
        if not self.takes("("):
            return math.pi if token.lower() == "pi" else self.look_up(token)
        if token.lower() not in _FUNCTIONS:
            raise ValueError(f"{token} is not a known function")
        terms = [self.choice()]
        while self.takes(","):
            terms.append(self.choice())
        if not self.takes(")"):
            raise ValueError("a bracket is not closed")
        return _apply(token.lower(), *terms)


def _read(text: str, look_up: Callable[[str], Term]) -> Term:
    try:
        term = _Parser(text, look_up).up_to("")
        _written(term)
    except RecursionError:
        raise ValueError(f"{text[:60]} is nested too deeply") from None
    except ValueError as error:
        raise ValueError(f"{text[:60]} cannot be worked out: {error}") from None
    return term


def rewritten(text: str, look_up: Callable[[str], Term]) -> str:
    """For ngspice. `look_up` gets each name, and each `V(...)` or `I(...)` whole; its strings are kept as they are."""
    return _written(_read(text, look_up))


def evaluate(text: str, look_up: Callable[[str], float]) -> float:
    """Raises ValueError for what is not arithmetic, and whatever `look_up` raises for an unknown name."""

    def constant(name: str) -> float:
        if "(" in name:
            raise ValueError(f"{name} is not a constant")
        return look_up(name.lower())

    return float(_read(text, constant))
