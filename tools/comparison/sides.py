"""A circuit as the diff sees it: numbered parts, each with a look and with pins that have roles."""

import re
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property

from ..circuit import GROUND, KINDS, Circuit, Part
from ..circuit.kinds import FETS
from ..circuit.values import engineering

Pairing = dict[int, int]
"""From the first circuit's part numbers to the second's."""
Wiring = list[tuple[str, str]]
"""A part's (role, net) pairs. Pins with one role may be swapped."""
_UNMARKED_ON_PICTURES = ("ac_voltage_source", "ammeter", "voltmeter")
_DEFAULTS = {"m": 1, "area": 1, "ac_phase": 0, "rser": 0, "lser": 0, "cpar": 0}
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
    pins: list[Wiring]
    ties: list[tuple[int, str, int]]
    """(part, role, other part), where one follows the other's current or is coupled to it."""
    ground: str | None
    """None unless both circuits have one."""

    @cached_property
    def on_net(self) -> dict[str, list[tuple[str, int]]]:
        on_net = defaultdict(list)
        for number, wiring in enumerate(self.pins):
            for role, net in wiring:
                on_net[net].append((role, number))
        return dict(on_net)


def _role(part: Part, pin: str, kind: str) -> str:
    if part.couplings and part.kind == "inductor":
        return "dotted" if pin == "a" else "undotted"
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
    if part.behaviour:
        facts["value"] = part.behaviour.expression
    if part.model_parameters is None and (name := part.model or (not facts and part.text)):
        facts["value"] = name.upper()
    if wave := part.waveform:
        numbers = " ".join(f"{number:.9g}" for number in wave.arguments)
        facts["waveform"] = f"{wave.shape}({re.sub('( 0)+$', '', numbers) if wave.shape != 'pwl' else numbers})"
    if part.kind.startswith("dependent"):
        facts["control"] = "a current" if part.control else "a voltage"
    own = {key: value for key, value in part.parameters.items() if value != _DEFAULTS.get(key)}
    return facts | {key: f"{value:.9g}" for key, value in ((part.model_parameters or {}) | own).items()}


def _ties(parts: tuple[Part, ...]) -> list[tuple[int, str, int]]:
    numbers = {part.name: number for number, part in enumerate(parts)}
    ties = [(p.name, f"current {n}", other) for p in parts for n, other in enumerate(p.followed)]
    ties += [(p.name, f"coupling {k:.9g}", other) for p in parts for other, k in p.couplings.items()]
    return [(numbers[name], role, numbers[other]) for name, role, other in ties if other in numbers]


def _in_one_spelling(part: Part) -> Part:
    """Editors differ in whether they write `DC 0` before `SIN(0 1 1k)` or `AC 1`."""
    wave = part.waveform
    if KINDS[part.kind].spice not in "VI" or not (wave or "ac" in part.parameters):
        return part
    resting = wave.arguments[1 if wave.shape == "pwl" else 0] if wave else 0
    if part.value not in (None, resting):
        return part
    is_ac = wave is None or wave.shape == "sin"
    return part.changed(kind=f"ac_{part.family}" if is_ac else part.kind, value=None, text=None)


def sides(first: Circuit, second: Circuit) -> tuple[Side, Side]:
    """A netlist cannot say "battery", so beside a picture such kinds count as their plain ones."""
    drawn = {any(part.box for part in circuit.parts) for circuit in (first, second)}
    has_picture, mixed = True in drawn, len(drawn) == 2
    ground = GROUND if GROUND in first.nets and GROUND in second.nets else None

    def side(circuit: Circuit) -> Side:
        parts = circuit.parts if has_picture else tuple(map(_in_one_spelling, circuit.parts))
        kinds = [_DRAWN_AS.get(part.kind, part.kind) if mixed else part.kind for part in parts]
        facts = [_facts(part, has_picture) for part in parts]
        looks: list[Hashable] = [(kind, *sorted(known.items())) for kind, known in zip(kinds, facts, strict=True)]
        pins = [
            [(_role(part, pin, kind), part.pins[pin]) for pin in part.pin_order]
            for kind, part in zip(kinds, parts, strict=True)
        ]
        return Side(parts, kinds, facts, looks, pins, _ties(parts), ground)

    return side(first), side(second)
