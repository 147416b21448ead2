"""Read a source that follows an expression: a B element, or an E, F, G or H with VALUE, TABLE or POLY."""

import re
from collections.abc import Callable
from itertools import chain, combinations_with_replacement, count
from typing import Any

from .expressions import Term, rewritten
from .kinds import KINDS
from .model import GROUND, Behaviour
from .spice_cards import arguments
from .spice_numbers import Numbers, Unset

_STATED = re.compile(r"(?i)(?:(?:[vi]|vol|cur|value)=|value ?(?=[{']))(.+?)((?: \w+=[^= ]+)*)")
_TABLE = re.compile(r"(?i)table ?(\{.+?\})[ =]*(.+)")
_POLYNOMIAL = re.compile(r"(?i)poly ?\( ?([1-9]\d?) ?\)(.+)")
_MOST_NETS = len(KINDS["behavioural_voltage_source"].optional_pins)


def is_behavioural(letter: str, words: list[str]) -> bool:
    """`words` follow the element's name."""
    keyword = r"(?i)\b(value|vol|cur|table|laplace|poly) ?[={(']|\blaplace "
    return letter == "b" or letter in "efgh" and bool(re.search(keyword, " ".join(words[2:])))


def _polynomial(inputs: int, words: list[str], follows_nets: bool) -> str:
    width = inputs * (1 + follows_nets)
    names, coefficients = words[:width], words[width:]
    if not coefficients:
        raise ValueError("it has no coefficients")
    pairs = zip(names[::2], names[1::2], strict=False)
    factors = [f"v({a},{b})" for a, b in pairs] if follows_nets else [f"i({name})" for name in names]
    lowest = int(inputs == len(coefficients) == 1)  # a lone coefficient is a gain
    products = chain.from_iterable(combinations_with_replacement(factors, degree) for degree in count(lowest))
    terms = zip(coefficients, products, strict=False)
    return "+".join("*".join([f"({coefficient})", *product]) for coefficient, product in terms)


def _expression(letter: str, text: str) -> tuple[str, dict[str, str]]:
    """The expression, and the `key=value` words after it."""
    if found := _POLYNOMIAL.fullmatch(text):
        return _polynomial(int(found[1]), arguments([found[2]])[0], letter in "eg"), {}
    if found := _TABLE.fullmatch(text):
        return f"table({','.join([found[1], *arguments([found[2]])[0]])})", {}
    if found := _STATED.fullmatch(text):
        return found[1], arguments([found[2]])[1]
    raise ValueError("it is not an expression")


def read_behaviour(
    letter: str, words: list[str], numbers: Numbers, net: Callable[[str], str]
) -> tuple[list[str], dict[str, Any]]:
    """The part's nets as written, and its fields. One that cannot be read is kept, as an unknown part."""
    text, sensed, currents = " ".join(words[2:]), {}, {}

    def voltage(word: str) -> Term:
        if net(word) == GROUND:
            return 0.0
        return sensed.setdefault(net(word), (f"sense{len(sensed) + 1}", word))[0]

    def look_up(name: str) -> Term:
        quantity, _, inside = name.partition("(")
        if not inside:
            return "time" if name.lower() == "time" else numbers.look_up(name.lower())
        first, _, second = inside[:-1].replace(" ", "").partition(",")
        if quantity[0] in "iI":
            return currents.setdefault(first, f"current{len(currents) + 1}")
        high, low = voltage(first), voltage(second or GROUND)
        return f"({high}-{low})" if low else high

    try:
        written, keyed = _expression(letter, text)
        behaviour = Behaviour(expression=rewritten(written, look_up), currents=tuple(currents))
        fields = {"behaviour": behaviour, "parameters": numbers.keyed(keyed)}
    except (ValueError, Unset):
        fields = None
    if fields is None or len(sensed) > _MOST_NETS:
        return words[:2], {"kind": "unknown", "text": text}
    gives_volts = text[0] in "vV" if letter == "b" else letter in "eh"
    kind = f"behavioural_{'voltage' if gives_volts else 'current'}_source"
    return [*words[:2], *(word for _, word in sensed.values())], fields | {"kind": kind, "text": text}
