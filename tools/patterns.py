"""Find a small pattern of parts inside a circuit.

A pattern is parts split by `;`: kinds or families (alternatives split by `|`), then a variable for each
pin's net in the kind's pin order. Different variables are different nets, `_` is any net, and a variable
that starts with `rail` must be ground or a supply.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from .circuit import KINDS, Circuit, Part
from .circuit.names import plain
from .topology import is_rail, parts_on, reference_net

_Slot = tuple[frozenset[str], list[str]]


@dataclass(frozen=True)
class Match:
    parts: tuple[Part, ...]
    nets: dict[str, str]


def _orders(part: Part) -> list[list[str]]:
    """A part's nets in each order that means the same. A capacitor's polarity does not shape a block."""
    if part.stands_for_opamp:
        return [[part.pins["control+"], part.pins["control-"], part.pins["p"]]]
    nets = part.nets
    either_way = KINDS[part.family].swappable or part.family.endswith("_source")
    return [nets, [nets[1], nets[0], *nets[2:]]] if either_way else [nets]


def _names(part: Part) -> set[str]:
    if part.stands_for_opamp:
        return {"opamp"}
    if part.couplings:
        return {"winding"}
    return {part.kind, part.family} | ({f"ac_{part.family}"} if part.waveform else set())


class Matcher:
    def __init__(self, circuit: Circuit) -> None:
        self.circuit = circuit
        self.common = reference_net(circuit)
        self.rails = {net for net in circuit.nets if is_rail(circuit, net)} | {self.common}
        fixed = set(self.rails)
        for part in circuit.parts:  # a DC source from a rail makes its other end a rail too, unless it is an input
            steady = part.kind in ("voltage_source", "battery") and not (part.waveform or "ac" in part.parameters)
            pins = {pin for net in set(part.nets) - fixed for name, pin in circuit.nets[net] if name != part.name}
            named_input = any(plain(name) in ("vin", "in", "vi", "vs") for name in (part.name, *part.nets))
            if (
                steady
                and fixed & set(part.nets)
                and not (named_input or pins <= {"gate", "base", "in+", "in-", "control+", "control-"})
            ):
                self.rails |= set(part.nets)
        self.names = {part.name: _names(part) for part in circuit.parts}

    def _bound(self, variables: list[str], nets: list[str], known: dict[str, str]) -> dict[str, str] | None:
        bound = dict(known)
        for variable, net in zip(variables, nets, strict=False):
            if variable in bound or variable == "_":
                if bound.get(variable, net) != net:
                    return None
            elif variable.startswith("rail"):
                if net not in self.rails:
                    return None
                bound[variable] = net
            elif net in bound.values():
                return None
            else:
                bound[variable] = net
        return bound

    def _extend(self, slots: list[_Slot], match: Match) -> Iterator[Match]:
        if not slots:
            yield match
            return
        (kinds, variables), circuit = slots[0], self.circuit
        known = [match.nets[variable] for variable in variables if variable in match.nets]
        names = parts_on(circuit, min(known, key=lambda net: len(circuit.nets[net]))) if known else circuit.by_name
        for part in (circuit.by_name[name] for name in names if kinds & self.names[name]):
            for nets in _orders(part) if all(part is not taken for taken in match.parts) else []:
                if (bound := self._bound(variables, nets, match.nets)) is not None:
                    yield from self._extend(slots[1:], Match((*match.parts, part), bound))

    def find(self, pattern: str) -> Iterator[Match]:
        slots = [(frozenset(kinds.split("|")), rest) for kinds, *rest in map(str.split, pattern.split(";"))]
        return self._extend(slots, Match((), {}))
