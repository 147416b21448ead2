"""A netlist's numbers: plain ones, `.param` names and `{expr}`."""

import re

from .expressions import evaluate
from .spice_cards import Scope
from .values import read_spice


class Unset(Exception):
    """A name that no .param gives a value."""


class Numbers:
    """Reads the numbers of one scope. `given` overrides its parameters, as a subcircuit's caller may."""

    def __init__(self, scope: Scope, given: dict[str, float], outer: "Numbers | None" = None) -> None:
        self.scope, self._known, self._outer = scope, dict(given), outer

    def look_up(self, name: str) -> float:
        if name not in self._known and self.scope.parameters.get(name, name).strip("{}'") != name:
            self._known[name] = evaluate(self.scope.parameters[name], self.look_up)
        if name in self._known:
            return self._known[name]
        if self._outer is None:
            raise Unset(name)
        return self._outer.look_up(name)

    def maybe(self, word: str) -> float | None:
        """None for a symbol such as `R` or `{Rload}` that stands for an unknown."""
        try:
            number = read_spice(word)
            return evaluate(word, self.look_up) if number is None else number
        except Unset:
            return None

    def one(self, word: str) -> float:
        if (number := self.maybe(word)) is None:
            raise ValueError(f"{word} has no value")
        return number

    def keyed(self, words: dict[str, str]) -> dict[str, float]:
        """Words such as mfg=Philips are not numbers, and change nothing."""
        numeric = {key: word for key, word in words.items() if key not in ("mfg", "type", "pn")}
        return {key: self.one(word) for key, word in numeric.items() if re.fullmatch(r"\w+", key, re.ASCII)}
