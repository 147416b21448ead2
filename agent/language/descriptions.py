"""The parts that fit a description by name, value, kind, role and place."""

import re
from collections.abc import Callable
from math import isclose
from typing import TYPE_CHECKING

from ...tools import topology
from ...tools.circuit import GROUND, KINDS, Circuit, Part
from ...tools.circuit.kinds import TRANSISTORS
from ...tools.circuit.names import is_supply, plain
from ...tools.circuit.values import Quantity, read_written
from ...tools.spice.sources import is_signal
from ..landmarks import input_net, input_source, load_of, output_net
from ..targets import Unclear, place_in_drawing
from .vocabulary import ALL, FILLERS, GROUND_WORDS, MIDDLE, NET_NOUNS, PIN_NOUNS, PINS, PLACES, take_kinds

if TYPE_CHECKING:
    from .mentions import Linker

_Role = Callable[[Circuit, list[Part]], list[Part]]
_IDLE = FILLERS | ALL | PIN_NOUNS | NET_NOUNS | MIDDLE | PLACES.keys()
_ORDINALS = {"first": 0, "second": 1, "third": 2, "last": -1}


def _named(parts: list[Part], form: str) -> list[Part]:
    return [part for part in parts if re.fullmatch(form, plain(part.name))]


def _abbreviated(parts: list[Part], word: str) -> list[Part]:
    """The sense resistor is Rsense, or else Rs."""
    fitting = [part for part in parts if len(part.name) > 1 and word.lower().startswith(plain(part.name)[1:])]
    return [part for part in fitting if len(part.name) == max(len(other.name) for other in fitting)]


def _feedback(circuit: Circuit, parts: list[Part]) -> list[Part]:
    loops = [{p.pins["in-"], p.pins["out"]} for p in circuit.parts if p.kind == "opamp"]
    loops += [{p.pins["control-"], p.pins["p"]} for p in circuit.parts if p.stands_for_opamp]
    return [part for part in parts if set(part.nets) in loops and len(part.pins) == 2] or _named(parts, r"[rc]fb?")


def _supplies(circuit: Circuit, parts: list[Part]) -> list[Part]:
    sources = list(filter(topology.is_source, parts))
    steady = [part for part in sources if not is_signal(part)] or sources
    return [part for part in steady if any(map(is_supply, (part.name, *part.nets)))] or steady


def _inputs(circuit: Circuit, parts: list[Part]) -> list[Part]:
    source = input_source(circuit)
    return [source] if source and source in parts else _on(input_net(circuit), parts)


def _by_size(pick: Callable[..., float]) -> _Role:
    def fitting(_: Circuit, parts: list[Part]) -> list[Part]:
        size = pick((part.value for part in parts if part.value), default=0)
        return [part for part in parts if part.value == size]

    return fitting


def _loads(circuit: Circuit, parts: list[Part]) -> list[Part]:
    return [load] if (load := load_of(circuit)) and load in parts else _named(parts, "[clz]l(oad)?")


def _on(net: str, parts: list[Part]) -> list[Part]:
    return [part for part in parts if net in part.nets]


def _having(test: Callable[[Circuit, Part], object]) -> _Role:
    return lambda circuit, parts: [part for part in parts if test(circuit, part)]


_GROUNDED = _having(lambda _, part: GROUND in part.nets)
_ROLES: dict[str, _Role] = {
    "load": _loads,
    "feedback": _feedback,
    "supply": _supplies,
    "input": _inputs,
    "output": lambda circuit, parts: _on(output_net(circuit), parts),
    "diodeconnected": _having(lambda _, part: part.kind in TRANSISTORS and part.nets[0] == part.nets[1]),
    "pullup": _having(lambda circuit, part: any(topology.is_rail(circuit, net) for net in set(part.nets) - {GROUND})),
    "unknown": _having(lambda _, part: part.value is None and KINDS[part.kind].unit),
    "smallest": _by_size(min),
    "dc": _having(lambda _, part: not is_signal(part) or part.value),
}
_ROLES |= dict.fromkeys(("largest", "biggest"), _by_size(max))
_ROLES |= dict.fromkeys(("ac", "signal"), _having(lambda _, part: is_signal(part)))
_ROLES |= dict.fromkeys(("bypass", "bypassing", "shunt", "pulldown", *GROUND_WORDS), _GROUNDED)
_ROLES |= dict.fromkeys(("coupling", "series"), _having(lambda _, part: GROUND not in part.nets))


def _take_value(words: list[str]) -> tuple[Quantity | None, list[str]]:
    for at in range(len(words)):
        for length in (3, 2, 1):
            if at + length <= len(words) and (quantity := read_written(" ".join(words[at : at + length]))):
                return quantity, words[:at] + words[at + length :]
    return None, words


def _has_value(part: Part, quantity: Quantity) -> bool:
    value = part.value or part.parameters.get("ac") or (part.model_parameters or {}).get("bv", 0)
    return isclose(value, quantity.value) and quantity.unit in ("", KINDS[part.kind].unit)


