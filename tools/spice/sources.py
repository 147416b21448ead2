"""A circuit's independent sources: which is the input, and the circuit with them turned off."""

import re

from ..circuit import GROUND, KINDS, Circuit, Part
from ..circuit.names import listed, plain
from ..errors import CannotSimulate
from ..topology import is_source, unset_supplies

_INPUT = re.compile(r"[vi]?(in|input|sig|i|s)")
_NONLINEAR = frozenset("diode npn pnp nmos pmos njfet pjfet ne555".split())


def is_signal(part: Part) -> bool:
    return is_source(part) and bool(part.waveform or "ac" in part.parameters or part.kind.startswith("ac_"))


def follows_time(part: Part) -> bool:
    return part.behaviour is not None and "time" in part.behaviour.expression


def is_linear(circuit: Circuit) -> bool:
    return not any(p.family in _NONLINEAR or "v+" in p.pins or KINDS[p.kind].spice in "BS" for p in circuit.parts)


def turned_off(circuit: Circuit) -> Circuit:
    """Voltage sources and supplies become shorts, and current sources open."""
    parts = [p.changed(value=0.0, waveform=None) if is_source(p) else p for p in circuit.parts]
    return circuit.changed(parts=parts, rails=dict.fromkeys([*circuit.rails, *unset_supplies(circuit)], 0.0))


def with_input(circuit: Circuit, name: str | None = None) -> tuple[Circuit, Part]:
    """The named source or the evident one. An input that is only a labelled terminal gets a source."""
    if name:
        if not is_source(circuit.part(name)):
            raise CannotSimulate(f"{name} is not an independent source, so it cannot be the input.")
        return circuit, circuit.part(name)
    sources = [part for part in circuit.parts if is_source(part)]
    named = [part for part in sources if any(_INPUT.fullmatch(plain(word)) for word in (part.name, *part.nets))]
    terminals = [net for net in circuit.nets if _INPUT.fullmatch(plain(net)) and len(net) > 1]
    candidates = [part for part in sources if is_signal(part)] or named
    if not candidates and len(terminals) == 1:
        circuit = circuit.with_added("voltage_source", (terminals[0], GROUND), 0.0)
        return circuit, circuit.parts[-1]
    if len(candidates := candidates or sources) != 1:
        options = (
            f"it could be {listed((part.name for part in candidates), 'or')}" if candidates else "there is no source"
        )
        raise CannotSimulate(f"I cannot tell where the input is: {options}.")
    return circuit, candidates[0]
