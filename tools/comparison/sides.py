"""A circuit as the diff sees it: numbered parts, each with a look and with pins that have roles."""

import re
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass

from ..circuit import GROUND, KINDS, Circuit, Part
from ..circuit.kinds import FETS
from ..circuit.values import engineering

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
    facts: list[dict[str, str]]
    """Each part's value, model and the like, in words."""
    looks: list[Hashable]
    """Kind and facts together."""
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


def _facts(part: Part, has_picture: bool) -> dict[str, str]:
    """A picture shows only plain values, so beside one nothing else counts."""
    facts = {} if part.value is None else {"value": engineering(part.value, KINDS[part.kind].unit, 9)}
    if has_picture:
        return facts
    if part.model_parameters is None and (name := part.model or (not facts and part.text)):
        facts["value"] = name.upper()
    if wave := part.waveform:
        numbers = " ".join(f"{number:.9g}" for number in wave.arguments)
        facts["waveform"] = f"{wave.shape}({re.sub('( 0)+$', '', numbers) if wave.shape != 'pwl' else numbers})"
    if part.kind.startswith("dependent"):
        facts["control"] = "a current" if part.control else "a voltage"
    return facts | {key: f"{value:.9g}" for key, value in ((part.model_parameters or {}) | part.parameters).items()}


def sides(first: Circuit, second: Circuit) -> tuple[Side, Side]:
    """A netlist cannot say "battery", so beside a picture such kinds count as their plain ones."""
    drawn = {any(part.box for part in circuit.parts) for circuit in (first, second)}
    has_picture, mixed = True in drawn, len(drawn) == 2
    ground = GROUND if GROUND in first.nets and GROUND in second.nets else None

    def side(circuit: Circuit) -> Side:
        parts = circuit.parts
        kinds = [_DRAWN_AS.get(part.kind, part.kind) if mixed else part.kind for part in parts]
        facts = [_facts(part, has_picture) for part in parts]
        looks: list[Hashable] = [(kind, *sorted(known.items())) for kind, known in zip(kinds, facts, strict=True)]
        pins = [
            [(_role(part, pin, kind), part.pins[pin]) for pin in part.pin_order]
            for kind, part in zip(kinds, parts, strict=True)
        ]
        on_net = defaultdict(list)
        for number, wiring in enumerate(pins):
            for role, net in wiring:
                on_net[net].append((role, number))
        return Side(parts, kinds, facts, looks, pins, dict(on_net), ground)

    return side(first), side(second)