def _at_place(circuit: Circuit, parts: list[Part], words: list[str]) -> list[Part]:
    toward = [sum(PLACES[word][axis] for word in words if word in PLACES) for axis in (0, 1)]
    if not all(part.box for part in parts):  # a netlist has no places, but ground is at the bottom
        return [part for part in parts if not toward[1] or (GROUND in part.nets) == (toward[1] > 0)]
    places = [place_in_drawing(circuit, part) for part in parts]
    reach = [x * toward[0] + y * toward[1] if any(toward) else -max(abs(x), abs(y)) for x, y in places]
    return [part for part, far in zip(parts, reach, strict=True) if far > max(reach) - 0.2]


def _beside(circuit: Circuit, parts: list[Part], others: list[Part], pin: str | None = None) -> list[Part]:
    """the emitter resistor, the LED's resistor"""
    nets = {net for other in others for own, net in other.pins.items() if pin in (None, own) and net != GROUND}
    touching = [part for part in parts if part not in others and nets & set(part.nets)]
    in_series = [p for p in touching if any(p.name in topology.in_series(circuit, other.name) for other in others)]
    return in_series or touching


def described(linker: "Linker", words: list[str], said: str, among: list[Part] | None = None) -> list[Part]:
    circuit, parts = linker.circuit, list(linker.circuit.parts) if among is None else among
    named = [part for word in words if linker.names_a_part(word) for part in linker.parts[plain(word)]]
    words = [word.lower() for word in words if not linker.names_a_part(word)]
    models = [p for p in parts for word in words if p.model and plain(p.model) == word and not take_kinds([word])[0]]
    quantity, words = _take_value(words) if not (models or "555" in words) else (None, words)
    sorts, _, rest = take_kinds([word for word in words if word != "supply" or "power" in words])
    rest += ["supply"] * ("supply" in words)
    if named:
        is_about_another = sorts and "'s" in rest and not sorts[-1].holds(named[0])
        return _beside(circuit, list(filter(sorts[-1].holds, parts)), named) if is_about_another else named
    if quantity:
        parts = [part for part in parts if _has_value(part, quantity)]
    if sorts and sorts[-1].noun == "battery" and not any(map(sorts[-1].holds, parts)):
        parts, sorts = [part for part in _supplies(circuit, parts) if part.family == "voltage_source"], sorts[:-1]
    if sorts and sorts[-1].noun == "source" and not any(sort.noun.startswith("dependent") for sort in sorts):
        parts = list(filter(topology.is_source, parts)) or parts
    if sorts and sorts[-1].kinds in (("led",), ("zener",)) and not any(map(sorts[-1].holds, parts)):
        parts, hint = [part for part in parts if part.kind == "diode"], {"led": "led", "zener": "z"}[sorts[-1].kinds[0]]
        parts, sorts = [p for p in parts if hint in plain(p.name)] or parts, sorts[:-1]  # its model does not say so
    if "generator" in words and (source := input_source(circuit)) in parts and source:
        parts = [source]
    for place, sort in enumerate(reversed(sorts)):
        fitting = list(filter(sort.holds, parts)) or _abbreviated(parts, sort.noun) * bool(place)
        parts = fitting if fitting or not place else _beside(circuit, parts, list(filter(sort.holds, circuit.parts)))
    for word in sorted(rest, key=lambda word: word not in PINS):
        if word in _ROLES:
            parts = _ROLES[word](circuit, parts) or _abbreviated([p for p in parts if len(p.name) > 2], word)
        elif word in PINS and sorts and not any(PINS[word][0] in part.pins for part in parts):
            parts = _beside(
                circuit, parts, list(filter(lambda p, word=word: PINS[word][0] in p.pins, circuit.parts)), PINS[word][0]
            )
        elif sorts and word not in _IDLE and word not in _ORDINALS and (short := _abbreviated(parts, word)):
            parts = short
        elif word not in _IDLE and len(short := _abbreviated([p for p in parts if len(p.name) > 3], word)) == 1:
            parts = short  # the sensor is Vsens
        elif word in _ORDINALS and sorts:
            parts = parts[_ORDINALS[word] :][:1]
        elif re.fullmatch(r"[a-z]{1,3}\d+[a-z]?", word) and not models:
            raise Unclear(f"I find no {word.upper()} in this circuit.{linker.alike(word)} Which did you mean?")
        elif word not in _IDLE and not (models or len(parts) == 1 and (quantity or sorts)):
            # A word such as "timing" is passed over only where just one part fits anyway.
            known = linker.alike(word) * (len(word) < 3)
            raise Unclear(f"I cannot tell what “{said}” is in this circuit.{known} Could you give its name?")
    parts = [part for part in parts if part in models] or parts
    return _at_place(circuit, parts, rest) if parts and set(rest) & (MIDDLE | PLACES.keys()) else parts
