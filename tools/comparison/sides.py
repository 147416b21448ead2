"""A circuit as the diff sees it: numbered parts, each with a look and with pins that have roles."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass

from ..circuit import GROUND, KINDS, Circuit, Part
from ..circuit.kinds import FETS

Pairing = dict[int, int]
"""From the first circuit's part numbers to the second's."""
_UNMARKED_ON_PICTURES = ("ac_voltage_source", "ammeter", "voltmeter")
_DRAWN_AS = {
    "battery": "voltage_source",
    "ac_voltage_source": "voltage_source",
    "ac_current_source": "current_source",
}
_DRAWN_AS |= {
    "polarized_capacitor": "capacitor",
    "variable_capacitor": "capacitor",
    "variable_resistor": "resistor",
}


@dataclass(frozen=True)
class Side:
    parts: tuple[Part, ...]
    kinds: list[str]
    looks: list[Hashable]
    """Kind and value together."""
    pins: list[list[tuple[str, str]]]
    """Each part's (role, net) pairs. Pins with one role may be swapped."""
    on_net: dict[str, list[tuple[str, int]]]
    ground: str | None
    """None unless both circuits have one."""


def _role(part: Part, pin: str, kind: str) -> str:
    unmarked = part.kind in _UNMARKED_ON_PICTURES and part.box is not None
    if kind != part.kind and KINDS[kind].swappable or any(pin in group for group in KINDS[part.kind].swappable):
        return "end"
    # A discrete FET has a part number and a source tied to its body; one on a chip is symmetric.
    on_chip = "body" in part.pins or "w" in part.parameters or part.model is None
    if part.kind in FETS and on_chip and pin in ("drain", "source"):
        return "channel"
    return "end" if unmarked else pin


def sides(first: Circuit, second: Circuit) -> tuple[Side, Side]:
    """A netlist cannot say "battery", so beside a picture such kinds count as their plain ones."""
    mixed = len({any(part.box for part in circuit.parts) for circuit in (first, second)}) == 2
    ground = GROUND if GROUND in first.nets and GROUND in second.nets else None

    def side(circuit: Circuit) -> Side:
        parts = circuit.parts
        kinds = [_DRAWN_AS.get(part.kind, part.kind) if mixed else part.kind for part in parts]
        looks: list[Hashable] = [
            (kind, part.value and f"{part.value:.9g}") for kind, part in zip(kinds, parts, strict=True)
        ]
        pins = [
            [(_role(part, pin, kind), part.pins[pin]) for pin in part.pin_order]
            for kind, part in zip(kinds, parts, strict=True)
        ]
        on_net = defaultdict(list)
        for number, wiring in enumerate(pins):
            for role, net in wiring:
                on_net[net].append((role, number))
        return Side(parts, kinds, looks, pins, dict(on_net), ground)

    return side(first), side(second)
